//! Handles the lines that are not Terraform's. Such a line may name the plan that follows.

use super::Reader;
use crate::read::run::Phase;
use crate::read::text::caption;
use crate::read::text::title::{Occasion, Promised, Title};

impl Reader<'_> {
    pub(super) fn surroundings(&mut self, line: &str) {
        if let Some(title) = Title::parse(line) {
            if title.occasion != Occasion::Naming {
                self.reading
                    .promised
                    .push(Promised { name: title.name.clone(), occasion: title.occasion });
            }
            if !self.goes_on_after(&title) {
                self.begin_under(title);
            }
        } else if let Some(caption) = caption::gist(line) {
            self.runs.caption_next(caption);
        }
    }

    fn goes_on_after(&mut self, title: &Title) -> bool {
        let run = self.runs.current();
        let is_its_own =
            run.stack.name.as_ref() == Some(&title.name) && run.stack.workspace == title.workspace;
        matches!(
            title.occasion,
            Occasion::UnitFailed | Occasion::UnitQueued | Occasion::UnitSkipped
        ) || title.occasion == Occasion::UnitStarts && run.phase == Phase::Changes
            || is_its_own && run.phase < Phase::Concluded
    }

    fn begin_under(&mut self, Title { name, directory, workspace, occasion }: Title) {
        if !self.runs.current().is_empty() {
            self.started_units.clear();
        }
        let mut is_certain = true;
        if occasion == Occasion::UnitStarts {
            self.started_units.insert(name.clone());
            is_certain = self.started_units.len() == 1;
        }
        self.runs.separate();
        let stack = &mut self.runs.current().stack;
        (stack.name, stack.directory) =
            if is_certain { (Some(name), directory) } else { (None, None) };
        stack.workspace = workspace;
    }
}

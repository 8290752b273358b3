//! Handles the lines that are not Terraform's. Such a line may name the plan that follows.

use super::TextReader;
use crate::read::run::Phase;
use crate::read::text::caption;
use crate::read::text::title::{ExpectedStack, Title, TitleKind};

impl TextReader<'_> {
    pub(super) fn other_line(&mut self, line: &str) {
        if let Some(title) = Title::parse(line) {
            if title.kind != TitleKind::Naming {
                self.reading
                    .promised
                    .push(ExpectedStack { name: title.name.clone(), kind: title.kind });
            }
            if !self.continues_after(&title) {
                self.begin_under(title);
            }
        } else if let Some(caption) = caption::heading_name(line) {
            self.runs.caption_next(caption);
        }
    }

    fn continues_after(&mut self, title: &Title) -> bool {
        let run = self.runs.current();
        let is_its_own =
            run.stack.name.as_ref() == Some(&title.name) && run.stack.workspace == title.workspace;
        matches!(title.kind, TitleKind::UnitFailed | TitleKind::UnitQueued | TitleKind::UnitSkipped)
            || title.kind == TitleKind::UnitStarts && run.phase == Phase::Changes
            || is_its_own && run.phase < Phase::Finished
    }

    fn begin_under(&mut self, Title { name, directory, workspace, kind }: Title) {
        if !self.runs.current().is_empty() {
            self.started_units.clear();
        }
        let mut is_certain = true;
        if kind == TitleKind::UnitStarts {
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

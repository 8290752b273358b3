//! Handles the lines that are not Terraform's. Such a line may name the plan that follows.

use super::TextReader;
use crate::read::run::Phase;
use crate::read::text::caption;
use crate::read::text::title::{ExpectedStack, Title, TitleKind};

impl TextReader<'_> {
    pub(super) fn handle_other_line(&mut self, line: &str) {
        if let Some(title) = Title::parse(line) {
            if title.kind != TitleKind::NameOnly {
                self.parsed
                    .expected_stacks
                    .push(ExpectedStack { name: title.name.clone(), kind: title.kind });
            }
            if !self.run_continues_after(&title) {
                self.begin_titled_run(title);
            }
        } else if let Some(caption) = caption::heading_name(line) {
            self.runs.set_next_caption(caption);
        }
    }

    /// Whether the current run goes on after `title`, so that the title begins no new one.
    fn run_continues_after(&mut self, title: &Title) -> bool {
        let run = self.runs.current();
        let names_current_stack =
            run.stack.name.as_ref() == Some(&title.name) && run.stack.workspace == title.workspace;
        // Units run in parallel, so one may start in the middle of another's plan.
        matches!(title.kind, TitleKind::UnitFailed | TitleKind::UnitQueued | TitleKind::UnitSkipped)
            || title.kind == TitleKind::UnitStarts && run.phase == Phase::Changes
            || names_current_stack && run.phase < Phase::Finished
    }

    /// Begins a new run, and names its stack after the title.
    fn begin_titled_run(&mut self, Title { name, directory, workspace, kind }: Title) {
        if !self.runs.current().is_empty() {
            self.started_units.clear();
        }
        // If several units have started, the next plan may be from any of them.
        let mut is_name_certain = true;
        if kind == TitleKind::UnitStarts {
            self.started_units.insert(name.clone());
            is_name_certain = self.started_units.len() == 1;
        }
        self.runs.end_all();
        let stack = &mut self.runs.current().stack;
        (stack.name, stack.directory) =
            if is_name_certain { (Some(name), directory) } else { (None, None) };
        stack.workspace = workspace;
    }
}

//! Reads plan text line by line, and collects the changes, outputs and diagnostics of each run in
//! it.

mod changes;
mod legacy;
mod other_lines;

use std::cell::OnceCell;
use std::collections::HashSet;

use super::diagnostic::{self, Spacing};
use super::heading::{SectionHeading, engine_named};
use super::legacy::errors as legacy_errors;
use super::lines::{Lines, is_blank};
use super::outputs;
use super::provisioner::ProvisionerOutput;
use super::title::ExpectedStack;
use crate::plan::{Change, Diagnostic, PlanMode, Section, SharedStr, Trigger};
use crate::read::run::{Phase, Run, Runs, Stage};
use crate::read::stream::StreamEvent;
use crate::read::{ReadError, json};

/// The result of reading one text.
#[derive(Default)]
pub struct ParsedText<'a> {
    pub runs: Vec<Run>,
    /// The lines that were not recognised.
    pub unparsed: Vec<&'a str>,
    /// How many blocks look as if their lines were wrapped.
    pub ragged: usize,
    /// Whether the text has progress lines, which show that Terraform ran even if it printed no
    /// plan.
    pub saw_progress: bool,
    /// Why a JSON document in the text could not be read.
    pub error: Option<ReadError>,
    /// The stacks that titles in the text announce.
    pub promised: Vec<ExpectedStack>,
    /// The text of each JSON plan that was found.
    pub documents: Vec<&'a str>,
}

pub fn read(text: &SharedStr) -> ParsedText<'_> {
    let mut reader = TextReader {
        text,
        lines: Lines::new(text),
        runs: Runs::default(),
        reading: ParsedText::default(),
        trigger: None,
        started_units: HashSet::new(),
        is_legacy_plan: OnceCell::new(),
        printed: ProvisionerOutput::default(),
    };
    let is_lost = !has_blank_line(text);
    while let Some(line) = reader.lines.peek() {
        if is_blank(line) {
            reader.lines.next();
        } else {
            let passed = &text[..text.len() - reader.lines.rest().len()];
            let after_blank = passed.lines().next_back().is_none_or(is_blank);
            reader.step(line, Spacing { after_blank, is_lost });
        }
    }
    ParsedText { runs: reader.runs.finish(), ..reader.reading }
}

/// Whether there is a blank line outside the values, whose lines are indented.
fn has_blank_line(text: &str) -> bool {
    memchr::memchr_iter(b'\n', text.as_bytes()).any(|at| {
        let rest = &text[at + 1..];
        let next = ["\n", "\r\n", " \n"].iter().find_map(|blank| rest.strip_prefix(blank));
        next.is_some_and(|next| !next.starts_with(['\n', '\r']) && !next.starts_with("    "))
    })
}

/// The state of reading one text. `changes` and `surroundings` add its methods.
struct TextReader<'a> {
    text: &'a SharedStr,
    lines: Lines<'a>,
    runs: Runs,
    reading: ParsedText<'a>,
    /// The change whose invocations are being listed.
    trigger: Option<Trigger>,
    /// The units that have started since the last plan.
    started_units: HashSet<String>,
    is_legacy_plan: OnceCell<bool>,
    printed: ProvisionerOutput,
}

impl<'a> TextReader<'a> {
    /// Reads whatever begins at `line`, which is the next one.
    fn step(&mut self, line: &'a str, spacing: Spacing) {
        if let Some(listed) = self.change().or_else(|| self.legacy_change()) {
            self.list(listed);
        } else if let Some(run) = self.document(line) {
            self.runs.add(run);
        } else if let Some(diagnostics) = self.diagnostics(spacing) {
            // A box whose lines were run together is left for `log` to split.
            if line.contains("│ │") {
                self.reading.unparsed.push(line);
            }
            self.report(diagnostics);
        } else {
            self.lines.next();
            self.single_line(line);
        }
    }

    fn single_line(&mut self, line: &'a str) {
        // An object's id can hold anything, so a line that ends with one is taken as it is.
        let is_run_together = || {
            (line.contains(" resource \"") || line.contains('│'))
                && !(line.contains(" [id=") && line.trim_end().ends_with(']'))
        };
        let heading = SectionHeading::parse(line);
        if let Some(SectionHeading::Progress(progress)) = &heading
            && progress.stage == Stage::Output
            && !line.contains("╷ │")
        {
            self.reading.saw_progress = true;
            self.printed.note(progress.address.clone(), line);
        } else if let Some(heading) = heading
            && !is_run_together()
        {
            self.handle_heading(heading);
            if let Some((engine, _)) = engine_named(line) {
                self.runs.current().stack.engine = engine;
            }
        } else if let Some(event) = StreamEvent::parse(line) {
            event.apply_to(&mut self.runs);
        } else if let Some(when) = line.trim().strip_prefix("# Actions to be invoked ") {
            self.begin_invocations(when);
        } else {
            if StreamEvent::is_damaged(line) {
                self.damaged_event();
            }
            self.reading.unparsed.push(line);
            self.other_line(line);
        }
    }

    /// Makes the run incomplete for a damaged event. The counts would reveal a lost change, but
    /// nothing would reveal a lost error.
    fn damaged_event(&mut self) {
        let loss = "An event of the stream is cut off or damaged".to_owned();
        let missing = &mut self.runs.current().missing;
        if !missing.contains(&loss) {
            missing.push(loss);
        }
    }

    fn handle_heading(&mut self, heading: SectionHeading) {
        let runs = &mut self.runs;
        match heading {
            SectionHeading::Drift | SectionHeading::Deferred => runs.enter_phase(Phase::Drift),
            SectionHeading::Legend => runs.enter_phase(Phase::Legend),
            SectionHeading::Changes => runs.enter_phase(Phase::Changes),
            SectionHeading::ChangesThenProblem | SectionHeading::Failed => {
                runs.enter_phase(Phase::Changes);
                runs.current().stack.status.errored = true;
            }
            SectionHeading::NoChanges if runs.current().phase == Phase::Finished => {}
            SectionHeading::NoChanges => {
                runs.enter_phase(Phase::Changes);
                runs.current().phase = Phase::Finished;
            }
            SectionHeading::RefreshOnly => {
                let run = runs.current();
                (run.phase, run.stack.mode) = (Phase::Finished, PlanMode::RefreshOnly);
            }
            SectionHeading::Summary(summary) => runs.summarise(summary),
            SectionHeading::Outputs => self.outputs(),
            SectionHeading::CompactWarnings => {
                let warnings = diagnostic::read_compact(&mut self.lines);
                self.report(warnings);
            }
            SectionHeading::Progress(progress) => {
                self.reading.saw_progress = true;
                runs.progress(progress);
            }
            SectionHeading::DestroyPrompt => runs.current().stack.mode = PlanMode::Destroy,
            SectionHeading::ApplyComplete(total) => runs.current().apply.finish(total),
            SectionHeading::OutputValues => outputs::skip_values(&mut self.lines),
            SectionHeading::Break => {}
        }
    }

    fn outputs(&mut self) {
        let last = self.runs.current().stack.changes.last();
        if last.is_some_and(|change| change.section == Section::Output) {
            self.runs.enter_phase(Phase::Changes);
        }
        // A plan that changes only outputs has no `Plan:` line.
        let run = self.runs.current();
        if !run.stack.changes.iter().any(Change::is_planned) {
            run.phase = Phase::Finished;
        }
        while let Some(listed) = self.output() {
            self.list(listed);
        }
    }

    fn diagnostics(&mut self, spacing: Spacing) -> Option<Vec<Diagnostic>> {
        legacy_errors(&mut self.lines).or_else(|| {
            diagnostic::read(&mut self.lines, spacing, &self.printed).map(|one| vec![one])
        })
    }

    fn report(&mut self, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            self.runs.report(diagnostic);
        }
    }

    /// Reads plan JSON that begins on this line.
    fn document(&mut self, line: &str) -> Option<Run> {
        let is_first_key = |text: &str| text.trim_start().starts_with("\"format_version\"");
        let rest = line.trim_start().strip_prefix('{')?;
        let is_pretty = is_blank(rest) && self.lines.clone().skip(1).take(3).any(is_first_key);
        if !is_first_key(rest) && !is_pretty {
            return None;
        }
        match json::first_stack(&self.text.slice_ref(self.lines.rest())) {
            Ok((stack, length)) => {
                let (document, rest) = self.lines.rest().split_at(length);
                self.reading.documents.push(document);
                self.lines = Lines::new(rest);
                Some(Run::from_document(stack))
            }
            Err(error) => {
                self.reading.error = Some(error);
                None
            }
        }
    }
}

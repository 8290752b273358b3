//! Reads plan text line by line, and collects the changes, outputs and diagnostics of each run in
//! it.

mod changes;
mod legacy;
mod other_lines;

use std::cell::OnceCell;
use std::collections::HashSet;

use super::diagnostic::{self, Spacing};
use super::heading::{SectionHeading, split_engine_name};
use super::legacy::read_errors as read_legacy_errors;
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
    pub wrapped_block_count: usize,
    /// Whether the text has progress lines, which show that Terraform ran even if it printed no
    /// plan.
    pub saw_progress: bool,
    /// Why a JSON document in the text could not be read.
    pub error: Option<ReadError>,
    /// The stacks that titles in the text announce.
    pub expected_stacks: Vec<ExpectedStack>,
    /// The text of each JSON plan that was found.
    pub json_plans: Vec<&'a str>,
}

/// Reads all of `text`. It never fails: what it cannot read is listed in the result.
pub fn read(text: &SharedStr) -> ParsedText<'_> {
    let mut reader = TextReader {
        text,
        lines: Lines::new(text),
        runs: Runs::default(),
        parsed: ParsedText::default(),
        trigger: None,
        started_units: HashSet::new(),
        is_legacy_plan: OnceCell::new(),
        provisioner_output: ProvisionerOutput::default(),
    };
    let blank_lines_lost = !has_blank_line(text);
    while let Some(line) = reader.lines.peek() {
        if is_blank(line) {
            reader.lines.next();
        } else {
            let consumed = &text[..text.len() - reader.lines.rest().len()];
            let after_blank = consumed.lines().next_back().is_none_or(is_blank);
            reader.read_next(line, Spacing { after_blank, blank_lines_lost });
        }
    }
    ParsedText { runs: reader.runs.finish(), ..reader.parsed }
}

/// Whether `text` has a blank line between sections. One that comes before an indented line does
/// not count, since it may be part of a value.
fn has_blank_line(text: &str) -> bool {
    memchr::memchr_iter(b'\n', text.as_bytes()).any(|at| {
        let rest = &text[at + 1..];
        let next = ["\n", "\r\n", " \n"].iter().find_map(|blank| rest.strip_prefix(blank));
        next.is_some_and(|next| !next.starts_with(['\n', '\r']) && !next.starts_with("    "))
    })
}

/// The state of reading one text. The modules `changes` and `other_lines` add more methods.
struct TextReader<'a> {
    text: &'a SharedStr,
    lines: Lines<'a>,
    runs: Runs,
    /// The result so far, except for its runs.
    parsed: ParsedText<'a>,
    /// The change whose invocations are being listed.
    trigger: Option<Trigger>,
    /// The Terragrunt units that have started since the last plan.
    started_units: HashSet<String>,
    /// Whether the text is a plan of Terraform 0.11. Finding out takes a scan of all of it.
    is_legacy_plan: OnceCell<bool>,
    provisioner_output: ProvisionerOutput,
}

impl<'a> TextReader<'a> {
    /// Reads whatever begins at `line`, which is the next one.
    fn read_next(&mut self, line: &'a str, spacing: Spacing) {
        if let Some(change) = self.read_change().or_else(|| self.read_legacy_change()) {
            self.push_change(change);
        } else if let Some(run) = self.read_json_plan(line) {
            self.runs.push_document(run);
        } else if let Some(diagnostics) = self.read_diagnostics(spacing) {
            // A diagnostic's box whose lines were joined is left for `log` to split.
            if line.contains("│ │") {
                self.parsed.unparsed.push(line);
            }
            self.push_diagnostics(diagnostics);
        } else {
            self.lines.next();
            self.handle_line(line);
        }
    }

    /// Handles a line that begins no change, JSON plan or diagnostic.
    fn handle_line(&mut self, line: &'a str) {
        // A line with a block or a box in it is several lines joined, unless it ends with an
        // `[id=…]`, which can hold anything.
        let has_joined_lines = || {
            (line.contains(" resource \"") || line.contains('│'))
                && !(line.contains(" [id=") && line.trim_end().ends_with(']'))
        };
        let heading = SectionHeading::parse(line);
        // A provisioner can print anything, so only the top of a box counts as a joined line here.
        if let Some(SectionHeading::Progress(progress)) = &heading
            && progress.stage == Stage::Output
            && !line.contains("╷ │")
        {
            self.parsed.saw_progress = true;
            self.provisioner_output.record(progress.address.clone(), line);
        } else if let Some(heading) = heading
            && !has_joined_lines()
        {
            self.handle_heading(heading);
            if let Some((engine, _)) = split_engine_name(line) {
                self.runs.current().stack.engine = engine;
            }
        } else if let Some(event) = StreamEvent::parse(line) {
            event.apply_to(&mut self.runs);
        } else if let Some(when) = line.trim().strip_prefix("# Actions to be invoked ") {
            self.begin_invocations(when);
        } else {
            if StreamEvent::is_damaged(line) {
                self.record_damaged_event();
            }
            self.parsed.unparsed.push(line);
            self.handle_other_line(line);
        }
    }

    /// Makes the run incomplete for a damaged event. The counts would reveal a lost change, but
    /// nothing would reveal a lost error.
    fn record_damaged_event(&mut self) {
        let sentence = "An event of the stream is cut off or damaged".to_owned();
        let missing = &mut self.runs.current().missing_parts;
        if !missing.contains(&sentence) {
            missing.push(sentence);
        }
    }

    fn handle_heading(&mut self, heading: SectionHeading) {
        let runs = &mut self.runs;
        match heading {
            // Deferred changes stand before the legend, as drift does.
            SectionHeading::Drift | SectionHeading::Deferred => runs.enter_phase(Phase::Drift),
            SectionHeading::Legend => runs.enter_phase(Phase::Legend),
            SectionHeading::Changes => runs.enter_phase(Phase::Changes),
            SectionHeading::ChangesThenProblem | SectionHeading::Failed => {
                runs.enter_phase(Phase::Changes);
                runs.current().stack.status.errored = true;
            }
            // After a finished plan, this line does not begin another run.
            SectionHeading::NoChanges if runs.current().phase == Phase::Finished => {}
            SectionHeading::NoChanges => {
                runs.enter_phase(Phase::Changes);
                runs.current().phase = Phase::Finished;
            }
            SectionHeading::RefreshOnly => {
                let run = runs.current();
                (run.phase, run.stack.mode) = (Phase::Finished, PlanMode::RefreshOnly);
            }
            SectionHeading::Summary(summary) => runs.finish_with_summary(summary),
            SectionHeading::Outputs => self.read_outputs(),
            SectionHeading::CompactWarnings => {
                let warnings = diagnostic::read_compact(&mut self.lines);
                self.push_diagnostics(warnings);
            }
            SectionHeading::Progress(progress) => {
                self.parsed.saw_progress = true;
                runs.record_progress(progress);
            }
            SectionHeading::DestroyPrompt => runs.current().stack.mode = PlanMode::Destroy,
            SectionHeading::ApplyComplete(total) => runs.current().apply.finish(total),
            SectionHeading::OutputValues => outputs::skip_values(&mut self.lines),
            SectionHeading::Break => {}
        }
    }

    /// Reads the list under `Changes to Outputs:`.
    fn read_outputs(&mut self) {
        let last = self.runs.current().stack.changes.last();
        // A plan has one such list, so a second one begins another run.
        if last.is_some_and(|change| change.section == Section::Output) {
            self.runs.enter_phase(Phase::Changes);
        }
        // A plan that changes only outputs has no `Plan:` line.
        let run = self.runs.current();
        if !run.stack.changes.iter().any(Change::is_planned) {
            run.phase = Phase::Finished;
        }
        while let Some(change) = self.read_output() {
            self.push_change(change);
        }
    }

    fn read_diagnostics(&mut self, spacing: Spacing) -> Option<Vec<Diagnostic>> {
        read_legacy_errors(&mut self.lines).or_else(|| {
            diagnostic::read(&mut self.lines, spacing, &self.provisioner_output)
                .map(|one| vec![one])
        })
    }

    fn push_diagnostics(&mut self, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            self.runs.push_diagnostic(diagnostic);
        }
    }

    /// Reads plan JSON that begins on this line.
    fn read_json_plan(&mut self, line: &str) -> Option<Run> {
        let is_first_key = |text: &str| text.trim_start().starts_with("\"format_version\"");
        let rest = line.trim_start().strip_prefix('{')?;
        // In indented JSON the key is on one of the next few lines.
        let is_pretty = is_blank(rest) && self.lines.clone().skip(1).take(3).any(is_first_key);
        if !is_first_key(rest) && !is_pretty {
            return None;
        }
        match json::read_first_stack(&self.text.slice_ref(self.lines.rest())) {
            Ok((stack, length)) => {
                let (document, rest) = self.lines.rest().split_at(length);
                self.parsed.json_plans.push(document);
                self.lines = Lines::new(rest);
                Some(Run::from_document(stack))
            }
            Err(error) => {
                self.parsed.error = Some(error);
                None
            }
        }
    }
}

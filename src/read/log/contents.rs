//! The result of reading a log or a part of one, and its conversion into stacks.

use std::collections::HashSet;

use super::placeholders::placeholders;
use crate::plan::{Change, NoValues, SharedStr, Stack};
use crate::read::anchor::Anchor;
use crate::read::run::{self, Run};
use crate::read::text::{ExpectedStack, Header, HeaderMeaning, ParsedText, TitleKind};
use crate::read::{ReadError, json};

/// The runs found in a log, and the signs that something was missed.
#[derive(Default)]
pub struct LogContents {
    runs: Vec<Run>,
    /// How many lines look like Terraform's but could not be read, plus the blocks that look
    /// wrapped.
    warnings: usize,
    /// Changes that are named in lines that could not be read as a plan.
    mentioned: Vec<Change>,
    /// The stacks that the log says it holds.
    promised: Vec<ExpectedStack>,
    /// The error to report if no run is found.
    refusal: Option<ReadError>,
}

impl LogContents {
    pub fn new(reading: ParsedText, anchors: &[Anchor], text: &SharedStr) -> Self {
        let ParsedText { runs, ragged, saw_progress, error: refusal, promised, .. } = reading;
        let mut found = Self {
            runs,
            warnings: ragged + usize::from(refusal.is_some() && !saw_progress),
            refusal: refusal.or(saw_progress.then_some(ReadError::EndsEarly)),
            promised,
            mentioned: Vec::new(),
        };
        for anchor in anchors.iter().filter(|anchor| anchor.is_wrapped()) {
            found.warnings += 1;
            found.salvage(&text.slice_ref(anchor.text));
        }
        found
    }

    /// Recovers a JSON plan or a change's header from the rest of a line that could not be
    /// unwrapped.
    fn salvage(&mut self, text: &SharedStr) {
        if text.starts_with("{\"format_version") {
            match json::first_stack(text) {
                Ok((stack, _)) => self.runs.push(Run::from_document(stack)),
                Err(error) => self.refusal = Some(error),
            }
        } else if let Some(Header { address, meaning: Some(meaning), .. }) = Header::parse(text) {
            let HeaderMeaning { subject, action, .. } = meaning;
            self.mentioned.push(Change::new(subject, address, action, Box::new(NoValues)));
        }
    }

    /// Gives the runs the name of the log stream that they were read from.
    pub fn with_stream_name(mut self, writer: Option<String>) -> Self {
        let Some(writer) = writer else { return self };
        for run in &mut self.runs {
            run.stack.name.get_or_insert_with(|| writer.clone());
        }
        if self.runs.is_empty() && matches!(self.refusal, Some(ReadError::EndsEarly)) {
            self.promised.insert(0, ExpectedStack { name: writer, kind: TitleKind::Promise });
        }
        self
    }

    pub fn together(parts: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.runs.extend(part.runs);
            all.warnings += part.warnings;
            all.mentioned.extend(part.mentioned);
            all.promised.extend(part.promised);
            all.refusal = all.refusal.or(part.refusal);
        }
        // Unnamed runs without changes come last, so that merging can see that they repeat a named
        // one.
        all.runs.sort_by_key(|run| run.stack.changes.is_empty() && run.stack.name.is_none());
        all
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.runs.iter().flat_map(|run| &run.stack.changes)
    }

    pub fn diagnostic_count(&self) -> usize {
        self.runs.iter().map(|run| run.stack.diagnostics.expose().len()).sum()
    }

    /// How many signs there are that the log was misread. Of two readings, the one with fewer is
    /// kept.
    pub fn problem_count(&self) -> usize {
        self.warnings + self.runs.iter().map(Run::problem_count).sum::<usize>()
    }

    pub fn into_stacks(self) -> Result<Vec<Stack>, ReadError> {
        let Self { mut runs, mentioned, promised, refusal, .. } = self;
        runs.extend(unlisted(mentioned, &runs).map(Run::from_document));
        if runs.is_empty() {
            return Err(refusal.unwrap_or(ReadError::NotAPlan));
        }
        if let Some(damage @ (ReadError::CutJson { .. } | ReadError::BadJson { .. })) = refusal {
            let mut stack = Stack::default();
            let summary = "A JSON plan in the input cannot be read";
            stack.set_incomplete(summary.into(), &[damage.to_string()]);
            runs.push(Run::from_document(stack));
        }
        let mut stacks = run::merge(runs);
        stacks.extend(placeholders(promised, &stacks));
        Ok(stacks)
    }
}

/// A stack of the `mentioned` changes that no run lists. It is the last defence against losing a
/// change.
fn unlisted(mut mentioned: Vec<Change>, runs: &[Run]) -> Option<Stack> {
    if mentioned.is_empty() {
        return None;
    }
    let listed = runs.iter().flat_map(|run| &run.stack.changes);
    let mut known: HashSet<_> = listed.map(|change| change.address.clone()).collect();
    mentioned.retain(|change| known.insert(change.address.clone()));
    let mut stack = Stack { changes: mentioned, ..Stack::default() };
    let summary = "These changes are named in text that could not be read as a plan";
    stack.set_incomplete(summary.into(), &[]);
    Some(stack).filter(|stack| !stack.changes.is_empty())
}

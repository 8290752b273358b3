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
    /// How many signs of misreading belong to no run: unparsed lines with text before an anchor,
    /// blocks with broken lines, and a JSON document that could not be read.
    misread_count: usize,
    /// Changes that are named in lines that could not be read as a plan.
    mentioned: Vec<Change>,
    /// The stacks that the log says it holds.
    expected: Vec<ExpectedStack>,
    /// The error to report if no run is found.
    error: Option<ReadError>,
}

impl LogContents {
    /// Collects what was `parsed` from `text`. `anchors` are those of its unparsed lines.
    pub fn new(parsed: ParsedText, anchors: &[Anchor], text: &SharedStr) -> Self {
        let ParsedText {
            runs,
            wrapped_block_count: ragged,
            saw_progress,
            error,
            expected_stacks: promised,
            ..
        } = parsed;
        let mut contents = Self {
            runs,
            misread_count: ragged + usize::from(error.is_some() && !saw_progress),
            error: error.or(saw_progress.then_some(ReadError::EndsEarly)),
            expected: promised,
            mentioned: Vec::new(),
        };
        for anchor in anchors.iter().filter(|anchor| anchor.has_prefix()) {
            contents.misread_count += 1;
            contents.salvage(&text.slice_ref(anchor.text));
        }
        contents
    }

    /// Recovers a JSON plan or a change's header from the rest of a line that could not be
    /// unwrapped.
    fn salvage(&mut self, text: &SharedStr) {
        if text.starts_with("{\"format_version") {
            match json::read_first_stack(text) {
                Ok((stack, _)) => self.runs.push(Run::from_document(stack)),
                Err(error) => self.error = Some(error),
            }
        } else if let Some(Header { address, meaning: Some(meaning), .. }) = Header::parse(text) {
            let HeaderMeaning { section: subject, action, .. } = meaning;
            self.mentioned.push(Change::new(subject, address, action, Box::new(NoValues)));
        }
    }

    /// Gives the runs the name of the log stream that they were read from.
    pub fn with_stream_name(mut self, name: Option<String>) -> Self {
        let Some(name) = name else { return self };
        for run in &mut self.runs {
            run.stack.name.get_or_insert_with(|| name.clone());
        }
        // Terraform started in this stream but printed no plan, so its stack is missing.
        if self.runs.is_empty() && matches!(self.error, Some(ReadError::EndsEarly)) {
            self.expected.insert(0, ExpectedStack { name, kind: TitleKind::PlanFollows });
        }
        self
    }

    /// Joins the contents of several streams.
    pub fn concat(parts: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.runs.extend(part.runs);
            all.misread_count += part.misread_count;
            all.mentioned.extend(part.mentioned);
            all.expected.extend(part.expected);
            all.error = all.error.or(part.error);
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

    /// How many signs there are that the log was misread. It decides between two ways to read a
    /// text.
    pub fn problem_count(&self) -> usize {
        self.misread_count + self.runs.iter().map(Run::problem_count).sum::<usize>()
    }

    /// Merges the runs into stacks, and adds an incomplete stack for whatever is known to be
    /// missing. Fails if nothing was found.
    pub fn into_stacks(self) -> Result<Vec<Stack>, ReadError> {
        let Self { mut runs, mentioned, expected, error, .. } = self;
        runs.extend(unlisted_stack(mentioned, &runs).map(Run::from_document));
        if runs.is_empty() {
            return Err(error.unwrap_or(ReadError::NotAPlan));
        }
        if let Some(damage @ (ReadError::CutJson { .. } | ReadError::BadJson { .. })) = error {
            let mut stack = Stack::default();
            let summary = "A JSON plan in the input cannot be read";
            stack.set_incomplete(summary.into(), &[damage.to_string()]);
            runs.push(Run::from_document(stack));
        }
        let mut stacks = run::merge(runs);
        stacks.extend(placeholders(expected, &stacks));
        Ok(stacks)
    }
}

/// A stack of the `mentioned` changes that no run lists. It is the last defence against losing a
/// change.
fn unlisted_stack(mut mentioned: Vec<Change>, runs: &[Run]) -> Option<Stack> {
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

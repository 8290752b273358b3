//! What has been found in a log, and what it is known to lack.

use std::collections::HashSet;

use super::promised::stand_ins;
use crate::plan::{Change, Excerpt, NoBody, Stack};
use crate::read::anchor::Anchor;
use crate::read::run::{self, Run};
use crate::read::text::{Header, Meaning, Occasion, Promised, Reading};
use crate::read::{ReadError, json};

#[derive(Default)]
pub struct Found {
    runs: Vec<Run>,
    /// Lines that look like the engine's and could not be read, and blocks that look wrapped.
    doubts: usize,
    /// Changes that are named where no plan could be made out.
    mentioned: Vec<Change>,
    /// The stacks that the text says it holds.
    promised: Vec<Promised>,
    refusal: Option<ReadError>,
}

impl Found {
    pub fn new(reading: Reading, anchors: &[Anchor], text: &Excerpt) -> Self {
        let Reading { runs, ragged, saw_progress, refusal, promised, .. } = reading;
        let mut found = Self {
            runs,
            doubts: ragged + usize::from(refusal.is_some() && !saw_progress),
            refusal: refusal.or(saw_progress.then_some(ReadError::EndsEarly)),
            promised,
            mentioned: Vec::new(),
        };
        for anchor in anchors.iter().filter(|anchor| anchor.is_wrapped()) {
            found.doubts += 1;
            found.salvage(&text.share(anchor.text));
        }
        found
    }

    /// Takes what it can from the rest of a line that no repair has freed.
    fn salvage(&mut self, text: &Excerpt) {
        if text.starts_with("{\"format_version") {
            match json::first_stack(text) {
                Ok((stack, _)) => self.runs.push(Run::whole(stack)),
                Err(error) => self.refusal = Some(error),
            }
        } else if let Some(Header { address, meaning: Some(meaning), .. }) = Header::parse(text) {
            let Meaning { subject, action, .. } = meaning;
            self.mentioned.push(Change::new(subject, address, action, Box::new(NoBody)));
        }
    }

    pub fn written_by(mut self, writer: Option<String>) -> Self {
        let Some(writer) = writer else { return self };
        for run in &mut self.runs {
            run.stack.name.get_or_insert_with(|| writer.clone());
        }
        if self.runs.is_empty() && matches!(self.refusal, Some(ReadError::EndsEarly)) {
            self.promised.insert(0, Promised { name: writer, occasion: Occasion::Promise });
        }
        self
    }

    pub fn together(parts: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.runs.extend(part.runs);
            all.doubts += part.doubts;
            all.mentioned.extend(part.mentioned);
            all.promised.extend(part.promised);
            all.refusal = all.refusal.or(part.refusal);
        }
        // What belongs to no writer comes last, so that it can be seen to repeat one of them.
        all.runs.sort_by_key(|run| run.stack.changes.is_empty() && run.stack.name.is_none());
        all
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.runs.iter().flat_map(|run| &run.stack.changes)
    }

    pub fn diagnostic_count(&self) -> usize {
        self.runs.iter().map(|run| run.stack.diagnostics.len()).sum()
    }

    pub fn flaws(&self) -> usize {
        self.doubts + self.runs.iter().map(Run::flaws).sum::<usize>()
    }

    pub fn into_stacks(self) -> Result<Vec<Stack>, ReadError> {
        let Self { mut runs, mentioned, promised, refusal, .. } = self;
        runs.extend(unlisted(mentioned, &runs).map(Run::whole));
        if runs.is_empty() {
            return Err(refusal.unwrap_or(ReadError::NotAPlan));
        }
        if let Some(damage @ (ReadError::CutJson { .. } | ReadError::BadJson { .. })) = refusal {
            let mut stack = Stack::default();
            let summary = "A JSON plan in the input cannot be read";
            stack.mark_incomplete(summary.into(), &[damage.to_string()]);
            runs.push(Run::whole(stack));
        }
        let mut stacks = run::merge(runs);
        stacks.extend(stand_ins(promised, &stacks));
        Ok(stacks)
    }
}

/// The last defence against losing a change: one that is named anywhere is listed.
fn unlisted(mut mentioned: Vec<Change>, runs: &[Run]) -> Option<Stack> {
    if mentioned.is_empty() {
        return None;
    }
    let listed = runs.iter().flat_map(|run| &run.stack.changes);
    let mut known: HashSet<_> = listed.map(|change| change.address.clone()).collect();
    mentioned.retain(|change| known.insert(change.address.clone()));
    let mut stack = Stack { changes: mentioned, ..Stack::default() };
    let summary = "These changes are named in text that could not be read as a plan";
    stack.mark_incomplete(summary.into(), &[]);
    Some(stack).filter(|stack| !stack.changes.is_empty())
}

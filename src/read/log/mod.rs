//! Gets plans out of whatever holds them: a CI log, a comment, a terminal capture.
//!
//! A text is first read as it is. Only lines that nothing claims, yet that look like the engine's,
//! call for a repair, and what a repair gives is read in the same way, since wrappers nest.

mod collapsed;
mod label;
mod prefix;
mod quoted;
mod records;
mod strands;
mod terminal;
mod transcription;
mod wrapped;

use std::collections::HashSet;
use std::path::Path;

use self::strands::Strand;
use super::anchor::Anchor;
use super::run::{self, Run};
use super::text::{self, Header, Reading};
use super::{ReadError, json};
use crate::plan::{Change, Excerpt, NoBody, Stack};

/// How many repairs may be made, one within another.
const DEPTH_LIMIT: usize = 6;

#[derive(Default)]
struct Found {
    runs: Vec<Run>,
    /// Lines that look like the engine's and could not be read, and blocks that look wrapped.
    doubts: usize,
    /// Changes that are named where no plan could be made out.
    mentioned: Vec<Change>,
    /// The stacks that the text says it holds.
    promised: Vec<String>,
    refusal: Option<ReadError>,
}

pub fn stacks(text: Excerpt) -> Result<Vec<Stack>, ReadError> {
    let signs = [
        "terragrunt",
        "Terragrunt",
        " STDOUT [",
        "tf-path",
        "level=stdout",
        "- Module ",
        "- Unit ",
    ];
    let start = &text[..text.floor_char_boundary(1 << 16)];
    let under_terragrunt = signs.iter().any(|sign| start.contains(sign));

    let mut found = find(text, 0);
    found.list_the_mentioned();
    if let Some(damage @ (ReadError::CutJson { .. } | ReadError::BadJson { .. })) = &found.refusal
        && !found.runs.is_empty()
    {
        let mut stack = Stack::default();
        stack.mark_incomplete(
            "A JSON plan in the input cannot be read".into(),
            &[damage.to_string()],
        );
        found.runs.push(Run::whole(stack));
    }
    let mut stacks = run::merge(found.runs);
    if !stacks.is_empty() {
        add_the_promised(&mut stacks, found.promised);
    }
    for stack in stacks.iter_mut().filter(|_| under_terragrunt) {
        stack.under_terragrunt = true;
        stack.directory = stack.directory.take().or(stack.name.clone());
    }
    if stacks.is_empty() { Err(found.refusal.unwrap_or(ReadError::NotAPlan)) } else { Ok(stacks) }
}

/// A unit that was locked, killed or cut off must not just be missing from the tree.
fn add_the_promised(stacks: &mut Vec<Stack>, promised: Vec<String>) {
    let unnamed = stacks.iter().filter(|stack| stack.name.is_none()).count();
    let mut lacking: Vec<String> = Vec::new();
    for name in promised {
        let same = |other: &String| {
            Path::new(other).ends_with(name.trim_start_matches("./"))
                || Path::new(&name).ends_with(other)
                || other.starts_with(&format!("{name} ("))
        };
        if !stacks.iter().flat_map(|stack| &stack.name).chain(&lacking).any(same) {
            lacking.push(name);
        }
    }
    // An unnamed stack may be any of them.
    if lacking.len() > unnamed {
        for name in lacking {
            let mut stack = Stack { name: Some(name.clone()), ..Stack::default() };
            stack.mark_incomplete(
                format!("The input names {name}, but no plan in it is known to be that one's"),
                &[],
            );
            stacks.push(stack);
        }
    }
}

fn find(text: Excerpt, depth: usize) -> Found {
    let text = transcription::restore(terminal::plain(text));
    let reading = text::read(&text);
    let unclaimed = reading.unclaimed.iter().filter(|line| !line.trim().is_empty());
    let anchors: Vec<_> = unclaimed.filter_map(|line| Anchor::find(line)).collect();
    if depth < DEPTH_LIMIT {
        let only = |text| vec![Strand { name: None, text }];
        let strands = records::unpack(&text, &reading.unclaimed)
            .or_else(|| collapsed::split(&text, &anchors).map(only))
            .or_else(|| prefix::strip(&text, &anchors))
            .or_else(|| quoted::open(&text, &anchors).map(only))
            .or_else(|| {
                reading.runs.is_empty().then(|| quoted::open_commands(&anchors))?.map(only)
            });
        if let Some(strands) = strands {
            drop(reading);
            return Found::in_strands(strands, depth + 1);
        }
    }
    let as_it_is = Found::new(reading, &anchors, &text);
    let rejoined =
        (as_it_is.flaws() > 0 && depth < DEPTH_LIMIT).then(|| wrapped::rejoin(&text)).flatten();
    let rejoined = rejoined.map(|text| find(text.into(), DEPTH_LIMIT));
    rejoined.filter(|rejoined| rejoined.flaws() < as_it_is.flaws()).unwrap_or(as_it_is)
}

impl Found {
    fn new(reading: Reading, anchors: &[Anchor], text: &Excerpt) -> Self {
        let Reading { runs, ragged, saw_progress, refusal, promised, .. } = reading;
        let refusal = refusal.or(saw_progress.then_some(ReadError::EndsEarly));
        let mut found = Self {
            runs,
            doubts: ragged + usize::from(refusal.is_some() && !saw_progress),
            refusal,
            promised,
            ..Self::default()
        };
        for anchor in
            anchors.iter().filter(|anchor| anchor.is_strong && !anchor.before.trim().is_empty())
        {
            found.doubts += 1;
            if anchor.text.starts_with("{\"format_version") {
                match json::first_stack(&text.share(anchor.text)) {
                    Ok((stack, _)) => found.runs.push(Run::whole(stack)),
                    Err(error) => found.refusal = Some(error),
                }
            } else if let Some(Header { address, meaning: Some(meaning), .. }) =
                Header::parse(anchor.text)
            {
                found.mentioned.push(Change::new(
                    meaning.subject,
                    address,
                    meaning.action,
                    Box::new(NoBody),
                ));
            }
        }
        found
    }

    fn in_strands(strands: Vec<Strand>, depth: usize) -> Self {
        let mut all = Self::default();
        for Strand { name, text } in strands {
            let mut found = find(text.into(), depth);
            for run in &mut found.runs {
                run.stack.name = run.stack.name.take().or(name.clone());
            }
            let was_at_work =
                matches!(found.refusal, Some(ReadError::EndsEarly)) && found.runs.is_empty();
            all.promised.extend(name.filter(|_| was_at_work).into_iter().chain(found.promised));
            all.runs.append(&mut found.runs);
            all.mentioned.append(&mut found.mentioned);
            all.doubts += found.doubts;
            all.refusal = all.refusal.or(found.refusal);
        }
        // What belongs to no writer comes last, so that it can be seen to repeat one of them.
        all.runs.sort_by_key(|run| run.stack.changes.is_empty() && run.stack.name.is_none());
        all
    }

    fn flaws(&self) -> usize {
        self.doubts + self.runs.iter().map(Run::flaws).sum::<usize>()
    }

    /// The last defence against losing a change: one that is named anywhere is listed.
    fn list_the_mentioned(&mut self) {
        let mut mentioned = std::mem::take(&mut self.mentioned);
        if !mentioned.is_empty() {
            let listed = self.runs.iter().flat_map(|run| &run.stack.changes);
            let mut known: HashSet<_> = listed.map(|change| change.address.clone()).collect();
            mentioned.retain(|change| known.insert(change.address.clone()));
        }
        if !mentioned.is_empty() {
            let mut stack = Stack { changes: mentioned, ..Stack::default() };
            stack.mark_incomplete(
                "These changes are named in text that could not be read as a plan".into(),
                &[],
            );
            self.runs.push(Run::whole(stack));
        }
    }
}

#[cfg(test)]
mod tests;

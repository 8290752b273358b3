//! Decides whether a repair of the characters is called for. Its sign may be a mere value, as in
//! `description = "See resource &quot;db&quot;"`, and then the repair would falsify other values.
//! So it leaves alone the plans that parse, and is kept only if it spoils nothing in the rest.

use std::borrow::Cow;
use std::ops::Range;

use super::found::Found;
use super::transcription::REPAIRS;
use crate::plan::{Caveat, Change, Excerpt};
use crate::read::text;

/// `read` reads a text without any of these repairs.
pub fn repaired(mut text: Excerpt, read: impl Fn(Excerpt) -> Found) -> Excerpt {
    for repair in REPAIRS {
        let Some(all_repaired) = repair(&text) else { continue };
        let intact = intact_ranges(&text);
        let candidate =
            if intact.is_empty() { all_repaired } else { repair_between(&text, &intact, *repair) };
        if candidate == *text {
            continue;
        }
        let candidate = Excerpt::from(candidate);
        if is_no_worse(&read(candidate.clone()), &read(text.clone())) {
            text = candidate;
        }
    }
    text
}

/// Where the text has JSON plans, and the changes of the other plans that parse without a flaw.
fn intact_ranges(text: &Excerpt) -> Vec<Range<usize>> {
    let reading = text::read(text);
    let printed = reading.runs.iter().filter(|run| !run.is_document && run.flaws() == 0);
    let intact = printed.map(|run| &run.stack.changes).filter(|changes| changes.iter().all(parses));
    let blocks = intact.flatten().filter_map(|change| change.body.original());
    let range = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
    let mut ranges: Vec<_> = blocks.chain(reading.documents.iter().copied()).map(range).collect();
    ranges.sort_by_key(|range| range.start);
    ranges
}

fn repair_between(
    text: &str,
    intact: &[Range<usize>],
    repair: fn(&str) -> Option<String>,
) -> String {
    let repaired = |part| repair(part).map_or(Cow::Borrowed(part), Cow::Owned);
    let mut whole = String::with_capacity(text.len());
    let mut start = 0;
    for range in intact {
        whole.extend([&repaired(&text[start..range.start]), &text[range.clone()]]);
        start = range.end;
    }
    whole + &repaired(&text[start..])
}

/// Whether more changes parse. Or else, with no diagnostic lost, whether the same ones do, or as
/// many with fewer flaws.
fn is_no_worse(new: &Found, old: &Found) -> bool {
    let [new_values, old_values] = [new, old].map(|found| {
        found.changes().filter(|change| parses(change)).map(|c| c.body.raw()).collect::<Vec<_>>()
    });
    let is_mended = new_values.len() == old_values.len() && new.flaws() < old.flaws();
    new_values.len() > old_values.len()
        || (new_values == old_values || is_mended)
            && new.diagnostic_count() >= old.diagnostic_count()
}

fn parses(change: &Change) -> bool {
    change.body.original().is_none()
        || matches!(change.body.sides().caveat, None | Some(Caveat::NoValues))
}

//! Renders how a change differs from the same change in other stacks.

use super::cause::{indented, section};
use super::{Line, Link, PaneRow, Tone, plural, stack_name};
use crate::analysis::{Analysis, PeerDifference, Peers};
use crate::plan::ChangeId;

/// How many ways to differ are listed, and how many stacks and attributes for each.
const MAX_LISTED: usize = 8;

/// A longer edit is cut. The change in the other stack has all of it.
const MAX_EDIT_WIDTH: usize = 200;

pub fn peer_rows(analysis: &Analysis, id: ChangeId) -> Vec<PaneRow> {
    let (all, mut rows) = (analysis.peers(id), Vec::new());
    for Peers { stacks, first, difference } in all.iter().take(MAX_LISTED) {
        let names = stacks.iter().take(MAX_LISTED).map(|stack| stack_name(&analysis.plan, *stack));
        let names = Vec::from_iter(names.chain(more(stacks.len(), "other"))).join(", ");
        let (verdict, tone) = match difference {
            PeerDifference::Values(_) => ("differs".to_owned(), Tone::Warning),
            PeerDifference::Action(kind) => (format!("differs: {}", kind.name()), Tone::Warning),
            PeerDifference::NoChange => ("no change".to_owned(), Tone::Warning),
            PeerDifference::Unknown => ("not known".to_owned(), Tone::Warning),
            PeerDifference::Alike => ("the same, as far as is known".to_owned(), Tone::Muted),
            PeerDifference::Same => ("the same".to_owned(), Tone::Muted),
        };
        let line = Line::styled(&names, Tone::Accent).with("  ", Tone::Plain).with(&verdict, tone);
        rows.push(PaneRow { link: first.map(Link::Change), ..indented(1, line) });
        let PeerDifference::Values(values) = difference else { continue };
        for value in values.iter().take(MAX_LISTED) {
            rows.push(indented(2, Line::styled(&value.path, Tone::Plain)));
            for (place, edit) in [("here   ", &value.here), ("there  ", &value.there)] {
                let edit = edit.as_ref().map_or(Line::styled("no edit", Tone::Muted), |edit| {
                    Line::styled(edit, Tone::Plain).truncated(MAX_EDIT_WIDTH)
                });
                rows.push(indented(3, Line::styled(place, Tone::Muted).then(edit)));
            }
        }
        rows.extend(
            more(values.len(), "other attribute")
                .map(|text| indented(2, Line::styled(&text, Tone::Muted))),
        );
    }
    let left_out = all.iter().skip(MAX_LISTED).map(|peers| peers.stacks.len()).sum();
    rows.extend((left_out > 0).then(|| {
        indented(1, Line::styled(&format!("⋯ {}", plural(left_out, "other stack")), Tone::Muted))
    }));
    section("In other stacks", rows)
}

/// The text for those of `count` things that are not listed, if there are any.
fn more(count: usize, noun: &str) -> Option<String> {
    (count > MAX_LISTED).then(|| format!("⋯ {}", plural(count - MAX_LISTED, noun)))
}

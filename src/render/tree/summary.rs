//! The summary that the pane shows for a branch of the tree: counts, progress, and the most urgent
//! changes.

use super::row::OutlineRow;
use super::sections::explanation;
use crate::analysis::{Analysis, Item, Leaf, Outline, RowId};
use crate::insight::Level;
use crate::render::symbols::counts_in_words;
use crate::render::words::plural;
use crate::render::{Line, Tone, status};

/// A summary lists no more changes than this. The tree has the rest.
const MOST_LISTED: usize = 100;

/// How urgent an entry is. A summary lists entries in this order.
#[derive(Clone, Copy, PartialEq)]
enum Urgency {
    Alarm,
    Destroys,
    Ordinary,
}

pub fn summary(analysis: &Analysis, tree: &Outline, node: RowId, width: usize) -> Vec<Line> {
    let item = tree[node].item;
    let changes = tree.changes(node);
    let mut lines = vec![match item {
        Item::Section(_, section) => Line::of(explanation(section), Tone::Muted),
        _ if changes.clone().next().is_none() => Line::of("no changes", Tone::Muted),
        _ => counts_in_words(analysis.plan().count(changes.clone())),
    }];
    let progress = analysis.review.progress(changes);
    if progress.total() > 0 {
        lines.push(status::progress(progress, "  "));
    }
    lines.push(Line::default());

    let address = item.address(&analysis.findings);
    let listed = tree.subtree(node).filter(|below| match tree[*below].item {
        // Among a stack's resources, an output or drift would be taken for one.
        Item::Leaf(Leaf::Change(id)) => {
            !matches!(item, Item::Stack(_)) || analysis.plan()[id].is_planned()
        }
        Item::Leaf(Leaf::Problem(_)) => true,
        Item::Leaf(Leaf::ProblemInPlace(_)) => address.is_some(),
        _ => false,
    });
    let having =
        |wanted| listed.clone().filter(move |at| urgency(analysis, tree[*at].item) == wanted);
    let by_urgency =
        [Urgency::Alarm, Urgency::Destroys, Urgency::Ordinary].into_iter().flat_map(having);
    let label_start = address.map_or(0, str::len);
    for below in by_urgency.take(MOST_LISTED) {
        let row = OutlineRow { label_start, ..OutlineRow::new(analysis, tree, below) };
        lines.push(row.fitted(0, width));
    }
    if let more @ 1.. = listed.count().saturating_sub(MOST_LISTED) {
        lines.push(Line::of(&format!("  ⋯ {}", plural(more, "other")), Tone::Muted));
    }
    lines
}

fn urgency(analysis: &Analysis, item: Item) -> Urgency {
    match item.change() {
        None => Urgency::Alarm,
        Some(id) if analysis.findings.risk_if_ready(id) == Some(Level::High) => Urgency::Alarm,
        Some(id) if analysis.plan()[id].action.destroys() => Urgency::Destroys,
        Some(_) => Urgency::Ordinary,
    }
}

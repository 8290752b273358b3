//! The summary that the pane shows for a branch of the tree: counts, progress, and the most urgent
//! changes.

use super::row::RowRenderer;
use super::sections::explanation;
use crate::analysis::{GroupHeading, LeafRow, LoadedPlan, Outline, RowId, RowKind};
use crate::render::symbols::counts_in_words;
use crate::render::words::plural;
use crate::render::{Line, Link, PaneRow, Tone, cause, status};

/// A summary lists no more changes than this. The tree has the rest.
const MAX_LISTED: usize = 100;

/// How urgent an entry is. A summary lists entries in this order.
#[derive(Clone, Copy, PartialEq)]
enum Urgency {
    /// A diagnostic or a change of high risk.
    Urgent,
    Destroys,
    Ordinary,
}

/// The summary of all that is below `row`, in `width` columns.
pub fn summary(loaded: &LoadedPlan, outline: &Outline, row: RowId, width: usize) -> Vec<PaneRow> {
    let kind = outline[row].kind;
    let changes = outline.changes(row);
    let mut lines = vec![match kind {
        RowKind::Section(_, section) => Line::styled(explanation(section), Tone::Muted),
        _ if changes.clone().next().is_none() => Line::styled("no changes", Tone::Muted),
        _ => counts_in_words(loaded.plan().count(changes.clone())),
    }];
    if let RowKind::Group(GroupHeading::Cause(id)) = kind {
        lines.splice(..0, cause::cause_remarks(&loaded.analysis, id));
    }
    let progress = loaded.review.progress(changes);
    if progress.total() > 0 {
        lines.push(status::progress(progress, "  "));
    }
    if let RowKind::Stack(id) = kind
        && let dependencies @ [_, ..] = &loaded.plan()[id].provisional_on[..]
    {
        let text = format!(
            "provisional on {}: it is planned again when their new outputs are applied",
            dependencies.join(", ")
        );
        lines.push(Line::styled(&text, Tone::Warning));
    }
    lines.push(Line::default());

    let mut rows = Vec::from_iter(lines.into_iter().map(PaneRow::from));
    let address = kind.address(&loaded.analysis);
    let listed = outline.subtree(row).filter(|below| match outline[*below].kind {
        // A stack's summary lists only planned changes. An output or drift would be mistaken for
        // one.
        RowKind::Leaf(LeafRow::Change(id)) => {
            !matches!(kind, RowKind::Stack(_) | RowKind::Folder { .. })
                || loaded.plan()[id].is_planned()
        }
        RowKind::Leaf(LeafRow::Diagnostic(_)) => true,
        // Such a row repeats a diagnostic. It is listed only in the summary of a module or a
        // resource, which does not contain the original.
        RowKind::Leaf(LeafRow::DiagnosticInPlace(_)) => address.is_some(),
        _ => false,
    });
    let rows_with = |wanted| {
        listed.clone().filter(move |below| urgency(loaded, outline[*below].kind) == wanted)
    };
    let by_urgency =
        [Urgency::Urgent, Urgency::Destroys, Urgency::Ordinary].into_iter().flat_map(rows_with);
    // Each label leaves out the address of the branch.
    let label_start = address.map_or(0, str::len);
    let names_stack =
        outline.subtree(row).skip(1).any(|below| matches!(outline[below].kind, RowKind::Stack(_)));
    for below in by_urgency.take(MAX_LISTED) {
        let renderer =
            RowRenderer { label_start, names_stack, ..RowRenderer::new(loaded, outline, below) };
        let link = outline[below].kind.change().map(Link::Change);
        rows.push(PaneRow { link, ..renderer.fitted(0, width).into() });
    }
    if let more @ 1.. = listed.count().saturating_sub(MAX_LISTED) {
        rows.push(Line::styled(&format!("  ⋯ {}", plural(more, "other")), Tone::Muted).into());
    }
    rows
}

fn urgency(loaded: &LoadedPlan, kind: RowKind) -> Urgency {
    match kind.change() {
        None => Urgency::Urgent,
        Some(id) if loaded.analysis.is_known_high_risk(id) => Urgency::Urgent,
        Some(id) if loaded.plan()[id].action.destroys() => Urgency::Destroys,
        Some(_) => Urgency::Ordinary,
    }
}

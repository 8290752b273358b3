//! The text around a value in a diff: its name, what identifies it, and details of its edit.

use super::row::DiffOptions;
use super::values::inline;
use crate::diff::{DiffNode, Edit, EditDetail, Encoding, IDENTIFYING_ATTRIBUTES, Label, Shape};
use crate::render::words::plural;
use crate::render::{Line, Tone};

/// Attributes that help to tell one element of a list from another, besides
/// `IDENTIFYING_ATTRIBUTES`.
const DESCRIBING_ATTRIBUTES: &[&str] =
    &["description", "Effect", "direction", "protocol", "port", "from_port", "to_port", "priority"];

/// A list with at most this many elements shows each one that is reordered.
const MAX_SHORT_LIST_LEN: usize = 12;

/// If an object has no well-known attribute, this many others are tried to identify it.
const MAX_CANDIDATES: usize = 32;

/// How many well-known attributes, or else how many others, are shown to identify an object.
const MAX_WELL_KNOWN_SHOWN: usize = 4;
const MAX_OTHERS_SHOWN: usize = 2;

/// An identifying value is cut to this many columns.
const MAX_VALUE_WIDTH: usize = 40;

/// The name of a node: `key`, `"odd key"`, `[2]`, or `[2→0]` for a reordered element.
pub fn name(node: &DiffNode) -> String {
    match &node.label {
        Label::Key(key) if key.is_empty() || key.contains([' ', '.', '"']) => format!("\"{key}\""),
        Label::Key(key) => key.clone(),
        Label::Element { before: Some(old), after: Some(new), moved: true } => {
            format!("[{old}→{new}]")
        }
        label => label.index().map(|index| format!("[{index}]")).unwrap_or_default(),
    }
}

/// Whether `node` is a list element that changed places with others.
pub fn is_reordered(node: &DiffNode) -> bool {
    matches!(node.label, Label::Element { moved: true, .. })
}

/// Whether a list is short enough to show each element that is reordered.
pub fn is_short_list(list: &DiffNode) -> bool {
    list.children().len() <= MAX_SHORT_LIST_LEN
}

/// The unchanged values that tell a changed or reordered object from a `neighbour` in its list,
/// such as `protocol "tcp"  port 443`. An object without a neighbour gets only the attribute that
/// names it. Empty if unchanged attributes are shown anyway.
pub fn identifying_values(
    node: &DiffNode,
    neighbour: Option<&DiffNode>,
    options: &DiffOptions,
) -> Line {
    let is_changed_or_reordered =
        node.edit == Edit::Changed || node.edit == Edit::Same && is_reordered(node);
    if node.label.index().is_none() || !is_changed_or_reordered || options.show_unchanged {
        return Line::default();
    }
    let is_usable =
        |child: &&DiffNode| child.edit == Edit::Same && !child.is_blank() && !child.is_sensitive();
    let key_and_value = |child: &DiffNode| {
        let value = inline(child, options)?.truncated(MAX_VALUE_WIDTH).to_string();
        Some(
            Line::styled(&format!("{} ", child.label.key()?), Tone::Muted)
                .with(&value, Tone::Plain),
        )
    };
    let children_named = |names: &'static [&str]| names.iter().filter_map(|name| node.get(name));
    let Some(neighbour) = neighbour else {
        let names =
            children_named(IDENTIFYING_ATTRIBUTES).filter(|child| child.label.key() != Some("id"));
        return names.filter(is_usable).find_map(key_and_value).unwrap_or_default();
    };
    let well_known =
        children_named(IDENTIFYING_ATTRIBUTES).chain(children_named(DESCRIBING_ATTRIBUTES));
    let mut pairs: Vec<_> =
        well_known.filter(is_usable).filter_map(key_and_value).take(MAX_WELL_KNOWN_SHOWN).collect();
    if pairs.is_empty() {
        let differs_from_neighbour = |child: &&DiffNode| {
            let other = child.label.key().and_then(|key| neighbour.get(key));
            other.is_none_or(|other| inline(other, options) != inline(child, options))
        };
        let candidates = node.children().iter().filter(is_usable).take(MAX_CANDIDATES);
        pairs.extend(
            candidates
                .filter(differs_from_neighbour)
                .filter_map(key_and_value)
                .take(MAX_OTHERS_SHOWN),
        );
    }
    Line::joined(pairs, "  ")
}

/// The placeholder for a folded value, such as `[3 elements]`.
pub fn placeholder(node: &DiffNode) -> Line {
    let text = match &node.shape {
        Shape::List(elements) => format!("[{}]", plural(elements.len(), "element")),
        Shape::Lines(lines) => format!("({})", plural(lines.len(), "line")),
        _ => "{⋯}".to_owned(),
    };
    Line::styled(&text, Tone::Muted)
}

/// Appends to `line` the node's encodings, the detail of its edit, and whether it forces a
/// replacement.
pub fn annotated(mut line: Line, node: &DiffNode) -> Line {
    let encoding = |encoding: &Encoding| match encoding {
        Encoding::Json => "json",
        Encoding::Yaml => "yaml",
        Encoding::Base64 => "base64",
        Encoding::GzippedBase64 => "base64, gzip",
    };
    let encodings: Vec<_> = node.encodings.iter().map(encoding).collect();
    line.append_separated("  ", Line::styled(&encodings.join(", "), Tone::Muted));
    let detail = node.detail.map(|detail| match detail {
        EditDetail::OnlyFormatting => "only the formatting differs",
        EditDetail::OnlyLineEnds => "only the line ends differ",
        EditDetail::NowList => "now a list",
        EditDetail::NoLongerList => "no longer a list",
        EditDetail::Reordered if node.children().iter().any(DiffNode::is_relevant) => {
            "the order changes too"
        }
        EditDetail::Reordered => "only the order changes",
        EditDetail::BecomesSensitive => "the same value, now marked sensitive",
        EditDetail::CeasesSensitive => "the same value, no longer marked sensitive",
        EditDetail::NotPrinted => "changes in a way that the text does not show",
        EditDetail::Expected if node.is_expected_to_stay() => {
            "known after apply, and expected to stay the same"
        }
        EditDetail::Expected => "known after apply, and expected to be this",
        EditDetail::TooCostly => "too large to compare closely, so more is shown than differs",
    });
    line.append_separated("  ", Line::styled(detail.unwrap_or_default(), Tone::Changed));
    if node.detail == Some(EditDetail::Reordered) && !is_short_list(node) {
        let moved = node.children().iter().filter(|element| is_reordered(element)).count();
        line.push(&format!(": {moved} of {} moved", node.children().len()), Tone::Changed);
    }
    if node.forces_replacement {
        line.append_separated("  ", Line::styled("forces replacement", Tone::Danger.bold()));
    }
    line
}

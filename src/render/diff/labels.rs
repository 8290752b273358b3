//! The text around a value in a diff: its name, what identifies it, and details of its edit.

use super::row::DiffOptions;
use super::values::inline;
use crate::diff::{DiffNode, Edit, EditDetail, Encoding, IDENTIFYING, Label, Shape};
use crate::render::words::plural;
use crate::render::{Line, Tone};

/// Attributes that help to tell one element of a list from another, besides `IDENTIFYING`.
const DESCRIBING: &[&str] =
    &["description", "Effect", "direction", "protocol", "port", "from_port", "to_port", "priority"];

const SHORT_LIST: usize = 12;

/// How many attributes of an object without a name are tried as its label.
const MAX_CONSIDERED: usize = 32;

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

pub fn has_moved(node: &DiffNode) -> bool {
    matches!(node.label, Label::Element { moved: true, .. })
}

/// Whether a list is short enough to show each element that moves.
pub fn is_short(list: &DiffNode) -> bool {
    list.children().len() <= SHORT_LIST
}

/// The unchanged values that tell an edited or moved object from a `neighbour` in its list. An
/// object without a neighbour gets only its name.
pub fn identity(node: &DiffNode, neighbour: Option<&DiffNode>, options: &DiffOptions) -> Line {
    let is_edited = node.edit == Edit::Changed || node.edit == Edit::Same && has_moved(node);
    if node.label.index().is_none() || !is_edited || options.unchanged {
        return Line::default();
    }
    let usable =
        |child: &&DiffNode| child.edit == Edit::Same && !child.is_blank() && !child.is_sensitive();
    let pair = |child: &DiffNode| {
        let value = inline(child, options)?.truncated(40).to_string();
        Some(
            Line::styled(&format!("{} ", child.label.key()?), Tone::Muted)
                .with(&value, Tone::Plain),
        )
    };
    let known = |names: &'static [&str]| names.iter().filter_map(|name| node.get(name));
    let Some(neighbour) = neighbour else {
        let name = known(IDENTIFYING).filter(|child| child.label.key() != Some("id"));
        return name.filter(usable).find_map(pair).unwrap_or_default();
    };
    let telling = known(IDENTIFYING).chain(known(DESCRIBING));
    let mut pairs: Vec<_> = telling.filter(usable).filter_map(pair).take(4).collect();
    if pairs.is_empty() {
        let is_its_own = |child: &&DiffNode| {
            let other = child.label.key().and_then(|key| neighbour.get(key));
            other.is_none_or(|other| inline(other, options) != inline(child, options))
        };
        let first = node.children().iter().filter(usable).take(MAX_CONSIDERED);
        pairs.extend(first.filter(is_its_own).filter_map(pair).take(2));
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
    line.append_apart("  ", Line::styled(&encodings.join(", "), Tone::Muted));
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
        EditDetail::TooCostly => "too large to compare closely, so more is shown than differs",
    });
    line.append_apart("  ", Line::styled(detail.unwrap_or_default(), Tone::Changed));
    if node.detail == Some(EditDetail::Reordered) && !is_short(node) {
        let moved = node.children().iter().filter(|element| has_moved(element)).count();
        line.push(&format!(": {moved} of {} moved", node.children().len()), Tone::Changed);
    }
    if node.forces_replacement {
        line.append_apart("  ", Line::styled("forces replacement", Tone::Danger.bold()));
    }
    line
}

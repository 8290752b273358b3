//! What is written around a value: its name, what it is, and what there is to say about it.

use super::row::View;
use super::values::inline;
use crate::diff::{Edit, Encoding, IDENTIFYING, Label, Node, Remark, Shape};
use crate::render::words::plural;
use crate::render::{Line, Tone};

/// Besides its name, these say which element of a list an edited object is.
const DESCRIBING: &[&str] =
    &["description", "Effect", "direction", "protocol", "port", "from_port", "to_port", "priority"];

pub fn name(node: &Node) -> String {
    match &node.label {
        Label::Key(key) if key.is_empty() || key.contains([' ', '.', '"']) => format!("\"{key}\""),
        Label::Key(key) => key.clone(),
        Label::Element { before: Some(old), after: Some(new), moved: true } => {
            format!("[{old}→{new}]")
        }
        label => label.index().map(|index| format!("[{index}]")).unwrap_or_default(),
    }
}

/// The unchanged values that tell which element of its list an edited object is.
pub fn identity(node: &Node, view: &View) -> Line {
    if node.label.index().is_none() || node.edit != Edit::Changed || view.unchanged {
        return Line::default();
    }
    let usable =
        |child: &&Node| child.edit == Edit::Same && !child.is_blank() && !child.is_sensitive();
    let pair = |child: &Node| {
        let value = inline(child, view)?.truncated(40).to_string();
        Some(Line::of(&format!("{} ", child.label.key()?), Tone::Muted).with(&value, Tone::Plain))
    };
    let telling = IDENTIFYING.iter().chain(DESCRIBING).filter_map(|name| node.get(name));
    let mut pairs: Vec<_> = telling.filter(usable).filter_map(pair).take(4).collect();
    if pairs.is_empty() {
        pairs.extend(node.children().iter().filter(usable).filter_map(pair).take(3));
    }
    Line::joined(pairs, "  ")
}

/// What stands for a folded value.
pub fn outline(node: &Node) -> Line {
    let text = match &node.shape {
        Shape::List(elements) => format!("[{}]", plural(elements.len(), "element")),
        Shape::Lines(lines) => format!("({})", plural(lines.len(), "line")),
        _ => "{⋯}".to_owned(),
    };
    Line::of(&text, Tone::Muted)
}

/// `line` with all that there is to say about the node besides its value.
pub fn annotated(mut line: Line, node: &Node) -> Line {
    let encoding = |encoding: &Encoding| match encoding {
        Encoding::Json => "json",
        Encoding::Yaml => "yaml",
        Encoding::Base64 => "base64",
        Encoding::GzippedBase64 => "base64, gzip",
    };
    let encodings: Vec<_> = node.encodings.iter().map(encoding).collect();
    line.append_apart("  ", Line::of(&encodings.join(", "), Tone::Muted));
    let remark = node.remark.map(|remark| match remark {
        Remark::OnlyFormatting => "only the formatting differs",
        Remark::OnlyLineEnds => "only the line ends differ",
        Remark::NowList => "now a list",
        Remark::NoLongerList => "no longer a list",
        Remark::Reordered if node.children().iter().any(Node::matters) => "the order changes too",
        Remark::Reordered => "only the order changes",
        Remark::BecomesSensitive => "the same value, now marked sensitive",
        Remark::CeasesSensitive => "the same value, no longer marked sensitive",
        Remark::NotPrinted => "changes in a way that the text does not show",
        Remark::TooCostly => "too large to compare closely, so more is shown than differs",
    });
    line.append_apart("  ", Line::of(remark.unwrap_or_default(), Tone::Changed));
    if node.forces_replacement {
        line.append_apart("  ", Line::of("forces replacement", Tone::Danger.bold()));
    }
    line
}

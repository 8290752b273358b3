//! The leaves of a diff as plain text, from which groups are both formed and described.

use std::ops::Range;

use crate::diff::{DiffNode, Edit, MIRRORS, REDACTED, Scalar, Shape, WordEdit, word_edits};
use crate::plan::Side;

/// A token is looked for this many bytes to either side of an edit.
const MAX_TOKEN_LEN: usize = 32;

/// One side of a leaf as text. Of a multi-line string, only the lines that change.
pub fn side_text(node: &DiffNode, side: Side) -> String {
    if !node.edit.exists_on(side) {
        return String::new();
    }
    match (&node.shape, side) {
        (Shape::Scalar { before, .. }, Side::Before) => scalar_text(before).to_owned(),
        (Shape::Scalar { after, .. }, Side::After) => scalar_text(after).to_owned(),
        (Shape::Lines(lines), _) => lines
            .iter()
            .filter(|line| line.edit != Edit::Same && line.edit.exists_on(side))
            .map(|line| line.text.as_str())
            .collect(),
        _ => node
            .children()
            .iter()
            .map(|child| format!("{} {} ", child.label.key().unwrap_or(""), side_text(child, side)))
            .collect(),
    }
}

fn scalar_text(scalar: &Scalar) -> &str {
    match scalar {
        Scalar::Text(text) if text.is_empty() => "\"\"",
        Scalar::Unknown | Scalar::UnknownSensitive => "(known after apply)",
        Scalar::Sensitive | Scalar::PossiblySensitive => REDACTED,
        _ => scalar.text().unwrap_or("null"),
    }
}

/// The ranges that differ between the two sides of a leaf: words in a string, and the whole of any
/// other value.
pub fn changed_ranges(node: &DiffNode, old: &str, new: &str) -> Vec<WordEdit> {
    let is_string = |scalar: &Scalar| matches!(scalar, Scalar::Text(_) | Scalar::Redacted(_));
    match &node.shape {
        Shape::Lines(_) => word_edits(old, new),
        Shape::Scalar { before, after } if is_string(before) && is_string(after) => {
            word_edits(old, new)
        }
        _ => vec![WordEdit { old: 0..old.len(), new: 0..new.len() }],
    }
}

/// `words` with the rest of the token that they are in, such as a version or a host name. If that is
/// very long, only `words`.
pub fn token_around(text: &str, words: &Range<usize>) -> Range<usize> {
    let in_token = |c: &char| c.is_alphanumeric() || ".-_+".contains(*c);
    let length = |chars: &mut dyn Iterator<Item = char>| -> usize {
        chars.take_while(in_token).take(MAX_TOKEN_LEN).map(char::len_utf8).sum()
    };
    let before = length(&mut text[..words.start].chars().rev());
    let after = length(&mut text[words.end..].chars());
    if before + after < MAX_TOKEN_LEN {
        words.start - before..words.end + after
    } else {
        words.clone()
    }
}

/// Whether `attribute` holds tags or labels, or mirrors them.
pub fn is_tag_map(attribute: &DiffNode) -> bool {
    let name = attribute.label.key().unwrap_or_default();
    MIRRORS.iter().any(|(mirror, source)| name == *mirror || name == *source)
}

//! The entries of `attributes` in `show --format json`: one for each changed value.

use serde::Serialize;
use serde_json::Value as Json;

use crate::diff::{DiffLeaf, DiffNode, Edit, EditDetail, Label, REDACTED, Scalar, Shape};
use crate::plan::Side;

/// One changed value. The field names are JSON keys.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Attribute {
    path: Vec<Json>,
    action: &'static str,
    before: Option<Json>,
    after: Option<Json>,
    unknown: bool,
    expected: Option<Box<str>>,
    sensitive: bool,
    forces_replacement: bool,
    note: Option<&'static str>,
}

pub fn attribute(leaf: &DiffLeaf) -> Attribute {
    let node = leaf.node;
    let path_step =
        |node: &&DiffNode| node.label.key().map(Json::from).or(node.label.index().map(Json::from));
    let (unknown, sensitive) = (node.becomes_unknown(), node.is_sensitive());
    let value_on = |side| {
        let is_shown = !sensitive && node.edit != Edit::Same && node.edit.exists_on(side);
        is_shown.then(|| value(node, side))
    };
    Attribute {
        path: leaf.path.iter().filter_map(path_step).collect(),
        action: match node.edit {
            Edit::Same => "no-op",
            Edit::Added => "create",
            Edit::Removed => "delete",
            Edit::Changed => "update",
        },
        before: value_on(Side::Before),
        after: value_on(Side::After).filter(|_| !unknown),
        unknown,
        expected: node.expected.clone(),
        sensitive,
        forces_replacement: leaf.forces_replacement(),
        note: node.detail.map(|detail| match detail {
            EditDetail::OnlyFormatting | EditDetail::OnlyLineEnds => "formatting",
            EditDetail::Reordered => "order",
            EditDetail::NowList | EditDetail::NoLongerList => "type",
            EditDetail::BecomesSensitive | EditDetail::CeasesSensitive => "sensitivity",
            EditDetail::NotPrinted => "not_printed",
            EditDetail::TooCostly => "too_costly",
            EditDetail::Expected => "expected",
        }),
    }
}

/// One side of a node as JSON. A JSON or YAML string comes out decoded.
fn value(node: &DiffNode, side: Side) -> Json {
    let children =
        node.children().iter().filter(|c| c.edit.exists_on(side) && c.label != Label::None);
    match &node.shape {
        Shape::Scalar { before, after } => {
            scalar(if side == Side::Before { before } else { after })
        }
        Shape::TypeChange(sides) => value(&sides[usize::from(side == Side::After)], side),
        Shape::Map(_) => children.filter_map(|c| Some((c.label.key()?, value(c, side)))).collect(),
        Shape::List(_) => {
            let mut elements: Vec<_> = children.collect();
            if side == Side::Before {
                // The elements are stored in their new order.
                elements.sort_by_key(|element| match element.label {
                    Label::Element { before, .. } => before,
                    _ => None,
                });
            }
            elements.into_iter().map(|element| value(element, side)).collect()
        }
        Shape::Lines(lines) => {
            let on_side = lines.iter().filter(|line| line.edit.exists_on(side));
            let mut text: String = on_side.map(|line| &*line.text).collect();
            if lines.iter().any(|line| line.has_added_line_end) {
                // The diff added a last line end that the text did not have.
                text.pop();
            }
            Json::String(text)
        }
        Shape::Elided(_) => Json::Null,
    }
}

fn scalar(scalar: &Scalar) -> Json {
    match scalar {
        Scalar::Null | Scalar::Unknown => Json::Null,
        Scalar::Bool(flag) => Json::Bool(*flag),
        Scalar::Number(digits) => {
            digits.parse().map_or_else(|_| digits.clone().into(), Json::Number)
        }
        Scalar::Text(text) | Scalar::Redacted(text) => text.clone().into(),
        Scalar::Sensitive | Scalar::UnknownSensitive | Scalar::PossiblySensitive => REDACTED.into(),
    }
}

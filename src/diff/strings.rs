//! Compares two strings by their content: as JSON or YAML documents, as decoded text, line by line,
//! or whole.

use std::time::Instant;

use super::compare::Comparer;
use super::decode::{Decoded, decode};
use super::yaml::Yaml;
use super::{DiffNode, Edit, EditDetail, Encoding, Scalar, Shape, lines, sensitivity};
use crate::plan::{Annotations, Value};

/// Strings below this depth are not decoded, which bounds the depth of the tree.
const DEPTH_LIMIT: usize = 100;

/// Longer texts are not parsed as YAML, since that would take more time than a change is given.
const MAX_YAML_LEN: usize = 2 << 20;

/// What a string turns out to hold.
enum StringContent {
    Plain,
    Document(Decoded),
    /// A document that cannot be taken apart without showing a secret.
    Secret,
}

impl Comparer<'_> {
    /// Compares two values of which each is a string, a `JsonEncoded` or null.
    pub(super) fn strings(
        self,
        before: Value,
        after: Value,
        annotations: &Annotations,
    ) -> DiffNode {
        let differ = before != after;
        match (self.open(&before), self.open(&after)) {
            (StringContent::Plain, StringContent::Plain) => self.text(&before, &after),
            (StringContent::Secret, _) | (_, StringContent::Secret) => {
                sensitivity::hidden(&before, &after)
            }
            (StringContent::Document(old), StringContent::Document(new))
                if old.encoding == new.encoding =>
            {
                self.document(old.encoding, [old.content, new.content], differ, annotations)
            }
            (StringContent::Document(old), _) if after == Value::Null => {
                self.document(old.encoding, [old.content, after], differ, annotations)
            }
            (_, StringContent::Document(new)) if before == Value::Null => {
                self.document(new.encoding, [before, new.content], differ, annotations)
            }
            // If only one side is valid JSON, the two are still best compared line by line.
            _ if lines::has_several(text_of(&before)) && lines::has_several(text_of(&after)) => {
                self.text(&before, &after)
            }
            _ => self.type_change(before, after),
        }
    }

    fn open(self, value: &Value) -> StringContent {
        if let Value::JsonEncoded { document, .. } = value {
            return StringContent::Document(Decoded {
                encoding: Encoding::Json,
                content: (**document).clone(),
            });
        }
        let text = text_of(value);
        let Some(decoded) = decode(text) else { return StringContent::Plain };
        if self.depth > DEPTH_LIMIT {
            return if self.secrets.is_empty() {
                StringContent::Plain
            } else {
                StringContent::Secret
            };
        }
        if self.secrets.are_findable_in(text, &decoded.content) {
            StringContent::Document(decoded)
        } else {
            StringContent::Secret
        }
    }

    fn document(
        self,
        encoding: Encoding,
        mut sides: [Value; 2],
        differ: bool,
        annotations: &Annotations,
    ) -> DiffNode {
        sides.iter_mut().for_each(|side| self.secrets.maps.hide_copies(side));
        let [before, after] = sides;
        let mut node = self.deeper().node(before, after, annotations);
        node.encodings.insert(0, encoding);
        if differ && node.edit == Edit::Same {
            (node.edit, node.detail) = (Edit::Changed, Some(EditDetail::OnlyFormatting));
        }
        node
    }

    fn text(self, before: &Value, after: &Value) -> DiffNode {
        let (old, new) = (text_of(before), text_of(after));
        let differ = before != after;
        let edit = Edit::changed_if(differ);
        if !lines::has_several(old) && !lines::has_several(new) {
            let after = self.scalar(after);
            // A value that a secret replaces was a secret too, even if it is too short to be
            // indexed.
            let is_rotated = after == Scalar::Sensitive && !old.is_empty();
            let before = if is_rotated { Scalar::Sensitive } else { self.scalar(before) };
            return DiffNode::new(edit, Shape::Scalar { before, after });
        }
        let only_line_ends = differ && old.replace("\r\n", "\n") == new.replace("\r\n", "\n");
        if differ
            && !only_line_ends
            && let Some(documents) = self.yaml(old, new)
        {
            return self.document(Encoding::Yaml, documents, true, Annotations::NONE);
        }
        if self.obscures_a_secret(old) || self.obscures_a_secret(new) {
            return sensitivity::hidden(before, after);
        }
        let lines = lines::compare(old, new, self.secrets, self.deadline);
        let gave_up = differ && Instant::now() > self.deadline;
        let detail = if gave_up {
            Some(EditDetail::TooCostly)
        } else {
            only_line_ends.then_some(EditDetail::OnlyLineEnds)
        };
        DiffNode { detail, ..DiffNode::new(edit, Shape::Lines(lines)) }
    }

    /// Parses both texts as YAML. `None` unless comparing the documents shows every difference
    /// except layout.
    fn yaml(self, old: &str, new: &str) -> Option<[Value; 2]> {
        if self.depth > DEPTH_LIMIT || old.len().max(new.len()) > MAX_YAML_LEN {
            return None;
        }
        let before = Yaml::parse(old)?;
        let after = Yaml::parse(new).filter(|after| after.trivia == before.trivia)?;
        let [before, after] = before.into_values(after);
        let is_safe =
            self.secrets.are_findable_in(old, &before) && self.secrets.are_findable_in(new, &after);
        is_safe.then_some([before, after])
    }

    /// Whether `text` is YAML that folds, indents or quotes a secret, so that searching the text
    /// does not find it.
    fn obscures_a_secret(self, text: &str) -> bool {
        if self.secrets.is_empty() {
            return false;
        }
        let Some(yaml) = Yaml::parse(&self.secrets.mask(text)) else { return false };
        let holds_secret = |part: &Value| !self.secrets.spans(text_of(part)).is_empty();
        yaml.documents.iter().any(|document| document.any(&holds_secret))
    }
}

fn text_of(value: &Value) -> &str {
    if let Value::String(text) = value { text } else { "" }
}

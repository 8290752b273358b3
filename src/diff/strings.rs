//! Compares two strings by their content: as JSON or YAML documents, as decoded text, line by line,
//! or whole.

use std::time::Instant;

use super::compare::Comparer;
use super::decode::{Decoded, decode};
use super::yaml::Yaml;
use super::{Edit, Encoding, Node, Remark, Scalar, Shape, lines, sensitivity};
use crate::plan::{Annotations, Value};

/// Strings below this depth are not decoded, which bounds the depth of the tree.
const DEPTH_LIMIT: usize = 100;

/// Longer texts are not parsed as YAML, since that would take more time than a change is given.
const LONGEST_YAML: usize = 2 << 20;

/// What a string turns out to hold.
enum Opened {
    Plain,
    Document(Decoded),
    /// A document that cannot be taken apart without showing a secret.
    Secret,
}

impl Comparer<'_> {
    /// Compares two values of which each is a string, a `JsonEncoded` or null.
    pub(super) fn strings(self, before: Value, after: Value, annotations: &Annotations) -> Node {
        let differ = before != after;
        match (self.open(&before), self.open(&after)) {
            (Opened::Plain, Opened::Plain) => self.text(&before, &after),
            (Opened::Secret, _) | (_, Opened::Secret) => sensitivity::hidden(&before, &after),
            (Opened::Document(old), Opened::Document(new)) if old.encoding == new.encoding => {
                self.document(old.encoding, [old.content, new.content], differ, annotations)
            }
            (Opened::Document(old), _) if after == Value::Null => {
                self.document(old.encoding, [old.content, after], differ, annotations)
            }
            (_, Opened::Document(new)) if before == Value::Null => {
                self.document(new.encoding, [before, new.content], differ, annotations)
            }
            // If only one side is valid JSON, the two are still best compared line by line.
            _ if lines::has_several(text_of(&before)) && lines::has_several(text_of(&after)) => {
                self.text(&before, &after)
            }
            _ => self.swap(before, after),
        }
    }

    fn open(self, value: &Value) -> Opened {
        if let Value::Encoded { document, .. } = value {
            return Opened::Document(Decoded {
                encoding: Encoding::Json,
                content: (**document).clone(),
            });
        }
        let text = text_of(value);
        let Some(decoded) = decode(text) else { return Opened::Plain };
        if self.depth > DEPTH_LIMIT {
            return if self.secrets.is_empty() { Opened::Plain } else { Opened::Secret };
        }
        if self.secrets.survive_in(text, &decoded.content) {
            Opened::Document(decoded)
        } else {
            Opened::Secret
        }
    }

    fn document(
        self,
        encoding: Encoding,
        mut sides: [Value; 2],
        differ: bool,
        annotations: &Annotations,
    ) -> Node {
        sides.iter_mut().for_each(|side| self.secrets.maps.conceal_copies(side));
        let [before, after] = sides;
        let mut node = self.deeper().node(before, after, annotations);
        node.encodings.insert(0, encoding);
        if differ && node.edit == Edit::Same {
            (node.edit, node.remark) = (Edit::Changed, Some(Remark::OnlyFormatting));
        }
        node
    }

    fn text(self, before: &Value, after: &Value) -> Node {
        let (old, new) = (text_of(before), text_of(after));
        let differ = before != after;
        let edit = Edit::changed_if(differ);
        if !lines::has_several(old) && !lines::has_several(new) {
            let after = self.scalar(after);
            // A value that a secret replaces was a secret too, even if it is too short to be
            // indexed.
            let is_rotated = after == Scalar::Secret && !old.is_empty();
            let before = if is_rotated { Scalar::Secret } else { self.scalar(before) };
            return Node::new(edit, Shape::Scalar { before, after });
        }
        let only_line_ends = differ && old.replace("\r\n", "\n") == new.replace("\r\n", "\n");
        if differ
            && !only_line_ends
            && let Some(documents) = self.yaml(old, new)
        {
            return self.document(Encoding::Yaml, documents, true, Annotations::NONE);
        }
        if self.spells_a_secret_otherwise(old) || self.spells_a_secret_otherwise(new) {
            return sensitivity::hidden(before, after);
        }
        let lines = lines::compare(old, new, self.secrets, self.deadline);
        let gave_up = differ && Instant::now() > self.deadline;
        let remark = if gave_up {
            Some(Remark::TooCostly)
        } else {
            only_line_ends.then_some(Remark::OnlyLineEnds)
        };
        Node { remark, ..Node::new(edit, Shape::Lines(lines)) }
    }

    /// Parses both texts as YAML. `None` unless comparing the documents shows every difference
    /// except layout.
    fn yaml(self, old: &str, new: &str) -> Option<[Value; 2]> {
        if self.depth > DEPTH_LIMIT || old.len().max(new.len()) > LONGEST_YAML {
            return None;
        }
        let before = Yaml::parse(old)?;
        let after = Yaml::parse(new).filter(|after| after.asides == before.asides)?;
        let [before, after] = before.into_values(after);
        let is_safe = self.secrets.survive_in(old, &before) && self.secrets.survive_in(new, &after);
        is_safe.then_some([before, after])
    }

    /// Whether `text` is YAML that folds, indents or quotes a secret, so that searching the text
    /// does not find it.
    fn spells_a_secret_otherwise(self, text: &str) -> bool {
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

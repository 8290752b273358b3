//! Compares two strings by their content: as JSON or YAML documents, as decoded text, line by line,
//! or whole.

use std::time::Instant;

use super::compare::Comparer;
use super::decode::{Decoded, decode};
use super::yaml::Yaml;
use super::{DiffNode, Edit, EditDetail, Encoding, Scalar, Shape, lines, sensitivity};
use crate::plan::{Annotations, Value};

/// Strings nested deeper than this are not decoded, which bounds the depth of the tree.
const DEPTH_LIMIT: usize = 100;

/// Longer texts are not parsed as YAML, since that would take more time than a change is given.
const MAX_YAML_LEN: usize = 2 * 1024 * 1024;

/// What a string turns out to hold.
enum StringContent {
    Plain,
    Document(Decoded),
    /// A document that cannot be taken apart without showing a secret.
    Secret,
}

impl Comparer<'_> {
    /// Compares two values of which each is a string, a `JsonEncoded` or null.
    pub(super) fn compare_strings(
        self,
        before: Value,
        after: Value,
        annotations: &Annotations,
    ) -> DiffNode {
        let strings_differ = before != after;
        match (self.string_content(&before), self.string_content(&after)) {
            (StringContent::Plain, StringContent::Plain) => self.compare_texts(&before, &after),
            (StringContent::Secret, _) | (_, StringContent::Secret) => {
                sensitivity::masked_node(&before, &after)
            }
            (StringContent::Document(old), StringContent::Document(new))
                if old.encoding == new.encoding =>
            {
                self.compare_documents(
                    old.encoding,
                    [old.content, new.content],
                    strings_differ,
                    annotations,
                )
            }
            (StringContent::Document(old), _) if after == Value::Null => self.compare_documents(
                old.encoding,
                [old.content, after],
                strings_differ,
                annotations,
            ),
            (_, StringContent::Document(new)) if before == Value::Null => self.compare_documents(
                new.encoding,
                [before, new.content],
                strings_differ,
                annotations,
            ),
            // If only one side is valid JSON, the two are still best compared line by line.
            _ if lines::is_multiline(text_of(&before)) && lines::is_multiline(text_of(&after)) => {
                self.compare_texts(&before, &after)
            }
            _ => self.type_change(before, after),
        }
    }

    fn string_content(self, value: &Value) -> StringContent {
        if let Value::JsonEncoded { document, .. } = value {
            return StringContent::Document(Decoded {
                encoding: Encoding::Json,
                content: (**document).clone(),
            });
        }
        let text = text_of(value);
        let Some(decoded) = decode(text) else { return StringContent::Plain };
        if self.depth > DEPTH_LIMIT {
            // Left encoded, the string could hold a secret in a form that no search finds.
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

    /// Compares the decoded `sides`. `strings_differ` is whether the strings that held them differ.
    fn compare_documents(
        self,
        encoding: Encoding,
        mut sides: [Value; 2],
        strings_differ: bool,
        annotations: &Annotations,
    ) -> DiffNode {
        sides.iter_mut().for_each(|side| self.secrets.maps.hide_copies(side));
        let [before, after] = sides;
        let mut node = self.deeper().compare(before, after, annotations);
        node.encodings.insert(0, encoding);
        if strings_differ && node.edit == Edit::Same {
            (node.edit, node.detail) = (Edit::Changed, Some(EditDetail::OnlyFormatting));
        }
        node
    }

    /// Compares two strings that are not JSON or base64: whole if each is one line, and otherwise
    /// as YAML or line by line.
    fn compare_texts(self, before: &Value, after: &Value) -> DiffNode {
        let (old, new) = (text_of(before), text_of(after));
        let strings_differ = before != after;
        let edit = Edit::changed_if(strings_differ);
        if !lines::is_multiline(old) && !lines::is_multiline(new) {
            let after = self.masked_scalar(after);
            // If the new value is a secret, so was the old one, even if it is too short to be
            // indexed.
            let is_rotated = after == Scalar::Sensitive && !old.is_empty();
            let before = if is_rotated { Scalar::Sensitive } else { self.masked_scalar(before) };
            return DiffNode::new(edit, Shape::Scalar { before, after });
        }
        let only_line_ends =
            strings_differ && old.replace("\r\n", "\n") == new.replace("\r\n", "\n");
        if strings_differ
            && !only_line_ends
            && let Some(documents) = self.parse_yaml_pair(old, new)
        {
            return self.compare_documents(
                Encoding::Yaml,
                documents,
                strings_differ,
                Annotations::NONE,
            );
        }
        if self.yaml_obscures_a_secret(old) || self.yaml_obscures_a_secret(new) {
            return sensitivity::masked_node(before, after);
        }
        let lines = lines::compare(old, new, self.secrets, self.deadline);
        let timed_out = strings_differ && Instant::now() > self.deadline;
        let detail = if timed_out {
            Some(EditDetail::TooCostly)
        } else {
            only_line_ends.then_some(EditDetail::OnlyLineEnds)
        };
        DiffNode { detail, ..DiffNode::new(edit, Shape::Lines(lines)) }
    }

    /// Parses both texts as YAML. `None` unless comparing the documents shows every difference
    /// except layout.
    fn parse_yaml_pair(self, old: &str, new: &str) -> Option<[Value; 2]> {
        if self.depth > DEPTH_LIMIT || old.len().max(new.len()) > MAX_YAML_LEN {
            return None;
        }
        let before = Yaml::parse(old)?;
        let after = Yaml::parse(new).filter(|after| after.trivia == before.trivia)?;
        let [before, after] = before.into_values(after);
        let secrets_are_findable =
            self.secrets.are_findable_in(old, &before) && self.secrets.are_findable_in(new, &after);
        secrets_are_findable.then_some([before, after])
    }

    /// Whether `text` is YAML that folds, indents or quotes a secret, so that searching the text
    /// does not find it.
    fn yaml_obscures_a_secret(self, text: &str) -> bool {
        if self.secrets.is_empty() {
            return false;
        }
        let Some(yaml) = Yaml::parse(&self.secrets.mask(text)) else { return false };
        let holds_secret = |part: &Value| !self.secrets.spans(text_of(part)).is_empty();
        yaml.documents.iter().any(|document| document.any(&holds_secret))
    }
}

/// The text of a string. Empty for any other value.
fn text_of(value: &Value) -> &str {
    if let Value::String(text) = value { text } else { "" }
}

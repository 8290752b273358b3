//! Parses YAML into values, and keeps what a value cannot hold: comments, `&anchors` and `!tags`.

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::plan::{Map, Value};

/// YAML that nests deeper is compared as text, since values are walked by recursion.
const DEPTH_LIMIT: usize = 100;

/// Plain words that some version of YAML reads as other than text, so that quoting them matters.
const KEYWORDS: &[&str] = &["~", "null", "yes", "no", "y", "n", "on", "off", "true", "false"];

/// A parsed YAML text.
pub struct Yaml {
    /// The value of each document in the text.
    pub documents: Vec<Value>,
    /// The comments, anchors and tags. If these differ between two texts, their values do not show
    /// the whole edit.
    pub trivia: Vec<String>,
}

/// A list or map whose end has not been reached.
enum OpenCollection {
    List(Vec<Value>),
    Map { map: Map, pending_key: Option<String> },
}

impl Yaml {
    /// `None` unless every document is a list or a map, since any text at all is valid as a YAML
    /// string.
    pub fn parse(text: &str) -> Option<Self> {
        // A script is not YAML, and a text without `:` or `-` has no block map or list.
        if text.starts_with("#!") || !text.contains([':', '-']) {
            return None;
        }
        // The parser counts characters, not bytes.
        let characters: Vec<char> = text.chars().collect();
        let source = |start: usize, end: usize| {
            characters.get(start..end).map(String::from_iter).unwrap_or_default()
        };
        let mut yaml = Self { documents: Vec::new(), trivia: Vec::new() };
        let (mut open_collections, mut read_to) = (Vec::new(), 0);
        for event in Parser::new_from_str(text) {
            let (event, span) = event.ok()?;
            let value = match event {
                Event::SequenceStart(..) | Event::MappingStart(..)
                    if open_collections.len() == DEPTH_LIMIT =>
                {
                    return None;
                }
                Event::SequenceStart(..) => {
                    open_collections.push(OpenCollection::List(Vec::new()));
                    continue;
                }
                Event::MappingStart(..) => {
                    open_collections
                        .push(OpenCollection::Map { map: Map::default(), pending_key: None });
                    continue;
                }
                Event::SequenceEnd | Event::MappingEnd => open_collections.pop()?.into_value(),
                // The parser has no event for a comment, so the text since the last scalar is
                // searched.
                Event::Scalar(..) | Event::Alias(_) => {
                    yaml.push_trivia(&source(read_to, span.start.index()));
                    read_to = span.end.index().max(read_to);
                    yaml.parse_scalar(event, source(span.start.index(), span.end.index()))
                }
                _ => continue,
            };
            match open_collections.last_mut() {
                Some(parent) => parent.add(value)?,
                None if matches!(value, Value::Map(_) | Value::List(_)) => {
                    yaml.documents.push(value)
                }
                // An empty document, as after a final `---`.
                None if value == Value::Null => {}
                None => return None,
            }
        }
        yaml.push_trivia(&source(read_to, characters.len()));
        (!yaml.documents.is_empty()).then_some(yaml)
    }

    /// This text and `other` as values to compare: lists of their documents, unless each has just
    /// one.
    pub fn into_values(mut self, mut other: Self) -> [Value; 2] {
        match (self.documents.len(), other.documents.len()) {
            (1, 1) => [self.documents.remove(0), other.documents.remove(0)],
            _ => [Value::List(self.documents), Value::List(other.documents)],
        }
    }

    /// The value of a scalar or an alias. Its anchor, tag and comment are added to `trivia`.
    fn parse_scalar(&mut self, event: Event, source_text: String) -> Value {
        let properties =
            source_text.split_whitespace().take_while(|word| word.starts_with(['&', '!']));
        self.trivia.extend(properties.map(str::to_owned));
        match event {
            Event::Scalar(text, ScalarStyle::Plain, ..) => plain_scalar(&text),
            Event::Scalar(text, style, ..) => {
                // The parser's span takes in a comment after a closing quote or after `|`.
                let may_hold_comment = match style {
                    ScalarStyle::Literal | ScalarStyle::Folded => {
                        source_text.lines().next().unwrap_or("")
                    }
                    _ => &source_text,
                };
                if let Some((_, comment)) = may_hold_comment.split_once('#') {
                    self.trivia.push(comment.to_owned());
                }
                Value::String(text.into_owned())
            }
            // An alias is kept as written, in a `Number` so that it is shown without quotes.
            // Expanding aliases would let a few lines grow without bound.
            _ => Value::Number(source_text),
        }
    }

    /// Records the comments, anchors, tags and `%` directives in the text `between` two scalars.
    fn push_trivia(&mut self, between: &str) {
        for line in between.lines() {
            if let Some(start) = line.find(['#', '&', '!', '%']) {
                self.trivia.push(line[start..].trim_end().to_owned());
            }
        }
    }
}

impl OpenCollection {
    /// Adds the next element, key or value. `None` for a key that is not a scalar or is a
    /// duplicate.
    fn add(&mut self, value: Value) -> Option<()> {
        match self {
            Self::List(elements) => elements.push(value),
            Self::Map { map, pending_key } => match (pending_key.take(), value) {
                (Some(key), value) => {
                    if map.entries.insert(key, value).is_some() {
                        return None;
                    }
                }
                (None, Value::String(key) | Value::Number(key)) => *pending_key = Some(key),
                (None, Value::Bool(key)) => *pending_key = Some(key.to_string()),
                (None, _) => return None,
            },
        }
        Some(())
    }

    fn into_value(self) -> Value {
        match self {
            Self::List(elements) => Value::List(elements),
            Self::Map { map, .. } => Value::Map(map),
        }
    }
}

/// The value of an unquoted scalar. Anything that YAML might not read as text is kept as written,
/// in a `Number`.
fn plain_scalar(text: &str) -> Value {
    let is_keyword = KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text));
    let is_numeric =
        text.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
            && !text.contains(' ');
    match text {
        "" | "~" | "null" => Value::Null,
        "true" | "false" => Value::Bool(text == "true"),
        _ if is_keyword || is_numeric => Value::Number(text.to_owned()),
        _ => Value::String(text.to_owned()),
    }
}

//! Restores a `-json` event stream that `jq` has spread over many lines or gathered in an array.

use serde_json::{Deserializer, Value as Json};

use crate::read::stream::StreamEvent;

/// `@level` is the first key of an event, so it is within this many lines of the start.
const LINES_TO_SEARCH: usize = 8;

/// `text` with one event a line. `None` unless it is such a stream and nothing else. `unparsed`
/// are the lines of `text` that were not read as a plan.
pub fn to_json_lines(text: &str, unparsed: &[&str]) -> Option<String> {
    if !unparsed.iter().take(LINES_TO_SEARCH).any(|line| line.contains("\"@level\"")) {
        return None;
    }
    let mut lines = String::new();
    for document in Deserializer::from_str(text).into_iter() {
        let events = match document.ok()? {
            Json::Array(events) => events,
            event => vec![event],
        };
        for line in events.iter().map(Json::to_string) {
            StreamEvent::parse(&line)?;
            lines.extend([&line, "\n"]);
        }
    }
    Some(lines)
}

//! The streams of a log. Several processes may write to one log at once, and the lines of each are
//! one stream.

use std::collections::HashMap;

/// The lines of one stream, without the log's prefixes or quoting.
pub struct LogStream {
    pub name: Option<String>,
    pub text: String,
}

/// Collects streams, in the order in which they first appear.
#[derive(Default)]
pub struct LogStreams {
    pub list: Vec<LogStream>,
    index_by_name: HashMap<Option<String>, usize>,
}

impl LogStreams {
    /// The text of the stream `name`, which is added if it is new.
    pub fn text_mut(&mut self, name: Option<&str>) -> &mut String {
        let name = name.map(str::to_owned);
        let index = *self.index_by_name.entry(name.clone()).or_insert(self.list.len());
        if index == self.list.len() {
            self.list.push(LogStream { name, text: String::new() });
        }
        &mut self.list[index].text
    }
}

//! The streams of a log. Several runs of Terraform may write to one log at once, and each run's
//! lines are one stream.

use std::collections::HashMap;

/// The lines of one stream, without the log's prefixes or quoting.
pub struct Strand {
    pub name: Option<String>,
    pub text: String,
}

/// Collects streams, in the order in which they first appear.
#[derive(Default)]
pub struct Strands {
    pub list: Vec<Strand>,
    places: HashMap<Option<String>, usize>,
}

impl Strands {
    /// The text of the stream `name`, which is added if it is new.
    pub fn of(&mut self, name: Option<&str>) -> &mut String {
        let name = name.map(str::to_owned);
        let place = *self.places.entry(name.clone()).or_insert(self.list.len());
        if place == self.list.len() {
            self.list.push(Strand { name, text: String::new() });
        }
        &mut self.list[place].text
    }
}

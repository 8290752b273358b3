//! A log taken apart by who wrote each line.

use std::collections::HashMap;

/// The lines of one writer, without what the log put around them.
pub struct Strand {
    pub name: Option<String>,
    pub text: String,
}

/// Strands in the order in which their writers first appear.
#[derive(Default)]
pub struct Strands {
    pub list: Vec<Strand>,
    places: HashMap<Option<String>, usize>,
}

impl Strands {
    pub fn of(&mut self, name: Option<&str>) -> &mut String {
        let name = name.map(str::to_owned);
        let place = *self.places.entry(name.clone()).or_insert(self.list.len());
        if place == self.list.len() {
            self.list.push(Strand { name, text: String::new() });
        }
        &mut self.list[place].text
    }
}

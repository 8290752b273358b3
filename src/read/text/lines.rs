//! A cursor over the lines of a text. It is cheap to clone, which is how the readers look ahead.

/// An iterator over the lines that are left, without their line breaks.
#[derive(Clone)]
pub struct Lines<'a> {
    rest: &'a str,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    /// The text that has not been consumed.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.clone().next()
    }

    /// Consumes the next line if `read` returns a value for it.
    pub fn next_as<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let mut ahead = self.clone();
        let found = read(ahead.next()?)?;
        *self = ahead;
        Some(found)
    }

    pub fn next_if(&mut self, predicate: impl FnOnce(&'a str) -> bool) -> Option<&'a str> {
        self.next_as(|line| predicate(line).then_some(line))
    }

    /// Consumes the lines for which `predicate` is true, and returns them.
    pub fn next_while(&mut self, predicate: impl Fn(&'a str) -> bool) -> Vec<&'a str> {
        std::iter::from_fn(|| self.next_if(&predicate)).collect()
    }

    pub fn skip_blank(&mut self) {
        while self.next_if(is_blank).is_some() {}
    }

    /// The text between an earlier copy of this cursor and now.
    pub fn since(&self, earlier: &Self) -> &'a str {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        if self.rest.is_empty() {
            return None;
        }
        let end = memchr::memchr(b'\n', self.rest.as_bytes()).map_or(self.rest.len(), |at| at + 1);
        let (line, rest) = self.rest.split_at(end);
        self.rest = rest;
        Some(line.trim_end_matches(['\n', '\r']))
    }
}

/// The number of whitespace bytes at the start of `line`.
pub fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

pub fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

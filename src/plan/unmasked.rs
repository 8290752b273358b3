//! Keeps the raw content of a plan, which may hold secrets, away from the code that shows it.

use std::fmt;

/// Content as the input has it, with any secrets in the clear.
///
/// It can be read only through the `expose` methods, and `tests/layers.rs` lists the modules that
/// may call those. All others get a `Masked` value from `diff`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Unmasked<T>(T);

impl<T> Unmasked<T> {
    pub fn new(content: T) -> Self {
        Self(content)
    }

    pub fn expose(&self) -> &T {
        &self.0
    }

    pub fn expose_mut(&mut self) -> &mut T {
        &mut self.0
    }

    pub fn into_exposed(self) -> T {
        self.0
    }
}

/// Adding to a list reveals nothing, so any module may.
impl<T> Unmasked<Vec<T>> {
    pub fn push(&mut self, element: T) {
        self.0.push(element);
    }

    pub fn extend(&mut self, elements: impl IntoIterator<Item = T>) {
        self.0.extend(elements);
    }
}

impl<T> fmt::Debug for Unmasked<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Unmasked(..)")
    }
}

//! Plan text, as the engine prints it for people.

mod block;
mod body;
mod clean;
mod diagnostic;
mod header;
mod landmark;
mod lines;
mod literal;
mod pair;
mod sections;
mod summary;

use super::ReadError;
use crate::plan::{Excerpt, Stack};

pub fn stacks(text: Excerpt) -> Result<Vec<Stack>, ReadError> {
    let stacks = sections::read(&clean::plain(text));
    if stacks.is_empty() { Err(ReadError::NotAPlan) } else { Ok(stacks) }
}

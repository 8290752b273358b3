//! What `show` prints.

mod json;
mod text;

pub use json::write as write_json;
pub use text::{TextOptions, write as write_text};

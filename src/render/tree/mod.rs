//! The rows of the tree, and the summary of what is below one.

mod details;
mod row;
mod sections;
mod summary;

pub use row::OutlineRow;
pub use sections::subject_name;
pub use summary::summary;

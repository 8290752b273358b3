//! Renders the rows of the tree, and the summary of the changes below a row.

mod details;
mod row;
mod sections;
mod summary;

pub use row::RowRenderer;
pub use sections::section_name;
pub use summary::summary;

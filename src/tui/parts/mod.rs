//! The components that the explorer is made of. None of them knows the `Explorer`.

pub mod choice;
pub mod dialog;
pub mod drafts;
pub mod export;
pub mod filter;
mod help;
pub mod layout;
pub mod marking;
pub mod pane;
pub mod prompt;
pub mod pulls;
pub mod scroll;
pub mod tree;

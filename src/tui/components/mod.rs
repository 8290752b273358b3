//! The components that the explorer is made of. None of them knows the `Explorer`.

pub mod apply_prompt;
pub mod dialog;
mod diff_renderer;
pub mod export;
mod exported_changes;
pub mod filter;
mod help;
pub mod layout;
pub mod marking;
pub mod menu;
pub mod pane;
pub mod progress_list;
mod row_key;
pub mod scroll;
pub mod tabs;
pub mod tree;
pub mod value_enum;

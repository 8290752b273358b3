//! From chosen changes to the arguments that plan them, and to all that those will really plan.

mod command;
mod destroy;
mod exclude;
mod export;
mod format;
mod narrowed;
mod predict;
mod quote;
mod shorten;
mod target;
mod trim;
mod warning;

pub use command::Invocation;
pub use export::{Export, Pulled, Strategy};
pub use format::{Format, MATCHES_NOTHING, Refusal, Writer};
pub use predict::Predictor;
pub use quote::Shell;
pub use target::Target;
pub use warning::Warning;

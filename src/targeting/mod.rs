//! From chosen changes to the arguments that plan them, and to all that those will really plan.

mod destroy;
mod exclude;
mod export;
mod format;
mod json;
mod narrowed;
mod pin;
mod predict;
mod quote;
mod refusal;
mod script;
mod shorten;
mod target;
mod trim;
mod warning;

pub use export::{Export, Pulled, Strategy};
pub use format::{Format, MATCHES_NOTHING, Writer};
pub use predict::Predictor;
pub use quote::Shell;
pub use refusal::Refusal;
pub use script::{Invocation, PlanOptions};
pub use target::Target;
pub use warning::Warning;

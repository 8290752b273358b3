//! Reads the plan text of Terraform 0.11 and older: flat attributes with `=>`, and errors as nested
//! lists.

mod errors;
mod values;

pub use errors::read_errors;
pub use values::{Attribute, parse_values};

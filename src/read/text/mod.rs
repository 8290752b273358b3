//! Reads plan text, as `terraform plan` and `terraform apply` print it for people.
//!
//! ```text
//! Line                                      Module
//!   # aws_instance.web must be replaced     header
//!   # (moved from aws_instance.old)         header_comment
//! -/+ resource "aws_instance" "web" {       block_start
//!       ~ ami = "a" -> "b"                  parser, on demand
//!     }                                     block
//! ```
//!
//! `sections` calls the other modules. It only finds where each change begins and ends.

mod block;
mod block_start;
mod caption;
mod diagnostic;
mod header;
mod header_comment;
mod heading;
mod heredoc;
mod legacy;
mod lines;
mod literal;
mod outputs;
mod pair;
mod parser;
mod provisioner;
mod sections;
mod title;
mod values;

pub use block_start::BlockStart;
pub use header::{Header, HeaderMeaning};
pub use heading::SectionHeading;
pub use lines::{Lines, indent};
pub use literal::unescape;
pub use sections::{ParsedText, read};
pub use title::{ExpectedStack, TitleKind};

//! Reads plan text, as `terraform plan` and `terraform apply` print it for people.
//!
//! ```text
//!   # aws_instance.web must be replaced     header
//!   # (moved from aws_instance.old)         header_comment
//! -/+ resource "aws_instance" "web" {       block_start
//!       ~ ami = "a" -> "b"                  parser, on demand
//!     }                                     block
//! ```
//!
//! `sections` drives the others. It only finds where each change begins and ends.

mod block;
mod body;
mod caption;
mod diagnostic;
mod header;
mod heredoc;
mod landmark;
mod legacy;
mod lines;
mod literal;
mod opener;
mod outputs;
mod pair;
mod parser;
mod provisioner;
mod remark;
mod sections;
mod title;

pub use header::{Header, Meaning};
pub use landmark::Landmark;
pub use lines::{Lines, indent};
pub use literal::unescape;
pub use opener::Opener;
pub use sections::{Reading, read};
pub use title::{Occasion, Promised};

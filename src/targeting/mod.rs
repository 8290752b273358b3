//! Turns selected changes into `-target` arguments, and predicts what Terraform will really plan
//! with them.
//!
//! `-target` does not plan exactly what it names. Given this configuration:
//!
//! ```text
//! resource "aws_subnet" "s" { count = 2 }
//! resource "aws_instance" "web" { subnet_id = aws_subnet.s[1].id }
//! ```
//!
//! - `-target=aws_subnet.s[0]` *matches* only the instance `s[0]`. It *names* the whole block
//!   `aws_subnet.s`, because Terraform ignores instance keys when it chooses the blocks to plan.
//! - `-target=aws_instance.web` also plans both subnets, because Terraform follows dependencies
//!   between blocks. Those changes are *pulled in*.
//! - Both targets together drop `s[1]` again, although `web` needs it, because a named block is cut
//!   down to the instances that match. The resource `aws_subnet.s` is *narrowed*, and the change of
//!   `s[1]` is an *omitted dependency*.
//!
//! | File | Job |
//! | --- | --- |
//! | `predict`, `narrowed`, `destroy`, `exclude` | What given arguments will plan |
//! | `pin`, `shorten`, `trim` | Better arguments, found by trying them on the prediction |
//! | `export`, `pull_in`, `warning` | The arguments for one stack, and what to tell the user |
//! | `format`, `json`, `quote`, `script` | How they are printed |

mod destroy;
mod error;
mod exclude;
mod export;
mod format;
mod json;
mod narrowed;
mod option;
mod pin;
mod predict;
mod pull_in;
mod quote;
mod script;
mod shorten;
mod target;
mod trim;
mod warning;

pub use error::ExportError;
pub use export::{Export, Strategy};
pub use format::{ExportFormat, Exporter, MATCHES_NOTHING};
pub use option::EngineOption;
pub use predict::Predictor;
pub use pull_in::PullIn;
pub use quote::Shell;
pub use script::{
    CommandLine, PlanOptions, ScriptContext, StackSelection, UnitCache, UnitGraph,
    apply_takes_variables, find_dependencies, saving_options, stacks_to_apply, unit_folder,
};
pub use target::Target;
pub use warning::{AddressList, ExportWarning};

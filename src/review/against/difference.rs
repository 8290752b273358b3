//! The ways in which a plan can differ from the one that was reviewed, and their text.

use std::fmt;

use crate::diff::Masked;
use crate::plan::{Address, Engine};

/// One finding of `check --against`. It holds names, never values.
#[derive(Debug, PartialEq)]
pub enum Difference {
    /// The reviewed plan does not have this change.
    NotReviewed(ChangeAddress),
    /// The reviewed plan has this change, but not the same. `differs_in` lists the attribute paths,
    /// or says something like `its action`.
    Change { address: ChangeAddress, differs_in: Masked<String> },
    /// Something that the plans were made from differs. `differs_in` lists the files, settings or
    /// paths.
    Aspect { aspect: Aspect, differs_in: Masked<String> },
    /// The root variable with this name has another value.
    Variable(String),
    /// Another program made the plan.
    Engine { checked: Engine, reviewed: Engine },
    /// The plan was made before the reviewed one, so it may be a file left by an earlier run.
    Older,
}

/// The resource or the output that a `Difference` is about.
#[derive(Debug, PartialEq)]
pub enum ChangeAddress {
    Resource(Address),
    Output(Address),
}

/// Something that is compared besides the visible changes. Not every input format holds each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect {
    /// The sensitive values in the changes, which plan text lacks.
    Secrets,
    /// The configuration files in a saved plan.
    Source,
    /// The type and the settings of the backend.
    Backend,
    /// The name of the workspace.
    Workspace,
    /// The lineage of the state.
    State,
    /// The `configuration` object of plan JSON.
    Configuration,
    /// The time at which the plan was made.
    Age,
    /// The values of the root variables.
    Variables,
}

impl Difference {
    /// Whether the difference is in a resource change or an output, and not in what the plans were
    /// made from.
    pub fn is_in_a_change(&self) -> bool {
        matches!(self, Self::NotReviewed(_) | Self::Change { .. })
    }

    /// The resource whose change differs.
    pub fn resource(&self) -> Option<&Address> {
        match self {
            Self::NotReviewed(ChangeAddress::Resource(address))
            | Self::Change { address: ChangeAddress::Resource(address), .. } => Some(address),
            _ => None,
        }
    }
}

impl Aspect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Secrets => "secrets",
            Self::Source => "source",
            Self::Backend => "backend",
            Self::Workspace => "workspace",
            Self::State => "state",
            Self::Configuration => "configuration",
            Self::Age => "age",
            Self::Variables => "variables",
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotReviewed(address) => write!(f, "{address} is not in the reviewed plan"),
            Self::Change { address, differs_in } => {
                write!(f, "{address} differs from the reviewed plan in {}", **differs_in)
            }
            Self::Aspect { aspect, differs_in } => {
                write!(
                    f,
                    "the {} is not that of the reviewed plan: {}",
                    aspect.name(),
                    **differs_in
                )
            }
            Self::Variable(name) => write!(f, "the variable {name} differs from the reviewed plan"),
            Self::Engine { checked, reviewed } => {
                write!(f, "{checked} made the plan, and {reviewed} the reviewed one")
            }
            Self::Older => f.write_str("the plan is older than the reviewed one"),
        }
    }
}

impl fmt::Display for ChangeAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(resource) => resource.fmt(f),
            Self::Output(name) => write!(f, "the output {name}"),
        }
    }
}

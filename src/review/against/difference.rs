//! The ways in which a plan can differ from the one that was reviewed, and their text.

use std::fmt;

use crate::diff::Masked;
use crate::plan::{Address, Engine};

/// One finding of `check --against`. It holds names, never values.
#[derive(Debug, PartialEq)]
pub enum Difference {
    /// The reviewed plan does not have this change.
    NotReviewed(Changed),
    /// The reviewed plan has this change with other values at `places`, or with another action.
    Change { changed: Changed, places: Masked<String> },
    /// Something that the plans were made from differs at `places`.
    Aspect { aspect: Aspect, places: Masked<String> },
    /// The root variable with this name has another value.
    Variable(String),
    /// Another program made the plan.
    Engine { checked: Engine, reviewed: Engine },
    /// The plan was made before the reviewed one, so it may be a file left by an earlier run.
    Older,
}

/// What a change that differs is a change of.
#[derive(Debug, PartialEq)]
pub enum Changed {
    Resource(Address),
    Output(Address),
}

/// A part of a plan besides its changes. Only some input formats hold each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect {
    Secrets,
    Source,
    Backend,
    Workspace,
    State,
    Configuration,
    Age,
    Variables,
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
            Self::NotReviewed(changed) => write!(f, "{changed} is not in the reviewed plan"),
            Self::Change { changed, places } => {
                write!(f, "{changed} differs from the reviewed plan in {}", **places)
            }
            Self::Aspect { aspect, places } => {
                write!(f, "the {} is not that of the reviewed plan: {}", aspect.name(), **places)
            }
            Self::Variable(name) => write!(f, "the variable {name} differs from the reviewed plan"),
            Self::Engine { checked, reviewed } => {
                write!(f, "{checked} made the plan, and {reviewed} the reviewed one")
            }
            Self::Older => f.write_str("the plan is older than the reviewed one"),
        }
    }
}

impl fmt::Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(address) => address.fmt(f),
            Self::Output(name) => write!(f, "the output {name}"),
        }
    }
}

//! What has been found out about one object, before it is turned into causes.

use std::rc::Rc;

use super::compare::Difference;
use crate::eval::syntax::{EditId, Expr};
use crate::eval::{ObjectId, Origins};
use crate::plan::Reason;

/// One reason why an object changes.
#[derive(Clone)]
pub struct Finding {
    /// `None` if the finding is about the object as a whole.
    pub argument: Option<Rc<str>>,
    /// The origins of the part that differs, which hold the way to the `lead`.
    pub origins: Origins,
    pub lead: Lead,
}

/// Where a finding leads.
#[derive(Clone)]
pub enum Lead {
    /// To another object, or to one attribute of it.
    Follows(ObjectId, Option<Rc<str>>),
    /// To one of the suspects of this difference. `infer` picks which.
    Suspects(Box<Difference>),
    Inferred(Culprit),
    Edit(EditId),
    /// To a block that the plan itself points at, such as a `moved` block.
    Block(Expr),
    Fact(Fact),
}

/// The part of the source that is held to be the cause of a difference.
#[derive(Clone)]
pub struct Culprit {
    /// The suspects that cannot be told apart. They are close to each other, and never none.
    pub nodes: Vec<Expr>,
    pub change: Suspicion,
}

/// What is thought to have happened to a node.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Suspicion {
    Changed,
    Added,
    /// It has lost an entry. The name is empty if it is not known.
    Lost(Rc<str>),
}

/// A cause that is not in the source.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Fact {
    Drift,
    Replace,
    Taint,
    Destroy,
    Invoke,
    Deposed,
    /// The block or the module call at this address is gone.
    Removed(String),
    /// This data source gives another value.
    Data(ObjectId),
    Unknown,
}

impl Finding {
    /// A finding about the object as a whole.
    pub fn whole(lead: Lead) -> Self {
        Self { argument: None, origins: Origins::default(), lead }
    }

    pub fn fact(fact: Fact) -> Self {
        Self::whole(Lead::Fact(fact))
    }

    pub fn of_argument(name: &str, lead: Lead) -> Self {
        Self { argument: Some(name.into()), ..Self::whole(lead) }
    }
}

impl Fact {
    /// The request that `reason` tells of.
    pub fn request(reason: &Reason) -> Option<Self> {
        match reason {
            Reason::Requested => Some(Self::Replace),
            Reason::Tainted => Some(Self::Taint),
            _ => None,
        }
    }
}

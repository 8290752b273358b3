//! Evaluates a configuration as the engine did, and remembers where each value came from.
//!
//! The attributes of resources are not worked out: they come from the plan, through `Objects`.
//! What the evaluator does not know, such as a provider's function, gives an unknown value that
//! has the origins of its arguments. It never fails, and the plan is believed where they disagree.

mod access;
mod expansion;
mod expression;
mod functions;
mod origins;
mod program;
mod reference;
mod scope;
pub mod syntax;
mod types;
mod value;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

pub use expansion::{Expansion, Instance};
pub use origins::{Attribute, ObjectId, Origin, Origins, Outcome, Reached, Role};
pub use program::{FileReader, Program};
pub use scope::Scope;
pub use value::{ANY_TEXT, Collection, Data, Document, Entry, Kind, Traced};

use self::expression::{Evaluated, Stop};
use self::scope::ModuleInstance;
use self::syntax::Expr;
use crate::plan::{Side, Value};

/// The size of stack that a thread needs to evaluate. Only the part that is used takes memory.
pub const STACK_SIZE: usize = 512 << 20;

/// Expressions that nest deeper, through references too, are unknown.
const DEPTH_LIMIT: usize = 50_000;

/// The resources and data sources that a configuration can refer to.
pub trait Objects {
    /// The attributes of the instance at `address`, which `block` declares. `arguments` gives the
    /// origins of its arguments.
    fn value(
        &self,
        address: &str,
        side: Side,
        block: &Expr,
        arguments: &dyn Fn() -> Origins,
    ) -> Traced;

    /// The instance keys of the resource or the module call at `address`.
    fn keys(&self, address: &str, side: Side) -> Vec<Value>;

    fn workspace(&self) -> Option<&str>;
}

/// Evaluates one version of a configuration. Each declaration is evaluated on first use.
pub struct Evaluator<'a> {
    pub program: &'a Program<'a>,
    objects: &'a dyn Objects,
    /// Whether objects have their addresses from before the plan or after it.
    side: Side,
    modules: RefCell<HashMap<String, Rc<ModuleInstance>>>,
    /// The origins of each value that the configuration has marked as sensitive.
    pub secrets: RefCell<Vec<Origins>>,
    /// The outcomes of operations so far. They are recorded only if this is not `None`.
    pub outcomes: Option<RefCell<HashSet<Outcome>>>,
    depth: Cell<usize>,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program<'a>, objects: &'a dyn Objects, side: Side) -> Self {
        let (modules, secrets, depth) = Default::default();
        Self { program, objects, side, modules, secrets, outcomes: None, depth }
    }

    pub fn has_outcome(&self, outcome: Outcome) -> bool {
        self.outcomes.as_ref().is_some_and(|all| all.borrow().contains(&outcome))
    }

    fn nested(&self, evaluate: impl FnOnce() -> Evaluated) -> Evaluated {
        let depth = self.depth.get();
        self.depth.set(depth + 1);
        let value = if depth < DEPTH_LIMIT { evaluate() } else { Err(Stop::Unknown) };
        self.depth.set(depth);
        value
    }
}

#[cfg(test)]
mod tests;

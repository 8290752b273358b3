//! Says why each change happens.
//!
//! The source is evaluated for each object, and compared with the object's old values. What differs
//! leads to another change, or to suspects in the source:
//!
//! | File | Job |
//! | --- | --- |
//! | `versions`, `variables` | Gather the source and the variables, now and at the base |
//! | `objects` | Gives the evaluator the values of the plan |
//! | `compare`, `pieces` | Find what differs between an evaluated value and an old one |
//! | `trace`, `existence`, `drift` | Turn that into the `Finding`s of one object |
//! | `edits`, `edited` | With an older source, tags what was edited. Such a cause is certain |
//! | `infer` | Otherwise picks the likeliest suspect |
//! | `explain`, `drafts`, `title`, `secrets` | Make `Cause`s and `Trail`s of the findings, masked |
//! | `expected`, `policies` | Say what is known of unknown strings and policies |

mod compare;
mod drafts;
mod drift;
mod edited;
mod edits;
mod existence;
mod expected;
mod explain;
mod finding;
mod infer;
mod loose;
mod objects;
mod pieces;
mod policies;
mod references;
mod secrets;
mod stack;
mod title;
mod trace;
mod variables;
mod versions;

use std::ops::Index;
use std::sync::Arc;
use std::thread;

use foldhash::HashMap;

pub use drift::undoes_drift;
pub use policies::{Expectation, ExpectedPolicy, accounts, expected_policies};
pub use references::{Dependents, location, provisioners};
pub use versions::{path_of, root_module};

use crate::diff::{Masked, Secrets};
use crate::eval::STACK_SIZE;
use crate::graph::Graph;
use crate::insight::Chains;
use crate::plan::{AttributePath, ChangeId, Location, Plan, Stack, StackId};

/// The name of the thread that evaluates a source. If it panics, the causes are those without one.
pub const THREAD: &str = "causes";

/// The causes of one stack's changes.
#[derive(Default)]
pub struct Causes {
    causes: Vec<Cause>,
    explanations: HashMap<ChangeId, Explanation>,
}

/// The index of a cause in its stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CauseId(usize);

/// An edit, or something else that makes changes happen.
#[derive(PartialEq, Eq, Hash)]
pub struct Cause {
    pub kind: CauseKind,
    pub title: Masked<String>,
    /// All parts of the edit, if the title has no room for them.
    pub details: Vec<Masked<String>>,
    pub location: Option<Location>,
    /// Whether the cause was worked out from the values, and is not known for certain.
    pub is_inferred: bool,
    /// Whether the cause is an edit since `--base` or `--since`.
    pub is_mine: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CauseKind {
    /// The root variable of this name has another value.
    Variable(String),
    Source,
    /// A block or a module call is gone.
    Removed,
    /// A data source gives another value.
    Data,
    /// `-replace`, `-destroy` or a taint.
    Request,
    /// The plan puts back what was changed outside the engine.
    Drift,
    Unknown,
}

/// Why one change happens.
#[derive(Default)]
pub struct Explanation {
    /// All its causes, those of the changes that it follows included.
    pub causes: Vec<CauseId>,
    pub trails: Vec<Trail>,
    pub expected: Vec<Expected>,
}

/// The way from an attribute back to a cause or to another change.
#[derive(PartialEq)]
pub struct Trail {
    /// `None` if the trail explains the change as a whole.
    pub attribute: Option<Arc<str>>,
    /// Whether the attribute is known to force a replacement.
    pub forces_replacement: bool,
    pub expression: Option<Arc<Expression>>,
    /// The variables, locals and outputs that the value came through, the nearest first.
    pub steps: Vec<Arc<str>>,
    pub end: TrailEnd,
}

/// An argument as it is written.
#[derive(PartialEq)]
pub struct Expression {
    pub text: Masked<String>,
    pub location: Option<Location>,
}

#[derive(Clone, PartialEq)]
pub enum TrailEnd {
    Cause(CauseId),
    /// Another change, and the attribute of it that is used.
    Change(ChangeId, Option<Arc<str>>),
}

/// What is known of a value that is known only after apply.
#[derive(Clone)]
pub struct Expected {
    pub path: AttributePath,
    /// The value, with `${…}` for each unknown part.
    pub pattern: Masked<String>,
}

/// All that the causes of a stack are found from.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub plan: &'a Plan,
    pub stack: StackId,
    /// The same stack in the plan of `--since`.
    pub older: Option<&'a Stack>,
    pub secrets: &'a Secrets,
    pub lazy: &'a dyn LazyInput,
}

/// The inputs that are costly, and not always needed.
pub trait LazyInput: Sync {
    fn graph(&self, stack: StackId) -> &Graph;

    fn chains(&self) -> &Chains;
}

impl Causes {
    pub fn new(input: Input) -> Self {
        // The evaluator recurses once for each local in a chain of them.
        thread::scope(|scope| {
            let builder = thread::Builder::new().name(THREAD.to_owned()).stack_size(STACK_SIZE);
            let work = builder.spawn_scoped(scope, || stack::causes(input));
            work.ok()
                .and_then(|work| work.join().ok())
                .unwrap_or_else(|| stack::without_source(input))
        })
    }

    /// `None` for an entry that the plan does not carry out, such as an output.
    pub fn explanation(&self, id: ChangeId) -> Option<&Explanation> {
        self.explanations.get(&id)
    }

    pub fn ids_of(&self, id: ChangeId) -> &[CauseId] {
        self.explanation(id).map_or(&[], |explanation| &explanation.causes)
    }

    pub fn of(&self, id: ChangeId) -> impl Iterator<Item = &Cause> {
        self.ids_of(id).iter().map(|cause| &self[*cause])
    }

    /// The changes that `id` directly follows from, in the order of the plan.
    pub fn caused_by(&self, id: ChangeId) -> Vec<ChangeId> {
        let trails = self.explanation(id).into_iter().flat_map(|explanation| &explanation.trails);
        let change =
            |trail: &Trail| if let TrailEnd::Change(id, _) = trail.end { Some(id) } else { None };
        let mut ids: Vec<_> = trails.filter_map(change).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

impl Index<CauseId> for Causes {
    type Output = Cause;

    fn index(&self, id: CauseId) -> &Cause {
        &self.causes[id.0]
    }
}

impl CauseId {
    /// The number of the cause in reports, which count from 1.
    pub fn number(self) -> usize {
        self.0 + 1
    }
}

impl CauseKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Variable(_) => "variable",
            Self::Source => "source",
            Self::Removed => "removed",
            Self::Data => "data",
            Self::Request => "request",
            Self::Drift => "drift",
            Self::Unknown => "unknown",
        }
    }
}

/// Whether the edits since an older source can be told for `stack`.
pub fn has_older_source(stack: &Stack, older: Option<&Stack>) -> bool {
    let has_source = stack.format.is_plan_file() && stack.has_source();
    stack.base.is_some() || has_source && older.is_some_and(|older| older.format.is_saved_plan())
}

//! The operations that the log of an apply reports, and the outcome of each change that follows
//! from them.
//!
//! One change may take several operations. A replacement is a destroy and a create, and if only the
//! destroy finished, its outcome is `NotRecreated`.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    Action, Address, Change, NoValues, Outcome, ReplaceOrder, ResourceMode, Section, Severity,
    Stack, Unmasked, Value,
};

/// What the log of one apply reports.
#[derive(Default)]
pub struct ApplyLog {
    objects: BTreeMap<Address, ObjectRef>,
    began: bool,
    /// Whether the log has the line `Apply complete!`.
    pub complete: bool,
    /// How many objects that line counts as added, changed or destroyed.
    total: Option<usize>,
    /// Whether parts of the log could not be read.
    pub is_damaged: bool,
}

/// The operations at one address, in the order of the log.
#[derive(Default)]
struct ObjectRef {
    operations: Vec<Operation>,
}

/// One provider call that the log reports, such as `aws_instance.web: Destroying...`.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub kind: OperationKind,
    pub state: OperationState,
    pub deposed: Option<Box<str>>,
    /// The object's `id`: that of the new object for a create, and of the old one otherwise.
    pub id: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperationKind {
    Create,
    Modify,
    Destroy,
    Read,
    Import,
    Invoke,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationState {
    Running,
    Finished,
    Failed,
}

impl ApplyLog {
    /// Whether the log shows an apply at all. Reads do not count, since planning reads too.
    pub fn has_begun(&self) -> bool {
        self.began || self.complete
    }

    pub fn finish(&mut self, total: Option<usize>) {
        (self.complete, self.total) = (true, total);
    }

    /// Whether the log shows every operation that `Apply complete!` counts.
    fn shows_all_operations(&self) -> bool {
        let counted = self.operations().filter(|(_, operation)| operation.kind.is_counted());
        self.total.is_some_and(|total| total <= counted.count())
    }

    /// Records that an operation has started, is still running, or has ended.
    pub fn record(&mut self, address: Address, operation: Operation) {
        self.began |= operation.kind != OperationKind::Read;
        let operations = &mut self.objects.entry(address).or_default().operations;
        // The line that ends a destruction leaves out the deposed key.
        let goes_on = |known: &&mut Operation| {
            (known.kind, known.state) == (operation.kind, OperationState::Running)
                && (operation.state != OperationState::Running
                    || known.deposed == operation.deposed
                        && operation.kind != OperationKind::Invoke)
        };
        match operations.iter_mut().rev().find(goes_on) {
            Some(known) => {
                (known.state, known.id) = (operation.state, known.id.take().or(operation.id))
            }
            None => operations.push(operation),
        }
    }

    /// Every operation except reads.
    pub fn operations(&self) -> impl Iterator<Item = (&Address, &Operation)> {
        let objects = self.objects.iter();
        let all = objects
            .flat_map(|(address, object)| object.operations.iter().map(move |t| (address, t)));
        all.filter(|(_, operation)| operation.kind != OperationKind::Read)
    }

    /// Whether the log has an operation other than a read at `address`.
    pub fn has_worked_on(&self, address: &Address) -> bool {
        let mut operations =
            self.objects.get(address).into_iter().flat_map(|object| &object.operations);
        operations.any(|operation| operation.kind != OperationKind::Read)
    }

    /// Gives each change of `stack` its outcome. An operation that no change explains is added to
    /// the stack under `Section::ApplyStep`.
    pub fn attach_to(self, stack: &mut Stack) {
        if !self.has_begun() {
            return;
        }
        let errors = stack.diagnostics.expose().iter().filter(|d| d.severity == Severity::Error);
        let blamed: HashSet<_> = errors.filter_map(|d| d.address.clone()).collect();
        let mut planned: HashMap<Address, usize> = HashMap::new();
        for change in stack.changes.iter().filter(|change| change.is_planned()) {
            *planned.entry(change.address.clone()).or_default() += 1;
        }
        let untouched = ObjectRef::default();
        let (errored, succeeded) = (stack.status.errored, self.complete && !stack.status.errored);
        let shows_all = self.shows_all_operations();
        for change in stack.changes.iter_mut().filter(|change| change.is_planned()) {
            let object = self.objects.get(&change.address).unwrap_or(&untouched);
            let times = if change.action == Action::Invoke { planned[&change.address] } else { 1 };
            // No apply reports a move or a forget, and only the text output reports an import.
            let is_silent = matches!(change.action, Action::NoOp | Action::Forget);
            change.outcome = match object.outcome(change, times, errored) {
                // The apply was of another plan, such as a targeted one.
                Outcome::NotStarted
                    if succeeded && shows_all && OperationKind::is_certain_for(change) =>
                {
                    Some(Outcome::NotStarted)
                }
                _ if succeeded => Some(Outcome::Applied),
                Outcome::NotStarted if blamed.contains(&change.address) => Some(Outcome::Failed),
                Outcome::NotStarted if is_silent => None,
                outcome => Some(outcome),
            };
        }
        for (address, object) in self.objects.iter().filter(|(at, _)| !planned.contains_key(at)) {
            let Some(action) = object.action() else { continue };
            let step = Change::new(Section::ApplyStep, address.clone(), action, Box::new(NoValues));
            let may_be_half = step.action == Action::Delete
                && object.operations.iter().any(|operation| operation.deposed.is_none());
            let outcome = match object.outcome(&step, 1, errored) {
                Outcome::Applied if may_be_half && !succeeded => Outcome::Destroyed,
                outcome => outcome,
            };
            stack.changes.push(Change { outcome: Some(outcome), ..step });
        }
        stack.status.errored |=
            self.operations().any(|(_, operation)| operation.state == OperationState::Failed);
        stack.apply = Unmasked::new(self);
    }
}

impl OperationKind {
    /// Whether `Apply complete!` counts operations of this kind.
    fn is_counted(self) -> bool {
        matches!(self, Self::Create | Self::Modify | Self::Destroy)
    }

    /// Whether every apply of `change` reports an operation. An update may report none: once its
    /// unknown values are known, it may turn out to change nothing.
    pub fn is_certain_for(change: &Change) -> bool {
        let may_vanish = || {
            let sides = change.values.expose().parse();
            sides.problem.is_some()
                || sides.after.any(&|part| *part == Value::Unknown || part.is_hidden())
        };
        change.address.mode() == ResourceMode::Managed
            && Self::needed_for(&change.action).iter().any(|kind| kind.is_counted())
            && !(change.action == Action::Update && may_vanish())
    }

    /// The operations that have to finish for `action` to be applied.
    pub fn needed_for(action: &Action) -> &'static [Self] {
        match action {
            Action::Replace(how) if !how.keeps_old_object() => &[Self::Destroy, Self::Create],
            Action::Create | Action::Replace(_) => &[Self::Create],
            Action::Update => &[Self::Modify],
            Action::Delete => &[Self::Destroy],
            Action::Read => &[Self::Read],
            Action::Invoke => &[Self::Invoke],
            _ => &[Self::Import],
        }
    }
}

impl ObjectRef {
    /// The action that these operations amount to, for a log that lacks its plan.
    fn action(&self) -> Option<Action> {
        let did = |kind| self.operations.iter().any(|operation| operation.kind == kind);
        match (did(OperationKind::Create), did(OperationKind::Destroy)) {
            (true, true) => Some(Action::Replace(ReplaceOrder::Unknown)),
            (true, false) => Some(Action::Create),
            (false, true) => Some(Action::Delete),
            (false, false) if did(OperationKind::Invoke) => Some(Action::Invoke),
            (false, false) => did(OperationKind::Modify).then_some(Action::Update),
        }
    }

    /// How far `change` got. Each operation has to finish `times` times, since several changes may
    /// invoke the same action.
    fn outcome(&self, change: &Change, times: usize, errored: bool) -> Outcome {
        let needed = OperationKind::needed_for(&change.action);
        // A replacement that creates first destroys the old object under a deposed key that the
        // plan does not know.
        let any_key = matches!(change.action, Action::Replace(how) if how != ReplaceOrder::DestroyFirst)
            || change.section == Section::ApplyStep;
        let is_for_change = |operation: &&Operation| {
            needed.contains(&operation.kind) && (any_key || operation.deposed == change.deposed)
        };
        let operations = || self.operations.iter().filter(is_for_change);
        let finished = |kind: &OperationKind| {
            operations()
                .filter(|operation| {
                    (operation.kind, operation.state) == (*kind, OperationState::Finished)
                })
                .count()
                >= times
        };
        if needed.iter().all(finished) {
            Outcome::Applied
        } else if finished(&OperationKind::Destroy) {
            Outcome::NotRecreated
        } else if operations().next().is_none() {
            Outcome::NotStarted
        } else if errored
            && finished(&OperationKind::Create)
            && operations().all(|operation| operation.kind == OperationKind::Create)
        {
            Outcome::Deposed
        } else if errored || operations().any(|operation| operation.state == OperationState::Failed)
        {
            Outcome::Failed
        } else {
            Outcome::Running
        }
    }
}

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
    objects: BTreeMap<Address, ObjectOperations>,
    /// Whether an operation other than a read has been recorded.
    has_non_read_operation: bool,
    /// Whether the log has the line `Apply complete!`.
    pub complete: bool,
    /// How many objects that line counts as added, changed or destroyed.
    reported_total: Option<usize>,
    /// Whether parts of the log could not be read.
    pub is_damaged: bool,
}

/// The operations at one address, in the order of the log.
#[derive(Default)]
struct ObjectOperations {
    operations: Vec<Operation>,
}

/// One provider call that the log reports, such as `aws_instance.web: Destroying...`.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub kind: OperationKind,
    pub state: OperationState,
    /// The key of the deposed object, if the operation is on one.
    pub deposed: Option<Box<str>>,
    /// The object's `id`: that of the new object for a create, and of the old one otherwise.
    pub id: Option<Box<str>>,
}

/// What an operation does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperationKind {
    Create,
    Modify,
    Destroy,
    Read,
    Import,
    Invoke,
}

/// The last state of an operation that the log reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationState {
    Running,
    Finished,
    Failed,
}

impl ApplyLog {
    /// Whether the log shows an apply at all. Reads do not count, since planning reads too.
    pub fn has_begun(&self) -> bool {
        self.has_non_read_operation || self.complete
    }

    /// Records the line `Apply complete!`, with the number of objects that it counts.
    pub fn finish(&mut self, reported_total: Option<usize>) {
        (self.complete, self.reported_total) = (true, reported_total);
    }

    /// Whether the log shows every operation that `Apply complete!` counts.
    fn shows_all_operations(&self) -> bool {
        let counted = self.operations().filter(|(_, operation)| operation.kind.is_counted());
        self.reported_total.is_some_and(|reported_total| reported_total <= counted.count())
    }

    /// Records that an operation has started, is still running, or has ended.
    pub fn record(&mut self, address: Address, operation: Operation) {
        self.has_non_read_operation |= operation.kind != OperationKind::Read;
        let operations = &mut self.objects.entry(address).or_default().operations;
        // A line continues a running operation of the same kind. A line that ends one matches any
        // deposed key, since the end of a destroy leaves the key out. Any other line needs the same
        // key, and for an invocation it always starts a new operation.
        let is_continued = |earlier: &&mut Operation| {
            (earlier.kind, earlier.state) == (operation.kind, OperationState::Running)
                && (operation.state != OperationState::Running
                    || earlier.deposed == operation.deposed
                        && operation.kind != OperationKind::Invoke)
        };
        match operations.iter_mut().rev().find(is_continued) {
            Some(earlier) => {
                (earlier.state, earlier.id) = (operation.state, earlier.id.take().or(operation.id))
            }
            None => operations.push(operation),
        }
    }

    /// Every operation except reads.
    pub fn operations(&self) -> impl Iterator<Item = (&Address, &Operation)> {
        let objects = self.objects.iter();
        let all = objects.flat_map(|(address, object)| {
            object.operations.iter().map(move |operation| (address, operation))
        });
        all.filter(|(_, operation)| operation.kind != OperationKind::Read)
    }

    /// Whether the log has an operation other than a read at `address`.
    pub fn has_changed(&self, address: &Address) -> bool {
        self.operations_at(address).any(|operation| operation.kind != OperationKind::Read)
    }

    pub fn has_failed(&self, address: &Address) -> bool {
        self.operations_at(address).any(|operation| operation.state == OperationState::Failed)
    }

    pub fn has_created(&self, address: &Address) -> bool {
        let created = (OperationKind::Create, OperationState::Finished);
        self.operations_at(address).any(|operation| (operation.kind, operation.state) == created)
    }

    fn operations_at(&self, address: &Address) -> impl Iterator<Item = &Operation> {
        self.objects.get(address).into_iter().flat_map(|object| &object.operations)
    }

    /// How far the operations so far have taken `change`. `errored` is whether the apply has ended
    /// with an error.
    pub fn outcome(&self, change: &Change, errored: bool) -> Outcome {
        let (object, required_count) = (self.objects.get(&change.address), 1);
        object.map_or(Outcome::NotStarted, |object| object.outcome(change, required_count, errored))
    }

    /// Gives each change of `stack` its outcome. An operation that no change explains is added to
    /// the stack under `Section::ApplyStep`.
    pub fn attach_to(self, stack: &mut Stack) {
        if !self.has_begun() {
            return;
        }
        let errors = stack.diagnostics.expose().iter().filter(|d| d.severity == Severity::Error);
        let addresses_with_errors: HashSet<_> = errors.filter_map(|d| d.address.clone()).collect();
        let mut planned_counts: HashMap<Address, usize> = HashMap::new();
        for change in stack.changes.iter().filter(|change| change.is_planned()) {
            *planned_counts.entry(change.address.clone()).or_default() += 1;
        }
        let no_operations = ObjectOperations::default();
        let (errored, succeeded) = (stack.status.errored, self.complete && !stack.status.errored);
        let shows_all_operations = self.shows_all_operations();
        for change in stack.changes.iter_mut().filter(|change| change.is_planned()) {
            let object = self.objects.get(&change.address).unwrap_or(&no_operations);
            let required_count =
                if change.action == Action::Invoke { planned_counts[&change.address] } else { 1 };
            change.outcome = match object.outcome(change, required_count, errored) {
                // The apply was of another plan, such as a targeted one.
                Outcome::NotStarted
                    if succeeded
                        && shows_all_operations
                        && OperationKind::is_always_reported_for(change) =>
                {
                    Some(Outcome::NotStarted)
                }
                // Otherwise a successful apply carried out every change, reported or not.
                _ if succeeded => Some(Outcome::Applied),
                Outcome::NotStarted if addresses_with_errors.contains(&change.address) => {
                    Some(Outcome::Failed)
                }
                Outcome::NotStarted if change.may_be_unreported() => None,
                outcome => Some(outcome),
            };
        }
        for (address, object) in
            self.objects.iter().filter(|(at, _)| !planned_counts.contains_key(at))
        {
            let Some(action) = object.action() else { continue };
            let step = Change::new(Section::ApplyStep, address.clone(), action, Box::new(NoValues));
            // Without the plan, the destroy of a current object may be a delete, or the first half
            // of a replacement.
            let may_be_half_of_replace = step.action == Action::Delete
                && object.operations.iter().any(|operation| operation.deposed.is_none());
            let required_count = 1;
            let outcome = match object.outcome(&step, required_count, errored) {
                Outcome::Applied if may_be_half_of_replace && !succeeded => Outcome::Destroyed,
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
    pub fn is_always_reported_for(change: &Change) -> bool {
        let may_become_no_op = || {
            let sides = change.values.expose().parse();
            sides.problem.is_some()
                || sides.after.any(&|part| *part == Value::Unknown || part.is_hidden())
        };
        change.address.mode() == ResourceMode::Managed
            && Self::needed_for(&change.action).iter().any(|kind| kind.is_counted())
            && !(change.action == Action::Update && may_become_no_op())
    }

    /// The operations that have to finish for `action` to be applied.
    pub fn needed_for(action: &Action) -> &'static [Self] {
        match action {
            Action::Replace(order) if !order.keeps_old_object() => &[Self::Destroy, Self::Create],
            Action::Create | Action::Replace(_) => &[Self::Create],
            Action::Update => &[Self::Modify],
            Action::Delete => &[Self::Destroy],
            Action::Read => &[Self::Read],
            Action::Invoke => &[Self::Invoke],
            // With any other action, an import is the only operation that a change can have.
            _ => &[Self::Import],
        }
    }
}

impl ObjectOperations {
    /// The action that these operations amount to, for a log that lacks its plan.
    fn action(&self) -> Option<Action> {
        let has_operation = |kind| self.operations.iter().any(|operation| operation.kind == kind);
        match (has_operation(OperationKind::Create), has_operation(OperationKind::Destroy)) {
            (true, true) => Some(Action::Replace(ReplaceOrder::Unknown)),
            (true, false) => Some(Action::Create),
            (false, true) => Some(Action::Delete),
            (false, false) if has_operation(OperationKind::Invoke) => Some(Action::Invoke),
            (false, false) => has_operation(OperationKind::Modify).then_some(Action::Update),
        }
    }

    /// How far `change` got. Each operation has to finish `required_count` times, since several
    /// changes may invoke the same `action` block. `errored` is whether the apply ended with an
    /// error.
    fn outcome(&self, change: &Change, required_count: usize, errored: bool) -> Outcome {
        let needed = OperationKind::needed_for(&change.action);
        // A replacement that creates first destroys the old object under a deposed key that the
        // plan does not know.
        let accepts_any_deposed_key = matches!(change.action, Action::Replace(order) if order != ReplaceOrder::DestroyFirst)
            || change.section == Section::ApplyStep;
        let is_for_change = |operation: &&Operation| {
            needed.contains(&operation.kind)
                && (accepts_any_deposed_key || operation.deposed == change.deposed)
        };
        let operations = || self.operations.iter().filter(is_for_change);
        let finished = |kind: &OperationKind| {
            operations()
                .filter(|operation| {
                    (operation.kind, operation.state) == (*kind, OperationState::Finished)
                })
                .count()
                >= required_count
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
            // The new object exists, and the destroy of the old one never started.
            Outcome::Deposed
        } else if errored || operations().any(|operation| operation.state == OperationState::Failed)
        {
            Outcome::Failed
        } else {
            Outcome::Running
        }
    }
}

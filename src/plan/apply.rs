//! The operations that the log of an apply reports, and the outcome of each change that follows
//! from them.
//!
//! One change may take several operations. A replacement is a destroy and a create, and if only the
//! destroy finished, its outcome is `NotRecreated`.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    Action, Address, Change, Mode, NoBody, Outcome, Replacement, Severity, Stack, Subject,
    Unmasked, Value,
};

/// What the log of one apply reports.
#[derive(Default)]
pub struct Apply {
    objects: BTreeMap<Address, Object>,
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
struct Object {
    tasks: Vec<Task>,
}

/// One provider call that the log reports, such as `aws_instance.web: Destroying...`.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub work: Work,
    pub state: State,
    pub deposed: Option<Box<str>>,
    /// The object's `id`: that of the new object for a create, and of the old one otherwise.
    pub id: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    Create,
    Modify,
    Destroy,
    Read,
    Import,
    Invoke,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    Finished,
    Failed,
}

impl Apply {
    /// Whether the log shows an apply at all. Reads do not count, since planning reads too.
    pub fn has_begun(&self) -> bool {
        self.began || self.complete
    }

    pub fn finish(&mut self, total: Option<usize>) {
        (self.complete, self.total) = (true, total);
    }

    /// Whether the log shows every operation that `Apply complete!` counts.
    fn shows_all(&self) -> bool {
        let counted = self.tasks().filter(|(_, task)| task.work.is_counted());
        self.total.is_some_and(|total| total <= counted.count())
    }

    /// Records that an operation has started, is still running, or has ended.
    pub fn note(&mut self, address: Address, task: Task) {
        self.began |= task.work != Work::Read;
        let tasks = &mut self.objects.entry(address).or_default().tasks;
        // The line that ends a destruction leaves out the deposed key.
        let goes_on = |known: &&mut Task| {
            (known.work, known.state) == (task.work, State::Running)
                && (task.state != State::Running
                    || known.deposed == task.deposed && task.work != Work::Invoke)
        };
        match tasks.iter_mut().rev().find(goes_on) {
            Some(known) => (known.state, known.id) = (task.state, known.id.take().or(task.id)),
            None => tasks.push(task),
        }
    }

    /// Every operation except reads.
    pub fn tasks(&self) -> impl Iterator<Item = (&Address, &Task)> {
        let objects = self.objects.iter();
        let all = objects.flat_map(|(address, own)| own.tasks.iter().map(move |t| (address, t)));
        all.filter(|(_, task)| task.work != Work::Read)
    }

    /// Whether the log has an operation other than a read at `address`.
    pub fn has_worked_on(&self, address: &Address) -> bool {
        let mut tasks = self.objects.get(address).into_iter().flat_map(|own| &own.tasks);
        tasks.any(|task| task.work != Work::Read)
    }

    /// Gives each change of `stack` its outcome. An operation that no change explains is added to
    /// the stack under `Section::ApplyStep`.
    pub fn record_in(self, stack: &mut Stack) {
        if !self.has_begun() {
            return;
        }
        let errors = stack.diagnostics.expose().iter().filter(|d| d.severity == Severity::Error);
        let blamed: HashSet<_> = errors.filter_map(|d| d.address.clone()).collect();
        let mut planned: HashMap<Address, usize> = HashMap::new();
        for change in stack.changes.iter().filter(|change| change.is_planned()) {
            *planned.entry(change.address.clone()).or_default() += 1;
        }
        let untouched = Object::default();
        let (errored, succeeded) = (stack.status.errored, self.complete && !stack.status.errored);
        let shows_all = self.shows_all();
        for change in stack.changes.iter_mut().filter(|change| change.is_planned()) {
            let object = self.objects.get(&change.address).unwrap_or(&untouched);
            let times = if change.action == Action::Invoke { planned[&change.address] } else { 1 };
            // No apply reports a move or a forget, and only the text output reports an import.
            let is_silent = matches!(change.action, Action::NoOp | Action::Forget);
            change.outcome = match object.outcome(change, times, errored) {
                // The apply was of another plan, such as a targeted one.
                Outcome::NotStarted if succeeded && shows_all && Work::is_certain_for(change) => {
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
            let step = Change::new(Subject::Step, address.clone(), action, Box::new(NoBody));
            let may_be_half = step.action == Action::Delete
                && object.tasks.iter().any(|task| task.deposed.is_none());
            let outcome = match object.outcome(&step, 1, errored) {
                Outcome::Applied if may_be_half && !succeeded => Outcome::Destroyed,
                outcome => outcome,
            };
            stack.changes.push(Change { outcome: Some(outcome), ..step });
        }
        stack.status.errored |= self.tasks().any(|(_, task)| task.state == State::Failed);
        stack.apply = Unmasked::new(self);
    }
}

impl Work {
    /// Whether `Apply complete!` counts operations of this kind.
    fn is_counted(self) -> bool {
        matches!(self, Self::Create | Self::Modify | Self::Destroy)
    }

    /// Whether every apply of `change` reports an operation. An update may report none: once its
    /// unknown values are known, it may turn out to change nothing.
    pub fn is_certain_for(change: &Change) -> bool {
        let may_vanish = || {
            let sides = change.body.expose().sides();
            sides.caveat.is_some()
                || sides.after.any(&|part| *part == Value::Unknown || part.is_hidden())
        };
        change.address.mode() == Mode::Managed
            && Self::needed_for(&change.action).iter().any(|work| work.is_counted())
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

impl Object {
    /// The action that these operations amount to, for a log that lacks its plan.
    fn action(&self) -> Option<Action> {
        let did = |work| self.tasks.iter().any(|task| task.work == work);
        match (did(Work::Create), did(Work::Destroy)) {
            (true, true) => Some(Action::Replace(Replacement::Unstated)),
            (true, false) => Some(Action::Create),
            (false, true) => Some(Action::Delete),
            (false, false) if did(Work::Invoke) => Some(Action::Invoke),
            (false, false) => did(Work::Modify).then_some(Action::Update),
        }
    }

    /// How far `change` got. Each operation has to finish `times` times, since several changes may
    /// invoke the same action.
    fn outcome(&self, change: &Change, times: usize, errored: bool) -> Outcome {
        let needed = Work::needed_for(&change.action);
        // A replacement that creates first destroys the old object under a deposed key that the
        // plan does not know.
        let any_key = matches!(change.action, Action::Replace(how) if how != Replacement::DestroyFirst)
            || change.subject == Subject::Step;
        let is_own = |task: &&Task| {
            needed.contains(&task.work) && (any_key || task.deposed == change.deposed)
        };
        let own = || self.tasks.iter().filter(is_own);
        let finished = |work: &Work| {
            own().filter(|task| (task.work, task.state) == (*work, State::Finished)).count()
                >= times
        };
        if needed.iter().all(finished) {
            Outcome::Applied
        } else if finished(&Work::Destroy) {
            Outcome::Lost
        } else if own().next().is_none() {
            Outcome::NotStarted
        } else if errored && finished(&Work::Create) && own().all(|task| task.work == Work::Create)
        {
            Outcome::Deposed
        } else if errored || own().any(|task| task.state == State::Failed) {
            Outcome::Failed
        } else {
            Outcome::Running
        }
    }
}

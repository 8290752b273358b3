//! What the log of an apply says was done, and so how far each change got.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    Action, Address, Change, Mode, NoBody, Outcome, Replacement, Severity, Stack, Subject, Value,
};

#[derive(Default)]
pub struct Apply {
    objects: BTreeMap<Address, Object>,
    began: bool,
    pub complete: bool,
    /// How many objects the engine says it added, changed or destroyed.
    total: Option<usize>,
    /// Whether parts of the log could not be read.
    pub is_damaged: bool,
}

/// What was done at one address.
#[derive(Default)]
struct Object {
    tasks: Vec<Task>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub work: Work,
    pub state: State,
    pub deposed: Option<Box<str>>,
    /// The `id` of the object: the new one's for a create, and otherwise the old one's.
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
    /// Reads alone are no sign of an apply: planning does them too.
    pub fn has_begun(&self) -> bool {
        self.began || self.complete
    }

    pub fn finish(&mut self, total: Option<usize>) {
        (self.complete, self.total) = (true, total);
    }

    /// Whether the engine's last line counts no more than the log shows.
    fn shows_all(&self) -> bool {
        let counted = self.tasks().filter(|(_, task)| task.work.is_counted());
        self.total.is_some_and(|total| total <= counted.count())
    }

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

    /// All that was done, apart from reads.
    pub fn tasks(&self) -> impl Iterator<Item = (&Address, &Task)> {
        let objects = self.objects.iter();
        let all = objects.flat_map(|(address, own)| own.tasks.iter().map(move |t| (address, t)));
        all.filter(|(_, task)| task.work != Work::Read)
    }

    /// Whether anything but a read was done at `address`.
    pub fn has_worked_on(&self, address: &Address) -> bool {
        let mut tasks = self.objects.get(address).into_iter().flat_map(|own| &own.tasks);
        tasks.any(|task| task.work != Work::Read)
    }

    /// Gives each change its outcome. Work that no listed change explains is added as steps.
    pub fn record_in(self, stack: &mut Stack) {
        if !self.has_begun() {
            return;
        }
        let errors = stack.diagnostics.iter().filter(|d| d.severity == Severity::Error);
        let blamed: HashSet<_> = errors.filter_map(|d| d.address.clone()).collect();
        let mut planned: HashMap<Address, usize> = HashMap::new();
        for change in stack.changes.iter().filter(|change| change.is_planned()) {
            *planned.entry(change.address.clone()).or_default() += 1;
        }
        let untouched = Object::default();
        let (errored, succeeded) = (stack.errored, self.complete && !stack.errored);
        let shows_all = self.shows_all();
        for change in stack.changes.iter_mut().filter(|change| change.is_planned()) {
            let object = self.objects.get(&change.address).unwrap_or(&untouched);
            let times = if change.action == Action::Invoke { planned[&change.address] } else { 1 };
            // The engine reports no move and no forget, and an import only in text.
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
        stack.errored |= self.tasks().any(|(_, task)| task.state == State::Failed);
        stack.apply = self;
    }
}

impl Work {
    fn is_counted(self) -> bool {
        matches!(self, Self::Create | Self::Modify | Self::Destroy)
    }

    /// Whether every apply of `change` reports work. An update may turn out to change nothing
    /// once its unknown values are known.
    pub fn is_certain_for(change: &Change) -> bool {
        let may_vanish = || {
            let sides = change.body.sides();
            sides.caveat.is_some()
                || sides.after.any(&|part| *part == Value::Unknown || part.is_hidden())
        };
        change.address.mode() == Mode::Managed
            && Self::needed_for(&change.action).iter().any(|work| work.is_counted())
            && !(change.action == Action::Update && may_vanish())
    }

    /// What an apply has to finish for `action`.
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

    /// The work has to be finished so many `times`, since several changes may trigger one action.
    fn outcome(&self, change: &Change, times: usize, errored: bool) -> Outcome {
        let needed = Work::needed_for(&change.action);
        // A replacement that creates first destroys its old object under a key that is new.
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

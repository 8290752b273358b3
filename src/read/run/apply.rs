//! Follows an apply, and tells how far each change got.

use std::collections::{BTreeMap, HashSet};

use super::progress::{Progress, Stage, Work};
use crate::plan::{
    Action, Address, Change, Diagnostic, NoBody, Outcome, Replacement, Severity, Stack, Subject,
};

#[derive(Default)]
pub struct Apply {
    objects: BTreeMap<Address, Object>,
    began: bool,
    pub complete: bool,
}

/// What was done at one address.
#[derive(Default)]
struct Object {
    tasks: Vec<Task>,
}

struct Task {
    work: Work,
    deposed: Option<Box<str>>,
    finished: bool,
}

impl Apply {
    /// Reads alone are no sign of an apply: planning does them too.
    pub fn has_begun(&self) -> bool {
        self.began || self.complete
    }

    pub fn note(&mut self, Progress { address, deposed, stage }: Progress) {
        let (Stage::Began(work) | Stage::Finished(work)) = stage else { return };
        self.began |= work != Work::Read;
        let tasks = &mut self.objects.entry(address).or_default().tasks;
        let finished = stage == Stage::Finished(work);
        // The line that ends a destruction leaves out the deposed key.
        let running = |task: &&mut Task| {
            task.work == work && !task.finished && (finished || task.deposed == deposed)
        };
        match tasks.iter_mut().find(running) {
            Some(task) => task.finished = finished,
            None => tasks.push(Task { work, deposed, finished }),
        }
    }

    /// Whether it worked on anything that `stack` plans.
    pub fn concerns(&self, stack: &Stack) -> bool {
        let mut reviewed = stack.changes.iter().filter(|change| change.needs_review());
        self.began && reviewed.any(|change| self.objects.contains_key(&change.address))
    }

    /// Gives each change its outcome. Work that no listed change explains is added as steps.
    pub fn record_in(mut self, stack: &mut Stack) {
        if !self.has_begun() {
            return;
        }
        let errors = stack.diagnostics.iter().filter(|d| d.severity == Severity::Error);
        let blamed: HashSet<_> = errors.filter_map(|d| d.address.clone()).collect();
        let untouched = Object::default();
        let errored = stack.errored;
        for change in stack.changes.iter_mut().filter(|change| change.is_planned()) {
            let object = self.objects.get(&change.address).unwrap_or(&untouched);
            change.outcome = Some(match object.outcome(change, errored) {
                _ if self.complete && !errored => Outcome::Applied,
                Outcome::NotStarted if blamed.contains(&change.address) => Outcome::Failed,
                outcome => outcome,
            });
        }
        for change in stack.changes.iter().filter(|change| change.is_planned()) {
            self.objects.remove(&change.address);
        }
        for (address, object) in self.objects {
            let Some(action) = object.action() else { continue };
            let step = Change::new(Subject::Step, address, action, Box::new(NoBody));
            stack.changes.push(Change { outcome: Some(object.outcome(&step, errored)), ..step });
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
            (false, false) => did(Work::Modify).then_some(Action::Update),
        }
    }

    fn outcome(&self, change: &Change, errored: bool) -> Outcome {
        let needed: &[Work] = match &change.action {
            Action::Replace(how) if !how.keeps_old_object() => &[Work::Destroy, Work::Create],
            Action::Create | Action::Replace(_) => &[Work::Create],
            Action::Update => &[Work::Modify],
            Action::Delete => &[Work::Destroy],
            Action::Read => &[Work::Read],
            _ => &[Work::Import],
        };
        // A replacement that creates first destroys its old object under a key that is new.
        let any_key = matches!(change.action, Action::Replace(how) if how != Replacement::DestroyFirst)
            || change.subject == Subject::Step;
        let own = || self.tasks.iter().filter(|task| any_key || task.deposed == change.deposed);
        let finished = |work: &Work| own().any(|task| task.work == *work && task.finished);
        if needed.iter().all(finished) {
            Outcome::Applied
        } else if needed.contains(&Work::Destroy) && finished(&Work::Destroy) {
            Outcome::Lost
        } else if !own().any(|task| needed.contains(&task.work)) {
            Outcome::NotStarted
        } else if errored {
            Outcome::Failed
        } else {
            Outcome::Running
        }
    }
}

/// Gives an error that names a listed change only in its text that change's address.
pub fn place_errors(stack: &mut Stack) {
    let unplaced = |d: &&mut Diagnostic| d.severity == Severity::Error && d.address.is_none();
    let mut errors = stack.diagnostics.iter_mut().filter(unplaced).peekable();
    if errors.peek().is_none() {
        return;
    }
    let listed: HashSet<_> =
        stack.changes.iter().filter(|c| c.is_planned()).map(|c| &c.address).collect();
    for error in errors {
        let texts = [&error.summary, &error.detail].into_iter();
        let starts = texts
            .flat_map(|text| text.match_indices([' ', '\n']).map(move |(at, _)| &text[at + 1..]));
        let mut named = starts.filter_map(Address::at_start_of).map(|(address, _)| address);
        error.address = named.find(|address| listed.contains(address));
    }
}

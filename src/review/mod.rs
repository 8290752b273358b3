//! What the reviewer has decided about each change.

mod against;
mod mark;
mod staleness;
mod store;
mod verdict;

use rayon::prelude::*;

pub use against::compare;
pub use mark::{Mark, Marker};
pub use store::{Store, StoreError};
pub use verdict::{Progress, Verdict};

use self::staleness::Staleness;
use crate::plan::{ChangeId, Plan};

#[derive(Clone, Default)]
pub struct Decision {
    pub verdict: Verdict,
    pub note: Option<String>,
    /// The mark that it was restored from, until the verdict is given anew.
    pub restored: Option<Box<Restored>>,
}

#[derive(Clone)]
pub struct Restored {
    pub mark: Mark,
    pub why_stale: Option<Staleness>,
}

impl Decision {
    fn restored(mark: Mark, why_stale: Option<Staleness>) -> Self {
        // A bare note claims nothing that could cease to hold.
        let why_stale = why_stale.filter(|_| mark.verdict != Verdict::Unreviewed);
        Self {
            verdict: if why_stale.is_some() { Verdict::Stale } else { mark.verdict },
            note: mark.note.clone(),
            restored: Some(Box::new(Restored { mark, why_stale })),
        }
    }

    pub fn why_stale(&self) -> Option<&Staleness> {
        self.restored.as_ref()?.why_stale.as_ref()
    }
}

/// The decision for one change.
#[derive(Clone)]
pub struct Entry {
    pub id: ChangeId,
    decision: Decision,
}

pub struct Review {
    /// By id. `None` for an entry that needs no review.
    decisions: Vec<Option<Decision>>,
    /// For each step, what it replaced.
    history: Vec<Vec<Entry>>,
    unsaved: Vec<Entry>,
}

impl Review {
    pub fn new(plan: &Plan) -> Self {
        let undecided =
            plan.entries().map(|(_, change)| change.needs_review().then(Decision::default));
        Self { decisions: undecided.collect(), history: Vec::new(), unsaved: Vec::new() }
    }

    pub fn restore(&mut self, store: &Store, marker: Marker) -> Result<(), StoreError> {
        let marks = store.load()?;
        if marks.is_empty() {
            return Ok(());
        }
        let reviewable = marker.plan.entries().filter(|(_, change)| change.needs_review());
        let found: Vec<_> =
            reviewable.filter_map(|(id, _)| Some((id, marks.get(&marker.object(id))?))).collect();
        let restore = |(id, mark): (ChangeId, &Mark)| {
            let why_stale = marker.why_stale(mark, id, store.lifetime);
            Entry { id, decision: Decision::restored(mark.clone(), why_stale) }
        };
        for Entry { id, decision } in found.into_par_iter().map(restore).collect::<Vec<_>>() {
            self.decisions[id.index()] = Some(decision);
        }
        Ok(())
    }

    pub fn decision(&self, id: ChangeId) -> Option<&Decision> {
        self.decisions[id.index()].as_ref()
    }

    pub fn verdict(&self, id: ChangeId) -> Option<Verdict> {
        self.decision(id).map(|decision| decision.verdict)
    }

    /// Also if the change has differed since: someone objected, and has not said otherwise.
    pub fn was_rejected(&self, id: ChangeId) -> bool {
        let rejects = |d: &Decision| {
            d.restored.as_ref().map_or(d.verdict, |restored| restored.mark.verdict)
                == Verdict::Rejected
        };
        self.decision(id).is_some_and(rejects)
    }

    pub fn progress(&self, ids: impl IntoIterator<Item = ChangeId>) -> Progress {
        let mut progress = Progress::default();
        for verdict in ids.into_iter().filter_map(|id| self.verdict(id)) {
            progress.approved += usize::from(verdict == Verdict::Approved);
            progress.rejected += usize::from(verdict == Verdict::Rejected);
            progress.left += usize::from(verdict.is_open());
            progress.stale += usize::from(verdict == Verdict::Stale);
        }
        progress
    }

    /// Without a new `note`, a change keeps its own unless it is cleared.
    pub fn set(&mut self, ids: &[ChangeId], verdict: Verdict, note: Option<&str>) {
        self.step(ids, |old| {
            let kept = old.note.clone().filter(|_| verdict != Verdict::Unreviewed);
            Decision { verdict, note: note.map(str::to_owned).or(kept), restored: None }
        });
    }

    pub fn annotate(&mut self, ids: &[ChangeId], note: &str) {
        self.step(ids, |old| Decision {
            note: (!note.is_empty()).then(|| note.to_owned()),
            ..old.clone()
        });
    }

    /// Takes back the last step whole, and returns the changes that it was about.
    pub fn undo(&mut self) -> Vec<ChangeId> {
        let step = self.history.pop().unwrap_or_default();
        step.into_iter().filter_map(|entry| self.put(entry)).map(|replaced| replaced.id).collect()
    }

    /// What has been decided since the last call.
    pub fn take_unsaved(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.unsaved)
    }

    fn step(&mut self, ids: &[ChangeId], decide: impl Fn(&Decision) -> Decision) {
        let step: Vec<_> = ids
            .iter()
            .filter_map(|&id| self.put(Entry { id, decision: decide(self.decision(id)?) }))
            .collect();
        if !step.is_empty() {
            self.history.push(step);
        }
    }

    /// Returns what it replaces.
    fn put(&mut self, entry: Entry) -> Option<Entry> {
        let replaced =
            std::mem::replace(self.decisions[entry.id.index()].as_mut()?, entry.decision.clone());
        let id = entry.id;
        self.unsaved.push(entry);
        Some(Entry { id, decision: replaced })
    }
}

pub fn save(entries: &[Entry], store: &Store, marker: Marker) -> Result<(), StoreError> {
    if entries.is_empty() {
        return Ok(());
    }
    let mark = |Entry { id, decision: Decision { verdict, note, restored } }| {
        let note = note.map(|note: String| marker.secrets.mask(&note).to_string());
        let mark = match restored {
            // A note, or an undo, must not renew an approval.
            Some(restored) => Some(Mark { note, ..restored.mark }),
            None => (verdict != Verdict::Unreviewed || note.is_some())
                .then(|| marker.mark(id, verdict, note)),
        };
        (marker.object(id), mark)
    };
    let changes: Vec<_> = entries.iter().cloned().map(mark).collect();
    store.update(|marks| {
        for (object, mark) in changes {
            match mark {
                Some(mark) => marks.insert(object, mark),
                None => marks.remove(&object),
            };
        }
    })
}

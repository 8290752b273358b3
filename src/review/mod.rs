//! What the reviewer has decided about each change.

use crate::plan::{ChangeId, Plan};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    #[default]
    Unreviewed,
    Approved,
    Rejected,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreviewed => "unreviewed",
            Self::Approved => "approved",
            Self::Rejected => "rejected",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub approved: usize,
    pub rejected: usize,
    pub left: usize,
}

impl Progress {
    pub fn total(self) -> usize {
        self.approved + self.rejected + self.left
    }
}

pub struct Review {
    /// By id. `None` for an entry that needs no review.
    verdicts: Vec<Option<Verdict>>,
    history: Vec<Vec<Former>>,
}

/// What a verdict was before one step replaced it.
struct Former {
    id: ChangeId,
    verdict: Verdict,
}

impl Review {
    pub fn new(plan: &Plan) -> Self {
        let unreviewed = plan.entries().map(|(_, c)| c.needs_review().then(Verdict::default));
        Self { verdicts: unreviewed.collect(), history: Vec::new() }
    }

    pub fn verdict(&self, id: ChangeId) -> Option<Verdict> {
        self.verdicts[id.index()]
    }

    pub fn progress(&self, ids: impl IntoIterator<Item = ChangeId>) -> Progress {
        let mut progress = Progress::default();
        for verdict in ids.into_iter().filter_map(|id| self.verdict(id)) {
            match verdict {
                Verdict::Approved => progress.approved += 1,
                Verdict::Rejected => progress.rejected += 1,
                Verdict::Unreviewed => progress.left += 1,
            }
        }
        progress
    }

    /// One step, which `undo` takes back whole.
    pub fn set(&mut self, ids: &[ChangeId], verdict: Verdict) {
        let mut step = Vec::new();
        for &id in ids {
            if let Some(current) = self.verdicts[id.index()].as_mut().filter(|v| **v != verdict) {
                step.push(Former { id, verdict: std::mem::replace(current, verdict) });
            }
        }
        self.history.extend((!step.is_empty()).then_some(step));
    }

    /// Returns the changes whose verdicts were put back.
    pub fn undo(&mut self) -> Vec<ChangeId> {
        let step = self.history.pop().unwrap_or_default();
        for former in &step {
            self.verdicts[former.id.index()] = Some(former.verdict);
        }
        step.iter().map(|former| former.id).collect()
    }
}

//! What the keys that approve and reject would do, and when they have to ask first.

use crate::analysis::Analysis;
use crate::plan::ChangeId;
use crate::render::plural;
use crate::review::Verdict;

/// The changes that a key was pressed on.
pub struct Scope {
    pub ids: Vec<ChangeId>,
    pub reach: Reach,
    /// Whether a fuzzy search chose them.
    pub fuzzy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// A change's own row.
    One,
    Branch,
    /// All that the filter shows.
    All,
}

pub struct Marking {
    pub ids: Vec<ChangeId>,
    pub verdict: Verdict,
    /// Why the key has to be pressed again.
    pub caution: Option<String>,
    /// Rejected changes that are left as they are.
    pub spared: usize,
}

impl Scope {
    pub fn approve(&self, analysis: &Analysis) -> Marking {
        let review = &analysis.review;
        let unapproved = self
            .ids
            .iter()
            .copied()
            .filter(|id| review.verdict(*id).is_some_and(|v| v != Verdict::Approved));
        let (ids, spared): (Vec<_>, Vec<_>) =
            unapproved.partition(|id| self.reach == Reach::One || !review.was_rejected(*id));
        let (approved, spared) = (self.having(analysis, Verdict::Approved), spared.len());
        if ids.is_empty() && self.reach != Reach::All {
            return Marking { ids: approved, verdict: Verdict::Unreviewed, caution: None, spared };
        }
        let caution = self.caution(analysis, &ids).filter(|_| self.reach != Reach::One);
        Marking { ids, verdict: Verdict::Approved, caution, spared }
    }

    pub fn reject(&self, analysis: &Analysis) -> Marking {
        let all = self.ids.iter().copied().filter(|id| analysis.review.verdict(*id).is_some());
        let ids: Vec<_> = all.collect();
        let clears = self.having(analysis, Verdict::Rejected) == ids;
        let verdict = if clears { Verdict::Unreviewed } else { Verdict::Rejected };
        Marking { ids, verdict, caution: None, spared: 0 }
    }

    fn having(&self, analysis: &Analysis, verdict: Verdict) -> Vec<ChangeId> {
        self.ids
            .iter()
            .copied()
            .filter(|id| analysis.review.verdict(*id) == Some(verdict))
            .collect()
    }

    fn caution(&self, analysis: &Analysis, ids: &[ChangeId]) -> Option<String> {
        let destroys = ids.iter().filter(|id| analysis.plan()[**id].action.destroys()).count();
        let dangerous = ids.iter().filter(|id| analysis.findings.is_known_high_risk(**id)).count();
        let concerns = [
            (dangerous > 0).then(|| format!("{dangerous} high risk")),
            (destroys > 0).then(|| plural(destroys, "destroy")),
            (self.fuzzy && !ids.is_empty()).then(|| "fuzzy hits".to_owned()),
        ];
        let concerns: Vec<_> = concerns.into_iter().flatten().collect();
        (!concerns.is_empty())
            .then(|| format!("{} with {}", plural(ids.len(), "change"), concerns.join(", ")))
    }
}

impl Marking {
    /// What to tell the user once it is done.
    pub fn outcome(&self) -> String {
        let verb = match self.verdict {
            _ if self.ids.is_empty() && self.spared == 0 => {
                return "Nothing here needs approval".into();
            }
            Verdict::Approved => "Approved",
            Verdict::Rejected => "Rejected",
            Verdict::Unreviewed | Verdict::Stale => "Cleared",
        };
        let spared = if self.spared > 0 {
            format!("; {} stay rejected", self.spared)
        } else {
            String::new()
        };
        format!("{verb} {}{spared}", plural(self.ids.len(), "change"))
    }
}

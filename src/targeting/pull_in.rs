//! Pull-ins: the changes that a targeted plan includes although they were not selected, and why.

use super::predict::{Inclusion, Prediction, Predictor};
use crate::graph::Vertex;
use crate::plan::{ChangeId, Plan};

/// The most vertices of a dependency chain that are shown. A longer chain loses its start.
const MAX_CHAIN_LEN: usize = 6;

/// A change that will be planned although it was not selected.
pub struct PullIn {
    pub id: ChangeId,
    pub reason: PullInReason,
}

/// Why a change is pulled in: its `Inclusion`, in the detail that is shown to the user.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PullInReason {
    /// The resource moves, and every targeted plan has to include every move.
    Moves,
    /// The object is deposed, and shares its address with a selected one.
    Deposed,
    /// A target that was added for another change matches this one too.
    CoveredByTarget,
    /// The change's module instance is gone, and a target names its block in another instance.
    ModuleGone,
    /// Under `-destroy`: the object depends on another that is destroyed. Holds that other change.
    DependsOnDestroyed(ChangeId),
    /// A named block depends on the change. `chain` leads from that block to the change's vertex,
    /// and `is_truncated` says that its start is left out.
    NeededByTarget { chain: Vec<Vertex>, is_truncated: bool },
    /// `-exclude` leaves the change in the plan.
    NotExcluded,
}

impl Predictor<'_> {
    /// Explains why `prediction` plans the change `id`, which was not selected.
    pub(super) fn pull_in(self, prediction: &Prediction, id: ChangeId) -> PullIn {
        let reason = match prediction.planned[&id] {
            Inclusion::Matched if self.plan[id].moved_from.is_some() => PullInReason::Moves,
            Inclusion::Matched if self.plan[id].deposed.is_some() => PullInReason::Deposed,
            Inclusion::Matched => PullInReason::CoveredByTarget,
            Inclusion::ModuleGone => PullInReason::ModuleGone,
            Inclusion::DependsOnDestroyed(destroyed) => PullInReason::DependsOnDestroyed(destroyed),
            Inclusion::NeededByTarget(vertex) => {
                let mut path =
                    prediction.reachable.path_back(vertex).map(|id| self.graph.vertex(id));
                let mut chain: Vec<_> = path.by_ref().take(MAX_CHAIN_LEN).cloned().collect();
                chain.reverse();
                PullInReason::NeededByTarget { chain, is_truncated: path.next().is_some() }
            }
        };
        PullIn { id, reason }
    }
}

impl PullIn {
    /// The reason in words.
    pub fn reason_text(&self, plan: &Plan) -> String {
        match &self.reason {
            PullInReason::Moves => {
                let command = plan[plan.stack_of(self.id)].engine.command();
                format!("it moves, and {command} refuses a plan that leaves a move out")
            }
            PullInReason::Deposed => {
                "a deposed object cannot be targeted apart from the current one".into()
            }
            PullInReason::CoveredByTarget => "a target that had to be added covers it too".into(),
            PullInReason::ModuleGone => {
                "its module instance is gone, and a target names its resource in another".into()
            }
            PullInReason::DependsOnDestroyed(destroyed) => {
                format!("it depends on {}, which is destroyed", plan[*destroyed].address)
            }
            PullInReason::NeededByTarget { chain, is_truncated } => {
                let names = chain.iter().map(|vertex| match vertex {
                    Vertex::Object { id, .. } => plan[*id].address.to_string(),
                    other => other.to_string(),
                });
                Vec::from_iter(is_truncated.then(|| "…".to_owned()).into_iter().chain(names))
                    .join(" → ")
            }
            PullInReason::NotExcluded => "-exclude does not leave it out".into(),
        }
    }
}

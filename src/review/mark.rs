//! A decision as it is stored, and whether it still holds for a change.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::staleness::Staleness;
use super::verdict::Verdict;
use crate::diff::{Fingerprint, Secrets};
use crate::plan::{Change, ChangeId, Plan, Subject};
use crate::unix;

/// It holds no value from the plan, and no hash of a secret.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    #[serde(flatten)]
    pub object: MarkedObject,
    pub verdict: Verdict,
    pub by: String,
    /// In RFC 3339.
    pub at: String,
    pub note: Option<String>,
    pub workspace: Option<String>,
    pub lineage: Option<String>,
    pub action: String,
    pub fingerprint: Fingerprint,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MarkedObject {
    pub stack: Option<String>,
    pub address: String,
    pub deposed: Option<String>,
}

/// A plan, with what it takes to fingerprint its changes.
#[derive(Clone, Copy)]
pub struct Marker<'a> {
    pub plan: &'a Plan,
    pub secrets: &'a Secrets,
}

impl Mark {
    pub fn day(&self) -> &str {
        self.at.split_once('T').map_or(&self.at, |(day, _)| day)
    }

    /// One whose time cannot be read is older than any limit.
    fn age(&self) -> Duration {
        humantime::parse_rfc3339(&self.at)
            .map_or(Duration::MAX, |at| at.elapsed().unwrap_or_default())
    }
}

impl<'a> Marker<'a> {
    pub fn object(self, id: ChangeId) -> MarkedObject {
        let change = &self.plan[id];
        let stack = self.plan.stack_key(self.plan.stack_of(id));
        MarkedObject {
            stack,
            address: change.address.to_string(),
            deposed: change.deposed.as_deref().map(str::to_owned),
        }
    }

    pub fn mark(self, id: ChangeId, verdict: Verdict, note: Option<String>) -> Mark {
        let (change, stack) = (&self.plan[id], &self.plan[self.plan.stack_of(id)]);
        Mark {
            object: self.object(id),
            verdict,
            by: unix::user_name().unwrap_or_else(|| "unknown".to_owned()),
            at: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            note,
            workspace: stack.workspace.clone(),
            lineage: stack.lineage.clone(),
            action: change.action.name().to_owned(),
            fingerprint: Fingerprint::of(change, &self.invocations(id), self.secrets),
        }
    }

    /// Why `mark` no longer holds for the change, if it does not. `lifetime` is that of an approval.
    pub fn why_stale(
        self,
        mark: &Mark,
        id: ChangeId,
        lifetime: Option<Duration>,
    ) -> Option<Staleness> {
        let (change, stack) = (&self.plan[id], &self.plan[self.plan.stack_of(id)]);
        let other = |marked: &Option<String>, own: &Option<String>| {
            marked.clone().filter(|_| own.is_some() && own != marked)
        };
        if let Some(workspace) = other(&mark.workspace, &stack.workspace) {
            return Some(Staleness::Workspace(workspace));
        } else if other(&mark.lineage, &stack.lineage).is_some() {
            return Some(Staleness::Lineage);
        } else if mark.action != change.action.name() {
            return Some(Staleness::Action(mark.action.clone()));
        } else if let Some(lifetime) = lifetime
            && mark.verdict == Verdict::Approved
            && mark.age() > lifetime
        {
            return Some(Staleness::Expired { days: lifetime.as_secs() / 86_400 });
        }
        let now = mark.fingerprint.retaken(change, &self.invocations(id), self.secrets);
        (!mark.fingerprint.matches(&now))
            .then(|| Staleness::between(&mark.fingerprint, &now, &change.action))
    }

    fn invocations(self, id: ChangeId) -> Vec<&'a Change> {
        let changes = &self.plan[self.plan.stack_of(id)].changes;
        let later =
            &changes[changes.partition_point(|change| change.subject < Subject::Invocation)..];
        let invocations = later.iter().take_while(|change| change.subject == Subject::Invocation);
        invocations
            .filter(|c| {
                c.trigger.as_ref().is_some_and(|trigger| trigger.resource == self.plan[id].address)
            })
            .collect()
    }
}

//! A decision as it is stored, and whether it still holds for a change.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::Verdict;
use crate::diff::{Fingerprint, Secrets};
use crate::plan::{Change, ChangeId, Plan, Subject};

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
            by: ["USER", "LOGNAME"]
                .into_iter()
                .find_map(|name| std::env::var(name).ok())
                .unwrap_or_else(|| "unknown".to_owned()),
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
    ) -> Option<String> {
        let (change, stack) = (&self.plan[id], &self.plan[self.plan.stack_of(id)]);
        let other = |marked: &Option<String>, own: &Option<String>| {
            marked.clone().filter(|_| own.is_some() && own != marked)
        };
        let age = humantime::parse_rfc3339(&mark.at)
            .map_or(Duration::MAX, |at| at.elapsed().unwrap_or_default());
        if let Some(workspace) = other(&mark.workspace, &stack.workspace) {
            return Some(format!("it was made in the workspace {workspace}"));
        } else if other(&mark.lineage, &stack.lineage).is_some() {
            return Some("it was made for another state".to_owned());
        } else if mark.action != change.action.name() {
            return Some(format!("the action was {}", mark.action));
        } else if let Some(lifetime) =
            lifetime.filter(|lifetime| mark.verdict == Verdict::Approved && age > *lifetime)
        {
            return Some(format!("it is more than {} days old", lifetime.as_secs() / 86_400));
        }
        let (then, now) = (
            &mark.fingerprint,
            mark.fingerprint.retaken(change, &self.invocations(id), self.secrets),
        );
        let only_in = |one: &Fingerprint, other: &Fingerprint| {
            let names: Vec<_> = one
                .attributes
                .iter()
                .filter(|name| !other.attributes.contains(name))
                .map(String::as_str)
                .collect();
            Some(names.join(", ")).filter(|names| !names.is_empty())
        };
        (!then.matches(&now)).then(|| {
            let more = only_in(&now, then).map(|names| format!("now {names} changes too"));
            more.or(only_in(then, &now).map(|names| format!("{names} no longer changes")))
                .unwrap_or_else(|| "the values differ".to_owned())
        })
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

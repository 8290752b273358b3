//! A mark, which is a decision as the review file stores it, and the test of whether it still holds
//! for a change.

use std::collections::BTreeMap;
use std::iter;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::history::{History, reviewer};
use super::provisioners::{ProvisionerHash, ProvisionerIndex};
use super::reads::DeferredReads;
use super::stale::StaleReason;
use super::verdict::Verdict;
use crate::diff::{Fingerprint, FingerprintInput, OldValues, Secrets};
use crate::graph::Graphs;
use crate::os::slash_path;
use crate::plan::{Action, Address, Change, ChangeId, Plan, Section, Stack, StackId};
use crate::read;

pub(super) const SECONDS_PER_DAY: u64 = 86_400;

/// The contents of a review file.
pub type Marks = BTreeMap<MarkKey, Mark>;

/// One entry of the review file. The field names are its JSON keys. It holds no value from the
/// plan, and no hash of a secret.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// The key of the mark in `Marks`: the stack and the address of the resource instance.
    #[serde(flatten)]
    pub key: MarkKey,
    pub verdict: Verdict,
    /// The user who gave the verdict.
    pub by: String,
    /// The time of the verdict, in RFC 3339.
    pub at: String,
    /// The single note that version 1 of the file format had. `upgraded` moves it into the history.
    note: Option<String>,
    #[serde(flatten)]
    pub history: History,
    /// With `lineage`, identifies the state that the change was planned for.
    pub workspace: Option<String>,
    pub lineage: Option<String>,
    /// The name of the change's action, such as `update`.
    pub action: String,
    pub fingerprint: Fingerprint,
    /// The fingerprints of the deferred reads that the change takes values from, by their
    /// addresses.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    reads: BTreeMap<String, Fingerprint>,
    provisioners: Option<ProvisionerHash>,
    /// For a rejection: the object's values at the time. The rejection is cleared only once they
    /// differ.
    pub old_values: Option<OldValues>,
}

/// Identifies the object that a mark is about, in any plan.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MarkKey {
    pub stack: Option<String>,
    pub address: String,
    /// The key of a deposed object.
    pub deposed: Option<String>,
    /// The stack's configuration folder, if that is known.
    pub folder: Option<PathBuf>,
}

/// A plan with all that is needed to make marks for its changes and to check stored ones.
#[derive(Clone, Copy)]
pub struct MarkContext<'a> {
    pub plan: &'a Plan,
    pub secrets: &'a Secrets,
    pub graphs: &'a Graphs,
    pub reads: &'a DeferredReads,
    pub provisioners: &'a ProvisionerIndex,
}

impl Mark {
    /// The date of the verdict, such as `2025-01-31`.
    pub fn day(&self) -> &str {
        self.at.split_once('T').map_or(&self.at, |(day, _)| day)
    }

    /// The time of the verdict. `None` if it does not parse.
    pub fn time(&self) -> Option<SystemTime> {
        humantime::parse_rfc3339(&self.at).ok()
    }

    /// The mark as just read from a file, brought up to the current format.
    pub(super) fn upgraded(mut self) -> Self {
        self.history.fill_in_missing(self.verdict, &self.by, &self.at, self.note.take());
        self
    }

    /// Merges in another mark of the same change. `History::merge` decides which verdict wins, and
    /// in a tie the newer is kept.
    pub(super) fn merge(&mut self, mut other: Self) {
        if other.at > self.at {
            std::mem::swap(self, &mut other);
        }
        if self.history.merge(self.verdict, &other.history, other.verdict) {
            *self = Self { history: std::mem::take(&mut self.history), ..other };
        }
    }

    /// The unreviewed mark that replaces this one once it is spent or outdated. Deleting the mark
    /// would not do, since a merge could bring it back.
    pub fn ended(&self) -> Self {
        let mut history = self.history.clone();
        history.decide(Verdict::Unreviewed);
        history.reset_notes(&[]);
        let verdict = Verdict::Unreviewed;
        Self { verdict, by: reviewer(), at: timestamp(), history, old_values: None, ..self.clone() }
    }

    /// This mark again, to replace its `ended` version. A rejection that has come since still wins.
    pub fn reinstated(self) -> Self {
        let mut history = self.ended().history;
        history.decide(self.verdict);
        history.reset_notes(&self.history.notes);
        Self { history, ..self }
    }

    /// Whether it is the workspace or the lineage that differs between the mark and `stack`. `None`
    /// if neither is known to differ.
    pub(super) fn state_mismatch(&self, stack: &Stack) -> Option<StaleReason> {
        let if_different = |marked: &Option<String>, current: &Option<String>| {
            marked.clone().filter(|_| current.is_some() && current != marked)
        };
        let workspace = if_different(&self.workspace, &stack.workspace).map(StaleReason::Workspace);
        workspace.or(if_different(&self.lineage, &stack.lineage).map(|_| StaleReason::Lineage))
    }

    /// Whether the mark is known to be about the state of `stack`.
    pub(super) fn shares_lineage(&self, stack: &Stack) -> bool {
        self.lineage.is_some() && self.lineage == stack.lineage
    }

    /// Whether the mark was made for another configuration folder. One path may be a suffix of the
    /// other, since `app` is `prod/app` seen from `prod`.
    fn is_of_other_folder(&self, stack: &Stack) -> bool {
        let folders = self.key.folder.as_ref().zip(stack.folder_for_marks.as_ref());
        folders.is_some_and(|(marked, current)| {
            !marked.ends_with(current) && !current.ends_with(marked)
        }) && !self.shares_lineage(stack)
    }

    /// How old the mark is. If its time does not parse, it counts as older than any limit.
    fn age(&self) -> Duration {
        self.time().map_or(Duration::MAX, |at| at.elapsed().unwrap_or_default())
    }
}

/// The current time, in RFC 3339.
fn timestamp() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

impl<'a> MarkContext<'a> {
    fn mark_key(self, id: ChangeId) -> MarkKey {
        let (change, stack) = (&self.plan[id], self.plan.stack_of(id));
        MarkKey {
            stack: self.plan.stack_key(stack),
            address: change.address.to_string(),
            deposed: change.deposed.as_deref().map(str::to_owned),
            folder: self.plan[stack].folder_for_marks.clone(),
        }
    }

    /// Whether `mark` was made for `stack`, under any of its names.
    pub fn is_about(self, stack: StackId, mark: &Mark) -> bool {
        if mark.key.stack == self.plan.stack_key(stack) {
            return !mark.is_of_other_folder(&self.plan[stack]);
        }
        mark.key.folder == self.plan[stack].folder_for_marks
            && self.names(stack).contains(&mark.key.stack)
    }

    /// The names under which `stack` may have been marked. A stack that is named after its folder
    /// is `prod/app`, `app` or nameless, depending on the path that was opened.
    fn names(self, stack: StackId) -> Vec<Option<String>> {
        let own = self.plan.stack_key(stack);
        let ends = self.plan[stack]
            .folder_for_marks
            .iter()
            .flat_map(|folder| iter::once(folder.as_path()).chain(read::suffixes(folder)));
        let names = Vec::from_iter(ends.map(|end| Some(slash_path(end))).chain([None]));
        if names.contains(&own) { names } else { vec![own] }
    }

    /// The stored mark of a change. A change has an entry for each name and folder that it was marked
    /// under, and those are merged. `None` unless one of the entries is `wanted`.
    pub(super) fn find(
        self,
        marks: &Marks,
        id: ChangeId,
        wanted: impl Fn(&Mark) -> bool,
    ) -> Option<Mark> {
        let (stack_id, key) = (self.plan.stack_of(id), self.mark_key(id));
        let stack = &self.plan[stack_id];
        // Keys sort by folder last, and `None` comes first, so the entries of one object follow
        // the key without a folder.
        let same_object = |name| {
            let first = MarkKey { stack: name, folder: None, ..key.clone() };
            marks.range(first.clone()..).map(|(_, mark)| mark).take_while(move |mark| {
                let MarkKey { stack, address, deposed, .. } = &mark.key;
                (stack, address, deposed) == (&first.stack, &first.address, &first.deposed)
            })
        };
        let entries = self.names(stack_id).into_iter().flat_map(same_object);
        let mut entries: Vec<_> = entries.filter(|mark| self.is_about(stack_id, mark)).collect();
        if entries.iter().any(|mark| mark.state_mismatch(stack).is_none()) {
            // Entries of another state are ignored if there is one of this state. The entry under
            // `key` stays, since the next verdict replaces it and must carry on its history.
            entries.retain(|mark| mark.state_mismatch(stack).is_none() || mark.key == key);
        }
        entries.iter().find(|mark| wanted(mark))?;
        entries.into_iter().cloned().reduce(|mut merged, mark| {
            merged.merge(mark);
            merged
        })
    }

    /// Makes a new mark for a change, fingerprinting it as it is now.
    pub fn mark(self, id: ChangeId, verdict: Verdict, history: History) -> Mark {
        let (change, stack) = (&self.plan[id], &self.plan[self.plan.stack_of(id)]);
        let is_rejection = verdict == Verdict::Rejected;
        let read_fingerprint = |id: ChangeId| {
            (self.plan[id].address.to_string(), Fingerprint::new(self.fingerprint_input(id, &[])))
        };
        Mark {
            key: self.mark_key(id),
            verdict,
            by: reviewer(),
            at: timestamp(),
            note: None,
            history,
            workspace: stack.workspace.clone(),
            lineage: stack.lineage.clone(),
            action: change.action.name().to_owned(),
            fingerprint: Fingerprint::new(self.fingerprint_input(id, &self.invocations(id))),
            reads: self
                .reads
                .used_by(self.plan, self.graphs, id)
                .into_iter()
                .map(read_fingerprint)
                .collect(),
            provisioners: self.provisioners.run_by(self.plan, self.graphs, id, self.secrets),
            old_values: is_rejection.then(|| OldValues::new(change, self.secrets)).flatten(),
        }
    }

    /// `mark` with its verdict, author and date, for the change `id` as it is now.
    pub(super) fn renew(self, mark: Mark, id: ChangeId) -> Mark {
        let Mark { verdict, by, at, mut history, .. } = mark;
        history.decide(verdict);
        Mark { by, at, ..self.mark(id, verdict, history) }
    }

    /// Why `mark` no longer holds for the change `id`, if it does not. `lifetime` is how long an
    /// approval holds.
    pub fn why_stale(
        self,
        mark: &Mark,
        id: ChangeId,
        lifetime: Option<Duration>,
    ) -> Option<StaleReason> {
        let change = &self.plan[id];
        if let Some(why) = mark.state_mismatch(&self.plan[self.plan.stack_of(id)]) {
            return Some(why);
        } else if mark.action != change.action.name() {
            return Some(StaleReason::Action(mark.action.clone()));
        } else if let Some(lifetime) = lifetime
            && mark.verdict == Verdict::Approved
            && mark.age() > lifetime
        {
            return Some(StaleReason::Expired { days: lifetime.as_secs() / SECONDS_PER_DAY });
        }
        let current = mark.fingerprint.recompute(self.fingerprint_input(id, &self.invocations(id)));
        if !mark.fingerprint.matches(&current) {
            return Some(StaleReason::between(&mark.fingerprint, &current, &change.action));
        }
        self.differing_read(mark, id).or_else(|| self.differing_provisioners(mark, id))
    }

    /// The deferred read that differs from the one that was reviewed, if any. A read that is no
    /// longer deferred is skipped: its values are now in the change itself.
    fn differing_read(self, mark: &Mark, id: ChangeId) -> Option<StaleReason> {
        let changed_read = mark.reads.iter().find(|(address, marked)| {
            let read = self.plan.resource(self.plan.stack_of(id), &Address::new(address));
            read.filter(|read| self.plan[*read].action == Action::Read).is_some_and(|read| {
                !marked.matches(&marked.recompute(self.fingerprint_input(read, &[])))
            })
        });
        let new_read = || {
            // A mark that was made on plan text or JSON may list no reads only because that input
            // lacked the configuration.
            let lists_all_reads = mark.fingerprint.is_from_saved_plan() || !mark.reads.is_empty();
            let used = lists_all_reads.then(|| self.reads.used_by(self.plan, self.graphs, id))?;
            let mut addresses = used.into_iter().map(|read| self.plan[read].address.to_string());
            addresses.find(|address| !mark.reads.contains_key(address))
        };
        changed_read.map(|(address, _)| address.clone()).or_else(new_read).map(StaleReason::Read)
    }

    /// How the provisioners differ from those that were marked. `None` if they do not, or if either
    /// side is unknown.
    fn differing_provisioners(self, mark: &Mark, id: ChangeId) -> Option<StaleReason> {
        let marked = mark.provisioners.as_ref()?;
        let current = self.provisioners.run_by(self.plan, self.graphs, id, self.secrets)?;
        if marked.has_same_source(&current) {
            marked
                .differing_variable(&current)
                .map(|name| StaleReason::ProvisionerVariable(name.into()))
        } else {
            Some(StaleReason::Provisioners)
        }
    }

    fn fingerprint_input(
        self,
        id: ChangeId,
        invocations: &'a [&'a Change],
    ) -> FingerprintInput<'a> {
        let is_packed = self.plan[self.plan.stack_of(id)].format.is_saved_plan();
        FingerprintInput {
            change: &self.plan[id],
            invocations,
            secrets: self.secrets,
            is_saved_plan: is_packed,
        }
    }

    /// The action invocations that the change `id` triggers.
    fn invocations(self, id: ChangeId) -> Vec<&'a Change> {
        let changes = &self.plan[self.plan.stack_of(id)].changes;
        // A stack's changes are sorted by section.
        let from_invocations =
            &changes[changes.partition_point(|change| change.section < Section::Invocation)..];
        let invocations =
            from_invocations.iter().take_while(|change| change.section == Section::Invocation);
        invocations
            .filter(|c| {
                c.trigger.as_ref().is_some_and(|trigger| trigger.resource == self.plan[id].address)
            })
            .collect()
    }
}

//! Diffs and renders a change on a background thread, so that a large one never holds up the
//! cursor.

use std::sync::Arc;
use std::time::Duration;

use crate::analysis::Findings;
use crate::diff::Diff;
use crate::job::{Job, JobContext, Waker};
use crate::plan::{ChangeId, Unmasked};
use crate::render::{self, Line, Row, Tone, View};

/// A diff cannot be interrupted, so moving quickly over large changes would pile up threads. No
/// more than this many run at once.
const MOST_THREADS: usize = 3;

/// What the pane wants to show.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub id: ChangeId,
    /// The same-edit group that the change stands for. Empty on the change's own row.
    pub members: Vec<ChangeId>,
    pub view: View,
    /// Whether to show the text that the change was read from, in place of its diff.
    pub original: bool,
    /// The path of the secret that the user has revealed.
    pub revealed: Option<Vec<usize>>,
}

/// The answer to a request.
struct Draft {
    diff: Arc<Diff>,
    rows: Vec<Row>,
}

/// Runs one job for the latest request, and cancels those for earlier ones.
pub struct Drafts {
    /// How long to wait for a new job before the screen is drawn without it.
    patience: Duration,
    waker: Waker,
    current: Option<(Request, Job<Draft>)>,
    /// Jobs that are cancelled and have not stopped yet.
    cancelled: Vec<Job<Draft>>,
    /// The last diff, so that folding or resizing does not diff the change again.
    diff: Option<(ChangeId, Arc<Diff>)>,
}

impl Drafts {
    pub fn new(patience: Duration, waker: Waker) -> Self {
        Self { patience, waker, current: None, cancelled: Vec::new(), diff: None }
    }

    pub fn diff_of(&self, id: ChangeId) -> Option<&Arc<Diff>> {
        self.diff.as_ref().filter(|(diffed, _)| *diffed == id).map(|(_, diff)| diff)
    }

    /// Starts a job for `request` if it is new. Returns the rows if any have come since last time.
    pub fn poll(&mut self, findings: &Arc<Findings>, request: Option<Request>) -> Option<Vec<Row>> {
        if self.current.as_ref().map(|(current, _)| current) != request.as_ref() {
            self.cancel();
        }
        self.cancelled.retain_mut(|job| {
            job.poll(Duration::ZERO);
            !job.is_finished()
        });
        let mut timeout = Duration::ZERO;
        if self.current.is_none() && self.cancelled.len() < MOST_THREADS {
            self.start(Arc::clone(findings), request?);
            timeout = self.patience;
        }
        let (request, job) = self.current.as_mut()?;
        let Draft { diff, rows } = job.latest(timeout)?;
        self.diff = Some((request.id, diff));
        Some(rows)
    }

    /// Cancels the current job, so that even the same request is answered again.
    pub fn cancel(&mut self) {
        if let Some((_, job)) = self.current.take() {
            job.cancel();
            self.cancelled.push(job);
        }
    }

    /// Forgets everything about the current plan.
    pub fn clear(&mut self) {
        self.cancel();
        self.diff = None;
    }

    fn start(&mut self, findings: Arc<Findings>, request: Request) {
        let (cached, copy) = (self.diff_of(request.id).cloned(), request.clone());
        let job = Job::spawn(&self.waker, move |job| {
            let diff = cached.unwrap_or_else(|| Arc::new(findings.diff(copy.id)));
            copy.render(&findings, &diff, job);
        });
        self.current = Some((request, job));
    }
}

impl Request {
    /// Sends plain rows first, since loading a syntax or comparing a group takes a while.
    fn render(&self, findings: &Findings, diff: &Arc<Diff>, job: &JobContext<Draft>) {
        let send = |rows| job.send(Draft { diff: Arc::clone(diff), rows });
        send(self.rows(findings, diff, &View { syntax: false, ..self.view.clone() }));
        let has_more = self.view.syntax && render::has_syntax(diff) || !self.members.is_empty();
        if has_more && !job.is_cancelled() {
            let mut rows = self.rows(findings, diff, &self.view);
            if !self.members.is_empty() {
                let members = self.members.iter().copied().take_while(|_| !job.is_cancelled());
                rows.extend(render::variations(findings, members, self.view.width));
            }
            send(rows);
        }
    }

    fn rows(&self, findings: &Findings, diff: &Diff, view: &View) -> Vec<Row> {
        let change = &findings.plan[self.id];
        if self.original
            && let Some(text) = findings.secrets.mask_original(change)
        {
            let rows = Line::each_of(text.trim_end(), Tone::Plain).map(Row::from).collect();
            return render::wrapped(rows, view.width);
        }
        // This is the only place where a secret is shown: the user has asked for this one.
        let revealed = self.revealed.as_ref().and_then(|path| diff.revealing(change, path));
        let mut rows = render::fitted_diff(revealed.as_ref().map_or(diff, Unmasked::expose), view);
        rows.extend(render::wrapped(render::since(findings, self.id, view), view.width));
        rows
    }
}

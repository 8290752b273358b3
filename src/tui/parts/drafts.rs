//! Diffs and draws a change on a thread of its own, so that a costly one never holds up the cursor.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::analysis::Findings;
use crate::diff::Diff;
use crate::plan::ChangeId;
use crate::render::{self, Line, Row, Tone, View};

/// Moving quickly over costly changes starts no more threads than this.
const MOST_THREADS: usize = 3;

/// Tells the event loop that there is something new to draw.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, PartialEq)]
pub struct Request {
    pub id: ChangeId,
    /// The group that it stands for, if any.
    pub members: Vec<ChangeId>,
    pub view: View,
    pub original: bool,
    pub revealed: Option<Vec<usize>>,
}

pub struct Draft {
    diff: Arc<Diff>,
    pub rows: Vec<Row>,
}

pub struct Drafts {
    /// How long to wait for a draft before going on without it.
    patience: Duration,
    wake: Waker,
    latest: Option<(Request, Receiver<Draft>)>,
    diff: Option<(ChangeId, Arc<Diff>)>,
    threads: Vec<JoinHandle<()>>,
}

impl Drafts {
    pub fn new(patience: Duration, wake: Waker) -> Self {
        Self { patience, wake, latest: None, diff: None, threads: Vec::new() }
    }

    pub fn diff_of(&self, id: ChangeId) -> Option<&Arc<Diff>> {
        self.diff.as_ref().filter(|(own, _)| *own == id).map(|(_, diff)| diff)
    }

    /// Whatever has been drawn for `request` since the last call.
    pub fn poll(&mut self, findings: &Arc<Findings>, request: Option<Request>) -> Option<Draft> {
        self.latest.take_if(|(latest, _)| Some(&*latest) != request.as_ref());
        self.threads.retain(|thread| !thread.is_finished());
        let mut deadline = Instant::now();
        if self.latest.is_none() && self.threads.len() < MOST_THREADS {
            self.start(Arc::clone(findings), request?);
            deadline += self.patience;
        }
        let (request, drafts) = self.latest.as_ref()?;
        let arriving = std::iter::from_fn(|| {
            drafts.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
        });
        let draft = arriving.last()?;
        self.diff = Some((request.id, Arc::clone(&draft.diff)));
        Some(draft)
    }

    /// The item has changed, so even the same request has to be answered again.
    pub fn forget(&mut self) {
        self.latest = None;
    }

    fn start(&mut self, findings: Arc<Findings>, request: Request) {
        let (sender, drafts) = mpsc::channel();
        let (known, wake, own) =
            (self.diff_of(request.id).cloned(), Arc::clone(&self.wake), request.clone());
        let slow_from = Instant::now() + self.patience / 2;
        self.threads.push(thread::spawn(move || {
            let diff = known.unwrap_or_else(|| Arc::new(findings.diff(own.id)));
            let send = |rows| {
                let wanted = sender.send(Draft { diff: Arc::clone(&diff), rows }).is_ok();
                if !wanted || Instant::now() > slow_from {
                    wake();
                }
                wanted
            };
            // Syntaxes take a while to load, and a group to go through, so plain rows go first.
            let has_more = own.view.syntax && render::has_syntax(&diff) || !own.members.is_empty();
            if send(own.rows(&findings, &diff, &View { syntax: false, ..own.view.clone() }))
                && has_more
            {
                let mut rows = own.rows(&findings, &diff, &own.view);
                if !own.members.is_empty() {
                    rows.extend(render::variations(&findings, &own.members, own.view.width));
                }
                send(rows);
            }
        }));
        self.latest = Some((request, drafts));
    }
}

impl Request {
    fn rows(&self, findings: &Findings, diff: &Diff, view: &View) -> Vec<Row> {
        let change = &findings.plan[self.id];
        if let Some(text) = change.body.original().filter(|_| self.original) {
            let rows = Line::each_of(findings.secrets.mask(text).trim_end(), Tone::Plain)
                .map(Row::from)
                .collect();
            return render::wrapped(rows, view.width);
        }
        let revealed = self.revealed.as_ref().and_then(|path| diff.revealing(change, path));
        let mut rows = render::fitted_diff(revealed.as_ref().unwrap_or(diff), view);
        rows.extend(render::wrapped(render::since(findings, self.id, view), view.width));
        rows
    }
}

//! Diffs and renders a change on a background thread, so that a large one never holds up the
//! cursor.

use std::sync::Arc;
use std::time::Duration;

use crate::analysis::Analysis;
use crate::diff::Diff;
use crate::insight::Rename;
use crate::job::{Job, JobContext, Waker};
use crate::plan::{ChangeId, Unmasked};
use crate::render::{self, DiffOptions, Line, PaneRow, Tone};

/// A diff cannot be interrupted, so moving quickly over large changes would pile up threads. No
/// more than this many run at once.
const MAX_THREADS: usize = 3;

/// What the pane wants to show.
#[derive(Clone, PartialEq)]
pub struct RenderRequest {
    pub id: ChangeId,
    /// The same-edit group that the change stands for. Empty on the change's own row.
    pub members: Vec<ChangeId>,
    pub options: DiffOptions,
    /// Whether to show the text that the change was read from, in place of its diff.
    pub original: bool,
    /// The rename that the row stands for, whose two ends are compared.
    pub rename: Option<Rename>,
    /// Whether the causes and the insights are found. A diff that was made before lacks what is expected.
    pub has_causes: bool,
    /// The path of the secret that the user has revealed.
    pub revealed: Option<Vec<usize>>,
}

/// The parts of a request, besides its change, that its diff depends on.
#[derive(Default, PartialEq)]
struct DiffKind {
    has_causes: bool,
    is_of_rename: bool,
}

/// The answer to a request.
struct RenderedDiff {
    diff: Arc<Diff>,
    rows: Vec<PaneRow>,
}

/// Runs one job for the latest request, and cancels those for earlier ones.
pub struct DiffRenderer {
    /// How long to wait for a new job before the screen is drawn without it.
    timeout: Duration,
    waker: Waker,
    current: Option<(RenderRequest, Job<RenderedDiff>)>,
    /// Jobs that are cancelled and have not stopped yet.
    cancelled: Vec<Job<RenderedDiff>>,
    /// The last diff, so that folding or resizing does not diff the change again.
    diff: Option<(ChangeId, Arc<Diff>)>,
    /// What else the request that `diff` was made for asked of it.
    diff_kind: DiffKind,
}

impl DiffRenderer {
    pub fn new(timeout: Duration, waker: Waker) -> Self {
        Self {
            timeout,
            waker,
            current: None,
            cancelled: Vec::new(),
            diff: None,
            diff_kind: DiffKind::default(),
        }
    }

    pub fn diff_of(&self, id: ChangeId) -> Option<&Arc<Diff>> {
        self.diff.as_ref().filter(|(diffed, _)| *diffed == id).map(|(_, diff)| diff)
    }

    /// Starts a job for `request` if it is new. Returns the rows if any have come since last time.
    pub fn poll(
        &mut self,
        analysis: &Arc<Analysis>,
        request: Option<RenderRequest>,
    ) -> Option<Vec<PaneRow>> {
        if self.current.as_ref().map(|(current, _)| current) != request.as_ref() {
            self.cancel();
        }
        self.cancelled.retain_mut(|job| {
            job.poll(Duration::ZERO);
            !job.is_finished()
        });
        let mut timeout = Duration::ZERO;
        if self.current.is_none() && self.cancelled.len() < MAX_THREADS {
            self.start(Arc::clone(analysis), request?);
            timeout = self.timeout;
        }
        let (request, job) = self.current.as_mut()?;
        let RenderedDiff { diff, rows } = job.latest(timeout)?;
        (self.diff, self.diff_kind) = (Some((request.id, diff)), request.diff_kind());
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

    fn start(&mut self, analysis: Arc<Analysis>, request: RenderRequest) {
        let (cached, copy) = (
            self.diff_of(request.id).filter(|_| self.diff_kind == request.diff_kind()).cloned(),
            request.clone(),
        );
        let job = Job::spawn(&self.waker, move |job| {
            let diff = cached.unwrap_or_else(|| {
                Arc::new(
                    copy.rename
                        .map_or_else(|| analysis.diff(copy.id), |it| analysis.diff_of_rename(it)),
                )
            });
            copy.render(&analysis, &diff, job);
        });
        self.current = Some((request, job));
    }
}

impl RenderRequest {
    fn diff_kind(&self) -> DiffKind {
        DiffKind { has_causes: self.has_causes, is_of_rename: self.rename.is_some() }
    }

    /// Sends plain rows first, since loading a syntax, building a graph or comparing a group takes a while.
    fn render(&self, analysis: &Analysis, diff: &Arc<Diff>, job: &JobContext<RenderedDiff>) {
        let send = |rows| job.send(RenderedDiff { diff: Arc::clone(diff), rows });
        send(self.rows(analysis, diff, &DiffOptions { syntax: false, ..self.options.clone() }));
        let is_explained = self.has_causes && self.members.is_empty() && !self.original;
        let dependents =
            if is_explained { render::dependents(analysis, self.id) } else { Vec::new() };
        let peers = if is_explained { render::peer_rows(analysis, self.id) } else { Vec::new() };
        let has_more = !peers.is_empty()
            || self.options.syntax && render::has_syntax(diff)
            || !self.members.is_empty()
            || !dependents.is_empty();
        if has_more && !job.is_cancelled() {
            let mut rows = self.rows(analysis, diff, &self.options);
            let end_of_diff = rows.iter().position(|row| row.line.is_empty()).unwrap_or(rows.len());
            rows.splice(end_of_diff..end_of_diff, render::wrapped(peers, self.options.width));
            rows.extend(render::wrapped(dependents, self.options.width));
            if !self.members.is_empty() {
                let members = self.members.iter().copied().take_while(|_| !job.is_cancelled());
                rows.extend(render::variations(analysis, members, self.options.width));
            }
            send(rows);
        }
    }

    fn rows(&self, analysis: &Analysis, diff: &Diff, options: &DiffOptions) -> Vec<PaneRow> {
        let change = &analysis.plan[self.id];
        if self.original
            && let Some(text) = analysis.secrets.mask_original(change)
        {
            let rows = Line::from_lines(text.trim_end(), Tone::Plain).map(PaneRow::from).collect();
            return render::wrapped(rows, options.width);
        }
        // This is the only place where a secret is shown: the user has asked for this one.
        let revealed = self
            .revealed
            .as_ref()
            .filter(|_| self.rename.is_none())
            .and_then(|path| diff.with_secret_revealed(change, path));
        let mut rows =
            render::fitted_diff(revealed.as_ref().map_or(diff, Unmasked::expose), options);
        let mut below = render::access_rows(analysis, self.rename.map_or(self.id, |it| it.to));
        below.extend(render::baseline_diff(analysis, self.id, options));
        if self.has_causes && self.members.is_empty() {
            below.extend(render::why(analysis, self.id));
        }
        rows.extend(render::wrapped(below, options.width));
        rows
    }
}

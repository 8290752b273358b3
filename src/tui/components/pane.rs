//! The pane beside the tree: the overview, the diff of a change, a diagnostic, or a summary of a branch.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::diff_renderer::{DiffRenderer, RenderRequest};
use super::scroll::Scroll;
use super::tree::Tree;
use crate::analysis::{GroupHeading, LeafRow, LoadedPlan, Overview, RowId, RowKind};
use crate::diff::{Diff, Edit};
use crate::job::Waker;
use crate::plan::ChangeId;
use crate::render::{self, DiffOptions, Line, PaneRow, RowRenderer, Tone};
use crate::tui::input::Direction;

/// The first lines of a heading, which say the action and the risk, always come before the diff.
const MIN_HEADING_LINES: usize = 2;

/// The state of the pane.
pub struct Pane {
    pub options: DiffOptions,
    /// Whether to show the text that a change was read from, in place of its diff.
    pub show_original: bool,
    /// How the user gets the `moved` blocks.
    pub moved_hint: String,
    /// The wrapped rows: one for each line of the screen.
    pub rows: Vec<PaneRow>,
    pub scroll: Scroll,
    /// The row of the tree that the pane shows.
    tree_row: Option<RowKind>,
    /// The path of the secret that is revealed.
    revealed: Option<Vec<usize>>,
    renderer: DiffRenderer,
    /// The label of the row, for the rule above the pane.
    pub title: Line,
    /// How many of `rows` are the heading, which comes before the diff.
    heading_len: usize,
    /// The rows of the heading that come after the diff, since they would push it out of sight.
    heading_rest: Range<usize>,
    /// The overview of the plan, once it has been shown.
    overview: Option<Overview>,
    /// Whether the diff has yet to arrive. When it does, the cursor goes to the first hit of the
    /// search.
    is_awaiting_diff: bool,
    /// The change that was shown before a reload, and where its diff was scrolled to.
    before_reload: Option<(ChangeId, Scroll)>,
}

impl Pane {
    pub fn new(timeout: Duration, wake: Waker) -> Self {
        Self {
            options: DiffOptions::default(),
            show_original: false,
            moved_hint: String::new(),
            rows: Vec::new(),
            scroll: Scroll::default(),
            tree_row: None,
            revealed: None,
            renderer: DiffRenderer::new(timeout, wake),
            title: Line::default(),
            heading_len: 0,
            heading_rest: 0..0,
            overview: None,
            is_awaiting_diff: true,
            before_reload: None,
        }
    }

    /// Brings the pane up to date with the tree's cursor.
    pub fn refresh(&mut self, loaded: &LoadedPlan, tree: &Tree) {
        let kind = tree.current_kind();
        if std::mem::replace(&mut self.tree_row, kind) != kind {
            self.forget_row();
        }
        // A revealed secret is hidden again once the cursor leaves it.
        let under_cursor = self.current().and_then(|row| row.path.clone());
        self.revealed.take_if(|path| {
            under_cursor.is_none_or(|current| !current.child_indices.starts_with(path))
        });

        // The row of a same-edit group shows one diff, and how its members vary.
        let group = tree
            .current()
            .filter(|_| self.shown_change().is_some() && kind.and_then(RowKind::change).is_none());
        let members: Vec<_> = group.into_iter().flat_map(|row| tree.outline.changes(row)).collect();
        let request = self.shown_change().map(|id| RenderRequest {
            id,
            members,
            options: self.options.clone(),
            original: self.show_original,
            has_causes: loaded.analysis.are_causes_ready()
                && loaded.analysis.insights_if_ready().is_some(),
            rename: tree
                .current()
                .and_then(|row| loaded.analysis.rename_if_ready(tree.outline[row].renamed_to?)),
            revealed: self.revealed.clone(),
        });
        let new_rows = self.renderer.poll(&loaded.analysis, request);
        let has_new_rows = new_rows.is_some();
        if kind == Some(RowKind::Overview) {
            self.overview.take_if(|overview| overview.is_outdated(&loaded.analysis));
            self.overview.get_or_insert_with(|| Overview::new(&loaded.analysis));
        }
        let label = |row| {
            RowRenderer {
                label_start: 0,
                names_stack: loaded.plan().stacks().len() > 1,
                ..RowRenderer::new(loaded, &tree.outline, row)
            }
            .label()
        };
        self.title = match kind {
            Some(RowKind::Leaf(LeafRow::Diagnostic(_) | LeafRow::DiagnosticInPlace(_))) => {
                Line::styled("Message", Tone::Plain)
            }
            _ => tree.current().map(label).unwrap_or_default(),
        };
        let heading = tree.current().map(|row| self.heading(loaded, tree, row)).unwrap_or_default();
        self.set_rows(heading, new_rows);
        self.scroll.set_length(self.rows.len());
        if has_new_rows && std::mem::take(&mut self.is_awaiting_diff) {
            match self.before_reload.take().filter(|(id, _)| self.shown_change() == Some(*id)) {
                Some((_, scroll)) => self.scroll.go_to_position_of(scroll),
                None => _ = self.seek(Direction::Forward, |row| row.line.has_hit()),
            }
        }
    }

    /// Puts a new `heading` around the rows of the diff, which stay unless there are `new_rows`.
    fn set_rows(&mut self, heading: Vec<PaneRow>, new_rows: Option<Vec<PaneRow>>) {
        self.rows.drain(self.heading_rest.clone());
        if let Some(rows) = new_rows {
            self.rows.splice(self.heading_len.., rows);
        }
        // The sections below the attributes each begin with a blank row.
        let diff = &self.rows[self.heading_len..];
        let diff_len = diff.iter().position(|row| row.line.is_empty()).unwrap_or(diff.len());
        let height = self.scroll.height();
        let room = if diff.is_empty() { usize::MAX } else { height - diff_len.min(height * 3 / 5) };
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for (at, row) in heading.into_iter().enumerate() {
            let rows = render::wrapped(vec![row], self.options.width);
            let fits =
                at < MIN_HEADING_LINES || below.is_empty() && above.len() + rows.len() <= room;
            if fits { above.extend(rows) } else { below.extend(rows) }
        }
        above.extend((!diff.is_empty() && above.len() < room).then(PaneRow::default));
        below.splice(..0, below.first().map(|_| PaneRow::default()));
        let end_of_diff = above.len() + diff_len;
        self.rows.splice(..std::mem::replace(&mut self.heading_len, above.len()), above);
        self.heading_rest = end_of_diff..end_of_diff + below.len();
        self.rows.splice(end_of_diff..end_of_diff, below);
    }

    /// Forgets everything about the current plan. The display options stay, and so does the
    /// scroll position if the pane next shows `same_change`, an id of the new plan.
    pub fn forget_plan(&mut self, same_change: Option<ChangeId>) {
        self.before_reload = same_change.map(|id| (id, self.scroll));
        (self.tree_row, self.overview) = (None, None);
        self.renderer.clear();
        self.forget_row();
    }

    fn forget_row(&mut self) {
        self.options.toggled_folds.clear();
        (self.revealed, self.is_awaiting_diff) = (None, true);
        (self.heading_len, self.heading_rest) = (0, 0..0);
        self.rows.clear();
        self.renderer.cancel();
        self.scroll.go_to(0);
    }

    /// Makes the next refresh reset the pane, so that the first hit of a new search is scrolled to.
    pub fn restart_search(&mut self) {
        self.tree_row = None;
    }

    fn diff(&self) -> Option<&Arc<Diff>> {
        self.renderer.diff_of(self.shown_change()?)
    }

    /// The change whose diff is shown: the row's own, or the first of a group.
    fn shown_change(&self) -> Option<ChangeId> {
        match self.tree_row? {
            RowKind::Group(GroupHeading::Edit(first)) => Some(first),
            kind => kind.change(),
        }
    }

    pub fn current(&self) -> Option<&PaneRow> {
        self.rows.get(self.scroll.cursor())
    }

    /// Whether the pane has no diff, but a list whose rows lead somewhere.
    pub fn is_list(&self) -> bool {
        self.shown_change().is_none() && self.rows.iter().any(|row| row.link.is_some())
    }

    /// Folds or unfolds the row under the cursor, if it can be.
    pub fn toggle_fold(&mut self) {
        let row = self.current().filter(|row| row.open.is_some());
        if let Some(node_path) = row.and_then(|row| row.path.clone())
            && !self.options.toggled_folds.remove(&node_path)
        {
            self.options.toggled_folds.insert(node_path);
        }
    }

    /// Reveals the secret under the cursor, or hides it again. Returns false if there is none.
    pub fn toggle_secret(&mut self) -> bool {
        let secret = self.current().filter(|row| row.is_secret).and_then(|row| row.path.clone());
        let was_revealed = self.revealed.take().is_some();
        self.revealed = secret.filter(|_| !was_revealed).map(|node_path| node_path.child_indices);
        was_revealed || self.revealed.is_some()
    }

    pub fn hide_secret(&mut self) {
        self.revealed = None;
    }

    /// Moves to the next row in `direction` that is `wanted`, and returns whether there is one.
    pub fn seek(&mut self, direction: Direction, wanted: impl Fn(&PaneRow) -> bool) -> bool {
        let (above, below) = self.rows.split_at(self.scroll.cursor().min(self.rows.len()));
        let found = match direction {
            Direction::Forward => {
                below.iter().skip(1).position(wanted).map(|n| above.len() + 1 + n)
            }
            Direction::Backward => above.iter().rposition(wanted),
        };
        if let Some(row) = found {
            self.scroll.go_to(row);
        }
        found.is_some()
    }

    /// Moves to the next changed value. An unfolded row that only leads to changes below it is
    /// skipped.
    pub fn seek_edit(&mut self, direction: Direction) {
        self.seek(direction, |row| {
            row.edit.is_some_and(|edit| edit != Edit::Same) && row.open != Some(true)
        });
    }

    /// The lines above the diff, or all lines of a row that has no diff. They are cheap, so they
    /// are made for each refresh.
    fn heading(&self, loaded: &LoadedPlan, tree: &Tree, row: RowId) -> Vec<PaneRow> {
        let (analysis, width) = (&loaded.analysis, self.options.width);
        // The title has a space and a piece of its rule on each side.
        let is_title_cut = self.title.width() + 2 > width;
        let mut lines = Vec::from_iter(is_title_cut.then(|| self.title.clone().into_bold()));
        let mut rows = Vec::new();
        match (tree.outline[row].kind, self.diff()) {
            (RowKind::Overview, _) => {
                let overview = self.overview.iter();
                rows.extend(
                    overview
                        .flat_map(|it| render::overview(loaded, it, width, self.scroll.height())),
                );
            }
            (RowKind::Leaf(LeafRow::Change(id)), Some(_)) => {
                lines.extend(render::change_heading(loaded, id));
                if let Some(to) = tree.outline[row].renamed_to {
                    let at = lines.len().min(MIN_HEADING_LINES);
                    lines.splice(at..at, render::rename_heading(analysis, to, &self.moved_hint));
                }
            }
            (RowKind::Group(GroupHeading::Edit(id)), Some(_)) => {
                lines.extend(render::edit_heading(analysis, id));
                let address = render::qualified_address(loaded.plan(), id);
                lines.push(Line::styled("such as ", Tone::Muted).with(&address, Tone::Plain));
            }
            (RowKind::Leaf(LeafRow::Change(_)) | RowKind::Group(GroupHeading::Edit(_)), None) => {
                lines.push(Line::styled("comparing…", Tone::Muted))
            }
            (RowKind::Leaf(LeafRow::Diagnostic(id) | LeafRow::DiagnosticInPlace(id)), _) => {
                let diagnostic = analysis.diagnostic(id);
                lines = vec![render::diagnostic_title(diagnostic).into_bold()];
                if diagnostic.times > 1 {
                    lines.push(Line::styled(
                        &format!("printed {} times", diagnostic.times),
                        Tone::Muted,
                    ));
                }
                lines.push(Line::default());
                lines.extend(render::diagnostic_unwrapped(diagnostic));
            }
            _ => rows = render::summary(loaded, &tree.outline, row, width),
        }
        let hanging_indent = if self.shown_change().is_some() { 2 } else { 0 };
        lines
            .into_iter()
            .map(|line| PaneRow { hanging_indent, ..line.into() })
            .chain(rows)
            .collect()
    }
}

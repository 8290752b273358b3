//! The pane beside the tree: the diff of a change, a diagnostic, or a summary of a branch.

use std::sync::Arc;
use std::time::Duration;

use super::drafts::{Drafts, Request};
use super::scroll::Scroll;
use super::tree::Tree;
use crate::analysis::{Analysis, Heading, Item, Leaf, RowId};
use crate::diff::{Diff, Edit};
use crate::job::Waker;
use crate::plan::ChangeId;
use crate::render::{self, Line, OutlineRow, Row, Tone, View};
use crate::tui::input::Direction;

/// The state of the pane.
pub struct Pane {
    pub view: View,
    /// Whether to show the text that a change was read from, in place of its diff.
    pub original: bool,
    /// The wrapped rows: one for each line of the screen.
    pub rows: Vec<Row>,
    pub scroll: Scroll,
    /// The row of the tree that the pane shows.
    item: Option<Item>,
    /// The path of the secret that is revealed.
    revealed: Option<Vec<usize>>,
    drafts: Drafts,
    /// How many of `rows` are the heading, which comes before the diff.
    heading: usize,
    /// Whether the diff has yet to arrive. When it does, the cursor goes to the first hit of the
    /// search.
    is_new: bool,
}

impl Pane {
    pub fn new(patience: Duration, wake: Waker) -> Self {
        Self {
            view: View::default(),
            original: false,
            rows: Vec::new(),
            scroll: Scroll::default(),
            item: None,
            revealed: None,
            drafts: Drafts::new(patience, wake),
            heading: 0,
            is_new: true,
        }
    }

    /// Brings the pane up to date with the tree's cursor.
    pub fn refresh(&mut self, analysis: &Analysis, tree: &Tree) {
        let item = tree.current_item();
        if std::mem::replace(&mut self.item, item) != item {
            self.start_afresh();
        }
        let under_cursor = self.current().and_then(|row| row.spot.clone());
        self.revealed.take_if(|path| under_cursor.is_none_or(|spot| !spot.path.starts_with(path)));

        let group = tree
            .current()
            .filter(|_| self.example().is_some() && item.and_then(Item::change).is_none());
        let members: Vec<_> =
            group.into_iter().flat_map(|node| tree.outline.changes(node)).collect();
        let request = self.example().map(|id| Request {
            id,
            members,
            view: self.view.clone(),
            original: self.original,
            revealed: self.revealed.clone(),
        });
        let fresh = self.drafts.poll(&analysis.findings, request);
        let has_body = fresh.is_some();
        let heading =
            tree.current().map(|node| self.heading(analysis, tree, node)).unwrap_or_default();
        let heading =
            render::wrapped(heading.into_iter().map(Row::from).collect(), self.view.width);
        let old_heading = std::mem::replace(&mut self.heading, heading.len());
        self.rows.splice(..old_heading, heading);
        if let Some(rows) = fresh {
            self.rows.splice(self.heading.., rows);
        }
        self.scroll.set_length(self.rows.len());
        if has_body && std::mem::take(&mut self.is_new) {
            self.seek(Direction::Forward, |row| row.line.has_hit());
        }
    }

    /// Forgets everything about the current plan. The display options stay.
    pub fn clear(&mut self) {
        self.item = None;
        self.drafts.clear();
        self.start_afresh();
    }

    fn start_afresh(&mut self) {
        self.view.toggled.clear();
        (self.revealed, self.is_new, self.heading) = (None, true, 0);
        self.rows.clear();
        self.drafts.cancel();
        self.scroll.go_to(0);
    }

    /// Makes the next refresh start afresh, so that the first hit of a new search is scrolled to.
    pub fn forget_place(&mut self) {
        self.item = None;
    }

    fn diff(&self) -> Option<&Arc<Diff>> {
        self.drafts.diff_of(self.example()?)
    }

    /// The change whose diff is shown: the row's own, or the first of a group.
    fn example(&self) -> Option<ChangeId> {
        match self.item? {
            Item::Heading(Heading::Edit(first)) => Some(first),
            item => item.change(),
        }
    }

    pub fn current(&self) -> Option<&Row> {
        self.rows.get(self.scroll.cursor())
    }

    /// Folds or unfolds the row under the cursor, if it can be.
    pub fn toggle_fold(&mut self) {
        let row = self.current().filter(|row| row.open.is_some());
        if let Some(spot) = row.and_then(|row| row.spot.clone())
            && !self.view.toggled.remove(&spot)
        {
            self.view.toggled.insert(spot);
        }
    }

    /// Reveals the secret under the cursor, or hides it again. Returns false if there is none.
    pub fn toggle_secret(&mut self) -> bool {
        let secret = self.current().filter(|row| row.is_secret).and_then(|row| row.spot.clone());
        let was_revealed = self.revealed.take().is_some();
        self.revealed = secret.filter(|_| !was_revealed).map(|spot| spot.path);
        was_revealed || self.revealed.is_some()
    }

    pub fn hide_secret(&mut self) {
        self.revealed = None;
    }

    /// Moves to the next row in `direction` that is `wanted`, and returns whether there is one.
    pub fn seek(&mut self, direction: Direction, wanted: impl Fn(&Row) -> bool) -> bool {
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
    pub fn seek_change(&mut self, direction: Direction) {
        self.seek(direction, |row| {
            row.edit.is_some_and(|edit| edit != Edit::Same) && row.open != Some(true)
        });
    }

    /// The lines above the diff, or all lines of a row that has no diff. They are cheap, so they
    /// are made for each refresh.
    fn heading(&self, analysis: &Analysis, tree: &Tree, node: RowId) -> Vec<Line> {
        let row = OutlineRow { label_start: 0, ..OutlineRow::new(analysis, &tree.outline, node) };
        let mut lines = vec![row.label().emboldened()];
        match (tree.outline[node].item, self.diff()) {
            (Item::Leaf(Leaf::Change(id)) | Item::Heading(Heading::Edit(id)), Some(_)) => {
                if tree.outline.has_children(node) {
                    let address = analysis.plan()[id].address.as_str();
                    lines.push(Line::of("such as ", Tone::Muted).with(address, Tone::Plain));
                }
                lines.extend(render::change_heading(analysis, id));
                lines.push(Line::default());
            }
            (Item::Leaf(Leaf::Change(_)) | Item::Heading(Heading::Edit(_)), None) => {
                lines.push(Line::of("comparing…", Tone::Muted))
            }
            (Item::Leaf(Leaf::Problem(id) | Leaf::ProblemInPlace(id)), _) => {
                let problem = analysis.findings.problem(id);
                lines = vec![render::problem_title(problem).emboldened()];
                if problem.times > 1 {
                    lines.push(Line::of(&format!("printed {} times", problem.times), Tone::Muted));
                }
                lines.push(Line::default());
                lines.extend(render::problem_unwrapped(problem));
            }
            _ => lines.extend(render::summary(analysis, &tree.outline, node, self.view.width)),
        }
        lines
    }
}

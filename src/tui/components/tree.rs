//! The tree on screen: an outline, with the rows that are unfolded and the cursor.

use std::collections::HashMap;

use super::row_key::RowKey;
use super::scroll::Scroll;
use crate::analysis::{
    Analysis, GroupHeading, Outline, OutlineRow, OutlineSection, RowId, RowKind,
};
use crate::plan::{ChangeId, ChangeKey, Plan};
use crate::tui::input::{Direction, Motion};

/// Fewer rows than this say too little, so one more level is unfolded even if it does not fit.
const TOO_FEW_ROWS: usize = 4;

/// An outline as the user is browsing it.
#[derive(Default)]
pub struct Tree {
    pub outline: Outline,
    /// For each row of the outline, whether it is unfolded.
    open: Vec<bool>,
    /// The rows that no folded row hides. `scroll` counts these.
    rows: Vec<RowId>,
    pub scroll: Scroll,
}

/// Whether each branch is unfolded, in terms that hold for another outline.
pub type Folds = HashMap<RowKey, bool>;

/// The place of the cursor, in terms that hold for another outline.
pub struct Cursor {
    row: RowKey,
    /// Whether the row is a change or a diagnostic.
    is_leaf: bool,
    /// The row's change, or else the first change after it.
    change: Option<ChangeKey>,
}

/// All that a reload keeps of a tree.
pub struct TreeState {
    folds: Folds,
    cursor: Option<Cursor>,
    scroll: Scroll,
}

impl Tree {
    /// Unfolds as many levels as fit in `height`. Sections such as Outputs stay folded, unless
    /// there is nothing else to see.
    pub fn new(outline: Outline, height: usize) -> Self {
        let in_section = |id| outline.ancestors(id).any(|above| is_secondary(outline[above].kind));
        let is_main =
            |(id, row): (RowId, &OutlineRow)| row.kind.change().is_some() && !in_section(id);
        let sections_open = !outline.rows().any(is_main);
        let mut per_depth: Vec<usize> = Vec::new();
        for (_, row) in outline.rows().filter(|(id, _)| sections_open || !in_section(*id)) {
            per_depth.resize(per_depth.len().max(row.depth + 1), 0);
            per_depth[row.depth] += 1;
        }
        let has_overview =
            outline.rows().next().is_some_and(|(_, row)| row.kind == RowKind::Overview);
        let mut shown = 0;
        let fits = |count: &&usize| {
            let too_few = shown < TOO_FEW_ROWS + usize::from(has_overview);
            shown += *count;
            too_few || shown <= height
        };
        let levels = per_depth.iter().take_while(fits).count();
        let opens = |(_, row): (RowId, &OutlineRow)| {
            !matches!(
                row.kind,
                RowKind::Group(
                    GroupHeading::Edit(_)
                        | GroupHeading::Cause(_)
                        | GroupHeading::Access(..)
                        | GroupHeading::NoAccess
                )
            ) && row.depth + 1 < levels
                && (sections_open || !is_secondary(row.kind))
        };
        let open = outline.rows().map(opens).collect();
        let mut tree = Self { open, outline, ..Self::default() };
        tree.scroll.set_height(height);
        tree.list_rows();
        tree
    }

    /// The row under the cursor. `None` if the tree is empty.
    pub fn current(&self) -> Option<RowId> {
        self.rows.get(self.scroll.cursor()).copied()
    }

    pub fn current_kind(&self) -> Option<RowKind> {
        self.current().map(|row| self.outline[row].kind)
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The rows that are in the window.
    pub fn visible(&self) -> &[RowId] {
        &self.rows[self.scroll.window()]
    }

    pub fn is_open(&self, row: RowId) -> bool {
        self.open[row.index()] && self.outline.has_children(row)
    }

    pub fn set_open(&mut self, row: RowId, open: bool) {
        self.open[row.index()] = open;
        self.list_rows();
    }

    pub fn set_all_open(&mut self, open: bool) {
        let current = self.current();
        self.open.fill(open);
        self.list_rows();
        if let Some(row) = current {
            self.go_near(row);
        }
    }

    /// Puts the cursor on `row`, unfolding the rows that hide it.
    pub fn reveal(&mut self, row: RowId) {
        if self.rows.binary_search(&row).is_err() {
            for above in self.outline.ancestors(row) {
                self.open[above.index()] = true;
            }
            self.list_rows();
        }
        self.go_near(row);
    }

    /// Puts the cursor on `row`, or on the folded row that hides it.
    pub fn go_near(&mut self, row: RowId) {
        self.scroll.go_to(self.rows.partition_point(|shown| *shown <= row).saturating_sub(1));
    }

    pub fn go_to_parent(&mut self) {
        if let Some(parent) = self.current().and_then(|row| self.outline[row].parent) {
            self.go_near(parent);
        }
    }

    /// Puts the cursor on the first row that is `wanted`, if there is one.
    pub fn reveal_first(&mut self, wanted: impl Fn(RowKind) -> bool) {
        if let Some(row) = self.find(wanted) {
            self.reveal(row);
        }
    }

    /// Moves the cursor past the current row and all rows below it, unless those are the last.
    pub fn step_over(&mut self) {
        if let Some(next) = self.current().and_then(|row| self.outline.after_subtree(row)) {
            self.go_near(next);
        }
    }

    /// The nearest leaf in `direction` that is `wanted`. The search wraps around the end.
    pub fn seek(
        &self,
        direction: Direction,
        wanted: impl Fn(&OutlineRow) -> bool,
    ) -> Option<RowId> {
        let from = self.current()?;
        let is_wanted = |row: &OutlineRow| matches!(row.kind, RowKind::Leaf(_)) && wanted(row);
        let hits = || self.outline.rows().filter(|(_, row)| is_wanted(row)).map(|(id, _)| id);
        match direction {
            Direction::Forward => hits().find(|id| *id > from).or_else(|| hits().next()),
            Direction::Backward => hits().rfind(|id| *id < from).or_else(|| hits().next_back()),
        }
    }

    pub fn find(&self, wanted: impl Fn(RowKind) -> bool) -> Option<RowId> {
        self.outline.rows().find(|(_, row)| wanted(row.kind)).map(|(id, _)| id)
    }

    /// The first row of the change `id`, which may be that of its rename.
    pub fn row_of(&self, id: ChangeId) -> Option<RowId> {
        self.outline
            .rows()
            .find(|(_, row)| row.changes().any(|each| each == id))
            .map(|(row, _)| row)
    }

    pub fn reveal_change(&mut self, id: ChangeId) {
        if let Some(row) = self.row_of(id) {
            self.reveal(row);
        }
    }

    pub fn folds(&self, analysis: &Analysis) -> Folds {
        self.branches(analysis).map(|(row, key)| (key, self.open[row.index()])).collect()
    }

    /// Folds or unfolds each branch that `folds` knows. The others stay as they are.
    pub fn restore_folds(&mut self, analysis: &Analysis, folds: &Folds) {
        if folds.is_empty() {
            return;
        }
        let known = self.branches(analysis).filter_map(|(row, key)| Some((row, *folds.get(&key)?)));
        for (row, open) in known.collect::<Vec<_>>() {
            self.open[row.index()] = open;
        }
        self.list_rows();
    }

    pub fn cursor(&self, analysis: &Analysis) -> Option<Cursor> {
        let row = self.current()?;
        Some(Cursor {
            row: RowKey::new(analysis, &self.outline, row),
            is_leaf: matches!(self.outline[row].kind, RowKind::Leaf(_)),
            change: self.outline.first_change_from(row).map(|id| analysis.plan.change_key(id)),
        })
    }

    /// Goes to the change of `cursor`, or to the next one that the tree has. If the cursor was on a
    /// leaf and `may_unfold` is set, the change is revealed. Otherwise the folds stay.
    pub fn go_to_change(&mut self, plan: &Plan, cursor: &Cursor, may_unfold: bool) {
        if cursor.row.is_overview() {
            return self.scroll.go_to(0);
        }
        let Some(id) = cursor.change.as_ref().and_then(|key| plan.position_of(key)) else { return };
        match self.row_of(id).or_else(|| self.find(|kind| kind.change() > Some(id))) {
            Some(row) if cursor.is_leaf && may_unfold => self.reveal(row),
            Some(row) => self.go_near(row),
            None => self.scroll.move_cursor(Motion::Last),
        }
    }

    pub fn state(&self, analysis: &Analysis) -> TreeState {
        TreeState {
            folds: self.folds(analysis),
            cursor: self.cursor(analysis),
            scroll: self.scroll,
        }
    }

    /// Restores the folds, and puts the cursor on the same row at the same height on the screen. If
    /// that row is gone, it goes to the next change, or failing that keeps its number.
    pub fn restore(
        &mut self,
        analysis: &Analysis,
        TreeState { folds, cursor, scroll }: &TreeState,
    ) {
        self.restore_folds(analysis, folds);
        self.scroll.go_to(scroll.cursor());
        let Some(cursor) = cursor else { return };
        let is_same = |row: &RowId| RowKey::new(analysis, &self.outline, *row) == cursor.row;
        // A change is found faster by its key, which also tells a deposed object from a current
        // one.
        let others = self.outline.rows().filter(|(_, row)| row.kind.change().is_none());
        let same = others.map(|(id, _)| id).find(is_same);
        match same {
            Some(row) => self.reveal(row),
            None => self.go_to_change(&analysis.plan, cursor, true),
        }
        self.scroll.set_cursor_offset(scroll.cursor() - scroll.window().start);
    }

    fn branches(&self, analysis: &Analysis) -> impl Iterator<Item = (RowId, RowKey)> {
        let branches = self.outline.rows().filter(|(id, _)| self.outline.has_children(*id));
        branches.map(|(id, _)| (id, RowKey::new(analysis, &self.outline, id)))
    }

    fn list_rows(&mut self) {
        let next = |row: &RowId| match self.open[row.index()] {
            true => self.outline.next(*row),
            false => self.outline.after_subtree(*row),
        };
        self.rows = std::iter::successors(self.outline.first(), next).collect();
        self.scroll.set_length(self.rows.len());
    }
}

/// Whether `kind` is a section that is of less interest than the changes, such as Outputs.
fn is_secondary(kind: RowKind) -> bool {
    matches!(kind, RowKind::Section(_, section) if section != OutlineSection::NotRecreated)
}

//! The pane beside the tree: the diff of a change, a diagnostic, or a summary of a branch.

use super::keys::Direction;
use super::scroll::Scroll;
use super::tree::Tree;
use crate::analysis::{Analysis, Item, Leaf};
use crate::diff::Diff;
use crate::render::{self, Line, OutlineRow, Row, Tone, View};

#[derive(Default)]
pub struct Pane {
    item: Option<Item>,
    diff: Option<Diff>,
    pub view: View,
    /// Whether to show the text that a change was read from, in place of its diff.
    pub original: bool,
    /// Wrapped, so there is one for each line of the screen.
    pub rows: Vec<Row>,
    pub scroll: Scroll,
}

impl Pane {
    /// Brings the pane up to date with the tree's cursor.
    pub fn refresh(&mut self, analysis: &Analysis, tree: &Tree) {
        let item = tree.current_item();
        let is_new = item != self.item;
        if is_new {
            self.item = item;
            self.diff = item.and_then(Item::change).map(|id| analysis.findings.diff(id));
            self.view.toggled.clear();
        }
        let rows =
            tree.current().map(|node| self.content(analysis, tree, node)).unwrap_or_default();
        self.rows = rows.into_iter().flat_map(|row| wrap(row, self.view.width)).collect();
        self.scroll.set_length(self.rows.len());
        if is_new {
            self.scroll.go_to(0);
        }
    }

    pub fn current(&self) -> Option<&Row> {
        self.rows.get(self.scroll.cursor())
    }

    /// Folds or unfolds the row under the cursor. `None` does whichever it can.
    pub fn set_open(&mut self, open: Option<bool>) -> bool {
        let row = self.current().filter(|row| row.open.is_some() && row.open != open);
        let Some(spot) = row.and_then(|row| row.spot.clone()) else { return false };
        if !self.view.toggled.remove(&spot) {
            self.view.toggled.insert(spot);
        }
        true
    }

    /// Moves to the next row in that direction that is `wanted`, if there is one.
    pub fn seek(&mut self, direction: Direction, wanted: impl Fn(&Row) -> bool) -> bool {
        let (above, below) = self.rows.split_at(self.scroll.cursor().min(self.rows.len()));
        let found = match direction {
            Direction::Forward => {
                below.iter().skip(1).position(wanted).map(|n| above.len() + 1 + n)
            }
            Direction::Backward => above.iter().rposition(wanted),
        };
        found.inspect(|row| self.scroll.go_to(*row)).is_some()
    }

    fn content(&self, analysis: &Analysis, tree: &Tree, node: usize) -> Vec<Row> {
        let row = OutlineRow { label_start: 0, ..OutlineRow::new(analysis, &tree.outline, node) };
        let mut lines = vec![row.label().emboldened()];
        let mut attributes = Vec::new();
        match (tree.outline[node].item, &self.diff) {
            (Item::Leaf(Leaf::Change(id)), Some(diff)) => {
                lines.extend(render::change_heading(analysis, id, diff));
                lines.push(Line::default());
                let original = analysis.plan()[id].body.original().filter(|_| self.original);
                attributes = match original.map(|text| analysis.findings.secrets.mask(text)) {
                    Some(text) => {
                        Line::each_of(text.trim_end(), Tone::Plain).map(Row::from).collect()
                    }
                    None => render::diff(diff, &self.view),
                };
            }
            (Item::Leaf(Leaf::Problem(id) | Leaf::ProblemInPlace(id)), _) => {
                let problem = analysis.findings.problem(id);
                lines = vec![render::problem_title(problem).emboldened()];
                let times = format!("printed {} times", problem.times);
                lines.extend((problem.times > 1).then(|| Line::of(&times, Tone::Muted)));
                lines.push(Line::default());
                lines.extend(render::problem(problem));
            }
            _ => lines.extend(render::summary(analysis, &tree.outline, node, self.view.width)),
        }
        lines.into_iter().map(Row::from).chain(attributes).collect()
    }
}

fn wrap(mut row: Row, width: usize) -> impl Iterator<Item = Row> {
    let lines = std::mem::take(&mut row.line).wrapped(width.max(8), row.hang);
    let part = move |(n, line)| Row { line, changed: row.changed && n == 0, ..row.clone() };
    lines.into_iter().enumerate().map(part)
}

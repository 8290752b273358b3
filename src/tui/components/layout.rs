//! Divides the screen into areas.

use ratatui::layout::{Constraint::*, Layout, Rect, Size};

/// From this width on, the panes are side by side. Below it they are stacked.
const SIDE_BY_SIDE: u16 = 110;

/// Side by side, the tree is as wide as its rows. It has room for the tabs at least, and leaves the
/// diff this many columns, or a third of the screen.
const MIN_TREE_WIDTH: u16 = 48;
const MIN_DIFF_WIDTH: u16 = 56;

/// The pane that keys act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Tree,
    Diff,
}

/// The rectangle of each part of the screen.
#[derive(Clone, Copy, Default)]
pub struct Areas {
    pub header: Rect,
    pub banner: Rect,
    pub top_rule: Rect,
    pub body: Rect,
    pub tree: Rect,
    /// The line between the panes: a column or a row.
    pub divider: Rect,
    pub diff: Rect,
    pub bottom_rule: Rect,
    pub footer: Rect,
}

impl Areas {
    /// Lays out a screen of `size`. When the panes are stacked, the diff gets the height that the
    /// `tree` leaves, and side by side the width.
    pub fn new(size: Size, has_banner: bool, zoomed: Option<Focus>, tree: Size) -> Self {
        let rows = [Length(1), Length(has_banner.into()), Length(1), Fill(1), Length(1), Length(1)];
        let [header, banner, top_rule, body, bottom_rule, footer] =
            Layout::vertical(rows).areas(size.into());
        let [tree, divider, diff] = match zoomed {
            Some(Focus::Tree) => [body, Rect::ZERO, Rect::ZERO],
            Some(Focus::Diff) => [Rect::ZERO, Rect::ZERO, body],
            None if size.width >= SIDE_BY_SIDE => {
                let most = size.width - MIN_DIFF_WIDTH.max(size.width / 3) - 1;
                let width = tree.width.max(size.width / 5 * 2).clamp(MIN_TREE_WIDTH, most);
                Layout::horizontal([Length(width), Length(1), Fill(1)]).areas(body)
            }
            None => {
                let height = (body.height * 9 / 20).min(tree.height.max(1));
                Layout::vertical([Length(height), Length(1), Fill(1)]).areas(body)
            }
        };
        Self { header, banner, top_rule, body, tree, divider, diff, bottom_rule, footer }
    }
}

/// The width for text in `area`. One column on the left holds the cursor's bar, and one on the
/// right stays free.
pub fn inner_width(area: Rect) -> usize {
    area.width.saturating_sub(2).into()
}

/// Takes the last `rows` rows of `body` and a rule above them for a panel. Returns what is left, the
/// rule and the panel.
pub fn with_panel(body: Rect, rows: usize) -> [Rect; 3] {
    let rule = u16::from(rows > 0).min(body.height);
    let rows = rows.min((body.height - rule).into()) as u16;
    Layout::vertical([Fill(1), Length(rule), Length(rows)]).areas(body)
}

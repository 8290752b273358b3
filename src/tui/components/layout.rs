//! Divides the screen into areas.

use ratatui::layout::{Constraint::*, Layout, Rect, Size};

/// From this width on, the panes are side by side. Below it they are stacked.
const SIDE_BY_SIDE: u16 = 110;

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
    /// `tree_rows` leave.
    pub fn new(size: Size, has_banner: bool, zoomed: Option<Focus>, tree_rows: usize) -> Self {
        let rows = [Length(1), Length(has_banner.into()), Length(1), Fill(1), Length(1), Length(1)];
        let [header, banner, top_rule, body, bottom_rule, footer] =
            Layout::vertical(rows).areas(size.into());
        let [tree, divider, diff] = match zoomed {
            Some(Focus::Tree) => [body, Rect::ZERO, Rect::ZERO],
            Some(Focus::Diff) => [Rect::ZERO, Rect::ZERO, body],
            None if size.width >= SIDE_BY_SIDE => {
                // The tree gets a little under half, within limits that suit an address.
                let width = (size.width / 9 * 4).clamp(52, 84);
                Layout::horizontal([Length(width), Length(1), Fill(1)]).areas(body)
            }
            None => {
                let height = usize::from(body.height / 2).min(tree_rows.max(1)) as u16;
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

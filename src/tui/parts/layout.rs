//! Where each part of the screen goes.

use ratatui::layout::{Constraint::*, Layout, Rect, Size};

/// In fewer columns the panes stack.
const SIDE_BY_SIDE: u16 = 110;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Tree,
    Diff,
}

#[derive(Clone, Copy, Default)]
pub struct Areas {
    pub header: Rect,
    pub banner: Rect,
    pub top_rule: Rect,
    pub body: Rect,
    pub tree: Rect,
    /// Between the panes: a column or a row.
    pub divider: Rect,
    pub diff: Rect,
    pub bottom_rule: Rect,
    pub footer: Rect,
}

impl Areas {
    /// When the panes stack, the diff gets what the `tree_rows` leave over.
    pub fn new(size: Size, has_banner: bool, zoomed: Option<Focus>, tree_rows: usize) -> Self {
        let rows = [Length(1), Length(has_banner.into()), Length(1), Fill(1), Length(1), Length(1)];
        let [header, banner, top_rule, body, bottom_rule, footer] =
            Layout::vertical(rows).areas(size.into());
        let [tree, divider, diff] = match zoomed {
            Some(Focus::Tree) => [body, Rect::ZERO, Rect::ZERO],
            Some(Focus::Diff) => [Rect::ZERO, Rect::ZERO, body],
            None if size.width >= SIDE_BY_SIDE => {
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

/// One column on the left holds the cursor's bar, and one on the right stays free.
pub fn inner_width(area: Rect) -> usize {
    area.width.saturating_sub(2).into()
}

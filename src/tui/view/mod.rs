//! Draws the explorer's state. Only the visible rows are rendered.

mod ascii;
mod footer;
mod header;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style as CellStyle};

use self::footer::footer;
use self::header::{caption, header};
use super::components::layout::{Focus, inner_width};
use super::components::progress_list;
use super::components::scroll::Scroll;
use super::explorer::Explorer;
use crate::render::{self, Line, RowRenderer, Tone};

pub fn draw(explorer: &Explorer, frame: &mut Frame) {
    let areas = explorer.areas;
    let mut canvas = Canvas { buffer: frame.buffer_mut(), explorer };
    canvas.put(areas.header, 0, header(explorer, inner_width(areas.header)));
    canvas.put(areas.banner, 0, explorer.banner.clone());
    canvas.rule(areas.top_rule);
    canvas.rule(areas.bottom_rule);
    if let Some(dialog) = explorer.mode.dialog() {
        canvas.caption(areas.top_rule, Line::styled(&dialog.title(), Tone::Plain.bold()));
        for (row, line) in dialog.lines[dialog.scroll.window()].iter().enumerate() {
            canvas.put(areas.body, row, line.clone());
        }
        canvas.more_below(areas.body, dialog.scroll);
    } else if let Some((list, applier)) =
        explorer.progress_list.as_ref().zip(explorer.model.applier.as_ref())
    {
        canvas.caption(areas.top_rule, progress_list::status(&applier.progress));
        let lines = list.lines(
            explorer.loaded().plan(),
            &applier.progress,
            applier.driver.engine_name(),
            inner_width(areas.body),
        );
        lines.into_iter().enumerate().for_each(|(row, line)| canvas.put(areas.body, row, line));
        canvas.more_below(areas.body, list.scroll);
    } else {
        canvas.divider();
        canvas.caption(
            areas.top_rule,
            caption(explorer, inner_width(areas.top_rule).saturating_sub(2)),
        );
        canvas.tree();
        canvas.pane();
    }
    let footer = footer(explorer, inner_width(areas.footer));
    canvas.put(areas.footer, 0, footer.line);
    if explorer.settings.ascii {
        ascii::restrict(canvas.buffer);
    }
    if let Some(column) = footer.cursor.filter(|_| !areas.footer.is_empty()) {
        frame.set_cursor_position(Position::new(1 + column as u16, areas.footer.y));
    }
}

/// The frame's buffer, with methods that draw each part of the screen.
struct Canvas<'a> {
    buffer: &'a mut Buffer,
    explorer: &'a Explorer,
}

impl Canvas<'_> {
    /// Draws `line` on one row of `area`, after a margin of one column.
    fn put(&mut self, area: Rect, row: usize, line: Line) {
        if row < area.height.into() {
            self.put_at(
                Position::new(area.x + 1, area.y + row as u16),
                &line.truncated(inner_width(area)),
            );
        }
    }

    fn put_at(&mut self, mut at: Position, line: &Line) {
        for span in line.spans() {
            if self.buffer.area.contains(at) {
                let style = CellStyle::from(self.explorer.settings.theme.style(span.style));
                let start = at.x;
                (at.x, _) = self.buffer.set_stringn(start, at.y, &span.text, usize::MAX, style);
                // A rule may lie beneath, and ratatui adds to a cell's modifiers.
                for x in start..at.x {
                    self.buffer[(x, at.y)].modifier = style.add_modifier;
                }
            }
        }
    }

    fn rule(&mut self, area: Rect) {
        if !area.is_empty() {
            self.put_at(
                area.as_position(),
                &Line::styled(&"─".repeat(area.width.into()), Tone::Muted),
            );
        }
    }

    fn caption(&mut self, rule: Rect, text: Line) {
        if !text.is_empty() {
            self.put(rule, 0, Line::spaces(1).then(text).with(" ", Tone::Plain));
        }
    }

    fn divider(&mut self) {
        let areas = self.explorer.areas;
        if areas.divider.width != 1 || areas.top_rule.is_empty() || areas.bottom_rule.is_empty() {
            self.rule(areas.divider);
            return;
        }
        for y in areas.top_rule.y..=areas.bottom_rule.y {
            let piece = match y {
                _ if y == areas.top_rule.y => "┬",
                _ if y == areas.bottom_rule.y => "┴",
                _ => "│",
            };
            self.put_at(Position::new(areas.divider.x, y), &Line::styled(piece, Tone::Muted));
        }
    }

    /// Says how many rows are out of sight, on the rule below `area`.
    fn more_below(&mut self, area: Rect, scroll: Scroll) {
        let text = Line::styled(&format!(" ↓ {} more ", scroll.rows_below()), Tone::Muted);
        let x = area.right().checked_sub(text.width() as u16 + 1);
        if let Some(x) = x.filter(|_| scroll.rows_below() > 0 && !area.is_empty()) {
            self.put_at(Position::new(x, area.bottom()), &text);
        }
    }

    fn tree(&mut self) {
        let Explorer { tree, filter, areas, focus, .. } = self.explorer;
        let loaded = self.explorer.loaded();
        if tree.current().is_none() {
            let why = if filter.pending {
                "Searching…"
            } else if filter.is_active() {
                "Nothing matches."
            } else {
                render::nothing_planned(loaded.plan())
            };
            self.put(areas.tree, 0, Line::spaces(2).with(why, Tone::Muted));
        }
        for (y, &row) in tree.visible().iter().enumerate() {
            let (open, highlighter) = (tree.is_open(row), Some(&filter.selection.highlighter));
            let drawn =
                RowRenderer { open, highlighter, ..RowRenderer::new(loaded, &tree.outline, row) };
            self.put(areas.tree, y, drawn.fitted(tree.outline[row].depth, inner_width(areas.tree)));
            if tree.current() == Some(row) {
                self.cursor(areas.tree, y, *focus == Focus::Tree);
            }
        }
        self.more_below(areas.tree, tree.scroll);
    }

    fn pane(&mut self) {
        let Explorer { pane, areas, focus, .. } = self.explorer;
        for (row, at) in pane.scroll.window().enumerate() {
            self.put(areas.diff, row, pane.rows[at].line.clone());
            if at == pane.scroll.cursor() && *focus == Focus::Diff {
                self.cursor(areas.diff, row, false);
            }
        }
        self.more_below(areas.diff, pane.scroll);
    }

    /// Draws the cursor: the whole row in reverse, or just a bar beside it, which leaves the row's
    /// colours alone.
    fn cursor(&mut self, area: Rect, row: usize, whole_row: bool) {
        let Some(row) = area.rows().nth(row) else { return };
        if whole_row {
            let reversed = CellStyle::new().fg(Color::Reset).add_modifier(Modifier::REVERSED);
            self.buffer.set_style(row, reversed.remove_modifier(Modifier::DIM));
        } else {
            self.put_at(row.as_position(), &Line::styled("▌", Tone::Accent));
        }
    }
}

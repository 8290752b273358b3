//! Draws the explorer's state. Only the visible rows are rendered.

mod ascii;
mod caption;
mod confirmation;
mod footer;
mod header;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style as CellStyle};
use ratatui::widgets::{Clear, Widget};

use self::caption::caption;
use self::footer::footer;
use self::header::header;
use super::components::dialog::Dialog;
use super::components::layout::{Focus, inner_width, with_panel};
use super::components::progress_list;
use super::components::scroll::Scroll;
use super::components::tabs::Tabs;
use super::explorer::{Explorer, Mode};
use crate::plan::ChangeId;
use crate::render::{self, Line, RowRenderer, Tone};

/// The columns that `↓ 1234 more` takes on a rule.
const MORE_WIDTH: usize = 16;

pub fn draw(explorer: &Explorer, frame: &mut Frame) {
    let areas = explorer.areas;
    let mut canvas = Canvas { buffer: frame.buffer_mut(), explorer };
    canvas.put(areas.header, 0, header(explorer, inner_width(areas.header)));
    canvas.put(areas.banner, 0, explorer.banner.clone());
    canvas.rule(areas.top_rule);
    canvas.rule(areas.bottom_rule);
    if let Some(dialog) = explorer.mode.dialog() {
        canvas.dialog(dialog);
    } else if let Some((list, applier)) =
        explorer.progress_list.as_ref().zip(explorer.model.applier.as_ref())
    {
        canvas.put(areas.top_rule, 0, spaced(progress_list::status(&applier.progress)));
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
        let caption = spaced(caption(explorer, inner_width(areas.bottom_rule).saturating_sub(2)));
        let is_in_the_way = |area: Rect| {
            area.bottom() == areas.bottom_rule.y
                && caption.width() + MORE_WIDTH > area.right().into()
        };
        for (area, scroll) in
            [(areas.tree, explorer.tree.scroll), (areas.diff, explorer.pane.scroll)]
        {
            if !is_in_the_way(area) {
                canvas.more_below(area, scroll);
            }
        }
        canvas.put(areas.bottom_rule, 0, caption);
        canvas.tree();
        canvas.pane();
    }
    if let Mode::Confirm(pending) = &explorer.mode {
        canvas.confirmation(&pending.dangerous);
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

    /// Clears the last `rows` rows of the body, and draws a rule with `title` above them.
    fn panel(&mut self, rows: usize, title: Line) -> Rect {
        let [_, rule, panel] = with_panel(self.explorer.areas.body, rows);
        Clear.render(rule.union(panel), self.buffer);
        self.rule(rule);
        self.rule(self.explorer.areas.bottom_rule);
        self.put(rule, 0, title);
        panel
    }

    fn dialog(&mut self, dialog: &Dialog) {
        let Explorer { areas, settings, .. } = self.explorer;
        let [text, ..] = with_panel(areas.body, dialog.menu.len());
        self.put(areas.top_rule, 0, title(&dialog.title(), dialog.is_in_rows));
        for (row, at) in dialog.scroll.window().enumerate() {
            self.put(text, row, dialog.rows[at].line.clone());
            if at == dialog.scroll.cursor() && dialog.is_in_rows {
                self.cursor(text, row, true);
            }
        }
        if !dialog.menu.is_empty() {
            let menu = self.panel(dialog.menu.len(), title("What next", !dialog.is_in_rows));
            for (row, line) in dialog.menu.lines(&settings.keymap, inner_width(menu)).enumerate() {
                self.put(menu, row, line);
            }
            self.cursor(menu, dialog.menu.cursor(), !dialog.is_in_rows);
        }
        self.more_below(text, dialog.scroll);
    }

    fn confirmation(&mut self, dangerous: &[ChangeId]) {
        let body = self.explorer.areas.body;
        let (width, height) = (inner_width(body), body.height.saturating_sub(1).into());
        let lines = confirmation::lines(self.explorer.loaded(), dangerous, width, height);
        if !lines.is_empty() {
            let panel =
                self.panel(lines.len(), Line::styled(" This approves ", Tone::Warning.bold()));
            lines.into_iter().enumerate().for_each(|(row, line)| self.put(panel, row, line));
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
        let tabs = Tabs::new(filter.group_by, inner_width(areas.tree));
        self.put(rule_above(areas.tree), 0, tabs.line(*focus == Focus::Tree));
    }

    fn pane(&mut self) {
        let Explorer { pane, areas, focus, .. } = self.explorer;
        for (row, at) in pane.scroll.window().enumerate() {
            self.put(areas.diff, row, pane.rows[at].line.clone());
            if at == pane.scroll.cursor() && *focus == Focus::Diff {
                self.cursor(areas.diff, row, pane.is_list());
            }
        }
        if !pane.title.is_empty() {
            // Where the panes are stacked, the rule also says how many rows of the tree are below.
            let is_shared = areas.divider.width > 1 && self.explorer.tree.scroll.rows_below() > 0;
            let room =
                inner_width(areas.diff).saturating_sub(if is_shared { MORE_WIDTH } else { 2 });
            let name = pane.title.clone().truncated_middle(room).to_string();
            self.put(rule_above(areas.diff), 0, title(&name, *focus == Focus::Diff));
        }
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

/// The title of a pane or a dialog, for its rule.
fn title(text: &str, has_focus: bool) -> Line {
    Line::styled(&format!(" {text} "), if has_focus { Tone::Focus } else { Tone::Plain }.bold())
}

/// `text` with a space on each side, which sets it off from a rule.
fn spaced(text: Line) -> Line {
    if text.is_empty() { text } else { Line::spaces(1).then(text).with(" ", Tone::Plain) }
}

fn rule_above(area: Rect) -> Rect {
    Rect { y: area.y.saturating_sub(1), height: area.height.min(1), ..area }
}

//! A dialog, which covers both panes: the help, the export, the prompt before an apply, or the
//! output of `plan` and `apply`.

use ratatui::layout::Rect;

use super::apply_prompt::ApplyPrompt;
use super::export::ExportDialog;
use super::help;
use super::layout::{inner_width, with_panel};
use super::menu::Menu;
use super::scroll::Scroll;
use crate::analysis::LoadedPlan;
use crate::render::{self, Line, Link, PaneRow};
use crate::tui::input::{Keymap, Motion};

/// An open dialog, with its text wrapped to the screen.
pub struct Dialog {
    pub content: DialogContent,
    pub rows: Vec<PaneRow>,
    pub scroll: Scroll,
    pub menu: Menu,
    /// Whether the cursor is in the rows, where it can open a change, and not in the menu.
    pub is_in_rows: bool,
    /// The width that `rows` were wrapped to. `None` if they have to be made again.
    pub laid_out_for: Option<usize>,
}

pub enum DialogContent {
    Help,
    Export(ExportDialog),
    Apply(ApplyPrompt),
    /// `taken` is how many lines of the output are in `Dialog::rows`.
    Output {
        title: String,
        taken: usize,
    },
}

impl Dialog {
    pub fn new(content: DialogContent) -> Self {
        Self {
            content,
            rows: Vec::new(),
            scroll: Scroll::default(),
            menu: Menu::default(),
            is_in_rows: false,
            laid_out_for: None,
        }
    }

    pub fn title(&self) -> String {
        match &self.content {
            DialogContent::Help => "Help".to_owned(),
            DialogContent::Export(export) => export.title(),
            DialogContent::Apply(prompt) => prompt.title(),
            DialogContent::Output { title, .. } => title.clone(),
        }
    }

    /// Moves the cursor of the rows or of the menu. Without one, or by pages, the rows scroll.
    pub fn move_by(&mut self, motion: Motion) {
        match motion {
            _ if self.is_in_rows => self.scroll.move_cursor(motion),
            Motion::Rows(rows) if !self.menu.is_empty() => self.menu.move_cursor(rows),
            _ => self.scroll.move_window(motion),
        }
    }

    /// Moves the cursor between the menu and the rows, where it starts on a change.
    pub fn switch_focus(&mut self) {
        self.is_in_rows = !self.is_in_rows && !self.menu.is_empty();
        let in_sight = self.scroll.window().find(|at| self.rows[*at].link.is_some());
        if let Some(at) = in_sight.filter(|_| self.is_in_rows) {
            self.scroll.go_to(at);
        }
    }

    /// The change under the cursor, if that is in the rows.
    pub fn link(&self) -> Option<Link> {
        self.rows.get(self.scroll.cursor()).filter(|_| self.is_in_rows)?.link
    }

    /// Makes the rows and the menu for `area`. `output` is all that `plan` and `apply` have printed.
    pub fn lay_out(&mut self, loaded: &LoadedPlan, keymap: &Keymap, output: &[Line], area: Rect) {
        let (width, was_at_end) = (inner_width(area), self.scroll.rows_below() == 0);
        let is_outdated = self.laid_out_for.replace(width) != Some(width);
        if is_outdated {
            self.rows.clear();
            self.menu.set_choices(match &self.content {
                DialogContent::Export(export) => export.choices(loaded),
                DialogContent::Apply(prompt) => prompt.choices(loaded),
                DialogContent::Help | DialogContent::Output { .. } => Vec::new(),
            });
            self.is_in_rows &= !self.menu.is_empty();
        }
        self.scroll.set_height(with_panel(area, self.menu.len())[0].height.into());
        let new_rows = match &mut self.content {
            DialogContent::Output { taken, .. } => {
                let start = std::mem::replace(taken, output.len());
                output[if is_outdated { 0 } else { start }..]
                    .iter()
                    .cloned()
                    .map(PaneRow::from)
                    .collect()
            }
            _ if !is_outdated => return,
            DialogContent::Help => {
                help::lines(keymap, width).into_iter().map(PaneRow::from).collect()
            }
            DialogContent::Export(export) => export.rows(loaded),
            DialogContent::Apply(prompt) => prompt.rows(loaded),
        };
        let hanging = |row: PaneRow| PaneRow { hanging_indent: row.line.indentation() + 2, ..row };
        self.rows.extend(render::wrapped(new_rows.into_iter().map(hanging).collect(), width));
        self.scroll.set_length(self.rows.len());
        // The output follows its end, unless the user has scrolled up.
        if was_at_end && matches!(self.content, DialogContent::Output { .. }) {
            self.scroll.move_window(Motion::Last);
        }
    }
}

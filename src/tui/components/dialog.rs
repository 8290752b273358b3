//! A dialog, which covers both panes: the help or the export.

use super::export::ExportDialog;
use super::help;
use super::scroll::Scroll;
use crate::analysis::LoadedPlan;
use crate::render::Line;
use crate::tui::input::Keymap;

/// An open dialog, with its text wrapped to the screen.
pub struct Dialog {
    pub content: DialogContent,
    pub lines: Vec<Line>,
    pub scroll: Scroll,
    /// The width that `lines` were wrapped to. `None` if they have to be made again.
    pub laid_out_for: Option<usize>,
}

pub enum DialogContent {
    Help,
    Export(ExportDialog),
}

impl Dialog {
    pub fn new(content: DialogContent) -> Self {
        Self { content, lines: Vec::new(), scroll: Scroll::default(), laid_out_for: None }
    }

    pub fn title(&self) -> String {
        match &self.content {
            DialogContent::Help => "Help".to_owned(),
            DialogContent::Export(export) => export.title(),
        }
    }

    pub fn lay_out(&mut self, loaded: &LoadedPlan, keymap: &Keymap, width: usize, height: usize) {
        self.scroll.set_height(height);
        if self.laid_out_for.replace(width) == Some(width) {
            return;
        }
        let lines = match &self.content {
            DialogContent::Help => help::lines(keymap, width),
            DialogContent::Export(export) => export.lines(loaded, keymap),
        };
        self.lines = lines
            .into_iter()
            .flat_map(|line| {
                let hang = line.indentation() + 2;
                line.wrapped(width.max(8), hang)
            })
            .collect();
        self.scroll.set_length(self.lines.len());
    }
}

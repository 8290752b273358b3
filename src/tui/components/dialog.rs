//! A dialog, which covers both panes: the help, the export, the prompt before an apply, or the
//! output of `plan` and `apply`.

use ratatui::layout::Rect;

use super::apply_prompt::ApplyPrompt;
use super::export::ExportDialog;
use super::help;
use super::layout::inner_width;
use super::scroll::Scroll;
use crate::analysis::LoadedPlan;
use crate::render::Line;
use crate::tui::input::{Keymap, Motion};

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
    Apply(ApplyPrompt),
    /// `taken` is how many lines of the output are in `Dialog::lines`.
    Output {
        title: String,
        taken: usize,
    },
}

impl Dialog {
    pub fn new(content: DialogContent) -> Self {
        Self { content, lines: Vec::new(), scroll: Scroll::default(), laid_out_for: None }
    }

    pub fn title(&self) -> String {
        match &self.content {
            DialogContent::Help => "Help".to_owned(),
            DialogContent::Export(export) => export.title(),
            DialogContent::Apply(prompt) => prompt.title(),
            DialogContent::Output { title, .. } => title.clone(),
        }
    }

    /// Makes the lines for `area`. `output` is all that `plan` and `apply` have printed.
    pub fn lay_out(&mut self, loaded: &LoadedPlan, keymap: &Keymap, output: &[Line], area: Rect) {
        let (width, was_at_end) = (inner_width(area), self.scroll.rows_below() == 0);
        self.scroll.set_height(area.height.into());
        let is_outdated = self.laid_out_for.replace(width) != Some(width);
        if is_outdated {
            self.lines.clear();
        }
        let new_lines = match &mut self.content {
            DialogContent::Output { taken, .. } => {
                let start = std::mem::replace(taken, output.len());
                output[if is_outdated { 0 } else { start }..].to_vec()
            }
            _ if !is_outdated => return,
            DialogContent::Help => help::lines(keymap, width),
            DialogContent::Export(export) => export.lines(loaded, keymap),
            DialogContent::Apply(prompt) => prompt.lines(loaded, keymap),
        };
        self.lines.extend(new_lines.into_iter().flat_map(|line| {
            let hang = line.indentation() + 2;
            line.wrapped(width.max(8), hang)
        }));
        self.scroll.set_length(self.lines.len());
        // The output follows its end, unless the user has scrolled up.
        if was_at_end && matches!(self.content, DialogContent::Output { .. }) {
            self.scroll.move_window(Motion::Last);
        }
    }
}

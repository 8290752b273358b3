//! What covers the panes for a while: the help or the export.

use super::export::ExportDialog;
use super::help;
use super::scroll::Scroll;
use crate::analysis::Analysis;
use crate::render::Line;

pub struct Dialog {
    pub content: Content,
    pub lines: Vec<Line>,
    pub scroll: Scroll,
}

pub enum Content {
    Help,
    Export(ExportDialog),
}

impl Dialog {
    pub fn new(content: Content) -> Self {
        Self { content, lines: Vec::new(), scroll: Scroll::default() }
    }

    pub fn title(&self) -> &'static str {
        match self.content {
            Content::Help => "Help",
            Content::Export(_) => "Export",
        }
    }

    pub fn lay_out(&mut self, analysis: &Analysis, width: usize, height: usize) {
        let lines = match &self.content {
            Content::Help => help::lines(width),
            Content::Export(export) => export.lines(analysis, width),
        };
        self.lines = lines.into_iter().flat_map(|line| line.wrapped(width.max(8), 2)).collect();
        self.scroll.set_length(self.lines.len());
        self.scroll.set_height(height);
    }
}

//! Works out the banner, the areas and their contents before a frame is drawn.

use ratatui::layout::Size;

use super::Explorer;
use crate::analysis::{RowId, RowKind};
use crate::render::{Line, RowRenderer, Tone};
use crate::tui::components::layout::{Areas, Focus, inner_width};
use crate::tui::components::progress_list;
use crate::tui::input::KeyCommand;

/// The width to which a plan's own error is cut when the banner has more to say.
const SHORT_ERROR_WIDTH: usize = 40;

/// While the overview lists causes, the tree leaves it this many columns if it can.
const OVERVIEW_WIDTH: u16 = 76;

impl Explorer {
    pub(super) fn update_banner(&mut self) {
        let warning = |title, detail: String| {
            Line::styled(title, Tone::Warning.bold()).with(&detail, Tone::Warning)
        };
        let changed = self.model.has_changed_on_disk.then(|| {
            let key = self.settings.keymap.names(KeyCommand::Reload).next();
            let (title, effect) = match self.model.applier {
                Some(_) => ("! The configuration has changed since this plan", "plans again"),
                None => ("! The plan has changed on disk", "reloads it"),
            };
            warning(title, key.map(|key| format!(": {key} {effect}")).unwrap_or_default())
        });
        let unsaved = self.model.save_error.as_ref();
        let unsaved = unsaved.map(|error| warning("! Marks are not saved: ", error.to_string()));
        let warnings = Line::joined(changed.into_iter().chain(unsaved), "  ");
        let room = if warnings.is_empty() { usize::MAX } else { SHORT_ERROR_WIDTH };
        let plan_error = self.plan_error.clone().unwrap_or_default().truncated(room);
        self.banner = match &self.model.applier {
            _ if self.progress_list.is_some() => Line::default(),
            Some(applier) if self.model.is_planning() => progress_list::status(&applier.progress),
            _ => Line::joined([plan_error, warnings], "  "),
        };
    }

    pub(super) fn areas_for(&self, tree_rows: usize) -> Areas {
        let lists_causes = self.tree.current_kind() == Some(RowKind::Overview)
            && self.loaded().analysis.has_source();
        let room = self.size.width.saturating_sub(if lists_causes { OVERVIEW_WIDTH } else { 0 });
        let tree = Size::new(self.tree_width.min(room), tree_rows.try_into().unwrap_or(u16::MAX));
        Areas::new(self.size, !self.banner.is_empty(), self.zoomed.then_some(self.focus), tree)
    }

    /// Widens the tree to the rows that are in sight. It never narrows as they scroll by.
    fn fit_tree(&mut self) {
        let outline = &self.tree.outline;
        let wanted = |row: &RowId| {
            RowRenderer::new(self.loaded(), outline, *row).wanted_width(outline[*row].depth)
        };
        let widest = self.tree.visible().iter().map(wanted).max().unwrap_or(0) + 2;
        self.tree_width = self.tree_width.max(widest.try_into().unwrap_or(u16::MAX));
    }

    /// Brings all that is derived from the state up to date, ready to be drawn.
    pub(super) fn lay_out(&mut self) {
        self.model.update_pull_ins(self.settings.timeout);
        self.update_banner();
        self.tree.scroll.set_height(self.areas_for(self.tree.row_count()).tree.height.into());
        self.fit_tree();
        self.areas = self.areas_for(self.tree.row_count());
        self.pane.options.width = inner_width(self.areas.diff);
        self.pane.scroll.set_height(self.areas.diff.height.into());
        if self.focus != Focus::Diff {
            self.pane.hide_secret();
        }
        self.pane.refresh(&self.model.loaded, &self.tree);
        let progress = self.model.applier.as_ref().map(|applier| &applier.progress);
        if let Some((list, progress)) = self.progress_list.as_mut().zip(progress) {
            list.lay_out(self.model.loaded.plan(), progress, self.areas.body.height.into());
        }
        if let Some(dialog) = self.mode.dialog_mut() {
            let output = progress.map_or(&[][..], |progress| &progress.output);
            dialog.lay_out(&self.model.loaded, &self.settings.keymap, output, self.areas.body);
        }
    }
}

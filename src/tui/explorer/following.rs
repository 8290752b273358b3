//! Follows a row to what it names and a change to its cause, and opens a place of the source in the editor.

use super::{Effect, Explorer};
use crate::analysis::{GroupBy, GroupHeading, LeafRow, RowKind};
use crate::cause::{self, TrailEnd};
use crate::plan::{ChangeId, Location, StackId};
use crate::render::{self, Link, PaneRow, Tone};
use crate::tui::components::layout::Focus;
use crate::tui::terminal::Place;

impl Explorer {
    /// The row of the pane under the cursor, if the pane has the focus.
    fn pane_row(&self) -> Option<&PaneRow> {
        self.pane.current().filter(|_| self.focus == Focus::Diff)
    }

    pub(super) fn go_to_cause(&mut self) {
        let link = self.pane_row().and_then(|row| row.link);
        match link.or_else(|| self.first_link(self.current_change()?)) {
            Some(link) => self.follow(link),
            None => self.say("No cause is known for this row", Tone::Plain),
        }
    }

    /// Puts the cursor on what a row of the pane or of a dialog names.
    pub(super) fn follow(&mut self, link: Link) {
        match link {
            Link::Change(id) => self.go_to_change(id),
            Link::Cause(cause) => {
                self.show_view(GroupBy::Cause);
                let analysis = &self.model.loaded.analysis;
                self.tree.reveal_first(|kind| {
                    matches!(kind, RowKind::Group(GroupHeading::Cause(each)) if analysis.cause(each) == analysis.cause(cause))
                });
            }
            Link::Diagnostic(id) => {
                self.tree.reveal_first(|kind| kind == RowKind::Leaf(LeafRow::Diagnostic(id)))
            }
            Link::View(view) => {
                self.show_view(view);
                self.tree.reveal_first(|kind| matches!(kind, RowKind::Group(_)));
            }
        }
        self.focus = Focus::Tree;
    }

    /// Another change that `id` follows from, or else its first known cause. What forces a
    /// replacement comes first.
    fn first_link(&self, id: ChangeId) -> Option<Link> {
        let analysis = &self.model.loaded.analysis;
        let causes = analysis.causes_in_stack_of(id);
        let is_known = |end: &TrailEnd| !matches!(end, TrailEnd::Cause(cause) if causes[*cause].kind == cause::CauseKind::Unknown);
        let trails = causes.explanation(id)?.trails.iter().filter(|trail| is_known(&trail.end));
        let first = trails.min_by_key(|trail| {
            (!trail.forces_replacement, matches!(trail.end, TrailEnd::Cause(_)))
        })?;
        Some(render::link(analysis, id, &first.end))
    }

    /// Puts the cursor on a change, which is added to the tree if the filter hides it.
    fn go_to_change(&mut self, id: ChangeId) {
        if self.tree.row_of(id).is_none() {
            self.filter.followed.push(id);
            self.refilter();
            self.say(
                "The filter does not match this change. It is shown until the filter changes",
                Tone::Plain,
            );
        }
        // In the cause view a change may have several rows, and that of the same cause is best.
        let outline = &self.tree.outline;
        let group = self.tree.current().and_then(|row| outline.ancestors(row).last());
        let near = group.and_then(|group| {
            outline.subtree(group).find(|row| outline[*row].kind.change() == Some(id))
        });
        if let Some(row) = near.or_else(|| self.tree.row_of(id)) {
            self.tree.reveal(row);
        }
    }

    pub(super) fn open_editor(&mut self) {
        let Some((stack, location)) = self.current_location() else {
            return self.say("This row has no place in the source", Tone::Plain);
        };
        match cause::path_of(&self.loaded().plan()[stack], &location) {
            Some(file) => self.effects.push(Effect::Edit(Place { file, line: location.line })),
            None => self.say(
                &format!(
                    "{} is not here. Name the root module with --source",
                    location.file.display()
                ),
                Tone::Warning,
            ),
        }
    }

    /// The place of the row under the cursor: an expression, a cause, or the block of a change.
    fn current_location(&self) -> Option<(StackId, Location)> {
        let analysis = &self.loaded().analysis;
        if let RowKind::Group(GroupHeading::Cause(cause)) = self.tree.current_kind()? {
            return Some((cause.stack, analysis.cause(cause).location.clone()?));
        }
        let id = *self.row_changes().first()?;
        let stack = analysis.plan.stack_of(id);
        let in_pane = self.pane_row().and_then(|row| row.location.as_ref());
        let block = || cause::location(analysis.graph(stack), &analysis.plan[id]);
        // An object whose block is gone may still have a cause in the source.
        let first_cause =
            || analysis.causes(stack).of(id).find_map(|cause| cause.location.as_ref());
        Some((stack, in_pane.or_else(block).or_else(first_cause)?.clone()))
    }
}

//! Carries out each command while the help or the export is open.

use super::{Effect, Explorer, Mode};
use crate::analysis::Printout;
use crate::render::{Tone, capitalised};
use crate::tui::input::{Action, Adjustment, Motion, OnRow};
use crate::tui::parts::dialog::{Content, Dialog};
use crate::tui::parts::export::ExportDialog;
use crate::tui::parts::marking::{Reach, Scope};

impl Explorer {
    pub(super) fn open_export(&mut self) {
        match ExportDialog::new(
            &self.model.analysis,
            self.settings.writer.clone(),
            self.settings.strategy,
        ) {
            Ok(export) => self.mode = Mode::Dialog(Dialog::new(Content::Export(export))),
            Err(why) => self.say(&capitalised(&why.to_string()), Tone::Warning),
        }
    }

    /// Brings an open export up to date with the marks, or closes it if nothing is left of it.
    pub(super) fn renew_export(&mut self) {
        if let Some(Dialog { content: Content::Export(export), laid_out_for, .. }) =
            self.mode.dialog_mut()
        {
            *laid_out_for = None;
            if export.follow_marks(&self.model.analysis).is_err() {
                self.mode = Mode::Browse;
            }
        }
    }

    /// Carries out a command in `dialog`, and returns the dialog that is open afterwards.
    pub(super) fn act_in(
        &mut self,
        mut dialog: Dialog,
        action: Action,
        confirmed: bool,
    ) -> Option<Dialog> {
        match (action, &mut dialog.content) {
            (Action::Row(OnRow::Move(motion)), _) => dialog.scroll.move_window(motion),
            (Action::Row(OnRow::Approve), _) => dialog.scroll.move_window(Motion::HalfPages(2)),
            (Action::Back | Action::Quit, _)
            | (Action::Help | Action::Row(OnRow::Enter), Content::Help) => return None,
            (Action::Reload, _) => {
                self.start_reload();
                return None;
            }
            (Action::Help, _) => return Some(Dialog::new(Content::Help)),
            (Action::Row(OnRow::Enter), Content::Export(export)) => {
                if let Some(printout) = self.printout(export) {
                    self.effects.push(Effect::Leave(Some(printout)));
                }
            }
            (Action::Copy, Content::Export(export)) => {
                if let Some(printout) = self.printout(export) {
                    self.copy(printout.text, "the export");
                }
            }
            (Action::Write, Content::Export(export)) => self.write(export),
            (Action::Adjust(adjustment), Content::Export(export)) => {
                self.adjust(export, adjustment, confirmed);
                dialog.laid_out_for = None;
            }
            _ => {}
        }
        Some(dialog)
    }

    fn adjust(&mut self, export: &mut ExportDialog, adjustment: Adjustment, confirmed: bool) {
        if adjustment == Adjustment::ApprovePulled {
            let scope = Scope {
                ids: export.unapproved(&self.model.analysis),
                reach: Reach::All,
                fuzzy: false,
            };
            self.mark(Action::Adjust(adjustment), scope.approve(&self.model.analysis), confirmed);
        }
        if let Err(why) = export.adjust(adjustment, &self.model.analysis) {
            self.say(&capitalised(&why.to_string()), Tone::Warning);
        }
    }

    fn write(&mut self, export: &ExportDialog) {
        let Some(printout) = self.printout(export) else { return };
        match export.write_file(&printout.text) {
            Ok(name) => self.say(&format!("Wrote {name}"), Tone::Plain),
            Err(error) => self.say(&format!("Not written: {error}"), Tone::Danger),
        }
    }

    /// The export to print. If it is refused, this says so in the footer.
    fn printout(&mut self, export: &ExportDialog) -> Option<Printout> {
        let printout = export.printout(&self.model.analysis).ok();
        if printout.is_none() {
            self.say("Not exported: see why at the top", Tone::Danger);
        }
        printout
    }
}

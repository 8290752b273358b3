//! What each action does while the help or the export is open.

use super::{Effect, Explorer};
use crate::render::Tone;
use crate::tui::input::{Action, Motion};
use crate::tui::parts::dialog::{Content, Dialog};
use crate::tui::parts::export::ExportDialog;
use crate::tui::parts::marking::{Reach, Scope};

impl Explorer {
    pub(super) fn open_export(&mut self) {
        match ExportDialog::new(
            &self.analysis,
            self.settings.writer.clone(),
            self.settings.strategy,
        ) {
            Ok(export) => self.dialog = Some(Dialog::new(Content::Export(export))),
            Err(why) => self.say(&why.to_string(), Tone::Warning),
        }
    }

    /// Returns the dialog that is open afterwards.
    pub(super) fn act_in(
        &mut self,
        mut dialog: Dialog,
        action: Action,
        confirmed: bool,
    ) -> Option<Dialog> {
        match (action, &mut dialog.content) {
            (Action::Move(motion), _) => dialog.scroll.move_window(motion),
            (Action::Approve, _) => dialog.scroll.move_window(Motion::HalfPages(2)),
            (Action::Back | Action::Quit, _) | (Action::Help | Action::Enter, Content::Help) => {
                return None;
            }
            (Action::Help, _) => return Some(Dialog::new(Content::Help)),
            (Action::Enter | Action::Copy | Action::Write, Content::Export(export)) => {
                self.deliver(export, action)
            }
            (_, Content::Export(export)) => {
                if action == Action::ApprovePulled {
                    let ids = export.unapproved(&self.analysis);
                    let scope = Scope { ids, reach: Reach::All, fuzzy: false };
                    self.mark(action, scope.approve(&self.analysis), confirmed);
                }
                if let Err(why) = export.adjust(action, &self.analysis) {
                    self.say(&why.to_string(), Tone::Warning);
                }
                dialog.laid_out_for = None;
            }
            (_, Content::Help) => {}
        }
        Some(dialog)
    }

    fn deliver(&mut self, export: &ExportDialog, way: Action) {
        match (export.printout(&self.analysis), way) {
            (Err(_), _) => self.say("Not exported: see why at the top", Tone::Danger),
            (Ok(printout), Action::Copy) => self.copy(printout.text, "the export"),
            (Ok(printout), Action::Write) => match export.write_file(&printout.text) {
                Ok(name) => self.say(&format!("Wrote {name}"), Tone::Plain),
                Err(error) => self.say(&format!("Not written: {error}"), Tone::Danger),
            },
            (Ok(printout), _) => self.effects.push(Effect::Leave(Some(printout))),
        }
    }
}

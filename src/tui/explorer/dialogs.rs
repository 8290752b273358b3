//! Carries out each command while a dialog is open.

use super::{Effect, Explorer, Mode};
use crate::analysis::ExportOutput;
use crate::plan::ChangeId;
use crate::render::{Tone, capitalised};
use crate::tui::components::dialog::{Dialog, DialogContent};
use crate::tui::components::export::ExportDialog;
use crate::tui::components::marking::{MarkScope, MarkTarget};
use crate::tui::input::{ExportCommand, KeyCommand, Motion, RowCommand};

/// The key that asks to approve the pull-ins: their own, or Enter in the menu.
#[derive(Clone, Copy)]
pub struct ApprovalKey {
    pressed: KeyCommand,
    /// Whether it has been pressed a second time.
    confirmed: bool,
}

impl Explorer {
    pub(super) fn open_export(&mut self) {
        match ExportDialog::new(
            &self.model.loaded,
            self.settings.exporter.clone(),
            self.settings.strategy,
        ) {
            Ok(export) => self.mode = Mode::Dialog(Dialog::new(DialogContent::Export(export))),
            Err(why) => self.say(&capitalised(&why.to_string()), Tone::Warning),
        }
    }

    /// Brings an open dialog up to date with the marks, or closes it if nothing is left of it.
    pub(super) fn renew_dialog(&mut self) {
        let mut mode = std::mem::take(&mut self.mode);
        let stays_open = mode.dialog_mut().is_none_or(|dialog| {
            dialog.laid_out_for = None;
            match &mut dialog.content {
                DialogContent::Export(export) => export.follow_marks(&self.model.loaded).is_ok(),
                DialogContent::Apply(prompt) => {
                    let stays_open = self.renew_apply_prompt(prompt, prompt.strategy);
                    prompt.has_changed = true;
                    stays_open
                }
                DialogContent::Help | DialogContent::Output { .. } => true,
            }
        });
        if stays_open {
            self.mode = mode;
        }
    }

    /// Carries out a command in `dialog`, and returns the dialog that is open afterwards.
    pub(super) fn run_in_dialog(
        &mut self,
        mut dialog: Dialog,
        pressed: KeyCommand,
        confirmed: bool,
    ) -> Option<Dialog> {
        let is_enter = pressed == KeyCommand::Row(RowCommand::Enter);
        if is_enter && dialog.is_in_rows {
            let Some(link) = dialog.link() else { return Some(dialog) };
            self.follow(link);
            return None;
        }
        let command = dialog.menu.current().filter(|_| is_enter).unwrap_or(pressed);
        let approval = ApprovalKey { pressed, confirmed };
        match (command, &mut dialog.content) {
            (KeyCommand::Row(RowCommand::Move(motion)), _) => dialog.move_by(motion),
            (KeyCommand::SwitchPane, _) => dialog.switch_focus(),
            (KeyCommand::Row(RowCommand::Approve), _) => {
                dialog.scroll.move_window(Motion::HalfPages(2))
            }
            (KeyCommand::Back | KeyCommand::Quit, _)
            | (KeyCommand::Help | KeyCommand::Row(RowCommand::Enter), DialogContent::Help)
            | (KeyCommand::Output, DialogContent::Output { .. }) => {
                return None;
            }
            (KeyCommand::Reload, _) if self.progress_list.is_none() => {
                self.start_reload();
                return None;
            }
            (KeyCommand::Help, _) => return Some(Dialog::new(DialogContent::Help)),
            (KeyCommand::Row(RowCommand::Enter), DialogContent::Export(export)) => {
                if let Some(output) = self.output(export) {
                    self.effects.push(Effect::Leave(Some(output)));
                }
            }
            (KeyCommand::Copy, DialogContent::Export(export)) => {
                if let Some(output) = self.output(export) {
                    self.copy(output.text, "the export");
                }
            }
            (KeyCommand::Write, DialogContent::Export(export)) => self.write(export),
            (KeyCommand::InExport(command), DialogContent::Export(export)) => {
                self.run_in_export(export, command, approval);
                dialog.laid_out_for = None;
            }
            (KeyCommand::Row(RowCommand::Enter), DialogContent::Apply(prompt)) => {
                self.go_to_unapproved(prompt);
                return None;
            }
            (KeyCommand::InExport(command), DialogContent::Apply(prompt)) => {
                self.run_in_apply_prompt(prompt, command, approval);
                dialog.laid_out_for = None;
            }
            _ => {}
        }
        // Once a choice is made, Enter exports. Only the format is chosen several times in a row.
        if matches!(command, KeyCommand::InExport(made) if made != ExportCommand::NextFormat)
            && !self.mode.is_confirming()
        {
            dialog.menu.go_to_first();
        }
        Some(dialog)
    }

    fn run_in_export(
        &mut self,
        export: &mut ExportDialog,
        command: ExportCommand,
        approval: ApprovalKey,
    ) {
        if command == ExportCommand::ApprovePullIns {
            self.approve_pull_ins(export.unapproved(&self.model.loaded), approval);
        }
        if let Err(why) = export.adjust(command, &self.model.loaded) {
            self.say(&capitalised(&why.to_string()), Tone::Warning);
        }
    }

    /// Approves the pull-ins `ids` that the export dialog or the apply prompt lists.
    pub(super) fn approve_pull_ins(&mut self, ids: Vec<ChangeId>, key: ApprovalKey) {
        let target = MarkTarget { cause: None, ids, scope: MarkScope::All, fuzzy: false };
        self.mark(key.pressed, target.approve(&self.model.loaded), key.confirmed);
    }

    fn write(&mut self, export: &ExportDialog) {
        let Some(output) = self.output(export) else { return };
        match export.write_file(&output.text) {
            Ok(name) => self.say(&format!("Wrote {name}"), Tone::Plain),
            Err(error) => self.say(&format!("Not written: {error}"), Tone::Danger),
        }
    }

    /// The export to print. If it is refused, this says so in the footer.
    fn output(&mut self, export: &ExportDialog) -> Option<ExportOutput> {
        let output = export.output(&self.model.loaded).ok();
        if output.is_none() {
            self.say("Not exported: see why at the top", Tone::Danger);
        }
        output
    }
}

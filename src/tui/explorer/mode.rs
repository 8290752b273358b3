//! The input mode, which decides where the next key goes.

use tui_input::Input;

use crate::plan::ChangeId;
use crate::tui::components::apply_prompt::ApplyPrompt;
use crate::tui::components::dialog::{Dialog, DialogContent};
use crate::tui::input::{Key, KeyCommand};

/// What the keyboard is doing.
#[derive(Default)]
pub enum Mode {
    /// Keys are commands on the tree or the pane.
    #[default]
    Browse,
    /// Keys edit the search line.
    Search,
    /// Keys edit a note.
    Note(NoteInput),
    /// Keys are commands on a dialog, or the answer to its prompt.
    Dialog(Dialog),
    /// A command waits for its key to be pressed again.
    Confirm(Confirmation),
}

/// The note that is being written.
pub struct NoteInput {
    /// The text before the input. It names the changes, unless they are under the cursor.
    pub prompt: String,
    pub input: Input,
    /// The changes that the note is for.
    pub ids: Vec<ChangeId>,
}

/// A command that is carried out only if its key is pressed again.
///
/// Holding the key down must not count. Terminals report a held key as many presses, the first of
/// them after a delay. So the second press counts only once a pause or another key has shown that
/// no more are coming.
pub struct Confirmation {
    pub command: KeyCommand,
    /// Whether the key has been pressed again, and so far not more often than that.
    pub is_answered: bool,
    /// The destroys and high risks that the command would approve.
    pub dangerous: Vec<ChangeId>,
    /// The dialog that the command was given in. It stays on screen.
    pub dialog: Option<Dialog>,
}

/// Counts how often a key has come without a pause, to tell a held key from a pressed one.
#[derive(Default)]
pub struct KeyRepeat {
    last_key: Option<Key>,
    presses: usize,
}

impl Mode {
    /// Asks for the key of `command` to be pressed again.
    pub fn confirm(command: KeyCommand, dangerous: Vec<ChangeId>) -> Self {
        Self::Confirm(Confirmation { command, is_answered: false, dangerous, dialog: None })
    }

    pub fn is_confirming(&self) -> bool {
        matches!(self, Self::Confirm(_))
    }

    pub fn is_searching(&self) -> bool {
        matches!(self, Self::Search)
    }

    pub fn is_typing(&self) -> bool {
        matches!(self, Self::Search | Self::Note(_)) || self.is_asking_to_apply()
    }

    /// Whether the export or the prompt before an apply is open. Both rest on the marks.
    pub fn depends_on_marks(&self) -> bool {
        self.dialog().is_some_and(|dialog| {
            matches!(dialog.content, DialogContent::Export(_) | DialogContent::Apply(_))
        })
    }

    pub fn apply_prompt(&self) -> Option<&ApplyPrompt> {
        match &self.dialog()?.content {
            DialogContent::Apply(prompt) => Some(prompt),
            _ => None,
        }
    }

    /// Whether keys are the answer to the prompt before an apply.
    pub fn is_asking_to_apply(&self) -> bool {
        self.apply_prompt().is_some_and(ApplyPrompt::is_asking)
    }

    /// The dialog that is on screen, if any.
    pub fn dialog(&self) -> Option<&Dialog> {
        match self {
            Self::Dialog(dialog) => Some(dialog),
            Self::Confirm(confirmation) => confirmation.dialog.as_ref(),
            Self::Browse | Self::Search | Self::Note(_) => None,
        }
    }

    pub fn dialog_mut(&mut self) -> Option<&mut Dialog> {
        match self {
            Self::Dialog(dialog) => Some(dialog),
            Self::Confirm(confirmation) => confirmation.dialog.as_mut(),
            Self::Browse | Self::Search | Self::Note(_) => None,
        }
    }

    /// Puts `dialog` on screen, or none. A confirmation that is pending stays so.
    pub fn set_dialog(&mut self, dialog: Option<Dialog>) {
        match self {
            Self::Confirm(confirmation) => confirmation.dialog = dialog,
            _ => *self = dialog.map_or(Self::Browse, Self::Dialog),
        }
    }

    /// Ends a pending confirmation, and returns its command if it was answered.
    pub fn end_confirmation(&mut self) -> Option<KeyCommand> {
        let Self::Confirm(Confirmation { command, is_answered, dialog, .. }) = self else {
            return None;
        };
        let confirmed = is_answered.then_some(*command);
        *self = dialog.take().map_or(Self::Browse, Self::Dialog);
        confirmed
    }
}

impl KeyRepeat {
    /// Records a press, and returns whether the key seems to be held down.
    pub fn is_held(&mut self, key: Key) -> bool {
        self.presses = if self.last_key.replace(key) == Some(key) { self.presses + 1 } else { 1 };
        self.presses > 2
    }

    pub fn pause(&mut self) {
        self.last_key = None;
    }
}

//! The key table, from which the keys, the help and the footer all come.

use std::fmt;

use tui_input::InputRequest;

use super::filter::Class;
use super::scroll::Motion;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Char(char),
    Ctrl(char),
    Enter,
    Esc,
    Tab,
    Backspace,
    Delete,
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// All that a user can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Motion),
    ScrollDiff(Motion),
    Unfold,
    Fold,
    Enter,
    UnfoldAll,
    FoldAll,
    SwitchPane,
    Zoom,
    Search,
    Back,
    Toggle(Class),
    Hit(Direction),
    Approve,
    Reject,
    ApproveAll,
    Undo,
    Unreviewed(Direction),
    Unchanged,
    SideBySide,
    Reveal,
    Original,
    ChangedLine(Direction),
    Copy,
    Export,
    NextFormat,
    NextShell,
    Widen,
    Exclude,
    Force,
    Write,
    Note,
    Help,
    Repaint,
    Suspend,
    Quit,
    Interrupt,
}

pub struct Binding {
    pub keys: &'static [Key],
    pub action: Action,
    pub help: &'static str,
}

pub struct Topic {
    pub name: &'static str,
    pub bindings: &'static [Binding],
}

const fn bind(keys: &'static [Key], action: Action, help: &'static str) -> Binding {
    Binding { keys, action, help }
}

#[rustfmt::skip]
pub const TOPICS: &[Topic] = {
    use {Action::*, Direction::*, Key::{Char, Ctrl}};
    &[
        Topic { name: "Review", bindings: &[
            bind(&[Char(' ')], Approve, "approve, or clear"),
            bind(&[Char('x')], Reject, "reject, or clear"),
            bind(&[Char('a')], ApproveAll, "approve all that is shown"),
            bind(&[Char('u')], Undo, "undo"),
            bind(&[Char(']')], Unreviewed(Forward), "next unreviewed"),
            bind(&[Char('[')], Unreviewed(Backward), "previous unreviewed"),
            bind(&[Char('e')], Export, "export what is approved"),
            bind(&[Char('c')], Note, "write a note"),
            bind(&[Char('y')], Copy, "copy the address or export"),
        ] },
        Topic { name: "Find", bindings: &[
            bind(&[Char('/')], Search, "search"),
            bind(&[Key::Esc], Back, "clear the search, go back"),
            bind(&[Char('n')], Hit(Forward), "next hit"),
            bind(&[Char('N')], Hit(Backward), "previous hit"),
            bind(&[Char('1')], Toggle(Class::Create), "show or hide creates"),
            bind(&[Char('2')], Toggle(Class::Update), "show or hide updates"),
            bind(&[Char('3')], Toggle(Class::Replace), "show or hide replacements"),
            bind(&[Char('4')], Toggle(Class::Delete), "show or hide deletes"),
            bind(&[Char('5')], Toggle(Class::Rest), "show or hide the rest"),
        ] },
        Topic { name: "Move", bindings: &[
            bind(&[Char('j'), Key::Down], Move(Motion::Rows(1)), "down"),
            bind(&[Char('k'), Key::Up], Move(Motion::Rows(-1)), "up"),
            bind(&[Ctrl('d')], Move(Motion::HalfPages(1)), "half a page down"),
            bind(&[Ctrl('u')], Move(Motion::HalfPages(-1)), "half a page up"),
            bind(&[Key::PageDown], Move(Motion::HalfPages(2)), "page down"),
            bind(&[Key::PageUp], Move(Motion::HalfPages(-2)), "page up"),
            bind(&[Char('g'), Key::Home], Move(Motion::First), "first row"),
            bind(&[Char('G'), Key::End], Move(Motion::Last), "last row"),
            bind(&[Char('l'), Key::Right], Unfold, "unfold"),
            bind(&[Char('h'), Key::Left], Fold, "fold, or go to the parent"),
            bind(&[Key::Enter], Enter, "fold or unfold"),
            bind(&[Char('L')], UnfoldAll, "unfold all"),
            bind(&[Char('H')], FoldAll, "fold all"),
        ] },
        Topic { name: "Diff", bindings: &[
            bind(&[Key::Tab], SwitchPane, "switch pane"),
            bind(&[Char('z')], Zoom, "zoom the pane"),
            bind(&[Char('J')], ScrollDiff(Motion::HalfPages(1)), "scroll the diff down"),
            bind(&[Char('K')], ScrollDiff(Motion::HalfPages(-1)), "scroll the diff up"),
            bind(&[Char('}')], ChangedLine(Forward), "next changed line"),
            bind(&[Char('{')], ChangedLine(Backward), "previous changed line"),
            bind(&[Char('.')], Unchanged, "unchanged attributes"),
            bind(&[Char('d')], SideBySide, "side by side"),
            bind(&[Char('r')], Original, "the original text"),
            bind(&[Char('S')], Reveal, "reveal the secret here"),
        ] },
        Topic { name: "In the export", bindings: &[
            bind(&[Char('f')], NextFormat, "next format"),
            bind(&[Char('s')], NextShell, "next shell"),
            bind(&[Char('w')], Write, "write it to a file"),
            bind(&[Char('W')], Widen, "widen narrowed dependencies"),
            bind(&[Char('X')], Exclude, "exclude what is rejected"),
            bind(&[Char('F')], Force, "export over a rejection"),
        ] },
        Topic { name: "Program", bindings: &[
            bind(&[Char('?')], Help, "help"),
            bind(&[Char('q')], Quit, "quit, or close"),
            bind(&[Ctrl('c')], Interrupt, "quit at once"),
            bind(&[Ctrl('z')], Suspend, "suspend"),
            bind(&[Ctrl('l')], Repaint, "draw the screen again"),
        ] },
    ]
};

fn bindings() -> impl Iterator<Item = &'static Binding> {
    TOPICS.iter().flat_map(|topic| topic.bindings)
}

impl Key {
    pub fn action(self) -> Option<Action> {
        bindings().find(|binding| binding.keys.contains(&self)).map(|binding| binding.action)
    }

    /// What it does in a line of text.
    pub fn edit(self) -> Option<InputRequest> {
        Some(match self {
            Self::Char(c) => InputRequest::InsertChar(c),
            Self::Backspace | Self::Ctrl('h') => InputRequest::DeletePrevChar,
            Self::Delete => InputRequest::DeleteNextChar,
            Self::Left | Self::Ctrl('b') => InputRequest::GoToPrevChar,
            Self::Right | Self::Ctrl('f') => InputRequest::GoToNextChar,
            Self::Home | Self::Ctrl('a') => InputRequest::GoToStart,
            Self::End | Self::Ctrl('e') => InputRequest::GoToEnd,
            Self::Ctrl('w') => InputRequest::DeletePrevWord,
            Self::Ctrl('u') => InputRequest::DeleteLine,
            Self::Ctrl('k') => InputRequest::DeleteTillEnd,
            _ => return None,
        })
    }
}

impl Action {
    /// The name of its first key.
    pub fn key(self) -> String {
        let binding = bindings().find(|binding| binding.action == self);
        binding.map(|binding| binding.keys[0].to_string()).unwrap_or_default()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Char(' ') => f.write_str("space"),
            Self::Char(c) => write!(f, "{c}"),
            Self::Ctrl(c) => write!(f, "ctrl-{c}"),
            Self::PageUp => f.write_str("pgup"),
            Self::PageDown => f.write_str("pgdn"),
            named => f.write_str(&format!("{named:?}").to_lowercase()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_bound_twice() {
        for binding in bindings() {
            for key in binding.keys {
                assert_eq!(key.action(), Some(binding.action), "{key}");
            }
        }
    }
}

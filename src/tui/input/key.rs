//! A key press, and its name in the help and the config file.

use std::fmt;
use std::str::FromStr;

use tui_input::InputRequest;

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

const NAMED_KEYS: [Key; 14] = [
    Key::Char(' '),
    Key::Enter,
    Key::Esc,
    Key::Tab,
    Key::Backspace,
    Key::Delete,
    Key::Up,
    Key::Down,
    Key::Left,
    Key::Right,
    Key::PageUp,
    Key::PageDown,
    Key::Home,
    Key::End,
];

#[derive(Debug, thiserror::Error)]
#[error(
    "`{0}` is not a key. Give one character, ctrl- and a letter, or a name such as space or pgdn"
)]
pub struct UnknownKey(String);

impl Key {
    /// The edit that the key makes in a line of text, if any.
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

impl FromStr for Key {
    type Err = UnknownKey;

    fn from_str(name: &str) -> Result<Self, UnknownKey> {
        // A terminal sends the same for Control with a small letter and with a capital.
        let small = name.to_lowercase();
        let named = NAMED_KEYS.into_iter().find(|key| key.to_string() == small);
        let control = small.strip_prefix("ctrl-").and_then(|c| c.parse().ok()).map(Self::Ctrl);
        let plain = name.parse().ok().map(Self::Char);
        named.or(control).or(plain).ok_or_else(|| UnknownKey(name.to_owned()))
    }
}

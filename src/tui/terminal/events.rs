//! Reads input from the terminal on a thread, and translates it into the explorer's events.

use std::sync::Mutex;
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self as raw, KeyCode, KeyModifiers, MouseButton, MouseEventKind};
use crossterm::terminal;
use ratatui::layout::{Position, Size};

use super::screen;
use crate::tui::input::{Event, Key};

const WHEEL_ROWS: isize = 3;

/// A held key repeats faster than this, once it has begun to.
const PAUSE: Duration = Duration::from_millis(150);

/// How soon the thread notices that the screen is closed, or is wanted by the editor. Without a
/// limit, crossterm would spin for ever on a terminal that has hung up, and an apply may go on for
/// long after that.
const CLOSE_INTERVAL: Duration = Duration::from_millis(200);

/// Held by whoever reads the terminal.
static READING: Mutex<()> = Mutex::new(());

/// Held by whoever waits for `READING`, so that the thread does not take that again first.
static TURN: Mutex<()> = Mutex::new(());

/// Calls `run` while the thread leaves the terminal's input to others.
pub fn without_reading<T>(run: impl FnOnce() -> T) -> T {
    let (_turn, _reading) = (TURN.lock(), READING.lock());
    run()
}

/// Starts a thread that calls `post` with each event, until reading fails or the screen is closed.
pub fn forward(post: impl Fn(io::Result<Event>) + Send + 'static) {
    thread::spawn(move || {
        while !screen::is_closed() {
            drop(TURN.lock());
            let _reading = READING.lock();
            match raw::poll(CLOSE_INTERVAL)
                .and_then(|is_ready| is_ready.then(raw::read).transpose())
            {
                Ok(Some(event)) => translate(event).into_iter().map(Ok).for_each(&post),
                Ok(None) => continue,
                Err(error) => return post(Err(error)),
            }
            if !raw::poll(PAUSE).unwrap_or(true) {
                post(Ok(Event::Pause));
            }
        }
    });
}

fn translate(event: raw::Event) -> Vec<Event> {
    match event {
        raw::Event::Key(pressed) if pressed.is_release() => Vec::new(),
        raw::Event::Key(pressed) if is_alt_gr(pressed) => {
            Vec::from_iter(pressed.code.as_char().map(|typed| Event::Key(Key::Char(typed))))
        }
        raw::Event::Key(pressed) => {
            // On a slow link Esc arrives together with the next key, which reads as Alt.
            let escape = pressed.modifiers.contains(KeyModifiers::ALT).then_some(Key::Esc);
            let translated =
                key(pressed).filter(|_| escape.is_none() || pressed.code.as_char().is_some());
            translated.map_or_else(Vec::new, |translated| {
                escape.into_iter().chain([translated]).map(Event::Key).collect()
            })
        }
        raw::Event::Mouse(mouse) => {
            let at = Position::new(mouse.column, mouse.row);
            match mouse.kind {
                MouseEventKind::Down(MouseButton::Left) => vec![Event::Click(at)],
                MouseEventKind::ScrollDown => vec![Event::Wheel { at, rows: WHEEL_ROWS }],
                MouseEventKind::ScrollUp => vec![Event::Wheel { at, rows: -WHEEL_ROWS }],
                _ => Vec::new(),
            }
        }
        raw::Event::Paste(text) => vec![Event::Paste(text)],
        // The size in the event is one too large on Windows.
        raw::Event::Resize(..) => {
            let size = terminal::size().map(|(width, height)| Size::new(width, height));
            Vec::from_iter(size.map(Event::Resize))
        }
        _ => Vec::new(),
    }
}

/// Whether a character was typed with AltGr, as `]` is on a German keyboard. Windows reports that as
/// Ctrl and Alt. With a letter or a digit, those two mean themselves.
fn is_alt_gr(pressed: raw::KeyEvent) -> bool {
    pressed.modifiers.contains(KeyModifiers::CONTROL | KeyModifiers::ALT)
        && pressed.code.as_char().is_some_and(|c| !c.is_ascii_alphanumeric() && c != ' ')
}

fn key(pressed: raw::KeyEvent) -> Option<Key> {
    Some(match pressed.code {
        KeyCode::Char(c) if pressed.modifiers.contains(KeyModifiers::CONTROL) => {
            Key::Ctrl(c.to_ascii_lowercase())
        }
        KeyCode::Char(c) => Key::Char(c),
        KeyCode::Enter => Key::Enter,
        KeyCode::Esc => Key::Esc,
        KeyCode::Tab | KeyCode::BackTab => Key::Tab,
        KeyCode::Backspace => Key::Backspace,
        KeyCode::Delete => Key::Delete,
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        KeyCode::PageUp => Key::PageUp,
        KeyCode::PageDown => Key::PageDown,
        KeyCode::Home => Key::Home,
        KeyCode::End => Key::End,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alt_gr_types_its_character_and_alt_is_escape() {
        let keys = |typed, modifiers| {
            let events =
                translate(raw::Event::Key(raw::KeyEvent::new(KeyCode::Char(typed), modifiers)));
            Vec::from_iter(events.into_iter().filter_map(|event| match event {
                Event::Key(key) => Some(key),
                _ => None,
            }))
        };
        let both = KeyModifiers::CONTROL | KeyModifiers::ALT;
        assert_eq!(keys(']', both), [Key::Char(']')]);
        assert_eq!(keys('ą', both), [Key::Char('ą')]);
        assert_eq!(keys('c', both), [Key::Esc, Key::Ctrl('c')]);
        assert_eq!(keys('C', KeyModifiers::CONTROL), [Key::Ctrl('c')]);
        assert_eq!(keys('j', KeyModifiers::ALT), [Key::Esc, Key::Char('j')]);
    }
}

//! The explorer: a key becomes an action, the action changes the state, and the state is drawn.

mod bars;
mod dialog;
mod drafts;
mod events;
mod explorer;
mod export;
mod filter;
mod help;
mod keys;
mod layout;
mod marking;
mod pane;
mod scroll;
mod terminal;
mod tree;
mod view;
mod waiting;

use std::io;
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

pub use terminal::Tty;
pub use waiting::Watched;

use self::events::Event;
use self::explorer::{Effect, Explorer};
use crate::analysis::Analysis;
use crate::render::Theme;
use crate::targeting::Format;

pub struct Settings {
    /// What the plan is called in the header.
    pub title: String,
    pub theme: Theme,
    pub format: Format,
    pub filter: String,
    /// Against which a plan's age is told. `None` leaves the age out.
    pub now: Option<SystemTime>,
    /// How long a key may wait for its diff before the screen is drawn without it.
    pub patience: Duration,
}

/// What the user chose to print on leaving.
#[derive(Debug, PartialEq)]
pub struct Printout {
    pub text: String,
    /// For stderr.
    pub remarks: Vec<String>,
}

pub fn explore(tty: Tty, analysis: Analysis, settings: Settings) -> io::Result<Option<Printout>> {
    let mut screen = tty.enter()?;
    let (sender, events) = mpsc::channel();
    let drafted = sender.clone();
    let wake = Arc::new(move || drop(drafted.send(Ok(Event::Drafted))));
    let mut explorer = Explorer::new(analysis, settings, screen.size()?, wake);
    screen.draw(&explorer)?;

    events::forward(sender.clone());
    explorer
        .analysis
        .findings
        .complete_in_background(move || drop(sender.send(Ok(Event::Analysed))));
    while let Ok(first) = events.recv() {
        // A burst of keys is drawn once.
        for event in std::iter::once(first).chain(events.try_iter()) {
            for effect in explorer.handle(event?) {
                match effect {
                    Effect::Leave(printout) => return Ok(printout),
                    Effect::Copy(text) => screen.copy(&text)?,
                    Effect::Repaint => screen.repaint()?,
                    Effect::Suspend => {
                        screen.suspend()?;
                        explorer.handle(Event::Resize(screen.size()?));
                    }
                }
            }
        }
        screen.draw(&explorer)?;
    }
    Ok(None)
}

#[cfg(test)]
mod tests;

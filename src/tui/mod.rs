//! The explorer: a key becomes an action, the action changes the state, and the state is drawn.

mod bars;
mod dialog;
mod drafts;
mod events;
mod explorer;
mod export;
mod filter;
mod help;
mod keymap;
mod keys;
mod layout;
mod marking;
mod pane;
mod pulls;
mod scroll;
mod terminal;
mod tree;
mod view;
mod waiting;

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

pub use keymap::Keymap;
pub use terminal::Tty;
pub use waiting::Watched;

use self::events::Event;
use self::explorer::{Effect, Explorer};
use self::terminal::Screen;
use crate::analysis::{Analysis, Arrangement, Keeper, Printout};
use crate::query::NamedFilters;
use crate::render::Theme;
use crate::review::Store;
use crate::targeting::Writer;

/// So many bytes of changes are analysed in a few milliseconds, before the first screen.
const SMALL_PLAN: usize = 200_000;

pub struct Settings {
    /// What the plan is called in the header.
    pub title: String,
    pub theme: Theme,
    pub writer: Writer,
    pub widen: bool,
    pub excludes: bool,
    pub filter: String,
    pub filters: NamedFilters,
    pub arrangement: Arrangement,
    pub keymap: Keymap,
    pub mouse: bool,
    /// Whether the terminal can show only ASCII.
    pub ascii: bool,
    /// Against which a plan's age is told. `None` leaves the age out.
    pub now: Option<SystemTime>,
    /// How long a key may wait for its diff before the screen is drawn without it.
    pub patience: Duration,
}

/// How the explorer was left.
pub struct Parting {
    pub printout: Option<Printout>,
    /// Why marks could not be saved, if so.
    pub unsaved: Option<String>,
}

/// `store` is where marks are kept, or why they cannot be.
pub fn explore(
    tty: Tty,
    analysis: Analysis,
    store: Result<Store, String>,
    settings: Settings,
) -> io::Result<Parting> {
    let (sender, events) = mpsc::channel();
    let post = move |event| drop(sender.send(event));
    let (failed, drafted, analysed) = (post.clone(), post.clone(), post.clone());
    let keeper = store.map(|store| {
        Keeper::start(Arc::clone(&analysis.findings), store, move |why| {
            failed(Ok(Event::SaveFailed(why)))
        })
    });

    let findings = &analysis.findings;
    if findings.plan.changes().map(|(_, change)| change.body.size().max(1000)).sum::<usize>()
        <= SMALL_PLAN
    {
        findings.complete();
    }
    let last_act = keeper.clone();
    let mut screen =
        tty.enter(settings.mouse, move || drop(last_act.as_ref().map(Keeper::finish)))?;
    let mut explorer = Explorer::new(
        analysis,
        settings,
        screen.size()?,
        Arc::new(move || drafted(Ok(Event::Drafted))),
    );
    keeper.as_ref().err().map(|why| explorer.handle(Event::SaveFailed(why.clone())));
    screen.draw(&explorer)?;

    events::forward(post);
    explorer.analysis.findings.complete_in_background(move || analysed(Ok(Event::Analysed)));
    let printout = run(&mut explorer, &mut screen, &events, keeper.as_ref().ok());
    drop(screen);
    let unsaved = keeper.map_or_else(Some, |keeper| keeper.finish());
    Ok(Parting { printout: printout?, unsaved })
}

fn run(
    explorer: &mut Explorer,
    screen: &mut Screen,
    events: &Receiver<io::Result<Event>>,
    keeper: Option<&Keeper>,
) -> io::Result<Option<Printout>> {
    while let Ok(first) = events.recv() {
        // A burst of keys is drawn once.
        for event in std::iter::once(first).chain(events.try_iter()) {
            let effects = explorer.handle(event?);
            keeper.inspect(|keeper| keeper.save(explorer.analysis.review.take_unsaved()));
            for effect in effects {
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
        screen.draw(explorer)?;
    }
    Ok(None)
}

#[cfg(test)]
mod tests;

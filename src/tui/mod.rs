//! The explorer: a key becomes an action, the action changes the state, and the state is drawn.
//!
//! Imports run from `input` to `parts`, `explorer` and `view`. `terminal` knows only `input`.

mod explorer;
mod input;
mod parts;
mod terminal;
mod view;

use std::io;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

pub use explorer::Settings;
pub use input::{Keymap, TOPICS};
pub use terminal::{Tty, Watched};

use self::explorer::{Effect, Explorer};
use self::input::{Event, Key};
use self::terminal::Screen;
use crate::analysis::{Analysis, Findings, Keeper, News, Printout};
use crate::review::{Progress, Store, StoreError};

/// So many bytes of changes are analysed in a few milliseconds, before the first screen.
const SMALL_PLAN: usize = 200_000;
/// However short a change is, it costs as much as this many bytes.
const LEAST_CHANGE: usize = 1000;

/// Stored marks that take longer to check come after the first screen.
const MARKS_PATIENCE: Duration = Duration::from_millis(10);
/// Keys that were pressed before Ctrl-c get this long to take effect. The rest are dropped.
const INTERRUPT_PATIENCE: Duration = Duration::from_millis(100);

/// How the explorer was left.
pub struct Parting {
    pub printout: Option<Printout>,
    pub progress: Progress,
    /// Why marks could not be saved, if so.
    pub unsaved: Option<Arc<StoreError>>,
    pub made_marks: bool,
}

/// `store` is where marks are kept, or why they cannot be. The plan can be looked at either way.
pub fn explore(
    tty: Tty,
    analysis: Analysis,
    store: Result<Store, StoreError>,
    settings: Settings,
) -> io::Result<Parting> {
    let (sender, events) = mpsc::channel();
    let post = move |event| drop(sender.send(event));
    let (told, drafted, analysed) = (post.clone(), post.clone(), post.clone());
    let findings = Arc::clone(&analysis.findings);
    // News has a channel of its own, so that it overtakes the keys that are waiting.
    let (news_sender, news) = mpsc::channel();
    let tell = move |news| {
        let _ = news_sender.send(news);
        told(Ok(Event::Drafted));
    };
    let keeper =
        store.map(|store| Keeper::start(Arc::clone(&findings), store, tell)).map_err(Arc::new);
    if is_small(&findings) {
        findings.complete();
    }

    let last_keeper = keeper.clone();
    let mut screen = Screen::enter(tty, settings.mouse, move || {
        if let Ok(keeper) = &last_keeper {
            let _ = keeper.sync();
        }
    })?;
    let wake = Arc::new(move || drafted(Ok(Event::Drafted)));
    let mut explorer = Explorer::new(analysis, settings, screen.size()?, wake);
    match &keeper {
        Ok(_) => {
            explorer.await_marks();
            let _ = news.recv_timeout(MARKS_PATIENCE).map(|news| explorer.hear(news));
        }
        Err(why) => _ = explorer.hear(News::SaveFailed(Arc::clone(why))),
    }
    screen.draw(|frame| view::draw(&explorer, frame))?;

    let interrupted = Arc::new(OnceLock::new());
    let noted = Arc::clone(&interrupted);
    terminal::events::forward(move |event| {
        if matches!(event, Ok(Event::Key(Key::Ctrl('c')))) {
            noted.get_or_init(Instant::now);
        }
        post(event);
    });
    findings.complete_in_background(move || analysed(Ok(Event::Analysed)));
    let printout =
        run(&mut explorer, &mut screen, &events, &news, keeper.as_ref().ok(), &interrupted);
    drop(screen);
    let unsaved = keeper.and_then(|keeper| keeper.sync()).err();
    let review = &explorer.analysis.review;
    let progress = review.progress(explorer.analysis.all_ids());
    Ok(Parting { printout: printout?, progress, unsaved, made_marks: review.is_edited })
}

fn is_small(findings: &Findings) -> bool {
    let sizes = findings.plan.changes().map(|(_, change)| change.body.size().max(LEAST_CHANGE));
    sizes.sum::<usize>() <= SMALL_PLAN
}

fn run(
    explorer: &mut Explorer,
    screen: &mut Screen,
    events: &Receiver<io::Result<Event>>,
    news: &Receiver<News>,
    keeper: Option<&Keeper>,
    interrupted: &OnceLock<Instant>,
) -> io::Result<Option<Printout>> {
    while let Ok(first) = events.recv() {
        // A burst of keys is drawn once, and a pause only if it may answer a question.
        let mut needs_drawing = false;
        for event in std::iter::once(first).chain(events.try_iter()) {
            if interrupted.get().is_some_and(|when| when.elapsed() > INTERRUPT_PATIENCE) {
                return Ok(None);
            }
            let event = event?;
            needs_drawing |= !matches!(event, Event::Pause) || explorer.is_asking();
            let may_export = explorer.is_exporting() && matches!(event, Event::Key(_));
            if let Some(keeper) = keeper.filter(|_| may_export) {
                let _ = keeper.sync();
            }
            let changes = news.try_iter().filter_map(|news| explorer.hear(news).then_some(()));
            // The key was meant for an export that is no longer the one on screen.
            if changes.count() > 0 && may_export {
                continue;
            }
            let effects = explorer.handle(event);
            if let Some(keeper) = keeper {
                keeper.save(explorer.analysis.review.take_unsaved());
            }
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
        if needs_drawing {
            screen.draw(|frame| view::draw(explorer, frame))?;
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests;

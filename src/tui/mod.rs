//! The explorer: a key becomes a command, the command changes the state, and the state is drawn.
//!
//! | Module | Job |
//! | --- | --- |
//! | `input` | Events, keys and commands |
//! | `model` | The plan and its review, and the background work on them |
//! | `components` | The tree, the pane, the filter and the dialogs |
//! | `explorer` | The state of the screen, and what each event does to it |
//! | `view` | Draws that state |
//! | `terminal` | Reads and writes the real terminal |
//!
//! This file connects them in the event loop.

mod components;
mod explorer;
mod input;
mod model;
mod terminal;
mod view;

use std::io;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use explorer::Settings;
pub use input::{Keymap, TOPICS};
pub use model::Applier;
pub use terminal::{ProgressReader, Tty};

use self::explorer::{Effect, Explorer};
use self::input::{Event, Key};
use self::model::{Model, SaveError};
use self::terminal::Screen;
use crate::analysis::ExportOutput;
use crate::load::{LoadError, LoadResult, Loader};
use crate::os::FatalSignal;
use crate::render::Tone;
use crate::review::ReviewProgress;

/// The keys that were pressed before Ctrl-c get this long to take effect. The rest are dropped.
const INTERRUPT_TIMEOUT: Duration = Duration::from_millis(100);

/// The time at which Ctrl-c was read, which is before the event loop gets to it.
#[derive(Default)]
struct Interrupted(Mutex<Option<Instant>>);

impl Interrupted {
    fn time(&self) -> MutexGuard<'_, Option<Instant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The state in which the explorer was left.
pub struct ExitState {
    /// The export to print, if the user left through the export dialog.
    pub output: Option<ExportOutput>,
    pub progress: ReviewProgress,
    /// Why marks could not be saved, if they could not.
    pub unsaved: Option<SaveError>,
    /// Whether the user decided or noted anything.
    pub made_marks: bool,
    /// Why `tfsift apply` had no plan to show, if that is what ended it.
    pub load_error: Option<LoadError>,
}

/// Runs the explorer on the `first` plan until the user leaves. `loader` can load it again, unless
/// there is an `applier`, which plans again and applies.
///
/// `before_abort` is called before a panic or a signal ends the process, with the terminal restored.
pub fn explore(
    tty: Tty,
    first: LoadResult,
    loader: Arc<Loader>,
    applier: Option<Applier>,
    settings: Settings,
    before_abort: impl Fn(Option<FatalSignal>) + Clone + Send + Sync + 'static,
) -> io::Result<ExitState> {
    let (sender, events) = mpsc::channel();
    let post = move |event| drop(sender.send(event));
    let wake = post.clone();
    let model = Model::new(first, loader, applier, Arc::new(move || wake(Ok(Event::Wake))));
    model.precompute_if_small();

    let flusher = model.flusher();
    let mut screen = Screen::enter(tty, settings.mouse, move |signal| {
        // After a panic, the thread that saves the marks may never answer.
        let _ = signal.map(|_| flusher.flush());
        before_abort(signal);
    })?;
    let mut explorer = Explorer::new(model, settings, screen.size()?);
    explorer.wait_briefly_for_marks();
    draw(&mut explorer, &mut screen)?;

    let interrupted = Arc::new(Interrupted::default());
    let noted = Arc::clone(&interrupted);
    terminal::events::forward(move |event| {
        if matches!(event, Ok(Event::Key(Key::Ctrl('c')))) {
            noted.time().get_or_insert_with(Instant::now);
        }
        post(event);
    });
    let output = run(&mut explorer, &mut screen, &events, &interrupted);
    drop(screen);
    let model = &mut explorer.model;
    let unsaved = model.flusher().flush().err();
    model.poll_marks(Duration::ZERO);
    Ok(ExitState {
        unsaved,
        progress: model.loaded.review.progress(model.loaded.all_ids()),
        made_marks: model.has_made_marks(),
        load_error: explorer.ending.and_then(Result::err),
        output: output?,
    })
}

/// The event loop.
fn run(
    explorer: &mut Explorer,
    screen: &mut Screen,
    events: &Receiver<io::Result<Event>>,
    interrupted: &Interrupted,
) -> io::Result<Option<ExportOutput>> {
    while let Ok(first) = events.recv() {
        // A burst of keys is drawn once, and a pause only if it may confirm a command.
        let mut needs_drawing = false;
        for event in std::iter::once(first).chain(events.try_iter()) {
            // During an apply, Ctrl-c stops that and does not leave.
            interrupted.time().take_if(|_| explorer.is_applying());
            if interrupted.time().is_some_and(|when| when.elapsed() > INTERRUPT_TIMEOUT) {
                return Ok(None);
            }
            let event = event?;
            needs_drawing |= !matches!(event, Event::Pause) || explorer.mode.is_confirming();
            // Marks from the review file overtake the keys that are still queued.
            explorer.poll_marks(Duration::ZERO);
            for effect in explorer.handle(event) {
                match effect {
                    Effect::Leave(output) => return Ok(output),
                    Effect::Copy(text) => screen.copy(&text)?,
                    Effect::Repaint => screen.repaint()?,
                    Effect::Edit(place) => {
                        let result = screen.edit(&place)?;
                        explorer.handle(Event::Resize(screen.size()?));
                        if let Err(error) = result {
                            explorer.say(&format!("The editor: {error}"), Tone::Warning);
                        }
                    }
                    Effect::Suspend => {
                        screen.suspend()?;
                        explorer.handle(Event::Resize(screen.size()?));
                    }
                }
            }
        }
        // A new plan comes in only here, so that it is drawn before any key can act on it.
        needs_drawing |= explorer.finish_reload(Duration::ZERO);
        if explorer.ending.is_some() {
            break;
        } else if needs_drawing {
            draw(explorer, screen)?;
        }
    }
    Ok(None)
}

/// Draws a frame. A plan is analysed only after its first one, so that nothing delays that.
fn draw(explorer: &mut Explorer, screen: &mut Screen) -> io::Result<()> {
    screen.draw(|frame| view::draw(explorer, frame))?;
    explorer.model.precompute_in_background();
    Ok(())
}

#[cfg(test)]
mod tests;

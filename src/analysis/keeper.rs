//! Saves marks as they are made, on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use super::Findings;
use crate::review::{self, Entry, Store, StoreError};

#[derive(Clone)]
pub struct Keeper(Sender<Errand>);

enum Errand {
    Save(Vec<Entry>),
    /// Answered once all before it is done.
    Finish(Sender<Result<(), Arc<StoreError>>>),
}

impl Keeper {
    pub fn start(
        findings: Arc<Findings>,
        store: Store,
        on_failure: impl Fn(Arc<StoreError>) + Send + 'static,
    ) -> Self {
        let (sender, errands) = mpsc::channel();
        thread::spawn(move || {
            // What could not be saved is tried again with the next errand.
            let mut unsaved = Vec::new();
            while let Ok(first) = errands.recv() {
                let mut waiting = Vec::new();
                for errand in std::iter::once(first).chain(errands.try_iter()) {
                    match errand {
                        Errand::Save(entries) => unsaved.extend(entries),
                        Errand::Finish(answer) => waiting.push(answer),
                    }
                }
                let saved = review::save(&unsaved, &store, findings.marker()).map_err(Arc::new);
                match &saved {
                    Ok(()) => unsaved.clear(),
                    Err(failure) => on_failure(Arc::clone(failure)),
                }
                for answer in waiting {
                    let _ = answer.send(saved.clone());
                }
            }
        });
        Self(sender)
    }

    pub fn save(&self, entries: Vec<Entry>) {
        if !entries.is_empty() {
            let _ = self.0.send(Errand::Save(entries));
        }
    }

    /// Waits until all is saved.
    pub fn finish(&self) -> Result<(), Arc<StoreError>> {
        let (answer, answered) = mpsc::channel();
        let _ = self.0.send(Errand::Finish(answer));
        answered.recv().unwrap_or_else(|_| Err(Arc::new(StoreError::Stopped)))
    }
}

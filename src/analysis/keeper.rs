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
    /// Answered once all before it is done, with the failure if there is one.
    Finish(Sender<Option<Arc<StoreError>>>),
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
                let failure = review::save(&unsaved, &store, findings.marker()).err().map(Arc::new);
                match &failure {
                    Some(failure) => on_failure(Arc::clone(failure)),
                    None => unsaved.clear(),
                }
                for answer in waiting {
                    let _ = answer.send(failure.clone());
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

    /// Waits until all is saved, or returns why it cannot be.
    pub fn finish(&self) -> Option<Arc<StoreError>> {
        let (answer, answered) = mpsc::channel();
        self.0.send(Errand::Finish(answer)).ok()?;
        answered.recv().ok()?
    }
}

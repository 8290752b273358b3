//! Saves marks as they are made, on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use super::Findings;
use crate::review::{self, Entry, Store};

#[derive(Clone)]
pub struct Keeper(Sender<Errand>);

enum Errand {
    Save(Vec<Entry>),
    /// Answered, with the last failure if it still stands, once all before it is done.
    Finish(Sender<Option<String>>),
}

impl Keeper {
    pub fn start(
        findings: Arc<Findings>,
        store: Store,
        on_failure: impl Fn(String) + Send + 'static,
    ) -> Self {
        let (sender, errands) = mpsc::channel();
        thread::spawn(move || {
            // What could not be saved is tried again with the next mark.
            let (mut unsaved, mut failure) = (Vec::new(), None);
            while let Ok(first) = errands.recv() {
                let mut waiting = Vec::new();
                for errand in std::iter::once(first).chain(errands.try_iter()) {
                    match errand {
                        Errand::Save(entries) => unsaved.extend(entries),
                        Errand::Finish(answer) => waiting.push(answer),
                    }
                }
                if !unsaved.is_empty() {
                    failure = review::save(unsaved.clone(), &store, findings.marker())
                        .err()
                        .map(|error| error.to_string());
                    failure.clone().map_or_else(|| unsaved.clear(), &on_failure);
                }
                waiting.into_iter().for_each(|answer| drop(answer.send(failure.clone())));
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
    pub fn finish(&self) -> Option<String> {
        let (answer, answered) = mpsc::channel();
        self.0.send(Errand::Finish(answer)).ok()?;
        answered.recv().ok()?
    }
}

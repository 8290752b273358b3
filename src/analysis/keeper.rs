//! Restores marks, saves new ones and notices those of other writers, on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use super::Findings;
use crate::review::{Entry, Mark, Marks, Store, StoreError};

/// How often the review file is looked at for the marks of other writers.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Keeper(Sender<Errand>);

/// What the explorer has to hear of.
#[derive(Debug)]
pub enum News {
    /// What the file held at the start. It comes first, and once.
    Restored(Vec<Entry>),
    /// What another writer has decided.
    Marks(Vec<Entry>),
    SaveFailed(Arc<StoreError>),
}

enum Errand {
    Save(Vec<Entry>),
    /// Answered once all before it is done.
    Sync(Sender<Result<(), Arc<StoreError>>>),
}

struct Worker {
    findings: Arc<Findings>,
    store: Store,
    /// What the file held when it was last read or written.
    known: Marks,
    stamp: Option<(SystemTime, u64)>,
    /// What could not be saved is tried again with the next errand.
    unsaved: Vec<Entry>,
}

impl Keeper {
    pub fn start(
        findings: Arc<Findings>,
        store: Store,
        tell: impl Fn(News) + Send + 'static,
    ) -> Self {
        let (sender, errands) = mpsc::channel();
        let mut worker =
            Worker { findings, store, known: Marks::new(), stamp: None, unsaved: Vec::new() };
        thread::spawn(move || {
            let restored = worker.sync().map_err(|why| tell(News::SaveFailed(Arc::new(why))));
            tell(News::Restored(restored.unwrap_or_default()));
            loop {
                let first = match errands.recv_timeout(POLL_INTERVAL) {
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(_) if worker.store.stamp() == worker.stamp => continue,
                    first => first.ok(),
                };
                let mut waiting = Vec::new();
                for errand in first.into_iter().chain(errands.try_iter()) {
                    match errand {
                        Errand::Save(entries) => worker.unsaved.extend(entries),
                        Errand::Sync(answer) => waiting.push(answer),
                    }
                }
                let synced = worker.sync().map_err(Arc::new);
                match &synced {
                    Ok(entries) if entries.is_empty() => {}
                    Ok(entries) => tell(News::Marks(entries.clone())),
                    Err(failure) => tell(News::SaveFailed(Arc::clone(failure))),
                }
                for answer in waiting {
                    let _ = answer.send(synced.clone().map(drop));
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

    /// Waits until all is saved, and all that other writers have decided has been told.
    pub fn sync(&self) -> Result<(), Arc<StoreError>> {
        let (answer, answered) = mpsc::channel();
        let _ = self.0.send(Errand::Sync(answer));
        answered.recv().unwrap_or_else(|_| Err(Arc::new(StoreError::Stopped)))
    }
}

impl Worker {
    /// Returns the decisions that the file holds and the explorer does not.
    fn sync(&mut self) -> Result<Vec<Entry>, StoreError> {
        let marker = self.findings.marker();
        self.stamp = self.store.stamp();
        let marks = if self.unsaved.is_empty() {
            self.store.load()?
        } else {
            let own = marker.marks(&self.unsaved);
            let marks = self.store.save(own.clone())?;
            self.unsaved.clear();
            self.known.extend(own.into_iter().map(|mark| (mark.object.clone(), mark)));
            marks
        };
        let known = std::mem::replace(&mut self.known, marks);
        let is_new = |mark: &Mark| known.get(&mark.object) != Some(mark);
        Ok(marker.decisions(&self.known, self.store.lifetime, is_new))
    }
}

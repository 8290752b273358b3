//! Keeps the explorer's decisions and the review file in step, on a background thread.
//!
//! Messages are handled in the order in which they were sent. So a decision that was made before a
//! reload is fingerprinted against the plan that it was made on, and only then is the new plan
//! given its marks.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::analysis::Analysis;
use crate::file_stamp::FileStamp;
use crate::job::{Job, JobContext, Waker};
use crate::review::{ChangeDecision, Mark, Marks, ReviewFile, ReviewFileError};

/// How often the review file is checked for the marks of other processes.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// A `ReviewFileError` that both the banner and the exit message can hold.
pub type SaveError = Arc<ReviewFileError>;

/// The explorer's end of the thread. There is one for the life of the process.
pub struct MarkWriter {
    inbox: Sender<Message>,
    job: Job<(Generation, MarkEvent)>,
    generation: Generation,
}

/// Lets another thread, such as a signal handler, wait until all marks are saved.
#[derive(Clone)]
pub struct Flusher(Sender<Message>);

/// What the thread reports about the current plan.
#[derive(Debug)]
pub enum MarkEvent {
    /// The decisions that the review file held when the plan was opened. This comes once a plan.
    Restored(Vec<ChangeDecision>),
    /// Decisions that another process has saved since.
    Changed(Vec<ChangeDecision>),
    SaveFailed(SaveError),
}

/// Counts the plans that have been opened. An event holds change ids, which mean something only in
/// the plan of its generation.
#[derive(Clone, Copy, Default, PartialEq)]
struct Generation(u32);

enum Message {
    Open(OpenPlan),
    /// Decisions on the plan that was opened last.
    Save(Vec<ChangeDecision>),
    /// Answered once all earlier messages are handled.
    Flush(Sender<Result<(), SaveError>>),
}

/// The plan that decisions are currently made on.
struct OpenPlan {
    generation: Generation,
    analysis: Arc<Analysis>,
}

/// The state of the thread.
struct Worker<'a> {
    job: &'a JobContext<(Generation, MarkEvent)>,
    plan: OpenPlan,
    /// The review file, or the reason why there is none.
    review_file: Result<ReviewFile, SaveError>,
    /// The marks that the explorer knows: those last read from the file, and its own since.
    known: Marks,
    /// The marks that are not yet in the file. After a failure they are tried again.
    unsaved: Vec<Mark>,
    /// The file's stamp when it was last read.
    stamp: Option<FileStamp>,
}

impl MarkWriter {
    /// Starts the thread, which first restores the marks of the plan in `analysis`.
    pub fn start(
        analysis: Arc<Analysis>,
        review_file: Result<ReviewFile, ReviewFileError>,
        waker: &Waker,
    ) -> Self {
        let (inbox, messages) = mpsc::channel();
        let generation = Generation::default();
        let (plan, review_file) =
            (OpenPlan { generation, analysis }, review_file.map_err(Arc::new));
        let job = Job::spawn(waker, move |job| {
            Worker {
                job,
                plan,
                review_file,
                known: Marks::new(),
                unsaved: Vec::new(),
                stamp: None,
            }
            .run(&messages);
        });
        Self { inbox, job, generation }
    }

    /// Switches to another plan, and restores its marks.
    pub fn open(&mut self, analysis: Arc<Analysis>) {
        self.generation.0 += 1;
        let _ = self.inbox.send(Message::Open(OpenPlan { generation: self.generation, analysis }));
    }

    pub fn save(&self, entries: Vec<ChangeDecision>) {
        if !entries.is_empty() {
            let _ = self.inbox.send(Message::Save(entries));
        }
    }

    /// The events about the current plan. If there are none, this waits up to `timeout`.
    pub fn poll(&mut self, timeout: Duration) -> Vec<MarkEvent> {
        let events = self.job.poll(timeout).into_iter();
        events.filter(|(generation, _)| *generation == self.generation).map(|(_, e)| e).collect()
    }

    pub fn flusher(&self) -> Flusher {
        Flusher(self.inbox.clone())
    }
}

impl Flusher {
    /// Waits until all marks are saved, and those of other processes have been reported.
    pub fn flush(&self) -> Result<(), SaveError> {
        let (sender, answer) = mpsc::channel();
        let _ = self.0.send(Message::Flush(sender));
        answer.recv().unwrap_or_else(|_| Err(Arc::new(ReviewFileError::WriterStopped)))
    }
}

impl Worker<'_> {
    fn run(mut self, messages: &Receiver<Message>) {
        self.restore();
        loop {
            let first = match messages.recv_timeout(POLL_INTERVAL) {
                Ok(message) => Some(message),
                Err(RecvTimeoutError::Timeout) if self.file_stamp() == self.stamp => continue,
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            // A burst of keys is written once.
            let mut flushes = Vec::new();
            for message in first.into_iter().chain(messages.try_iter()) {
                match message {
                    Message::Open(plan) => {
                        self.plan = plan;
                        self.restore();
                    }
                    Message::Save(entries) => self.add(&entries),
                    Message::Flush(answer) => flushes.push(answer),
                }
            }
            let result = self.sync().map(|before| self.report_changes(&before));
            for answer in flushes {
                let _ = answer.send(result.clone());
            }
        }
    }

    fn add(&mut self, entries: &[ChangeDecision]) {
        let marks = self.plan.analysis.mark_context().marks(entries);
        self.known.extend(marks.iter().map(|mark| (mark.key.clone(), mark.clone())));
        self.unsaved.extend(marks);
    }

    /// Reports all decisions on the current plan. If the file cannot be used, those are the ones
    /// that the user has made in this process.
    fn restore(&mut self) {
        let _ = self.sync();
        self.send(MarkEvent::Restored(self.decisions(|_| true)));
    }

    fn report_changes(&self, before: &Marks) {
        let entries = self.decisions(|mark| before.get(&mark.key) != Some(mark));
        if !entries.is_empty() {
            self.send(MarkEvent::Changed(entries));
        }
    }

    /// Saves what is unsaved and reads the file. Returns the marks that were known before.
    fn sync(&mut self) -> Result<Marks, SaveError> {
        self.stamp = self.file_stamp();
        let marks = self.review_file.as_ref().map_err(Arc::clone).and_then(|review_file| {
            let is_saved = self.unsaved.is_empty();
            if is_saved { review_file.load() } else { review_file.save(self.unsaved.clone()) }
                .map_err(Arc::new)
        });
        let marks = marks.inspect_err(|error| self.send(MarkEvent::SaveFailed(error.clone())))?;
        self.unsaved.clear();
        Ok(std::mem::replace(&mut self.known, marks))
    }

    fn decisions(&self, wanted: impl Fn(&Mark) -> bool) -> Vec<ChangeDecision> {
        let lifetime = self.review_file.as_ref().ok().and_then(|review_file| review_file.lifetime);
        self.plan.analysis.mark_context().decisions(&self.known, lifetime, wanted)
    }

    fn file_stamp(&self) -> Option<FileStamp> {
        FileStamp::read(&self.review_file.as_ref().ok()?.path)
    }

    fn send(&self, event: MarkEvent) {
        self.job.send((self.plan.generation, event));
    }
}

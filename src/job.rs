//! Work on a background thread, so that the explorer never waits for it.
//!
//! A job sends its results down a channel of its own. Dropping the `Job` cancels the work and
//! discards whatever it still sends, so a result can never reach a plan that it was not made for.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

/// Tells the event loop that a job has something to collect.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// The owner's end of a background job that sends results of type `T`.
pub struct Job<T> {
    results: Receiver<T>,
    flags: Arc<Flags>,
    is_finished: bool,
}

/// The working thread's end of a job.
pub struct JobContext<T> {
    results: Sender<T>,
    flags: Arc<Flags>,
    waker: Waker,
}

#[derive(Default)]
struct Flags {
    is_cancelled: AtomicBool,
    /// Whether the owner is in `poll`. It needs no waking then, which saves drawing a frame twice.
    is_awaited: AtomicBool,
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(waker: &Waker, work: impl FnOnce(&JobContext<T>) + Send + 'static) -> Self {
        let (sender, results) = mpsc::channel();
        let flags = Arc::new(Flags::default());
        let context = JobContext { results: sender, flags: flags.clone(), waker: waker.clone() };
        thread::spawn(move || {
            work(&context);
            let JobContext { results, flags, waker } = context;
            drop(results);
            // The owner may be waiting for a cancelled job to end before it starts another.
            if flags.is_cancelled.load(SeqCst) {
                waker();
            }
        });
        Self { results, flags, is_finished: false }
    }
}

impl<T> Job<T> {
    /// The results that have arrived. If there are none, this waits up to `timeout` for one.
    pub fn poll(&mut self, timeout: Duration) -> Vec<T> {
        self.flags.is_awaited.store(true, SeqCst);
        let mut results = Vec::from_iter(self.results.recv_timeout(timeout));
        self.flags.is_awaited.store(false, SeqCst);
        loop {
            match self.results.try_recv() {
                Ok(result) => results.push(result),
                Err(error) => {
                    self.is_finished = error == TryRecvError::Disconnected;
                    return results;
                }
            }
        }
    }

    /// Waits up to `timeout` for the job to finish, and returns the last result that has arrived.
    pub fn latest(&mut self, timeout: Duration) -> Option<T> {
        let deadline = Instant::now() + timeout;
        let mut latest = None;
        loop {
            latest = self.poll(deadline.saturating_duration_since(Instant::now())).pop().or(latest);
            if self.is_finished || Instant::now() >= deadline {
                return latest;
            }
        }
    }

    /// Whether the work had ended at the last `poll`.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Asks the work to stop. It does so when it next looks at `is_cancelled`.
    pub fn cancel(&self) {
        self.flags.is_cancelled.store(true, SeqCst);
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl<T> JobContext<T> {
    pub fn send(&self, result: T) {
        if self.results.send(result).is_ok() && !self.flags.is_awaited.load(SeqCst) {
            (self.waker)();
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.flags.is_cancelled.load(SeqCst)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIMEOUT: Duration = Duration::from_secs(60);

    fn waker() -> (Waker, Receiver<()>) {
        let (sender, wakes) = mpsc::channel();
        (Arc::new(move || _ = sender.send(())), wakes)
    }

    #[test]
    fn a_result_that_nobody_waits_for_wakes_the_owner() {
        let (waker, wakes) = waker();
        let mut job = Job::spawn(&waker, |job| [1, 2].into_iter().for_each(|n| job.send(n)));
        wakes.recv_timeout(TIMEOUT).unwrap();
        assert_eq!(job.latest(TIMEOUT), Some(2));
        assert!(job.is_finished());
    }

    #[test]
    fn dropping_a_job_stops_it() {
        let (waker, wakes) = waker();
        let endless = Job::<()>::spawn(&waker, |job| {
            while !job.is_cancelled() {
                thread::yield_now();
            }
        });
        assert!(wakes.try_recv().is_err());
        drop(endless);
        wakes.recv_timeout(TIMEOUT).unwrap();
    }
}

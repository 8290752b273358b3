//! Works through the stacks, a few at a time, each after those that it waits for.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, mpsc};
use std::thread;

/// The results of some jobs, by their keys.
pub type Results<K, T> = BTreeMap<K, Arc<T>>;

/// Calls `work` for each of `keys`, and gives it the results of the keys that it `waits_for`,
/// directly or not.
pub fn run<K: Copy + Ord + Send, T: Send + Sync>(
    keys: &[K],
    max_running: usize,
    waits_for: impl Fn(K) -> Vec<K>,
    work: impl Fn(K, &Results<K, T>) -> T + Sync,
) -> Results<K, T> {
    // A key waits for more than each of those that it waits for, unless they form a cycle. The
    // waits within one are dropped, so that it cannot stall the work.
    let counts: BTreeMap<_, _> = keys.iter().map(|key| (*key, waits_for(*key).len())).collect();
    let with_earlier = |key: &K| {
        let mut earlier = waits_for(*key);
        earlier.retain(|other| counts[other] < counts[key]);
        (*key, earlier)
    };
    let mut pending: Vec<_> = keys.iter().map(with_earlier).collect();
    let mut results = Results::new();
    let (sender, finished) = mpsc::channel();
    thread::scope(|scope| {
        while results.len() < keys.len() {
            let running = keys.len() - pending.len() - results.len();
            let is_ready =
                |(_, earlier): &(K, Vec<K>)| earlier.iter().all(|k| results.contains_key(k));
            if let Some(at) = pending.iter().position(is_ready).filter(|_| running < max_running) {
                let (key, earlier) = pending.remove(at);
                let earlier = earlier.into_iter().map(|k| (k, Arc::clone(&results[&k]))).collect();
                let (sender, work) = (sender.clone(), &work);
                scope.spawn(move || {
                    sender
                        .send((key, panic::catch_unwind(AssertUnwindSafe(|| work(key, &earlier)))))
                });
            } else if let Ok((key, result)) = finished.recv() {
                // After a panic the scope still waits for the other jobs, and so for their engines.
                results
                    .insert(key, Arc::new(result.unwrap_or_else(|why| panic::resume_unwind(why))));
            }
        }
    });
    results
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_job_gets_the_results_of_those_it_waits_for() {
        let waits_for = |key| Vec::from_iter(('a'..='c').filter(|other| *other > key));
        let results = run(&['a', 'b', 'c'], 3, waits_for, |key, earlier: &Results<_, String>| {
            format!("{key}({})", earlier.values().map(|text| text.as_str()).collect::<String>())
        });
        assert_eq!(*results[&'a'], "a(b(c())c())");
    }

    #[test]
    fn a_cycle_does_not_stall() {
        assert_eq!(run(&[true, false], 1, |key| vec![!key], |_, _| ()).len(), 2);
    }

    #[test]
    fn independent_jobs_run_at_once() {
        let barrier = Barrier::new(3);
        let keys = Vec::from_iter(0..6);
        let results = run(&keys, 3, |_| Vec::new(), |_, _| barrier.wait().is_leader());
        assert_eq!(results.values().filter(|is_leader| ***is_leader).count(), 2);
    }
}

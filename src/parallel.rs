//! Spreads work on many changes over the processor's cores.

use std::num::NonZero;
use std::thread;

/// Fewer items than this are not worth a thread.
const SMALLEST_SHARE: usize = 200;

/// The results are in the order of `items`.
pub fn in_parallel<T: Copy + Sync, R: Send>(items: &[T], work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let shares = items.chunks(items.len().div_ceil(cores).max(SMALLEST_SHARE));
    thread::scope(|scope| {
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().copied().map(&work).collect::<Vec<_>>()))
            .collect();
        threads
            .into_iter()
            .flat_map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    })
}

//! Spreads work over the cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;

/// The results are in the order of the items.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let (next, cores) = (AtomicUsize::new(0), std::thread::available_parallelism().map_or(1, usize::from));
    let take = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&place| place < items.len());
        places.map(|place| Ok((place, work(&items[place])?))).collect::<Result<Vec<_>>>()
    };
    let shares = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..cores.min(items.len())).map(|_| scope.spawn(take)).collect();
        let joined =
            workers.into_iter().map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.collect::<Result<Vec<_>>>()
    });
    let mut results: Vec<_> = shares?.into_iter().flatten().collect();
    results.sort_by_key(|&(place, _)| place);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

//! Shares work among threads, so that the results do not depend on their number.

/// The results of `work` on `parts`, in order. Each but the first gets a thread of its own.
pub(crate) fn side_by_side<P: Send, T: Send>(
    parts: impl IntoIterator<Item = P>,
    work: impl Fn(P) -> T + Sync,
) -> Vec<T> {
    let mut parts = parts.into_iter();
    let first = parts.next();
    std::thread::scope(|scope| {
        let others = Vec::from_iter(parts.map(|part| scope.spawn(|| work(part))));
        let first = first.map(&work);
        let joined = others.into_iter().map(|thread| thread.join());
        let others =
            joined.map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        first.into_iter().chain(others).collect()
    })
}

/// The results of `work` on `items`, in order. Each of up to so many `threads` takes the next item
/// as soon as it is free.
#[cfg(feature = "weighted")]
pub(crate) fn map_on<I: Sync, T: Send>(
    threads: usize,
    items: &[I],
    work: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    use std::sync::atomic::{AtomicUsize, Ordering};

    let next = AtomicUsize::new(0);
    let take = || {
        let number = next.fetch_add(1, Ordering::Relaxed);
        Some((number, work(items.get(number)?)))
    };
    let parts = side_by_side(0..threads.min(items.len()).max(1), |_| {
        Vec::from_iter(std::iter::from_fn(take))
    });
    let mut results = Vec::from_iter(parts.into_iter().flatten());
    results.sort_unstable_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}

//! Work that may run on several threads. Results keep their order, so threads change no bit.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Work on fewer values than this is done sooner than another thread wakes.
const WORTH_A_THREAD: usize = 4096;

/// Applies `work` to each item: in parallel under the `rayon` feature.
pub(crate) fn map<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    #[cfg(feature = "rayon")]
    if items.len() > 1 {
        use rayon::prelude::*;
        return items.into_par_iter().with_max_len(1).map(work).collect();
    }
    items.into_iter().map(work).collect()
}

/// Like [`map`], but on this thread when a `size` in values per item is not worth a wake-up.
pub(crate) fn map_sized<T: Send, U: Send>(
    size: usize,
    items: Vec<T>,
    work: impl Fn(T) -> U + Sync + Send,
) -> Vec<U> {
    if size < WORTH_A_THREAD { items.into_iter().map(work).collect() } else { map(items, work) }
}

/// Does two pieces of work, side by side if their `size` in values is worth a wake-up.
pub(crate) fn join<A: Send, B: Send>(
    size: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    match size >= WORTH_A_THREAD {
        #[cfg(feature = "rayon")]
        true => rayon::join(first, second),
        _ => (first(), second()),
    }
}

/// The vector of `value(0)`, …, `value(len − 1)`, whose memory the threads first touch themselves.
pub(crate) fn tabulate<T: Send>(len: usize, value: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    #[cfg(feature = "rayon")]
    {
        use rayon::prelude::*;
        if len > 2 * WORTH_A_THREAD {
            return (0..len).into_par_iter().with_min_len(WORTH_A_THREAD / 2).map(value).collect();
        }
    }
    (0..len).map(value).collect()
}

/// One value for each index below `len`, which `add` puts on a list in parts of some `size`.
pub(crate) fn in_parts<T: Copy + Send + Sync, E: Send>(
    len: usize,
    size: usize,
    add: impl Fn(Range<usize>, &mut Vec<T>) -> Result<(), E> + Sync,
) -> Result<Vec<T>, E> {
    let (part, mut values) = (|start: usize| start..len.min(start + size), Vec::new());
    if len <= 2 * size || threads() == 1 {
        values.reserve_exact(len);
        return (0..len)
            .step_by(size)
            .try_for_each(|start| add(part(start), &mut values))
            .map(|()| values);
    }
    // Any value will do to take the room, so that no part has to be kept aside.
    add(part(0), &mut values)?;
    let mut all = tabulate(len, |index| values[index.min(size - 1)]);
    let done = map(all.chunks_mut(size).enumerate().skip(1).collect(), |(number, room)| {
        let mut values = Vec::with_capacity(size);
        add(part(number * size), &mut values).map(|()| room.copy_from_slice(&values))
    });
    done.into_iter().collect::<Result<(), E>>().map(|()| all)
}

#[cfg(feature = "table")]
pub(crate) fn sort_unstable(values: &mut [u64]) {
    #[cfg(feature = "rayon")]
    rayon::slice::ParallelSliceMut::par_sort_unstable(values);
    #[cfg(not(feature = "rayon"))]
    values.sort_unstable();
}

pub(super) fn threads() -> usize {
    #[cfg(feature = "rayon")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "rayon"))]
    1
}

/// Like [`tabulate`], or the first error.
pub(crate) fn try_tabulate<T: Copy + Send + Sync, E>(
    len: usize,
    value: impl Fn(usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let Some(first) = (len > 0).then(|| value(0)).transpose()? else { return Ok(vec![]) };
    let failed = AtomicUsize::new(len);
    let stand_in = |index| {
        failed.fetch_min(index, Relaxed);
        first
    };
    let values = tabulate(len, |index| value(index).unwrap_or_else(|_| stand_in(index)));
    (failed.into_inner()..len).next().map(value).transpose().map(|_| values)
}

/// The indices below `len` that pass a `test`, in rising order.
pub(crate) fn filter(len: usize, test: impl Fn(usize) -> bool + Sync) -> Vec<usize> {
    const CHUNK: usize = 1 << 16;
    let passing =
        |start: usize| (start..len.min(start + CHUNK)).filter(|&i| test(i)).collect::<Vec<_>>();
    map((0..len).step_by(CHUNK).collect(), passing).concat()
}

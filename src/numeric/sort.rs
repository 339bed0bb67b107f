//! Sorting by numbers, on threads.

use super::parallel::{map, tabulate, threads};

/// Sorts by a `key`. Ties fall in any order, so nothing may depend on theirs.
pub(crate) fn sort_by_key<T: Send>(items: &mut [T], key: impl Fn(&T) -> f64 + Sync) {
    #[cfg(feature = "rayon")]
    if items.len() > 1 << 14 {
        return rayon::slice::ParallelSliceMut::par_sort_unstable_by(items, |a, b| {
            key(a).total_cmp(&key(b))
        });
    }
    items.sort_unstable_by(|a, b| key(a).total_cmp(&key(b)));
}

/// The indices of `values` in rising order of value; equal values keep their input order.
pub(crate) fn ascending(values: &[f64]) -> Vec<usize> {
    // Integers that sort as the floats do compare faster. Adding 0 makes −0 equal to 0.
    let key = |index: usize| {
        let bits = (values[index] + 0.0).to_bits();
        if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
    };
    // The index takes the place of the key's last bits, which seldom decide.
    let low = values.len().next_power_of_two() as u64 - 1;
    let mut packed = tabulate(values.len(), |index| key(index) & !low | index as u64);
    sort(&mut packed);
    for close in packed.chunk_by_mut(|a, b| a ^ b <= low).filter(|close| close.len() > 1) {
        close.sort_by_key(|packed| key((packed & low) as usize));
    }
    packed.into_iter().map(|packed| (packed & low) as usize).collect()
}

/// Halving at the median lets threads share the standard sort, which is faster than rayon's.
fn sort(keys: &mut [u64]) {
    fn within(keys: &mut [u64], threads: usize) {
        if threads < 2 || keys.len() < 1 << 15 {
            return keys.sort_unstable();
        }
        let (low, _, high) = keys.select_nth_unstable(keys.len() / 2);
        map(vec![low, high], |half| within(half, threads / 2));
    }
    within(keys, if keys.len() < 1 << 15 { 1 } else { threads() });
}

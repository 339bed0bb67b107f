//! Which features have one design.

use foldhash::{HashMap, HashSet};

use super::Merge;
use crate::family::{Families, FamilyShape};
use crate::numeric::parallel;

/// Equal for features that may be merged.
fn compute_design_key(
    families: &Families,
    feature: usize,
    merge: Merge,
) -> Option<(FamilyShape, u64)> {
    let family = families.of(feature);
    let shape = family.shape()?;
    let scale = if merge == Merge::Shapes { None } else { family.theta_at(1.0) };
    Some((shape, scale.unwrap_or(0.0).to_bits()))
}

/// Whether most features of an even sample have the design of an earlier one.
pub(super) fn are_often_shared(families: &Families, merge: Merge) -> bool {
    const SAMPLE: usize = 4096;
    let (Some(count), mut seen) = (families.count(), HashSet::default()) else { return true };
    let sample = (0..count).step_by(count.div_ceil(SAMPLE));
    let repeats = sample
        .clone()
        .filter(|&at| compute_design_key(families, at, merge).is_some_and(|key| !seen.insert(key)));
    2 * repeats.count() > sample.len()
}

/// For each feature, the first one that has its design.
pub(super) fn design_ids(families: &Families, merge: Merge) -> Vec<u32> {
    const CHUNK: usize = 1 << 14;
    let first_like = |firsts: &mut HashMap<_, _>, feature: usize| {
        compute_design_key(families, feature, merge)
            .map_or(feature as u32, |key| *firsts.entry(key).or_insert(feature as u32))
    };
    // First within each chunk, in parallel; then among the chunks' own firsts.
    let count = families.distinct();
    let mut ids = parallel::map((0..count).step_by(CHUNK).collect(), |start| {
        let mut firsts = HashMap::default();
        (start..count.min(start + CHUNK))
            .map(|feature| first_like(&mut firsts, feature))
            .collect::<Vec<u32>>()
    })
    .concat();
    if count > CHUNK {
        let mut firsts = HashMap::default();
        for feature in 0..count {
            let first = ids[feature] as usize;
            ids[feature] =
                if first == feature { first_like(&mut firsts, feature) } else { ids[first] };
        }
    }
    ids
}

/// The features in order of their ids, by a counting sort, and the bounds of each id's part.
pub(super) fn by_id(ids: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut next = vec![0_u32; ids.iter().max().map_or(1, |&last| last as usize + 2)];
    ids.iter().for_each(|&id| next[id as usize + 1] += 1);
    (0..next.len() - 1).for_each(|id| next[id + 1] += next[id]);
    let (mut order, mut ends) = (vec![0; ids.len()], next.clone());
    ends.dedup();
    for (feature, &id) in (0..).zip(ids) {
        order[next[id as usize] as usize] = feature;
        next[id as usize] += 1;
    }
    (order, ends)
}

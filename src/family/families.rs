//! Type-erased storage of each feature's family, so that the codes are compiled once.

use std::fmt;
use std::sync::Arc;

use super::{Bulk, Designs, Family};
use crate::numeric::parallel;

/// The families of a set of features: one that all share, or one for each.
#[derive(Clone)]
pub(crate) struct Families {
    list: Arc<dyn FamilyList>,
    is_shared: bool,
}

impl Families {
    pub fn shared(family: impl Family) -> Self {
        Self::one_or_each(Arc::new(vec![family]))
    }

    /// A list of length 1 is shared by every feature.
    pub fn one_or_each<F: Family>(families: Arc<Vec<F>>) -> Self {
        Self { is_shared: families.len() == 1, list: families }
    }

    pub fn clone_from_designs<D: Designs + ?Sized>(designs: &D) -> Self {
        let families = designs.families();
        let list = parallel::tabulate(families.len(), |index| dyn_clone::clone(&families[index]));
        Self { list: Arc::new(list), is_shared: D::SHARED }
    }

    /// The families of the features at `indices`, renumbered from 0.
    pub fn subset(&self, indices: &[usize]) -> Self {
        let subset = || Arc::new(Subset { all: self.clone(), indices: indices.to_vec() });
        Self { list: if self.is_shared { self.list.clone() } else { subset() }, ..*self }
    }

    /// The number of families, or `None` if all features share one.
    pub fn count(&self) -> Option<usize> {
        (!self.is_shared).then(|| self.list.len())
    }

    #[inline(always)]
    pub fn of(&self, feature: usize) -> &dyn Bulk {
        self.list.get(if self.is_shared { 0 } else { feature })
    }

    /// An upper bound on the number of distinct families.
    pub fn distinct(&self) -> usize {
        self.count().unwrap_or(1)
    }
}

impl fmt::Debug for Families {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Families").field("distinct", &self.distinct()).finish_non_exhaustive()
    }
}

trait FamilyList: Send + Sync {
    fn len(&self) -> usize;
    fn get(&self, index: usize) -> &dyn Bulk;
}

impl<F: Family> FamilyList for Vec<F> {
    fn len(&self) -> usize {
        self.len()
    }

    fn get(&self, index: usize) -> &dyn Bulk {
        &self[index]
    }
}

struct Subset {
    all: Families,
    indices: Vec<usize>,
}

impl FamilyList for Subset {
    fn len(&self) -> usize {
        self.indices.len()
    }

    fn get(&self, index: usize) -> &dyn Bulk {
        self.all.of(self.indices[index])
    }
}

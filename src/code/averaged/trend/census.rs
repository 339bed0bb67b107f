//! The features as witnesses: counts by their cell of places and the band of their z.
//!
//! However many features there are, there are few such groups, and leaving a feature out is taking
//! one from its group's count.

use super::ladder::BANDS;
use super::side::{Place, Side};

/// The sides of a cell.
const CELL: Place = Place { position: 0.5, error: 0.25 };

/// As many cells as places can reach, half of them on either side of 0.
const COLUMNS: usize = 10;
const ROWS: usize = 98;

/// The features whose places round down to one corner.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    corner: Place,
    /// Where all of them count as standing, as witnesses.
    pub mean: Place,
    pub size: f64,
    /// Each band that occurs, and how often.
    pub counts: Vec<(usize, f64)>,
}

#[derive(Clone, Debug)]
pub(super) struct Census {
    pub cells: Vec<Cell>,
    /// For each feature, the number of its count among those of all cells.
    pub groups: Vec<u16>,
}

impl Census {
    pub fn new(place: impl Fn(usize) -> Place, bands: &[u8]) -> Self {
        // For each key, one more than the number of its tally.
        let (mut known, mut tallies) = (vec![0_u16; COLUMNS * ROWS * BANDS.len()], Vec::new());
        let mut groups = Vec::with_capacity(bands.len());
        for (feature, &band) in bands.iter().enumerate() {
            let place = place(feature);
            let cell = [(0, COLUMNS), (1, ROWS)]
                .map(|(axis, count)| floor(steps(place)[axis]) + count as i32 / 2);
            let key =
                (cell[0] as usize * ROWS + cell[1] as usize) * BANDS.len() + usize::from(band);
            if known[key] == 0 {
                let corner = steps(place).map(|steps| floor(steps) as i8);
                tallies.push(((corner, band), (tallies.len(), [0.0; 3])));
                known[key] = tallies.len() as u16;
            }
            let (_, (_, [count, x, u])) = &mut tallies[usize::from(known[key] - 1)];
            (*count, *x, *u) = (*count + 1.0, *x + place.position, *u + place.error);
            groups.push(known[key] - 1);
        }
        tallies.sort_unstable_by_key(|&(key, _)| key);
        let mut numbers = vec![0; tallies.len()];
        (0..).zip(&tallies).for_each(|(number, (_, (met, _)))| numbers[*met] = number);
        groups.iter_mut().for_each(|group| *group = numbers[usize::from(*group)]);

        let cells = tallies.chunk_by(|a, b| a.0.0 == b.0.0).map(|tallies| {
            let [size, x, u] = [0, 1, 2].map(|k| tallies.iter().map(|tally| tally.1.1[k]).sum());
            let [position, error] = tallies[0].0.0.map(f64::from);
            let counts = tallies.iter().map(|&((_, band), (_, sums))| (band.into(), sums[0]));
            let mean = Place { position: x / size, error: u / size };
            let corner = Place { position: position * CELL.position, error: error * CELL.error };
            Cell { corner, mean, size, counts: counts.collect() }
        });
        Self { cells: cells.collect(), groups }
    }

    /// The mean position of each column of cells, and its share of the features.
    pub fn positions(&self) -> Vec<(f64, f64)> {
        let column = |cells: &[Cell]| {
            let size: f64 = cells.iter().map(|cell| cell.size).sum();
            let sum: f64 = cells.iter().map(|cell| cell.size * cell.mean.position).sum();
            (sum / size, size / self.groups.len() as f64)
        };
        self.cells.chunk_by(|a, b| a.corner.position == b.corner.position).map(column).collect()
    }
}

impl Cell {
    pub fn corners(&self) -> [Place; 4] {
        let Place { position, error } = self.corner;
        [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|[x, u]| Place {
            position: position + x * CELL.position,
            error: error + u * CELL.error,
        })
    }
}

/// How many corners count. Without `side` information, every feature stands on the first.
pub(super) fn corners(side: Option<&Side>) -> usize {
    if side.is_some() { 4 } else { 1 }
}

/// The weight of each of its cell's [`corners`](Cell::corners) at a place.
#[inline(always)]
pub(super) fn corner_weights(place: Place) -> [f64; 4] {
    let [x, u] = steps(place).map(|steps| steps - f64::from(floor(steps)));
    [(1.0 - x) * (1.0 - u), x * (1.0 - u), (1.0 - x) * u, x * u]
}

#[inline(always)]
fn steps(Place { position, error }: Place) -> [f64; 2] {
    [position / CELL.position, error / CELL.error]
}

/// Without a call to the C library.
#[inline(always)]
fn floor(steps: f64) -> i32 {
    steps as i32 - i32::from(f64::from(steps as i32) > steps)
}

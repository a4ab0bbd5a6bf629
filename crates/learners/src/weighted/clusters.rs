//! A language model's first drafts: states are clusters of prefixes with like futures.
//!
//! A spectral fit would give negative weights to unlikely words. These drafts are probabilistic
//! automata, so every word has a probability, and a logarithm.

use autex_automata::nalgebra::{DMatrix, DVector};

use super::draft::Draft;
use super::table::Table;
use super::target::Target;

const ROUNDS_PER_SPLIT: usize = 5;
/// Rows that differ by less than this on average are the same but for rounding.
const ROUNDING: f64 = 1e-10;
/// How many observed steps a symbol's typical destinations count as.
const PRIOR: f32 = 0.3;
/// The share of a symbol's typical destinations that is spread over all states.
const EVEN_SHARE: f32 = 0.05;

/// A partition of the table's rows, which is refined by cutting its widest cluster in two.
pub struct Clusters<'t> {
    table: &'t Table<'t>,
    symbols: usize,
    clusters: Vec<Cluster>,
}

struct Cluster {
    rows: Vec<usize>,
    centre: DVector<f64>,
    /// The sum of the squared distances from the centre.
    spread: f64,
}

impl<'t> Clusters<'t> {
    /// All rows in one cluster.
    pub fn new(table: &'t Table<'t>, symbols: usize) -> Self {
        let all = Cluster::of((0..table.rows.len()).collect(), &table.features);
        Self { table, symbols, clusters: vec![all] }
    }

    /// The draft of `states`, which must not be fewer than last time, or of as many as differ.
    pub fn draft(&mut self, states: usize) -> Option<Draft> {
        let before = self.clusters.len();
        while self.clusters.len() < states && self.split_widest().is_some() {}
        (self.clusters.len() > before || states == 1).then(|| self.count())
    }

    fn split_widest(&mut self) -> Option<()> {
        let widest = self.clusters.iter_mut().max_by(|a, b| a.spread.total_cmp(&b.spread))?;
        let [one, other] = widest.halves(&self.table.features)?;
        *widest = one;
        self.clusters.push(other);
        Some(())
    }

    /// The automaton whose probabilities are the table's frequencies.
    fn count(&self) -> Draft {
        let rows = &self.table.rows;
        let states = self.clusters.len();
        let mut draft = Draft::zeros(Target::Distribution, states, self.symbols);
        let mut state_of = vec![0; rows.len()];
        for (state, cluster) in self.clusters.iter().enumerate() {
            for &row in &cluster.rows {
                state_of[row] = state;
                for (mean, chance) in draft.readout_mut(state).iter_mut().zip(rows[row].outputs) {
                    *mean += chance / cluster.rows.len() as f32;
                }
            }
        }
        draft.initial_mut()[state_of[0]] = 1.0;
        for (symbol, departures) in self.table.departures(self.symbols).iter().enumerate() {
            // Each state starts from where the symbol leads in general.
            let mut typical = vec![PRIOR * EVEN_SHARE / states as f32; states];
            for &row in departures {
                typical[state_of[row + 1]] += PRIOR / departures.len() as f32;
            }
            (0..states)
                .for_each(|state| draft.transitions_mut(symbol, state).copy_from_slice(&typical));
            for &row in departures {
                draft.transitions_mut(symbol, state_of[row])[state_of[row + 1]] += 1.0;
            }
            for state in 0..states {
                let chance = draft.readout(state)[symbol];
                let counts = draft.transitions_mut(symbol, state);
                let total: f32 = counts.iter().sum();
                counts.iter_mut().for_each(|count| *count *= chance / total);
            }
        }
        draft
    }
}

impl Cluster {
    fn of(rows: Vec<usize>, features: &DMatrix<f64>) -> Self {
        let mut centre = DVector::zeros(features.nrows());
        let mut squares = 0.0;
        for &row in &rows {
            centre.axpy(1.0 / rows.len() as f64, &features.column(row), 1.0);
            squares += features.column(row).norm_squared();
        }
        Self { spread: squares - rows.len() as f64 * centre.norm_squared(), centre, rows }
    }

    /// 2-means, from a cut across the direction in which the rows spread most.
    fn halves(&self, features: &DMatrix<f64>) -> Option<[Self; 2]> {
        if self.spread <= ROUNDING * self.rows.len() as f64 {
            return None;
        }
        let offsets = self.rows.iter().map(|&row| features.column(row) - &self.centre);
        let offsets = DMatrix::from_columns(&Vec::from_iter(offsets));
        let farthest = offsets.column_iter().max_by(|a, b| a.norm().total_cmp(&b.norm()))?;
        let mut direction = farthest.into_owned();
        for _ in 0..ROUNDS_PER_SPLIT {
            direction = (&offsets * offsets.tr_mul(&direction)).normalize();
        }
        let mut middle = self.centre.clone();
        let mut halves = None;
        for _ in 0..ROUNDS_PER_SPLIT {
            let bound = direction.dot(&middle);
            let sides =
                self.rows.iter().partition(|&&row| features.column(row).dot(&direction) > bound);
            let [one, other] = <[Vec<usize>; 2]>::from(sides).map(|rows| Self::of(rows, features));
            if one.rows.is_empty() || other.rows.is_empty() {
                break;
            }
            (direction, middle) =
                (&one.centre - &other.centre, (&one.centre + &other.centre) / 2.0);
            halves = Some([one, other]);
        }
        halves
    }
}

//! A regressor's first drafts: states are the table's principal directions, and each symbol's matrix
//! is a least-squares fit of where it leads.

use autex_automata::nalgebra::{DMatrix, DVector};
use autex_automata::{Deadline, ModelError};

use super::draft::Draft;
use super::table::Table;
use super::target::Target;

/// The directions are found on this many rows at most.
const MOST_ROWS: usize = 8192;
/// A singular value below this share of the largest is the rounding of an `f32`.
const ROUNDING: f64 = 3e-6;
/// Keeps the equations of a tiny table solvable.
const JITTER: f64 = 1e-6;
const RIDGE: f64 = 0.1;

/// The normal equations for the most states. Those for fewer are their upper left corners.
pub struct Spectral {
    keeps_constant: bool,
    initial: DVector<f64>,
    /// For each symbol, Σ x·xᵀ and Σ x·yᵀ over its steps from x to y.
    moments: Vec<[DMatrix<f64>; 2]>,
    /// Σ x·f(x) over all steps.
    output_moments: DVector<f64>,
}

impl Spectral {
    /// If it `keeps_constant`, state 0 weighs exactly 1 after every word, so that the mean output
    /// can neither fade nor grow on long ones.
    pub fn new(
        table: &Table<'_>,
        symbols: usize,
        most_states: usize,
        keeps_constant: bool,
        deadline: &Deadline,
    ) -> Result<Self, ModelError> {
        let (projection, offset) = whitening(&table.features, most_states, keeps_constant);
        let states_of = |rows: &[usize]| {
            let mut states = &projection * table.features.select_columns(rows);
            states.column_iter_mut().for_each(|mut state| state += &offset);
            states
        };
        let mut moments = Vec::new();
        let mut output_moments = DVector::zeros(offset.len());
        for rows in table.departures(symbols) {
            deadline.check()?;
            let before = states_of(&rows);
            let after = states_of(&Vec::from_iter(rows.iter().map(|row| row + 1)));
            let outputs = rows.iter().map(|&row| f64::from(table.rows[row].outputs[0]));
            output_moments += &before * DVector::from_iterator(rows.len(), outputs);
            moments.push([&before * before.transpose(), &before * after.transpose()]);
        }
        let initial = states_of(&[0]).column(0).into_owned();
        Ok(Self { keeps_constant, initial, moments, output_moments })
    }

    /// The draft of `states`, if the table's rank is that high.
    pub fn draft(&self, states: usize) -> Option<Draft> {
        if states > self.initial.len() {
            return None;
        }
        let corner = |matrix: &DMatrix<f64>| matrix.view((0, 0), (states, states)).into_owned();
        let identity = DMatrix::<f64>::identity(states, states);
        let pooled = |part: usize| {
            self.moments.iter().fold(&identity * JITTER, |sum, of| sum + corner(&of[part]))
        };
        let all = pooled(0).cholesky()?;
        let typical = all.solve(&pooled(1));
        let final_weights = all.solve(&self.output_moments.rows(0, states));

        let mut draft = Draft::zeros(Target::Number, states, self.moments.len());
        for (symbol, [squares, products]) in self.moments.iter().enumerate() {
            // Where a symbol was seldom seen, the ridge makes it do what symbols do on average.
            let squares = (corner(squares) + &identity * RIDGE).cholesky()?;
            let mut matrix = squares.solve(&(corner(products) + &typical * RIDGE));
            if self.keeps_constant {
                matrix.set_column(0, &identity.column(0));
            }
            for state in 0..states {
                narrow(draft.transitions_mut(symbol, state), matrix.row(state).iter());
            }
        }
        for (state, weight) in final_weights.iter().enumerate() {
            draft.readout_mut(state)[0] = *weight as f32;
        }
        narrow(draft.initial_mut(), self.initial.iter());
        Some(draft)
    }
}

fn narrow<'v>(places: &mut [f32], values: impl Iterator<Item = &'v f64>) {
    places.iter_mut().zip(values).for_each(|(place, &value)| *place = value as f32);
}

/// The matrix and offset that take features to uncorrelated states with a mean square of 1.
fn whitening(
    features: &DMatrix<f64>,
    most_states: usize,
    keeps_constant: bool,
) -> (DMatrix<f64>, DVector<f64>) {
    let count = features.nrows();
    // The empty suffix is the output itself, and counts for more than any other.
    let mut stress = DVector::repeat(count, 1.0);
    stress[0] = 0.3 * (count as f64).sqrt() + 1.0;
    let stride = features.ncols().div_ceil(MOST_ROWS);
    let mut sample =
        features.select_columns(&Vec::from_iter((0..features.ncols()).step_by(stride)));
    let size = sample.norm() / (sample.ncols() as f64).sqrt();
    let mean = sample.column_mean() * f64::from(keeps_constant);
    for mut column in sample.column_iter_mut() {
        column -= &mean;
        column.component_mul_assign(&stress);
    }
    let eigen = (&sample * sample.transpose() / sample.ncols() as f64).symmetric_eigen();
    let mut order = Vec::from_iter(0..count);
    order.retain(|&at| eigen.eigenvalues[at] > (ROUNDING * size).powi(2));
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));

    let first = usize::from(keeps_constant);
    let mut projection = DMatrix::zeros((first + order.len()).min(most_states), count);
    for (mut row, &at) in projection.row_iter_mut().skip(first).zip(&order) {
        let direction = eigen.eigenvectors.column(at).component_mul(&stress);
        row.tr_copy_from(&(direction / eigen.eigenvalues[at].sqrt()));
    }
    let mut offset = -(&projection * mean);
    offset.rows_mut(0, first).fill(1.0);
    (projection, offset)
}

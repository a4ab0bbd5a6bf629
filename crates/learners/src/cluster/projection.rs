//! A view of hidden states in which those that will answer differently lie far apart.

use autex_automata::nalgebra::{DMatrix, RowDVector};
use autex_automata::{Class, Deadline, ModelError, WhiteBox};
use autex_words::Sample;

/// The directions that are kept.
pub(super) const DIRECTIONS: usize = 60;
/// Wider states are folded to this width, by sums that keep distances about as they are.
const FOLDED: usize = 64;
/// The states at one in so many places of the sample are probed.
const PROBED_ONE_IN: usize = 7;
/// A probe is a stretch of the sample. Its answers count at lengths that are powers of two.
const PROBES: usize = 16;
const PROBE_LENGTH: usize = 16;
/// The regression's penalty, as a share of a unit's mean variance.
const RIDGE: f32 = 0.005;
/// A direction is stretched by its influence to this power. At a half, distances would be those
/// between the predicted answers, and lose all that a linear prediction misses.
const STRETCH: f32 = 0.25;
/// Each direction has at least this share of the mean influence.
const LEAST_INFLUENCE: f32 = 1e-3;
const MOST_ITERATIONS: usize = 10_000;

pub(super) type Network<'m> = dyn WhiteBox<Output = Class> + 'm;

/// A linear map from folded states, under which they have a variance of about 1 in all.
pub(super) struct StateProjection(DMatrix<f32>);

impl StateProjection {
    /// Runs the same stretches of `sample` from many of its states, and regresses the answers on
    /// those states.
    pub(super) fn new(
        sample: &Sample,
        network: &mut Network<'_>,
        deadline: &Deadline,
    ) -> Result<Self, ModelError> {
        // The probes then cost about half as much as the sample.
        let count = (sample.size() / (2 * PROBES * PROBE_LENGTH)).clamp(512, 4096);
        let states = some_states(sample, count, network, deadline)?;
        let size = network.start().len();
        let mut points = fold(&states, size);
        let mean = points.column_mean();
        points.column_iter_mut().for_each(|mut point| point -= &mean);

        let mut effects = DMatrix::zeros(FOLDED, FOLDED);
        let mut symbols = sample.words().symbols().iter().copied();
        for _ in 0..PROBES {
            let mut states = states.clone();
            for (length, symbol) in (1_usize..=PROBE_LENGTH).zip(&mut symbols) {
                deadline.check()?;
                network.step(&mut states, &vec![symbol; points.ncols()])?;
                if length.is_power_of_two() {
                    let sums = sums_by_class(&points, &network.outputs(&states)?);
                    effects += &sums * sums.transpose();
                }
            }
        }
        let plain = || DMatrix::identity(DIRECTIONS, FOLDED);
        let map = stretch(&points, &effects).unwrap_or_else(plain);
        let variance = (&map * &points).norm_squared() / points.ncols() as f32;
        Ok(Self(map / variance.max(f32::MIN_POSITIVE).sqrt()))
    }

    /// A column for each of `states`, which have `size` numbers each.
    pub(super) fn view(&self, states: &[f32], size: usize) -> DMatrix<f32> {
        &self.0 * fold(states, size)
    }
}

/// At most `count` of the states that the network passes through on `sample`, end to end.
fn some_states(
    sample: &Sample,
    count: usize,
    network: &mut Network<'_>,
    deadline: &Deadline,
) -> Result<Vec<f32>, ModelError> {
    let mut states = Vec::new();
    let mut places = 0..count * PROBED_ONE_IN;
    for word in sample.words().iter() {
        let mut state = network.start().to_vec();
        for &symbol in word {
            let Some(place) = places.next() else { return Ok(states) };
            deadline.check()?;
            network.step(&mut state, &[symbol])?;
            if place % PROBED_ONE_IN == 0 {
                states.extend(&state);
            }
        }
    }
    Ok(states)
}

fn sums_by_class(points: &DMatrix<f32>, classes: &[Class]) -> DMatrix<f32> {
    let count = classes.iter().max().map_or(0, |&class| class as usize + 1);
    let mut sums = DMatrix::zeros(FOLDED, count);
    for (point, &class) in points.column_iter().zip(classes) {
        sums.column_mut(class as usize).axpy(1.0, &point, 1.0);
    }
    sums
}

/// The most influential directions, stretched. `effects` is the scatter of the `points`' sums by
/// answer. There are no directions if the states are all the same.
fn stretch(points: &DMatrix<f32>, effects: &DMatrix<f32>) -> Option<DMatrix<f32>> {
    let scatter = points * points.transpose();
    let ridge = DMatrix::identity(FOLDED, FOLDED) * (RIDGE * scatter.trace() / FOLDED as f32);
    let inverse = (scatter + ridge).cholesky()?.inverse();
    let influence = &inverse * effects * &inverse;
    let mean = Some(influence.trace() / FOLDED as f32).filter(|mean| mean.is_normal())?;
    let eigen = (influence / mean).try_symmetric_eigen(f32::EPSILON, MOST_ITERATIONS)?;
    let mut directions: Vec<_> =
        eigen.eigenvalues.iter().zip(eigen.eigenvectors.column_iter()).collect();
    directions.sort_by(|a, b| b.0.total_cmp(a.0));
    let rows = directions.iter().take(DIRECTIONS).map(|(influence, direction)| {
        direction.transpose() * influence.max(LEAST_INFLUENCE).powf(STRETCH)
    });
    Some(DMatrix::from_rows(&rows.collect::<Vec<RowDVector<f32>>>()))
}

fn fold(states: &[f32], size: usize) -> DMatrix<f32> {
    let states = states.chunks(size.max(1));
    let mut folded = DMatrix::zeros(FOLDED, states.len());
    for (sums, state) in folded.as_mut_slice().chunks_mut(FOLDED).zip(states) {
        for part in state.chunks(FOLDED) {
            sums.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
        }
    }
    folded
}

#[cfg(test)]
mod tests {
    use autex_automata::{BlackBox, Symbol, Words};

    use super::*;

    /// One quiet unit has the parity of the ones, and a loud one has the last symbol, to no end.
    struct Parity;

    const QUIET: f32 = 0.25;

    impl BlackBox for Parity {
        type Output = Class;

        fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
            Ok(words.iter().map(|word| word.iter().map(|bit| bit.0).sum::<u32>() % 2).collect())
        }
    }

    impl WhiteBox for Parity {
        fn start(&self) -> &[f32] {
            &[0.0, 0.0]
        }

        fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
            for (state, bit) in states.chunks_mut(2).zip(symbols) {
                state[1] = bit.0 as f32;
                state[0] = (state[0] - QUIET * state[1]).abs();
            }
            Ok(())
        }

        fn outputs(&mut self, states: &[f32]) -> Result<Vec<Class>, ModelError> {
            Ok(states.chunks(2).map(|state| Class::from(state[0] > 0.0)).collect())
        }
    }

    #[test]
    fn a_quiet_unit_that_decides_outweighs_a_loud_one_that_does_not() -> Result<(), ModelError> {
        let deadline = Deadline::default();
        let mut sample = Sample::default();
        let words = autex_words::Sampler::new(2, 0).random(200, 20..=20);
        sample.ask(&words, autex_words::Counting::EveryPrefix, &mut Parity)?;

        let views =
            StateProjection::new(&sample, &mut Parity, &deadline)?.view(&[QUIET, 0.0, 0.0, 1.0], 2);
        let quiet = views.column(0).norm();
        let loud = views.column(1).norm();
        assert!(quiet > 2.0 * loud, "{quiet} against {loud}");
        Ok(())
    }
}

//! A machine that imitates a network's hidden states, by k-means over transitions.
//!
//! Each transition stands for the mean of the states that the network has after it, and leads to the
//! nearest cluster of such means. Clustering the hidden states themselves would not do: a machine that
//! has once strayed from the network's path must know where that usually leaves it.

mod projection;
mod trajectories;

use autex_automata::nalgebra::{DMatrix, DVector};
use autex_automata::{Deadline, ModelError, Moore, State, Symbol};

pub use self::trajectories::Trajectories;
use self::trajectories::{Point, WIDTH};

const ROUNDS: usize = 100;
/// Once all clusters are there, so many rounds go through all the words.
const ROUNDS_PER_PASS: usize = 3;
/// The rounds at the end in which no cluster is given up or begun.
const SETTLING_ROUNDS: usize = 20;
/// In each other round, one in so many clusters is given up for a new one.
const RETIRED_ONE_IN: usize = 50;
/// The share of its visits that a transition remembers from round to round, at first and at last.
const MEMORY: [f32; 2] = [0.3, 0.95];
/// A transition weighs its visits to this power, since rare ones decide more than their share.
const WEIGHT_POWER: f32 = 0.6;
const MEANS_PER_PRODUCT: usize = 256;

/// A machine of at most `states` states, or of two. Its outputs are yet to be
/// [voted on](crate::fit::Corpus::vote).
pub fn imitate(
    trajectories: &Trajectories,
    symbols: usize,
    states: usize,
    deadline: &Deadline,
) -> Result<Moore, ModelError> {
    let states = states.max(2);
    let mut clusters = Clusters::new(symbols, states);
    let mut words = trajectories.words.iter().cycle();
    for round in 0..ROUNDS {
        let progress = round as f32 / ROUNDS as f32;
        clusters.visits *= MEMORY[0] + (MEMORY[1] - MEMORY[0]) * progress * progress;
        // Few clusters need few words.
        let count = trajectories.words.len() * clusters.live.len() / states / ROUNDS_PER_PASS;
        for word in words.by_ref().take(count.max(64)) {
            clusters.observe(word);
        }
        let is_settling = round + SETTLING_ROUNDS >= ROUNDS;
        let is_crowded = clusters.live.len() + 1 == states && !is_settling;
        let centres = clusters.centres(if is_crowded { states / RETIRED_ONE_IN } else { 0 });
        let misfits = clusters.redirect(&centres, deadline)?;
        if !is_settling {
            clusters.split(misfits);
        }
    }
    Ok(clusters.machine)
}

struct Clusters {
    machine: Moore,
    /// The states that are clusters. The start is none, and the others are free.
    live: Vec<State>,
    /// A column for each transition.
    means: DMatrix<f32>,
    visits: DVector<f32>,
}

impl Clusters {
    fn new(symbols: usize, states: usize) -> Self {
        let mut machine = Moore::constant(symbols, 0);
        let free: Vec<State> = (1..states).map(|_| machine.add_state(0)).collect();
        for symbol in Symbol::all(symbols) {
            machine.set_transition(State::START, symbol, free[0]);
            machine.set_transition(free[0], symbol, free[0]);
        }
        let transitions = states * symbols;
        let means = DMatrix::zeros(WIDTH, transitions);
        let visits = DVector::zeros(transitions);
        Self { machine, live: vec![free[0]], means, visits }
    }

    fn column(&self, state: State, symbol: Symbol) -> usize {
        state.index() * self.machine.symbols() + symbol.index()
    }

    fn transitions(&self) -> Vec<(State, Symbol)> {
        let from = |&state| Symbol::all(self.machine.symbols()).map(move |symbol| (state, symbol));
        [State::START].iter().chain(&self.live).flat_map(from).collect()
    }

    fn observe(&mut self, word: &[(Symbol, Point)]) {
        let mut state = State::START;
        for (symbol, point) in word {
            let column = self.column(state, *symbol);
            self.visits[column] += 1.0;
            let share = self.visits[column].recip();
            let mean = &mut self.means.as_mut_slice()[column * WIDTH..][..WIDTH];
            mean.iter_mut().zip(point).for_each(|(mean, x)| *mean += share * (x.to_f32() - *mean));
            state = self.machine.next(state, *symbol);
        }
    }

    /// Gives up the `retired` lightest clusters and the empty ones. Returns a row for each other.
    fn centres(&mut self, retired: usize) -> DMatrix<f32> {
        let states = self.machine.states();
        let mut sums = DMatrix::zeros(WIDTH, states);
        let mut weights = vec![0.0_f32; states];
        for (state, symbol) in self.transitions() {
            let column = self.column(state, symbol);
            let target = self.machine.next(state, symbol);
            let weight = self.visits[column].powf(WEIGHT_POWER);
            sums.column_mut(target.index()).axpy(weight, &self.means.column(column), 1.0);
            weights[target.index()] += weight;
        }
        self.live.sort_by(|a, b| weights[b.index()].total_cmp(&weights[a.index()]));
        self.live.truncate(self.live.len() - retired);
        self.live.retain(|state| weights[state.index()] > 0.0);
        DMatrix::from_fn(self.live.len(), WIDTH, |row, unit| {
            let state = self.live[row].index();
            sums[(unit, state)] / weights[state]
        })
    }

    /// Sends each transition to the nearest centre. Returns, for each cluster, the transition that
    /// fits it worst and by how much.
    fn redirect(
        &mut self,
        centres: &DMatrix<f32>,
        deadline: &Deadline,
    ) -> Result<Vec<Misfit>, ModelError> {
        let squares: Vec<f32> = centres.row_iter().map(|centre| centre.norm_squared()).collect();
        let count = squares.len();
        let mut misfits = vec![Misfit::default(); count];
        for batch in self.transitions().chunks(MEANS_PER_PRODUCT) {
            deadline.check()?;
            let columns: Vec<usize> =
                batch.iter().map(|&(from, by)| self.column(from, by)).collect();
            // |c − m|² less |m|², for each centre c and mean m.
            let mut scores = DMatrix::from_vec(count, batch.len(), squares.repeat(batch.len()));
            scores.gemm(-2.0, centres, &self.means.select_columns(&columns), 1.0);
            let scores = scores.as_slice().chunks(count.max(1));
            for ((&(source, symbol), column), scores) in batch.iter().zip(columns).zip(scores) {
                let (nearest, least) = lowest(scores);
                self.machine.set_transition(source, symbol, self.live[nearest]);
                let distance = least + self.means.column(column).norm_squared();
                let cost = distance * self.visits[column].powf(WEIGHT_POWER);
                if cost > misfits[nearest].cost {
                    misfits[nearest] = Misfit { cost, source, symbol };
                }
            }
        }
        Ok(misfits)
    }

    /// Gives the worst `misfits` a free state each, which begins as a copy of their target.
    fn split(&mut self, mut misfits: Vec<Misfit>) {
        misfits.retain(|misfit| misfit.cost > 0.0);
        misfits.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        misfits.truncate(4 + self.live.len() / 3);
        self.live.sort_unstable();
        let states = State::all(self.machine.states()).skip(1);
        let free: Vec<State> =
            states.filter(|state| self.live.binary_search(state).is_err()).collect();
        for (Misfit { source, symbol, .. }, copy) in misfits.into_iter().zip(free) {
            let original = self.machine.next(source, symbol);
            for next in Symbol::all(self.machine.symbols()) {
                let from = self.column(original, next);
                let to = self.column(copy, next);
                self.means.as_mut_slice().copy_within(from * WIDTH..(from + 1) * WIDTH, to * WIDTH);
                self.visits[to] = (self.visits[from] / 100.0).min(1.0);
                self.machine.set_transition(copy, next, self.machine.next(original, next));
            }
            self.machine.set_transition(source, symbol, copy);
            self.live.push(copy);
        }
    }
}

/// The first lowest value, after its position. Going by lanes lets the compiler use vectors.
fn lowest(values: &[f32]) -> (usize, f32) {
    const LANES: usize = 16;
    let lower = |a: f32, b: f32| if b < a { b } else { a };
    let (blocks, rest) = values.as_chunks::<LANES>();
    let lanes = blocks.iter().fold([f32::INFINITY; LANES], |lanes, block| {
        std::array::from_fn(|at| lower(lanes[at], block[at]))
    });
    let least = lanes.iter().chain(rest).copied().fold(f32::INFINITY, lower);
    let start = LANES * blocks.iter().take_while(|block| !block.contains(&least)).count();
    (values[start..].iter().position(|&value| value == least).map_or(0, |at| start + at), least)
}

/// A transition, and its weighted squared distance from the centre of its target.
#[derive(Clone, Copy, Default)]
struct Misfit {
    cost: f32,
    source: State,
    symbol: Symbol,
}

#[cfg(test)]
mod tests {
    use autex_automata::Dfa;
    use half::bf16;

    use super::*;

    #[test]
    fn blurred_corners_give_back_the_machine_that_visits_them() {
        let target = Dfa::random(12, 3, 1).expect("such DFAs exist");
        let words = autex_words::Sampler::new(3, 0).random(500, 30..=30);
        let mut blur = (0..97_u8).cycle().map(|step| f32::from(step) / 970.0);
        let mut visit = |state: &mut State, &symbol: &Symbol| {
            *state = target.next(*state, symbol);
            let unit = |at| f32::from(at == state.index()) + blur.next().unwrap_or(0.0);
            Some((symbol, std::array::from_fn(unit).map(bf16::from_f32)))
        };
        let follow = |word: &[Symbol]| word.iter().scan(State::START, &mut visit).collect();
        let trajectories = Trajectories { words: words.iter().map(follow).collect() };

        let mut machine =
            imitate(&trajectories, 3, 20, &Deadline::default()).expect("there is no limit");
        for (state, word) in State::all(20).zip(machine.access_sequences()) {
            machine.set_output(state, word.is_some_and(|word| target.accepts(&word)).into());
        }
        assert_eq!(machine.minimise(), target.map(u32::from));
    }
}

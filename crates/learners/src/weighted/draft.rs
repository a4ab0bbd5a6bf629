//! A weighted automaton in the making: its loss on a word, and the gradient of that loss.

use autex_automata::nalgebra::{DMatrix, DVector};
use autex_automata::{TableError, Wfa};
use autex_words::Trace;
use pulp::{Arch, Simd, WithSimd};

use super::target::Target;

/// Rows are padded with zeros to a whole number of the widest vectors.
const LANES: usize = 16;
/// Smaller values become zero, as arithmetic on subnormal numbers is very slow.
pub(super) const NEGLIGIBLE: f32 = 1e-15;

/// A WFA in `f32`, with a readout for each output of a prefix where a WFA has its final weights.
#[derive(Clone)]
pub struct Draft {
    pub(super) target: Target,
    pub(super) states: usize,
    pub(super) symbols: usize,
    initial: Vec<f32>,
    /// A row for each state.
    pub(super) readouts: Vec<f32>,
    /// A row for each symbol and state.
    pub(super) transitions: Vec<f32>,
}

impl Draft {
    pub(super) fn zeros(target: Target, states: usize, symbols: usize) -> Self {
        let width = states.next_multiple_of(LANES);
        Self {
            target,
            states,
            symbols,
            initial: vec![0.0; width],
            readouts: vec![0.0; states * target.width(symbols).next_multiple_of(LANES)],
            transitions: vec![0.0; symbols * states * width],
        }
    }

    /// The draft of one state that gives the mean outputs of `traces`, whatever it has read.
    pub fn mean_of(traces: &[Trace<'_, f32>], target: Target, symbols: usize) -> Self {
        let mut sums = vec![0.0; target.width(symbols)];
        let mut total = 0.0;
        for (outputs, weight) in traces.iter().flat_map(Trace::prefixes) {
            total += f64::from(weight);
            sums.iter_mut()
                .zip(outputs)
                .for_each(|(sum, &x)| *sum += f64::from(weight) * f64::from(x));
        }
        let mut draft = Self::zeros(target, 1, symbols);
        draft.initial[0] = 1.0;
        draft
            .readout_mut(0)
            .iter_mut()
            .zip(sums)
            .for_each(|(mean, sum)| *mean = (sum / f64::max(total, 1.0)) as f32);
        for symbol in 0..symbols {
            draft.transitions_mut(symbol, 0)[0] = match target {
                Target::Number => 1.0,
                Target::Distribution => draft.readout(0)[symbol],
            };
        }
        draft
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.states
    }

    pub(super) fn initial_mut(&mut self) -> &mut [f32] {
        &mut self.initial[..self.states]
    }

    /// What `state` adds to each output.
    pub fn readout(&self, state: usize) -> &[f32] {
        &self.readouts[state * self.readout_width()..][..self.target.width(self.symbols)]
    }

    pub(super) fn readout_mut(&mut self, state: usize) -> &mut [f32] {
        let first = state * self.readout_width();
        &mut self.readouts[first..][..self.target.width(self.symbols)]
    }

    pub(super) fn transitions(&self, symbol: usize, state: usize) -> &[f32] {
        &self.transitions[(symbol * self.states + state) * self.initial.len()..][..self.states]
    }

    pub(super) fn transitions_mut(&mut self, symbol: usize, state: usize) -> &mut [f32] {
        &mut self.transitions[(symbol * self.states + state) * self.initial.len()..][..self.states]
    }

    /// Whether state 0 keeps its weight on every symbol.
    pub(super) fn keeps_constant(&self) -> bool {
        let firsts = self.transitions.iter().step_by(self.initial.len());
        firsts.zip((0..self.states).cycle()).all(|(&entry, state)| entry == f32::from(state == 0))
    }

    /// The automaton that gives a regressor's output, or a word's probability.
    pub fn to_wfa(&self) -> Result<Wfa, TableError> {
        let states = self.states;
        let (last, least) = match self.target {
            Target::Number => (0, f32::NEG_INFINITY),
            Target::Distribution => (self.symbols, NEGLIGIBLE),
        };
        let matrix = |symbol| {
            let entry = |from, to: usize| self.transitions(symbol, from)[to].max(least).into();
            DMatrix::from_fn(states, states, entry)
        };
        Wfa::new(
            DVector::from_fn(states, |state, _| self.initial[state].into()),
            (0..self.symbols).map(matrix).collect(),
            DVector::from_fn(states, |state, _| self.readout(state)[last].max(least).into()),
        )
    }

    /// The weighted sum of the misses along `trace`. It is infinite if the draft overflows.
    pub fn loss(&self, trace: &Trace<'_, f32>, tape: &mut Tape) -> f64 {
        Arch::new().dispatch(Forward { draft: self, trace, tape });
        let mut loss = 0.0;
        for (given, (wanted, weight)) in
            tape.outputs.chunks(self.readout_width()).zip(trace.prefixes())
        {
            let divergence = |(&p, &q): (&f32, &f32)| {
                let p = p.max(NEGLIGIBLE);
                let q = q.max(NEGLIGIBLE);
                f64::from(p * (p / q).ln()) + f64::from(q - p)
            };
            loss += f64::from(weight)
                * match self.target {
                    Target::Number => f64::from(given[0] - wanted[0]).powi(2),
                    Target::Distribution => wanted.iter().zip(given).map(divergence).sum(),
                };
        }
        if loss.is_nan() { f64::INFINITY } else { loss }
    }

    /// Adds the gradient of the loss to `gradient`, with a regressor's misses in units of `scale`.
    /// `sharpness` adds so much of their absolute value to their squares.
    pub(super) fn add_gradient(
        &self,
        trace: &Trace<'_, f32>,
        scale: f32,
        sharpness: f32,
        tape: &mut Tape,
        gradient: &mut Self,
    ) {
        /// A miss of more units counts no more, so that one diverging word cannot decide.
        const WORST: f32 = 4.0;
        /// Below this, the absolute value is rounded off.
        const SMALL: f32 = 0.01;
        Arch::new().dispatch(Forward { draft: self, trace, tape });
        let outputs = tape.outputs.chunks_mut(self.readout_width());
        for (given, (wanted, weight)) in outputs.zip(trace.prefixes()) {
            for (given, &wanted) in given.iter_mut().zip(wanted) {
                *given = f32::from(weight)
                    * match self.target {
                        Target::Number => {
                            let miss = (*given - wanted) / scale;
                            (miss.clamp(-WORST, WORST)
                                + sharpness * (miss / SMALL).clamp(-1.0, 1.0))
                                / scale
                        }
                        Target::Distribution => 1.0 - wanted / given.max(NEGLIGIBLE),
                    };
            }
        }
        Arch::new().dispatch(Backward { draft: self, trace, tape, gradient });
    }

    fn readout_width(&self) -> usize {
        self.target.width(self.symbols).next_multiple_of(LANES)
    }
}

/// What a draft went through on a word.
#[derive(Default)]
pub struct Tape {
    /// The configuration after each prefix. A language model's are rescaled to sum to 1.
    configurations: Vec<f32>,
    /// The factor by which each step was rescaled.
    factors: Vec<f32>,
    /// The outputs of each prefix, or the gradient of the loss with respect to them.
    outputs: Vec<f32>,
}

struct Forward<'a> {
    draft: &'a Draft,
    trace: &'a Trace<'a, f32>,
    tape: &'a mut Tape,
}

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { draft, trace, tape } = self;
        let width = draft.initial.len();
        let outputs = draft.readout_width();
        tape.configurations.resize(trace.size() * width, 0.0);
        tape.configurations[..width].copy_from_slice(&draft.initial);
        tape.outputs.resize(trace.size() * outputs, 0.0);
        tape.factors.clear();
        for (at, given) in tape.outputs.chunks_exact_mut(outputs).enumerate() {
            let (before, later) = tape.configurations[at * width..].split_at_mut(width);
            let before = &before[..draft.states];
            combine(simd, before, &draft.readouts, given);
            let Some(symbol) = trace.word.get(at).map(|symbol| symbol.index()) else { break };
            let after = &mut later[..width];
            combine(simd, before, &draft.transitions[symbol * draft.states * width..], after);
            let factor = match draft.target {
                Target::Number => 1.0,
                Target::Distribution => 1.0 / after.iter().sum::<f32>().max(f32::MIN_POSITIVE),
            };
            rescale(after, factor);
            tape.factors.push(factor);
        }
    }
}

struct Backward<'a> {
    draft: &'a Draft,
    trace: &'a Trace<'a, f32>,
    tape: &'a Tape,
    gradient: &'a mut Draft,
}

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { draft, trace, tape, gradient } = self;
        let width = draft.initial.len();
        let outputs = draft.readout_width();
        let mut here = vec![0.0; width];
        let mut later = vec![0.0; width];
        for (at, miss) in tape.outputs.chunks_exact(outputs).enumerate().rev() {
            let configuration = &tape.configurations[at * width..][..draft.states];
            here.fill(0.0);
            pull_back(
                simd,
                configuration,
                &draft.readouts,
                miss,
                &mut gradient.readouts,
                &mut here,
            );
            if let Some(symbol) = trace.word.get(at) {
                let first = symbol.index() * draft.states * width;
                let matrix = &draft.transitions[first..];
                let sums = &mut gradient.transitions[first..];
                rescale(&mut later, tape.factors[at]);
                pull_back(simd, configuration, matrix, &later, sums, &mut here);
            }
            std::mem::swap(&mut here, &mut later);
        }
    }
}

#[inline(always)]
fn rescale(values: &mut [f32], factor: f32) {
    for value in values {
        let scaled = *value * factor;
        *value = if scaled.abs() < NEGLIGIBLE { 0.0 } else { scaled };
    }
}

/// Sets `sum` to `coefficients` times the first rows of `matrix`.
#[inline(always)]
fn combine<S: Simd>(simd: S, coefficients: &[f32], matrix: &[f32], sum: &mut [f32]) {
    let matrix = S::as_simd_f32s(matrix).0;
    let sum = S::as_mut_simd_f32s(sum).0;
    let stride = sum.len();
    for (column, sum) in sum.iter_mut().enumerate() {
        let mut total = simd.splat_f32s(0.0);
        for (row, &coefficient) in coefficients.iter().enumerate() {
            let entries = matrix[row * stride + column];
            total = simd.mul_add_e_f32s(simd.splat_f32s(coefficient), entries, total);
        }
        *sum = total;
    }
}

/// Takes the gradient at the sum of [`combine`] back to its matrix and its coefficients.
#[inline(always)]
fn pull_back<S: Simd>(
    simd: S,
    coefficients: &[f32],
    matrix: &[f32],
    at_sum: &[f32],
    at_matrix: &mut [f32],
    at_coefficients: &mut [f32],
) {
    let at_sum = S::as_simd_f32s(at_sum).0;
    let matrix = S::as_simd_f32s(matrix).0;
    let at_matrix = S::as_mut_simd_f32s(at_matrix).0;
    let stride = at_sum.len();
    for (row, (&coefficient, at_coefficient)) in
        coefficients.iter().zip(at_coefficients).enumerate()
    {
        let coefficient = simd.splat_f32s(coefficient);
        let mut total = simd.splat_f32s(0.0);
        let entries = &matrix[row * stride..][..stride];
        let at_entries = &mut at_matrix[row * stride..][..stride];
        for ((&entry, at_entry), &part) in entries.iter().zip(at_entries).zip(at_sum) {
            total = simd.mul_add_e_f32s(entry, part, total);
            *at_entry = simd.mul_add_e_f32s(coefficient, part, *at_entry);
        }
        *at_coefficient += simd.reduce_sum_f32s(total);
    }
}

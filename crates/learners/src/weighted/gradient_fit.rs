//! The final fit: gradient descent on a draft's loss over a sample, with Adam.

use autex_automata::Deadline;
use autex_words::Trace;

use super::draft::{Draft, NEGLIGIBLE, Tape};
use super::target::Target;

/// The largest step of a weight in a draft of one state, and of a logit.
const RATE: f32 = 0.01;
const RATE_OF_LOGITS: f32 = 0.15;
/// How much of the running means of the gradient and of its square is kept in each update.
const MEMORY: [f32; 2] = [0.9, 0.99];
/// The share of the updates in which the rate rises from zero.
const WARM_UP: f32 = 0.05;
/// A gradient is cut to this many times the usual length.
const STEEPEST: f32 = 3.0;

/// What to fit, and for how long.
pub struct GradientFit<'a> {
    /// The sample.
    pub traces: &'a [Trace<'a, f32>],
    /// The standard deviation of a regressor's outputs.
    pub scale: f32,
    /// How much the size of a regressor's miss counts, beside its square.
    pub sharpness: f32,
    /// How many steps of descent to take.
    pub updates: usize,
    /// The steps shrink to zero by this time, if it comes first.
    pub deadline: &'a Deadline,
}

impl GradientFit<'_> {
    /// Improves `draft`. Returns whether it finished without being hurried by the deadline.
    pub fn run(&self, draft: &mut Draft) -> bool {
        let is_probabilistic = draft.target == Target::Distribution;
        let (rate, readout_unit) = match draft.target {
            Target::Number => (RATE / (draft.states as f32).sqrt(), self.scale),
            Target::Distribution => (RATE_OF_LOGITS, 1.0),
        };
        let batch = (16 * draft.symbols).clamp(512, 8192);
        let keeps_constant = draft.keeps_constant();
        let mut free = if is_probabilistic { logits(draft) } else { draft.clone() };
        let mut gradient = Draft::zeros(draft.target, draft.states, draft.symbols);
        let mut adams = [&draft.readouts, &draft.transitions].map(|part| Adam::new(part.len()));
        let mut traces = self.traces.iter().cycle();
        let mut tape = Tape::default();
        let time = self.deadline.remaining();
        let mut is_unhurried = true;
        let mut usual = f32::INFINITY;

        for update in 0..self.updates {
            if self.deadline.check().is_err() {
                return false;
            }
            gradient.readouts.fill(0.0);
            gradient.transitions.fill(0.0);
            let mut size = 0;
            while size < batch
                && let Some(trace) = traces.next()
            {
                draft.add_gradient(trace, self.scale, self.sharpness, &mut tape, &mut gradient);
                size += trace.size();
            }
            if is_probabilistic {
                through_logits(draft, &mut gradient);
            } else if keeps_constant {
                for (symbol, state) in rows(draft) {
                    gradient.transitions_mut(symbol, state)[0] = 0.0;
                }
            }
            let length =
                gradient.transitions.iter().map(|x| x * x).sum::<f32>().sqrt() + NEGLIGIBLE;
            if !length.is_finite() {
                continue;
            }
            let cut = (STEEPEST * usual / length).min(1.0);
            usual = if usual.is_finite() { 0.9 * usual + 0.1 * cut * length } else { length };

            // The rate falls to zero by the last update, or by the deadline if that comes first.
            let done = (update + 1) as f32 / (self.updates + 1) as f32;
            let times = self.deadline.remaining().zip(time);
            let time_left = times.map_or(1.0, |(left, all)| 2.0 * left.div_duration_f32(all));
            is_unhurried &= time_left >= 1.0 - done;
            let rate = rate * (done / WARM_UP).min(1.0 - done).min(time_left);
            adams[0].step(
                &mut free.readouts,
                &gradient.readouts,
                cut * readout_unit,
                rate * readout_unit,
            );
            adams[1].step(&mut free.transitions, &gradient.transitions, cut, rate);
            if is_probabilistic {
                set_from_logits(draft, &free);
            } else {
                draft.readouts.copy_from_slice(&free.readouts);
                draft.transitions.copy_from_slice(&free.transitions);
            }
        }
        is_unhurried
    }
}

struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    /// How much of the running means is still their starting value of zero.
    unfilled: [f32; 2],
}

impl Adam {
    fn new(size: usize) -> Self {
        Self { means: vec![0.0; size], squares: vec![0.0; size], unfilled: [1.0; 2] }
    }

    fn step(&mut self, values: &mut [f32], gradient: &[f32], factor: f32, rate: f32) {
        const LEAST_SLOPE: f32 = 1e-7;
        let ([mean_kept, square_kept], [mean_unfilled, square_unfilled]) =
            (MEMORY, &mut self.unfilled);
        *mean_unfilled *= mean_kept;
        *square_unfilled *= square_kept;
        let rate = rate * (1.0 - *square_unfilled).sqrt() / (1.0 - *mean_unfilled);
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((value, slope), (mean, square)) in values.iter_mut().zip(gradient).zip(moments) {
            let slope = if slope.abs() < NEGLIGIBLE { 0.0 } else { slope * factor };
            let moved = mean_kept * *mean + (1.0 - mean_kept) * slope;
            *mean = if moved.abs() < NEGLIGIBLE { 0.0 } else { moved };
            *square = square_kept * *square
                + (1.0 - square_kept) * (slope * slope + LEAST_SLOPE * LEAST_SLOPE);
            *value -= rate * *mean / square.sqrt();
        }
    }
}

fn rows(draft: &Draft) -> impl Iterator<Item = (usize, usize)> + use<> {
    let states = draft.states;
    (0..draft.symbols).flat_map(move |symbol| (0..states).map(move |state| (symbol, state)))
}

/// A probabilistic draft is fitted through logits: a softmax for what each state gives next, and one
/// for where each symbol leads from it.
fn logits(draft: &Draft) -> Draft {
    let mut logits = draft.clone();
    let chances = logits.readouts.iter_mut().chain(&mut logits.transitions);
    chances.for_each(|chance| *chance = chance.max(NEGLIGIBLE).ln());
    logits
}

fn set_from_logits(draft: &mut Draft, logits: &Draft) {
    let share_out = |whole: f32, logits: &[f32], shares: &mut [f32]| {
        let largest = logits.iter().copied().fold(f32::MIN, f32::max);
        for (share, logit) in shares.iter_mut().zip(logits) {
            *share = (logit - largest).max(-30.0).exp();
        }
        let factor = whole / shares.iter().sum::<f32>();
        shares.iter_mut().for_each(|share| *share = (*share * factor).max(NEGLIGIBLE));
    };
    (0..draft.states)
        .for_each(|state| share_out(1.0, logits.readout(state), draft.readout_mut(state)));
    for (symbol, state) in rows(draft) {
        let chance = draft.readout(state)[symbol];
        share_out(chance, logits.transitions(symbol, state), draft.transitions_mut(symbol, state));
    }
}

/// Turns the gradient at a probabilistic draft's weights into that at its [`logits`].
fn through_logits(draft: &Draft, gradient: &mut Draft) {
    // Given slopes at the shares' logarithms, gives the slope at the whole's.
    let share_back = |whole: f32, shares: &[f32], slopes: &mut [f32]| {
        let total: f32 = slopes.iter().sum();
        slopes.iter_mut().zip(shares).for_each(|(slope, share)| *slope -= share / whole * total);
        total
    };
    gradient.readouts.iter_mut().zip(&draft.readouts).for_each(|(slope, x)| *slope *= x);
    gradient.transitions.iter_mut().zip(&draft.transitions).for_each(|(slope, x)| *slope *= x);
    for (symbol, state) in rows(draft) {
        let chance = draft.readout(state)[symbol].max(NEGLIGIBLE);
        let shares = draft.transitions(symbol, state);
        let slope = share_back(chance, shares, gradient.transitions_mut(symbol, state));
        gradient.readout_mut(state)[symbol] += slope;
    }
    for state in 0..draft.states {
        share_back(1.0, draft.readout(state), gradient.readout_mut(state));
    }
}

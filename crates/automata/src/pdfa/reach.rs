//! How likely a word is to pass through each state.

use nalgebra::DMatrix;

use super::Pdfa;
use crate::State;

impl Pdfa {
    /// For each state, the probability that a word reaches it. The time is cubic in the states.
    ///
    /// ```
    /// use autex_automata::{Moore, Pdfa};
    ///
    /// // The only symbol leads to the second state, and each state ends half of its words.
    /// let once = Pdfa::new(Moore::explore(1, false, |_, _| true, |_| ()), vec![0.5; 4])?;
    /// assert!((once.reach_probabilities()[1] - 0.5).abs() < 1e-9);
    /// # Ok::<(), autex_automata::TableError>(())
    /// ```
    pub fn reach_probabilities(&self) -> Vec<f64> {
        // A loop that no word leaves would be visited without end, so each step loses a trace.
        const KEPT: f64 = 1.0 - 1e-12;
        let states = self.states();
        let mut steps = DMatrix::<f64>::identity(states, states);
        for state in State::all(states) {
            let sum: f64 = self.probabilities(state).iter().sum();
            for (target, chance) in
                self.transitions.successors(state).iter().zip(self.probabilities(state))
            {
                steps[(state.index(), target.index())] -= KEPT * chance / sum;
            }
        }
        // The inverse has the expected visits to each state from each. Those from the start are the
        // chance to get there, times those from the state itself.
        let visits = steps.lu().try_inverse().unwrap_or_else(|| DMatrix::zeros(states, states));
        (0..states)
            .map(|state| (visits[(0, state)] / visits[(state, state)]).clamp(0.0, 1.0))
            .collect()
    }

    /// A line for each state with the share of words that reach it, unless the states are many.
    pub(crate) fn describe_reach(&self) -> Option<String> {
        const MOST_STATES: usize = 100;
        let shares = (self.states() <= MOST_STATES).then(|| self.reach_probabilities())?;
        let line = |(state, share)| format!("s{state}: {share:.7} of the words");
        Some(Vec::from_iter(shares.into_iter().enumerate().map(line)).join("\n"))
    }
}

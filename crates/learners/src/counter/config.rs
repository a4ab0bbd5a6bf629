//! The settings of the learner of counter automata.

/// The settings of a [`CounterLearner`](super::CounterLearner). A share of errors is one of the
/// sample's weight.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CounterLearnerConfig {
    /// The most states of the control; 10 by default, and at most 32 are used.
    pub max_states: usize,
    /// About how many steps the search for controls may take in all; 2³¹ by default. Unlike a
    /// deadline, this gives one result on every machine.
    pub max_work: u64,
    /// Words up to this length weigh double, since a network is right on them if it is right
    /// anywhere; 10 by default.
    pub short_length: usize,
    /// How many errors of one reading join the small sample; 40 by default. More would make that
    /// mostly noise.
    pub max_counterexamples: usize,
    /// A hypothesis is clearly better if its cost falls by this much; 0.15 by default, which is about
    /// a seventh of its errors.
    pub clear_gain: f64,
    /// Under this share of errors, what a candidate lacks is more likely in its control than in its
    /// counters; 0.02 by default.
    pub close: f64,
    /// Under this share, a candidate may turn out exact once it is polished; 0.004 by default.
    pub nearly_exact: f64,
    /// A further counter is of no use if it leaves this share of the errors; 0.8 by default.
    pub max_remaining_errors: f64,
    /// About how many of the simplest counters are ranked, before the best are climbed from; 300 by
    /// default.
    pub ranked_counters: usize,
    /// Of so many of the simplest counters, all pairs are ranked; 40 by default.
    pub paired_counters: usize,
}

impl Default for CounterLearnerConfig {
    fn default() -> Self {
        Self {
            max_states: 10,
            max_work: 1 << 31,
            short_length: 10,
            max_counterexamples: 40,
            clear_gain: 0.15,
            close: 0.02,
            nearly_exact: 0.004,
            max_remaining_errors: 0.8,
            ranked_counters: 300,
            paired_counters: 40,
        }
    }
}

//! The settings of the search for probabilistic automata.

use super::settings::settings;

settings! {
    /// The search for probabilistic automata. A language model's words are drawn and measured as for
    /// [weighted automata](super::WeightedConfig).
    ProbabilisticConfig {
        /// The symbols that a language model's training set has in each epoch. The first is tiny, so
        /// that a slow model leaves a result.
        epochs: Vec<usize> = vec![1 << 9, 1 << 13, 1 << 15, 1 << 17, 1 << 19, 1 << 21],
        /// So many epochs are run even if they bring nothing.
        min_epochs: usize = 3,
        /// The lowest price of a state, in nats of evidence. It doubles for each smaller automaton.
        price: f64 = 3.0,
        /// The most states. The time grows with their square.
        max_states: usize = 2000,
        /// The most probabilities in an automaton, which bounds the states over a large alphabet.
        max_probabilities: usize = 1 << 22,
        /// The most symbols of traces from which states are learned. All give the probabilities.
        max_merged_symbols: usize = 1 << 22,
    }
}

//! The settings of learning from labelled traces.

use super::settings::settings;

settings! {
    /// The search for the DFA, Moore or Mealy machine of labelled traces.
    TracesConfig {
        /// The symbols that the first epoch learns from. A small machine shows in few traces.
        first_size: usize = 1 << 15,
        /// Each epoch learns from so many times as many.
        growth: usize = 4,
        /// The number of epochs without a shorter description after which the errors count as noise.
        patience: usize = 2,
        /// A machine without errors ends the search if it takes at most this share of the bits that
        /// its labels do. A larger one may have gone astray in an early merge.
        settled_share: f64 = 0.1,
        /// With at most this share, state merging no longer reckons with noise. Each wrong label would
        /// have cost the machine a few states.
        noiseless_share: f64 = 0.25,
        /// A machine with errors has found the structure if it takes at most this share. The true one
        /// does with up to a fifth of the labels wrong.
        noisy_share: f64 = 0.75,
        /// So many blue states compete for each merge.
        window: usize = 16,
        /// In a further run on all traces, so many do. That is slower, and needs fewer traces.
        wide_window: usize = 256,
        /// The shares of wrong labels that state merging reckons with, after it has trusted all.
        noise_levels: Vec<f64> = vec![0.02, 0.1],
        /// Local search sits out the epochs with more symbols, in which merging has evidence enough.
        max_fitted_symbols: usize = 1 << 18,
        /// Local search grows a machine to at least so many states.
        min_fitted_states: usize = 32,
        /// A cycle rebuilds a machine as often as makes so many states, and at least twice.
        rebuilt_states: usize = 256,
        /// The number of cycles without a shorter description after which it stops.
        idle_cycles: usize = 4,
        /// In a machine of up to so many states, it tries each as the start.
        max_starts: usize = 64,
        /// How many of the words are listed whose labels the result does not give.
        max_exceptions: usize = 10_000,
    }
}

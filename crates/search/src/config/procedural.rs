//! The settings of the search for grammars.

use super::settings::settings;

settings! {
    /// The tests of one epoch of the search for grammars.
    CoverageEpoch {
        /// The longest test.
        max_length: usize = usize::MAX,
        /// The tests of each sort in a round.
        tests: usize = 2000,
    }
}

fn ever_longer_tests() -> Vec<CoverageEpoch> {
    let first = [(4, 200), (6, 500), (9, 2000), (13, 2000)];
    let first = first.map(|(max_length, tests)| CoverageEpoch { max_length, tests });
    first.into_iter().chain([CoverageEpoch::default()]).collect()
}

settings! {
    /// The search for grammars.
    ProceduralConfig {
        /// The epochs. A network is right on short words if it is right anywhere, so its grammar is
        /// learned before its slips.
        epochs: Vec<CoverageEpoch> = ever_longer_tests(),
        /// How many of a language model's own words seed the search.
        model_samples: usize = 1000,
        /// The most of the user's words that seed it.
        max_given_words: usize = 4000,
        /// The effort of each pass of the survey for accepted words. Small passes come first, for a
        /// model that is slow.
        survey_passes: Vec<usize> = vec![200, 1000, 10_000],
        /// The survey breeds words of this length, which are within the training range of nearly any
        /// network, unless the seeds are longer.
        survey_length: usize = 12,
        /// The most of its accepted words that the learner starts from.
        max_examples: usize = 2000,
        /// The words in the validation set, and in the test set.
        words: usize = 4500,
        /// A fidelity this near the highest that any grammar could have leaves little but noise to
        /// learn, so the hypothesis may then grow less.
        near_ceiling: f64 = 0.03,
        /// The most grammars that simplifying measures, which bounds its work whatever the size.
        max_trials: usize = 4000,
        /// A construct is no slip if the model shows it on this share of the short words that tell it
        /// apart.
        min_support: f64 = 0.95,
        /// The deepest nest on which the result is tried.
        max_depth: usize = 256,
        /// Varied nests are many and long, so past this depth only plain ones are tried.
        max_varied_depth: usize = 32,
        /// The varied nests of each depth.
        varied_nests: usize = 48,
        /// The symbols that all plain nests of one depth may take. Beyond that, a sample is tried.
        max_nest_symbols: usize = 1 << 19,
        /// The detection of bracket pairs.
        brackets: BracketsConfig = BracketsConfig::default(),
    }
}

settings! {
    /// The detection of bracket pairs.
    BracketsConfig {
        /// A pair must nest this deep. Less is what a few states of a DFA often do.
        min_depth: usize = 3,
        /// The share of words with an upset balance that the model may still accept.
        max_forgiven: f64 = 0.25,
        /// A pair is tested if words that break its balance are accepted at most this often, as a
        /// share of how often those that keep it are.
        max_leak: f64 = 0.6,
        /// The number of failed tests after which no further pair is tested.
        max_failures: usize = 32,
        /// The words in each step of a test.
        words_per_step: usize = 256,
        /// A further opener of a known closer must show in this many accepted words.
        min_opener_words: usize = 8,
        /// It must help to balance this share of them.
        min_opener_share: f64 = 0.9,
    }
}

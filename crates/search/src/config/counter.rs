//! The settings of the search for counter automata.

use super::settings::settings;

settings! {
    /// The search for counter automata.
    CounterConfig {
        /// The most states of the control, unless the options give a limit. At most 32 are used.
        max_states: usize = 10,
        /// About how many steps the search for controls may take. Unlike a deadline, this gives one
        /// result on every machine.
        max_work: u64 = 1 << 31,
        /// Of a larger alphabet than this, symbols that the model treats alike are taken as one.
        max_ungrouped: usize = 4,
        /// The most groups of symbols. Further symbols join the group that they are most like.
        max_groups: usize = 16,
        /// Two symbols are alike if exchanging them changes at most this share of answers.
        group_tolerance: f64 = 0.1,
        /// The first stage learns from words of up to this length. A network is right on short words
        /// if it is right anywhere, while the long ones that it accepts by mistake may outnumber those
        /// of its language.
        first_stage_length: usize = 8,
        /// The most hints that the first stage gets, since those may come from a machine that has learned the
        /// model's slips.
        short_hints: usize = 30,
        /// The result of the first stage stands if it errs on at most this share of its own long words.
        max_slips: f64 = 0.04,
        /// The longest word to learn from.
        max_length: usize = 64,
        /// How many of a language model's own words, and of the user's, seed the search.
        seeds: usize = 300,
        /// How many of the shortest words are tried for examples. If they hold fewer than two,
        /// sixteen times as many are.
        short_words: usize = 1024,
        /// The words drawn in an epoch.
        words_per_epoch: usize = 900,
        /// A hypothesis without errors is tested on up to this many times `words_per_epoch`, since a
        /// larger automaton has more transitions that few words take.
        max_test_factor: usize = 24,
        /// The most epochs of a stage.
        max_epochs: usize = 16,
        /// The number of epochs without a better hypothesis after which a stage ends.
        patience: usize = 2,
        /// The patience while the hypothesis errs on short words. Such errors are seldom a network's noise.
        patience_with_short_errors: usize = 5,
        /// The words that measure the result.
        test_words: usize = 4000,
        /// The highest count to which the model is followed.
        max_count: u64 = 100,
    }
}

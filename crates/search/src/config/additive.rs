//! The settings of the search for scorecards.

use super::settings::settings;

settings! {
    /// The search for scorecards.
    AdditiveConfig {
        /// The most terms, unless the options give a limit. So many fit on a screen.
        max_terms: usize = 32,
        /// The training words of the first epoch.
        first_words: usize = 3000,
        /// Each epoch trains on this many times the words of the last. It fits from the first term on,
        /// so a smaller factor would repeat more work.
        growth: usize = 4,
        /// The most symbols to train on.
        max_size: usize = 1 << 21,
        /// The words that choose among the scorecards. So many tell half a point.
        validation_words: usize = 8000,
        /// The words that measure the result, if the user gave none.
        test_words: usize = 4000,
        /// The share of the new training words that are edits. They show what each symbol does in
        /// places where the user's words lack it.
        edited_share: f64 = 0.5,
        /// The number of terms in a row without a better score after which an epoch ends.
        patience: usize = 8,
        /// The search goes on until the training words have each symbol so many times on average.
        uses_per_symbol: usize = 200,
        /// An epoch gains if the best score rises by more than this. The next one gains about a quarter
        /// as much.
        min_gain: f64 = 0.004,
    }
}

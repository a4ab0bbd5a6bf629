//! The settings of the search for weighted automata.

use super::settings::settings;

settings! {
    /// The work of one epoch of the search for weighted automata.
    WeightedEpoch {
        /// How many symbols join the training set.
        symbols: usize = 1 << 9,
        /// The prefixes of the Hankel table.
        rows: usize = 128,
        /// Its suffixes.
        suffixes: usize = 12,
        /// The largest automaton that is read off it.
        states: usize = 6,
        /// The steps of each gradient fit.
        updates: usize = 50,
    }
}

fn six_growing_epochs() -> Vec<WeightedEpoch> {
    let epoch = |symbols, rows, suffixes, states, updates| WeightedEpoch {
        symbols,
        rows,
        suffixes,
        states,
        updates,
    };
    vec![
        WeightedEpoch::default(),
        epoch(1 << 13, 512, 32, 16, 200),
        epoch(1 << 16, 2048, 64, 32, 500),
        epoch(1 << 17, 4096, 128, 64, 1200),
        epoch(1 << 19, 16384, 192, 128, 3000),
        epoch(1 << 20, 32768, 320, 256, 8000),
    ]
}

settings! {
    /// The search for weighted automata.
    WeightedConfig {
        /// The epochs. The first is tiny, so that a slow model leaves a result.
        epochs: Vec<WeightedEpoch> = six_growing_epochs(),
        /// So many epochs are run even if they bring nothing.
        min_epochs: usize = 4,
        /// An epoch must take this share off the loss for another to follow.
        min_relative_gain: f64 = 0.05,
        /// Even without a tolerance, more states must take this share off the loss.
        noise: f64 = 0.01,
        /// Half a point of R² can be most of a good fit's error, so by default a smaller automaton
        /// may also add no more than this share to it.
        relative_tolerance: f64 = 0.08,
        /// A fit whose loss is within so many tolerances is not grown past `readable_states`.
        good_fit: f64 = 4.0,
        /// Every size up to this one gets a gradient fit.
        readable_states: usize = 20,
        /// The most weights in an automaton's matrices, which bounds the states over a large alphabet.
        max_weights: usize = 1 << 20,
        /// The most symbols in a validation set.
        max_validation: usize = 1 << 15,
        /// The symbols in the test set: 10,000 words of the default lengths.
        test_size: usize = 105_000,
        /// No word for learning is longer.
        max_length: usize = 1000,
        /// The share of a regressor's symbols that long words have. They show where too high a rank
        /// diverges.
        long_share: f64 = 0.1,
        /// A long word is followed while its output stays within this many spans of the ordinary ones.
        max_spans: f64 = 2.0,
        /// An output is unusual this share of the way from the usual one to the farthest.
        unusual_distance: f64 = 0.25,
        /// Unusual words are bred if this share of random words is within a fifth of that distance.
        usual_share: f64 = 0.75,
        /// How much absolute errors then count beside squared ones. Least squares alone would blur
        /// the usual output, to gain a little on the others.
        sharpness: f64 = 0.3,
        /// A weight that is closer than this to the model's agrees with it, as in the work of Okudono
        /// and others.
        margin: f64 = 0.05,
    }
}

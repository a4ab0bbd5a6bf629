//! The settings that belong to no one kind.

use super::settings::settings;

settings! {
    /// How the user's words are split, and how a result is measured and shown.
    DriverConfig {
        /// Fewer given words than this are no distribution, and serve only as hints.
        min_given_words: usize = 20,
        /// The share of the given words that only measures the result. Of the rest, the same share
        /// only validates, if they are enough.
        held_out_share: f64 = 0.2,
        /// So many words are enough to spare some for validation. Variations on the training words
        /// would flatter a machine that has learned those by heart.
        min_words_to_spare: usize = 1000,
        /// No search draws on more symbols of the given words, so beyond this a random share is used.
        max_given_symbols: usize = 1 << 20,
        /// Where a share is used, a class with at most so many words keeps them all, as hints.
        max_rare_words: usize = 64,
        /// The share of the time for the search. The rest is for measuring its result.
        search_share: f64 = 0.95,
        /// Under a limit on queries, so many times its square root are kept for measuring.
        test_queries: u64 = 2,
        /// Under such a limit, the share of the queries left that a validation set may take. The first
        /// may take twice that.
        validation_share: f64 = 0.15,
        /// The same for the growth of a training set. The epoch in which that is too little is the last.
        training_share: f64 = 0.5,
        /// How many seconds the measuring may take after an interrupt or at the time limit.
        grace_seconds: f64 = 0.25,
        /// How many exceptions are listed.
        max_exceptions: usize = 20,
        /// A person can take in about this many states. A larger result gets a sketch.
        readable_states: usize = 24,
        /// A person can take in a scorecard of about this many terms.
        readable_terms: usize = 32,
        /// Over more symbols than this, random words are unlike real ones, and it pays to search over
        /// classes of symbols.
        large_alphabet: usize = 64,
        /// Under this fidelity, a note says that the result follows its model only roughly.
        rough_fidelity: f64 = 0.9,
        /// A rough machine that leads the constant by this much is kept, on however few words. It is
        /// likelier to be the better one, and much would be lost with it.
        clear_lead: f64 = 0.04,
    }
}

settings! {
    /// When other kinds are tried beside a finite machine, and how one is chosen.
    AutoConfig {
        /// The finite search is first reviewed once it trains on so many symbols. Most exact
        /// networks are learned by then.
        first_review: usize = 1 << 14,
        /// A finite search that still errs at this size keeps growing, so other kinds are tried even
        /// without a sign of counting.
        long_search: usize = 1 << 18,
        /// A machine without errors may be a count that was cut off only if some state takes this
        /// many symbols to reach.
        min_depth: usize = 4,
        /// The longest of the words that are pumped in search of a count.
        probe_length: usize = 6,
        /// How many of the finite machine's words are pumped in search of a count, and how many
        /// seed the search for counters.
        probes: usize = 400,
        /// The share of the remaining time that each other kind gets.
        time_share: f64 = 0.4,
        /// The share of the remaining time for scorecards, and for each kind that the caller adds.
        approximation_share: f64 = 0.7,
        /// Their search is given up where they make this many times the errors of the finite machine.
        hopeless_errors: f64 = 1.5,
        /// They are considered only with at most this share more errors than the finite machine, or
        /// within the tolerance of it. So a model that is regular keeps its automaton.
        extra_errors: f64 = 0.25,
        /// Where the user gives words, kinds are compared on at most so many like them.
        max_given_words: usize = 4000,
        /// With this share of one class, those words cannot tell the kinds apart.
        one_sided_share: f64 = 0.95,
        /// The steps that the search for counters gets at first. If it needs more and no grammar
        /// will do, it starts again with eight times as many.
        first_counter_work: u64 = 1 << 27,
        /// Kinds are compared on so many words of each, of the usual length and of twice that.
        words_per_kind: usize = 600,
        /// Longer words than this only take longer to compare on.
        max_length: usize = 400,
        /// What a state, a term, a counter or a stack adds to a description. On the words of two kinds, it
        /// is worth about a third of a point of fidelity.
        bits_per_state: f64 = 24.0,
        /// Counters or a grammar are considered only with this fidelity on ordinary words of all
        /// kinds. Their own words may flatter them: a grammar never draws the crossed brackets that
        /// it lacks.
        min_fidelity: f64 = 0.9,
        /// The fidelity that counters or a grammar need on their own validation words, if they are
        /// less faithful than the finite machine on ordinary ones. With it, two wins in a row also
        /// end the finite search.
        good_fidelity: f64 = 0.96,
        /// The fidelity on deeper words above which a winning kind ends the finite search at once.
        decisive_fidelity: f64 = 0.98,
        /// With this share of errors, a long finite search is no reason to try other kinds, and
        /// counters make a grammar needless.
        negligible_error: f64 = 0.01,
        /// The fidelity on deeper words with which a grammar makes a longer search for counters needless.
        sufficient_fidelity: f64 = 0.97,
    }
}

settings! {
    /// How the classes of a large alphabet are found.
    GroupingConfig {
        /// The words that the classes must get right, and the fresh ones that measure the result.
        words: usize = 2000,
        /// So many of those must lie outside the commonest class.
        min_rarer_words: u64 = 20,
        /// The share of them that the classes may get wrong, unless half the tolerance is more.
        least_tolerance: f64 = 0.001,
        /// The most splits. A model that needs more is searched over its symbols.
        max_splits: usize = 48,
        /// The tests that look for differences within the classes, once a machine is found.
        challenges: usize = 512,
        /// Half of those are spelled with so many members of each class: those least like its first.
        outliers: usize = 8,
        /// How often such tests may lead to finer classes and a new search.
        max_refinements: usize = 2,
        /// The share of the time and the queries for finding the classes.
        time_share: f64 = 0.3,
    }
}

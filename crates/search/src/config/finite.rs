//! The settings of the search for DFAs and Moore machines.

use super::settings::settings;

settings! {
    /// The samples and the stop rule of the search for DFAs and Moore machines.
    FiniteConfig {
        /// The size of the first samples of a model that answers one word at a time.
        first_size: usize = 1 << 5,
        /// That of a model that answers prefixes, which makes a symbol far cheaper.
        first_prefix_size: usize = 1 << 9,
        /// A hypothesis that has passed its oracles is the result once it is right on so many ordinary
        /// words in a row. One that errs on 0.6% of them gets that far once in twenty times.
        clean_words: usize = 1 << 9,
        /// Where queries are cheap, it must also be right on all words of up to this length.
        checked_length: usize = 4,
        /// That length is less over an alphabet on which those would be more than so many words.
        max_checked: usize = 1 << 13,
        /// So many prefixes are worth about one word of its own, since their errors come together.
        prefixes_per_word: usize = 4,
        /// The fewest ordinary words on which a search may end without such a hypothesis.
        min_words: usize = 1 << 12,
        /// The fewest symbols in a test set.
        min_test: usize = 1 << 11,
        /// Where there are at most so many words up to the longest length, all are asked about.
        max_enumerated: usize = 1 << 12,
        /// Such a hypothesis gives way only to a machine that saves this share of its states.
        min_saving: f64 = 0.2,
        /// Where so many states serve one word, that word is an exception instead.
        states_per_exception: usize = 3,
        /// The fewest words after which a search may stop for lack of gain.
        stable_words: usize = 1 << 18,
        /// The most symbols in a validation set, which tells fidelities apart to a tenth of a point.
        /// A test set has at most half as many.
        max_validation: usize = 1 << 19,
        /// With fewer symbols of training to a transition, a fit learns the sample's accidents.
        symbols_per_transition: usize = 100,
        /// With this many times `symbols_per_transition`, a larger sample adds nothing.
        ample: usize = 32,
        /// The least gain in fidelity that is worth a further epoch.
        min_gain: f64 = 0.0003,
        /// The number of epochs without a gain of `min_gain` after which the search stops. Each
        /// takes at least as long as all before it.
        patience: usize = 1,
        /// The same where one epoch says too little: under a limit on states, where the most faithful
        /// machine is wanted, and while the choice changes and the words change with it.
        long_patience: usize = 3,
        /// The share of plain accuracy in the score, for the most faithful machine on the user's
        /// words. The rest is balanced accuracy, which keeps a rare class from being given up.
        accuracy_share: f64 = 0.9,
        /// A class is rare with less than this part of an equal share of random words. Samples then
        /// include walks through a machine, the guide.
        rare_share: f64 = 0.1,
        /// The guide is the smallest machine this near the best. Walks through the best itself would
        /// dwell on its noise, and so make that look ordinary.
        guide_tolerance: f64 = 0.02,
        /// How many choices in a row are validated on walks through themselves.
        max_challenges: usize = 4,
        /// A model that follows a nest to fewer depths than this may do so by chance.
        min_nest_depth: usize = 4,
        /// No nest is followed deeper than this.
        max_nest_depth: usize = 50,
        /// What it costs a machine to miss a nest. It is more than a guide or a choice may lack.
        missed_nest_cost: f64 = 0.03,
        /// The length of pumped words, unless ordinary ones are nearly as long.
        pumped_length: usize = 100,
        /// The search for a second class.
        climb: ClimbConfig = ClimbConfig::default(),
        /// Variations on the user's words.
        own_words: OwnWordsConfig = OwnWordsConfig::default(),
        /// The proposers.
        proposers: ProposersConfig = ProposersConfig::default(),
    }
}

settings! {
    /// The search for a second class, among the shortest words, by hidden states and up the model's own score.
    ClimbConfig {
        /// The climb runs if one class has this share of random words, which leaves too few to learn from.
        usual_share: f64 = 0.98,
        /// How many of the shortest words are tried. A costly model gets a sixteenth.
        short_words: usize = 1 << 14,
        /// The share of the time and the queries that it may take. It gets half of that if random
        /// words have shown a second class.
        share: f64 = 0.9,
        /// The words in a generation of the first round. They double with each round.
        offspring: usize = 1024,
        /// The most words in a generation.
        max_offspring: usize = 1 << 13,
        /// A round that widens the best margin by this share earns another.
        min_rise: f64 = 0.1,
        /// The most rounds. They take minutes, so the time limit usually comes first.
        max_rounds: usize = 24,
        /// The most rounds for a model that gives verdicts alone: about half a million words.
        max_blind_rounds: usize = 8,
        /// The most words that are kept.
        max_examples: usize = 200,
    }
}

settings! {
    /// Words like the user's, for when those are too few to learn from or to measure fidelity to 0.5%.
    OwnWordsConfig {
        /// The share of splices that have edits too.
        edited_share: f64 = 0.125,
        /// A class's share of the variations is its size to this power, since a small one is known
        /// less well.
        share_power: f64 = 0.7,
        /// Random words spread over the most states, so training takes so many times their share.
        random_weight: f64 = 2.0,
        /// With this share in one class, the words show only one side of the boundary.
        one_sided_share: f64 = 0.95,
        /// In a language model's continuations, this share of symbols is any that it allows, and not
        /// one that it would draw.
        stray_share: f64 = 0.1,
    }
}

settings! {
    /// The proposers of DFAs and Moore machines. A lag is a proposer's errors over the best machine's.
    ProposersConfig {
        /// How many tests an oracle that the user chose may spend on one hypothesis.
        tests_per_named_oracle: usize = 10_000,
        /// The W-method's tests for each transition of a Mealy machine. A protocol has states that
        /// few words reach, and that differ on one long suffix.
        mealy_tests: usize = 25,
        /// The same, where the most faithful machine is wanted.
        exhaustive_mealy_tests: usize = 200,
        /// From this size of alphabet on, a state for each last symbol is worth a try.
        min_symbols_for_pairs: usize = 12,
        /// The largest alphabet for which a state for each last symbol fits in memory.
        max_symbols_for_pairs: usize = 1000,
        /// How many unknown pairs of symbols a machine with a state for each last symbol may forgive.
        /// The given words lack some that occur, and a network overlooks a few wrong ones.
        max_forgiven: usize = 2,
        /// The most symbols after which a language model's allowed ones are counted.
        max_context: usize = 3,
        /// A context that was met less often stands back for a shorter one.
        min_context_visits: u64 = 10,
        /// The model is asked for contexts no more often than this.
        max_context_visits: u64 = 1 << 17,
        /// The largest alphabet over which a language model's contexts are counted.
        max_symbols_for_contexts: usize = 256,
        /// The shares of a context's visits on which a symbol must have been allowed. A word is
        /// accepted only if all its symbols are, so less than a half can be best.
        context_shares: Vec<f64> = vec![0.05, 0.15, 0.3, 0.5],
        /// The size from which machines are fitted to a sample, however small that is.
        min_fitted_states: usize = 16,
        /// Clustering starts at so many symbols of training. Most networks are learned by then.
        min_clustering_size: usize = 1 << 18,
        /// Clustering ends at this lag. It starts behind, since it gains more from size than local
        /// search does.
        max_clustering_lag: f64 = 2.5,
        /// Under this lag, the validation set cannot tell clustering from the best.
        level_lag: f64 = 1.25,
        /// The product of a bidirectional network's two directions is given up at this lag.
        max_product_lag: f64 = 1.5,
        /// The fewest states with which the product of a network's two directions is worth a try.
        min_product_states: usize = 256,
        /// The most states of the product of a network's two directions.
        max_product_states: usize = 1 << 15,
        /// How often local search grows a machine and shrinks it again in an epoch.
        cycles: usize = 4,
    }
}

//! The heuristics of the default search, each of which can be switched off.

use crate::options::named;

named! {
    /// A part of the default search. `docs/performance.md` has what each is worth.
    Heuristic {
        /// Looks for a second class among the shortest words and up the model's score. Random words
        /// never show a language such as that of dates.
        RareClass = "rare-class",
        /// Offers a machine with a state for each last symbol. Over a large alphabet, exact learning
        /// takes long to get as far.
        LastSymbol = "last-symbol",
        /// Reads off a language model which symbols it allows after the last few. One query gives
        /// that for all symbols, and for contexts that the given words lack.
        ContextTree = "context-tree",
        /// Joins a machine for each direction of a bidirectional network. As a black box, its two
        /// sets of states would have to be learned in all their combinations.
        Directions = "directions",
        /// Requires of a machine the nests that the model accepts at every depth. Each depth is too
        /// rare among ordinary words to earn its state.
        Nests = "nests",
        /// Clusters the hidden states. That gains more from a large machine than local search does.
        Clustering = "clustering",
        /// Fits a machine to a sample. An exact learner gives a state to each of a model's slips.
        LocalSearch = "local-search",
        /// Takes counterexamples from a partition of the hidden states, which reaches states that
        /// random words do not.
        Abstraction = "abstraction",
        /// Takes counterexamples from the W-method, which tests each state equally.
        WMethod = "w-method",
        /// Seeks words of a rare class through unusual hidden states, so that walks through the
        /// machine so far do not miss a whole branch of the language.
        Novelty = "novelty",
        /// Validates a machine on walks through itself. One that was fitted to a rare class may
        /// accept nonsense that no other word shows.
        Challenge = "challenge",
        /// Validates on short words through each state of an exact machine, so that a state which
        /// random words seldom reach is not taken for noise.
        StateCover = "state-cover",
        /// Breeds words with unusual outputs, for a regressor that gives most words the same.
        Breeding = "breeding",
        /// Improves a weighted automaton by gradient descent. A spectral fit minimises the error of
        /// single steps, and not that of words.
        GradientFit = "gradient-fit",
    }
}

/// Which heuristics the default search uses: by default, all.
///
/// ```
/// use autex_search::{Config, Heuristic};
///
/// let config = Config::default().without(Heuristic::Clustering);
/// assert!(config.uses(Heuristic::LocalSearch) && !config.uses(Heuristic::Clustering));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    unused: Vec<Heuristic>,
}

impl Config {
    /// The same, with `heuristic` switched off.
    #[must_use]
    pub fn without(mut self, heuristic: Heuristic) -> Self {
        self.unused.push(heuristic);
        self
    }

    /// Whether `heuristic` is on.
    pub fn uses(&self, heuristic: Heuristic) -> bool {
        !self.unused.contains(&heuristic)
    }
}

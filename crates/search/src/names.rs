//! The choices that a user makes by name.

/// A name that is none of a list.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name:?} is none of {}", known.join(", "))]
pub struct UnknownName {
    name: String,
    known: &'static [&'static str],
}

/// Declares an enum whose variants have names.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* $variant,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name, as it is parsed.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = UnknownName;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let known = Self::ALL.iter().find(|known| known.name().eq_ignore_ascii_case(text));
                known.copied().ok_or_else(|| UnknownName { name: text.into(), known: &[$($text),*] })
            }
        }
    };
}

named! {
    /// A kind of automaton.
    Kind {
        /// The kind that describes the model most briefly: the default for all but a regressor. A fixed
        /// learner or oracle keeps its kind.
        Auto = "auto",
        /// A deterministic finite automaton.
        Dfa = "dfa",
        /// A Moore machine.
        Moore = "moore",
        /// A Mealy machine, for a model whose class is its output for the last symbol.
        Mealy = "mealy",
        /// A weighted automaton: the default for a regressor.
        Wfa = "wfa",
        /// A probabilistic deterministic automaton, of a language model or of traces.
        Pdfa = "pdfa",
        /// A system of procedural automata, which is a grammar.
        Spa = "spa",
        /// A counter automaton.
        Counter = "counter",
        /// A scorecard: a few patterns with points.
        Scorecard = "scorecard",
    }
}

named! {
    /// A learning algorithm.
    LearnerKind {
        /// TTT, the default for all but weighted automata.
        Ttt = "ttt",
        /// Angluin's L*.
        LStar = "lstar",
        /// Balle and Mohri's, for weighted automata.
        BalleMohri = "balle-mohri",
    }
}

named! {
    /// A way to look for counterexamples.
    OracleKind {
        /// The partitioning of hidden states, as Weiss, Goldberg and Yahav publish it.
        Abstraction = "abstraction",
        /// Random words.
        Random = "random",
        /// The randomised W-method.
        WMethod = "w-method",
        /// Long words that repeat a cycle.
        Pumping = "pumping",
        /// A beam search through unusual hidden states.
        Novelty = "novelty",
        /// A language model's own samples.
        Sampling = "sampling",
        /// Regression on state spaces, by Okudono, Waga, Sekiyama and Hasuo.
        Regression = "regression",
        /// Their baseline, plain breadth-first search.
        BreadthFirst = "breadth-first",
    }
}

named! {
    /// A part of the default search. `docs/performance.md` has what each is worth.
    Heuristic {
        /// Looks for a second class among the shortest words and up the model's score. Random words
        /// never show a language such as that of dates.
        RareClass = "rare-class",
        /// Searches over classes of the symbols that the model treats alike, if it has many symbols. The
        /// cost then follows the classes, and a rare symbol is known by its class.
        SymbolClasses = "symbol-classes",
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

impl LearnerKind {
    pub(crate) fn suits(self, kind: Kind) -> bool {
        !matches!(kind, Kind::Counter | Kind::Pdfa | Kind::Scorecard)
            && (self == Self::BalleMohri) == (kind == Kind::Wfa)
    }
}

impl OracleKind {
    pub(crate) fn suits(self, kind: Kind) -> bool {
        match self {
            Self::Regression | Self::BreadthFirst => kind == Kind::Wfa,
            _ => matches!(kind, Kind::Dfa | Kind::Moore | Kind::Mealy),
        }
    }
}

//! What to extract, and how.

use std::borrow::Cow;
use std::time::Duration;

use autex_automata::{Deadline, Words};

use crate::{Config, ExtractError};

/// How to extract. The default suits any model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExtractOptions {
    /// The kind of automaton. Without it, an acceptor or a language model has [`Kind::Auto`], a
    /// classifier a Moore machine and a regressor a WFA.
    pub kind: Option<Kind>,
    /// The learner, if not the kind's default.
    pub learner: Option<LearnerKind>,
    /// The oracles to use alone, in place of the default search.
    pub oracles: Vec<OracleKind>,
    /// Words to begin with. A language whose words are rare needs one of them.
    pub hints: Words,
    /// Words like the user's own. They are hints, and fidelity is measured on them.
    pub words: Words,
    /// How many points of fidelity a smaller automaton may cost. Without it, half a point, or none
    /// under [`max_states`](Self::max_states). With 0, every counterexample found counts too.
    pub tolerance: Option<f64>,
    /// The most states that the result may have.
    pub max_states: Option<usize>,
    /// The longest of the sampled words on which fidelity is measured; 20 by default.
    pub max_length: usize,
    /// The bracket pairs of an SPA, such as `() []`. Without it, they are detected.
    pub brackets: Option<String>,
    /// How many dimensions the abstraction oracle splits at first; 10 by default.
    pub split_depth: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// The time limit; 30 s by default.
    pub time: Duration,
    /// A further limit, and the means to interrupt the work.
    pub deadline: Deadline,
    /// About the most bytes for samples, stored answers and the learner; 1 GiB by default.
    pub memory: usize,
    /// The heuristics of the default search.
    pub config: Config,
}

impl Default for ExtractOptions {
    fn default() -> Self {
        Self {
            kind: None,
            learner: None,
            oracles: Vec::new(),
            hints: Words::new(),
            words: Words::new(),
            tolerance: None,
            max_states: None,
            max_length: 20,
            brackets: None,
            split_depth: 10,
            seed: 0,
            time: Duration::from_secs(30),
            deadline: Deadline::default(),
            memory: 1 << 30,
            config: Config::default(),
        }
    }
}

impl ExtractOptions {
    /// The most that [`max_length`](Self::max_length) may be.
    pub const LONGEST_WORDS: usize = 100_000;

    /// The tolerance as a share, from 0 to 1.
    pub(crate) fn tolerated_share(&self) -> f64 {
        self.tolerance.unwrap_or(if self.max_states.is_some() { 0.0 } else { 0.5 }) / 100.0
    }

    /// Whether the most faithful result is wanted, at any size.
    pub(crate) fn is_exhaustive(&self) -> bool {
        self.tolerance == Some(0.0)
    }

    /// These options for a model that reads at most `limit` symbols.
    pub(crate) fn within(&self, limit: usize) -> Result<Cow<'_, Self>, ExtractError> {
        let longest = self.hints.iter().chain(self.words.iter()).map(<[_]>::len).max();
        if let Some(length) = longest.filter(|&length| length > limit) {
            return Err(ExtractError::WordTooLong { length, limit });
        }
        Ok(match self.max_length > limit {
            true => Cow::Owned(Self { max_length: limit, ..self.clone() }),
            false => Cow::Borrowed(self),
        })
    }

    pub(crate) fn check(&self, kind: Kind) -> Result<(), ExtractError> {
        let out_of_range = |option, value: &dyn ToString, range: &str| {
            Err(ExtractError::OutOfRange { option, value: value.to_string(), range: range.into() })
        };
        if let Some(points) = self.tolerance.filter(|points| !(0.0..=100.0).contains(points)) {
            return out_of_range("tolerance", &points, "0 to 100 points");
        }
        if self.max_states == Some(0) {
            return Err(ExtractError::NoStates);
        }
        if !(1..=Self::LONGEST_WORDS).contains(&self.max_length) {
            let range = format!("1 to {}", Self::LONGEST_WORDS);
            return out_of_range("max_length", &self.max_length, &range);
        }
        if !(1..=32).contains(&self.split_depth) {
            return out_of_range("split_depth", &self.split_depth, "1 to 32");
        }
        if self.brackets.is_some() && kind != Kind::Spa {
            return Err(ExtractError::NeedlessBrackets(kind));
        }
        if let Some(learner) = self.learner.filter(|learner| !learner.suits(kind)) {
            return Err(ExtractError::UnsuitableLearner { learner, kind });
        }
        match self.oracles.iter().find(|oracle| !oracle.suits(kind)) {
            Some(&oracle) => Err(ExtractError::UnsuitableOracle { oracle, kind }),
            None => Ok(()),
        }
    }
}

/// A name that is none of a list.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name:?} is none of {}", known.join(", "))]
pub struct UnknownName {
    pub(crate) name: String,
    pub(crate) known: &'static [&'static str],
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
            type Err = $crate::UnknownName;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let known = Self::ALL.iter().find(|known| known.name().eq_ignore_ascii_case(text));
                known.copied().ok_or_else(|| $crate::UnknownName { name: text.into(), known: &[$($text),*] })
            }
        }
    };
}
pub(crate) use named;

named! {
    /// A kind of automaton.
    Kind {
        /// The simplest kind that is clearly the most faithful on longer and deeper words: the
        /// default for an acceptor or a language model. A fixed learner or oracle keeps its kind.
        Auto = "auto",
        /// A deterministic finite automaton.
        Dfa = "dfa",
        /// A Moore machine: the default for a classifier.
        Moore = "moore",
        /// A weighted automaton: the default for a regressor.
        Wfa = "wfa",
        /// A system of procedural automata, which is a grammar.
        Spa = "spa",
        /// A counter automaton.
        Counter = "counter",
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

impl LearnerKind {
    fn suits(self, kind: Kind) -> bool {
        kind != Kind::Counter && (self == Self::BalleMohri) == (kind == Kind::Wfa)
    }
}

impl OracleKind {
    fn suits(self, kind: Kind) -> bool {
        match self {
            Self::Regression | Self::BreadthFirst => kind == Kind::Wfa,
            _ => matches!(kind, Kind::Dfa | Kind::Moore),
        }
    }
}

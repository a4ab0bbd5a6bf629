//! What to extract, and how.

use std::time::Duration;

use autex_automata::{Deadline, FileFormat, ModelError, Words};

use crate::config::Config;
use crate::error::ExtractError;
use crate::names::{Heuristic, Kind, LearnerKind, OracleKind};

/// How to extract. The default suits any model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExtractOptions {
    /// The kind of automaton. Without it, a regressor has a WFA and any other model [`Kind::Auto`].
    pub kind: Option<Kind>,
    /// The formats in which the result is to be saved. [`Kind::Auto`] gives a kind that they all hold.
    pub formats: Vec<FileFormat>,
    /// The learner, if not the kind's default.
    pub learner: Option<LearnerKind>,
    /// The oracles to use alone, in place of the default search.
    pub oracles: Vec<OracleKind>,
    /// Words to begin with. A language whose words are rare needs one of them.
    pub hints: Words,
    /// Words like the user's own. From 20 words on, a fifth are held out to measure fidelity and the
    /// rest teach. Fewer serve only as hints.
    pub words: Words,
    /// How many points of fidelity a smaller automaton may cost. Without it, half a point, or none
    /// under [`max_states`](Self::max_states). With 0, every counterexample found counts too.
    pub tolerance: Option<f64>,
    /// The most states or terms that the result may have. For a counter automaton it limits the
    /// control, which counters with phases can multiply.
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
    /// The most words that may reach the model in this extraction, the measuring included. A limit
    /// that the model was opened with holds too.
    pub max_queries: Option<u64>,
    /// A further limit, and the means to interrupt the work.
    pub deadline: Deadline,
    /// About the most bytes for samples, stored answers and the learner; 1 GiB by default.
    pub memory: usize,
    /// The settings of the default search.
    pub config: Config,
}

impl Default for ExtractOptions {
    fn default() -> Self {
        Self {
            kind: None,
            formats: Vec::new(),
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
            max_queries: None,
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

    /// Whether each of the formats holds an automaton of the `kind` with this name.
    pub(crate) fn can_save(&self, kind: &str) -> bool {
        self.formats.iter().all(|format| format.holds(kind))
    }

    /// Whether the user has named no oracle and has not switched `heuristic` off.
    pub(crate) fn uses(&self, heuristic: Heuristic) -> bool {
        self.oracles.is_empty() && self.config.uses(heuristic)
    }

    /// Fails unless a model over `symbols`, which reads at most `limit` of them, can read every
    /// given word.
    pub(crate) fn check_words(&self, symbols: usize, limit: usize) -> Result<(), ExtractError> {
        for words in [&self.hints, &self.words] {
            let length = words.iter().map(<[_]>::len).max().unwrap_or(0);
            if length > limit {
                return Err(ExtractError::WordTooLong { length, limit });
            }
            ModelError::check_symbols(words.symbols(), symbols)?;
        }
        Ok(())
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
        if let Some(fault) = self.config.fault() {
            return out_of_range(fault.name, &fault.value, "a number above 0");
        }
        if kind == Kind::Scorecard && !self.can_save(kind.name()) {
            return Err(ExtractError::UnsuitableFormat);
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

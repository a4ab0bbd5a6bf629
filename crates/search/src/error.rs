//! Why an extraction has no result.

use autex_automata::{AutomatonError, ModelError, TableError, Task};

use crate::names::{Kind, LearnerKind, OracleKind};

/// Why an extraction has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum ExtractError {
    /// A number among the options is too small or too large.
    #[error("`{option}` is {value}; give {range}")]
    OutOfRange { option: &'static str, value: String, range: String },
    /// No automaton of the kind is as small as the limit.
    #[error("`max_states` is 0, but an automaton has at least one state")]
    NoStates,
    /// The limit leaves a procedure without a state.
    #[error(
        "`max_states` is {max_states}, but each of the grammar's {procedures} procedures needs a state"
    )]
    TooFewStates { max_states: usize, procedures: usize },
    /// A hint or one of the words is beyond the model's length limit.
    #[error("a given word has {length} symbols, and the model reads at most {limit}; leave it out")]
    WordTooLong { length: usize, limit: usize },
    /// Brackets were given for a kind that has none.
    #[error("`brackets` is for `kind=\"spa\"`, not for `kind=\"{0}\"`")]
    NeedlessBrackets(Kind),
    /// The brackets are no pairs of the model's symbols.
    #[error("`brackets`: {0}")]
    Brackets(String),
    /// A scorecard was asked for, and one of the formats holds none.
    #[error("a scorecard has no states and no grammar; save it as .json, .c or .py")]
    UnsuitableFormat,
    /// The learner cannot learn the kind.
    #[error("`learner=\"{learner}\"` does not go with `kind=\"{kind}\"`")]
    UnsuitableLearner { learner: LearnerKind, kind: Kind },
    /// The oracle cannot test the kind.
    #[error("`oracles=\"{oracle}\"` does not go with `kind=\"{kind}\"`")]
    UnsuitableOracle { oracle: OracleKind, kind: Kind },
    /// The oracle needs a white box.
    #[error("`oracles=\"{0}\"` reads hidden states, and this model is a black box; leave it out")]
    NeedsStates(OracleKind),
    /// The oracle needs a language model.
    #[error("`oracles=\"{0}\"` needs a language model; leave it out")]
    NeedsLanguageModel(OracleKind),
    /// The kind accepts and rejects, and the model has more classes.
    #[error("the model has {classes} classes, and {}", match kind {
        Kind::Dfa => "a DFA has two; give `kind=\"moore\"`, or `accepting_class`",
        _ => "a grammar has two; give `accepting_class`",
    })]
    TooManyClasses { classes: usize, kind: Kind },
    /// Only a language model has a probabilistic automaton.
    #[error(
        "`kind=\"pdfa\"` is for a language model, and this model's task is {0}; if that is wrong, \
         give `task=\"language-model\"`"
    )]
    NoLanguageModel(Task),
    /// A language model that never ends a word gives no word a probability.
    #[error(
        "this language model never ends a word, so its words have no probabilities; give `kind=\"dfa\"`"
    )]
    NoEnd,
    /// Traces do not suit the kind, or have nothing to learn from.
    #[error("{0}")]
    Traces(String),
    /// The time ran out before any automaton could be measured.
    #[error("no result: the time ran out before an automaton could be measured; raise `time`")]
    Unmeasured,
    /// The queries ran out before any automaton could be measured.
    #[error(
        "no result: the queries ran out before an automaton could be measured; raise `max_queries`"
    )]
    TooFewQueries,
    /// Queries were limited for a model that has no [`Meter`](autex_automata::Meter).
    #[error("`max_queries` needs a model that counts its queries; implement `WordModel::meter`")]
    NoMeter,
    /// The model cannot be asked, or a word is not over its alphabet.
    #[error(transparent)]
    Model(ModelError),
    /// What was learned is no automaton over the model's alphabet.
    #[error(transparent)]
    Automaton(#[from] AutomatonError),
    /// What was learned is no automaton.
    #[error(transparent)]
    Table(#[from] TableError),
}

/// A spent limit is no fault of the model.
impl From<ModelError> for ExtractError {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::TimeLimit => Self::Unmeasured,
            ModelError::Budget => Self::TooFewQueries,
            error => Self::Model(error),
        }
    }
}

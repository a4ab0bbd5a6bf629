//! Why there is no verdict.

use autex_automata::ModelError;
use autex_neural::weights::WeightsError;

/// Why a proof could not be sought, or a certificate was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// Proofs do not cover such a model.
    #[error("cannot prove anything of this model: {0}; an audit can still search it")]
    Unsupported(#[from] Unsupported),
    /// The claim is over another alphabet, or has classes that the model lacks.
    #[error("the automaton does not have the network's symbols and classes")]
    Mismatch,
    /// The certificate proves nothing.
    #[error("the certificate is rejected: {0}")]
    Rejected(#[from] Flaw),
    /// The model failed, or the deadline passed during a check.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// What a model has that proofs do not cover.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says it")]
pub enum Unsupported {
    #[error("it is a black box, whose weights cannot be read")]
    BlackBox,
    #[error("its words are padded, or cut to a window")]
    Feeding,
    #[error("it is a language model, and a proof needs a head that reads the last state")]
    LanguageModel,
    #[error("it is a regressor without a threshold")]
    NoThreshold,
    #[error("it is bidirectional")]
    Bidirectional,
    #[error("it has a convolution, or another layer that needs the whole word")]
    WholeWord,
    #[error("it pools over positions, and a proof needs a head that reads the last state")]
    Pooling,
    #[error("proofs cover stored weights in 32-bit arithmetic, and its file declares {0}")]
    Arithmetic(String),
    #[error(transparent)]
    Weights(WeightsError),
    #[error("there are no bounds for its {0}")]
    Operation(String),
    #[error("it has {found} {what}, and the limit is {limit}")]
    TooLarge { what: &'static str, found: usize, limit: usize },
}

/// What is wrong with a certificate. Regions are numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says it")]
pub enum Flaw {
    #[error(
        "it is for other weights, or for another reading of them, such as another alphabet, \
         activation or threshold"
    )]
    OtherNetwork,
    #[error("it proves another claim than the one given")]
    OtherClaim,
    #[error("region 0 does not hold the network's start")]
    Start,
    #[error("region {0} is malformed")]
    Malformed(usize),
    #[error("from region {0}, the network may give a wrong class")]
    WrongClass(usize),
    #[error("from region {0}, the network may leave the regions")]
    NotClosed(usize),
    #[error("it was changed after it was written")]
    Changed,
}

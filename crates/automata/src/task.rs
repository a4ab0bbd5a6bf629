//! What a model's outputs mean.

use std::fmt;

use serde::{Serialize, Serializer};

/// A name that is no [`Task`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the task {0:?} is unknown; the tasks are acceptor, classifier, regressor and language-model"
)]
pub struct UnknownTask(String);

/// What a model's outputs mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// One logit that accepts above 0, or a score for each class, of which one accepts.
    Acceptor,
    /// A score for each class, of which the highest wins.
    Classifier,
    /// One number.
    Regressor,
    /// A score for each next symbol, and one for the end of the word.
    LanguageModel,
}

impl Task {
    /// Every task.
    pub const ALL: &[Self] =
        &[Self::Acceptor, Self::Classifier, Self::Regressor, Self::LanguageModel];

    /// Its name on the command line and in a file's metadata.
    pub fn name(self) -> &'static str {
        match self {
            Self::Acceptor => "acceptor",
            Self::Classifier => "classifier",
            Self::Regressor => "regressor",
            Self::LanguageModel => "language-model",
        }
    }
}

impl std::str::FromStr for Task {
    type Err = UnknownTask;

    fn from_str(text: &str) -> Result<Self, UnknownTask> {
        let name = text.trim().to_lowercase().replace(['_', ' '], "-");
        let task = Self::ALL.iter().copied().find(|task| task.name() == name);
        task.ok_or_else(|| UnknownTask(text.into()))
    }
}

impl fmt::Display for Task {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl Serialize for Task {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

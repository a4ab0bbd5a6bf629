//! What a file leaves open. Pooling and activations leave no tensors, so a reader must ask.

use std::collections::BTreeMap;

use serde::Serialize;

use super::LoadError;

/// One thing that a file leaves open, and the answer that was taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Assumption {
    /// What is open, such as `pooling`.
    pub name: String,
    /// What was taken, such as `last`.
    pub value: String,
    /// What else it could be.
    pub alternatives: Vec<String>,
    /// What holds while nobody answers.
    pub fallback: Fallback,
}

/// What holds for a question that nobody has answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fallback {
    /// The first option follows from the file or from another answer, so the question is not open.
    Implied,
    /// The first option is the usual one, and holds only if the user [says so](Conventions::usual).
    Usual,
    /// No option is usual.
    None,
}

/// Answers the questions that come up while a file is read, and keeps a record of them.
///
/// A question without an answer gets its first option, so that reading goes on and all questions
/// come to light. A network must not be used while any is [open](Self::open).
///
/// ```
/// use autex_checkpoints::Conventions;
///
/// let mut conventions = Conventions::from_iter([("pooling", "mean")]);
/// assert_eq!(conventions.choose("pooling", &[("last", 1), ("mean", 2)])?, 2);
/// assert_eq!(conventions.choose("activation", &[("tanh", 1), ("relu", 2)])?, 1);
/// assert_eq!(conventions.open().count(), 1);
/// # Ok::<(), autex_checkpoints::LoadError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Conventions {
    given: BTreeMap<String, String>,
    takes_usual: bool,
    asked: Vec<Assumption>,
}

impl Conventions {
    /// The same conventions, with the usual answer to each question that has no other.
    #[must_use]
    pub fn usual(self) -> Self {
        Self { takes_usual: true, ..self }
    }

    /// Asks a question whose first option is the usual answer.
    pub fn choose<T: Clone>(
        &mut self,
        name: &str,
        options: &[(impl AsRef<str>, T)],
    ) -> Result<T, LoadError> {
        self.answer(name, options, Fallback::Usual)
    }

    /// Asks a question that has no usual answer.
    pub fn ask<T: Clone>(
        &mut self,
        name: &str,
        options: &[(impl AsRef<str>, T)],
    ) -> Result<T, LoadError> {
        self.answer(name, options, Fallback::None)
    }

    /// Takes the first option, which is known to hold unless the user says otherwise.
    pub fn offer<T: Clone>(
        &mut self,
        name: &str,
        options: &[(impl AsRef<str>, T)],
    ) -> Result<T, LoadError> {
        self.answer(name, options, Fallback::Implied)
    }

    fn answer<T: Clone>(
        &mut self,
        name: &str,
        options: &[(impl AsRef<str>, T)],
        fallback: Fallback,
    ) -> Result<T, LoadError> {
        let mut values: Vec<_> =
            options.iter().map(|(value, _)| value.as_ref().to_owned()).collect();
        let given = self.given(name);
        let position = values.iter().position(|value| given.is_none_or(|given| given == value));
        let Some(position) = position else {
            return Err(LoadError::Convention(format!(
                "in this file {name} can be {}, but not {}",
                values.join(" or "),
                given.unwrap_or_default()
            )));
        };
        if self.asked.iter().all(|asked| asked.name != name) {
            let value = values.remove(position);
            self.asked.push(Assumption {
                name: name.into(),
                value,
                alternatives: values,
                fallback,
            });
        }
        Ok(options[position].1.clone())
    }

    /// The head that was given. Where there are several, reading cannot go on without one.
    pub(super) fn choose_head<T: Clone>(&mut self, heads: &[(String, T)]) -> Result<T, LoadError> {
        if heads.len() > 1 && self.given("head").is_none() {
            let alternatives: Vec<_> = heads.iter().map(|(name, _)| name.clone()).collect();
            let names = alternatives.iter().map(|name| name.escape_debug().to_string()).collect();
            self.asked.push(Assumption {
                name: "head".into(),
                value: String::new(),
                alternatives,
                fallback: Fallback::None,
            });
            return Err(LoadError::Heads(names));
        }
        self.ask("head", heads)
    }

    /// The value that was given for `name`.
    pub fn given(&self, name: &str) -> Option<&str> {
        self.given.get(name).map(String::as_str)
    }

    /// Every question so far that had more than one answer, in order.
    pub fn asked(&self) -> impl Iterator<Item = &Assumption> {
        self.asked.iter().filter(|asked| !asked.alternatives.is_empty())
    }

    /// The questions that were not answered by name.
    pub fn assumed(&self) -> impl Iterator<Item = &Assumption> {
        self.asked().filter(|asked| self.given(&asked.name).is_none())
    }

    /// The questions that still need an answer.
    pub fn open(&self) -> impl Iterator<Item = &Assumption> {
        self.assumed().filter(|asked| match asked.fallback {
            Fallback::Implied => false,
            Fallback::Usual => !self.takes_usual,
            Fallback::None => true,
        })
    }

    /// The names that were given a value and never came up.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        let names = self.given.keys().map(String::as_str);
        names.filter(|&name| self.asked.iter().all(|asked| asked.name != name))
    }

    /// Fresh conventions with the same answers, and `value` for `name`.
    #[must_use]
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut given = self.given.clone();
        given.insert(name.to_owned(), value.to_owned());
        Self { given, takes_usual: self.takes_usual, asked: Vec::new() }
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Conventions {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(answers: I) -> Self {
        let given = answers.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Self { given, ..Self::default() }
    }
}

//! What a file leaves open. Pooling and activations leave no tensors, so a reader must assume them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::LoadError;

/// One thing that a file leaves open, and how it was settled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Assumption {
    /// What is open, such as `pooling`.
    pub name: String,
    /// What was taken, such as `last`.
    pub value: String,
    /// What else it could be.
    pub alternatives: Vec<String>,
}

/// Answers the questions that come up while a file is read, and keeps a record of them.
///
/// ```
/// use autex_neural::checkpoint::Conventions;
///
/// let mut conventions = Conventions::from_iter([("pooling", "mean")]);
/// assert_eq!(conventions.choose("pooling", &[("last", 1), ("mean", 2)])?, 2);
/// assert_eq!(conventions.choose("activation", &[("tanh", 1), ("relu", 2)])?, 1);
/// assert_eq!(conventions.assumed().count(), 1);
/// # Ok::<(), autex_neural::checkpoint::LoadError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Conventions {
    given: BTreeMap<String, String>,
    asked: Vec<Assumption>,
}

impl Conventions {
    /// The option that was given for `name`, or else the first.
    pub fn choose<T: Clone>(
        &mut self,
        name: &str,
        options: &[(impl AsRef<str>, T)],
    ) -> Result<T, LoadError> {
        let mut values: Vec<_> =
            options.iter().map(|(value, _)| value.as_ref().to_owned()).collect();
        let given = self.given.get(name);
        let position = values.iter().position(|value| given.is_none_or(|given| given == value));
        let Some(position) = position else {
            let (values, given) = (values.join(" or "), given.map_or("", String::as_str));
            return Err(LoadError::Convention(format!(
                "in this file {name} can be {values}, but not {given}"
            )));
        };
        if self.asked.iter().all(|asked| asked.name != name) {
            let value = values.remove(position);
            self.asked.push(Assumption { name: name.to_owned(), value, alternatives: values });
        }
        Ok(options[position].1.clone())
    }

    /// The head that was given, which is never assumed where there are several.
    pub(super) fn choose_head<T: Clone>(&mut self, heads: &[(String, T)]) -> Result<T, LoadError> {
        if heads.len() > 1 && self.given("head").is_none() {
            let alternatives: Vec<_> = heads.iter().map(|(name, _)| name.clone()).collect();
            let names = alternatives.iter().map(|name| name.escape_debug().to_string()).collect();
            self.asked.push(Assumption { name: "head".into(), value: String::new(), alternatives });
            return Err(LoadError::Heads(names));
        }
        self.choose("head", heads)
    }

    /// The value that was given for `name`.
    pub fn given(&self, name: &str) -> Option<&str> {
        self.given.get(name).map(String::as_str)
    }

    /// Every question so far that had more than one answer, in order.
    pub fn asked(&self) -> impl Iterator<Item = &Assumption> {
        self.asked.iter().filter(|asked| !asked.alternatives.is_empty())
    }

    /// The questions that nobody had answered.
    pub fn assumed(&self) -> impl Iterator<Item = &Assumption> {
        self.asked().filter(|asked| self.given(&asked.name).is_none())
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
        Self { given, asked: Vec::new() }
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Conventions {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(answers: I) -> Self {
        let given = answers.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Self { given, asked: Vec::new() }
    }
}

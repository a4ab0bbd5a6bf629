//! What training has changed on some words.

use autex_automata::{Alphabet, BlackBox, Class, ModelError, Word, Words};
use serde_json::{Value, json};

use crate::model::{Model, Task};

/// How many of the changed words are listed.
const LISTED: usize = 10;

/// What training has changed on some words.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    /// How many words there are.
    pub words: usize,
    /// How many have another verdict or class.
    pub changed: usize,
    /// How many of those are known to be right now.
    pub mended: usize,
    /// How many of those are known to have been right before.
    pub broken: usize,
    /// The shortest of the changed words, each with its class before and after. Class 1 accepts.
    pub shortest: Vec<(Word, Class, Class)>,
    /// For a regressor, by how much its outputs have moved on average. For a language model, that is
    /// said of the logarithm of a word's probability.
    pub mean_shift: Option<f64>,
}

impl Changes {
    /// `expected` has the right class of each word, where that is known.
    pub(super) fn between(
        before: &mut Model,
        after: &mut Model,
        words: &Words,
        expected: &[Option<Class>],
    ) -> Result<Self, ModelError> {
        let mut changes = Self { words: words.len(), ..Self::default() };
        if matches!(before.task(), Task::Regressor | Task::LanguageModel) {
            let values = |model: &mut Model| match model.task() {
                Task::Regressor => model.regressor()?.answer(words),
                _ => model.language_model()?.log_probabilities(words),
            };
            let shifts =
                values(before)?.into_iter().zip(values(after)?).map(|(old, new)| (new - old).abs());
            changes.mean_shift = Some(shifts.sum::<f64>() / words.len().max(1) as f64);
            return Ok(changes);
        }
        let classes =
            before.classifier()?.answer(words)?.into_iter().zip(after.classifier()?.answer(words)?);
        for ((word, (old, new)), &right) in words.iter().zip(classes).zip(expected) {
            if old != new {
                changes.mended += usize::from(right == Some(new));
                changes.broken += usize::from(right == Some(old));
                changes.shortest.push((word.to_vec(), old, new));
            }
        }
        changes.changed = changes.shortest.len();
        changes.shortest.sort_by_key(|(word, ..)| word.len());
        changes.shortest.truncate(LISTED);
        Ok(changes)
    }

    pub(super) fn to_json(&self, alphabet: &Alphabet) -> Value {
        let listed = |(word, before, after): &(Word, Class, Class)| json!({"word": alphabet.format(word), "before": before, "after": after});
        json!({
            "words": self.words,
            "changed": self.changed,
            "mended": self.mended,
            "broken": self.broken,
            "shortest": Vec::from_iter(self.shortest.iter().map(listed)),
            "mean_shift": self.mean_shift,
        })
    }
}

/// A phrase, such as `3 of 200 changed: 3 mended, 0 broken`.
impl std::fmt::Display for Changes {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { words, changed, mended, broken, .. } = self;
        match self.mean_shift {
            Some(shift) => write!(out, "{words} moved by {shift:.3} on average"),
            None if mended + broken > 0 => {
                write!(out, "{changed} of {words} changed: {mended} mended, {broken} broken")
            }
            None => write!(out, "{changed} of {words} changed"),
        }
    }
}

//! Recurrent networks over words.

use std::fmt::{self, Display};

use anyhow::Result;
use autex_automata::Words;
use serde::Serialize;

use crate::languages::{Definition, Language};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Recurrent {
    pub(crate) language: Language,
    #[serde(flatten)]
    origin: Origin,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Origin {
    Kept(String),
    Trained(Recipe),
}

/// What the language leaves open about a network.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Recipe {
    pub(crate) cell: Cell,
    pub(crate) layers: usize,
    pub(crate) units: usize,
    /// The first epoch's, with the decay of `autex train`, in place of the paper's schedule.
    pub(crate) learning_rate: Option<f64>,
    pub(crate) batch: usize,
    /// The most epochs, where the language has no lower limit.
    pub(crate) epochs: usize,
    /// Of the first weights, the batches and the dropout.
    pub(crate) seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cell {
    Gru,
    Lstm,
}

/// One of a network's samples. Its number is its seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Set {
    Training = 0,
    Validation = 1,
    Test = 2,
}

impl Recipe {
    pub(crate) const BATCH: usize = 32;
    const EPOCHS: usize = 100;

    pub(crate) fn new(cell: Cell, layers: usize, units: usize) -> Self {
        let (batch, epochs) = (Self::BATCH, Self::EPOCHS);
        Self { cell, layers, units, learning_rate: None, batch, epochs, seed: 0 }
    }
}

/// The shape, and each setting that is not the usual one.
impl Display for Recipe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cell = if self.cell == Cell::Gru { "gru" } else { "lstm" };
        write!(out, "{cell}{}x{}", self.layers, self.units)?;
        let settings = [
            self.learning_rate.map(|rate| format!("-rate{rate}")),
            (self.batch != Self::BATCH).then(|| format!("-batch{}", self.batch)),
            (self.epochs != Self::EPOCHS).then(|| format!("-epochs{}", self.epochs)),
            (self.seed != 0).then(|| format!("-seed{}", self.seed)),
        ];
        settings.iter().flatten().try_for_each(|setting| out.write_str(setting))
    }
}

impl Recurrent {
    pub(crate) fn kept(name: &str, language: Language) -> Self {
        Self { language, origin: Origin::Kept(name.into()) }
    }

    /// A kept network with its target beside it, in a file of this extension.
    pub(crate) fn kept_with_target(name: &str, extension: &str) -> Self {
        Self::kept(name, Language::Stored(format!("{name}.target.{extension}")))
    }

    pub(crate) fn trained(language: Language, recipe: Recipe) -> Self {
        Self { language, origin: Origin::Trained(recipe) }
    }

    pub(crate) fn recipe(&self) -> Option<Recipe> {
        if let Origin::Trained(recipe) = self.origin { Some(recipe) } else { None }
    }

    pub(crate) fn name(&self) -> String {
        match &self.origin {
            Origin::Kept(name) => name.clone(),
            Origin::Trained(recipe) => format!("{}-{recipe}", self.language),
        }
    }

    /// Its name in a table, whose row may stand for several languages of one kind.
    pub(crate) fn label(&self) -> String {
        match (&self.origin, &self.language) {
            (Origin::Kept(name), _) => format!("{name} (kept)"),
            (
                Origin::Trained(Recipe { cell, layers, units, .. }),
                Language::RandomDfa { symbols, states, .. }
                | Language::RandomWfa { symbols, states, .. },
            ) => format!(
                "{symbols} symbols, {states} states, {}",
                Recipe::new(*cell, *layers, *units)
            ),
            _ => self.name(),
        }
    }

    /// Whether it is trained as Weiss, Goldberg and Yahav train on small regular languages (§7.2).
    pub(super) fn learns_prefixes(&self) -> bool {
        self.recipe().is_some()
            && matches!(self.language, Language::Tomita(_) | Language::RandomDfa { .. })
    }

    /// One of its samples, at `share` of the full size. The samples of a kept network were not kept
    /// with it, so these are only of the same kind.
    pub(crate) fn words(&self, definition: &Definition, set: Set, share: f64) -> Result<Words> {
        let size = match set {
            Set::Training if definition.is_weighted() => 10_000,
            Set::Training => self.training_words(),
            _ => 1000,
        };
        let (count, seed) = ((size as f64 * share).ceil() as usize, set as u64);
        match definition.dfa().filter(|_| self.learns_prefixes()) {
            Some(dfa) => Ok(autex_neural::train::representative_words(dfa, count, 1..=100, seed)?),
            None => definition.words(count, seed),
        }
    }

    fn training_words(&self) -> usize {
        match self.language {
            Language::Parentheses => 44_600,
            Language::Email => 40_000,
            Language::Dyck => 50_000,
            _ => 5000,
        }
    }

    /// The most passes over the training set.
    pub(super) fn epochs(&self) -> usize {
        match self.language {
            Language::RandomWfa { .. } | Language::WeightedParentheses => 10,
            Language::AnBn | Language::Dyck => 20,
            _ => self.recipe().map_or(0, |recipe| recipe.epochs),
        }
    }

    /// How much slower a step is than one of two layers of 50 units.
    pub(crate) fn relative_size(&self) -> f64 {
        let size = |it: Recipe| it.layers as f64 / 2.0 * (it.units as f64 / 50.0).powf(1.7);
        self.recipe().map_or(1.0, size)
    }

    pub(super) fn training_cost(&self) -> f64 {
        const SECONDS_PER_SYMBOL: f64 = 4e-6;
        let (length, epochs) = match self.language {
            Language::Tomita(_) => (50, 20),
            Language::RandomDfa { symbols: ..10, .. } => (50, 15),
            Language::RandomDfa { .. } | Language::Dyck => (50, self.epochs()),
            Language::RandomWfa { .. } | Language::WeightedParentheses => (25, self.epochs()),
            _ => (15, 20),
        };
        (self.training_words() * length * epochs) as f64 * SECONDS_PER_SYMBOL * self.relative_size()
    }
}

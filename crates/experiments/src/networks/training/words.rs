//! Training of the networks over words.

use std::path::Path;

use anyhow::{Context, Result};
use autex_neural::train::{self, Examples, Schedule, Shape};
use autex_neural::weights;

use super::summary;
use crate::jobs::Figures;
use crate::languages::Language;
use crate::networks::{Cell, Recurrent, Set};

pub(super) fn recurrent(network: &Recurrent, fixtures: &Path) -> Result<(Vec<u8>, Figures)> {
    let recipe = network.recipe().context("a kept network has no recipe")?;
    let definition = network.language.define(fixtures)?;
    let symbols = definition.alphabet().len();
    let examples = |set| -> Result<Examples> {
        let words = network.words(&definition, set, 1.0)?;
        let values: Vec<f64> = words.iter().map(|word| definition.weight(word)).collect();
        Ok(match definition.dfa().filter(|_| network.learns_prefixes()) {
            Some(dfa) => Examples::prefixes(dfa, words),
            None if network.language.is_learned_from_positives() => {
                Examples::language(symbols, words)
            }
            None if definition.is_weighted() => Examples::values(symbols, words, &values),
            None => {
                Examples::accepted(symbols, words, &Vec::from_iter(values.iter().map(|&v| v > 0.0)))
            }
        }?)
    };

    let mut shape = Shape::default();
    shape.cell = match recipe.cell {
        Cell::Gru => weights::Cell::Gru,
        Cell::Lstm => weights::Cell::Lstm,
    };
    (shape.layers, shape.units) = (recipe.layers, recipe.units);
    let mut schedule =
        if network.learns_prefixes() { Schedule::paper() } else { Schedule::default() };
    if network.language == Language::Tomita(6) {
        // §7.4.1: the authors' second try, after the first had failed.
        (schedule.learning_rate, schedule.decay) = (4e-4, 0.95);
    }
    if let Some(rate) = recipe.learning_rate {
        (schedule.learning_rate, schedule.decay) = (rate, Schedule::default().decay);
    }
    (schedule.epochs, schedule.batch, schedule.seed) =
        (network.epochs(), recipe.batch, recipe.seed);

    let (training, validation) = (examples(Set::Training)?, examples(Set::Validation)?);
    let trained = train::recurrent(&training, &validation, &shape, &schedule, |epoch| {
        let score = epoch.validation;
        let accuracy = score.accuracy.map(|share| format!(", accuracy {:.2}%", 100.0 * share));
        let (number, loss, accuracy) = (epoch.number, score.loss, accuracy.unwrap_or_default());
        eprintln!("  {}: epoch {number}, loss {loss:.5}{accuracy}", network.name());
    })?;
    Ok((trained.to_safetensors(definition.alphabet())?, summary(&trained.outcome)))
}

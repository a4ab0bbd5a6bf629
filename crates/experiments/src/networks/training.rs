//! Training by each paper's recipe.

use std::path::Path;

use anyhow::{Context, Result};
use autex_automata::{Dfa, Words};
use autex_neural::train::{self, DqnOptions, Environment, Examples, Outcome, Schedule, Shape};
use autex_neural::weights;

use super::{Cell, Controller, Network, Perceptron, Recurrent, Set};
use crate::jobs::{Figures, figures};
use crate::languages::Language;
use crate::smart_home::{Curtain, Service, Setting, Situation};

/// The network's safetensors file, and how training went.
pub(crate) fn train(network: &Network, fixtures: &Path) -> Result<(Vec<u8>, Figures)> {
    match network {
        Network::Recurrent(network) => recurrent(network, fixtures),
        Network::Perceptron(network) => perceptron(network, fixtures),
        Network::Controller(network) => controller(network),
    }
}

pub(super) fn representative_words(dfa: &Dfa, count: usize, seed: u64) -> Result<Words> {
    Ok(train::representative_words(dfa, count, 1..=100, seed)?)
}

fn recurrent(network: &Recurrent, fixtures: &Path) -> Result<(Vec<u8>, Figures)> {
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

fn perceptron(network: &Perceptron, fixtures: &Path) -> Result<(Vec<u8>, Figures)> {
    let (seen, _) = network.split(fixtures)?;
    let mut schedule = Schedule::default();
    schedule.seed = network.seed;
    let (trained, outcome) = train::mlp(&seen.inputs(), &seen.classes, &[16], &schedule, |_| {})?;
    Ok((trained.to_safetensors(), summary(&outcome)))
}

fn controller(network: &Controller) -> Result<(Vec<u8>, Figures)> {
    let Controller { service, seed, .. } = *network;
    let mut options = DqnOptions::default();
    (options.lstm, options.hidden) = match service {
        Service::V1 => (vec![], vec![10, 16]),
        Service::V2 => (vec![], vec![15]),
        Service::V3 => (vec![20; 3], vec![]),
    };
    options.seed = seed;
    let mut home = Home::new(service, service.situations(seed));
    let mut reward = 0.0;
    let trained = train::dqn(&mut home, &options, |progress| {
        reward = progress.reward;
        eprintln!("  {}: step {}, mean reward {reward:.2}", network.name(), progress.steps);
    })?;
    Ok((trained.to_safetensors(), figures!({ "steps": options.steps, "reward": reward })))
}

fn summary(outcome: &Outcome) -> Figures {
    figures!({
        "epochs": outcome.epochs,
        "steps": outcome.steps,
        "stop": outcome.stop.name(),
        "training_accuracy": outcome.training.accuracy,
        "validation_accuracy": outcome.validation.accuracy,
        "validation_loss": outcome.validation.loss,
    })
}

/// The simulator as a DQN meets it.
struct Home<I: Iterator<Item = Situation>> {
    service: Service,
    now: Situation,
    later: I,
}

impl<I: Iterator<Item = Situation>> Home<I> {
    fn new(service: Service, mut later: I) -> Self {
        Self { service, now: later.next().expect("the days do not end"), later }
    }
}

impl<I: Iterator<Item = Situation>> Environment for Home<I> {
    fn actuators(&self) -> Vec<usize> {
        vec![Setting::LAMP_LEVELS, Curtain::ALL.len()]
    }

    fn observe(&self) -> Vec<f32> {
        self.service.inputs(self.now)
    }

    fn act(&mut self, settings: &[usize]) -> f32 {
        let setting = Setting { lamp: settings[0] as u8, curtain: Curtain::ALL[settings[1]] };
        let reward = self.service.reward(self.now, setting);
        self.now = self.later.next().unwrap_or(self.now);
        reward
    }
}

//! Training of the MLPs and the DQNs, which needs libtorch.

use std::path::Path;

use anyhow::Result;
use autex_neural::train::{self, DqnOptions, Environment, Schedule};

use super::summary;
use crate::jobs::{Figures, figures};
use crate::networks::{Controller, Perceptron};
use crate::smart_home::{Curtain, Service, Setting, Situation};

pub(super) fn perceptron(network: &Perceptron, fixtures: &Path) -> Result<(Vec<u8>, Figures)> {
    let (seen, _) = network.split(fixtures)?;
    let mut schedule = Schedule::default();
    schedule.seed = network.seed;
    let (trained, outcome) = train::mlp(&seen.inputs(), &seen.classes, &[16], &schedule, |_| {})?;
    Ok((trained.to_safetensors(), summary(&outcome)))
}

pub(super) fn controller(network: &Controller) -> Result<(Vec<u8>, Figures)> {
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

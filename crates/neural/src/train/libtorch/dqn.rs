//! Deep Q-learning, for a controller with one group of Q-values for each actuator.

use autex_automata::Deadline;
use rand::RngExt;
use tch::{Reduction, Tensor};

use super::rows::{Scale, TrainedRows};
use super::stack::{Stack, values};
use crate::train::tensors::Plan;
use crate::train::{TrainError, require, require_within};
use crate::weights::Cell;

/// The random steps before learning starts. They also show the inputs' scale.
const WARM_UP: usize = 1000;
const STEPS_PER_REPORT: usize = 1000;

/// A world without end that a controller acts on.
pub trait Environment {
    /// How many settings each actuator has.
    fn actuators(&self) -> Vec<usize>;

    /// What the controller sees now.
    fn observe(&self) -> Vec<f32>;

    /// Gives each actuator its setting, moves one step on, and returns the reward.
    fn act(&mut self, settings: &[usize]) -> f32;
}

/// A Q-network and its training. The defaults are those of the PBRE paper's light services.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DqnOptions {
    /// The sizes of LSTM layers, which read each observation from the zero state; by default none.
    pub lstm: Vec<usize>,
    /// The sizes of the ReLU layers above them; by default one of 15.
    pub hidden: Vec<usize>,
    /// The steps to learn from, after a thousand random ones; by default 28,800.
    pub steps: usize,
    /// What the next step's value counts for; by default 0.1.
    pub discount: f64,
    /// The chance that an actuator is set at random; by default 0.1. It falls to this from 1 over
    /// the first half of the steps.
    pub exploration: f64,
    /// How many remembered steps are replayed after each new one; by default 128.
    pub batch: usize,
    /// Adam's learning rate; by default 0.001.
    pub learning_rate: f64,
    /// Decides the first weights, the exploration and the replays; by default 0.
    pub seed: u64,
    /// When to stop and keep the network as it is; by default never.
    pub deadline: Deadline,
}

impl Default for DqnOptions {
    fn default() -> Self {
        Self {
            lstm: Vec::new(),
            hidden: vec![15],
            steps: 28_800,
            discount: 0.1,
            exploration: 0.1,
            batch: 128,
            learning_rate: 1e-3,
            seed: 0,
            deadline: Deadline::default(),
        }
    }
}

/// The progress of [`dqn`], every thousand steps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DqnProgress {
    /// How many steps it has learned from.
    pub steps: usize,
    /// The mean reward since the last report, exploration included.
    pub reward: f64,
}

/// Trains a Q-network. Its outputs are the values of the first actuator's settings, then those of
/// the next; each actuator takes its best setting.
pub fn dqn(
    environment: &mut impl Environment,
    options: &DqnOptions,
    mut progress: impl FnMut(&DqnProgress),
) -> Result<TrainedRows, TrainError> {
    let mut memory = Memory::new(environment)?;
    require_within("the discount", options.discount, 0.0..=1.0)?;
    require_within("the exploration", options.exploration, 0.0..=1.0)?;
    require_within("the size of a batch", options.batch, 1..=1 << 15)?;
    let (inputs, outputs) = (memory.inputs, memory.actuators.iter().sum());
    let (recurrent, hidden) = (&options.lstm, &options.hidden);
    let plan = Plan { inputs, embedding: None, cell: Cell::Lstm, recurrent, hidden, outputs };
    let mut stack = Stack::random(&plan, options.seed)?;
    let mut adam = stack.adam(options.learning_rate)?;

    for _ in 0..WARM_UP {
        memory.act(environment, |_, count| stack.random.random_range(0..count))?;
    }
    let scale = Scale::of(&memory.observations, inputs)?;
    let q_values = |stack: &mut Stack, rows: &[f32]| {
        let states = stack.recur(scale.apply(rows).unsqueeze(0), 0.0);
        stack.finish(states.squeeze_dim(0))
    };
    for step in (1..=options.steps).take_while(|_| options.deadline.check().is_ok()) {
        let now = memory.observation(memory.rewards.len());
        let q = values(&tch::no_grad(|| q_values(&mut stack, now)))?;
        let exploration = options.exploration.max(1.0 - 2.0 * step as f64 / options.steps as f64);
        memory.act(environment, |first, count| {
            if stack.random.random_bool(exploration) {
                return stack.random.random_range(0..count);
            }
            (0..count).fold(0, |best, at| if q[first + at] > q[first + best] { at } else { best })
        })?;

        let draw = |_| stack.random.random_range(0..memory.rewards.len());
        let replay: Vec<usize> = (0..options.batch).map(draw).collect();
        let next = values(&tch::no_grad(|| q_values(&mut stack, &memory.rows(&replay, 1))))?;
        let (chosen, targets) = memory.targets(&replay, &next, options.discount as f32);
        let found = q_values(&mut stack, &memory.rows(&replay, 0)).take(&chosen);
        adam.backward_step(&found.mse_loss(&targets, Reduction::Mean));

        if step % STEPS_PER_REPORT == 0 {
            let recent = memory.rewards.iter().rev().take(STEPS_PER_REPORT);
            let reward = recent.map(|&r| f64::from(r)).sum::<f64>() / STEPS_PER_REPORT as f64;
            progress(&DqnProgress { steps: step, reward });
        }
    }
    scale.fold_into(&stack)
}

/// Every step so far.
struct Memory {
    inputs: usize,
    actuators: Vec<usize>,
    /// A row before each step, and one after the last.
    observations: Vec<f32>,
    /// For each step, the setting of each actuator.
    settings: Vec<Vec<usize>>,
    rewards: Vec<f32>,
}

impl Memory {
    fn new(environment: &impl Environment) -> Result<Self, TrainError> {
        let (actuators, observations) = (environment.actuators(), environment.observe());
        require(
            !observations.is_empty() && !actuators.is_empty() && !actuators.contains(&0),
            || "an environment needs something to observe, and actuators with settings".into(),
        )?;
        let inputs = observations.len();
        Ok(Self { inputs, actuators, observations, settings: Vec::new(), rewards: Vec::new() })
    }

    /// Each actuator's first output and its number of settings.
    fn groups(&self) -> impl Iterator<Item = (usize, usize)> {
        self.actuators.iter().scan(0, |first, &count| {
            *first += count;
            Some((*first - count, count))
        })
    }

    /// Takes a step, with the setting that `choose` gives for each of the [groups](Self::groups).
    fn act(
        &mut self,
        environment: &mut impl Environment,
        mut choose: impl FnMut(usize, usize) -> usize,
    ) -> Result<(), TrainError> {
        let settings: Vec<_> = self.groups().map(|(first, count)| choose(first, count)).collect();
        let (reward, seen) = (environment.act(&settings), environment.observe());
        let is_finite = seen.iter().chain([&reward]).all(|value| value.is_finite());
        require(seen.len() == self.inputs && is_finite, || {
            let inputs = self.inputs;
            format!("a step gave {seen:?} and {reward}, not {inputs} finite values and a reward")
        })?;
        self.observations.extend(seen);
        self.settings.push(settings);
        self.rewards.push(reward);
        Ok(())
    }

    fn observation(&self, step: usize) -> &[f32] {
        &self.observations[step * self.inputs..][..self.inputs]
    }

    /// What was seen `later` steps after each of `steps`.
    fn rows(&self, steps: &[usize], later: usize) -> Vec<f32> {
        steps.iter().flat_map(|step| self.observation(step + later)).copied().collect()
    }

    /// Where the settings of `steps` lie among their Q-values, and what those should be, given the
    /// Q-values `next` of one step later.
    fn targets(&self, steps: &[usize], next: &[f32], discount: f32) -> (Tensor, Tensor) {
        let (mut chosen, mut targets, outputs) = (Vec::new(), Vec::new(), next.len() / steps.len());
        for (row, &step) in steps.iter().enumerate() {
            for ((first, count), setting) in self.groups().zip(&self.settings[step]) {
                let first = row * outputs + first;
                let best = next[first..][..count].iter().copied().fold(f32::MIN, f32::max);
                chosen.push((first + setting) as i64);
                targets.push(self.rewards[step] + discount * best);
            }
        }
        (Tensor::from_slice(&chosen), Tensor::from_slice(&targets))
    }
}

//! The loop over epochs that every supervised training shares.

use autex_automata::{Deadline, ModelError};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::objective::{Objective, Tally};
use super::tensors::Tensors;
use super::{TrainError, require, require_within};

/// The most positions in a batch, padding included; it bounds the memory for long words.
const POSITIONS_PER_BATCH: usize = 1 << 15;
/// Examples are sorted by length in pools of this many batches, so that little is padding.
const BATCHES_PER_POOL: usize = 32;

/// What computes the steps of training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Our own kernels, on a CPU.
    Kernels,
    /// libtorch, on a CUDA device if there is one. It needs the feature `train`.
    Libtorch,
}

impl Backend {
    /// Both.
    pub const ALL: &[Self] = &[Self::Kernels, Self::Libtorch];

    /// `kernels` or `libtorch`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Kernels => "kernels",
            Self::Libtorch => "libtorch",
        }
    }
}

/// How a network is trained, with Adam.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Schedule {
    /// The most passes over the training set; by default 100.
    pub epochs: usize,
    /// The examples in one step; by default 32.
    pub batch: usize,
    /// The first epoch's learning rate; by default 0.005.
    pub learning_rate: f64,
    /// What each epoch multiplies the learning rate by; by default 0.97.
    pub decay: f64,
    /// The norm that gradients are cut to, since a recurrent network's can explode; by default 1.
    pub gradient_norm: Option<f64>,
    /// Training ends after this many epochs in a row with no mistake; by default 3.
    pub patience: usize,
    /// Whether a mistake on the training set counts for that too; by default it does.
    pub checks_training_set: bool,
    /// Decides the first weights, the batches and the dropout; by default 0.
    pub seed: u64,
    /// What computes the steps for a network over words; by default libtorch if it is built in and
    /// finds a CUDA device, and otherwise our own kernels.
    pub backend: Option<Backend>,
    /// When to stop and keep the best network so far; by default never.
    pub deadline: Deadline,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            learning_rate: 0.005,
            decay: 0.97,
            gradient_norm: Some(1.0),
            checks_training_set: true,
            ..Self::paper()
        }
    }
}

impl Schedule {
    /// That of Weiss, Goldberg and Yahav, §7.2: a learning rate of 0.0003 that decays by 0.9, whole
    /// gradients, and an end that the validation set decides.
    pub fn paper() -> Self {
        let deadline = Deadline::default();
        Self {
            epochs: 100,
            batch: 32,
            learning_rate: 3e-4,
            decay: 0.9,
            gradient_norm: None,
            patience: 3,
            checks_training_set: false,
            seed: 0,
            backend: None,
            deadline,
        }
    }
}

/// How well a network does on a set of examples. Each labelled prefix counts as one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The mean cross-entropy in nats or, for a regressor, the mean squared error.
    pub loss: f64,
    /// The share that it gets right, for an acceptor or a classifier.
    pub accuracy: Option<f64>,
}

impl Score {
    fn is_perfect(self) -> bool {
        self.accuracy == Some(1.0)
    }
}

/// A phrase, such as `99.5% right, loss 1.20e-2`. It says 100% only of no mistake.
impl std::fmt::Display for Score {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(share) = self.accuracy {
            write!(out, "{}% right, ", (1e4 * share).floor() / 100.0)?;
        }
        write!(out, "loss {:.2e}", self.loss)
    }
}

/// The progress after one pass over the training set.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// How many passes are done.
    pub number: usize,
    /// On the batches of this pass, each before its step and with dropout.
    pub training: Score,
    /// On the validation set, after the pass.
    pub validation: Score,
}

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The network made no mistake for [`Schedule::patience`] epochs.
    Perfect,
    /// All epochs were run.
    Epochs,
    /// The deadline passed.
    TimeLimit,
    /// The deadline was interrupted.
    Interrupted,
}

impl Stop {
    /// `perfect`, `epochs`, `time-limit` or `interrupted`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Perfect => "perfect",
            Self::Epochs => "epochs",
            Self::TimeLimit => "time-limit",
            Self::Interrupted => "interrupted",
        }
    }
}

/// How training went. The network is that of the epoch with the best validation score.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The network's score on the training set. After a deadline, it is taken on a sample.
    pub training: Score,
    /// Its score on the validation set or, without one, on the training set.
    pub validation: Score,
    /// How many epochs were finished.
    pub epochs: usize,
    /// How many batches were learned from.
    pub steps: u64,
    /// Why training ended.
    pub stop: Stop,
}

pub(super) trait Set {
    fn objective(&self) -> Objective;

    /// How many positions each example takes in a batch.
    fn lengths(&self) -> Vec<usize>;
}

/// How far one step goes.
#[derive(Clone, Copy)]
pub(super) struct Descent {
    pub(super) learning_rate: f64,
    pub(super) gradient_norm: Option<f64>,
}

/// A network with its optimiser. A batch has the numbers of some examples, the longest first.
pub(super) trait Trainee<S> {
    /// Scores a batch with dropout, and then takes a step on it.
    fn learn(&mut self, set: &S, batch: &[usize], descent: Descent) -> Tally;

    fn test(&mut self, set: &S, batch: &[usize]) -> Tally;

    fn random(&mut self) -> &mut Pcg64Mcg;

    fn snapshot(&self) -> Tensors;

    fn restore(&mut self, snapshot: &Tensors);
}

/// Trains `network`, and leaves the best weights in it.
pub(super) fn fit<S: Set>(
    network: &mut dyn Trainee<S>,
    [training, validation]: [&S; 2],
    schedule: &Schedule,
    mut progress: impl FnMut(&Epoch),
) -> Result<Outcome, TrainError> {
    require_within("the size of a batch", schedule.batch, 1..=POSITIONS_PER_BATCH)?;
    require_within("the learning rate's decay", schedule.decay, 0.0..=1.0)?;
    check_learning_rate(schedule.learning_rate)?;
    let (lengths, deadline) = (training.lengths(), &schedule.deadline);
    // A language model learns how long words are, which batches of like length would misstate.
    let pool =
        if matches!(training.objective(), Objective::NextSymbol(_)) { 1 } else { BATCHES_PER_POOL };
    let mut best: Option<(_, Score, Tensors)> = None;
    let (mut epochs, mut steps, mut perfect_epochs, mut stop) = (0, 0, 0, Stop::Epochs);
    while epochs < schedule.epochs && stop == Stop::Epochs {
        let learning_rate = schedule.learning_rate * libm::pow(schedule.decay, epochs as f64);
        let descent = Descent { learning_rate, gradient_norm: schedule.gradient_norm };
        let mut tally = Tally::default();
        for batch in batches(network.random(), &lengths, schedule.batch, pool) {
            tally.add(network.learn(training, &batch, descent));
            steps += 1;
            if let Err(reason) = deadline.check() {
                let is_interrupt = reason == ModelError::Interrupted;
                stop = if is_interrupt { Stop::Interrupted } else { Stop::TimeLimit };
                break;
            }
        }
        let mut on_validation = score(validation, network, deadline);
        let is_whole = deadline.check().is_ok();
        if !on_validation.loss.is_finite() {
            // An overflow on one word spoils the mean loss, but the accuracy still ranks the epoch.
            on_validation.accuracy.ok_or(TrainError::Diverged)?;
            on_validation.loss = f64::INFINITY;
        }
        if stop == Stop::Epochs {
            epochs += 1;
            progress(&Epoch { number: epochs, training: tally.score(), validation: on_validation });
        }
        let is_perfect = on_validation.is_perfect()
            && (!schedule.checks_training_set || score(training, network, deadline).is_perfect());
        let rank = (is_perfect, on_validation.accuracy, -on_validation.loss);
        // A score that the deadline cut short is too rough to displace a whole one.
        if best.as_ref().is_none_or(|(best, ..)| rank > *best && is_whole) {
            best = Some((rank, on_validation, network.snapshot()));
        }
        perfect_epochs = if is_perfect { perfect_epochs + 1 } else { 0 };
        if perfect_epochs >= schedule.patience.max(1) && deadline.check().is_ok() {
            stop = Stop::Perfect;
        }
    }
    let validation = match best {
        Some((_, score, weights)) => {
            network.restore(&weights);
            score
        }
        None => score(validation, network, deadline),
    };
    Ok(Outcome { training: score(training, network, deadline), validation, epochs, steps, stop })
}

/// All examples in a random order, in batches of like length among `pooled` batches.
fn batches(
    random: &mut Pcg64Mcg,
    lengths: &[usize],
    size: usize,
    pooled: usize,
) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..lengths.len()).collect();
    order.shuffle(random);
    let mut batches = Vec::new();
    for pool in order.chunks_mut(size * pooled) {
        pool.sort_by_key(|&index| std::cmp::Reverse(lengths[index]));
        let mut rest = &*pool;
        while let Some(&longest) = rest.first() {
            let fitting = (POSITIONS_PER_BATCH / lengths[longest]).clamp(1, size);
            let (batch, later) = rest.split_at(fitting.min(rest.len()));
            batches.push(batch.to_vec());
            rest = later;
        }
    }
    batches.shuffle(random);
    batches
}

/// The score on `set` or, once the deadline has passed, on a few of its batches.
fn score<S: Set>(set: &S, network: &mut dyn Trainee<S>, deadline: &Deadline) -> Score {
    let mut tally = Tally::default();
    let batches = batches(network.random(), &set.lengths(), 32, BATCHES_PER_POOL);
    for (done, batch) in batches.iter().enumerate() {
        if done >= 16 && deadline.check().is_err() {
            break;
        }
        tally.add(network.test(set, batch));
    }
    tally.score()
}

impl Tally {
    fn score(&self) -> Score {
        let accuracy = self.right.map(|right| right as f64 / self.targets);
        Score { loss: self.loss / self.targets, accuracy }
    }
}

pub(super) fn check_learning_rate(rate: f64) -> Result<(), TrainError> {
    require(rate > 0.0 && rate <= 10.0, || {
        format!("the learning rate must be above 0 and at most 10, but is {rate}")
    })
}

/// What to multiply `count` values by, so that a share of them is dropped and their mean stays.
pub(super) fn dropout_mask(random: &mut Pcg64Mcg, count: usize, share: f64) -> Vec<f32> {
    let (limit, gain) = ((share * f64::from(u32::MAX)) as u32, (1.0 - share).recip() as f32);
    (0..count).map(|_| f32::from(random.random::<u32>() >= limit) * gain).collect()
}

//! Training that goes on from a network, in turns with an audit.

use std::time::Instant;

use autex_automata::{Class, ModelError, Symbol, Words};
use autex_neural::train::{Examples, Schedule, TrainError, representative_words};
use autex_verify::Labeller;

use super::changes::Changes;
use super::retrained::{Ending, Retrained, Turn};
use crate::model::{Model, Task};
use crate::{AuditError, AuditOptions, Automaton, audit};

/// How a network is trained further.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retraining {
    /// Words like the user's own. They are trained on too, and the result says what changed on them.
    /// A specification labels them, and without one they keep the network's own answers.
    pub words: Words,
    /// The names of a classifier's classes in the order of its outputs, for labels that are no numbers.
    /// By default they are those that its file has, if any.
    pub classes: Vec<String>,
    /// The most turns of training between audits; by default 100.
    pub turns: usize,
    /// How many audits in a row, each with its own seed, must find nothing; by default 4. Training
    /// makes the violations rare, so one audit may miss those that are left.
    pub clean_audits: u64,
    /// How many words are drawn for each turn, beside the violations; by default 1,000.
    pub samples: usize,
    /// The longest of those; by default 100.
    pub sample_length: usize,
    /// Each turn's, or that of the one training on labelled words. By default it has at most 10 epochs,
    /// from a learning rate of 0.002: the network is near its goal, and larger steps undo what it knows.
    pub schedule: Schedule,
    /// Each turn's audit. Its seed and deadline come from the schedule. By default it gathers 200
    /// violations, and measures no errors.
    pub audit: AuditOptions,
}

impl Default for Retraining {
    fn default() -> Self {
        let mut schedule = Schedule::default();
        schedule.epochs = 10;
        schedule.learning_rate = 0.002;
        let mut audit = AuditOptions::default();
        audit.examples = 200;
        audit.config.measured_words = 0;
        Self {
            words: Words::new(),
            classes: Vec::new(),
            turns: 100,
            clean_audits: 4,
            samples: 1000,
            sample_length: 100,
            schedule,
            audit,
        }
    }
}

/// Why a network was not trained further.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RetrainError {
    /// The network, the labels or the options cannot be used, or training diverged.
    #[error(transparent)]
    Train(#[from] TrainError),
    /// The specification does not fit, or the first audit had no time.
    #[error(transparent)]
    Audit(#[from] AuditError),
    /// The network gave no answer.
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl Retraining {
    /// Trains `model` on the violations of `specification` that an audit finds, until
    /// [`clean_audits`](Self::clean_audits) in a row find none.
    /// The result is the network whose shortest violation was longest. `progress` sees each audit.
    ///
    /// Every prefix of a violation is labelled, and earlier violations stay among the examples. A few
    /// short words alone would only move the fault to their neighbours.
    ///
    /// # Errors
    /// If `model` cannot be [trained](Model::origin) or audited against `specification`.
    pub fn against(
        &self,
        model: &mut Model,
        specification: &Automaton,
        mut progress: impl FnMut(&Turn),
    ) -> Result<Retrained, RetrainError> {
        let began = Instant::now();
        if !matches!(model.task(), Task::Acceptor | Task::Classifier) {
            return Err(input(format!(
                "only an acceptor or a classifier takes turns with an audit; train this {} on a file of words",
                model.task()
            )));
        }
        let labeller = Labeller::new(specification, model).map_err(AuditError::from)?;
        let deadline = &self.schedule.deadline;
        let mut latest = copy_of(model)?;
        let mut best: Option<(usize, Model)> = None;
        let mut turns = Vec::<Turn>::new();
        let mut violations = Words::new();
        let mut epochs = 0;
        let ending = loop {
            let seed = self.schedule.seed.wrapping_add(turns.len() as u64);
            let Some(found) = self.audited(&mut latest, specification, seed, best.is_some())?
            else {
                break Ending::of(deadline);
            };
            let turn =
                Turn { violations: found.len(), shortest: found.iter().map(<[Symbol]>::len).min() };
            progress(&turn);
            let reach = |turn: &Turn| turn.shortest.unwrap_or(usize::MAX);
            if best.as_ref().is_none_or(|(kept, _)| reach(&turn) > reach(&turns[*kept])) {
                best = Some((turns.len(), copy_of(&latest)?));
            }
            turns.push(turn);
            if found.is_empty() {
                break Ending::NoViolation;
            }
            if turns.len() > self.turns {
                break Ending::Turns;
            }

            violations.extend(found.iter());
            let drawn = |count, seed| {
                representative_words(labeller.outline(), count, 1..=self.sample_length, seed)
            };
            let labelled = |words: Words| {
                let classes = Vec::from_iter(words.iter().map(|word| labeller.classes(word)));
                examples(model, words, &classes)
            };
            let mut training = drawn(self.samples, seed)?;
            training.extend(violations.iter().chain(self.words.iter()));
            let mut validation = drawn(self.samples.div_ceil(5), !seed)?;
            validation.extend(found.iter());
            let mut schedule = self.schedule.clone();
            schedule.seed = seed;
            let trained = latest.origin()?.train(
                &labelled(training)?,
                &labelled(validation)?,
                &schedule,
                |_| {},
            )?;
            epochs += trained.outcome.epochs;
            latest = latest.with_weights(trained.weights)?;
        };

        let (kept, mut result) = best.unwrap_or((0, latest));
        let expected = Vec::from_iter(self.words.iter().map(|word| labeller.classes(word).pop()));
        let changes = Changes::between(model, &mut result, &self.words, &expected)?;
        Ok(Retrained {
            model: result,
            turns,
            kept,
            epochs,
            ending,
            changes,
            on_file: None,
            elapsed: began.elapsed(),
        })
    }

    /// The violations that an audit finds, unless it ends too soon to say. That is an error for the first.
    fn audited(
        &self,
        model: &mut Model,
        specification: &Automaton,
        seed: u64,
        is_later: bool,
    ) -> Result<Option<Words>, RetrainError> {
        for repetition in 0..self.clean_audits.max(1) {
            let found =
                self.audited_once(model, specification, seed ^ (repetition << 32), is_later)?;
            if found.as_ref().is_none_or(|words| !words.is_empty()) {
                return Ok(found);
            }
        }
        Ok(Some(Words::new()))
    }

    fn audited_once(
        &self,
        model: &mut Model,
        specification: &Automaton,
        seed: u64,
        is_later: bool,
    ) -> Result<Option<Words>, RetrainError> {
        let mut options = self.audit.clone();
        options.words.extend(self.words.iter());
        options.seed = seed;
        options.deadline = self.schedule.deadline.clone();
        let found = match audit(model, specification, &options) {
            Err(_) if is_later && options.deadline.check().is_err() => return Ok(None),
            found => found?,
        };
        if found.stop != crate::Stop::Converged && (is_later || found.shortest().is_none()) {
            return if is_later { Ok(None) } else { Err(ModelError::TimeLimit.into()) };
        }
        let shrunk = found.violations().map(|violation| &violation.word);
        let mut words =
            Vec::from_iter(found.examples.iter().map(|example| &example.word).chain(shrunk));
        words.sort();
        words.dedup();
        Ok(Some(words.into_iter().collect()))
    }
}

fn copy_of(model: &Model) -> Result<Model, TrainError> {
    model.with_weights(model.origin()?.weights.clone())
}

/// `words` for `model`, each with the classes of its longest prefixes.
pub(super) fn examples(
    model: &Model,
    words: Words,
    classes: &[Vec<Class>],
) -> Result<Examples, TrainError> {
    let count = (model.task() == Task::Classifier).then(|| model.classes());
    Examples::of_prefixes(model.alphabet().len(), &words, classes, count)
}

pub(super) fn input(fault: String) -> RetrainError {
    TrainError::Input(fault).into()
}

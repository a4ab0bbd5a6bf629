//! The exact learner and its oracles, run a stretch at a time.

use std::ops::ControlFlow;

use autex_automata::{BlackBox, Class, ModelError, Moore, Symbol, Words};
use autex_learners::{
    Counterexample, LStar, Learner, Learning, MooreLearner, Oracle, Round, Stop, Teacher, Ttt,
};
use autex_oracles::{Abstraction, Combined, KnownWords, Novelty, Sampler, Testing};

use super::sample::Sample;
use super::source::Source;
use super::subject::Subject;
use crate::extract::{ExtractOptions, LearnerKind, OracleKind};

/// The length of pumped words, unless ordinary ones are nearly as long.
const PUMPED_LENGTH: usize = 100;
/// How many words are made by pumping the hints.
const DEEPENED_HINTS: usize = 200;
/// How many tests an oracle that the user chose may spend on one hypothesis.
const TESTS_WHEN_ALONE: usize = 10_000;
/// The learner gets this much under any cap, so that a tiny one only slows the search.
const LEAST_MEMORY: usize = 16 << 20;

pub(super) fn pumped_length(options: &ExtractOptions, subject: &Subject<'_>) -> usize {
    PUMPED_LENGTH.max(2 * options.max_length).min(subject.model.length_limit())
}

pub(super) struct Exact {
    learner: Box<dyn Learner<Output = Class, Hypothesis = Moore>>,
    abstraction: Abstraction,
    /// Every counterexample that the learner has used.
    pub(super) counterexamples: Sample,
    queries: u64,
    is_out_of_memory: bool,
}

/// What one stretch of learning may draw on.
pub(super) struct Stretch<'a> {
    pub(super) options: &'a ExtractOptions,
    pub(super) source: &'a mut Source,
    /// Ordinary words with their classes.
    pub(super) sample: &'a Sample,
    /// About how many symbols each oracle may spend on a hypothesis.
    pub(super) effort: usize,
}

impl Exact {
    pub(super) fn new(options: &ExtractOptions, symbols: usize) -> Self {
        Self {
            learner: match options.learner {
                Some(LearnerKind::LStar) => Box::new(LStar::new(symbols)),
                _ => Box::new(Ttt::new(symbols)),
            },
            abstraction: Abstraction::new(options.split_depth),
            counterexamples: Sample::default(),
            queries: 0,
            is_out_of_memory: false,
        }
    }

    pub(super) fn hypothesis(&self) -> &Moore {
        self.learner.hypothesis()
    }

    /// Learns until the oracles find nothing, the memory is full or `observer` ends the stretch.
    pub(super) fn learn(
        &mut self,
        Stretch { options, source, sample, effort }: Stretch<'_>,
        subject: &mut Subject<'_>,
        mut observer: impl FnMut(&Round<'_, Moore>) -> ControlFlow<()>,
    ) -> Result<Stop, ModelError> {
        if self.is_out_of_memory {
            return Ok(Stop::Memory);
        }
        let (symbols, length) = (self.hypothesis().symbols(), options.max_length);
        let (pumped, longest) = (pumped_length(options, subject), subject.model.length_limit());
        let is_default = options.oracles.is_empty();
        let kinds =
            if is_default { default_oracles(options, subject) } else { options.oracles.clone() };
        let tests =
            |length: usize| if is_default { effort.div_ceil(length) } else { TESTS_WHEN_ALONE };
        let samples = match kinds.contains(&OracleKind::Sampling) {
            true => subject.samples(tests(length), pumped, source.seed())?,
            false => Words::new(),
        };
        let width =
            subject.ask(|teacher| Ok(teacher.white_box().map_or(0, |it| it.start().len())))?;
        let visits = effort.min(options.memory / (100 + width * size_of::<f32>())) / 4;
        self.abstraction.set_max_visits(if is_default { visits } else { usize::MAX });

        let mut turns = Combined::in_turns();
        let mut abstraction = Some(&mut self.abstraction);
        for kind in kinds {
            let seed = source.seed();
            turns = match (kind, abstraction.take_if(|_| kind == OracleKind::Abstraction)) {
                (_, Some(oracle)) if is_default => turns.with(oracle),
                (_, Some(oracle)) => turns.with(oracle.published(symbols, seed)),
                (OracleKind::Random, _) if is_default => turns.with(sample),
                (OracleKind::Random, _) => {
                    turns.with(Testing::random(symbols, 0..=length, seed).words(tests(length)))
                }
                (OracleKind::WMethod, _) => {
                    let oracle = Testing::w_method(symbols, seed).words(tests(64));
                    turns.with(oracle.words_per_state(2 * symbols))
                }
                (OracleKind::Pumping, _) => {
                    let deepened = Sampler::new(symbols, seed).pumped_twice(
                        &options.hints,
                        DEEPENED_HINTS,
                        pumped,
                    );
                    let pumping =
                        Testing::pumping(symbols, pumped, seed).words(tests(pumped.div_ceil(4)));
                    turns.with(KnownWords::new(deepened)).with(pumping)
                }
                (OracleKind::Novelty, _) => turns.with(Novelty::new(tests(200))),
                (OracleKind::Sampling, _) => {
                    let (mut sampler, samples) = (Sampler::new(symbols, seed), &samples);
                    let oracle = Testing::from_fn(move |_, count| sampler.choose(samples, count));
                    turns.with(oracle.words(2 * samples.len()))
                }
                _ => turns,
            };
        }
        let known = std::mem::take(&mut self.counterexamples);
        let mut used = known.clone();
        let mut oracle = Combined::in_order().with(KnownWords::new(source.examples.clone()));
        if is_default && options.tolerance != Some(0.0) {
            oracle = oracle.with(sample);
        }
        let mut oracle = oracle.with(&known).with(Rationed { oracle: turns, longest });

        let stop = subject.ask(|teacher| {
            let learning = Learning::<Moore>::new().deadline(teacher.deadline().clone());
            let learning = learning.observe(|round| {
                round.counterexample.into_iter().for_each(|example| used.push(example));
                let queries = self.queries + round.queries;
                self.is_out_of_memory = !fits(options, round.hypothesis, &used, queries);
                observer(round)?;
                if self.is_out_of_memory {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            let outcome = learning.run(self.learner.as_mut(), &mut oracle, teacher);
            self.queries += outcome.queries;
            Ok(if self.is_out_of_memory { Stop::Memory } else { outcome.stop })
        });
        self.counterexamples = used;
        stop
    }
}

/// Whether the learner's tables and the search's copies leave room for the samples. The sizes are
/// measured ones.
fn fits(
    options: &ExtractOptions,
    hypothesis: &Moore,
    counterexamples: &Sample,
    queries: u64,
) -> bool {
    let states = hypothesis.states() as u64 * (600 + 150 * hypothesis.symbols() as u64);
    let cells = if options.learner == Some(LearnerKind::LStar) { 10 * queries } else { 0 };
    let allowance = (options.memory / 3 * 2).max(LEAST_MEMORY);
    states + cells + 48 * counterexamples.size() as u64 <= allowance as u64
}

/// Pumped words are no ordinary ones, so only a search for the most faithful result learns from
/// them.
fn default_oracles(options: &ExtractOptions, subject: &Subject<'_>) -> Vec<OracleKind> {
    let oracles = [
        (OracleKind::Random, true),
        (OracleKind::Sampling, subject.is_language_model()),
        (OracleKind::WMethod, true),
        (OracleKind::Abstraction, subject.model.has_states()),
        (OracleKind::Pumping, options.tolerance == Some(0.0)),
    ];
    oracles.into_iter().filter_map(|(kind, is_used)| is_used.then_some(kind)).collect()
}

/// Ends an oracle's turn once its counterexamples could have added about a quarter more states. The
/// plainest go first: a word of few runs, such as aⁿbⁿ, shows structure where others show noise.
struct Rationed<T> {
    oracle: T,
    /// The longest word that the model can read.
    longest: usize,
}

impl<T: Oracle<Moore>> Oracle<Moore> for Rationed<T> {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore,
        teacher: &mut Teacher<'_, Class>,
    ) -> Result<Vec<Counterexample<Class>>, ModelError> {
        let mut found = self.oracle.counterexamples(hypothesis, teacher)?;
        found.retain(|it| it.word.len() <= self.longest);
        found.sort_by_cached_key(|it| (it.word.chunk_by(Symbol::eq).count(), it.word.len()));
        found.truncate(2 + hypothesis.states() / 16);
        Ok(found)
    }
}

//! The oracles of the exact learner, and how much each may spend.

use autex_automata::{BlackBox, Class, ModelError, Moore, Symbol, Words};
use autex_learners::sample::Sample;
use autex_learners::{Counterexample, Oracle, Teacher};
use autex_oracles::{Abstraction, Combined, KnownWords, Novelty, Testing};
use autex_words::Sampler;

use crate::access::ModelAccess;
use crate::finite::source::WordSource;
use crate::job::Job;
use crate::{ExtractOptions, Heuristic, OracleKind};

/// The length of pumped words, unless ordinary ones are nearly as long.
const PUMPED_LENGTH: usize = 100;
/// How many words are made by pumping the hints.
const DEEPENED_HINTS: usize = 200;
/// How many tests an oracle that the user chose may spend on one hypothesis.
const TESTS_WHEN_ALONE: usize = 10_000;

pub(crate) fn pumped_length(options: &ExtractOptions, model: &ModelAccess<'_>) -> usize {
    PUMPED_LENGTH.max(2 * options.max_length).min(model.length_limit())
}

pub(super) struct Oracles {
    kinds: Vec<OracleKind>,
    /// Whether the user chose them.
    pub(super) are_named: bool,
    abstraction: Abstraction,
}

impl Oracles {
    /// Pumped words are no ordinary ones, so by default only a search for the most faithful result
    /// learns from them.
    pub(super) fn new(job: &Job<'_>) -> Self {
        let usual = [
            (OracleKind::Random, true),
            (OracleKind::Sampling, job.model.is_language_model()),
            (OracleKind::WMethod, job.uses(Heuristic::WMethod)),
            (OracleKind::Abstraction, job.model.has_states() && job.uses(Heuristic::Abstraction)),
            (OracleKind::Pumping, job.options.is_exhaustive()),
        ];
        let are_named = !job.options.oracles.is_empty();
        let kinds = match are_named {
            true => job.options.oracles.clone(),
            false => {
                usual.into_iter().filter_map(|(kind, is_used)| is_used.then_some(kind)).collect()
            }
        };
        Self { kinds, are_named, abstraction: Abstraction::new(job.options.split_depth) }
    }

    /// The oracles of one stretch, each of which may spend about `effort` symbols on a hypothesis.
    pub(super) fn in_turns<'o>(
        &'o mut self,
        job: &mut Job<'_>,
        source: &mut WordSource,
        training: &'o Sample,
        effort: usize,
    ) -> Result<Rationed<Combined<'o, Moore>>, ModelError> {
        let (options, model, are_named) = (job.options, &mut job.model, self.are_named);
        let (symbols, length, pumped) =
            (model.symbols(), options.max_length, pumped_length(options, model));
        let tests =
            |length: usize| if are_named { TESTS_WHEN_ALONE } else { effort.div_ceil(length) };
        let width =
            model.ask(|teacher| Ok(teacher.white_box().map_or(0, |it| it.start().len())))?;
        let visits = effort.min(options.memory / (100 + width * size_of::<f32>())) / 4;
        self.abstraction.set_max_visits(if are_named { usize::MAX } else { visits });

        let mut turns = Combined::in_turns();
        let mut abstraction = Some(&mut self.abstraction);
        for &kind in &self.kinds {
            let seed = source.seed();
            turns = match (kind, abstraction.take_if(|_| kind == OracleKind::Abstraction)) {
                (_, Some(oracle)) if are_named => turns.with(oracle.published(symbols, seed)),
                (_, Some(oracle)) => turns.with(oracle),
                (OracleKind::Random, _) if are_named => {
                    turns.with(Testing::random(symbols, 0..=length, seed).words(tests(length)))
                }
                (OracleKind::Random, _) => turns.with(training),
                (OracleKind::WMethod, _) => {
                    let oracle = Testing::w_method(symbols, seed).words(tests(64));
                    turns.with(oracle.words_per_state(2 * symbols))
                }
                (OracleKind::Pumping, _) => {
                    let mut sampler = Sampler::new(symbols, seed);
                    let deepened = sampler.pumped_twice(&options.hints, DEEPENED_HINTS, pumped);
                    let pumping =
                        Testing::pumping(symbols, pumped, seed).words(tests(pumped.div_ceil(4)));
                    turns.with(KnownWords::new(deepened)).with(pumping)
                }
                (OracleKind::Novelty, _) => turns.with(Novelty::new(tests(200))),
                (OracleKind::Sampling, _) => {
                    let samples: Words = model.samples(tests(length), pumped, source.seed())?;
                    let (mut sampler, count) = (Sampler::new(symbols, seed), 2 * samples.len());
                    let oracle = Testing::from_fn(move |_, count| sampler.choose(&samples, count));
                    turns.with(oracle.words(count))
                }
                _ => turns,
            };
        }
        Ok(Rationed { oracle: turns, longest: model.length_limit() })
    }
}

/// Ends an oracle's turn once its counterexamples could have added about a quarter more states. The
/// plainest go first: a word of few runs, such as aⁿbⁿ, shows structure where others show noise.
pub(super) struct Rationed<T> {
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

//! The oracles of the exact learner, and how much each may spend.

use autex_automata::{BlackBox, Class, ModelError, Moore, Symbol};
use autex_learners::{Counterexample, Oracle, Teacher};
use autex_oracles::{Abstraction, Combined, KnownWords, MealyTesting, Novelty, Testing};
use autex_words::{Sample, Sampler};

use crate::finite::source::{Origin, WordSource};
use crate::finite::state::pumped_length;
use crate::job::Job;
use crate::names::{Heuristic, Kind, OracleKind};

/// How many words are made by pumping the hints.
const DEEPENED_HINTS: usize = 200;
/// About how many symbols a test of the W-method costs.
const W_METHOD_TEST_COST: usize = 64;
/// The fewest such tests for each state, where no hidden states show what they miss.
const MIN_TESTS_PER_STATE: usize = 12;
/// About how many symbols a test of the search for novel states costs.
const NOVELTY_TEST_COST: usize = 200;
/// The bytes that the abstraction keeps for each visit, beside the network's state.
const VISIT_OVERHEAD_BYTES: usize = 100;
/// An oracle may always give this many counterexamples at once.
const MIN_COUNTEREXAMPLES: usize = 2;
/// It may give one more for each so many states of the hypothesis.
const STATES_PER_COUNTEREXAMPLE: usize = 16;

pub(super) struct Oracles {
    kinds: Vec<OracleKind>,
    /// Whether the user chose them.
    pub(super) are_named: bool,
    abstraction: Abstraction,
}

impl Oracles {
    pub(super) fn new(job: &Job<'_>) -> Self {
        let options = job.options;
        let are_named = !options.oracles.is_empty();
        let usual = [
            (OracleKind::Random, true),
            (OracleKind::Sampling, job.model.is_language_model()),
            (OracleKind::WMethod, options.uses(Heuristic::WMethod)),
            (
                OracleKind::Abstraction,
                !job.model.is_costly() && options.uses(Heuristic::Abstraction),
            ),
            // Pumped words are no ordinary ones, so only the most faithful result learns from them.
            (OracleKind::Pumping, options.is_exhaustive()),
        ];
        let usual = usual.into_iter().filter_map(|(kind, is_used)| is_used.then_some(kind));
        let kinds = if are_named { options.oracles.clone() } else { usual.collect() };
        Self { kinds, are_named, abstraction: Abstraction::new(options.split_depth) }
    }

    /// The oracles of one of the learner's turns, each of which may spend about `effort` symbols on a hypothesis.
    pub(super) fn in_turns<'o>(
        &'o mut self,
        source: &mut WordSource,
        training: &'o Sample,
        effort: usize,
        job: &mut Job<'_>,
    ) -> Result<Rationed<Combined<'o, Moore>>, ModelError> {
        let options = job.options;
        let are_named = self.are_named;
        let symbols = job.model.symbols();
        let length = options.max_length;
        let pumped = pumped_length(job).max(1);
        // The number of tests, if each costs about so many symbols.
        let tests = |cost: usize| {
            if are_named {
                options.config.finite.proposers.tests_per_named_oracle
            } else {
                effort.div_ceil(cost)
            }
        };

        let width = job
            .model
            .ask(|teacher| Ok(teacher.white_box().map_or(0, |white| white.start().len())))?;
        let bytes_per_visit = VISIT_OVERHEAD_BYTES + width * size_of::<f32>();
        let visits = effort.min(options.memory / bytes_per_visit) / 4;
        self.abstraction.set_max_visits(if are_named { usize::MAX } else { visits });

        let mut turns = Combined::in_turns();
        let mut abstraction = Some(&mut self.abstraction);
        // Where the sample has all words, further tests could find only longer ones.
        let is_needless = source.origin == Origin::All && !are_named && !options.is_exhaustive();
        for &kind in self.kinds.iter().filter(|_| !is_needless) {
            let seed = source.seed();
            turns = match kind {
                OracleKind::Abstraction => match abstraction.take() {
                    Some(oracle) if are_named => turns.with(oracle.published(symbols, seed)),
                    Some(oracle) => turns.with(oracle),
                    None => turns,
                },
                OracleKind::Random if are_named => {
                    turns.with(Testing::random(symbols, 0..=length, seed).words(tests(length)))
                }
                OracleKind::Random => turns.with(training),
                OracleKind::WMethod if options.kind == Some(Kind::Mealy) => {
                    let per_state = symbols
                        * match options.is_exhaustive() {
                            true => options.config.finite.proposers.exhaustive_mealy_tests,
                            false => options.config.finite.proposers.mealy_tests,
                        };
                    let oracle = MealyTesting::new(symbols, seed).words_per_state(per_state);
                    turns.with(oracle.prefixes(job.model.answers_prefixes()))
                }
                OracleKind::WMethod => {
                    let oracle = Testing::w_method(symbols, seed).words(tests(W_METHOD_TEST_COST));
                    let oracle = oracle.prefixes(job.model.answers_prefixes());
                    turns.with(match job.model.is_costly() {
                        true => oracle
                            .first_batch(2)
                            .words_per_state((2 * symbols).max(MIN_TESTS_PER_STATE)),
                        false => oracle.words_per_state(2 * symbols),
                    })
                }
                OracleKind::Pumping => {
                    let deepened = Sampler::new(symbols, seed).pumped_twice(
                        &job.given.hints,
                        DEEPENED_HINTS,
                        pumped,
                    );
                    let pumping =
                        Testing::pumping(symbols, pumped, seed).words(tests(pumped.div_ceil(4)));
                    turns.with(KnownWords::new(deepened)).with(pumping)
                }
                OracleKind::Novelty => turns.with(Novelty::new(tests(NOVELTY_TEST_COST))),
                OracleKind::Sampling => {
                    let samples = job.model.samples(tests(length), pumped, source.seed())?;
                    let count = 2 * samples.len();
                    let mut sampler = Sampler::new(symbols, seed);
                    let oracle = Testing::from_fn(move |_, count| sampler.choose(&samples, count));
                    turns.with(oracle.words(count))
                }
                OracleKind::Regression | OracleKind::BreadthFirst => turns,
            };
        }
        Ok(Rationed { oracle: turns, longest: job.model.length_limit() })
    }
}

/// Passes on only a few of an oracle's counterexamples, and more for a larger hypothesis. The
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
        found.retain(|example| example.word.len() <= self.longest);
        found.sort_by_cached_key(|Counterexample { word, .. }| {
            (word.chunk_by(Symbol::eq).count(), word.len())
        });
        found.truncate(MIN_COUNTEREXAMPLES + hypothesis.states() / STATES_PER_COUNTEREXAMPLE);
        Ok(found)
    }
}

//! Where a network leaves its grammar.

use autex_automata::spa::{Role, Spa};
use autex_automata::{BlackBox, Class, ModelError, Output, Word, Words};
use autex_words::{Counting, Sample, Sampler, near_misses};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::details::{Departure, Depths};
use super::evidence::longest_witness;
use super::nests::Nests;
use crate::config::ProceduralConfig;
use crate::exceptions::{Exception, Exceptions, shrink};
use crate::job::Job;

/// Once the plain nests of a depth are too many, so many are drawn.
const PLAIN_PER_DEPTH: usize = 8;
/// The most symbols that pumping adds to a word.
const MOST_PUMPED: usize = 64;

type Model<'a> = &'a mut dyn BlackBox<Output = Class>;

/// What the search has found so far. It is filled in place, so a deadline loses nothing.
pub(super) struct Limits<'a> {
    system: &'a Spa,
    config: &'a ProceduralConfig,
    /// The longest word that the model can read.
    longest: usize,
    depths: Depths,
    exceptions: Exceptions<'a, Spa>,
    /// The shallowest and then shortest departure but the empty word, which many networks never saw.
    shallowest: Option<(Word, Class)>,
}

impl<'a> Limits<'a> {
    /// Starts from the errors of `system` on `samples`.
    pub(super) fn new<'j: 'a>(system: &'a Spa, samples: &[&Sample], job: &Job<'j>) -> Self {
        let config = &job.options.config;
        let mut limits = Self {
            system,
            config: &config.procedural,
            longest: job.model.length_limit(),
            depths: Depths::default(),
            exceptions: Exceptions::new(system, config.driver.max_exceptions, &[]),
            shallowest: None,
        };
        for sample in samples {
            limits.note(sample.errors(system, usize::MAX));
        }
        limits
    }

    /// Tries deeper and deeper words of the system, and shrinks the departures within a `budget` of
    /// symbols.
    pub(super) fn search(
        &mut self,
        seed: u64,
        budget: usize,
        model: Model<'_>,
    ) -> Result<(), ModelError> {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let sequences = self.system.sequences()?;
        let procedures = self.system.signature().procedures();
        let mut examples: Words =
            procedures.filter_map(|procedure| sequences.witness(procedure)).collect();
        let length = 12 + 2 * longest_witness(self.system)?;
        examples.extend(self.system.random_words(500, length, rng.random())?.iter());
        let nests = Nests::new(self.system, &examples, self.config.max_depth)?;

        self.try_plain_nests(&nests, &mut rng, model)?;
        for depth in 0..=self.config.max_varied_depth {
            if self.shallowest.as_ref().is_none_or(|(word, _)| depth <= self.rank(word).0) {
                let words = self.varied_words(depth, &nests, &examples, &mut rng);
                self.try_words(&words, model)?;
            }
        }

        // Shrinking may find a shallower word, but must not make the shallowest deeper.
        if let Some(mut shallowest) = self.shallowest.clone() {
            let signature = self.system.signature();
            let depth = signature.depth(&shallowest.0);
            let shrunk = shrink(
                &mut shallowest,
                self.system,
                budget,
                |word| signature.depth(word) <= depth,
                model,
            );
            self.note(vec![shallowest]);
            shrunk?;
        }
        let shrunk = self.exceptions.shrink(budget, model);
        self.note(self.exceptions.iter().map(|(word, class)| (word.to_vec(), class)).collect());
        shrunk
    }

    pub(super) fn depths(&self) -> Depths {
        let shallowest = self.shallowest.as_ref().map(|found| self.departure(found));
        Depths { shallowest, ..self.depths.clone() }
    }

    pub(super) fn into_exceptions(self) -> Vec<Exception> {
        self.exceptions.listed(|class| Output::Verdict(class == 1))
    }

    /// Goes deeper until the model differs on a nest, whole or with a bracket missing.
    fn try_plain_nests(
        &mut self,
        nests: &Nests,
        rng: &mut Pcg64Mcg,
        model: Model<'_>,
    ) -> Result<(), ModelError> {
        for depth in 1..=self.config.max_depth {
            let most = self.config.max_nest_symbols / (2 * depth).pow(2);
            let all = (self.depths.complete_to + 1 == depth)
                .then(|| nests.all_plain(depth, most))
                .flatten();
            let is_complete = all.is_some();
            let is_shallow = depth <= self.config.max_varied_depth;
            let tries = if is_shallow { PLAIN_PER_DEPTH } else { 1 };
            let drawn = || (0..tries).filter_map(|_| nests.word(depth, true, rng)).collect();

            let mut words = Words::new();
            for nest in all.unwrap_or_else(drawn) {
                words.push(&nest);
                let is_bracket =
                    |&at: &usize| self.system.signature().role(nest[at]) != Role::Internal;
                // One bracket stands for its whole run. A deep nest loses only its outermost ones.
                let is_tried = |&at: &usize| {
                    if is_shallow || is_complete {
                        at == 0 || nest[at - 1] != nest[at]
                    } else {
                        at == 0 || at + 1 == nest.len()
                    }
                };
                for at in (0..nest.len()).filter(is_bracket).filter(is_tried) {
                    words.push_joined(&[&nest[..at], &nest[at + 1..]]);
                }
            }
            if words.is_empty() || words.iter().any(|word| word.len() > self.longest) {
                break;
            }
            if let Some(failing) = self.try_words(&words, model)? {
                self.depths.failing_nest = Some(self.departure(&failing));
                break;
            }
            self.depths.holds_to = depth;
            self.depths.complete_to += usize::from(is_complete);
        }
        Ok(())
    }

    /// Words of about `depth`: nests and examples, the same twice in a row and pumped, which both show
    /// a count that drifts, and near misses of them all.
    fn varied_words(
        &self,
        depth: usize,
        nests: &Nests,
        examples: &Words,
        rng: &mut Pcg64Mcg,
    ) -> Words {
        let signature = self.system.signature();
        let count = self.config.varied_nests;
        let examples = examples.iter().filter(|word| signature.depth(word) == depth);
        let mut originals: Vec<Word> = examples.take(count).map(Vec::from).collect();
        originals.extend((0..count).filter_map(|_| nests.word(depth, false, rng)));

        let mut sampler = Sampler::new(signature.symbols(), rng.random());
        let mut words = Words::new();
        for word in &originals {
            words.push(word);
            words.push_joined(&[word, originals.choose(rng).unwrap_or(word)]);
            let pump = sampler.pump(word);
            let copies = rng.random_range(1..=pump.most_copies(word.len() + MOST_PUMPED));
            words.push(&pump.word(|_| copies));
        }
        words.extend(near_misses(signature, &words, words.len(), rng.random()).iter());
        words.iter().filter(|word| word.len() <= self.longest).collect()
    }

    /// Notes the departures among `words`, and returns the first.
    fn try_words(
        &mut self,
        words: &Words,
        model: Model<'_>,
    ) -> Result<Option<(Word, Class)>, ModelError> {
        let mut sample = Sample::default();
        sample.ask(words, Counting::Whole(1), model)?;
        let wrong =
            sample.classified().filter(|&(word, class)| self.system.accepts(word) != (class == 1));
        let wrong = Vec::from_iter(wrong.map(|(word, class)| (word.to_vec(), class)));
        let first = wrong.first().cloned();
        self.note(wrong);
        Ok(first)
    }

    fn note(&mut self, mut departures: Vec<(Word, Class)>) {
        departures.retain(|(word, _)| word.len() <= self.longest);
        let non_empty =
            departures.iter().chain(&self.shallowest).filter(|(word, _)| !word.is_empty());
        self.shallowest = non_empty.min_by_key(|(word, _)| self.rank(word)).cloned();
        self.exceptions.extend(departures);
    }

    fn rank(&self, word: &Word) -> (usize, usize) {
        (self.system.signature().depth(word), word.len())
    }

    fn departure(&self, (word, class): &(Word, Class)) -> Departure {
        Departure { word: word.clone(), depth: self.rank(word).0, is_accepted: *class == 1 }
    }
}

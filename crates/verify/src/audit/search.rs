//! Where to look for violations.

use autex_automata::{BlackBox, Deadline, ModelError, Symbol, Word, Words};
use autex_learners::{Oracle, Teacher};
use autex_models::{Model, Task};
use autex_oracles::Novelty;
use autex_words::CounterWalks;
use autex_words::Sampler;
use autex_words::near_misses;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::trial::Trial;
use super::{AuditOptions, difference};

/// Each round tries words of about these lengths, and then of the longest allowed.
const LENGTHS: [usize; 3] = [10, 30, 100];

/// The multiplications that one source of words gets at one length in one round.
const MULTIPLICATIONS: usize = 150_000_000;

/// The longest stem of each descent in a round, and how many symbols a descent appends.
const STEMS: [usize; 4] = [2, 2, 4, 20];
const DESCENT: usize = 8;

pub(super) struct AuditSearch<'a> {
    options: &'a AuditOptions,
    sampler: Sampler,
    seeds: Pcg64Mcg,
    /// The symbols that one source of words gets at one length in one round.
    allowance: usize,
}

impl<'a> AuditSearch<'a> {
    pub(super) fn new(model: &Model, options: &'a AuditOptions) -> Self {
        let mut seeds = Pcg64Mcg::seed_from_u64(options.seed);
        let steps = model.description().parameters.map(|count| MULTIPLICATIONS / count.max(1));
        let allowance = steps.map_or(4000, |steps| steps.clamp(500, 10_000));
        let sampler = Sampler::new(model.alphabet().len(), seeds.random());
        Self { options, sampler, seeds, allowance }
    }

    /// A round that also checks all the shortest words and the user's, and explores. Those two take
    /// turns, so that a slow model is asked some of each.
    pub(super) fn first_round(
        &mut self,
        trial: &mut Trial<'_>,
        deadline: &Deadline,
    ) -> Result<(), ModelError> {
        let shortest = shortest_words(trial.target.outline.symbols(), self.allowance / 2);
        let mut given = self.options.words.iter();
        let mut words = Words::new();
        for word in shortest.iter().skip(1) {
            words.extend([word].into_iter().chain(given.next()));
        }
        trial.test(words.iter())?;
        self.round(trial)?;
        trial.test(given)?;
        self.explore(trial, deadline)
    }

    /// Tries fresh words from each source at each length.
    pub(super) fn round(&mut self, trial: &mut Trial<'_>) -> Result<(), ModelError> {
        let longest = trial.max_length;
        for length in LENGTHS.into_iter().filter(|&length| length < longest).chain([longest]) {
            let count = (self.allowance / length.max(1)).max(2);
            let natural = self.natural_words(trial, count, length)?;
            let (outline, sampler) = (&trial.target.outline, &mut self.sampler);
            let mut words = sampler.pumped(outline, 3 * count, length);
            words.extend(sampler.random(count, length / 2..=length).iter());
            words.extend(natural.iter());

            let mut originals = sampler.choose(&self.options.words, count);
            originals.extend(natural.iter());
            words.extend(sampler.mutations(&originals, count).iter());
            if let Some(system) = &trial.target.system {
                let seed = self.seeds.random();
                words.extend(near_misses(system.signature(), &natural, count, seed).iter());
            }
            let seeds = self.natural_words(trial, count, length.min(LENGTHS[0]))?;
            words.extend(self.sampler.pumped_twice(&seeds, count, length).iter());
            if let Some(scope) = &trial.target.scope {
                words.extend(self.sampler.walks(&scope.words, count, length / 4..=length).iter());
                words.extend(self.sampler.pumped(&scope.words, count, length).iter());
                words = words.iter().map(|word| scope.steer(word, longest)).collect();
            }
            trial.test(words.iter().map(|word| &word[..word.len().min(longest)]))?;
        }
        STEMS.into_iter().try_for_each(|stem| self.descend(trial, stem))
    }

    /// Few words may go wrong in a narrow scope. So this extends a random stem of up to `stem`
    /// symbols towards the wrong class, and keeps the best word for each last symbol: one plain
    /// beam would fill up with near copies.
    fn descend(&mut self, trial: &mut Trial<'_>, stem: usize) -> Result<(), ModelError> {
        let (target, longest) = (trial.target, trial.max_length);
        let Some(scope) = &target.scope else { return Ok(()) };
        let symbols = target.outline.symbols();
        // With states, a word that extends a known one costs a single step.
        let tried = self.allowance / if trial.model.has_states() { 1 } else { 4 * DESCENT };
        let mut beam = Vec::from_iter(self.sampler.random(1, 1..=stem).iter().map(<[_]>::to_vec));
        for _ in 0..DESCENT {
            let count = beam.len() * symbols;
            let (mut stems, mut words, mut expected) = (Vec::new(), Vec::new(), Vec::new());
            for number in rand::seq::index::sample(&mut self.seeds, count, tried.min(count)) {
                let stem = [&beam[number / symbols][..], &[Symbol::new(number % symbols)]].concat();
                let word = scope.steer(&stem, longest);
                let class = target.class(&word);
                if word.len() >= stem.len() && target.counts(&word, class) {
                    stems.push(word[..stem.len()].to_vec());
                    words.push(word);
                    expected.push(class);
                }
            }
            let margins = trial.margins(&words, &expected)?;
            let wrong = (0..words.len()).filter(|&at| margins[at].0 != expected[at]);
            trial.test(wrong.map(|at| &words[at][..]))?;
            let mut ranked = Vec::from_iter(stems.into_iter().zip(margins));
            ranked.sort_by(|a, b| a.0.last().cmp(&b.0.last()).then(a.1.1.total_cmp(&b.1.1)));
            ranked.dedup_by_key(|(stem, _)| stem.last().copied());
            beam = ranked.into_iter().map(|(stem, _)| stem).collect();
        }
        Ok(())
    }

    /// Follows the network's own structure: its unusual states, and an automaton learned from it.
    fn explore(&mut self, trial: &mut Trial<'_>, deadline: &Deadline) -> Result<(), ModelError> {
        if trial.model.has_states() {
            const STEPS_PER_STATE_AND_SYMBOL: usize = 100;
            let outline = &trial.target.outline;
            let states =
                8 * self.allowance / (STEPS_PER_STATE_AND_SYMBOL * outline.symbols().max(1));
            let found = Novelty::new(states.max(1)).counterexamples(
                outline,
                &mut Teacher::new(&mut trial.model.classifier()?, deadline.clone()),
            )?;
            trial.answer(&found.iter().map(|it| &it.word).collect())?;
        }
        difference::search(trial, self.allowance as u64, deadline)
    }

    /// Words that the specification, or a language model, takes to be in the language, beside
    /// words that just miss it.
    fn natural_words(
        &mut self,
        trial: &mut Trial<'_>,
        count: usize,
        length: usize,
    ) -> Result<Words, ModelError> {
        let mut words = match (&trial.target.system, &trial.target.counter) {
            (_, Some(counter)) => CounterWalks::new(counter, length, self.seeds.random())
                .map_err(|error| ModelError::Failed(error.to_string()))?
                .draw(count),
            (Some(system), _) => system
                .random_words(count, length, self.seeds.random())
                .map_err(|error| ModelError::Failed(error.to_string()))?,
            _ => self.sampler.walks(&trial.target.outline, count, length / 4..=length),
        };
        if trial.model.task() == Task::LanguageModel {
            let seed = self.seeds.random();
            words.extend(trial.model.language_model()?.sample(count, length, seed)?.iter());
        }
        Ok(words)
    }
}

/// The first `count` words in order of length, or fewer if those grow long.
fn shortest_words(symbols: usize, count: usize) -> Words {
    const LONGEST: usize = 32;
    let (mut words, mut extended) = (Words::from_iter([Word::new()]), 0);
    while extended < words.len() && words.len() < count && words[extended].len() < LONGEST {
        let stem = words[extended].to_vec();
        Symbol::all(symbols).for_each(|symbol| words.push_joined(&[&stem, &[symbol]]));
        extended += 1;
    }
    words
}

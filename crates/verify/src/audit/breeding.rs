//! The search that follows the model's own scores towards a wrong class, by MAP-Elites.

use autex_automata::{ModelError, Symbol, Words};
use autex_words::{Breeder, BreederConfig, Sampler};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::config::BreedingConfig;
use super::drawing::typical_words;
use super::monitor::{Monitor, Scored};

/// A population of the words on which the model comes closest to a mistake. It is kept from round
/// to round.
pub(super) struct Breeding<'a> {
    config: &'a BreedingConfig,
    breeder: Breeder,
    max_length: usize,
    /// The configured numbers of beams and generations are multiplied by this.
    work_factor: usize,
    /// How many words a generation has.
    generation_size: usize,
    /// How many words a beam tries at each length.
    extensions: usize,
}

impl<'a> Breeding<'a> {
    pub(super) fn new(
        monitor: &Monitor<'_>,
        config: &'a BreedingConfig,
        effort: usize,
        seed: u64,
    ) -> Self {
        let scope = monitor.specification.scope.as_ref();
        let shortest = scope.and_then(|scope| scope.shortest()).unwrap_or(1);
        let max_length = shortest.saturating_add(config.extra_length).min(monitor.max_length);
        let mut breeder_config = BreederConfig::default();
        breeder_config.max_length = max_length;
        let mean_length = max_length.div_ceil(2).max(1);
        let generation_size = effort.div_ceil(mean_length);
        // A white box resumes from the state after a known prefix, so an extension costs one step.
        let extensions = if monitor.model.has_states() && monitor.queries_left().is_none() {
            effort
        } else {
            generation_size
        };
        Self {
            config,
            breeder: Breeder::new(monitor.specification.symbols(), breeder_config, seed),
            max_length,
            work_factor: if scope.is_some() { config.narrow_factor } else { 1 },
            generation_size,
            extensions,
        }
    }

    /// Does the work of one round, and records the mistakes that it meets. `given` are the user's words.
    pub(super) fn advance(
        &mut self,
        monitor: &mut Monitor<'_>,
        sampler: &mut Sampler,
        given: &Words,
    ) -> Result<(), ModelError> {
        // Each round begins with fresh words, in case the population is stuck in a local optimum.
        let third = self.generation_size.div_ceil(3);
        let mut fresh = typical_words(monitor, sampler, third, self.max_length)?;
        fresh.extend(sampler.random(third, 1..=self.max_length).iter());
        fresh.extend(sampler.choose(given, third).iter());
        self.evaluate(monitor, &fresh)?;
        if !self.scores_differ() {
            return Ok(());
        }
        for _ in 0..self.config.beams.saturating_mul(self.work_factor) {
            self.grow_beam(monitor, sampler)?;
        }
        for _ in 0..self.config.generations.saturating_mul(self.work_factor) {
            let offspring = self.breeder.offspring(self.generation_size);
            self.evaluate(monitor, &offspring)?;
        }
        Ok(())
    }

    /// A beam search from a random prefix of one or two symbols. Each step appends one symbol, and
    /// keeps the best word for each last symbol. Mutation seldom changes a prefix that scores well,
    /// so this is how other prefixes enter the population.
    fn grow_beam(
        &mut self,
        monitor: &mut Monitor<'_>,
        sampler: &mut Sampler,
    ) -> Result<(), ModelError> {
        let symbols = monitor.specification.symbols();
        let mut beam = sampler.random(1, 1..=2);
        for _ in 0..self.config.beam_depth {
            // All words of the beam have one length.
            let Some(first) = beam.iter().next() else { break };
            let length = first.len() + 1;
            let all = beam.len() * symbols;
            let mut random = Pcg64Mcg::seed_from_u64(sampler.seed());
            let mut longer = Words::new();
            for number in rand::seq::index::sample(&mut random, all, self.extensions.min(all)) {
                let prefix = &beam[number / symbols];
                let symbol = Symbol::new(number % symbols);
                longer.push_joined(&[prefix, &[symbol]]);
            }

            // Steering may have appended an ending, which is cut off again for the next step.
            let mut best = Breeder::new(symbols, BreederConfig::default(), 0);
            let (steered, scored) = self.evaluate(monitor, &longer)?;
            for (word, Scored { score, .. }) in steered.iter().zip(scored) {
                if let Some(prefix) = word.get(..length) {
                    best.admit(prefix, score);
                }
            }
            beam = best.elites().map(|(prefix, _)| prefix).collect();
        }
        Ok(())
    }

    /// Steers `words` to where mistakes count, scores them, and offers them to the population.
    /// Returns the words that were scored, and their scores.
    fn evaluate(
        &mut self,
        monitor: &mut Monitor<'_>,
        words: &Words,
    ) -> Result<(Words, Vec<Scored>), ModelError> {
        let specification = monitor.specification;
        let candidates = words.iter().map(|word| specification.steer(word, self.max_length));
        let candidates: Words =
            candidates.filter(|word| !word.is_empty() && monitor.may_ask(word)).collect();
        let mut steered = Words::new();
        let mut expected = Vec::new();
        for (word, class) in candidates.iter().zip(monitor.expected(&candidates)?) {
            if specification.matters(class) {
                steered.push(word);
                expected.push(class);
            }
        }
        let scored = monitor.scores(&steered, &expected)?;
        for (at, word) in steered.iter().enumerate() {
            monitor.record(word, scored[at].class, expected[at]);
            // The cell depends on the right class as well as the last symbol, so that words near a
            // false accept do not crowd out those near a false reject, or the other way round.
            let last = word.last().map_or(0, |last| last.0);
            let cell = i64::from(expected[at]) << 32 | i64::from(last);
            self.breeder.admit_with(word, scored[at].score, cell);
        }
        Ok((steered, scored))
    }

    /// Whether the scores differ. A model that gives verdicts alone scores all words the same.
    fn scores_differ(&self) -> bool {
        let mut scores = self.breeder.elites().map(|(_, score)| score);
        scores.next().is_some_and(|first| scores.any(|score| score != first))
    }
}

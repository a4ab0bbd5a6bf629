//! The search that follows the model's own scores towards a wrong class, by MAP-Elites.

use autex_automata::{ModelError, Symbol, Words};
use autex_words::{Breeder, BreederConfig, Sampler};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::config::BreedingConfig;
use super::drawing::typical_words;
use super::monitor::{Monitor, Scored};

/// A population of the words on which the model comes closest to a mistake. It lives on from round
/// to round.
pub(super) struct Breeding<'a> {
    config: &'a BreedingConfig,
    breeder: Breeder,
    max_length: usize,
    /// How many times the usual number of beams and generations it runs.
    factor: usize,
    /// How many words a generation has.
    brood: usize,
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
        // A word costs about as many symbols as its mean length. With states, one that extends a
        // known word costs a single step.
        let brood = effort.div_ceil(max_length.div_ceil(2).max(1));
        Self {
            config,
            breeder: Breeder::new(monitor.specification.symbols(), breeder_config, seed),
            max_length,
            factor: if scope.is_some() { config.narrow_factor } else { 1 },
            brood,
            extensions: if monitor.model.has_states() { effort } else { brood },
        }
    }

    /// Does the work of one round, and records the mistakes that it meets. `given` are the user's words.
    pub(super) fn advance(
        &mut self,
        monitor: &mut Monitor<'_>,
        sampler: &mut Sampler,
        given: &Words,
    ) -> Result<(), ModelError> {
        // Each round begins with newcomers, which may stand on a better slope than the population.
        let third = self.brood.div_ceil(3);
        let mut newcomers = typical_words(monitor, sampler, third, self.max_length)?;
        newcomers.extend(sampler.random(third, 1..=self.max_length).iter());
        newcomers.extend(sampler.choose(given, third).iter());
        self.select(monitor, &newcomers)?;
        if !self.has_slope() {
            return Ok(());
        }
        for _ in 0..self.config.beams.saturating_mul(self.factor) {
            self.grow_beam(monitor, sampler)?;
        }
        for _ in 0..self.config.generations.saturating_mul(self.factor) {
            let offspring = self.breeder.offspring(self.brood);
            self.select(monitor, &offspring)?;
        }
        Ok(())
    }

    /// Extends a random start of one or two symbols, symbol by symbol, and keeps the best word for
    /// each last symbol. Mutation seldom leaves a start that scores well, so this brings in others.
    fn grow_beam(
        &mut self,
        monitor: &mut Monitor<'_>,
        sampler: &mut Sampler,
    ) -> Result<(), ModelError> {
        let symbols = monitor.specification.symbols();
        let mut tips = sampler.random(1, 1..=2);
        for _ in 0..self.config.beam_depth {
            let Some(length) = tips.iter().next().map(|tip| tip.len() + 1) else { break };
            let all = tips.len() * symbols;
            let mut random = Pcg64Mcg::seed_from_u64(sampler.seed());
            let mut longer = Words::new();
            for number in rand::seq::index::sample(&mut random, all, self.extensions.min(all)) {
                longer.push_joined(&[&tips[number / symbols], &[Symbol::new(number % symbols)]]);
            }

            // Steering may have appended an ending, which is no part of the tip.
            let mut best = Breeder::new(symbols, BreederConfig::default(), 0);
            let (steered, scored) = self.select(monitor, &longer)?;
            for (word, Scored { score, .. }) in steered.iter().zip(scored) {
                if let Some(tip) = word.get(..length) {
                    best.admit(tip, score);
                }
            }
            tips = best.elites().map(|(tip, _)| tip).collect();
        }
        Ok(())
    }

    /// Steers `words` to where mistakes count, scores them, and offers them to the population.
    /// Returns the words that were scored, and their scores.
    fn select(
        &mut self,
        monitor: &mut Monitor<'_>,
        words: &Words,
    ) -> Result<(Words, Vec<Scored>), ModelError> {
        let specification = monitor.specification;
        let mut steered = Words::new();
        let mut expected = Vec::new();
        for word in words.iter() {
            let word = specification.steer(word, self.max_length);
            let class = specification.class(&word);
            if !word.is_empty() && specification.counts(&word, class) {
                steered.push(&word);
                expected.push(class);
            }
        }
        let scored = monitor.scores(&steered, &expected)?;
        for (at, word) in steered.iter().enumerate() {
            monitor.record(word, scored[at].class, expected[at]);
            // Each class has cells of its own, so that the easier mistake does not crowd out the other.
            let last = word.last().map_or(0, |last| last.0);
            let cell = i64::from(expected[at]) << 32 | i64::from(last);
            self.breeder.admit_with(word, scored[at].score, cell);
        }
        Ok((steered, scored))
    }

    /// Whether the scores differ. A model that gives verdicts alone has nothing to follow.
    fn has_slope(&self) -> bool {
        let mut scores = self.breeder.elites().map(|(_, score)| score);
        scores.next().is_some_and(|first| scores.any(|score| score != first))
    }
}

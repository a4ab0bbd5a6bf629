//! The search that follows the model's own scores and hidden states towards a wrong class. It is
//! the search for rare words, where the words sought are the mistakes.

use autex_automata::{Class, ModelError, Symbol, Words};
use autex_words::{Breeder, BreederConfig, Landscape, RareSearch, Sampler};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::config::BreedingConfig;
use super::drawing::typical_words;
use super::monitor::{Monitor, Scored};
use crate::specification::Memory;

/// A population of the words on which the model comes closest to a mistake. It is kept from round
/// to round.
pub(super) struct Breeding {
    search: RareSearch,
    /// The right class of its words, unless it takes those of any.
    class: Option<Class>,
    max_length: usize,
    /// How many words a generation has in an ordinary round.
    generation_size: usize,
    /// How many words of each length a beam along the score tries.
    extensions: usize,
    /// The most by which a round multiplies that.
    most_factor: usize,
    rounds: usize,
    sampler: Sampler,
}

impl Breeding {
    /// One population for each of an acceptor's mistakes that counts, so that words near a false
    /// accept do not crowd out those near a false reject. A classifier has one for all.
    pub(super) fn all(
        monitor: &Monitor<'_>,
        config: &BreedingConfig,
        effort: usize,
        sampler: &mut Sampler,
    ) -> Vec<Self> {
        let specification = monitor.specification;
        let scope = specification.scope.as_ref();
        let shortest = scope.and_then(|scope| scope.shortest()).unwrap_or(1);
        let max_length = shortest.saturating_add(config.extra_length).min(monitor.max_length);
        let mut classes =
            if monitor.model.classes() == 2 { vec![Some(1), Some(0)] } else { vec![None] };
        classes.retain(|class| class.is_none_or(|class| specification.matters(class)));
        // A specification that treats all words alike has only one class to get wrong.
        if matches!(specification.memory, Memory::Finite) && specification.outline.states() == 1 {
            classes.retain(|class| class.is_none_or(|class| class == specification.class(&[])));
        }

        let populations = classes.len().max(1);
        let symbols = effort / config.generations_per_effort.max(1);
        let generation_size = (symbols / max_length.div_ceil(2).max(1) / populations).max(1);
        let population = |class| Self {
            search: RareSearch::new(specification.symbols(), max_length, sampler.seed()),
            class,
            max_length,
            generation_size,
            extensions: effort / max_length.max(1) / populations,
            most_factor: if scope.is_some() { config.narrow_factor.max(1) } else { 1 },
            rounds: 0,
            sampler: Sampler::new(specification.symbols(), sampler.seed()),
        };
        classes.into_iter().map(population).collect()
    }

    /// Does the work of one round, and records the mistakes that it meets. `given` are the user's words.
    pub(super) fn advance(
        &mut self,
        monitor: &mut Monitor<'_>,
        given: &Words,
    ) -> Result<(), ModelError> {
        // Rounds take 1, 2, 1, 4, 1, 2, 1, 8 … times the effort, since no one can tell how wide a
        // beam must be. An easy fault is then found at once, and each size gets an equal share.
        self.rounds += 1;
        let factor = (1 << self.rounds.trailing_zeros()).min(self.most_factor);
        let count = self.generation_size.saturating_mul(factor);

        // Each round begins with fresh words, in case the population is stuck in a local optimum.
        let Self { search, sampler, class, max_length, .. } = self;
        let mut fresh = typical_words(monitor, sampler, 2 * count, *max_length)?;
        fresh.extend(sampler.random(count, 1..=*max_length).iter());
        fresh.extend(sampler.choose(given, count).iter());
        let specification = monitor.specification;
        let fresh: Words =
            fresh.iter().map(|word| specification.steer(word, *max_length)).collect();
        let mut mistakes = Mistakes { monitor, class: *class, max_length: *max_length };
        for (word, margin) in fresh.iter().zip(mistakes.margins(&fresh)?) {
            search.admit(word, margin);
        }
        // A model that gives verdicts alone leaves nothing to follow.
        if !search.has_slope() {
            return Ok(());
        }
        if mistakes.start()?.is_none() {
            // Only the first beam starts from the empty word, since it would do the same again.
            let lengths = if self.rounds == 1 { 0..=0 } else { 1..=2 };
            let first = sampler.random(1, lengths);
            follow_score(&mut mistakes, search, sampler, first, self.extensions)?;
        }
        search.advance(&mut mistakes, count)
    }
}

/// A black box has no hidden states for the beams of a [`RareSearch`], so this one follows the score
/// alone. Each step tries some `extensions` of the `beam` by one symbol, and keeps the best for each
/// last symbol. Mutation seldom changes a prefix that scores well, so this is how others enter.
fn follow_score(
    mistakes: &mut Mistakes<'_, '_>,
    search: &mut RareSearch,
    sampler: &mut Sampler,
    mut beam: Words,
    extensions: usize,
) -> Result<(), ModelError> {
    let symbols = mistakes.monitor.specification.symbols();
    let mut random = Pcg64Mcg::seed_from_u64(sampler.seed());
    while !beam.is_empty() {
        let all = beam.len() * symbols;
        let numbers = rand::seq::index::sample(&mut random, all, extensions.min(all)).into_iter();
        let longer = numbers.map(|at| [&beam[at / symbols], &[Symbol::new(at % symbols)]].concat());
        let longer: Words = longer.filter(|word| mistakes.may_begin_with(word)).collect();
        let mut best = Breeder::new(symbols, BreederConfig::default(), 0);
        for (word, margin) in longer.iter().zip(mistakes.margins(&longer)?) {
            best.admit(word, margin);
            search.admit(word, margin);
        }
        beam = best.elites().map(|(word, _)| word).collect();
    }
    Ok(())
}

/// The model's mistakes on the words of one right class, as the rare words.
struct Mistakes<'m, 'a> {
    monitor: &'m mut Monitor<'a>,
    class: Option<Class>,
    max_length: usize,
}

impl Landscape for Mistakes<'_, '_> {
    /// A word has the margin of the one that it is steered to, on which a mistake counts.
    fn margins(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        let monitor = &mut *self.monitor;
        let specification = monitor.specification;
        let steered = words.iter().map(|word| specification.steer(word, self.max_length));
        let mut candidates = Vec::from_iter(steered.enumerate());
        candidates.retain(|(_, word)| !word.is_empty() && monitor.may_ask(word));
        let classes = monitor.expected(&candidates.iter().map(|(_, word)| word).collect())?;
        let mut chosen = Vec::from_iter(candidates.iter().zip(classes));
        chosen.retain(|&(_, class)| self.class.is_none_or(|own| own == class));

        let asked = chosen.iter().map(|((_, word), _)| word).collect();
        let expected = Vec::from_iter(chosen.iter().map(|&(_, class)| class));
        let scored = monitor.scores(&asked, &expected)?;
        let mut margins = vec![f32::NAN; words.len()];
        for (((at, word), expected), Scored { class, score }) in chosen.into_iter().zip(scored) {
            monitor.record(word, class, expected);
            // A language model's scores do not pass 0 where it goes wrong, as a margin must.
            margins[*at] = match (class == expected, score > 0.0) {
                (true, true) => -1.0 / (1.0 + score),
                (false, false) => 1.0 / (1.0 - score),
                _ => score,
            };
        }
        Ok(margins)
    }

    fn start(&mut self) -> Result<Option<Vec<f32>>, ModelError> {
        // Under a limit on queries, each step would cost one.
        if self.monitor.queries_left().is_some() {
            return Ok(None);
        }
        Ok(self.monitor.model.classifier()?.white_box().map(|network| network.start().to_vec()))
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        self.monitor.deadline.check()?;
        self.monitor
            .model
            .classifier()?
            .white_box()
            .ok_or(ModelError::BlackBox)?
            .step(states, symbols)
    }

    fn may_begin_with(&self, prefix: &[Symbol]) -> bool {
        let scope = self.monitor.specification.scope.as_ref();
        let missing = scope.map_or(0, |scope| scope.distance_after(prefix));
        prefix.len().saturating_add(missing) <= self.max_length
    }
}

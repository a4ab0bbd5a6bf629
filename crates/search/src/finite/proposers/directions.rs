//! A machine for a bidirectional network, as the product of one for each direction.
//!
//! The backward direction reads a word's first symbols last, so those nearly fix its part of the
//! score. A tree of them leads to one of a few levels of that part. The forward direction's states
//! are clustered as any network's. A word's class is the sign of its level and its cluster's part.

use autex_automata::{BlackBox, Class, ModelError, Moore, State, Symbol, Word, WordModel, Words};
use autex_learners::Stop;
use autex_learners::cluster::{Trajectories, imitate};
use autex_learners::sample::{Counting, Sample};

use crate::access::ModelAccess;
use crate::driver::Proposer;
use crate::finite::search::FiniteSearch;

/// A state of the product needs so many symbols of training for each symbol of the alphabet.
const SYMBOLS_PER_TRANSITION: usize = 8;
const STATES: std::ops::RangeInclusive<usize> = 256..=1 << 15;
/// There is at most one first stretch for so many states.
const STATES_PER_BEGINNING: usize = 6;
/// So many words give the backward direction's mean, and so many endings each beginning's part.
const TYPICAL_WORDS: usize = 256;
const ENDINGS: usize = 16;
/// The last so many prefixes of each word give the clusters' parts.
const PREFIXES: usize = 4;
/// The product is given up once it makes so many times the errors of the best machine.
const MOST_LAG: f64 = 1.5;

#[derive(Default)]
pub(super) struct Directions {
    /// The size of the last product, and whether it was far behind.
    last_states: usize,
    has_fallen_behind: bool,
}

impl Proposer<FiniteSearch<'_, '_>> for Directions {
    fn name(&self) -> &'static str {
        "the two directions"
    }

    fn propose(&mut self, search: &mut FiniteSearch<'_, '_>) -> Result<Option<Stop>, Stop> {
        let is_needless = search.standing.is_exact() || search.is_beyond_improvement();
        let FiniteSearch { job, front, training, size, standing, .. } = search;
        let supported = *size / (SYMBOLS_PER_TRANSITION * job.alphabet.len().max(1));
        let states = supported.min(front.max_states()).min(*STATES.end());
        let is_possible =
            job.model.classes() == 2 && STATES.contains(&states) && !job.model.has_states();
        if is_needless || !is_possible || self.has_fallen_behind || states == self.last_states {
            return Ok(None);
        }
        let words: Words = training
            .words()
            .map(|steps| Word::from_iter(steps.iter().map(|it| it.symbol)))
            .collect();
        let half = job.model.forward_half(&words.iter().take(TYPICAL_WORDS).collect());
        let product = half.map(|mut half| {
            product(half.as_mut(), &words, states, job.options.memory / 4, &mut job.model)
        });
        let Some(machine) = product.transpose()?.flatten() else { return Ok(None) };

        let (errors, least) = (1.0 - front.offer_minimal(&machine), 1.0 - front.best().score);
        (self.last_states, self.has_fallen_behind) = (states, errors >= MOST_LAG * least);
        standing.clusters_lead = errors <= least && states == supported;
        Ok(None)
    }
}

/// A machine of at most `states` states, unless the model has no scores or too many symbols.
fn product(
    half: &mut dyn WordModel,
    words: &Words,
    states: usize,
    bytes: usize,
    model: &mut ModelAccess<'_>,
) -> Result<Option<Moore>, ModelError> {
    let symbols = model.symbols();
    let mut layers = vec![Words::from_iter([[]])];
    while let Some(last) = layers.last().filter(|it| {
        it.len() * symbols.max(2) <= states / STATES_PER_BEGINNING && layers.len() <= 12
    }) {
        let longer =
            |word: &[Symbol]| Vec::from_iter(Symbol::all(symbols).map(|it| [word, &[it]].concat()));
        layers.push(last.iter().flat_map(longer).collect());
    }
    let (Some(beginnings), depth @ 1..) = (layers.pop(), layers.len()) else { return Ok(None) };
    let Some(backward) = backward_parts(&beginnings, words, model)? else { return Ok(None) };
    let levels = levels(&backward, ((states / 8) as f64).cbrt().round() as usize);
    let short = layers.iter().map(|layer| model.ask(|teacher| teacher.answer(layer)));
    let short: Vec<Vec<Class>> = short.collect::<Result<_, _>>()?;

    let clusters = (states - layers.iter().map(Words::len).sum::<usize>()) / levels.len();
    let deadline = model.deadline().clone();
    let trajectories = ModelAccess::new(half, deadline.clone(), 0).ask(|teacher| {
        let mut sample = Sample::default();
        sample.add(words, Counting::Whole(1), teacher)?;
        Trajectories::record(&sample, bytes, teacher)
    })?;
    let forward = imitate(&trajectories, symbols, clusters, &deadline)?;

    let number = |word: &[Symbol]| word.iter().fold(0, |number, it| number * symbols + it.index());
    let prefixes = words
        .iter()
        .flat_map(|word| (depth..=word.len()).rev().take(PREFIXES).map(|end| &word[..end]));
    let prefixes: Words = prefixes.collect();
    let mut parts = vec![(0.0, 0.0_f32); forward.states()];
    for (prefix, margin) in prefixes.iter().zip(model.margins(&prefixes, 0)?.unwrap_or_default()) {
        let (sum, count) = &mut parts[forward.walk(State::START, prefix).index()];
        (*sum, *count) = (*sum + margin - backward[number(&prefix[..depth])], *count + 1.0);
    }

    // A state is a length and a number in the tree, or `depth` and a level; and a cluster.
    let next = |&(length, at, cluster): &(usize, usize, State), symbol: Symbol| {
        let (longer, cluster) = (at * symbols + symbol.index(), forward.next(cluster, symbol));
        match depth - length {
            0 => (depth, at, cluster),
            1 => (depth, nearest(&levels, backward[longer]), cluster),
            _ => (length + 1, longer, cluster),
        }
    };
    let output = |&(length, at, cluster): &(usize, usize, State)| {
        let (sum, count) = parts[cluster.index()];
        short
            .get(length)
            .map_or_else(|| Class::from(levels[at] + sum / count.max(1.0) > 0.0), |it| it[at])
    };
    Ok(Some(Moore::explore(symbols, (0, 0, State::START), next, output)))
}

/// For each of `beginnings`, how much it adds to the score, over the same endings of `words`.
fn backward_parts(
    beginnings: &Words,
    words: &Words,
    model: &mut ModelAccess<'_>,
) -> Result<Option<Vec<f32>>, ModelError> {
    let endings = Vec::from_iter(
        words.iter().filter_map(|word| word.get(beginnings[0].len()..)).take(ENDINGS),
    );
    let joined = beginnings
        .iter()
        .flat_map(|head| endings.iter().map(move |ending| [head, ending].concat()));
    let margins = model.margins(&joined.collect(), 0)?.filter(|it| !it.is_empty());
    Ok(margins.map(|margins| {
        let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
        let overall = mean(&margins);
        margins.chunks(endings.len()).map(|own| mean(own) - overall).collect()
    }))
}

/// `count` values that stand for all, by Lloyd's method.
fn levels(values: &[f32], count: usize) -> Vec<f32> {
    const ROUNDS: usize = 30;
    let mut sorted = values.to_vec();
    sorted.sort_by(f32::total_cmp);
    let mut levels =
        Vec::from_iter((0..count).map(|at| sorted[(2 * at + 1) * sorted.len() / (2 * count)]));
    for _ in 0..ROUNDS {
        let groups = sorted.chunk_by(|&a, &b| nearest(&levels, a) == nearest(&levels, b));
        levels = groups.map(|group| group.iter().sum::<f32>() / group.len() as f32).collect();
    }
    levels
}

fn nearest(levels: &[f32], value: f32) -> usize {
    let distance = |&at: &usize| (levels[at] - value).abs();
    (0..levels.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use autex_automata::{Alphabet, Deadline, Dfa, Task, View};
    use autex_words::Sampler;

    use super::super::one_hot::OneHot;
    use super::*;

    /// Scores a word by its first two symbols, and by a machine's class.
    struct TwoWays(OneHot);

    impl TwoWays {
        fn score(&self, word: &[Symbol]) -> f32 {
            let first: u32 = word.iter().take(2).map(|symbol| symbol.0).sum();
            first as f32 + 2.0 * self.0.machine.run(word) as f32 - 3.5
        }
    }

    impl WordModel for TwoWays {
        fn alphabet(&self) -> &Alphabet {
            self.0.alphabet()
        }

        fn task(&self) -> Task {
            Task::Acceptor
        }

        fn steps(&self) -> u64 {
            0
        }

        fn classifier(&mut self) -> Result<View<'_, Class>, ModelError> {
            Ok(Box::new(|word: &[Symbol]| Class::from(self.score(word) > 0.0)))
        }

        fn margins(&mut self, words: &Words, _: Class) -> Result<Option<Vec<f32>>, ModelError> {
            Ok(Some(words.iter().map(|word| self.score(word)).collect()))
        }
    }

    #[test]
    fn a_sum_of_the_two_directions_is_found() -> Result<(), ModelError> {
        // Whether a word ends in `ab`.
        let forward =
            Dfa::explore(3, [2, 2], |&[_, last], symbol| [last, symbol.0], |&pair| pair == [0, 1]);
        let mut half = OneHot::new(forward.map(Class::from));
        let (mut whole, mut sampler) = (TwoWays(half.clone()), Sampler::new(3, 0));
        let mut model = ModelAccess::new(&mut whole, Deadline::default(), 0);
        let machine =
            product(&mut half, &sampler.random(2000, 12..=12), 1000, 1 << 24, &mut model)?;

        let (machine, words) = (machine.expect("it has scores"), sampler.random(1000, 1..=12));
        assert_eq!(model.ask(|teacher| teacher.disagreements(&machine, &words))?.len(), 0);
        Ok(())
    }
}

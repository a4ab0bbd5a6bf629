//! A machine for a bidirectional network, as the product of one for each direction.
//!
//! The backward direction reads a word's first symbols last, so those nearly fix its part of the
//! score. A tree of them leads to one of a few levels of that part. The forward direction's states
//! are clustered as any network's. A word's class is the sign of its level and its cluster's part.

use autex_automata::{Class, ModelError, Moore, State, Symbol, WordModel, Words};
use autex_learners::Stop;
use autex_learners::cluster::{Trajectories, imitate};
use autex_words::{Counting, Sample, shortest_words};

use crate::access::ModelAccess;
use crate::finite::guidance::is_good_enough;
use crate::finite::state::Finite;
use crate::job::Job;
use crate::kind::{Proposer, Search, Status};

/// A state of the product needs so many symbols of training for each symbol of the alphabet.
const SYMBOLS_PER_TRANSITION: usize = 8;
/// There is at most one beginning for so many states.
const STATES_PER_BEGINNING: usize = 6;
/// So many words give the backward direction's mean, and so many endings each beginning's part.
const TYPICAL_WORDS: usize = 256;
const ENDINGS: usize = 16;
/// The last so many prefixes of each word give the clusters' parts.
const PREFIXES: usize = 4;

#[derive(Default)]
pub(super) struct Directions {
    /// The size of the last product.
    last_states: usize,
    has_fallen_behind: bool,
}

impl Proposer<Finite> for Directions {
    fn name(&self) -> &'static str {
        "the two directions"
    }

    fn propose(&mut self, search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<Status, Stop> {
        let config = &job.options.config.finite.proposers;
        let supported =
            search.plan().training / (SYMBOLS_PER_TRANSITION * job.model.symbols().max(1));
        let states = supported.min(search.front().max_states()).min(config.max_product_states);
        let is_possible = job.model.classes() == 2
            && !job.model.has_states()
            && states >= config.min_product_states;
        let is_needless = search.kind.learning.is_exact() || is_good_enough(search, job);
        if !is_possible || is_needless || self.has_fallen_behind || states == self.last_states {
            return Ok(Status::Offered);
        }
        let training = search.training();
        let typical = training.words().iter().take(TYPICAL_WORDS).collect();
        let Some(mut half) = job.model.forward_half(&typical) else { return Ok(Status::Offered) };
        let bytes = job.options.memory / 4;
        let Some(machine) =
            product(half.as_mut(), training.words(), states, bytes, &mut job.model)?
        else {
            return Ok(Status::Offered);
        };

        let errors = 1.0 - search.offer(&machine);
        let least_errors = 1.0 - search.front().best().score;
        self.last_states = states;
        self.has_fallen_behind = errors >= config.max_product_lag * least_errors;
        search.kind.clusters_lead = errors <= least_errors && states == supported;
        Ok(Status::Offered)
    }
}

/// Where the product stands in its backward part.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Backward {
    /// In the tree of short words, at the word of this number in the order of length.
    Tree(usize),
    /// Past the tree, at this level of the score.
    Level(usize),
}

/// A machine of at most `states` states, unless the model has no scores or too many symbols.
fn product(
    half: &mut dyn WordModel,
    words: &Words,
    states: usize,
    bytes: usize,
    model: &mut ModelAccess<'_>,
) -> Result<Option<Moore>, ModelError> {
    // The tree's leaves are the beginnings, which all have one length.
    let symbols = model.symbols();
    let Some(depth @ 1..) = (states / STATES_PER_BEGINNING).checked_ilog(symbols.max(2)) else {
        return Ok(None);
    };
    let depth = depth as usize;
    let tree = shortest_words(symbols, usize::MAX, depth);
    let inner: Words = tree.iter().filter(|word| word.len() < depth).collect();
    let beginnings: Words = tree.iter().skip(inner.len()).collect();
    let inner_classes = model.answer(&inner)?;
    let Some(backward) = backward_parts(&beginnings, words, model)? else { return Ok(None) };
    let levels = levels(&backward, ((states / 8) as f64).cbrt().round().max(1.0) as usize);

    // The forward direction's clusters get the states that are left.
    let deadline = model.deadline().clone();
    let trajectories = ModelAccess::new(half, deadline.clone(), 0).ask(|teacher| {
        let mut sample = Sample::default();
        sample.ask(words, Counting::WholeWithPrefixes(1), teacher)?;
        Trajectories::record(&sample, bytes, teacher)
    })?;
    let forward =
        imitate(&trajectories, symbols, (states - inner.len()) / levels.len(), &deadline)?;

    // A cluster's part of the score is the mean of what the beginnings of its words leave over.
    let child = |node: usize, symbol: &Symbol| node * symbols + symbol.index() + 1;
    let mut prefixes = Words::new();
    for word in words.iter() {
        prefixes.extend((depth..=word.len()).rev().take(PREFIXES).map(|end| &word[..end]));
    }
    let mut sums = vec![0.0; forward.states()];
    let mut visits = vec![0.0_f32; forward.states()];
    for (prefix, margin) in prefixes.iter().zip(model.margins(&prefixes, 0)?.unwrap_or_default()) {
        let cluster = forward.walk(State::START, prefix).index();
        sums[cluster] += margin - backward[prefix[..depth].iter().fold(0, child) - inner.len()];
        visits[cluster] += 1.0;
    }

    let next = |&(place, cluster): &(Backward, State), symbol: Symbol| {
        let place = match place {
            Backward::Tree(node) => match child(node, &symbol).checked_sub(inner.len()) {
                Some(beginning) => Backward::Level(nearest(&levels, backward[beginning])),
                None => Backward::Tree(child(node, &symbol)),
            },
            Backward::Level(_) => place,
        };
        (place, forward.next(cluster, symbol))
    };
    let output = |&(place, cluster): &(Backward, State)| match place {
        Backward::Tree(node) => inner_classes[node],
        Backward::Level(level) => {
            let part = sums[cluster.index()] / visits[cluster.index()].max(1.0);
            Class::from(levels[level] + part > 0.0)
        }
    };
    Ok(Some(Moore::explore(symbols, (Backward::Tree(0), State::START), next, output)))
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
    let margins = model.margins(&joined.collect(), 0)?.filter(|margins| !margins.is_empty());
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

    use super::super::testing::OneHot;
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
        let mut whole = TwoWays(half.clone());
        let mut sampler = Sampler::new(3, 0);
        let mut model = ModelAccess::new(&mut whole, Deadline::default(), 0);
        let machine =
            product(&mut half, &sampler.random(2000, 12..=12), 1000, 1 << 24, &mut model)?;

        let machine = machine.expect("it has scores");
        let words = sampler.random(1000, 1..=12);
        assert_eq!(model.ask(|teacher| teacher.disagreements(&machine, &words))?.len(), 0);
        Ok(())
    }
}

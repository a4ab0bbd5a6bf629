//! Short words with the model's answers, bred so that many are accepted however rare those are.

use std::collections::BTreeSet;

use autex_automata::spa::{Signature, Spa};
use autex_automata::{ModelError, Symbol, Word, Words};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::Acceptor;
use super::verdicts::Verdicts;

/// Words of this many symbols are within the training range of nearly any network.
const MAX_LENGTH: usize = 12;
/// The words of each kind in each pass. Small passes come first, for a model that is slow.
const PASSES: [usize; 3] = [200, 1000, 10_000];
const GENERATIONS: usize = 3;
const MOST_EXAMPLES: usize = 2000;
/// An alphabet of up to this size has all its words of two symbols tried.
const MOST_PAIRED: usize = 400;

/// Asks about `seeds`, the shortest words and some random ones, and then about variations on those
/// that were accepted.
pub(super) fn gather(
    model: Acceptor<'_>,
    corpus: &mut Verdicts,
    symbols: usize,
    seeds: &Words,
    rng: &mut impl Rng,
) -> Result<(), ModelError> {
    corpus.ask(model, seeds.iter())?;
    for size in PASSES {
        let is_last = PASSES.last() == Some(&size);
        let pairs = if is_last && symbols <= MOST_PAIRED { (symbols + 1).pow(2) } else { 0 };
        corpus.ask(model, shortest_words(symbols, size.max(pairs)).iter())?;
        corpus.ask(model, random_words(symbols, size / 4, MAX_LENGTH, rng).iter())?;
        corpus.ask(model, with_infixes(corpus, symbols, 2 * size).iter())?;
        for _ in 0..GENERATIONS {
            let parents = by_symbol(corpus, symbols);
            let offspring: Words =
                (0..size / GENERATIONS).filter_map(|_| bred(&parents, symbols, rng)).collect();
            corpus.ask(model, offspring.iter())?;
        }
    }
    Ok(())
}

/// Accepted words for a learner to start from: the exemplars, and the shortest well-matched ones.
pub(super) fn examples<'a>(corpus: &'a Verdicts, signature: &Signature) -> Vec<&'a [Symbol]> {
    let any = Spa::well_matched(signature.clone());
    let mut examples: Vec<_> = corpus.accepted().filter(|word| any.accepts(word)).collect();
    examples.sort_by_key(|word| word.len());
    examples.truncate(MOST_EXAMPLES);
    examples.extend(exemplars(corpus, signature.symbols()));
    examples
}

/// For each symbol that an accepted word holds, a shortest such word.
fn exemplars(corpus: &Verdicts, symbols: usize) -> BTreeSet<&[Symbol]> {
    let shortest = |words: Vec<_>| words.into_iter().min_by_key(|word: &&[Symbol]| word.len());
    by_symbol(corpus, symbols).into_iter().filter_map(shortest).collect()
}

/// About `budget` words: each exemplar with each of the shortest words in each of its gaps. Chance
/// alone would not get from `{}` to `{k:v}`.
fn with_infixes(corpus: &Verdicts, symbols: usize, budget: usize) -> Words {
    let hosts = exemplars(corpus, symbols);
    let gaps = hosts.iter().flat_map(|word| (0..=word.len()).map(|at| word.split_at(at)));
    let infixes = shortest_words(symbols, budget / gaps.clone().count().max(1));
    let mut words = Words::new();
    for (before, after) in gaps.filter(|(before, after)| before.len() + after.len() <= MAX_LENGTH) {
        infixes.iter().for_each(|infix| words.push_joined(&[before, infix, after]));
    }
    words
}

/// Uniformly random words of 1 to `max_length` symbols.
pub(super) fn random_words(
    symbols: usize,
    count: usize,
    max_length: usize,
    rng: &mut impl Rng,
) -> Words {
    let mut word = || -> Word {
        let length = rng.random_range(1..=max_length.max(1));
        (0..length).map(|_| Symbol::new(rng.random_range(0..symbols))).collect()
    };
    (0..count).map(|_| word()).collect()
}

/// All words up to the greatest length at which they are no more than `budget`.
fn shortest_words(symbols: usize, budget: usize) -> Words {
    let mut layer = Words::from_iter([[]]);
    let mut words = layer.clone();
    while words.len() + layer.len() * symbols <= budget && layer[0].len() < MAX_LENGTH {
        let longer =
            layer.iter().flat_map(|word| Symbol::all(symbols).map(move |s| [word, &[s]].concat()));
        layer = longer.collect();
        words.extend(layer.iter());
    }
    words
}

/// For each symbol, the accepted words that hold it, so that a rare one gets as many offspring.
fn by_symbol(corpus: &Verdicts, symbols: usize) -> Vec<Vec<&[Symbol]>> {
    let mut groups = vec![Vec::new(); symbols];
    for word in corpus.accepted() {
        word.iter().for_each(|symbol| groups[symbol.index()].push(word));
    }
    groups.retain(|group| !group.is_empty());
    groups
}

fn bred(parents: &[Vec<&[Symbol]>], symbols: usize, rng: &mut impl Rng) -> Option<Word> {
    let mut parent = || {
        let group = parents.choose(rng)?;
        (0..3).filter_map(|_| group.choose(rng).copied()).min_by_key(|word| word.len())
    };
    let (word, mate) = (parent()?, parent()?);
    let [a, b] = [(); 2].map(|()| [Symbol::new(rng.random_range(0..symbols))]);
    let mut cuts = [(); 4].map(|()| rng.random_range(0..=word.len()));
    cuts.sort_unstable();
    let [i, j, k, l] = cuts;
    let child = match rng.random_range(0..8) {
        0 => [&word[..j], &a, &word[j..]].concat(),
        1 => [&word[..j], &a, &word[k..]].concat(),
        2 => [&word[..j], &word[k..]].concat(),
        3 => [&word[..i], &a, &word[i..l], &b, &word[l..]].concat(),
        4 => [&word[..j], &word[i..l], &word[k..]].concat(),
        5 => [&word[..l], &a, &word[i..]].concat(),
        _ => [&word[..j], mate, &word[k..]].concat(),
    };
    (child.len() <= MAX_LENGTH.max(word.len() + 2)).then_some(child)
}

//! Bracket pairs, from a model's answers alone.
//!
//! Two symbols are a pair if the model accepts them nested three deep, and rejects those words
//! once their balance is upset. A corpus says which pairs are worth that test.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use autex_automata::{BlackBox, Class, ModelError, Symbol, Word, Words};
use autex_words::Sample;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::brackets::Pair;
use crate::config::BracketsConfig;

type Model<'a> = &'a mut dyn BlackBox<Output = Class>;

/// The pairs that `model` matches, each symbol in at most one, but for closers that are shared.
/// They are added to `pairs` one by one, so a deadline loses none.
pub(super) fn find_pairs(
    corpus: &Sample,
    config: &BracketsConfig,
    seed: u64,
    pairs: &mut Vec<Pair>,
    model: Model<'_>,
) -> Result<(), ModelError> {
    let rng = &mut Pcg64Mcg::seed_from_u64(seed);
    let mut failed = 0;
    for pair in candidates(corpus, config.max_leak) {
        let is_taken = |symbol| pairs.iter().any(|taken| taken.0 == symbol || taken.1 == symbol);
        if is_taken(pair.0) || is_taken(pair.1) || failed == config.max_failures {
            continue;
        }
        let nests = nests(pair, corpus, config, rng, model)?;
        if !nests.is_empty()
            && share_forgiven(pair, &nests, config.words_per_step, rng, model)?
                <= config.max_forgiven
        {
            pairs.push(pair);
        } else {
            failed += 1;
        }
    }
    while let Some(pair) = opener_of_a_known_closer(corpus, pairs, config) {
        pairs.push(pair);
    }
    Ok(())
}

/// A further symbol that one of the closers closes, as the paper's one return closes every call.
/// Accepted words that hold it have more of that closer than of its known openers.
fn opener_of_a_known_closer(
    corpus: &Sample,
    pairs: &[Pair],
    config: &BracketsConfig,
) -> Option<Pair> {
    let is_free = |symbol: &Symbol| pairs.iter().all(|pair| pair.0 != *symbol && pair.1 != *symbol);
    // For each candidate: the words that hold it, those it helps to balance, and those it balances.
    let mut tallies: BTreeMap<Pair, [usize; 3]> = BTreeMap::new();
    for word in corpus.of_class(1) {
        let mut counts: BTreeMap<Symbol, usize> = BTreeMap::new();
        word.iter().for_each(|&symbol| *counts.entry(symbol).or_default() += 1);
        let count = |symbol| counts.get(&symbol).copied().unwrap_or(0);
        for closer in pairs.iter().map(|pair| pair.1).collect::<BTreeSet<_>>() {
            let opened = pairs.iter().filter(|pair| pair.1 == closer).map(|pair| count(pair.0));
            let unopened = count(closer).saturating_sub(opened.sum());
            for (&opener, &times) in counts.iter().filter(|(symbol, _)| is_free(symbol)) {
                let [held, helped, balanced] = tallies.entry((opener, closer)).or_default();
                *held += 1;
                *helped += usize::from(times <= unopened);
                *balanced += usize::from(times == unopened);
            }
        }
    }
    let convincing = tallies.into_iter().filter(|(_, [held, helped, _])| {
        *held >= config.min_opener_words && *helped as f64 >= config.min_opener_share * *held as f64
    });
    convincing.max_by_key(|(_, [_, _, balanced])| *balanced).map(|(pair, _)| pair)
}

/// Counts over the words that hold a symbol, or that hold a pair in balance.
#[derive(Clone, Copy, Default)]
struct Tally {
    words: usize,
    accepted: usize,
    /// The distances from the first opener to the last closer of accepted words, summed.
    reach: usize,
}

/// The pairs whose balance makes acceptance likelier, the clearest first. Of equally clear ones,
/// such as `{ }` and `: }` in nested records, the wider is first.
fn candidates(corpus: &Sample, max_leak: f64) -> Vec<Pair> {
    let mut symbols: FxHashMap<Symbol, Tally> = FxHashMap::default();
    let mut balanced: FxHashMap<Pair, Tally> = FxHashMap::default();
    for (word, class) in corpus.classified() {
        let accepted = class == 1;
        let count = |tally: &mut Tally, reach| {
            tally.words += 1;
            tally.accepted += usize::from(accepted);
            tally.reach += if accepted { reach } else { 0 };
        };
        let mut places: Vec<(Symbol, usize)> = word.iter().copied().zip(0..).collect();
        places.sort_unstable();
        let groups = places.chunk_by(|a, b| a.0 == b.0);
        for openers in groups.clone() {
            count(symbols.entry(openers[0].0).or_default(), 0);
            for closers in groups.clone().filter(|closers| closers.len() == openers.len()) {
                if openers.iter().zip(closers).all(|(opener, closer)| opener.1 < closer.1) {
                    let reach = closers[closers.len() - 1].1 - openers[0].1;
                    count(balanced.entry((openers[0].0, closers[0].0)).or_default(), reach);
                }
            }
        }
    }
    let ratio = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
    let rank = |(pair, kept): (Pair, Tally)| {
        let openers = symbols[&pair.0];
        let closers = symbols[&pair.1];
        let broken = ratio(
            openers.accepted + closers.accepted - 2 * kept.accepted,
            openers.words + closers.words - 2 * kept.words,
        );
        let leak = broken / ratio(kept.accepted, kept.words);
        // Leaks within a twentieth of each other count as equal.
        let key = ((leak * 20.0).round(), -ratio(kept.reach, kept.accepted));
        (leak <= max_leak).then_some((key, pair))
    };
    let mut ranked: Vec<_> = balanced.into_iter().filter_map(rank).collect();
    ranked.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    ranked.into_iter().map(|(_, pair)| pair).collect()
}

/// Short accepted words at each depth up to the least that counts, or none if one depth has none.
fn nests(
    pair: Pair,
    corpus: &Sample,
    config: &BracketsConfig,
    rng: &mut impl Rng,
    model: Model<'_>,
) -> Result<Vec<Word>, ModelError> {
    let mut nests: Vec<Word> = Vec::new();
    let mut tried = Sample::default();
    for level in 1..=config.min_depth {
        let deeper =
            (0..config.words_per_step).filter_map(|_| self_embedded(nests.choose(rng)?, pair, rng));
        tried.ask_new(deeper.collect::<Words>().iter(), model)?;
        let known = corpus.of_class(1).chain(tried.of_class(1));
        let mut found: Vec<_> = known.filter(|word| depth(word, pair) == Some(level)).collect();
        if found.is_empty() {
            return Ok(Vec::new());
        }
        found.sort_by_key(|word| word.len());
        nests.extend(found.into_iter().take(8).map(<[Symbol]>::to_vec));
    }
    Ok(nests)
}

/// The word with a bracketed part of it repeated within that part, as recursion would allow.
fn self_embedded(word: &[Symbol], (opener, closer): Pair, rng: &mut impl Rng) -> Option<Word> {
    let open = *places(word, opener).choose(rng)?;
    let close =
        (open + 1..word.len()).find(|&at| depth(&word[open..=at], (opener, closer)).is_some())?;
    let mut hole = [(); 2].map(|()| rng.random_range(open + 1..=close));
    hole.sort_unstable();
    Some([&word[..hole[0]], &word[open..=close], &word[hole[1]..]].concat())
}

/// How often the model accepts one of `nests` with a bracket dropped, or repeated up to six times
/// (which a counter modulo a few misses), or with an opener and a closer exchanged.
fn share_forgiven(
    pair: Pair,
    nests: &[Word],
    count: usize,
    rng: &mut impl Rng,
    model: Model<'_>,
) -> Result<f64, ModelError> {
    let mut upset = |nest: &Word| {
        let open = *places(nest, pair.0).choose(rng)?;
        let close = *places(nest, pair.1).choose(rng)?;
        let mut word = nest.clone();
        let at = if rng.random() { open } else { close };
        match rng.random_range(0..3) {
            0 => drop(word.remove(at)),
            1 => drop(word.splice(at..at, [nest[at]].repeat(rng.random_range(1..=6)))),
            _ => word.swap(open, close),
        }
        depth(&word, pair).is_none().then_some(word)
    };
    let words: Words = nests.iter().cycle().take(count).filter_map(&mut upset).collect();
    let accepted = model.answer(&words)?.into_iter().filter(|&class| class == 1).count();
    Ok(accepted as f64 / words.len() as f64)
}

fn places(word: &[Symbol], symbol: Symbol) -> Vec<usize> {
    (0..word.len()).filter(|&at| word[at] == symbol).collect()
}

/// How deep a pair nests in `word`, if it is balanced there.
fn depth(word: &[Symbol], (opener, closer): Pair) -> Option<usize> {
    let mut open = 0_usize;
    let mut deepest = 0;
    for &symbol in word {
        open = (open + usize::from(symbol == opener)).checked_sub(usize::from(symbol == closer))?;
        deepest = deepest.max(open);
    }
    (open == 0).then_some(deepest)
}

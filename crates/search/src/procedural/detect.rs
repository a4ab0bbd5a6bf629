//! Bracket pairs, from a model's answers alone.
//!
//! Two symbols are a pair if the model accepts them nested three deep, and rejects those words
//! once their balance is upset. A corpus says which pairs are worth that test.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use autex_automata::{ModelError, Symbol, Word, Words};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rustc_hash::FxHashMap;

use super::verdicts::Verdicts;
use super::{Acceptor, Pair};

/// Less is what a few states of a DFA often do.
const LEAST_DEPTH: usize = 3;
/// The share of upset words that a pair's model may still accept.
const MOST_FORGIVEN: f64 = 0.25;
/// A pair is tested if words that break its balance are accepted at most this often, as a share of
/// how often those that keep it are.
const MOST_LEAK: f64 = 0.6;
const MOST_FAILED_TESTS: usize = 32;
/// A further opener shows in this many accepted words, and is missing from the balance of this
/// share of them.
const LEAST_WORDS: usize = 8;
const LEAST_HELPED: f64 = 0.9;
const WORDS_PER_STEP: usize = 256;

/// The pairs that `model` matches, each symbol in at most one, but for closers that are shared.
/// They are added to `pairs` one by one, so a deadline loses none.
pub(super) fn find_pairs(
    model: Acceptor<'_>,
    corpus: &Verdicts,
    pairs: &mut Vec<Pair>,
    rng: &mut impl Rng,
) -> Result<(), ModelError> {
    let mut failed = 0;
    for pair in candidates(corpus) {
        let is_taken = |symbol| pairs.iter().any(|taken| taken.0 == symbol || taken.1 == symbol);
        if is_taken(pair.0) || is_taken(pair.1) || failed == MOST_FAILED_TESTS {
            continue;
        }
        let nests = nests(model, corpus, pair, rng)?;
        if !nests.is_empty() && share_forgiven(model, &nests, pair, rng)? <= MOST_FORGIVEN {
            pairs.push(pair);
        } else {
            failed += 1;
        }
    }
    while let Some(pair) = opener_of_a_known_closer(corpus, pairs) {
        pairs.push(pair);
    }
    Ok(())
}

/// A further symbol that one of the closers closes, as the paper's one return closes every call.
/// Accepted words that hold it have more of that closer than of its known openers.
fn opener_of_a_known_closer(corpus: &Verdicts, pairs: &[Pair]) -> Option<Pair> {
    let is_free = |symbol: &Symbol| pairs.iter().all(|p| p.0 != *symbol && p.1 != *symbol);
    // For each candidate: the words that hold it, those it helps to balance, and those it balances.
    let mut tallies: BTreeMap<Pair, [usize; 3]> = BTreeMap::new();
    for word in corpus.accepted() {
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
        *held >= LEAST_WORDS && *helped as f64 >= LEAST_HELPED * *held as f64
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
fn candidates(corpus: &Verdicts) -> Vec<Pair> {
    let mut symbols: FxHashMap<Symbol, Tally> = FxHashMap::default();
    let mut balanced: FxHashMap<Pair, Tally> = FxHashMap::default();
    for (word, accepted) in corpus.iter() {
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
        let (openers, closers) = (symbols[&pair.0], symbols[&pair.1]);
        let broken = ratio(
            openers.accepted + closers.accepted - 2 * kept.accepted,
            openers.words + closers.words - 2 * kept.words,
        );
        let leak = broken / ratio(kept.accepted, kept.words);
        let key = ((leak * 20.0).round(), -ratio(kept.reach, kept.accepted));
        (leak <= MOST_LEAK).then_some((key, pair))
    };
    let mut ranked: Vec<_> = balanced.into_iter().filter_map(rank).collect();
    ranked.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    ranked.into_iter().map(|(_, pair)| pair).collect()
}

/// Short accepted words at each depth up to [`LEAST_DEPTH`], or none if one depth has none.
fn nests(
    model: Acceptor<'_>,
    corpus: &Verdicts,
    pair: Pair,
    rng: &mut impl Rng,
) -> Result<Vec<Word>, ModelError> {
    let mut nests: Vec<Word> = Vec::new();
    let mut tried = Verdicts::default();
    for level in 1..=LEAST_DEPTH {
        let deeper =
            (0..WORDS_PER_STEP).filter_map(|_| self_embedded(nests.choose(rng)?, pair, rng));
        tried.ask(model, deeper.collect::<Words>().iter())?;
        let known = corpus.accepted().chain(tried.accepted());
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
    model: Acceptor<'_>,
    nests: &[Word],
    pair: Pair,
    rng: &mut impl Rng,
) -> Result<f64, ModelError> {
    let mut upset = |nest: &Word| {
        let open = *places(nest, pair.0).choose(rng)?;
        let close = *places(nest, pair.1).choose(rng)?;
        let (mut word, at) = (nest.clone(), if rng.random() { open } else { close });
        match rng.random_range(0..3) {
            0 => drop(word.remove(at)),
            1 => drop(word.splice(at..at, [nest[at]].repeat(rng.random_range(1..=6)))),
            _ => word.swap(open, close),
        }
        depth(&word, pair).is_none().then_some(word)
    };
    let words: Words = nests.iter().cycle().take(WORDS_PER_STEP).filter_map(&mut upset).collect();
    let accepted = model.answer(&words)?.into_iter().filter(|&accepted| accepted).count();
    Ok(accepted as f64 / words.len() as f64)
}

fn places(word: &[Symbol], symbol: Symbol) -> Vec<usize> {
    (0..word.len()).filter(|&at| word[at] == symbol).collect()
}

/// How deep a pair nests in `word`, if it is balanced there.
fn depth(word: &[Symbol], (opener, closer): Pair) -> Option<usize> {
    let (mut open, mut deepest) = (0_usize, 0);
    for &symbol in word {
        open = (open + usize::from(symbol == opener)).checked_sub(usize::from(symbol == closer))?;
        deepest = deepest.max(open);
    }
    (open == 0).then_some(deepest)
}

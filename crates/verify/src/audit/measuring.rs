//! How often the model is wrong: by length, and on the user's words.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use autex_automata::{Class, ModelError, Output, Symbol, Word, Words};
use autex_words::{Sampler, wilson_interval};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::drawing::specified_words;
use super::monitor::{Judgement, Monitor};
use crate::specification::Census;

/// How often a model is wrong on some words that count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ErrorRate {
    /// How many words there are.
    pub words: usize,
    /// On how many of them it is wrong.
    pub wrong: usize,
    /// The share of those.
    pub error: f64,
    /// Wilson's 95% interval for that share on words like these.
    pub interval: [f64; 2],
    /// Whether these are all the words that there are. The interval is then the share itself.
    pub is_exact: bool,
}

/// The error on the words from `min_length` to `length` symbols.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LengthError {
    /// The least length.
    pub min_length: usize,
    /// The greatest: a power of two, or the longest that counts.
    pub length: usize,
    /// The error on all such words if they are few, and else on a sample that favours the rarer classes.
    #[serde(flatten)]
    pub rate: ErrorRate,
    /// The same words by their right class. A class of which none was drawn is missing.
    pub classes: Vec<ClassError>,
}

/// How often a model is wrong on some words of one right class.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassError {
    /// What the specification gives for them.
    pub spec: Output,
    /// How many they are.
    pub words: usize,
    /// On how many of them it is wrong.
    pub wrong: usize,
}

impl ErrorRate {
    /// The rate of `wrong` among all the `words` that there are.
    pub(super) fn exact(wrong: usize, words: usize) -> Self {
        let error = wrong as f64 / words.max(1) as f64;
        Self { words, wrong, error, interval: [error; 2], is_exact: true }
    }

    /// The rate among `judgements`, if there are any. Only `distinct` of them are independent.
    fn of(judgements: &[Judgement], distinct: Option<usize>) -> Option<Self> {
        let wrong = judgements.iter().filter(|judgement| judgement.is_wrong()).count();
        let mut rate = Self::exact(wrong, judgements.len());
        if let Some(distinct) = distinct {
            rate.interval = wilson_interval(rate.error, distinct.min(rate.words));
            rate.is_exact = false;
        }
        (rate.words > 0).then_some(rate)
    }
}

/// 1, 2, 3 to 4, 5 to 8 and so on, up to `max_length`.
pub(super) fn bands(max_length: usize) -> impl Iterator<Item = RangeInclusive<usize>> {
    let ends = (0..usize::BITS).map(|power| 1_usize << power);
    let bands = ends.map(move |end| end / 2 + 1..=end.min(max_length));
    bands.take_while(|band| !band.is_empty())
}

/// The error on up to `count` distinct words of these `lengths`, if any such word counts.
pub(super) fn error_at(
    monitor: &mut Monitor<'_>,
    census: &Census,
    lengths: RangeInclusive<usize>,
    count: usize,
    seed: u64,
) -> Result<Option<LengthError>, ModelError> {
    let add = |sum: u64, length| sum.checked_add(census.count(length)?);
    let are_few = lengths.clone().try_fold(0, add).is_some_and(|all| all <= count as u64);
    let words = match are_few {
        true => lengths.clone().flat_map(|length| census.words_of(length)).collect(),
        false => balanced_words(monitor, &lengths, count, seed)?,
    };
    let mut judgements = Vec::from_iter(monitor.judge(&words)?.into_iter().flatten());
    let rate = ErrorRate::of(&judgements, (!are_few).then_some(words.len()));
    let (min_length, length) = lengths.into_inner();

    judgements.sort_by_key(|judgement| judgement.expected);
    let of_class = |alike: &[Judgement]| ClassError {
        spec: monitor.specification.output(alike[0].expected),
        words: alike.len(),
        wrong: alike.iter().filter(|judgement| judgement.is_wrong()).count(),
    };
    let classes = judgements.chunk_by(|a, b| a.expected == b.expected).map(of_class).collect();
    Ok(rate.map(|rate| LengthError { min_length, length, rate, classes }))
}

/// The error on those of the user's `words` that count. A copy weighs in the share, but does not
/// narrow the interval.
pub(super) fn error_on(
    monitor: &mut Monitor<'_>,
    words: &Words,
) -> Result<Option<ErrorRate>, ModelError> {
    let judgements = monitor.judge(words)?;
    let judged = words.iter().zip(&judgements).filter(|(_, judgement)| judgement.is_some());
    let distinct = FxHashSet::from_iter(judged.map(|(word, _)| word)).len();
    Ok(ErrorRate::of(&Vec::from_iter(judgements.into_iter().flatten()), Some(distinct)))
}

/// Distinct words that count, with as many of each right class as can be found. They are drawn
/// without a look at the model, so they measure it fairly.
fn balanced_words(
    monitor: &mut Monitor<'_>,
    lengths: &RangeInclusive<usize>,
    count: usize,
    seed: u64,
) -> Result<Words, ModelError> {
    let specification = monitor.specification;
    let longest = *lengths.end();
    let mut sampler = Sampler::new(specification.symbols(), seed);

    // A grammar's own words are all accepted, so their edits and random words bring the other class.
    let mut drawn = specified_words(specification, &mut sampler, 2 * count, longest);
    let edited = sampler.mutations(&drawn, count / 2);
    drawn.extend(edited.iter().chain(sampler.random(count / 2, lengths.clone()).iter()));
    let mut seen = FxHashSet::<Word>::default();
    let shuffled = sampler.shuffled(&drawn);
    let steered = shuffled.iter().map(|word| specification.steer(word, longest));
    let fitting = steered.filter(|word| lengths.contains(&word.len()) && monitor.may_ask(word));
    let candidates: Words = fitting.filter(|word| seen.insert(word.clone())).collect();

    let mut by_class = BTreeMap::<Class, Vec<&[Symbol]>>::new();
    for (word, class) in candidates.iter().zip(monitor.expected(&candidates)?) {
        by_class.entry(class).or_default().extend(specification.matters(class).then_some(word));
    }
    let turn = |at| by_class.values().filter_map(move |words| words.get(at));
    Ok((0..count).flat_map(turn).take(count).collect())
}

//! How much the outputs of one reading look like those of a trained network.
//!
//! Training drives every short word away from the boundary, to a margin of a few units and no
//! further. A wrong reading leaves words on the boundary, overshoots, or gives one class to all.

use std::collections::BTreeSet;

use autex_automata::{Class, ModelError, Symbol, Word, Words};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::mean;
use crate::check::{TOLERANCE, agree};
use crate::{Model, Scores, Task};

const WORDS_OF_A_LENGTH: usize = 32;
const LONGEST_SHORT_WORD: usize = 8;
const PREFIXES: usize = 48;
const SUFFIXES: usize = 16;
const LONG_WORDS: usize = 16;
const LONG: usize = 48;

/// The words on which all readings are tried: short ones, a table of prefixes by suffixes, the short
/// ones reversed, and a few long ones.
pub(super) struct Probes {
    pub(super) words: Words,
    short: usize,
}

impl Probes {
    pub(super) fn new(model: &Model) -> Self {
        let (symbols, limit) = (model.alphabet().len(), model.length_limit());
        let mut random = Pcg64Mcg::seed_from_u64(0);
        let mut draw = |length: usize| -> Word {
            (0..length).map(|_| Symbol::new(random.random_range(0..symbols))).collect()
        };
        let mut words = Vec::<Word>::new();
        for length in 1..=LONGEST_SHORT_WORD {
            let digit = |number: usize, place| Symbol::new(number / symbols.pow(place) % symbols);
            let numbered = |number| (0..length as u32).map(|place| digit(number, place)).collect();
            match symbols.saturating_pow(length as u32) {
                all @ ..=WORDS_OF_A_LENGTH => words.extend((0..all).map(numbered)),
                _ => words.extend((0..WORDS_OF_A_LENGTH).map(|_| draw(length))),
            }
        }
        let short = words.len();
        let suffixes: Vec<_> = (0..SUFFIXES).map(|number| draw(number.div_ceil(4))).collect();
        for prefix in Vec::from_iter((0..PREFIXES).map(|at| draw(1 + at % LONGEST_SHORT_WORD))) {
            words.extend(suffixes.iter().map(|suffix| [&prefix[..], suffix].concat()));
        }
        words.extend(Vec::from_iter(
            words[..short].iter().map(|it| it.iter().rev().copied().collect()),
        ));
        words.extend((0..LONG_WORDS).map(|_| draw(LONG)));
        Self { words: words.iter().map(|word| &word[..word.len().min(limit)]).collect(), short }
    }

    /// A few words of different lengths.
    pub(super) fn spread(&self) -> impl Iterator<Item = &[Symbol]> {
        (1..=3).map(|third| &self.words[third * (self.short - 1) / 3])
    }
}

/// A reading's answer to one word.
#[derive(Clone, Copy)]
struct Answer {
    length: usize,
    class: Class,
    /// By how many units of log-odds the class wins.
    margin: f64,
}

/// How plainly a reading shows that it was trained.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Training {
    None,
    /// Random weights can look like this too, above all when they are pooled.
    Faint,
    Clear,
}

pub(super) struct Profile {
    outputs: Vec<f32>,
    width: usize,
    /// None for a regressor or a language model.
    answers: Option<Vec<Answer>>,
    /// The log-odds that it is the reading that was trained, up to a constant.
    likeness: f64,
    pub(super) training: Training,
}

impl Profile {
    /// `pooling` is the reading's, unless that is the usual one.
    pub(super) fn new(
        model: &mut Model,
        probes: &Probes,
        pooling: Option<&str>,
    ) -> Result<Self, ModelError> {
        let outputs = model.outputs(&probes.words.endings(model.length_limit()))?;
        let width = model.width();
        let has_classes = matches!(model.task(), Task::Acceptor | Task::Classifier);
        let answers = has_classes.then(|| {
            let rows = probes.words.iter().zip(outputs.chunks(width));
            Vec::from_iter(rows.map(|(word, row)| Answer::new(model, word.len(), row)))
        });
        let likeness = answers.as_ref().map_or(0.0, |answers| likeness(answers, probes, pooling));
        let doubt = answers.as_ref().map_or(0.0, |answers| worst_doubt(&answers[..probes.short]));
        let [faint, clear] = if pooling.is_some() { [3.5, 8.9] } else { [2.0, 5.0] };
        let training = if likeness > clear && doubt < -1.3 {
            Training::Clear
        } else if likeness > faint && doubt < -0.8 {
            Training::Faint
        } else {
            Training::None
        };
        Ok(Self { outputs, width, answers, likeness, training })
    }

    /// The log-odds that its outputs give it. Unless some reading `is_trained`, only outputs that
    /// grow without bound say anything.
    pub(super) fn support(&self, is_trained: bool) -> f64 {
        const UNBOUNDED: f64 = 1e3;
        if is_trained {
            return self.likeness;
        }
        let size = |outputs: &[f32]| mean(outputs.iter().map(|&output| f64::from(output).abs()));
        let (short, long) = self.outputs.split_at(self.outputs.len() - LONG_WORDS * self.width);
        if size(long) < UNBOUNDED * size(short).max(1.0) && size(short).is_finite() {
            0.0
        } else {
            -10.0
        }
    }

    /// The probes to which the two give different answers.
    pub(super) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let row = |it: &'a Self, at: usize| &it.outputs[at * it.width..][..it.width];
        (0..self.outputs.len() / self.width - LONG_WORDS).filter(move |&at| {
            match self.answers.as_ref().zip(other.answers.as_ref()) {
                Some((ours, theirs)) => ours[at].class != theirs[at].class,
                None => !agree(row(self, at), row(other, at), TOLERANCE),
            }
        })
    }

    /// Whether they differ on at most 1% of the probes.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        100 * self.differences(other).count() <= self.outputs.len() / self.width
    }
}

impl Answer {
    fn new(model: &Model, length: usize, row: &[f32]) -> Self {
        let is_probability = model.scores == Scores::Probabilities;
        let logit = |output: f64| match row.len() {
            _ if !is_probability => output,
            1 => (output.max(1e-9) / (1.0 - output).max(1e-7)).ln(),
            _ => output.max(1e-30).ln(),
        };
        // A threshold of ½ on a state dict is for the sigmoid that its owner's code applies.
        let boundary = (row.len() == 1)
            .then(|| model.threshold().filter(|_| is_probability).map_or(0.0, logit));
        let scores = boundary.into_iter().chain(row.iter().map(|&output| logit(output.into())));
        let (mut class, mut first, mut second) = (0, f64::NEG_INFINITY, f64::NEG_INFINITY);
        for (at, score) in (0..).zip(scores) {
            if score > first {
                (class, first, second) = (at, score, first);
            } else {
                second = second.max(score);
            }
        }
        Self { length, class, margin: (first - second).min(1e30) }
    }
}

/// A logistic model, fitted to 560 networks of `benches/peers/readings.py`: 260 from seed 0 on, and
/// 150 each from the seeds 100,000 and 200,000 on.
fn likeness(answers: &[Answer], probes: &Probes, pooling: Option<&str>) -> f64 {
    let (most, long) = answers.split_at(answers.len() - LONG_WORDS);
    let (most, reversed) = most.split_at(most.len() - probes.short);
    let (short, table) = most.split_at(probes.short);
    let up_to = |length: usize| &short[..short.partition_point(|it| it.length <= length).max(1)];
    let margin = |answers: &[Answer]| mean(answers.iter().map(|it| it.margin)) + 1e-3;
    let has_one_class = |answers: &[Answer]| by_class(answers).len() < 2;
    let count = |is_so: bool| f64::from(is_so);

    let level = margin(most);
    let decisiveness = -1.6 * doubt(up_to(3))
        - 1.3 * worst_doubt(short)
        - 2.2 * (level / 10.0).ln().clamp(0.0, 4.0)
        - 1.7 * (3.0 / level).ln().clamp(0.0, 3.0);
    let structure = -2.0 * count(has_one_class(most))
        - 2.1 * count(has_one_class(up_to(4)))
        - count(!has_one_class(up_to(1)) && follows_last_symbol(most, probes))
        - 1.6 * asymmetry(short, reversed);

    let bounded = |margin: f64| (margin + 0.05).ln().clamp(-2.0, 1.5);
    let own = match pooling {
        // A mean draws margins in as words grow.
        Some("mean") => {
            let fall = ((margin(up_to(2)) + 0.05) / (level + 0.05)).ln().clamp(0.0, 3.0);
            0.1 + 2.3 * fall - 0.5 * doubt(up_to(3))
        }
        // The distinct rows of the table are states of the smallest automaton that explains it.
        Some("sum") => {
            let classes = |row: &[Answer]| Vec::from_iter(row.iter().map(|it| it.class));
            2.5 - 1.4 * distinct(table.chunks(SUFFIXES).map(classes)).ln()
        }
        Some("max") => {
            let least = up_to(4).iter().map(|it| it.margin).fold(f64::MAX, f64::min);
            let tenths = by_class(most).into_iter().map(|alike| alike[alike.len() / 10].margin);
            let tenth =
                if has_one_class(most) { 0.0 } else { bounded(tenths.fold(f64::MAX, f64::min)) };
            1.9 - 0.6 * bounded(least) + 0.9 * tenth + 0.6 * worst_doubt(short)
        }
        // The states of an automaton give few levels of margin, which hold at any length.
        _ => {
            let growth = (margin(long) / level).ln().clamp(-3.0, 6.0);
            let levels =
                most.iter().map(|it| (it.class, (4.0 * (it.margin + 0.3).ln()).round() as i64));
            0.4 * growth.max(0.0) + 1.2 * growth.min(0.0) - 0.2 * distinct(levels).ln()
        }
    };
    decisiveness + structure + own
}

fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> f64 {
    BTreeSet::from_iter(values).len() as f64
}

/// The answers of each class, the narrowest first.
fn by_class(answers: &[Answer]) -> Vec<Vec<Answer>> {
    let mut sorted = answers.to_vec();
    sorted.sort_by(|a, b| a.class.cmp(&b.class).then(a.margin.total_cmp(&b.margin)));
    sorted.chunk_by(|a, b| a.class == b.class).map(<[_]>::to_vec).collect()
}

/// The logarithm of how often reversing a word changes its class, against chance. Order seldom
/// stops mattering by accident.
fn asymmetry(answers: &[Answer], reversed: &[Answer]) -> f64 {
    let changed = mean(answers.iter().zip(reversed).map(|(a, b)| f64::from(a.class != b.class)));
    let share = |alike: Vec<Answer>| alike.len() as f64 / answers.len() as f64;
    let by_chance = 1.0 - by_class(answers).into_iter().map(|it| share(it).powi(2)).sum::<f64>();
    ((changed + 0.02) / (by_chance + 0.02)).ln()
}

/// The logarithm of the mean probability that is left for the runner-up.
fn doubt(answers: &[Answer]) -> f64 {
    (mean(answers.iter().map(|it| 1.0 / (1.0 + it.margin.exp()))) + 2e-3).ln()
}

/// The greatest doubt of any class, or 0 if there is only one.
fn worst_doubt(answers: &[Answer]) -> f64 {
    let doubts: Vec<_> = by_class(answers).iter().map(|alike| doubt(alike)).collect();
    if doubts.len() < 2 { 0.0 } else { doubts.into_iter().fold(f64::MIN, f64::max) }
}

/// Whether words get the class of their last symbol, as when what was to be pooled is read alone.
fn follows_last_symbol(answers: &[Answer], probes: &Probes) -> bool {
    let pairs = || probes.words.iter().zip(answers);
    let singles: Vec<_> = pairs().take_while(|(word, _)| word.len() == 1).collect();
    let follows = pairs().filter_map(|(word, answer)| {
        let (_, single) = singles.iter().find(|(single, _)| single.last() == word.last())?;
        Some(f64::from(single.class == answer.class))
    });
    mean(follows) > 0.95
}

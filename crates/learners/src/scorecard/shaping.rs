//! The local search over one term: its sets of symbols, its length and its tally.

use autex_automata::scorecard::{Tally, Term};
use autex_automata::{Symbol, SymbolSet};

use super::ScorecardConfig;
use super::score_test::{ScoreTest, Sums, add};

/// A term without points.
#[derive(Clone)]
pub(super) struct Draft {
    pub(super) term: Term,
    /// The nats that it would gain, less its cost.
    pub(super) worth: f64,
}

impl Draft {
    /// Becomes `other` if that is better, and says whether it was.
    fn improve(&mut self, other: Self) -> bool {
        let is_better = other.worth > self.worth && other.term != self.term;
        if is_better {
            *self = other;
        }
        is_better
    }
}

/// An end of a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Front,
    Back,
}

pub(super) struct Shaper<'t> {
    pub(super) test: &'t ScoreTest,
    longest_pattern: usize,
    /// What a set of each size costs.
    set_costs: Vec<f64>,
    /// What any term costs.
    term_cost: f64,
}

impl<'t> Shaper<'t> {
    pub(super) fn new(test: &'t ScoreTest, config: &ScorecardConfig) -> Self {
        /// About the nats of a term's tally and points.
        const TERM: f64 = 8.0;
        /// A fit without errors would otherwise take on terms for nothing.
        const LEAST_DISPERSION: f64 = 0.05;
        let rate = config.naming_cost * test.dispersion.max(LEAST_DISPERSION);

        // A set of k among n symbols takes the logarithm of n over k to name. It is read as its members
        // or as those that it lacks, and of a long list only the first are shown.
        const MOST_SHOWN: usize = 16;
        let symbols = test.symbols;
        let reading_rate = config.reading_cost * test.all_words as f64;
        let mut nats = 1.0;
        let mut set_costs = vec![rate * nats];
        for size in 1..=symbols {
            nats += ((symbols + 1 - size) as f64 / size as f64).ln();
            let shown = size.min(symbols + 1 - size).min(MOST_SHOWN);
            set_costs.push(rate * nats + reading_rate * shown as f64);
        }
        Self { test, longest_pattern: config.longest_pattern, set_costs, term_cost: rate * TERM }
    }

    /// The nats that `term` must gain to be worth its description.
    pub(super) fn cost(&self, term: &Term) -> f64 {
        let sets = term.pattern.iter().map(|set| self.set_costs[set.members().len()]);
        self.term_cost + sets.sum::<f64>()
    }

    pub(super) fn draft(&self, term: Term) -> Draft {
        let mut counts = Vec::new();
        self.test.text.scan(&term, None, |word, _| count(&mut counts, word));
        let mut sums = self.test.zero();
        for (word, matches) in counts {
            let times = times(term.tally, matches);
            self.test.change(&mut sums, word as usize, 0.0, times);
            self.test.shift(&mut sums.overlap, word as usize, times);
        }
        Draft { worth: sums.gain() - self.cost(&term), term }
    }

    /// Changes the sets, the length and the tally of `draft` while that makes it better.
    pub(super) fn polish(&self, mut draft: Draft) -> Draft {
        const MOST_ROUNDS: usize = 3;
        for _ in 0..MOST_ROUNDS {
            draft = self.reshape(draft);
            let term = draft.term.clone();
            let mut has_changed = false;
            for end in [End::Front, End::Back] {
                has_changed |= self.extend(&term, end).is_some_and(|longer| draft.improve(longer));
                if term.pattern.len() > 1 {
                    let mut shorter = term.clone();
                    shorter.pattern.remove(if end == End::Front {
                        0
                    } else {
                        term.pattern.len() - 1
                    });
                    has_changed |= draft.improve(self.draft(shorter));
                }
            }
            let least = if let Tally::AtLeast(least) = term.tally { least } else { 1 };
            let counted = [least - 1, least, least + 1].into_iter().filter(|&least| least > 0);
            let tallies =
                counted.map(Tally::AtLeast).chain([Tally::Each, Tally::AtStart, Tally::AtEnd]);
            for tally in tallies.filter(|&tally| tally != term.tally) {
                has_changed |= draft.improve(self.draft(Term { tally, ..term.clone() }));
            }
            if !has_changed {
                break;
            }
        }
        draft
    }

    /// Adds symbols to each set of `draft` and removes others, where that makes it better.
    pub(super) fn reshape(&self, mut draft: Draft) -> Draft {
        for place in 0..draft.term.pattern.len() {
            let matches = Matches::of(&draft.term, place, self.test);
            let mut choice = Choice::new(self, &draft.term, &matches);
            for &symbol in draft.term.pattern[place].members() {
                choice.toggle(symbol, false);
            }
            choice.settle(&matches.by_lean(self.test));
            draft.improve(choice.draft(place));
        }
        draft
    }

    /// `term` with the best set at a further place, if its pattern may grow.
    pub(super) fn extend(&self, term: &Term, end: End) -> Option<Draft> {
        let length = term.pattern.len();
        (length < self.longest_pattern).then(|| {
            let place = if end == End::Front { 0 } else { length };
            let mut longer = term.clone();
            longer.pattern.insert(place, SymbolSet::any(self.test.symbols));
            self.fill(longer, place)
        })
    }

    /// `term` with a new set at `place`: of the symbols that lean most to one side, or to the other.
    pub(super) fn fill(&self, term: Term, place: usize) -> Draft {
        let matches = Matches::of(&term, place, self.test);
        let rising = matches.by_lean(self.test);
        let falling = Vec::from_iter(rising.iter().rev().copied());
        let [low, high] = [&rising, &falling].map(|order| {
            // The best beginning of the order gets over symbols that pay only together.
            let mut choice = Choice::new(self, &term, &matches);
            let mut best = (f64::NEG_INFINITY, 0);
            for (count, &symbol) in (1..).zip(order) {
                choice.toggle(symbol, false);
                best = std::cmp::max_by((choice.worth, count), best, |a, b| a.0.total_cmp(&b.0));
            }
            (best.0, &order[..best.1])
        });
        let mut choice = Choice::new(self, &term, &matches);
        for &symbol in if low.0 > high.0 { low.1 } else { high.1 } {
            choice.toggle(symbol, false);
        }
        choice.settle(&rising);
        choice.draft(place)
    }
}

/// Counts a match in `word`, where `counts` has the matches of each word so far.
#[inline]
fn count(counts: &mut Vec<(u32, u32)>, word: u32) {
    match counts.last_mut() {
        Some((last, count)) if *last == word => *count += 1,
        _ => counts.push((word, 1)),
    }
}

/// How often so many `matches` earn the points.
#[inline]
fn times(tally: Tally, matches: u32) -> f32 {
    match tally {
        Tally::AtLeast(least) => f32::from(matches >= least),
        Tally::Each | Tally::AtStart | Tally::AtEnd => matches as f32,
    }
}

/// The matches that each symbol would complete at one place of a pattern.
struct Matches {
    /// For each symbol, the words that have any, with their number.
    words: Vec<Vec<(u32, u32)>>,
    /// Where each match counts, a row for each symbol with the overlap of its matches. Those of a set
    /// then add up.
    overlaps: Option<Vec<f32>>,
}

impl Matches {
    fn of(term: &Term, place: usize, test: &ScoreTest) -> Self {
        let mut words = vec![Vec::new(); test.symbols];
        test.text.scan(term, Some(place), |word, run| count(&mut words[run[place].index()], word));
        let overlaps = (!matches!(term.tally, Tally::AtLeast(_))).then(|| {
            let mut overlaps = vec![0.0; test.symbols * test.width];
            for (overlap, words) in overlaps.chunks_mut(test.width).zip(&words) {
                for &(word, count) in words {
                    test.shift(overlap, word as usize, count as f32);
                }
            }
            overlaps
        });
        Self { words, overlaps }
    }

    /// The symbols that have matches, by the weight that each would get alone.
    fn by_lean(&self, test: &ScoreTest) -> Vec<Symbol> {
        let lean = |words: &[(u32, u32)]| {
            let mut gradient = 0.0;
            let mut curvature = 1.0;
            for &(word, count) in words {
                gradient += test.gradients[word as usize] * count as f32;
                curvature += test.curvatures[word as usize] * (count as f32).powi(2);
            }
            gradient / curvature
        };
        let present =
            Symbol::all(self.words.len()).zip(&self.words).filter(|(_, words)| !words.is_empty());
        let mut leans = Vec::from_iter(present.map(|(symbol, words)| (lean(words), symbol)));
        leans.sort_by(|a, b| a.0.total_cmp(&b.0));
        leans.into_iter().map(|(_, symbol)| symbol).collect()
    }
}

/// The set at one place of a term, while symbols join it and leave it.
struct Choice<'c> {
    shaper: &'c Shaper<'c>,
    term: &'c Term,
    matches: &'c Matches,
    is_member: Vec<bool>,
    size: usize,
    /// For each word, how many matches it has.
    counts: Vec<u32>,
    sums: Sums,
    trial: Sums,
    /// The gain, less the cost of this set.
    worth: f64,
}

impl<'c> Choice<'c> {
    /// The empty set.
    fn new(shaper: &'c Shaper<'c>, term: &'c Term, matches: &'c Matches) -> Self {
        let test = shaper.test;
        Self {
            shaper,
            term,
            matches,
            is_member: vec![false; test.symbols],
            size: 0,
            counts: vec![0; test.gradients.len()],
            sums: test.zero(),
            trial: test.zero(),
            worth: f64::NEG_INFINITY,
        }
    }

    /// Adds or removes `symbol`, and says whether it did. It may do so `only_if_better`.
    fn toggle(&mut self, symbol: Symbol, only_if_better: bool) -> bool {
        let words = &self.matches.words[symbol.index()];
        let joins = !self.is_member[symbol.index()];
        let changed = |old: u32, count: u32| if joins { old + count } else { old - count };
        let test = self.shaper.test;
        let tally = self.term.tally;
        self.trial.copy_from(&self.sums);
        for &(word, count) in words {
            let old = self.counts[word as usize];
            let [old, new] = [times(tally, old), times(tally, changed(old, count))];
            test.change(&mut self.trial, word as usize, old, new);
            if self.matches.overlaps.is_none() {
                test.shift(&mut self.trial.overlap, word as usize, new - old);
            }
        }
        if let Some(overlaps) = &self.matches.overlaps {
            let sign = if joins { 1.0 } else { -1.0 };
            add(&mut self.trial.overlap, sign, &overlaps[symbol.index() * test.width..]);
        }
        let size = if joins { self.size + 1 } else { self.size - 1 };
        let worth = self.trial.gain() - self.shaper.set_costs[size];
        if only_if_better && (worth <= self.worth || size == 0) {
            return false;
        }

        for &(word, count) in words {
            self.counts[word as usize] = changed(self.counts[word as usize], count);
        }
        std::mem::swap(&mut self.sums, &mut self.trial);
        self.is_member[symbol.index()] = joins;
        self.size = size;
        self.worth = worth;
        true
    }

    /// Tries each of the `present` symbols, and then the others, which only change the set's cost.
    fn settle(&mut self, present: &[Symbol]) {
        const MOST_PASSES: usize = 2;
        for _ in 0..MOST_PASSES {
            if present.iter().filter(|&&symbol| self.toggle(symbol, true)).count() == 0 {
                break;
            }
        }
        for symbol in Symbol::all(self.is_member.len()) {
            if self.matches.words[symbol.index()].is_empty() {
                self.toggle(symbol, true);
            }
        }
    }

    fn draft(&self, place: usize) -> Draft {
        let symbols = self.is_member.len();
        let members = Symbol::all(symbols).filter(|symbol| self.is_member[symbol.index()]);
        let mut term = self.term.clone();
        term.pattern[place] = SymbolSet::new(symbols, members);
        Draft { worth: self.sums.gain() - self.shaper.cost(&term), term }
    }
}

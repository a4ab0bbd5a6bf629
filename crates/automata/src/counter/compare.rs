//! Whether two automata agree. With two counters that is undecidable, so a search has a limit.

use std::hash::Hash;

use rustc_hash::FxHashSet;

use super::{Configuration, CounterAutomaton, Signs};
use crate::spa::{Run, Runner, Spa};
use crate::{Class, State, Symbol, TableError, Word};

/// A search takes at most this many steps from one pair of configurations to the next.
const MOST_STEPS: usize = 1 << 22;
/// A stack takes room for each of its levels, so fewer steps are taken with one.
const MOST_STEPS_WITH_A_STACK: usize = 1 << 19;
const LONGEST_WORD: usize = 1000;

/// What a comparison found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Comparison<D = Word> {
    /// The two agree on every word.
    Equal,
    /// No difference was found, but there may be one.
    Undecided {
        /// They agree on every word of at most this length. Longer ones were not tried.
        up_to_length: usize,
    },
    /// They differ on this word, and on no shorter one.
    Different(D),
}

impl CounterAutomaton {
    /// Compares the classes that the two give, on all words if that can be decided and otherwise on
    /// all that are short enough.
    ///
    /// # Errors
    /// If their alphabets differ in size.
    pub fn compare(&self, other: &Self) -> Result<Comparison, TableError> {
        self.check_symbols(other.symbols)?;
        let (left, right) = (Stepper::new(self), Stepper::new(other));
        if count_alike(&left, &right) {
            return Ok(Comparison::Equal);
        }
        let pairs = self.representatives().into_iter().zip(other.representatives());
        let mut seen = FxHashSet::default();
        let distinct = Symbol::all(self.symbols).zip(pairs).filter(|&(_, pair)| seen.insert(pair));
        Ok(breadth_first(
            (&distinct.map(|(symbol, _)| symbol).collect::<Word>(), MOST_STEPS),
            (self.start(), other.start()),
            |(ours, theirs), symbol| (left.next(ours, symbol), right.next(theirs, symbol)),
            |(ours, theirs)| self.class(ours) == other.class(theirs),
        ))
    }

    /// As [`compare`](Self::compare), with the language of `system`.
    ///
    /// # Errors
    /// If their alphabets differ in size, or the system's shortest words are over its limit.
    pub fn compare_with_spa(&self, system: &Spa) -> Result<Comparison, TableError> {
        self.check_symbols(system.signature().symbols())?;
        let left = Stepper::new(self);
        let right = Runner::new(system).map_err(|error| TableError(error.to_string()))?;
        Ok(breadth_first(
            (&Symbol::all(self.symbols).collect::<Word>(), MOST_STEPS_WITH_A_STACK),
            (self.start(), right.start()),
            |(ours, theirs): &(_, Run), symbol| {
                (left.next(ours, symbol), right.next(theirs, symbol))
            },
            |(ours, theirs)| self.class(ours) == Class::from(right.accepts(theirs)),
        ))
    }

    fn check_symbols(&self, theirs: usize) -> Result<(), TableError> {
        match self.symbols {
            ours if ours == theirs => Ok(()),
            ours => Err(TableError(format!(
                "one automaton reads {ours} symbols and the other {theirs}"
            ))),
        }
    }
}

/// Steps an automaton, and forgets the counts in a sink.
struct Stepper<'a> {
    automaton: &'a CounterAutomaton,
    sinks: Vec<bool>,
}

impl<'a> Stepper<'a> {
    fn new(automaton: &'a CounterAutomaton) -> Self {
        Self { automaton, sinks: automaton.sinks() }
    }

    fn next(&self, from: &Configuration, symbol: Symbol) -> Configuration {
        let to = self.automaton.next(from, symbol);
        if self.sinks[to.state.index()] { Configuration { counts: [0; _], ..to } } else { to }
    }
}

/// Whether the two always hold the same counts and give the same class, whatever signs those have.
fn count_alike(left: &Stepper<'_>, right: &Stepper<'_>) -> bool {
    let (ours, theirs) = (left.automaton, right.automaton);
    let start = (State::START, State::START, ours.start().signs());
    let (mut seen, mut open) = (FxHashSet::from_iter([start]), vec![start]);
    while let Some((p, q, signs)) = open.pop() {
        if ours.initial != theirs.initial
            || ours.output(p, signs) != theirs.output(q, signs)
            || seen.len() * ours.symbols > MOST_STEPS
        {
            return false;
        }
        for symbol in Symbol::all(ours.symbols) {
            let (a, b) = (ours.transition(p, symbol, signs), theirs.transition(q, symbol, signs));
            if a.add != b.add && !(left.sinks[a.target.index()] && right.sinks[b.target.index()]) {
                return false;
            }
            let possible = signs.after(a.add);
            let next = Signs::all(ours.counters()).filter(|&signs| possible.holds(signs));
            open.extend(next.map(|it| (a.target, b.target, it)).filter(|&it| seen.insert(it)));
        }
    }
    true
}

fn breadth_first<S: Clone + Eq + Hash>(
    (symbols, most_steps): (&[Symbol], usize),
    start: S,
    next: impl Fn(&S, Symbol) -> S,
    agree: impl Fn(&S) -> bool,
) -> Comparison {
    let mut seen = FxHashSet::from_iter([start.clone()]);
    // For each pair but the first, the position of the one before it and the symbol between them.
    let mut arrivals: Vec<Option<(usize, Symbol)>> = vec![None];
    let (mut level, mut length) = (vec![(0, start)], 0);
    while !level.is_empty() {
        if let Some(&(at, _)) = level.iter().find(|(_, pair)| !agree(pair)) {
            let path = std::iter::successors(arrivals[at], |&(before, _)| arrivals[before]);
            let mut word: Word = path.map(|(_, symbol)| symbol).collect();
            word.reverse();
            return Comparison::Different(word);
        }
        if length == LONGEST_WORD || arrivals.len() * symbols.len() > most_steps {
            return Comparison::Undecided { up_to_length: length };
        }
        for (at, pair) in std::mem::take(&mut level) {
            for &symbol in symbols {
                let after = next(&pair, symbol);
                if seen.insert(after.clone()) {
                    level.push((arrivals.len(), after));
                    arrivals.push(Some((at, symbol)));
                }
            }
        }
        length += 1;
    }
    Comparison::Equal
}

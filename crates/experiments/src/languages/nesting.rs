//! Languages of brackets, and how deep a DFA follows them.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use autex_automata::spa::{Signature, Spa};
use autex_automata::{Dfa, State, Symbol, Words};

/// The well-matched words over some pairs of brackets, as far as they have a regular form.
#[derive(Clone, Debug)]
pub struct Nesting {
    matched: Spa,
    form: Dfa,
}

/// The closing brackets that are due, or nothing after a wrong one.
type Stack = Option<Vec<Symbol>>;

impl Nesting {
    /// The alphabet starts with `pairs` pairs of an opening and a closing bracket.
    pub(super) fn of_first_pairs(symbols: usize, pairs: usize) -> Result<Self> {
        let pairs: Vec<_> =
            (0..pairs).map(|pair| (Symbol::new(2 * pair), Symbol::new(2 * pair + 1))).collect();
        let matched = Spa::well_matched(Signature::bracketed(symbols, &pairs)?);
        Ok(Self { matched, form: Dfa::constant(symbols, true) })
    }

    /// aⁿbⁿ: one pair, and no opening after a closing.
    pub(super) fn single_nest() -> Result<Self> {
        let ascend = |last: &Option<Symbol>, next| last.filter(|&last| last <= next).map(|_| next);
        let form = Dfa::explore(2, Some(Symbol(0)), ascend, Option::is_some);
        Ok(Self { form, ..Self::of_first_pairs(2, 1)? })
    }

    pub(super) fn accepts(&self, word: &[Symbol]) -> bool {
        self.form.accepts(word) && self.matched.accepts(word)
    }

    /// The most brackets that are open at once in `word`.
    pub fn depth(&self, word: &[Symbol]) -> usize {
        self.matched.signature().depth(word)
    }

    pub(super) fn matched_words(&self, count: usize, longest: usize, seed: u64) -> Result<Words> {
        Ok(self.matched.random_words(count, longest, seed)?)
    }

    /// The greatest depth up to which `dfa` is right on every word, whatever its length. The empty
    /// word is left out, since a language model need not have seen it.
    pub fn right_to_depth(&self, dfa: &Dfa) -> usize {
        // Shallowest first. A finite automaton is wrong at some depth, so the search ends there.
        let start = (State::START, State::START, Some(Vec::new()));
        let (mut open, mut seen) = (BTreeSet::from([(0, start)]), HashSet::new());
        let mut is_empty_word = true;
        while let Some((depth, place)) = open.pop_first() {
            if !is_empty_word && !seen.insert(place.clone()) {
                continue;
            }
            let (state, form, stack) = place;
            let is_member = self.form.output(form) && stack.as_ref().is_some_and(Vec::is_empty);
            if !std::mem::take(&mut is_empty_word) && dfa.output(state) != is_member {
                return usize::saturating_sub(depth, 1);
            }
            for symbol in Symbol::all(dfa.symbols()) {
                let stack = self.step(stack.clone(), symbol);
                let depth = depth.max(stack.as_ref().map_or(0, Vec::len));
                open.insert((
                    depth,
                    (dfa.next(state, symbol), self.form.next(form, symbol), stack),
                ));
            }
        }
        0
    }

    /// The greatest depth up to which `dfa` accepts a plain nest, such as `((()))`, of some pair.
    pub fn deepest_nest(&self, dfa: &Dfa) -> usize {
        let deepest = |(open, close)| {
            let nest = |depth| [vec![open; depth], vec![close; depth]].concat();
            (1..=dfa.states()).take_while(|&depth| dfa.accepts(&nest(depth))).count()
        };
        self.matched.signature().pairs().map(deepest).max().unwrap_or(0)
    }

    fn step(&self, stack: Stack, symbol: Symbol) -> Stack {
        let mut stack = stack?;
        for (open, close) in self.matched.signature().pairs() {
            if symbol == open {
                stack.push(close);
            } else if symbol == close {
                stack.pop().filter(|&due| due == close)?;
            }
        }
        Some(stack)
    }
}

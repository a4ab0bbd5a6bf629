//! Shortest words: to each state, and between two states or machines that differ.

use super::{Label, Moore, State, TableError};
use crate::{Symbol, Word};

impl<O: Label> Moore<O> {
    /// A shortest word on which the two machines differ, or `None` if they are equivalent.
    ///
    /// ```
    /// use autex_automata::{Dfa, Symbol};
    ///
    /// let short = Dfa::explore(1, 0, |length, _| (length + 1).min(2), |&length| length < 2);
    /// assert_eq!(short.difference(&Dfa::constant(1, true))?, Some(vec![Symbol(0); 2]));
    /// # Ok::<(), autex_automata::TableError>(())
    /// ```
    pub fn difference(&self, other: &Self) -> Result<Option<Word>, TableError> {
        self.check_same_symbols(other)?;
        Ok(separate((self, State::START), (other, State::START)))
    }

    /// A shortest suffix that gives different outputs from `left` and `right`, if there is one.
    pub fn separating_suffix(&self, left: State, right: State) -> Option<Word> {
        separate((self, left), (self, right))
    }

    /// For each state, a shortest word that leads to it, if any does.
    pub fn access_sequences(&self) -> Vec<Option<Word>> {
        let mut words = vec![None; self.states()];
        words[State::START.index()] = Some(Word::new());
        let mut queue = std::collections::VecDeque::from([(State::START, Word::new())]);
        while let Some((state, word)) = queue.pop_front() {
            for (symbol, &target) in Symbol::all(self.symbols).zip(self.successors(state)) {
                if words[target.index()].is_none() {
                    let longer = [&word[..], &[symbol]].concat();
                    words[target.index()] = Some(longer.clone());
                    queue.push_back((target, longer));
                }
            }
        }
        words
    }

    /// For each state, the length of a shortest word from it to a state that is a `goal`.
    pub fn distances_to(&self, goal: impl Fn(State) -> bool) -> Vec<Option<usize>> {
        let mut sources = vec![Vec::new(); self.states()];
        for state in State::all(self.states()) {
            self.successors(state).iter().for_each(|target| sources[target.index()].push(state));
        }
        let mut distances = vec![None; self.states()];
        let mut frontier: Vec<State> = State::all(self.states()).filter(|&s| goal(s)).collect();
        let mut distance = 0;
        while !frontier.is_empty() {
            frontier.retain(|state| {
                let is_new = distances[state.index()].is_none();
                distances[state.index()].get_or_insert(distance);
                is_new
            });
            frontier = frontier.iter().flat_map(|state| &sources[state.index()]).copied().collect();
            distance += 1;
        }
        distances
    }
}

/// Hopcroft and Karp's near-linear test. Breadth first, its first witness is a shortest one.
fn separate<O: Label>(
    (left, left_start): (&Moore<O>, State),
    (right, right_start): (&Moore<O>, State),
) -> Option<Word> {
    if left.output(left_start) != right.output(right_start) {
        return Some(Word::new());
    }
    let mut merged = UnionFind::new(left.states() + right.states());
    let mut merge = |p: State, q: State| merged.union(p.index(), left.states() + q.index());
    merge(left_start, right_start);
    // Each pair, with the position of the pair before it and the symbol between them.
    let mut pairs = vec![(left_start, right_start, None)];
    let mut at = 0;
    while let Some(&(p, q, _)) = pairs.get(at) {
        for (index, (&p, &q)) in left.successors(p).iter().zip(right.successors(q)).enumerate() {
            let arrival = Some((at, Symbol::new(index)));
            if left.output(p) != right.output(q) {
                let path = std::iter::successors(arrival, |&(before, _)| pairs[before].2);
                let mut witness: Word = path.map(|(_, symbol)| symbol).collect();
                witness.reverse();
                return Some(witness);
            }
            if merge(p, q) {
                pairs.push((p, q, arrival));
            }
        }
        at += 1;
    }
    None
}

struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    fn new(size: usize) -> Self {
        Self { parents: (0..size as u32).collect() }
    }

    fn root(&mut self, mut item: usize) -> usize {
        while self.parents[item] as usize != item {
            self.parents[item] = self.parents[self.parents[item] as usize];
            item = self.parents[item] as usize;
        }
        item
    }

    /// Whether the two were in different sets.
    fn union(&mut self, left: usize, right: usize) -> bool {
        let (left, right) = (self.root(left), self.root(right));
        self.parents[left] = right as u32;
        left != right
    }
}

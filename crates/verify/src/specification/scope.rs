//! The words on which a violation would count, and a way to steer any word among them.

use autex_automata::{Dfa, State, Symbol, Word};

/// The words that are worth asking about.
#[derive(Clone)]
pub(crate) struct Scope {
    pub(crate) words: Dfa,
    /// For each state, how many symbols it takes to reach such a word.
    distances: Vec<Option<usize>>,
}

impl Scope {
    pub(super) fn new(words: &Dfa) -> Self {
        let words = words.minimise();
        let distances = words.distances_to(|state| words.output(state));
        Self { words, distances }
    }

    /// The length of its shortest word but the empty one, if it has another.
    pub(crate) fn shortest(&self) -> Option<usize> {
        let firsts = self.words.successors(State::START).iter();
        firsts.filter_map(|first| self.distances[first.index()]).min().map(|rest| rest + 1)
    }

    /// How many more symbols `prefix` needs to be a word of the scope.
    pub(crate) fn distance_after(&self, prefix: &[Symbol]) -> usize {
        self.distance(self.words.walk(State::START, prefix))
    }

    /// A word of the scope that is much like `word`, and has at most `max_length` symbols if any
    /// has. Symbols that lead astray are replaced, and what is missing is appended.
    pub(crate) fn steer(&self, word: &[Symbol], max_length: usize) -> Word {
        let mut steered = Word::new();
        let mut state = State::START;
        while steered.len() < word.len() || !self.words.output(state) {
            let at = steered.len();
            let mut room = max_length.saturating_sub(at);
            if at >= word.len() {
                // Past the word's end, each symbol must bring the scope nearer.
                room = room.min(self.distance(state));
            }
            // The word is reused from its start, so that the endings vary as the words do.
            let wanted = word.get(at % word.len().max(1)).copied().unwrap_or(Symbol(0));
            let Some(symbol) = self.first_that_fits(state, wanted, room) else { break };
            state = self.words.next(state, symbol);
            steered.push(symbol);
        }
        steered
    }

    /// `wanted` or else the next symbol in the alphabet that leads to the scope within `room` symbols.
    fn first_that_fits(&self, state: State, wanted: Symbol, room: usize) -> Option<Symbol> {
        let symbols = self.words.symbols();
        let mut choices =
            (0..symbols).map(|offset| Symbol::new((wanted.index() + offset) % symbols));
        choices.find(|&symbol| self.distance(self.words.next(state, symbol)) < room)
    }

    fn distance(&self, state: State) -> usize {
        self.distances[state.index()].unwrap_or(usize::MAX)
    }
}

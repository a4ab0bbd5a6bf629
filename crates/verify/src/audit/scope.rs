//! Which violations count.

use autex_automata::{Class, Dfa, State, Symbol, Word};

/// One of the two ways in which an acceptor can be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// It accepts a word that it should reject.
    FalseAccept,
    /// It rejects a word that it should accept.
    FalseReject,
}

impl Mistake {
    /// Both.
    pub const ALL: &[Self] = &[Self::FalseAccept, Self::FalseReject];

    /// `false-accept` or `false-reject`.
    pub fn name(self) -> &'static str {
        match self {
            Self::FalseAccept => "false-accept",
            Self::FalseReject => "false-reject",
        }
    }

    /// The class of the words on which it can happen.
    pub(super) fn right_class(self) -> Class {
        Class::from(self == Self::FalseReject)
    }
}

/// The words that are worth asking about.
pub(super) struct Scope {
    pub(super) words: Dfa,
    /// For each state, how many symbols it takes to reach such a word.
    distances: Vec<Option<usize>>,
}

impl Scope {
    pub(super) fn new(words: &Dfa) -> Self {
        let words = words.minimise();
        Self { distances: words.distances_to(|state| words.output(state)), words }
    }

    /// Whether it has no word but perhaps the empty one.
    pub(super) fn is_empty(&self) -> bool {
        self.words.successors(State::START).iter().all(|it| self.distances[it.index()].is_none())
    }

    /// A word of the scope that is much like `word`, and at most `longest` if any is: symbols that
    /// lead astray are replaced, and what is missing is appended.
    pub(super) fn steer(&self, word: &[Symbol], longest: usize) -> Word {
        let (symbols, mut state, mut steered) = (self.words.symbols(), State::START, Word::new());
        let distance = |state: State| self.distances[state.index()].unwrap_or(usize::MAX);
        while steered.len() < word.len() || !self.words.output(state) {
            let (wanted, room) = match word.get(steered.len()) {
                Some(&wanted) => (wanted, longest.saturating_sub(steered.len())),
                None => {
                    let earlier = word.get(steered.len() % word.len().max(1));
                    let room = distance(state).min(longest.saturating_sub(steered.len()));
                    (earlier.copied().unwrap_or(Symbol(0)), room)
                }
            };
            let mut choices = (0..symbols).map(|it| Symbol::new((wanted.index() + it) % symbols));
            let Some(symbol) = choices.find(|&it| distance(self.words.next(state, it)) < room)
            else {
                break;
            };
            state = self.words.next(state, symbol);
            steered.push(symbol);
        }
        steered
    }
}

//! The edits between two words.

use autex_automata::{Alphabet, Symbol, Word};

/// A change of one symbol. Positions count from 0 in the original word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The position of the symbol that goes, or before which one comes.
    pub at: usize,
    /// The symbol that goes, unless this inserts.
    pub old: Option<Symbol>,
    /// The symbol that comes, unless this deletes.
    pub new: Option<Symbol>,
}

impl Edit {
    /// Such as `replace "a" by "b" at 3`.
    pub fn describe(self, alphabet: &Alphabet) -> String {
        let [old, new] = [self.old, self.new].map(|it| it.map(|symbol| alphabet.name(symbol)));
        match (old, new.unwrap_or_default()) {
            (None, new) => format!("insert {new:?} at {}", self.at),
            (Some(old), _) if self.new.is_none() => format!("delete {old:?} at {}", self.at),
            (Some(old), new) => format!("replace {old:?} by {new:?} at {}", self.at),
        }
    }

    pub(super) fn applied(self, word: &[Symbol]) -> Word {
        let rest = &word[self.at + usize::from(self.old.is_some())..];
        [&word[..self.at], self.new.as_slice(), rest].concat()
    }

    /// How many edits [`numbered`](Self::numbered) has for a word.
    pub(super) fn count(word: &[Symbol], symbols: usize) -> usize {
        word.len() * symbols + (word.len() + 1) * symbols
    }

    /// Replacements come first, where that of a symbol by itself stands for its deletion.
    pub(super) fn numbered(number: usize, word: &[Symbol], symbols: usize) -> Self {
        let (at, symbol) = (number / symbols, Symbol::new(number % symbols));
        match word.get(at) {
            Some(&old) => Self { at, old: Some(old), new: Some(symbol).filter(|&new| new != old) },
            None => Self { at: at - word.len(), old: None, new: Some(symbol) },
        }
    }
}

/// The fewest edits that make `to` of `from`, from left to right (Wagner and Fischer).
pub(super) fn between(from: &[Symbol], to: &[Symbol]) -> Vec<Edit> {
    let width = to.len() + 1;
    let mut costs = vec![0_u16; (from.len() + 1) * width];
    let diagonal = |costs: &[u16], i: usize, j: usize| {
        costs[(i - 1) * width + j - 1] + u16::from(from[i - 1] != to[j - 1])
    };
    for (i, j) in (0..=from.len()).flat_map(|i| (0..width).map(move |j| (i, j))) {
        costs[i * width + j] = match i.min(j) {
            0 => (i + j) as u16,
            _ => diagonal(&costs, i, j)
                .min(costs[(i - 1) * width + j] + 1)
                .min(costs[i * width + j - 1] + 1),
        };
    }
    let (mut i, mut j, mut edits) = (from.len(), to.len(), Vec::new());
    while i + j > 0 {
        let cost = costs[i * width + j];
        let is_diagonal = i.min(j) > 0 && cost == diagonal(&costs, i, j);
        let deletes = is_diagonal || (i > 0 && cost == costs[(i - 1) * width + j] + 1);
        let inserts = is_diagonal || !deletes;
        (i, j) = (i - usize::from(deletes), j - usize::from(inserts));
        let (old, new) = (deletes.then(|| from[i]), inserts.then(|| to[j]));
        edits.extend((old != new).then_some(Edit { at: i, old, new }));
    }
    edits.reverse();
    edits
}

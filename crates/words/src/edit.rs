//! The edits of one symbol, and the fewest of them between two words.

use autex_automata::{Alphabet, Symbol, Word};

/// A change of one symbol. Positions count from 0 in the original word.
///
/// ```
/// use autex_words::Edit;
///
/// let alphabet: autex_words::automata::Alphabet = "abc".parse()?;
/// let edits = Edit::between(&alphabet.parse("abc")?, &alphabet.parse("ac")?);
/// assert_eq!(edits[0].describe(&alphabet), r#"delete "b" at 1"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
        let name = |symbol: Option<Symbol>| symbol.map_or("", |symbol| alphabet.name(symbol));
        match (self.old, self.new) {
            (None, new) => format!("insert {:?} at {}", name(new), self.at),
            (old, None) => format!("delete {:?} at {}", name(old), self.at),
            (old, new) => format!("replace {:?} by {:?} at {}", name(old), name(new), self.at),
        }
    }

    /// `word` after this edit. A position beyond the word stands for its end.
    pub fn applied(self, word: &[Symbol]) -> Word {
        let (before, after) = word.split_at(self.at.min(word.len()));
        let after = after.get(usize::from(self.old.is_some())..).unwrap_or_default();
        [before, self.new.as_slice(), after].concat()
    }

    /// How many edits [`numbered`](Self::numbered) has for `word`, over an alphabet of `symbols`.
    pub fn count(word: &[Symbol], symbols: usize) -> usize {
        (2 * word.len() + 1) * symbols
    }

    /// One of the edits of `word`. Replacements come first, where that of a symbol by itself stands
    /// for its deletion. Insertions follow.
    pub fn numbered(number: usize, word: &[Symbol], symbols: usize) -> Self {
        let at = number / symbols.max(1);
        let symbol = Symbol::new(number % symbols.max(1));
        match word.get(at) {
            Some(&old) => Self { at, old: Some(old), new: Some(symbol).filter(|&new| new != old) },
            None => Self { at: at - word.len(), old: None, new: Some(symbol) },
        }
    }

    /// The fewest edits that make `to` of `from`, from left to right (Wagner and Fischer). Time and
    /// memory grow with the product of the two lengths.
    pub fn between(from: &[Symbol], to: &[Symbol]) -> Vec<Self> {
        // The entry (i, j) is the distance between the first i symbols and the first j.
        let width = to.len() + 1;
        let mut costs = vec![0_u32; (from.len() + 1) * width];
        let by_replacing = |costs: &[u32], i: usize, j: usize| {
            costs[(i - 1) * width + j - 1] + u32::from(from[i - 1] != to[j - 1])
        };
        for i in 0..=from.len() {
            for j in 0..width {
                costs[i * width + j] = if i == 0 || j == 0 {
                    (i + j) as u32
                } else {
                    let by_deleting = costs[(i - 1) * width + j] + 1;
                    let by_inserting = costs[i * width + j - 1] + 1;
                    by_replacing(&costs, i, j).min(by_deleting).min(by_inserting)
                };
            }
        }

        // The way back from the last entry gives the edits in reverse.
        let mut i = from.len();
        let mut j = to.len();
        let mut edits = Vec::new();
        while i + j > 0 {
            let cost = costs[i * width + j];
            let replaces = i > 0 && j > 0 && cost == by_replacing(&costs, i, j);
            let deletes = replaces || (i > 0 && cost == costs[(i - 1) * width + j] + 1);
            let inserts = replaces || !deletes;
            i -= usize::from(deletes);
            j -= usize::from(inserts);
            let old = deletes.then(|| from[i]);
            let new = inserts.then(|| to[j]);
            if old != new {
                edits.push(Self { at: i, old, new });
            }
        }
        edits.reverse();
        edits
    }
}

//! Words like other words.

use autex_automata::{Symbol, Word, Words};
use rustc_hash::FxHashMap;

use super::Sampler;

/// The most symbols that two words must share where they are spliced.
const LONGEST_CONTEXT: usize = 4;

impl Sampler {
    /// Some of `words`, each after a few edits: a symbol changed, added, dropped or moved, a
    /// stretch doubled, or part of another word put in.
    pub fn mutations(&mut self, words: &Words, count: usize) -> Words {
        let mut mutations = Words::new();
        for _ in 0..count {
            let Some(mut word) = self.pick(words).map(<[Symbol]>::to_vec) else { break };
            for _ in 0..=self.geometric(1) {
                self.edit(&mut word, words);
            }
            mutations.push(&word);
        }
        mutations
    }

    /// New words with the habits of `words`: each follows one of them, and now and then goes on in
    /// another from a place where the two have just read the same symbols.
    pub fn splices(&mut self, words: &Words, count: usize) -> Words {
        let mut sequels: FxHashMap<&[Symbol], Vec<&[Symbol]>> = FxHashMap::default();
        for word in words.iter() {
            for end in 1..=word.len() {
                for start in end.saturating_sub(LONGEST_CONTEXT)..end {
                    sequels.entry(&word[start..end]).or_default().push(&word[end..]);
                }
            }
        }
        let longest = words.iter().map(<[Symbol]>::len).max().unwrap_or(0);
        let mut splices = Words::new();
        for _ in 0..count {
            let Some(mut rest) = self.pick(words) else { break };
            let (mut word, stride) = (Word::new(), rest.len() / 3 + 2);
            let context = self.among(1..=LONGEST_CONTEXT);
            while let [symbol, after @ ..] = rest {
                word.push(*symbol);
                rest = after;
                if word.len() < longest && self.one_in(stride) {
                    let shared = &word[word.len().saturating_sub(context)..];
                    rest = sequels.get(shared).map_or(rest, |all| all[self.below(all.len())]);
                }
            }
            splices.push(&word);
        }
        splices
    }

    fn edit(&mut self, word: &mut Word, words: &Words) {
        if self.symbols == 0 {
            return;
        }
        let other = self.pick(words).unwrap_or_default();
        let borrowed = other.get(self.below(other.len())).copied().filter(|_| self.one_in(2));
        let symbol = borrowed.unwrap_or_else(|| self.symbol());
        let (at, gap) = (self.below(word.len()), self.among(0..=word.len()));
        match self.below(12) {
            _ if word.is_empty() => word.push(symbol),
            0..3 => word[at] = symbol,
            3..6 => word.insert(gap, symbol),
            6..8 => drop(word.remove(at)),
            8 => {
                let moved = word.remove(at);
                word.insert(gap.min(word.len()), moved);
            }
            9 => {
                let stretch = word[at..].iter().take(self.among(1..=4)).copied().collect::<Word>();
                word.splice(at..at, stretch);
            }
            10 => drop(word.splice(gap..gap, other.iter().copied())),
            _ => drop(word.splice(gap.., other[self.among(0..=other.len())..].iter().copied())),
        }
    }
}

//! Shortest words: all of them in order, or one that leads to a goal.

use autex_automata::{Label, Moore, State, Symbol, Word, Words};

/// Every word over `symbols`, by length and then in the alphabet's order. The empty word is first.
///
/// ```
/// use autex_words::{Symbol, all_words};
///
/// assert_eq!(all_words(2).nth(4), Some(vec![Symbol(0), Symbol(1)]));
/// ```
pub fn all_words(symbols: usize) -> impl Iterator<Item = Word> + Clone {
    let successor = move |word: &Word| {
        let mut next = vec![Symbol(0); word.len()];
        match word.iter().rposition(|symbol| symbol.index() + 1 < symbols) {
            Some(at) => {
                next[..at].copy_from_slice(&word[..at]);
                next[at] = Symbol(word[at].0 + 1);
            }
            None => next.push(Symbol(0)),
        }
        (symbols > 0).then_some(next)
    };
    std::iter::successors(Some(Word::new()), successor)
}

/// All words up to the greatest length at which they number at most `count`, within `max_length`.
/// The empty word and the single symbols are always among them.
///
/// ```
/// assert_eq!(autex_words::shortest_words(2, 10, 20).len(), 1 + 2 + 4);
/// ```
pub fn shortest_words(symbols: usize, count: usize, max_length: usize) -> Words {
    let mut total = 1 + symbols;
    let mut of_last_length = symbols;
    for _ in 1..max_length {
        of_last_length = of_last_length.saturating_mul(symbols);
        if total.saturating_add(of_last_length) > count {
            break;
        }
        total += of_last_length;
    }
    all_words(symbols).take(total).collect()
}

/// How many words have 1 to `max_length` symbols, if those are at most `limit`.
///
/// ```
/// assert_eq!(autex_words::count_words(2, 3, 100), Some(2 + 4 + 8));
/// assert_eq!(autex_words::count_words(2, 300, 100), None);
/// ```
pub fn count_words(symbols: usize, max_length: usize, limit: usize) -> Option<usize> {
    let longer = |count: usize, _| (count + 1).checked_mul(symbols).filter(|&all| all <= limit);
    (0..max_length).try_fold(0, longer)
}

/// A shortest word from `state` to a goal, where `distances` are those of
/// [`Moore::distances_to`]. It is empty if no goal can be reached.
pub fn completion<O: Label>(
    machine: &Moore<O>,
    mut state: State,
    distances: &[Option<usize>],
) -> Word {
    let mut word = Word::new();
    while let Some(distance @ 1..) = distances[state.index()] {
        let is_nearer = |target: &State| distances[target.index()] == Some(distance - 1);
        let Some(at) = machine.successors(state).iter().position(is_nearer) else { break };
        word.push(Symbol::new(at));
        state = machine.successors(state)[at];
    }
    word
}

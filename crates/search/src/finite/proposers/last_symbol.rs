//! Machines with a state for each last symbol. Over a large alphabet, exact learning takes long to
//! get as far as they do.

use autex_automata::{BlackBox, Class, ModelError, Moore, State, Symbol, Word, Words};
use autex_learners::Stop;

use crate::access::ModelAccess;
use crate::driver::Proposer;
use crate::finite::search::FiniteSearch;

/// How many words that end in a symbol vote on what may follow it.
const VOTERS: usize = 5;

/// The alphabets over which a state for each symbol is worth a try, and fits in memory.
const MANY_SYMBOLS: std::ops::RangeInclusive<usize> = 12..=1000;

/// Offers, once, the machines that know the pairs of symbols in the user's words of one class.
#[derive(Default)]
pub(super) struct LastSymbol {
    is_done: bool,
}

impl Proposer<FiniteSearch<'_, '_>> for LastSymbol {
    fn name(&self) -> &'static str {
        "the last symbol"
    }

    fn propose(&mut self, search: &mut FiniteSearch<'_, '_>) -> Result<Option<Stop>, Stop> {
        let FiniteSearch { job, source, front, .. } = search;
        let symbols = job.alphabet.len();
        if std::mem::replace(&mut self.is_done, true)
            || !MANY_SYMBOLS.contains(&symbols)
            || job.model.classes() != 2
            || job.model.is_language_model()
        {
            return Ok(None);
        }
        for class in [0, 1] {
            let own = || source.own_words(class);
            let mut machine = of_pairs(own(), symbols, [class, 1 - class]);
            if own().next().is_some() && front.offer_minimal(&machine) >= front.best().score {
                ask_for_pairs(&mut machine, own(), class, &mut job.model)?;
                front.offer_minimal(&machine);
            }
        }
        Ok(None)
    }
}

/// The machine that gives `inner` to a word if each of its pairs of symbols, and its first and its
/// last, occur so in `words`; and `outer` to any other.
fn of_pairs<'w>(
    words: impl Iterator<Item = &'w [Symbol]>,
    symbols: usize,
    [inner, outer]: [Class; 2],
) -> Moore {
    let mut machine = Moore::constant(symbols, outer);
    let dead = machine.add_state(outer);
    for _ in 0..symbols {
        machine.add_state(outer);
    }
    for state in State::all(machine.states()) {
        Symbol::all(symbols).for_each(|symbol| machine.set_transition(state, symbol, dead));
    }
    for word in words {
        let mut state = State::START;
        for &symbol in word {
            machine.set_transition(state, symbol, after(symbol));
            state = after(symbol);
        }
        machine.set_output(state, inner);
    }
    machine
}

/// Lets the model decide each transition of a machine [of pairs](of_pairs), since it knows pairs that
/// `words` lack. Beginnings of those are continued by every symbol, and then as that symbol is in
/// `words`: a model may take a few symbols to show that it has seen a wrong pair.
fn ask_for_pairs<'w>(
    machine: &mut Moore,
    words: impl Iterator<Item = &'w [Symbol]>,
    inner: Class,
    model: &mut ModelAccess<'_>,
) -> Result<(), ModelError> {
    let (symbols, limit) = (machine.symbols(), model.length_limit());
    let (mut heads, mut tails) = (vec![Vec::<Word>::new(); symbols], vec![Vec::new(); symbols]);
    // One cut for each word, so that the voters differ.
    for (word, number) in words.filter(|word| !word.is_empty()).zip(0..) {
        let (head, tail) = word.split_at(word.len() - number % word.len());
        let last = head[head.len() - 1].index();
        if heads[last].len() < VOTERS {
            heads[last].push(head.to_vec());
            tails[last].push(tail);
        }
    }
    let mut open: Vec<_> =
        Symbol::all(symbols).filter(|it| !heads[it.index()].is_empty()).collect();
    while let Some(last) = open.pop() {
        let voters = heads[last.index()].clone();
        let continued = |next: Symbol| {
            let tails =
                tails[next.index()].iter().copied().cycle().chain(std::iter::repeat(&[][..]));
            voters.iter().zip(tails).map(move |(head, tail)| [head, &[next][..], tail].concat())
        };
        let asked = Symbol::all(symbols).flat_map(continued).map(|mut word| {
            word.truncate(limit);
            word
        });
        let asked: Words = asked.collect();
        let classes = model.ask(|teacher| teacher.answer(&asked))?;
        for (next, votes) in Symbol::all(symbols).zip(classes.chunks(voters.len())) {
            if 2 * votes.iter().filter(|&&class| class == inner).count() <= votes.len() {
                continue;
            }
            machine.set_transition(after(last), next, after(next));
            if heads[next.index()].is_empty() {
                machine.set_output(after(next), inner);
                heads[next.index()] =
                    voters.iter().map(|head| [head, &[next][..]].concat()).collect();
                open.push(next);
            }
        }
    }
    Ok(())
}

/// The state after `symbol`. Those before it are the start, and the one after an unknown pair.
fn after(symbol: Symbol) -> State {
    State::new(2 + symbol.index())
}

#[cfg(test)]
mod tests {
    use autex_automata::Alphabet;

    use super::*;

    #[test]
    fn a_word_is_inner_if_all_its_pairs_are_known() -> Result<(), Box<dyn std::error::Error>> {
        let alphabet: Alphabet = "abc".parse()?;
        let known = [alphabet.parse("abc")?, alphabet.parse("abab")?];
        let machine = of_pairs(known.iter().map(Vec::as_slice), 3, [1, 0]);
        for (word, class) in [("ababc", 1), ("ab", 1), ("aba", 0), ("bc", 0), ("ac", 0)] {
            assert_eq!(machine.run(&alphabet.parse(word)?), class, "{word}");
        }
        Ok(())
    }
}

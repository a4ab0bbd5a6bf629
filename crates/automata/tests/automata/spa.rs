//! Systems of procedures against brute force over all short words.

use autex_automata::spa::{Procedure, Signature, Spa};
use autex_automata::{Alphabet, BlackBox, Dfa, State, Symbol, Word, Words};

use crate::{all_words, assert_refused};

pub(crate) const PALINDROMES: &str = include_str!("../../../../fixtures/systems/palindromes.json");
const EXPONENTIAL: &str = include_str!("../../../../fixtures/systems/exponential.json");

/// Both kinds of signature, over the symbols of `alphabet()`.
pub(crate) fn random(seed: u64) -> Spa {
    let [a, b, c, d] = [0, 1, 2, 3].map(Symbol);
    let signature = match seed % 3 {
        0 => Signature::instrumented(5, &[c, a], b),
        1 => Signature::bracketed(5, &[(a, b), (c, d)]),
        _ => Signature::bracketed(5, &[(a, b)]),
    };
    Spa::random(signature.unwrap(), 1 + seed as usize % 4, seed).unwrap()
}

pub(crate) fn alphabet() -> Alphabet {
    "()xyz".parse().unwrap()
}

/// The system in which each procedure accepts the listed words.
pub(crate) fn listing(alphabet: &Alphabet, signature: Signature, bodies: &[&[&str]]) -> Spa {
    let mut system = Spa::empty(signature.clone());
    for (procedure, bodies) in signature.procedures().zip(bodies) {
        let next = |read: &Option<String>, symbol| {
            let longer = read.clone()? + alphabet.name(symbol);
            bodies.iter().any(|body| body.starts_with(&longer)).then_some(longer)
        };
        let accepts =
            |read: &Option<String>| read.as_deref().is_some_and(|it| bodies.contains(&it));
        let dfa = Dfa::explore(alphabet.len(), Some(String::new()), next, accepts);
        system.set_procedure(procedure, dfa).unwrap();
    }
    system
}

#[test]
fn a_random_procedure_has_the_states_asked_for() {
    let system = Spa::random(random(0).signature().clone(), 7, 0).unwrap();
    assert_eq!(system.states(), 2 * 7);
}

#[test]
fn a_word_is_accepted_if_each_projection_is() {
    let words = Words::from_iter(all_words(5, 6));
    for mut system in (0..12).map(random) {
        let answers = system.answer(&words).unwrap();
        assert_eq!(answers.len(), words.len());
        for (word, answer) in words.iter().zip(answers) {
            let by_theorem = system.signature().invocations(word).is_some_and(|invocations| {
                invocations.iter().all(|i| system.procedure(i.procedure).accepts(&i.projection))
            });
            assert_eq!(answer, by_theorem);
        }
    }
}

#[test]
fn an_unfolding_accepts_the_words_up_to_its_depth() {
    for system in (0..12).map(random) {
        let own_call = usize::from(system.signature().brackets(Procedure::START).is_some());
        let dfa = system.unfold(2, 1000).unwrap();
        for word in all_words(5, 6) {
            let is_shallow = system.signature().depth(&word) <= 2 + own_call;
            assert_eq!(dfa.accepts(&word), is_shallow && system.accepts(&word));
        }
        assert!(system.unfold(50, 100).unwrap().states() <= 100);
        assert_eq!(system.unfold(2, dfa.states()).unwrap(), dfa);
    }
}

#[test]
fn prefixes_are_decided_as_words_are() {
    for system in (0..12).map(random) {
        for word in all_words(5, 6).iter().filter(|word| word.len() == 6) {
            let one_by_one = (1..=word.len()).map(|end| system.accepts(&word[..end]));
            assert!(system.accepts_prefixes(word).eq(one_by_one), "{word:?}");
        }
    }
}

#[test]
fn a_word_nested_a_million_deep_is_decided() {
    let (alphabet, system) = Spa::from_json(PALINDROMES).unwrap();
    let nest = |last| ["Fa".repeat(1_000_000), "FR".into(), "aR".repeat(999_999), last].concat();
    let word = alphabet.parse(&nest("aR".into())).unwrap();
    assert!(system.accepts(&word));
    assert_eq!(system.signature().invocations(&word).unwrap().len(), 1_000_001);
    assert!(!system.accepts(&alphabet.parse(&nest("bR".into())).unwrap()));
}

#[test]
fn a_difference_is_a_shortest_one() {
    let words = all_words(5, 6);
    for seed in 0..60 {
        let left = random(seed);
        let mut altered = left.clone();
        let procedure = left.signature().procedures().last().unwrap();
        let mut dfa = left.procedure(procedure).clone();
        let last = State::new(dfa.states() - 1);
        dfa.set_output(last, !dfa.output(last));
        altered.set_procedure(procedure, dfa).unwrap();

        for right in [altered, left.clone(), random(seed + 1), random(seed + 3)] {
            let differs = |word: &&Word| left.accepts(word) != right.accepts(word);
            let found = left.difference(&right).unwrap();
            assert!(found.iter().all(|word| differs(&word)));
            let short = found.map(|word| word.len()).filter(|&length| length <= 6);
            assert_eq!(short, words.iter().find(differs).map(Vec::len), "seed {seed}");
        }
    }
}

#[test]
fn pairs_come_in_the_order_of_their_procedures() {
    let [a, b, c, d] = [0, 1, 2, 3].map(Symbol);
    let instrumented = Signature::instrumented(4, &[c, a], b).unwrap();
    assert_eq!(Vec::from_iter(instrumented.pairs()), [(c, b), (a, b)]);
    let bracketed = Signature::bracketed(4, &[(c, d), (a, b)]).unwrap();
    assert_eq!(Vec::from_iter(bracketed.pairs()), [(a, b), (c, d)]);
}

#[test]
fn of_equally_short_differences_the_first_is_given() {
    let (alphabet, flat) = ("ab".parse().unwrap(), Signature::bracketed(2, &[]).unwrap());
    let either = listing(&alphabet, flat.clone(), &[&["a", "b"]]);
    assert_eq!(either.difference(&Spa::empty(flat)), Ok(Some(vec![Symbol(0)])));
}

#[test]
fn one_language_under_two_pairings_is_searched_and_given_up() {
    // Both accept aⁿ(bc)ⁿ. The other symbols make each step dear, and so the search short.
    let alphabet = Alphabet::new('a'..='ÿ').unwrap();
    let closed_by = |closer| Signature::bracketed(alphabet.len(), &[(Symbol(0), closer)]).unwrap();
    let left = listing(&alphabet, closed_by(Symbol(1)), &[&["", "ac"], &["", "ac"]]);
    let right = listing(&alphabet, closed_by(Symbol(2)), &[&["", "a"], &["b", "ab"]]);
    assert_refused(left.difference(&right), "agree on all words of fewer than 367 symbols");
}

#[test]
fn a_pair_that_no_word_uses_makes_no_difference() {
    let one = Spa::well_matched(Signature::bracketed(2, &[(Symbol(0), Symbol(1))]).unwrap());
    let (few, many) = ("()".parse().unwrap(), "[]()".parse().unwrap());
    let pairs = [(Symbol(0), Symbol(1)), (Symbol(2), Symbol(3))];
    let mut two = Spa::well_matched(Signature::bracketed(4, &pairs).unwrap());
    let widened = one.renamed(&few, &many).unwrap();
    assert_eq!(many.format(&widened.difference(&two).unwrap().unwrap()), "[]");

    two.set_procedure(two.signature().callee(Symbol(0)).unwrap(), Dfa::constant(4, false)).unwrap();
    assert_eq!(widened.difference(&two), Ok(None));
}

#[test]
fn shortest_words_of_exponential_length_are_found_or_refused() {
    let (_, system) = Spa::from_json(EXPONENTIAL).unwrap();
    let empty = Spa::empty(system.signature().clone());
    assert_eq!(system.states(), 23);
    assert_eq!(system.difference(&empty).unwrap().unwrap().len(), 2 + 4 * (2 + 4 * (2 + 4 * 5)));

    let calls: Word = Symbol::all(70).collect();
    let empty = Spa::empty(Signature::instrumented(71, &calls, Symbol(70)).unwrap());
    let mut doubling = Spa::well_matched(empty.signature().clone());
    for (procedure, &callee) in empty.signature().procedures().zip(&calls[1..]) {
        let next = |&count: &u8, symbol| if symbol == callee { (count + 1).min(3) } else { 3 };
        doubling.set_procedure(procedure, Dfa::explore(71, 0, next, |&count| count == 2)).unwrap();
    }
    assert!(doubling.difference(&empty).unwrap_err().to_string().contains("the limit"));
}

#[test]
fn random_words_are_accepted_and_nest() {
    for system in (0..24).map(random) {
        let words = system.random_words(50, 12, 1).unwrap();
        assert!(words.iter().all(|word| system.accepts(word) && word.len() <= 12));
        let shortest = system.sequences().unwrap().witness(Procedure::START);
        assert_eq!(words.is_empty(), shortest.is_none_or(|word| word.len() > 12));
    }
    let among_letters = Signature::bracketed(28, &[(Symbol(0), Symbol(1))]).unwrap();
    let words = Spa::well_matched(among_letters.clone()).random_words(200, 20, 0).unwrap();
    assert!(words.iter().any(|word| among_letters.depth(word) >= 5));
}

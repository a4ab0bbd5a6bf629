//! Scorecards, classes of symbols and baselines, on models whose truth is known.

use std::time::Duration;

use autex_search::automata::{Alphabet, Automaton, Dfa, FileFormat, Machine, Output, Symbol};
use autex_search::words::Sampler;
use autex_search::{Closure, ExtractError, ExtractOptions, Heuristic, Kind, extract};

/// No time limit ends these runs, so a slow machine changes no result.
fn options(kind: Option<Kind>) -> ExtractOptions {
    let mut options = ExtractOptions::default();
    options.kind = kind;
    options.time = Duration::from_secs(600);
    options.config.finite.stable_words = 1 << 13;
    options.config.additive.max_size = 1 << 17;
    options
}

/// Adds up evidence over the letters a to l.
fn is_suspicious(word: &[Symbol]) -> bool {
    let rare = word.iter().filter(|symbol| symbol.0 >= 9).count() as i32;
    let pairs = word.windows(2).filter(|pair| pair[0].0 < 4 && (4..8).contains(&pair[1].0)).count();
    3 * rare - 5 * pairs as i32 + 7 * i32::from(word.first().is_some_and(|first| first.0 < 3)) > 3
}

/// The share of new words on which `automaton` is `is_suspicious`.
fn true_fidelity(automaton: &Automaton) -> f64 {
    let words = Sampler::new(12, 99).random(2000, 8..=20);
    let is_right =
        |word: &&[Symbol]| automaton.run(word) == Ok(Output::Verdict(is_suspicious(word)));
    words.iter().filter(is_right).count() as f64 / 2000.0
}

#[test]
fn a_sum_of_evidence_gets_a_scorecard_unless_an_output_cannot_hold_one() {
    let mut model = Closure::acceptor("abcdefghijkl".parse().unwrap(), is_suspicious);
    let mut options = options(None);
    options.words = Sampler::new(12, 0).random(2000, 8..=20);
    options.config.auto.first_counter_work = 1 << 18;
    let found = extract(&mut model, &options).unwrap();
    assert_eq!((found.automaton.kind(), found.automaton.states()), ("scorecard", 3));
    assert!(true_fidelity(&found.automaton) > 0.99);
    assert_eq!(found.to_json()["terms"], 3);

    options.formats = vec![FileFormat::Json, FileFormat::Dot];
    options.max_states = Some(4);
    let drawn = extract(&mut model, &options).unwrap();
    assert!(drawn.automaton.to_text(FileFormat::Dot).is_ok());
    let is_given = |word: &[Symbol]| options.words.iter().any(|given| given == word);
    assert!(!drawn.exceptions.is_empty() && drawn.exceptions.iter().all(|one| is_given(&one.word)));
    options.kind = Some(Kind::Scorecard);
    assert_eq!(extract(&mut model, &options).unwrap_err(), ExtractError::UnsuitableFormat);
}

#[test]
fn a_classifier_gets_a_column_for_each_class() {
    // The commonest of a, b and c wins, and of equals the first.
    let commonest = |word: &[Symbol]| {
        let count = |&class: &u32| word.iter().filter(|symbol| symbol.0 == class).count();
        (0..3).rev().max_by_key(count).unwrap()
    };
    let mut model = Closure::classifier("abcd".parse().unwrap(), 3, commonest);
    let found = extract(&mut model, &options(Some(Kind::Scorecard))).unwrap();
    let Machine::Scorecard(card) = found.automaton.machine() else { panic!("no scorecard") };
    assert!(card.base().len() == 3 && card.terms().len() <= 3);
    assert!(
        Sampler::new(4, 7).random(500, 1..=20).iter().all(|word| card.run(word) == commonest(word))
    );
}

#[test]
fn no_result_is_worse_than_its_constant() {
    // One word in five is accepted, by a hash, and a few more of those that begin with `a`. Counting
    // each class equally, it pays to accept all of those.
    let accepts = |word: &[Symbol]| {
        let mix = |hash: u64, symbol: &Symbol| {
            (hash ^ u64::from(symbol.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23)
        };
        word.iter().fold(1, mix) % 100 < if word.first() == Some(&Symbol(0)) { 35 } else { 5 }
    };
    let mut model = Closure::acceptor("ab".parse().unwrap(), accepts);
    let mut options = options(Some(Kind::Dfa));
    // The words are too many to learn by heart, and the search ends on its queries.
    options.words = Sampler::new(2, 0).random(3000, 35..=40);
    options.max_queries = Some(20_000);
    let found = extract(&mut model, &options).unwrap();
    assert!((0.75..0.85).contains(&found.constant_fidelity));
    assert_eq!((found.automaton.states(), found.fidelity), (1, found.constant_fidelity));
}

/// Symbols of four sorts, which a hash scatters over the alphabet.
fn sort_of(symbol: Symbol) -> u32 {
    symbol.0.wrapping_mul(0x9e37_79b9) >> 30
}

#[test]
fn a_large_alphabet_is_learned_over_its_classes_and_stored_whole() {
    let queries = |symbols: usize, options: &ExtractOptions| {
        let next = |state: &u32, symbol| {
            [(state + 1) % 5, (2 * state) % 5, *state, 0][sort_of(symbol) as usize]
        };
        let target = Dfa::explore(symbols, 0, next, |&state| state % 2 == 1);
        let alphabet = Alphabet::numbered(symbols).unwrap();
        let mut model = Closure::acceptor(alphabet.clone(), |word| target.accepts(word));
        let found = extract(&mut model, options).unwrap();
        let whole = Automaton::new(alphabet, Machine::Dfa(target.clone())).unwrap();
        assert_eq!(found.automaton.difference(&whole), Ok(None));
        assert_eq!(found.to_json()["symbol_classes"].as_array().unwrap().len(), 4);
        assert!(found.fidelity == 1.0 && found.notes.iter().any(|note| note.contains("`words`")));
        found.membership_queries
    };
    let mut options = options(Some(Kind::Dfa));
    let grouped = queries(2000, &options);
    options.config = options.config.without(Heuristic::SymbolClasses);
    assert!(2 * grouped < queries(2000, &options));
}

#[test]
fn counters_are_learned_over_classes_too() {
    let more = |word: &[Symbol]| {
        word.iter().map(|&symbol| [1, -1, 0, 0][sort_of(symbol) as usize]).sum::<i32>() > 0
    };
    let mut model = Closure::acceptor(Alphabet::numbered(500).unwrap(), more);
    let found = extract(&mut model, &options(None)).unwrap();
    assert_eq!((found.automaton.kind(), found.automaton.symbol_classes().len()), ("counter", 3));
    let words = Sampler::new(500, 3).random(300, 60..=90);
    assert!(words.iter().all(|word| found.automaton.run(word) == Ok(Output::Verdict(more(word)))));
}

#[test]
fn a_class_is_split_where_its_members_differ_in_a_state_that_few_words_reach() {
    // Odd symbols flip the verdict. After five of them at the start, half of those end the word's chances.
    let next = |&(odd_so_far, accepts, is_lost): &(u32, bool, bool), symbol: Symbol| {
        let is_odd = symbol.0 % 2 == 1;
        let is_fatal = odd_so_far == 5 && symbol.0 % 4 == 3;
        let is_lost = is_lost || is_fatal;
        let accepts = accepts != (is_odd || odd_so_far == 5);
        (if is_odd { (odd_so_far + 1).min(6) } else { 6 }, accepts && !is_lost, is_lost)
    };
    let target = Dfa::explore(400, (0, false, false), next, |&(_, accepts, _)| accepts);
    let alphabet = Alphabet::numbered(400).unwrap();
    let whole = Automaton::new(alphabet.clone(), Machine::Dfa(target.clone())).unwrap();
    let is_exact = |challenges: usize| {
        let mut options = options(Some(Kind::Dfa));
        options.config.grouping.words = 60;
        options.config.grouping.challenges = challenges;
        let mut model = Closure::acceptor(alphabet.clone(), |word| target.accepts(word));
        extract(&mut model, &options).unwrap().automaton.difference(&whole) == Ok(None)
    };
    assert!(is_exact(512) && !is_exact(1));
}

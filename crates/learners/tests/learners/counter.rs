use autex_automata::counter::{Comparison, CounterAutomaton};
use autex_automata::{Alphabet, Class, Deadline, ModelError, Symbol};
use autex_learners::counter::{Config, Learned, TestWords, learn};
use autex_learners::{BlackBox, Stop, Teacher};
use proptest::prelude::*;

use crate::seeded;

fn learned(model: &mut dyn BlackBox<Output = Class>, symbols: usize, config: &Config) -> Learned {
    learn(&mut Teacher::new(model, Deadline::default()), symbols, config, &mut |_, _| {}).unwrap()
}

fn is_learned(states: usize, symbols: usize, counters: usize, seed: u64) -> bool {
    let target = CounterAutomaton::random(states, symbols, counters, seed).unwrap();
    let found = learned(&mut target.clone(), symbols, &Config::default()).automaton;
    !matches!(found.compare(&target).unwrap(), Comparison::Different(_))
}

/// What is learned of a function of text, which must hold on words five times as long.
fn text_of(alphabet: &str, language: impl Fn(&str) -> Class) -> String {
    let alphabet: Alphabet = alphabet.parse().unwrap();
    let mut model = |word: &[Symbol]| language(&alphabet.format(word));
    let Learned { automaton, stop, .. } = learned(&mut model, alphabet.len(), &Config::default());
    assert_eq!(stop, Stop::Converged);
    let words = TestWords::new(&automaton, 100, 1).unwrap().draw(600);
    for word in words.iter() {
        assert_eq!(automaton.run(word), model(word), "{}", alphabet.format(word));
    }
    let is_long_member = |word: &[Symbol]| word.len() > 60 && model(word) != 0;
    assert!(words.iter().any(is_long_member), "only short words were learned");
    automaton.text(&alphabet)
}

fn count(word: &str, symbol: char) -> usize {
    word.matches(symbol).count()
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn small_random_automata_are_learned(states in 1..=3_usize, symbols in 2..=3_usize, seed: u64) {
        prop_assert!(is_learned(states, symbols, 1, seed));
    }
}

/// The figure of `docs/performance.md`, which is one automaton short of this aim.
#[test]
#[ignore = "takes minutes"]
fn nineteen_in_twenty_random_automata_are_learned() {
    let sizes =
        (1..=5).flat_map(|states| (2..=4).flat_map(move |it| [(states, it, 1), (states, it, 2)]));
    let cases = Vec::from_iter(sizes.cycle().skip(10).zip(2000..2090));
    let fails =
        |&&((states, symbols, counters), seed): &&_| !is_learned(states, symbols, counters, seed);
    let failed = Vec::from_iter(cases.iter().filter(fails));
    println!("{} of {} were learned, and not {failed:?}", cases.len() - failed.len(), cases.len());
    assert!(20 * failed.len() <= cases.len());
}

#[test]
fn rare_words_and_brackets_of_several_symbols_are_found() {
    let repeats = |word: &str, parts: &[&str]| {
        let times = word.len() / parts.concat().len();
        Class::from(word == String::from_iter(parts.iter().map(|part| part.repeat(times))))
    };
    assert!(text_of("abc", |word| repeats(word, &["a", "b", "c"])).contains("c2 = "));
    assert!(!text_of("abcd", |word| repeats(word, &["ab", "cd"])).contains("c2"));
}

#[test]
fn a_classifier_over_many_symbols_is_one_line() {
    let lead = |word: &str| (count(word, 'x') + count(word, 'y')).cmp(&count(word, 'z')) as i32;
    assert_eq!(
        text_of("abcdefxyz", |word| (lead(word) + 1) as Class),
        "c1 = #x + #y − #z; class 0 when c1 < 0; class 1 when c1 = 0; class 2 when c1 > 0"
    );
}

#[test]
fn a_symbol_may_count_only_in_some_states_or_above_zero() {
    let around = |word: &str| word.split_once('b').is_some_and(|(l, r)| l == r && !r.is_empty());
    let text = text_of("ab", |word| around(word).into());
    assert!(text.contains("c1 + 1"), "{text}");
    let served =
        |waiting: u32, event| if event == 'a' { waiting + 1 } else { waiting.saturating_sub(1) };
    assert!(text_of("ab", |word| (word.chars().fold(0, served) == 0).into()).contains("c1 − 1"));
}

#[test]
fn slips_on_longer_words_are_left_out() {
    let alphabet: Alphabet = "abc".parse().unwrap();
    let mut model = |word: &[Symbol]| {
        let (text, hash) =
            (alphabet.format(word), word.iter().fold(7, |it, a| (it * 31 + a.0) % 1009));
        Class::from((count(&text, 'a') > count(&text, 'b')) != (word.len() > 6 && hash < 20))
    };
    let found = learned(&mut model, 3, &Config::default());
    assert_eq!(found.automaton.text(&alphabet), "c1 = #a − #b; accepts when c1 > 0");
    assert_eq!(found.stop, Stop::Stable);
}

#[test]
fn limits_end_the_learning() {
    let (mut model, mut config) =
        (CounterAutomaton::random(5, 3, 2, 0).unwrap(), Config::default());
    (config.effort, config.max_states) = (1, 2);
    let found = learned(&mut model, 3, &config);
    assert!(found.stop == Stop::Budget && found.automaton.states() <= 2);

    let deadline = Deadline::default();
    deadline.interrupt();
    let refused = learn(&mut Teacher::new(&mut model, deadline), 3, &config, &mut |_, _| {});
    assert_eq!(refused.unwrap_err(), ModelError::Interrupted);
}

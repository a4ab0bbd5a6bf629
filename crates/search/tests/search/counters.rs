//! Counter automata of black boxes, against what those were made from.

use std::time::Duration;

use autex_automata::counter::{Comparison, CounterAutomaton};
use autex_automata::{Alphabet, Class, Machine, Symbol};
use autex_search::{Closure, ExtractOptions, Kind, Stop, extract};
use autex_words::CounterWalks;

/// No time limit ends these runs, so a slow machine changes no result.
fn options() -> ExtractOptions {
    let mut options = ExtractOptions::default();
    options.kind = Some(Kind::Counter);
    options.time = Duration::from_secs(600);
    options
}

fn learned(model: &mut Closure<'_>, options: &ExtractOptions) -> (CounterAutomaton, Stop) {
    let extraction = extract(model, options).unwrap();
    let Machine::Counter(automaton) = extraction.automaton.machine() else { panic!("no counters") };
    (automaton.clone(), extraction.stop)
}

fn as_model(target: &CounterAutomaton) -> Closure<'_> {
    Closure::acceptor(Alphabet::numbered(target.symbols()).unwrap(), |word| target.run(word) == 1)
}

/// What is learned of a function of text, which must hold on words five times as long.
fn text_of(alphabet: &str, classes: usize, language: impl Fn(&str) -> Class) -> String {
    let alphabet: Alphabet = alphabet.parse().unwrap();
    let model = |word: &[Symbol]| language(&alphabet.format(word));
    let mut closure = match classes {
        2 => Closure::acceptor(alphabet.clone(), |word| model(word) == 1),
        _ => Closure::classifier(alphabet.clone(), classes, model),
    };
    let (automaton, stop) = learned(&mut closure, &options());
    assert_eq!(stop, Stop::Converged);
    let words = CounterWalks::new(&automaton, 100, 1).unwrap().draw(600);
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

#[test]
fn small_random_automata_are_learned() {
    for seed in 0..6 {
        let target = CounterAutomaton::random(1 + seed % 3, 2 + seed % 2, 1, seed as u64).unwrap();
        let (found, _) = learned(&mut as_model(&target), &options());
        assert!(!matches!(found.compare(&target).unwrap(), Comparison::Different(_)), "{seed}");
    }
}

#[test]
fn rare_words_and_brackets_of_several_symbols_are_found() {
    let repeats = |word: &str, parts: &[&str]| {
        let times = word.len() / parts.concat().len();
        Class::from(word == String::from_iter(parts.iter().map(|part| part.repeat(times))))
    };
    assert!(text_of("abc", 2, |word| repeats(word, &["a", "b", "c"])).contains("c2 = "));
    assert!(!text_of("abcd", 2, |word| repeats(word, &["ab", "cd"])).contains("c2"));
}

#[test]
fn a_classifier_over_many_symbols_is_one_line() {
    let lead = |word: &str| (count(word, 'x') + count(word, 'y')).cmp(&count(word, 'z')) as i32;
    assert_eq!(
        text_of("abcdefxyz", 3, |word| (lead(word) + 1) as Class),
        "c1 = #x + #y − #z; class 0 when c1 < 0; class 1 when c1 = 0; class 2 when c1 > 0"
    );
}

#[test]
fn a_symbol_may_count_only_in_some_states_or_above_zero() {
    let around = |word: &str| word.split_once('b').is_some_and(|(l, r)| l == r && !r.is_empty());
    let text = text_of("ab", 2, |word| around(word).into());
    assert!(text.contains("c1 + 1"), "{text}");
    let served =
        |waiting: u32, event| if event == 'a' { waiting + 1 } else { waiting.saturating_sub(1) };
    assert!(text_of("ab", 2, |word| (word.chars().fold(0, served) == 0).into()).contains("c1 − 1"));
}

#[test]
fn slips_on_longer_words_are_left_out() {
    let alphabet: Alphabet = "abc".parse().unwrap();
    let mut model = Closure::acceptor(alphabet.clone(), |word| {
        let text = alphabet.format(word);
        let hash = word.iter().fold(7, |hash, symbol| (hash * 31 + symbol.0) % 1009);
        (count(&text, 'a') > count(&text, 'b')) != (word.len() > 6 && hash < 20)
    });
    let (automaton, stop) = learned(&mut model, &options());
    assert_eq!(automaton.text(&alphabet), "c1 = #a − #b; accepts when c1 > 0");
    assert_eq!(stop, Stop::Stable);
}

#[test]
fn limits_end_the_learning() {
    let target = CounterAutomaton::random(5, 3, 2, 0).unwrap();
    let mut options = options();
    options.config.counter.max_work = 1;
    options.max_states = Some(2);
    let (automaton, stop) = learned(&mut as_model(&target), &options);
    assert!(stop == Stop::Budget && automaton.states() <= 2);

    options.deadline.interrupt();
    assert_eq!(extract(&mut as_model(&target), &options).unwrap_err().to_string(), "interrupted");
}

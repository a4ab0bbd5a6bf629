//! The makers of words, against brute force and against what each is for.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

use autex_automata::{Alphabet, Class, Moore, Symbol, Word, Words};
use autex_words::{Counting, Edit, Sample, Sampler, Shrinker, Survey, all_words, shortest_words};

fn depth(word: &[Symbol]) -> Option<i32> {
    let mut open = 0;
    let mut deepest = 0;
    for symbol in word {
        open += [1, -1, 0][symbol.index()];
        deepest = deepest.max(open);
        if open < 0 {
            return None;
        }
    }
    (open == 0).then_some(deepest)
}

fn shrunk(mut word: Word, budget: usize, fails: impl Fn(&[Symbol]) -> bool) -> (Word, usize) {
    let first_failing = |words: &Words| Ok::<_, ()>(words.iter().position(&fails));
    let spent = Shrinker::new(budget).shrink(&mut word, first_failing).unwrap();
    (word, spent)
}

#[test]
fn words_come_by_length_and_then_in_order() {
    let alphabet: Alphabet = "ab".parse().unwrap();
    let words = Vec::from_iter(all_words(2).take(8).map(|word| alphabet.format(&word)));
    assert_eq!(words, ["", "a", "b", "aa", "ab", "ba", "bb", "aaa"]);
    let sizes = [(0, 9, 9), (1, 100, 4), (3, 13, 9), (3, 12, 9), (50, 1, 9)];
    let counts = sizes.map(|(symbols, count, length)| shortest_words(symbols, count, length).len());
    assert_eq!(counts, [1, 5, 13, 4, 51]);
}

#[test]
fn the_numbered_edits_are_the_words_at_distance_one() {
    let word = [0, 1, 1].map(Symbol);
    let numbered = (0..Edit::count(&word, 3)).map(|number| Edit::numbered(number, &word, 3));
    let edited = Vec::from_iter(numbered.map(|edit| edit.applied(&word)));
    for other in shortest_words(3, 400, 5).iter() {
        let edits = Edit::between(&word, other);
        assert_eq!(edits.len() == 1, edited.iter().any(|edited| edited == other));
        assert_eq!(edits.iter().rev().fold(word.to_vec(), |word, edit| edit.applied(&word)), other);
    }
}

#[test]
fn shrinking_takes_out_pairs_of_brackets() {
    let alphabet: Alphabet = "()x".parse().unwrap();
    let word = alphabet.parse("x(((xx()(x))x)()x)(x)").unwrap();
    let fails = |word: &[Symbol]| depth(word) >= Some(2) && word.contains(&Symbol(2));
    assert_eq!(shrunk(word, 100_000, fails).0.len(), 5);
}

#[test]
fn shrinking_keeps_to_its_budget_and_halves_a_long_word() {
    let long = Sampler::new(2, 0).random(1, 1_000_000..=1_000_000)[0].to_vec();
    let (word, spent) = shrunk(long.clone(), 10_000_000, |word| word.len() > 4);
    assert_eq!(word.len(), 5);
    assert!(spent < 10_000_000);
    assert!(shrunk(long, 1000, |_| false).1 <= 1_000_000);
}

#[test]
fn a_sample_judges_a_machine_as_running_it_would() {
    let truth = Moore::random_with_classes(6, 3, 3, 0).unwrap();
    let other = Moore::random_with_classes(4, 3, 3, 1).unwrap();
    let words = Sampler::new(3, 0).random(200, 1..=9);
    let prefixes = words.iter().flat_map(|word| (1..=word.len()).map(|end| &word[..end]));
    let cases = [
        (Counting::Whole(3), words.clone()),
        (Counting::WholeWithPrefixes(1), words.clone()),
        (Counting::EveryPrefix, prefixes.collect()),
    ];
    for (counting, counted) in cases {
        let mut sample = Sample::default();
        sample.ask(&words, counting, &mut truth.clone()).unwrap();
        let agreed = counted.iter().filter(|word| truth.run(word) == other.run(word)).count();
        let share = agreed as f64 / counted.len() as f64;
        assert!((sample.agreement(&other).accuracy() - share).abs() < 1e-12);
        assert!(sample.errors(&truth, 9).is_empty());
        for (word, class) in sample.errors(&other, 9) {
            assert!(truth.run(&word) == class && other.run(&word) != class);
        }
    }
}

#[test]
fn a_survey_asks_once_and_finds_deep_nests() {
    let mut asked = Vec::new();
    let mut model = |word: &[Symbol]| {
        asked.push(word.to_vec());
        Class::from(depth(word).is_some())
    };
    let mut survey = Survey::new(3, 0, 20, 0);
    survey.explore(500, &mut model).unwrap();
    assert!(survey.examples().any(|word| depth(word) >= Some(7)));
    assert_eq!(asked.len(), survey.sample().distinct_words());
}

//! Counter automata from networks and closures, and the choice of a kind.

use std::time::Duration;

use autex::model::{Model, ModelOptions};
use autex::{ExtractOptions, Extraction, Kind, LearnerKind, Machine, Output, extract};
use autex_automata::{Alphabet, BlackBox, Symbol, Word};
use autex_search::Closure;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::command::{Folder, fixture, network};

/// No time limit ends these runs, so a slow machine changes no result.
fn options(kind: Option<Kind>) -> ExtractOptions {
    let mut options = ExtractOptions::default();
    (options.kind, options.time) = (kind, Duration::from_secs(600));
    options
}

fn of_closure(alphabet: &str, options: &ExtractOptions, accepts: fn(&str) -> bool) -> Extraction {
    let alphabet: Alphabet = alphabet.parse().unwrap();
    let mut model = Closure::acceptor(alphabet.clone(), |word| accepts(&alphabet.format(word)));
    autex_search::extract(&mut model, options).unwrap()
}

fn count(word: &str, symbol: char) -> usize {
    word.matches(symbol).count()
}

fn is_balanced(word: &str, [open, close]: [char; 2]) -> bool {
    let step =
        |depth: usize, it| (depth + usize::from(it == open)).checked_sub(usize::from(it == close));
    word.chars().try_fold(0, step) == Some(0)
}

fn is_nested(word: &str) -> bool {
    let mut open = Vec::new();
    let fits = |symbol| match ("([{".find(symbol), ")]}".find(symbol)) {
        (Some(pair), _) => {
            open.push(pair);
            true
        }
        (_, Some(pair)) => open.pop() == Some(pair),
        _ => true,
    };
    word.chars().all(fits) && open.is_empty()
}

fn is_repeated(word: &str, parts: &[&str]) -> bool {
    let times = word.len() / parts.concat().len();
    word == String::from_iter(parts.iter().map(|part| part.repeat(times)))
}

/// The network gives `kind` with no option, and that is `language` on every word that is an edit or
/// two from one of the `members`.
fn assert_gives(name: &str, kind: &str, members: &[String], language: impl Fn(&str) -> bool) {
    let mut model = Model::open(network(name), &ModelOptions::default()).unwrap();
    let found = extract(&mut model, &options(None)).unwrap();
    let (automaton, rng) = (&found.automaton, &mut Pcg64Mcg::seed_from_u64(0));
    assert_eq!(automaton.kind(), kind, "{name}");
    assert!(members.iter().all(|member| language(member)));
    for (member, edits) in members.iter().flat_map(|it| (0..300).map(move |n| (it, n % 3))) {
        let mut word: Word = automaton.alphabet().parse(member).unwrap();
        for _ in 0..edits {
            let at = rng.random_range(0..word.len());
            match rng.random_range(0..3) {
                0 => word.insert(at, Symbol::new(rng.random_range(0..automaton.alphabet().len()))),
                1 if word.len() > 1 => drop(word.remove(at)),
                _ => {
                    let end = word.len().min(at + 4);
                    word[at..end].shuffle(rng);
                }
            }
        }
        let text = automaton.alphabet().format(&word);
        assert_eq!(automaton.run(&word), Ok(Output::Verdict(language(&text))), "{name}: {text}");
    }
    for exception in &found.exceptions {
        let class = model.classifier().unwrap().answer_one(&exception.word).unwrap();
        assert_eq!(exception.network, Output::Verdict(class == 1));
        assert_ne!(exception.network, exception.automaton);
    }
}

/// `parts`, each repeated a few times, and some hundreds of times.
fn members(parts: &[&str]) -> Vec<String> {
    [1, 2, 7, 700].map(|times| String::from_iter(parts.iter().map(|it| it.repeat(times)))).into()
}

#[test]
fn acceptors_that_count_give_their_true_languages() {
    let leads = members(&["ca", "b"]).into_iter().map(|word| word + "a").collect::<Vec<_>>();
    assert_gives("majority-lstm", "counter", &leads, |word| count(word, 'a') > count(word, 'b'));
    assert_gives("shuffle-lstm", "counter", &members(&["(", "[", ")", "]"]), |word| {
        is_balanced(word, ['(', ')']) && is_balanced(word, ['[', ']'])
    });
    assert_gives("bp-lstm", "counter", &members(&["(x", ")"]), |word| {
        is_balanced(word, ['(', ')'])
    });
}

#[test]
fn language_models_that_count_or_nest_give_their_true_languages() {
    let parts = ["a", "b", "c"];
    assert_gives("anbncn-lm-lstm", "counter", &members(&parts), |word| is_repeated(word, &parts));
    assert_gives("dyck3-lm-gru", "spa", &members(&["([a", "{}])"]), is_nested);
}

#[test]
fn a_black_box_with_brackets_of_two_symbols_gets_a_counter() {
    let found = of_closure("abcd", &options(None), |word| is_repeated(word, &["ab", "cd"]));
    let run = |text: String| found.automaton.run(&found.automaton.alphabet().parse(&text).unwrap());
    assert_eq!(run("ab".repeat(90) + &"cd".repeat(90)), Ok(Output::Verdict(true)));
    assert_eq!(run("ab".repeat(90) + &"cd".repeat(89)), Ok(Output::Verdict(false)));
    let json = found.to_json();
    assert!(json["kinds_tried"]["dfa"].as_f64() < json["kinds_tried"]["counter"].as_f64());
    assert_eq!((&json["holds_to_count"], json.get("counter_units")), (&100.into(), None));
}

#[test]
fn a_count_with_a_bound_and_a_fixed_learner_stay_finite() {
    let bounded = of_closure("ab", &options(None), |word| {
        let step = |depth: u8, it| {
            if it == 'a' { (depth < 7).then_some(depth + 1) } else { depth.checked_sub(1) }
        };
        word.chars().try_fold(0, step) == Some(0)
    });
    assert_eq!((bounded.automaton.kind(), bounded.automaton.states()), ("dfa", 9));

    let mut fixed = options(Some(Kind::Auto));
    (fixed.learner, fixed.tolerance) = (Some(LearnerKind::Ttt), Some(10.0));
    let found = of_closure("ab", &fixed, |word| count(word, 'a') > count(word, 'b'));
    assert_eq!(found.automaton.kind(), "dfa");
}

#[test]
fn the_count_at_which_a_model_gives_up_is_found() {
    let found = of_closure("ab", &options(Some(Kind::Counter)), |word| {
        is_repeated(word, &["a", "b"]) && word.len() <= 2 * 33
    });
    let json = found.to_json();
    assert_eq!(json["holds_to_count"], 33);
    assert_eq!(json["failing_count"]["word"], "a".repeat(34) + &"b".repeat(34));
}

#[test]
fn a_classifier_that_counts_keeps_its_classes() {
    let lead = |word: &[Symbol]| word.iter().map(|it| [1, -1][it.index()]).sum::<i32>().signum();
    let mut model = Closure::classifier("ab".parse().unwrap(), 3, |word| (lead(word) + 1) as u32);
    let automaton =
        autex_search::extract(&mut model, &options(Some(Kind::Auto))).unwrap().automaton;
    assert!(matches!(automaton.machine(), Machine::Counter(it) if it.counters() == 1));
    assert_eq!(automaton.run(&[Symbol(0); 200]), Ok(Output::Class("2".into())));
}

#[test]
fn the_command_writes_runs_draws_and_audits_counters() {
    let (folder, majority) = (Folder::new(), network("majority-lstm"));
    let outputs = ["m.json", "m.dot", "m.svg", "m.html"].map(|name| ["-o", name]).concat();
    let args =
        [&["extract", &majority, "--as", "counter", "--time", "600", "--json"], &outputs[..]];
    let report = folder.autex(&args.concat()).json(0);
    let line = "c1 = #a − #b; accepts when c1 > 0";
    assert_eq!([&report["kind"], &report["counters"]], ["counter", line]);
    assert!(report["counter_units"][0]["r2"].as_f64().unwrap() > 0.95);
    assert!(folder.autex(&["inspect", "m.dot"]).text(0).contains(line));
    assert!(folder.read("m.svg").contains("s0: accepts when c1 &gt; 0"));
    assert_eq!(folder.autex(&["compare", "m.json", "m.dot"]).text(0), "equal\n");
    assert_eq!(folder.autex_reading(&["run", "m.json"], "aab\nab\n").text(0), "aab\t1\nab\t0\n");

    let audit =
        folder.autex(&["audit", &majority, "--spec", "m.dot", "--time", "600", "--json"]).json(1);
    for violation in audit["violations"].as_array().unwrap() {
        let word = violation["word"].as_str().unwrap();
        assert_eq!(violation["spec"], count(word, 'a') > count(word, 'b'));
        assert_ne!(violation["spec"], violation["network"]);
    }
    folder.autex(&["prove", &majority, "--spec", "m.json"]).assert_refused("counter automaton");
    let fixed = ["extract", &majority, "--as", "counter", "--learner", "ttt"];
    folder.autex(&fixed).assert_refused("does not go with");
}

#[test]
fn compare_says_how_far_it_looked() {
    let (folder, counter) = (Folder::new(), fixture("formats/counter.json"));
    let procedures = r#"{"format": "autex-spa", "version": 1, "alphabet": ["a", "b"], "procedures": [
        {"call": null, "return": null, "accepting": [0, 1], "transitions": [{"a": 1}, {}]},
        {"call": "a", "return": "b", "accepting": [0, 1], "transitions": [{"a": 1}, {}]}]}"#;
    folder.write("grammar.json", procedures);
    let text = folder.autex(&["compare", "grammar.json", &counter]).text(3);
    assert!(text.starts_with("undecided: they agree on all words of up to 1000 symbols"), "{text}");

    folder.write("short.regex", "|ab|aabb");
    let found = folder.autex(&["compare", &counter, "short.regex", "--json"]).json(1);
    assert_eq!(found["difference"]["word"], "aaabbb");
    folder
        .autex(&["compare", &counter, &fixture("formats/wfa.json")])
        .assert_refused("cannot compare");
}

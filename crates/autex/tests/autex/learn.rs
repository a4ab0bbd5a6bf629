//! Learning from traces.

use std::collections::BTreeSet;

use autex::search::words::Sampler;
use autex::{Automaton, ExtractOptions, Extraction, Kind, Machine, Stop, TraceOptions, Traces};
use autex_automata::{Alphabet, Mealy, Moore, NamedMealy, NamedMoore, Words};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::command::{Folder, fixture};

fn letters() -> Alphabet {
    "abcd".parse().unwrap()
}

fn random_words(count: usize) -> Words {
    Sampler::new(4, 1).random(count, 0..=15)
}

fn moore(states: usize, classes: u32, seed: u64) -> Automaton {
    let machine = Moore::random_with_classes(states, 4, classes, seed).unwrap();
    Automaton::new(letters(), Machine::Moore(NamedMoore::numbered(machine))).unwrap()
}

/// A line for each of `words` with its label, which is the other verdict in a share of them.
fn labelled(target: &Automaton, words: &Words, noise: f64) -> String {
    let mut rng = Pcg64Mcg::seed_from_u64(0);
    let line = |word| {
        let label: u32 = target.run(word).unwrap().to_string().parse().unwrap();
        format!("{}\t{}\n", letters().format(word), label ^ u32::from(rng.random_bool(noise)))
    };
    words.iter().map(line).collect()
}

fn learn(text: &str, change: impl FnOnce(&mut ExtractOptions)) -> Extraction {
    let mut options = ExtractOptions::default();
    options.time = std::time::Duration::from_secs(600);
    change(&mut options);
    autex::learn(&Traces::parse(text, &TraceOptions::default()).unwrap(), &options).unwrap()
}

#[test]
fn labels_give_their_dfa_or_moore_machine() {
    for (classes, kind) in [(2, "dfa"), (3, "moore")] {
        let target = moore(15, classes, 3);
        let learned = learn(&labelled(&target, &random_words(5000), 0.0), |_| {});
        assert_eq!(learned.automaton.kind(), kind);
        assert_eq!(learned.automaton.difference(&target), Ok(None));
        assert_eq!((learned.fidelity, learned.exceptions.len()), (1.0, 0));
    }
}

#[test]
fn outputs_give_their_mealy_machine_even_if_some_are_wrong() {
    let target = Mealy::random(20, 4, 4, 0).unwrap();
    for noise in [0.0, 0.03] {
        let mut rng = Pcg64Mcg::seed_from_u64(0);
        let line = |word| {
            let outputs = target.outputs(word).map(|out| out ^ u32::from(rng.random_bool(noise)));
            let outputs = Vec::from_iter(outputs.map(|output| output.to_string()));
            format!("{}\t{}\n", letters().format(word), outputs.join(" "))
        };
        let learned = learn(&String::from_iter(random_words(1500).iter().map(line)), |_| {});
        let expected = Machine::Mealy(NamedMealy::numbered(target.clone()));
        assert_eq!(learned.automaton.machine(), &expected);
    }
}

#[test]
fn wrong_labels_get_no_states_and_are_listed() {
    let target = moore(12, 2, 5);
    let words = random_words(6000);
    let [clean, noisy] = [0.0, 0.05].map(|noise| labelled(&target, &words, noise));
    let learned = learn(&noisy, |_| {});
    assert_eq!(learned.automaton.difference(&target), Ok(None));

    let wrong = clean.lines().zip(noisy.lines()).filter(|(clean, noisy)| clean != noisy);
    let wrong = Vec::from_iter(wrong.map(|(line, _)| line.split('\t').next().unwrap().to_owned()));
    assert_eq!(learned.traces.unwrap().disagreements, Some(wrong.len()));
    let listed = learned.exceptions.iter().map(|found| letters().format(&found.word));
    assert_eq!(BTreeSet::from_iter(listed), BTreeSet::from_iter(wrong));
    assert!((0.92..0.98).contains(&learned.fidelity));
}

#[test]
fn copies_of_a_word_with_a_random_label_do_not_flatter_the_figures() {
    let words = Sampler::new(4, 0).random(300, 12..=12);
    let text = labelled(&moore(1, 2, 0), &words, 0.5).repeat(8);
    let learned = learn(&text, |options| options.tolerance = Some(0.0));
    assert!(learned.exceptions.is_empty() && learned.traces.unwrap().is_refitted);
    assert_eq!(learned.measured_words, 60);
    assert!(learned.fidelity < 0.7, "{}", learned.fidelity);
}

#[test]
fn a_few_words_are_taken_at_their_word_and_a_majority_decides() {
    let learned = learn("\t1\na\t0\naa\t1\naaa\t0\nb\t1\nab\t0\nb\tno\nb\tyes\n", |_| {});
    assert_eq!(learned.automaton.states(), 2);
    assert_eq!(Vec::from_iter(learned.exceptions.iter().map(|found| found.word.len())), [1]);
    assert!(learned.measured_on.contains("learned from") && learned.fidelity_interval.is_none());
}

#[test]
fn limits_of_size_hold() {
    let text = labelled(&moore(15, 2, 3), &random_words(3000), 0.0);
    let limited = learn(&text, |options| options.max_states = Some(6));
    assert!((2..=6).contains(&limited.automaton.states()));
    assert_eq!(limited.stop, Stop::MaxStates);

    let rough = learn(&text, |options| options.tolerance = Some(25.0));
    assert!(rough.automaton.states() < 15);
    assert!(rough.traces.unwrap().disagreements <= Some(3000 / 4));
}

#[test]
fn words_alone_give_a_probabilistic_automaton() {
    let text = labelled(&moore(3, 2, 0), &random_words(200), 0.0);
    assert_eq!(learn(&text, |options| options.kind = Some(Kind::Pdfa)).automaton.kind(), "pdfa");

    let folder = Folder::new();
    let log = fixture("traces/orders.csv");
    let result = folder.autex(&["learn", &log, "-o", "orders.json", "--json"]).json(0);
    assert_eq!((&result["kind"], &result["traces"]), (&"pdfa".into(), &60.into()));
    assert_eq!(folder.autex(&["run", "orders.json", &log]).text(0).lines().count(), 60);
}

#[test]
fn the_command_shows_and_saves_a_mealy_machine() {
    let folder = Folder::new();
    let traces = fixture("traces/turnstile.tsv");
    let text = folder.autex(&["learn", &traces, "-oa.dot", "-oa.svg", "-oa.html"]).text(0);
    assert!(
        text.starts_with("Mealy machine with 2 states\nIt gives 100% of the outputs"),
        "{text}"
    );
    assert!(text.contains("coin / unlock → s1") && !text.contains("network"), "{text}");
    assert!(folder.read("a.svg").contains("coin / unlock"));
    let run = folder.autex_reading(&["run", "a.dot"], "coin\ncoin push push\n");
    assert_eq!(run.text(0), "coin\tunlock\ncoin push push\talarm\n");
}

#[test]
fn traces_that_suit_no_kind_are_refused() {
    let folder = Folder::new();
    let many = String::from_iter((0..40).map(|number| format!("{number:b}\t0.{number}\n")));
    for (text, kind, cause) in [
        ("ab\nba\n", "dfa", "line 1: expected two columns"),
        (
            "ab\tx\nba\tx\nb\t1\n",
            "dfa",
            "the label \"x\" is neither 1 nor 0; mend it, or give --as moore",
        ),
        ("ab\t1\nba\t1\n", "dfa", "t.txt: every word has the same label"),
        ("ab\t1 0\nba\t1\n", "mealy", "line 2: the word has 2 symbols but 1 outputs"),
        (&("ab\t1\nba\t0\n".repeat(9) + "Total\t9\n"), "", "line 19: the label \"9\""),
        (&many, "moore", "nearly every word has a label of its own"),
        ("\t1\n\t0\n", "dfa", "no trace has a symbol"),
    ] {
        folder.write("t.txt", text);
        let line = ["learn", "t.txt", "--as", kind];
        folder.autex(&line[..if kind.is_empty() { 2 } else { 4 }]).assert_refused(cause);
    }
}

#[test]
fn each_command_points_to_the_other() {
    let folder = Folder::new();
    for name in ["traces/orders.csv", "traces/turnstile.tsv", "formats/words.abbadingo"] {
        folder.autex(&["extract", &fixture(name)]).assert_refused("autex learn");
    }
    let network = crate::command::network("tomita1-gru");
    folder.autex(&["learn", &network]).assert_refused("autex extract");
}

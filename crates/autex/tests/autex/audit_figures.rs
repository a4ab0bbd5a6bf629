//! An audit's error by length, its violations to train on, and a language model's wrong moves.

use std::collections::{BTreeMap, BTreeSet};

use autex::model::{Model, ModelOptions, Task};
use autex::{AuditOptions, Automaton, Mistake, Verdict, audit};
use autex_automata::spa::{Signature, Spa};
use autex_automata::{Alphabet, Machine, Symbol};

use crate::audit::acceptor;
use crate::command::{Folder, fixture, network};

#[test]
fn the_error_is_measured_by_length_on_both_classes() {
    // Beyond 16 symbols it rejects all, and so half of a balanced sample. Random words would hide that.
    let mut model = acceptor("ab", |word| !word.contains('b') && word.len() <= 16);
    let specification = Automaton::from_regex("a*|b.*", model.alphabet()).unwrap();
    let mut options = AuditOptions::default();
    options.within = Some(Automaton::from_regex("a.*", model.alphabet()).unwrap());
    options.words = ["a", "ab", &"a".repeat(20), "b"]
        .map(|word| model.alphabet().parse(word).unwrap())
        .iter()
        .collect();
    let found = audit(&mut model, &specification, &options).unwrap();
    assert_eq!(found.to_json()["shortest_violation"], 17);
    let on_words = found.error_on_words.unwrap();
    assert_eq!((on_words.words, on_words.wrong), (3, 1));

    let rows = &found.error_by_length;
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row.length))[3..],
        [8, 16, 32, 64, 128, 256, 512, 1000]
    );
    assert!(rows[2].rate.is_exact && rows[2].rate.words == 4 + 8);
    for row in rows {
        assert_eq!(row.rate.wrong > 0, row.length > 16, "{row:?}");
        assert!(row.rate.interval[0] <= row.rate.error && row.rate.error <= row.rate.interval[1]);
    }
    assert!((0.4..=0.6).contains(&rows[8].rate.error), "{:?}", rows[8]);
}

#[test]
fn long_words_of_two_counters_are_measured_on_both_sides() {
    let (folder, counting) = (Folder::new(), network("anbncn-lm-lstm"));
    folder.autex(&["extract", &counting, "--as=counter", "--time=600", "-o", "abc.json"]).text(0);
    let found =
        folder.autex(&["audit", &counting, "--spec=abc.json", "--time=600", "--json"]).json(1);
    // It was trained up to 90 symbols, and rejects every aⁿbⁿcⁿ of over 500.
    let accepted = &found["error_by_length"][10]["classes"][1];
    assert!(accepted["words"].as_u64() >= Some(10) && accepted["wrong"] == accepted["words"]);
    let wrong = found["moves"].as_array().unwrap().iter().map(|wrong| &wrong["prefix"]);
    assert!(wrong.map(|prefix| prefix.as_str().unwrap().len()).min() > Some(60));
}

#[test]
fn violations_are_written_with_their_right_labels() {
    let (folder, tomita) = (Folder::new(), network("tomita3-gru"));
    let target = fixture("networks/tomita3-gru.target.dot");
    let audit = ["audit", &tomita, "--spec", &target, "--time=600", "--json"];
    let found = folder.autex(&[&audit[..], &["-o", "wrong.tsv"]].concat()).json(1);
    assert_eq!(found["violations"], folder.autex(&audit).json(1)["violations"]);

    let file = folder.read("wrong.tsv");
    let rows = BTreeMap::from_iter(file.lines().map(|line| line.split_once('\t').unwrap()));
    assert_eq!((rows.len(), file.lines().count()), (1000, 1000));
    let bands = BTreeSet::from_iter(
        rows.iter().map(|(word, label)| (word.len().next_power_of_two(), label)),
    );
    assert!(bands.len() >= 10, "{bands:?}");
    let outputs = |of: &str| {
        let lines = folder
            .autex_reading(
                &["run", of],
                &String::from_iter(rows.keys().map(|word| format!("{word}\n"))),
            )
            .text(0);
        Vec::from_iter(
            lines
                .lines()
                .map(|line| line.rsplit('\t').next().unwrap().parse::<f32>().unwrap() > 0.0),
        )
    };
    let labels = Vec::from_iter(rows.values().map(|&label| label == "1"));
    assert_eq!(outputs(&target), labels);
    assert!(outputs(&tomita).iter().zip(labels).all(|(&network, label)| network != label));
}

/// A language model over `()` that allows what `is_allowed` does: each symbol, and then the end.
fn language_model(is_allowed: fn(&str) -> [bool; 3]) -> Model {
    let alphabet: Alphabet = "()".parse().expect("an alphabet");
    let mut options = ModelOptions::default();
    options.alphabet = Some(alphabet.clone());
    options.task = Some(Task::LanguageModel);
    options.threshold = Some(0.1);
    let logits = move |word: &[Symbol]| {
        is_allowed(&alphabet.format(word)).map(|allowed| if allowed { 2.0 } else { -9.0 }).to_vec()
    };
    Model::from_fn(logits, &options).expect("a model")
}

#[test]
fn a_prefix_is_enough_to_show_a_wrong_move() {
    // It may close a bracket too many, but then never ends, so no word is wrongly accepted.
    let mut model = language_model(|prefix| {
        let depth = 2 * prefix.matches('(').count() as isize - prefix.len() as isize;
        let is_lost = prefix.starts_with("())");
        [true, depth > 0 || prefix == "()", depth == 0 && !is_lost]
    });
    let brackets = Signature::bracketed(2, &[(Symbol(0), Symbol(1))]).unwrap();
    let balanced =
        Automaton::new(model.alphabet().clone(), Machine::Spa(Spa::well_matched(brackets)))
            .unwrap();
    let mut options = AuditOptions::quick();
    options.max_length = 30;
    let found = audit(&mut model, &balanced, &options).unwrap();
    assert_eq!((found.verdict, found.kinds.len(), found.moves.len()), (Verdict::Violated, 0, 1));
    let wrong = &found.to_json()["moves"][0];
    assert_eq!(
        [&wrong["prefix"], &wrong["symbol"], &wrong["error"]],
        ["()", ")", "wrongly allowed"]
    );
    assert!((found.moves[0].probability - 1.0 / 3.0).abs() < 1e-3);

    options.only = Some(Mistake::FalseReject);
    assert_eq!(audit(&mut model, &balanced, &options).unwrap().verdict, Verdict::NoneFound);
}

#[test]
fn the_end_is_a_move_too() {
    let mut model = language_model(|prefix| [true, false, prefix.len() != 3]);
    let openers = Automaton::from_regex(r"\(*", model.alphabet()).unwrap();
    let mut options = AuditOptions::quick();
    options.max_length = 30;
    let found = audit(&mut model, &openers, &options).unwrap();
    let moves = Vec::from_iter(
        found.moves.iter().map(|wrong| (wrong.prefix.len(), &*wrong.name, wrong.error())),
    );
    assert_eq!(moves, [(3, "<end>", "wrongly forbidden")]);
}

#[test]
fn a_transformer_s_illegal_moves_are_those_that_its_table_lacks() {
    let path = fixture("networks/protocol-gpt2");
    let vocabulary = format!("--vocabulary={path}/vocabulary.txt");
    let target = format!("--spec={path}/target.dot");
    let found = Folder::new()
        .autex(&["audit", &path, &vocabulary, &target, "--time=600", "--json"])
        .json(1);
    let table = std::fs::read_to_string(format!("{path}/target.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|row| Vec::from_iter(row.split('\t')));
    let next = BTreeMap::from_iter(rows.map(|row| ((row[0], row[1]), row.get(3).copied())));

    let mut illegal = BTreeSet::new();
    for wrong in found["moves"].as_array().unwrap() {
        let prefix = wrong["prefix"].as_str().unwrap().split_whitespace();
        let state = prefix.fold("0", |state, symbol| next[&(state, symbol)].unwrap());
        assert_eq!(wrong["state"], format!("s{state}"));
        let pair = (state, wrong["symbol"].as_str().unwrap());
        let is_allowed = wrong["probability"].as_f64() >= found["threshold"].as_f64();
        assert_ne!(is_allowed, next.contains_key(&pair), "{wrong}");
        assert!(!is_allowed || illegal.insert(pair));
    }
    assert!(illegal.len() >= 17, "{illegal:?}");
}

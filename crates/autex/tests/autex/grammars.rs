//! `extract --as spa`, on networks and on closures whose grammar is known.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use autex::model::{Model, ModelOptions};
use autex::{ExtractOptions, Extraction, Kind, LearnerKind, Machine, Output, extract};
use autex_automata::spa::{Signature, Spa};
use autex_automata::{Alphabet, BlackBox, Symbol};
use serde_json::json;

use crate::command::{Folder, fixture, network};

fn options() -> ExtractOptions {
    let mut options = ExtractOptions::default();
    (options.kind, options.time) = (Some(Kind::Spa), Duration::from_secs(600));
    options
}

fn acceptor(alphabet: &Alphabet, accepts: impl Fn(&[Symbol]) -> bool + Send + 'static) -> Model {
    let mut options = ModelOptions::default();
    options.alphabet = Some(alphabet.clone());
    Model::from_fn(move |word| vec![if accepts(word) { 1.0 } else { -1.0 }], &options).unwrap()
}

fn balanced(alphabet: &Alphabet, brackets: &str) -> Spa {
    let symbols = alphabet.parse(brackets).unwrap();
    let pairs: Vec<_> = symbols.chunks(2).map(|pair| (pair[0], pair[1])).collect();
    Spa::well_matched(Signature::bracketed(alphabet.len(), &pairs).unwrap())
}

fn system(extraction: &Extraction) -> &Spa {
    match extraction.automaton.machine() {
        Machine::Spa(system) => system,
        other => panic!("{other:?} is no system"),
    }
}

/// Balanced words over `()[]a`, but only to depth 6.
fn shallow_model() -> (Model, Spa) {
    let alphabet = "()[]a".parse().unwrap();
    let truth = balanced(&alphabet, "()[]");
    let copy = truth.clone();
    (
        acceptor(&alphabet, move |word| copy.accepts(word) && copy.signature().depth(word) <= 6),
        truth,
    )
}

#[test]
fn bracket_networks_give_their_true_language_and_a_confirmed_departure() {
    for (name, brackets) in [("bp-gru", "()"), ("bp-lstm", "()"), ("dyck3-lm-gru", "{}()[]")] {
        let mut model = Model::open(network(name), &ModelOptions::default()).unwrap();
        let extraction = extract(&mut model, &options()).unwrap();
        let truth = balanced(model.alphabet(), brackets);
        assert_eq!(system(&extraction), &truth, "{name}");

        let departure = &extraction.to_json()["shallowest_departure"];
        let word = model.alphabet().parse(departure["word"].as_str().unwrap()).unwrap();
        let accepted = model.classifier().unwrap().answer_one(&word).unwrap() == 1;
        assert_ne!(accepted, truth.accepts(&word), "{name}");
        assert_eq!(departure["network"], accepted);
        assert_eq!(departure["depth"], truth.signature().depth(&word));
    }
}

#[test]
fn the_depth_at_which_a_model_fails_is_reported() {
    for learner in [LearnerKind::Ttt, LearnerKind::LStar] {
        let ((mut model, truth), mut options) = (shallow_model(), options());
        options.learner = Some(learner);
        let extraction = extract(&mut model, &options).unwrap();
        assert_eq!(system(&extraction), &truth);
        let report = extraction.to_json();
        assert_eq!(report["brackets"], json!([["(", ")"], ["[", "]"]]));
        assert_eq!(report["holds_to_depth"], 6);
        assert_eq!(report["shallowest_departure"]["depth"], 7);
        let shortest = &extraction.exceptions[0];
        assert_eq!((shortest.word.len(), &shortest.network), (14, &Output::Verdict(false)));
    }
}

#[test]
fn a_depth_is_claimed_only_after_every_nest_of_it() {
    let mut threshold = ModelOptions::default();
    threshold.threshold = Some(0.02);
    let mut model = Model::open(crate::command::network("dyck3-lm-gru"), &threshold).unwrap();
    let extraction = extract(&mut model, &options()).unwrap();
    let report = extraction.to_json();
    // The network accepts `{{{{{{}}}}}`, which is a nest of depth 6 with a bracket missing.
    let depth = report["holds_to_depth"].as_u64().unwrap();
    assert!(depth < 6);
    assert_eq!(report["every_nest_tried_to_depth"], depth);
    let failing = model.alphabet().parse(report["failing_nest"].as_str().unwrap()).unwrap();
    let is_accepted = model.classifier().unwrap().answer_one(&failing).unwrap() == 1;
    assert_ne!(is_accepted, system(&extraction).accepts(&failing));
}

#[test]
fn the_papers_palindromes_are_found_with_their_one_return_symbol() {
    let text = std::fs::read_to_string(fixture("systems/palindromes.json")).unwrap();
    let (alphabet, truth) = Spa::from_json(&text).unwrap();
    let copy = truth.clone();
    let extraction =
        extract(&mut acceptor(&alphabet, move |word| copy.accepts(word)), &options()).unwrap();
    let found = system(&extraction);
    assert_eq!(extraction.to_json()["brackets"], json!([["F", "R"], ["G", "R"]]));
    for (from, to) in [(found, &truth), (&truth, found)] {
        for word in from.random_words(2000, 40, 0).unwrap().iter() {
            assert!(to.accepts(word), "{}", alphabet.format(word));
        }
    }
    assert_eq!((extraction.fidelity, extraction.exceptions.len()), (1.0, 0));
}

/// Strips one value of `n`, `[v,v,…]` or `{k:v,k:v,…}` from `text`.
fn after_value(text: &str) -> Option<&str> {
    let (key, closer) = match text.get(..1)? {
        "n" => return Some(&text[1..]),
        "[" => ("", ']'),
        "{" => ("k:", '}'),
        _ => return None,
    };
    let (mut rest, mut separator) = (&text[1..], "");
    while !rest.starts_with(closer) {
        rest = after_value(rest.strip_prefix(separator)?.strip_prefix(key)?)?;
        separator = ",";
    }
    Some(&rest[1..])
}

#[test]
fn nested_records_are_found_though_their_words_are_rare() {
    let alphabet = Alphabet::new(["{", "}", "[", "]", ",", ":", "k", "n"]).unwrap();
    let names = alphabet.clone();
    let mut model = acceptor(&alphabet, move |word| after_value(&names.format(word)) == Some(""));
    let extraction = extract(&mut model, &options()).unwrap();
    assert_eq!((extraction.fidelity, extraction.exceptions.len()), (1.0, 0));
    let word = alphabet.parse("{k:[n,{},[]],k:n,k:{k:n}}").unwrap();
    assert!(system(&extraction).accepts(&word));
}

#[test]
fn a_model_with_one_answer_in_a_hundred_flipped_still_gives_its_grammar() {
    let alphabet = "()[]ab".parse().unwrap();
    let truth = balanced(&alphabet, "()[]");
    for seed in 0..5 {
        let copy = truth.clone();
        let mut model = acceptor(&alphabet, move |word| {
            let draw = BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, word));
            copy.accepts(word) != draw.is_multiple_of(100)
        });
        let extraction = extract(&mut model, &options()).unwrap();
        assert_eq!(system(&extraction), &truth);
        assert!((0.98..0.998).contains(&extraction.fidelity));
    }
}

#[test]
fn a_network_without_nesting_is_said_to_have_none() {
    let folder = Folder::new();
    for name in ["tomita2-gru", "tomita5-gru", "tomita6-gru"] {
        let report = folder.autex(&["extract", &network(name), "--as", "spa", "--json"]).json(0);
        assert_eq!(report["brackets"], json!([]));
        assert!(report["notes"][0].as_str().unwrap().contains("no nested structure"));
    }
}

#[test]
fn a_grammar_is_written_read_back_and_audited() {
    let (folder, network) = (Folder::new(), network("bp-gru"));
    let args = ["extract", &network, "--as", "spa", "--brackets", "()", "-o", "bp.json"];
    assert!(folder.autex(&args).text(0).contains(r#"S ::= ( [a-z] | "(" S ")" )*"#));
    assert_eq!(folder.autex_reading(&["run", "bp.json"], "(a)\n)(\n").text(0), "(a)\t1\n)(\t0\n");
}

#[test]
fn options_that_cannot_be_met_are_refused() {
    let refusal = |change: fn(&mut ExtractOptions)| {
        let mut options = options();
        change(&mut options);
        extract(&mut shallow_model().0, &options).unwrap_err().to_string()
    };
    assert!(refusal(|it| it.brackets = Some("{}".into())).contains("lacks"));
    assert!(refusal(|it| it.brackets = Some("() (]".into())).contains("opens two pairs"));
    assert!(refusal(|it| it.max_states = Some(2)).contains("3 procedures"));
}

#[test]
fn wrong_brackets_are_pointed_out() {
    let mut options = options();
    options.brackets = Some("a]".into());
    let extraction = extract(&mut shallow_model().0, &options).unwrap();
    assert!(
        extraction.notes.iter().any(|note| note.contains("`brackets`")),
        "{:?}",
        extraction.notes
    );
}

#[test]
fn an_interrupt_at_any_point_leaves_a_result() {
    use std::sync::atomic::{AtomicUsize, Ordering};
    let (alphabet, mut options) = ("()[]a".parse().unwrap(), options());
    let truth = balanced(&alphabet, "()[]");
    let copy = truth.clone();
    let whole =
        extract(&mut acceptor(&alphabet, move |word| copy.accepts(word)), &options).unwrap();
    let all = whole.membership_queries as usize;
    for limit in [1, all / 50, all / 4, all / 2, all * 3 / 4, all * 9 / 10] {
        options.deadline = autex_automata::Deadline::default();
        let (deadline, copy, asked) =
            (options.deadline.clone(), truth.clone(), AtomicUsize::new(0));
        let mut model = acceptor(&alphabet, move |word| {
            if asked.fetch_add(1, Ordering::Relaxed) == limit {
                deadline.interrupt();
            }
            copy.accepts(word)
        });
        let extraction = extract(&mut model, &options).unwrap();
        assert_eq!((extraction.automaton.kind(), extraction.stop.name()), ("spa", "interrupted"));
    }
}

//! `audit`, on models whose faults are known by construction and on the fixtures.

use autex::model::{Model, ModelOptions};
use autex::{Audit, AuditOptions, Automaton, Machine, Output, Violation, audit};
use autex_automata::spa::{Signature, Spa};
use autex_automata::{Alphabet, BlackBox, Deadline, Dfa, Symbol};
use autex_search::Stop;
use serde_json::json;

use crate::command::{Folder, fixture, network};

/// The model that gives `logits` for the text of a word.
pub(crate) fn model(
    alphabet: &str,
    logits: impl Fn(&str) -> Vec<f32> + Send + Sync + 'static,
) -> Model {
    let alphabet: Alphabet = alphabet.parse().expect("an alphabet");
    let mut options = ModelOptions::default();
    options.alphabet = Some(alphabet.clone());
    Model::from_fn(move |word: &[Symbol]| logits(&alphabet.format(word)), &options)
        .expect("a model")
}

pub(crate) fn acceptor(alphabet: &str, accepts: fn(&str) -> bool) -> Model {
    model(alphabet, move |word| vec![if accepts(word) { 1.0 } else { -1.0 }])
}

fn against_regex(mut model: Model, pattern: &str) -> Audit {
    let specification = Automaton::from_regex(pattern, model.alphabet()).expect("a pattern");
    audit(&mut model, &specification, &AuditOptions::default()).expect("an audit")
}

fn shortest_of_each_kind(found: &Audit) -> Vec<(&str, String)> {
    let shortest = |kind: &autex::ViolationKind| found.alphabet.format(&kind.violations[0].word);
    found.kinds.iter().map(|kind| (kind.error.name(), shortest(kind))).collect()
}

#[test]
fn a_model_that_is_wrong_on_the_empty_word_alone_has_no_violation() {
    let found = against_regex(acceptor("ab", |word| !word.is_empty() && !word.contains('b')), "a*");
    assert_eq!((found.kinds.len(), found.stop), (0, Stop::Converged));
    assert_eq!(found.empty_word.unwrap().network, Output::Verdict(false));
}

#[test]
fn violations_are_shrunk_and_sorted_into_kinds() {
    let faulty =
        |word: &str| word.contains(&"b".repeat(40)) || word.ends_with('a') && word != "cba";
    let found = against_regex(acceptor("abc", faulty), ".*a");
    let expected = [("false reject", "cba".to_owned()), ("false accept", "b".repeat(40))];
    assert_eq!(shortest_of_each_kind(&found), expected);
    assert_eq!(found.kinds[1].cause, autex::verify::Cause::Repetition);
}

#[test]
fn a_fault_that_random_words_never_reach_is_found() {
    let lenient = |word: &str| {
        let body = word.strip_prefix("begin").and_then(|rest| rest.strip_suffix("end"));
        body.is_some_and(|body| body.chars().all(|letter| "xyz".contains(letter)))
    };
    let found = against_regex(acceptor("abcdefghijklmnopqrstuvwxyz", lenient), "begin[xy]*end");
    assert_eq!(shortest_of_each_kind(&found), [("false accept", "beginzend".to_owned())]);
}

#[test]
fn a_classifier_is_judged_by_a_moore_machine() {
    let specification = Automaton::parse(
        r#"digraph { __start0 -> p; p [label="p|1"]; q [label="q|2"]; r [label="r|3"];
           edge [label=a]; p -> q -> r -> p }"#,
    );
    let one_hot = |hot| (0..3).map(|class| f32::from(class == hot)).collect();
    let mut tires = model("a", move |word| one_hot(word.len().min(30) % 3));
    let found = audit(&mut tires, &specification.unwrap(), &AuditOptions::default()).unwrap();
    assert_eq!(shortest_of_each_kind(&found), [("wrong class", "a".repeat(31))]);
    let expected = json!({ "word": "a".repeat(31), "network": "1", "spec": "2" });
    assert_eq!(found.to_json()["violations"][0], expected);
}

#[test]
fn a_verdict_that_rounding_could_turn_is_no_violation() {
    let narrow = |word: &str| vec![if word.len() == 3 { 1e-6 } else { -1.0 }];
    let found = against_regex(model("a", narrow), "b");
    assert_eq!((found.kinds.len(), found.doubtful.unwrap().word.len()), (0, 3));
}

#[test]
fn a_language_model_is_judged_by_a_system_of_procedures() {
    let mut model = Model::open(network("anbn-lm-lstm"), &ModelOptions::default()).unwrap();
    let (a, b) = (Symbol(0), Symbol(1));
    let mut system = Spa::empty(Signature::bracketed(2, &[(a, b)]).unwrap());
    let one_call = Dfa::explore(
        2,
        0,
        |&calls, symbol| if symbol == a && calls == 0 { 1 } else { 2 },
        |&calls| calls < 2,
    );
    for procedure in system.signature().procedures() {
        system.set_procedure(procedure, one_call.clone()).unwrap();
    }
    let anbn = Automaton::new(model.alphabet().clone(), Machine::Spa(system)).unwrap();

    let found = audit(&mut model, &anbn, &AuditOptions::default()).unwrap();
    assert!(found.threshold.is_some() && !found.kinds.is_empty());
    for Violation { word, network, spec, .. } in found.violations() {
        let half = word.len() / 2;
        assert_eq!(*spec, Output::Verdict(*word == [vec![a; half], vec![b; half]].concat()));
        let class = model.classifier().unwrap().answer_one(word).unwrap();
        assert_eq!(*network, Output::Verdict(class == 1));
        assert_ne!(network, spec);
    }
}

#[test]
fn an_interrupted_audit_says_so() {
    let mut options = AuditOptions::default();
    options.deadline = Deadline::default();
    options.deadline.interrupt();
    let mut model = acceptor("a", |_| true);
    let specification = Automaton::from_regex("a", model.alphabet()).unwrap();
    assert_eq!(audit(&mut model, &specification, &options).unwrap().stop, Stop::Interrupted);
}

#[test]
fn violations_are_what_run_gives_and_the_same_for_one_seed() {
    let (folder, email) = (Folder::new(), network("email-lstm"));
    let target = fixture("networks/email-lstm.target.regex");
    let pattern = std::fs::read_to_string(&target).unwrap();
    let violations = |threads| {
        let flags = ["--spec", &target, "--json", "--time", "600", "--threads", threads];
        folder.autex(&[&["audit", &email][..], &flags].concat()).json(1)["violations"].take()
    };
    let found = violations("1");
    assert_eq!(found, violations("2"));

    let regex = regex_automata::meta::Regex::new(&format!("^(?:{})$", pattern.trim())).unwrap();
    for violation in found.as_array().unwrap() {
        let word = violation["word"].as_str().unwrap();
        let line = folder.autex_reading(&["run", &email], word).text(0);
        let logit: f32 = line.trim().split('\t').nth(1).unwrap().parse().unwrap();
        assert_eq!(violation["network"], logit > 0.0);
        assert_eq!(violation["spec"], regex.is_match(word));
        assert_ne!(violation["network"], violation["spec"]);
    }
}

#[test]
fn a_specification_over_other_symbols_is_refused() {
    let (folder, tomita) = (Folder::new(), network("tomita1-gru"));
    let letters = fixture("formats/dfa.dot");
    folder.autex(&["audit", &tomita, "--spec", &letters]).assert_refused("--alphabet");
    folder.autex(&["audit", &tomita, "--regex", "a+"]).assert_refused("matches no word");
    folder.autex(&["audit", &tomita]).assert_refused("--regex");
}

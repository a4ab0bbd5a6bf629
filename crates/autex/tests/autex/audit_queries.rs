//! Which words an audit asks, and how many.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use autex::model::{Model, ModelOptions};
use autex::{Audit, AuditOptions, Automaton, Stop, Verdict, audit, audit_near};
use autex_automata::Alphabet;
use regex_automata::meta::Regex;

use crate::command::{Folder, network};

/// A black box over `abc`, and the words that have reached it.
fn logged(accepts: fn(&str) -> bool, max_queries: Option<u64>) -> (Model, Arc<Mutex<Vec<String>>>) {
    let alphabet: Alphabet = "abc".parse().expect("an alphabet");
    let log = Arc::<Mutex<Vec<String>>>::default();
    let mut options = ModelOptions::default();
    options.alphabet = Some(alphabet.clone());
    options.max_queries = max_queries;
    let own = Arc::clone(&log);
    let function = move |word: &[_]| {
        let text = alphabet.format(word);
        own.lock().expect("a log").push(text.clone());
        // The scores differ, so that they are followed.
        vec![(2.0 + text.len() as f32) * if accepts(&text) { 1.0 } else { -1.0 }]
    };
    (Model::from_fn(function, &options).expect("a model"), log)
}

fn against(model: &mut Model, regex: &str, options: &AuditOptions) -> Audit {
    let specification = Automaton::from_regex(regex, model.alphabet()).expect("a pattern");
    audit(model, &specification, options).expect("an audit")
}

fn within(model: &Model, pattern: &str, max_length: usize) -> AuditOptions {
    let mut options = AuditOptions::default();
    options.within = Some(Automaton::from_regex(pattern, model.alphabet()).expect("a pattern"));
    options.max_length = max_length;
    options
}

#[test]
fn no_word_is_asked_twice_or_outside_the_pattern_and_the_length() {
    let is_allowed = Regex::new("^ab.{0,37}c$").unwrap();
    for near in [None, Some("abbbc"), Some("bbbbb")] {
        let (mut model, log) = logged(|word| !word.contains("cccc"), None);
        let mut options = within(&model, "ab.*c", 40);
        options.words.push(&model.alphabet().parse("cab").unwrap());
        options.near.extend(near.map(|word| model.alphabet().parse(word).unwrap()));
        options.examples = 50;
        log.lock().unwrap().clear();
        let found = match near {
            None => against(&mut model, ".*", &options),
            Some(_) => audit_near(&mut model, &options).unwrap(),
        };
        assert!(found.verdict == Verdict::Violated || near == Some("bbbbb"));
        let log = log.lock().unwrap();
        assert_eq!(BTreeSet::from_iter(log.iter()).len(), log.len());
        assert_eq!(found.queries, Some(log.len() as u64));
        // The verdict on the user's own word is needed to tell a flip.
        let outside = log.iter().find(|word| !is_allowed.is_match(word) && near != Some(word));
        assert_eq!(outside, None);
    }
}

#[test]
fn a_small_scope_is_enumerated_and_the_result_is_exact() {
    let (mut model, log) = logged(|word| word != "acbcabcc", None);
    log.lock().unwrap().clear();
    let options = within(&model, "a.{6}", 1000);
    let found = against(&mut model, ".*", &options);
    let exact = found.exact_error.unwrap();
    assert_eq!((found.verdict, exact.words, exact.wrong), (Verdict::NoneFound, 729, 0));
    assert!(log.lock().unwrap().len() <= 729);
    assert_eq!(found.provisos.not_covered()[1..], ["the empty word"]);

    // These take several rounds, and the one wrong word has no neighbour to give it away.
    let options = within(&model, ".*", 10);
    assert_eq!(against(&mut model, ".*", &options).shortest().unwrap().word.len(), 8);
    let (mut model, _) = logged(|_| true, None);
    let found = against(&mut model, ".*", &options);
    assert_eq!(found.exact_error.unwrap().words, (1..=10).map(|n| 3_usize.pow(n)).sum::<usize>());
    assert!(found.provisos.not_covered().contains(&"words of more than 10 symbols".into()));

    let found = against(&mut model, ".*", &AuditOptions::quick());
    assert_eq!((found.exact_error, &found.to_json()["is_exact"]), (None, &false.into()));
}

#[test]
fn ties_do_not_hide_a_clear_violation_from_an_exact_result() {
    let logit = |word: &str| vec![if word == "ccccc" { 2.0 } else { 1e-6 }];
    let mut model = crate::audit::model("abc", move |word| match word.len() {
        5 => logit(word),
        _ => vec![-2.0],
    });
    let options = within(&model, ".*", 5);
    assert_eq!(against(&mut model, "a{9}", &options).verdict, Verdict::Violated);
}

#[test]
fn a_limit_on_queries_holds_from_the_first_check_on() {
    for limit in [20, 60, 400, 3000] {
        let (mut model, log) = logged(|_| true, Some(limit));
        let found = against(&mut model, ".*", &AuditOptions::default());
        assert!(log.lock().unwrap().len() as u64 <= limit);
        assert_eq!(found.stop, Stop::Budget);
        assert_eq!(found.verdict == Verdict::NoneFound, limit >= 400, "{limit}");

        let (mut model, log) = logged(|word| !word.contains("aaaaaa"), Some(limit));
        let found = against(&mut model, ".*", &AuditOptions::default());
        assert!(log.lock().unwrap().len() as u64 <= limit);
        assert!(found.verdict == Verdict::Violated || limit < 400, "{limit}");
    }
}

#[test]
fn the_command_says_what_is_exact_and_what_ran_out() {
    let (folder, tomita) = (Folder::new(), network("tomita2-gru"));
    let audit =
        |flags: &[&str]| folder.autex(&[&["audit", &tomita, "--regex=(10)*"], flags].concat());
    let text = audit(&["--max-length=10"]).text(0);
    assert!(text.contains("exact: 0 wrong of 2,046 words"), "{text}");
    let text = audit(&["--max-queries=20"]).text(3);
    assert!(text.contains("raise --max-queries"), "{text}");
    assert_eq!(audit(&["--max-queries=2000", "--json"]).json(0)["stop"], "budget");
    audit(&["--within=.{20}", "--max-length=10"]).assert_refused("--max-length");
}

//! Audits against another network, a Mealy machine and a probabilistic automaton.

use autex::{AuditOptions, Automaton, Mistake, Verdict, audit_against};
use serde_json::json;

use crate::audit::{acceptor, model};
use crate::command::{Folder, fixture, network};

#[test]
fn a_rounded_copy_differs_from_its_original() {
    let folder = Folder::new();
    let [rounded, original] = ["vending-gru-4bit", "vending-gru"].map(network);
    folder.write("words.txt", "c1 c1 c1 c1\nc1 buy\nc2\nback\n");
    let flags = ["--words=words.txt", "--time=600", "--json", "-o", "audit.html", "--threads"];
    let audit = |threads| {
        folder
            .autex(&[&["audit", &rounded, "--spec", &original], &flags[..], &[threads]].concat())
            .json(1)
    };
    let found = audit("1");
    assert_eq!(found["violations"][0]["word"], "c1 c1 c1 c1");
    assert_eq!(found["error_on_words"]["error"], 0.25);
    assert!(folder.read("audit.html").contains(r#""kind":"comparison""#));
    let on_more = audit("3");
    for key in ["kinds", "error_by_length", "words"] {
        assert_eq!(found[key], on_more[key]);
    }

    folder.autex(&["audit", &original, "--spec", &original, "--rounds=1"]).text(0);
    folder.autex(&["compare", &rounded, &original]).assert_refused("autex audit");
    folder.autex(&["prove", &rounded, "--spec", &original]).assert_refused("autex audit");
    folder
        .autex(&["audit", &rounded, "--spec", &network("tomita1-gru")])
        .assert_refused("--alphabet");
}

#[test]
fn symbols_are_matched_by_name_and_the_question_can_be_narrowed() {
    let mut reference = acceptor("ba", |word| word.starts_with('a'));
    let mut model =
        acceptor("ab", |word| word.starts_with('a') && !word.contains("abba") || word == "bbb");
    let mut options = AuditOptions::quick();
    let mut shortest = |options: &AuditOptions| {
        let found = audit_against(&mut model, &mut reference, options).unwrap();
        found.shortest().map(|violation| found.alphabet.format(&violation.word))
    };
    assert_eq!(shortest(&options).unwrap(), "bbb");
    options.only = Some(Mistake::FalseReject);
    assert_eq!(shortest(&options).unwrap(), "abba");
    let alphabet = "ab".parse().unwrap();
    options.within = Some(Automaton::from_regex("a*b*", &alphabet).unwrap());
    assert_eq!(shortest(&options), None);
    options.within = None;
    options.near.push(&alphabet.parse("aaabaa").unwrap());
    assert!(shortest(&options).unwrap().contains("abba"));
}

#[test]
fn both_scores_lead_to_a_difference_that_chance_would_miss() {
    let lock = |code: &'static str| {
        model("0123456789", move |word| {
            vec![word.chars().zip(code.chars()).filter(|(a, b)| a == b).count() as f32 - 7.5]
        })
    };
    let found =
        audit_against(&mut lock("31415926"), &mut lock("31415927"), &AuditOptions::default())
            .unwrap();
    assert_eq!(found.verdict, Verdict::Violated);
    assert!(found.alphabet.format(&found.shortest().unwrap().word).starts_with("3141592"));
}

#[test]
fn a_reading_applies_to_the_file_that_leaves_it_open() {
    let folder = Folder::new();
    let weights = fixture("cases/weights/mean-pooled.pt");
    let reading = ["--alphabet=abc", "--assume=usual", "--assume=pooling=mean"];
    folder
        .autex(&[&["inspect", &weights, "-o", "mean.safetensors"], &reading[..]].concat())
        .text(0);
    let audit = |flags: &[&str]| {
        folder.autex(
            &[&["audit", &weights, "--spec=mean.safetensors", "--max-length=6"], flags].concat(),
        )
    };
    audit(&reading).text(0);
    // The settled file keeps its pooling and the order of its symbols.
    audit(&["--alphabet=abc", "--assume=usual", "--assume=pooling=last"]).text(1);
    audit(&["--alphabet=cba", "--assume=usual", "--assume=pooling=mean"]).text(1);
    audit(&["--alphabet=abc", "--assume=usual", "--assume=poling=mean"]).assert_refused("poling");
}

#[test]
fn a_sweep_shows_where_neighbours_differ() {
    let networks = ["vending-gru", "vending-gru-4bit"].map(network);
    let args = ["extract", &networks[0], &networks[1], "--max-states=4", "--time=600", "--json"];
    let rows = &Folder::new().autex(&args).json(0)["networks"];
    assert_eq!(rows[0]["network_difference"], json!(null));
    assert_eq!(rows[1]["network_difference"]["word"], "c1 c1 c1 c1");
}

#[test]
fn a_mealy_machine_is_a_specification() {
    let folder = Folder::new();
    let target = fixture("networks/vending-gru.target.dot");
    let [rounded, original] = ["vending-gru-4bit", "vending-gru"].map(network);
    let found = folder.autex(&["audit", &rounded, "--spec", &target, "--json"]).json(1);
    let first = &found["violations"][0];
    assert_eq!([&first["word"], &first["spec"]], ["c1 c1 c1 c1", "1"]);
    assert_eq!(found["empty_word"], json!(null));
    let exact =
        folder.autex(&["audit", &original, "--spec", &target, "--max-length=5", "--json"]).json(0);
    assert_eq!(exact["exact_error"]["words"], 4 + 16 + 64 + 256 + 1024);

    folder.autex(&["prove", &rounded, "--spec", &target]).text(1);
    folder
        .autex(&["prove", &original, "--spec", &target, "--within=(c2 buy )*", "--time=600"])
        .text(0);
}

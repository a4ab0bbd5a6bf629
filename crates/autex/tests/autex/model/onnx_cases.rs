//! Graphs that are easy to misread, against the outputs of ONNX Runtime.

use std::collections::BTreeMap;

use autex::model::{Model, ModelOptions};
use autex_automata::WordModel;
use autex_words::Sampler;
use serde::Deserialize;
use serde_json::Value;

use super::agree;
use crate::command::{Folder, Outcome, fixture};

#[derive(Deserialize)]
struct Case {
    file: String,
    flags: Vec<String>,
    outputs: BTreeMap<String, Vec<f32>>,
}

fn path(file: &str) -> String {
    fixture(&format!("cases/onnx/{file}"))
}

fn autex(command: &str, name: &str, flags: &[&str], words: &str) -> Outcome {
    let path = path(&format!("{name}.onnx"));
    Folder::new().autex_reading(&[&[command, &path], flags].concat(), words)
}

fn inspect(name: &str) -> Value {
    autex("inspect", name, &["--alphabet", "abc", "--json"], "").json(0)
}

/// Each case has only the flags for what its graph leaves open.
#[test]
fn every_graph_gives_the_outputs_of_onnx_runtime() {
    let fault = |line: &str| {
        let Case { file, flags, outputs } = serde_json::from_str(line).expect("a case");
        let flags: Vec<_> = flags.iter().map(String::as_str).collect();
        let words: String = outputs.keys().map(|word| format!("{word}\n")).collect();
        let output = autex("run", file.trim_end_matches(".onnx"), &flags, &words).0;
        let printed = String::from_utf8_lossy(&output.stdout);
        let ours = printed.lines().flat_map(|line| line.split('\t').skip(1).flat_map(str::parse));
        let theirs: Vec<_> = outputs.into_values().flatten().collect();
        let errors = String::from_utf8_lossy(&output.stderr);
        (!agree(&Vec::from_iter(ours), &theirs, 1e-4))
            .then(|| format!("{file}: {errors}{printed}expected {theirs:?}"))
    };
    let cases = std::fs::read_to_string(path("outputs.jsonl")).expect("the outputs");
    let faults: Vec<_> = cases.lines().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn a_graph_that_departs_only_where_no_test_comes_is_a_black_box() {
    for name in ["plain", "loop", "packed-final", "uint8"] {
        assert!(inspect(name)["parameters"].is_u64(), "{name}: {}", inspect(name));
    }
    for name in ["far-cut", "far-lengths", "far-branch", "loop-far-cap", "loop-far-end"] {
        assert!(inspect(name)["parameters"].is_null(), "{name}: {}", inspect(name));
    }
}

#[test]
fn what_accepts_by_its_first_symbol_is_not_proved_to_accept_by_its_last() {
    let flags = ["--alphabet", "01", "--assume", "usual", "--regex", "(0|1)*1"];
    autex("prove", "starts", &flags, "").assert_refused("");
    autex("audit", "starts", &flags, "").text(1);
}

#[test]
fn what_the_runtime_would_get_wrong_is_refused_by_name() {
    for (name, cause) in [
        ("same-lower", "the MaxPool that makes \"c\" wrong, which pads with `SAME_LOWER`"),
        ("hash", "the Mul that makes \"p\" wrong, whose integers need over 32 bits"),
        ("training", "`model.eval()`"),
    ] {
        autex("run", name, &["--alphabet", "abc"], "ab\n").assert_refused(cause);
    }
    autex("run", "hash", &["--alphabet", "abc"], "ab\n").assert_refused("--command");
}

#[test]
fn what_a_graph_leaves_open_is_asked() {
    let flags = ["--alphabet", "<pad>,a,b"];
    autex("run", "masked", &flags, "ab\n").assert_refused("input-attention_mask");
    autex("run", "tagger", &flags, "ab\n").assert_refused("pad-side");
}

#[test]
fn other_arithmetic_is_declared() {
    assert_eq!(inspect("half")["arithmetic"], "float16");
    assert!(inspect("loop")["arithmetic"].is_string());
    assert!(inspect("plain")["arithmetic"].is_null());
}

#[test]
fn a_word_that_would_not_fit_in_memory_is_not_run() {
    let flags = ["--alphabet", "abc"];
    autex("run", "long-words", &flags, &"a".repeat(15_000)).assert_refused("--memory");

    // The scores of eight heads of attention, and their softmax, are held at once.
    let mut options = ModelOptions::default();
    options.assumes_usual = true;
    options.memory = Some(256 << 20);
    let model = Model::open(path("long-words.onnx"), &options).expect("a model");
    let longest = model.longest_word().expect("a limit");
    assert!((64 << 20..=256 << 20).contains(&(2 * 8 * longest * longest * 4)), "{longest}");
}

#[test]
fn a_graph_answers_prefixes_in_one_run_unless_it_looks_ahead() {
    for (name, is_causal) in [("sum-so-far.onnx", true), ("sum-ahead.onnx", false)] {
        let open = |outputs_only| {
            let mut options = ModelOptions::default();
            options.alphabet = "abc".parse().ok();
            options.assumes_usual = true;
            options.outputs_only = outputs_only;
            Model::open(path(name), &options).unwrap()
        };
        let mut model = open(false);
        assert_eq!(model.answers_prefixes(), is_causal, "{name}");

        let words = Sampler::new(3, 0).random(40, 0..=12);
        let prefixes = words.iter().flat_map(|word| (1..=word.len()).map(|end| &word[..end]));
        let expected = open(true).outputs(&prefixes.collect()).unwrap();
        assert_eq!(model.raw().run_prefixes(&words).unwrap(), expected, "{name}");
    }
}

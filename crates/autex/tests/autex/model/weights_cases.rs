//! Trained networks whose weights do not say how they are run: each is refused until that is settled.

use super::agree;
use crate::command::{Folder, Outcome, fixture, network};

const LETTERS: &str = "--alphabet=abcdefghijklmnopqrstuvwxyz";

fn case(file: &str) -> String {
    fixture(&format!("cases/weights/{file}"))
}

fn autex(command: &str, file: &str, flags: &[&str]) -> Outcome {
    Folder::new().autex(&[&[command, &case(file)], flags].concat())
}

fn outputs(table: &str) -> Vec<f32> {
    table.lines().flat_map(|line| line.split('\t').skip(1).flat_map(str::parse)).collect()
}

#[track_caller]
fn assert_learns(file: &str, flags: &[&str], accepted: &[&str], rejected: &[&str]) {
    let folder = Folder::new();
    let flags = [flags, &["--as=dfa", "--max-states=8", "--time=600", "-o", "-"]].concat();
    folder.write("found.dot", autex("extract", file, &flags).text(0));
    let verdicts =
        folder.autex_reading(&["run", "found.dot"], &[accepted, rejected].concat().join("\n"));
    let expected = [vec![1.0; accepted.len()], vec![0.0; rejected.len()]].concat();
    assert_eq!(outputs(&verdicts.text(0)), expected, "{file}");
}

#[test]
fn every_command_but_inspect_refuses_and_says_how_to_go_on() {
    for command in
        [&["extract"][..], &["run"], &["audit", "--regex=.*a.*"], &["prove", "--regex=.*a.*"]]
    {
        for part in [
            "return linear(states[-1])",
            "pooling=last (usual) | mean | max | sum",
            "--assume usual",
            "print(word, *model(encode(word))",
        ] {
            let flags = [&["--alphabet=abc"], &command[1..]].concat();
            autex(command[0], "mean-pooled.pt", &flags).assert_refused(part);
        }
    }
    let found = autex("inspect", "mean-pooled.pt", &["--alphabet=abc", "--json"]).json(0);
    assert!(found["unsettled"]["questions"].to_string().contains("pooling"), "{found}");
}

#[test]
fn a_check_finds_the_reading_and_a_settled_file_keeps_it() {
    let vocabulary = format!("--vocabulary={}", case("padded-short.json"));
    for (name, alphabet, found) in [
        ("mean-pooled", "--alphabet=abc", "pooling=mean"),
        ("max-pooled", LETTERS, "pooling=max"),
        ("gelu-head", "--alphabet=0123456789abcdef", "head-activation=gelu"),
        ("padded", LETTERS, "padded to 20 on the right"),
        ("padded-short", &vocabulary, " on the right with input 0"),
    ] {
        let folder = Folder::new();
        let table = case(&format!("{name}.tsv"));
        let file = case(&format!("{name}.pt"));
        let mut args = vec!["inspect", &file, alphabet, "--check", &table, "-o", "net.safetensors"];
        args.extend((name == "gelu-head").then_some("--task=regressor"));
        let text = folder.autex(&args).text(0);
        assert!(text.contains(found), "{text}");

        let ours = outputs(&folder.autex(&["run", "net.safetensors", &table]).text(0));
        let theirs = outputs(&std::fs::read_to_string(&table).expect("a table"));
        assert!(agree(&ours, &theirs, 1e-4), "{name}: {ours:?}, not {theirs:?}");
        let text = folder.autex(&["inspect", "net.safetensors"]).text(0);
        assert!(text.contains("the model's own outputs for"), "{text}");
    }
}

#[test]
fn a_mean_is_not_proved_to_be_the_last_state() {
    let flags = ["--alphabet=abc", "--regex=.*a.*", "--check", &case("mean-pooled.tsv")];
    autex("audit", "mean-pooled.pt", &flags).text(1);
    assert_ne!(autex("prove", "mean-pooled.pt", &flags).0.status.code(), Some(0));
}

#[test]
fn a_check_that_fits_two_readings_asks_for_a_word_that_tells_them_apart() {
    let folder = Folder::new();
    let path = case("mean-pooled.pt");
    let run = |words: &str| {
        let args = ["run", &path, "--alphabet=abc", "--assume=pooling=mean", "--assume=usual"];
        folder.write("outputs.tsv", folder.autex_reading(&args, words).text(0));
        folder.autex_reading(&["run", &path, "--alphabet=abc", "--check=outputs.tsv"], "cccca\n")
    };
    // Over one position, all poolings are the same.
    run("a\nb\nc\n").assert_refused("add these words to the file of --check");
    assert!(outputs(&run("a\nb\ncab\n").text(0))[0] < 0.0);
}

#[test]
fn a_padding_row_is_a_question_and_its_side_has_no_usual_answer() {
    for file in ["padded.pt", "padded.onnx"] {
        autex("run", file, &[LETTERS]).assert_refused("padded to one length?");
        let flags = [LETTERS, "--assume=usual", "--pad-to=20"];
        autex("run", file, &flags).assert_refused("Add --pad-side right|left.");
        let flags = [LETTERS, "--assume=usual", "--pad-side=right"];
        autex("run", file, &flags).assert_refused("give --pad-to");
    }
}

#[test]
fn an_output_from_zero_to_one_is_asked_about_and_its_threshold_is_shown() {
    let flags = ["--alphabet=0123456789", "--assume=usual", "--assume=score=probability"];
    autex("extract", "zero-to-one.pt", &flags[..1])
        .assert_refused("score=logit (usual) | probability");
    assert!(autex("inspect", "zero-to-one.pt", &flags).text(0).contains("accepts above 0.5"));
    assert_learns("zero-to-one.pt", &flags, &["7", "12378", "7000"], &["1", "1238", "0000"]);
    let text = Folder::new().autex(&["extract", &network("tomita1-gru")]).text(0);
    assert!(text.contains("accepts above 0\n") && text.contains("rests on the file"), "{text}");
}

#[test]
fn a_language_model_and_its_start_are_questions() {
    let flags = ["--alphabet=aeiouklmnrst."];
    autex("extract", "language-model.pt", &flags)
        .assert_refused("task=classifier (usual) | language-model");
    let flags = [flags[0], "--task=language-model", "--end-symbol=."];
    autex("extract", "language-model.pt", &flags).assert_refused("start=none (usual) | end-symbol");

    autex("extract", "start-first.pt", &[LETTERS]).assert_refused("--start-symbol");
    let flags = [LETTERS, "--start-symbol=.", "--end-symbol=."];
    autex("extract", "start-first.pt", &flags).assert_refused("start-and-end=last (usual) | first");
    let flags = [&flags[..], &["--assume=start-and-end=first", "--assume=usual"]].concat();
    assert_learns("start-first.pt", &flags, &["ba", "doki", "rutale"], &["ab", "b", "bax"]);
}

#[test]
fn a_network_without_an_embedding_may_read_real_numbers() {
    let path = super::checkpoint("numbers.pt");
    Folder::new().autex(&["run", &path]).assert_refused("one-hot symbols, or real numbers?");
    Folder::new().autex(&["run", &path, "--assume=input=numbers"]).assert_refused("--inputs FILE");
}

#[test]
fn stored_networks_of_each_version_open_and_a_later_one_is_named() {
    let folder = Folder::new();
    let path = fixture("formats/network-2.safetensors");
    let table = case("padded.tsv");
    let ours = outputs(&folder.autex(&["run", &path, &table]).text(0));
    assert!(agree(&ours, &outputs(&std::fs::read_to_string(table).expect("a table")), 1e-4));

    let mut bytes = std::fs::read(&path).expect("a fixture");
    let key = br#""version":"2""#;
    let place = bytes.windows(key.len()).position(|part| part == key).expect("a version");
    bytes[place + key.len() - 2] = b'9';
    folder.write("later.safetensors", bytes);
    folder.autex(&["inspect", "later.safetensors"]).assert_refused("needs a newer autex");
}

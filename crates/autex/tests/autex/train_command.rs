//! `autex train`: short real trainings, judged by the other commands.

use autex::model::Task;
use autex::train::TrainingSet;

use crate::command::{Folder, Outcome, fixture};

/// Runs `line`, whose arguments hold no spaces, and then `more`.
fn autex(folder: &Folder, line: &str, more: &[&str]) -> Outcome {
    folder.autex(&Vec::from_iter(line.split(' ').chain(more.iter().copied())))
}

/// Trains with `options` until no mistake is left, and extracts the automaton of `target` again.
fn assert_round_trip(target: &str, options: &str) {
    let (folder, target) = (Folder::new(), fixture(target));
    let line = format!("train --json -o net.safetensors {options} --spec");
    let report = autex(&folder, &line, &[&target]).json(0);
    assert_eq!(report["training"]["accuracy"], 1.0, "{target}: {report}");
    println!("{target}: {report}");
    autex(&folder, "extract net.safetensors --time 600 -o net.json", &[]).text(0);
    autex(&folder, "compare net.json", &[&target]).text(0);
}

#[test]
fn a_network_trained_on_a_dfa_gives_it_back() {
    assert_round_trip("networks/tomita4-gru.target.dot", "--samples 1000 --max-length 20");
}

#[test]
#[ignore = "takes minutes; `just train-tomita` runs it"]
fn all_tomita_languages_are_learned_from_nothing() {
    for number in 1..=7 {
        assert_round_trip(&format!("networks/tomita{number}-gru.target.dot"), "--seed 0");
    }
}

/// Every word of up to seven bits, with `label` of its ones.
fn labelled(label: impl Fn(usize) -> String) -> String {
    let row = |number: u32| {
        let word = &format!("{number:b}")[1..];
        format!("{word}\t{}\n", label(word.matches('1').count()))
    };
    (1..256).map(row).collect()
}

#[test]
fn labels_decide_the_task() {
    type Label = fn(usize) -> String;
    let cases: [(&str, Label, &[f64]); 3] = [
        ("acceptor", |ones| (ones > 2).to_string(), &[1.0]),
        ("classifier", |ones| ["few", "more", "most"][ones.min(2)].into(), &[-1.0, -1.0, 1.0]),
        ("regressor", |ones| (0.5 - ones as f64).to_string(), &[-1.0]),
    ];
    for (task, label, signs) in cases {
        let folder = Folder::new();
        folder.write("words.tsv", labelled(label));
        let report = autex(&folder, "train words.tsv --json -o net.safetensors", &[]).json(0);
        assert_eq!(report["task"], task);
        let row = folder.autex_reading(&["run", "net.safetensors"], "111111\n").text(0);
        let outputs: Vec<f64> =
            row.split_whitespace().skip(1).map(|x| x.parse().unwrap()).collect();
        let best = outputs.iter().copied().fold(f64::MIN, f64::max);
        let sign = |&output: &f64| if signs.len() > 1 { output - best } else { output }.signum();
        assert_eq!(Vec::from_iter(outputs.iter().map(sign)), signs, "{task}: {row}");
    }
}

#[test]
fn a_relu_network_is_read_back_as_one() {
    let folder = Folder::new();
    let line =
        "train --regex 1* --alphabet 01 --cell relu --samples 50 --epochs 1 -o net.safetensors";
    autex(&folder, line, &[]).text(0);
    folder.write("words.txt", "0110\n");
    let run = |flags| autex(&folder, "run net.safetensors words.txt", flags).text(0);
    assert_eq!(run(&[]), run(&["--activation", "relu"]));
    assert_ne!(run(&[]), run(&["--activation", "tanh"]));
}

#[test]
fn every_spelling_of_a_table_gives_the_same_set() {
    let read = |text| TrainingSet::from_text(text, None, None, 0).unwrap();
    let clean = read("011\t1\n\t0\n10\t0\n");
    for text in [
        "word\tlabel\n011\tTRUE\n\n\tFalse\n10 \t no\t\n",
        "My words\n\nWord,Label\n011,1\n\"\",0\n,\n\"10\",0",
        "class;sequence\n1;011\n0;\n0;10\n",
        "w, y\n011, +1\n, -1\n10, -1\n",
        "4 2\n1 3 0 1 1\n0 0\n-1 1 1\n0 2 1 0\n",
    ] {
        assert_eq!(read(text), clean, "{text:?}");
    }
    let spaced = TrainingSet::from_text("up down\n\nup\n", None, Some(Task::LanguageModel), 0);
    assert_eq!(spaced.unwrap().alphabet.names(), ["down", "up"]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (text, cause) in [
        ("", "words.tsv: there is no word"),
        ("01\t1\n\n10\n11\t0\n", "line 3: expected two columns"),
        ("01,1\n\"10,0\n11,0\n", "line 2: a quote is not closed"),
        ("01\t1\n10\t1\n", "every word has the same label"),
        ("0\t0.5\n1\tn/a\n", "line 2: the label \"n/a\" is not a finite number"),
        ("0\t1\n1\t0\n00\t1\n01\tflase\n10\t0\n", "line 4: the label \"flase\" is not 1 or 0"),
        ("3 2\n1 1 0\n0 1 1\n", "announces 3 words, but there are 2"),
    ] {
        let folder = Folder::new();
        folder.write("words.tsv", text);
        autex(&folder, "train words.tsv -o net.safetensors", &[]).assert_refused(cause);
        assert!(!folder.path("net.safetensors").exists());
    }
    let line = "train --regex 1* --alphabet 01 -o net.pt";
    autex(&Folder::new(), line, &[]).assert_refused("must end in .safetensors");
}

//! Other people's networks, where `AUTEX_THIRD_PARTY` names their folder.

use std::path::Path;

use autex::Automaton;
use autex::files::{read_text, read_words};
use autex::model::{Model, ModelOptions, Side, Task, Vectors};
use autex_automata::{BlackBox, Symbol, Words};

use crate::command::third_party;

fn usual() -> ModelOptions {
    let mut options = ModelOptions::default();
    options.assumes_usual = true;
    options
}

#[test]
fn the_des_lab_networks_follow_their_targets_on_short_words() {
    let Some(folder) = third_party("des-lab") else { return };
    for line in read_text(&folder.join("index.tsv")).expect("an index").lines().skip(1) {
        let [file, target, alphabet, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line} lacks columns")
        };
        let mut options = usual();
        options.alphabet = Some(alphabet.parse().expect("an alphabet"));
        if file.contains("_relu_") {
            options.conventions.insert("activation".into(), "relu".into());
        }
        let mut model = Model::open(folder.join(file), &options).expect(file);
        let target = Automaton::load(folder.join(target)).expect(target);

        let count = model.alphabet().len();
        let digit = |number: usize, place| Symbol::new(number / count.pow(place) % count);
        let words: Words =
            (0..count.pow(4)).map(|n| Vec::from_iter((0..4).map(|at| digit(n, at)))).collect();
        let classes = model.classifier().and_then(|mut view| view.answer(&words)).expect(file);
        let output = |word| {
            let word = target.alphabet().parse(&model.alphabet().format(word)).expect("a word");
            target.run(&word).expect("an output").to_string()
        };
        // Classes are the target's outputs in ascending order.
        let mut pairs: Vec<_> = words.iter().map(output).zip(classes).collect();
        pairs.sort();
        pairs.dedup();
        assert!(pairs.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1), "{file}: {pairs:?}");
    }
}

/// The words of a file with the number after each.
fn recorded(path: &Path, model: &Model) -> (Words, Vec<f32>) {
    let labels = autex_automata::formats::read_labels(&read_text(path).expect("a file"));
    (read_words(path, model.alphabet()).expect("words"), labels.into_iter().flatten().collect())
}

#[test]
fn dgaintel_gives_the_outputs_of_keras() {
    let Some(folder) = third_party("dgaintel") else { return };
    let mut options = usual();
    options.alphabet =
        Some("-.0123456789_abcdefghijklmnopqrstuvwxyz".parse().expect("an alphabet"));
    options.pad_side = Some(Side::Right);
    let mut model = Model::open(folder.join("model.h5"), &options).expect("a model");
    let (words, theirs) = recorded(&folder.join("outputs.tsv"), &model);
    assert!(super::agree(&model.outputs(&words).expect("outputs"), &theirs, 1e-4));
}

#[test]
fn deeplog_gives_its_recorded_verdicts() {
    let Some(folder) = third_party("deeplog") else { return };
    let mut options = usual();
    options.inputs = Some(Vectors::read(&folder.join("inputs.tsv")).expect("inputs"));
    (options.window, options.top_k) = (Some(10), Some(9));
    let mut model = Model::open(folder.join("model.pt"), &options).expect("a model");
    for file in ["normal.tsv", "abnormal.tsv"] {
        let (words, theirs) = recorded(&folder.join(file), &model);
        let ours = model.classifier().and_then(|mut view| view.answer(&words)).expect(file);
        assert!(ours.iter().map(|&class| class as f32).eq(theirs), "{file}");
    }
}

/// The network, its words, and the output that was recorded for each.
fn taysir(name: &str, inputs: usize, task: Task) -> Option<(Model, Words, Vec<f64>)> {
    let path =
        |extension| third_party("taysir").map(|folder| folder.join(format!("{name}.{extension}")));
    let mut options = usual();
    options.task = Some(task);
    options.start_symbol = Some((inputs - 2).to_string());
    options.end_symbol = Some((inputs - 1).to_string());
    let model = Model::open(path("pth")?, &options).expect(name);
    let words = read_words(&path("words")?, model.alphabet()).expect("words");
    let recorded = read_text(&path("outputs")?).expect("outputs");
    Some((model, words, recorded.lines().map(|line| line.parse().expect("a number")).collect()))
}

#[test]
fn the_taysir_acceptors_give_their_recorded_classes() {
    for (name, inputs) in [("1.2", 18), ("1.9", 7), ("1.10", 7)] {
        let Some((mut model, words, recorded)) = taysir(name, inputs, Task::Acceptor) else {
            return;
        };
        let classes = model.classifier().and_then(|mut view| view.answer(&words)).expect(name);
        let wrong =
            classes.iter().zip(&recorded).filter(|&(&ours, &theirs)| f64::from(ours) != theirs);
        assert_eq!((classes.len(), wrong.count()), (recorded.len(), 0), "{name}");
    }
}

#[test]
fn the_taysir_language_models_give_their_recorded_probabilities() {
    for (name, inputs) in [("2.3", 17), ("2.4", 22)] {
        let Some((mut model, words, recorded)) = taysir(name, inputs, Task::LanguageModel) else {
            return;
        };
        let ours = model.regressor().and_then(|mut view| view.answer(&words)).expect(name);
        assert_eq!(ours.len(), recorded.len());
        for (ours, theirs) in ours.into_iter().zip(recorded) {
            // They were multiplied up in `f32`, whose least numbers are coarse.
            assert!((ours - theirs).abs() <= 1e-4 * theirs + 1e-43, "{name}: {ours:e}, {theirs:e}");
        }
    }
}

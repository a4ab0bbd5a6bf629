//! `--check`: the owner's outputs settle what a file leaves open.

use autex::model::{Check, Model, ModelOptions};
use autex_checkpoints::Checkpoint;

use super::checkpoint;
use super::conventions::{Case, cases};
use crate::command::Folder;

fn case(file: &str) -> Case {
    cases().find(|case| case.file == file).expect("a case")
}

/// The outputs as a script would print them, to four decimals.
fn table(case: &Case) -> String {
    let line = |(word, outputs): (&String, &Vec<f32>)| format!("{word}\t{outputs:.4?}\r\n");
    "word\toutputs\r\n".to_owned() + &case.outputs.iter().map(line).collect::<String>()
}

#[test]
fn outputs_settle_the_open_conventions() {
    for (file, settled) in [
        ("relu.pt", "activation=relu"),
        ("mean.pt", "pooling=mean"),
        ("all-layers.pt", "pooling=all-layers"),
        ("tanh-mlp.pt", "head-activation=tanh"),
        ("last-position.pt", "pooling=last-position"),
    ] {
        let folder = Folder::new();
        folder.write("outputs.tsv", table(&case(file)));
        let args = ["inspect", &checkpoint(file), "--alphabet", "abc", "--check", "outputs.tsv"];
        let text = folder.autex(&args).text(0);
        assert!(text.contains(settled) && text.contains("agree on all words (8)"), "{text}");
    }
}

#[test]
fn a_mismatch_or_a_malformed_line_is_refused() {
    let (folder, path) = (Folder::new(), checkpoint("state-dict.pt"));
    let good = table(&case("state-dict.pt"));
    for (alphabet, outputs, cause) in [
        ("bac", good.clone(), "line 2 of outputs.tsv has [0.3419]"),
        ("abc", table(&case("compiled.pt")), "other readings"),
        ("abc", good.clone() + "abc\n", "line 10 is not a word, a tab"),
        ("abc", good + "abd\t1\n", "line 10"),
        ("abc", String::new(), "no line is"),
    ] {
        folder.write("outputs.tsv", outputs);
        let args = ["extract", &path, "--alphabet", alphabet, "--check", "outputs.tsv"];
        folder.autex(&args).assert_refused(cause);
    }
}

#[test]
fn bytes_are_checked_against_outputs_in_memory() {
    let bytes = std::fs::read(checkpoint("mean.pt")).expect("a fixture");
    let checkpoint = Checkpoint::parse(&bytes).expect("a checkpoint");
    let mut options = ModelOptions::default();
    options.alphabet = Some("abc".parse().expect("an alphabet"));
    options.outputs_only = true;
    options.check = Some(Check::new(case("mean.pt").outputs));
    let model = Model::from_checkpoint(&checkpoint, &options).expect("a model");
    assert!(model.description().assumed.iter().any(|open| open.value == "mean"));

    options.check = Some(Check::new(case("relu.pt").outputs));
    assert!(Model::from_checkpoint(&checkpoint, &options).is_err());
}

//! Files that are easy to misread: each is read as PyTorch would, or refused with the way out.

use super::agree;
use crate::command::{Folder, Outcome, fixture};

fn autex(command: &str, file: &str, flags: &[&str]) -> Outcome {
    let alphabet = if file == "mean_pooled.pt" { "ab" } else { "01" };
    let path = fixture(&format!("cases/{file}"));
    Folder::new().autex(&[&[command, &path, "--alphabet", alphabet], flags].concat())
}

fn table(name: &str) -> String {
    fixture(&format!("cases/{name}.tsv"))
}

#[track_caller]
fn assert_gives_its_table(name: &str, flags: &[&str]) {
    let outputs = |text: &str| -> Vec<f32> {
        text.lines().flat_map(|line| line.split('\t').skip(1).flat_map(str::parse)).collect()
    };
    let path = table(name);
    let args = [&[&path, "--task", "regressor"], flags].concat();
    let ours = outputs(&autex("run", &format!("{name}.pt"), &args).text(0));
    let theirs = outputs(&std::fs::read_to_string(&path).expect("a table"));
    assert!(agree(&ours, &theirs, 1e-4), "{name}: {ours:?}, not {theirs:?}");
}

#[test]
fn valid_checkpoints_open() {
    for name in ["weight_norm", "prune_fc", "nocrc", "lightning_posweight"] {
        assert_gives_its_table(name, &["--assume", "usual"]);
    }
    assert_gives_its_table("ln_nobias", &["--check", &table("ln_nobias")]);
    assert!(
        autex("inspect", "lightning_posweight.pt", &[]).text(0).contains("criterion.pos_weight")
    );
    assert!(autex("inspect", "best_model_checkpoint.pt", &[]).text(0).contains("GRU 4 → 50"));
}

#[test]
fn a_graph_with_the_batch_first_runs_on_our_kernels() {
    let found = Folder::new().autex(&["inspect", &fixture("cases/layout1.onnx")]).text(0);
    assert!(found.contains("bidirectional"), "{found}");
}

#[test]
fn what_cannot_open_is_told_what_it_is() {
    autex("inspect", "quant.pt", &[]).assert_refused("is quantised");
}

#[test]
fn an_open_question_is_refused_until_outputs_settle_it() {
    for (name, question) in [
        ("swish", "module-Swish=silu (usual)"),
        ("hand_lstm_ifog", "gate-order=ifgo (usual) | ifog"),
        ("relu_sd", "activation=tanh (usual) | relu"),
    ] {
        let file = format!("{name}.pt");
        autex("run", &file, &["--task", "regressor"]).assert_refused(question);
        assert!(autex("inspect", &file, &[]).text(0).contains(question));
        assert_gives_its_table(name, &["--check", &table(name)]);
    }
    autex("audit", "relu_sd.pt", &["--regex", "1*"]).assert_refused("--check outputs.tsv");
}

#[test]
fn neither_training_nor_labels_nor_a_specification_settle_a_reading() {
    autex("extract", "relu_trained.pt", &[]).assert_refused("activation=tanh (usual) | relu");
    let flags = ["--activation=relu", "--assume=usual", "--json"];
    assert_eq!(autex("extract", "relu_trained.pt", &flags).json(0)["states"], 4);

    let folder = Folder::new();
    folder.write("words.tsv", "a\t1\nb\t0\naab\t1\nabb\t0\n");
    let path = fixture("cases/mean_pooled.pt");
    let args = ["audit", &path, "--alphabet", "ab", "--words", "words.tsv", "--regex", ".*a"];
    folder.autex(&args).assert_refused("pooling=last (usual) | mean");
}

#[test]
fn an_audit_says_that_it_has_numbered_the_symbols() {
    let args = ["audit", &fixture("cases/relu_trained.pt"), "--regex", "1*"];
    let args = [&args[..], &["--activation=relu", "--assume=usual"]].concat();
    let text = Folder::new().autex(&args).text(1);
    assert!(text.lines().next().is_some_and(|verdict| verdict.contains("no --alphabet")), "{text}");
    assert!(text.contains("pooling=last"), "{text}");
}

#[test]
fn a_last_sigmoid_in_a_graph_is_cut_at_a_half() {
    let folder = Folder::new();
    folder.write(
        "found.dot",
        autex("extract", "sigmoid.onnx", &["-o", "-", "--assume=length=any"]).text(0),
    );
    let verdicts = folder.autex_reading(&["run", "found.dot"], "0101\n0110\n11\n").text(0);
    assert_eq!(verdicts, "0101\t0\n0110\t1\n11\t1\n");
    assert_eq!(folder.autex(&["inspect", "found.dot", "--json"]).json(0)["states"], 3);
}

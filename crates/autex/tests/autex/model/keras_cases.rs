//! Keras's layers and pickled modules give their framework's outputs, or are refused by name.

use super::agree;
use crate::command::{Folder, Outcome, fixture};

fn case(file: &str) -> String {
    fixture(&format!("cases/{file}"))
}

/// The file beside `file` that has another `extension`.
fn beside(file: &str, extension: &str) -> String {
    case(&format!("{}.{extension}", file.split('.').next().unwrap_or(file)))
}

fn run(path: &str, flags: &[&str], words: &str) -> Outcome {
    Folder::new().autex_reading(&[&["run", path], flags].concat(), words)
}

/// Compares `autex run` with the outputs that are recorded beside the file.
#[track_caller]
fn assert_reads(file: &str, flags: &[&str]) {
    let numbers = |table: &str| -> Vec<f32> {
        table.lines().flat_map(|line| line.split('\t').skip(1).flat_map(str::parse)).collect()
    };
    let theirs = std::fs::read_to_string(beside(file, "tsv")).expect("outputs");
    let words = theirs.lines().flat_map(|line| line.split('\t').next());
    let words: String = words.flat_map(|word| [word, "\n"]).collect();
    let ours = run(&case(file), flags, &words).text(0);
    assert!(
        !theirs.is_empty() && agree(&numbers(&ours), &numbers(&theirs), 1e-4),
        "{file}\n{ours}"
    );
}

/// The file needs an answer to `question`, and its own outputs give one.
#[track_caller]
fn assert_asks(file: &str, flags: &[&str], question: &str) {
    run(&case(file), flags, "").assert_refused(question);
    assert_reads(file, &[flags, &["--check", &beside(file, "tsv")]].concat());
}

/// Runs an HDF5 file with `new` in the first place of `old`, which is at least as long.
fn run_changed(file: &str, old: &str, new: &str) -> Outcome {
    let mut bytes = std::fs::read(case(file)).expect("a fixture");
    let at = bytes.windows(old.len()).position(|part| part == old.as_bytes()).expect(old);
    bytes[at..][..old.len()].copy_from_slice(format!("{new:0$}", old.len()).as_bytes());
    let folder = Folder::new();
    folder.write("model.h5", bytes);
    folder.autex_reading(&["run", "model.h5", "--alphabet", "ab"], "ab\n")
}

#[test]
fn a_mask_that_every_layer_heeds_leaves_nothing_to_ask() {
    for file in ["explicit-mask.keras", "explicit-mask-2.h5", "mask-zero-1.keras"] {
        assert_reads(&format!("keras/{file}"), &["--alphabet", "<pad>,a,b"]);
    }
    assert_reads("keras/written-mask.keras", &["--alphabet", "ab", "--assume", "usual"]);
}

#[test]
fn padding_counts_once_a_layer_has_dropped_the_mask() {
    for file in ["keras/mask-lost.keras", "keras/mask-lost-2.h5"] {
        assert_asks(file, &["--alphabet", "<pad>,a,b"], "pad-side");
    }
    assert_asks("keras/zeros.h5", &["--alphabet", "ab"], "pad-side");
}

#[test]
fn weights_alone_do_not_say_which_layers_skip_the_padding() {
    let flags = ["--alphabet", "<pad>,a,b", "--pad-to", "8", "--pad-side", "right"];
    assert_asks("keras/first-masked.weights.h5", &flags, "masked-layers");
}

#[test]
fn the_masks_of_a_later_release_are_a_question() {
    run_changed("keras/zeros.h5", "3.16.0", "3.17.0").assert_refused("dropped");
}

#[test]
fn the_side_of_the_padding_is_never_guessed() {
    let file = "keras/left-padded.h5";
    assert_asks(file, &["--vocabulary", &beside(file, "json")], "pad-side");
}

#[test]
fn a_tagger_is_read_at_the_last_symbol_of_the_word() {
    let file = "keras/tagger.h5";
    assert_reads(file, &["--vocabulary", &beside(file, "json"), "--pad-side", "right"]);
}

#[test]
fn a_stateful_model_reads_any_length() {
    assert_reads("keras/stateful.h5", &["--alphabet", "ab"]);
}

#[test]
fn each_layer_gets_its_own_weights() {
    assert_reads("keras/two-heads.keras", &["--alphabet", "ab", "--head", "first"]);
    assert_reads("keras/backward-without-bias.keras", &["--alphabet", "ab"]);
    assert_reads("keras/cudnn-lstm.h5", &["--alphabet", "abc", "--assume", "usual"]);
}

#[test]
fn slopes_are_read_from_arrays_and_from_layers_that_serve_as_activations() {
    assert_reads("keras/slopes.keras", &["--alphabet", "ab"]);
}

#[test]
fn the_gates_of_an_ambiguous_version_have_no_usual_answer() {
    assert_asks("keras/gate.h5", &["--alphabet", "abc", "--assume", "usual"], "gate-activation");
}

#[test]
fn other_arithmetic_is_named() {
    let file = autex_checkpoints::Checkpoint::open(case("keras/mixed-precision.keras"));
    assert_eq!(file.expect("a model").arithmetic().as_deref(), Some("mixed_bfloat16"));
    run(&case("keras/int8.keras"), &[], "").assert_refused("save the model before `quantize`");
}

#[test]
fn an_unknown_key_value_or_argument_is_refused_by_name() {
    let changes = [
        (r#""unroll": false"#, r#""zoneout": 0.1"#, "(LSTM) has `zoneout` = 0.1"),
        (r#""time_major": false"#, r#""time_major": 1"#, "has `time_major` = 1"),
        (r#""use_bias": true"#, r#""use_bias": "no""#, r#"has `use_bias` = "no""#),
        (r#""use_bias": true"#, r#""use_bias": null"#, "has 3 weights, where autex knows 2"),
        (r#""go_backwards": false"#, r#""go_backwards": 1"#, "has `go_backwards`"),
        (r#""unroll": false"#, r#""clip": NaN"#, "has `clip`"),
        (r#""tanh""#, r#""sine""#, r#"has the activation "sine""#),
    ];
    for (old, new, cause) in changes {
        run_changed("keras/stateful.h5", old, new).assert_refused(cause);
    }
    let file = "keras/explicit-mask-2.h5";
    run_changed(file, r#""mask":"#, r#""skip":"#).assert_refused("(GRU) is called with `skip`");
    run_changed(file, r#""y": 0"#, r#""y": 1"#).assert_refused("is not `input != 0`");
}

#[test]
fn a_module_is_refused_for_what_only_its_code_could_tell() {
    let causes = [
        ("positive-embedding", "remove_parametrizations` before saving"),
        ("spectral", "remove_spectral_norm` before saving"),
        ("softmax-dim", "conv.1 is a torch.nn.Softmax whose `dim` is that of the positions"),
        ("hook", "head.0 has the forward hook doubled"),
        ("attribute", "rnn is a torch.nn.GRU with the attribute `zoneout`"),
        ("batch-statistics", "with this `track_running_stats`"),
    ];
    for (name, cause) in causes {
        let path = case(&format!("modules/{name}.pt"));
        run(&path, &["--assume", "usual"], "").assert_refused(cause);
    }
}

#[test]
fn another_pickle_is_not_called_damaged() {
    // As in joblib's files, raw bytes follow an object.
    let folder = Folder::new();
    folder.write("model.pkl", b"\x80\x04\x8c\x05array\xff\xff\xff\xff.");
    folder.autex(&["inspect", "model.pkl"]).assert_refused("is not from torch.save");
}

#[test]
fn what_a_module_does_not_keep_is_a_question() {
    let flags = ["--alphabet", "ab"];
    assert_asks("modules/pruned-softmax.pt", &flags, "softmax-axis");
    assert_asks("modules/traced-slope.pt", &flags, "negative-slope");
    assert_asks("modules/own-step.pt", &flags, "module-Squash");
}

//! Files that many people have: each opens, or is told what it is and how to go on.

use super::agree;
use crate::command::{Folder, Outcome, fixture};

fn case(file: &str) -> String {
    fixture(&format!("cases/ordinary/{file}"))
}

fn outputs(table: &str) -> Vec<f32> {
    table.lines().flat_map(|line| line.split('\t').skip(1).flat_map(str::parse)).collect()
}

/// Runs the network of the vocabularies, which has 8 inputs, on the words of its table.
fn run(folder: &Folder, vocabulary: &str, flags: &[&str]) -> Outcome {
    let network = case("vocabulary/net.pt");
    let table = case("vocabulary/ref.tsv");
    folder.autex(&[&["run", &network, &table, "--vocabulary", vocabulary], flags].concat())
}

#[track_caller]
fn assert_is_reference(outcome: Outcome) {
    let theirs = std::fs::read_to_string(case("vocabulary/ref.tsv")).expect("a table");
    assert!(agree(&outputs(&outcome.text(0)), &outputs(&theirs), 1e-5));
}

#[test]
fn each_vocabulary_gives_the_outputs_of_pytorch_and_is_saved_with_the_network() {
    let table = case("vocabulary/ref.tsv");
    for name in ["empty-pad", "keras-tokenizer", "longer", "shorter", "unk"] {
        let folder = Folder::new();
        let vocabulary = case(&format!("vocabulary/{name}.json"));
        assert_is_reference(run(&folder, &vocabulary, &["--assume=usual"]));
        assert_is_reference(run(&folder, &vocabulary, &["--check", &table]));

        let network = case("vocabulary/net.pt");
        let settle = ["inspect", &network, "--vocabulary", &vocabulary, "--assume=usual"];
        folder.autex(&[&settle[..], &["-o", "net.safetensors"]].concat()).text(0);
        assert_is_reference(folder.autex(&["run", "net.safetensors", &table]));
    }
}

#[test]
fn a_vocabulary_of_another_size_is_asked_about() {
    let folder = Folder::new();
    run(&folder, &case("vocabulary/longer.json"), &[]).assert_refused("spare-names=unused (usual)");
    run(&folder, &case("vocabulary/shorter.json"), &[]).assert_refused("spare-inputs=last (usual)");

    // The code may have added to these indices, or subtracted 1 from those.
    folder.write("from-0.json", r#"{"a": 0, "b": 1, "c": 2}"#);
    run(&folder, "from-0.json", &["--assume=usual"]).assert_refused("spare-inputs=last | first");
    folder.write("from-1.tsv", "x\t1\na\t2\nb\t3\nc\t4\nd\t5\ne\t6\nf\t7\ng\t8\n");
    run(&folder, "from-1.tsv", &["--assume=usual"]).assert_refused("spare-names=unused | shifted");
    assert_is_reference(run(&folder, "from-1.tsv", &["--check", &case("vocabulary/ref.tsv")]));

    // A list may have lost a line.
    folder.write("list.txt", "<pad>\na\nb\nc\n");
    run(&folder, "list.txt", &["--assume=usual"]).assert_refused("reads 8 symbols");
    assert_is_reference(run(
        &folder,
        "list.txt",
        &["--assume=usual", "--assume=spare-inputs=last"],
    ));
}

#[test]
fn a_tokenizer_of_keras_has_only_the_words_that_it_uses() {
    let text = r#"{"class_name": "Tokenizer", "config": {"num_words": 3,
                   "word_index": "{\"<OOV>\": 1, \"the\": 2, \"cat\": 3}"}}"#;
    let alphabet = autex::model::parse_vocabulary(text).expect("a vocabulary");
    assert_eq!(alphabet.names(), ["<pad>", "<OOV>", "the"]);
}

#[test]
fn the_input_for_unknown_characters_can_be_a_symbol() {
    let network = case("vocabulary/net.pt");
    let vocabulary = case("vocabulary/unk.json");
    let args = ["inspect", &network, "--vocabulary", &vocabulary, "--json"];
    let first = |flags: &[&str]| {
        Folder::new().autex(&[&args[..], flags].concat()).json(0)["alphabet"][0].clone()
    };
    assert_eq!(first(&[]), "a");
    assert_eq!(first(&["--assume=special-inputs=symbols"]), "<unk>");
}

/// `test_modules.py` and `benches/differential/keras_exports.py` run the code.
#[test]
fn layers_that_autex_lacks_come_with_the_code_that_exports_them() {
    for (file, cause, code) in [
        ("attention-pooling.pt", "tensor attention.weight", "\n    torch.onnx.export(model"),
        ("attention.keras", "(Attention)", "\n    model.export("),
        ("concatenate.keras", "(Concatenate)", "\n    model.export("),
        ("text-vectorization.keras", "(TextVectorization)", "\n    rest.export("),
    ] {
        for part in [cause, code] {
            Folder::new().autex(&["inspect", &case(file)]).assert_refused(part);
        }
    }
}

#[test]
fn other_formats_are_named() {
    let folder = Folder::new();
    for path in [case("saved_model.pb"), case("")] {
        folder.autex(&["inspect", &path]).assert_refused("is a TensorFlow SavedModel");
    }
    folder.write("weighted.txt", "0 1 a 0.5\r\n1 0 b 1.5\r\n\r\n1 0.25\r\n");
    folder.autex(&["inspect", "weighted.txt"]).assert_refused("AT&T's text format");
    folder.write("no-aa.regex", "(a?b)*a?");
    assert_eq!(folder.autex(&["compare", &case("acceptor.att"), "no-aa.regex"]).text(0), "equal\n");
}

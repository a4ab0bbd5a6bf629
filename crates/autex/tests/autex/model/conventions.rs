//! A tiny network in each convention, against the outputs that its framework gave.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{agree, checkpoint};
use crate::command::Folder;

#[derive(Deserialize)]
pub(super) struct Case {
    pub(super) file: String,
    flags: Vec<String>,
    pub(super) outputs: BTreeMap<String, Vec<f32>>,
}

pub(super) fn cases() -> impl Iterator<Item = Case> {
    let read = |index| std::fs::read_to_string(checkpoint(index)).expect("an index");
    let lines =
        ["torch.jsonl", "torch-kinds.jsonl", "keras.jsonl", "keras-files.jsonl"].map(read).concat();
    let cases = lines.lines().map(|line| serde_json::from_str(line).expect("a case"));
    cases.collect::<Vec<_>>().into_iter()
}

impl Case {
    fn is_black_box(&self) -> bool {
        self.file.starts_with("black-box")
    }

    /// What is wrong with the outputs of `autex run`, on the file itself or on a settled copy.
    fn fault(&self, settles_first: bool) -> Option<String> {
        let path = checkpoint(&self.file);
        let flags = self.flags.iter().map(String::as_str);
        let mut args: Vec<_> = ["run", &path, "--assume=usual"].into_iter().chain(flags).collect();
        let words: String = self.outputs.keys().map(|word| format!("{word}\n")).collect();
        let folder = Folder::new();
        std::fs::copy(checkpoint("inputs.tsv"), folder.path("inputs.tsv")).expect("a fixture");
        if settles_first {
            folder.autex(&[&["inspect", "-o", "settled.safetensors"], &args[1..]].concat()).text(0);
            args = vec!["run", "settled.safetensors"];
        }
        let output = folder.autex_reading(&args, &words).0;
        let printed = String::from_utf8_lossy(&output.stdout);
        let ours = printed.lines().flat_map(|line| line.split('\t').skip(1).flat_map(str::parse));
        let theirs: Vec<_> = self.outputs.values().flatten().copied().collect();
        let errors = String::from_utf8_lossy(&output.stderr);
        (!agree(&ours.collect::<Vec<_>>(), &theirs, 1e-4) || !errors.is_empty())
            .then(|| format!("{}: {errors}{printed}expected {theirs:?}", self.file))
    }
}

#[test]
fn every_convention_gives_the_outputs_of_its_framework() {
    let runnable = cases().filter(|case| cfg!(feature = "onnx") || !case.is_black_box());
    let faults: Vec<_> = runnable.filter_map(|case| case.fault(false)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn a_settled_file_gives_the_same_outputs_with_no_flag() {
    let ours = cases().filter(|case| !case.is_black_box());
    let faults: Vec<_> = ours.filter_map(|case| case.fault(true)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn weights_alone_are_refused_until_they_are_settled() {
    let is_weights = |file: &str| {
        [".pt", ".pth", ".ckpt", ".safetensors", "weights.h5"].iter().any(|end| file.ends_with(end))
    };
    for case in cases().filter(|case| is_weights(&case.file) && case.flags.len() == 2) {
        let args = ["run", &checkpoint(&case.file), &case.flags[0], &case.flags[1]];
        Folder::new().autex(&args).assert_refused("--assume usual");
    }
}

#[test]
fn traced_graphs_run_on_our_kernels() {
    for case in cases().filter(|case| case.file.ends_with(".onnx") && !case.is_black_box()) {
        let (path, inputs) = (checkpoint(&case.file), checkpoint("inputs.tsv"));
        let numbers = ["--inputs", &inputs].into_iter().filter(|_| case.flags[0] == "--inputs");
        let args: Vec<_> = ["inspect", &path, "--json"].into_iter().chain(numbers).collect();
        let found = Folder::new().autex(&args).json(0);
        assert!(found["parameters"].is_u64(), "{}: {found}", case.file);
    }
}

#[test]
fn inspect_tells_what_was_found_assumed_and_left_aside() {
    let path = checkpoint("training.ckpt");
    let text = Folder::new().autex(&["inspect", &path, "--alphabet", "abc"]).text(0);
    let facts = ["embedding 3 → 5", "GRU 5 → 4", "linear 4 → 1", "optimizer", "state-dict=run.net"];
    for fact in facts {
        assert!(text.contains(fact), "{text} lacks {fact}");
    }
}

#[test]
fn a_masked_input_is_no_symbol() {
    let found = Folder::new().autex(&["inspect", &checkpoint("masked.onnx"), "--json"]).json(0);
    assert_eq!(found["alphabet"], serde_json::json!(["1", "2", "3"]));
}

#[test]
fn a_state_dict_from_python_2_lists_its_entries() {
    let bytes = std::fs::read(checkpoint("legacy.pth")).expect("a fixture");
    let find = |part: &[u8]| bytes.windows(part.len()).position(|at| at == part).expect("a part");
    let (class, first) = (find(b"OrderedDict\n") + 14, find(b"X\x10\0\0\0rnn.weight_ih_l0"));
    let second = find(b"X\x10\0\0\0rnn.weight_hh_l0");
    // `OrderedDict([(name, tensor)])` for the first entry, and the others as before.
    let pickle = [&bytes[..class], b"]", &bytes[first..second], b"\x86a\x85R(", &bytes[second..]];
    let folder = Folder::new();
    folder.write("old.pth", pickle.concat());
    let run = |path| folder.autex_reading(&["run", path, "--assume=usual"], "012\n").text(0);
    assert_eq!(run("old.pth"), run(&checkpoint("legacy.pth")));
}

#[test]
fn a_vocabulary_file_gives_the_alphabet() {
    let (folder, path) = (Folder::new(), checkpoint("padding.pt"));
    let expected = folder
        .autex_reading(&["run", &path, "--alphabet", "abc", "--assume=usual"], "cab\n")
        .text(0);
    for vocabulary in [
        "<pad>\na\nb\nc\n",
        "\u{feff}a\r\nb\r\nc\r\n",
        "c\t3\na\t1\nb\t2\n",
        r#"["[PAD]", "a", "b", "c"]"#,
        r#"{"b": 2, "a": 1, "c": 3}"#,
        r#"{"0": "<PAD>", "1": "a", "2": "b", "3": "c"}"#,
        r#"{"model": {"vocab": {"<pad>": 0, "a": 1, "b": 2, "c": 3}}}"#,
    ] {
        folder.write("vocabulary", vocabulary);
        let args = ["run", &path, "--vocabulary", "vocabulary", "--assume=usual"];
        assert_eq!(folder.autex_reading(&args, "cab\n").text(0), expected, "{vocabulary}");
    }
}

#[test]
fn a_vocabulary_that_is_malformed_or_no_text_is_refused() {
    let (folder, path) = (Folder::new(), checkpoint("state-dict.pt"));
    for (vocabulary, cause) in [
        (&b"[\"a\"\n\"b\"\n\"c\"]"[..], "this JSON is malformed"),
        (b"{\n\"a\": 0,\n\"b\": 1", "this JSON is malformed"),
        (b"{'a': 0,\n'b': 1,\n'c': 2}", "this JSON is malformed"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03KL", "compressed with gzip"),
        (b"\x93NUMPY\x01\0v\0", "is binary"),
    ] {
        folder.write("vocabulary", vocabulary);
        folder.autex(&["inspect", &path, "--vocabulary", "vocabulary"]).assert_refused(cause);
    }
    folder.write("vocabulary", "[\n]\n\"\n");
    folder.autex(&["inspect", &path, "--vocabulary", "vocabulary"]).text(0);
}

#[cfg(not(feature = "onnx"))]
#[test]
fn other_graphs_are_refused_with_the_way_out() {
    let path = checkpoint("black-box-attention.onnx");
    Folder::new().autex(&["inspect", &path]).assert_refused("feature `onnx`");
}

#[cfg(feature = "onnx")]
#[test]
fn a_transformer_reads_as_many_symbols_as_it_has_positions() {
    for file in ["transformer.onnx", "decoder.onnx", "black-box-window.onnx"] {
        let folder = Folder::new();
        let args = ["run", &checkpoint(file), "--assume=usual"];
        folder.autex_reading(&args, &"0".repeat(16)).text(0);
        folder.autex_reading(&args, &"0".repeat(17)).assert_refused("at most 16 symbols");
    }
}

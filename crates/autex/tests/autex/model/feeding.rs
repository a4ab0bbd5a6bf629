//! Padding, windows, numbers, heads and the top-k rule, beyond the outputs that the cases record.

use super::checkpoint;
use crate::command::Folder;

#[test]
fn the_top_k_rule_judges_each_symbol_after_a_full_window() {
    let (folder, path, inputs) =
        (Folder::new(), checkpoint("numbers.pt"), checkpoint("inputs.tsv"));
    let spell = |number: usize, length| -> String {
        (0..length).map(|place| ['a', 'b', 'c'][number / 3_usize.pow(place) % 3]).collect()
    };
    let all = |length| (0..3_usize.pow(length)).map(move |number| spell(number, length));
    let run = |flags: &[&str], words: Vec<String>| {
        let args =
            [&["run", &path, "--inputs", &inputs, "--json", "--assume=usual"], flags].concat();
        let results = folder.autex_reading(&args, &words.join("\n")).json(0)["results"].take();
        let rows = (0..words.len()).map(|at| serde_json::from_value(results[at]["values"].clone()));
        words
            .iter()
            .cloned()
            .zip(rows.map(|row| row.expect("numbers")))
            .collect::<Vec<(_, Vec<f32>)>>()
    };
    let scores = run(&[], all(3).collect());
    let is_likely = |part: &[u8]| {
        let (_, row) = scores.iter().find(|it| it.0.as_bytes() == &part[..3]).expect("a window");
        row.iter().any(|&other| other < row[usize::from(part[3] - b'a')])
    };
    let verdicts = run(&["--window", "3", "--top-k", "2"], (2..=6).flat_map(all).collect());
    for (word, verdict) in &verdicts {
        assert_eq!(verdict[..], [f32::from(word.as_bytes().windows(4).all(is_likely))], "{word}");
    }
    assert!(verdicts.iter().any(|(_, verdict)| verdict[0] == 0.0));
}

#[test]
fn a_declared_length_limits_words() {
    for file in ["keras2-convolution.onnx", "keras2-convolution.h5"] {
        let (folder, path) = (Folder::new(), checkpoint(file));
        folder.autex(&["run", &path, "--assume=usual"]).assert_refused("--pad-side right|left");
        let text = folder.autex(&["inspect", &path, "--pad-side=right"]).text(0);
        assert!(text.contains("padded to 14 on the right with input 0"), "{text}");
        folder
            .autex_reading(&["run", &path, "--pad-side=right"], &"1".repeat(15))
            .assert_refused("at most 14 symbols");
    }
}

#[test]
fn one_of_several_heads_must_be_named() {
    for (file, heads) in [("heads.pt", "critic, actor"), ("keras3-heads.keras", "value, policy")] {
        let refusal = format!("several heads: {heads}; choose one with --head");
        Folder::new().autex(&["inspect", &checkpoint(file)]).assert_refused(&refusal);
    }
}

#[test]
fn one_token_for_start_and_end_marks_a_language_model() {
    let path = checkpoint("tied-no-decoder.safetensors");
    let found = Folder::new()
        .autex(&["inspect", &path, "--alphabet", "<pad>,a,b,c,<eos>", "--json"])
        .json(0);
    let facts = ["task", "start_symbol", "end_symbol"].map(|key| found[key].as_str());
    assert_eq!(facts, [Some("language-model"), Some("<eos>"), Some("<eos>")]);
}

#[test]
fn numbers_are_read_as_people_save_them_or_refused() {
    let (folder, path) = (Folder::new(), checkpoint("numbers.pt"));
    let run = |inputs: &str| {
        folder.write("inputs.tsv", inputs);
        folder.autex_reading(&["run", &path, "--inputs", "inputs.tsv", "--assume=usual"], "ba\n")
    };
    let expected = run("a\t1 2\nb\t3 4\n").text(0);
    assert_eq!(
        run("\u{feff}Inputs\r\nsymbol\tx\ty\r\na\t1\t2\r\n\r\nb \t[3, 4]").text(0),
        expected
    );
    run("a\t1,5 2\nb\t3 4\n").assert_refused("line 1");
    run("a 1 2\nb\t3 4\n").assert_refused("line 1");
    run("a\t1 2\nb\t3\n").assert_refused("as many finite numbers");
    run("a\t1\nb\t3\n").assert_refused("reads 2 numbers at a time");
}

//! `autex train --from`: training that goes on from a network.

use crate::command::{Folder, fixture};

fn network(name: &str) -> [String; 2] {
    ["safetensors", "target.dot"].map(|end| fixture(&format!("networks/{name}.{end}")))
}

/// The length of the shortest violation that an audit with a seed of its own finds.
fn shortest_violation(folder: &Folder, network: &str, target: &str) -> Option<u64> {
    let outcome =
        folder.autex(&["audit", network, "--spec", target, "--seed=99", "--time=600", "--json"]);
    let found: serde_json::Value = serde_json::from_slice(&outcome.0.stdout).expect("JSON");
    found["shortest_violation"].as_u64()
}

#[test]
fn turns_with_the_audit_push_a_drift_back_and_repeat() {
    let folder = Folder::new();
    let [origin, target] = network("tomita7-gru");
    folder.write("own.txt", "0101\n10101\n");
    let train = |output| {
        let flags = ["--words", "own.txt", "--turns=3", "--json", "-o", output];
        folder
            .autex(&[&["train", "--from", &origin, "--spec", &target], &flags[..]].concat())
            .json(0)
    };
    let report = train("mended.safetensors");
    assert_eq!(report["on_words"]["words"], 2);
    assert_eq!(report["on_words"]["changed"], 0);
    let before = shortest_violation(&folder, &origin, &target).expect("it drifts");
    let after = shortest_violation(&folder, "mended.safetensors", &target);
    assert!(after.is_none_or(|length| length > 2 * before), "{before} and {after:?}: {report}");

    train("again.safetensors");
    let bytes = |name| std::fs::read(folder.path(name)).expect("a file");
    assert!(bytes("mended.safetensors") == bytes("again.safetensors"));
}

#[test]
fn a_file_of_violations_is_learned_and_the_rest_is_kept() {
    let folder = Folder::new();
    let [origin, target] = network("tomita7-gru");
    folder
        .autex(&[
            "audit",
            &origin,
            "--spec",
            &target,
            "--max-length=100",
            "--time=600",
            "-o",
            "wrong.tsv",
        ])
        .text(1);
    let report = folder
        .autex(&["train", "wrong.tsv", "--from", &origin, "--json", "-o", "new.safetensors"])
        .json(0);
    let [words, mended] =
        ["words", "mended"].map(|key| report["on_file"][key].as_u64().expect("a count"));
    assert!(10 * mended > 9 * words, "{report}");
    folder.autex(&["audit", "new.safetensors", "--spec", &target, "--max-length=8"]).text(0);
}

#[test]
fn names_of_classes_come_from_the_file_or_the_user() {
    let folder = Folder::new();
    let by_last = |names: [&str; 3]| -> String {
        let words =
            (0..270).map(|number| format!("{}{}{}", number / 9 % 3, number / 3 % 3, number % 3));
        words.zip(names.iter().cycle()).map(|(word, name)| format!("{word}\t{name}\n")).collect()
    };
    let changed = |flags: &[&str]| {
        let all = [&["train", "--json", "--epochs=1", "-o", "new.safetensors"], flags].concat();
        folder.autex(&all).json(0)["on_file"]["changed"].clone()
    };
    folder.write("named.tsv", by_last(["red", "green", "blue"]));
    folder.write("numbered.tsv", by_last(["0", "1", "2"]));
    folder.write("some.tsv", "000\tred\n120\tred\n001\tgreen\n121\tgreen\n");
    folder.autex(&["train", "named.tsv", "-o", "named.safetensors"]).text(0);
    folder.autex(&["train", "numbered.tsv", "-o", "numbered.safetensors"]).text(0);

    // Stored names need not all occur, and are kept.
    folder
        .autex(&["train", "some.tsv", "--from=named.safetensors", "-o", "kept.safetensors"])
        .text(0);
    assert_eq!(changed(&["named.tsv", "--from=kept.safetensors"]), 0);

    // In ascending order, these names would swap the first class with the last.
    let unnamed = ["train", "named.tsv", "--from=numbered.safetensors", "-o", "new.safetensors"];
    folder.autex(&unnamed).assert_refused("--classes");
    assert_eq!(
        changed(&["named.tsv", "--from=numbered.safetensors", "--classes=red,green,blue"]),
        0
    );
}

/// With a learning rate that moves nothing, the file must give the outputs of its origin.
#[test]
fn the_reading_of_the_origin_is_kept() {
    let tomita = fixture("networks/tomita4-gru.safetensors");
    let marked = ["--alphabet=abc", "--assume=usual", "--start-symbol=a"];
    let graph = fixture("checkpoints/relu.onnx");
    let cases: [(&str, &[&str], &str); 5] = [
        (&tomita, &["--threshold=2"], "01\t1\n000\t0\n"),
        (&graph, &marked, "bc\t1\nccb\t0\n"),
        (&fixture("networks/vending-gru.safetensors"), &[], "c1 c1\t0\nc1\t1\n"),
        (&fixture("networks/wparen-lstm.safetensors"), &[], "(1)\t0.5\n((\t7\n"),
        (&fixture("networks/anbn-lm-lstm.safetensors"), &[], "ab\naabb\n"),
    ];
    for (origin, flags, words) in cases {
        let folder = Folder::new();
        folder.write("words.tsv", words);
        let train = [
            "train",
            "words.tsv",
            "--from",
            origin,
            "--epochs=1",
            "--learning-rate=1e-12",
            "-o",
            "same.safetensors",
        ];
        folder.autex(&[&train, flags].concat()).text(0);
        let outputs = |network, flags: &[&str]| {
            let printed =
                folder.autex(&[&["run", network, "words.tsv"][..], flags].concat()).text(0);
            let fields = printed.lines().flat_map(|line| line.split('\t').skip(1));
            Vec::from_iter(fields.map(|field| field.parse::<f32>().expect("a number")))
        };
        let before = outputs(origin, flags);
        let after = outputs("same.safetensors", &[]);
        assert_eq!(before.len(), after.len());
        assert!(
            before.iter().zip(&after).all(|(old, new)| (old - new).abs() < 1e-4),
            "{origin}: {before:?} {after:?}"
        );
    }
}

#[test]
fn labels_are_learned_as_the_network_is_read() {
    let origin = fixture("networks/tomita4-gru.safetensors");
    for flag in ["--accepting-class=0", "--threshold=30"] {
        let folder = Folder::new();
        folder.write("words.tsv", "1\t1\n11\t1\n000\t0\n");
        let train = [
            "train",
            "words.tsv",
            "--from",
            &origin,
            flag,
            "--learning-rate=0.05",
            "--epochs=200",
            "--decay=1",
            "--json",
        ];
        let report = folder.autex(&[&train[..], &["-o", "new.safetensors"]].concat()).json(0);
        assert_eq!(report["stop"], "perfect", "{flag}");
        folder.autex(&["audit", "new.safetensors", "--regex=1+", "--within=1|11|000"]).text(0);
    }
}

#[test]
fn what_cannot_be_trained_is_refused_and_the_origin_is_never_written() {
    let folder = Folder::new();
    let [origin, _] = network("tomita4-gru");
    std::fs::copy(&origin, folder.path("net.safetensors")).expect("a fixture");
    folder.write("classes.tsv", "01\tcat\n10\tdog\n");
    let both_ways = fixture("checkpoints/bidirectional.onnx");
    let transformer = fixture("checkpoints/transformer.onnx");
    let language = fixture("networks/anbn-lm-lstm.safetensors");
    let cases: [(&[&str], &str); 7] = [
        (&["--from", &both_ways, "--regex=0*", "--assume=usual"], "two directions"),
        (&["--from", &transformer, "--regex=0*", "--assume=usual"], "only a recurrent network"),
        (&["--from", &language, "--regex=ab"], "on a file of words"),
        (&["--from", &origin, "classes.tsv"], "must be 1 or 0"),
        (&["--from", &origin, "--regex=0*", "--units=9"], "--units"),
        (&["--regex=0*", "--alphabet=01", "--threshold=1"], "--from"),
        (&["--regex=0*"], "--alphabet"),
    ];
    for (flags, cause) in cases {
        folder.autex(&[&["train", "-o", "new.safetensors"], flags].concat()).assert_refused(cause);
    }
    folder
        .autex(&["train", "--from", "net.safetensors", "--regex=1*", "-o", "net.safetensors"])
        .assert_refused("would be lost");
}

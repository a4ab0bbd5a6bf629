//! `autex prove`

use autex::model::Model;
use serde_json::{Value, json};

use crate::command::{Folder, Outcome, fixture, network};

#[test]
fn a_certificate_is_checked_against_the_network_and_the_claim() {
    let (folder, tomita) = (Folder::new(), network("tomita2-gru"));
    let outputs = ["-o", "proof.json", "-o", "proof.html", "--time", "120", "--json"];
    let proof =
        folder.autex(&[&["prove", &tomita, "--regex", "(10)*"][..], &outputs].concat()).json(0);
    assert_eq!(proof["verdict"], "proved");
    assert!(folder.read("proof.html").contains(r#""verdict":"proved""#));

    let check = |network: &str, file: &str, more: &[&str]| {
        folder.autex(&[&["prove", network, "--certificate", file, "--time", "120"], more].concat())
    };
    assert_eq!(check(&tomita, "proof.json", &["--json"]).json(0)["verdict"], "proved");
    assert!(check(&tomita, "proof.json", &["--regex", "(10)*"]).text(0).contains("your claim"));
    check(&tomita, "proof.json", &["--regex", "1+0?"]).assert_refused("another claim");
    check(&network("tomita1-gru"), "proof.json", &[]).assert_refused("other weights");

    let mut changed: Value = serde_json::from_str(&folder.read("proof.json")).unwrap();
    changed["regions"][1]["upper"] = changed["regions"][1]["lower"].clone();
    folder.write("changed.json", changed.to_string());
    check(&tomita, "changed.json", &[]).assert_refused("changed.json: the certificate is rejected");
}

#[test]
fn without_a_specification_the_extracted_automaton_is_proved() {
    let folder = Folder::new();
    let text = folder
        .autex(&["prove", &network("tomita2-gru"), "-o", "learned.dot", "--time", "120"])
        .text(0);
    assert!(
        text.starts_with("Proved: the network agrees with the extracted 3-state DFA"),
        "{text}"
    );
    folder.autex(&["compare", "learned.dot", &fixture("networks/tomita2-gru.target.dot")]).text(0);
}

#[test]
fn one_side_is_proved_and_the_other_refuted_with_no_certificate() {
    let (folder, tomita) = (Folder::new(), network("tomita2-gru"));
    let only = |mistake| {
        folder.autex(&[
            "prove",
            &tomita,
            "--regex=(10)*|0",
            "--only",
            mistake,
            "-o",
            "proof.json",
            "--json",
            "--time=120",
        ])
    };
    let violation = json!({ "word": "0", "network": false, "spec": true });
    assert_eq!(only("false-reject").json(1)["violations"], json!([violation]));
    assert!(!folder.path("proof.json").exists());
    assert_eq!(only("false-accept").json(0)["verdict"], "proved");
}

#[test]
fn what_proofs_do_not_cover_is_refused_with_the_reason() {
    let prove = |args: &[&str]| Folder::new().autex(&[&["prove"], args].concat());
    prove(&[&network("anbn-lm-lstm")]).assert_refused("language model");
    prove(&[&fixture("cases/keras/mixed-precision.keras"), "--alphabet=01", "--assume=usual"])
        .assert_refused("bfloat16");
    prove(&[&fixture("checkpoints/f16.pt"), "--assume=usual"]).assert_refused("float16");
    prove(&[&network("wparen-lstm")]).assert_refused("threshold");
    prove(&[&network("tomita2-gru"), "--window", "4"]).assert_refused("window");
    prove(&[&network("tomita2-gru"), "--pad-to", "9", "--pad-side", "left"])
        .assert_refused("padded");
    prove(&[&fixture("checkpoints/bidirectional.onnx")]).assert_refused("bidirectional");
    prove(&[&network("tomita2-gru"), "--spec", &fixture("formats/spa.json")])
        .assert_refused("needs a DFA");
}

/// Runs `autex prove` on a network of `fixtures/proofs`.
fn prove_small(folder: &Folder, file: &str, more: &[&str]) -> Outcome {
    let path = fixture(&format!("proofs/{file}"));
    let alphabet = if file == "hold.onnx" { "abc" } else { "ab" };
    let flags = ["prove", &path, "--alphabet", alphabet, "--assume=usual", "--threads=1"];
    folder.autex(&[&flags, more].concat())
}

#[test]
fn the_certificates_of_the_last_release_hold_and_their_claims_are_proved_again() {
    let folder = Folder::new();
    for (name, regex) in [("elman", ".*a.*"), ("gru", ".*a"), ("lstm", ".*a.*"), ("folded", ".*a")]
    {
        for file in [format!("{name}.pt"), format!("{name}.onnx")] {
            let stored = if file == "folded.onnx" { "folded-onnx" } else { name };
            let stored = fixture(&format!("formats/certificate-{stored}.json"));
            let claim = ["--regex", regex, "--json", "--time=120"];
            for more in [&["--certificate", &stored][..], &[]] {
                let found = prove_small(&folder, &file, &[&claim, more].concat()).json(0);
                assert_eq!(found["verdict"], "proved", "{file}");
                assert_eq!(found["covers_onnx_runtime"], true, "{file}");
            }
        }
    }
}

#[test]
fn what_onnx_runtime_breaks_is_not_proved_and_its_stored_certificate_does_not_pass() {
    let folder = Folder::new();
    for name in ["hold", "front"] {
        let (file, stored) = (format!("{name}.onnx"), format!("formats/certificate-{name}.json"));
        let checked = prove_small(&folder, &file, &["--certificate", &fixture(&stored)]);
        let proved = prove_small(&folder, &file, &["--regex=.*", "--time=2"]);
        // The general runtime sees through `front`, which then makes it a black box.
        for Outcome(output) in [checked, proved] {
            let errors = String::from_utf8_lossy(&output.stderr);
            let is_refused = ["is rejected: from region", "black box"]
                .iter()
                .any(|cause| errors.contains(cause));
            assert!(output.status.code() == Some(3) || is_refused, "{name}: {output:?}");
        }
    }
}

#[test]
fn a_proof_and_its_check_say_what_they_rest_on_and_leave_out() {
    let folder = Folder::new();
    let claim = ["--regex=.*a", "--within=b[ab]*", "--only=false-accept", "--time=120"];
    let outputs = ["-o", "proof.json", "-o", "proof.html"];
    let proof = prove_small(&folder, "gru.pt", &[claim, outputs].concat()).text(0);
    let check = [&claim[..], &["--certificate", "proof.json"]].concat();
    let check = prove_small(&folder, "gru.pt", &check).text(0);
    for text in [proof, check, folder.read("proof.html")] {
        assert!(text.contains("The reading rests on your word"), "{text}");
        assert!(
            text.contains("Not covered: false rejects; words outside `b[ab]*`; the empty word")
        );
    }

    // Given alone, the certificate still tells which words it is about.
    let alone = prove_small(&folder, "gru.pt", &["--certificate", "proof.json", "--json"]).json(0);
    let alphabet = "ab".parse().unwrap();
    let words = |regex| autex::Automaton::from_regex(regex, &alphabet).unwrap();
    assert_eq!(words(alone["within"].as_str().unwrap()).difference(&words("b(.*b)?")), Ok(None));
}

#[test]
fn a_settled_file_keeps_its_folded_layers_and_its_runtime() {
    let folder = Folder::new();
    let mut options = autex::model::ModelOptions::default();
    (options.alphabet, options.assumes_usual) = (Some("ab".parse().unwrap()), true);
    let original = Model::open(fixture("proofs/folded.onnx"), &options).unwrap();
    original.save(folder.path("settled.safetensors")).unwrap();
    let settled = Model::open(folder.path("settled.safetensors"), &Default::default()).unwrap();
    let weights = settled.weights().unwrap();
    assert!(weights.is_from_onnx && weights.front.is_some());
    assert_eq!(Some(weights), original.weights());
}

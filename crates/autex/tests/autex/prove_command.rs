//! `autex prove`

use serde_json::{Value, json};

use crate::command::{Folder, fixture, network};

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
    prove(&[&network("wparen-lstm")]).assert_refused("threshold");
    prove(&[&network("tomita2-gru"), "--window", "4"]).assert_refused("window");
    prove(&[&network("tomita2-gru"), "--pad-to", "9", "--pad-side", "left"])
        .assert_refused("padded");
    prove(&[&fixture("checkpoints/bidirectional.onnx")]).assert_refused("bidirectional");
    prove(&[&network("tomita2-gru"), "--spec", &fixture("formats/spa.json")])
        .assert_refused("needs a DFA");
}

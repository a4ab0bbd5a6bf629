//! Full disks, closed pipes, signals and time limits: nothing is half written, and nothing lost.

use std::os::unix::process::ExitStatusExt;

use crate::command::{Folder, Outcome, fixture, network};

/// Accepts the words of odd length, and runs `fault` before its 300th answer.
fn write_model(folder: &Folder, fault: &str) {
    let script = format!(
        "asked=0
        while read count; do
            for _ in $(seq $count); do
                read word; asked=$((asked + 1))
                if [ $asked = 300 ]; then {fault}; fi
                echo $((${{#word}} % 2))
            done
        done"
    );
    folder.write("model.sh", script);
}

const FROM_SCRIPT: [&str; 7] =
    ["extract", "--command=sh model.sh", "--alphabet=ab", "--json", "--time=600", "-o", "best.dot"];

#[test]
fn ctrl_c_and_the_other_signals_to_stop_write_the_best_so_far() {
    for signal in ["INT", "TERM", "HUP"] {
        let folder = Folder::new();
        write_model(&folder, &format!("kill -{signal} $PPID; exec sleep 30"));
        // The tests may themselves run under `nohup`.
        let report = folder.in_shell(r#"exec env --default-signal "$@""#, &FROM_SCRIPT).json(130);
        assert_eq!(report["stop"], "interrupted");
        let saved = folder.autex(&["inspect", "best.dot", "--json"]).json(0);
        assert_eq!(saved["states"], report["states"]);
    }
}

#[test]
fn under_nohup_a_hang_up_changes_nothing() {
    let folder = Folder::new();
    write_model(&folder, "kill -HUP $PPID");
    let report = folder.in_shell(r#"trap "" HUP; exec "$@""#, &FROM_SCRIPT).json(0);
    assert_eq!((&report["stop"], &report["states"]), (&"converged".into(), &2.into()));
}

#[test]
fn an_output_that_is_also_an_input_is_refused() {
    let (folder, tomita) = (Folder::new(), network("tomita1-gru"));
    let spec = std::fs::read_to_string(fixture("formats/dfa.json")).unwrap();
    folder.write("in.json", &spec);
    std::os::unix::fs::symlink("in.json", folder.path("link.json")).unwrap();
    for line in [
        &["audit", &tomita, "--spec", "in.json", "-o", "./in.json"][..],
        &["audit", &tomita, "--spec=in.json", "-o", "link.json"],
        &["extract", &tomita, "--vocabulary", "in.json", "-o", "in.json"],
        &["extract", &tomita, "--words", "link.json", "-o", "in.json"],
        &["extract", "in.json", "-o", "{}.json"],
        &["extract", "--command=python serve.py --weights=in.json", "-o", "in.json"],
        &["inspect", "in.json", "-o", "in.json"],
        &["rules", "table.csv", "--model", "net.pt", "--scale", "in.json", "-o", "in.json"],
    ] {
        folder.autex(line).assert_refused("is an input too");
    }
    let piped = ["rules", "-", "--target", "y", "-o", "in.json"];
    folder.in_shell(r#"exec "$@" < in.json"#, &piped).assert_refused("is an input too");
    assert_eq!(folder.read("in.json"), spec);
}

/// Accepts every word, and takes 50 ms for each.
const SLOW: &str = "while read count; do
    for _ in $(seq $count); do read word; echo >> asked; sleep 0.05; echo 1; done
done";

#[test]
fn an_audit_of_a_slow_model_asks_the_shortest_words_first() {
    let folder = Folder::new();
    folder.write("slow.sh", SLOW);
    let audit = ["audit", "--command=sh slow.sh", "--alphabet=01", "--time=6", "--json"];
    let report = folder.autex(&[&audit[..], &["--regex=1*"]].concat()).json(1);
    assert_eq!(report["violations"][0]["word"], "0");
}

#[test]
fn an_audit_that_did_not_look_has_no_verdict() {
    let folder = Folder::new();
    folder.write("slow.sh", SLOW);
    let audit = ["audit", "--command=sh slow.sh", "--alphabet=01", "--time=6", "--regex=.*"];
    let report = folder.autex(&[&audit[..], &["--json"]].concat()).json(3);
    assert_eq!(report["verdict"], "undecided");
    assert!(report["words"].as_u64().unwrap() <= folder.read("asked").len() as u64);
    assert!(folder.autex(&audit).text(3).starts_with("No verdict"));
}

#[test]
fn an_extraction_measured_on_no_words_is_no_result() {
    use autex::model::{Model, ModelOptions};

    let mut options = ModelOptions::default();
    options.alphabet = Some("ab".parse().unwrap());
    let mut acceptor = Model::from_fn(|word| vec![word.len() as f32], &options).unwrap();
    options.task = Some(autex::model::Task::LanguageModel);
    let mut language_model = Model::from_fn(|_| vec![0.5, 0.25, 0.25], &options).unwrap();
    for &kind in autex::Kind::ALL {
        let mut options = autex::ExtractOptions::default();
        (options.kind, options.time) = (Some(kind), std::time::Duration::ZERO);
        let model = if kind == autex::Kind::Pdfa { &mut language_model } else { &mut acceptor };
        match autex::extract(model, &options) {
            Ok(extraction) => assert!(extraction.measured_words > 0),
            Err(error) => assert_eq!(error, autex::ExtractError::Unmeasured),
        }
    }
}

#[test]
fn a_model_that_crashes_is_reported_and_the_best_so_far_is_kept() {
    let folder = Folder::new();
    write_model(&folder, "exit 7");
    let Outcome(output) = folder.autex(&FROM_SCRIPT);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains('7'));
    folder.autex(&["inspect", "best.dot"]).text(0);
}

#[test]
fn an_unwritable_path_is_found_before_the_network_is_read() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("folder.dot")).unwrap();
    let extract = |path| folder.autex(&["extract", "absent.pt", "-o", path]);
    extract("nowhere/net.dot").assert_refused("nowhere/net.dot: its folder does not exist");
    extract("folder.dot").assert_refused("folder.dot: cannot be written: is a directory");
}

#[test]
fn a_write_that_fails_or_is_killed_leaves_the_earlier_file() {
    let (folder, tomita) = (Folder::new(), network("tomita1-gru"));
    let extract = ["extract", &tomita, "--time=600", "-o", "net.dot"];
    folder.write("net.dot", "earlier");

    let Outcome(refused) = folder.in_shell(r#"trap "" XFSZ; ulimit -f 0; exec "$@""#, &extract);
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("net.dot: cannot be written"));
    assert!(refused.stdout.starts_with(b"DFA with 2 states"));
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);

    let Outcome(killed) = folder.in_shell(r#"ulimit -c 0; ulimit -f 0; exec "$@""#, &extract);
    assert!(killed.status.signal().is_some());
    assert_eq!(folder.read("net.dot"), "earlier");
}

#[test]
fn a_full_standard_output_is_an_error_and_costs_no_file() {
    let (folder, tomita) = (Folder::new(), network("tomita1-gru"));
    let extract = ["extract", &tomita, "--time=600", "-o", "net.dot"];
    folder.in_shell(r#"exec "$@" > /dev/full"#, &extract).assert_refused("standard output");
    assert!(folder.read("net.dot").starts_with("digraph"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    folder.write("words.txt", "ab\n".repeat(100_000));
    let mut run =
        folder.command(&["run", &fixture("formats/dfa.dot"), "words.txt"]).spawn().unwrap();
    drop(run.stdout.take());
    Outcome(run.wait_with_output().unwrap()).text(0);
}

#[test]
fn the_time_limit_ends_a_wait_for_input() {
    let folder = Folder::new();
    let mut run =
        folder.command(&["run", &fixture("formats/dfa.dot"), "--time=0.1"]).spawn().unwrap();
    let _never_closed = run.stdin.take();
    Outcome(run.wait_with_output().unwrap()).assert_refused("raise --time");
}

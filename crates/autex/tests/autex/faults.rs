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
fn ctrl_c_writes_the_best_so_far() {
    let folder = Folder::new();
    write_model(&folder, "kill -INT $PPID; exec sleep 30");
    let report = folder.autex(&FROM_SCRIPT).json(130);
    assert_eq!(report["stop"], "interrupted");
    assert_eq!(
        folder.autex(&["inspect", "best.dot", "--json"]).json(0)["states"],
        report["states"]
    );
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

//! `autex extract`, from the arguments to the files.

use serde_json::json;

use crate::command::{Folder, fixture, network};

/// Far more than any run here needs, so that a slow machine changes no result.
const AMPLE_TIME: &str = "--time=600";

#[test]
fn the_files_hold_the_target_and_the_json_has_the_promised_keys() {
    let (folder, tomita) = (Folder::new(), network("tomita4-gru"));
    let args = ["extract", &tomita, "-o", "net.dot", "-o", "net.json", "--json", AMPLE_TIME];
    let report = folder.autex(&args).json(0);
    let head = ["kind", "states", "stop", "fidelity"].map(|key| report[key].clone());
    assert_eq!(head, [json!("dfa"), json!(4), json!("converged"), json!(1.0)]);
    for key in ["membership_queries", "network_steps", "seconds"] {
        assert!(report[key].as_f64() > Some(0.0), "{key}");
    }
    let target = fixture("networks/tomita4-gru.target.dot");
    for file in ["net.dot", "net.json"] {
        assert_eq!(folder.autex(&["compare", file, &target]).text(0), "equal\n");
    }
}

#[test]
fn a_dash_prints_the_automaton_alone() {
    let (folder, tomita) = (Folder::new(), network("tomita1-gru"));
    let printed = folder.autex(&["extract", &tomita, "-o-", "-onet.dot", AMPLE_TIME]).text(0);
    assert_eq!(printed, folder.read("net.dot"));
}

#[test]
fn the_summary_leads_with_the_answer_and_keeps_the_counterexamples_for_verbose() {
    let (folder, tomita) = (Folder::new(), network("tomita4-gru"));
    let summary = folder.autex(&["extract", &tomita, "-onet.dot", AMPLE_TIME]).text(0);
    let opening = "DFA with 4 states\nIt agrees with the network on 100% of ";
    assert!(summary.starts_with(opening) && !summary.contains("Counterexamples"), "{summary}");
    let places = ["Regular expression", "→ s0  accepts", "converged"].map(|it| summary.find(it));
    assert!(places[0].is_some() && places.is_sorted(), "{summary}");

    let regex = summary.lines().skip_while(|&line| line != "Regular expression").nth(1).unwrap();
    let again = autex::Automaton::from_regex(regex.trim(), &"01".parse().unwrap()).unwrap();
    again.save(folder.path("again.dot")).unwrap();
    assert_eq!(folder.autex(&["compare", "net.dot", "again.dot"]).text(0), "equal\n");

    let verbose = folder.autex(&["extract", &tomita, "-v", AMPLE_TIME]);
    assert!(String::from_utf8_lossy(&verbose.0.stdout).contains("\nCounterexamples\n"));
}

#[test]
fn one_seed_gives_one_file_on_any_number_of_threads() {
    let (folder, random) = (Folder::new(), network("random-5x5-gru"));
    for threads in ["1", "2"] {
        let file = format!("{threads}.dot");
        folder.autex(&["extract", &random, "-o", &file, "--threads", threads, AMPLE_TIME]).text(0);
    }
    assert_eq!(folder.read("1.dot"), folder.read("2.dot"));
}

#[test]
fn several_networks_give_one_table_and_their_differences() {
    let folder = Folder::new();
    let names = ["a.safetensors", "b.safetensors", "c.safetensors"];
    for (name, source) in names.into_iter().zip(["tomita1-gru", "tomita4-gru", "tomita1-gru"]) {
        std::fs::copy(network(source), folder.path(name)).unwrap();
    }
    let args = [&["extract", "-o", "{}.dot", "--json", AMPLE_TIME][..], &names].concat();
    let rows = folder.autex(&args).json(0)["networks"].take();
    let difference = json!({ "from": names[0], "word": "0", "left": false, "right": true });
    assert_eq!((&rows[1]["difference"], &rows[1]["same_as"]), (&difference, &json!(null)));
    assert_eq!(rows[2]["same_as"], names[0]);
    assert_eq!(folder.read("a.dot"), folder.read("c.dot"));

    let one_file = [&["extract", "-o", "all.dot"][..], &names].concat();
    folder.autex(&one_file).assert_refused("put {} for each name");
}

#[test]
fn flags_that_make_no_sense_are_refused() {
    let (folder, tomita) = (Folder::new(), network("tomita1-gru"));
    for (flags, cause) in [
        (&["--alphabet", "abc"][..], "--alphabet names 3"),
        (&["--hint", "012"], "unknown symbol \"2\""),
        (&["--words", "absent.txt"], "absent.txt"),
        (&["--time", "0"], "above 0"),
        (&["--memory", "12"], "with its unit"),
        (&["--max-states", "0"], "at least one state"),
        (&["--tolerance", "-1"], "0 to 100"),
        (&["--learner", "kv"], "lstar"),
        (&["-o", "net.png"], "names no format"),
    ] {
        folder.autex(&[&["extract", &tomita], flags].concat()).assert_refused(cause);
    }
}

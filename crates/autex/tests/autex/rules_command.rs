//! `autex rules`, and `autex run` on its rules. The logs hold PyTorch's own decisions.

use crate::command::{Folder, Outcome, fixture};

const LIGHTS_NETWORK: &str = "--activation relu --scale outdoor=600 \
    --categories inhabitant=absent,working,entertaining,sleeping \
    --actuator lamp=0,1,2,3 --actuator curtain=closed,half,open";

/// `autex rules` on a file of `fixtures/rules`, with `flags` that hold no spaces, and then `more`.
fn rules(folder: &Folder, table: &str, flags: &str, more: &[&str]) -> Outcome {
    let table = fixture(&format!("rules/{table}"));
    let start = ["rules", &table].into_iter().chain(flags.split(' '));
    folder.autex(&Vec::from_iter(start.chain(more.iter().copied())))
}

/// How many rows of the lights' log the rules in `file` decide otherwise.
fn mistakes(folder: &Folder, file: &str) -> usize {
    let path = fixture("rules/lights.csv");
    let log = std::fs::read_to_string(&path).expect("the log");
    let logged: Vec<_> = log.lines().skip(1).map(|row| row.split(',').skip(2)).collect();
    let printed = folder.autex(&["run", file, &path]).text(0);
    assert_eq!(printed.lines().count(), logged.len());
    printed.lines().zip(logged).filter(|(ours, theirs)| ours.split('\t').ne(theirs.clone())).count()
}

#[test]
fn saved_rules_run_in_the_models_place() {
    let folder = Folder::new();
    let flags = "--target LAMP --target Curtain --json -o rules.json -o rules.txt";
    let report = rules(&folder, "lights.csv", flags, &[]).json(0);
    assert_eq!(report["rules"].as_array().unwrap().len(), 5, "{report}");
    assert!(report["fidelity"].as_f64().unwrap() > 0.98 && report["coverage"] == 1.0, "{report}");
    assert_eq!(mistakes(&folder, "rules.json"), 0);
    let first = "1. if inhabitant is one of (absent, sleeping) then lamp = 0, curtain = closed";
    assert!(folder.read("rules.txt").starts_with(first));
}

#[test]
fn a_network_decides_as_pytorch_did() {
    for file in ["lights.pt", "lights.onnx"] {
        let (folder, model) = (Folder::new(), fixture(&format!("rules/{file}")));
        let flags =
            format!("--ignore lamp --ignore curtain -o rules.json {LIGHTS_NETWORK} --model");
        assert!(rules(&folder, "lights.csv", &flags, &[&model]).0.status.success(), "{file}");
        assert_eq!(mistakes(&folder, "rules.json"), 0, "{file}");
    }
}

#[test]
fn a_recurrent_network_carries_its_state_from_row_to_row() {
    let (folder, model) = (Folder::new(), fixture("rules/thermostat.pt"));
    let flags = "--target heater --scale temperature=20,2 --actuator heater=off,on --model";
    let printed = String::from_utf8(rules(&folder, "thermostat.csv", flags, &[&model]).0.stdout);
    assert!(printed.unwrap().contains("rows=sequence"));
    let more = [&model, "--independent-rows", "--assume=usual"];
    rules(&folder, "thermostat.csv", flags, &more)
        .assert_refused("agrees with the rows of --target to only");
}

#[test]
fn an_encoding_that_nothing_confirms_is_not_guessed() {
    let (folder, model) = (Folder::new(), fixture("rules/lights.pt"));
    let without = |flag: &str| {
        let flags = LIGHTS_NETWORK.split("--").filter(|given| !given.starts_with(flag));
        let flags = Vec::from_iter(flags).join("--");
        rules(
            &folder,
            "lights.csv",
            &format!("--ignore lamp --ignore curtain {flags} --model"),
            &[&model],
        )
    };
    without("activation").assert_refused("--assume head-activation=relu (usual) | tanh");
    without("scale").assert_refused("--scale none (usual) | standard");
    without("categories").assert_refused("--categories \"inhabitant=absent,entertaining,");

    let (flags, model) = ("--ignore heater --model", fixture("rules/thermostat.pt"));
    rules(&folder, "thermostat.csv", flags, &[&model]).assert_refused("--assume usual");
    let usual = rules(&folder, "thermostat.csv", flags, &[&model, "--assume=usual", "--json"]);
    let basis = usual.json(0)["basis"].to_string();
    assert!(basis.contains("your word, which nothing has checked") && basis.contains("scale=none"));
}

#[test]
fn a_networks_outputs_can_be_quantities() {
    let (folder, model) = (Folder::new(), fixture("rules/thermostat.pt"));
    let flags = "--ignore heater --scale temperature=20,2 --independent-rows --json --assume usual \
                 --quantity off --quantity on --model";
    let output = rules(&folder, "thermostat.csv", flags, &[&model]).0;
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(summary["quantities"][1]["target"], "on");
    assert!(summary["fidelity"].as_f64() > Some(0.95), "{summary}");
}

#[test]
fn a_row_that_no_rule_answers_is_an_empty_line() {
    let folder = Folder::new();
    folder.write("log.csv", "x,lamp\n1,on\n1.5,on\n8.5,off\n9,off\n");
    let line = "rules log.csv --target lamp --method paper --hold-out 0 -o rules.json";
    folder.autex(&Vec::from_iter(line.split(' '))).text(0);
    assert_eq!(folder.autex_reading(&["run", "rules.json"], "X\n1\n5\n9\n").text(0), "on\n\noff\n");
}

#[test]
fn bad_usage_is_refused_with_its_cause() {
    let (folder, model) = (Folder::new(), fixture("rules/lights.pt"));
    for (flags, cause) in [
        ("--target lump", "there is no column \"lump\""),
        ("--target lamp -o rules.dot", "rules are saved as .json"),
        ("--target lamp --epsilon 1", "need --method paper"),
        ("--target lamp --max-rules 0", "at least 1"),
        ("--target lamp --hold-out 1", "from 0 to below 1"),
    ] {
        rules(&folder, "lights.csv", flags, &[]).assert_refused(cause);
    }
    let unscaled = LIGHTS_NETWORK.replace("=600", "=1");
    let flags = format!("--target lamp --target curtain {unscaled} --model");
    rules(&folder, "lights.csv", &flags, &[&model]).assert_refused("--scale");
}

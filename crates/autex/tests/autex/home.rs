//! From a home's log to its automation.

use std::process::Stdio;
use std::sync::Barrier;

use autex::rules::{Entities, Options, Selection, Table, extract, save};

use crate::command::{Folder, Outcome, fixture};

/// `autex rules` on a file of `fixtures/home`, with `flags` that hold no spaces.
fn rules(folder: &Folder, table: &str, flags: &str) -> Outcome {
    let table = fixture(&format!("home/{table}"));
    let start = ["rules", &table, "--time=600"];
    folder.autex(&Vec::from_iter(start.into_iter().chain(flags.split(' '))))
}

/// The text without its line breaks and indentation.
fn one_line(yaml: &str) -> String {
    yaml.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_lock_stays_as_it_is_on_input_that_the_log_never_had() {
    let folder = Folder::new();
    rules(&folder, "lock.csv", "--target lock.door -o rules.json -o rules.yaml").text(0);
    let guard =
        "actions: - condition: state entity_id: person.me state: - home - not_home - choose";
    assert!(one_line(&folder.read("rules.yaml")).contains(guard), "{}", folder.read("rules.yaml"));

    let new = folder.autex(&["run", "rules.json", &fixture("home/lock-new.csv")]).0;
    assert_eq!((new.status.code(), &new.stdout[..]), (Some(0), &b"\n\n\n"[..]));
    let warning = String::from_utf8(new.stderr).unwrap();
    assert!(warning.contains("3 rows") && warning.contains("\"person.me\" (first in row 2)"));
    let known = folder.autex_reading(&["run", "rules.json"], "person.me\nhome\nnot_home\n");
    assert_eq!(known.text(0), "unlocked\nlocked\n");
}

#[test]
fn booleans_become_on_and_off() {
    let folder = Folder::new();
    let flags = "--target lamp --entity motion=binary_sensor.motion --entity lamp=light.desk";
    rules(&folder, "bool.csv", &format!("{flags} -o rules.yaml")).text(0);
    let yaml = one_line(&folder.read("rules.yaml"));
    let follows = |state: &str| {
        yaml.contains(&format!("state: - \"{state}\" sequence: - action: light.turn_{state}"))
    };
    assert!(follows("on") || follows("off"), "{yaml}");
    assert!(yaml.contains("state: - \"off\" - \"on\" - choose"), "{yaml}");
}

#[test]
fn the_clock_of_a_history_is_last_changed() {
    let folder = Folder::new();
    assert!(
        rules(&folder, "timestamp-entity.csv", "--target switch.lamp -o r.json").0.status.success()
    );
    let times = ["17:59", "18:00", "22:59", "23:00"].map(|time| format!("2026-04-01T{time}Z\n"));
    let lamp =
        folder.autex_reading(&["run", "r.json"], &format!("last_changed\n{}", times.concat()));
    assert_eq!(lamp.text(0), "off\non\non\noff\n");
}

#[test]
fn a_fan_follows_the_temperature_whatever_else_the_export_has() {
    for (table, entity) in [
        ("short-rows.csv", "sensor.temp"),
        ("attributes.csv", "climate.hall.current_temperature"),
        ("late-fan.csv", "sensor.temp"),
    ] {
        let folder = Folder::new();
        let made = rules(&folder, table, "--target switch.fan -o r.json -o r.yaml --json").0;
        let summary: serde_json::Value = serde_json::from_slice(&made.stdout).unwrap();
        assert!(made.status.success() && summary["fidelity"].as_f64() > Some(0.99), "{summary}");
        let fan = folder.autex_reading(&["run", "r.json"], &format!("{entity}\n17\n20\n21\n25\n"));
        assert_eq!(fan.text(0), "off\noff\non\non\n", "{table}");
        let is_attribute = folder.read("r.yaml").contains("attribute: current_temperature");
        assert_eq!(is_attribute, table == "attributes.csv");
    }
}

#[test]
fn a_state_in_transit_is_the_one_it_leads_to() {
    let folder = Folder::new();
    let printed = rules(&folder, "locking.csv", "--target lock.door -o r.json -o r.yaml").text(0);
    assert!(!printed.contains("locking") && folder.read("r.yaml").contains("lock.unlock"));
    let door = folder.autex_reading(&["run", "r.json"], "person.ann\nhome\nnot_home\n");
    assert_eq!(door.text(0), "unlocked\nlocked\n");
}

#[test]
fn saving_an_automation_keeps_the_others() {
    let folder = Folder::new();
    let theirs = "# Mine\n- id: '17'\n  alias: Alarm\n  actions: !include alarm.yaml\n";
    folder.write("automations.yaml", theirs);
    for _ in 0..2 {
        rules(&folder, "lock.csv", "--target lock.door -o automations.yaml -o new.yaml").text(0);
        assert_eq!(folder.read("automations.yaml"), theirs.to_owned() + &folder.read("new.yaml"));
    }

    for other in [&b"homeassistant:\n  name: Home\n"[..], b"- alias: caf\xe9\n"] {
        folder.write("other.yaml", other);
        let refused = rules(&folder, "lock.csv", "--target lock.door -o other.yaml").0;
        assert_eq!(refused.status.code(), Some(2));
        assert_eq!(std::fs::read(folder.path("other.yaml")).unwrap(), other);
    }
}

#[test]
fn runs_at_the_same_time_keep_each_others_automations() {
    let folder = Folder::new();
    let path = folder.path("automations.yaml");
    let rules = |target: &str| {
        let table = Table::parse(format!("sensor.lux,{target}\n10,on\n400,off\n")).unwrap();
        let (data, _) = table.dataset(&Selection::of_targets([target])).unwrap();
        extract(&data, &Options::default()).unwrap().rules
    };
    let sets: Vec<_> = (0..8).map(|lamp| rules(&format!("light.lamp{lamp}"))).collect();
    let start = Barrier::new(sets.len());
    std::thread::scope(|scope| {
        for set in &sets {
            scope.spawn(|| {
                start.wait();
                save(set, &path, &Entities::default()).unwrap();
            });
        }
    });
    assert_eq!(folder.read("automations.yaml").matches("id: autex-light.lamp").count(), 8);

    let table = fixture("tables/two-targets.csv");
    let line =
        |target, other| ["rules", &table, "--target", target, "--ignore", other, "-o", "both.yaml"];
    let runs = [line("light.a", "light.b"), line("light.b", "light.a")]
        .map(|line| folder.command(&line).stdout(Stdio::null()).spawn().unwrap());
    for mut run in runs {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(folder.read("both.yaml").matches("id: autex-light.").count(), 2);
}

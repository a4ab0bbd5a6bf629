//! Rules that read their previous conclusion.

use autex_pbre::{Options, RuleSet, Selection, Table, extract};

use crate::{report, sentences};

const STORED: &str = include_str!("../../../../fixtures/formats/rules-3.json");

/// The rows of a thermostat that heats from below 19 degrees up to 21, with a minute for each.
fn thermostat(rows: u32) -> Vec<(String, String, &'static str)> {
    let mut heater = "off";
    let row = |row: u32| {
        let step = f64::from(row);
        let temp =
            ((20.0 + 1.6 * (step / 7.3).sin() + 1.1 * (step / 2.9).sin()) * 100.0).round() / 100.0;
        if !(19.0..21.0).contains(&temp) {
            heater = if temp < 19.0 { "on" } else { "off" };
        }
        let time = format!("2026-01-{:02} {:02}:{:02}", 1 + row / 1440, row / 60 % 24, row % 60);
        (time, format!("{temp},{}", row * 7919 % 101), heater)
    };
    (0..rows).map(row).collect()
}

#[test]
fn a_dead_band_is_a_machine_of_two_states() {
    let rows =
        thermostat(2000).into_iter().map(|(_, inputs, heater)| format!("{inputs},{heater}\n"));
    let table = Table::parse(format!("temp,noise,heater\n{}", String::from_iter(rows))).unwrap();
    let (data, _) = table.dataset(&Selection::of_targets(["heater"])).unwrap();
    let found = extract(&data, &Options::default()).unwrap();
    let changes = Vec::from_iter(found.rules.transitions().iter().map(ToString::to_string));
    assert_eq!(changes, ["off → on when temp < 19", "on → off when temp >= 21"]);
    assert_eq!((found.rules.states().len(), found.metrics().fidelity), (2, 1.0));
    assert!(found.rules_to_automate().unwrap().memory().is_none());

    let mut options = Options::default();
    options.memory = false;
    assert!(extract(&data, &options).unwrap().metrics().fidelity < 0.9);
}

#[test]
fn stored_rules_take_dated_rows_in_order_of_time() {
    let mut rows = thermostat(2000);
    rows.reverse();
    let lines = rows.iter().map(|(time, inputs, heater)| format!("{time},{inputs},{heater}\n"));
    let csv = format!("time,temp,noise,heater\n{}", String::from_iter(lines));
    let stored = report(&csv, &["heater"]).unwrap().rules.to_json();
    let rules = RuleSet::from_json(stored).unwrap();
    let concluded = rules.apply(&Table::parse(&csv).unwrap()).unwrap();
    assert!(concluded.iter().zip(&rows).all(|(ours, row)| ours.unwrap() == [row.2]));
}

#[test]
fn a_decision_that_merely_lasts_gets_no_memory() {
    // No input says when it changes, so rules that go on from their own conclusion gain nothing.
    let row =
        |row: u32| format!("{},{}\n", row * 7919 % 101, ["on", "off"][(row / 40 % 2) as usize]);
    let found = report(format!("noise,lamp\n{}", String::from_iter((0..1200).map(row))), &["lamp"])
        .unwrap();
    assert!(found.rules.memory().is_none(), "{:?}", sentences(&found));
    assert!(found.rules.to_json().contains("\"version\": 2"));
}

#[test]
fn the_stored_thermostat_still_remembers() {
    let table = Table::parse("temp\n20\n18.9\n20.9\n21\n19\n").unwrap();
    let rules = RuleSet::from_json(STORED).unwrap();
    let concluded = rules.apply(&table).unwrap().into_iter().flatten().flatten();
    assert!(concluded.eq(["off", "on", "on", "off", "off"].iter()));
    let refusal = RuleSet::from_json(STORED.replace("\"start\": [\"off\"]", "\"start\": []"));
    assert!(refusal.unwrap_err().to_string().contains("a value for each target"));
}

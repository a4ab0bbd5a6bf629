//! A home's own log.

use autex_pbre::{Options, Selection, Table, Warning, extract};

use crate::{report, sentences};

#[test]
fn states_are_carried_forward_until_they_are_lost() {
    let export = "entity_id,state,last_changed
        light.desk,off,2026-03-02T08:00:00.000Z
        light.desk,on,2026-03-02T09:00:03.200Z
        light.desk,unknown,2026-03-02T12:00:00.000Z
        sensor.lux,300,2026-03-02T07:00:00.000Z
        sensor.lux,20,2026-03-02T09:00:00.000Z
        sensor.lux,unavailable,2026-03-02T10:00:00.000Z
        sensor.lux,30,2026-03-02T11:00:00.000Z";
    let table = Table::parse(export).unwrap();
    let (data, warnings) = table.dataset(&Selection::of_targets(["light.desk"])).unwrap();
    let row = |row| {
        let [lux, hour] = [0, 1].map(|column| data.columns()[column].values()[row]);
        format!("{hour} h: {lux} lx, {}", data.decisions().row(row)[0])
    };
    let expected = ["8 h: 300 lx, off", "9 h: 20 lx, on", "10 h: NaN lx, on", "11 h: 30 lx, on"];
    assert_eq!((0..data.rows()).map(row).collect::<Vec<_>>(), expected);
    assert_eq!(warnings, [Warning::RowsLeftOut { column: "light.desk".into(), rows: 2 }]);
}

#[test]
fn an_export_gives_back_the_automation_behind_it() {
    let export = include_str!("../../../../fixtures/rules/history.csv");
    let expected = [
        "if binary_sensor.presence is on and sensor.illuminance < 200 then light.desk = on",
        "otherwise light.desk = off",
    ];
    assert_eq!(sentences(&report(export, &["light.desk"]).unwrap()), expected);
}

#[test]
fn the_latest_rows_are_held_out() {
    // The file runs backwards in time, and only its last two days have the lamp on.
    let row = |day| format!("2026-03-{day:02},{}\n", if day > 8 { "on" } else { "off" });
    let csv = format!("day,lamp\n{}", (1..=10).rev().map(row).collect::<String>());
    let (data, _) = Table::parse(csv).unwrap().dataset(&Selection::of_targets(["lamp"])).unwrap();
    let unseen = extract(&data, &Options::default()).unwrap().unseen.unwrap();
    assert_eq!((unseen.rows, unseen.fidelity), (2, 0.0));
    assert_eq!(unseen.conclusions[0].conclusion, ["on"]);
}

#[test]
fn a_column_that_gives_the_target_away_is_named() {
    let row = |row: usize| {
        let (lux, is_home) = (row * 37 % 500, !row.is_multiple_of(3));
        let (watts, lamp) = if lux < 250 && is_home { (40 + row % 3, "on") } else { (0, "off") };
        format!("{lux},{is_home},{watts},{lamp}\n")
    };
    let csv = format!("lux,home,watts,lamp\n{}", (0..200).map(row).collect::<String>());
    let expected = Warning::GivesAway { column: "watts".into(), target: "lamp".into(), share: 1.0 };
    assert_eq!(report(csv, &["lamp"]).unwrap().warnings, [expected]);
}

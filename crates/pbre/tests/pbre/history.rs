//! A home's own log.

use autex_pbre::{Entities, Options, Role, RuleSet, Selection, Table, Warning, extract};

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
    let on_the_hour =
        (0..data.rows()).filter(|&row| data.columns()[1].values()[row].fract() == 0.0);
    assert_eq!(on_the_hour.map(row).collect::<Vec<_>>(), expected);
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

/// An export of `changes`: each an entity, its state, and the seconds since 1 March.
fn export(changes: impl IntoIterator<Item = (&'static str, String, usize)>) -> String {
    let line = |(entity, state, at): (_, _, usize)| {
        let (day, hour, minute) = (1 + at / 86_400, at / 3600 % 24, at / 60 % 60);
        format!("{entity},{state},2026-03-{day:02}T{hour:02}:{minute:02}:{:02}Z\n", at % 60)
    };
    "entity_id,state,last_changed\n".to_owned() + &changes.into_iter().map(line).collect::<String>()
}

#[test]
fn a_schedule_is_found_from_the_targets_own_changes() {
    let day = |day: usize| {
        let at = |hour: usize, minute: usize| 86_400 * day + 3600 * hour + 60 * minute + 2;
        [("switch.pump", "on".into(), at(6, 37)), ("switch.pump", "off".into(), at(18, 30))]
    };
    let rules = report(export((0..10).flat_map(day)), &["switch.pump"]).unwrap().rules;
    assert!(
        rules.sentence(0).starts_with("if 06:37 <= hour < 18:30 then switch.pump = on"),
        "{rules}"
    );
    let yaml = rules.to_home_assistant(&Entities::default()).unwrap();
    assert!(
        yaml.contains("minutes: /1\n") && yaml.contains("strftime('%H:%M') >= '06:37'"),
        "{yaml}"
    );
}

#[test]
fn a_night_is_one_condition() {
    let row = |step: usize| {
        let (minute, is_moving) = (step * 7 % 1440, step.is_multiple_of(3));
        let is_lit = is_moving && !(375..1350).contains(&minute);
        format!("{:02}:{:02},{is_moving},{is_lit}\n", minute / 60, minute % 60)
    };
    let csv = format!("time,motion,lamp\n{}", (0..4000).map(row).collect::<String>());
    let expected = [
        "if hour is from 22:30 until 06:15 and motion is true then lamp = true",
        "otherwise lamp = false",
    ];
    assert_eq!(sentences(&report(csv, &["lamp"]).unwrap()), expected);
}

#[test]
fn what_follows_the_target_is_no_trigger() {
    // The lamp follows the button four times in five, and the meter follows the lamp.
    let change = |step: usize| {
        let (at, is_on) = (step * 4003 + step * step % 900, step.is_multiple_of(2));
        let state = |is_on| if is_on { "on" } else { "off" }.to_owned();
        [
            ("binary_sensor.button", state(is_on != (step % 5 == 4)), at),
            ("light.desk", state(is_on), at + 1),
            ("sensor.meter", (40 * usize::from(is_on)).to_string(), at + 20),
            ("sensor.desk_power", (40 * usize::from(is_on)).to_string(), at),
        ]
    };
    let report = report(export((0..200).flat_map(change)), &["light.desk"]).unwrap();
    let alternative = report.alternative.as_ref().unwrap();
    assert_eq!(
        (&alternative.without[..], alternative.role),
        (&["sensor.meter".into()][..], Role::Effect)
    );
    let yaml = report.rules_to_automate().unwrap().to_home_assistant(&Entities::default()).unwrap();
    assert!(
        yaml.contains("button") && !yaml.contains("meter") && !yaml.contains("power"),
        "{yaml}"
    );
}

#[test]
fn what_follows_only_some_decisions_is_no_trigger_either() {
    // The boiler runs at the highest of three set points, and tells it better than the button does.
    let change = |step: usize| {
        let (at, level) = (step * 4003 + step * step % 900, step % 3);
        let pressed = if step % 7 == 6 { (level + 1) % 3 } else { level };
        [
            ("input_select.button", format!("scene{pressed}"), at),
            ("number.heat", (16 + 2 * level).to_string(), at + 1),
            ("sensor.boiler", (900 * (level / 2)).to_string(), at + 40),
        ]
    };
    let report = report(export((0..200).flat_map(change)), &["number.heat"]).unwrap();
    let read = |rules: &RuleSet| rules.features().iter().any(|it| it.name == "sensor.boiler");
    assert!(read(&report.rules) && !read(report.rules_to_automate().unwrap()), "{report}");
}

#[test]
fn of_two_columns_that_give_the_target_away_neither_is_automated() {
    let row = |row: usize| {
        format!("{0},{1},{0}\n", row.is_multiple_of(3), 40 * usize::from(row.is_multiple_of(3)))
    };
    let report =
        report(format!("motion,watts,lamp\n{}", (0..60).map(row).collect::<String>()), &["lamp"])
            .unwrap();
    assert!(report.rules_to_automate().unwrap_err().to_string().contains("may be an effect"));
}

#[test]
fn each_kind_of_device_has_its_own_columns() {
    let export = "entity_id,state,last_changed,current_temperature,hvac_action,target_temp_high,\
        target_temp_low,temperature,current_temperature,operation_mode,temperature
        climate.hall,heat,2026-03-02T08:00:00Z,18,heating,,,21
        water_heater.tank,eco,2026-03-02T08:00:00Z,,,,,,48,eco,55
        switch.pump,on,2026-03-02T08:00:00Z";
    let selection = Selection::of_targets(["climate.hall.temperature"]);
    let (data, _) = Table::parse(export).unwrap().dataset(&selection).unwrap();
    let numbers = data.columns().iter().filter(|it| it.name().ends_with("temperature"));
    let expected = [
        ("climate.hall.current_temperature", 18.0),
        ("water_heater.tank.current_temperature", 48.0),
        ("water_heater.tank.temperature", 55.0),
    ];
    assert_eq!(Vec::from_iter(numbers.map(|it| (it.name(), it.values()[0]))), expected);
    assert_eq!(data.decisions().row(0), ["21"]);
    assert!(data.columns().iter().all(|it| !it.name().ends_with("hvac_action")));
}

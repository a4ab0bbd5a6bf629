//! Rules from tables as people have them.

use serde_json::{Value, json};

use crate::command::{Folder, Outcome, fixture};

/// `autex rules` on a file of `fixtures/tables`, with `flags` that hold no spaces.
fn rules(folder: &Folder, table: &str, flags: &str) -> Outcome {
    let table = fixture(&format!("tables/{table}"));
    let start = ["rules", &table, "--time=600"];
    folder.autex(&Vec::from_iter(start.into_iter().chain(flags.split(' '))))
}

fn summary(table: &str, flags: &str) -> Value {
    let output = rules(&Folder::new(), table, &format!("{flags} --json")).0;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// What the rules from `table` conclude on the rows of `csv`.
fn conclusions(table: &str, flags: &str, csv: &str) -> String {
    let folder = Folder::new();
    rules(&folder, table, &format!("{flags} -o r.json")).text(0);
    folder.autex_reading(&["run", "r.json"], csv).text(0).replace('\n', " ")
}

#[test]
fn each_of_many_conclusions_gets_its_rule() {
    let found = summary("steps150.csv", "--target y");
    assert_eq!((found["rules"].as_array().unwrap().len(), &found["fidelity"]), (150, &json!(1.0)));
}

#[test]
fn a_set_point_gets_a_few_rules_and_an_error_in_degrees() {
    let folder = Folder::new();
    let printed = rules(&folder, "setpoint.csv", "--target setpoint -o r.json").text(0);
    assert!(printed.lines().take_while(|line| !line.is_empty()).count() <= 10, "{printed}");

    let path = fixture("tables/setpoint.csv");
    let (log, given) =
        (std::fs::read_to_string(&path).unwrap(), folder.autex(&["run", "r.json", &path]).text(0));
    let logged =
        log.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap());
    let squares =
        logged.zip(given.lines()).map(|(it, ours)| (it - ours.parse::<f64>().unwrap()).powi(2));
    let error = (squares.sum::<f64>() / 2000.0).sqrt();
    let claim = format!("On 2000 rows seen: error {error:.3} in setpoint (a constant's is 2.18)");
    assert!(error < 0.3 && printed.contains(&claim), "{printed} lacks {claim}");
}

#[test]
fn the_time_of_day_is_read_to_the_minute() {
    let printed = rules(&Folder::new(), "halfhour.csv", "--target lamp").text(0);
    assert!(printed.starts_with("1. if 18:30 <= hour < 22:30 then lamp = on"), "{printed}");
    let times = "time\n18:29:59\n18:30\n22:29:59\n22:30\n";
    assert_eq!(conclusions("halfhour.csv", "--target lamp", times), "off on on off ");
}

#[test]
fn a_rare_conclusion_is_caught() {
    let found = summary("rare.csv", "--target y");
    let fraud = &found["unseen"]["conclusions"][0];
    assert_eq!((&fraud["conclusion"], &fraud["rows"]), (&json!(["fraud"]), &json!(10)));
    assert!(
        fraud["fidelity"].as_f64() >= Some(0.7) && found["fidelity"].as_f64() > Some(0.95),
        "{found}"
    );

    let flags = "--target y --max-rules 1";
    let printed = rules(&Folder::new(), "rare.csv", flags).text(0);
    assert!(printed.contains("fidelity 99.0%, balanced fidelity 50.0%"), "{printed}");
}

#[test]
fn conclusions_stay_as_they_were_typed() {
    for flags in ["--target firmware", "--target firmware --text firmware"] {
        assert_eq!(conclusions("versions.csv", flags, "load\n3\n13\n"), "1.1 1.10 ");
    }
}

#[test]
fn rules_come_with_and_without_a_column_that_gives_the_target_away() {
    let read = |rules: &Value| {
        let conditions =
            rules.as_array().unwrap().iter().flat_map(|it| it["if"].as_array().unwrap());
        let names = conditions.map(|it| it["feature"].as_str().unwrap().to_owned());
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    };
    let found = summary("power.csv", "--target lamp");
    assert_eq!(read(&found["rules"]), ["power"]);
    assert_eq!(read(&found["alternative"]["rules"]), ["inhabitant", "outdoor"]);

    let folder = Folder::new();
    let flags = "--target lamp --entity lamp=light.a --entity power=sensor.watts \
                 --entity outdoor=sensor.sun --entity inhabitant=sensor.who -o a.yaml";
    assert!(rules(&folder, "power.csv", flags).0.status.success());
    let yaml = folder.read("a.yaml");
    assert!(yaml.contains("sensor.sun") && !yaml.contains("sensor.watts"), "{yaml}");
}

#[test]
fn a_first_row_of_data_is_refused() {
    rules(&Folder::new(), "no-header.csv", "--target small").assert_refused("row 1 holds data");
}

#[test]
fn months_and_short_years_are_dates() {
    assert_eq!(
        conclusions("months.csv", "--target Level", "Month\n2003-06\n2003-07\n"),
        "low high "
    );
    let times = "time\n2/14/26 17:59\n2/14/26 18:00\n2/14/26 22:00\n";
    assert_eq!(conclusions("yy.csv", "--target lamp", times), "off on off ");
}

#[test]
fn percentages_and_money_are_numbers() {
    let flags = "--target lamp --ignore curtain";
    for (table, dark, light) in [("percent.csv", "240%", "260%"), ("dollar.csv", "$240.00", "$260")]
    {
        let csv = format!("inhabitant,outdoor\nworking,{dark}\nworking,{light}\n");
        assert_eq!(conclusions(table, flags, &csv), "2 0 ", "{table}");
    }
}

#[test]
fn an_encoding_is_named_and_not_guessed() {
    let folder = Folder::new();
    rules(&folder, "cp1252.csv", "--target lamp").assert_refused("--encoding windows-1252");
    let flags = "--target lamp --ignore curtain --encoding windows-1252 -o r.json";
    assert!(rules(&folder, "cp1252.csv", flags).text(0).contains("présence"));
    let table = fixture("tables/cp1252.csv");
    let lamp = folder.autex(&["run", "r.json", &table, "--encoding=windows-1252"]).text(0);
    assert!(lamp.starts_with("0\n0\n0\n") && lamp.lines().count() == 40, "{lamp}");
}

#[test]
fn categories_match_in_any_letter_case() {
    let folder = Folder::new();
    let (log, caps) = (fixture("rules/lights.csv"), fixture("tables/caps.csv"));
    folder.autex(&["rules", &log, "--target=lamp", "--target=curtain", "-or.json"]).text(0);
    let logged = std::fs::read_to_string(&caps).unwrap();
    let logged =
        logged.lines().skip(1).map(|row| Vec::from_iter(row.split(',').skip(2)).join("\t") + "\n");
    assert_eq!(folder.autex(&["run", "r.json", &caps]).text(0), logged.collect::<String>());
}

#[test]
fn a_report_holds_only_the_values_that_its_rules_name() {
    let folder = Folder::new();
    rules(&folder, "cats.csv", "--target y -o r.html -o r.json").text(0);
    for file in ["r.html", "r.json"] {
        let text = folder.read(file);
        assert_eq!(text.matches("@example.com").count(), text.matches("patient7@").count());
    }

    // Nor a conclusion that no rule has, the ends of a column, or a cell from a warning.
    let row = |row: usize| {
        format!("{}.4321,{},guest{}@\n", 1000 + row * 7, ["Zed", "zed"][row % 2], row / 3)
    };
    folder.write("log.csv", format!("pay,team,who\n{}", (0..90).map(row).collect::<String>()));
    assert!(
        folder
            .autex(&["rules", "log.csv", "--target=who", "--max-rules=2", "-op.html"])
            .0
            .status
            .success()
    );
    let page = folder.read("p.html");
    let named = (0..30).filter(|guest| page.contains(&format!("guest{guest}@"))).count();
    assert!(named <= 2 && !page.contains(".4321") && !page.contains("Zed"), "{named}");
}

#[test]
fn copies_of_a_row_do_not_flatter_the_score() {
    let log = std::fs::read_to_string(fixture("tables/repeated-new.csv")).unwrap();
    let given = conclusions("repeated.csv", "--target y", &log);
    let right = log.lines().skip(1).zip(given.split(' ')).filter(|(row, y)| row.ends_with(y));
    let on_new_rows = right.count() as f64 / 1000.0;

    // Eight independent rows give a rough score, so it is the mean over seeds that must be right.
    let held_out = (0..8).map(|seed| {
        let found = summary("repeated.csv", &format!("--target y --no-refit --seed {seed}"));
        assert_eq!(
            (&found["unseen"]["rows"], &found["independent_unseen"]),
            (&json!(200), &json!(8))
        );
        found["fidelity"].as_f64().unwrap()
    });
    let held_out = held_out.sum::<f64>() / 8.0;
    assert!(
        (held_out - on_new_rows).abs() < 0.15,
        "{held_out} held out, {on_new_rows} on new rows"
    );
}

#[test]
fn unix_time_gives_a_rule_on_the_hour() {
    let found = summary("unix-time.csv", "--target lamp");
    assert_eq!(found["rules"].as_array().unwrap().len(), 2, "{found}");
    assert_eq!(found["rules"][0]["if"][0]["feature"], "hour");
    // Noon and 20:00 on 1 July 2027, long after the log.
    let later = "timestamp\n1814443200\n1814472000\n";
    assert_eq!(conclusions("unix-time.csv", "--target lamp", later), "off on ");
}

#[test]
fn merged_cells_count_in_every_row() {
    let found = summary("merged.xlsx", "--target lamp");
    assert_eq!((&found["fidelity"], &found["seen"]["fidelity"]), (&json!(1.0), &json!(1.0)));
}

#[test]
fn a_workbooks_times_are_those_that_it_shows() {
    let found = summary("drift.xlsx", "--target lamp");
    assert_eq!(found["seen"]["fidelity"], 1.0, "{found}");
    let times = "when\n2026-06-01 17:00\n2026-06-01 18:00\n";
    assert_eq!(conclusions("drift.xlsx", "--target lamp", times), "off on ");
}

#[test]
fn row_names_and_totals_are_left_out() {
    let folder = Folder::new();
    for (table, target, rows) in [("row-names.csv", "occupied", 100), ("total.csv", "lamp", 160)] {
        let made = rules(&folder, table, &format!("--target {target} -o r.json")).0;
        let printed = String::from_utf8(made.stdout).unwrap();
        assert!(printed.contains(&format!("On {rows} rows seen: fidelity 100.0%")), "{printed}");
        assert_eq!(
            printed.contains("if light >= 350") || printed.contains("if light < 350"),
            rows == 100
        );
        assert!(
            folder
                .autex(&["run", "r.json", &fixture(&format!("tables/{table}"))])
                .0
                .status
                .success()
        );
    }
}

#[test]
fn no_condition_is_idle() {
    let found = summary("idle.csv", "--target kind");
    let low = found["rules"].as_array().unwrap().iter().find(|rule| rule["then"][0] == "low");
    assert_eq!(low.unwrap()["if"].as_array().unwrap().len(), 1, "{found}");
}

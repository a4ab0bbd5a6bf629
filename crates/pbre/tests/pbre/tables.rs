//! Tables as people save them.

use autex_pbre::{Decimal, Error, Kind, Selection, Table, TableOptions, extract};

use crate::{on_all_rows, report, sentences};

/// Forty rows in which the lamp is on while someone works in less than 2.5 klx.
fn clean() -> String {
    let row = |row: usize| {
        let (light, who) =
            ((row * 7 % 40) as f64 / 8.0 + 0.0625, ["working", "absent"][row % 3 / 2]);
        let lamp = if light < 2.5 && who == "working" { "on" } else { "off" };
        format!("{light},{who},{},{lamp}\n", row * 11 % 17)
    };
    format!("light,inhabitant,noise,lamp\n{}", (0..40).map(row).collect::<String>())
}

fn each_line(csv: &str, change: impl Fn(usize, &str) -> String) -> String {
    csv.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

#[test]
fn every_way_of_saving_gives_the_same_rules() {
    let clean = clean();
    let expected = report(&clean, &["lamp"]).unwrap();
    let rules = ["if light < 2.5 and inhabitant is working then lamp = on", "otherwise lamp = off"];
    assert_eq!(sentences(&expected), rules);

    let quoted = each_line(&clean, |_, line| format!("\"{}\"", line.replace(',', "\",\"")));
    let european = clean.replace(',', ";").replace('.', ",");
    let index = |number: usize| number.checked_sub(1).map_or(String::new(), |row| row.to_string());
    let ways = [
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        clean.replace(',', ", "),
        clean.replace(',', "\t").replace('.', ","),
        quoted.replace('.', ","),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n"),
        clean.replace('\n', "\n,,,\n"),
        clean.replace('\n', ",\n"),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        format!("\n\nThe study's lamp\n\n{clean}"),
        format!("The lamp, 3 March\n{clean}"),
        format!("The lamp,,,\nExported,2026-03-03,,\n,,,\n{clean}"),
        format!("\u{feff}Lampe, März;;;\r\n;;;\r\n{}", european.replace('\n', "\r\n")),
        format!("sep=;\n{european}"),
        format!("{clean}no target,absent,1,\n").replace("no target", "1.5"),
        each_line(&clean, |number, line| format!("{},{line}", index(number))),
        european,
        quoted,
    ];
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for way in ways.map(String::into_bytes).into_iter().chain([utf16]) {
        let text = String::from_utf8_lossy(&way);
        assert_eq!(report(&way, &["LAMP"]).map(|r| r.rules), Ok(expected.rules.clone()), "{text}");
    }
}

#[test]
fn an_ignored_column_changes_nothing() {
    let id = |number: usize| if number == 0 { "Id".into() } else { number.to_string() };
    let table = Table::parse(each_line(&clean(), |n, line| format!("{},{line}", id(n)))).unwrap();
    let mut selection = Selection::of_targets(["lamp"]);
    selection.ignore = vec!["id".into()];
    let rules = extract(&table.dataset(&selection).unwrap().0, &on_all_rows()).unwrap().rules;
    assert_eq!(rules, report(clean(), &["lamp"]).unwrap().rules);
}

fn first_column(cells: &[&str], decimal: Option<Decimal>) -> Result<Vec<f64>, Error> {
    let csv: String = cells.iter().map(|cell| format!("{cell}\ton\n")).collect();
    let mut options = TableOptions::default();
    options.decimal = decimal;
    let table = Table::parse_with(format!("x\tlamp\n{csv}"), options, &|| false)?;
    Ok(table.dataset(&Selection::of_targets(["lamp"]))?.0.columns()[0].values().to_vec())
}

#[test]
fn numbers_are_read_as_they_were_meant() {
    let cases = [
        (["1,234.5", "2"], None, [1234.5, 2.0]),
        (["1.234,5", "1.000"], None, [1234.5, 1000.0]),
        (["1 234,5", "\u{2212}0,5"], None, [1234.5, -0.5]),
        (["1,234", "0,5"], None, [1.234, 0.5]),
        (["1e3", "+.5"], None, [1000.0, 0.5]),
        (["1,234", "2"], Some(Decimal::Point), [1234.0, 2.0]),
        (["1,234", "2"], Some(Decimal::Comma), [1.234, 2.0]),
    ];
    for (cells, decimal, expected) in cases {
        assert_eq!(first_column(&cells, decimal), Ok(expected.into()), "{cells:?}");
    }
    for mark in ["", "?", "NA", "n/a", "nan", "NULL", "-", "unavailable"] {
        assert!(first_column(&["1", mark], None).unwrap()[1].is_nan(), "{mark:?}");
    }
}

#[test]
fn a_missing_value_passes_no_condition() {
    let csv = format!("{},working,3,off\n1.5,,3,off\n", clean());
    let report = report(&csv, &["lamp"]).unwrap();
    assert_eq!((report.seen.rows, report.seen.fidelity, report.seen.rules), (42, 1.0, 2));
}

#[test]
fn what_is_ambiguous_or_broken_is_named() {
    let cases = [
        ("x\tlamp\n2\ton\n\n1,234\toff\n", "row 4, column \"x\": \"1,234\" may be 1234 or 1.234"),
        ("x;lamp\n2.5;on\n1,5;off\n", "row 3, column \"x\": \"1,5\" has another decimal mark"),
        ("x,lamp\n1,on\n2,on\n3,5,off\n", "row 4 has 3 cells, but the header has 2"),
        ("x,lamp\n1,on\n2,on\n3\n", "row 4 has 1 cells"),
        ("day,lamp\n01/02/2026,on\n", "row 2, column \"day\": \"01/02/2026\" may have the day or"),
        ("day,lamp\n2026-01-01,on\n2026-02-30,on\n", "row 3, column \"day\""),
        ("x,x,lamp\n1,2,on\n", "\"x\" twice"),
        ("x,light\n1,on\n", "there is no column \"lamp\"; the columns are \"x\", \"light\""),
        ("1.5,2\n3,4\n", "add a row with the columns' names"),
        ("x,lamp\n", "no rows"),
        ("lamp\non\n", "no column is left"),
        ("\n\n", "empty"),
    ];
    let typo = clean().replace("0.9375", "0.93l5");
    for (csv, cause) in cases.into_iter().chain([(&*typo, "row 3, column \"light\": \"0.93l5\"")]) {
        let error = report(csv, &["lamp"]).expect_err(csv).to_string();
        assert!(error.contains(cause), "{error:?} lacks {cause:?}");
    }
    let latin1 = report(b"x,lamp\n1,allum\xe9e\n", &["lamp"]).unwrap_err();
    assert!(latin1.to_string().starts_with("line 2 is not UTF-8"));
}

#[test]
fn a_timestamp_gives_the_time_of_day_and_the_weekday() {
    let cases = [
        ("2026-03-28 23:30", None, 23.0, "Saturday"),
        ("28.03.2026 23:30:10", None, 23.0, "Saturday"),
        ("3/28/2026 11:30 PM", None, 23.0, "Saturday"),
        ("2026-03-28T23:30:00-05:00", None, 23.0, "Saturday"),
        ("2026-03-28T23:30:00.000Z", Some("Europe/Paris"), 0.0, "Sunday"),
        ("2026-03-29T23:30:00.000Z", Some("Europe/Paris"), 1.0, "Monday"),
    ];
    for (stamp, zone, hour, weekday) in cases {
        let mut options = TableOptions::default();
        options.time_zone = zone.map(String::from);
        let table =
            Table::parse_with(format!("time,lamp\n{stamp},on"), options, &|| false).unwrap();
        let (data, _) = table.dataset(&Selection::of_targets(["lamp"])).unwrap();
        let [hours, weekdays] = data.columns() else { panic!("{stamp}: {:?}", data.columns()) };
        assert!(matches!(hours.kind(), Kind::TimeOfDay(_)));
        let read = (hours.values()[0], &*weekdays.categories()[0]);
        assert_eq!(read, (hour + 0.5, weekday), "{stamp}");
    }
}

//! Cells as spreadsheets save them, and columns that explain nothing.

use autex_pbre::{Dataset, Error, RuleSet, Selection, Table, TableOptions, Warning};

use crate::report;

fn dataset(table: &[u8], sheet: Option<&str>) -> Result<(Dataset, Vec<Warning>), Error> {
    let mut options = TableOptions::default();
    options.sheet = sheet.map(String::from);
    Table::parse_with(table, options, &|| false)?.dataset(&Selection::of_targets(["lamp"]))
}

/// Each input's values, for a table with one column of `cells`.
fn read(cells: &[&str]) -> Result<Vec<Vec<String>>, Error> {
    let csv: String = cells.iter().map(|cell| format!("{cell}\ton\n")).collect();
    Ok(values(&dataset(format!("x\tlamp\n{csv}").as_bytes(), None)?.0))
}

fn values(data: &Dataset) -> Vec<Vec<String>> {
    let texts = data.columns().iter().map(|column| {
        let text =
            |&it: &f64| column.categories().get(it as usize).cloned().unwrap_or(it.to_string());
        column.values().iter().map(text).collect()
    });
    texts.collect()
}

#[test]
fn units_and_dates_are_read_as_they_were_meant() {
    let cases = [
        (["16%", "-2.5 %"], ["16", "-2.5"]),
        (["$1,234.50", "($5.00)"], ["1234.5", "-5"]),
        (["-$5", "$ -"], ["-5", "0"]),
        (["1.234,50 €", "-3,00 €"], ["1234.5", "-3"]),
        (["CHF 1'200.50", "7"], ["1200.5", "7"]),
        (["2001-01", "2001-07"], ["2001", "2001.5"]),
        (["Apr 2001", "Oct 2001"], ["2001.25", "2001.75"]),
        (["Apr-99", "Oct-01"], ["1999.25", "2001.75"]),
        (["04/2001", "10/2001"], ["2001.25", "2001.75"]),
        (["1/30/26", "1/31/26"], ["Friday", "Saturday"]),
        (["30/01/26", "31/01/26"], ["Friday", "Saturday"]),
        (["30.01.26", "31.01.26"], ["Friday", "Saturday"]),
        (["1 May 2026", "2 May 2026"], ["Friday", "Saturday"]),
        (["January 30, 2026, 6:30 PM", "January 31, 2026 07:00"], ["18.5", "7"]),
        (["caf\u{e9}", "cafe\u{301}"], ["cafe\u{301}", "cafe\u{301}"]),
        (["30-Jan-26", "31-Jan-26"], ["Friday", "Saturday"]),
    ];
    for (cells, expected) in cases {
        assert_eq!(
            read(&cells).map(|columns| columns[0].clone()),
            Ok(expected.map(String::from).into()),
            "{cells:?}"
        );
    }
}

#[test]
fn mixed_units_and_unclear_years_are_refused() {
    let cases = [
        (["$5", "5 €"], "row 3, column \"x\": \"5 €\" is not in $"),
        (["16%", "0.2"], "row 3, column \"x\": \"0.2\" is not in %"),
        (["26/01/30", "26/01/31"], "or the year first"),
        (["1/2/26", "1/3/26"], "the day or the month"),
        (["1.2.10", "1.13.11"], "`text`"),
    ];
    for (cells, cause) in cases {
        let error = read(&cells).expect_err(cause).to_string();
        assert!(error.contains(cause), "{error:?} lacks {cause:?}");
    }
}

#[test]
fn a_spreadsheets_day_numbers_are_not_taken_for_a_quantity() {
    let error = dataset(b"Start time,lamp\n46028.75,on\n46029.25,off", None).unwrap_err();
    assert!(error.to_string().contains("row 2, column \"Start time\": \"46028.75\" may be a"));
}

#[test]
fn a_workbook_reads_as_its_csv_does() {
    let book = include_bytes!("../../../../fixtures/tables/typed.xlsx");
    let (expected, _) =
        dataset(include_bytes!("../../../../fixtures/tables/typed.csv"), None).unwrap();
    for sheet in [None, Some("log")] {
        let (data, _) = dataset(book, sheet).unwrap();
        assert_eq!(values(&data), values(&expected));
        assert_eq!(data.decisions().row(2), ["on, dimmed"]);
    }
    assert_eq!(Table::parse(book).unwrap().lines(), [4, 5, 6]);
    let fault = |book, sheet| dataset(book, sheet).unwrap_err().to_string();
    assert!(fault(book, Some("Notes")).contains("no column \"lamp\""));
    assert!(fault(book, Some("May")).contains("\"Log\", \"Notes\""));
    assert!(fault(&book[..500], None).contains("no .xlsx workbook"));
}

#[test]
fn a_header_is_told_from_data() {
    for csv in [
        "1.5,on\n2.5,off\n3,on",
        "hall,on\nhall,off\nattic,on",
        "2026-01-01,on\n2026-01-02,on\n2026-01-03,off",
    ] {
        assert!(Table::parse(csv).unwrap_err().to_string().contains("holds data"), "{csv}");
    }
    for csv in
        ["2001,2002,lamp\n1,2,on\n3,4,on", "on,lux\non,1\noff,2", "0,1\n5,on\n6,on", "a,b\nx,on"]
    {
        assert!(Table::parse(csv).is_ok(), "{csv}");
    }
}

#[test]
fn units_and_totals_are_no_rows() {
    let (data, warnings) =
        dataset(b"room,lux,lamp\n,-,-\nhall,5,1\nattic,7,2\nTotal,12,3", None).unwrap();
    assert_eq!(
        (data.rows(), warnings),
        (2, vec![Warning::NoObservation(2), Warning::NoObservation(5)])
    );
}

#[test]
fn row_numbers_and_ids_are_left_out() {
    let table = |name: &str, first: usize, step: usize| {
        let row = |row: usize| format!("{},{},{}\n", first + step * row, row % 7, row < 20);
        format!("{name},lux,lamp\n{}", (0..40).map(row).collect::<String>())
    };
    for (name, first, step, is_kept) in [
        ("Id", 1, 1, false),
        ("n", 0, 1, false),
        ("patient_id", 900, 7, false),
        ("grid", 900, 7, true),
        ("year", 1980, 1, true),
    ] {
        let (data, warnings) = dataset(table(name, first, step).as_bytes(), None).unwrap();
        assert_eq!((data.columns().len() == 2, warnings.is_empty()), (is_kept, is_kept), "{name}");
    }
    let mut selection = Selection::of_targets(["lamp"]);
    selection.quantities = vec!["n".into()];
    assert_eq!(Table::parse(table("n", 0, 1)).unwrap().dataset(&selection).unwrap().1, []);
}

#[test]
fn letter_case_matters_only_where_the_log_had_both() {
    let lamp = |rules: &RuleSet, rooms: &str| {
        let conclusions = rules.apply(&Table::parse(format!("room\n{rooms}")).unwrap()).unwrap();
        Vec::from_iter(conclusions.iter().map(|it| it.map_or("-", |it| &it[0]))).join(" ")
    };
    let log = format!("room,lamp\n{}", "hall,on\nHall,off\nattic,off\n".repeat(5));
    assert_eq!(
        lamp(&report(log, &["lamp"]).unwrap().rules, "hall\nHall\nHALL\nATTIC"),
        "on off - off"
    );

    let row = |row: usize| {
        format!(
            "{},{}\n",
            ["room", "Room"][row % 60 / 30].to_owned() + &(row % 30).to_string(),
            row % 60 == 7
        )
    };
    let log = format!("room,lamp\n{}", (0..600).map(row).collect::<String>());
    assert_eq!(lamp(&report(log, &["lamp"]).unwrap().rules, "room7\nRoom7"), "true false");
}

#[test]
fn totals_are_no_rows_under_any_kind_of_column() {
    let log = "day,lux,lamp\n2026-01-05,5,on\n2026-01-05 Total,5,\n2026-01-06,7,off\n\
               Total:,12,\nAverage,6,0.5\n";
    let (data, warnings) = dataset(log.as_bytes(), None).unwrap();
    assert_eq!(values(&data), [["Monday", "Tuesday"], ["5", "7"]]);
    assert_eq!(warnings, [3, 5, 6].map(Warning::NoObservation));

    assert_eq!(dataset(b"lux,day,lamp\n5,2026-01-05,on\n5,Total,", None).unwrap().0.rows(), 1);

    let rules = report("day,lamp\n2026-01-05,on\n2026-01-06,off", &["lamp"]).unwrap().rules;
    let answers = rules.apply(&Table::parse(log).unwrap()).unwrap();
    let answers = Vec::from_iter(answers.iter().map(|answer| answer.map_or("-", |then| &then[0])));
    assert_eq!(answers, ["on", "-", "off", "-", "-"]);
}

#[test]
fn unix_time_is_read_in_any_unit_and_never_taken_for_a_quantity() {
    // Saturday, 31 January 2026, 18:30 in UTC.
    for (name, cell) in [
        ("timestamp", "1769884200"),
        ("last_updated_ts", "1769884200.25"),
        ("createdAt", "1769884200000"),
        ("Time (us)", "1769884200000000"),
        ("t", "1769884200000000000"),
    ] {
        let (data, _) = dataset(format!("{name},lamp\n{cell},on").as_bytes(), None).unwrap();
        assert_eq!(values(&data), [["18.5"], ["Saturday"]], "{name}");
    }
    let log = |name: &str, first: u64, step: u64| {
        let rows = (0..25).map(|row| format!("{},on\n", first + step * row));
        dataset(format!("{name},lamp\n{}", String::from_iter(rows)).as_bytes(), None)
    };
    for (name, first, step) in [("Zeit", 1_769_884_200, 60), ("time", 2_026_010_118, 100)] {
        assert!(log(name, first, step).unwrap_err().to_string().contains("may be a time"));
    }
    assert_eq!(values(&log("time", 1000, 60).unwrap().0)[0][0], "1000");
}

#[test]
fn a_header_may_lack_the_cell_above_row_names() {
    for csv in [
        "\"lux\",\"lamp\"\n\"hall\",5,\"on\"\n\"den\",7,\"off\"",
        "\"lux\"\t\"lamp\"\r\n\"17\"\t5\t1\r\n\"4\"\t7\t0\r\n",
        "lux,lamp,\n1,5,on,\n2,7,off,",
        "lux;lamp\n1;5;on\n2;7;off",
    ] {
        assert_eq!(values(&dataset(csv.as_bytes(), None).unwrap().0), [["5", "7"]], "{csv}");
    }
    // These may as well be decimal commas, or lack the name of their last column.
    assert!(dataset(b"lux,lamp\n4,5,on\n9,7,off", None).is_err());
}

#[test]
fn merged_cells_read_as_the_sheet_shows_them() {
    let book = include_bytes!("../../../../fixtures/tables/headings.xlsx");
    let (data, _) = dataset(book, None).unwrap();
    let names = Vec::from_iter(data.columns().iter().map(|column| column.name()));
    assert_eq!(names, ["room", "inside", "outside"]);
    assert_eq!(values(&data), [["hall", "hall", "den"], ["5", "7", "3"], ["6", "7", "4"]]);
}

//! Rules as JSON, and what they conclude after a save and a load.

use autex_pbre::{Column, Dataset, Decisions, Method, RuleSet, Table, extract};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{on_all_rows, seeded};

/// Two numbers, a text and the model's decision.
type Row = (f64, f64, String, String);

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let extreme = prop_oneof![8 => -5.0..5.0, 1 => any::<f64>(), 1 => Just(f64::NAN)];
    vec((-1e3..1e3, extreme, "[a\"é\n]?", "[xy\\\\]"), 5..40).prop_map(|mut rows| {
        // The paper's method needs one row that lacks nothing.
        (rows[0].1, rows[0].2) = (0.0, "a".into());
        rows
    })
}

fn columns(rows: &[Row]) -> Vec<Column> {
    vec![
        Column::numbers("a", rows.iter().map(|row| row.0)),
        Column::numbers("b \"c\"", rows.iter().map(|row| row.1)),
        Column::text("d", rows.iter().map(|row| &*row.2)),
    ]
}

fn rules(rows: &[Row], is_paper: bool) -> Result<RuleSet, autex_pbre::Error> {
    let decisions = Decisions::new(&[Column::text("e", rows.iter().map(|row| &*row.3))])?;
    let mut options = on_all_rows();
    options.method = if is_paper { Method::Paper(Default::default()) } else { Method::List };
    Ok(extract(&Dataset::new(columns(rows), decisions)?, &options)?.rules)
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn rules_survive_a_save_and_a_load(rows in rows(), is_paper: bool) {
        let rules = rules(&rows, is_paper)?;
        prop_assert_eq!(RuleSet::from_json(rules.to_json())?, rules);
    }

    #[test]
    fn a_conclusion_does_not_depend_on_other_rows(seen in rows(), new in rows(), is_paper: bool) {
        let (rules, all) = (rules(&seen, is_paper)?, [seen, new].concat());
        for (row, together) in all.chunks(1).zip(rules.decide(&columns(&all))?) {
            prop_assert_eq!(rules.decide(&columns(row))?, [together]);
        }
    }
}

const STORED: &str = include_str!("../../../../fixtures/formats/rules-1.json");

#[test]
fn version_1_still_decides_as_it_did() {
    let rules = RuleSet::from_json(STORED).unwrap();
    let table = "TIME,Outdoor,inhabitant
        2026-03-02T07:00:00Z,249.9,working
        2026-03-02T07:00:00Z,250,working
        2026-03-02T07:00:00Z,,working
        2026-03-02T21:00:00Z,0,absent
        2026-03-06T20:59:59Z,0,absent
        2026-03-06T21:00:00Z,0,a guest";
    let conclusions = rules.apply(&Table::parse(table).unwrap()).unwrap();
    let lamp: Vec<_> = conclusions.iter().map(|conclusion| &conclusion.unwrap()[0]).collect();
    assert_eq!(lamp, ["3", "0", "0", "0", "0", "1"]);
    assert_eq!(rules.to_json(), STORED.replace("\"version\": 1", "\"version\": 2"));
}

#[test]
fn the_papers_rules_of_version_1_still_decide_as_they_did() {
    let rules = RuleSet::from_json(include_str!("../../../../fixtures/formats/rules-1-paper.json"));
    let (rules, iris) = (rules.unwrap(), include_str!("../../../../fixtures/tables/iris.csv"));
    let classes = rules.apply(&Table::parse(iris).unwrap()).unwrap();
    let runs = classes.chunk_by(|a, b| a == b).map(<[_]>::len);
    assert_eq!(Vec::from_iter(runs), [50, 16, 1, 3, 1, 12, 2, 15, 50]);
}

#[test]
fn version_2_concludes_nothing_on_what_it_has_not_seen() {
    let stored = include_str!("../../../../fixtures/formats/rules-2.json");
    let rules = RuleSet::from_json(stored).unwrap();
    let table = "time,outdoor,inhabitant
        2026-03-02T07:00:00Z,249.9,working
        2026-03-02T07:00:00Z,,working
        2026-03-02T07:00:00Z,0,a guest
        2026-03-02T07:00:00Z,0,unavailable
        2026-03-02T07:00:00Z,0,";
    let conclusions = rules.apply(&Table::parse(table).unwrap()).unwrap();
    let lamp = Vec::from_iter(conclusions.iter().map(|it| it.map(|values| &*values[0])));
    assert_eq!(lamp, [Some("3"), Some("0"), None, None, None]);
    assert_eq!(rules.to_json(), stored);
}

#[test]
fn version_2_has_quantities_minutes_and_months() {
    let stored = include_str!("../../../../fixtures/formats/rules-2-quantity.json");
    let rules = RuleSet::from_json(stored).unwrap();
    let table = "time,billed,presence
        06:29,2026-01,HOME
        06:30,2026-01,home
        22:30,2026-01,home
        22:30,2025-01,home
        22:30,2026-02,home";
    let conclusions = rules.apply(&Table::parse(table).unwrap()).unwrap();
    let degrees = Vec::from_iter(conclusions.iter().map(|it| &*it.unwrap()[0]));
    assert_eq!(degrees, ["17.5", "20.9", "17.5", "20.9", "20.9"]);
    assert_eq!(rules.to_json(), stored);
}

#[test]
fn only_an_enumerations_values_are_stored() {
    let row = |row: usize| {
        let (guest, room) = (row % 30, ["attic", "hall", "study"][row / 30 % 3]);
        format!("guest{guest},{room},{}\n", guest == 7 && room == "hall")
    };
    let csv = format!("guest,room,y\n{}", (0..900).map(row).collect::<String>());
    let rules = crate::report(csv, &["y"]).unwrap().rules;
    let known = Vec::from_iter(rules.features().iter().map(|feature| feature.known.join(" ")));
    assert_eq!(known, ["", "attic hall study"]);
    let new = Table::parse("guest,room\nguest99,hall\nguest7,cellar\nunknown,hall").unwrap();
    let answered = Vec::from_iter(rules.apply(&new).unwrap().iter().map(Option::is_some));
    assert_eq!(answered, [true, false, false]);
}

#[test]
fn a_bad_edit_is_named() {
    let cases = [
        ("\"version\": 1", "\"version\": 4", "update autex"),
        ("autex-rules", "autex-dfa", "the format is \"autex-dfa\""),
        ("\"feature\": \"outdoor\"", "\"feature\": \"indoor\"", "rule 1: \"indoor\" is not among"),
        ("\"feature\": \"outdoor\"", "\"feature\": \"inhabitant\"", "is text"),
        ("\"3\",", "", "rule 1: \"then\" has 1 values for 2 targets"),
        ("\"below\": 250.0", "\"under\": 250.0", "line"),
        ("\"below\": 250.0", "\"below\": 250.0, \"at_least\": 100", "one test"),
        ("\"then\"", "\"else\"", "unknown field"),
    ];
    for (from, to, cause) in cases {
        let error = RuleSet::from_json(STORED.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error:?} lacks {cause:?}");
    }
}

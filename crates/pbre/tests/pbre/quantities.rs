//! Targets that are numbers.

use autex_pbre::{Column, Decisions, Report, RuleSet, explain};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{on_all_rows, report, sentences};

/// The report on 3,200 rows with `x` and `y` from 0 to 100, and the `cells` of `targets`.
fn report_on(targets: &[&str], cells: impl Fn(f64, f64) -> String) -> Report {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut csv = format!("x,y,{}\n", targets.join(","));
    for _ in 0..3200 {
        let [x, y] = [(); 2].map(|()| f64::from(random.random_range(0..1000)) / 10.0);
        csv += &format!("{x},{y},{}\n", cells(x, y));
    }
    report(csv, targets).unwrap()
}

#[test]
fn a_slope_gets_even_steps() {
    let report = report_on(&["heat"], |x, _| (x / 8.0).to_string());
    // n even steps over a range miss by range / (n √12).
    let best = 12.5 / (report.seen.rules as f64 * 12_f64.sqrt());
    let scores = &report.seen.quantities[0];
    assert!(report.seen.rules <= 10 && scores.error < 1.05 * best, "{report}");
    assert!((scores.constant_error - 12.5 / 12_f64.sqrt()).abs() < 0.1, "{report}");
    assert_eq!(RuleSet::from_json(report.rules.to_json()), Ok(report.rules));
}

#[test]
fn noise_around_two_levels_earns_no_third() {
    let noise = |x: f64, y: f64| ((x * 7919.0 + y * 104_729.0) * 0.618_034).fract() - 0.5;
    let report =
        report_on(&["heat"], |x, y| (if x < 40.0 { 21.0 } else { 17.0 } + noise(x, y)).to_string());
    let rules = sentences(&report);
    assert!(rules.len() == 2 && rules[0].contains(" 40 then heat = "), "{report}");
}

#[test]
fn numbers_that_stand_for_names_are_given_exactly() {
    let steps = report_on(&["class"], |x, _| (x / 2.5).floor().to_string());
    assert_eq!((steps.seen.rules, steps.seen.fidelity), (40, 1.0));
    let wedges = report_on(&["class"], |x, y| (((x + y) / 17.0) as usize * 5 % 12).to_string());
    assert!(steps.rules.quantities().is_empty() && wedges.rules.quantities().is_empty());
    let level = report_on(&["percent"], |x, y| ((x + y) / 2.0).round().to_string());
    assert_eq!(level.rules.quantities(), ["percent"]);
}

#[test]
fn a_mode_and_a_set_point_share_their_rules() {
    let cells =
        |x: f64, y: f64| format!("{},{}", if y < 30.0 { "off" } else { "heat" }, 16.0 + x / 16.0);
    let report = report_on(&["mode", "heat"], cells);
    assert!(report.seen.fidelity > 0.995 && report.seen.quantities[0].error < 0.6, "{report}");
}

#[test]
fn a_regressor_is_asked_between_its_rows() {
    let model = |columns: &[Column]| {
        Decisions::new(&[Column::numbers("y", columns[0].values().iter().map(|x| x * x))])
    };
    let rows = Column::numbers("x", (0..=10).map(|x| f64::from(x) * 1.01));
    let rules = explain(vec![rows], &model, &on_all_rows()).unwrap().rules;
    let between = [Column::numbers("x", (0..100).map(|x| f64::from(x) / 10.0))];
    for (x, y) in between[0].values().iter().zip(rules.decide(&between).unwrap()) {
        assert!((y.unwrap()[0].parse::<f64>().unwrap() - x * x).abs() < 12.0, "{rules}");
    }
}

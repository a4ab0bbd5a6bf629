//! The default method's promises, and its scores.

use std::sync::atomic::{AtomicUsize, Ordering};

use autex_pbre::{
    Column, Dataset, Decisions, Error, Method, Metrics, Options, RuleSet, Selection, Table, Test,
    explain, extract,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{on_all_rows, report, sentences};

/// Three columns of numbers from 0 to 1.
fn uniform(rows: usize, seed: u64) -> Vec<Column> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    ["x", "y", "z"].map(|name| Column::numbers(name, (0..rows).map(|_| random.random()))).into()
}

fn decide(columns: &[Column], is_on: impl Fn(f64, f64) -> bool) -> Result<Decisions, Error> {
    let pairs = columns[0].values().iter().zip(columns[1].values());
    Decisions::new(&[Column::text(
        "lamp",
        pairs.map(|(&x, &y)| if is_on(x, y) { "on" } else { "off" }),
    )])
}

fn dataset(rows: usize, seed: u64, is_on: impl Fn(f64, f64) -> bool) -> Dataset {
    let columns = uniform(rows, seed);
    let decisions = decide(&columns, is_on).expect("every row is decided");
    Dataset::new(columns, decisions).expect("the columns fit")
}

#[test]
fn more_rules_follow_a_slope_more_closely() {
    let (seen, unseen) = (dataset(4000, 0, |x, y| x > y), dataset(4000, 1, |x, y| x > y));
    // The best staircase of n steps under the diagonal misses 1 / (4 n + 2) of the square.
    for (most, steps) in [(2, 1.0), (4, 3.0), (8, 7.0)] {
        let mut options = on_all_rows();
        options.max_rules = Some(most);
        let scores = Metrics::of(&extract(&seen, &options).unwrap().rules, &unseen).unwrap();
        assert_eq!(scores.rules, most);
        assert!(scores.fidelity > 0.985 - 1.0 / (4.0 * steps + 2.0), "{scores:?}");
    }
}

#[test]
fn noise_earns_no_rules() {
    // The sixth decimal of x flips one decision in ten.
    let data =
        dataset(1500, 0, |x, y| (x < 0.6 && y >= 0.3) != ((x * 1e6) as u64).is_multiple_of(10));
    let report = extract(&data, &on_all_rows()).unwrap();
    let clean = Metrics::of(&report.rules, &dataset(2000, 1, |x, y| x < 0.6 && y >= 0.3)).unwrap();
    assert!(clean.rules == 2 && clean.fidelity > 0.98, "{report}");
}

#[test]
fn a_model_is_asked_where_its_boundary_runs() {
    let model = |columns: &[Column]| decide(columns, |x, _| x < 0.4321);
    let report = explain(uniform(20, 0), &model, &on_all_rows()).unwrap();
    let (Test::Below(bound) | Test::AtLeast(bound)) = report.rules.rules()[0].conditions[0].test
    else {
        panic!("{report}")
    };
    assert!(report.seen.rules == 2 && (bound - 0.4321).abs() < 0.005, "{report}");
}

#[test]
fn a_rare_conclusion_among_many_rows_keeps_its_rule() {
    let data = dataset(100_000, 0, |x, y| x < 0.02 && y < 0.01);
    let report = extract(&data, &on_all_rows()).unwrap();
    assert_eq!((report.seen.rules, report.seen.fidelity), (2, 1.0), "{report}");
}

#[test]
fn a_rule_on_two_of_many_columns_comes_back() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let column = |at| Column::numbers(format!("x{at}"), (0..600).map(|_| random.random()));
    let columns: Vec<_> = (0..2000).map(column).collect();
    let decisions =
        decide(&[columns[17].clone(), columns[1500].clone()], |x, y| x > 0.37 && y < 0.62);
    let report =
        extract(&Dataset::new(columns, decisions.unwrap()).unwrap(), &on_all_rows()).unwrap();
    let conditions = report.rules.rules().iter().flat_map(|rule| &rule.conditions);
    assert_eq!(Vec::from_iter(conditions.map(|it| &*it.feature)), ["x17", "x1500"], "{report}");
    assert_eq!(report.seen.fidelity, 1.0);
}

#[test]
fn a_curved_boundary_is_not_patched_with_columns_that_play_no_part() {
    // Among over a hundred columns, the useful ones are sought first.
    for width in [30, 300] {
        let mut random = Pcg64Mcg::seed_from_u64(0);
        let column = |at| Column::numbers(format!("x{at}"), (0..3500).map(|_| random.random()));
        let columns: Vec<_> = (0..width).map(column).collect();
        let is_inside = |x: f64, y: f64| (x - 0.5).hypot(y - 0.5) < 0.35;
        let decisions = decide(&[columns[17].clone(), columns[25].clone()], is_inside);
        let data = Dataset::new(columns, decisions.unwrap()).unwrap();
        let report = extract(&data, &on_all_rows()).unwrap();
        let read = Vec::from_iter(report.rules.features().iter().map(|feature| &*feature.name));
        assert_eq!(read, ["x17", "x25"], "{report}");
    }
}

#[test]
fn conclusions_have_a_limit() {
    let log = |conclusions: usize| {
        let row = |row: usize| format!("{},k{}\n", row / 3, row / 3);
        format!("x,y\n{}", (0..3 * conclusions).map(row).collect::<String>())
    };
    let scores = report(log(1000), &["y"]).unwrap().seen;
    assert_eq!((scores.rules, scores.fidelity), (1000, 1.0));
    assert!(report(log(1001), &["y"]).unwrap_err().to_string().contains("the limit is 1000"));
}

#[test]
fn one_seed_gives_one_result_on_any_number_of_threads() {
    let data = dataset(300, 0, |x, y| x * x + y * y < 0.6);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| extract(&data, &Options::default())).unwrap().to_string()
    });
    assert_eq!(one, three);
}

#[test]
fn a_stopped_search_still_answers_every_row() {
    let mut options = Options::default();
    options.stop = &|| true;
    let report = extract(&dataset(300, 0, |x, y| x > y), &options).unwrap();
    assert!(report.was_stopped);
    assert_eq!(report.metrics().coverage, 1.0);
}

#[test]
fn scores_are_those_counted_by_row() {
    let csv = "x,lamp,right\n1,on,on\n2,on,off\n3,on,on\n7,off,on\n8,off,off\n8,on,off\n8,off,off";
    let mut selection = Selection::of_targets(["lamp"]);
    selection.truth = vec!["right".into()];
    let (data, _) = Table::parse(csv).unwrap().dataset(&selection).unwrap();
    let report = extract(&data, &on_all_rows()).unwrap();
    let scores = &report.seen;
    assert_eq!((scores.fidelity, scores.accuracy), (6.0 / 7.0, Some(5.0 / 7.0)));
    assert_eq!(Vec::from_iter(scores.conclusions.iter().map(|c| c.fidelity)), [1.0, 0.75]);
    let mut rules = Vec::from_iter(report.rules.rules().iter().map(|r| (r.support, r.precision)));
    rules.sort_by_key(|&(support, _)| support);
    assert_eq!(rules, [(3, 1.0), (4, 0.75)]);
}

#[test]
fn the_papers_rules_leave_a_gap_unanswered() {
    let seen = Table::parse("x,lamp\n1,on\n1.5,on\n8.5,off\n9,off").unwrap();
    let mut options = on_all_rows();
    options.method = Method::Paper(Default::default());
    let (data, _) = seen.dataset(&Selection::of_targets(["lamp"])).unwrap();
    let rules = extract(&data, &options).unwrap().rules;
    let answers = rules.apply(&Table::parse("x\n1.5\n5\n8.5").unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(answers.iter().map(|a| a.map(|a| &*a[0]))),
        [Some("on"), None, Some("off")]
    );
}

#[test]
fn one_conclusion_needs_no_condition() {
    assert_eq!(sentences(&report("x,lamp\n1,on\n2,on", &["lamp"]).unwrap()), ["always lamp = on"]);
}

#[test]
fn bounds_are_round_whenever_the_search_is_stopped() {
    let table = Table::parse(include_bytes!("../../../../fixtures/tables/unrounded.csv")).unwrap();
    let (data, _) = table.dataset(&Selection::of_targets(["y"])).unwrap();
    let asked = AtomicUsize::new(0);
    let run = |patience: usize| {
        asked.store(0, Ordering::Relaxed);
        let stop = || asked.fetch_add(1, Ordering::Relaxed) >= patience;
        let mut options = on_all_rows();
        options.stop = &stop;
        extract(&data, &options).unwrap()
    };
    run(usize::MAX);
    let whole = asked.load(Ordering::Relaxed);
    for tenths in [3, 6, 9] {
        let report = run(whole * tenths / 10);
        assert!(report.was_stopped && report.seen.rules > 1, "{report}");
        for condition in report.rules.rules().iter().flat_map(|rule| &rule.conditions) {
            let (Test::AtLeast(bound) | Test::Below(bound)) = condition.test else { continue };
            assert!(bound.to_string().len() <= "1.2345".len(), "{report}");
        }
    }
}

#[test]
fn every_condition_and_rule_changes_a_decision() {
    for seed in 0..4 {
        let data = dataset(80, seed, |x, y| x * x + y * y < 0.6);
        let rules = extract(&data, &on_all_rows()).unwrap().rules;
        let stored = serde_json::to_value(&rules).unwrap();
        let without = |list: &str, place: usize| {
            let mut edited = stored.clone();
            edited.pointer_mut(list).unwrap().as_array_mut().unwrap().remove(place);
            RuleSet::from_json(edited.to_string()).unwrap()
        };
        for (place, rule) in rules.rules().iter().enumerate() {
            let conditions = 0..rule.conditions.len();
            let shorter = conditions.map(|index| without(&format!("/rules/{place}/if"), index));
            for other in shorter.chain([without("/rules", place)]) {
                assert_ne!(other.decide(data.columns()), rules.decide(data.columns()), "{rules}");
            }
        }
    }
}

#[test]
fn copies_are_held_out_together_unless_the_table_has_every_input() {
    let held_out = |step: fn(usize) -> usize| {
        let rows = (0..500).map(|row| format!("{},{}\n", step(row % 25), row % 25 < 10));
        let table = Table::parse(format!("x,y\n{}", String::from_iter(rows))).unwrap();
        let (data, _) = table.dataset(&Selection::of_targets(["y"])).unwrap();
        let report = extract(&data, &Options::default()).unwrap();
        (report.metrics().rows, report.independent_unseen)
    };
    assert_eq!(held_out(|level| level * level), (100, 5));
    assert_eq!(held_out(|level| level * 10), (100, 100));
}

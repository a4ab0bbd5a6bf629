//! Where each conclusion's rows fill boxes apart from the others, the rules are those boxes.

use autex_pbre::{Column, Dataset, Decisions, Metrics, RuleSet, extract};
use proptest::prelude::*;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{on_all_rows, seeded};

/// Along each axis, cell `n` spans from `10 n` to `10 n + 6`, and a gap follows it.
const CELLS: usize = 4;
const PITCH: f64 = 10.0;
const WIDTH: f64 = 6.0;

fn start(cell: usize, axis: u32) -> f64 {
    (cell / CELLS.pow(axis) % CELLS) as f64 * PITCH
}

/// `rows` rows in each of `cells`, the first two at opposite corners, with the conclusion of each.
fn fill(cells: &[(usize, String)], axes: u32, rows: usize, random: &mut Pcg64Mcg) -> Dataset {
    let all = || cells.iter().flat_map(|cell| (0..rows).map(move |row| (cell, row)));
    let column = |axis: u32| {
        let value = |((cell, _), row): (&(usize, _), usize)| {
            let share = if row < 2 { row as f64 } else { random.random() };
            start(*cell, axis) + share * WIDTH
        };
        Column::numbers(format!("x{axis}"), all().map(value))
    };
    let labels = Column::text("box", all().map(|((_, name), _)| name.as_str()));
    let decisions = Decisions::new(&[labels]).expect("every row has a label");
    Dataset::new((0..axes).map(column).collect(), decisions).expect("the columns fit")
}

/// Whether the rules are right at each box's corners, pushed into the gap along any one axis.
fn bounds_lie_in_gaps(rules: &RuleSet, cells: &[(usize, String)], axes: u32) -> bool {
    let points = || cells.iter().flat_map(|cell| (0..axes << axes).map(move |point| (cell, point)));
    let column = |axis: u32| {
        let value = |((cell, _), point): (&(usize, _), u32)| {
            let push = if point >> axes == axis { (PITCH - WIDTH) / 5.0 } else { 0.0 };
            start(*cell, axis) + if point >> axis & 1 == 0 { -push } else { WIDTH + push }
        };
        Column::numbers(format!("x{axis}"), points().map(value))
    };
    let labels = Column::text("box", points().map(|((_, name), _)| name.as_str()));
    let decisions = Decisions::new(&[labels]).expect("every row has a label");
    let data = Dataset::new((0..axes).map(column).collect(), decisions).expect("the columns fit");
    Metrics::of(rules, &data).expect("the rules fit the columns").fidelity == 1.0
}

#[test]
fn hundreds_of_boxes_are_all_found() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    for conclusions in [200, 3] {
        let names: Vec<_> = (0..200)
            .map(|cell| {
                if conclusions == 200 { cell } else { random.random_range(0..conclusions) }
                    .to_string()
            })
            .collect();
        let mut rows = |count: usize| {
            let [x, y] = [20.0, 10.0]
                .map(|end| Vec::from_iter((0..count).map(|_| random.random_range(0.0..end))));
            let cells = x
                .iter()
                .zip(&y)
                .map(|(&x, &y): (&f64, &f64)| &*names[x as usize * 10 + y as usize]);
            let decisions = Decisions::new(&[Column::text("box", cells)]).unwrap();
            // No bound is a round number.
            let column =
                |name, values: Vec<f64>| Column::numbers(name, values.iter().map(|it| it * 1.2345));
            Dataset::new(vec![column("x", x), column("y", y)], decisions).unwrap()
        };
        let rules = extract(&rows(10_000), &on_all_rows()).unwrap().rules;
        let scores = Metrics::of(&rules, &rows(10_000)).unwrap();
        assert!(
            scores.rules <= 200 && scores.fidelity > 0.99,
            "{} {}",
            scores.rules,
            scores.fidelity
        );
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn each_box_gets_one_rule(seed: u64, axes in 2..5u32, boxes in 2..9usize, rows in 5..60usize) {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let cells = sample(&mut random, CELLS.pow(axes), boxes);
        let cells: Vec<_> = cells.iter().map(|cell| (cell, cell.to_string())).collect();
        let report = extract(&fill(&cells, axes, rows, &mut random), &on_all_rows())?;
        prop_assert_eq!(report.seen.fidelity, 1.0, "{}", report);
        prop_assert_eq!(report.seen.rules, boxes, "{}", report);
        prop_assert!(bounds_lie_in_gaps(&report.rules, &cells, axes), "{}", report);
    }

    #[test]
    fn boxes_of_one_conclusion_need_no_more(seed: u64, axes in 2..4u32, boxes in 3..12usize) {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let cells = sample(&mut random, CELLS.pow(axes), boxes).into_iter().enumerate();
        let cells: Vec<_> = cells.map(|(place, cell)| (cell, (place % 2).to_string())).collect();
        let report = extract(&fill(&cells, axes, 30, &mut random), &on_all_rows())?;
        prop_assert_eq!(report.seen.fidelity, 1.0, "{}", report);
        prop_assert!(report.seen.rules <= boxes, "{}", report);
        prop_assert!(bounds_lie_in_gaps(&report.rules, &cells, axes), "{}", report);
    }
}

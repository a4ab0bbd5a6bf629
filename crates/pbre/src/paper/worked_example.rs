//! Seven rows taken through each step, with the results worked out from the paper's text.

use super::generalise::{generalise, instance_rules};
use super::*;
use crate::row_set::RowSet;
use crate::{Column, Selection, Table};

const SEEN: &str = "lux,noise,lamp
    10,5,on
    12,6,on
    20,6,on
    40,1,on
    50,5,off
    52,4,off
    60,9,off";

fn dataset(csv: &str) -> Dataset {
    Table::parse(csv).unwrap().dataset(&Selection::of_targets(["lamp"])).unwrap().0
}

/// Each branch as `conclusion count: min mean max, ...`.
fn show<'a>(branches: impl IntoIterator<Item = &'a Branch>) -> Vec<String> {
    let span = |span: &Span| format!("{} {:.1} {}", span.min, span.mean, span.max);
    let line = |branch: &Branch| {
        let spans: Vec<_> = branch.spans.iter().map(span).collect();
        format!("{} {}: {}", ["off", "on"][branch.label], branch.count, spans.join(", "))
    };
    branches.into_iter().map(line).collect()
}

#[test]
fn instance_rules_generalise_and_combine() {
    let seen = dataset(SEEN);
    let instances: Vec<_> = instance_rules(&seen).collect();
    assert_eq!(instances.len(), 7);
    assert_eq!(show(&instances[..1]), ["on 1: 10 10.0 10, 5 5.0 5"]);

    // With ε = 2, the second row joins the first, and the sixth the fifth.
    let tree = generalise(instances.into_iter(), &[2.0, 2.0], &|| false);
    let generalised = [
        "off 2: 50 51.0 52, 4 4.5 5",
        "off 1: 60 60.0 60, 9 9.0 9",
        "on 2: 10 11.0 12, 5 5.5 6",
        "on 1: 20 20.0 20, 6 6.0 6",
        "on 1: 40 40.0 40, 1 1.0 1",
    ];
    assert_eq!(show(tree.values().flatten()), generalised);

    // No ranges of lux overlap. In noise, 5 to 6 meets 6.
    let combined = [
        "off 2: 50 51.0 52, 4 4.5 5",
        "off 1: 60 60.0 60, 9 9.0 9",
        "on 1: 40 40.0 40, 1 1.0 1",
        "on 3: 10 14.0 20, 5 5.7 6",
    ];
    assert_eq!(show(&combine::combine(tree, &seen.columns)), combined);
}

#[test]
fn refinement_drops_the_feature_that_does_not_help() {
    // Noise bars two of these rows from their rules, so without it accuracy rises from 1/4 to 3/4.
    // Without lux as well, all rows get the commoner conclusion: 2/4. Adding noise back loses.
    let unseen = dataset("lux,noise,lamp\n15,9,on\n11,5,on\n51,1,off\n55,5,off");
    let settings = Settings { epsilon: Some(2.0), refine_on_unseen: true };
    let rules = learn(&dataset(SEEN), Some(&unseen), settings, &|| false).unwrap();
    let sentences: Vec<_> = (0..rules.rules.len()).map(|rule| rules.sentence(rule)).collect();
    let expected = [
        "if 50 <= lux <= 52 then lamp = off",
        "if 60 <= lux <= 60 then lamp = off",
        "if 10 <= lux <= 20 then lamp = on",
        "if 40 <= lux <= 40 then lamp = on",
    ];
    assert_eq!(sentences, expected);

    let metrics = crate::Metrics::of(&rules, &unseen).unwrap();
    assert_eq!((metrics.rules, metrics.fidelity, metrics.coverage), (4, 0.75, 0.75));
}

#[test]
fn inference_goes_by_correlation_and_then_by_counts() {
    let choice = |weights: [f64; 3], means: [[f64; 3]; 2]| {
        let inference = Inference {
            features: Vec::new(),
            weights: weights.into(),
            means: means.map(Vec::from).into(),
            counts: vec![1, 9],
        };
        let row = [1.0, 2.0, 3.0].map(|value| Column::numbers("", [value]));
        inference.choose(&[RowSet::all(1), RowSet::all(1)], &row.each_ref(), 1)[0]
    };
    // Correlations of 1 and -1; then 1 and 1, a tie.
    assert_eq!(choice([1.0; 3], [[2.0, 4.0, 6.0], [3.0, 2.0, 1.0]]), Some(0));
    assert_eq!(choice([1.0; 3], [[2.0, 4.0, 6.0], [5.0, 6.0, 7.0]]), Some(1));
    // The second rule is nearer (0.98 to 0.5), until the weights hide where the first is wrong.
    let means = [[1.0, 5.0, 3.0], [1.5, 2.0, 3.0]];
    assert_eq!(choice([1.0; 3], means), Some(1));
    assert_eq!(choice([1.0, 0.0, 1.0], means), Some(0));
}

#[test]
fn correlation_is_pearsons() {
    let pairs = [(1.0, 1.0), (2.0, 5.0), (3.0, 3.0)];
    assert!((pearson(pairs.into_iter()) - 0.5).abs() < 1e-12);
    assert_eq!(pearson([(1.0, 2.0), (3.0, 2.0)].into_iter()), 0.0);
}

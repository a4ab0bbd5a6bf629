//! What the page says of rules, and of the columns that they speak of.

use serde_json::{Value, json};

use crate::rules::{Column, Feature, Kind, Report};

const BINS: usize = 32;
const MOST_CATEGORIES: usize = 200;

pub(super) fn report(report: &Report, columns: &[Column]) -> Value {
    let feature = |feature: &Feature| {
        let column = columns.iter().find(|column| column.name() == feature.name);
        let is_text = matches!(feature.kind, Kind::Text | Kind::Weekday(_));
        json!({
            "name": feature.name,
            "isText": is_text,
            "categories": column.filter(|_| is_text).map(categories),
            "histogram": column.filter(|_| !is_text).and_then(histogram),
        })
    };
    json!({
        "kind": "rules",
        "targets": report.rules.targets(),
        "rules": report.rules.rules(),
        "isOrdered": report.rules.is_ordered(),
        "features": report.rules.features().iter().map(feature).collect::<Value>(),
        "seen": report.seen,
        "unseen": report.unseen,
        "isRefitted": report.is_refitted,
        "wasStopped": report.was_stopped,
        "notes": report.warnings.iter().map(ToString::to_string).collect::<Value>(),
    })
}

fn present(column: &Column) -> impl Iterator<Item = f64> + Clone {
    column.values().iter().copied().filter(|value| !value.is_nan())
}

/// The commonest texts, commonest first.
fn categories(column: &Column) -> Vec<&String> {
    let mut counted: Vec<_> = column.categories().iter().map(|name| (name, 0_usize)).collect();
    present(column).for_each(|code| counted[code as usize].1 += 1);
    counted.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
    counted.into_iter().take(MOST_CATEGORIES).map(|(name, _)| name).collect()
}

fn histogram(column: &Column) -> Option<Value> {
    let values = present(column);
    let (least, most) = (values.clone().reduce(f64::min)?, values.clone().reduce(f64::max)?);
    let mut counts = [0_usize; BINS];
    for value in values.clone() {
        let bin = (value - least) / (most - least) * BINS as f64;
        counts[(bin as usize).min(BINS - 1)] += 1;
    }
    Some(json!({ "least": least, "most": most, "counts": counts, "example": values.last() }))
}

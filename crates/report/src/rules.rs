//! What the page says of rules, and of the columns that they speak of.
//!
//! A page gets passed on, so it holds no value of a row that the rules do not name, beyond
//! histograms with round ends and the texts of small enumerations.

use autex_pbre::{Column, Feature, Kind, Metrics, Report, RuleSet, Warning};
use serde_json::{Value, json};

const BINS: usize = 32;
/// With more conclusions than this, only those that a rule has are named.
const FEW_CONCLUSIONS: usize = 20;

pub(crate) fn report(report: &Report, columns: &[Column]) -> Value {
    let feature = |feature: &Feature| {
        let column = columns.iter().find(|column| column.name() == feature.name);
        let mut shown = json!(feature);
        shown["isText"] = feature.kind.is_text().into();
        shown["categories"] = json!(column.map(Column::enumeration));
        shown["histogram"] = json!(column.filter(|_| !feature.kind.is_text()).and_then(histogram));
        shown
    };
    let alternative = report.alternative.as_ref().map(|it| {
        json!({"without": it.without, "role": it.role, "result": self::report(&it.report, columns)})
    });
    let changes = report.rules.transitions().into_iter().map(|change| format!("{change}."));
    let basis = report.basis.iter().map(|basis| format!("The reading rests on {basis}."));
    json!({
        "kind": "rules",
        "targets": report.rules.targets(),
        "quantities": report.rules.quantities(),
        "rules": report.rules.rules(),
        "inference": json!(report.rules)["inference"],
        "features": report.rules.features().iter().map(feature).collect::<Value>(),
        "seen": scores(&report.seen, &report.rules),
        "unseen": report.unseen.as_ref().map(|unseen| scores(unseen, &report.rules)),
        "isRefitted": report.is_refitted,
        "wasStopped": report.was_stopped,
        "alternative": alternative,
        "notes": report.warnings.iter().map(Warning::without_cells).chain(changes).chain(basis).collect::<Value>(),
    })
}

fn scores(metrics: &Metrics, rules: &RuleSet) -> Value {
    let mut shown = metrics.clone();
    if shown.conclusions.len() > FEW_CONCLUSIONS.min(shown.rows / 3) {
        shown
            .conclusions
            .retain(|it| rules.rules().iter().any(|rule| rule.conclusion == it.conclusion));
    }
    json!(shown)
}

fn histogram(column: &Column) -> Option<Value> {
    let values = column.values().iter().copied().filter(|value| !value.is_nan());
    let (least, most) = (values.clone().reduce(f64::min)?, values.clone().reduce(f64::max)?);
    let extent = if most > least { most - least } else { most.abs().max(1.0) };
    let step = 10_f64.powf((extent / 2.0).log10().floor());
    let (least, most) = match column.kind() {
        Kind::TimeOfDay(_) => (0.0, 24.0),
        _ => ((least / step).floor() * step, (most / step).ceil() * step),
    };
    let mut counts = [0_usize; BINS];
    for value in values {
        let bin = (value - least) / (most - least) * BINS as f64;
        counts[(bin as usize).min(BINS - 1)] += 1;
    }
    Some(json!({ "least": least, "most": most, "counts": counts }))
}

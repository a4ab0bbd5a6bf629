//! Conditions and triggers on the time.

use serde_json::{Value, json};

use crate::feature::{MONTHS, WEEKDAYS, ticks_from};
use crate::{Feature, Kind, RuleSet, Test};

/// Fires every quarter of an hour, or as much more often as a bound of `rules` needs. Every time
/// zone is whole quarters from UTC.
pub(super) fn trigger(rules: &RuleSet) -> Value {
    let times = rules.features.iter().filter(|it| matches!(it.kind, Kind::TimeOfDay(_)));
    let turns = times.flat_map(|feature| rules.tests(feature)).flat_map(|test| match *test {
        Test::AtMost(bound) => vec![bound + 1e-3],
        _ => test.bounds().into(),
    });
    let minutes: Vec<_> = turns.map(|hours| ticks_from(hours, 60.0)).collect();
    let step = [15, 5].into_iter().find(|step| minutes.iter().all(|minute| minute % step == 0));
    json!({"trigger": "time_pattern", "minutes": format!("/{}", step.unwrap_or(1))})
}

/// A test of a feature of the clock. Any zone but UTC is taken to be the home's own.
pub(super) fn condition(feature: &Feature, test: &Test) -> Value {
    let is_utc = feature.kind.clock().is_some_and(|clock| clock.zone.as_deref() == Some("UTC"));
    let now = if is_utc { "utcnow()" } else { "now()" };
    let compared = |sign: &str, bound: f64| match &feature.kind {
        kind @ Kind::TimeOfDay(_) => {
            format!("{now}.strftime('%H:%M') {sign} '{}'", kind.spell(bound))
        }
        kind @ Kind::Month(_) => format!("{now}.strftime('%Y-%m') {sign} '{}'", kind.spell(bound)),
        _ => format!("{now}.hour {sign} {bound}"),
    };
    let places = |all: &[&str], names: &[String], first: usize| -> Vec<_> {
        let named = all.iter().zip(first..).filter(|(it, _)| names.iter().any(|name| name == *it));
        named.map(|(_, place)| place).collect()
    };
    let test = match (test, &feature.kind) {
        (&Test::AtLeast(bound), _) => compared(">=", bound),
        (&Test::Below(bound), _) => compared("<", bound),
        (&Test::AtMost(bound), Kind::Hour(_)) => compared("<=", bound),
        (&Test::AtMost(bound), _) => compared("<", bound + 1e-3),
        (&Test::Outside([low, high]), _) => {
            format!("{} or {}", compared(">=", high), compared("<", low))
        }
        (Test::OneOf(names), Kind::MonthName(_)) => {
            format!("{now}.month in {:?}", places(&MONTHS, names, 1))
        }
        (Test::OneOf(names), _) => format!("{now}.weekday() in {:?}", places(&WEEKDAYS, names, 0)),
    };
    json!({"condition": "template", "value_template": format!("{{{{ {test} }}}}")})
}

//! Conditions and triggers on the time.

use serde_json::{Value, json};

use crate::table::WEEKDAYS;
use crate::{Clock, Test};

pub(super) fn trigger() -> Value {
    json!({"trigger": "time_pattern", "minutes": "/15"})
}

/// A test of the hour or the weekday. Any zone but UTC is taken to be the home's own.
pub(super) fn condition(clock: &Clock, test: &Test) -> Value {
    let now = if clock.zone.as_deref() == Some("UTC") { "utcnow()" } else { "now()" };
    let test = match test {
        Test::AtLeast(hour) => format!("hour >= {hour}"),
        Test::Below(hour) => format!("hour < {hour}"),
        Test::AtMost(hour) => format!("hour <= {hour}"),
        Test::OneOf(names) => {
            let days = (0..7).filter(|&day| names.iter().any(|name| name == WEEKDAYS[day]));
            format!("weekday() in {:?}", days.collect::<Vec<_>>())
        }
    };
    json!({"condition": "template", "value_template": format!("{{{{ {now}.{test} }}}}")})
}

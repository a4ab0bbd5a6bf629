//! Rules as a Home Assistant automation.

use serde_json::{Value, json};

use super::{Condition, Rule, RuleSet, Test};
use crate::column::position;
use crate::table::WEEKDAYS;
use crate::{Clock, Error, Kind};

/// The domains whose state is `on` or `off`.
const SWITCHES: [&str; 8] =
    ["binary_sensor", "fan", "humidifier", "input_boolean", "light", "remote", "siren", "switch"];

/// The Home Assistant entity behind each column. A column named like an entity needs no entry.
#[derive(Clone, Debug, Default)]
pub struct Entities(Vec<(String, Entity)>);

#[derive(Clone, Debug)]
struct Entity {
    id: String,
    /// What a number is multiplied by before it is set.
    factor: f64,
}

impl Entities {
    /// Maps `column` to an entity such as `light.desk`. For a target, `light.desk*25` also turns
    /// the levels 0 to 4 into percentages.
    pub fn insert(&mut self, column: &str, entity: &str) -> Result<(), Error> {
        let parsed = Entity::parse(entity.trim()).ok_or_else(|| {
            Error::Invalid(format!("{entity:?} is not an entity id, such as light.desk"))
        })?;
        self.0.push((column.trim().to_owned(), parsed));
        Ok(())
    }

    fn get(&self, column: &str) -> Result<Entity, Error> {
        let mapped = position(self.0.iter().map(|(name, _)| name.as_str()), column);
        mapped.map(|at| self.0[at].1.clone()).ok().or_else(|| Entity::parse(column)).ok_or_else(
            || {
                Error::Invalid(format!(
                    "{column:?} has no entity; add --entity \"{column}=DOMAIN.NAME\""
                ))
            },
        )
    }
}

impl Entity {
    fn parse(text: &str) -> Option<Self> {
        let (id, factor) = text.split_once('*').unwrap_or((text, "1"));
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
        };
        let (domain, name) = id.split_once('.')?;
        let factor = factor.parse().ok().filter(|factor: &f64| factor.is_finite())?;
        domain
            .split('_')
            .chain(name.split('_'))
            .all(is_word)
            .then(|| Self { id: id.into(), factor })
    }

    fn domain(&self) -> &str {
        self.id.split('.').next().unwrap_or_default()
    }

    /// The action that gives the entity `value`. `is_binary` says that 1 means on.
    fn set(&self, value: &str, is_binary: bool) -> Result<Value, Error> {
        let domain = self.domain();
        let number = value.parse::<f64>().ok().map(|number| number * self.factor);
        let percent = number.filter(|n| (0.0..=100.0).contains(n)).map(|n| n.round() as u8);
        let word = match (value.to_lowercase(), number) {
            (_, Some(1.0)) if is_binary => "on".to_owned(),
            (_, Some(0.0)) => "off".to_owned(),
            (word, _) => word,
        };
        let is_switch = domain != "binary_sensor" && SWITCHES.contains(&domain);
        // Home Assistant would run a template in an action's data.
        let is_text = !["{{", "{%", "{#"].iter().any(|mark| value.contains(mark));
        let (action, data) = match (domain, word.as_str()) {
            ("select" | "input_select", _) if is_text => {
                ("select_option", json!({"option": value}))
            }
            ("text" | "input_text", _) if is_text => ("set_value", json!({"value": value})),
            ("number" | "input_number", _) if number.is_some() => {
                ("set_value", json!({"value": number}))
            }
            (_, "on" | "true" | "yes") if is_switch => ("turn_on", Value::Null),
            (_, "off" | "false" | "no") if is_switch => ("turn_off", Value::Null),
            ("light", _) if percent.is_some() => ("turn_on", json!({"brightness_pct": percent})),
            ("fan", _) if percent.is_some() => ("set_percentage", json!({"percentage": percent})),
            ("cover", "open" | "opening" | "on") => ("open_cover", Value::Null),
            ("cover", "closed" | "closing" | "off") => ("close_cover", Value::Null),
            ("cover", _) if percent.is_some() => {
                ("set_cover_position", json!({"position": percent}))
            }
            ("lock", "locked") => ("lock", Value::Null),
            ("lock", "unlocked") => ("unlock", Value::Null),
            ("climate", "off" | "heat" | "cool" | "heat_cool" | "auto" | "dry" | "fan_only") => {
                ("set_hvac_mode", json!({"hvac_mode": word}))
            }
            ("climate", _) if number.is_some() => {
                ("set_temperature", json!({"temperature": number}))
            }
            _ => {
                return Err(Error::Invalid(format!(
                    "no action sets {} to {value:?}; rename the value, or map its column to an \
                     input_select",
                    self.id
                )));
            }
        };
        let mut call =
            json!({"action": format!("{domain}.{action}"), "target": {"entity_id": self.id}});
        if !data.is_null() {
            call["data"] = data;
        }
        Ok(call)
    }
}

impl RuleSet {
    /// The rules as YAML for `automations.yaml`: one automation, which runs when an input changes.
    pub fn to_home_assistant(&self, entities: &Entities) -> Result<String, Error> {
        if self.inference.is_some() {
            return Err(Error::Invalid(
                "Home Assistant takes the first rule that matches, and the paper's rules do not; \
                 export rules of the default method"
                    .into(),
            ));
        }
        let option = |(index, rule): (usize, &Rule)| {
            let conditions = rule.conditions.iter().map(|c| self.condition(c, entities));
            let conditions: Vec<_> = conditions.collect::<Result<_, _>>()?;
            let (alias, sequence) = (self.sentence(index), self.actions(rule, entities)?);
            Ok(json!({"alias": alias, "conditions": conditions, "sequence": sequence}))
        };
        let conditional = self.rules.iter().take_while(|rule| !rule.conditions.is_empty());
        let options: Vec<_> = conditional.enumerate().map(option).collect::<Result<_, Error>>()?;
        let mut choice = json!({"choose": options});
        if let Some(otherwise) = self.rules.get(options.len()) {
            choice["default"] = self.actions(otherwise, entities)?.into();
        }
        let automation = json!([{
            "alias": format!("Set {}", self.targets.join(", ")),
            "description": "Rules extracted by autex",
            "mode": "restart",
            "triggers": self.triggers(entities)?,
            "actions": [choice],
        }]);
        serde_saphyr::to_string(&automation).map_err(|error| Error::Invalid(error.to_string()))
    }

    fn triggers(&self, entities: &Entities) -> Result<Vec<Value>, Error> {
        let mut triggers = vec![json!({"trigger": "homeassistant", "event": "start"})];
        for feature in &self.features {
            let trigger = match feature.kind {
                Kind::Hour(_) | Kind::Weekday(_) => {
                    json!({"trigger": "time_pattern", "minutes": "/15"})
                }
                _ => json!({"trigger": "state", "entity_id": entities.get(&feature.name)?.id}),
            };
            if !triggers.contains(&trigger) {
                triggers.push(trigger);
            }
        }
        Ok(triggers)
    }

    fn condition(&self, condition: &Condition, entities: &Entities) -> Result<Value, Error> {
        let feature = self.features.iter().find(|feature| feature.name == condition.feature);
        if let Some(Kind::Hour(clock) | Kind::Weekday(clock)) = feature.map(|feature| &feature.kind)
        {
            let template = clock_template(clock, &condition.test);
            return Ok(json!({"condition": "template", "value_template": template}));
        }
        let entity = entities.get(&condition.feature)?;
        let (kind, key, value) = match &condition.test {
            Test::OneOf(states) => ("state", "state", json!(states)),
            test if SWITCHES.contains(&entity.domain()) => {
                let passing = test.rows(&crate::Column::numbers("", [0.0, 1.0]));
                ("state", "state", passing.iter().map(|bit| ["off", "on"][bit]).collect())
            }
            // Both of Home Assistant's bounds are strict, so an inclusive one is the next number out.
            Test::AtLeast(bound) => ("numeric_state", "above", json!(bound.next_down())),
            Test::AtMost(bound) => ("numeric_state", "below", json!(bound.next_up())),
            Test::Below(bound) => ("numeric_state", "below", json!(bound)),
        };
        Ok(json!({"condition": kind, "entity_id": entity.id, key: value}))
    }

    fn actions(&self, rule: &Rule, entities: &Entities) -> Result<Vec<Value>, Error> {
        let action = |(index, target): (usize, &String)| {
            let is_bit = |rule: &Rule| matches!(rule.conclusion[index].parse(), Ok(0.0 | 1.0f64));
            entities.get(target)?.set(&rule.conclusion[index], self.rules.iter().all(is_bit))
        };
        self.targets.iter().enumerate().map(action).collect()
    }
}

/// A test of the hour or the weekday. Any zone but UTC is taken to be the home's own.
fn clock_template(clock: &Clock, test: &Test) -> String {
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
    format!("{{{{ {now}.{test} }}}}")
}

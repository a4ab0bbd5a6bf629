//! Conditions and triggers on an entity's state.

use serde_json::{Value, json};

use super::ExportFault;
use super::entity::{Entity, switch_state};
use crate::column::is_unavailable;
use crate::{Column, Feature, Test};

/// Fires when the value changes, and not when another of the entity's attributes does.
pub(super) fn trigger(entity: &Entity) -> Value {
    match &entity.attribute {
        Some(name) => json!({"trigger": "state", "entity_id": entity.id, "attribute": name}),
        None => json!({"trigger": "state", "entity_id": entity.id, "to": null}),
    }
}

/// Holds while the entity has a value like those that the rules were made from.
pub(super) fn guard(entity: &Entity, feature: &Feature) -> Result<Value, ExportFault> {
    let known: Vec<_> = feature.known.iter().filter(|it| !is_unavailable(it)).cloned().collect();
    if !known.is_empty() {
        return condition(entity, &Test::OneOf(known));
    }
    let id = &entity.id;
    let template = match (&entity.attribute, feature.kind.is_text()) {
        _ if entity.is_switch() => {
            return condition(entity, &Test::OneOf(vec!["off".into(), "on".into()]));
        }
        (None, true) => format!("has_value('{id}')"),
        (None, false) => format!("is_number(states('{id}'))"),
        (Some(name), true) => {
            format!("has_value('{id}') and state_attr('{id}', '{name}') is not none")
        }
        (Some(name), false) => {
            format!("has_value('{id}') and is_number(state_attr('{id}', '{name}'))")
        }
    };
    Ok(json!({"condition": "template", "value_template": format!("{{{{ {template} }}}}")}))
}

pub(super) fn condition(entity: &Entity, test: &Test) -> Result<Value, ExportFault> {
    let (kind, key, value) = match test {
        Test::OneOf(values) => ("state", "state", json!(states(entity, values)?)),
        test if entity.is_switch() => {
            let passing = test.rows(&Column::numbers("", [0.0, 1.0]));
            ("state", "state", passing.iter().map(|bit| ["off", "on"][bit]).collect())
        }
        &Test::Outside([low, high]) => {
            let sides =
                [condition(entity, &Test::Below(low))?, condition(entity, &Test::AtLeast(high))?];
            return Ok(json!({"condition": "or", "conditions": sides}));
        }
        // Both of Home Assistant's bounds are strict, so an inclusive one is the next number out.
        Test::AtLeast(bound) => ("numeric_state", "above", json!(bound.next_down())),
        Test::AtMost(bound) => ("numeric_state", "below", json!(bound.next_up())),
        Test::Below(bound) => ("numeric_state", "below", json!(bound)),
    };
    let mut condition = json!({"condition": kind, "entity_id": entity.id});
    if let Some(name) = &entity.attribute {
        condition["attribute"] = json!(name);
    }
    condition[key] = value;
    Ok(condition)
}

/// The states that a column's `values` stand for.
fn states<'a>(entity: &Entity, values: &'a [String]) -> Result<Vec<&'a str>, ExportFault> {
    let mut states = Vec::new();
    for value in values {
        let is_boolean = ["true", "false"].iter().any(|it| value.eq_ignore_ascii_case(it));
        match switch_state(value) {
            Some(state) if entity.is_switch() => states.push(state),
            None if entity.is_switch() && !is_unavailable(value) => {
                return Err(ExportFault::NoSuchState {
                    entity: entity.path(),
                    value: value.into(),
                });
            }
            // Another kind of entity may really have the state `True`, as a template gives it.
            Some(state) if is_boolean => states.extend([state, value]),
            _ => states.push(value),
        }
    }
    states.sort_unstable();
    states.dedup();
    Ok(states)
}

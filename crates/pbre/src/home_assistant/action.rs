//! The action that gives an entity a value.

use serde_json::{Value, json};

use super::ExportFault;
use super::entity::{Entity, switch_state};

/// The action that sets `entity` to `value`. With `is_binary`, 1 means on and not a level.
pub(super) fn set(entity: &Entity, value: &str, is_binary: bool) -> Result<Value, ExportFault> {
    let (action, data) = service(entity, value, is_binary)
        .ok_or_else(|| ExportFault::NoAction { entity: entity.path(), value: value.to_owned() })?;
    let action = format!("{}.{action}", entity.domain());
    let mut call = json!({"action": action, "target": {"entity_id": entity.id}});
    if !data.is_null() {
        call["data"] = data;
    }
    Ok(call)
}

/// The name of the action within the entity's domain, and its data.
fn service(entity: &Entity, value: &str, is_binary: bool) -> Option<(&'static str, Value)> {
    let number =
        value.trim_end_matches(['%', ' ']).parse::<f64>().ok().map(|number| number * entity.factor);
    let number = number.filter(|number| number.is_finite());
    let percent = number.filter(|n| (0.0..=100.0).contains(n)).map(|n| n.round() as u8);
    let word = match number {
        Some(1.0) if is_binary => "on".to_owned(),
        Some(0.0) => "off".to_owned(),
        Some(_) => String::new(),
        None => switch_state(value).map_or_else(|| value.to_lowercase(), str::to_owned),
    };
    // Home Assistant would run a template in an action's data.
    let text = Some(value).filter(|_| !["{{", "{%", "{#"].iter().any(|it| value.contains(it)));
    let can_switch = entity.is_switch() && entity.domain() != "binary_sensor";
    let plain = |action| (action, Value::Null);

    Some(match (entity.domain(), entity.attribute.as_deref(), word.as_str()) {
        ("climate" | "water_heater", None | Some("temperature"), _) if number.is_some() => {
            ("set_temperature", json!({"temperature": number}))
        }
        ("humidifier", Some("humidity"), _) => ("set_humidity", json!({"humidity": percent?})),
        ("water_heater", None | Some("operation_mode"), _) => {
            ("set_operation_mode", json!({"operation_mode": text?}))
        }
        (_, Some(_), _) => return None,
        ("select" | "input_select", ..) => ("select_option", json!({"option": text?})),
        ("text" | "input_text", ..) => ("set_value", json!({"value": text?})),
        ("number" | "input_number", ..) => ("set_value", json!({"value": number?})),
        (.., "on") if can_switch => plain("turn_on"),
        (.., "off") if can_switch => plain("turn_off"),
        ("light", ..) => ("turn_on", json!({"brightness_pct": percent?})),
        ("fan", ..) => ("set_percentage", json!({"percentage": percent?})),
        ("cover", _, "open" | "opening" | "on") => plain("open_cover"),
        ("cover", _, "closed" | "closing" | "off") => plain("close_cover"),
        ("cover", ..) => ("set_cover_position", json!({"position": percent?})),
        ("valve", _, "open" | "opening" | "on") => plain("open_valve"),
        ("valve", _, "closed" | "closing" | "off") => plain("close_valve"),
        ("valve", ..) => ("set_valve_position", json!({"position": percent?})),
        ("lock", _, "locked" | "locking") => plain("lock"),
        ("lock", _, "unlocked" | "unlocking") => plain("unlock"),
        ("climate", _, "off" | "heat" | "cool" | "heat_cool" | "auto" | "dry" | "fan_only") => {
            ("set_hvac_mode", json!({"hvac_mode": word}))
        }
        _ => return None,
    })
}

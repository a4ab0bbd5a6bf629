//! The Home Assistant entity behind each column.

use super::ExportFault;
use crate::Error;
use crate::column::position;

/// The domains whose state is `on` or `off`.
const SWITCHES: [&str; 8] =
    ["binary_sensor", "fan", "humidifier", "input_boolean", "light", "remote", "siren", "switch"];

/// The Home Assistant entity behind each column. A column named like an entity needs no entry.
#[derive(Clone, Debug, Default)]
pub struct Entities(Vec<(String, Entity)>);

/// An entity's state, or one of its attributes.
#[derive(Clone, Debug)]
pub(super) struct Entity {
    pub(super) id: String,
    pub(super) attribute: Option<String>,
    /// What a number is multiplied by before it is set.
    pub(super) factor: f64,
}

impl Entities {
    /// Maps `column` to an entity such as `light.desk`, or to an attribute such as
    /// `climate.hall.current_temperature`. For a target, `light.desk*25` also turns the levels 0 to
    /// 4 into percentages.
    ///
    /// # Errors
    /// If `entity` has none of these forms.
    pub fn insert(&mut self, column: &str, entity: &str) -> Result<(), Error> {
        let parsed = Entity::parse(entity.trim());
        let parsed = parsed.ok_or_else(|| ExportFault::NotAnEntity(entity.to_owned()))?;
        self.0.push((column.trim().to_owned(), parsed));
        Ok(())
    }

    pub(super) fn get(&self, column: &str) -> Result<Entity, ExportFault> {
        match position(self.0.iter().map(|(name, _)| name.as_str()), column) {
            Ok(place) => Ok(self.0[place].1.clone()),
            Err(_) => Entity::parse(column).ok_or_else(|| ExportFault::NoEntity(column.to_owned())),
        }
    }
}

impl Entity {
    fn parse(text: &str) -> Option<Self> {
        let (path, factor) = text.split_once('*').unwrap_or((text, "1"));
        let factor = factor.parse().ok().filter(|factor: &f64| factor.is_finite())?;
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
        };
        let (id, attribute) = match path.split('.').collect::<Vec<_>>()[..] {
            [_, _] => (path.to_owned(), None),
            [domain, name, attribute] => (format!("{domain}.{name}"), Some(attribute.to_owned())),
            _ => return None,
        };
        path.split(['.', '_']).all(is_word).then_some(Self { id, attribute, factor })
    }

    pub(super) fn domain(&self) -> &str {
        self.id.split('.').next().unwrap_or_default()
    }

    /// Whether its value is always `on` or `off`.
    pub(super) fn is_switch(&self) -> bool {
        self.attribute.is_none() && SWITCHES.contains(&self.domain())
    }

    /// The entity's id, with the attribute if there is one.
    pub(super) fn path(&self) -> String {
        self.attribute.as_ref().map_or_else(|| self.id.clone(), |it| format!("{}.{it}", self.id))
    }
}

/// Whether Home Assistant's names show `input` to follow from `target`: it is what that thermostat
/// is doing, or the meter of that device, as `sensor.desk_power` is of `light.desk`.
pub(crate) fn is_effect(input: &str, target: &str) -> bool {
    const METERS: [&str; 4] = ["_power", "_current", "_energy", "_current_consumption"];
    let (Some(input), Some(target)) = (Entity::parse(input), Entity::parse(target)) else {
        return false;
    };
    let device = target.id.split_once('.').unwrap_or_default().1;
    let meter = input.id.strip_prefix("sensor.").and_then(|name| name.strip_prefix(device));
    let is_activity = matches!(input.attribute.as_deref(), Some("hvac_action" | "action"));
    input.id == target.id && is_activity || meter.is_some_and(|meter| METERS.contains(&meter))
}

/// `on` or `off`, if `value` is a way to write a boolean.
pub(super) fn switch_state(value: &str) -> Option<&'static str> {
    match value.to_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Some("on"),
        "off" | "false" | "no" | "0" => Some("off"),
        _ => None,
    }
}

//! Rules as a Home Assistant automation.

mod action;
mod clock;
mod entity;
mod fault;
mod file;
mod state;

use serde_json::{Value, json};

pub use entity::Entities;
pub(crate) use entity::is_effect;
pub use fault::ExportFault;

use self::entity::Entity;
use crate::{Condition, Error, Rule, RuleSet};

/// Marks an automation as ours, where it has no id.
const DESCRIPTION: &str = "Rules extracted by autex";

impl RuleSet {
    /// The rules as YAML for `automations.yaml`: one automation, which runs when an input changes.
    /// It does nothing while an input is unavailable, unknown, or not among its
    /// [known values](crate::Feature::known).
    ///
    /// # Errors
    /// An [`ExportFault`], such as a column without an entity.
    pub fn to_home_assistant(&self, entities: &Entities) -> Result<String, Error> {
        self.add_to_automations("", entities)
    }

    /// The text of an `automations.yaml` with the [automation](Self::to_home_assistant) for these
    /// rules. It replaces an earlier one of autex's for the same targets, and every other byte of
    /// `automations` stays.
    ///
    /// # Errors
    /// An [`ExportFault`], also if `automations` is not a YAML list.
    pub fn add_to_automations(
        &self,
        automations: &str,
        entities: &Entities,
    ) -> Result<String, Error> {
        if !self.is_ordered() {
            return Err(ExportFault::Unordered.into());
        }
        let targets = self.targets.iter().map(|target| entities.get(target));
        let export = Export { set: self, entities, targets: targets.collect::<Result<_, _>>()? };
        let paths: Vec<_> = export.targets.iter().map(Entity::path).collect();
        let (id, alias) =
            (format!("autex-{}", paths.join("-")), format!("Set {}", self.targets.join(", ")));
        let automation = json!([{
            "id": id,
            "alias": alias,
            "description": DESCRIPTION,
            "mode": "restart",
            "triggers": export.triggers()?,
            "actions": export.actions()?,
        }]);
        let yaml = serde_saphyr::to_string(&automation).expect("JSON values are YAML");
        let is_earlier = |other: &file::Labels, lines: &[&str]| match &other.id {
            Some(other) => *other == id,
            None => {
                let names = |it: &Entity| lines.iter().any(|line| line.trim().ends_with(&it.id));
                other.alias.as_ref() == Some(&alias)
                    && other.description.as_deref() == Some(DESCRIPTION)
                    && export.targets.iter().all(names)
            }
        };
        Ok(file::add(automations, &yaml, is_earlier)?)
    }
}

struct Export<'a> {
    set: &'a RuleSet,
    entities: &'a Entities,
    targets: Vec<Entity>,
}

impl Export<'_> {
    fn triggers(&self) -> Result<Vec<Value>, ExportFault> {
        let mut triggers = vec![json!({"trigger": "homeassistant", "event": "start"})];
        for feature in &self.set.features {
            let trigger = match feature.kind.clock() {
                Some(_) => clock::trigger(self.set),
                None => state::trigger(&self.input(&feature.name)?),
            };
            if !triggers.contains(&trigger) {
                triggers.push(trigger);
            }
        }
        Ok(triggers)
    }

    /// The guards, and then the choice. The guards are steps, as Home Assistant skips an
    /// automation's own conditions when a person runs it.
    fn actions(&self) -> Result<Vec<Value>, ExportFault> {
        let read = self.set.features.iter().filter(|feature| feature.kind.clock().is_none());
        let guards = read.map(|feature| state::guard(&self.input(&feature.name)?, feature));
        guards.chain([self.choice()]).collect()
    }

    fn choice(&self) -> Result<Value, ExportFault> {
        let option = |(index, rule): (usize, &Rule)| {
            let conditions = rule.conditions.iter().map(|condition| self.condition(condition));
            let conditions: Vec<_> = conditions.collect::<Result<_, _>>()?;
            let (alias, sequence) = (self.set.sentence(index), self.settings(rule)?);
            Ok(json!({"alias": alias, "conditions": conditions, "sequence": sequence}))
        };
        let conditional = self.set.rules.iter().take_while(|rule| !rule.conditions.is_empty());
        let options: Vec<_> = conditional.enumerate().map(option).collect::<Result<_, _>>()?;
        let mut choice = json!({"choose": options});
        if let Some(otherwise) = self.set.rules.get(options.len()) {
            choice["default"] = self.settings(otherwise)?.into();
        }
        Ok(choice)
    }

    fn condition(&self, condition: &Condition) -> Result<Value, ExportFault> {
        match self.set.feature(&condition.feature).filter(|feature| feature.kind.clock().is_some())
        {
            Some(feature) => Ok(clock::condition(feature, &condition.test)),
            None => state::condition(&self.input(&condition.feature)?, &condition.test),
        }
    }

    /// An action for each target.
    fn settings(&self, rule: &Rule) -> Result<Vec<Value>, ExportFault> {
        let setting = |(index, target): (usize, &Entity)| {
            let is_bit = |rule: &Rule| matches!(rule.conclusion[index].parse(), Ok(0.0 | 1.0f64));
            action::set(target, &rule.conclusion[index], self.set.rules.iter().all(is_bit))
        };
        self.targets.iter().enumerate().map(setting).collect()
    }

    fn input(&self, column: &str) -> Result<Entity, ExportFault> {
        let entity = self.entities.get(column)?;
        if self.targets.iter().any(|target| target.path() == entity.path()) {
            return Err(ExportFault::ReadsItsTarget(entity.path()));
        } else if self.targets.iter().any(|target| is_effect(&entity.path(), &target.path())) {
            return Err(ExportFault::MayReadItsEffect(vec![column.to_owned()]));
        }
        Ok(entity)
    }
}

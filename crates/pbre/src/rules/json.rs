//! Rules as they are stored.

use serde::{Deserialize, Serialize};

use super::{Condition, Memory, Rule, RuleSet, Test};
use crate::{Error, Feature, paper};

/// Version 1 differs only in what it lacks. Its features have no `known`, `required` or `any_case`,
/// so read as version 2 it answers every row as it did. Version 3 adds `memory`, and only rules that
/// have one are written so, since an earlier autex reads the others.
const VERSION: u64 = 3;

const MOST_STATES: usize = 64;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    version: u64,
    targets: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    quantities: Vec<String>,
    features: Vec<Feature>,
    rules: Vec<Rule>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    inference: Option<paper::Inference>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    memory: Option<Memory>,
}

/// A condition with all its keys, so that a second test is refused and not dropped.
#[derive(Deserialize)]
pub(super) struct StoredCondition {
    feature: String,
    #[serde(flatten)]
    tests: serde_json::Map<String, serde_json::Value>,
}

impl TryFrom<StoredCondition> for Condition {
    type Error = String;

    fn try_from(StoredCondition { feature, tests }: StoredCondition) -> Result<Self, String> {
        if tests.len() != 1 {
            return Err(format!("a condition on {feature:?} needs exactly one test"));
        }
        let test = serde_json::from_value(tests.into()).map_err(|error| error.to_string())?;
        Ok(Self { feature, test })
    }
}

impl Serialize for RuleSet {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { targets, quantities, features, rules, inference, memory } = self.clone();
        let version = if memory.is_some() { VERSION } else { 2 };
        let format = Self::FORMAT.to_owned();
        Stored { format, version, targets, quantities, features, rules, inference, memory }
            .serialize(serializer)
    }
}

impl RuleSet {
    /// The value of `format` in a stored rule set.
    pub const FORMAT: &str = "autex-rules";

    /// The rules as versioned JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    /// Reads what [`to_json`](Self::to_json) wrote, also after a person has edited it.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, Error> {
        let text = crate::table::decode(json.as_ref(), None)?;
        let not_rules = |error| Error::Format(format!("not a rule set: {error}"));
        let Header { format, version } = serde_json::from_str(&text).map_err(not_rules)?;
        if format != Self::FORMAT {
            return Err(Error::Format(format!("the format is {format:?}, not {:?}", Self::FORMAT)));
        }
        if version > VERSION {
            return Err(Error::Format(format!(
                "the rules are of version {version}, and this autex reads up to {VERSION}; \
                 update autex"
            )));
        }
        let Stored { targets, quantities, features, rules, inference, memory, .. } =
            serde_json::from_str(&text).map_err(not_rules)?;
        if !quantities.iter().eq(targets.iter().filter(|target| quantities.contains(target))) {
            return Err(Error::Format("\"quantities\" must be targets, in their order".into()));
        }
        if memory.as_ref().is_some_and(|memory| memory.start.len() != targets.len()) {
            return Err(Error::Format("\"start\" needs a value for each target".into()));
        }
        let set = Self { targets, quantities, features, rules, inference, memory };
        // Each state costs a pass over the table.
        if set.states().len() > MOST_STATES {
            let cause = format!("rules with a memory may have {MOST_STATES} conclusions at most");
            return Err(Error::Format(cause));
        }
        for (rule, number) in set.rules.iter().zip(1..) {
            set.check(rule).map_err(|fault| Error::Format(format!("rule {number}: {fault}")))?;
        }
        if set.inference.as_ref().is_some_and(|inference| !inference.fits(&set)) {
            return Err(Error::Format("\"inference\" does not fit the rules".into()));
        }
        Ok(set)
    }

    fn check(&self, rule: &Rule) -> Result<(), String> {
        let (values, targets) = (rule.conclusion.len(), self.targets.len());
        if values != targets {
            return Err(format!("\"then\" has {values} values for {targets} targets"));
        }
        rule.conditions.iter().try_for_each(|condition| {
            let name = &condition.feature;
            let feature = self.features.iter().find(|feature| feature.name == *name);
            let feature = feature.ok_or_else(|| format!("{name:?} is not among \"features\""))?;
            match (feature.kind.is_text(), matches!(condition.test, Test::OneOf(_))) {
                (true, false) => Err(format!("{name:?} is text, so it takes \"one_of\"")),
                (false, true) => Err(format!("{name:?} is a number, so it takes bounds")),
                _ => Ok(()),
            }
        })
    }
}

//! Rules that read their own previous conclusion, and so are a machine with a state for each.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::{Condition, Rule, RuleSet, Test};
use crate::{Column, Error};

/// What rules need in order to read their previous conclusion. That of the target `lamp` is the
/// feature `previous lamp`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Memory {
    /// The conclusion that stands before the first row.
    pub start: Vec<String>,
    /// The column of timestamps that puts a table's rows in order. Without one, they are in order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<String>,
}

/// A change of conclusion that rules with a [`Memory`] can make. It prints as `off → on when temp < 19`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Transition {
    /// The previous conclusion.
    pub from: Vec<String>,
    /// The new one.
    pub to: Vec<String>,
    /// What the row must have, in words. It is empty if any row will do.
    pub when: String,
}

impl Display for Transition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [from, to] = [&self.from, &self.to].map(|state| super::text::plain(&state.join(", ")));
        match self.when.as_str() {
            "" => write!(f, "{from} → {to} at once"),
            when => write!(f, "{from} → {to} when {when}"),
        }
    }
}

/// The name of the feature with the previous value of `target`.
pub(crate) fn previous(target: &str) -> String {
    format!("previous {target}")
}

impl RuleSet {
    /// How they read their previous conclusion, if they do.
    pub fn memory(&self) -> Option<&Memory> {
        self.memory.as_ref()
    }

    /// The conclusions that they can remember. Rules without a memory have none.
    pub fn states(&self) -> Vec<&[String]> {
        let Some(memory) = &self.memory else { return Vec::new() };
        let concluded = self.rules.iter().map(|rule| &rule.conclusion[..]);
        let mut states = Vec::from_iter(concluded.chain([&memory.start[..]]));
        states.sort_unstable();
        states.dedup();
        states
    }

    /// Each way from one of the [`states`](Self::states) to another. In any other case, a state stays.
    pub fn transitions(&self) -> Vec<Transition> {
        let mut transitions = Vec::new();
        for state in self.states() {
            let open = Vec::from_iter(self.rules.iter().filter_map(|rule| self.given(rule, state)));
            for (at, rule) in open.iter().enumerate() {
                let rivals = open[..at].iter().filter(|other| other.conclusion != rule.conclusion);
                if let Some(when) = self.deciding(rule, rivals).filter(|_| rule.conclusion != state)
                {
                    transitions.push(Transition {
                        from: state.into(),
                        to: rule.conclusion.clone(),
                        when,
                    });
                }
                if rule.conditions.is_empty() {
                    break;
                }
            }
        }
        transitions
    }

    /// What is left of `rule` in `state`, if it can match there.
    fn given(&self, rule: &Rule, state: &[String]) -> Option<Rule> {
        let mut conditions = Vec::new();
        for condition in &rule.conditions {
            match (self.remembered(&condition.feature), &condition.test) {
                (Some(at), Test::OneOf(names)) if names.contains(&state[at]) => {}
                (Some(_), _) => return None,
                (None, _) => conditions.push(condition.clone()),
            }
        }
        Some(Rule::new(conditions, rule.conclusion.clone()))
    }

    /// When `rule` matches and none of the earlier `rivals` does, unless that is never.
    fn deciding<'r>(&self, rule: &Rule, rivals: impl Iterator<Item = &'r Rule>) -> Option<String> {
        let mut conditions = rule.conditions.clone();
        let mut exceptions = Vec::new();
        for rival in rivals {
            let opposite = match &rival.conditions[..] {
                [Condition { feature, test: Test::AtLeast(bound) }] => {
                    (feature, Test::Below(*bound))
                }
                [Condition { feature, test: Test::Below(bound) }] => {
                    (feature, Test::AtLeast(*bound))
                }
                others => {
                    exceptions.push((others, format!("not ({})", self.premise(rival))));
                    continue;
                }
            };
            conditions.push(Condition { feature: opposite.0.clone(), test: opposite.1 });
        }
        let conditions = tightest(conditions)?;
        let can_meet =
            |others: &[Condition]| tightest([&conditions[..], others].concat()).is_some();
        exceptions.retain(|(others, _)| can_meet(others));

        let own = self.premise(&Rule::new(conditions, Vec::new()));
        let parts = [own].into_iter().chain(exceptions.into_iter().map(|(_, text)| text));
        Some(Vec::from_iter(parts.filter(|part| !part.is_empty())).join(" and "))
    }

    /// The place among the targets of the one whose previous value `feature` is.
    pub(super) fn remembered(&self, feature: &str) -> Option<usize> {
        self.memory.as_ref()?;
        self.targets.iter().position(|target| previous(target) == feature)
    }

    /// The rule that decides each row, where each reads the last conclusion that the rules have reached.
    /// If `columns` have the model's previous decisions, only the first row's is read.
    pub(super) fn choose_in_turn(
        &self,
        memory: &Memory,
        columns: &[Column],
        order: impl Iterator<Item = usize>,
        rows: usize,
    ) -> Result<Vec<Option<usize>>, Error> {
        let (remembered, inputs): (Vec<_>, Vec<_>) =
            columns.iter().cloned().partition(|column| self.remembered(column.name()).is_some());
        let mut start = memory.start.clone();
        for column in &remembered {
            let first =
                column.present().next().and_then(|code| column.categories.get(code as usize));
            if let Some((at, first)) = self.remembered(column.name()).zip(first) {
                start[at].clone_from(first);
            }
        }

        let mut states = self.states();
        states.push(&start);
        let mut by_state = Vec::new();
        for state in &states {
            let constant = |(target, value): (&String, &String)| {
                Column::text(previous(target), std::iter::repeat_n(value.as_str(), rows))
            };
            let constants = self.targets.iter().zip(*state).map(constant);
            let columns = Vec::from_iter(constants.chain(inputs.iter().cloned()));
            by_state.push(self.choose_alone(&columns, rows)?);
        }
        let mut state = states.len() - 1;
        let mut chosen = vec![None; rows];
        for row in order {
            chosen[row] = by_state[state][row];
            let reached = chosen[row].map(|rule| &self.rules[rule].conclusion[..]);
            state = states.iter().position(|&known| Some(known) == reached).unwrap_or(state);
        }
        Ok(chosen)
    }
}

/// `conditions` with one lower and one upper bound on a feature at most, or `None` if those exclude
/// each other.
fn tightest(conditions: Vec<Condition>) -> Option<Vec<Condition>> {
    let mut kept: Vec<Condition> = Vec::new();
    for Condition { feature, test } in &conditions {
        let tests =
            conditions.iter().filter(|other| other.feature == *feature).map(|other| &other.test);
        let mut lower = f64::NEG_INFINITY;
        let mut upper = f64::INFINITY;
        for other in tests {
            match *other {
                Test::AtLeast(bound) => lower = lower.max(bound),
                Test::Below(bound) => upper = upper.min(bound),
                Test::AtMost(_) | Test::Outside(_) | Test::OneOf(_) => {}
            }
        }
        if lower >= upper {
            return None;
        }
        let bounds = [
            lower.is_finite().then_some(Test::AtLeast(lower)),
            upper.is_finite().then_some(Test::Below(upper)),
        ];
        let other = (!matches!(test, Test::AtLeast(_) | Test::Below(_))).then(|| test.clone());
        for test in bounds.into_iter().chain([other]).flatten() {
            let condition = Condition { feature: feature.clone(), test };
            if !kept.contains(&condition) {
                kept.push(condition);
            }
        }
    }
    Some(kept)
}

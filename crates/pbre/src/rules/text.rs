//! Rules as people read them.

use std::fmt::{self, Display, Formatter};

use super::{Condition, Rule, RuleSet, Test};
use crate::Kind;
use crate::feature::{rounded, spell};

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&phrase(self, &Kind::Number))
    }
}

impl Display for RuleSet {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let width = self.rules.len().to_string().len();
        for (index, rule) in self.rules.iter().enumerate() {
            write!(
                f,
                "{:>width$}. {}  [support {}",
                index + 1,
                self.sentence(index),
                rule.support
            )?;
            if self.quantities.len() < self.targets.len() {
                write!(f, ", precision {}", percent(rule.precision))?;
            }
            rule.errors.iter().try_for_each(|&it| write!(f, ", error {}", approximately(it)))?;
            writeln!(f, "]")?;
        }
        Ok(())
    }
}

impl RuleSet {
    /// The rule at `index`, in words.
    pub fn sentence(&self, index: usize) -> String {
        let rule = &self.rules[index];
        let conclusion = self.describe(&rule.conclusion);
        let follows = index > 0 && self.inference.is_none();
        match (rule.conditions.is_empty(), follows) {
            (true, true) => format!("otherwise {conclusion}"),
            (true, false) => format!("always {conclusion}"),
            (false, true) => format!("else if {} then {conclusion}", self.premise(rule)),
            (false, false) => format!("if {} then {conclusion}", self.premise(rule)),
        }
    }

    /// A conclusion in words, such as `lamp = 3, curtain = closed`.
    pub fn describe(&self, conclusion: &[String]) -> String {
        let setting =
            |(target, value): (&String, &String)| format!("{} = {}", plain(target), plain(value));
        self.targets.iter().zip(conclusion).map(setting).collect::<Vec<_>>().join(", ")
    }

    /// The conditions joined by "and", with two bounds on one feature written as a range.
    pub(super) fn premise(&self, rule: &Rule) -> String {
        let pairs = rule.conditions.chunk_by(|a, b| a.feature == b.feature);
        let parts = pairs.flat_map(|conditions| {
            let kind = self.feature(&conditions[0].feature).map_or(&Kind::Number, |it| &it.kind);
            match conditions {
                [
                    Condition { test: Test::AtLeast(lower), .. },
                    upper @ Condition { test: Test::Below(_) | Test::AtMost(_), .. },
                ] => vec![format!("{} <= {}", kind.spell(*lower), phrase(upper, kind))],
                _ => conditions.iter().map(|condition| phrase(condition, kind)).collect(),
            }
        });
        parts.collect::<Vec<_>>().join(" and ")
    }
}

fn phrase(condition: &Condition, kind: &Kind) -> String {
    let feature = plain(&condition.feature);
    match &condition.test {
        Test::AtLeast(bound) => format!("{feature} >= {}", kind.spell(*bound)),
        Test::Below(bound) => format!("{feature} < {}", kind.spell(*bound)),
        Test::AtMost(bound) => format!("{feature} <= {}", kind.spell(*bound)),
        Test::Outside(bounds) => match (kind, bounds.map(|bound| kind.spell(bound))) {
            (Kind::TimeOfDay(_), [until, from]) => {
                format!("{feature} is from {from} until {until}")
            }
            (_, [low, high]) => format!("({feature} < {low} or {feature} >= {high})"),
        },
        Test::OneOf(names) => match &names.iter().map(|name| plain(name)).collect::<Vec<_>>()[..] {
            [name] => format!("{feature} is {name}"),
            names => format!("{feature} is one of ({})", names.join(", ")),
        },
    }
}

/// A share with one decimal. Only all is 100%.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * if share < 1.0 { share.min(0.999) } else { share })
}

/// A number with three digits.
pub(crate) fn approximately(number: f64) -> String {
    spell(rounded(number, (number.abs().log10().floor() as i32).saturating_sub(2)))
}

/// The text as it is, or quoted if it would break the line or move a terminal's cursor.
pub(super) fn plain(text: &str) -> String {
    if text.contains(char::is_control) { format!("{text:?}") } else { text.to_owned() }
}

//! Rules as people read them.

use std::fmt::{self, Display, Formatter};

use super::{Condition, Rule, RuleSet, Test};

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let feature = plain(&self.feature);
        match &self.test {
            Test::AtLeast(bound) => write!(f, "{feature} >= {}", number(*bound)),
            Test::Below(bound) => write!(f, "{feature} < {}", number(*bound)),
            Test::AtMost(bound) => write!(f, "{feature} <= {}", number(*bound)),
            Test::OneOf(names) => {
                let names: Vec<_> = names.iter().map(|name| plain(name)).collect();
                match &names[..] {
                    [name] => write!(f, "{feature} is {name}"),
                    _ => write!(f, "{feature} is one of ({})", names.join(", ")),
                }
            }
        }
    }
}

impl Display for RuleSet {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let width = self.rules.len().to_string().len();
        for (index, rule) in self.rules.iter().enumerate() {
            let (support, percent) = (rule.support, 100.0 * rule.precision);
            write!(f, "{:>width$}. {}", index + 1, self.sentence(index))?;
            writeln!(f, "  [support {support}, precision {percent:.1}%]")?;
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
            (false, true) => format!("else if {} then {conclusion}", premise(rule)),
            (false, false) => format!("if {} then {conclusion}", premise(rule)),
        }
    }

    /// A conclusion in words, such as `lamp = 3, curtain = closed`.
    pub fn describe(&self, conclusion: &[String]) -> String {
        let setting =
            |(target, value): (&String, &String)| format!("{} = {}", plain(target), plain(value));
        self.targets.iter().zip(conclusion).map(setting).collect::<Vec<_>>().join(", ")
    }
}

/// The conditions joined by "and", with two bounds on one feature written as a range.
fn premise(rule: &Rule) -> String {
    let pairs = rule.conditions.chunk_by(|a, b| a.feature == b.feature);
    let parts = pairs.flat_map(|conditions| match conditions {
        [
            Condition { test: Test::AtLeast(lower), .. },
            upper @ Condition { test: Test::Below(_) | Test::AtMost(_), .. },
        ] => vec![format!("{} <= {upper}", number(*lower))],
        _ => conditions.iter().map(Condition::to_string).collect(),
    });
    parts.collect::<Vec<_>>().join(" and ")
}

fn number(value: f64) -> String {
    let is_moderate = value == 0.0 || (1e-6..1e15).contains(&value.abs());
    if is_moderate { value.to_string() } else { format!("{value:e}") }
}

/// The text as it is, or quoted if it would break the line or move a terminal's cursor.
fn plain(text: &str) -> String {
    if text.contains(char::is_control) { format!("{text:?}") } else { text.to_owned() }
}

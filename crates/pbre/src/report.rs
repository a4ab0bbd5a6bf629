//! The result of an extraction.

use std::fmt::{self, Display, Formatter};

use crate::rules::{approximately, percent};
use crate::{Error, ExportFault, Metrics, RuleSet, Warning};

/// The summary scores this many conclusions at most: those that the rules do worst on.
const MOST_CONCLUSIONS_SHOWN: usize = 20;

/// Rules, and how far they can be trusted. It prints as a summary.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The rules.
    pub rules: RuleSet,
    /// Their scores on the rows that they were made from.
    pub seen: Metrics,
    /// The scores on the held-out rows, if there were any, of rules made without those rows.
    pub unseen: Option<Metrics>,
    /// How many of the held-out rows count as observations of their own, and not as copies.
    pub independent_unseen: usize,
    /// Whether `rules` were then made again with the held-out rows.
    pub is_refitted: bool,
    /// Whether the work was stopped before its end.
    pub was_stopped: bool,
    /// For a network, on whose word its reading rests, and what that reading is.
    pub basis: Option<String>,
    /// What may make the rules misleading.
    pub warnings: Vec<Warning>,
    /// If the rules read a column that gives a target away, follows it or is its previous value,
    /// the best rules without it.
    pub alternative: Option<Box<Alternative>>,
}

/// Rules that do without the columns that give a target away.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Alternative {
    /// Those columns.
    pub without: Vec<String>,
    /// What the evidence makes of them.
    pub role: Role,
    /// The rules, with their scores.
    pub report: Report,
}

/// How a column that gives a target away stands to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// It changes before the target does, or nothing else explains the target.
    Cause,
    /// It changes after the target does, or the other columns explain the target as well.
    Effect,
    /// Nothing tells, as when two columns give the target away.
    Unknown,
}

impl Report {
    /// The scores on the held-out rows or, without any, on the rows seen.
    pub fn metrics(&self) -> &Metrics {
        self.unseen.as_ref().unwrap_or(&self.seen)
    }

    /// Puts warnings from an earlier step, such as reading a table, before its own.
    #[must_use]
    pub fn with_warnings(self, earlier: Vec<Warning>) -> Self {
        Self { warnings: [earlier, self.warnings].concat(), ..self }
    }

    /// The rules for an automation, which must not trigger on its own effect: those of the
    /// [`alternative`](Self::alternative) if what it leaves out is an effect.
    ///
    /// # Errors
    /// If nothing tells whether that is a cause or an effect.
    pub fn rules_to_automate(&self) -> Result<&RuleSet, Error> {
        match self.alternative.as_deref() {
            None | Some(Alternative { role: Role::Cause, .. }) => Ok(&self.rules),
            Some(Alternative { role: Role::Effect, report, .. }) => Ok(&report.rules),
            Some(Alternative { without, .. }) => {
                Err(ExportFault::MayReadItsEffect(without.clone()).into())
            }
        }
    }

    /// A line with the scores on the rows seen, and one for any that were held out.
    pub fn scores(&self) -> impl Display {
        fmt::from_fn(|f| {
            self.write_scores(f, &self.seen, "rows seen")?;
            let Some(unseen) = &self.unseen else { return Ok(()) };
            let by = if self.is_refitted { ", by rules made without them" } else { "" };
            self.write_scores(f, unseen, &format!("rows held out{by}"))
        })
    }

    fn write_conclusions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut scored = Vec::from_iter(&self.metrics().conclusions);
        let left_out = scored.len().saturating_sub(MOST_CONCLUSIONS_SHOWN);
        if left_out > 0 {
            scored.sort_by(|a, b| a.fidelity.total_cmp(&b.fidelity));
        }
        for it in scored.iter().take(MOST_CONCLUSIONS_SHOWN) {
            let conclusion = self.rules.describe(&it.conclusion);
            writeln!(f, "  {:>6} of {:>5}  {conclusion}", percent(it.fidelity), it.rows)?;
        }
        match left_out {
            0 => Ok(()),
            more => writeln!(f, "  and no less for each of {more} more conclusions"),
        }
    }

    fn write_scores(&self, f: &mut Formatter<'_>, metrics: &Metrics, rows: &str) -> fmt::Result {
        let mut scores = Vec::new();
        for it in &metrics.quantities {
            let [error, constant] = [it.error, it.constant_error].map(approximately);
            let target = it.target.escape_debug();
            scores.push(format!("error {error} in {target} (a constant's is {constant})"));
        }
        if metrics.quantities.len() < self.rules.targets().len() {
            scores.push(format!("fidelity {}", percent(metrics.fidelity)));
        }
        if metrics.quantities.is_empty() {
            scores.push(format!("balanced fidelity {}", percent(metrics.balanced_fidelity)));
        }
        scores.push(format!("coverage {}", percent(metrics.coverage)));
        scores.extend(metrics.accuracy.map(|accuracy| format!("accuracy {}", percent(accuracy))));
        writeln!(f, "On {} {rows}: {}", metrics.rows, scores.join(", "))
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.rules)?;
        if self.rules.memory().is_some() {
            writeln!(f, "As a machine with {} states:", self.rules.states().len())?;
            self.rules.transitions().iter().try_for_each(|change| writeln!(f, "  {change}"))?;
            writeln!(f)?;
        }
        write!(f, "{}", self.scores())?;
        self.write_conclusions(f)?;
        if self.unseen.as_ref().is_some_and(|unseen| unseen.rows >= 2 * self.independent_unseen) {
            let count = self.independent_unseen;
            writeln!(f, "The rows held out are copies of {count}, so their scores are rough.")?;
        }
        if let Some(basis) = &self.basis {
            writeln!(f, "The reading rests on {basis}.")?;
        }
        if self.was_stopped {
            writeln!(f, "The search was stopped early, and these are its best rules so far.")?;
        }
        let Some(Alternative { without, role, report }) = self.alternative.as_deref() else {
            return Ok(());
        };
        let names: Vec<_> = without.iter().map(|name| format!("{name:?}")).collect();
        let choice = match role {
            Role::Cause => "an automation takes the rules above",
            Role::Effect => {
                "an automation takes these rules, so as not to trigger on its own effect"
            }
            Role::Unknown => "only you know which of the two reads a cause",
        };
        write!(f, "\nWithout {} ({choice}):\n{report}", names.join(" and "))
    }
}

//! How well rules do.

use serde::Serialize;

use crate::{Dataset, Decisions, Error, RuleSet};

/// The paper's four metrics on one set of rows. A row that no rule answers counts as wrong.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// How many rows were scored.
    pub rows: usize,
    /// How many rules there are, with a final "otherwise".
    pub rules: usize,
    /// The share of rows on which the rules are right, where the truth is known.
    pub accuracy: Option<f64>,
    /// The share of rows on which they agree with the model: the paper's "similarity".
    pub fidelity: f64,
    /// The share of rows that they answer: the paper's "inference".
    pub coverage: f64,
    /// Fidelity on the rows of each of the model's conclusions.
    pub conclusions: Vec<ConclusionMetrics>,
}

/// How well rules do on the rows of one of the model's conclusions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ConclusionMetrics {
    /// A value for each target.
    pub conclusion: Vec<String>,
    /// On how many rows the model concludes this.
    pub rows: usize,
    /// The share of those on which the rules do too.
    pub fidelity: f64,
}

impl Metrics {
    /// Scores `rules` on `data`.
    pub fn of(rules: &RuleSet, data: &Dataset) -> Result<Self, Error> {
        let chosen = rules.choose(&data.columns, data.rows())?;
        let share = |count: usize| count as f64 / data.rows() as f64;
        let total = |tallies: &[Tally]| share(tallies.iter().map(|tally| tally.agreeing).sum());
        let by_conclusion = |decisions: &Decisions| {
            let mut tallies = vec![Tally::default(); decisions.conclusions.len()];
            let agreement = agreement(rules, &chosen, decisions);
            decisions
                .labels
                .iter()
                .zip(agreement)
                .for_each(|(&at, agrees)| tallies[at].add(agrees));
            tallies
        };
        let tallies = by_conclusion(&data.decisions);
        let conclusions = data.decisions.conclusions.iter().zip(&tallies);
        Ok(Self {
            rows: data.rows(),
            rules: rules.rules.len(),
            accuracy: data.truth.as_ref().map(|truth| total(&by_conclusion(truth))),
            fidelity: total(&tallies),
            coverage: share(chosen.iter().flatten().count()),
            conclusions: conclusions
                .filter(|(_, tally)| tally.rows > 0)
                .map(|(conclusion, tally)| ConclusionMetrics {
                    conclusion: conclusion.clone(),
                    rows: tally.rows,
                    fidelity: tally.share(),
                })
                .collect(),
        })
    }

    /// On how many rows the rules agree with the model.
    pub(crate) fn agreeing(&self) -> usize {
        (self.fidelity * self.rows as f64).round() as usize
    }
}

/// Gives each rule its support and precision on `data`.
pub(crate) fn annotate(mut rules: RuleSet, data: &Dataset) -> Result<RuleSet, Error> {
    let chosen = rules.choose(&data.columns, data.rows())?;
    let mut tallies = vec![Tally::default(); rules.rules.len()];
    for (rule, agrees) in chosen.iter().zip(agreement(&rules, &chosen, &data.decisions)) {
        rule.iter().for_each(|&rule| tallies[rule].add(agrees));
    }
    for (rule, tally) in rules.rules.iter_mut().zip(tallies) {
        (rule.support, rule.precision) = (tally.rows, tally.share());
    }
    Ok(rules)
}

/// For each row, whether the rule chosen for it concludes as `decisions` do.
fn agreement(rules: &RuleSet, chosen: &[Option<usize>], decisions: &Decisions) -> Vec<bool> {
    let label = |conclusion| decisions.conclusions.binary_search(conclusion).ok();
    let labels: Vec<_> = rules.rules.iter().map(|rule| label(&rule.conclusion)).collect();
    let agrees =
        |(rule, &label): (&Option<usize>, _)| rule.is_some_and(|r| labels[r] == Some(label));
    chosen.iter().zip(&decisions.labels).map(agrees).collect()
}

#[derive(Clone, Default)]
struct Tally {
    rows: usize,
    agreeing: usize,
}

impl Tally {
    fn add(&mut self, agrees: bool) {
        self.rows += 1;
        self.agreeing += usize::from(agrees);
    }

    fn share(&self) -> f64 {
        self.agreeing as f64 / self.rows.max(1) as f64
    }
}

//! How well rules do.

use serde::Serialize;

use crate::{Dataset, Decisions, Error, RuleSet};

/// The paper's four metrics, and a few more, on one set of rows. A row that no rule answers counts
/// as wrong. A history's rows count by how long they held.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// How many rows were scored.
    pub rows: usize,
    /// How many rules there are, with a final "otherwise".
    pub rules: usize,
    /// As fidelity, but against the truth, where that is known.
    pub accuracy: Option<f64>,
    /// The share of rows on which the rules agree with the model: the paper's "similarity". It
    /// leaves quantities aside, unless all targets are; then it is the share of their variance that
    /// the rules explain (R²).
    pub fidelity: f64,
    /// The mean fidelity of the `conclusions`, in which a rare one counts like a common one.
    pub balanced_fidelity: f64,
    /// The share of rows that they answer: the paper's "inference".
    pub coverage: f64,
    /// Fidelity on the rows of each of the model's conclusions; none if a target is a quantity.
    pub conclusions: Vec<ConclusionMetrics>,
    /// The error in each target that is a quantity.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quantities: Vec<QuantityMetrics>,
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

/// How near rules come to a quantity, as root mean squares in its own units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct QuantityMetrics {
    /// Its name.
    pub target: String,
    /// The rules' error. A row that they do not answer has the constant's.
    pub error: f64,
    /// The error of the best constant for these rows, which is their mean.
    pub constant_error: f64,
}

impl Metrics {
    /// Scores `rules` on `data`.
    ///
    /// # Errors
    /// If `data` lacks a column or a target that the rules need.
    pub fn of(rules: &RuleSet, data: &Dataset) -> Result<Self, Error> {
        let chosen = rules.choose(&data.columns, data.rows())?;
        let compared = Comparison::of(rules, &chosen, &data.decisions, data)?;
        let fidelity = |compared: &Comparison| mean(data, |row| compared.agreement[row]).max(0.0);
        let truth = data.truth.as_ref().map(|truth| Comparison::of(rules, &chosen, truth, data));

        let mut conclusions = Vec::new();
        if rules.quantities.is_empty() {
            let label = |row| Some(data.decisions.labels[row]);
            let tallies = tally(data, data.decisions.conclusions.len(), label, &compared.agreement);
            let scored = data.decisions.conclusions.iter().zip(tallies).filter(|it| it.1.0 > 0);
            conclusions.extend(scored.map(|(conclusion, (rows, fidelity))| ConclusionMetrics {
                conclusion: conclusion.clone(),
                rows,
                fidelity,
            }));
        }
        let quantity =
            |(target, (squares, variance)): (&String, &(Vec<f64>, f64))| QuantityMetrics {
                target: target.clone(),
                error: mean(data, |row| squares[row]).sqrt(),
                constant_error: variance.sqrt(),
            };
        Ok(Self {
            rows: data.rows(),
            rules: rules.rules.len(),
            accuracy: truth.transpose()?.as_ref().map(fidelity),
            fidelity: fidelity(&compared),
            balanced_fidelity: match conclusions.len() {
                0 => fidelity(&compared),
                count => conclusions.iter().map(|it| it.fidelity).sum::<f64>() / count as f64,
            },
            coverage: mean(data, |row| f64::from(chosen[row].is_some())),
            conclusions,
            quantities: rules.quantities.iter().zip(&compared.quantities).map(quantity).collect(),
        })
    }
}

/// Gives each rule its support, precision and errors on `data`.
pub(crate) fn annotate(mut rules: RuleSet, data: &Dataset) -> Result<RuleSet, Error> {
    let chosen = rules.choose(&data.columns, data.rows())?;
    let compared = Comparison::of(&rules, &chosen, &data.decisions, data)?;
    let count = rules.rules.len();
    let by_rule = |values| tally(data, count, |row| chosen[row], values);
    for (rule, (rows, agreement)) in rules.rules.iter_mut().zip(by_rule(&compared.agreement)) {
        (rule.support, rule.precision) = (rows, agreement.max(0.0));
    }
    for (squares, _) in &compared.quantities {
        let errors = by_rule(squares).into_iter().map(|(_, square)| square.sqrt());
        rules.rules.iter_mut().zip(errors).for_each(|(rule, error)| rule.errors.push(error));
    }
    Ok(rules)
}

/// The chosen rules' conclusions against some decisions, row by row.
struct Comparison {
    /// 1 or 0, or with only quantities 1 less the squared error in variances.
    agreement: Vec<f64>,
    /// For each quantity, the squared errors and the variance.
    quantities: Vec<(Vec<f64>, f64)>,
}

impl Comparison {
    fn of(
        rules: &RuleSet,
        chosen: &[Option<usize>],
        decisions: &Decisions,
        data: &Dataset,
    ) -> Result<Self, Error> {
        if decisions.targets.len() != rules.targets.len() {
            return Err(Error::Invalid("the rules and the rows have different targets".into()));
        }
        let (measured, named): (Vec<_>, Vec<_>) =
            (0..rules.targets.len()).partition(|&at| rules.quantities.contains(&rules.targets[at]));
        let mut quantities = Vec::new();
        for index in measured {
            let numbers = decisions.numbers(index)?;
            let number = |row: usize| numbers[decisions.labels[row]];
            let constant = mean(data, number);
            let given: Vec<_> = rules
                .rules
                .iter()
                .map(|it| it.conclusion[index].parse().unwrap_or(constant))
                .collect();
            let square = |row: usize| {
                (number(row) - chosen[row].map_or(constant, |rule| given[rule])).powi(2)
            };
            let variance = mean(data, |row| (number(row) - constant).powi(2));
            quantities.push((Vec::from_iter((0..data.rows()).map(square)), variance));
        }
        let agreement = |row: usize| {
            let Some(rule) = chosen[row] else { return 0.0 };
            let (ours, theirs) = (&rules.rules[rule].conclusion, decisions.row(row));
            if !named.is_empty() {
                return f64::from(named.iter().all(|&index| ours[index] == theirs[index]));
            }
            let unexplained = quantities.iter().map(|(squares, variance)| match *variance > 0.0 {
                true => squares[row] / variance,
                false => f64::from(squares[row] > 0.0),
            });
            1.0 - unexplained.sum::<f64>() / quantities.len() as f64
        };
        Ok(Self { agreement: (0..data.rows()).map(agreement).collect(), quantities })
    }
}

fn mean(data: &Dataset, value: impl Fn(usize) -> f64) -> f64 {
    let add = |(sum, all), row| (sum + data.weight(row) * value(row), all + data.weight(row));
    let (sum, all) = (0..data.rows()).fold((0.0, 0.0), add);
    sum / all
}

/// For each of `count` groups, how many rows it has and the mean of their `values`.
fn tally(
    data: &Dataset,
    count: usize,
    group: impl Fn(usize) -> Option<usize>,
    values: &[f64],
) -> Vec<(usize, f64)> {
    let mut sums = vec![(0, 0.0, 0.0); count];
    for (row, value) in values.iter().enumerate() {
        if let Some((rows, sum, all)) = group(row).map(|group| &mut sums[group]) {
            (*rows, *sum, *all) =
                (*rows + 1, *sum + data.weight(row) * value, *all + data.weight(row));
        }
    }
    sums.into_iter()
        .map(|(rows, sum, all)| (rows, if rows > 0 { sum / all } else { 0.0 }))
        .collect()
}

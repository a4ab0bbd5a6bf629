//! Small networks that imitate a model of which only the decisions are known.

use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::evidence::Answers;
use super::mlp::{Mlp, Task};
use crate::{Column, Dataset, Metrics, Options, RuleSet, split};

/// With more rows than this, a surrogate knows no more than the rows themselves.
const MAX_ROWS: usize = 3000;
const MAX_INPUTS: usize = 256;
const MAX_CONCLUSIONS: usize = 64;
const FOLDS: usize = 4;
/// Rules that foresee this share of the decisions would only be blurred by a surrogate.
const AMPLE_FIDELITY: f64 = 0.99;

/// Networks whose outputs are averaged.
pub(super) struct Surrogate(Vec<Mlp>);

impl Surrogate {
    /// Networks trained on the rows, if in cross-validation they foresee the model's decisions
    /// better than the `rules` for the same rows do. They do where the model is smooth, and do not
    /// where it is made of boxes.
    pub(super) fn better_than(
        rules: impl Fn(&Dataset) -> RuleSet + Sync,
        data: &Dataset,
        options: &Options<'_>,
        random: &mut Pcg64Mcg,
    ) -> Option<Self> {
        let mut groups = suits(data).then(|| data.strata())?;
        if !data.decisions.has_quantity() && are_separate_boxes(&groups, &data.columns) {
            return None;
        }
        groups.iter_mut().for_each(|rows| rows.shuffle(random));
        let order = groups.concat();
        let mut folds = vec![0; data.rows()];
        order.iter().enumerate().for_each(|(place, &row)| folds[row] = place % FOLDS);
        let originals = split::originals(data);
        let trial = |fold: usize| {
            let part = |is_tested: bool| {
                let is_in_part = |&row: &usize| (folds[originals[row]] == fold) == is_tested;
                let rows: Vec<_> = order.iter().copied().filter(is_in_part).collect();
                (!rows.is_empty()).then(|| data.select(&rows))
            };
            let taught = part(false)?;
            let tested = part(true)?;
            let network = Self(vec![Mlp::train(&taught, options.seed ^ fold as u64, options.stop)]);
            let by_rules = Metrics::of(&rules(&taught), &tested).ok()?.fidelity;
            let in_rows = |fidelity: f64| fidelity * tested.rows() as f64;
            Some((in_rows(network.fidelity(&tested)), in_rows(by_rules), network))
        };
        let trials: Vec<_> = (0..FOLDS).into_par_iter().map(trial).collect::<Option<_>>()?;
        let by_networks: f64 = trials.iter().map(|trial| trial.0).sum();
        let by_rules: f64 = trials.iter().map(|trial| trial.1).sum();
        let is_needed = by_rules < AMPLE_FIDELITY * data.rows() as f64;
        let is_trusted = is_needed && by_networks > by_rules + 1e-6 && !(options.stop)();
        is_trusted.then(|| Self(trials.into_iter().flat_map(|(.., network)| network.0).collect()))
    }

    pub(super) fn guess(&self, columns: &[Column]) -> Answers {
        let mut sums = self.0[0].predict(columns);
        for network in &self.0[1..] {
            sums.iter_mut().zip(network.predict(columns)).for_each(|(sum, more)| *sum += more);
        }
        let (rows, count) = (sums.chunks(self.0[0].outputs()), self.0.len() as f64);
        if let Task::Regression(scales) = &self.0[0].task {
            let values = |(index, (mean, deviation)): (usize, &(f64, f64))| {
                rows.clone().map(|row| mean + deviation * f64::from(row[index]) / count).collect()
            };
            let values = scales.iter().enumerate().map(values).collect();
            return Answers { labels: vec![(0, 1.0); rows.len()], values };
        }
        let guess = |votes: &[f32]| {
            let label =
                (0..votes.len()).max_by(|&a, &b| votes[a].total_cmp(&votes[b])).unwrap_or(0);
            let others = (0..votes.len()).filter(|&other| other != label);
            let lead = votes[label] - others.map(|other| votes[other]).fold(0.0, f32::max);
            (label, f64::from(lead.max(0.0)) / count)
        };
        Answers { labels: rows.map(guess).collect(), values: Vec::new() }
    }

    /// As [`Metrics::fidelity`] is for rules.
    fn fidelity(&self, data: &Dataset) -> f64 {
        let Answers { labels, values } = self.guess(&data.columns);
        if values.is_empty() {
            let right =
                labels.iter().zip(&data.decisions.labels).filter(|(it, label)| it.0 == **label);
            return right.count() as f64 / data.rows() as f64;
        }
        let unexplained = |(index, guesses): (usize, &Vec<f64>)| {
            let target = data.decisions.column(index).values;
            let mean = target.iter().sum::<f64>() / target.len() as f64;
            let errors: f64 = target.iter().zip(guesses).map(|(a, b)| (a - b).powi(2)).sum();
            errors / target.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
        };
        1.0 - values.iter().enumerate().map(unexplained).sum::<f64>() / values.len() as f64
    }
}

/// Whether a small network can take in `data`. A history's rows repeat, so that cross-validation
/// would flatter it.
fn suits(data: &Dataset) -> bool {
    let inputs: usize = data.columns.iter().map(|column| column.categories.len().max(1)).sum();
    let has_outputs = match data.decisions.quantities().count() {
        0 => data.decisions.conclusions.len() <= MAX_CONCLUSIONS,
        count => count == data.decisions.targets.len(),
    };
    (5 * FOLDS..=MAX_ROWS).contains(&data.rows())
        && inputs <= MAX_INPUTS
        && has_outputs
        && data.weights.is_none()
}

/// Whether every two of the `groups` of rows lie apart along some column of numbers.
fn are_separate_boxes(groups: &[Vec<usize>], columns: &[Column]) -> bool {
    let numbers = columns.iter().filter(|column| !column.is_text());
    let ranges = |rows: &Vec<usize>| numbers.clone().map(|it| it.select(rows).range()).collect();
    let boxes: Vec<Vec<_>> = groups.iter().filter(|rows| !rows.is_empty()).map(ranges).collect();
    let is_apart =
        |a: &[(f64, f64)], b: &[(f64, f64)]| a.iter().zip(b).any(|(a, b)| a.1 < b.0 || b.1 < a.0);
    boxes.iter().enumerate().all(|(place, a)| boxes[..place].iter().all(|b| is_apart(a, b)))
}

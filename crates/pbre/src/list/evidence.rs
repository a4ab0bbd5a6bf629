//! The rows that a list is fitted to, real and made up, each with a weight.

use std::borrow::Cow;

use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use crate::row_set::RowSet;
use crate::{Column, Dataset, Decisions, Error};

/// The share of the weight that the real rows keep, however many are made up.
const LEAST_REAL_SHARE: f64 = 0.2;
/// A rare conclusion's rows are weighed up to this part of an equal share.
const LEAST_CONCLUSION_SHARE: f64 = 0.5;

/// Rows with their decisions. Weights are in real rows, so that a cost can be given in rows.
#[derive(Clone)]
pub(super) struct Evidence<'a> {
    /// Those of the real rows.
    pub(super) decisions: &'a Decisions,
    pub(super) columns: Cow<'a, [Column]>,
    /// Each row's conclusion; all 0 if a target is a quantity.
    pub(super) labels: Vec<usize>,
    /// If a target is a quantity, a column for each target.
    pub(super) targets: Vec<Column>,
    pub(super) weights: Vec<f64>,
    /// The mean weight of a real row.
    pub(super) row_weight: f64,
    /// For each conclusion, what its rows' weights were multiplied by, as it is rare.
    boosts: Vec<f64>,
    /// Whether some decisions are a surrogate's, whose boundaries no list can follow exactly.
    pub(super) has_guesses: bool,
    /// How many columns there were to choose from.
    pub(super) columns_offered: usize,
}

/// Decisions on made-up rows.
pub(super) struct Answers {
    /// Each row's conclusion with how sure it is, from 0 to 1.
    pub(super) labels: Vec<(usize, f64)>,
    /// If a target is a quantity, each target's values.
    pub(super) values: Vec<Vec<f64>>,
}

impl<'a> Evidence<'a> {
    pub(super) fn of(data: &'a Dataset) -> Self {
        let decisions = &data.decisions;
        let (labels, targets, conclusions) = if decisions.has_quantity() {
            let targets = (0..decisions.targets.len()).map(|index| decisions.column(index));
            (vec![0; data.rows()], targets.collect(), 1)
        } else {
            (decisions.labels.clone(), Vec::new(), decisions.conclusions.len())
        };
        let weights: Vec<_> = (0..data.rows()).map(|row| data.weight(row)).collect();
        let boosts = boosts(&labels, &weights, conclusions);
        Self {
            decisions,
            columns: Cow::Borrowed(&data.columns),
            row_weight: weights.iter().sum::<f64>() / data.rows() as f64,
            weights: labels.iter().zip(weights).map(|(&label, it)| it * boosts[label]).collect(),
            labels,
            targets,
            boosts,
            has_guesses: false,
            columns_offered: data.columns.len(),
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.labels.len()
    }

    /// How many labels there can be.
    pub(super) fn conclusions(&self) -> usize {
        self.boosts.len()
    }

    pub(super) fn conclusions_present(&self) -> usize {
        let mut present = vec![false; self.conclusions()];
        self.labels.iter().for_each(|&label| present[label] = true);
        present.into_iter().filter(|&is| is).count()
    }

    /// The mean boost behind a unit of weight: how many rows' worth a row that falls a condition's
    /// way by chance is.
    pub(super) fn mean_boost(&self) -> f64 {
        let boosted = self.labels.iter().zip(&self.weights).map(|(&it, w)| w * self.boosts[it]);
        boosted.sum::<f64>() / self.weights.iter().sum::<f64>()
    }

    /// Adds made-up rows with the model's decisions on them. A conclusion that no real row has is
    /// left out.
    pub(super) fn add_answers(
        &mut self,
        columns: &[Column],
        given: &Decisions,
    ) -> Result<(), Error> {
        let (asked, answered) = (columns[0].values.len(), given.labels.len());
        if asked != answered || given.targets.len() != self.decisions.targets.len() {
            return Err(Error::Model(format!("the model answered {answered} of {asked} rows")));
        }
        let mut answers = Answers { labels: vec![(0, 1.0); asked], values: Vec::new() };
        if self.targets.is_empty() {
            let known: FxHashMap<_, _> =
                self.decisions.conclusions.iter().map(Vec::as_slice).zip(0..).collect();
            let label = |row| known.get(given.row(row)).map_or((0, 0.0), |&label| (label, 1.0));
            answers.labels = (0..asked).map(label).collect();
        }
        for (index, target) in self.targets.iter().enumerate() {
            let mut values = Vec::with_capacity(asked);
            let numbers = (!target.is_text()).then(|| given.numbers(index)).transpose()?;
            for (row, (_, confidence)) in answers.labels.iter_mut().enumerate() {
                let code = || target.categories.binary_search(&given.row(row)[index]);
                values.push(match &numbers {
                    Some(numbers) => numbers[given.labels[row]],
                    None => code().inspect_err(|_| *confidence = 0.0).unwrap_or(0) as f64,
                });
            }
            answers.values.push(values);
        }
        self.add(columns, answers);
        Ok(())
    }

    /// Adds made-up rows with a surrogate's guesses.
    pub(super) fn add_guesses(&mut self, columns: &[Column], guesses: Answers) {
        self.has_guesses = true;
        self.add(columns, guesses);
    }

    fn add(&mut self, columns: &[Column], Answers { labels, values }: Answers) {
        let (real, made_up) = (self.rows() as f64, labels.len() as f64);
        let real_share = (real / (real + made_up)).max(LEAST_REAL_SHARE);
        let weight = (1.0 - real_share) * real / made_up * self.row_weight;
        self.weights.iter_mut().for_each(|weight| *weight *= real_share);
        self.weights.extend(labels.iter().map(|&(label, sure)| weight * sure * self.boosts[label]));
        self.labels.extend(labels.iter().map(|&(label, _)| label));
        for (column, more) in self.columns.to_mut().iter_mut().zip(columns) {
            column.values.extend(&more.values);
        }
        self.targets.iter_mut().zip(values).for_each(|(target, more)| target.values.extend(more));
    }

    pub(super) fn keep_columns(&mut self, kept: &[usize]) {
        self.columns = kept.iter().map(|&index| self.columns[index].clone()).collect();
    }

    /// About `most` of the rows, in which the rare conclusions keep theirs. Weights stay in
    /// proportion, and add up to less.
    pub(super) fn sample(&self, most: usize, random: &mut Pcg64Mcg) -> Cow<'_, Self> {
        if self.rows() <= most {
            return Cow::Borrowed(self);
        }
        let share = most as f64 / self.rows() as f64;
        let floor = most / (4 * self.conclusions());
        let mut groups = vec![Vec::new(); self.conclusions()];
        self.labels.iter().enumerate().for_each(|(row, &label)| groups[label].push(row));
        let (mut rows, mut weights) = (Vec::new(), Vec::new());
        for mut group in groups {
            let due = share * group.len() as f64;
            let (kept, _) = group.partial_shuffle(random, floor.max(due.ceil() as usize));
            weights.extend(kept.iter().map(|&row| self.weights[row] * due / kept.len() as f64));
            rows.extend_from_slice(kept);
        }
        Cow::Owned(Self {
            columns: self.columns.iter().map(|column| column.select(&rows)).collect(),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            targets: self.targets.iter().map(|target| target.select(&rows)).collect(),
            weights,
            boosts: self.boosts.clone(),
            ..*self
        })
    }

    pub(super) fn weigh(&self, rows: &RowSet) -> f64 {
        rows.iter().map(|row| self.weights[row]).sum()
    }
}

/// What each conclusion's weights are multiplied by, so that a rare one counts. It is never more
/// than the conclusion has rows, so that a stray row does not.
fn boosts(labels: &[usize], weights: &[f64], conclusions: usize) -> Vec<f64> {
    let mut tallies = vec![(0.0, 0.0); conclusions];
    for (&label, weight) in labels.iter().zip(weights) {
        tallies[label] = (tallies[label].0 + 1.0, tallies[label].1 + weight);
    }
    let present = tallies.iter().filter(|&&(rows, _)| rows > 0.0).count() as f64;
    let least = LEAST_CONCLUSION_SHARE * weights.iter().sum::<f64>() / present;
    tallies
        .into_iter()
        .map(|(rows, weight): (f64, f64)| (least / weight).min(rows).max(1.0))
        .collect()
}

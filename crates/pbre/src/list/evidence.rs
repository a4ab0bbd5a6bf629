//! The rows that a list is fitted to, real and made up, each with a weight.

use std::borrow::Cow;

use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::rows_of;
use super::stand_in::Guess;
use crate::row_set::RowSet;
use crate::{Column, Dataset, Decisions, Error};

/// The share of the weight that the real rows keep, however many are made up.
const LEAST_REAL_SHARE: f64 = 0.2;

/// Rows with their conclusions. Weights add up to the number of real rows, so that a cost can be
/// given in rows.
#[derive(Clone)]
pub(super) struct Evidence<'a> {
    pub(super) targets: &'a [String],
    pub(super) conclusions: &'a [Vec<String>],
    pub(super) columns: Cow<'a, [Column]>,
    pub(super) labels: Vec<usize>,
    pub(super) weights: Vec<f64>,
    /// Whether some conclusions are a stand-in's, whose boundaries no list can follow exactly.
    pub(super) has_guesses: bool,
}

/// What one rule can change: of the rows that reach it, those that it would put right, and those
/// that the rules after it get right and it would not.
pub(super) struct Stakes {
    pub(super) wins: RowSet,
    pub(super) losses: RowSet,
}

impl<'a> Evidence<'a> {
    pub(super) fn of(data: &'a Dataset) -> Self {
        Self {
            targets: &data.decisions.targets,
            conclusions: &data.decisions.conclusions,
            columns: Cow::Borrowed(&data.columns),
            labels: data.decisions.labels.clone(),
            weights: vec![1.0; data.rows()],
            has_guesses: false,
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.labels.len()
    }

    /// Adds made-up rows with the model's decisions on them. A conclusion that no real row has is
    /// left out.
    pub(super) fn add_answers(
        &mut self,
        columns: &[Column],
        answers: &Decisions,
    ) -> Result<(), Error> {
        let (asked, answered) = (rows_of(columns), answers.labels.len());
        if asked != answered {
            return Err(Error::Model(format!("the model answered {answered} of {asked} rows")));
        }
        let known: FxHashMap<_, _> = self.conclusions.iter().map(Vec::as_slice).zip(0..).collect();
        let answer = |row| match known.get(answers.row(row)) {
            Some(&label) => Guess { label, confidence: 1.0 },
            None => Guess { label: 0, confidence: 0.0 },
        };
        self.add(columns, &(0..asked).map(answer).collect::<Vec<_>>());
        Ok(())
    }

    /// Adds made-up rows with a stand-in's guesses.
    pub(super) fn add_guesses(&mut self, columns: &[Column], guesses: &[Guess]) {
        self.has_guesses = true;
        self.add(columns, guesses);
    }

    fn add(&mut self, columns: &[Column], guesses: &[Guess]) {
        let (real, made_up) = (self.rows() as f64, guesses.len() as f64);
        let real_share = (real / (real + made_up)).max(LEAST_REAL_SHARE);
        let weight = (1.0 - real_share) * real / made_up;
        self.weights.fill(real_share);
        self.weights.extend(guesses.iter().map(|guess| weight * guess.confidence));
        self.labels.extend(guesses.iter().map(|guess| guess.label));
        for (column, more) in self.columns.to_mut().iter_mut().zip(columns) {
            column.values.extend(&more.values);
        }
    }

    /// About `most` of the rows, in which the rare conclusions keep theirs. Weights stay in
    /// proportion, and add up to less.
    pub(super) fn sample(&self, most: usize, random: &mut Pcg64Mcg) -> Cow<'_, Self> {
        if self.rows() <= most {
            return Cow::Borrowed(self);
        }
        let share = most as f64 / self.rows() as f64;
        let floor = most / (4 * self.conclusions.len());
        let mut groups = vec![Vec::new(); self.conclusions.len()];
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
            weights,
            ..*self
        })
    }

    /// The rows of each conclusion.
    pub(super) fn classes(&self) -> Classes {
        let mut members = vec![RowSet::none(self.rows()); self.conclusions.len()];
        self.labels.iter().enumerate().for_each(|(row, &label)| members[label].insert(row));
        Classes { members, rows: self.rows() }
    }

    pub(super) fn weigh(&self, rows: &RowSet) -> f64 {
        rows.iter().map(|row| self.weights[row]).sum()
    }
}

/// The rows of each conclusion. A rule is given here as the rows that it matches and its label.
pub(super) struct Classes {
    members: Vec<RowSet>,
    rows: usize,
}

impl Classes {
    /// The rows that a list gets right.
    pub(super) fn right<'r>(
        &self,
        list: impl DoubleEndedIterator<Item = (&'r RowSet, usize)>,
    ) -> RowSet {
        list.rfold(RowSet::none(self.rows), |right, (cover, label)| {
            right.without(cover).or(&cover.clone().and(&self.members[label]))
        })
    }

    /// The stakes of a rule that concludes `label`, between the rules `before` and `after`.
    pub(super) fn stakes<'r>(
        &self,
        before: impl Iterator<Item = (&'r RowSet, usize)>,
        label: usize,
        after: impl DoubleEndedIterator<Item = (&'r RowSet, usize)>,
    ) -> Stakes {
        let reaching = before.fold(RowSet::all(self.rows), |rest, (cover, _)| rest.without(cover));
        let right_anyway = self.right(after);
        Stakes {
            wins: reaching.clone().and(&self.members[label]).without(&right_anyway),
            losses: reaching.without(&self.members[label]).and(&right_anyway),
        }
    }
}

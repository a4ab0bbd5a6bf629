//! What a model decided in each row.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::column::position;
use crate::{Column, Error};

/// What a model decided in each row: a value for each of one or more targets.
#[derive(Clone, Debug)]
pub struct Decisions {
    pub(crate) targets: Vec<String>,
    /// What each target's values are.
    pub(crate) scales: Vec<Scale>,
    /// The combinations of values that occur, sorted.
    pub(crate) conclusions: Arc<[Vec<String>]>,
    /// Each row's place in `conclusions`.
    pub(crate) labels: Vec<usize>,
}

/// What a target's values are. Numbers are given for each conclusion.
#[derive(Clone, Debug)]
pub(crate) enum Scale {
    /// A rule gives one exactly, or is wrong.
    Names,
    /// Numbers that may stand for names, as a lamp's levels or a class's index do.
    Numbers(Arc<[f64]>),
    /// Measurements, which a rule comes near to.
    Quantity(Arc<[f64]>),
}

impl Decisions {
    /// The decisions in `targets`. Rules give a text column's values exactly, and come near to those
    /// of a column of numbers, which is a quantity.
    ///
    /// # Errors
    /// If a value is missing, or the columns differ in length.
    pub fn new(targets: &[Column]) -> Result<Self, Error> {
        let rows = targets.first().map_or(0, |target| target.values.len());
        let mut decisions = Self {
            targets: Vec::new(),
            scales: Vec::new(),
            conclusions: [Vec::new()].into(),
            labels: vec![0; rows],
        };
        for target in targets {
            if target.values.len() != rows || target.present().count() != rows {
                let name = target.name();
                return Err(Error::Invalid(format!(
                    "the target {name:?} needs a value in every row"
                )));
            } else if target.is_text() {
                decisions.add(target);
            } else {
                let texts: Vec<_> = target.values.iter().map(f64::to_string).collect();
                decisions.add(&Column::text(target.name(), texts.iter().map(String::as_str)));
            }
        }
        for (index, target) in targets.iter().enumerate().filter(|(_, it)| !it.is_text()) {
            decisions.scales[index] = Scale::Quantity(decisions.by_conclusion(&target.values));
        }
        Ok(decisions)
    }

    /// Says that the texts of `target` are numbers. [`extract`](crate::extract) then finds out
    /// whether they are a quantity, or a few levels or the indices of classes.
    ///
    /// # Errors
    /// If there is no such target, or one of its texts is no number.
    pub fn with_numbers(mut self, target: &str) -> Result<Self, Error> {
        let index = position(self.targets.iter().map(String::as_str), target)?;
        self.scales[index] = Scale::Numbers(self.numbers(index)?);
        Ok(self)
    }

    /// One decision for each actuator from a Q-network's outputs: its state of the highest value.
    /// `q_values` has a row after another, each with the actuators' states in order.
    ///
    /// ```
    /// use autex_pbre::Decisions;
    ///
    /// let actuator = |name: &str, states: [&str; 2]| (name.into(), states.map(String::from).into());
    /// let actuators = [actuator("lamp", ["off", "on"]), actuator("curtain", ["closed", "open"])];
    /// let decisions = Decisions::from_q_values(&actuators, &[0.1, 0.7, 3.0, -1.0])?;
    /// assert_eq!(decisions.row(0), ["on", "closed"]);
    /// # Ok::<(), autex_pbre::Error>(())
    /// ```
    pub fn from_q_values(
        actuators: &[(String, Vec<String>)],
        q_values: &[f32],
    ) -> Result<Self, Error> {
        let width: usize = actuators.iter().map(|(_, states)| states.len()).sum();
        if width == 0 || !q_values.len().is_multiple_of(width) {
            let count = q_values.len();
            return Err(Error::Model(format!("{count} outputs are not rows of {width} states")));
        }
        if let Some(at) = q_values.iter().position(|q| q.is_nan()) {
            return Err(Error::Model(format!("the output for row {} is NaN", at / width + 1)));
        }
        let mut start = 0;
        let targets = actuators.iter().map(|(name, states)| {
            let chosen = q_values.chunks(width).map(|row| {
                let rated = row[start..].iter().zip(states);
                let best = rated.reduce(|best, next| if next.0 > best.0 { next } else { best });
                best.map_or("", |(_, state)| state.as_str())
            });
            let column = Column::text(name, chosen);
            start += states.len();
            column
        });
        Self::new(&targets.collect::<Vec<_>>())
    }

    /// The value of each target in `row`.
    pub fn row(&self, row: usize) -> &[String] {
        &self.conclusions[self.labels[row]]
    }

    /// The target at `index`, as numbers if it is a quantity and else as text.
    pub(crate) fn column(&self, index: usize) -> Column {
        let name = &self.targets[index];
        if let Scale::Quantity(numbers) = &self.scales[index] {
            return Column::numbers(name, self.labels.iter().map(|&label| numbers[label]));
        }
        Column::text(name, self.conclusions.iter().map(|it| &*it[index])).select(&self.labels)
    }

    /// The number of the target at `index` in each conclusion.
    pub(crate) fn numbers(&self, index: usize) -> Result<Arc<[f64]>, Error> {
        if let Scale::Numbers(numbers) | Scale::Quantity(numbers) = &self.scales[index] {
            return Ok(Arc::clone(numbers));
        }
        let number = |conclusion: &Vec<String>| {
            let (text, target) = (&conclusion[index], &self.targets[index]);
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| Error::Invalid(format!("{target:?} is {text:?}, not a number")))
        };
        self.conclusions.iter().map(number).collect()
    }

    /// The targets that are quantities, by their places.
    pub(crate) fn quantities(&self) -> impl Iterator<Item = usize> {
        (0..self.scales.len()).filter(|&index| matches!(self.scales[index], Scale::Quantity(_)))
    }

    pub(crate) fn has_quantity(&self) -> bool {
        self.quantities().next().is_some()
    }

    /// From a number for each row to one for each conclusion.
    pub(crate) fn by_conclusion(&self, by_row: &[f64]) -> Arc<[f64]> {
        let mut numbers = vec![0.0; self.conclusions.len()];
        self.labels.iter().zip(by_row).for_each(|(&label, &number)| numbers[label] = number);
        numbers.into()
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            targets: self.targets.clone(),
            scales: self.scales.clone(),
            conclusions: Arc::clone(&self.conclusions),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
        }
    }

    fn add(&mut self, target: &Column) {
        let pair = |(&label, &code): (&usize, &f64)| (label, code as usize);
        let pairs: Vec<_> = self.labels.iter().zip(&target.values).map(pair).collect();
        let mut distinct = Vec::from_iter(FxHashSet::from_iter(pairs.iter().copied()));
        distinct.sort_unstable();
        let places: FxHashMap<_, _> = distinct.iter().zip(0..).collect();
        self.labels = pairs.iter().map(|pair| places[pair]).collect();
        let extend = |&(label, code): &(usize, usize)| {
            [&self.conclusions[label][..], &target.categories[code..=code]].concat()
        };
        self.conclusions = distinct.iter().map(extend).collect();
        self.targets.push(target.name().to_owned());
        self.scales.push(Scale::Names);
    }
}

//! Rows of inputs with the model's decision on each.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Column, Decisions, Error, Memory};

/// What rules are made from: a model's inputs, and its decision in each row.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) columns: Arc<[Column]>,
    pub(crate) decisions: Decisions,
    pub(crate) truth: Option<Decisions>,
    pub(crate) is_chronological: bool,
    /// The column of timestamps by which the rows were sorted.
    pub(crate) clock: Option<String>,
    /// How rules go on from their own conclusions, if some columns have the previous decision.
    pub(crate) memory: Option<Memory>,
    /// What each row counts for, unless all count as 1. A history's rows count by how long they
    /// held, and together as many as it has events.
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) timeline: Option<Arc<Timeline>>,
}

/// When the columns of a history changed, which tells a cause from an effect.
#[derive(Debug)]
pub(crate) struct Timeline {
    /// For each row, the event that it follows.
    pub(crate) events: Vec<usize>,
    /// For each column and target, the events in which it changed, each with the millisecond.
    pub(crate) changes: FxHashMap<String, Vec<(usize, i64)>>,
}

impl Dataset {
    /// Fails unless there is a row and a column, all columns are as long as `decisions`, and no
    /// two have one name.
    pub fn new(columns: Vec<Column>, decisions: Decisions) -> Result<Self, Error> {
        let rows = decisions.labels.len();
        let mut names = FxHashSet::default();
        let problem = if rows == 0 {
            "no row has a decision".to_owned()
        } else if columns.is_empty() {
            "no column is left to make conditions from".to_owned()
        } else if let Some(odd) = columns.iter().find(|column| column.values.len() != rows) {
            format!(
                "{:?} has {} rows, but there are {rows} decisions",
                odd.name(),
                odd.values.len()
            )
        } else if let Some(twin) = columns.iter().find(|column| !names.insert(column.name())) {
            format!("two columns are named {:?}; rename one", twin.name())
        } else {
            return Ok(Self {
                columns: columns.into(),
                decisions,
                truth: None,
                is_chronological: false,
                clock: None,
                memory: None,
                weights: None,
                timeline: None,
            });
        };
        Err(Error::Invalid(problem))
    }

    /// Adds what the right decisions were, so that accuracy is measured beside fidelity.
    pub fn with_truth(self, truth: Decisions) -> Result<Self, Error> {
        if (truth.labels.len(), truth.targets.len()) != (self.rows(), self.decisions.targets.len())
        {
            return Err(Error::Invalid("the truth needs a value for each target and row".into()));
        }
        Ok(Self { truth: Some(truth), ..self })
    }

    /// Says that the rows are in order of time, so that the latest are the ones held out.
    #[must_use]
    pub fn chronological(self) -> Self {
        Self { is_chronological: true, ..self }
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.decisions.labels.len()
    }

    /// The model's inputs.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The model's decisions.
    pub fn decisions(&self) -> &Decisions {
        &self.decisions
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            columns: self.columns.iter().map(|column| column.select(rows)).collect(),
            decisions: self.decisions.select(rows),
            truth: self.truth.as_ref().map(|truth| truth.select(rows)),
            is_chronological: false,
            clock: self.clock.clone(),
            memory: self.memory.clone(),
            weights: self.weights.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect()),
            timeline: None,
        }
    }

    /// The rows in groups of like decisions: by conclusion, or by bands of a quantity.
    pub(crate) fn strata(&self) -> Vec<Vec<usize>> {
        const BANDS: usize = 4;
        if let Some(index) = self.decisions.quantities().next() {
            let (values, mut rows) =
                (self.decisions.column(index).values, Vec::from_iter(0..self.rows()));
            rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            return rows.chunks(self.rows().div_ceil(BANDS)).map(Vec::from).collect();
        }
        let mut groups = vec![Vec::new(); self.decisions.conclusions.len()];
        self.decisions.labels.iter().enumerate().for_each(|(row, &label)| groups[label].push(row));
        groups
    }
}

//! Rows of inputs with the model's decision on each.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Column, Error};

/// More conclusions than this are measurements, which no readable rules can give.
pub(crate) const MAX_CONCLUSIONS: usize = 1000;

/// What a model decided in each row: a value for each of one or more targets.
#[derive(Clone, Debug)]
pub struct Decisions {
    pub(crate) targets: Vec<String>,
    /// The combinations of values that occur, sorted.
    pub(crate) conclusions: Vec<Vec<String>>,
    /// Each row's place in `conclusions`.
    pub(crate) labels: Vec<usize>,
}

impl Decisions {
    /// The decisions in `targets`, which are text columns with no value missing.
    pub fn new(targets: &[Column]) -> Result<Self, Error> {
        let rows = targets.first().map_or(0, |target| target.values.len());
        let mut decisions =
            Self { targets: Vec::new(), conclusions: vec![Vec::new()], labels: vec![0; rows] };
        for target in targets {
            if !target.is_text() || target.values.len() != rows || target.present().count() != rows
            {
                let name = target.name();
                return Err(Error::Invalid(format!("the target {name:?} needs text in every row")));
            }
            decisions.add(target)?;
        }
        Ok(decisions)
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

    fn add(&mut self, target: &Column) -> Result<(), Error> {
        let pair = |(&label, &code): (&usize, &f64)| (label, code as usize);
        let pairs: Vec<_> = self.labels.iter().zip(&target.values).map(pair).collect();
        let mut distinct = Vec::from_iter(FxHashSet::from_iter(pairs.iter().copied()));
        if distinct.len() > MAX_CONCLUSIONS {
            return Err(Error::Invalid(format!(
                "the target {:?} makes {} different conclusions, and the limit is \
                 {MAX_CONCLUSIONS}; round it to a few levels",
                target.name(),
                distinct.len()
            )));
        }
        distinct.sort_unstable();
        let places: FxHashMap<_, _> = distinct.iter().zip(0..).collect();
        self.labels = pairs.iter().map(|pair| places[pair]).collect();
        let extend = |&(label, code): &(usize, usize)| {
            [&self.conclusions[label][..], &target.categories[code..=code]].concat()
        };
        self.conclusions = distinct.iter().map(extend).collect();
        self.targets.push(target.name().to_owned());
        Ok(())
    }

    fn select(&self, rows: &[usize]) -> Self {
        Self {
            targets: self.targets.clone(),
            conclusions: self.conclusions.clone(),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
        }
    }
}

/// What rules are made from: a model's inputs, and its decision in each row.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) columns: Vec<Column>,
    pub(crate) decisions: Decisions,
    pub(crate) truth: Option<Decisions>,
    pub(crate) is_chronological: bool,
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
            return Ok(Self { columns, decisions, truth: None, is_chronological: false });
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

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            columns: self.columns.iter().map(|column| column.select(rows)).collect(),
            decisions: self.decisions.select(rows),
            truth: self.truth.as_ref().map(|truth| truth.select(rows)),
            is_chronological: false,
        }
    }

    /// The rows of each conclusion.
    pub(crate) fn rows_by_conclusion(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.decisions.conclusions.len()];
        self.decisions.labels.iter().enumerate().for_each(|(row, &label)| groups[label].push(row));
        groups
    }
}

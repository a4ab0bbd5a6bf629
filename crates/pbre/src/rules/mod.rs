//! Rules, and how they decide.

mod json;
mod memory;
mod text;
mod unseen;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub(crate) use memory::previous;
pub use memory::{Memory, Transition};
pub(crate) use text::{approximately, percent};
pub use unseen::Unseen;

use crate::column::position;
use crate::row_set::RowSet;
use crate::{Column, Decisions, Error, Feature, Table, paper};

/// What a [`Condition`] asks of a value. A missing value passes no test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Test {
    /// The number is this or more.
    AtLeast(f64),
    /// The number is less than this.
    Below(f64),
    /// The number is this or less.
    AtMost(f64),
    /// The number is less than the first, or is the second or more. `[6, 22]` is the night.
    Outside([f64; 2]),
    /// The text is one of these.
    OneOf(Vec<String>),
}

impl Test {
    pub(crate) fn bounds(&self) -> &[f64] {
        match self {
            Self::AtLeast(it) | Self::Below(it) | Self::AtMost(it) => std::slice::from_ref(it),
            Self::Outside(bounds) => bounds,
            Self::OneOf(_) => &[],
        }
    }

    /// The rows of `column` that pass.
    pub(crate) fn rows(&self, column: &Column) -> RowSet {
        match *self {
            Self::AtLeast(bound) => RowSet::passing(&column.values, |value| value >= bound),
            Self::Below(bound) => RowSet::passing(&column.values, |value| value < bound),
            Self::AtMost(bound) => RowSet::passing(&column.values, |value| value <= bound),
            Self::Outside([low, high]) => {
                RowSet::passing(&column.values, |value| value < low || value >= high)
            }
            Self::OneOf(ref names) => {
                let named: Vec<_> = column.categories.iter().map(|c| names.contains(c)).collect();
                RowSet::passing(&column.values, |code| !code.is_nan() && named[code as usize])
            }
        }
    }
}

/// A test on one feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "json::StoredCondition")]
#[non_exhaustive]
pub struct Condition {
    /// The feature's name.
    pub feature: String,
    /// What is asked of its value.
    #[serde(flatten)]
    pub test: Test,
}

/// If all the conditions hold, then the conclusion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// With no conditions, the rule is the final "otherwise".
    #[serde(rename = "if")]
    pub conditions: Vec<Condition>,
    /// A value for each target.
    #[serde(rename = "then")]
    pub conclusion: Vec<String>,
    /// How many of the rows that the rule was made from it decides.
    #[serde(default)]
    pub support: usize,
    /// The share of those on which the model agrees.
    #[serde(default)]
    pub precision: f64,
    /// Its root mean squared error on those rows, in each target that is a quantity.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<f64>,
}

impl Rule {
    pub(crate) fn new(conditions: Vec<Condition>, conclusion: Vec<String>) -> Self {
        Self { conditions, conclusion, support: 0, precision: 0.0, errors: Vec::new() }
    }
}

/// Rules that stand in for a model. The first that matches decides, except in the paper's rules,
/// which bring their own way of choosing. It prints as text.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleSet {
    pub(crate) targets: Vec<String>,
    pub(crate) quantities: Vec<String>,
    pub(crate) features: Vec<Feature>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) inference: Option<paper::Inference>,
    pub(crate) memory: Option<Memory>,
}

impl RuleSet {
    /// The set of `rules`, whose conditions speak of some of `columns`.
    pub(crate) fn new(decisions: &Decisions, columns: &[Column], rules: Vec<Rule>) -> Self {
        let conditions = || rules.iter().flat_map(|rule| &rule.conditions);
        let used = columns.iter().filter(|column| conditions().any(|c| c.feature == column.name()));
        let features = used.map(|column| column.feature.clone()).collect();
        let targets = decisions.targets.clone();
        let quantities = decisions.quantities().map(|index| targets[index].clone()).collect();
        Self { targets, quantities, features, rules, inference: None, memory: None }
    }

    /// The same rules with a `memory`, if they read a previous value.
    pub(crate) fn remembering(self, memory: Option<Memory>) -> Self {
        let is_read = self.targets.iter().any(|target| self.feature(&previous(target)).is_some());
        Self { memory: memory.filter(|_| is_read), ..self }
    }

    /// The names of the things decided.
    pub fn targets(&self) -> &[String] {
        &self.targets
    }

    /// The targets that are quantities, which the rules come near to and do not give exactly.
    pub fn quantities(&self) -> &[String] {
        &self.quantities
    }

    /// What the conditions speak of.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    pub(crate) fn feature(&self, name: &str) -> Option<&Feature> {
        self.features.iter().find(|feature| feature.name == name)
    }

    /// What the rules ask of `feature`.
    pub(crate) fn tests<'a>(&'a self, feature: &'a Feature) -> impl Iterator<Item = &'a Test> {
        let conditions = self.rules.iter().flat_map(|rule| &rule.conditions);
        conditions.filter(|it| it.feature == feature.name).map(|condition| &condition.test)
    }

    /// The rules, in order.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The conclusion for each row of `table`, or `None` where no rule applies or the row is
    /// [unseen](Self::unseen). Columns are found by name, and read as the rules need them.
    pub fn apply(&self, table: &Table) -> Result<Vec<Option<&[String]>>, Error> {
        let columns = self.columns(table)?;
        let Some(memory) = &self.memory else {
            return Ok(self.conclusions(self.choose(&columns, table.rows())?));
        };
        let order = table.order(memory.clock.as_deref())?.into_iter();
        Ok(self.conclusions(self.choose_in_turn(memory, &columns, order, table.rows())?))
    }

    /// The column of `table` for each of the [`features`](Self::features). A previous value is in no
    /// table, and has its start in every row.
    pub fn columns(&self, table: &Table) -> Result<Vec<Column>, Error> {
        let column = |feature: &Feature| match self.remembered(&feature.name).zip(self.memory()) {
            Some((at, memory)) => {
                let start = std::iter::repeat_n(memory.start[at].as_str(), table.rows());
                Ok(Column::text(&feature.name, start))
            }
            None => table.feature(feature, &self.targets),
        };
        self.features.iter().map(column).collect()
    }

    /// Whether the first rule that matches decides, as it does in all but the paper's rules.
    pub fn is_ordered(&self) -> bool {
        self.inference.is_none()
    }

    /// The conclusion for each row of `columns`, or `None` where no rule applies. Rules with a
    /// [`memory`](Self::memory) take the rows in their order.
    pub fn decide(&self, columns: &[Column]) -> Result<Vec<Option<&[String]>>, Error> {
        let rows = columns.first().map_or(0, |column| column.values.len());
        Ok(self.conclusions(self.choose(columns, rows)?))
    }

    fn conclusions(&self, chosen: Vec<Option<usize>>) -> Vec<Option<&[String]>> {
        chosen.into_iter().map(|rule| Some(&self.rules[rule?].conclusion[..])).collect()
    }

    /// Among `columns`, that of each feature, with its texts spelled as the rules have them.
    fn read<'a>(&self, columns: &'a [Column]) -> Result<Vec<Cow<'a, Column>>, Error> {
        let column = |feature: &Feature| {
            let place = Column::position(columns.iter(), &feature.name)?;
            Ok(self.respelled(feature, &columns[place]))
        };
        self.features.iter().map(column).collect()
    }

    /// The rule that decides each row.
    pub(crate) fn choose(
        &self,
        columns: &[Column],
        rows: usize,
    ) -> Result<Vec<Option<usize>>, Error> {
        match &self.memory {
            Some(memory) => self.choose_in_turn(memory, columns, 0..rows, rows),
            None => self.choose_alone(columns, rows),
        }
    }

    /// The rule that decides each row, by that row alone.
    fn choose_alone(&self, columns: &[Column], rows: usize) -> Result<Vec<Option<usize>>, Error> {
        let columns = self.read(columns)?;
        let place = |name: &str| position(self.features.iter().map(|it| &*it.name), name);
        let named = |name: &str| place(name).map(|at| &*columns[at]);
        let mut familiar = RowSet::all(rows);
        for (feature, column) in self.features.iter().zip(&columns) {
            if column.is_text() != feature.kind.is_text() || column.values.len() != rows {
                let kind = if feature.kind.is_text() { "text" } else { "numbers" };
                let name = &feature.name;
                return Err(Error::Invalid(format!("{name:?} should have {rows} rows of {kind}")));
            }
            familiar = familiar.without(&self.unseen_rows(feature, column));
        }
        let matching = |rule: &Rule| {
            rule.conditions.iter().try_fold(familiar.clone(), |passed, condition| {
                Ok(passed.and(&condition.test.rows(named(&condition.feature)?)))
            })
        };
        let matches: Vec<_> = self.rules.iter().map(matching).collect::<Result<_, Error>>()?;
        let Some(inference) = &self.inference else {
            let mut chosen = vec![None; rows];
            for (rule, rows) in matches.iter().enumerate().rev() {
                rows.iter().for_each(|row| chosen[row] = Some(rule));
            }
            return Ok(chosen);
        };
        let weighed: Result<Vec<_>, _> = inference.features.iter().map(|f| named(f)).collect();
        Ok(inference.choose(&matches, &weighed?, rows))
    }
}

//! A saved network as the model behind a table.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use autex_checkpoints::{Checkpoint, Conventions, RowModel};
use autex_pbre::{Column, Dataset, Decisions, Error, Kind, Model, Warning};

use super::encoding::{Encoding, Scaling};
use super::plausibility;
use crate::files::FileError;

/// The share of rows on which a network must repeat the decisions in a table to be their source.
const MIN_AGREEMENT: f64 = 0.98;

/// What a checkpoint cannot say about its inputs and outputs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NetworkOptions {
    /// How numbers are scaled.
    pub scaling: Scaling,
    /// For a text column, its categories in the order of its one-hot inputs. By default they are
    /// those in the table, in alphabetical order, which a column of decisions must then confirm.
    pub categories: Vec<(String, Vec<String>)>,
    /// Each target with its states, in the order of the outputs. By default there is one target,
    /// `decision`, whose states are the numbers of the outputs.
    pub actuators: Vec<(String, Vec<String>)>,
    /// If the outputs are quantities and no scores, a name for each.
    pub quantities: Vec<String>,
    /// Above this, a single output means the second state. By default 0.5 if the output is from 0
    /// to 1 in every row, and else 0.
    pub threshold: Option<f64>,
    /// Whether a recurrent network starts anew in each row. By default it carries its state on.
    pub independent_rows: bool,
    /// Answers to what the file leaves open, such as `("activation", "tanh")`.
    pub conventions: Vec<(String, String)>,
}

/// An MLP, a recurrent Q-network or an ONNX graph over the rows of a table.
pub struct Network {
    model: Mutex<RowModel>,
    inputs: usize,
    outputs: usize,
    carries_state: bool,
    options: NetworkOptions,
    assumed: Vec<Warning>,
}

impl Network {
    /// Reads a checkpoint, without running any code from it.
    pub fn open(path: &Path, mut options: NetworkOptions) -> Result<Self, FileError> {
        let mut conventions = Conventions::from_iter(options.conventions.iter().cloned());
        let model = Checkpoint::open(path).and_then(|checkpoint| checkpoint.rows(&mut conventions));
        let model = model.map_err(|error| FileError::new(path, error))?;
        if let Some(name) = conventions.unused().find(|&name| name != "activation") {
            return Err(FileError::new(path, format!("{name} is not open in this file")));
        }
        if options.actuators.is_empty() && model.classes().len() == model.outputs().max(2) {
            options.actuators.push(("decision".into(), model.classes().to_vec()));
        }
        let assumed = conventions.assumed().map(|open| Warning::Assumed {
            what: format!("that {} is {}", open.name, open.value),
            flag: format!("`assume={}={}`", open.name, open.alternatives.join("|")),
        });
        Ok(Self {
            inputs: model.inputs(),
            outputs: model.outputs(),
            carries_state: model.is_recurrent() && !options.independent_rows,
            assumed: assumed.collect(),
            model: Mutex::new(model),
            options,
        })
    }

    /// Whether a row's decision depends on the rows before it, so that none can be made up.
    pub(super) fn carries_state(&self) -> bool {
        self.carries_state
    }

    /// What was taken for granted about the network, which decided as `data` has it. Fails where
    /// that is too much.
    pub(super) fn assumptions(
        &self,
        data: &Dataset,
        decide: &Model<'_>,
    ) -> Result<Vec<Warning>, Error> {
        let scaling = plausibility::check(&self.options, data.columns(), decide, data.decisions())?;
        Ok(self.assumed.iter().cloned().chain(scaling).collect())
    }

    /// The network as a model of rows like those of `columns`.
    pub(super) fn over(&self, columns: &[Column]) -> Result<Controller<'_>, Error> {
        let NetworkOptions { scaling, categories, actuators, threshold, .. } = &self.options;
        let encoding = Encoding::new(columns, scaling, categories)?;
        self.check_inputs(columns, &encoding)?;
        let states = self.outputs.max(2);
        let actuators = match actuators.iter().map(|(_, states)| states.len()).sum() {
            0 => vec![("decision".into(), (0..states).map(|state| state.to_string()).collect())],
            named if named == states => actuators.clone(),
            named => {
                return Err(Error::Invalid(format!(
                    "the network chooses among {states} states, but {named} are named"
                )));
            }
        };
        let threshold = match threshold {
            None if self.outputs == 1 => {
                let outputs = self.run(&encoding.encode(columns)?)?;
                if crate::model::are_probabilities(&outputs, 1) { 0.5 } else { 0.0 }
            }
            given => given.unwrap_or(0.0) as f32,
        };
        Ok(Controller { network: self, encoding, actuators, threshold })
    }

    fn check_inputs(&self, columns: &[Column], encoding: &Encoding) -> Result<(), Error> {
        let given: usize = encoding.widths().sum();
        if given == self.inputs {
            return Ok(());
        }
        let read = columns.iter().zip(encoding.widths()).filter(|&(_, width)| width > 0);
        let names = read.map(|(column, width)| match column.kind() {
            Kind::Text => format!("{} ({width}, one-hot)", column.name()),
            _ => column.name().to_owned(),
        });
        Err(Error::Invalid(format!(
            "the network reads {} values, but the table gives {given}: {}; leave columns out with \
             `ignore`, or list a text column's values with `categories`",
            self.inputs,
            names.collect::<Vec<_>>().join(", ")
        )))
    }

    fn run(&self, inputs: &[f32]) -> Result<Vec<f32>, Error> {
        let mut model = self.model.lock().unwrap_or_else(PoisonError::into_inner);
        let outputs =
            if self.carries_state { model.run_sequence(inputs) } else { model.run(inputs) };
        outputs.map_err(|error| Error::Model(error.to_string()))
    }
}

/// A network that takes a table's units and gives named decisions.
pub(super) struct Controller<'a> {
    network: &'a Network,
    encoding: Encoding,
    actuators: Vec<(String, Vec<String>)>,
    threshold: f32,
}

impl Controller<'_> {
    pub(super) fn decide(&self, columns: &[Column]) -> Result<Decisions, Error> {
        let mut outputs = self.network.run(&self.encoding.encode(columns)?)?;
        if !self.network.options.quantities.is_empty() {
            return self.quantities(&outputs);
        } else if self.network.outputs == 1 {
            outputs = outputs.into_iter().flat_map(|output| [self.threshold, output]).collect();
        }
        Decisions::from_q_values(&self.actuators, &outputs)
    }

    fn quantities(&self, outputs: &[f32]) -> Result<Decisions, Error> {
        let (names, width) = (&self.network.options.quantities, self.network.outputs);
        if names.len() != width {
            let named = names.len();
            return Err(Error::Invalid(format!(
                "the network has {width} outputs, but {named} are named"
            )));
        }
        let column = |(name, first): (&String, usize)| {
            Column::numbers(name, outputs.iter().skip(first).step_by(width).map(|&it| it.into()))
        };
        Decisions::new(&Vec::from_iter(names.iter().zip(0..).map(column)))
    }

    /// Checks that the decisions in `data` are this network's. Outputs that have no names take
    /// those that the table has for them.
    pub(super) fn match_with(&mut self, data: &Dataset) -> Result<(), Error> {
        let logged = data.decisions();
        if !self.network.options.quantities.is_empty() {
            return match_quantities(&self.decide(data.columns())?, data);
        } else if self.network.options.actuators.is_empty() {
            let numbered = self.decide(data.columns())?;
            for state in &mut self.actuators[0].1 {
                let rows = (0..data.rows()).filter(|&row| numbered.row(row)[0] == *state);
                let mut names: Vec<_> = rows.map(|row| &logged.row(row)[0]).collect();
                names.sort_unstable();
                // A name that most rows have is in the middle.
                names.get(names.len() / 2).into_iter().for_each(|name| state.clone_from(name));
            }
        }
        let decided = self.decide(data.columns())?;
        let agreeing = (0..data.rows()).filter(|&row| decided.row(row) == logged.row(row)).count();
        let agreement = agreeing as f64 / data.rows() as f64;
        if agreement < MIN_AGREEMENT {
            return Err(Error::Invalid(format!(
                "the network decides as `target` says in only {:.1}% of rows; check `scale`, \
                 `activation`, `categories`, `actuator` and `quantity`, or pass that column to \
                 `ignore`",
                100.0 * agreement
            )));
        }
        Ok(())
    }
}

/// Checks that the `computed` quantities explain nearly all the variance of those in `data`.
fn match_quantities(computed: &Decisions, data: &Dataset) -> Result<(), Error> {
    for index in 0..data.decisions().row(0).len() {
        let numbers = |decisions: &Decisions| -> Vec<f64> {
            let number = |row| decisions.row(row).get(index)?.parse().ok();
            (0..data.rows()).map(|row| number(row).unwrap_or(f64::NAN)).collect()
        };
        let (ours, theirs) = (numbers(computed), numbers(data.decisions()));
        let mean = theirs.iter().sum::<f64>() / theirs.len() as f64;
        let errors: f64 = ours.iter().zip(&theirs).map(|(a, b)| (a - b).powi(2)).sum();
        let spread: f64 = theirs.iter().map(|value| (value - mean).powi(2)).sum();
        if errors.is_nan() || errors > (1.0 - MIN_AGREEMENT) * spread {
            return Err(Error::Invalid(
                "the network's outputs are not the numbers of `target`; check `scale`, `activation` \
                 and `categories`, or pass that column to `ignore`"
                    .into(),
            ));
        }
    }
    Ok(())
}

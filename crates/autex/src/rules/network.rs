//! A saved network as the model behind a table.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use autex_neural::checkpoint::{Checkpoint, Conventions, RowModel};
use autex_pbre::{Column, Dataset, Decisions, Error, Kind, Warning};

use super::encoding::{Encoding, Scaling};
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
    /// those in the table, in alphabetical order.
    pub categories: Vec<(String, Vec<String>)>,
    /// Each target with its states, in the order of the outputs. By default there is one target,
    /// `decision`, whose states are the numbers of the outputs.
    pub actuators: Vec<(String, Vec<String>)>,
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
            flag: format!("--assume {}={}", open.name, open.alternatives.join("|")),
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

    /// What was taken for granted about the network and these inputs.
    pub(super) fn assumptions(&self, columns: &[Column]) -> Vec<Warning> {
        let given = self.options.categories.iter();
        let given: Vec<_> =
            given.flat_map(|(name, _)| Column::position(columns.iter(), name)).collect();
        let is_open =
            |(at, column): &(usize, &Column)| *column.kind() == Kind::Text && !given.contains(at);
        let orders =
            columns.iter().enumerate().filter(is_open).map(|(_, column)| Warning::Assumed {
                what: format!("that {:?} is one-hot in alphabetical order", column.name()),
                flag: "--categories".into(),
            });
        self.assumed.iter().cloned().chain(orders).collect()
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
             --ignore, or list a text column's values with --categories",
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
        if self.network.outputs == 1 {
            outputs = outputs.into_iter().flat_map(|output| [self.threshold, output]).collect();
        }
        Decisions::from_q_values(&self.actuators, &outputs)
    }

    /// Checks that the decisions in `data` are this network's. Outputs that have no names take
    /// those that the table has for them.
    pub(super) fn match_with(&mut self, data: &Dataset) -> Result<(), Error> {
        let logged = data.decisions();
        if self.network.options.actuators.is_empty() {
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
                "the network decides as --target says in only {:.1}% of rows; check --scale, \
                 --activation, --categories and --actuator, or pass that column to --ignore",
                100.0 * agreement
            )));
        }
        Ok(())
    }
}

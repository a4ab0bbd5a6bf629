//! One way to run a network on a table.

use autex_checkpoints::{Assumption, Conventions, Fallback, RowModel};
use autex_pbre::{Column, Decisions, Error, Kind};

use super::encoding::{Encoding, Scaling};
use super::network::Network;

/// A network that takes a table's units and gives named decisions.
pub(super) struct Reading<'a> {
    network: &'a Network,
    pub(super) model: RowModel,
    /// The questions that came up, with the answers that this reading takes.
    pub(super) conventions: Conventions,
    encoding: Encoding,
    /// Whether a row's decision depends on the rows before it, so that none can be made up.
    pub(super) carries_state: bool,
    /// Each target with its states, in the order of the outputs.
    pub(super) actuators: Vec<(String, Vec<String>)>,
    /// Where a single output turns to the second state.
    pub(super) threshold: Option<f32>,
}

impl<'a> Reading<'a> {
    /// The network as a model of rows like those of `columns`. A question that `conventions` leave
    /// [open](Self::open) gets its first answer.
    pub(super) fn new(
        network: &'a Network,
        mut conventions: Conventions,
        columns: &[Column],
    ) -> Result<Self, Error> {
        let options = &network.options;
        let model = network.checkpoint.rows(&mut conventions).map_err(invalid)?;
        let has_numbers = columns.iter().any(|column| *column.kind() == Kind::Number);
        let scaling = match &options.scaling {
            Scaling::Unstated if has_numbers => {
                let scalings = [
                    ("none", Scaling::None),
                    ("standard", Scaling::Standard),
                    ("minmax", Scaling::MinMax),
                ];
                conventions.choose("scale", &scalings).map_err(invalid)?
            }
            given => given.clone(),
        };
        let encoding = Encoding::new(columns, &scaling, &options.categories)?;
        check_inputs(model.inputs(), columns, &encoding)?;
        let carries_state = model.is_recurrent()
            && !options.independent_rows
            && conventions
                .choose("rows", &[("sequence", true), ("independent", false)])
                .map_err(invalid)?;

        let actuators = actuators(&options.actuators, &model)?;
        let mut reading = Self {
            network,
            model,
            conventions,
            encoding,
            carries_state,
            actuators,
            threshold: None,
        };
        if reading.model.outputs() == 1 && options.quantities.is_empty() {
            reading.threshold = Some(reading.find_threshold(columns)?);
        }
        Ok(reading)
    }

    fn find_threshold(&mut self, columns: &[Column]) -> Result<f32, Error> {
        if let Some(given) = self.network.options.threshold {
            return Ok(given as f32);
        }
        let mut scores = [("probability", 0.5), ("logit", 0.0)];
        if self.model.ends_in_sigmoid() {
            return self.conventions.offer("score", &scores).map_err(invalid);
        }
        let is_given = self.conventions.given("score").is_some();
        if !is_given && !crate::model::are_probabilities(&self.run(columns, usize::MAX)?, 1) {
            scores.reverse();
        }
        self.conventions.choose("score", &scores).map_err(invalid)
    }

    /// The questions whose answers bear on the decisions.
    pub(super) fn questions(&self) -> impl Iterator<Item = &Assumption> {
        self.conventions.asked().filter(|asked| self.matters(asked))
    }

    /// Those that nobody has answered.
    pub(super) fn open(&self) -> impl Iterator<Item = &Assumption> {
        // Without a recurrent layer, `activation` names the one between the layers.
        let is_named = |asked: &Assumption| {
            asked.name == "head-activation"
                && self.conventions.given("activation") == Some(&asked.value)
        };
        self.conventions.open().filter(move |asked| self.matters(asked) && !is_named(asked))
    }

    /// A sigmoid or a softmax at the end leaves the highest output the highest, and a logit's sign
    /// says as much as its probability.
    fn matters(&self, asked: &Assumption) -> bool {
        let options = &self.network.options;
        let reads_values = !options.quantities.is_empty() || options.threshold.is_some();
        let is_implied = asked.fallback == Fallback::Implied;
        (asked.name != "output" || reads_values)
            && (!is_implied || self.conventions.given(&asked.name).is_some())
    }

    /// The decisions in the first `rows` of `columns`, or in all if they are fewer.
    pub(super) fn decide(&mut self, columns: &[Column], rows: usize) -> Result<Decisions, Error> {
        let mut outputs = self.run(columns, rows)?;
        if !self.network.options.quantities.is_empty() {
            return self.quantities(&outputs);
        }
        if let Some(threshold) = self.threshold {
            outputs = outputs.into_iter().flat_map(|output| [threshold, output]).collect();
        }
        Decisions::from_q_values(&self.actuators, &outputs)
    }

    /// Whether its outputs have no names but their numbers.
    pub(super) fn is_numbered(&self) -> bool {
        let options = &self.network.options;
        options.actuators.is_empty() && options.quantities.is_empty() && !has_classes(&self.model)
    }

    fn run(&mut self, columns: &[Column], rows: usize) -> Result<Vec<f32>, Error> {
        let inputs = self.encoding.encode(columns, rows)?;
        let outputs = match self.carries_state {
            true => self.model.run_sequence(&inputs),
            false => self.model.run(&inputs),
        };
        outputs.map_err(|error| Error::Model(error.to_string()))
    }

    fn quantities(&self, outputs: &[f32]) -> Result<Decisions, Error> {
        let names = &self.network.options.quantities;
        let width = self.model.outputs();
        if names.len() != width {
            let named = names.len();
            return Err(invalid(format!("the network has {width} outputs, but {named} are named")));
        }
        let column = |(first, name): (usize, &String)| {
            let values = outputs.iter().skip(first).step_by(width);
            Column::numbers(name, values.map(|&value| value.into()))
        };
        Decisions::new(&Vec::from_iter(names.iter().enumerate().map(column)))
    }
}

/// The `named` actuators, or else one with the file's classes or the outputs' numbers.
fn actuators(
    named: &[(String, Vec<String>)],
    model: &RowModel,
) -> Result<Vec<(String, Vec<String>)>, Error> {
    let states = model.outputs().max(2);
    let names = match named.iter().map(|(_, states)| states.len()).sum() {
        0 if has_classes(model) => model.classes().to_vec(),
        0 => (0..states).map(|state| state.to_string()).collect(),
        count if count == states => return Ok(named.to_vec()),
        count => {
            let cause = format!("the network chooses among {states} states, but {count} are named");
            return Err(invalid(cause));
        }
    };
    Ok(vec![("decision".into(), names)])
}

fn has_classes(model: &RowModel) -> bool {
    model.classes().len() == model.outputs().max(2)
}

fn check_inputs(inputs: usize, columns: &[Column], encoding: &Encoding) -> Result<(), Error> {
    let given: usize = encoding.widths().sum();
    if given == inputs {
        return Ok(());
    }
    let read = columns.iter().zip(encoding.widths()).filter(|&(_, width)| width > 0);
    let names = read.map(|(column, width)| match column.kind() {
        Kind::Text => format!("{} ({width}, one-hot)", column.name()),
        _ => column.name().to_owned(),
    });
    Err(invalid(format!(
        "the network reads {inputs} values, but the table gives {given}: {}; leave columns out with \
         `ignore`, or list a text column's values with `categories`",
        names.collect::<Vec<_>>().join(", ")
    )))
}

fn invalid(cause: impl ToString) -> Error {
    Error::Invalid(cause.to_string())
}

//! The flags that tie a network to a table.

use std::path::{Path, PathBuf};

use crate::model::Answer;
use crate::rules::{Network, NetworkOptions, Scaling, read_scaling};

use super::assignment;
use crate::cli::session::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Network")]
#[group(requires = "model")]
pub(super) struct NetworkArgs {
    /// Take the decisions from this MLP, recurrent Q-network or ONNX file, which reads the columns in order
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// How its inputs were scaled: none, standard, minmax, a JSON file with "mean" and "scale", or (repeatable) COLUMN=DIVISOR or COLUMN=OFFSET,DIVISOR
    #[arg(long, value_name = "HOW")]
    scale: Vec<String>,
    /// A text column's values in the order of its one-hot inputs (repeatable) [usual: alphabetical]
    #[arg(long, value_name = "COLUMN=A,B,...", value_parser = named_list)]
    categories: Vec<(String, Vec<String>)>,
    /// The names of a classifier's outputs [default: 0,1,...]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', conflicts_with = "actuator")]
    classes: Vec<String>,
    /// An actuator with its states, in the order of the Q-values (repeatable)
    #[arg(long, value_name = "NAME=A,B,...", value_parser = named_list)]
    actuator: Vec<(String, Vec<String>)>,
    /// A single output means the second class above this [usual: 0.5 for a probability, else 0]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Which of several heads to read
    #[arg(long, value_name = "NAME")]
    head: Option<String>,
    /// Start a recurrent network anew in each row
    #[arg(long)]
    independent_rows: bool,
    /// The activation between its layers, if the file does not say [usual: relu]
    #[arg(long, value_name = "NAME")]
    activation: Option<String>,
    /// Answer what the file leaves open, as in head-activation=tanh; `usual` answers the rest (repeatable)
    #[arg(long, value_name = "usual|NAME=VALUE")]
    assume: Vec<Answer>,
}

impl NetworkArgs {
    pub(super) fn open(self, quantities: &[String]) -> Result<Option<Network>, Failure> {
        let Some(path) = self.model else { return Ok(None) };
        let mut options = NetworkOptions::default();
        options.scaling = scaling(&self.scale)?;
        options.categories = self.categories;
        options.quantities = quantities.to_vec();
        options.actuators = match self.classes {
            classes if classes.is_empty() => self.actuator,
            classes => vec![("decision".into(), classes)],
        };
        options.threshold = self.threshold;
        options.independent_rows = self.independent_rows;
        for answer in self.assume {
            match answer {
                Answer::Usual => options.assumes_usual = true,
                Answer::Named(name, value) => options.conventions.push((name, value)),
            }
        }
        let activation = self.activation.map(|name| ("activation".into(), name.to_lowercase()));
        options.conventions.extend(activation);
        options.conventions.extend(self.head.map(|head| ("head".into(), head)));
        Ok(Some(Network::open(&path, options)?))
    }
}

fn scaling(given: &[String]) -> Result<Scaling, Failure> {
    let named = |text: &String| {
        let (column, numbers) = named_list(text).ok()?;
        let numbers: Result<Vec<f64>, _> = numbers.iter().map(|number| number.parse()).collect();
        match numbers.ok()?[..] {
            [divisor] => Some((column, (0.0, divisor))),
            [offset, divisor] => Some((column, (offset, divisor))),
            _ => None,
        }
    };
    Ok(match given {
        [] => Scaling::Unstated,
        [how] if how.eq_ignore_ascii_case("none") => Scaling::None,
        [how] if how.eq_ignore_ascii_case("standard") => Scaling::Standard,
        [how] if how.eq_ignore_ascii_case("minmax") => Scaling::MinMax,
        [path] if path.ends_with(".json") => read_scaling(Path::new(path))?,
        _ => Scaling::Named(given.iter().map(named).collect::<Option<_>>().ok_or(
            "--scale is none, standard, minmax or a .json file, or for each column COLUMN=DIVISOR \
             or COLUMN=OFFSET,DIVISOR",
        )?),
    })
}

fn named_list(text: &str) -> Result<(String, Vec<String>), String> {
    let (name, list) = assignment(text)?;
    Ok((name, list.split(',').map(|item| item.trim().to_owned()).collect()))
}

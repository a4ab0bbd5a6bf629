//! A graph as a network over rows of real numbers.

use autex_automata::ModelError;

use super::array::Array;
use super::checking::TOLERANCE;
use super::inputs::{Inputs, Place};
use super::runtime::{Batch, Runner, Runtime, agree};
use super::trace::trace;
use super::{Graph, Signature, arbitrary, refusal};
use crate::discovery::Input;
use crate::{Conventions, LoadError, RowModel};

/// How many rows a network of ours is checked on.
const CHECKED_ROWS: usize = 8;

impl Graph {
    pub(crate) fn rows(&self, conventions: &mut Conventions) -> Result<RowModel, LoadError> {
        let mut model = self.unlabelled_rows(conventions)?;
        model.classes = self.classes();
        Ok(model)
    }

    /// The labels that scikit-learn's classifiers keep in the map of their probabilities, or look up.
    fn classes(&self) -> Vec<String> {
        let labels = |texts: &[Vec<u8>], numbers: Vec<i64>| {
            let texts = texts.iter().map(|text| String::from_utf8_lossy(text).into_owned());
            texts.chain(numbers.iter().map(i64::to_string)).collect()
        };
        let mut attributes = self.proto.nodes.iter().flat_map(|node| &node.attributes);
        if let Some(listed) =
            attributes.find(|attribute| attribute.name.starts_with("classlabels_"))
        {
            return labels(&listed.texts, listed.integers.clone());
        }
        let look_up = self.proto.nodes.iter().find(|node| node.operator == "ArrayFeatureExtractor");
        let name = look_up.and_then(|node| node.inputs.first());
        let table = self.proto.initializers.iter().find(|tensor| Some(&tensor.name) == name);
        let numbers = name.and_then(|name| self.constants.get(name)).map(Array::integers);
        table.map_or(Vec::new(), |table| labels(&table.texts, numbers.unwrap_or_default()))
    }

    fn unlabelled_rows(&self, conventions: &mut Conventions) -> Result<RowModel, LoadError> {
        let (output, port) = self.output(conventions)?;
        let mut layouts = Inputs::all(self, (output, port), Input::Rows, conventions)?;
        let mut plain = None;
        let mut obstacle = String::new();
        for inputs in &layouts {
            let trace = trace(self, &Signature { inputs, output });
            match trace.found {
                Ok(found) => {
                    let keeps_state = inputs.time.is_some() || !inputs.others.is_empty();
                    let mut ours = RowModel::of_layers(found.network, keeps_state)?;
                    let runtime =
                        Runtime::plain(self, output).map_err(|cause| refusal(None, &cause))?;
                    if is_confirmed(&mut ours, plain.insert(runtime).runner(), inputs) {
                        return Ok(ours);
                    }
                    obstacle = "they give other outputs".into();
                    break;
                }
                Err(cause) => obstacle = cause,
            }
            // This is the axis of time, and no other may be taken for it.
            if trace.is_past_recurrence {
                break;
            }
        }

        let Some(inputs) = layouts.pop() else {
            return Err(LoadError::Unsupported("the graph reads no rows of one width".into()));
        };
        let refuse = |cause: String| refusal(Some(&obstacle), &cause);
        let features = inputs.features.unwrap_or(1);
        let values = inputs.word.shape(inputs.fixed_batch.unwrap_or(1), 1);
        if values.len() == 3 && values.iter().product::<usize>() > features {
            return Err(refuse("it reads several rows at a time; export it for one".into()));
        }
        let plain = plain.map_or_else(|| Runtime::plain(self, output), Ok).map_err(refuse)?;
        let trial: Vec<_> = (0..features).map(|at| arbitrary(at) as f32).collect();
        let mut runtime = plain.fastest(self, output, |runner| last_row(runner, &inputs, &trial));
        let answer = move |rows: &[f32]| {
            let mut outputs = Vec::new();
            let all = runtime.share(vec![&mut outputs], 1, |outputs, runner| {
                let mut rows = rows.chunks(features);
                rows.try_for_each(|row| {
                    last_row(runner, &inputs, row).map(|row| outputs.extend(row))
                })
            });
            all.map(|()| outputs).map_err(ModelError::Failed)
        };
        RowModel::of_function(features, answer).map_err(|error| refuse(error.to_string()))
    }
}

/// Whether `ours` gives what the graph does, for rows alone and in sequence.
fn is_confirmed(ours: &mut RowModel, runner: Runner<'_>, inputs: &Inputs) -> bool {
    let features = ours.inputs();
    (1..=CHECKED_ROWS).all(|number| {
        let length = inputs.fixed_length.unwrap_or(number);
        let rows = (number * features..).take(length * features).map(|at| arbitrary(at) as f32);
        let rows: Vec<_> = rows.collect();
        let both = ours.run_sequence(&rows).ok().zip(last_row(runner, inputs, &rows).ok());
        both.is_some_and(|(all, theirs)| {
            let last = all.len() - ours.outputs();
            let start = theirs.len().saturating_sub(ours.outputs());
            agree(&all[last..], &theirs[start..], TOLERANCE)
        })
    })
}

/// The graph's outputs for the last of a sequence of `rows`.
fn last_row(runner: Runner<'_>, inputs: &Inputs, rows: &[f32]) -> Result<Vec<f32>, String> {
    let features = inputs.features.unwrap_or(1);
    let length = rows.len() / features;
    let value = |place: Place| rows[place.position * features + place.feature];
    let words = Vec::from_iter(std::iter::once(0..length));
    let mut output = runner.run(&Batch { inputs, length, words, value: &value })?;
    let width = match output.shape[..] {
        [_, .., width] => width,
        _ => output.values.len() / inputs.fixed_batch.unwrap_or(1),
    };
    match output.values.len().checked_sub(width).filter(|_| width > 0) {
        Some(start) => Ok(output.values.split_off(start)),
        None => Err(format!("its output has the shape {:?}", output.shape)),
    }
}

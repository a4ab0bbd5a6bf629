//! A graph that we cannot see into, as a model over words or over rows.

use autex_automata::{Deadline, ModelError, Symbol, Words};

use super::runtime::{Output, Runtime};
use super::trace::Obstacle;
use super::{Graph, Signature};
use crate::RawModel;
use crate::checkpoint::{LoadError, Reading, RowModel};

/// A graph that reads a word this long is taken to read all.
const LONGEST_PROBE: usize = 1025;

impl Graph {
    pub(super) fn black_box(
        &self,
        signature: Signature,
        obstacle: Obstacle,
    ) -> Result<Reading, LoadError> {
        let Obstacle { reason, symbols, padding, positions, .. } = obstacle;
        let refuse = |cause| LoadError::Unsupported(format!("{reason}; nor can tract: {cause}"));
        let (is_one_hot, fixed) =
            (signature.inputs.layout.features.is_some(), signature.fixed_length);
        let mut model = WordModel {
            runtime: Runtime::new(self, signature).map_err(refuse)?,
            is_one_hot,
            symbols: symbols.unwrap_or(u32::MAX as usize),
            probe: Symbol(padding.is_some_and(|padding| padding.input == 0).into()),
            width: 0,
            longest: None,
            steps: 0,
            deadline: Deadline::default(),
        };
        model.width = model.measure_width().map_err(|cause| match fixed {
            Some(length) => LoadError::Unsupported(format!(
                "the graph reads only words of length {length}; export it with a dynamic length"
            )),
            None => refuse(cause),
        })?;
        model.longest = positions.or_else(|| model.measure_longest());
        let reason = format!("run by tract: {reason}");
        Ok(Reading::BlackBox { model: Box::new(model), inputs: symbols, padding, reason })
    }

    pub(super) fn black_box_of_rows(
        &self,
        signature: Signature,
        Obstacle { reason, .. }: Obstacle,
    ) -> Result<RowModel, LoadError> {
        let refuse = |cause| LoadError::Unsupported(format!("{reason}; nor can tract: {cause}"));
        let features = signature.inputs.layout.features.unwrap_or(1);
        let mut runtime = Runtime::new(self, signature).map_err(refuse)?;
        let answer = move |row: &[f32]| {
            let output = runtime.run(1, |_, feature| row[feature]).map_err(ModelError::Failed)?;
            let width = if let [_, .., width] = output.shape[..] { width } else { usize::MAX };
            last_row(output, width)
        };
        RowModel::of_function(features, answer).map_err(|error| refuse(error.to_string()))
    }
}

/// Runs each word alone, so that its outputs cannot depend on its batch.
struct WordModel {
    runtime: Runtime,
    is_one_hot: bool,
    symbols: usize,
    /// A symbol that is no padding.
    probe: Symbol,
    width: usize,
    longest: Option<usize>,
    steps: u64,
    deadline: Deadline,
}

impl WordModel {
    fn output(&mut self, word: &[Symbol]) -> Result<Output, String> {
        self.runtime.run(word.len(), |position, feature| match self.is_one_hot {
            true => (word[position].index() == feature).into(),
            false => word[position].index() as f32,
        })
    }

    fn probe(&mut self, length: usize) -> Result<Output, String> {
        self.output(&vec![self.probe; length])
    }

    /// How many of the last values belong to the word, where there may be some for each position.
    fn measure_width(&mut self) -> Result<usize, String> {
        let (short, long) = (self.probe(2)?.shape, self.probe(3)?.shape);
        let leading = short.iter().rev().skip(1).product::<usize>();
        match (short.last(), long.last()) {
            (Some(short), Some(long)) if short == long => Ok(*short),
            _ if leading == 1 => Ok(1),
            _ => Err("its scores are not along the last axis of its output".into()),
        }
    }

    /// A transformer reads only as many symbols as it has positions.
    fn measure_longest(&mut self) -> Option<usize> {
        let (mut reads, mut fails) = (3, 5);
        while self.probe(fails).is_ok() {
            if fails >= LONGEST_PROBE {
                return None;
            }
            (reads, fails) = (fails, 2 * fails - 1);
        }
        while fails - reads > 1 {
            // The number of positions is most often the power of two below.
            let length =
                if (fails - 1).is_power_of_two() { fails - 1 } else { reads.midpoint(fails) };
            *if self.probe(length).is_ok() { &mut reads } else { &mut fails } = length;
        }
        Some(reads)
    }

    fn row(&mut self, word: &[Symbol]) -> Result<Vec<f32>, ModelError> {
        let length = word.len();
        match self.longest {
            // Exporters do not trace the empty word, and a graph has no outputs for it.
            _ if word.is_empty() => Ok(vec![0.0; self.width]),
            Some(longest) if length > longest => Err(ModelError::Failed(format!(
                "the graph reads at most {longest} symbols, but a word has {length}"
            ))),
            _ => match self.output(word) {
                Ok(output) => last_row(output, self.width),
                Err(cause) => Err(ModelError::Failed(format!(
                    "tract failed on a word of length {length}: {cause}"
                ))),
            },
        }
    }
}

impl RawModel for WordModel {
    fn symbols(&self) -> usize {
        self.symbols
    }

    fn width(&self) -> usize {
        self.width
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols)?;
        let mut rows = Vec::with_capacity(words.len() * self.width);
        for word in words.iter() {
            self.deadline.check()?;
            rows.append(&mut self.row(word)?);
            self.steps += word.len() as u64;
        }
        Ok(rows)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
    }

    fn longest_word(&self) -> Option<usize> {
        self.longest
    }

    fn steps(&self) -> u64 {
        self.steps
    }
}

/// The last `width` values, or all if there are fewer.
fn last_row(mut output: Output, width: usize) -> Result<Vec<f32>, ModelError> {
    let row = output.values.split_off(output.values.len().saturating_sub(width));
    if row.is_empty() {
        return Err(ModelError::Failed("the graph's output is empty".into()));
    }
    Ok(row)
}

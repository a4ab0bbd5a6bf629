//! A graph that we cannot see into, as a model over words or over rows.

use autex_automata::{Deadline, ModelError, Symbol, Words};

use super::runtime::{Output, Runner, Runtime};
use super::trace::Obstacle;
use super::{Graph, Signature};
use crate::RawModel;
use crate::checkpoint::{Feeding, LoadError, Reading, RowModel};
use crate::weights::Matrix;

/// A graph that reads a word this long is taken to read all.
const LONGEST_PROBE: usize = 1025;
/// About how many symbols go through the graph together. It does not depend on the number of
/// threads, and so neither does the rounding.
const SYMBOLS_PER_BATCH: usize = 512;

impl Graph {
    pub(super) fn black_box(
        &self,
        signature: Signature,
        obstacle: Obstacle,
        vectors: Option<&Matrix>,
    ) -> Result<Reading, LoadError> {
        let Obstacle { reason, symbols, padding, positions, .. } = obstacle;
        let refuse = |cause| refusal(&reason, cause);
        let symbols = vectors.map(Matrix::rows).or(symbols);
        let (length, gives_probabilities) =
            (signature.fixed_length, self.gives_probabilities(&signature.output));
        let encoding = match (vectors, signature.inputs.layout.features) {
            (Some(vectors), _) => Encoding::Vectors(vectors.clone()),
            (None, Some(_)) => Encoding::OneHot,
            (None, None) => Encoding::Numbers,
        };
        let runtime = Runtime::new(self, signature).map_err(refuse)?;
        let probe = Symbol(padding.is_some_and(|it| it.input == 0 && symbols != Some(1)).into());
        let prober = Prober { runner: runtime.runner(), encoding: &encoding, probe };
        let width = prober.width(length).map_err(refuse)?;
        let longest = length.or(positions).or_else(|| prober.longest());
        let takes_batches =
            runtime.takes_batches() && prober.takes_batches(length.unwrap_or(3), width, symbols);
        let model = WordModel {
            runtime,
            encoding,
            symbols: symbols.unwrap_or(u32::MAX as usize),
            width,
            longest,
            takes_batches,
            steps: 0,
            deadline: Deadline::default(),
        };
        Ok(Reading::BlackBox {
            model: Box::new(model),
            inputs: symbols,
            feeding: Feeding { padding, length, ..Feeding::default() },
            gives_probabilities,
            reason: format!("run by rten: {reason}"),
        })
    }

    pub(super) fn black_box_of_rows(
        &self,
        signature: Signature,
        Obstacle { reason, .. }: Obstacle,
    ) -> Result<RowModel, LoadError> {
        let features = signature.inputs.layout.features.unwrap_or(1);
        let mut runtime = Runtime::new(self, signature).map_err(|cause| refusal(&reason, cause))?;
        let answer = move |rows: &[f32]| {
            let mut outputs = Vec::new();
            runtime
                .share(vec![&mut outputs], |outputs, runner| {
                    rows.chunks(features).try_for_each(|row| {
                        let output = runner.run([1, 1], |_, _, feature| row[feature])?;
                        let width = if let [_, .., width] = output.shape[..] {
                            width
                        } else {
                            output.values.len()
                        };
                        last_rows(&output, 1, width).map(|row| outputs.extend(row))
                    })
                })
                .map_err(ModelError::Failed)?;
            Ok(outputs)
        };
        RowModel::of_function(features, answer).map_err(|error| refusal(&reason, error.to_string()))
    }

    /// What the last operator that changes values says of `output`.
    fn gives_probabilities<'g>(&'g self, mut output: &'g str) -> Option<bool> {
        for node in self.proto.nodes.iter().rev() {
            if node.outputs.iter().any(|name| name == output) {
                match node.operator.as_str() {
                    "Sigmoid" | "HardSigmoid" | "Softmax" => return Some(true),
                    "Gemm" | "Add" | "LogSoftmax" | "Tanh" => return Some(false),
                    "Reshape" | "Squeeze" | "Unsqueeze" | "Flatten" | "Identity" | "Transpose"
                    | "Gather" | "Slice" | "Cast" => output = node.inputs.first()?,
                    _ => return None,
                }
            }
        }
        None
    }
}

fn refusal(reason: &str, cause: String) -> LoadError {
    LoadError::Unsupported(format!("{reason}; nor can the general runtime: {cause}"))
}

/// What a graph gets for a symbol.
enum Encoding {
    Numbers,
    OneHot,
    Vectors(Matrix),
}

impl Encoding {
    /// The output for `words`, which have one length.
    fn run(&self, runner: &Runner<'_>, words: &[&[Symbol]]) -> Result<Output, String> {
        runner.run([words.len(), words[0].len()], |word, position, feature| {
            let input = words[word][position].index();
            match self {
                Self::Numbers => input as f32,
                Self::OneHot => (input == feature).into(),
                Self::Vectors(vectors) => vectors.values()[input * vectors.columns() + feature],
            }
        })
    }
}

/// Finds out by trying what a graph does not declare.
struct Prober<'a> {
    runner: Runner<'a>,
    encoding: &'a Encoding,
    /// A symbol that is no padding.
    probe: Symbol,
}

impl Prober<'_> {
    fn output(&self, length: usize) -> Result<Output, String> {
        self.encoding.run(&self.runner, &[&vec![self.probe; length]])
    }

    /// How many of the last values belong to the word, where there may be some for each position.
    fn width(&self, fixed_length: Option<usize>) -> Result<usize, String> {
        if let Some(length) = fixed_length {
            return Ok(match self.output(length)?.shape[..] {
                [] | [_] => 1,
                [1, positions] if positions == length => 1,
                [.., width] => width,
            });
        }
        // A convolution without margins needs some symbols.
        let shapes =
            |length| Ok::<_, String>((self.output(length)?.shape, self.output(length + 1)?.shape));
        let (short, long) = shapes(2).or_else(|error| shapes(15).map_err(|_| error))?;
        let leading = short.iter().rev().skip(1).product::<usize>();
        match (short.last(), long.last()) {
            (Some(short), Some(long)) if short == long => Ok(*short),
            _ if leading == 1 => Ok(1),
            _ => Err("its scores are not along the last axis of its output".into()),
        }
    }

    /// A transformer reads only as many symbols as it has positions.
    fn longest(&self) -> Option<usize> {
        let (mut reads, mut fails) = if self.output(3).is_ok() { (3, 5) } else { (16, 17) };
        while self.output(fails).is_ok() {
            if fails >= LONGEST_PROBE {
                return None;
            }
            (reads, fails) = (fails, 2 * fails - 1);
        }
        while fails - reads > 1 {
            // The number of positions is most often the power of two below.
            let length =
                if (fails - 1).is_power_of_two() { fails - 1 } else { reads.midpoint(fails) };
            *if self.output(length).is_ok() { &mut reads } else { &mut fails } = length;
        }
        Some(reads)
    }

    /// Whether words get in a batch what they get alone. Exporters often fix the size of their
    /// example somewhere inside, whatever they declare.
    fn takes_batches(&self, length: usize, width: usize, symbols: Option<usize>) -> bool {
        let word = |number: usize| {
            Vec::from_iter(
                (0..length)
                    .map(|at| Symbol::new((number >> (at % 3)) % symbols.unwrap_or(2).max(1))),
            )
        };
        let words: Vec<_> = (1..=5).map(word).collect();
        let words: Vec<_> = words.iter().map(Vec::as_slice).collect();
        let rows = |words: &[&[Symbol]]| {
            last_rows(&self.encoding.run(&self.runner, words)?, words.len(), width)
        };
        let alone: Result<Vec<_>, _> = words.chunks(1).map(rows).collect();
        let (Ok(alone), Ok(together)) = (alone, rows(&words)) else { return false };
        alone
            .concat()
            .iter()
            .zip(together)
            .all(|(one, other)| (one - other).abs() <= 1e-4 * one.abs().max(1.0))
    }
}

struct WordModel {
    runtime: Runtime,
    encoding: Encoding,
    symbols: usize,
    width: usize,
    longest: Option<usize>,
    takes_batches: bool,
    steps: u64,
    deadline: Deadline,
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
        // Exporters do not trace the empty word, and a graph has no outputs for it.
        let mut order: Vec<_> = (0..words.len()).filter(|&at| !words[at].is_empty()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(words[at].len()));
        let length = order.first().map_or(0, |&at| words[at].len());
        if let Some(longest) = self.longest.filter(|&longest| length > longest) {
            let fault =
                format!("the graph reads at most {longest} symbols, but a word has {length}");
            return Err(ModelError::Failed(fault));
        }

        let (width, mut sorted) = (self.width, vec![0.0; order.len() * self.width]);
        let (mut jobs, mut rest) = (Vec::new(), &mut sorted[..]);
        for alike in order.chunk_by(|&a, &b| words[a].len() == words[b].len()) {
            let size = if self.takes_batches {
                SYMBOLS_PER_BATCH.div_ceil(words[alike[0]].len())
            } else {
                1
            };
            jobs.extend(
                alike
                    .chunks(size)
                    .filter_map(|batch| Some((batch, rest.split_off_mut(..batch.len() * width)?))),
            );
        }
        let (encoding, deadline) = (&self.encoding, &self.deadline);
        self.runtime.share(jobs, |(batch, out), runner| {
            deadline.check()?;
            let batch: Vec<_> = batch.iter().map(|&at| &words[at]).collect();
            let rows =
                encoding.run(runner, &batch).and_then(|it| last_rows(&it, batch.len(), width));
            let fault =
                |cause| format!("the graph failed on a word of length {}: {cause}", batch[0].len());
            out.copy_from_slice(&rows.map_err(|cause| ModelError::Failed(fault(cause)))?);
            Ok::<_, ModelError>(())
        })?;
        self.steps += words.symbols().len() as u64;
        let mut rows = vec![0.0; words.len() * width];
        for (&at, row) in order.iter().zip(sorted.chunks(width.max(1))) {
            rows[at * width..][..width].copy_from_slice(row);
        }
        Ok(rows)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
    }

    fn set_threads(&mut self, threads: usize) {
        self.runtime.threads = threads;
    }

    fn longest_word(&self) -> Option<usize> {
        self.longest
    }

    fn steps(&self) -> u64 {
        self.steps
    }
}

/// The last `width` values of each of `count` equal parts of `output`.
fn last_rows(output: &Output, count: usize, width: usize) -> Result<Vec<f32>, String> {
    let each = output.values.len() / count;
    if width == 0 || each < width || each * count != output.values.len() {
        return Err(format!("its output has the shape {:?}", output.shape));
    }
    Ok(output.values.chunks(each).flat_map(|part| &part[each - width..]).copied().collect())
}

//! What was found in a model, and what was assumed.

use std::fmt;

use autex_automata::Alphabet;
use autex_neural::checkpoint::Assumption;
use autex_neural::weights::{Cell, Layer, Linear, Pooling, Stage, Weights};
use serde::{Serialize, Serializer};

use crate::symbols::Symbols;
use crate::{ModelOptions, Task};

/// What was found in a model, and what was assumed: what `autex inspect` prints.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename = "network")]
#[non_exhaustive]
pub struct Description {
    /// The file's format, or `command`, `function` or `weights`.
    pub source: String,
    /// What the outputs mean.
    pub task: Task,
    /// The symbols of words.
    #[serde(serialize_with = "names")]
    pub alphabet: Alphabet,
    /// The symbol before every word.
    pub start_symbol: Option<String>,
    /// The symbol after every word.
    pub end_symbol: Option<String>,
    /// The input that is padding, and so no symbol.
    pub padding: Option<usize>,
    /// Each layer in words, from the input to the outputs.
    pub layers: Vec<String>,
    /// How many outputs a word has.
    pub outputs: usize,
    /// How many weights there are, if they can be seen.
    pub parameters: Option<usize>,
    /// Whether the methods that read hidden states can be used.
    pub has_states: bool,
    /// The length of the longest word that the model can read, if it has a limit.
    pub longest_word: Option<usize>,
    /// What the file holds beside the network.
    pub beside: Vec<String>,
    /// What neither the file nor the options said.
    pub assumed: Vec<Assumption>,
    /// On how many of the owner's words the outputs were found to agree.
    pub checked_words: Option<usize>,
}

impl Description {
    pub(crate) fn new(
        symbols: &Symbols,
        task: Task,
        outputs: usize,
        options: &ModelOptions,
    ) -> Self {
        Self {
            source: String::new(),
            task,
            alphabet: symbols.alphabet.clone(),
            start_symbol: options.start_symbol.clone(),
            end_symbol: options.end_symbol.clone(),
            padding: symbols.padding,
            layers: Vec::new(),
            outputs,
            parameters: None,
            has_states: false,
            longest_word: None,
            beside: Vec::new(),
            assumed: Vec::new(),
            checked_words: None,
        }
    }
}

fn names<S: Serializer>(alphabet: &Alphabet, serializer: S) -> Result<S::Ok, S::Error> {
    alphabet.names().serialize(serializer)
}

impl fmt::Display for Description {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const BESIDE_SHOWN: usize = 8;
        write!(out, "{} ({})", self.task, self.source)?;
        let mut rows = |label: &str, values: Vec<String>| {
            let labels = std::iter::once(label).chain(std::iter::repeat(""));
            labels
                .zip(values)
                .try_for_each(|(label, value)| write!(out, "\n  {label:<10}  {value}"))
        };
        rows("alphabet", vec![self.alphabet.to_string()])?;
        rows("start", Vec::from_iter(self.start_symbol.clone()))?;
        rows("end", Vec::from_iter(self.end_symbol.clone()))?;
        rows("padding", Vec::from_iter(self.padding.map(|input| format!("input {input}"))))?;
        let longest = self.longest_word.map(|length| format!("at most {length} symbols"));
        rows("words", Vec::from_iter(longest))?;
        rows("layers", self.layers.clone())?;
        rows("outputs", vec![self.outputs.to_string()])?;
        rows("parameters", Vec::from_iter(self.parameters.map(|count| count.to_string())))?;
        rows(
            "states",
            vec![if self.has_states { "in view" } else { "hidden: a black box" }.into()],
        )?;
        rows(
            "not used",
            self.beside
                .iter()
                .take(BESIDE_SHOWN)
                .map(|name| name.escape_debug().to_string())
                .collect(),
        )?;

        let assumed =
            self.assumed.iter().map(|Assumption { name, value, alternatives, .. }| {
                format!("{name}={value}  (or {})", alternatives.join(" | "))
            });
        rows("assumed", assumed.collect())?;
        let checked =
            self.checked_words.map(|words| format!("the outputs agree on all words ({words})"));
        rows("checked", Vec::from_iter(checked))
    }
}

pub(crate) fn layers(weights: &Weights) -> Vec<String> {
    let input = match &weights.embedding {
        Some(embedding) => format!("embedding {} → {}", embedding.rows(), embedding.columns()),
        None => format!("one-hot {}", weights.inputs()),
    };
    let recurrent =
        weights.layers.iter().map(|layer| recurrent(layer, !weights.backward.is_empty()));
    let pooling = match weights.pooling {
        Pooling::Last => None,
        Pooling::LastPosition => Some("the last position".into()),
        Pooling::AllLayers => Some("the final states of all layers".into()),
        other => Some(format!("{other:?} over all positions").to_lowercase()),
    };
    [input]
        .into_iter()
        .chain(recurrent)
        .chain(pooling)
        .chain(weights.head.iter().map(stage))
        .collect()
}

fn recurrent(layer: &Layer, is_bidirectional: bool) -> String {
    let cell = match layer.cell {
        Cell::Tanh => "Elman RNN (tanh)",
        Cell::Relu => "Elman RNN (ReLU)",
        Cell::Lstm => "LSTM",
        _ => "GRU",
    };
    let traits = [
        (is_bidirectional, ", bidirectional".to_owned()),
        (layer.projection.is_some(), format!(", projected to {}", layer.outputs())),
        (layer.input.bias.is_none() && layer.recurrent.bias.is_none(), ", no bias".into()),
        (
            layer.start_hidden.is_some() || layer.start_cell.is_some(),
            ", learned start state".into(),
        ),
    ];
    let traits: String = traits.into_iter().filter_map(|(has, text)| has.then_some(text)).collect();
    format!("{cell} {} → {}{traits}", layer.inputs(), layer.units())
}

fn stage(stage: &Stage) -> String {
    match stage {
        Stage::Linear(Linear { weight, .. }) => {
            format!("linear {} → {}", weight.columns(), weight.rows())
        }
        Stage::Activation(activation) => format!("{activation:?}").to_lowercase(),
        _ => "layer normalisation".into(),
    }
}

pub(crate) fn parameters(weights: &Weights) -> usize {
    let vector = |values: &Option<Vec<f32>>| values.as_ref().map_or(0, Vec::len);
    let linear = |linear: &Linear| linear.weight.values().len() + vector(&linear.bias);
    let layers = weights.layers.iter().chain(&weights.backward);
    let matrices = layers.clone().flat_map(|layer| &layer.projection).chain(&weights.embedding);
    let layers = layers.map(|layer| {
        linear(&layer.input)
            + linear(&layer.recurrent)
            + vector(&layer.start_hidden)
            + vector(&layer.start_cell)
    });
    let head = weights.head.iter().map(|stage| match stage {
        Stage::Linear(map) => linear(map),
        Stage::LayerNorm { scale, shift, .. } => scale.len() + shift.len(),
        _ => 0,
    });
    matrices.map(|matrix| matrix.values().len()).chain(layers).chain(head).sum()
}

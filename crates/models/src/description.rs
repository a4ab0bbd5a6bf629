//! What was found in a model, and what was assumed.

use std::fmt;

use autex_automata::Alphabet;
use autex_checkpoints::Assumption;
use autex_neural::weights::{
    Block, Cell, Layer, Linear, Pooling, Readout, Reduction, Stage, Transformer, Weights,
};
use serde::{Serialize, Serializer};

use crate::symbols::Symbols;
use crate::{Basis, ModelOptions, Task, Unsettled};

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
    /// Whether nothing named the symbols, so that they are the numbers of the inputs.
    pub is_numbered: bool,
    /// Each of the [chosen symbols](ModelOptions::symbols) that is not simply a token of its name,
    /// with its tokens.
    pub tokens: Vec<(String, Vec<String>)>,
    /// The layers in lines that read like the model's `forward`.
    #[serde(skip)]
    pub(crate) forward: Vec<String>,
    /// The symbol before every word.
    pub start_symbol: Option<String>,
    /// The symbol after every word.
    pub end_symbol: Option<String>,
    /// The input that is padding, and so no symbol.
    pub padding: Option<usize>,
    /// What is done to a word before the model reads it, in words.
    pub feeding: Option<String>,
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
    /// The questions that the user did not answer by name, with the answers that were taken.
    pub assumed: Vec<Assumption>,
    /// How outputs become a verdict or a class, in words, such as `accepts above 0`.
    pub decision: Option<String>,
    /// The threshold in that rule, if it has one.
    pub threshold: Option<f64>,
    /// The questions that must be answered before the model can be used.
    pub unsettled: Option<Unsettled>,
    /// On how many of the owner's words the outputs were found to agree.
    pub checked_words: Option<usize>,
    /// On whose word the reading rests.
    pub basis: Basis,
    /// The arithmetic that the file declares, such as `bfloat16`, unless that is 32 or 64 bits.
    pub arithmetic: Option<String>,
}

impl Description {
    pub(crate) fn new(symbols: &Symbols, task: Task, options: &ModelOptions) -> Self {
        Self {
            source: String::new(),
            task,
            alphabet: symbols.alphabet.clone(),
            is_numbered: options.alphabet.is_none(),
            feeding: None,
            unsettled: None,
            start_symbol: options.start_symbol.clone(),
            end_symbol: options.end_symbol.clone(),
            padding: symbols.padding,
            layers: Vec::new(),
            outputs: 0,
            tokens: Vec::new(),
            forward: Vec::new(),
            parameters: None,
            has_states: false,
            longest_word: None,
            beside: Vec::new(),
            assumed: Vec::new(),
            decision: None,
            threshold: None,
            checked_words: None,
            basis: Basis::default(),
            arithmetic: None,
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
        let tokens = self.tokens.iter().map(|(symbol, tokens)| format!("{symbol:?} is {tokens:?}"));
        rows("tokens", tokens.collect())?;
        rows("start", Vec::from_iter(self.start_symbol.clone()))?;
        rows("end", Vec::from_iter(self.end_symbol.clone()))?;
        rows("padding", Vec::from_iter(self.padding.map(|input| format!("input {input}"))))?;
        let longest = self.longest_word.map(|length| format!("at most {length} symbols"));
        rows("words", Vec::from_iter(longest))?;
        rows("fed", Vec::from_iter(self.feeding.clone()))?;
        rows("layers", self.layers.clone())?;
        rows("outputs", vec![self.outputs.to_string()])?;
        rows("decision", Vec::from_iter(self.decision.clone()))?;
        rows("arithmetic", Vec::from_iter(self.arithmetic.clone()))?;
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

        let is_open = |name: &str| {
            self.unsettled.iter().flat_map(|open| &open.questions).any(|open| open.name == name)
        };
        let assumed = self.assumed.iter().filter(|assumed| !is_open(&assumed.name));
        let assumed = assumed.map(|Assumption { name, value, alternatives, .. }| {
            format!("{name}={value}  (or {})", alternatives.join(" | "))
        });
        rows("assumed", assumed.collect())?;
        rows("rests on", Vec::from_iter(self.unsettled.is_none().then(|| self.basis.to_string())))?;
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
    let blocks = weights.all_blocks().flat_map(|it| block(&it));
    let pooling = match weights.pooling {
        Pooling::Last => None,
        Pooling::LastPosition => Some("the last position".into()),
        Pooling::AllLayers => Some("the final states of all layers".into()),
        Pooling::Flatten(count) => Some(format!("all {count} positions side by side")),
        other => Some(format!("{other:?} over all positions").to_lowercase()),
    };
    [input].into_iter().chain(blocks).chain(pooling).chain(weights.head.iter().map(stage)).collect()
}

pub(crate) fn transformer_layers(weights: &Transformer) -> Vec<String> {
    let width = weights.width();
    let positions = match (&weights.positions, &weights.frequencies) {
        (Some(table), _) => format!("a table of {} positions", table.rows()),
        (None, Some(_)) => "rotary positions".into(),
        (None, None) => "no positions".into(),
    };
    let mask = if weights.is_causal { "causal" } else { "unmasked" };
    let mut block =
        format!("{} × {mask} attention of {} heads", weights.blocks.len(), weights.heads.queries);
    if let Some(mlp) = weights.blocks.first().and_then(|first| first.mlp.as_ref()) {
        let activation = stage(&Stage::Activation(mlp.activation));
        block += &format!(", and an MLP of {} with {activation}", mlp.output.weight.columns());
    }
    let readout = match weights.readout {
        Readout::First => "the first position",
        Readout::Last => "the last position",
        Readout::Mean => "mean over all positions",
        Readout::Max => "max over all positions",
    };
    let input = format!("embedding {} → {width}, with {positions}", weights.embedding.rows());
    let output = format!("linear {} → {}", weights.output.columns(), weights.output.rows());
    let last = weights.output_activation.map(|activation| stage(&Stage::Activation(activation)));
    let body = [input, block, readout.into()].into_iter().chain(weights.head.iter().map(stage));
    body.chain([output]).chain(last).collect()
}

fn block(block: &Block) -> Vec<String> {
    let text = match block {
        Block::Stages(stages) => return stages.iter().map(stage).collect(),
        Block::Recurrent { forward, backward, .. } => recurrent(forward, backward.is_some()),
        Block::Convolution(..) => {
            format!("convolution {} → {}", block.inputs().unwrap_or(0), block.outputs(0))
        }
        Block::Pool(_, Reduction::Max) => "max".into(),
        _ => "mean".into(),
    };
    let window =
        block.window().map(|it| format!(" over {} positions, stride {}", it.size, it.stride));
    vec![text + &window.unwrap_or_default()]
}

fn recurrent(layer: &Layer, is_bidirectional: bool) -> String {
    let cell = match layer.cell {
        Cell::Tanh if layer.activation.is_some() => "Elman RNN",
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
    let activations = layer.gate_activation.iter().chain(&layer.activation);
    let activations: String = activations.map(|it| format!(", {it:?}").to_lowercase()).collect();
    format!("{cell} {} → {}{traits}{activations}", layer.inputs(), layer.units())
}

fn stage(stage: &Stage) -> String {
    match (stage, stage.linear()) {
        (_, Some(Linear { weight, .. })) => {
            format!("linear {} → {}", weight.columns(), weight.rows())
        }
        (Stage::Activation(activation), _) => format!("{activation:?}").to_lowercase(),
        _ => "layer normalisation".into(),
    }
}

pub(crate) fn parameters(weights: &Weights) -> usize {
    let vector = |values: &Option<Vec<f32>>| values.as_ref().map_or(0, Vec::len);
    let linear = |linear: &Linear| linear.weight.values().len() + vector(&linear.bias);
    let layer = |layer: &Layer| {
        linear(&layer.input)
            + linear(&layer.recurrent)
            + layer.projection.as_ref().map_or(0, |matrix| matrix.values().len())
            + vector(&layer.start_hidden)
            + vector(&layer.start_cell)
    };
    let stage = |stage: &Stage| match stage {
        Stage::LayerNorm { scale, shift, .. } => scale.len() + shift.len(),
        stage => stage.linear().map_or(0, linear),
    };
    let blocks = weights.blocks.iter().map(|block| match block {
        Block::Convolution(_, map) => linear(map),
        Block::Stages(stages) => stages.iter().map(stage).sum(),
        Block::Recurrent { forward, backward, .. } => {
            layer(forward) + backward.as_deref().map_or(0, layer)
        }
        _ => 0,
    });
    let embedding = weights.embedding.iter().map(|matrix| matrix.values().len());
    let layers = weights.layers.iter().chain(&weights.backward).map(layer);
    embedding.chain(blocks).chain(layers).chain(weights.head.iter().map(stage)).sum()
}

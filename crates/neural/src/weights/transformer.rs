//! A transformer as plain numbers. One block with options serves GPT-2, Llama and BERT.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Activation, Linear, Matrix, Stage, WeightsError, stage_outputs};

/// A normalisation of each position's values.
#[derive(Clone, Debug, PartialEq)]
pub struct Norm {
    /// A factor for each value.
    pub scale: Vec<f32>,
    /// An offset for each value.
    pub shift: Option<Vec<f32>>,
    /// What keeps the divisor above zero.
    pub epsilon: f32,
    /// Whether the mean is subtracted first, as in a layer norm and not in an RMS norm.
    pub centres: bool,
}

/// Attention and then an MLP, each added to the residual stream.
#[derive(Clone, Debug, PartialEq)]
pub struct TransformerBlock {
    /// The norm that belongs to the attention.
    pub attention_norm: Option<Norm>,
    /// The queries of all heads, then the keys, then the values.
    pub attention_input: Linear,
    /// The factor on each product of a query and a key.
    pub attention_scale: f32,
    /// From the heads' results back to the stream.
    pub attention_output: Linear,
    /// Without one, the block has attention alone.
    pub mlp: Option<Mlp>,
}

/// The feed-forward part of a block.
#[derive(Clone, Debug, PartialEq)]
pub struct Mlp {
    /// The norm that belongs to it.
    pub norm: Option<Norm>,
    /// The hidden units. A gated MLP has twice as many rows: the gates, then what they multiply.
    pub input: Linear,
    /// What is applied to the hidden units, or to the gates.
    pub activation: Activation,
    /// From the hidden units back to the stream.
    pub output: Linear,
}

impl Mlp {
    pub(crate) fn is_gated(&self) -> bool {
        self.input.weight.rows() != self.output.weight.columns()
    }
}

/// How attention is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Heads {
    /// How many heads have queries.
    pub queries: usize,
    /// How many have keys and values. Each of these serves an equal group of the others.
    pub keys: usize,
    /// How many values a head has.
    pub width: usize,
}

/// Which positions the head reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Readout {
    /// The first, as BERT's `[CLS]`.
    First,
    /// The last.
    Last,
    /// The mean of all.
    Mean,
    /// The maximum of all.
    Max,
}

/// A transformer over inputs. Its large parts are shared, so a clone is cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Transformer {
    /// A row for each input.
    pub embedding: Arc<Matrix>,
    /// The factor on those rows.
    pub embedding_scale: f32,
    /// What is added at each position, from the first on.
    pub positions: Option<Arc<Matrix>>,
    /// The norm after that sum, as in BERT.
    pub embedding_norm: Option<Norm>,
    /// For rotary positions, the angle by which each pair of a head's values turns at each step.
    /// Value `i` is paired with the one half a head further on.
    pub frequencies: Option<Vec<f32>>,
    /// The most inputs of a word.
    pub longest: usize,
    /// Its heads of attention.
    pub heads: Heads,
    /// Whether a position sees only those up to itself.
    pub is_causal: bool,
    /// Whether each norm stands before its attention or MLP, and not after the sum.
    pub is_norm_first: bool,
    /// The blocks, from the input up.
    pub blocks: Arc<[TransformerBlock]>,
    /// The norm after the last block.
    pub final_norm: Option<Norm>,
    /// What the head reads.
    pub readout: Readout,
    /// The stages of the head before its last linear layer.
    pub head: Vec<Stage>,
    /// That layer's weight, which a language model may share with its embedding.
    pub output: Arc<Matrix>,
    /// That layer's bias.
    pub output_bias: Option<Vec<f32>>,
    /// What follows that layer.
    pub output_activation: Option<Activation>,
}

impl Transformer {
    /// How many values the residual stream has.
    pub fn width(&self) -> usize {
        self.embedding.columns()
    }

    /// Drops all outputs but those at `kept`, which come in that order.
    pub fn keep_outputs(&mut self, kept: &[usize]) -> Result<(), WeightsError> {
        let columns = self.output.columns();
        let row = |&output: &usize| self.output.values().chunks(columns).nth(output);
        let values = kept.iter().filter_map(row).flatten().copied().collect();
        self.output = Arc::new(Matrix::new(kept.len(), columns, values)?);
        if let Some(bias) = &mut self.output_bias {
            *bias = kept.iter().filter_map(|&output| bias.get(output).copied()).collect();
        }
        Ok(())
    }

    /// How many weights it has.
    pub fn parameters(&self) -> usize {
        let linear =
            |map: &Linear| map.weight.values().len() + map.bias.as_ref().map_or(0, Vec::len);
        let norm = |norm: &Option<Norm>| {
            norm.as_ref()
                .map_or(0, |norm| norm.scale.len() * (1 + usize::from(norm.shift.is_some())))
        };
        let block = |block: &TransformerBlock| {
            let mlp = block
                .mlp
                .as_ref()
                .map(|mlp| norm(&mlp.norm) + linear(&mlp.input) + linear(&mlp.output));
            let attention = linear(&block.attention_input) + linear(&block.attention_output);
            norm(&block.attention_norm) + attention + mlp.unwrap_or(0)
        };
        let stage = |stage: &Stage| if let Stage::Linear(map) = stage { linear(map) } else { 0 };
        let own_output = (!Arc::ptr_eq(&self.output, &self.embedding)).then_some(&self.output);
        let tables = [Some(&self.embedding), self.positions.as_ref(), own_output];
        tables.into_iter().flatten().map(|table| table.values().len()).sum::<usize>()
            + self.blocks.iter().map(block).sum::<usize>()
            + self.head.iter().map(stage).sum::<usize>()
            + norm(&self.embedding_norm)
            + norm(&self.final_norm)
            + self.output_bias.as_ref().map_or(0, Vec::len)
    }

    /// Fails unless all parts fit together.
    pub fn check(&self) -> Result<(), WeightsError> {
        let Heads { queries, keys, width: head_width } = self.heads;
        let width = self.width();
        let require = |fits: bool, part: &str| match fits {
            true => Ok(()),
            false => Err(WeightsError::Structure(format!(
                "the transformer's {part} does not fit the rest"
            ))),
        };
        let maps = |map: &Linear, inputs: usize, outputs: usize| {
            (map.weight.columns(), map.weight.rows()) == (inputs, outputs)
                && map.bias.as_ref().is_none_or(|bias| bias.len() == outputs)
        };
        let norms = |norm: &Option<Norm>| {
            norm.iter()
                .flat_map(|norm| norm.shift.iter().chain([&norm.scale]))
                .all(|values| values.len() == width)
        };
        let attended = queries.saturating_mul(head_width);
        let has_heads = keys > 0 && attended > 0 && queries.is_multiple_of(keys);
        require(has_heads && !self.blocks.is_empty(), "number of heads or blocks")?;
        let covers = |table: &Arc<Matrix>| table.columns() == width && table.rows() >= self.longest;
        require(self.longest > 0 && self.positions.iter().all(covers), "table of positions")?;
        require(self.frequencies.iter().all(|all| 2 * all.len() == head_width), "rotation")?;
        require(norms(&self.embedding_norm) && norms(&self.final_norm), "first or last norm")?;
        for (block, number) in self.blocks.iter().zip(1..) {
            let projected = attended.saturating_add((keys * head_width).saturating_mul(2));
            let attends = norms(&block.attention_norm)
                && maps(&block.attention_input, width, projected)
                && maps(&block.attention_output, attended, width);
            require(attends, &format!("attention in block {number}"))?;
            let feeds_forward = block.mlp.iter().all(|mlp| {
                let units = mlp.output.weight.columns();
                norms(&mlp.norm)
                    && mlp.activation.suits_a_transformer()
                    && maps(&mlp.input, width, units * (1 + usize::from(mlp.is_gated())))
                    && maps(&mlp.output, units, width)
            });
            require(feeds_forward, &format!("MLP in block {number}"))?;
        }
        Stage::check_all(&self.head, width)?;
        let has_bias = self.output_bias.iter().all(|bias| bias.len() == self.output.rows());
        require(
            has_bias && self.output.columns() == stage_outputs(&self.head, width),
            "output layer",
        )
    }
}

impl Activation {
    /// Whether a transformer's MLP can have it.
    pub fn suits_a_transformer(self) -> bool {
        self.suits_a_cell() || matches!(self, Self::Gelu | Self::GeluTanh | Self::Silu)
    }
}

//! A settled transformer, whose layers are listed under the key `transformer`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Reader, Settled, StageKind, Writer, numbered};
use crate::{Feeding, LoadError};
use autex_neural::weights::{Activation, Heads, Mlp, Norm, Readout, Transformer, TransformerBlock};

/// All of a [`Transformer`] that is no tensor.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Layout {
    embedding_scale: f32,
    embedding_norm: Option<NormKind>,
    longest: usize,
    heads: Heads,
    is_causal: bool,
    is_norm_first: bool,
    blocks: Vec<BlockKind>,
    final_norm: Option<NormKind>,
    pooling: Readout,
    head: Vec<StageKind>,
    /// Whether the output layer's weight is the embedding.
    is_tied: bool,
    output_activation: Option<Activation>,
    feeding: Feeding,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct BlockKind {
    attention_norm: Option<NormKind>,
    attention_scale: f32,
    mlp: Option<MlpKind>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MlpKind {
    norm: Option<NormKind>,
    activation: Activation,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NormKind {
    epsilon: f32,
    centres: bool,
}

/// The contents of a file that holds a transformer with its reading, beside further `metadata`.
pub fn write_settled_transformer(
    weights: &Transformer,
    feeding: Feeding,
    mut metadata: BTreeMap<String, String>,
) -> Result<Vec<u8>, serde_json::Error> {
    let mut writer = Writer::default();
    let is_tied = Arc::ptr_eq(&weights.output, &weights.embedding);
    let tables = [
        ("embedding.weight", Some(&*weights.embedding)),
        ("positions.weight", weights.positions.as_deref()),
        ("output.weight", (!is_tied).then_some(&*weights.output)),
    ];
    writer
        .matrices
        .extend(tables.into_iter().filter_map(|(name, table)| Some((name.into(), table?))));
    writer.vector("frequencies".into(), weights.frequencies.as_deref());
    writer.vector("output.bias".into(), weights.output_bias.as_deref());
    let layout = Layout {
        embedding_scale: weights.embedding_scale,
        embedding_norm: writer.norm("embedding_norm", weights.embedding_norm.as_ref()),
        longest: weights.longest,
        heads: weights.heads,
        is_causal: weights.is_causal,
        is_norm_first: weights.is_norm_first,
        blocks: numbered("blocks", &weights.blocks, |name, block| writer.attending(name, block)),
        final_norm: writer.norm("final_norm", weights.final_norm.as_ref()),
        pooling: weights.readout,
        head: numbered("head", &weights.head, |name, stage| writer.stage(name, stage)),
        is_tied,
        output_activation: weights.output_activation,
        feeding,
    };
    metadata.insert("transformer".into(), serde_json::to_string(&layout)?);
    Ok(writer.into_bytes(metadata))
}

impl<'a> Writer<'a> {
    fn attending(&mut self, name: &str, block: &'a TransformerBlock) -> BlockKind {
        self.linear(&format!("{name}.attention.input"), &block.attention_input);
        self.linear(&format!("{name}.attention.output"), &block.attention_output);
        let attention_norm =
            self.norm(&format!("{name}.attention.norm"), block.attention_norm.as_ref());
        let mlp = block.mlp.as_ref().map(|mlp| {
            self.linear(&format!("{name}.mlp.input"), &mlp.input);
            self.linear(&format!("{name}.mlp.output"), &mlp.output);
            let norm = self.norm(&format!("{name}.mlp.norm"), mlp.norm.as_ref());
            MlpKind { norm, activation: mlp.activation }
        });
        BlockKind { attention_norm, attention_scale: block.attention_scale, mlp }
    }

    fn norm(&mut self, name: &str, norm: Option<&'a Norm>) -> Option<NormKind> {
        let Norm { scale, shift, epsilon, centres } = norm?;
        self.vector(format!("{name}.weight"), Some(scale));
        self.vector(format!("{name}.bias"), shift.as_deref());
        Some(NormKind { epsilon: *epsilon, centres: *centres })
    }
}

pub(super) fn read(mut reader: Reader, layout: &str) -> Result<Settled, LoadError> {
    let layout: Layout = serde_json::from_str(layout)
        .map_err(|cause| LoadError::damaged(format!("its layout: {cause}")))?;
    let embedding = Arc::new(reader.0.matrix("embedding.weight")?);
    let weights = Transformer {
        output: match layout.is_tied {
            true => embedding.clone(),
            false => Arc::new(reader.0.matrix("output.weight")?),
        },
        embedding,
        embedding_scale: layout.embedding_scale,
        positions: reader.0.optional_matrix("positions.weight")?.map(Arc::new),
        embedding_norm: reader.norm("embedding_norm", layout.embedding_norm)?,
        frequencies: reader.0.optional_vector("frequencies")?,
        longest: layout.longest,
        heads: layout.heads,
        is_causal: layout.is_causal,
        is_norm_first: layout.is_norm_first,
        blocks: reader.all("blocks", &layout.blocks, Reader::attending)?.into(),
        final_norm: reader.norm("final_norm", layout.final_norm)?,
        readout: layout.pooling,
        head: reader.all("head", &layout.head, Reader::stage)?,
        output_bias: reader.0.optional_vector("output.bias")?,
        output_activation: layout.output_activation,
    };
    reader.0.finish(|_| false)?;
    weights.check()?;
    if layout.feeding.padding.is_some_and(|padding| padding.input >= weights.embedding.rows()) {
        return Err(LoadError::damaged("its padding is none of its inputs"));
    }
    Ok(Settled::Transformer(Box::new(weights), layout.feeding))
}

impl Reader {
    fn attending(&mut self, name: &str, kind: &BlockKind) -> Result<TransformerBlock, LoadError> {
        let mlp = match &kind.mlp {
            None => None,
            Some(mlp) => Some(Mlp {
                norm: self.norm(&format!("{name}.mlp.norm"), mlp.norm)?,
                input: self.0.linear(&format!("{name}.mlp.input"))?,
                activation: mlp.activation,
                output: self.0.linear(&format!("{name}.mlp.output"))?,
            }),
        };
        Ok(TransformerBlock {
            attention_norm: self.norm(&format!("{name}.attention.norm"), kind.attention_norm)?,
            attention_input: self.0.linear(&format!("{name}.attention.input"))?,
            attention_scale: kind.attention_scale,
            attention_output: self.0.linear(&format!("{name}.attention.output"))?,
            mlp,
        })
    }

    fn norm(&mut self, name: &str, kind: Option<NormKind>) -> Result<Option<Norm>, LoadError> {
        kind.map(|kind| self.0.norm(name, kind.epsilon, kind.centres)).transpose()
    }
}

//! A family's tensors as a [`Transformer`]: its body, and then its head.

use std::sync::Arc;

use autex_neural::weights::{
    Activation, Linear, Matrix, Mlp, Norm, Readout, Stage, Transformer, TransformerBlock,
};

use super::family::{Family, Options};
use crate::LoadError;
use crate::named::Named;

/// What a model gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Head {
    /// A score for each token of the vocabulary, at each position.
    Tokens,
    /// A score for each class, for the whole word.
    Sequence,
    /// A score for each class, at each position.
    Tags,
}

impl Head {
    /// The head of a class of `transformers`, by its name after the family's.
    pub(super) fn of_class(name: &str) -> Option<Self> {
        match name {
            "LMHeadModel" | "ForCausalLM" | "ForMaskedLM" | "ForPreTraining" => Some(Self::Tokens),
            "ForSequenceClassification" => Some(Self::Sequence),
            "ForTokenClassification" => Some(Self::Tags),
            _ => None,
        }
    }

    /// The head that the tensors would have in `transformers`.
    pub(super) fn of_tensors(tensors: &Named) -> Self {
        let has = |module: &str| tensors.has(&format!("{module}.weight"));
        let is_pooled = has("classifier") && (has("pooler.dense") || has("pre_classifier"));
        match has("classifier") || has("score") {
            _ if is_pooled || has("classifier.out_proj") => Self::Sequence,
            true => Self::Tags,
            false => Self::Tokens,
        }
    }
}

pub(super) struct Layers<'a> {
    pub(super) family: Family,
    pub(super) options: &'a Options,
    pub(super) tensors: &'a mut Named,
}

impl Layers<'_> {
    /// `first_position` is the row that a word's first token gets in the table of positions.
    pub(super) fn transformer(
        &mut self,
        embedding: Matrix,
        first_position: usize,
        head: Head,
        is_tied: bool,
    ) -> Result<Transformer, LoadError> {
        let modules = self.family.modules();
        let embedding = Arc::new(embedding);
        let positions = modules.positions.map(|module| self.positions(module, first_position));
        let positions = positions.transpose()?.map(Arc::new);
        let rows = positions.as_ref().map_or(usize::MAX, |table| table.rows());
        let blocks = (0..self.options.blocks).map(|height| self.block(height));
        let blocks = blocks.collect::<Result<_, _>>()?;
        let mut norm = |module: Option<&str>| module.map(|module| self.norm(module)).transpose();
        let mut transformer = Transformer {
            embedding_norm: norm(modules.embedding_norm)?,
            final_norm: norm(modules.final_norm)?,
            output: embedding.clone(),
            embedding,
            embedding_scale: 1.0,
            positions,
            frequencies: self.options.frequencies.clone(),
            longest: self.options.longest.min(rows),
            heads: self.options.heads,
            is_causal: self.options.is_causal,
            is_norm_first: !self.family.is_bert(),
            blocks,
            readout: Readout::Last,
            head: Vec::new(),
            output_bias: None,
            output_activation: None,
        };
        match head {
            Head::Tokens => self.add_token_head(&mut transformer, is_tied)?,
            Head::Sequence | Head::Tags => self.add_class_head(&mut transformer, head)?,
        }
        transformer.check()?;
        Ok(transformer)
    }

    fn norm(&mut self, module: &str) -> Result<Norm, LoadError> {
        self.tensors.norm(module, self.options.epsilon, !self.family.is_llama())
    }

    /// A single text has the first of BERT's token types at every position.
    fn positions(&mut self, module: &str, first: usize) -> Result<Matrix, LoadError> {
        let table = self.tensors.matrix(&format!("{module}.weight"))?;
        let width = table.columns();
        let mut values =
            table.values().get(first.saturating_mul(width)..).unwrap_or_default().to_vec();
        const TYPES: &str = "embeddings.token_type_embeddings.weight";
        if let Some(types) = self.tensors.optional_matrix(TYPES)? {
            if types.columns() != width {
                return Err(LoadError::tensor(TYPES, "does not fit the positions"));
            }
            let summands = types.values()[..width].iter().cycle();
            values.iter_mut().zip(summands).for_each(|(value, summand)| *value += summand);
        }
        Ok(Matrix::new(values.len() / width, width, values)?)
    }

    fn block(&mut self, height: usize) -> Result<TransformerBlock, LoadError> {
        let modules = self.family.modules();
        let path = |module: &str| format!("{}.{height}.{module}", modules.blocks);
        let mut linear = |names: &[&str]| match names {
            // GPT-2's `Conv1D` keeps a row for each input.
            [name] if self.family == Family::Gpt2 => {
                let Linear { weight, bias } = self.tensors.linear(&path(name))?;
                Ok(Linear { weight: weight.into_transposed(), bias })
            }
            [name] => self.tensors.linear(&path(name)),
            _ => self.tensors.stacked(&Vec::from_iter(names.iter().map(|name| path(name)))),
        };
        let attention_input = linear(modules.attention_input)?;
        let attention_output = linear(&[modules.attention_output])?;
        let input = linear(modules.mlp_input)?;
        let output = linear(&[modules.mlp_output])?;
        if input.weight.rows() != modules.mlp_input.len() * output.weight.columns() {
            return Err(LoadError::tensor(&path(modules.mlp_output), "does not fit its MLP"));
        }
        let depth = if self.options.scales_by_depth { height + 1 } else { 1 };
        let norm = Some(self.norm(&path(modules.mlp_norm))?);
        Ok(TransformerBlock {
            attention_norm: Some(self.norm(&path(modules.attention_norm))?),
            attention_input,
            attention_scale: self.options.attention_scale / depth as f32,
            attention_output,
            mlp: Some(Mlp { norm, input, activation: self.options.activation, output }),
        })
    }

    fn add_token_head(
        &mut self,
        transformer: &mut Transformer,
        is_tied: bool,
    ) -> Result<(), LoadError> {
        // The BERTs put a linear layer and a norm first. RoBERTa's activation there is fixed.
        let own = self.options.activation;
        let (transform, output, bias) = match self.family {
            Family::Bert => (
                Some((
                    "cls.predictions.transform.dense",
                    own,
                    "cls.predictions.transform.LayerNorm",
                )),
                "cls.predictions.decoder",
                "cls.predictions.bias",
            ),
            Family::Roberta => (
                Some(("lm_head.dense", Activation::Gelu, "lm_head.layer_norm")),
                "lm_head.decoder",
                "lm_head.bias",
            ),
            Family::DistilBert => {
                (Some(("vocab_transform", own, "vocab_layer_norm")), "vocab_projector", "")
            }
            Family::Gpt2 | Family::Llama | Family::Qwen2 => (None, "lm_head", ""),
        };
        if let Some((dense, activation, norm)) = transform {
            let dense = Stage::Linear(self.tensors.linear(dense)?);
            let norm = self.norm(norm)?;
            let shift = norm.shift.unwrap_or_else(|| vec![0.0; norm.scale.len()]);
            let norm = Stage::LayerNorm { scale: norm.scale, shift, epsilon: norm.epsilon };
            transformer.head = vec![dense, Stage::Activation(activation), norm];
        }
        let shared_bias = self.tensors.optional_vector(bias)?;
        transformer.output_bias =
            self.tensors.optional_vector(&format!("{output}.bias"))?.or(shared_bias);

        let name = format!("{output}.weight");
        if !is_tied {
            transformer.output = Arc::new(self.tensors.matrix(&name)?);
        } else if self
            .tensors
            .optional_matrix(&name)?
            .is_some_and(|own| own != *transformer.embedding)
        {
            // Releases of `transformers` disagree on which of the two then counts.
            let fault = "differs from the embedding to which it is tied; if it is meant to, set \
                         tie_word_embeddings to false in config.json";
            return Err(LoadError::tensor(&name, fault));
        }
        Ok(())
    }

    fn add_class_head(
        &mut self,
        transformer: &mut Transformer,
        head: Head,
    ) -> Result<(), LoadError> {
        let (pooler, output) = match (self.family, head) {
            (Family::Bert, Head::Sequence) => {
                (Some(("pooler.dense", Activation::Tanh)), "classifier")
            }
            (Family::Roberta, Head::Sequence) => {
                (Some(("classifier.dense", Activation::Tanh)), "classifier.out_proj")
            }
            (Family::DistilBert, Head::Sequence) => {
                (Some(("pre_classifier", Activation::Relu)), "classifier")
            }
            _ if self.tensors.has("score.weight") => (None, "score"),
            _ => (None, "classifier"),
        };
        if let Some((dense, activation)) = pooler {
            transformer.readout = Readout::First;
            transformer.head =
                vec![Stage::Linear(self.tensors.linear(dense)?), Stage::Activation(activation)];
        }
        let Linear { weight, bias } = self.tensors.linear(output)?;
        transformer.output = Arc::new(weight);
        transformer.output_bias = bias;
        Ok(())
    }
}

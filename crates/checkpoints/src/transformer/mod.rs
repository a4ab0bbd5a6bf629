//! Finds a transformer in a state dict: nanoGPT, minGPT, TransformerLens, a model around
//! `nn.TransformerEncoder`, or one whose blocks are written like theirs.
//!
//! Little of a transformer's arithmetic leaves a tensor, so most of this asks questions.

mod blocks;
mod positions;
mod spelling;

use std::sync::Arc;

use autex_neural::weights::{
    Activation, Heads, Linear, Matrix, Mlp, Norm, Readout, Stage, Transformer, TransformerBlock,
};

use self::blocks::{Modules, parent};
use crate::architecture::Architecture;
use crate::discovery::{EPSILONS, head, mentions, numbered};
use crate::named::Named;
use crate::state_dict::{Kind, StateDict, is_within, join};
use crate::tensor::Tensor;
use crate::{Conventions, Feeding, LoadError, Padding, Reading};

const ACTIVATIONS: [(&str, Activation); 5] = [
    ("relu", Activation::Relu),
    ("gelu", Activation::Gelu),
    ("gelu-tanh", Activation::GeluTanh),
    ("silu", Activation::Silu),
    ("tanh", Activation::Tanh),
];
const POOLINGS: [(&str, Readout); 4] = [
    ("last", Readout::Last),
    ("mean", Readout::Mean),
    ("first", Readout::First),
    ("max", Readout::Max),
];
const YES_OR_NO: [(&str, bool); 2] = [("yes", true), ("no", false)];
const MAX_HEADS: usize = 128;

/// Whether the state dict has attention, and no recurrent layer.
pub(super) fn is_in(state_dict: &StateDict) -> bool {
    let names = || state_dict.tensors.iter().map(|tensor| tensor.path());
    let attends = |(module, leaf)| {
        matches!(leaf, "in_proj_weight" | "W_Q")
            || (leaf == "weight" && blocks::has_queries(module))
    };
    names().any(attends) && names().all(|(_, leaf)| !leaf.starts_with("weight_hh"))
}

pub(super) fn read(
    mut state_dict: StateDict,
    conventions: &mut Conventions,
) -> Result<Reading, LoadError> {
    let lens_heads = spelling::unify(&mut state_dict.tensors)?;
    let mask = positions::take_masks(&mut state_dict.tensors)?;
    let rotation = positions::take_rotation(&mut state_dict.tensors)?;
    let modules = blocks::find(&mut state_dict.tensors, lens_heads.is_some(), conventions)?;
    let mut reader = Reader { rest: state_dict, conventions, width: 0 };

    // The blocks, and what the file does not say of their arithmetic.
    let first = &modules[0];
    let mut blocks =
        modules.iter().map(|block| reader.block(block)).collect::<Result<Vec<_>, _>>()?;
    let width = reader.width;
    let attended = blocks[0].attention_output.weight.columns();
    let count = reader.heads(&modules, lens_heads, attended)?;
    let heads = Heads { queries: count, keys: count, width: attended / count };
    let scale = reader.attention_scale(first, heads.width)?;
    blocks.iter_mut().for_each(|block| block.attention_scale = scale);
    let is_norm_first = blocks[0].attention_norm.is_none() || reader.is_norm_first(&modules)?;

    // What lies before and after them.
    let table = positions::take_table(&mut reader.rest.tensors, width)?;
    let (embedding, padding) = reader.embedding()?;
    let scales = [("1", 1.0), ("sqrt-width", (width as f32).sqrt())];
    let embedding_scale = reader.conventions.choose("embedding-scale", &scales)?;
    let positions = positions::settle(table, rotation, heads, &mut blocks, reader.conventions)?;
    let (embedding_norm, mut final_norm) = reader.outer_norms(first)?;
    if first.norms.is_empty() && is_norm_first && final_norm.is_none() {
        final_norm = reader.bare_norm()?;
    }
    let (head, output, output_activation) = reader.head(&modules, &embedding)?;

    let predicts = output.weight.rows() == embedding.rows() && embedding.rows() > 2;
    let seems_causal = mask.is_some() || predicts || first.is_gpt();
    let is_causal = reader.choose("causal", &YES_OR_NO, seems_causal)?;
    let usual = if seems_causal { Readout::Last } else { Readout::Mean };
    let readout = reader.choose("pooling", &POOLINGS, usual)?;

    let is_tied = output.weight == embedding;
    let embedding = Arc::new(embedding);
    let weights = Transformer {
        output: if is_tied { embedding.clone() } else { Arc::new(output.weight) },
        output_bias: output.bias,
        embedding,
        embedding_scale,
        longest: positions.longest.min(mask.filter(|_| is_causal).unwrap_or(usize::MAX)),
        positions: positions.table.map(Arc::new),
        frequencies: positions.frequencies,
        embedding_norm,
        heads,
        is_causal,
        is_norm_first,
        blocks: blocks.into(),
        final_norm,
        readout,
        head,
        output_activation,
    };
    weights.check()?;
    let feeding = Feeding { padding, ..Feeding::default() };
    Ok(Reading::Transformer { weights: Box::new(weights), feeding })
}

struct Reader<'a> {
    /// The tensors that have found no place yet, and all the modules.
    rest: StateDict,
    conventions: &'a mut Conventions,
    /// That of the residual stream, once a block is read.
    width: usize,
}

impl Reader<'_> {
    /// Asks a question whose usual answer is not always the first.
    fn choose<T: Copy + PartialEq>(
        &mut self,
        name: &str,
        options: &[(&str, T)],
        usual: T,
    ) -> Result<T, LoadError> {
        let mut options = options.to_vec();
        options.sort_by_key(|&(_, option)| option != usual);
        self.conventions.choose(name, &options)
    }

    fn take(&mut self, module: &str) -> Named {
        self.rest.tensors.extract_if(.., |tensor| is_within(&tensor.name, module)).collect()
    }

    /// The block, but for its scale.
    fn block(&mut self, modules: &Modules) -> Result<TransformerBlock, LoadError> {
        let mut tensors = self.take(&modules.block);
        let attention_input = tensors.stacked(&modules.attention_input)?;
        let attention_output = tensors.linear(&modules.attention_output)?;
        self.width = attention_input.weight.columns();
        let attention_norm = self.norm(&mut tensors, modules.norms.first())?;
        let mlp = match &modules.mlp {
            None => None,
            Some([input, output]) => Some(Mlp {
                norm: self.norm(&mut tensors, modules.norms.get(1))?,
                input: tensors.linear(input)?,
                activation: self.activation(modules)?,
                output: tensors.linear(output)?,
            }),
        };
        tensors.finish(|_| false)?;
        Ok(TransformerBlock {
            attention_norm,
            attention_input,
            attention_scale: 1.0,
            attention_output,
            mlp,
        })
    }

    fn norm(
        &mut self,
        tensors: &mut Named,
        module: Option<&String>,
    ) -> Result<Option<Norm>, LoadError> {
        let Some(module) = module else { return self.bare_norm() };
        if let Some(&Kind::Norm { epsilon }) = self.rest.kind(module) {
            return tensors.norm(module, epsilon, true).map(Some);
        }
        let centres = tensors.has(&join(module, "bias"))
            || self.conventions.choose("norm", &[("layer", true), ("rms", false)])?;
        let epsilon = self.conventions.choose("norm-epsilon", &EPSILONS)?;
        tensors.norm(module, epsilon, centres).map(Some)
    }

    /// Where there are no weights there may still be a norm, as TransformerLens folds them away.
    fn bare_norm(&mut self) -> Result<Option<Norm>, LoadError> {
        let kinds = [("none", None), ("layer", Some(true)), ("rms", Some(false))];
        let Some(centres) = self.conventions.ask("bare-norm", &kinds)? else { return Ok(None) };
        let epsilon = self.conventions.choose("norm-epsilon", &EPSILONS)?;
        Ok(Some(Norm { scale: vec![1.0; self.width], shift: None, epsilon, centres }))
    }

    fn activation(&mut self, modules: &Modules) -> Result<Activation, LoadError> {
        let mut inner = self.rest.modules.iter().filter(|own| is_within(&own.name, &modules.block));
        let held = inner.find_map(|module| match module.kind {
            Kind::Activation(activation) => Some(activation),
            _ => None,
        });
        match (self.rest.kind(&modules.block), held) {
            (Some(&Kind::EncoderLayer { activation: Some(known), .. }), _)
            | (Some(Kind::EncoderLayer { .. }), Some(known)) => Ok(known),
            (Some(Kind::EncoderLayer { .. }), None) => {
                self.conventions.ask("activation", &ACTIVATIONS)
            }
            _ => {
                let usual = if modules.is_gpt() { Activation::Gelu } else { Activation::Relu };
                self.choose("activation", &ACTIVATIONS, held.unwrap_or(usual))
            }
        }
    }

    /// What the file says of every block, if it says anything.
    fn common<T: Copy + PartialEq>(
        modules: &[Modules],
        fact: impl Fn(&Modules) -> Option<T>,
    ) -> Result<Option<T>, LoadError> {
        let first = fact(&modules[0]);
        match modules.iter().find(|block| fact(block) != first) {
            None => Ok(first),
            Some(block) => Err(blocks::refusal(&block.block, "is built unlike the first block")),
        }
    }

    fn heads(
        &mut self,
        modules: &[Modules],
        shown: Option<usize>,
        attended: usize,
    ) -> Result<usize, LoadError> {
        let known = Self::common(modules, |block| match self.rest.kind(&block.attention) {
            Some(&Kind::Attention { heads }) => heads,
            _ => block.heads,
        })?;
        if let Some(count) = shown.or(known).filter(|&count| count > 0) {
            return Ok(count);
        }
        let counts = (1..=MAX_HEADS).filter(|&count| attended.is_multiple_of(count));
        let mut options = Vec::from_iter(counts.map(|count| (count.to_string(), count)));
        // Settings that were saved beside the weights make an answer usual.
        options.sort_by_key(|&(_, count)| Some(count) != self.rest.heads);
        match Some(options[0].1) == self.rest.heads {
            true => self.conventions.choose("heads", &options),
            false => self.conventions.ask("heads", &options),
        }
    }

    fn attention_scale(&mut self, block: &Modules, head_width: usize) -> Result<f32, LoadError> {
        let over_root = |width: usize| 1.0 / (width as f32).sqrt();
        if block.is_pytorch() {
            return Ok(over_root(head_width));
        }
        let scales =
            [("head", over_root(head_width)), ("width", over_root(self.width)), ("none", 1.0)];
        self.conventions.choose("attention-scale", &scales)
    }

    fn is_norm_first(&mut self, modules: &[Modules]) -> Result<bool, LoadError> {
        let known = Self::common(modules, |block| match self.rest.kind(&block.block) {
            Some(&Kind::EncoderLayer { is_norm_first, .. }) => is_norm_first,
            _ => None,
        })?;
        let places = [("before", true), ("after", false)];
        known.map_or_else(|| self.choose("norm-place", &places, !modules[0].is_pytorch()), Ok)
    }

    /// The table of the inputs, and its row for padding.
    fn embedding(&mut self) -> Result<(Matrix, Option<Padding>), LoadError> {
        let tensors = &self.rest.tensors;
        let has_bias = |module: &str| tensors.iter().any(|other| other.path() == (module, "bias"));
        let fits = |tensor: &&Tensor| {
            matches!(tensor.shape[..], [_, columns] if columns == self.width)
                && !has_bias(tensor.path().0)
                && self.rest.kind(tensor.path().0) != Some(&Kind::Linear)
        };
        let mut names = Vec::from_iter(tensors.iter().filter(fits).map(|tensor| &tensor.name));
        let is_named = |name: &&String| {
            mentions(name, &["emb", "wte", "tok"]) && !mentions(name, &["unemb", "head", "out"])
        };
        if names.iter().any(is_named) {
            names.retain(is_named);
        }
        if names.is_empty() {
            let cause = "the transformer has no embedding; export the network to ONNX";
            return Err(LoadError::Unsupported(cause.into()));
        }
        let options = Vec::from_iter(names.into_iter().map(|name| (name, name.clone())));
        let name = self.conventions.choose("embedding", &options)?;

        let marked = match self.rest.kind(parent(&name)) {
            Some(Kind::Embedding { padding }) => *padding,
            _ => None,
        };
        let mut taken = Named::from_iter(self.rest.tensors.extract_if(.., |own| own.name == name));
        let embedding = taken.matrix(&name)?;
        let marked = marked.map(|input| Padding { input, is_masked: false });
        let padding = Architecture::padding_in(&embedding, marked);
        Ok((embedding, padding))
    }

    /// The norms after the embedding and after the last block. Any other is left to the head.
    fn outer_norms(&mut self, block: &Modules) -> Result<(Option<Norm>, Option<Norm>), LoadError> {
        let tensors = &self.rest.tensors;
        // A batch normalisation, and one in a `Sequential` with a linear layer, are the head's.
        let is_of_head = |module: &str| {
            tensors.iter().any(|other| {
                let is_beside =
                    numbered(module).is_some_and(|(list, _)| is_within(&other.name, list));
                other.path() == (module, "running_mean") || (is_beside && other.shape.len() == 2)
            })
        };
        let weights = tensors.iter().filter(|tensor| tensor.shape == [self.width]);
        let norms = weights.map(Tensor::path).filter(|&(module, leaf)| {
            leaf == "weight" && !module.is_empty() && !is_of_head(module)
        });
        let mut norms = Vec::from_iter(norms.map(|(module, _)| module.to_owned()));
        let encoders = join(parent(parent(&block.block)), "norm");
        let is_final = |module: &str| {
            module.ends_with("ln_f")
                || module.ends_with("ln_final")
                || (module == encoders && module != "norm")
        };
        norms.sort_by_key(|module| !is_final(module));

        let mut found = [None, None];
        for module in norms {
            let places = [("embedding", Some(0)), ("blocks", Some(1)), ("pooling", None)];
            let mut free = places.to_vec();
            free.retain(|(_, place)| place.is_none_or(|place: usize| found[place].is_none()));
            let place = if is_final(&module) && found[1].is_none() {
                Some(1)
            } else {
                let usual = if mentions(&module, &["emb", "input"]) { 0 } else { 1 };
                let usual = Some(usual).filter(|&place| found[place].is_none());
                self.choose(&format!("place-{}", module.escape_debug()), &free, usual)?
            };
            if let Some(place) = place {
                let mut tensors = self.take(&module);
                found[place] = self.norm(&mut tensors, Some(&module))?;
                tensors.finish(|_| false)?;
            }
        }
        Ok(found.into())
    }

    /// All that is left: the stages before the last linear layer, that layer, and what follows it.
    fn head(
        &mut self,
        blocks: &[Modules],
        embedding: &Matrix,
    ) -> Result<(Vec<Stage>, Linear, Option<Activation>), LoadError> {
        // A module that only code calls, such as one that adds positions, is no hint at the head.
        self.rest.modules.retain(|module| {
            let is_unplaced = matches!(module.kind, Kind::Unknown(_)) && module.sequence.is_none();
            !is_unplaced && blocks.iter().all(|block| !is_within(&module.name, &block.block))
        });
        if self.rest.tensors.is_empty() && self.conventions.choose("tied", &YES_OR_NO)? {
            let tied = Tensor::of_matrix("output.weight", embedding);
            self.rest.tensors.push(tied);
        }
        let may_open = !blocks[0].is_gpt() && blocks[0].mlp.is_some();
        let mut stages = head(&self.rest, self.width, may_open, self.conventions)?;
        let last = match stages.pop_if(|stage| matches!(stage, Stage::Activation(_))) {
            Some(Stage::Activation(activation)) => Some(activation),
            _ => None,
        };
        match stages.pop() {
            Some(Stage::Linear(output)) => Ok((stages, output, last)),
            _ => Err(LoadError::Unsupported(
                "the transformer does not end in a linear layer; export the network to ONNX".into(),
            )),
        }
    }
}

//! Hugging Face folders: `config.json`, the weights, and perhaps a tokenizer. No code in one is run.

mod config;
mod family;
mod files;
mod layers;
mod tokenizer;

use std::path::Path;

use autex_automata::Task;
use autex_neural::weights::{Activation, Readout, Transformer};
use serde_json::Value;

use self::config::Config;
use self::family::Family;
pub(crate) use self::files::folder_of;
use self::layers::{Head, Layers};
pub use self::tokenizer::{Frame, Tokenizer};
use crate::named::Named;
use crate::tensor::Tensor;
use crate::{Conventions, Feeding, LoadError, Padding, Reading};

pub(crate) struct Folder {
    transformer: Transformer,
    head: Head,
    /// Whether its class is one of `transformers`, whose code we know.
    is_standard: bool,
    padding: Option<usize>,
    unknown_keys: Vec<String>,
    pub(crate) tokenizer: Option<Tokenizer>,
    pub(crate) is_half_precision: bool,
    /// The tensors that the model does not use.
    pub(crate) beside: Vec<String>,
}

impl Folder {
    pub(crate) fn read(folder: &Path) -> Result<Self, LoadError> {
        let config = files::read_json(folder, "config.json")?.ok_or_else(|| {
            if folder.join("saved_model.pb").is_file() {
                return LoadError::saved_model();
            }
            let fault =
                "this folder has no config.json; name a Hugging Face model's folder, or one file";
            LoadError::Unsupported(fault.into())
        })?;
        let mut config = Config::new(config)?;
        let family = Family::of(&config.or("model_type", String::new())?)?;
        let mut model = Self::new(family, &mut config, files::read_tensors(folder)?)?;
        // A chat model lists several ends, of which the first is that of a text.
        let end: Value = config.or("eos_token_id", Value::Null)?;
        let end = end.as_u64().or(end[0].as_u64()).map(|end| end as usize);
        model.tokenizer = Tokenizer::read(folder, family, model.transformer.embedding.rows(), end)?;
        model.unknown_keys = config.unknown();
        Ok(model)
    }

    fn new(family: Family, config: &mut Config, tensors: Vec<Tensor>) -> Result<Self, LoadError> {
        let is_half_precision =
            tensors.iter().any(|tensor| tensor.element.reduced_precision().is_some());
        let mut tensors =
            Named::from_iter(tensors.into_iter().map(|tensor| renamed(tensor, family)));
        let classes: Vec<String> = config.or("architectures", Vec::new())?;
        let class = classes.first().and_then(|class| class.strip_prefix(family.class_prefix()));
        if class == Some("Model") {
            let fault =
                "the model has no head, so it gives no scores; save it with the one that you use";
            return Err(LoadError::Unsupported(fault.into()));
        }
        let standard = class.and_then(Head::of_class);
        let head = standard.unwrap_or_else(|| Head::of_tensors(&tensors));

        // Of two tied weights, a file may keep either.
        let is_tied = config.or("tie_word_embeddings", !family.is_llama())?;
        let name = format!("{}.weight", family.modules().embedding);
        let is_dropped = is_tied && !tensors.has(&name) && tensors.has("lm_head.weight");
        let embedding = tensors.matrix(if is_dropped { "lm_head.weight" } else { &name })?;

        // RoBERTa counts positions from its padding on, and a causal classifier reads the last token
        // that is no padding. To any other model, padding is a token like the rest.
        let declared: Option<i64> = config.optional("pad_token_id")?;
        let declared = declared.and_then(|input| usize::try_from(input).ok());
        let (padding, first_position) = match family {
            Family::Roberta => (declared.or(Some(1)), declared.unwrap_or(1) + 1),
            _ => (declared.filter(|_| head == Head::Sequence && !family.is_bert()), 0),
        };
        let padding = padding.filter(|&input| input < embedding.rows());

        let options = family.options(config, embedding.columns())?;
        let mut layers = Layers { family, options: &options, tensors: &mut tensors };
        let transformer = layers.transformer(embedding, first_position, head, is_tied)?;
        let beside = tensors.finish(|name| {
            const BUFFERS: [&str; 5] =
                [".attn.bias", ".masked_bias", ".inv_freq", ".position_ids", ".token_type_ids"];
            // A standard class has no use for the heads of pretraining.
            let is_other_head = ["pooler.", "cls."].iter().any(|module| name.starts_with(module));
            BUFFERS.iter().any(|end| name.ends_with(end)) || (is_other_head && standard.is_some())
        })?;
        Ok(Self {
            transformer,
            head,
            is_standard: standard.is_some(),
            padding,
            unknown_keys: Vec::new(),
            tokenizer: None,
            is_half_precision,
            beside,
        })
    }

    /// What the outputs mean, where their number does not say it.
    pub(crate) fn task(&self) -> Option<Task> {
        match self.head {
            Head::Tokens if self.transformer.is_causal => Some(Task::LanguageModel),
            _ => (self.transformer.output.rows() > 2).then_some(Task::Classifier),
        }
    }

    pub(crate) fn reading(&self, conventions: &mut Conventions) -> Result<Reading, LoadError> {
        for key in &self.unknown_keys {
            if conventions.ask(&format!("key-{key}"), &[("ignored", false), ("matters", true)])? {
                let key = key.escape_debug();
                return Err(LoadError::Unsupported(format!(
                    "autex cannot follow {key}; export the model to ONNX"
                )));
            }
        }
        let mut weights = Box::new(self.transformer.clone());
        let outputs = [
            ("none", None),
            ("sigmoid", Some(Activation::Sigmoid)),
            ("softmax", Some(Activation::Softmax)),
            ("log-softmax", Some(Activation::LogSoftmax)),
        ];
        if self.is_standard {
            // Without this, a check would search for what the configuration has already said.
            if conventions.given("output").is_some() {
                weights.output_activation = conventions.offer("output", &outputs)?;
            }
        } else {
            weights.output_activation = conventions.choose("output", &outputs)?;
            if self.head != Head::Tokens {
                let mut poolings = [
                    ("last", Readout::Last),
                    ("first", Readout::First),
                    ("mean", Readout::Mean),
                    ("max", Readout::Max),
                ];
                poolings.sort_by_key(|&(_, readout)| readout != weights.readout);
                weights.readout = conventions.choose("pooling", &poolings)?;
            }
        }
        let feeding = Feeding {
            padding: self.padding.map(|input| Padding { input, is_masked: true }),
            tags: self.head != Head::Sequence && weights.readout == Readout::Last,
            skips_end: true,
            skips_padding: true,
            ..Feeding::default()
        };
        Ok(Reading::Transformer { weights, feeding })
    }
}

/// The tensor under the name that it has in the family's bare model, in today's spelling.
fn renamed(mut tensor: Tensor, family: Family) -> Tensor {
    let name = tensor.name.strip_prefix(family.tensor_prefix()).unwrap_or(&tensor.name);
    tensor.name = name
        .replace("LayerNorm.gamma", "LayerNorm.weight")
        .replace("LayerNorm.beta", "LayerNorm.bias");
    tensor
}

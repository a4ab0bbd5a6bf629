//! What tells GPT-2, Llama and BERT apart: the keys of their options, and the names of their tensors.

use std::f32::consts::TAU;

use autex_neural::weights::{Activation, Heads};
use serde_json::Value;

use super::config::{Config, unsupported};
use crate::LoadError;

/// The most values in one head of attention.
const MAX_HEAD_WIDTH: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Gpt2,
    Llama,
    Qwen2,
    Bert,
    Roberta,
    DistilBert,
}

/// The options of the one block that serves all families.
pub(super) struct Options {
    pub(super) blocks: usize,
    pub(super) heads: Heads,
    pub(super) longest: usize,
    pub(super) activation: Activation,
    pub(super) epsilon: f32,
    pub(super) is_causal: bool,
    pub(super) frequencies: Option<Vec<f32>>,
    /// The factor on the attention's scores, and whether it is also divided by the block's number.
    pub(super) attention_scale: f32,
    pub(super) scales_by_depth: bool,
}

/// The names of the modules, after the family's prefix.
pub(super) struct Modules {
    pub(super) embedding: &'static str,
    pub(super) positions: Option<&'static str>,
    pub(super) embedding_norm: Option<&'static str>,
    pub(super) blocks: &'static str,
    pub(super) attention_norm: &'static str,
    pub(super) attention_input: &'static [&'static str],
    pub(super) attention_output: &'static str,
    pub(super) mlp_norm: &'static str,
    pub(super) mlp_input: &'static [&'static str],
    pub(super) mlp_output: &'static str,
    pub(super) final_norm: Option<&'static str>,
}

const GPT2: Modules = Modules {
    embedding: "wte",
    positions: Some("wpe"),
    embedding_norm: None,
    blocks: "h",
    attention_norm: "ln_1",
    attention_input: &["attn.c_attn"],
    attention_output: "attn.c_proj",
    mlp_norm: "ln_2",
    mlp_input: &["mlp.c_fc"],
    mlp_output: "mlp.c_proj",
    final_norm: Some("ln_f"),
};

const LLAMA: Modules = Modules {
    embedding: "embed_tokens",
    positions: None,
    embedding_norm: None,
    blocks: "layers",
    attention_norm: "input_layernorm",
    attention_input: &["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    attention_output: "self_attn.o_proj",
    mlp_norm: "post_attention_layernorm",
    mlp_input: &["mlp.gate_proj", "mlp.up_proj"],
    mlp_output: "mlp.down_proj",
    final_norm: Some("norm"),
};

const BERT: Modules = Modules {
    embedding: "embeddings.word_embeddings",
    positions: Some("embeddings.position_embeddings"),
    embedding_norm: Some("embeddings.LayerNorm"),
    blocks: "encoder.layer",
    attention_norm: "attention.output.LayerNorm",
    attention_input: &["attention.self.query", "attention.self.key", "attention.self.value"],
    attention_output: "attention.output.dense",
    mlp_norm: "output.LayerNorm",
    mlp_input: &["intermediate.dense"],
    mlp_output: "output.dense",
    final_norm: None,
};

const DISTILBERT: Modules = Modules {
    blocks: "transformer.layer",
    attention_norm: "sa_layer_norm",
    attention_input: &["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    attention_output: "attention.out_lin",
    mlp_norm: "output_layer_norm",
    mlp_input: &["ffn.lin1"],
    mlp_output: "ffn.lin2",
    ..BERT
};

impl Family {
    /// Each with its `model_type`, the start of its classes' names, and its tensors' prefix.
    const ALL: [(Self, &str, &str, &str); 6] = [
        (Self::Gpt2, "gpt2", "GPT2", "transformer."),
        (Self::Llama, "llama", "Llama", "model."),
        (Self::Qwen2, "qwen2", "Qwen2", "model."),
        (Self::Bert, "bert", "Bert", "bert."),
        (Self::Roberta, "roberta", "Roberta", "roberta."),
        (Self::DistilBert, "distilbert", "DistilBert", "distilbert."),
    ];

    pub(super) fn of(model_type: &str) -> Result<Self, LoadError> {
        let found = Self::ALL.iter().find(|family| family.1 == model_type);
        found.map(|family| family.0).ok_or_else(|| {
            LoadError::Unsupported(format!(
                "config.json has the model_type {model_type:?}, and autex knows {}; export the model to ONNX",
                Self::ALL.map(|family| family.1).join(", ")
            ))
        })
    }

    pub(super) fn class_prefix(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    pub(super) fn tensor_prefix(self) -> &'static str {
        Self::ALL[self as usize].3
    }

    pub(super) fn is_llama(self) -> bool {
        matches!(self, Self::Llama | Self::Qwen2)
    }

    pub(super) fn is_bert(self) -> bool {
        matches!(self, Self::Bert | Self::Roberta | Self::DistilBert)
    }

    pub(super) fn modules(self) -> Modules {
        match self {
            Self::Gpt2 => GPT2,
            Self::Llama | Self::Qwen2 => LLAMA,
            Self::Bert | Self::Roberta => BERT,
            Self::DistilBert => DISTILBERT,
        }
    }

    /// Reads the keys, with the defaults of `transformers`. Widths are taken from the tensors.
    pub(super) fn options(self, config: &mut Config, width: usize) -> Result<Options, LoadError> {
        let (blocks, heads, longest, activation, epsilon) = match self {
            Self::Gpt2 => (
                ("n_layer", 12),
                ("n_head", 12),
                ("n_positions", 1024),
                ("activation_function", "gelu_new"),
                ("layer_norm_epsilon", 1e-5),
            ),
            Self::Llama | Self::Qwen2 => (
                ("num_hidden_layers", 32),
                ("num_attention_heads", 32),
                ("max_position_embeddings", if self == Self::Llama { 2048 } else { 32768 }),
                ("hidden_act", "silu"),
                ("rms_norm_eps", 1e-6),
            ),
            Self::Bert | Self::Roberta => (
                ("num_hidden_layers", 12),
                ("num_attention_heads", 12),
                ("max_position_embeddings", 512),
                ("hidden_act", "gelu"),
                ("layer_norm_eps", 1e-12),
            ),
            // Its epsilon is fixed in its code, so no key has this name.
            Self::DistilBert => (
                ("n_layers", 6),
                ("n_heads", 12),
                ("max_position_embeddings", 512),
                ("activation", "gelu"),
                ("", 1e-12),
            ),
        };
        for key in ["n_embd", "n_inner", "hidden_size", "intermediate_size", "dim", "hidden_dim"] {
            config.optional::<usize>(key)?;
        }
        let queries: usize = config.or(heads.0, heads.1)?;
        let mut heads = Heads { queries, keys: queries, width: width / queries.max(1) };
        if self.is_llama() {
            heads.keys = config.or("num_key_value_heads", queries)?;
            heads.width = config.or("head_dim", heads.width)?;
        }
        if heads.width > MAX_HEAD_WIDTH {
            return Err(LoadError::Limit(format!("a head has more than {MAX_HEAD_WIDTH} values")));
        }
        let mut options = Options {
            blocks: config.or(blocks.0, blocks.1)?,
            heads,
            longest: config.or(longest.0, longest.1)?,
            activation: named_activation(
                activation.0,
                &config.or(activation.0, activation.1.to_owned())?,
            )?,
            epsilon: config.or(epsilon.0, epsilon.1)?,
            is_causal: config.or("is_decoder", false)? && self != Self::DistilBert
                || !self.is_bert(),
            frequencies: None,
            attention_scale: (heads.width as f32).sqrt().recip(),
            scales_by_depth: false,
        };
        match self {
            Self::Gpt2 => {
                if !config.or("scale_attn_weights", true)? {
                    options.attention_scale = 1.0;
                }
                options.scales_by_depth = config.or("scale_attn_by_inverse_layer_idx", false)?;
            }
            Self::Llama | Self::Qwen2 => {
                // The tensors show whether there are biases.
                config.optional::<bool>("attention_bias")?;
                config.optional::<bool>("mlp_bias")?;
                options.frequencies = Some(frequencies(config, heads.width)?);
                options.longest = options.longest.min(sliding_window(config)?);
            }
            Self::Bert | Self::Roberta | Self::DistilBert => {
                config.require("position_embedding_type", "absolute")?;
            }
        }
        Ok(options)
    }
}

fn named_activation(key: &str, name: &str) -> Result<Activation, LoadError> {
    Ok(match name {
        "gelu" | "gelu_python" => Activation::Gelu,
        "gelu_new" | "gelu_fast" | "gelu_pytorch_tanh" | "gelu_accurate" => Activation::GeluTanh,
        "relu" => Activation::Relu,
        "silu" | "swish" => Activation::Silu,
        "tanh" => Activation::Tanh,
        "sigmoid" => Activation::Sigmoid,
        "linear" => Activation::Identity,
        _ => return Err(unsupported(key, &name.into())),
    })
}

/// The length up to which a sliding window changes nothing.
fn sliding_window(config: &mut Config) -> Result<usize, LoadError> {
    let kinds: Vec<String> = config.or("layer_types", Vec::new())?;
    let is_known = |kind: &String| ["full_attention", "sliding_attention"].contains(&kind.as_str());
    if !kinds.iter().all(is_known) {
        return Err(unsupported("layer_types", &kinds.into()));
    }
    let size = config.or("sliding_window", 4096)?;
    Ok(if config.or("use_sliding_window", false)? { size } else { usize::MAX })
}

/// The rotary frequencies. Version 5 of `transformers` keeps their keys in `rope_parameters`.
fn frequencies(config: &mut Config, head_width: usize) -> Result<Vec<f32>, LoadError> {
    let older: Option<Value> = config.optional("rope_scaling")?;
    let keys = older.or(config.optional("rope_parameters")?);
    let mut rope = Config::new(keys.unwrap_or_else(|| serde_json::json!({})))?;
    config.require("partial_rotary_factor", 1.0)?;
    rope.require("partial_rotary_factor", 1.0)?;
    let base: f32 = rope.or("rope_theta", config.or("rope_theta", 1e4)?)?;
    let older_kind = rope.or("type", String::from("default"))?;
    let kind = rope.or("rope_type", older_kind)?;

    let plain =
        (0..head_width / 2).map(|pair| base.powf((2 * pair) as f32 / head_width as f32).recip());
    let mut need =
        |key: &str| rope.optional::<f32>(key)?.ok_or_else(|| unsupported(key, &Value::Null));
    let frequencies: Vec<f32> = match kind.as_str() {
        "default" => plain.collect(),
        "linear" => {
            let factor = need("factor")?;
            plain.map(|frequency| frequency / factor).collect()
        }
        // Slow pairs are slowed by the factor, fast ones stay, and those between are blended.
        "llama3" => {
            let factor = need("factor")?;
            let low = need("low_freq_factor")?;
            let high = need("high_freq_factor")?;
            let context = need("original_max_position_embeddings")?;
            let blend = |frequency: f32| {
                let kept = ((context * frequency / TAU - low) / (high - low)).clamp(0.0, 1.0);
                (1.0 - kept) * frequency / factor + kept * frequency
            };
            plain.map(blend).collect()
        }
        _ => return Err(unsupported("rope_type", &kind.into())),
    };
    match rope.unknown().first() {
        Some(key) => Err(unsupported("a rotary option", &key.as_str().into())),
        None if frequencies.iter().all(|frequency| frequency.is_finite()) => Ok(frequencies),
        None => Err(unsupported("rope_theta", &base.into())),
    }
}

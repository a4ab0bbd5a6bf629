//! A folder's `config.json`. Each key that is read is crossed off, so that none goes unnoticed.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::LoadError;

/// Keys that change no output of a model in evaluation mode: those of training, of generation and of
/// bookkeeping, and those that `transformers` never reads.
const INERT: &str = "_attn_implementation _attn_implementation_autoset _commit_hash _name_or_path _num_labels
    attention_dropout attention_probs_dropout_prob attn_pdrop bad_words_ids begin_suppress_tokens
    bos_token_id chunk_size_feed_forward classifier_dropout decoder_start_token_id directionality
    diversity_penalty do_sample dropout dtype early_stopping embd_pdrop encoder_no_repeat_ngram_size
    eos_token_ids exponential_decay_length_penalty finetuning_task forced_bos_token_id
    forced_eos_token_id gradient_checkpointing hidden_dropout hidden_dropout_prob id2label
    initializer_range is_llama_config label2id length_penalty max_length max_window_layers min_length
    n_ctx n_special no_repeat_ngram_size num_beam_groups num_beams num_labels num_return_sequences
    output_attentions output_hidden_states output_past output_scores pad_token_id pooler_fc_size
    pooler_num_attention_heads pooler_num_fc_layers pooler_size_per_head pooler_type
    predict_special_tokens prefix pretraining_tp problem_type qa_dropout remove_invalid_values
    reorder_and_upcast_attn repetition_penalty resid_pdrop return_dict return_dict_in_generate
    sep_token_id seq_classif_dropout sinusoidal_pos_embds summary_activation summary_first_dropout
    summary_proj_to_labels summary_type summary_use_proj suppress_tokens task_specific_params
    temperature tf_legacy_loss tie_weights_ tokenizer_class top_k top_p torch_dtype torchscript
    transformers.js_config transformers_version type_vocab_size typical_p use_bfloat16 use_cache
    vocab_size";

/// Keys that switch on what we cannot run, unless they are null, false or empty.
const SWITCHES: [&str; 9] = [
    "add_cross_attention",
    "auto_map",
    "cross_attention_hidden_size",
    "is_encoder_decoder",
    "pruned_heads",
    "quantization_config",
    "rope_interleaved",
    "tie_encoder_decoder",
    "use_mrope",
];

pub(super) struct Config(Map<String, Value>);

impl Config {
    pub(super) fn new(json: Value) -> Result<Self, LoadError> {
        let Value::Object(keys) = json else {
            return Err(LoadError::Unsupported("config.json holds no JSON object".into()));
        };
        let mut config = Self(keys);
        for key in SWITCHES {
            match config.0.remove(key) {
                None | Some(Value::Null | Value::Bool(false)) => {}
                Some(Value::Object(entries)) if entries.is_empty() => {}
                Some(value) => return Err(unsupported(key, &value)),
            }
        }
        Ok(config)
    }

    /// The value of `key`, unless it is missing or null.
    pub(super) fn optional<T: DeserializeOwned>(
        &mut self,
        key: &str,
    ) -> Result<Option<T>, LoadError> {
        let value = self.0.remove(key).unwrap_or_default();
        serde_json::from_value(value.clone()).map_err(|_| unsupported(key, &value))
    }

    /// The value of `key`, or the default that `transformers` has for it.
    pub(super) fn or<T: DeserializeOwned>(
        &mut self,
        key: &str,
        default: T,
    ) -> Result<T, LoadError> {
        Ok(self.optional(key)?.unwrap_or(default))
    }

    /// Fails if `key` has another value than `only`.
    pub(super) fn require(&mut self, key: &str, only: impl Into<Value>) -> Result<(), LoadError> {
        match self.0.remove(key) {
            Some(value) if !value.is_null() && value != only.into() => {
                Err(unsupported(key, &value))
            }
            _ => Ok(()),
        }
    }

    /// The keys that nobody has read, and that are not known to be inert.
    pub(super) fn unknown(self) -> Vec<String> {
        let is_inert = |key: &String| INERT.split_whitespace().any(|inert| inert == key);
        self.0.into_iter().map(|(key, _)| key).filter(|key| !is_inert(key)).collect()
    }
}

pub(super) fn unsupported(key: &str, value: &Value) -> LoadError {
    let value: String = value.to_string().chars().take(80).collect();
    LoadError::Unsupported(format!(
        "config.json has {key} = {value}, which autex cannot follow; export the model to ONNX"
    ))
}

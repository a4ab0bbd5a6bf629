//! The attributes and hooks that we know of PyTorch's modules. Any other may change what a module
//! computes, so it is refused.

use super::pickle::{Id, Pickle};

/// What every module has, in this or an earlier release. No hook but the forward ones runs in
/// inference.
const MODULE: &str = "training _parameters _buffers _modules _non_persistent_buffers_set _backend \
                      _backward_hooks _backward_pre_hooks _is_full_backward_hook _forward_hooks \
                      _forward_hooks_with_kwargs _forward_hooks_always_called _forward_pre_hooks \
                      _forward_pre_hooks_with_kwargs _state_dict_hooks _state_dict_pre_hooks \
                      _load_state_dict_pre_hooks _load_state_dict_post_hooks _is_hf_initialized";

/// The further attributes of a class that we can follow, with spaces between them.
fn own(class: &str) -> Option<&'static str> {
    Some(match class {
        "Embedding" => {
            "num_embeddings embedding_dim padding_idx max_norm norm_type scale_grad_by_freq sparse"
        }
        "Linear" | "NonDynamicallyQuantizableLinear" | "_LinearWithBias" => {
            "in_features out_features"
        }
        "MultiheadAttention" => {
            "embed_dim kdim vdim _qkv_same_embed_dim num_heads dropout batch_first head_dim bias_k \
             bias_v add_zero_attn"
        }
        "TransformerEncoderLayer" => "norm_first activation activation_relu_or_gelu",
        "TransformerEncoder" => "num_layers norm enable_nested_tensor use_nested_tensor mask_check",
        "Conv1d" => {
            "in_channels out_channels kernel_size stride padding dilation transposed \
             output_padding groups padding_mode _padding_repeated_twice \
             _reversed_padding_repeated_twice"
        }
        "MaxPool1d" => "kernel_size stride padding dilation return_indices ceil_mode",
        "AvgPool1d" => "kernel_size stride padding ceil_mode count_include_pad",
        "RNN" | "GRU" | "LSTM" => {
            "mode nonlinearity input_size hidden_size num_layers bias batch_first dropout \
             dropout_state bidirectional proj_size _all_weights _flat_weights _flat_weights_names \
             _flat_weight_refs _data_ptrs _param_buf_size"
        }
        "RNNCell" | "GRUCell" | "LSTMCell" => "input_size hidden_size bias nonlinearity",
        "LayerNorm" => "normalized_shape eps elementwise_affine",
        "BatchNorm1d" => "num_features eps momentum affine track_running_stats",
        // It was once a kind of `Threshold`.
        "ReLU" => "inplace threshold value",
        "LeakyReLU" => "inplace negative_slope",
        "ELU" => "inplace alpha",
        "SiLU" | "SELU" | "Mish" | "Hardsigmoid" => "inplace",
        "GELU" => "approximate",
        "Softplus" => "beta threshold",
        "Softmax" | "LogSoftmax" => "dim",
        "Flatten" => "start_dim end_dim",
        "Tanh" | "Sigmoid" | "Softsign" | "Sequential" | "Identity" => "",
        _ if class.contains("Dropout") => "p inplace",
        _ => return None,
    })
}

/// The first attribute that we do not know of a module of PyTorch's `class`.
pub(super) fn unknown<'a>(pickle: &Pickle<'a>, class: &str, attributes: Id) -> Option<&'a str> {
    let known = MODULE.split(' ').chain(own(class)?.split(' '));
    // Pruning and weight normalisation keep their result beside the parameters that it is made of.
    let is_derived = |name: &str| {
        let parameters = pickle.get(attributes, "_parameters");
        let has = |ending| pickle.get(parameters?, &format!("{name}{ending}"));
        has("_orig").or(has("_v")).is_some()
    };
    let mut names = pickle.entries(attributes).iter().filter_map(|&[name, _]| pickle.text(name));
    names.find(|&name| known.clone().all(|known| known != name) && !is_derived(name))
}

/// The name of the first hook that could change a module's outputs in a way that we cannot follow.
pub(super) fn foreign_hook<'a>(pickle: &Pickle<'a>, attributes: Id) -> Option<&'a str> {
    let lists = ["_forward_pre_hooks", "_forward_hooks"];
    let lists = lists.into_iter().filter_map(|list| pickle.get(attributes, list));
    lists.flat_map(|list| pickle.entries(list)).find_map(|&[_, hook]| {
        match pickle.call(hook).map(|(class, _)| class).or(pickle.global(hook)) {
            Some(("torch.nn.utils.prune" | "torch.nn.utils.weight_norm", _)) => None,
            found => Some(found.map_or("of its own", |(_, name)| name)),
        }
    })
}

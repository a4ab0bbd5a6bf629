//! Turns a state dict into the tensors that inference uses.

use std::sync::Arc;

use super::LoadError;
use super::discovery::mentions;
use super::state_dict::{Kind, Module, StateDict, join};
use super::tensor::Tensor;

/// Words in the names of modules that take part in training alone.
const TRAINING: [&str; 5] = ["criterion", "loss", "metric", "metrics", "accuracy"];

/// The endings of two tensors that make one weight, and how they do.
const FACTORED: [(&str, &str, Combine); 3] = [
    ("_orig", "_mask", pruned),
    ("_v", "_g", normalised),
    (".original1", ".original0", normalised),
];

type Combine = fn(&mut Tensor, &Tensor) -> Option<()>;

impl StateDict {
    /// Works out pruned and normalised weights, and moves the names of what only training needs
    /// to `beside`.
    pub(super) fn tidied(mut self, beside: &mut Vec<String>) -> Result<Self, LoadError> {
        let is_unused = |tensor| is_for_training(tensor, &self.tensors);
        let mut unused = self.tensors.iter().map(is_unused).collect::<Vec<_>>().into_iter();
        let unused = self.tensors.extract_if(.., |_| unused.next() == Some(true));
        beside.extend(unused.map(|tensor| join(&self.key, &tensor.name)));
        self.record_parametrisations();
        for (ending, other_ending, combine) in FACTORED {
            if self.modules.iter().any(|module| matches!(module.kind, Kind::Unsupported(_))) {
                break;
            }
            while let Some((at, other, stem)) = self.pair(ending, other_ending) {
                let other = self.tensors.remove(other);
                let at = self.tensors.iter().position(|it| it.name == at).unwrap_or_default();
                let tensor = &mut self.tensors[at];
                combine(tensor, &other).ok_or_else(|| other.misshapen("that of its weight"))?;
                self.is_normalised |= other_ending != "_mask";
                tensor.name = stem.replace("parametrizations.", "");
            }
        }
        self.restore_tied_weights();
        Ok(self)
    }

    /// A parametrisation keeps what a weight is computed from, and only its code says how.
    fn record_parametrisations(&mut self) {
        let shape = |name: String| {
            self.tensors.iter().find(|tensor| tensor.name == name).map(|tensor| &tensor.shape[..])
        };
        let unsupported = |removal: &str| {
            Kind::Unsupported(format!(
                "computes its weight by code that is not in the file; call \
                 `torch.nn.utils.{removal}` before saving, or export the network to ONNX"
            ))
        };
        for tensor in &self.tensors {
            let (module, leaf) = tensor.path();
            let other = || unsupported("parametrize.remove_parametrizations");
            let is_parametrised = module.split('.').any(|part| part == "parametrizations");
            // Weight normalisation keeps a length for each slice, and then the directions.
            let may_be_normalised = || {
                let lengths = shape(join(module, "original0"));
                lengths.is_some_and(|shape| shape.iter().filter(|&&size| size > 1).count() < 2)
                    && shape(join(module, "original1")).is_some()
            };
            let is_spectral = |stem| shape(format!("{stem}_orig")).is_some();
            let kind = match leaf {
                _ if tensor.name.strip_suffix("_u").is_some_and(is_spectral) => {
                    unsupported("remove_spectral_norm")
                }
                _ if !is_parametrised => continue,
                "original0" | "original1" if may_be_normalised() => {
                    let answers = vec![("weight-norm", Kind::Inert), ("other", other())];
                    Kind::Open { question: "parametrisation", answers }
                }
                _ => other(),
            };
            self.modules.push(Module { name: module.into(), kind, sequence: None });
        }
    }

    /// An output layer that shares its weight with the embedding may be saved as its bias alone.
    fn restore_tied_weights(&mut self) {
        let has =
            |module: &str, leaf: &str| self.tensors.iter().any(|it| it.path() == (module, leaf));
        let restored = self.tensors.iter().enumerate().find_map(|(at, bias)| {
            let ((module, "bias"), &[rows]) = (bias.path(), &bias.shape[..]) else { return None };
            let is_embedding = |it: &&Tensor| {
                matches!((it.path(), &it.shape[..]), ((owner, "weight"), &[also, _])
                    if also == rows && !has(owner, "bias"))
            };
            let tied = self.tensors.iter().find(is_embedding).filter(|_| !has(module, "weight"))?;
            Some((at, Tensor { name: join(module, "weight"), ..tied.clone() }))
        });
        if let Some((at, tensor)) = restored {
            self.tensors.insert(at, tensor);
        }
    }

    /// A tensor's name with the first ending, the place of its fellow, and what the names share.
    fn pair(&self, ending: &str, other_ending: &str) -> Option<(String, usize, String)> {
        self.tensors.iter().find_map(|tensor| {
            let stem = tensor.name.strip_suffix(ending)?;
            let is_fellow = |other: &Tensor| other.name.strip_suffix(other_ending) == Some(stem);
            let fellow = mentions(stem, &["weight", "bias"])
                .then(|| self.tensors.iter().position(is_fellow))??;
            Some((tensor.name.clone(), fellow, stem.to_owned()))
        })
    }
}

/// A loss's or a metric's vector, or a tensor of a moving average that has its original beside it.
fn is_for_training(tensor: &Tensor, all: &[Tensor]) -> bool {
    let (module, leaf) = tensor.path();
    let is_marked = |module: &str, words: &[&str]| {
        module.to_lowercase().split(['.', '_']).any(|word| words.contains(&word))
    };
    let is_average = |tensor: &Tensor| is_marked(tensor.path().0, &["ema", "swa", "averaged"]);
    let is_original = |other: &Tensor| {
        other.shape == tensor.shape && other.path().1 == leaf && !is_average(other)
    };
    let has_matrix = || all.iter().any(|other| other.path().0 == module && other.shape.len() > 1);
    matches!(leaf, "pos_weight" | "n_averaged" | "log_std")
        || (is_marked(module, &TRAINING)
            && tensor.shape.len() < 2
            && !has_matrix()
            && !is_average(tensor))
        || (is_average(tensor) && (tensor.shape.is_empty() || all.iter().any(is_original)))
}

fn pruned(weight: &mut Tensor, mask: &Tensor) -> Option<()> {
    let pairs = Arc::make_mut(&mut weight.values).iter_mut().zip(mask.values.iter());
    (weight.shape == mask.shape).then(|| pairs.for_each(|(value, mask)| *value *= mask))
}

/// Weight normalisation: each slice of `direction` gets one of `lengths`.
fn normalised(direction: &mut Tensor, lengths: &Tensor) -> Option<()> {
    let count = lengths.values.len();
    let axis = lengths.shape.iter().position(|&length| length > 1).unwrap_or(0);
    if count != 1 && direction.shape.get(axis) != Some(&count) || direction.values.is_empty() {
        return None;
    }
    let inner: usize = direction.shape.iter().skip(axis + 1).product();
    let mut squares = vec![0.0; count];
    for (at, value) in direction.values.iter().enumerate() {
        squares[at / inner % count] += f64::from(*value).powi(2);
    }
    for (at, value) in Arc::make_mut(&mut direction.values).iter_mut().enumerate() {
        *value *= lengths.values[at / inner % count] / squares[at / inner % count].sqrt() as f32;
    }
    Some(())
}

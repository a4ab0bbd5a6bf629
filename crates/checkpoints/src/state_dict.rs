//! A network's tensors by name, with what a whole pickled module says of their owners.

use super::tensor::Tensor;
use super::{Conventions, LoadError};
use autex_neural::weights::{Activation, Cell, Reduction, Window};

/// The most tensors or modules in one file. A recurrent network has a few dozen.
pub(super) const MAX_TENSORS: usize = 4096;

#[derive(Clone, Debug, Default)]
pub(super) struct StateDict {
    /// The keys that lead to it in the file, joined by dots.
    pub(super) key: String,
    pub(super) tensors: Vec<Tensor>,
    /// Whether the tensors are in the order in which the modules were made. Safetensors sorts them.
    pub(super) ordered: bool,
    /// Parents before their children. Unless the module was pickled whole, there are only those
    /// that the names of tensors betray.
    pub(super) modules: Vec<Module>,
    /// The kind of its Elman layers, if the file's metadata says.
    pub(super) elman: Option<Cell>,
    /// The number of heads of attention in the settings that were saved beside it.
    pub(super) heads: Option<usize>,
    /// Whether we have normalised some weights, which PyTorch does with a rounding of its own.
    pub(super) is_normalised: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Module {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// The outermost `Sequential` that calls it. Elsewhere only code knows what is called when.
    pub(super) sequence: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Embedding {
        padding: Option<usize>,
    },
    Linear,
    /// With its window and its number of groups, which a traced module does not keep.
    Convolution(Option<(Window, usize)>),
    Pool(Window, Reduction),
    /// With its kind of cell, where the shapes leave that open.
    Recurrent(Option<Cell>),
    Norm {
        epsilon: f32,
    },
    Activation(Activation),
    /// An `nn.MultiheadAttention`. TorchScript keeps what is missing here in its code.
    Attention {
        heads: Option<usize>,
    },
    /// An `nn.TransformerEncoderLayer`, with its activation if that is one of PyTorch's functions.
    EncoderLayer {
        is_norm_first: Option<bool>,
        activation: Option<Activation>,
    },
    /// One of PyTorch's that changes no value, such as a dropout or a list.
    Inert,
    /// A class of the user's own, with modules or tensors.
    Container,
    /// A class of the user's own with neither, so that only its code says what it does.
    Unknown(String),
    /// One that changes values in a way that we cannot follow, with the cause and the way out.
    Unsupported(String),
    /// One of which the file does not keep enough. The usual answer is the first.
    Open {
        question: &'static str,
        answers: Vec<(&'static str, Kind)>,
    },
}

impl StateDict {
    pub(super) fn check_count(tensors: usize) -> Result<(), LoadError> {
        if tensors > MAX_TENSORS {
            return Err(LoadError::Limit(format!("the file has more than {MAX_TENSORS} tensors")));
        }
        Ok(())
    }

    /// What PyTorch computes otherwise than we do.
    pub(super) fn arithmetic(&self) -> Option<String> {
        let narrow = self.tensors.iter().find_map(|tensor| tensor.element.reduced_precision());
        narrow.or(self.is_normalised.then_some("weight normalisation")).map(String::from)
    }

    pub(super) fn module(&self, name: &str) -> Option<&Module> {
        self.modules.iter().find(|module| module.name == name)
    }

    pub(super) fn kind(&self, name: &str) -> Option<&Kind> {
        self.module(name).map(|module| &module.kind)
    }

    /// The network among a file's state dicts: one of them if they are copies of one architecture,
    /// as a moving average or a target network is, and else all of them together.
    /// None of its modules is open or unsupported.
    pub(super) fn select(all: &[Self], conventions: &mut Conventions) -> Result<Self, LoadError> {
        let mut chosen = Self::choose(all, conventions)?;
        for module in &mut chosen.modules {
            if let Kind::Open { question, answers } = &module.kind {
                module.kind = conventions.choose(question, answers)?;
            }
            if let Kind::Unsupported(fault) = &module.kind {
                return Err(LoadError::Unsupported(match module.name.as_str() {
                    "" => format!("the network {fault}"),
                    name => format!("module {} {fault}", name.escape_debug()),
                }));
            }
        }
        Ok(chosen)
    }

    fn choose(all: &[Self], conventions: &mut Conventions) -> Result<Self, LoadError> {
        let Some(first) = all.first() else {
            let cause = "the file holds no state dict and no module (and nothing in it was run)";
            return Err(LoadError::Unsupported(cause.into()));
        };
        if all.len() == 1 {
            return Ok(first.clone());
        }
        let are_copies = all.iter().all(|other| other.layout().eq(first.layout()));
        let mut options: Vec<_> = all.iter().map(|one| (one.key.as_str(), Some(one))).collect();
        options.sort_by_key(|(key, _)| ["ema", "target", "best"].iter().any(|w| key.contains(w)));
        options.insert(if are_copies { options.len() } else { 0 }, ("all", None));
        let chosen = conventions.choose("state-dict", &options)?;
        Ok(chosen.cloned().unwrap_or_else(|| Self::joined(all)))
    }

    fn layout(&self) -> impl Iterator<Item = (&str, &[usize])> {
        let weights = self.tensors.iter().filter(|tensor| !tensor.shape.is_empty());
        weights.map(|tensor| (tensor.path().1, &tensor.shape[..]))
    }

    fn joined(parts: &[Self]) -> Self {
        let mut whole = Self { ordered: true, ..Self::default() };
        for mut part in parts.iter().cloned() {
            let tensors = part.tensors.iter_mut().map(|tensor| &mut tensor.name);
            let modules = part.modules.iter_mut().flat_map(|module| {
                std::iter::once(&mut module.name).chain(module.sequence.as_mut())
            });
            tensors.chain(modules).for_each(|name| *name = join(&part.key, name));
            whole.tensors.append(&mut part.tensors);
            whole.modules.append(&mut part.modules);
        }
        whole
    }
}

/// The dotted name of `child` in `parent`.
pub(super) fn join(parent: &str, child: &str) -> String {
    let dot = if parent.is_empty() || child.is_empty() { "" } else { "." };
    format!("{parent}{dot}{child}")
}

/// Whether `name` is that of something inside `module`.
pub(super) fn is_within(name: &str, module: &str) -> bool {
    name.strip_prefix(module).is_some_and(|rest| module.is_empty() || rest.starts_with('.'))
}

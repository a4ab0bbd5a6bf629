//! Networks from the files that people save, read without running any code from them.
//!
//! ```
//! use autex_neural::checkpoint::{Checkpoint, Conventions, Reading};
//!
//! let checkpoint = Checkpoint::open("../../fixtures/networks/tomita4-gru.safetensors")?;
//! let mut conventions = Conventions::default();
//! let Reading::Recurrent { weights, .. } = checkpoint.network(&mut conventions)? else {
//!     unreachable!("only an ONNX graph can be a black box")
//! };
//! assert_eq!((weights.inputs(), weights.outputs()), (2, 1));
//! assert!(conventions.assumed().any(|assumed| assumed.name == "pooling"));
//! # Ok::<(), autex_neural::checkpoint::LoadError>(())
//! ```

mod architecture;
mod conventions;
mod discovery;
mod error;
mod onnx;
mod rows;
mod safetensors;
mod state_dict;
mod tensor;
mod torch;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use self::conventions::{Assumption, Conventions};
use self::discovery::{Input, discover};
pub use self::error::LoadError;
pub use self::rows::RowModel;
use self::state_dict::StateDict;
use self::tensor::{Allowance, Element, Tensor};
use crate::RawModel;
use crate::weights::Weights;

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Safetensors.
    Safetensors,
    /// The zip archive of `torch.save` and `torch.jit.save`.
    TorchZip,
    /// The format of `torch.save` before PyTorch 1.6.
    TorchLegacy,
    /// An ONNX graph.
    Onnx,
    /// No file: see [`Checkpoint::from_tensors`].
    Tensors,
}

impl Format {
    /// The format of a file that starts with these bytes, of which 16 are enough.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            // The length of a header, and then JSON.
            [_, _, _, _, 0, 0, 0, 0, b'{', ..] => Some(Self::Safetensors),
            [b'P', b'K', 3, 4, ..] => Some(Self::TorchZip),
            [0x80, 2..=5, ..] => Some(Self::TorchLegacy),
            // Protobuf's field 1, the version of the format.
            [0x08, 1..=0x1f, ..] => Some(Self::Onnx),
            _ => None,
        }
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Safetensors => "safetensors",
            Self::TorchZip => "torch.save",
            Self::TorchLegacy => "legacy torch.save",
            Self::Onnx => "ONNX",
            Self::Tensors => "tensors",
        })
    }
}

/// The input with which words were filled up to one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Padding {
    /// Its number.
    pub input: usize,
    /// Whether the network skips it, so that it can be no symbol.
    pub is_masked: bool,
}

/// A network over symbols, as far as we can see into it.
pub enum Reading {
    /// A recurrent network that our own kernels run.
    Recurrent {
        /// Its weights.
        weights: Box<Weights>,
        /// The input that is padding, if the file shows one.
        padding: Option<Padding>,
    },
    /// Any other model. Its symbols are its inputs.
    BlackBox {
        /// The model.
        model: Box<dyn RawModel + Send>,
        /// How many inputs it tells apart, if the file shows it.
        inputs: Option<usize>,
        /// The input that is padding, if the file shows one.
        padding: Option<Padding>,
        /// Why our own kernels cannot run it.
        reason: String,
    },
}

/// The tensors or the graph of a file.
pub struct Checkpoint {
    format: Format,
    metadata: BTreeMap<String, String>,
    content: Content,
    beside: Vec<String>,
}

enum Content {
    StateDicts(Vec<StateDict>),
    Graph(Box<onnx::Graph>),
}

impl Checkpoint {
    /// The largest file that is read.
    pub const MAX_BYTES: u64 = 1 << 31;

    /// Reads a file, whatever its name ends in.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let mut file = File::open(&path)?;
        check_size(file.metadata()?.len())?;
        let mut bytes = Vec::new();
        file.by_ref().take(16).read_to_end(&mut bytes)?;
        if Format::of(&bytes).is_some() {
            file.take(Self::MAX_BYTES).read_to_end(&mut bytes)?;
        }
        Self::read(&bytes, path.as_ref().parent())
    }

    /// Reads the contents of a file.
    pub fn parse(bytes: &[u8]) -> Result<Self, LoadError> {
        Self::read(bytes, None)
    }

    /// A state dict that is in memory: each tensor's name, shape and values, in the order of
    /// PyTorch's `state_dict()`.
    pub fn from_tensors(
        tensors: impl IntoIterator<Item = (String, Vec<usize>, Vec<f32>)>,
    ) -> Result<Self, LoadError> {
        let mut state_dict = StateDict { ordered: true, ..StateDict::default() };
        let mut allowance = Allowance::at_most();
        for (name, shape, values) in tensors {
            StateDict::check_count(state_dict.tensors.len() + 1)?;
            if allowance.spend_on(&shape)? != values.len() {
                let fault = format!("has {} values, but shape {shape:?}", values.len());
                return Err(LoadError::tensor(&name, fault));
            }
            state_dict.tensors.push(Tensor { name, element: Element::F32, shape, values });
        }
        let content = Content::StateDicts(vec![state_dict]);
        Ok(Self { format: Format::Tensors, metadata: BTreeMap::new(), content, beside: Vec::new() })
    }

    /// An ONNX graph may keep its weights in another file of its `folder`.
    fn read(bytes: &[u8], folder: Option<&Path>) -> Result<Self, LoadError> {
        check_size(bytes.len() as u64)?;
        let format = Format::of(bytes).ok_or_else(|| match bytes {
            _ if bytes.len() < 9 => LoadError::damaged(format!("it has {} bytes", bytes.len())),
            _ if bytes.starts_with(b"version https://") => {
                LoadError::damaged("it is a Git LFS pointer, which `git lfs pull` replaces")
            }
            _ => LoadError::UnknownFormat,
        })?;
        let (mut metadata, mut beside) = (BTreeMap::new(), Vec::new());
        let mut pickled = |contents: torch::Contents| {
            beside = contents.beside;
            Content::StateDicts(contents.state_dicts)
        };
        let content = match format {
            Format::TorchZip => pickled(torch::read_zip(bytes)?),
            Format::TorchLegacy => pickled(torch::read_legacy(bytes)?),
            Format::Onnx => Content::Graph(onnx::Graph::read(bytes, folder, &mut metadata)?.into()),
            _ => Content::StateDicts(vec![safetensors::read(bytes, &mut metadata)?]),
        };
        Ok(Self { format, metadata, content, beside })
    }

    /// The file's format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// An entry of the text that safetensors and ONNX files keep beside their tensors.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    /// The names of what was saved beside the network, such as an optimiser's state or a loss.
    pub fn beside(&self) -> &[String] {
        &self.beside
    }

    /// Whether some weights have only 16 bits, so that their owner's outputs may be as coarse.
    pub fn is_half_precision(&self) -> bool {
        let is_half = |element| matches!(element, Element::F16 | Element::Bf16);
        match &self.content {
            Content::StateDicts(all) => {
                all.iter().flat_map(|one| &one.tensors).any(|tensor| is_half(tensor.element))
            }
            Content::Graph(graph) => graph.elements().any(is_half),
        }
    }

    /// The file's network over symbols.
    pub fn network(&self, conventions: &mut Conventions) -> Result<Reading, LoadError> {
        match &self.content {
            Content::StateDicts(all) => {
                let state_dict = StateDict::select(all, conventions)?;
                discover(&state_dict, Input::Symbols, conventions)?.into_reading(conventions)
            }
            Content::Graph(graph) => graph.network(conventions),
        }
    }

    /// The file's network over rows of real numbers.
    pub fn rows(&self, conventions: &mut Conventions) -> Result<RowModel, LoadError> {
        match &self.content {
            Content::StateDicts(all) => {
                let state_dict = StateDict::select(all, conventions)?;
                RowModel::of_layers(discover(&state_dict, Input::Rows, conventions)?, true)
            }
            Content::Graph(graph) => graph.rows(conventions),
        }
    }
}

fn check_size(bytes: u64) -> Result<(), LoadError> {
    if bytes > Checkpoint::MAX_BYTES {
        return Err(LoadError::Limit("the file is larger than 2 GiB".into()));
    }
    Ok(())
}

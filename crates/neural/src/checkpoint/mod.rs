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
use self::tensor::Element;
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
        })
    }
}

/// A network over symbols, as far as we can see into it.
pub enum Reading {
    /// A recurrent network that our own kernels run.
    Recurrent {
        /// Its weights.
        weights: Box<Weights>,
        /// The input that is padding, if the file shows one.
        padding: Option<usize>,
    },
    /// Any other model. Its symbols are its inputs.
    BlackBox {
        /// The model.
        model: Box<dyn RawModel + Send>,
        /// How many inputs it tells apart, if the file shows it.
        inputs: Option<usize>,
        /// Why our own kernels cannot run it.
        reason: String,
    },
}

/// The tensors or the graph of a file.
pub struct Checkpoint {
    format: Format,
    metadata: BTreeMap<String, String>,
    state_dicts: Vec<StateDict>,
    beside: Vec<String>,
}

impl Checkpoint {
    /// The largest file that is read.
    pub const MAX_BYTES: u64 = 1 << 31;

    /// Reads a file, whatever its name ends in.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let mut file = File::open(path)?;
        check_size(file.metadata()?.len())?;
        let mut bytes = Vec::new();
        file.by_ref().take(16).read_to_end(&mut bytes)?;
        if Format::of(&bytes).is_some() {
            file.take(Self::MAX_BYTES).read_to_end(&mut bytes)?;
        }
        Self::parse(&bytes)
    }

    /// Reads the contents of a file.
    pub fn parse(bytes: &[u8]) -> Result<Self, LoadError> {
        check_size(bytes.len() as u64)?;
        let format = Format::of(bytes).ok_or_else(|| match bytes {
            _ if bytes.len() < 9 => LoadError::damaged(format!("it has {} bytes", bytes.len())),
            _ if bytes.starts_with(b"version https://") => {
                LoadError::damaged("it is a Git LFS pointer, which `git lfs pull` replaces")
            }
            _ => LoadError::UnknownFormat,
        })?;
        let mut metadata = BTreeMap::new();
        let torch::Contents { state_dicts, beside } = match format {
            Format::Safetensors => {
                let state_dicts = vec![safetensors::read(bytes, &mut metadata)?];
                torch::Contents { state_dicts, beside: Vec::new() }
            }
            Format::TorchZip => torch::read_zip(bytes)?,
            Format::TorchLegacy => torch::read_legacy(bytes)?,
            Format::Onnx => return Err(LoadError::Unsupported("ONNX files cannot be read".into())),
        };
        Ok(Self { format, metadata, state_dicts, beside })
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
        let mut tensors = self.state_dicts.iter().flat_map(|state_dict| &state_dict.tensors);
        tensors.any(|tensor| matches!(tensor.element, Element::F16 | Element::Bf16))
    }

    /// The file's network over symbols.
    pub fn network(&self, conventions: &mut Conventions) -> Result<Reading, LoadError> {
        let state_dict = StateDict::select(&self.state_dicts, conventions)?;
        let architecture = discover(&state_dict, Input::Symbols, conventions)?;
        let padding = architecture.padding_row();
        Ok(Reading::Recurrent {
            weights: Box::new(architecture.into_weights(conventions)?),
            padding,
        })
    }

    /// The file's network over rows of real numbers.
    pub fn rows(&self, conventions: &mut Conventions) -> Result<RowModel, LoadError> {
        let state_dict = StateDict::select(&self.state_dicts, conventions)?;
        RowModel::new(discover(&state_dict, Input::Rows, conventions)?)
    }
}

fn check_size(bytes: u64) -> Result<(), LoadError> {
    if bytes > Checkpoint::MAX_BYTES {
        return Err(LoadError::Limit("the file is larger than 2 GiB".into()));
    }
    Ok(())
}

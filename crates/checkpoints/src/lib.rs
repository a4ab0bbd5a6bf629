//! Networks from the files that people save, read without running any code from them.
//!
//! ```
//! use autex_checkpoints::{Checkpoint, Conventions, Reading};
//!
//! let checkpoint = Checkpoint::open("../../fixtures/networks/tomita4-gru.safetensors")?;
//! let mut conventions = Conventions::default();
//! let Reading::Recurrent { weights, .. } = checkpoint.network(&mut conventions)? else {
//!     unreachable!("the file holds a GRU")
//! };
//! assert_eq!((weights.inputs(), weights.outputs()), (2, 1));
//! assert!(conventions.assumed().any(|assumed| assumed.name == "pooling"));
//! # Ok::<(), autex_checkpoints::LoadError>(())
//! ```

#![cfg_attr(
    not(feature = "onnx"),
    allow(dead_code, reason = "a graph is then only named and refused")
)]

mod architecture;
mod conventions;
mod discovery;
mod error;
mod export;
mod file;
mod huggingface;
mod keras;
mod named;
mod onnx;
mod rows;
mod safetensors;
mod settled;
mod state_dict;
mod tensor;
mod tidying;
mod torch;
mod transformer;
mod zipped;

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::conventions::{Assumption, Conventions, Fallback};
use self::discovery::{Input, discover};
pub use self::error::LoadError;
use self::file::Opened;
use self::huggingface::Folder;
pub use self::huggingface::{Frame, Tokenizer};
pub use self::rows::RowModel;
use self::settled::Settled;
pub use self::settled::{write_settled, write_settled_transformer};
use self::state_dict::StateDict;
use self::tensor::{Allowance, Element, Tensor};
use self::zipped::Archive;
use autex_neural::RawModel;
use autex_neural::weights::{Matrix, Transformer, Weights};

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
    /// The zip archive of Keras, `.keras`. Its first bytes are those of [`TorchZip`](Self::TorchZip).
    Keras,
    /// An HDF5 file of Keras, with a whole model or with weights alone.
    Hdf5,
    /// A folder of Hugging Face's `transformers`.
    HuggingFace,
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
            [0x89, b'H', b'D', b'F', ..] => Some(Self::Hdf5),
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
            Self::Keras => "Keras",
            Self::Hdf5 => "Keras, HDF5",
            Self::HuggingFace => "Hugging Face",
            Self::Tensors => "tensors",
        })
    }
}

/// The input with which words were filled up to one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Padding {
    /// Its number.
    pub input: usize,
    /// Whether the network skips it, so that it can be no symbol.
    pub is_masked: bool,
}

/// What a file shows of how words are fed to its network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Feeding {
    /// The input that is padding.
    pub padding: Option<Padding>,
    /// The only length of word that the file says it reads.
    pub length: Option<usize>,
    /// Whether that may be just the length of the example from which a graph was exported.
    pub is_example_length: bool,
    /// Whether there are outputs at each position, so that a word's are those at its last symbol.
    pub tags: bool,
    /// Whether the tag of an end symbol is no part of the word, as that of BERT's `[SEP]` is not.
    pub skips_end: bool,
    /// Whether it reads a vector at each position, which may be one-hot or hold real numbers.
    pub reads_vectors: bool,
    /// Whether it takes a mask or a length, so that words must be padded with [`PADDING`](autex_neural::PADDING).
    pub takes_mask: bool,
    /// Whether padding changes no output, so that words need none.
    pub skips_padding: bool,
}

/// A network over symbols, as far as we can see into it.
pub enum Reading {
    /// A recurrent network that our own kernels run.
    Recurrent {
        /// Its weights.
        weights: Box<Weights>,
        /// How it is fed.
        feeding: Feeding,
    },
    /// A transformer that our own kernels run.
    Transformer {
        /// Its weights.
        weights: Box<Transformer>,
        /// How it is fed.
        feeding: Feeding,
    },
    /// Any other model. Its symbols are its inputs.
    BlackBox {
        /// The model.
        model: Box<dyn RawModel + Send>,
        /// How many inputs it tells apart, if the file shows it.
        inputs: Option<usize>,
        /// How it is fed.
        feeding: Feeding,
        /// Whether its outputs are probabilities, if the file shows it.
        gives_probabilities: Option<bool>,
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
    Keras(keras::Saved),
    Settled(Settled),
    Folder(Box<Folder>),
}

impl Checkpoint {
    /// The largest file that is read.
    pub const MAX_BYTES: u64 = 1 << 31;

    /// Reads a file, whatever its name ends in, or a Hugging Face folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let Some(folder) = huggingface::folder_of(path.as_ref()) else {
            return Self::read(Opened::at(path.as_ref())?, Some(path.as_ref()));
        };
        let mut folder = Box::new(Folder::read(&folder)?);
        let metadata = folder.task().map(|task| ("task".into(), task.name().into()));
        Ok(Self {
            format: Format::HuggingFace,
            metadata: metadata.into_iter().collect(),
            beside: std::mem::take(&mut folder.beside),
            content: Content::Folder(folder),
        })
    }

    /// Whether [`open`](Self::open) takes `path` for a Hugging Face folder.
    pub fn is_folder(path: &Path) -> bool {
        huggingface::folder_of(path).is_some()
    }

    /// Reads the contents of a file.
    pub fn parse(bytes: &[u8]) -> Result<Self, LoadError> {
        Self::read(Opened::new(Cursor::new(bytes))?, None)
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
            state_dict.tensors.push(Tensor {
                name,
                element: Element::F32,
                shape,
                values: values.into(),
            });
        }
        let mut beside = Vec::new();
        let content = Content::StateDicts(vec![state_dict.tidied(&mut beside)?]);
        Ok(Self { format: Format::Tensors, metadata: BTreeMap::new(), content, beside })
    }

    /// An ONNX graph may keep its weights in another file beside its `path`.
    fn read(file: Opened<'_>, path: Option<&Path>) -> Result<Self, LoadError> {
        let mut format = file.format;
        let (mut metadata, mut beside) = (BTreeMap::new(), Vec::new());
        let mut tidied = |contents: torch::Contents| {
            beside = contents.beside;
            let all = contents.state_dicts.into_iter().map(|one| one.tidied(&mut beside));
            all.collect::<Result<_, _>>().map(Content::StateDicts)
        };
        let content = match format {
            Format::TorchZip => {
                let (mut archive, allowance) = Archive::open(file)?;
                match keras::Saved::of_archive(&mut archive)? {
                    Some(saved) => {
                        format = Format::Keras;
                        Content::Keras(saved)
                    }
                    None => tidied(torch::read_zip(archive, allowance)?)?,
                }
            }
            Format::TorchLegacy => tidied(torch::read_legacy(&file.into_bytes()?)?)?,
            Format::Onnx => {
                Content::Graph(onnx::Graph::read(file.into_bytes()?, path, &mut metadata)?.into())
            }
            Format::Hdf5 => Content::Keras(keras::Saved::of_hdf5(file.into_bytes()?)?),
            _ => return Self::of_safetensors(file),
        };
        Ok(Self { format, metadata, content, beside })
    }

    fn of_safetensors(file: Opened<'_>) -> Result<Self, LoadError> {
        let mut metadata = BTreeMap::new();
        let mut beside = Vec::new();
        let state_dict = safetensors::read(file, &mut metadata)?;
        let content = match Settled::is_declared(&metadata)? {
            true => Content::Settled(Settled::read(state_dict.tensors, &metadata)?),
            false => Content::StateDicts(vec![state_dict.tidied(&mut beside)?]),
        };
        Ok(Self { format: Format::Safetensors, metadata, content, beside })
    }

    /// The file's format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// An entry of the text that safetensors and ONNX files keep beside their tensors.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    /// The tokenizer of a Hugging Face folder, if it has one.
    pub fn tokenizer(&self) -> Option<&Tokenizer> {
        if let Content::Folder(folder) = &self.content { folder.tokenizer.as_ref() } else { None }
    }

    /// All of that text, by its keys.
    pub fn all_metadata(&self) -> &BTreeMap<String, String> {
        &self.metadata
    }

    /// The names of what was saved beside the network, such as an optimiser's state or a loss.
    pub fn beside(&self) -> &[String] {
        &self.beside
    }

    /// The files in which an ONNX graph keeps its weights, relative to its folder.
    pub fn weight_files(&self) -> &[PathBuf] {
        if let Content::Graph(graph) = &self.content { &graph.weight_files } else { &[] }
    }

    /// Whether some weights have only 16 bits, so that their owner's outputs may be as coarse.
    pub fn is_half_precision(&self) -> bool {
        let is_half = |element: Element| element.reduced_precision().is_some();
        match &self.content {
            Content::StateDicts(all) => {
                all.iter().flat_map(|one| &one.tensors).any(|tensor| is_half(tensor.element))
            }
            Content::Graph(graph) => graph.elements().any(is_half),
            Content::Keras(saved) => saved.elements().any(is_half),
            Content::Settled(_) => false,
            Content::Folder(folder) => folder.is_half_precision,
        }
    }

    /// The arithmetic that the file declares, such as `bfloat16`, unless that is 32 or 64 bits.
    pub fn arithmetic(&self) -> Option<String> {
        match &self.content {
            Content::StateDicts(all) => all.iter().find_map(StateDict::arithmetic),
            Content::Graph(graph) => graph.arithmetic(),
            Content::Keras(saved) => saved.arithmetic(),
            Content::Settled(_) => self.metadata.get("arithmetic").cloned(),
            Content::Folder(_) => None,
        }
    }

    /// Python that makes an ONNX graph of the file's `model`, for where autex cannot read that.
    pub fn export(&self) -> Option<&'static str> {
        match &self.content {
            Content::StateDicts(all) if !all.is_empty() => Some(export::PYTORCH),
            Content::Keras(saved) => Some(saved.export()),
            _ => None,
        }
    }

    /// The file's network over symbols.
    pub fn network(&self, conventions: &mut Conventions) -> Result<Reading, LoadError> {
        self.network_over(None, conventions)
    }

    /// The file's network over symbols, each of which stands for a row of `vectors` if there are any.
    pub fn network_over(
        &self,
        vectors: Option<&Matrix>,
        conventions: &mut Conventions,
    ) -> Result<Reading, LoadError> {
        let input = if vectors.is_some() { Input::Vectors } else { Input::Symbols };
        let found = match &self.content {
            Content::StateDicts(all) => {
                let state_dict = StateDict::select(all, conventions)?;
                if vectors.is_none() && transformer::is_in(&state_dict) {
                    return transformer::read(state_dict, conventions);
                }
                discover(&state_dict, input, conventions)?
            }
            Content::Graph(graph) => {
                let mut reading = graph.network(vectors, conventions)?;
                if let Reading::Recurrent { weights, .. } = &mut reading {
                    weights.is_from_onnx = true;
                }
                return Ok(reading);
            }
            Content::Keras(saved) => saved.architecture(input, vectors, conventions)?,
            Content::Settled(settled) if vectors.is_none() => return Ok(settled.reading()),
            Content::Folder(folder) if vectors.is_none() => return folder.reading(conventions),
            Content::Settled(_) | Content::Folder(_) => {
                let fault = "the file already says what its symbols stand for";
                return Err(LoadError::Convention(fault.into()));
            }
        };
        found.into_reading(vectors, conventions)
    }

    /// The file's network over rows of real numbers.
    pub fn rows(&self, conventions: &mut Conventions) -> Result<RowModel, LoadError> {
        match &self.content {
            Content::StateDicts(all) => {
                let state_dict = StateDict::select(all, conventions)?;
                RowModel::of_layers(discover(&state_dict, Input::Rows, conventions)?, true)
            }
            Content::Graph(graph) => graph.rows(conventions),
            Content::Settled(_) | Content::Folder(_) => {
                Err(LoadError::Unsupported("the file holds a network over symbols".into()))
            }
            Content::Keras(saved) => {
                RowModel::of_layers(saved.architecture(Input::Rows, None, conventions)?, true)
            }
        }
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

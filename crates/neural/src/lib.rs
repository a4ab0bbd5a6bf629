//! Fast CPU inference for small networks. `autex-checkpoints` reads them from files.
//!
//! [`Weights`](weights::Weights) describe a network, and a [`Network`] runs them on the vector
//! kernels. It is one [`RawModel`] among others; a [`Classifier`] or a [`Regressor`] shows any
//! raw model to a learner.
//!
//! ```
//! use autex_automata::{BlackBox, Symbol};
//! use autex_neural::weights::{Cell, Layer, Linear, Matrix, Weights};
//! use autex_neural::{Classifier, Network, NetworkOptions};
//!
//! // One unit that counts up at symbol 0, and down at symbol 1.
//! let input = Linear { weight: Matrix::new(1, 2, vec![1.0, -1.0])?, bias: None };
//! let recurrent = Linear { weight: Matrix::new(1, 1, vec![1.0])?, bias: None };
//! let weights = Weights::new(vec![Layer::new(Cell::Relu, input, recurrent)], vec![]);
//!
//! let mut network = Network::new(&weights, &NetworkOptions::default())?;
//! let mut unclosed = Classifier::new(&mut network);
//! assert_eq!(unclosed.answer_one(&[Symbol(0), Symbol(0), Symbol(1)])?, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cache;
mod kernel;
mod network;
mod raw;
mod sweep;
mod tensor_file;
pub mod train;
mod view;
pub mod weights;

pub use autex_automata as automata;
pub use cache::PrefixCache;
pub use kernel::{Kernel, KernelError};
pub use network::{Network, NetworkOptions, RowNetwork, TransformerNetwork, log_sum_exp};
pub use raw::{PADDING, RawModel, Stepper, count_states, joined_rows, run_each_prefix};
pub use sweep::step_prefixes;
pub use tensor_file::TensorFile;
pub use view::{Classifier, Regressor, View};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

//! Safe checkpoint readers and fast CPU inference for small recurrent networks.

mod raw;
pub mod weights;

pub use raw::{RawModel, Stepper};

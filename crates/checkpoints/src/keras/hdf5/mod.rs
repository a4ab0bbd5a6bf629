//! The arrays of real numbers in an HDF5 file, and the texts on its groups.

#[cfg(feature = "keras")]
mod reader;

use std::collections::BTreeMap;

#[cfg(feature = "keras")]
pub(super) use self::reader::read;
use crate::tensor::Tensor;

#[derive(Default)]
pub(crate) struct File {
    /// Each under its path, which has no `/` in front.
    pub(super) tensors: Vec<Tensor>,
    /// By the path of a group and the name of an attribute.
    texts: BTreeMap<(String, String), Vec<String>>,
    #[cfg(feature = "keras")]
    groups: usize,
}

impl File {
    pub(super) fn texts(&self, group: &str, name: &str) -> &[String] {
        self.texts.get(&(group.into(), name.into())).map_or(&[], Vec::as_slice)
    }
}

#[cfg(not(feature = "keras"))]
pub(super) fn read(_: Vec<u8>) -> Result<File, crate::LoadError> {
    let fault = "this build reads no file of Keras; build it with the Cargo feature `keras`";
    Err(crate::LoadError::Unsupported(fault.into()))
}

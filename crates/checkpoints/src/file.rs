//! Opens a file, and refuses one that is too large or of no known format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Checkpoint, Format, LoadError};

/// A file, read as far as its format needs.
pub(super) enum Opened {
    /// Its tensors can be read one at a time.
    Safetensors(File),
    /// The whole file, or only its first bytes if those are of no known format.
    Bytes(Vec<u8>),
}

impl Opened {
    pub(super) fn at(path: &Path) -> Result<Self, LoadError> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        check_size(metadata.len())?;
        let mut bytes = Vec::new();
        file.by_ref().take(16).read_to_end(&mut bytes)?;
        match Format::of(&bytes) {
            // A pipe cannot seek.
            Some(Format::Safetensors) if metadata.is_file() => return Ok(Self::Safetensors(file)),
            Some(_) => file.take(Checkpoint::MAX_BYTES).read_to_end(&mut bytes)?,
            None => 0,
        };
        Ok(Self::Bytes(bytes))
    }
}

pub(super) fn unknown_format(bytes: &[u8]) -> LoadError {
    match bytes {
        [0x1f, 0x8b, ..] => {
            LoadError::Unsupported("the file is compressed with gzip; unpack it first".into())
        }
        _ if bytes.len() < 9 => LoadError::damaged(format!("it has {} bytes", bytes.len())),
        _ if bytes.starts_with(b"version https://") => {
            LoadError::damaged("it is a Git LFS pointer, which `git lfs pull` replaces")
        }
        _ => LoadError::UnknownFormat,
    }
}

pub(super) fn check_size(bytes: u64) -> Result<(), LoadError> {
    if bytes > Checkpoint::MAX_BYTES {
        return Err(LoadError::Limit("the file is larger than 2 GiB".into()));
    }
    Ok(())
}

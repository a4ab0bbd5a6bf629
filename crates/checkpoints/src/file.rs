//! Opens a file, and refuses one that is too large or of no known format.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use super::{Checkpoint, Format, LoadError};

pub(super) trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// A file of a known format. Most are read in pieces, so that they are never in memory beside their
/// numbers.
pub(super) struct Opened<'a> {
    pub(super) format: Format,
    pub(super) length: usize,
    /// At its start.
    pub(super) source: Box<dyn Source + 'a>,
}

impl<'a> Opened<'a> {
    pub(super) fn at(path: &Path) -> Result<Self, LoadError> {
        let mut file = File::open(path)?;
        if file.metadata()?.is_file() {
            return Self::new(BufReader::new(file));
        }
        // A pipe cannot seek, and a device may have no end.
        let (_, mut bytes) = read_start(&mut file)?;
        file.take(Checkpoint::MAX_BYTES).read_to_end(&mut bytes)?;
        Self::new(Cursor::new(bytes))
    }

    pub(super) fn new(mut source: impl Source + 'a) -> Result<Self, LoadError> {
        let length = source.seek(SeekFrom::End(0))?;
        if length > Checkpoint::MAX_BYTES {
            return Err(LoadError::Limit("the file is larger than 2 GiB".into()));
        }
        source.rewind()?;
        let (format, _) = read_start(&mut source)?;
        source.rewind()?;
        Ok(Self { format, length: length as usize, source: Box::new(source) })
    }

    pub(super) fn into_bytes(mut self) -> Result<Vec<u8>, LoadError> {
        let mut bytes = vec![0; self.length];
        self.source.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// The format, and the bytes that tell it.
fn read_start(source: impl Read) -> Result<(Format, Vec<u8>), LoadError> {
    let mut start = Vec::new();
    source.take(16).read_to_end(&mut start)?;
    Ok((Format::of(&start).ok_or_else(|| unknown_format(&start))?, start))
}

fn unknown_format(bytes: &[u8]) -> LoadError {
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

//! The zip archives in which PyTorch and Keras save their files.

use std::io::{Cursor, Read};

use zip::read::{ArchiveOffset, Config};
use zip::{ZipArchive, ZipReadOptions};

use super::LoadError;
use super::tensor::Allowance;

/// The name and the contents of each file in an archive.
pub(super) type Members = Vec<(String, Vec<u8>)>;

pub(super) fn unpack(bytes: &[u8], allowance: &mut Allowance) -> Result<Members, LoadError> {
    // Nothing stands before these archives, and a guess at that goes wrong for some names.
    let config = Config { archive_offset: ArchiveOffset::Known(0) };
    let mut archive =
        ZipArchive::with_config(config, Cursor::new(bytes)).map_err(LoadError::damaged)?;
    let count = archive.len();
    let member = |index| {
        // PyTorch can be told to leave its checksums at zero.
        let is_unchecked = archive.by_index_raw(index).map_err(LoadError::damaged)?.crc32() == 0;
        let options = ZipReadOptions::new().ignore_crc32(is_unchecked);
        let file = archive.by_index_with_options(index, options).map_err(LoadError::damaged)?;
        let (name, size) = (String::from_utf8_lossy(file.name_raw()).into_owned(), file.size());
        allowance.spend(size.try_into().unwrap_or(usize::MAX))?;
        let mut data = Vec::new();
        file.take(size + 1).read_to_end(&mut data).map_err(LoadError::damaged)?;
        Ok((name, data))
    };
    (0..count).map(member).collect()
}

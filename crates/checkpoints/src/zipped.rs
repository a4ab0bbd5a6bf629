//! The zip archives in which PyTorch and Keras save their files.

use std::io::{self, Read};

use rustc_hash::FxHashMap;
use zip::read::{ArchiveOffset, Config};
use zip::{ZipArchive, ZipReadOptions};

use super::LoadError;
use super::file::{Opened, Source};
use super::tensor::{Allowance, Element};

/// An archive, whose members are unpacked when they are asked for.
pub(super) struct Archive<'a> {
    zip: ZipArchive<Box<dyn Source + 'a>>,
    members: FxHashMap<String, Member>,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    index: usize,
    size: usize,
    /// PyTorch can be told to leave its checksums at zero.
    is_unchecked: bool,
}

impl<'a> Archive<'a> {
    /// Gives the archive, and what is left of its allowance once all members are paid for.
    pub(super) fn open(file: Opened<'a>) -> Result<(Self, Allowance), LoadError> {
        let mut allowance = Allowance::for_file(file.length);
        // Nothing stands before these archives, and a guess at that goes wrong for some names.
        let config = Config { archive_offset: ArchiveOffset::Known(0) };
        let mut zip = ZipArchive::with_config(config, file.source).map_err(LoadError::damaged)?;
        let mut members = FxHashMap::default();
        for index in 0..zip.len() {
            let file = zip.by_index_raw(index).map_err(LoadError::damaged)?;
            let size = file.size().try_into().unwrap_or(usize::MAX);
            allowance.spend(size)?;
            let member = Member { index, size, is_unchecked: file.crc32() == 0 };
            members.insert(String::from_utf8_lossy(file.name_raw()).into_owned(), member);
        }
        Ok((Self { zip, members }, allowance))
    }

    pub(super) fn members(&self) -> impl Iterator<Item = (&str, Member)> {
        self.members.iter().map(|(name, &member)| (name.as_str(), member))
    }

    pub(super) fn member(&self, name: &str) -> Option<Member> {
        self.members.get(name).copied()
    }

    pub(super) fn bytes(&mut self, member: Member) -> Result<Vec<u8>, LoadError> {
        let mut bytes = vec![0; member.size];
        self.unpack(member, |file| file.read_exact(&mut bytes)).map(|()| bytes)
    }

    pub(super) fn values(
        &mut self,
        member: Member,
        element: Element,
    ) -> Result<Vec<f32>, LoadError> {
        self.unpack(member, |file| element.read(file, member.size))
    }

    fn unpack<T>(
        &mut self,
        member: Member,
        read: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<T, LoadError> {
        let options = ZipReadOptions::new().ignore_crc32(member.is_unchecked);
        let file = self.zip.by_index_with_options(member.index, options);
        let mut file = file.map_err(LoadError::damaged)?;
        let contents = read(&mut file).map_err(LoadError::damaged)?;
        // The checksum is compared when a read meets the end.
        match file.read(&mut [0]).map_err(LoadError::damaged)? {
            0 => Ok(contents),
            _ => Err(LoadError::damaged("a member is longer than the archive says")),
        }
    }
}

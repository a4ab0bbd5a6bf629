//! Files that `torch.save` wrote: a pickle, and beside it the storages that its tensors view.

mod attributes;
mod contents;
mod modules;
mod pickle;
mod storage;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

pub(super) use self::contents::Contents;
use self::pickle::Pickle;
use self::storage::{Storage, Storages};
use super::LoadError;
use super::tensor::Allowance;
use super::zipped::Members;

/// The format since PyTorch 1.6: one folder, with `data.pkl` and a file in `data/` for each storage.
pub(super) fn read_zip(members: Members, allowance: Allowance) -> Result<Contents, LoadError> {
    let (mut pickled, mut raw) = (None, FxHashMap::default());
    for (name, data) in members {
        match name.split('/').collect::<Vec<_>>()[..] {
            [_, "data.pkl"] => pickled = Some(data),
            [_, "data", key] => drop(raw.insert(key.to_owned(), Cow::Owned(data))),
            [_, "byteorder"] if data != b"little" => return Err(big_endian()),
            _ => {}
        }
    }
    let pickled = pickled.ok_or_else(|| {
        let cause = "this zip archive is not from torch.save or Keras; export the network to ONNX";
        LoadError::Unsupported(cause.into())
    })?;
    Contents::of(&Pickle::read(&mut &pickled[..])?, Storages::new(raw, allowance))
}

/// The format before it: three pickles about the file, one of the object, one that lists the
/// storages, and then each storage after the number of its elements.
pub(super) fn read_legacy(bytes: &[u8]) -> Result<Contents, LoadError> {
    const MAGIC: [u8; 10] = *b"\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    let mut rest = bytes;
    // Another pickle, such as one of joblib, may hold bytes that we would take for damage.
    if !bytes.windows(MAGIC.len()).take(16).any(|start| start == MAGIC) {
        let cause = "this pickle is not from torch.save (and nothing in it was run); save the network \
                     with torch.save, or export it to ONNX";
        return Err(LoadError::Unsupported(cause.into()));
    }
    let _magic = Pickle::read(&mut rest)?;
    let _version = Pickle::read(&mut rest)?;
    let system = Pickle::read(&mut rest)?;
    if system.get(system.root, "little_endian").and_then(|flag| system.size(flag)) == Some(0) {
        return Err(big_endian());
    }
    let (pickle, keys) = (Pickle::read(&mut rest)?, Pickle::read(&mut rest)?);

    let storages = pickle.ids().filter_map(|id| Storage::of(&pickle, id));
    let elements: FxHashMap<_, _> =
        storages.map(|storage| (storage.key, storage.element)).collect();
    let mut raw = FxHashMap::default();
    for key in keys.items(keys.root).iter().filter_map(|&key| keys.text(key)) {
        if elements.get(key) == Some(&None) {
            let cause = "the file has quantised or complex tensors; save the network in float32";
            return Err(LoadError::Unsupported(cause.into()));
        }
        let data = elements.get(key).and_then(|&element| {
            let count = u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?);
            rest.split_off(..usize::try_from(count).ok()?.checked_mul(element?.bytes())?)
        });
        let data = data.ok_or_else(|| LoadError::damaged("a storage of tensors cannot be read"))?;
        raw.insert(key.to_owned(), Cow::Borrowed(data));
    }
    Contents::of(&pickle, Storages::new(raw, Allowance::for_file(bytes.len())))
}

fn big_endian() -> LoadError {
    LoadError::Unsupported("the file is big-endian; save it again as safetensors".into())
}

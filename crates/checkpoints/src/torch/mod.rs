//! Files that `torch.save` wrote: a pickle, and beside it the storages that its tensors view.

mod attributes;
mod contents;
mod modules;
mod pickle;
mod storage;

use rustc_hash::FxHashMap;

pub(super) use self::contents::Contents;
use self::pickle::Pickle;
use self::storage::{Storage, Storages};
use super::LoadError;
use super::tensor::{Allowance, Element};
use super::zipped::Archive;

/// The format since PyTorch 1.6: one folder, with `data.pkl` and a file in `data/` for each storage.
pub(super) fn read_zip(mut archive: Archive, allowance: Allowance) -> Result<Contents, LoadError> {
    let refuse = |cause: &str| Err(LoadError::Unsupported(format!("this zip archive {cause}")));
    let pickles = archive.members().filter_map(|(name, member)| match name.split_once('/')? {
        (folder, "data.pkl") => Some((folder.to_owned(), member)),
        _ => None,
    });
    let (folder, pickled) = match &Vec::from_iter(pickles)[..] {
        [] => return refuse("is not from torch.save or Keras; export the network to ONNX"),
        [only] => only.clone(),
        _ => return refuse("holds several files of torch.save; give one of them"),
    };
    if let Some(member) = archive.member(&format!("{folder}/byteorder"))
        && archive.bytes(member)? != b"little"
    {
        return Err(big_endian());
    }
    let pickled = archive.bytes(pickled)?;
    let mut decode = |key: &str, element| match archive.member(&format!("{folder}/data/{key}")) {
        Some(member) => archive.values(member, element),
        None => Ok(Vec::new()),
    };
    Contents::of(&Pickle::read(&mut &pickled[..])?, Storages::new(&mut decode, allowance))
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
        raw.insert(key, data);
    }
    let mut decode =
        |key: &str, element: Element| Ok(element.decode(raw.get(key).copied().unwrap_or_default()));
    Contents::of(&pickle, Storages::new(&mut decode, Allowance::for_file(bytes.len())))
}

fn big_endian() -> LoadError {
    LoadError::Unsupported("the file is big-endian; save it again as safetensors".into())
}

//! The files of a folder that `save_pretrained` wrote, or that the Hub's cache keeps.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::family::Family;
use crate::file::Opened;
use crate::state_dict::StateDict;
use crate::tensor::Tensor;
use crate::zipped::Archive;
use crate::{Format, LoadError, safetensors, torch};

/// The most bytes of a configuration, an index or a tokenizer.
const MAX_TEXT: u64 = 1 << 26;
/// The most weights of a model, which take 8 GiB.
const MAX_WEIGHTS: usize = 1 << 31;
const WEIGHTS: [&str; 2] = ["model.safetensors", "pytorch_model.bin"];

/// The folder that `path` stands for: itself, a cached model's current snapshot, or the folder of a
/// known configuration or of the weights beside one.
pub(crate) fn folder_of(path: &Path) -> Option<PathBuf> {
    if path.is_dir() {
        let revision = read_text(&path.join("refs"), "main").ok().flatten();
        let revision = revision.as_deref().map(str::trim).filter(|revision| is_plain(revision));
        return Some(
            revision.map_or(path.into(), |revision| path.join("snapshots").join(revision)),
        );
    }
    let name = path.file_name()?;
    let folder = path
        .parent()
        .filter(|_| name == "config.json" || WEIGHTS.iter().any(|known| name == *known))?;
    let config = read_json(folder, "config.json").ok()??;
    Family::of(config["model_type"].as_str()?).is_ok().then(|| folder.into())
}

/// Whether `name` stays within its folder.
fn is_plain(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|last| last == name)
}

pub(super) fn read_text(folder: &Path, name: &str) -> Result<Option<String>, LoadError> {
    let path = folder.join(name);
    if !path.is_file() {
        return Ok(None);
    }
    if path.metadata()?.len() > MAX_TEXT {
        return Err(LoadError::Limit(format!("{name} is larger than 64 MiB")));
    }
    let text = autex_automata::formats::files::read_text(&path);
    text.map(Some).map_err(|error| LoadError::Unsupported(error.to_string()))
}

pub(super) fn read_json(folder: &Path, name: &str) -> Result<Option<Value>, LoadError> {
    let json = read_text(folder, name)?.map(|text| serde_json::from_str(&text));
    json.transpose()
        .map_err(|error| LoadError::Unsupported(format!("{name} is malformed: {error}")))
}

/// The tensors of the one file of weights, or of all its shards.
pub(super) fn read_tensors(folder: &Path) -> Result<Vec<Tensor>, LoadError> {
    let mut tensors = Vec::new();
    let mut weights = 0;
    for name in weight_files(folder)? {
        let in_shard =
            |cause: LoadError| LoadError::Unsupported(format!("{}: {cause}", name.escape_debug()));
        let state_dicts = read_shard(&folder.join(&name)).map_err(in_shard)?;
        for tensor in state_dicts.into_iter().flat_map(|state_dict| state_dict.tensors) {
            weights += tensor.values.len();
            tensors.push(tensor);
        }
        if weights > MAX_WEIGHTS {
            return Err(LoadError::Limit("the model has more than 2³¹ weights".into()));
        }
    }
    Ok(tensors)
}

/// The tensors as they are stored. Their names say what they are, so none is worked out or left out.
fn read_shard(path: &Path) -> Result<Vec<StateDict>, LoadError> {
    let file = Opened::at(path)?;
    Ok(match file.format {
        Format::Safetensors => vec![safetensors::read(file, &mut BTreeMap::new())?],
        Format::TorchLegacy => torch::read_legacy(&file.into_bytes()?)?.state_dicts,
        Format::TorchZip => {
            let (archive, allowance) = Archive::open(file)?;
            torch::read_zip(archive, allowance)?.state_dicts
        }
        other => return Err(LoadError::Unsupported(format!("it is no state dict, but {other}"))),
    })
}

fn weight_files(folder: &Path) -> Result<BTreeSet<String>, LoadError> {
    for name in WEIGHTS {
        if folder.join(name).is_file() {
            return Ok([name.into()].into());
        }
        let name = format!("{name}.index.json");
        let Some(index) = read_json(folder, &name)? else { continue };
        let shard = |file: &Value| file.as_str().filter(|file| is_plain(file)).map(String::from);
        let shards =
            index["weight_map"].as_object().and_then(|map| map.values().map(shard).collect());
        return shards.ok_or_else(|| {
            LoadError::Unsupported(format!(
                "{name} must name a file in its own folder for each tensor"
            ))
        });
    }
    Err(LoadError::Unsupported(format!("the folder has no {}", WEIGHTS.join(" and no "))))
}

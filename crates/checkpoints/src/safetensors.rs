//! Safetensors files.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};

use safetensors::Dtype;
use safetensors::tensor::Metadata;

use super::LoadError;
use super::file::Opened;
use super::state_dict::StateDict;
use super::tensor::{Allowance, Element, Tensor};
use autex_neural::weights::Cell;

/// The longest header that the format allows.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// Gives the tensors, and fills `metadata`.
pub(super) fn read(
    Opened { source: mut file, length, .. }: Opened<'_>,
    metadata: &mut BTreeMap<String, String>,
) -> Result<StateDict, LoadError> {
    let header = read_header(&mut file, length as u64)?;
    let data_start = file.stream_position()?;
    metadata.extend(header.metadata().clone().into_iter().flatten());

    let mut entries: BTreeMap<_, _> = header.tensors().into_iter().collect();
    // `save_model` stores tied weights once, and notes each name that it dropped in the metadata.
    for (dropped, kept) in metadata.iter().filter(|(key, _)| key.ends_with(".weight")) {
        if let Some(info) = header.info(kept) {
            entries.entry(dropped.clone()).or_insert(info);
        }
    }
    StateDict::check_count(entries.len())?;

    let mut allowance = Allowance::for_file(length);
    let mut tensors = Vec::new();
    for (name, info) in entries {
        let element = match info.dtype {
            Dtype::F16 => Element::F16,
            Dtype::BF16 => Element::Bf16,
            Dtype::F32 => Element::F32,
            Dtype::F64 => Element::F64,
            Dtype::BOOL | Dtype::U8 | Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => {
                Element::Integer(info.dtype.bitsize() / 8)
            }
            other => {
                let fault = format!("is of type {other}; save it as f16, bf16, f32 or f64");
                return Err(LoadError::tensor(&name, fault));
            }
        };
        allowance.spend_on(&info.shape)?;
        file.seek(SeekFrom::Start(data_start + info.data_offsets.0 as u64))?;
        let values = element.read(&mut file, info.data_offsets.1 - info.data_offsets.0)?;
        tensors.push(Tensor { name, element, shape: info.shape.clone(), values: values.into() });
    }
    let elman = match metadata.get("activation").map(String::as_str) {
        Some("tanh") => Some(Cell::Tanh),
        Some("relu") => Some(Cell::Relu),
        _ => None,
    };
    Ok(StateDict { tensors, elman, ..StateDict::default() })
}

/// Reads up to where the tensors start, in a file of `length` bytes.
fn read_header(file: &mut impl Read, length: u64) -> Result<Metadata, LoadError> {
    let wrong_length = || LoadError::damaged("it is not as long as its safetensors header says");
    let mut prefix = [0; size_of::<u64>()];
    file.read_exact(&mut prefix)?;
    let header_bytes = u64::from_le_bytes(prefix);
    let after_prefix = length.saturating_sub(prefix.len() as u64);
    let data_bytes = after_prefix.checked_sub(header_bytes).ok_or_else(wrong_length)?;
    if header_bytes > MAX_HEADER_BYTES {
        return Err(LoadError::Limit("the header is larger than 100 MB".into()));
    }
    let mut text = vec![0; header_bytes as usize];
    file.read_exact(&mut text)?;
    // The crate checks here that the tensors follow each other, and have the sizes of their shapes.
    let header: Metadata = serde_json::from_slice(&text)
        .map_err(|error| LoadError::damaged(format!("its header is invalid: {error}")))?;
    if header.data_len() as u64 == data_bytes { Ok(header) } else { Err(wrong_length()) }
}

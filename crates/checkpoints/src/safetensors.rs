//! Safetensors files.

use std::collections::BTreeMap;

use safetensors::{Dtype, SafeTensorError, SafeTensors};

use super::LoadError;
use super::state_dict::StateDict;
use super::tensor::{Allowance, Element, Tensor};
use autex_neural::weights::Cell;

/// Gives the tensors, and fills `metadata`.
pub(super) fn read(
    bytes: &[u8],
    metadata: &mut BTreeMap<String, String>,
) -> Result<StateDict, LoadError> {
    let (header_bytes, header) =
        SafeTensors::read_metadata(bytes).map_err(|error| match error {
            SafeTensorError::MetadataIncompleteBuffer | SafeTensorError::InvalidHeaderLength => {
                LoadError::damaged("it is not as long as its safetensors header says")
            }
            error => LoadError::damaged(error),
        })?;
    let data = &bytes[size_of::<u64>() + header_bytes..];
    metadata.extend(header.metadata().clone().into_iter().flatten());

    let mut entries: BTreeMap<_, _> = header.tensors().into_iter().collect();
    // `save_model` stores tied weights once, and notes each name that it dropped in the metadata.
    for (dropped, kept) in metadata.iter().filter(|(key, _)| key.ends_with(".weight")) {
        if let Some(info) = header.info(kept) {
            entries.entry(dropped.clone()).or_insert(info);
        }
    }
    StateDict::check_count(entries.len())?;

    let mut allowance = Allowance::for_file(bytes);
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
        let values = element.decode(&data[info.data_offsets.0..info.data_offsets.1]);
        tensors.push(Tensor { name, element, shape: info.shape.clone(), values: values.into() });
    }
    let elman = match metadata.get("activation").map(String::as_str) {
        Some("tanh") => Some(Cell::Tanh),
        Some("relu") => Some(Cell::Relu),
        _ => None,
    };
    Ok(StateDict { tensors, elman, ..StateDict::default() })
}

//! The numbers of a graph's tensors, which may lie in a file beside it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use super::array::{Array, Kind, sizes};
use super::proto;
use crate::tensor::{Allowance, Element};
use crate::{Checkpoint, LoadError};

/// The values of `tensor`, or none if they are of a type that no network of ours has.
pub(super) fn decode(tensor: &proto::Tensor) -> Result<Option<Array>, LoadError> {
    let Some(element) = proto::element(tensor.data_type) else { return Ok(None) };
    let widen = |values: Vec<f32>| values.into_iter().map(f64::from).collect();
    let values: Vec<f64> = match (element, &tensor.raw[..]) {
        (Element::F32, []) => widen(tensor.floats.clone()),
        (Element::F64, []) => tensor.doubles.clone(),
        (Element::Integer(8), []) => tensor.int64s.iter().map(|&value| value as f64).collect(),
        (Element::Integer(_), []) => tensor.int32s.iter().map(|&value| value.into()).collect(),
        (_, []) => {
            let bits = tensor.int32s.iter().flat_map(|&bits| (bits as u16).to_le_bytes());
            widen(element.decode(&bits.collect::<Vec<_>>()))
        }
        (_, raw) if tensor.data_type == proto::UINT8 => raw.iter().map(|&n| n.into()).collect(),
        (_, raw) => widen(element.decode(raw)),
    };

    let shape = sizes(&tensor.shape).unwrap_or(vec![usize::MAX]);
    if Allowance::at_most().spend_on(&shape).ok() != Some(values.len()) {
        let fault = format!("has {} values, which do not fill its shape", values.len());
        return Err(LoadError::tensor(&tensor.name, fault));
    }
    // An infinity may be meant, as in a mask for attention.
    if values.iter().any(|value| value.is_nan()) {
        return Err(LoadError::diverged(&tensor.name, f32::NAN));
    }
    let kind = if let Element::Integer(_) = element { Kind::Integer } else { Kind::Real };
    Ok(Some(Array::new(kind, shape, values)))
}

/// The value that an attribute of `Constant` or `ConstantOfShape` holds.
pub(super) fn of_attribute(attribute: &proto::Attribute) -> Option<Array> {
    let scalar = |kind, value| Array::new(kind, Vec::new(), vec![value]);
    Some(match attribute.name.as_str() {
        "value" => decode(attribute.tensor.as_ref()?).ok()??,
        "value_float" => scalar(Kind::Real, attribute.float.into()),
        "value_int" => scalar(Kind::Integer, attribute.integer as f64),
        "value_floats" => Array::vector(Kind::Real, attribute.floats.iter().map(|&x| x.into())),
        "value_ints" => Array::vector(Kind::Integer, attribute.integers.iter().map(|&n| n as f64)),
        _ => return None,
    })
}

/// Reads the data of those `tensors` that keep it in another file beside the `graph`, and gives the
/// names of those files.
pub(super) fn fetch(
    tensors: &mut [proto::Tensor],
    graph: Option<&Path>,
) -> Result<Vec<PathBuf>, LoadError> {
    let (mut room, mut files) = (Checkpoint::MAX_BYTES, Vec::<PathBuf>::new());
    for tensor in tensors.iter_mut().filter(|tensor| !tensor.external.is_empty()) {
        let entry = |key| tensor.external.iter().find(|entry| entry.key == key);
        let number = |key| entry(key).and_then(|entry| entry.value.parse().ok());
        let location = entry("location").map_or("", |entry| &entry.value);
        let data = graph.ok_or_else(|| std::io::Error::other("the graph came from no folder"));
        let data = data.and_then(|graph| {
            read_part(graph, location.as_ref(), number("offset"), number("length"), room)
        });
        let data = data.map_err(|error| {
            let advice = "keep the two files together, or export with external_data=False";
            LoadError::tensor(&tensor.name, format!("is kept in {location:?}: {error}; {advice}"))
        })?;
        room -= data.len() as u64;
        if !files.iter().any(|file| file == location) {
            files.push(location.into());
        }
        (tensor.raw, tensor.external) = (data.into(), Vec::new());
    }
    Ok(files)
}

fn read_part(
    graph: &Path,
    location: &Path,
    offset: Option<u64>,
    length: Option<u64>,
    room: u64,
) -> std::io::Result<Vec<u8>> {
    use std::io::Error;
    let outside = || Error::other("that is no file in the graph's folder");
    if !location.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(outside());
    }
    let folder = Path::new(".").join(graph.parent().ok_or_else(outside)?).canonicalize()?;
    let path = folder.join(location).canonicalize()?;
    // In a cache such as Hugging Face's, both files are links into one other folder.
    let is_beside_graph = path.parent() == graph.canonicalize()?.parent();
    if !(path.starts_with(&folder) || is_beside_graph) || !path.is_file() {
        return Err(outside());
    }
    let mut file = File::open(path)?;
    let offset = file.seek(SeekFrom::Start(offset.unwrap_or(0)))?;
    let rest = file.metadata()?.len().saturating_sub(offset);
    match length.unwrap_or(rest) {
        length if length > rest => Err(Error::other("that file is truncated")),
        length if length > room => Err(Error::other("the weights pass the limit of 2 GiB")),
        length => {
            let mut data = vec![0; length as usize];
            file.read_exact(&mut data).map(|()| data)
        }
    }
}

//! Walks the groups of an HDF5 file.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hdf5_reader::error::Error;
use hdf5_reader::group::Group;
use hdf5_reader::{ByteOrder, Dataset, Datatype, Hdf5File, OpenOptions};

use super::File;
use crate::LoadError;
use crate::state_dict::StateDict;
use crate::tensor::{Allowance, Element, Tensor};

const MAX_DEPTH: usize = 32;
/// A group may be linked from many places, itself among them.
const MAX_GROUPS: usize = 1 << 14;
const MAX_CHUNK: usize = 1 << 28;

pub(crate) fn read(bytes: Vec<u8>) -> Result<File, LoadError> {
    let mut allowance = Allowance::for_file(bytes.len());
    let read = || {
        let options =
            OpenOptions::default().with_max_chunk_bytes(MAX_CHUNK).with_chunk_cache_bytes(0);
        let source = Hdf5File::from_vec_with_options(bytes, options).map_err(unreadable)?;
        let (mut file, root) = (File::default(), source.root_group().map_err(unreadable)?);
        file.add(&root, "", 0, &mut allowance).map(|()| file)
    };
    catch_unwind(AssertUnwindSafe(read)).map_err(|_| LoadError::damaged("it is no valid HDF5"))?
}

/// A file that uses a part of HDF5 that the reader lacks is not damaged.
fn unreadable(error: Error) -> LoadError {
    let mut cause = &error;
    while let Error::Context { source, .. } = cause {
        cause = source;
    }
    match cause {
        Error::UnsupportedFilter(_) | Error::UnsupportedEncoding(_) | Error::ResourceLimit(_) => {
            LoadError::Unsupported(format!(
                "autex cannot read this HDF5 ({error}); load the model in Keras and save it again"
            ))
        }
        _ => LoadError::damaged(error),
    }
}

impl File {
    fn add(
        &mut self,
        group: &Group,
        path: &str,
        depth: usize,
        allowance: &mut Allowance,
    ) -> Result<(), LoadError> {
        self.groups += 1;
        if depth > MAX_DEPTH || self.groups > MAX_GROUPS {
            let excess =
                format!("the file has over {MAX_GROUPS} groups, or nests {MAX_DEPTH} deep");
            return Err(LoadError::Limit(excess));
        }
        for attribute in group.attributes().map_err(unreadable)? {
            let Ok(texts) = attribute.read_strings() else { continue };
            allowance.spend(texts.iter().map(|text| text.len() + size_of::<String>()).sum())?;
            // A long list is split into `layer_names0`, `layer_names1` and so on.
            let name = attribute.name.trim_end_matches(|c: char| c.is_ascii_digit());
            self.texts.entry((path.into(), name.into())).or_default().extend(texts);
        }
        // On Windows, some versions of Keras join names with a backslash.
        let inside =
            |name: &str| format!("{path}/{name}").trim_start_matches('/').replace('\\', "/");
        let (groups, datasets) = group.members().map_err(unreadable)?;
        for dataset in datasets {
            self.tensors.extend(tensor(&dataset, inside(dataset.name()), allowance)?);
            StateDict::check_count(self.tensors.len())?;
        }
        let wanted =
            groups.iter().filter(|group| depth > 0 || !group.name().starts_with("optimizer"));
        wanted.into_iter().try_for_each(|it| self.add(it, &inside(it.name()), depth + 1, allowance))
    }
}

/// None for a counter or a seed.
fn tensor(
    dataset: &Dataset,
    name: String,
    allowance: &mut Allowance,
) -> Result<Option<Tensor>, LoadError> {
    let element = match *dataset.dtype() {
        Datatype::FixedPoint { size: 4.., .. } | Datatype::String { .. } => return Ok(None),
        Datatype::FixedPoint { size: size @ (1 | 2), .. } => Element::Integer(size.into()),
        Datatype::FloatingPoint { size: 2, byte_order: ByteOrder::LittleEndian } => Element::F16,
        Datatype::FloatingPoint { size: 4, byte_order: ByteOrder::LittleEndian } => Element::F32,
        Datatype::FloatingPoint { size: 8, byte_order: ByteOrder::LittleEndian } => Element::F64,
        _ => {
            let fault = "is not of little-endian f16, f32 or f64; save the model in float32";
            return Err(LoadError::tensor(&name, fault));
        }
    };
    let shape: Vec<_> =
        dataset.shape().iter().map(|&n| n.try_into().unwrap_or(usize::MAX)).collect();
    let count = allowance.spend_on(&shape)?;
    let values = element.decode(&dataset.read_raw_bytes().map_err(unreadable)?);
    if values.len() != count {
        return Err(LoadError::tensor(&name, "does not fill its shape"));
    }
    Ok(Some(Tensor { name, element, shape, values: values.into() }))
}

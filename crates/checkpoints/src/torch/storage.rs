//! Tensors as PyTorch pickles them: views of flat storages, by offset, shape and strides.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::pickle::{Id, Pickle};
use crate::LoadError;
use crate::tensor::{Allowance, Element, Tensor, gather};

/// A pickle's reference to a storage. The device that it was on makes no difference to its bytes.
pub(super) struct Storage<'a> {
    pub(super) key: &'a str,
    pub(super) element: Option<Element>,
    /// Where it begins within the stored one. Before PyTorch 0.4, a storage could view another.
    start: usize,
}

impl<'a> Storage<'a> {
    pub(super) fn of(pickle: &Pickle<'a>, id: Id) -> Option<Self> {
        let &[_, class, key, _device, _length, ref view @ ..] = pickle.persistent(id) else {
            return None;
        };
        let start = match view.first().map(|&view| pickle.items(view)) {
            Some(&[_key, start, _length]) => pickle.size(start)?,
            _ => 0,
        };
        let element = match pickle.global(class)?.1 {
            "HalfStorage" => Some(Element::F16),
            "BFloat16Storage" => Some(Element::Bf16),
            "FloatStorage" => Some(Element::F32),
            "DoubleStorage" => Some(Element::F64),
            "LongStorage" => Some(Element::Integer(8)),
            "IntStorage" => Some(Element::Integer(4)),
            "ShortStorage" => Some(Element::Integer(2)),
            "ByteStorage" | "CharStorage" | "BoolStorage" => Some(Element::Integer(1)),
            _ => None,
        };
        Some(Self { key: pickle.text(key)?, element, start })
    }
}

/// Whether a value is a tensor of any kind.
pub(super) fn is_tensor(pickle: &Pickle, id: Id) -> bool {
    pickle.call(id).is_some_and(|((module, function), _)| {
        module.starts_with("torch.") && function.starts_with("_rebuild_")
    })
}

/// The storage, offset, shape and strides of a dense tensor, or of a parameter that wraps one.
fn view(pickle: &Pickle, id: Id) -> Option<[Id; 4]> {
    let id = match pickle.call(id)? {
        ((_, "_rebuild_parameter" | "_rebuild_parameter_with_state"), &[data, ..]) => data,
        _ => id,
    };
    // XLA and other devices without a storage of their own save a copy from the CPU.
    let id = match pickle.call(id)? {
        ((_, "_rebuild_device_tensor_from_cpu_tensor"), &[data, ..]) => data,
        _ => id,
    };
    let arguments = match pickle.call(id)? {
        ((_, "_rebuild_tensor" | "_rebuild_tensor_v2"), arguments) => arguments,
        // A tensor with attributes of its own.
        ((_, "_rebuild_from_type_v2"), &[_, _, arguments, _]) => pickle.items(arguments),
        _ => return None,
    };
    arguments.first_chunk().copied()
}

/// Whether a value is a dense tensor with two axes.
pub(super) fn is_matrix(pickle: &Pickle, id: Id) -> bool {
    view(pickle, id).is_some_and(|[_, _, shape, _]| pickle.items(shape).len() == 2)
}

/// Gives the values of the storage with a key. One that the file lacks is empty.
type Decode<'a> = &'a mut dyn FnMut(&str, Element) -> Result<Vec<f32>, LoadError>;

/// A file's storages by key, each decoded when it is first needed.
pub(super) struct Storages<'a> {
    decode: Decode<'a>,
    decoded: FxHashMap<String, Arc<Vec<f32>>>,
    allowance: Allowance,
}

impl<'a> Storages<'a> {
    pub(super) fn new(decode: Decode<'a>, allowance: Allowance) -> Self {
        Self { decode, decoded: FxHashMap::default(), allowance }
    }

    pub(super) fn tensor(
        &mut self,
        pickle: &Pickle,
        id: Id,
        name: String,
    ) -> Result<Tensor, LoadError> {
        let sizes =
            |id| pickle.items(id).iter().map(|&id| pickle.size(id)).collect::<Option<Vec<_>>>();
        let parts = view(pickle, id).and_then(|[storage, offset, shape, strides]| {
            let Storage { key, element, start } = Storage::of(pickle, storage)?;
            let offset = start.checked_add(pickle.size(offset)?)?;
            Some((key, element?, offset, sizes(shape)?, sizes(strides)?))
        });
        let Some((key, element, offset, shape, strides)) = parts else {
            return Err(LoadError::tensor(&name, "is no dense tensor of f16, bf16, f32 or f64"));
        };
        self.allowance.spend_on(&shape)?;
        let storage = match self.decoded.entry(key.to_owned()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert((self.decode)(key, element)?.into()),
        };
        let outside = || LoadError::damaged(format!("tensor {name} lies outside its storage"));
        let values = match offset == 0 && packed_length(&shape, &strides) == Some(storage.len()) {
            true => Arc::clone(storage),
            false => gather(storage, offset, &shape, &strides).ok_or_else(outside)?.into(),
        };
        Ok(Tensor { name, element, shape, values })
    }
}

/// The number of values in a view, if they follow one another with the last axis running fastest.
fn packed_length(shape: &[usize], strides: &[usize]) -> Option<usize> {
    let mut axes = shape.iter().zip(strides).rev();
    let length =
        axes.try_fold(1, |inner, (&length, &stride)| (stride == inner).then_some(inner * length));
    length.filter(|_| shape.len() == strides.len())
}

//! Named arrays of numbers, and their encodings.

use std::io::{self, Read};
use std::sync::Arc;

use half::{bf16, f16};

use super::LoadError;
use autex_neural::weights::{Matrix, first_not_finite};

/// How a file stores one number, in little-endian order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    F16,
    Bf16,
    F32,
    F64,
    /// An integer or a boolean of so many bytes: a counter or an index, never a weight.
    Integer(usize),
}

impl Element {
    /// Its name, if it is a real number of fewer than 32 bits.
    pub(super) fn reduced_precision(self) -> Option<&'static str> {
        match self {
            Self::F16 => Some("float16"),
            Self::Bf16 => Some("bfloat16"),
            _ => None,
        }
    }

    pub(super) fn bytes(self) -> usize {
        match self {
            Self::F16 | Self::Bf16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
            Self::Integer(bytes) => bytes,
        }
    }

    /// The numbers in `bytes`.
    pub(super) fn decode(self, bytes: &[u8]) -> Vec<f32> {
        let mut values = Vec::new();
        self.decode_onto(bytes, &mut values);
        values
    }

    /// The numbers in the next so many `bytes` of `source`.
    pub(super) fn read(self, mut source: impl Read, bytes: usize) -> io::Result<Vec<f32>> {
        /// Such a piece stays in the processor's cache.
        const PIECE_BYTES: usize = 1 << 17;
        let mut values = Vec::with_capacity(bytes / self.bytes());
        let mut buffer = vec![0; bytes.min(PIECE_BYTES)];
        for start in (0..bytes).step_by(PIECE_BYTES) {
            let piece = &mut buffer[..PIECE_BYTES.min(bytes - start)];
            source.read_exact(piece)?;
            self.decode_onto(piece, &mut values);
        }
        Ok(values)
    }

    /// Appends the numbers in `bytes` to `values`.
    fn decode_onto(self, bytes: &[u8], values: &mut Vec<f32>) {
        fn each<const N: usize>(bytes: &[u8], to: &mut Vec<f32>, decode: impl Fn([u8; N]) -> f32) {
            to.extend(bytes.as_chunks().0.iter().copied().map(decode));
        }
        match self {
            Self::F16 => each(bytes, values, |bytes| f16::from_le_bytes(bytes).to_f32()),
            Self::Bf16 => each(bytes, values, |bytes| bf16::from_le_bytes(bytes).to_f32()),
            Self::F32 => each(bytes, values, f32::from_le_bytes),
            Self::F64 => each(bytes, values, |bytes| f64::from_le_bytes(bytes) as f32),
            Self::Integer(8) => each(bytes, values, |bytes| i64::from_le_bytes(bytes) as f32),
            Self::Integer(4) => each(bytes, values, |bytes| i32::from_le_bytes(bytes) as f32),
            Self::Integer(2) => each(bytes, values, |bytes| i16::from_le_bytes(bytes).into()),
            Self::Integer(_) => each(bytes, values, |bytes| i8::from_le_bytes(bytes).into()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tensor {
    pub(super) name: String,
    pub(super) element: Element,
    pub(super) shape: Vec<usize>,
    /// As many as the product of the shape, with the last axis running fastest.
    pub(super) values: Arc<Vec<f32>>,
}

impl Tensor {
    pub(super) fn of_matrix(name: &str, matrix: &Matrix) -> Self {
        let shape = vec![matrix.rows(), matrix.columns()];
        Self {
            name: name.into(),
            element: Element::F32,
            shape,
            values: matrix.values().to_vec().into(),
        }
    }

    /// The path of the module that owns the tensor, and the tensor's own name.
    pub(super) fn path(&self) -> (&str, &str) {
        self.name.rsplit_once('.').unwrap_or(("", &self.name))
    }

    /// The values, if they can be weights.
    pub(super) fn weights(&self) -> Result<Vec<f32>, LoadError> {
        self.check_weights().map(|()| self.values.to_vec())
    }

    fn check_weights(&self) -> Result<(), LoadError> {
        if let Element::Integer(_) = self.element {
            return Err(self.fault("holds integers; save the network before it is quantised"));
        }
        match first_not_finite(&self.values) {
            Some(value) => Err(LoadError::diverged(&self.name, value)),
            None => Ok(()),
        }
    }

    pub(super) fn matrix(&self) -> Result<Matrix, LoadError> {
        self.clone().into_matrix()
    }

    pub(super) fn into_matrix(self) -> Result<Matrix, LoadError> {
        let [rows @ (1..), columns @ (1..)] = self.shape[..] else {
            return Err(self.misshapen("a matrix"));
        };
        self.check_weights()?;
        Ok(Matrix::shared(rows, columns, self.values)?)
    }

    pub(super) fn vector(&self, length: usize) -> Result<Vec<f32>, LoadError> {
        if self.shape != [length] {
            return Err(self.misshapen(&format!("[{length}]")));
        }
        self.weights()
    }

    pub(super) fn misshapen(&self, expected: &str) -> LoadError {
        self.fault(&format!("has shape {:?}, where its layer needs {expected}", self.shape))
    }

    pub(super) fn misplaced(&self) -> LoadError {
        LoadError::Misplaced {
            name: self.name.escape_debug().to_string(),
            shape: self.shape.clone(),
        }
    }

    fn fault(&self, fault: &str) -> LoadError {
        LoadError::tensor(&self.name, fault)
    }
}

/// How much a file may still unfold into. Compression, strides of zero and shared storage all let a
/// few bytes describe any number of values.
pub(super) struct Allowance(usize);

impl Allowance {
    const PER_BYTE: usize = 32;
    pub(super) const MAX_AXES: usize = 16;

    pub(super) fn at_most() -> Self {
        Self(2 * (super::Checkpoint::MAX_BYTES as usize - 1))
    }

    pub(super) fn for_file(bytes: usize) -> Self {
        Self::in_proportion(bytes, 1 << 26)
    }

    /// For the values that pass through a graph with so many weights.
    pub(super) fn for_tracing(weights: usize) -> Self {
        Self::in_proportion(weights * size_of::<f32>(), 1 << 28)
    }

    fn in_proportion(bytes: usize, least: usize) -> Self {
        Self(bytes.saturating_mul(Self::PER_BYTE).saturating_add(least).min(Self::at_most().0))
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), LoadError> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| {
            let times = Self::PER_BYTE;
            LoadError::Limit(format!("the file unfolds to over {times} times its size, or 4 GiB"))
        })?;
        Ok(())
    }

    /// Pays for a tensor of `shape`, and gives the number of its values.
    pub(super) fn spend_on(&mut self, shape: &[usize]) -> Result<usize, LoadError> {
        if shape.len() > Self::MAX_AXES {
            return Err(LoadError::Limit(format!(
                "a tensor has more than {} axes",
                Self::MAX_AXES
            )));
        }
        // An empty tensor pays for its other axes, so that no product of lengths can overflow.
        let bound = shape.iter().fold(1usize, |count, &length| count.saturating_mul(length.max(1)));
        self.spend(bound.saturating_mul(size_of::<f32>()))?;
        Ok(shape.iter().product())
    }
}

/// The values of a view of `storage`, with the last axis running fastest; none if it reaches outside.
pub(super) fn gather<T: Copy>(
    storage: &[T],
    offset: usize,
    shape: &[usize],
    strides: &[usize],
) -> Option<Vec<T>> {
    fn visit<T: Copy>(from: &[T], axes: &[(usize, usize)], values: &mut Vec<T>) -> Option<()> {
        match *axes {
            [] => values.push(*from.first()?),
            [(length, 1)] => values.extend_from_slice(from.get(..length)?),
            [(length, stride), ref inner @ ..] => {
                for index in 0..length {
                    visit(from.get(index.checked_mul(stride)?..)?, inner, values)?;
                }
            }
        }
        Some(())
    }
    let axes: Vec<_> = shape.iter().copied().zip(strides.iter().copied()).collect();
    let mut values = Vec::with_capacity(shape.iter().product());
    if !shape.contains(&0) {
        visit(storage.get(offset..)?, &axes, &mut values)?;
    }
    (shape.len() == strides.len()).then_some(values)
}

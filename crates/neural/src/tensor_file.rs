//! Writes tensors as a safetensors file.

use serde_json::{Map, Value, json};

use crate::weights::{Linear, Matrix};

/// A safetensors file in the making.
///
/// The `safetensors` crate writes metadata in a random order, and one seed must give one file.
#[derive(Debug)]
pub struct TensorFile {
    header: Map<String, Value>,
    data: Vec<u8>,
}

impl TensorFile {
    /// A file with this metadata, and no tensor yet.
    pub fn new<K: Into<String>>(metadata: impl IntoIterator<Item = (K, String)>) -> Self {
        let header = Map::from_iter([("__metadata__".into(), Value::from_iter(metadata))]);
        Self { header, data: Vec::new() }
    }

    /// Adds `MODULE.weightSUFFIX` and, if there is a bias, `MODULE.biasSUFFIX`.
    pub fn linear(&mut self, module: &str, suffix: &str, Linear { weight, bias }: &Linear) {
        self.matrix(format!("{module}.weight{suffix}"), weight);
        if let Some(bias) = bias {
            self.vector(format!("{module}.bias{suffix}"), bias);
        }
    }

    /// Adds a tensor with two axes.
    pub fn matrix(&mut self, name: String, matrix: &Matrix) {
        self.tensor(name, &[matrix.rows(), matrix.columns()], matrix.values());
    }

    /// Adds a tensor with one axis.
    pub fn vector(&mut self, name: String, values: &[f32]) {
        self.tensor(name, &[values.len()], values);
    }

    fn tensor(&mut self, name: String, shape: &[usize], values: &[f32]) {
        let start = self.data.len();
        self.data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        let offsets = [start, self.data.len()];
        self.header.insert(name, json!({"dtype": "F32", "shape": shape, "data_offsets": offsets}));
    }

    /// The contents of the file.
    pub fn into_bytes(self) -> Vec<u8> {
        let mut header = Value::Object(self.header).to_string().into_bytes();
        header.resize(header.len().next_multiple_of(8), b' ');
        [&(header.len() as u64).to_le_bytes()[..], &header, &self.data].concat()
    }
}

//! Trained weights as a safetensors file.

use serde_json::{Map, Value, json};

use crate::weights::{Cell, Layer, Linear, Matrix, Stage};

/// The file of a PyTorch module with the parts `embedding`, `rnn` and `head`.
///
/// The `safetensors` crate writes metadata in a random order, and one seed must give one file.
pub(super) fn safetensors(
    embedding: Option<&Matrix>,
    layers: &[Layer],
    head: &[Stage],
    mut metadata: Vec<(&str, String)>,
) -> Vec<u8> {
    match layers.first().map(|layer| layer.cell) {
        Some(Cell::Tanh) => metadata.push(("activation", "tanh".into())),
        Some(Cell::Relu) => metadata.push(("activation", "relu".into())),
        _ => {}
    }
    metadata.extend([("format", "autex-network".into()), ("version", "1".into())]);
    let mut file = File::default();
    file.header.insert("__metadata__".into(), Value::from_iter(metadata));

    if let Some(embedding) = embedding {
        file.matrix("embedding.weight".into(), embedding);
    }
    let is_one_module = layers.iter().all(|layer| layer.units() == layers[0].units());
    for (height, layer) in layers.iter().enumerate() {
        let (module, level) =
            if is_one_module { ("rnn".into(), height) } else { (format!("rnn.{height}"), 0) };
        file.linear(&module, &format!("_ih_l{level}"), &layer.input);
        file.linear(&module, &format!("_hh_l{level}"), &layer.recurrent);
    }
    for (place, stage) in head.iter().enumerate() {
        if let Stage::Linear(linear) = stage {
            let module = if head.len() == 1 { "head".into() } else { format!("head.{place}") };
            file.linear(&module, "", linear);
        }
    }

    let mut header = Value::Object(file.header).to_string().into_bytes();
    header.resize(header.len().next_multiple_of(8), b' ');
    [&(header.len() as u64).to_le_bytes()[..], &header, &file.data].concat()
}

#[derive(Default)]
struct File {
    header: Map<String, Value>,
    data: Vec<u8>,
}

impl File {
    fn linear(&mut self, module: &str, suffix: &str, Linear { weight, bias }: &Linear) {
        self.matrix(format!("{module}.weight{suffix}"), weight);
        if let Some(bias) = bias {
            self.tensor(format!("{module}.bias{suffix}"), &[bias.len()], bias);
        }
    }

    fn matrix(&mut self, name: String, matrix: &Matrix) {
        self.tensor(name, &[matrix.rows(), matrix.columns()], matrix.values());
    }

    fn tensor(&mut self, name: String, shape: &[usize], values: &[f32]) {
        let start = self.data.len();
        self.data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        let offsets = [start, self.data.len()];
        self.header.insert(name, json!({"dtype": "F32", "shape": shape, "data_offsets": offsets}));
    }
}

//! Trained weights as a safetensors file.

use crate::TensorFile;
use crate::weights::{Cell, Layer, Matrix, Stage};

/// The file of a PyTorch module with the parts `embedding`, `rnn` and `head`.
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
    let mut file = TensorFile::new(metadata);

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

    file.into_bytes()
}

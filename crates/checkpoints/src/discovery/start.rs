//! Learned start states, which are the only tensors that may belong to no layer.

use super::mentions;
use crate::architecture::Architecture;
use crate::tensor::Tensor;
use crate::{Conventions, LoadError};
use autex_neural::weights::{Cell, Layer};

/// Vectors as wide as a state that are something else.
const NO_STATE: [&str; 12] = [
    "weight", "bias", "att", "query", "context", "pool", "scale", "gain", "gamma", "beta", "mean",
    "std",
];

pub(super) fn place(
    loose: &[&Tensor],
    network: &mut Architecture,
    conventions: &mut Conventions,
) -> Result<(), LoadError> {
    if let Some(tensor) = loose.iter().find(|tensor| mentions(tensor.path().1, &NO_STATE)) {
        return Err(tensor.misplaced());
    }
    // PyTorch's order: layer by layer, and in each the forward direction first.
    let mut backward = network.backward.iter_mut();
    let both = network.layers.iter_mut().flat_map(|layer| [Some(layer), backward.next()]);
    let mut layers: Vec<&mut Layer> = both.flatten().collect();
    let has_cells = layers.iter().any(|layer| layer.cell == Cell::Lstm);

    let (mut cells, mut hidden): (Vec<&Tensor>, Vec<&Tensor>) =
        loose.iter().partition(|tensor| has_cells && is_named_cell(&tensor.name));
    if has_cells && cells.is_empty() && hidden.len() % 2 == 0 {
        cells = hidden.split_off(hidden.len() / 2);
    }
    // Only a shape says that these are start states, so they count among the assumptions.
    if !loose.is_empty() {
        let names = |first: &[&Tensor], second: &[&Tensor]| {
            first
                .iter()
                .chain(second)
                .map(|tensor| tensor.name.as_str())
                .collect::<Vec<_>>()
                .join(",")
        };
        let mut options = vec![(names(&hidden, &cells), [hidden.clone(), cells.clone()])];
        if !cells.is_empty() && !hidden.is_empty() {
            options.push((names(&cells, &hidden), [cells, hidden]));
        }
        options.push(("zero".into(), Default::default()));
        [hidden, cells] = conventions.choose("start-state", &options)?;
    }

    let widths: Vec<_> = layers.iter().map(|layer| layer.outputs()).collect();
    for (layer, start) in layers.iter_mut().zip(share(&hidden, &widths)?) {
        layer.start_hidden = Some(start);
    }
    layers.retain(|layer| layer.cell == Cell::Lstm);
    let widths: Vec<_> = layers.iter().map(|layer| layer.units()).collect();
    for (layer, start) in layers.iter_mut().zip(share(&cells, &widths)?) {
        layer.start_cell = Some(start);
    }
    Ok(())
}

/// Whether the name has `c`, `c0`, `cx` or `cell` as a word.
fn is_named_cell(name: &str) -> bool {
    let name = name.to_lowercase();
    let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_hidden = words.clone().any(|word| ["h", "hx", "hs", "hidden"].contains(&word));
    !is_hidden && words.clone().any(|word| ["c", "cx", "cs", "cell"].contains(&word))
}

/// A vector for each of `widths`: the rows of `tensors` in turn, or their only row for all.
fn share(tensors: &[&Tensor], widths: &[usize]) -> Result<Vec<Vec<f32>>, LoadError> {
    let mut rows = Vec::new();
    for tensor in tensors {
        let fits = |width: &&usize| widths.contains(width) && !tensor.values.is_empty();
        let width = *tensor.shape.last().filter(fits).ok_or_else(|| tensor.misplaced())?;
        for row in tensor.weights()?.chunks(width) {
            if widths.get(rows.len()) != Some(&width) {
                return Err(tensor.misplaced());
            }
            rows.push(row.to_vec());
        }
    }
    match (&rows[..], tensors.last()) {
        ([row], _) if widths.iter().all(|&width| width == row.len()) => {
            Ok(vec![row.clone(); widths.len()])
        }
        (_, Some(last)) if rows.len() < widths.len() => Err(last.misplaced()),
        _ => Ok(rows),
    }
}

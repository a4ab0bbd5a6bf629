//! Gives every layer the `weight` and `bias` that it would have as a module of PyTorch.

use crate::LoadError;
use crate::state_dict::{is_within, join};
use crate::tensor::Tensor;

use super::blocks::parent;

/// What becomes of a tensor's values.
#[derive(Clone, Copy)]
enum Change {
    None,
    /// From a row for each input, where all axes but the last count as inputs.
    Transposed,
    /// From such a matrix for each head.
    ByHead,
    Flattened,
}

/// Those of `nn.MultiheadAttention`, and then those of TransformerLens.
const NAMES: [(&str, &str, Change); 18] = [
    ("in_proj_weight", "in_proj.weight", Change::None),
    ("in_proj_bias", "in_proj.bias", Change::None),
    ("W_E", "weight", Change::None),
    ("W_pos", "weight", Change::None),
    ("W_Q", "query.weight", Change::ByHead),
    ("W_K", "key.weight", Change::ByHead),
    ("W_V", "value.weight", Change::ByHead),
    ("b_Q", "query.bias", Change::Flattened),
    ("b_K", "key.bias", Change::Flattened),
    ("b_V", "value.bias", Change::Flattened),
    ("W_O", "out.weight", Change::Transposed),
    ("b_O", "out.bias", Change::None),
    ("W_in", "linear1.weight", Change::Transposed),
    ("b_in", "linear1.bias", Change::None),
    ("W_out", "linear2.weight", Change::Transposed),
    ("b_out", "linear2.bias", Change::None),
    ("W_U", "weight", Change::Transposed),
    ("b_U", "bias", Change::None),
];

/// Gives the number of heads, if the tensors are those of TransformerLens.
pub(super) fn unify(tensors: &mut Vec<Tensor>) -> Result<Option<usize>, LoadError> {
    let mut heads = None;
    // This is the score that a masked position gets.
    tensors.retain(|tensor| {
        tensor.path().1 != "IGNORE" || tensor.values.iter().any(|&score| score > -1e4)
    });
    // The `Conv1D` layers of GPT-2 have a row for each input, which only this one's shape shows.
    let is_turned = |tensor: &&Tensor| {
        tensor.name.ends_with(".c_attn.weight")
            && matches!(tensor.shape[..], [rows, columns] if columns == 3 * rows)
    };
    let block_of = |tensor: &Tensor| parent(parent(tensor.path().0)).to_owned();
    let turned = Vec::from_iter(tensors.iter().filter(is_turned).map(block_of));

    for tensor in tensors.iter_mut() {
        let (module, leaf) = tensor.path();
        let is_norm = module.rsplit('.').next().is_some_and(|last| last.starts_with("ln"));
        let (new, change) = match (leaf, NAMES.iter().find(|(old, ..)| *old == leaf)) {
            (_, Some(&(_, new, change))) => (new, change),
            ("w", _) if is_norm => ("weight", Change::None),
            ("b", _) if is_norm => ("bias", Change::None),
            ("weight", _)
                if tensor.shape.len() == 2
                    && turned.iter().any(|block| is_within(module, block)) =>
            {
                ("weight", Change::Transposed)
            }
            _ => continue,
        };
        let name = join(module, new);
        match (change, &tensor.shape[..]) {
            (Change::None, _) => {}
            (Change::Flattened, _) => tensor.shape = vec![tensor.values.len()],
            (Change::Transposed, &[.., outputs @ (1..)]) => transpose(tensor, 1, outputs)?,
            (Change::ByHead, &[count @ (1..), _, outputs @ (1..)])
                if *heads.get_or_insert(count) == count =>
            {
                transpose(tensor, count, outputs)?;
            }
            _ => return Err(tensor.misplaced()),
        }
        tensor.name = name;
    }

    // Of two tensors with one name, one would be lost.
    let mut sorted = Vec::from_iter(tensors.iter());
    sorted.sort_by_key(|tensor| &tensor.name);
    match sorted.windows(2).find(|pair| pair[0].name == pair[1].name) {
        Some(pair) => Err(pair[1].misplaced()),
        None => Ok(heads),
    }
}

/// Transposes each of `count` matrices with so many `columns`, and sets them above each other.
fn transpose(tensor: &mut Tensor, count: usize, columns: usize) -> Result<(), LoadError> {
    if tensor.values.is_empty() {
        return Err(tensor.misplaced());
    }
    let size = tensor.values.len() / count;
    let mut values = Vec::with_capacity(tensor.values.len());
    for matrix in tensor.values.chunks(size) {
        for column in 0..columns {
            values.extend(matrix.iter().skip(column).step_by(columns));
        }
    }
    tensor.shape = vec![count * columns, size / columns];
    tensor.values = values.into();
    Ok(())
}

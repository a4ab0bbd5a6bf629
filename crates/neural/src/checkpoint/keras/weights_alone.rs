//! A file of Keras's weights without their model. It says as little as a state dict, and is read as
//! one.

use super::layers::in_pytorch_layout;
use super::store::{Stored, counted};
use super::{Saved, cells};
use crate::checkpoint::architecture::Architecture;
use crate::checkpoint::discovery::{Input, discover, mentions};
use crate::checkpoint::state_dict::{Kind, Module, StateDict};
use crate::checkpoint::tensor::Tensor;
use crate::checkpoint::{Conventions, LoadError};
use crate::weights::{Activation, Cell, Linear};

pub(super) fn architecture(
    saved: &Saved,
    input: Input,
    conventions: &mut Conventions,
) -> Result<Architecture, LoadError> {
    let mut state_dict = StateDict { ordered: saved.store.has_names, ..StateDict::default() };
    for layer in &saved.store.layers {
        let name = layer.path.join(".");
        let (kind, tensors) = module(layer)?;
        let named =
            tensors.into_iter().map(|it| Tensor { name: format!("{name}.{}", it.name), ..it });
        state_dict.tensors.extend(named);
        state_dict.modules.push(Module { name, kind, sequence: None });
    }
    let mut found = discover(&state_dict, input, conventions)?;

    let hard = Activation::HardSigmoid(saved.hard_sigmoid_slope());
    let mut gates = [("sigmoid", None), ("hard-sigmoid", Some(hard))];
    // Until Keras 2.3, the hard one was the default.
    if saved.version.is_some_and(|version| version < (2, 3)) {
        gates.reverse();
    }
    for layer in found.layers.iter_mut().chain(&mut found.backward).filter(|it| it.cell.gates() > 1)
    {
        layer.gate_activation = conventions.choose("gate-activation", &gates)?;
    }
    Ok(found)
}

/// The layer's tensors as PyTorch would name them and lay them out.
fn module(layer: &Stored) -> Result<(Kind, Vec<Tensor>), LoadError> {
    let tensors: Vec<_> = layer.tensors.iter().collect();
    let named = |names: &[&str], first: Tensor| {
        let all = [first].into_iter().chain(layer.tensors[1..].iter().cloned());
        all.zip(names).map(|(it, &name)| Tensor { name: name.into(), ..it }).collect()
    };
    let first = tensors[0];
    let class = layer.path.last().map(|name| counted(name).0).unwrap_or_default();
    let axes: Vec<_> = tensors.iter().map(|tensor| tensor.shape.len()).collect();
    Ok(match axes[..] {
        [2] if mentions(&first.name, &["embed"]) || class.contains("embed") => {
            (Kind::Embedding { padding: None }, named(&["weight"], first.clone()))
        }
        [2] | [2, 1] => {
            let linear = Linear { weight: first.matrix()?.transposed(), bias: None };
            (Kind::Linear, named(&["weight", "bias"], of_linear(first, "", &linear).remove(0)))
        }
        [3] | [3, 1] => {
            (Kind::Convolution(None), named(&["weight", "bias"], in_pytorch_layout(first)?))
        }
        [1, 1] | [1, 1, 1, 1] if !class.starts_with("normalization") => {
            let names = ["weight", "bias", "running_mean", "running_var"];
            (Kind::Norm { epsilon: 1e-3 }, named(&names, first.clone()))
        }
        [2, 2] | [2, 2, _] => recurrent(&[&tensors])?,
        [2, 2, 2, 2] | [2, 2, _, 2, 2, _] => {
            let (forward, backward) = tensors.split_at(tensors.len() / 2);
            recurrent(&[forward, backward])?
        }
        _ => return Err(first.misplaced()),
    })
}

fn recurrent(directions: &[&[&Tensor]]) -> Result<(Kind, Vec<Tensor>), LoadError> {
    let (mut cell, mut all) = (None, Vec::new());
    for (tensors, ending) in directions.iter().zip(["l0", "l0_reverse"]) {
        let mut layer = cells::layer(tensors)?;
        cell = Some(layer.cell).filter(|&cell| cell == Cell::GruResetBefore);
        let zeros = layer.input.bias.as_ref().map(|bias| vec![0.0; bias.len()]);
        layer.recurrent.bias = layer.recurrent.bias.or(zeros);
        all.extend(of_linear(tensors[0], &format!("_ih_{ending}"), &layer.input));
        all.extend(of_linear(tensors[0], &format!("_hh_{ending}"), &layer.recurrent));
    }
    Ok((Kind::Recurrent(cell), all))
}

/// The tensors `weight` and `bias`, with an `ending` to their names.
fn of_linear(like: &Tensor, ending: &str, Linear { weight, bias }: &Linear) -> Vec<Tensor> {
    let tensor = |name, shape, values| Tensor {
        name: format!("{name}{ending}"),
        element: like.element,
        shape,
        values,
    };
    let weight = tensor("weight", vec![weight.rows(), weight.columns()], weight.values().to_vec());
    let bias = bias.iter().map(|bias| tensor("bias", vec![bias.len()], bias.clone()));
    [weight].into_iter().chain(bias).collect()
}

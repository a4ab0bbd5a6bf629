//! A file of Keras's weights without their model. It says as little as a state dict, and is read as
//! one.

use super::layers::in_pytorch_layout;
use super::release::Release;
use super::store::{Stored, counted};
use super::{Saved, cells};
use crate::architecture::Architecture;
use crate::discovery::{Input, discover, mentions};
use crate::state_dict::{Kind, Module, StateDict};
use crate::tensor::Tensor;
use crate::{Conventions, LoadError, Padding};
use autex_neural::weights::{Activation, Block, Cell, Linear};

pub(super) fn architecture(
    saved: &Saved,
    input: Input,
    conventions: &mut Conventions,
) -> Result<Architecture, LoadError> {
    let mut state_dict = StateDict { ordered: saved.store.has_names, ..StateDict::default() };
    let stored = saved.store.unnested();
    for layer in &stored {
        let name = layer.path.join(".");
        let (kind, tensors) = module(layer, conventions)?;
        let named =
            tensors.into_iter().map(|it| Tensor { name: format!("{name}.{}", it.name), ..it });
        state_dict.tensors.extend(named);
        state_dict.modules.push(Module { name, kind, sequence: None });
    }
    let mut found = discover(&state_dict, input, conventions)?;
    // cuDNN has no choice of activations, and heeds no mask.
    let is_cudnn =
        |layer: &Stored| cells::is_cudnn(&layer.tensors.iter().take(3).collect::<Vec<_>>());
    let mut layers = stored.iter().zip(&state_dict.modules);
    if layers.any(|(layer, module)| matches!(module.kind, Kind::Recurrent(_)) && !is_cudnn(layer)) {
        activate(&mut found, saved.release, conventions)?;
        mask(&mut found, saved.release, conventions)?;
    }
    Ok(found)
}

/// Asks for the activations of the gated cells.
fn activate(
    found: &mut Architecture,
    release: Release,
    conventions: &mut Conventions,
) -> Result<(), LoadError> {
    // A file of Keras 2.13 or later may have no version, so that either slope is possible.
    let slope = release.hard_sigmoid_slope();
    let hard = |slope| Activation::HardSigmoid(slope);
    let mut gates =
        vec![("sigmoid", Activation::Sigmoid), ("hard-sigmoid", hard(slope.unwrap_or(1.0 / 6.0)))];
    gates.extend(slope.is_none().then_some(("hard-sigmoid-of-keras-2", hard(0.2))));
    let has_hard_gates = release.has_hard_gates();
    if has_hard_gates == Some(true) {
        gates.reverse();
    }
    let others = [("tanh", Activation::Tanh), ("relu", Activation::Relu)];
    let layers = found.layers.iter_mut().chain(&mut found.backward);
    let in_blocks = found.blocks.iter_mut().flat_map(|block| match block {
        Block::Recurrent { forward, backward, .. } => {
            [Some(&mut **forward), backward.as_deref_mut()]
        }
        _ => [None, None],
    });
    for layer in layers.chain(in_blocks.flatten()).filter(|layer| layer.cell.gates() > 1) {
        let gate = match has_hard_gates {
            Some(_) => conventions.choose("gate-activation", &gates)?,
            None => conventions.ask("gate-activation", &gates)?,
        };
        *layer = layer.clone().activated(gate, conventions.choose("cell-activation", &others)?);
    }
    Ok(())
}

/// Asks which recurrent layers skip the padding. That is not always the same as having none: a
/// maximum ignores a mask, and Keras 3.16 drops it after the first layer.
fn mask(
    found: &mut Architecture,
    release: Release,
    conventions: &mut Conventions,
) -> Result<(), LoadError> {
    if found.embedding.is_none() || !found.blocks.is_empty() {
        return Ok(());
    }
    let depth = found.layers.len();
    let mut options = vec![("none", 0), ("all", depth)];
    options.extend((depth > 1 && !release.is_before(3, 16)).then_some(("first", 1)));
    // Without padding there is nothing to skip, but a check that tries some must find the question.
    let count = match conventions.given("pad-side") {
        Some(_) => conventions.choose("masked-layers", &options)?,
        None => conventions.offer("masked-layers", &options)?,
    };
    if count == 0 {
        return Ok(());
    }
    let forward = std::mem::take(&mut found.layers);
    let backward = std::mem::take(&mut found.backward);
    let mut blocks: Vec<_> = Block::of_layers(&forward, &backward).collect();
    for block in blocks.iter_mut().take(count) {
        if let Block::Recurrent { masked, .. } = block {
            *masked = Some(0);
        }
    }
    found.set_blocks(blocks);
    found.padding = Some(Padding { input: 0, is_masked: false });
    Ok(())
}

/// The layer's tensors as PyTorch would name them and lay them out.
fn module(layer: &Stored, conventions: &mut Conventions) -> Result<(Kind, Vec<Tensor>), LoadError> {
    let tensors: Vec<_> = layer.tensors.iter().collect();
    let named = |names: &[&str], first: Tensor| {
        let all = [first].into_iter().chain(layer.tensors[1..].iter().cloned());
        all.zip(names).map(|(it, &name)| Tensor { name: name.into(), ..it }).collect()
    };
    let first = tensors[0];
    // A quantised layer is better refused for its integers than for its scales.
    first.weights()?;
    let has_statistics = |class: &str| class.starts_with("batch") || first.name.contains("moving_");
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
        [1, 1] if has_statistics(&class) => return Err(first.misplaced()),
        [1, 1] | [1, 1, 1, 1] if !class.starts_with("normalization") => {
            let names = ["weight", "bias", "running_mean", "running_var"];
            let epsilons = [("1e-3", 1e-3), ("1e-5", 1e-5), ("1e-6", 1e-6), ("1e-12", 1e-12)];
            let epsilon = conventions.choose("norm-epsilon", &epsilons)?;
            (Kind::Norm { epsilon }, named(&names, first.clone()))
        }
        [2, 2] | [2, 2, _] => recurrent(&[&tensors], conventions)?,
        [2, 2, 2, 2] | [2, 2, _, 2, 2, _] => {
            let (forward, backward) = tensors.split_at(tensors.len() / 2);
            recurrent(&[forward, backward], conventions)?
        }
        _ => return Err(first.misplaced()),
    })
}

fn recurrent(
    directions: &[&[&Tensor]],
    conventions: &mut Conventions,
) -> Result<(Kind, Vec<Tensor>), LoadError> {
    let (mut cell, mut all) = (None, Vec::new());
    for (tensors, ending) in directions.iter().zip(["l0", "l0_reverse"]) {
        let mut layer = cells::layer(tensors)?;
        // Only the shape of its bias tells when a GRU resets.
        if layer.cell == Cell::Gru && layer.input.bias.is_none() {
            let forms = [("yes", Cell::Gru), ("no", Cell::GruResetBefore)];
            layer.cell = conventions.choose("reset-after", &forms)?;
        }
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
    let tensor = |name, shape, values: Vec<f32>| Tensor {
        name: format!("{name}{ending}"),
        element: like.element,
        shape,
        values: values.into(),
    };
    let weight = tensor("weight", vec![weight.rows(), weight.columns()], weight.values().to_vec());
    let bias = bias.iter().map(|bias| tensor("bias", vec![bias.len()], bias.clone()));
    [weight].into_iter().chain(bias).collect()
}

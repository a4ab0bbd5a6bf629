//! Fixtures, and networks that are built by hand.

use std::path::Path;

use autex_automata::formats::dot::Graph;
use autex_automata::{Dfa, Moore, State};
use autex_models::{Model, ModelOptions};
use autex_verify::Claim;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

pub(crate) fn path(name: &str) -> String {
    format!("{}/../../fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A trained network, and the claim that it follows its target.
pub(crate) fn fixture(name: &str) -> (Model, Claim) {
    let file = path(&format!("networks/{name}.safetensors"));
    let model = Model::open(file, &ModelOptions::default()).unwrap();
    let claim = claim_of(&model, path(&format!("networks/{name}.target.dot")));
    (model, claim)
}

/// The claim that `model` follows the DFA in a DOT file.
pub(crate) fn claim_of(model: &Model, file: impl AsRef<Path>) -> Claim {
    let text = std::fs::read_to_string(file).unwrap();
    let (theirs, dfa) = Dfa::from_dot(&Graph::parse(&text).unwrap()).unwrap();
    let ours = model.alphabet();
    let next = |&state: &State, symbol| dfa.next(state, theirs.symbol(ours.name(symbol)).unwrap());
    let machine = Moore::explore(ours.len(), State::START, next, |&it| Some(dfa.output(it).into()));
    Claim::new(&machine)
}

pub(crate) fn accepts_everything() -> Claim {
    Claim::new(&Moore::constant(2, Some(1)))
}

/// One unit over `ab`, which accepts while its output is below `limit`. Each gate has a weight for
/// `a`, one for `b`, and a recurrent one.
pub(crate) fn one_unit(gates: &[[f32; 3]], activation: Option<&str>, limit: f32) -> Model {
    let count = gates.len();
    let tensors = [
        ("rnn.weight_ih_l0", vec![count, 2], gates.iter().flat_map(|it| [it[0], it[1]]).collect()),
        ("rnn.weight_hh_l0", vec![count, 1], gates.iter().map(|it| it[2]).collect()),
        ("head.weight", vec![1, 1], vec![-1.0]),
        ("head.bias", vec![1], vec![limit]),
    ];
    of_tensors(tensors, activation.map(|name| ("activation", name)).as_slice())
}

/// A network over `ab` whose class is the number of `a` at the end of a word, up to 2.
pub(crate) fn trailing_letters() -> Model {
    let tensors = [
        ("rnn.weight_ih_l0", vec![2, 2], vec![4.0, -4.0, -4.0, -12.0]),
        ("rnn.weight_hh_l0", vec![2, 2], vec![0.0, 0.0, 8.0, 0.0]),
        ("head.weight", vec![3, 2], vec![-1.0, 0.0, 1.0, -1.0, 1.0, 1.0]),
        ("head.bias", vec![3], vec![0.0, -1.0, -1.0]),
    ];
    of_tensors(tensors, &[("activation", "tanh"), ("tied", "no")])
}

fn of_tensors(tensors: [(&str, Vec<usize>, Vec<f32>); 4], conventions: &[(&str, &str)]) -> Model {
    let bytes = tensors.map(|(name, shape, values)| {
        (name, shape, Vec::from_iter(values.iter().flat_map(|it| it.to_le_bytes())))
    });
    let views = bytes.iter().map(|(name, shape, bytes)| {
        (*name, TensorView::new(Dtype::F32, shape.clone(), bytes).unwrap())
    });
    let file = tempfile::Builder::new().suffix(".safetensors").tempfile().unwrap();
    std::fs::write(&file, safetensors::serialize(views, None).unwrap()).unwrap();
    let mut options = ModelOptions::default();
    (options.alphabet, options.assumes_usual) = (Some("ab".parse().unwrap()), true);
    options.conventions.insert("pooling".into(), "last".into());
    options.conventions.extend(conventions.iter().map(|&(name, it)| (name.into(), it.into())));
    Model::open(file.path(), &options).unwrap()
}

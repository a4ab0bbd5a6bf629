//! Networks over rows of numbers, and networks that are in memory.

use std::collections::BTreeMap;

use autex::model::{Model, ModelOptions};
use autex_automata::{Symbol, Words};
use autex_checkpoints::{Checkpoint, Conventions};
use serde::Deserialize;

use super::{agree, checkpoint};

#[derive(Deserialize)]
struct Index {
    rows: Vec<f32>,
    outputs: BTreeMap<String, Vec<f32>>,
}

#[test]
fn networks_over_rows_give_the_outputs_of_their_frameworks() {
    let index = std::fs::read(checkpoint("rows.json")).expect("an index");
    let Index { rows, mut outputs } = serde_json::from_slice(&index).expect("JSON");
    outputs.retain(|file, _| cfg!(feature = "onnx") || !file.starts_with("black-box"));
    for (file, expected) in outputs {
        let checkpoint = Checkpoint::open(checkpoint(&file)).expect(&file);
        let mut model = checkpoint.rows(&mut Conventions::default()).expect(&file);
        assert_eq!((model.inputs(), model.is_recurrent()), (3, file.contains("recurrent")));
        let ours = model.run_sequence(&rows).expect(&file);
        assert!(agree(&ours, &expected, 1e-4), "{file}: {ours:?}, not {expected:?}");
        let last_alone = model.run(&rows).expect(&file).split_off(ours.len() - model.outputs());
        assert_eq!(ours.ends_with(&last_alone), !model.is_recurrent(), "{file}");
    }
}

#[test]
fn scikit_learn_keeps_its_labels_and_its_trees_are_refused() {
    let open = |file| Checkpoint::open(checkpoint(file)).expect(file).rows(&mut <_>::default());
    for file in ["rows-labels.onnx", "rows-labels-plain.onnx"] {
        assert_eq!(open(file).expect(file).classes(), ["ajar", "open", "shut"]);
    }
    let refusal = open("refused-tree.onnx").err().expect("a refusal").to_string();
    assert!(refusal.contains("TreeEnsembleClassifier"), "{refusal}");
}

#[test]
fn a_state_dict_in_memory_is_a_model() {
    let tensor =
        |name: &str, shape: &[usize], values: &[f32]| (name.into(), shape.into(), values.into());
    let tensors = [
        tensor("cell.weight_ih", &[1, 2], &[1.0, -1.0]),
        tensor("cell.weight_hh", &[1, 1], &[0.5]),
        tensor("out.weight", &[1, 1], &[2.0]),
        tensor("out.bias", &[1], &[3.0]),
    ];
    let checkpoint = Checkpoint::from_tensors(tensors).expect("tensors");
    let mut options = ModelOptions::default();
    options.conventions.insert("activation".into(), "tanh".into());
    options.assumes_usual = true;
    let mut model = Model::from_checkpoint(&checkpoint, &options).expect("a model");
    let ours = model.outputs(&Words::from_iter([[Symbol(0), Symbol(1)]])).expect("outputs");
    assert!(agree(&ours, &[2.0 * (0.5 * 1f32.tanh() - 1.0).tanh() + 3.0], 1e-5), "{ours:?}");
    assert!(Checkpoint::from_tensors([tensor("w", &[2, 2], &[1.0])]).is_err());
}

//! Damaged, hostile and unsuitable checkpoints.

use autex_checkpoints::{Checkpoint, Conventions};
use serde_json::{Map, json};

use super::checkpoint;
use crate::command::{Folder, network};

type Tensors = Vec<(&'static str, Vec<usize>, f32)>;

/// A GRU over two symbols. Each tensor is filled with one value.
fn gru() -> Tensors {
    vec![
        ("rnn.weight_ih_l0", vec![12, 2], 0.5),
        ("rnn.weight_hh_l0", vec![12, 4], 0.5),
        ("rnn.bias_ih_l0", vec![12], 0.5),
        ("rnn.bias_hh_l0", vec![12], 0.5),
        ("head.weight", vec![1, 4], 0.5),
        ("head.bias", vec![1], 0.5),
    ]
}

fn safetensors(tensors: Tensors) -> Vec<u8> {
    let (mut header, mut data) = (Map::new(), Vec::new());
    for (name, shape, value) in tensors {
        let start = data.len();
        data.extend(value.to_le_bytes().repeat(shape.iter().product()));
        let entry = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        header.insert(name.into(), entry);
    }
    let header = serde_json::to_vec(&header).expect("JSON");
    [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(checkpoint(name)).expect("a fixture")
}

#[track_caller]
fn assert_refused(contents: impl AsRef<[u8]>, cause: &str) {
    let folder = Folder::new();
    folder.write("net.pt", contents);
    folder.autex(&["extract", "net.pt"]).assert_refused(cause);
}

#[test]
fn a_faulty_tensor_is_named() {
    type Change = fn(&mut Tensors);
    let changes: [(Change, &str); 8] = [
        (|all| drop(all.remove(1)), "net.pt: tensor rnn.weight_hh_l0 is missing"),
        (|all| drop(all.remove(3)), "rnn.bias_hh_l0 is missing"),
        (|all| drop(all.remove(4)), "head.weight is missing"),
        (|all| all[0].1 = vec![11, 2], "rnn.weight_ih_l0 has shape [11, 2]"),
        (|all| all[4].1 = vec![1, 5], "head.weight of shape [1, 5] fits nowhere"),
        (|all| all[2].2 = f32::NAN, "rnn.bias_ih_l0 holds NaN"),
        (|all| all[4].2 = f32::INFINITY, "head.weight holds inf"),
        (|all| all.push(("temperature", vec![1], 2.0)), "temperature of shape [1] fits nowhere"),
    ];
    for (change, cause) in changes {
        let mut tensors = gru();
        change(&mut tensors);
        assert_refused(safetensors(tensors), cause);
    }
}

#[test]
fn a_truncated_file_is_refused() {
    for name in ["mlp.safetensors", "module.pt", "legacy.pth", "lstm.onnx"] {
        let bytes = read(name);
        assert_refused(&bytes[..bytes.len() / 2], "net.pt: the file is truncated");
        for length in 0..bytes.len() {
            assert!(Checkpoint::parse(&bytes[..length]).is_err(), "{name} cut at {length}");
        }
    }
    assert_refused("", "it has 0 bytes");
    assert_refused("version https://git-lfs.github.com/spec/v1\n", "Git LFS");
    assert_refused("<!DOCTYPE html>", "not a safetensors, torch.save or ONNX file");
}

#[test]
fn a_changed_byte_causes_no_panic() {
    for name in ["legacy-module.pt", "learned-start.safetensors", "masked.onnx", "keras2-lstm.h5"] {
        let bytes = read(name);
        let opens = |at: &usize| {
            let mut changed = bytes.clone();
            changed[*at] ^= 1 << (at % 8);
            let checkpoint = Checkpoint::parse(&changed);
            checkpoint.and_then(|file| file.network(&mut Conventions::default())).is_ok()
        };
        // Nearly every changed graph goes to the general runtime, and HDF5 is mostly empty space.
        let step = if name.ends_with("onnx") || name.ends_with("h5") { 41 } else { 3 };
        let opened = (0..bytes.len()).step_by(step).filter(opens).count();
        assert!((1..bytes.len() / step).contains(&opened), "{name}: {opened} opened");
    }
}

#[test]
fn a_pickle_that_would_run_a_command_runs_nothing() {
    // What `pickle.dumps` makes of an object that reduces to `os.system("touch ran")`.
    const CALL: &[u8] = b"cposix\nsystem\nX\x09\0\0\0touch ran\x85R";
    let folder = Folder::new();
    folder.write("alone.pt", [b"\x80\x02", CALL, b"."].concat());
    folder.autex(&["inspect", "alone.pt"]).assert_refused("nothing in it was run");

    let mut bytes = read("legacy.pth");
    let state_dict =
        bytes.windows(12).position(|bytes| bytes == b"ccollections").expect("a pickle");
    bytes.splice(state_dict..state_dict, [CALL, b"0"].concat());
    folder.write("beside.pt", bytes);
    assert!(folder.autex(&["inspect", "beside.pt"]).text(0).contains("LSTM 3 → 4"));
    assert!(!folder.path("ran").exists());
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = Folder::new();
    let file = std::fs::File::create(folder.path("net.pt")).expect("a file");
    file.set_len(Checkpoint::MAX_BYTES + 1).expect("a sparse file");
    folder.autex(&["inspect", "net.pt"]).assert_refused("larger than 2 GiB");
}

#[test]
fn weights_beside_a_graph_must_lie_in_its_folder() {
    let (folder, graph) = (Folder::new(), read("dynamo-lstm.onnx"));
    folder.write("net.onnx", &graph);
    folder.autex(&["inspect", "net.onnx"]).assert_refused("is kept in \"dynamo-lstm.onnx.data\"");
    folder.write("dynamo-lstm.onnx.data", [0; 8]);
    folder.autex(&["inspect", "net.onnx"]).assert_refused("truncated");

    let mut outside = graph;
    while let Some(at) = outside.windows(11).position(|bytes| bytes == b"dynamo-lstm") {
        outside[at..at + 3].copy_from_slice(b"../");
    }
    folder.write("amo-lstm.onnx.data", read("dynamo-lstm.onnx.data"));
    std::fs::create_dir(folder.path("inner")).expect("a folder");
    folder.write("inner/net.onnx", outside);
    folder.autex(&["inspect", "inner/net.onnx"]).assert_refused("no file in the graph's folder");
}

#[test]
fn networks_that_are_not_ours_are_refused_with_the_way_out() {
    assert_refused(read("refused-attention.pt"), "4] fits nowhere in the network");
    for name in ["refused-real-valued.pt", "rows-mlp.pt", "rows-mlp.onnx"] {
        assert_refused(read(name), "real-valued");
        assert_refused(read(name), "--command");
    }
}

#[test]
#[cfg(feature = "onnx")]
fn a_cell_that_no_runtime_has_is_refused() {
    let mut graph = read("relu.onnx");
    while let Some(at) = graph.windows(6).position(|bytes| bytes == b"J\x04Relu") {
        graph[at + 2] = b'G';
    }
    assert_refused(graph, "it lacks the operator RNN");
}

#[test]
fn a_keras_model_that_is_no_chain_of_known_layers_is_refused_by_name() {
    assert_refused(read("refused-lambda.keras"), "layer twice (Lambda) is none that autex has");
    assert_refused(read("refused-branches.keras"), "(Concatenate) reads several tensors");
    for name in ["keras2-lstm.h5", "keras3-lstm.keras"] {
        let bytes = read(name);
        assert_refused(&bytes[..bytes.len() / 2], "net.pt: the file is truncated");
    }
}

#[test]
#[cfg(unix)]
fn weights_may_lie_behind_a_link_beside_that_of_their_graph() {
    let folder = Folder::new();
    for name in ["blobs", "snapshot"] {
        std::fs::create_dir(folder.path(name)).expect("a folder");
    }
    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(target, folder.path(&format!("snapshot/{name}")))
            .expect("a link");
    };
    folder.write("blobs/1", read("dynamo-lstm.onnx"));
    folder.write("blobs/2", read("dynamo-lstm.onnx.data"));
    link("../blobs/1", "net.onnx");
    link("../blobs/2", "dynamo-lstm.onnx.data");
    folder.autex(&["inspect", "snapshot/net.onnx"]).text(0);

    folder.write("snapshot/copy.onnx", read("dynamo-lstm.onnx"));
    folder
        .autex(&["inspect", "snapshot/copy.onnx"])
        .assert_refused("no file in the graph's folder");
}

#[test]
fn a_storage_that_views_another_begins_at_its_offset() {
    // A storage's reference ends in `None`, or in the key, the offset and the length of a view.
    let bytes = read("legacy.pth");
    let at = bytes.windows(3).position(|bytes| bytes == b"Ntq").expect("a storage");
    let with =
        |offset| [&bytes[..at], b"U\x01vK", &[offset], b"K\x01\x87", &bytes[at + 1..]].concat();
    assert!(Checkpoint::parse(&with(0)).is_ok());
    assert_refused(with(1), "lies outside its storage");
}

#[test]
fn options_that_do_not_suit_the_network_are_refused() {
    let path = network("tomita4-gru");
    for (flags, cause) in [
        (["--alphabet", "abc"], "the network reads 2 symbols, but --alphabet names 3"),
        (["--start-symbol", "^"], "\"^\" is none of the network's 2 symbols"),
        (["--assume", "pooling=median"], "but not median"),
        (["--assume", "colour=red"], "does not leave colour open"),
        (["--accepting-class", "2"], "there is no class 2"),
    ] {
        Folder::new().autex(&["run", &path, flags[0], flags[1]]).assert_refused(cause);
    }
    Folder::new().autex_reading(&["run", &path], "01\n012\n").assert_refused("line 2");
}

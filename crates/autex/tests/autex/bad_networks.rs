//! A damaged network, or words that do not fit it, get exit status 2 and the cause.

use serde_json::{Value, json};

use crate::command::{Folder, network};

const TENSOR: &str = "rnn.weight_hh_l0";

/// A fixture after `damage` to its safetensors header and data.
fn damaged(damage: impl FnOnce(&mut Value, &mut Vec<u8>)) -> Vec<u8> {
    let file = std::fs::read(network("tomita1-gru")).expect("a fixture");
    let (length, rest) = file.split_first_chunk().expect("a header's length");
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let (mut header, mut data) = (serde_json::from_slice(header).expect("JSON"), data.to_vec());
    damage(&mut header, &mut data);
    let header = header.to_string().into_bytes();
    [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()
}

#[test]
fn every_command_names_the_damage() {
    let truncated = damaged(|_, data| data.truncate(data.len() / 2));
    let missing = damaged(|header, _| {
        header["rnn.other"] = header.as_object_mut().unwrap().remove(TENSOR).unwrap();
    });
    let misshapen = damaged(|header, _| {
        let shape = header[TENSOR]["shape"].take();
        header[TENSOR]["shape"] = json!([shape[1], shape[0]]);
    });
    let not_a_number = damaged(|header, data| {
        let start = header[TENSOR]["data_offsets"][0].as_u64().unwrap() as usize;
        data[start..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    });

    let folder = Folder::new();
    for (file, cause) in [
        (truncated, "truncated"),
        (missing, "weight_hh"),
        (misshapen, TENSOR),
        (not_a_number, "NaN"),
    ] {
        folder.write("net.safetensors", file);
        for command in [&["inspect"][..], &["run"], &["extract"], &["audit", "--regex=1*"]] {
            folder.autex(&[command, &["net.safetensors"]].concat()).assert_refused(cause);
        }
    }
}

#[test]
fn an_unknown_symbol_is_named_with_its_line() {
    let outcome = Folder::new().autex_reading(&["run", &network("tomita1-gru")], "11\n121\n");
    outcome.assert_refused("line 2: unknown symbol \"2\" at position 2");
}

//! Checkpoints, ONNX graphs and programs as models.

mod bad_files;
mod check;
mod conventions;
mod feeding;
mod keras_cases;
#[cfg(feature = "onnx")]
mod onnx_cases;
mod ordinary_cases;
#[cfg(unix)]
mod programs;
mod readings;
mod rows;
mod state_dicts;
mod third_party;
mod transformers;
mod weights_cases;

use crate::command::fixture;

fn checkpoint(name: &str) -> String {
    fixture(&format!("checkpoints/{name}"))
}

/// Whether all values agree within `tolerance`: absolute, or relative above 1.
fn agree(ours: &[f32], theirs: &[f32], tolerance: f32) -> bool {
    let near =
        |(ours, theirs): (&f32, &f32)| (ours - theirs).abs() <= tolerance * theirs.abs().max(1.0);
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(near)
}

//! The trained networks in `fixtures/`, against PyTorch's outputs in f64.

use std::fs;
use std::path::Path;

use autex_automata::{Alphabet, Words};
use autex_checkpoints::{Checkpoint, Conventions, Reading};
use autex_neural::{Kernel, RawModel};

use super::network;

#[test]
fn every_fixture_gives_pytorchs_outputs_on_every_kernel() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/networks");
    let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<String> = files
        .filter_map(|file| Some(file.to_str()?.strip_suffix(".expected.tsv")?.into()))
        .collect();
    assert!(!names.is_empty());
    for name in names {
        let checkpoint = Checkpoint::open(folder.join(format!("{name}.safetensors"))).unwrap();
        let Ok(Reading::Recurrent { weights, .. }) =
            checkpoint.network(&mut Conventions::default())
        else {
            panic!("{name} is not read as a recurrent network");
        };
        let symbols = serde_json::from_str::<Vec<String>>(checkpoint.metadata("alphabet").unwrap());
        let alphabet = Alphabet::new(symbols.unwrap()).unwrap();
        let table = fs::read_to_string(folder.join(format!("{name}.expected.tsv"))).unwrap();
        let (mut words, mut expected) = (Words::new(), Vec::<f64>::new());
        for (word, outputs) in table.lines().map(|row| row.split_once('\t').unwrap()) {
            words.push(&alphabet.parse(word).unwrap());
            expected.extend(outputs.split_whitespace().map(|value| value.parse::<f64>().unwrap()));
        }

        // This network counts, and its counter gathers rounding.
        let tolerance = if name == "anbn-lm-lstm" { 1e-3 } else { 1e-4 };
        for kernel in Kernel::available() {
            let found = network(&weights, |options| options.kernel = kernel).run(&words).unwrap();
            assert_eq!(found.len(), expected.len(), "{name}");
            let error = |(&found, expected): (&f32, &f64)| {
                (f64::from(found) - expected).abs() / expected.abs().max(1.0)
            };
            let worst = found.iter().zip(&expected).map(error).max_by(f64::total_cmp).unwrap();
            println!("{name} on {kernel}: {worst:.1e}");
            assert!(worst < tolerance, "{name} on {kernel} is off by {worst:e}");

            let mut uncached = network(&weights, |o| (o.kernel, o.cache_bytes) = (kernel, 0));
            let alone = |word| uncached.run(&Words::from_iter([word])).unwrap();
            assert!(words.iter().flat_map(alone).eq(found), "{name} on {kernel}");
        }
    }
}

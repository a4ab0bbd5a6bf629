//! Other people's networks, where `AUTEX_THIRD_PARTY` names their folder.

use std::io::Write;
use std::path::Path;

use autex_models::{Model, ModelOptions};

use crate::networks::claim_of;
use crate::proofs::undecided_without_counterexamples;

/// `AUTEX_PROOF_STEPS` lets the search try harder.
#[test]
fn no_des_lab_network_with_a_known_violation_is_proved() {
    let Some(root) = std::env::var_os("AUTEX_THIRD_PARTY") else {
        // The harness would hide what `eprintln!` writes.
        return writeln!(std::io::stderr(), "skipped des-lab: AUTEX_THIRD_PARTY is not set")
            .unwrap();
    };
    let folder = Path::new(&root).join("des-lab");
    let steps = std::env::var("AUTEX_PROOF_STEPS").map_or(256, |it| it.parse().unwrap());
    let index = std::fs::read_to_string(folder.join("index.tsv")).unwrap();
    let mut tried = 0;
    for line in index.lines().skip(1) {
        let [file, target, alphabet, _, violations] = Vec::from_iter(line.split('\t'))[..] else {
            panic!("{line} lacks columns")
        };
        if matches!(violations, "" | "0") {
            continue;
        }
        let mut options = ModelOptions::default();
        (options.alphabet, options.threads) = (Some(alphabet.parse().unwrap()), Some(1));
        options.assumes_usual = true;
        let activation = ["relu", "tanh"].into_iter().find(|name| file.contains(name));
        options.conventions.extend(activation.map(|name| ("activation".into(), name.into())));
        let mut model = Model::open(folder.join(file), &options).unwrap();
        let claim = claim_of(&model, folder.join(target));
        let partial = undecided_without_counterexamples(&mut model, &claim, steps);
        // A network that was misread would fail at once, and show nothing.
        assert!(partial.enumerated >= 4, "{file}: {partial:?}");
        tried += 1;
    }
    assert!(tried > 0);
}

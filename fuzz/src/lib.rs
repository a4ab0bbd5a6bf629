//! What several fuzz targets do with their input.

use autex::model::{Model, ModelOptions};
use autex::{Automaton, FileFormat};
use autex_automata::formats::decode;
use autex_automata::{Symbol, Words};
use autex_checkpoints::{Checkpoint, Conventions, Format};

/// Reads a checkpoint of `format`, and runs the networks that it holds.
pub fn checkpoint(bytes: &[u8], format: Format) {
    let is_wanted = Format::of(bytes) == Some(format);
    let Some(Ok(checkpoint)) = is_wanted.then(|| Checkpoint::parse(bytes)) else { return };
    run(&checkpoint);
}

/// Runs the networks that a checkpoint holds.
pub fn run(checkpoint: &Checkpoint) {
    let mut options = ModelOptions::default();
    options.threads = Some(1);
    options.assumes_usual = true;
    options.outputs_only = true;
    if let Ok(mut model) = Model::from_checkpoint(checkpoint, &options) {
        let last = Symbol::new(model.alphabet().len() - 1);
        let word = &[Symbol(0), last][..model.length_limit().min(2)];
        let outputs = model.outputs(&Words::from_iter([&[][..], word]));
        assert_eq!(outputs.expect("a model that opens runs").len(), 2 * model.width());
    }
    if let Ok(mut model) = checkpoint.rows(&mut Conventions::default()) {
        let outputs = model.run_sequence(&vec![1.0; 2 * model.inputs()]);
        assert_eq!(outputs.expect("a model that opens runs").len(), 2 * model.outputs());
    }
}

/// Reads an automaton, runs it, and checks that what is written of it can be read again.
pub fn automaton(bytes: &[u8]) {
    let Ok(Ok(automaton)) = decode(bytes).map(|text| Automaton::parse(&text)) else { return };
    let _ = automaton.run(&Vec::from_iter(Symbol::all(automaton.alphabet().len())));
    for format in [FileFormat::Dot, FileFormat::Json] {
        if let Ok(text) = automaton.to_text(format) {
            Automaton::parse(&text).expect("what autex writes, it reads");
        }
    }
}

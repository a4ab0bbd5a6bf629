//! The input is a file of a Hugging Face folder: its configuration, its index, or its tokenizer.

#![no_main]

use std::fs;
use std::path::Path;

use autex_checkpoints::Checkpoint;

/// Each fixture, with the file that the input replaces.
const PLACES: [(&str, &str); 5] = [
    ("GPT2LMHeadModel", "config.json"),
    ("LlamaForCausalLM", "config.json"),
    ("RobertaForMaskedLM", "config.json"),
    ("Qwen2ForCausalLM", "model.safetensors.index.json"),
    ("byte-pairs", "tokenizer.json"),
];

libfuzzer_sys::fuzz_target!(|contents: &[u8]| {
    let fixtures = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/transformers"));
    for (name, file) in PLACES {
        let folder = std::env::temp_dir().join(format!("autex-fuzz-{}/{name}", std::process::id()));
        if !folder.exists() {
            fs::create_dir_all(&folder).unwrap();
            for entry in fs::read_dir(fixtures.join(name)).unwrap().flatten() {
                fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
            }
        }
        fs::write(folder.join(file), contents).unwrap();
        if let Ok(checkpoint) = Checkpoint::open(&folder) {
            autex_fuzz::run(&checkpoint);
        }
    }
});

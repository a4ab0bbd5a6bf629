#![no_main]

use autex_automata::formats::{decode, read_labels};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = decode(bytes) {
        let _ = (autex::model::Vectors::parse(&text), read_labels(&text));
    }
});

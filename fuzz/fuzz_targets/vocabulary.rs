#![no_main]

use autex::model::parse_vocabulary;
use autex_automata::Alphabet;
use autex_automata::formats::decode;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = decode(bytes) else { return };
    let _ = (parse_vocabulary(&text), text.parse::<Alphabet>());
});

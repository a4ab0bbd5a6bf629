#![no_main]

use autex::model::Check;
use autex_automata::formats::decode;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = decode(bytes).and_then(|text| Check::parse(&text));
});

#![no_main]

use autex_automata::Alphabet;
use autex_automata::formats::{TraceOptions, Traces, decode, read_words};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = decode(bytes) else { return };
    if let Ok(traces) = Traces::parse(&text, &TraceOptions::default()) {
        let symbols = traces.words().symbols();
        assert!(symbols.iter().all(|symbol| symbol.index() < traces.alphabet().len()));
    }
    for alphabet in ["01", "ab c", "0,1,10,open"] {
        let alphabet: Alphabet = alphabet.parse().expect("an alphabet");
        if let Ok(words) = read_words(&text, &alphabet) {
            assert!(words.symbols().iter().all(|symbol| symbol.index() < alphabet.len()));
        }
    }
});

#![no_main]

use std::time::Duration;

use autex::model::{Model, ModelOptions};
use autex::verify::{Certificate, check};
use autex_automata::Deadline;

const NETWORK: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/networks/tomita2-gru.safetensors");

thread_local! {
    static MODEL: Model = Model::open(NETWORK, &ModelOptions::default()).expect("the fixture");
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(certificate) = Certificate::from_json(text) {
        let deadline = Deadline::after(Duration::from_secs(1));
        let _ = MODEL.with(|model| check(model, &certificate, &deadline));
    }
});

//! A `.keras` archive's checksums would stop nearly every change, so the input is a configuration,
//! and is packed here with the weights of a fixture.

#![no_main]

use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use autex_checkpoints::Format;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// The fixtures whose configurations are the seeds.
const MODELS: [&str; 4] = ["activations", "bidirectional", "heads", "strides"];

static WEIGHTS: LazyLock<[Vec<u8>; 4]> = LazyLock::new(|| {
    MODELS.map(|name| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/checkpoints");
        let file = std::fs::File::open(format!("{folder}/keras3-{name}.keras")).unwrap();
        let (mut archive, mut weights) = (ZipArchive::new(file).unwrap(), Vec::new());
        archive.by_name("model.weights.h5").unwrap().read_to_end(&mut weights).unwrap();
        weights
    })
});

libfuzzer_sys::fuzz_target!(|config: &[u8]| {
    for weights in &*WEIGHTS {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in [("config.json", config), ("model.weights.h5", weights)] {
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            archive.start_file(name, stored).unwrap();
            archive.write_all(bytes).unwrap();
        }
        autex_fuzz::checkpoint(&archive.finish().unwrap().into_inner(), Format::TorchZip);
    }
});

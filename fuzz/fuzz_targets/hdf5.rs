#![no_main]

use autex_checkpoints::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| autex_fuzz::checkpoint(bytes, Format::Hdf5));

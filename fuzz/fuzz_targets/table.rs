#![no_main]

use autex::rules::{Selection, Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(table) = Table::parse(bytes) else { return };
    let _ = table.dataset(&Selection::of_targets(table.names().last()));
});

#![no_main]

use autex::rules::{RuleSet, Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(rules) = RuleSet::from_json(bytes) else { return };
    RuleSet::from_json(rules.to_json()).expect("what autex writes, it reads");
    let table = Table::parse(include_bytes!("../seeds/table/plain.csv")).expect("a table");
    let _ = (rules.apply(&table), rules.to_string());
});

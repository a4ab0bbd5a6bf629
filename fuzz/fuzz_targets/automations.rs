#![no_main]

use autex::rules::{Entities, RuleSet};

const RULES: &str = r#"{"format": "autex-rules", "version": 2, "targets": ["switch.fan"],
    "features": [], "rules": [{"if": [], "then": ["on"]}]}"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (rules, entities) = (RuleSet::from_json(RULES).expect("rules"), Entities::default());
    let Ok(once) = rules.add_to_automations(text, &entities) else { return };
    assert!(once.contains("switch.turn_on"));
    let _ = rules.add_to_automations(&once, &entities);
});

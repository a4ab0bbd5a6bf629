//! The exported automation. `just home-assistant` also runs such files in Home Assistant itself.

use autex_pbre::{Entities, Error, RuleSet};

fn export(mapping: &[(&str, &str)]) -> Result<String, Error> {
    let mut entities = Entities::default();
    mapping.iter().try_for_each(|(column, entity)| entities.insert(column, entity))?;
    let rules = RuleSet::from_json(include_str!("../../../../fixtures/formats/rules-1.json"))?;
    rules.to_home_assistant(&entities)
}

const MAPPING: [(&str, &str); 4] = [
    ("Inhabitant", "input_select.inhabitant"),
    ("outdoor", "sensor.outdoor"),
    ("curtain", "cover.curtain"),
    ("lamp", "light.desk*25"),
];

#[test]
fn rules_become_one_automation() {
    assert_eq!(
        export(&MAPPING).unwrap(),
        include_str!("../../../../fixtures/rules/automation.yaml")
    );
}

#[test]
fn a_mapping_that_cannot_work_is_refused() {
    let cases = [
        (("light", "light.desk"), "\"lamp\" has no entity"),
        (("lamp", "Desk lamp"), "is not an entity id"),
        (("lamp", "lock.door"), "no action sets lock.door to \"3\""),
        (("lamp", "light.desk*50"), "no action sets light.desk to \"3\""),
    ];
    for (lamp, cause) in cases {
        let error = export(&[&MAPPING[..3], &[lamp]].concat()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error:?} lacks {cause:?}");
    }
}

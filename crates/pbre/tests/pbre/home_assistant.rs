//! The exported automation. `just home-assistant` also runs such files in Home Assistant itself.

use autex_pbre::{Entities, Error, ExportFault, RuleSet};

fn export(mapping: &[(&str, &str)]) -> Result<String, Error> {
    add_to("", mapping)
}

fn add_to(automations: &str, mapping: &[(&str, &str)]) -> Result<String, Error> {
    let mut entities = Entities::default();
    mapping.iter().try_for_each(|(column, entity)| entities.insert(column, entity))?;
    let rules = RuleSet::from_json(include_str!("../../../../fixtures/formats/rules-2.json"))?;
    rules.add_to_automations(automations, &entities)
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
        (("lamp", "sensor.outdoor"), "both read and set sensor.outdoor"),
    ];
    for (lamp, cause) in cases {
        let error = export(&[&MAPPING[..3], &[lamp]].concat()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error:?} lacks {cause:?}");
    }
}

#[test]
fn every_other_byte_of_the_file_stays() {
    let ours = export(&MAPPING).unwrap();
    let theirs = "- id: '1'  # mine\n  description: |\n    - a line\n  actions: !include a.yaml\n";
    let stale = "- alias: Renamed\n  id: autex-light.desk-cover.curtain\n  actions:\n  - old\n";
    let without_id = |lamp: &str| {
        format!(
            "- alias: Set lamp, curtain\n  description: Rules extracted by autex\n  actions:\n  \
             - entity_id: {lamp}\n  - entity_id: cover.curtain\n"
        )
    };
    let indented = |text: &str| text.lines().map(|line| format!("  {line}\n")).collect::<String>();
    let cases = [
        ("[]\n".to_owned(), ours.clone()),
        ("# None yet\n".to_owned(), format!("# None yet\n{ours}")),
        ("---\n".to_owned(), format!("---\n{ours}")),
        (theirs.trim_end().to_owned(), format!("{theirs}{ours}")),
        (format!("\u{feff}{theirs}"), format!("\u{feff}{theirs}{ours}")),
        (theirs.replace('\n', "\r\n"), format!("{theirs}{ours}").replace('\n', "\r\n")),
        (indented(theirs), indented(&format!("{theirs}{ours}"))),
        (format!("{stale}\n# Next\n{theirs}"), format!("{ours}\n# Next\n{theirs}")),
        (format!("-\n  alias: A\n{stale}"), format!("-\n  alias: A\n{ours}")),
        (without_id("light.desk") + theirs, format!("{ours}{theirs}")),
        (without_id("light.hall"), without_id("light.hall") + &ours),
    ];
    for (before, after) in cases {
        assert_eq!(add_to(&before, &MAPPING), Ok(after), "{before}");
    }
}

#[test]
fn a_file_that_is_no_list_of_automations_is_refused() {
    let deep = "[".repeat(100_000);
    for text in ["automation:\n- id: a\n", "- 'open\n", "[{id: a}]", "- a\n---\n- b\n", "x", &deep]
    {
        let added = add_to(text, &MAPPING);
        assert!(matches!(added, Err(Error::Export(ExportFault::NotAList(_)))), "{text}");
    }
}

//! Mealy machines, from networks and from black boxes.

use autex::search::{Closure, extract};
use autex::{Automaton, ExtractOptions, FileFormat, Kind, Machine};
use autex_automata::NamedMealy;

use crate::command::{Folder, fixture, network, third_party};

#[test]
fn a_tagger_gives_its_four_states() {
    let folder = Folder::new();
    let target = fixture("networks/vending-gru.target.dot");
    for learner in ["ttt", "lstar"] {
        let line = ["extract", &network("vending-gru"), "--as", "mealy", "--learner", learner];
        let found =
            folder.autex(&[&line[..], &["--max-states", "4", "--json", "-om.json"]].concat());
        let found = found.json(0);
        assert_eq!((&found["kind"], &found["states"]), (&"mealy".into(), &4.into()));
        assert_eq!(folder.autex(&["compare", "m.json", &target]).text(0), "equal\n");
    }
}

#[test]
fn other_tools_machines_differ_where_their_outputs_do() {
    let [a, b] = ["a", "b"].map(|name| fixture(&format!("other-tools/mealy-{name}.dot")));
    let found = Folder::new().autex(&["compare", &a, &b, "--json"]).json(1);
    assert_eq!(
        found["difference"],
        serde_json::json!({"word": "coin", "left": "beep", "right": "error"})
    );
}

#[test]
fn real_protocols_are_kept_whole_and_learned_again() {
    for (name, states) in [
        ("CC2650", 5),
        ("OpenSSL_1.0.2_server_regular", 7),
        ("mosquitto__two_client_will_retain", 18),
    ] {
        let Some(path) = third_party(&format!("protocols/{name}.dot")) else { return };
        let target = Automaton::load(path).unwrap();
        assert_eq!(
            Automaton::parse(&target.to_text(FileFormat::Dot).unwrap()).as_ref(),
            Ok(&target)
        );
        let Machine::Mealy(named) = target.machine() else { panic!("no Mealy machine") };

        let last_output = |word: &[_]| named.machine().run(word).unwrap_or(0);
        let mut model =
            Closure::classifier(target.alphabet().clone(), named.classes().len(), last_output);
        let mut options = ExtractOptions::default();
        options.kind = Some(Kind::Mealy);
        options.tolerance = Some(0.0);
        let learned = extract(&mut model, &options).unwrap().automaton;
        assert_eq!(learned.states(), states, "{name}");
        assert_eq!(
            learned.machine(),
            &Machine::Mealy(NamedMealy::numbered(named.machine().minimise()))
        );
    }
}

//! Probabilistic automata, through the command.

use std::collections::BTreeMap;

use autex::{Automaton, Machine};
use autex_automata::State;

use crate::command::{Folder, fixture};

/// Checks the states and the probabilities against those that the protocol's words were drawn from.
fn assert_is_the_protocol(folder: &Folder, file: &str) {
    let automaton = Automaton::parse(&folder.read(file)).unwrap();
    let Machine::Pdfa(pdfa) = automaton.machine() else { panic!("{}", automaton.noun()) };
    assert_eq!(pdfa.states(), 10);
    let target = std::fs::read_to_string(fixture("networks/protocol-gpt2/target.tsv")).unwrap();
    let mut states = BTreeMap::from([("0", State::START)]);
    for row in target.lines().skip(1) {
        let [from, name, probability, to] = Vec::from_iter(row.split('\t'))[..] else { panic!() };
        let state = states[from];
        let symbol = automaton.alphabet().symbol(name);
        let found = pdfa.probabilities(state)[symbol.map_or(10, |symbol| symbol.index())];
        assert!((found - probability.parse::<f64>().unwrap()).abs() < 0.03, "{row}: {found}");
        if let Some(symbol) = symbol {
            let next = pdfa.transitions().next(state, symbol);
            assert_eq!(*states.entry(to).or_insert(next), next, "{row}");
        }
    }
}

#[test]
fn a_transformer_gives_its_protocol() {
    let folder = Folder::new();
    let model = fixture("networks/protocol-gpt2");
    let vocabulary = format!("--vocabulary={model}/vocabulary.txt");
    let flags = ["--as=pdfa", "--time=600", "-o", "out.json", "-o", "out.html"];
    let text = folder.autex(&[&["extract", &model, &vocabulary], &flags[..]].concat()).text(0);
    assert!(text.contains("(the network: 0.7") && text.contains(" syn → s1\n"), "{text}");
    assert_is_the_protocol(&folder, "out.json");
}

#[test]
fn only_a_language_model_has_one() {
    let acceptor = fixture("networks/tomita1-gru.safetensors");
    Folder::new().autex(&["extract", &acceptor, "--as=pdfa"]).assert_refused("language model");
}

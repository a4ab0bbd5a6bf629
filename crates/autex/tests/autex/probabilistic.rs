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
fn its_traces_give_the_protocol_too_and_score_new_ones() {
    let folder = Folder::new();
    let traces = fixture("networks/protocol-gpt2/traces.txt");
    let found = folder.autex(&["learn", &traces, "--time=600", "--json", "-o", "out.json"]).json(0);
    assert!(found["loss_per_symbol"].as_f64() < found["bigram_loss_per_symbol"].as_f64());
    assert_is_the_protocol(&folder, "out.json");

    // 0.9 × 0.1 × 0.8, and a word that the protocol forbids at each step.
    let words = format!("syn ack fin\n{}\n", "rst ".repeat(500));
    let text = folder.autex_reading(&["run", "out.json"], &words).text(0);
    let values = Vec::from_iter(text.lines().map(|line| line.split_once('\t').unwrap().1));
    assert!((values[0].parse::<f64>().unwrap() - 0.072).abs() < 0.005);
    assert!(values[1].split_once('e').unwrap().1.parse::<i32>().unwrap() < -1000, "{text}");
}

#[test]
fn only_a_language_model_has_one() {
    let acceptor = fixture("networks/tomita1-gru.safetensors");
    Folder::new().autex(&["extract", &acceptor, "--as=pdfa"]).assert_refused("language model");
}

//! The formats of other tools. `benches/peers/export.py` checks them in those tools.

use autex::{Automaton, Machine};
use autex_automata::{Alphabet, Dfa, Mealy, NamedMealy, Pdfa};

use crate::command::{Folder, fixture};

fn named(names: &[&str], machine: Machine) -> Automaton {
    Automaton::new(Alphabet::new(names.iter().copied()).unwrap(), machine).unwrap()
}

#[test]
fn att_gives_each_of_its_kinds_back() {
    let numbers = ["1", "0", "2"].map(String::from).to_vec();
    let mealy = NamedMealy::new(Mealy::random(6, 3, 3, 0).unwrap(), numbers).unwrap();
    let machines = [
        Machine::Dfa(Dfa::random(20, 3, 0).unwrap()),
        Machine::Mealy(mealy),
        Machine::Pdfa(Pdfa::random(8, 3, 0).unwrap()),
    ];
    for machine in machines {
        for names in [["0", "1", "2"], ["door open", "é", "#"]] {
            let folder = Folder::new();
            let automaton = named(&names, machine.clone());
            automaton.save(folder.path("out.att")).unwrap();
            let read = Automaton::load(folder.path("out.att")).unwrap();
            assert_eq!((read.kind(), read.alphabet()), (automaton.kind(), automaton.alphabet()));
            assert_eq!(read.difference(&automaton).unwrap(), None);
        }
    }
}

#[test]
fn a_table_of_symbols_keeps_its_numbers() {
    let folder = Folder::new();
    folder.write("out.syms", "<eps> 0\nb 7\nz 3");
    folder.autex(&["inspect", &fixture("formats/dfa.json"), "-o", "out.att"]).text(0);
    assert_eq!(folder.read("out.syms"), "<eps> 0\nb 7\nz 3\na\t8\n");

    // Numbers stand for the table's names, and 0 for none. This is `b*a`, with a choice.
    folder.write("out.att", "5 5 7\n5 6 0\n5 9 7\n6 2 8\n2\n");
    folder.write("same.regex", "b*a");
    assert_eq!(folder.autex(&["compare", "out.att", "same.regex"]).text(0), "equal\n");
}

#[test]
fn att_that_could_mean_two_things_is_refused() {
    for (text, cause) in [
        ("\n", "no arc"),
        ("0 1 0\n1 0 1\n1\n", "may be a symbol"),
        ("0 0 a 1\n0 0 b 2\n0\n", "an output or a weight"),
        ("0 0 a 0.5\n0 0.5\n", "add up to"),
        ("0 0 a x\n0 1 a y\n0\n1\n", "line 2"),
        ("0 1 a x\n1\n", "must be final"),
        ("0 1 a\nx 1 a\n", "no number of a state"),
    ] {
        let folder = Folder::new();
        folder.write("in.att", text);
        folder.autex(&["inspect", "in.att"]).assert_refused(cause);
    }
}

#[test]
fn a_regex_file_gives_the_dfa_back() {
    let folder = Folder::new();
    let dfas = (0..20).map(|seed| Dfa::random(1 + seed % 10, 3, seed as u64).unwrap());
    for dfa in dfas.chain([Dfa::constant(3, false)]) {
        for names in [["a", "*", "-"], ["up", "upper", "down"]] {
            let automaton = named(&names, Machine::Dfa(dfa.clone()));
            automaton.save(folder.path("out.regex")).unwrap();
            let read = Automaton::load_over(folder.path("out.regex"), automaton.alphabet());
            assert_eq!(read.unwrap().difference(&automaton).unwrap(), None);
        }
    }
    let large = named(&["a", "b", "c"], Machine::Dfa(Dfa::random(150, 3, 0).unwrap()));
    assert!(large.save(folder.path("large.regex")).unwrap_err().to_string().contains("too long"));
}

#[test]
fn inspect_prints_the_table_and_the_expression() {
    let folder = Folder::new();
    folder.write("pairs.regex", "(10)*");
    let text = folder.autex(&["inspect", "pairs.regex", "--alphabet=01"]).text(0);
    assert!(text.contains("Regular expression\n  (10)*\n") && text.contains("→ s0"), "{text}");
    folder.autex(&["inspect", "pairs.regex"]).assert_refused("alphabet");

    // A word leaves s0 on its first `a`, unless it ends before: 0.5 against 0.25.
    let pdfa = fixture("formats/pdfa.json");
    let text = folder.autex(&["inspect", &pdfa, "-o", "out.prism"]).text(0);
    assert!(text.contains("s1: 0.6666667 of") && text.contains("0.625 a → s0"), "{text}");
    assert!(folder.read("out.prism").contains("[] state=1 -> 0.625 : (state'=0) & (symbol'=0)"));
    folder.autex(&["inspect", &pdfa, "-o", "out.regex"]).assert_refused("for a DFA");
}

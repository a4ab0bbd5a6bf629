//! Mealy machines and their files.

use autex_automata::{Alphabet, Automaton, FileFormat, Machine, Mealy, NamedMealy, State};
use proptest::prelude::*;

use crate::{all_words, assert_refused, seeded};

/// Machines over two symbols, which need not be minimal.
fn machines() -> impl Strategy<Value = Mealy> {
    (1..5_u32).prop_flat_map(|states| {
        prop::collection::vec((0..states, 0..2_u32), 2 * states as usize).prop_map(|cells| {
            let (targets, outputs) = cells.into_iter().map(|(to, out)| (State(to), out)).unzip();
            Mealy::from_table(2, targets, outputs).unwrap()
        })
    })
}

fn parse(body: &str) -> Result<Automaton, String> {
    Automaton::parse(&format!("digraph g {{ __start0 -> p; {body} }}")).map_err(|e| e.to_string())
}

fn run(automaton: &Automaton, word: &[&str]) -> String {
    automaton.run(&automaton.alphabet().word(word.iter().copied()).unwrap()).unwrap().to_string()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn differences_are_those_of_brute_force(left in machines(), right in machines()) {
        let first = all_words(2, 8).into_iter().find(|word| left.run(word) != right.run(word));
        let found = left.difference(&right).unwrap();
        prop_assert_eq!(found.as_ref().map(Vec::len), first.as_ref().map(Vec::len));
        prop_assert!(found.iter().all(|word| left.run(word) != right.run(word)));
        prop_assert_eq!(left.minimise() == right.minimise(), first.is_none());
    }

    #[test]
    fn other_forms_give_the_same_outputs(machine in machines()) {
        let moore = machine.to_moore(7);
        let minimal = machine.minimise();
        for word in all_words(2, 6) {
            prop_assert_eq!(moore.run(&word), machine.run(&word).unwrap_or(7));
            prop_assert_eq!(minimal.run(&word), machine.outputs(&word).last());
        }
        prop_assert_eq!(Mealy::from_moore(&moore).minimise(), minimal);
    }

    #[test]
    fn any_names_survive_a_file(
        machine in machines(),
        inputs in prop::collection::btree_set("[ a/\\\\\"|,;:.1\n<]{1,4}", 2),
        outputs in prop::collection::btree_set("[ a/\\\\\"|,;:.1\n<]{0,4}", 2),
    ) {
        let named = NamedMealy::new(machine, outputs.into_iter().collect()).unwrap();
        let saved = Automaton::new(Alphabet::new(inputs).unwrap(), Machine::Mealy(named)).unwrap();
        for format in [FileFormat::Dot, FileFormat::Json] {
            let text = saved.to_text(format).unwrap();
            let read = Automaton::parse(&text).unwrap();
            prop_assert_eq!((read.kind(), read.alphabet()), ("mealy", saved.alphabet()));
            prop_assert_eq!(read.difference(&saved).unwrap(), None, "{}", text);
        }
    }
}

#[test]
fn both_dialects_are_read() {
    let aalpy = parse(r#"p -> q [label="get/text/html"]; q -> p [label="get/"]"#).unwrap();
    assert_eq!([&["get"][..], &["get"; 2]].map(|word| run(&aalpy, word)), ["text/html", ""]);

    let automatalib = parse(r#"p -> p [label="GET /a / Pub(c2,bye)"]"#).unwrap();
    assert_eq!(run(&automatalib, &["GET /a"]), "Pub(c2,bye)");
}

#[test]
fn after_a_missing_edge_all_outputs_are_empty() {
    let partial = parse(r#"p -> q [label="a/x"]; q -> p [label="b/y"]"#).unwrap();
    assert_eq!([["a", "b"], ["b", "a"]].map(|word| run(&partial, &word)), ["y", ""]);
}

#[test]
fn what_is_no_mealy_machine_is_refused() {
    for (body, cause) in [
        (r#"p -> p [label="a/x"]; p -> p [label="a/y"]"#, "second edge"),
        (r#"p -> p [label="a/x:0.4"]; p -> p [label="a/y:0.6"]"#, "probabilistic"),
        (r#"p -> p [label="a/x, b/y"]"#, "several transitions"),
        (r#"p -> p [label="a/x\nb/y"]"#, "several transitions"),
        (r#"p -> p [label="ε/x"]"#, "nondeterministic"),
        (r#"p -> p [label="a / x"]; p -> p [label=b]"#, "give every edge one"),
        (r#"kind=mealy; p -> p [label=b]"#, "has no output"),
    ] {
        assert_refused(parse(body), cause);
    }
    assert!(parse(r#"p -> p [label="a,b/x"]"#).is_err());
    let json = r#"{"format": "autex-mealy", "version": 1, "alphabet": ["a"], "classes": ["x"],
                   "start": 0, "outputs": [OUTPUTS], "transitions": [[0]]}"#;
    assert_refused(Automaton::parse(&json.replace("OUTPUTS", "[0, 0]")), "shape");
    assert_refused(Automaton::parse(&json.replace("OUTPUTS", "[1]")), "class 1, but 1 are named");
}

#[test]
fn stored_files_equal_the_moore_machine_on_all_but_the_empty_word() {
    let load = |name| Automaton::load(format!("../../fixtures/formats/{name}")).unwrap();
    for name in ["mealy.dot", "mealy.json", "aalpy-mealy.dot"] {
        assert_eq!(load(name).kind(), "mealy");
        assert_eq!(load(name).difference(&load("moore.json")), Ok(None));
    }
    let other = parse(r#"p -> p [label="a/odd"]; p -> p [label="b/even"]"#).unwrap();
    assert_eq!(load("mealy.json").difference(&other).unwrap().unwrap().word, "aa");
}

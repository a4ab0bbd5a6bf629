//! Systems of procedures in JSON and DOT.

use autex_automata::Alphabet;
use autex_automata::formats::dot::Graph;
use autex_automata::spa::Spa;
use serde_json::{Value, json};

use crate::assert_refused;
use crate::spa::{PALINDROMES, random};

#[test]
fn files_read_back_as_written() {
    let alphabet = Alphabet::new(["<a>", "\"", "\\", "__start0", "x y"]).unwrap();
    for system in (0..24).map(random) {
        let json = system.to_json(&alphabet).unwrap();
        assert_eq!(Spa::from_json(&json).unwrap(), (alphabet.clone(), system.clone()));
        let dot = system.to_dot(&alphabet);
        let (names, read) = Spa::from_dot(&Graph::parse(&dot).unwrap()).unwrap();
        assert_eq!(read.renamed(&names, &alphabet).unwrap(), system);
    }
}

#[test]
fn a_faulty_file_is_refused_with_its_cause() {
    for (old, new, cause) in [
        (r#"{"G": 2}"#, r#"{"G": 9}"#, "procedure 1: state 9 has no entry"),
        (r#"{"G": 2}"#, r#"{"H": 2}"#, r#""H" is not in the alphabet"#),
        (r#"{"G": 2}"#, r#"{"R": 2}"#, "reads the return symbol"),
        (r#""call": "G""#, r#""call": "F""#, "opens two pairs"),
        (r#""call": "G""#, r#""call": "R""#, "both opens and closes"),
        (r#""call": "G","#, "", "give it a call and a return"),
        (r#""version": 1"#, r#""version": 2"#, "upgrade"),
    ] {
        assert_refused(Spa::from_json(&PALINDROMES.replace(old, new)), cause);
    }
}

#[test]
fn json_leaves_out_sinks_and_dot_draws_each_return() {
    let (alphabet, system) = Spa::from_json(PALINDROMES).unwrap();
    let stored: Value = serde_json::from_str(&system.to_json(&alphabet).unwrap()).unwrap();
    let length = |at: usize, key| stored["procedures"][at][key].as_array().unwrap().len();
    assert_eq!([0, 1].map(|at| length(at, "transitions")), [6, 4]);
    let returns = system.to_dot(&alphabet).matches("dashed").count();
    assert_eq!(returns, length(0, "accepting") + length(1, "accepting"));
}

#[test]
fn a_faulty_table_is_refused_with_its_cause() {
    let read = |symbols, procedures: Value| {
        let alphabet = Alphabet::numbered(symbols).unwrap();
        Spa::from_json(&json!({"alphabet": alphabet.names(), "procedures": procedures}).to_string())
    };
    let main = |states, last| json!({"accepting": [last], "transitions": vec![json!({}); states]});
    assert_refused(read(1, json!([main(1, 1)])), "state 1 has no entry");
    assert_refused(read(1, json!([main(1, 0), main(1, 0)])), "only the first may have neither");
    assert_refused(read(8192, json!([main(8192, 0)])), "8193 states with 8192 transitions");
}

#[test]
fn a_faulty_drawing_is_refused_with_its_cause() {
    let read = |edges| {
        let text = format!("digraph {{ __start0 -> p; p -> p [label=a]; {edges} }}");
        Spa::from_dot(&Graph::parse(&text).unwrap())
    };
    assert_eq!(read("p -> p [label=a]").unwrap(), read("").unwrap());
    assert_refused(read("p -> q [label=a]"), "p has two edges for one symbol");
    assert_refused(read("p -> q"), "p has an edge that reads no symbol");
    assert_refused(read("__start1 -> p"), "p is in two procedures");
}

//! Exported code, compiled and run beside `autex run`.

#![cfg(unix)]

use std::process::{Command, Output};

use autex::{Automaton, Machine};
use autex_automata::counter::CounterAutomaton;
use autex_automata::scorecard::{Scorecard, Tally, Term};
use autex_automata::spa::{Signature, Spa};
use autex_automata::{
    Alphabet, Dfa, Mealy, Moore, NamedMealy, NamedMoore, Pdfa, Symbol, SymbolSet, Wfa, Words,
};
use autex_words::Sampler;

use crate::command::{Folder, fixture};

/// Names that would end a string or a comment, or that look like code.
const ODD: [&str; 4] = ["\"); */ ??/", "a\\", "%s é {x}", "a"];

/// Runs `out.c`, and `out.py` if there is a Python, on the file `input`.
fn run_both(folder: &Folder, input: &str) -> Vec<Output> {
    let run = |program: &str, args: &[&str]| {
        Command::new(program).args(args).current_dir(folder.path("")).output()
    };
    // Rust links with this compiler, so it is there.
    for mode in [["-c", "-O2"], ["-DAUTEX_MAIN", "-O1"]] {
        let flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "out.c", "-o", "out"];
        let built = run("cc", &[&mode[..], &flags].concat()).unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    }
    let compiled = run(folder.path("out").to_str().unwrap(), &[input]).unwrap();
    [compiled].into_iter().chain(run("python3", &["-B", "out.py", input])).collect()
}

fn assert_both_print_as_autex(folder: &Folder, model: &str, input: &str) {
    let expected = folder.command(&["run", model, input]).output().unwrap();
    let expected = String::from_utf8(expected.stdout).unwrap();
    assert!(!expected.is_empty());
    for (language, output) in ["C", "Python"].iter().zip(run_both(folder, input)) {
        assert!(output.status.success(), "{language}: {}", String::from_utf8_lossy(&output.stderr));
        let printed = String::from_utf8(output.stdout).unwrap();
        let first_difference = printed.lines().zip(expected.lines()).find(|(a, b)| a != b);
        assert_eq!(first_difference, None, "{language}");
        assert_eq!(printed.len(), expected.len(), "{language}");
    }
}

/// Checks `machine` on `own` words, and on 10,000 random ones.
fn check(names: &[&str], machine: Machine, mut own: Words) -> Folder {
    let alphabet = Alphabet::new(names.iter().copied()).unwrap();
    own.extend(Sampler::new(names.len(), 0).random(10_000, 0..=12).iter());
    let lines = Vec::from_iter(own.iter().map(|word| alphabet.format(word)));
    let folder = Folder::new();
    folder.write("words.txt", format!("\u{feff}{}\tlabel\n", lines.join("\r\n")));
    let automaton = Automaton::new(alphabet, machine).unwrap();
    for name in ["out.json", "out.c", "out.py"] {
        let origin = "coding: rot13 \\\n*/ #error ??/\rraise SystemExit \\";
        automaton.save_with_origin(folder.path(name), origin).unwrap();
    }
    assert_both_print_as_autex(&folder, "out.json", "words.txt");
    folder
}

#[test]
fn a_dfa_runs_and_refuses_an_unknown_symbol() {
    let folder =
        check(&["0", "1", "ü"], Machine::Dfa(Dfa::random(300, 3, 0).unwrap()), Words::new());
    assert!(!folder.read("out.c").contains("alloc"));
    folder.write("unknown.txt", "01\n0x\n");
    for output in run_both(&folder, "unknown.txt") {
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("line 2: unknown symbol"));
    }
}

#[test]
fn names_of_symbols_classes_and_outputs_stay_text() {
    let classes = || Vec::from(ODD.map(String::from));
    let moore = NamedMoore::new(Moore::random_with_classes(9, 4, 4, 0).unwrap(), classes());
    check(&ODD, Machine::Moore(moore.unwrap()), Words::new());
    let mealy = NamedMealy::new(Mealy::random(9, 3, 4, 0).unwrap(), classes());
    check(&["a", "b", "a b"], Machine::Mealy(mealy.unwrap()), Words::new());
}

#[test]
fn weights_and_probabilities_have_the_same_digits() {
    let lengths = Words::from_iter((0..1100).map(|length| vec![Symbol(0); length]));
    check(&["a", "b"], Machine::Wfa(Wfa::random(7, 2, 0).unwrap()), Words::new());
    // Powers of two have ties among their shortest digits, and these overflow and underflow.
    let powers = r#"{"initial": [1], "final": [1], "transitions": {"a": [[0.5]], "b": [[-1e30]]}}"#;
    check(&["a", "b"], Automaton::parse(powers).unwrap().machine().clone(), lengths.clone());
    check(&["a", " ", "c"], Machine::Pdfa(Pdfa::random(7, 3, 0).unwrap()), lengths);
}

#[test]
fn counters_count() {
    for counters in [1, 3] {
        let counter = CounterAutomaton::random(4, 3, counters, 1).unwrap();
        let counter = if counters == 3 { counter.into_classifier() } else { counter };
        check(&["a", "b", "c"], Machine::Counter(counter), Words::new());
    }
}

#[test]
fn grammars_nest() {
    let [a, b, c, d] = [0, 1, 2, 3].map(Symbol);
    let signatures =
        [Signature::bracketed(5, &[(a, b), (c, d)]), Signature::instrumented(5, &[a, c], b)];
    for signature in signatures {
        let spa = Spa::random(signature.unwrap(), 3, 2).unwrap();
        let accepted = spa.random_words(2000, 40, 0).unwrap();
        assert!(!accepted.is_empty());
        let mut words = Sampler::new(5, 0).splices(&accepted, 2000);
        words.extend(accepted.iter());
        check(&["(", ")", "[", "]", "x"], Machine::Spa(spa), words);
    }
}

#[test]
fn scorecards_add_up() {
    let set = |symbols: &[u32]| SymbolSet::new(3, symbols.iter().copied().map(Symbol));
    for columns in [1, 3] {
        let term = |pattern, tally, points: [i32; 3]| Term {
            pattern,
            tally,
            points: points[..columns].into(),
        };
        let terms = vec![
            term(vec![set(&[0]), set(&[1, 2])], Tally::Each, [2, 0, 1]),
            term(vec![set(&[1])], Tally::AtLeast(3), [-3, 2, 0]),
            term(vec![set(&[2]), set(&[0, 2])], Tally::AtStart, [-2, 4, 1]),
            term(vec![set(&[0, 1]), set(&[0])], Tally::AtEnd, [1, 0, 3]),
        ];
        let card = Scorecard::new(3, [-1, 0, 0][..columns].into(), terms).unwrap();
        check(&["a", "b", "c"], Machine::Scorecard(card), Words::new());
    }
    check(&["a"], Machine::Scorecard(Scorecard::constant(1, 2, 1)), Words::new());
}

#[test]
fn the_header_says_how_faithful_it_is() {
    let folder = Folder::new();
    let network = fixture("networks/tomita4-gru.safetensors");
    folder.autex(&["extract", &network, "-o", "out.c"]).text(0);
    let text = folder.read("out.c");
    assert!(text.contains("from tomita4-gru.") && text.contains("100%"), "{text}");
}

#[test]
fn rules_decide_as_they_do_in_autex() {
    let folder = Folder::new();
    let table = fixture("rules/lights.csv");
    let outputs = ["-o", "out.json", "-o", "out.c", "-o", "out.py"];
    let flags = ["rules", &table, "--target=lamp", "--target=curtain"];
    folder.autex(&[&flags[..], &outputs].concat()).text(0);
    assert!(folder.read("out.py").contains("fidelity 100"));
    assert_both_print_as_autex(&folder, "out.json", &table);

    let mut rows = "Outdoor,note,inhabitant\r\n".to_owned();
    let people = ["absent", "Working", "entertaining", " sleeping ", "away", "", "NA", "unknown"];
    for row in 0..10_000 {
        let light = if row % 97 == 0 { "?".into() } else { (f64::from(row) / 16.0).to_string() };
        rows += &format!("{light},\"a, \"\"b\"\"\nc\",{}\r\n", people[row as usize % 8]);
    }
    folder.write("rows.csv", rows);
    assert_both_print_as_autex(&folder, "out.json", "rows.csv");

    folder.write("unit.csv", "outdoor,inhabitant\n12 lx,absent\n");
    assert!(run_both(&folder, "unit.csv").iter().all(|output| output.status.code() == Some(2)));
    let paper = fixture("formats/rules-1-paper.json");
    folder.autex(&["inspect", &paper, "-o", "paper.c"]).assert_refused("no order");
}

#[test]
fn rules_read_times() {
    let folder = Folder::new();
    let rules = r#"{"format": "autex-rules", "version": 2, "targets": ["y"], "features": [
        {"name": "hour", "kind": "time_of_day", "column": "time", "zone": "UTC"},
        {"name": "weekday", "kind": "weekday", "column": "time", "zone": "UTC"},
        {"name": "billed", "kind": "month", "column": "billed"},
        {"name": "season", "kind": "month_name", "column": "billed"}], "rules": [
        {"if": [{"feature": "hour", "outside": [6.5, 22.5]}], "then": ["night"]},
        {"if": [{"feature": "weekday", "one_of": ["Saturday", "Sunday"]}], "then": ["\"*/"]},
        {"if": [{"feature": "season", "one_of": ["May"]}], "then": ["may"]},
        {"if": [{"feature": "billed", "below": 2025.5}], "then": ["old"]}]}"#;
    folder.write("rules.json", rules);
    folder.autex(&["inspect", "rules.json", "-o", "out.c", "-o", "out.py"]).text(0);
    let row = |n: u32| {
        let date = format!("{}-{:02}-{:02}", 1999 + n % 31, 1 + n % 12, 1 + n % 28);
        let time = format!("T{:02}:{:02}:30Z", n % 23, n % 59);
        format!(
            "{date}{},{}-{:02}\n",
            if n % 5 == 4 { "" } else { &time },
            2024 + n % 3,
            1 + n % 11
        )
    };
    folder.write("rows.csv", format!("time,billed\n{}", String::from_iter((0..10_000).map(row))));
    assert_both_print_as_autex(&folder, "rules.json", "rows.csv");
}

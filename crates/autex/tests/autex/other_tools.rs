//! Other tools' files are read rightly, or refused as what they are.

use autex::{Automaton, FileFormat};

use crate::command::{Folder, fixture};

fn file(name: &str) -> String {
    fixture(&format!("other-tools/{name}"))
}

fn parse(body: &str) -> Result<Automaton, String> {
    Automaton::parse(&format!("digraph g {{ __start0 -> p; {body} }}")).map_err(|it| it.to_string())
}

#[test]
fn files_that_are_not_understood_are_refused_and_never_equal() {
    let folder = Folder::new();
    for (a, b, cause) in [
        ("flexfringe-a.dot", "flexfringe-b.dot", "FlexFringe"),
        ("mdp.dot", "mdp.dot", "probabilistic"),
        ("merged.dot", "merged.dot", "line 4: the label \"3, 7\" lists several symbols"),
        ("automatalib-spa.dot", "automatalib-spa.dot", "AutomataLib's system of procedures"),
        ("unclosed-quote.dot", "unclosed-quote.dot", "line 2: a quote opens here"),
    ] {
        folder.autex(&["compare", &file(a), &file(b)]).assert_refused(cause);
    }
}

#[test]
fn labels_that_say_more_than_a_symbol_are_refused_in_complete_tables_too() {
    for (label, cause) in [
        ("0,1", "several symbols"),
        ("(, )", "several symbols"),
        ("{a, b}", "several symbols"),
        ("a\\nb", "several symbols"),
        ("[a-z]", "several symbols"),
        ("0-9", "several symbols"),
        ("Σ", "several symbols"),
        ("a, Z -> AZ", "pushdown"),
        ("( / push(()", "pushdown"),
        ("a/pop(X)", "pushdown"),
        ("a; push X", "pushdown"),
        ("ret / ('q0', 'call')", "pushdown"),
        ("a / 1", "Mealy"),
        ("a/b:1.0", "probabilistic"),
        ("a (0.5)", "probabilistic"),
        ("ε", "nondeterministic"),
    ] {
        let body = format!("p [shape=doublecircle]; p -> p [label=\"{label}\"]");
        let refusal = parse(&body).unwrap_err();
        assert!(refusal.contains(cause), "{label}: {refusal}");

        let literal = parse(&format!("kind=dfa; {body}")).unwrap();
        let saved = literal.to_text(FileFormat::Dot).unwrap();
        assert_eq!(Automaton::parse(&saved), Ok(literal));
    }
}

#[test]
fn odd_names_of_one_symbol_are_read() {
    for label in ["put(1,2)", "('a', 1)", ",", "/login", "v1.5", "2.5", "0", "a-1", "[PAD]"] {
        let read = parse(&format!("p [shape=doublecircle]; p -> p [label=\"{label}\"]")).unwrap();
        assert_eq!(read.alphabet().names(), [label]);
    }
}

#[test]
fn verdicts_marked_in_another_way_are_not_read_as_rejections() {
    for body in [
        "q [color=green]; p -> q [label=a]",
        "p [accepting=true]; p -> p [label=a]",
        "p [label=\"p (final)\"]; p -> p [label=a]",
    ] {
        assert!(parse(body).unwrap_err().contains("no state accepts"), "{body}");
    }
    assert_eq!(parse("p [label=p]; p -> p [label=a]").unwrap().states(), 1);
}

#[test]
fn a_ring_does_not_hide_a_moore_machines_outputs() {
    let ringed = Automaton::load(file("moore-ringed.dot")).unwrap();
    let output = |word| ringed.run(&ringed.alphabet().parse(word).unwrap()).unwrap().to_string();
    assert_eq!(["", "go", "go go"].map(output), ["idle", "warm", "ready"]);

    for labels in [["p|no", "q|yes"], ["q0", "q0|q1"]] {
        let [p, q] = labels;
        let body = format!("p [label=\"{p}\"]; q [label=\"{q}\", peripheries=2]; p -> q [label=a]");
        assert_eq!(parse(&body).unwrap().kind(), "dfa");
    }
}

#[test]
fn flexfringes_header_may_count_attributes() {
    let words = autex::files::read_words(file("attributes.dat").as_ref(), &"01".parse().unwrap());
    let bits = |word: &[autex_automata::Symbol]| word.iter().map(|bit| bit.0).collect::<Vec<_>>();
    assert_eq!(words.unwrap().iter().map(bits).collect::<Vec<_>>(), [&[0, 1, 1][..], &[1, 0]]);
}

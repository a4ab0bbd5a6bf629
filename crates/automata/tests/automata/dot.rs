//! The syntax of DOT, against its grammar in Graphviz's manual.

use autex_automata::formats::dot::{Graph, quote, unescape};

use crate::assert_refused;

fn names(body: &str) -> Vec<String> {
    let text = format!("digraph {{ {body} }}");
    Graph::parse(&text).unwrap().nodes.iter().map(|node| node.name.to_owned()).collect()
}

#[test]
fn every_form_of_name_is_read() {
    assert_eq!(names("a_1, -2; -.5 é.x"), ["a_1", "-2", "-.5", "é.x"]);
    assert_eq!(
        names(r#""a \" b" "c\\" <d<e>f> "" "node""#),
        [r#"a \" b"#, r"c\\", "d<e>f", "", "node"]
    );
    assert_eq!(names("a\u{a0}b:port:n->c"), ["a", "b", "c"]);
}

#[test]
fn comments_are_passed_and_their_lines_counted() {
    let text = "# a\ndigraph { // b\n c /* d\n e **/f\n/**/g -> \"h\n\" i }";
    let graph = Graph::parse(text).unwrap();
    let nodes: Vec<_> = graph.nodes.iter().map(|node| (node.name, node.line)).collect();
    assert_eq!(nodes, [("c", 3), ("f", 4), ("g", 5), ("h\n", 5), ("i", 6)]);
    assert_refused(Graph::parse("digraph {\n\n/* a"), "line 3: this comment is never closed");
}

#[test]
fn defaults_hold_within_their_braces() {
    let text = "digraph { graph [kind=one]; a [peripheries=2]; b [peripheries=1]
        subgraph inner { node [shape=DoubleOctagon, label=x]; c; { d [shape=box] } } e }";
    let graph = Graph::parse(text).unwrap();
    let nodes: Vec<_> = graph.nodes.iter().map(|n| (n.accepting, n.label, n.subgraph)).collect();
    let (plain, x, inner) = ((false, None, None), Some("x"), Some("inner"));
    assert_eq!(nodes, [(true, None, None), plain, (true, x, inner), (false, x, inner), plain]);
    assert_eq!(graph.kind, Some("one"));
    assert_eq!(Graph::parse("digraph { kind = two };").unwrap().kind, Some("two"));
}

#[test]
fn subgraphs_nest_up_to_the_limit() {
    let nest = |depth| format!("digraph {{ {}a{} }}", "{".repeat(depth), "}".repeat(depth));
    assert_eq!(Graph::parse(&nest(64)).unwrap().nodes.len(), 1);
    assert_refused(Graph::parse(&nest(65)), "limit of 64");
}

#[test]
fn a_syntax_error_shows_what_was_found() {
    for (text, cause) in [
        ("digraph { a -> b, c }", "expected one target for each edge, but found `,`"),
        ("digraph { a -> -> b }", "but found `->`"),
        ("digraph { a [b c] }", "expected `=`, but found `c`"),
        ("digraph { a - b }", "but found `-`"),
        ("digraph {} a", "expected the end of the file"),
        ("digraph { <a<b> }", "this `<` is never closed"),
    ] {
        assert_refused(Graph::parse(text), cause);
    }
}

#[test]
fn labels_are_escaped_as_graphviz_reads_them() {
    assert_eq!(quote("a\"\\\n\r|"), r#""a\"\\\n\r|""#);
    assert_eq!(unescape("a\\\nb\\d\\"), r"ab\d\");
}

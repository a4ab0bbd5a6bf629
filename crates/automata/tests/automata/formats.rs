use autex_automata::formats::dot::Graph;
use autex_automata::formats::json::{Format, format_of};
use autex_automata::formats::{FormatError, MAX_TEXT_BYTES, decode, read_text, read_words};
use autex_automata::{Alphabet, Dfa, Moore, NamedMoore};
use proptest::prelude::*;

use crate::{assert_refused, seeded};

fn dfa(text: &str) -> Result<(Alphabet, Dfa), FormatError> {
    Dfa::from_dot(&Graph::parse(text)?)
}

fn moore(text: &str) -> Result<(Alphabet, NamedMoore), FormatError> {
    NamedMoore::from_dot(&Graph::parse(text)?)
}

const AWKWARD: &str = r#"["\\|{}<>/,; \n\r\té#ab-]"#;

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_symbols_and_classes_survive_both_formats(
        symbols in prop::collection::btree_set(prop::string::string_regex(&format!("{AWKWARD}{{1,4}}")).unwrap(), 2..5),
        classes in prop::collection::btree_set(prop::string::string_regex(&format!("{AWKWARD}{{0,4}}")).unwrap(), 3),
        seed: u64,
    ) {
        let alphabet = Alphabet::new(symbols).unwrap();
        let acceptor = Dfa::random(5, alphabet.len(), seed).unwrap();
        let expected = Ok((alphabet.clone(), acceptor.clone()));
        prop_assert_eq!(&dfa(&acceptor.to_dot(&alphabet)), &expected);
        prop_assert_eq!(&Dfa::from_json(&acceptor.to_json(&alphabet).unwrap()), &expected);

        let counter = Moore::explore(alphabet.len(), 0, |sum, a| (sum + a.0) % 3, |&sum| sum);
        let counter = NamedMoore::new(counter, classes.into_iter().collect()).unwrap();
        let expected = Ok((alphabet.clone(), counter.clone()));
        prop_assert_eq!(&moore(&counter.to_dot(&alphabet)), &expected);
        prop_assert_eq!(&NamedMoore::from_json(&counter.to_json(&alphabet).unwrap()), &expected);
    }

    #[test]
    fn no_text_makes_a_reader_panic(body in r#"(a|b|->|\[|\]|label|=|"|\\|\||<|>|/\*|\{|\}|;|,|é|-|1| |\n|__start0){0,30}"#) {
        let text = format!("digraph {{ __start0 -> a {body} }}");
        let _ = (dfa(&text), moore(&text), read_words(&format!("2 2\n{body}"), &"ab".parse().unwrap()));
    }
}

#[test]
fn a_class_may_look_like_flexfringes_counts() {
    let alphabet: Alphabet = "ab".parse().unwrap();
    let parity = Moore::explore(2, 0, |sum, a| (sum + a.0) % 2, |&sum| sum);
    let machine = NamedMoore::new(parity, vec!["#1 fin: 2".into(), "odd".into()]).unwrap();
    assert_eq!(moore(&machine.to_dot(&alphabet)), Ok((alphabet, machine)));
}

#[test]
fn dialects_of_dot_give_the_same_dfa() {
    let a_then_bs = Dfa::explore(
        2,
        0,
        |&state, symbol| if state == symbol.0 { 1 } else { 2 },
        |&state| state == 1,
    );
    for text in [
        // AALpy, with numbers for names and nothing quoted.
        "digraph g {\n0 [label=0];\n1 [label=1, shape=doublecircle];\n0 -> 1  [label=a];\n\
         1 -> 1  [label=b];\n__start0 [label=\"\", shape=none];\n__start0 -> 0  [label=\"\"];\n}",
        // AutomataLib, starting in its second state.
        "digraph g {\n\ts0 [shape=\"doublecircle\" label=\"0\"];\n\ts1 [shape=\"circle\" label=\"1\"];\n\
         \ts1 -> s0 [label=\"a\"];\n\ts0 -> s0 [label=\"b\"];\n\n\
         __start0 [label=\"\" shape=\"none\" width=\"0\" height=\"0\"];\n__start0 -> s1;\n}",
        // By hand, with defaults, comments and a subgraph.
        "/* a b* */ strict DiGraph { rankdir=LR // sideways\n { node [shape=doublecircle] \"the end\" }\n\
         in [shape=point]; in -> p:w; p -> \"the end\" [label=a][color=\"#f00\"]\n\
         edge [label=b]; \"the end\" -> \"the end\" }",
    ] {
        let (alphabet, read) = dfa(text).unwrap();
        assert_eq!(alphabet.names(), ["a", "b"]);
        assert_eq!(read.difference(&a_then_bs), Ok(None), "{text}");
    }
}

#[test]
fn dialects_of_dot_give_the_same_moore_machine() {
    for [p, q] in [["p|10", "q|9"], ["{ p | 10 }", "{ q | 9 }"], ["p / 10", "q / 9"]] {
        let text = format!(
            "digraph {{ p [label=\"{p}\"]; q [label=\"{q}\"]; __start0 -> p; p -> q [label=a] }}"
        );
        assert!(NamedMoore::is_in(&Graph::parse(&text).unwrap()));
        let (alphabet, machine) = moore(&text).unwrap();
        assert_eq!(machine.classes(), ["9", "10", ""]);
        let outputs = ["", "a", "aa"].map(|word| machine.run(&alphabet.parse(word).unwrap()));
        assert_eq!(outputs, ["10", "9", ""]);
    }
}

#[test]
fn labels_that_repeat_are_outputs() {
    let labelled = |[p, q, r]: [&str; 3]| {
        format!(
            "digraph {{ p [label=\"{p}\"]; q [label=\"{q}\"]; r [label=\"{r}\"];
             __start0 -> p; edge [label=a]; p -> q -> r -> p }}"
        )
    };
    for (labels, is_moore) in
        [(["x", "y", "x"], true), (["0", "1", "2"], false), (["\\N"; 3], false)]
    {
        assert_eq!(NamedMoore::is_in(&Graph::parse(&labelled(labels)).unwrap()), is_moore);
    }
    let (alphabet, machine) = moore(&labelled(["x", "y", "x"])).unwrap();
    assert_eq!(
        ["", "a", "aa"].map(|word| machine.run(&alphabet.parse(word).unwrap())),
        ["x", "y", "x"]
    );
}

#[test]
fn dot_that_is_no_dfa_is_refused() {
    let deep = format!("{}{}", "{".repeat(100), "}".repeat(100));
    for (body, cause) in [
        ("a -> b [label=x]", "no start state"),
        ("__start0 -> a; __start1 -> b", "just one start state"),
        ("__start0 -> a; a -> b", "a -> b reads no symbol"),
        ("a -> b; b -> a [label=x]", "a -> b reads no symbol"),
        ("__start0 -> a\na -> a [label=x]\na -> b [label=x]", "line 3: a has a second edge"),
        ("__start0 -> a; a -> b [label=\"x, y\"]; b -> a [label=x]", "lists several symbols"),
        ("__start0 -> a; a -> b [label=\"x/1\"]; b -> a [label=\"x/0\"]", "Mealy"),
        ("__start0 -> a; a -> b [label=\"x / push(1)\"]; b -> a [label=y]", "a stack action"),
        ("__start0 -> a; a -> {b c} [label=x]", "expected the name of one node"),
        ("a [label=\"x]", "quote is never closed"),
        ("a [label=(]", "put it in quotes"),
        ("subgraph {", "found the end of the file"),
        (&deep, "limit of 64"),
    ] {
        assert_refused(dfa(&format!("digraph {{ {body} }}")), cause);
    }
    assert_refused(dfa("graph { a -- b }"), "expected `digraph`");
}

#[test]
fn our_dfa_that_accepts_nothing_is_no_mealy_machine_whatever_its_symbols() {
    for symbol in ["GET /", "a/b", "a,b/c"] {
        let alphabet = Alphabet::new([symbol]).unwrap();
        let text = Dfa::constant(1, false).to_dot(&alphabet);
        let read = autex_automata::Automaton::parse(&text).unwrap();
        assert_eq!((read.noun(), read.alphabet()), ("DFA", &alphabet));
    }
}

#[test]
fn json_that_is_no_dfa_is_refused() {
    let good = r#"{"format": "autex-dfa", "version": 1, "alphabet": ["a"], "start": 1,
        "accepting": [0], "transitions": [[1], [0]]}"#;
    let (alphabet, odd) = Dfa::from_json(good).unwrap();
    assert!(odd.accepts(&alphabet.parse("aaa").unwrap()) && !odd.accepts(&[]));
    for (from, to, cause) in [
        ("\"version\": 1", "\"version\": 2", "upgrade autex"),
        ("autex-dfa", "autex-moore", "not \"autex-dfa\""),
        ("\"start\": 1", "\"start\": 2", "\"start\" names state 2"),
        ("[0], \"t", "[7], \"t", "\"accepting\" names state 7"),
        ("[[1]", "[[1, 1]", "2 targets for state 0"),
        ("[[1]", "[[5]", "leads to state 5"),
        ("]]}", "]", "line 2"),
    ] {
        assert_refused(Dfa::from_json(&good.replace(from, to)), cause);
    }
}

#[test]
fn text_is_decoded_as_editors_save_it() {
    let utf16: Vec<u8> = "\u{feff}é\r\nb\r".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(decode(&utf16).unwrap(), "é\nb\n");
    assert_eq!(decode("\u{feff}é\nb\n".as_bytes()).unwrap(), "é\nb\n");
    assert_refused(decode(b"a\n\xe9\n"), "line 2: this is not UTF-8");
}

#[test]
fn text_is_read_up_to_the_limit() {
    assert_eq!(read_text(&b"a\r\nb"[..]).unwrap(), "a\nb");
    assert_refused(read_text(std::io::repeat(0)), "over the limit of 256 MiB");
    assert_refused(decode(&vec![0; MAX_TEXT_BYTES]), "line 1: this is not UTF-8");
}

#[test]
fn json_has_a_line_for_each_row() {
    let body = serde_json::json!({"a": [[1, 2], 3], "b": [{"c": {}}], "d": [4, 5]});
    let text = Format { name: "rows", version: 2 }.write(&body).unwrap();
    let expected = r#"{
  "format": "rows",
  "version": 2,
  "a": [
    [1,2],
    3
  ],
  "b": [
    {
      "c": {}
    }
  ],
  "d": [4,5]
}
"#;
    assert_eq!(text, expected);
    assert_eq!([&text, "{}"].map(|text| format_of(text).unwrap()), [Some("rows".into()), None]);
}

#[test]
fn a_sparse_file_is_refused_if_its_table_would_be_vast() {
    let edges: String = (0..8193).map(|at| format!("{at} -> {at} [label={at}] ")).collect();
    assert_refused(
        dfa(&format!("digraph {{ __start0 -> 0 {edges} }}")),
        "limit of 67108864 in all",
    );
}

#[test]
fn a_slash_alone_makes_no_mealy_machine() {
    for body in [
        r#"a -> b [label="x/1"]; b [shape=doublecircle]"#,
        r#"a -> b [label="x/1"]; b -> a [label=y]; a [shape=doublecircle]"#,
    ] {
        assert!(dfa(&format!("digraph {{ __start0 -> a; {body} }}")).is_ok(), "{body}");
    }
    let named =
        r#"digraph { __start0 -> a; a -> b [label="x/1"]; a [label="a|<0>"]; b [label="b|1"] }"#;
    let (alphabet, machine) = moore(named).unwrap();
    assert!(machine.to_dot(&alphabet).contains(r#"s0|\<0\>"#));
}

#[test]
fn word_files_are_told_apart() {
    let twelve = "0,1,2,3,4,5,6,7,8,9,10,11";
    for (alphabet, text, words) in [
        ("01", "01\t1\n\n\t0\n 1 0 \n", &["01", "", "", "10"][..]),
        ("01", "1\t0\n0\t1", &["1", "0"]),
        ("a ", " a \n", &[" a "]),
        ("01", "2 2\n1 2 0 1\n\n-1 0\n", &["01", ""]),
        ("ab", "2 2\n1 2 0 1\n0 1 1\n", &["ab", "b"]),
        ("ab", "1 2\n1 2 b a\n", &["ba"]),
        ("01", "900 4\n4 2 0 1 3\n2 2 3\n", &["01", ""]),
        ("0123", "1 4\n4 2 0 1 3\n", &["2013"]),
        (twelve, "2 11\n1 3\n2 4 10\n", &["3", "4 10"]),
        (twelve, "9 11\n1 3\n1 4\n1 5\n1 6\n", &["3", "4", "5", "6"]),
        ("01", "0 2\n", &[]),
        ("01", "2 2:0\n1 3 0 1 1\n0 2 1 0\n", &["011", "10"]),
        ("ab", "1:ds 2:s/bytes\n1 2:7 0:1.5/x 1:2\n", &["ab"]),
        (twelve, "0 11\n", &["0 11"]),
        (twelve, "2 11\n1 3\n", &["2 11", "1 3"]),
        (twelve, "2 11\n7 3\n5\n", &["2 11", "7 3", "5"]),
    ] {
        let alphabet: Alphabet = alphabet.parse().unwrap();
        let read = read_words(text, &alphabet).unwrap();
        assert_eq!(read.iter().map(|word| alphabet.format(word)).collect::<Vec<_>>(), words);
    }
}

#[test]
fn faults_in_word_files_name_their_line() {
    for (text, cause) in [
        ("01\n0x\n", "line 2: unknown symbol \"x\" at position 2"),
        ("word\tlabel\n01\t1\n", "a title or a header, remove it"),
        ("01,1\n", "a tab before a label"),
        ("3 2\n1 1 0\n1 3 0 1\n0 0\n", "line 3: after a header"),
        ("1 2\n0 1 7\n", "line 2: unknown symbol \"7\""),
        ("1 2\n1 0\n", "fit both"),
        ("1 1\n2 0 x\n5\n", "line 2: unknown symbol \"2\" at position 1"),
        ("1 1\n3 1\n", "line 2: after a header"),
        ("3 2\n1 0\n7\n", "line 3: after a header"),
        ("2 2\n1 1 0\n1 1\n", "line 2: after a header"),
        ("01;1\n", "a tab before a label"),
    ] {
        assert_refused(read_words(text, &"01".parse().unwrap()), cause);
    }
    for text in ["abc\n", "01\nword\n"] {
        let error = read_words(text, &"01".parse().unwrap()).unwrap_err().to_string();
        assert!(error.ends_with("the alphabet is 0 1"), "{error}");
    }
}

#[test]
fn a_machine_is_saved_in_one_call() {
    use autex_automata::{Automaton, Machine, Moore, NamedMoore};

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("machine.json");
    let alphabet = "ab".parse().unwrap();
    let length = Moore::<u32>::explore(2, 0, |length, _| (length + 1) % 3, |&length| length);
    length.save(&alphabet, &path).unwrap();
    let expected = Machine::Moore(NamedMoore::numbered(length.clone()));
    assert_eq!(Automaton::load(&path).unwrap().machine(), &expected);

    let error = length.save(&"abc".parse().unwrap(), &path).unwrap_err().to_string();
    assert!(error.contains("machine.json") && error.contains("reads 2 symbols"), "{error}");
}

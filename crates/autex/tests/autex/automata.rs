//! Automata in files, through `inspect`, `run` and `compare`; and regular expressions.

use autex::{Automaton, FileFormat, Output};
use autex_automata::{Alphabet, Symbol};
use serde_json::json;

use crate::command::{Folder, fixture};

#[test]
fn each_stored_format_opens() {
    let verdicts = "ab\t0\n\t1\naab\t1\n";
    let classes = "ab\todd\n\teven\naab\teven\n";
    let (weights, balanced) = ("ab\t0.25\n\t1.0\naab\t0.125\n", "ab\t1\n\t1\naab\t0\n");
    let probabilities = "ab\t1.562500e-2\n\t2.500000e-1\naab\t1.953125e-2\n";
    for (automaton, words, expected) in [
        ("dfa.dot", "words.txt", verdicts),
        ("dfa.json", "words.abbadingo", verdicts),
        ("dfa.att", "words.txt", verdicts),
        ("aalpy-dfa.dot", "words.taysir", verdicts),
        ("moore.dot", "words.txt", classes),
        ("moore.json", "words.txt", classes),
        ("aalpy-moore.dot", "words.txt", classes),
        ("wfa.json", "words.txt", weights),
        ("wfa.dot", "words.txt", weights),
        ("pdfa.json", "words.txt", probabilities),
        ("pdfa.dot", "words.txt", probabilities),
        ("spa.json", "words.txt", balanced),
        ("spa.dot", "words.txt", balanced),
    ] {
        let [automaton, words] = [automaton, words].map(|name| fixture(&format!("formats/{name}")));
        assert_eq!(Folder::new().autex(&["run", &automaton, &words]).text(0), expected);
    }
}

#[test]
fn automata_are_written_as_the_fixtures_are() {
    for kind in ["dfa", "moore"] {
        let automaton = Automaton::load(fixture(&format!("formats/aalpy-{kind}.dot"))).unwrap();
        for (format, extension) in [(FileFormat::Dot, "dot"), (FileFormat::Json, "json")] {
            let stored = std::fs::read_to_string(fixture(&format!("formats/{kind}.{extension}")));
            assert_eq!(automaton.to_text(format).unwrap(), stored.unwrap());
        }
    }
}

#[test]
fn inspect_gives_kind_states_and_alphabet() {
    let moore = fixture("formats/moore.json");
    let found = Folder::new().autex(&["inspect", &moore, "--json"]).json(0);
    assert_eq!([&found["kind"], &found["states"]], [&json!("moore"), &json!(2)]);
    assert_eq!(found["alphabet"], json!(["a", "b"]));
    assert!(Folder::new().autex(&["inspect", &moore]).text(0).contains("even, odd"));
}

#[test]
fn compare_matches_symbols_by_name() {
    let folder = Folder::new();
    let even = fixture("formats/dfa.json");
    let start = "digraph { __start0 -> e; e [shape=doublecircle]; e -> e [label=b];";
    let rest = "e -> o [label=a]; o -> e [label=a]; o -> o [label=b]";
    folder.write("reordered.dot", format!("{start} {rest} }}"));
    folder.write("idle.dot", format!("{start} {rest}; e -> dead [label=c] }}"));
    folder.write("wider.dot", format!("{start} {rest}; o -> e [label=c] }}"));

    assert_eq!(folder.autex(&["compare", &even, "reordered.dot"]).text(0), "equal\n");
    assert_eq!(folder.autex(&["compare", "idle.dot", &even]).text(0), "equal\n");
    let found = folder.autex(&["compare", &even, "wider.dot", "--json"]).json(1);
    assert_eq!(found["difference"], json!({ "word": "ac", "left": false, "right": true }));
    folder.write("even.regex", "b*(ab*ab*)*\r\n");
    assert_eq!(folder.autex(&["compare", &even, "even.regex"]).text(0), "equal\n");
    let weighted = fixture("formats/wfa.json");
    folder.autex(&["compare", &even, &weighted]).assert_refused("cannot compare");
}

#[test]
fn faults_name_the_file_and_the_place() {
    let folder = Folder::new();
    let even = fixture("formats/dfa.dot");
    folder.write("cut.dot", "digraph {\na -> b [label=");
    folder.write("new.json", r#"{"format": "autex-dfa", "version": 99}"#);
    folder.autex(&["inspect", "cut.dot"]).assert_refused("cut.dot: line 2: expected a value");
    folder.autex(&["inspect", "new.json"]).assert_refused("new.json: this is version 99");
    folder.autex(&["compare", &even, "absent.dot"]).assert_refused("absent.dot: ");
    let unknown = folder.autex_reading(&["run", &even], "ab\nabx\n");
    unknown.assert_refused("standard input: line 2: unknown symbol \"x\" at position 3");
}

#[test]
fn regular_expressions_match_whole_words() {
    type Rule = fn(&[&str]) -> bool;
    let cases: [(&str, &str, Rule); 10] = [
        ("ab", "a|ab", |word| word == ["a"] || word == ["a", "b"]),
        ("ab", "^a*?$", |word| !word.contains(&"b")),
        ("aé", ".é", |word| matches!(word, [_, "é"])),
        ("up,down", "(up down)*", |word| word.chunks(2).all(|pair| pair == ["up", "down"])),
        (
            "up,down",
            "up( down)*",
            |word| matches!(word, ["up", rest @ ..] if !rest.contains(&"up")),
        ),
        ("up,down", "(up down )*", |word| word.chunks(2).all(|pair| pair == ["up", "down"])),
        ("up,down", "up .*", |word| matches!(word, ["up", _, ..])),
        ("up,down", r"\S+ \S+", |word| word.len() == 2),
        ("i1,i2", "(i[12])*i2", |word| word.last() == Some(&"i2")),
        ("1,11", "11", |word| word == ["11"]),
    ];
    for (alphabet, pattern, rule) in cases {
        let alphabet: Alphabet = alphabet.parse().unwrap();
        let automaton = Automaton::from_regex(pattern, &alphabet).unwrap();
        for bits in 1..128_u32 {
            let word: Vec<_> = (0..bits.ilog2()).map(|at| Symbol(bits >> at & 1)).collect();
            let names: Vec<_> = word.iter().map(|&symbol| alphabet.name(symbol)).collect();
            let expected = Ok(Output::Verdict(rule(&names)));
            assert_eq!(automaton.run(&word), expected, "{pattern} on {names:?}");
        }
    }
}

#[test]
fn bad_regular_expressions_are_refused() {
    let refusal = |pattern| Automaton::from_regex(pattern, &"ab".parse().unwrap()).unwrap_err();
    assert!(refusal("(a").to_string().contains("unclosed group"));
    assert!(refusal("[ab]*a[ab]{40}").to_string().contains("too large"));
}

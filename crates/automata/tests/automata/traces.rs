//! Files of traces.

use autex_automata::formats::{Labels, TraceOptions, Traces, read_words};

use crate::assert_refused;

fn parse(text: &str) -> Result<Traces, String> {
    Traces::parse(text, &TraceOptions::default()).map_err(|error| error.to_string())
}

/// Each trace as `symbols:labels`, between bars.
fn shown(traces: &Traces) -> String {
    let mut position = 0;
    let show = |(number, word): (usize, &[_])| {
        let labels = match traces.labels() {
            Labels::None => &[][..],
            Labels::Words(labels) => &labels[number..=number],
            Labels::Steps(labels) => &labels[position..position + word.len()],
        };
        position += word.len();
        let symbols = Vec::from_iter(word.iter().map(|&symbol| traces.alphabet().name(symbol)));
        let labels = Vec::from_iter(labels.iter().map(|&class| &*traces.classes()[class as usize]));
        format!("{}:{}", symbols.join(","), labels.join(","))
    };
    Vec::from_iter(traces.words().iter().enumerate().map(show)).join("|")
}

#[test]
fn each_format_is_told_by_its_shape() {
    for (text, expected) in [
        ("ab\n\nb\n\n\n", "a,b:|:|b:"),
        ("go stop\ngo\n", "go,stop:|go:"),
        ("ab\t1\n\n\t0\nb \t 1\t\n", "a,b:1|:0|b:1"),
        ("My words\nLabel;Word\n1;ab\n0;\"b\"\nLabel;Word\n", "a,b:1|b:0"),
        ("\"ab\"\t1\n\"b\"\t0\n", "a,b:1|b:0"),
        ("word,label,note\nab,1,new\n", "a,b:1"),
        ("seq,ok\nab,1\nb,0\n", "a,b:1|b:0"),
        ("ab\tdoor open\nabb\tshut\nbaa\tshut\n", "a,b:door open|a,b,b:shut|b,a,a:shut"),
        ("ab\tx y\nb\tx\n", "a,b:x,y|b:x"),
        ("f(1,2) g\t\ng f(1,2)\t\n", "f(1,2),g:|g,f(1,2):"),
        ("3 2\n1 2 0 1\n0 0\n-1 1 1\n", "0,1:1|:0"),
        ("2 2\n1 2 0 1\n1 1 1\n", "0,1:|1:"),
        ("2 2\n1 2 a/x b/y\n1 1 b/x\n", "a,b:x,y|b:x"),
        ("2 2\n3 0 1 1\n1 1\n", "0,1,1:|1:"),
        ("3 7\n7 3 3 7\n3\n", "3,7:|7,3,3,7:|3:"),
        ("case,event\n7,a\n2,b\n\n7,pay bill\n", "a,pay bill:|b:"),
        ("Export\nActivity;Case ID;Label\na;1;ok\nb;1;ok\na;2;bad\n", "a,b:ok|a:bad"),
        ("session\taction\toutput\n1\ta\tx\n1\tb\ty\n", "a,b:x,y"),
    ] {
        assert_eq!(parse(text).as_ref().map(shown).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn events_are_put_in_the_order_of_their_times() {
    let log = |[first, second]: [&str; 2]| {
        parse(&format!(
            "case:concept:name;concept:name;time:timestamp\n1;b;{second}\n1;a;{first}\n"
        ))
    };
    for times in [
        ["9", "10"],
        ["9,5", "10"],
        ["2024-01-31 09:00:00", "2024-01-31 10:00:00.5"],
        ["2024-10-27T02:30:00+02:00", "2024-10-27T02:10:00+01:00"],
        ["31.01.2024 23:00", "1.2.2024 8:00"],
        ["1/31/2024 11:00 AM", "1/31/2024 1:00 PM"],
        ["2024/01/09", "2024/01/10"],
        ["9:59", "10:00"],
    ] {
        assert_eq!(log(times).as_ref().map(shown).as_deref(), Ok("a,b:"), "{times:?}");
    }
    assert_refused(log(["soon", "10"]), "line 3: \"soon\" is no time");
    let three = "case,event,date\n1,a,03/03/2024\n1,b,01/02/2024\n1,c,02/01/2024\n";
    assert_refused(parse(three), "its day or its month");
}

#[test]
fn a_log_with_other_headings_needs_them_named() {
    let text = "order,step,who\n1,a,x\n1,b,y\n";
    assert_refused(parse(text), "`case_column` and `event_column`");
    let mut options = TraceOptions::default();
    options.case_column = Some("Order".into());
    assert_refused(Traces::parse(text, &options), "no header has the columns");
    options.event_column = Some("who".into());
    assert_eq!(shown(&Traces::parse(text, &options).unwrap()), "x,y:");
}

#[test]
fn what_could_be_misread_is_refused() {
    let words = "ab\nba\naab\nbb\na\nb\nbab\nabb\naaa\n";
    for (text, cause) in [
        ("\n\n", "no word"),
        ("a,b,c\nb,c,a\n", "put spaces between symbols"),
        ("a\tb\tc\n", "put spaces between symbols"),
        ("ab\t1\nba\n", "line 2: expected two columns"),
        ("order,step\n1,a\n1,b\n", "remove a header"),
        (&format!("Sessions of May\n{words}"), "line 1: most of its symbols are in no other word"),
        (&format!("{words}a b\n"), "line 10: it has a space"),
        ("3 2\n1 1 0\n0 1 1\n1 2 1\n", "line 4: after a header of two counts"),
        ("case,event,activity\n1,e1,a\n", "choose with `event_column`"),
        ("case,event\n1,a\n\n,b\n", "line 4: the column \"case\" is empty"),
        ("case,event\n1,pay\n2,PAY\n", "line 3: the event \"PAY\" differs only in its spelling"),
        ("case,event\n1,pay\n2,pay.\n", "from \"pay\" in line 2"),
        ("case,event\n1,caf\u{e9}\n2,cafe\u{301}\n", "differs only in its spelling"),
        ("case,event\n1,pay, late\n", "line 2: it has more cells"),
        ("case,event,label\n1,a,1\n1,b,0\n", "line 3: its case has another label in line 2"),
    ] {
        assert_refused(parse(text), cause);
    }
}

#[test]
fn a_log_is_a_file_of_words_too() {
    let alphabet = "ba".parse().unwrap();
    let log = read_words("case,event\n1,a\n2,b\n1,b\n", &alphabet);
    assert_eq!(log, read_words("ab\nb\n", &alphabet));
    assert_refused(
        read_words("case,event\n1,c\n", &alphabet),
        "in case \"1\", unknown symbol \"c\"",
    );
}

//! `-o x.html`, as far as it can be checked without a browser. `just test-report` has one.

use serde_json::{Value, json};

use crate::command::{Folder, fixture, network};

/// What the page's scripts read. A browser ends that element at the first `</script>` too.
fn data(html: &str) -> Value {
    let (_, rest) = html.split_once("id=\"data\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn an_extraction_has_its_hypotheses_and_a_hidden_state_for_each_prefix() {
    let folder = Folder::new();
    let alphabet = "--alphabet=</script>,\"\\";
    folder.autex(&["extract", &network("tomita4-gru"), alphabet, "-oa.html", "--time=600"]).text(0);
    let data = data(&folder.read("a.html"));
    assert_eq!(data["alphabet"], json!(["</script>", "\"\\"]));
    assert_eq!((&data["automaton"]["states"], &data["name"]), (&json!(4), &json!("tomita4-gru")));
    assert!(data["hypotheses"][0]["svg"].is_string());
    let trails = data["hidden"]["trails"].as_array().unwrap();
    let length = |trail: &Value, key: &str| trail[key].as_array().unwrap().len();
    assert!(trails.len() > 100);
    assert!(trails.iter().all(|trail| length(trail, "points") == length(trail, "symbols") + 1));
}

#[test]
fn an_audit_saves_the_violations_that_it_prints() {
    let (folder, tomita) = (Folder::new(), network("tomita4-gru"));
    let audit = ["audit", &tomita, "--regex=1*", "--time=600"];
    let printed = folder.autex(&[&audit[..], &["-oa.html", "-oa.json", "--json"]].concat()).json(1);
    assert_eq!(serde_json::from_str::<Value>(&folder.read("a.json")).unwrap(), printed);
    let first = &data(&folder.read("a.html"))["result"]["groups"][0]["findings"][0];
    assert_eq!((&first["word"]["symbols"], &first["network"]), (&json!(["0"]), &json!(true)));
    assert_eq!(first["prefixes"], json!([true]));
    assert_eq!(data(&folder.read("a.html"))["specification"], "1*");
    folder.autex(&[&audit[..], &["-oa.dot"]].concat()).assert_refused(".html, .json or .tsv");
}

#[test]
fn rules_come_with_the_histograms_of_their_columns() {
    let (folder, iris) = (Folder::new(), fixture("tables/iris.csv"));
    folder.autex(&["rules", &iris, "--target=class", "-oa.html", "--time=600"]).text(0);
    let counts =
        data(&folder.read("a.html"))["result"]["features"][0]["histogram"]["counts"].take();
    assert_eq!(counts.as_array().unwrap().iter().filter_map(Value::as_u64).sum::<u64>(), 150);
}

#[test]
fn inspect_draws_a_saved_automaton_but_no_network() {
    let folder = Folder::new();
    folder.autex(&["inspect", &fixture("formats/moore.dot"), "-oa.svg", "-oa.html"]).text(0);
    assert!(folder.read("a.svg").contains(">odd<"));
    assert_eq!(data(&folder.read("a.html"))["automaton"]["kind"], "moore");
    folder.autex(&["inspect", &network("tomita1-gru"), "-oa.svg"]).assert_refused("autex extract");
}

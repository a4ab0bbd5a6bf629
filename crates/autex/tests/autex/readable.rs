//! What a person reads of a result: scorecards, classes of symbols and baselines.

use crate::command::{Folder, fixture, network};

#[test]
fn three_thousand_tokens_are_printed_as_four_classes_and_stored_whole() {
    let folder = Folder::new();
    let reviews = network("reviews-lstm");
    let words = fixture("networks/reviews-lstm.test.tsv");
    let extract = ["extract", &reviews, "--words", &words, "--time", "600"];
    let text = folder.autex(&[&extract[..], &["-oa.json", "-oa.svg"]].concat()).text(0);
    for shown in [&text, &folder.read("a.svg")] {
        assert!(shown.contains("not/never/hardly") && shown.contains("[pos0-pos149]"), "{shown}");
    }
    assert!(text.contains("A constant scores 5") && !text.contains(" more"), "{text}");

    // The file has the true labels, which the network follows.
    let run = folder.autex(&["run", "a.json", &words]).text(0);
    assert_eq!(run, std::fs::read_to_string(&words).unwrap());
    let json = folder.autex(&[&extract[..], &["--json"]].concat()).json(0);
    let classes = json["symbol_classes"].as_array().unwrap().iter();
    assert!(classes.map(|class| class.as_array().unwrap().len()).eq([150, 150, 3, 2696]));
}

#[test]
fn a_scorecard_is_saved_and_run_and_has_no_dot() {
    let folder = Folder::new();
    let majority = network("majority-lstm");
    let extract = ["extract", &majority, "--as", "scorecard", "--time", "600"];
    let json = folder.autex(&[&extract[..], &["-oa.json", "-oa.html", "--json"]].concat()).json(0);
    assert!(json["kind"] == "scorecard" && json["terms"].as_u64() <= Some(3), "{json}");
    assert!(
        json["fidelity"].as_f64() > Some(0.99) && json["constant_fidelity"].as_f64() < Some(0.7)
    );
    let run = folder.autex_reading(&["run", "a.json"], "acabc\nabcc\nbcb\n").text(0);
    assert_eq!(run, "acabc\t1\nabcc\t0\nbcb\t0\n");
    folder.autex(&[&extract[..], &["-oa.dot"]].concat()).assert_refused("save it as .json");
}

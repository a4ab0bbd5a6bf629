//! Audits of one mistake, within a pattern and near given words; and violations as a pattern.

use autex::model::Model;
use autex::{Audit, AuditOptions, Automaton, Mistake, Output, Verdict, audit, audit_near};
use regex_automata::meta::Regex;
use serde_json::json;

use crate::audit::{acceptor, model};
use crate::command::{Folder, network};

fn run(
    mut model: Model,
    regex: Option<&str>,
    within: Option<&str>,
    near: &[&str],
    only: Option<Mistake>,
) -> Audit {
    let alphabet = model.alphabet().clone();
    let automaton = |pattern| Automaton::from_regex(pattern, &alphabet).unwrap();
    let mut options = AuditOptions::default();
    (options.only, options.within, options.rounds) = (only, within.map(automaton), 1);
    options.near = near.iter().map(|word| alphabet.parse(word).unwrap()).collect();
    match regex.map(automaton) {
        Some(specification) => audit(&mut model, &specification, &options).unwrap(),
        None => audit_near(&mut model, &options).unwrap(),
    }
}

fn words(found: &Audit) -> Vec<String> {
    found.violations().map(|it| found.alphabet.format(&it.word)).collect()
}

#[test]
fn the_other_mistake_does_not_count() {
    let strict = || acceptor("ab", |word| word.starts_with("aa"));
    let found = run(strict(), Some("a.*"), None, &[], Some(Mistake::FalseAccept));
    assert_eq!(found.verdict, Verdict::NoneFound);
    let found = run(strict(), Some("a.*"), None, &[], Some(Mistake::FalseReject));
    assert_eq!(words(&found)[0], "a");
}

#[test]
fn a_pattern_that_random_words_never_match_is_searched_and_kept() {
    let sloppy = acceptor("abcdefgh", |word| !word.contains("gg"));
    let found = run(sloppy, Some(".*"), Some("abcdefabcdef.*fedcba"), &[], None);
    assert_eq!(words(&found)[0], "abcdefabcdefggfedcba");
}

#[test]
fn an_address_without_an_at_sign_gets_through() {
    let flags = ["--only", "false-accept", "--regex", ".*@.*", "--json", "--time", "600"];
    let found =
        Folder::new().autex(&[&["audit", &network("email-lstm")][..], &flags].concat()).json(1);
    for violation in found["violations"].as_array().unwrap() {
        assert!(violation["network"] == true && !violation["word"].as_str().unwrap().contains('@'));
    }
}

#[test]
fn a_rare_word_that_the_specification_gives_no_hint_of_is_found() {
    let flags = ["--only=false-accept", "--regex=ssh.*", "--json", "--time=600"];
    let found =
        Folder::new().autex(&[&["audit", &network("host-lstm")][..], &flags].concat()).json(1);
    assert!(found["violations"][0]["word"].as_str().unwrap().starts_with("ftp://"));
}

#[test]
fn edits_follow_the_score_and_keep_the_ending() {
    let few_x = || model("abcx.", |word| vec![1.5 - word.matches('x').count() as f32]);
    let found = run(
        few_x(),
        None,
        Some(r".*\.x"),
        &["axbxcxa.x", "ax.x", "abc"],
        Some(Mistake::FalseAccept),
    );
    let neighbours = Vec::from_iter(found.near.iter().map(|it| it.neighbour.clone().unwrap()));
    let costs = Vec::from_iter(neighbours.iter().map(|it| (it.edits.len(), it.is_fewest)));
    assert_eq!(costs, [(3, false), (1, true)]);
    for (nearest, neighbour) in found.near.iter().zip(neighbours) {
        let mut word = nearest.original.clone();
        for edit in neighbour.edits.iter().rev() {
            let gone = word.splice(edit.at..edit.at + edit.old.iter().len(), edit.new).next();
            assert_eq!(gone, edit.old);
        }
        assert!(word == neighbour.word && found.alphabet.format(&word).ends_with(".x"));
    }
    let hopeless = run(few_x(), None, None, &["xxxxxxx"], None);
    assert_eq!((hopeless.verdict, &hopeless.near[0].neighbour), (Verdict::NoneFound, &None));
}

#[test]
fn with_a_specification_an_edit_must_break_it() {
    let blind_to_c = acceptor("abc", |word| !word.contains('b'));
    let found = run(blind_to_c, Some("a*"), None, &["aaaa", "ac"], None);
    let edits =
        Vec::from_iter(found.near.iter().map(|it| it.neighbour.as_ref().unwrap().edits.len()));
    assert_eq!(edits, [1, 0]);
    assert!(words(&found).iter().all(|word| word.contains('c') && !word.contains('b')));
}

#[test]
fn the_command_shows_edits_and_refuses_what_it_cannot_ask() {
    let (folder, tomita) = (Folder::new(), network("tomita4-gru"));
    folder.write("words.txt", "1001\n");
    let text = folder.autex(&["audit", &tomita, "--near", "words.txt", "-o", "edits.html"]).text(1);
    assert!(text.contains("is wrongly rejected\n  from \"1001\": "), "{text}");
    assert!(folder.read("edits.html").contains(r#""kind":"edits""#));
    for report in [text, folder.read("edits.html")] {
        assert!(report.contains("Your words: 1 tried, 0 skipped, 0 never reached."), "{report}");
        assert!(report.contains("The reading rests on the file."), "{report}");
    }
    folder.autex(&["audit", &tomita]).assert_refused("--near");
    folder.autex(&["audit", &tomita, "--regex=1*", "--within=x+"]).assert_refused("no word");
    folder
        .autex(&["audit", &tomita, "--near=words.txt", "--only=false-accept"])
        .assert_refused("already");
}

#[test]
fn a_pattern_holds_the_words_that_fail_and_the_first_wrong_prefix_is_marked() {
    let fails = |word: &str| word.contains(&"+".repeat(9));
    let found = run(
        model("a+", move |word| vec![if fails(word) { -2.0 } else { 2.0 }]),
        Some(".*"),
        None,
        &[],
        None,
    );
    let pattern = found.kinds[0].pattern.as_ref().unwrap();
    assert_eq!((&*pattern.regex, pattern.failed), (r".*\+{9,}.*", pattern.sampled));
    let judge = Regex::new(&format!("^{}$", pattern.regex)).unwrap();
    for word in ["+++++++++", "a++++++++++a", "++++a+++++"] {
        assert_eq!(judge.is_match(word), fails(word));
    }

    // A black box is asked about no prefix outside the pattern, so the first wrong one has 3 symbols.
    let short = acceptor("ab", |word| word.len() < 4);
    let found = run(short, Some("bbbaa"), Some("bbb|bbbaa"), &[], None);
    let first = found.violations().last().unwrap();
    assert_eq!(
        (first.word.len(), first.leaves_at, &first.network),
        (5, Some(3), &Output::Verdict(false))
    );
}

#[test]
fn a_pattern_s_share_counts_each_word_once() {
    let found = run(acceptor("ab", |word| word.len() != 2), Some(".*"), None, &[], None);
    let pattern = found.kinds[0].pattern.as_ref().unwrap();
    assert_eq!((&*pattern.regex, pattern.failed, pattern.sampled), (".{2}", 4, 4));
}

#[test]
fn words_to_edit_are_counted_as_tried_skipped_or_never_reached() {
    let has_b = || acceptor("abc", |word| word.contains('b'));
    // The second is accepted already, and five edits leave the third too long for the pattern.
    let near = ["aa", "ab", "aaaaaaaaaaaa"];
    let found = run(has_b(), None, Some(".{1,3}"), &near, Some(Mistake::FalseAccept));
    assert_eq!(found.to_json()["near_counts"], json!({ "tried": 1, "skipped": 2, "unreached": 0 }));
    assert_eq!(found.near.len(), 1);

    // The run is interrupted as soon as the model meets an edit of the second word.
    let mut options = AuditOptions::default();
    let deadline = options.deadline.clone();
    let mut model = model("abc", move |word| {
        if word.len() == 41 {
            deadline.interrupt();
        }
        vec![1.0]
    });
    let near = ["a".into(), "c".repeat(40), "b".into()];
    options.near = near.iter().map(|word| model.alphabet().parse(word).unwrap()).collect();
    let found = audit_near(&mut model, &options).unwrap();
    assert_eq!(found.to_json()["near_counts"], json!({ "tried": 1, "skipped": 0, "unreached": 2 }));
    assert_eq!((found.verdict, found.near.len()), (Verdict::Undecided, 1));
}

//! Rules for MLPs on tables of the UCI Machine Learning Repository.

use super::{INFERENCE, RULES, SEEN, UNSEEN};
use crate::jobs::Job;
use crate::jobs::rules::Method;
use crate::networks::{DataFile, Perceptron};
use crate::tables::{
    Axis, Bar, Claim, Finding, Profile, Results, Row, Source, Style, Table, by_row, columns,
    counted, under,
};

const PBRE: Source = Source::Method(0);
const FAIR: Source = Source::Method(1);
const SPLITS: u64 = 10;

pub(in crate::tables) fn table(profile: Profile, data_files: &[DataFile]) -> Table {
    let row = |data: &DataFile, is_kept| {
        let epsilon = (data.name == "iris").then_some(1.0);
        let paper = |refines_on_unseen| Method::Paper { epsilon, refines_on_unseen };
        let trial = |seed| {
            let network = Perceptron { data: data.clone(), seed, is_kept };
            let job = |method| Job::Classes { network: network.clone(), method };
            [paper(true), paper(false), Method::Default].map(job).to_vec()
        };
        let splits = if is_kept { 1 } else { SPLITS };
        Row { labels: vec![data.name.clone()], trials: (0..splits).map(trial).collect() }
    };
    let names = ["iris", "wine", "breast-cancer"];
    let names = &names[..if profile == Profile::Smoke { 1 } else { names.len() }];
    let fixtures =
        names.iter().map(|name| row(&DataFile::fixture(name), profile != Profile::Paper));
    let accuracy = ("unseen_accuracy", "accuracy, unseen", Style::Percent);
    Table {
        paper: &super::SOURCE,
        name: "uci",
        number: "The first experiment",
        title: "tables of the UCI Machine Learning Repository",
        about: "An MLP with 16 hidden units is trained on four fifths of each class, and the other \
                rows are unseen. Similarity is against the network, accuracy against the truth, and \
                inference is the share of rows that get an answer. The authors refine their rules \
                on the unseen rows; the columns *refined on seen* use the seen ones. The distance \
                ε within which a row joins a rule is 1 for iris, and \
                else a tenth of each column's range. Our copy of the paper lacks this experiment, \
                so its settings come from the authors' program.",
        labels: &["data"],
        methods: &["PBRE", "refined on seen", "default"],
        columns: columns(&[
            (Source::Network, &[("network_accuracy", "accuracy, unseen", Style::Percent)]),
            (PBRE, &[RULES, SEEN, UNSEEN, accuracy, INFERENCE]),
            (FAIR, &[RULES, SEEN, UNSEEN, accuracy]),
            (Source::Method(2), &[RULES, SEEN, UNSEEN, accuracy]),
        ]),
        plots: |results| {
            vec![by_row(
                results,
                "unseen_similarity",
                "Refining on the scored rows flatters PBRE",
                Axis::Percent("% of unseen rows on which rules and network agree".into()),
            )]
        },
        rows: fixtures.chain(data_files.iter().map(|data| row(data, false))).collect(),
        published: vec![],
        claims: vec![Claim {
            says: "Our wording, as our copy lacks this experiment: a few rules stand in for the \
                   network on unseen rows.",
            our_bar: "at most 10 rules, and 90% similarity",
            check: few_rules_suffice,
        }],
    }
}

fn few_rules_suffice(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = results.all()?;
    under(
        &[("Refined on the scored rows, as published", PBRE), ("Refined on the seen rows", FAIR)],
        |by| {
            let most = trials.most(by, "rules");
            let similarity = trials.estimate(by, "unseen_similarity").percent();
            let tests = [counted(most, Bar::AtMost(10.0)), similarity.against(Bar::AtLeast(90.0))];
            trials.finding(
                tests,
                format!("There are at most {most} rules, and they have {similarity}%."),
            )
        },
    )
}

//! Rules for the DQNs of the three light services.

use super::{INFERENCE, RULES, SEEN, UNSEEN};
use crate::jobs::Job;
use crate::jobs::rules::Method;
use crate::networks::Controller;
use crate::smart_home::Service;
use crate::tables::{
    Axis, Bar, Claim, Finding, Profile, Results, Row, SECONDS, Source, Style, Table, Trial, by_row,
    columns, counted,
};

const PBRE: Source = Source::Method(0);
const DEFAULT: Source = Source::Method(1);
const NETWORKS: u64 = 5;
/// Each service with its ε in lux, and the rules and the similarity of the authors' network.
const SERVICES: [(Service, Option<f64>, &str); 3] = [
    (Service::V1, None, "4, 100%"),
    (Service::V2, Some(10.0), "4, 99.99%"),
    (Service::V3, Some(100.0), "19, 99.87%"),
];

pub(in crate::tables) fn table(profile: Profile) -> Table {
    let row = |&(service, epsilon, published): &(Service, _, &str)| {
        let methods = [Method::Paper { epsilon, refines_on_unseen: true }, Method::Default];
        let is_kept = profile != Profile::Paper;
        let trial = |seed| {
            let network = Controller { service, seed, is_kept };
            methods.map(|method| Job::Lights { network, method }).to_vec()
        };
        Row {
            labels: vec![format!("{service:?}").to_lowercase(), published.into()],
            trials: (0..if is_kept { 1 } else { NETWORKS }).map(trial).collect(),
        }
    };
    let accuracy = ("rule_satisfaction", "the wanted light", Style::Percent);
    let network = [
        ("satisfaction", "the wanted light", Style::Percent),
        ("best_reward", "the best reward", Style::Percent),
    ];
    Table {
        paper: &super::SOURCE,
        name: "lights",
        number: "Table 2, Figures 7 and 8",
        title: "the light services",
        about: "Each DQN has the authors' shape, and learns for 100 simulated days. Rules are made \
                from 100 other days, and tested on the 100 after those. *The wanted light* is the \
                share of all unseen steps on which the lamp and curtain give the light that the \
                inhabitant wants. 100% is possible even for v1, which does not see the sun, by \
                closing the curtain.",
        labels: &["service", "rules and similarity of the authors' DQN"],
        methods: &["PBRE", "default"],
        columns: columns(&[
            (Source::Network, &network),
            (PBRE, &[RULES, SEEN, UNSEEN, INFERENCE, accuracy, SECONDS]),
            (DEFAULT, &[RULES, SEEN, UNSEEN, accuracy, SECONDS]),
        ]),
        plots: |results| {
            vec![by_row(
                results,
                "rules",
                "The rules are few, and most for v3",
                Axis::Linear("rules".into()),
            )]
        },
        rows: SERVICES
            .iter()
            .take(if profile == Profile::Smoke { 1 } else { 3 })
            .map(row)
            .collect(),
        published: vec![],
        claims: vec![
            Claim {
                says: "The rules are few, and most for v3.",
                our_bar: "at most 30",
                check: rules_are_few,
            },
            Claim {
                says: "They are as accurate as the DQN, and sometimes more so.",
                our_bar: "on average, the wanted light on at most 0.5% fewer of the unseen steps",
                check: are_as_accurate,
            },
            Claim {
                says: "They agree with the DQN on all seen steps, and on almost all unseen ones.",
                our_bar: "99.5% of the unseen ones",
                check: agree,
            },
            Claim {
                says: "They answer all seen steps, and almost all unseen ones.",
                our_bar: "99.5% of the unseen ones",
                check: answer,
            },
        ],
    }
}

fn rules_are_few(results: &Results<'_>) -> Option<Vec<Finding>> {
    let rules = |name| Some(results.among(|trial| trial.names(name))?.estimate(PBRE, "rules"));
    let [v1, v2, v3] = [rules("v1")?, rules("v2")?, rules("v3")?];
    let others = v1.interval()[1].max(v2.interval()[1]).min(f64::MAX);
    let tests = [v3.against(Bar::Above(others)), v3.against(Bar::AtMost(30.0))];
    results.all()?.finding(tests, format!("There are {v1}, {v2} and {v3}."))
}

fn are_as_accurate(results: &Results<'_>) -> Option<Vec<Finding>> {
    let trials = results.among(|trial| !trial.number(PBRE, "rule_satisfaction").is_nan())?;
    let gain = |trial: &Trial<'_>| {
        trial.number(PBRE, "rule_satisfaction") - trial.number(PBRE, "satisfaction")
    };
    let lead = trials.mean_of(gain).percent();
    let better = trials.count(|trial| gain(trial) > 0.0);
    let text = format!(
        "They lead by {lead:.2} points, and are more accurate than {better} of {} DQNs.",
        trials.len()
    );
    trials.finding(
        [lead.against(Bar::AtLeast(-0.5)), counted(better as f64, Bar::AtLeast(1.0))],
        text,
    )
}

fn agree(results: &Results<'_>) -> Option<Vec<Finding>> {
    on_all_and_almost_all(results, "similarity")
}

fn answer(results: &Results<'_>) -> Option<Vec<Finding>> {
    on_all_and_almost_all(results, "inference")
}

fn on_all_and_almost_all(results: &Results<'_>, metric: &str) -> Option<Vec<Finding>> {
    let trials = results.all()?;
    let seen = 100.0 * trials.least(PBRE, &format!("seen_{metric}"));
    let unseen = trials.estimate(PBRE, &format!("unseen_{metric}")).percent();
    let text = format!(
        "The least on seen steps is {seen:.2}%, and the mean on unseen ones is {unseen:.2}%."
    );
    trials.finding([counted(seen, Bar::AtLeast(100.0)), unseen.against(Bar::AtLeast(99.5))], text)
}

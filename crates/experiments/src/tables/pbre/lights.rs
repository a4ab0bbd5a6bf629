//! Rules for the DQNs of the three light services.

use super::{INFERENCE, RULES, SEEN, UNSEEN};
use crate::jobs::Job;
use crate::jobs::rules::Method;
use crate::networks::Controller;
use crate::smart_home::Service;
use crate::tables::{Claim, Profile, Row, SECONDS, Source, Style, Table, columns};

const PAPER: Source = Source::Method(0);
const DEFAULT: Source = Source::Method(1);
/// Each service with its ε in lux, and the rules and the similarity of the authors' network.
const SERVICES: [(Service, Option<f64>, &str); 3] = [
    (Service::V1, None, "4, 100%"),
    (Service::V2, Some(10.0), "4, 99.99%"),
    (Service::V3, Some(100.0), "19, 99.87%"),
];

pub(in crate::tables) fn table(profile: Profile) -> Table {
    let row = |&(service, epsilon, published): &(Service, _, &str)| {
        let network = Controller { service, seed: 0, is_kept: profile != Profile::Paper };
        let methods = [Method::Paper { epsilon, refines_on_unseen: true }, Method::Default];
        Row {
            labels: vec![format!("{service:?}").to_lowercase(), published.into()],
            trials: vec![methods.map(|method| Job::Lights { network, method }).to_vec()],
        }
    };
    let network = [
        ("satisfaction", "the wanted light", Style::Percent),
        ("best_reward", "the best reward", Style::Percent),
    ];
    Table {
        paper: &super::SOURCE,
        name: "lights",
        title: "PBRE: the light services",
        about: "Each DQN has the authors' shape, and learns for 100 simulated days. Rules are made \
                from 100 other days, and tested on the 100 after those. Some setting gives the \
                wanted light at every step, even for v1, which does not see the sun; so that share \
                is of all unseen steps.",
        labels: &["service", "published rules, similarity"],
        methods: &["paper", "default"],
        columns: columns(&[
            (Source::Network, &network),
            (PAPER, &[RULES, SEEN, UNSEEN, INFERENCE, SECONDS]),
            (DEFAULT, &[RULES, SEEN, UNSEEN, SECONDS]),
        ]),
        charted: "rules",
        rows: SERVICES
            .iter()
            .take(if profile == Profile::Smoke { 1 } else { 3 })
            .map(row)
            .collect(),
        claims: vec![
            Claim {
                says: "The rules are few, and most for v3: 4, 4 and 19.",
                check: |results| {
                    let rules =
                        |name| Some(results.among(|it| it.names(name))?.mean(PAPER, "rules"));
                    let (v1, v2, v3) = (rules("v1")?, rules("v2")?, rules("v3")?);
                    results
                        .all()?
                        .finding(v1.max(v2) < v3 && v3 <= 30.0, format!("{v1}, {v2} and {v3}."))
                },
            },
            Claim {
                says: "They agree with the DQN on all seen steps, and on almost all unseen ones.",
                check: |results| {
                    let trials = results.all()?;
                    let [seen, unseen] = ["seen_similarity", "unseen_similarity"]
                        .map(|it| 100.0 * trials.least(PAPER, it));
                    trials.in_all(
                        |it| {
                            it.is(PAPER, "seen_similarity")
                                && it.number(PAPER, "unseen_similarity") >= 0.995
                        },
                        format!("The lowest are {seen:.2}% seen and {unseen:.2}% unseen."),
                    )
                },
            },
            Claim {
                says: "They answer all seen steps, and almost all unseen ones.",
                check: |results| {
                    let trials = results.all()?;
                    let unseen = 100.0 * trials.least(PAPER, "unseen_inference");
                    trials.in_all(
                        |it| {
                            it.is(PAPER, "seen_inference")
                                && it.number(PAPER, "unseen_inference") >= 0.995
                        },
                        format!("The lowest on unseen steps is {unseen:.2}%."),
                    )
                },
            },
        ],
    }
}

//! Okudono, Waga, Sekiyama and Hasuo, "Weighted automata extraction from recurrent neural networks
//! via regression on state spaces", as their slides report it.

pub(super) mod accuracy;
pub(super) mod inference;

use super::{Paper, Protocol, Row};
use crate::jobs::Job;
use crate::jobs::wfa::Method;
use crate::languages::Language;
use crate::networks::{Cell, Recipe, Recurrent};

const SOURCE: Paper = Paper {
    page: "okudono",
    authors: "Okudono and others",
    title: "Okudono, Waga, Sekiyama and Hasuo: weighted automata",
    left_out: &[["The conference paper's tables", "We have only the authors' slides."]],
};
const REPETITIONS: u64 = 5;

/// The 90 networks of slide 36, and one of weighted parentheses.
fn rows(protocol: Protocol, methods: &[Method]) -> Vec<Row> {
    let network = |language| Recurrent::trained(language, Recipe::new(Cell::Lstm, 2, 50));
    let mut trained = vec![vec![network(Language::WeightedParentheses)]];
    for states in [10, 20, 30] {
        for symbols in [10, 15, 20, 30, 40, 50] {
            let language = |seed| Language::RandomWfa { symbols, states, seed };
            trained.push((0..REPETITIONS).map(language).map(network).collect());
        }
    }
    let kept = [
        Recurrent::kept_with_target("wfa-10x10-lstm", "json"),
        Recurrent::kept("wparen-lstm", Language::WeightedParentheses),
    ];
    let jobs = |network: &Recurrent| {
        let budget = |method| match method {
            Method::Default => protocol.timed().budget(30.0),
            _ => protocol.budget(10_000.0),
        };
        let job = |&method| Job::Wfa { network: network.clone(), method, budget: budget(method) };
        methods.iter().map(job).collect()
    };
    protocol.networks(kept, trained).iter().map(|networks| Row::of(networks, jobs)).collect()
}

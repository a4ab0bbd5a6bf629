//! Weiss, Goldberg and Yahav, "Extracting automata from recurrent neural networks using queries and
//! counterexamples".

pub(super) mod anbn;
pub(super) mod dyck;
pub(super) mod email;
pub(super) mod imperfect;
pub(super) mod k_means;
pub(super) mod no_heuristics;
pub(super) mod parentheses;
pub(super) mod quantisation;
pub(super) mod random_dfas;
pub(super) mod tomita;

use super::{Paper, Protocol, Row, Shown, Source, Style, Trial, Trials};
use crate::jobs::Job;
use crate::jobs::dfa::Method;
use crate::languages::Language;
use crate::networks::{Cell, Recipe, Recurrent};

const SOURCE: Paper = Paper {
    page: "weiss",
    authors: "Weiss and others",
    title: "Weiss, Goldberg and Yahav: finite automata",
    left_out: &[
        [
            "The cells of Tables 1 to 8",
            "Our copy of the paper has the captions and the text, but not the tables. So only figures from the text stand beside ours.",
        ],
        [
            "The seconds in every table",
            "They are those of the authors' framework and machine. We count the same work instead.",
        ],
    ],
};

/// The time limit of Table 1, which is also that of `autex extract`.
const USUAL_SECONDS: f64 = 30.0;
/// The time limit for languages that are not regular, and for email addresses.
const LONG_SECONDS: f64 = 400.0;
const DEFAULT: (Method, f64) = (Method::Default, USUAL_SECONDS);
const REPETITIONS: u64 = 10;
/// Names for what the paper leaves open.
const IN_ORDER: &str = "Trying symbols first to last";
const REVERSED: &str = "Trying symbols last to first";

const NETWORK_ACCURACY: Shown = ("network_accuracy", "test accuracy", Style::Percent);
const COUNTEREXAMPLES: Shown = ("counterexamples", "counterexamples", Style::Mean);
const ON_TRAINING: Shown = ("accuracy_training", "on training words", Style::Percent);
const AT_100: Shown = ("accuracy_100", "at length 100", Style::Percent);
const AT_1000: Shown = ("accuracy_1000", "at length 1000", Style::Percent);
const DEPTH: Shown = ("depth", "right to depth", Style::Mean);
const LAST_DEPTH: Shown = ("last_depth", "right to depth", Style::Mean);
const ADVERSARIAL: Shown = ("adversarial", "adversarial", Style::Mean);

/// A row for each group of `networks`, with each of `methods` under the paper's limit for it.
fn rows(protocol: Protocol, networks: &[Vec<Recurrent>], methods: &[(Method, f64)]) -> Vec<Row> {
    let jobs = |network: &Recurrent| {
        let job = |&(method, seconds): &(Method, f64)| {
            let budget =
                if method.is_metered() { protocol } else { protocol.timed() }.budget(seconds);
            Job::Dfa { network: network.clone(), method, budget, stages: vec![budget] }
        };
        methods.iter().map(job).collect()
    };
    networks.iter().map(|networks| Row::of(networks, jobs)).collect()
}

/// For each kind and size of cell, two-layer networks of ten random DFAs.
fn on_random_dfas(
    protocol: Protocol,
    (symbols, states): (usize, usize),
    units: &[usize],
) -> Vec<Vec<Recurrent>> {
    let Protocol { batch, epochs, .. } = protocol;
    let mut groups = Vec::new();
    for cell in [Cell::Gru, Cell::Lstm] {
        for &units in units {
            let language = |seed| Language::RandomDfa { symbols, states, seed };
            let recipe = Recipe { batch, epochs, ..Recipe::new(cell, 2, units) };
            let network = |seed| Recurrent::trained(language(seed), recipe);
            groups.push((0..REPETITIONS).map(network).collect());
        }
    }
    groups
}

/// The 180 networks of §7.4.2, which Tables 1, 2, 3 and 6 share.
fn small_regular(protocol: Protocol) -> Vec<Vec<Recurrent>> {
    let kept =
        ["random-5x5-gru", "random-3x10-lstm"].map(|it| Recurrent::kept_with_target(it, "dot"));
    let sizes = [(3, 5), (5, 5), (3, 10)];
    protocol.networks(
        kept,
        sizes.into_iter().flat_map(|size| on_random_dfas(protocol, size, &[50, 100, 500])),
    )
}

/// For each kept network of `language`, so many `seeds` of the same shape to be trained.
fn kept_and_trained(
    protocol: Protocol,
    language: &Language,
    kept: &[(&str, Cell, usize)],
    seeds: u64,
) -> Vec<Vec<Recurrent>> {
    let twin = |&(_, cell, units): &(&str, Cell, usize)| {
        let recipe = |seed| Recipe { seed, ..Recipe::new(cell, 2, units) };
        (0..seeds).map(|seed| Recurrent::trained(language.clone(), recipe(seed))).collect()
    };
    let networks = kept.iter().map(|(name, ..)| Recurrent::kept(name, language.clone()));
    protocol.networks(networks, kept.iter().map(twin))
}

/// The figures of a DFA's accuracy against its network, on each sample of Table 1.
const ACCURACIES: [&str; 5] =
    ["accuracy_training", "accuracy_10", "accuracy_50", "accuracy_100", "accuracy_1000"];

/// A sentence on the first counterexamples of `method` on which the networks break their language.
fn adversarial_words(trials: &Trials<'_>, method: Source) -> String {
    let word = |trial: &Trial<'_>| {
        Some(format!("`{}`", trial.value(method, "first_adversarial")["word"].as_str()?))
    };
    trials
        .each(word)
        .map_or("It finds no adversarial word.".into(), |words| format!("It finds {words}."))
}

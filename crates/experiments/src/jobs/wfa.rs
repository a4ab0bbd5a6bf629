//! A WFA from a network, by the methods of Okudono and others or by autex's default.

use std::hint::black_box;
use std::ops::ControlFlow;

use anyhow::{Result, bail};
use autex::Machine;
use autex::model::Model;
use autex_automata::{BlackBox, ModelError, Symbol, Wfa, Words};
use autex_learners::{BalleMohri, Cache, Counterexample, Learner, Learning, Oracle, Stop, Teacher};
use autex_oracles::weighted::{BreadthFirst, PAPER_MARGIN, Regression};
use serde::Serialize;

use super::meter::{Meter, Metered, Prices};
use super::{Budget, CACHE_BYTES, Context, Figures, by_default, clock, figures, peer, stop_name};
use crate::networks::{Recurrent, Set};

/// Slide 37: a weight this close to the network's output is right.
const MARGIN: f64 = 0.05;
/// Slide 44: 1,000 words take 32 s.
const PRICES: Prices = Prices { word: 0.032, symbol: 0.0, step: 0.0 };
/// How many wrongly pruned words are listed.
const LISTED: usize = 8;
/// The longest of the test words that count as short.
const SHORT: usize = 4;
/// The share of the validation words that choose among hypotheses.
const CHOOSING_SHARE: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    /// Balle and Mohri's learner, and the search that regression prunes, with M = 5.
    Regression,
    /// The same learner, and a search that ends when 1,000 words in a row agree.
    BreadthFirst,
    /// What `autex extract` does.
    Default,
    /// [`Regression`](Self::Regression), with the network timed in PyTorch too.
    BesidePytorch,
}

impl Method {
    pub(super) fn name(self) -> &'static str {
        ["regression", "breadth-first", "default", "beside-pytorch"][self as usize]
    }
}

/// Words, and the network's output for each.
struct Sample {
    words: Words,
    outputs: Vec<f64>,
}

impl Sample {
    /// The words on which `guesses` are not within the margin.
    fn misses(&self, guesses: Vec<f64>) -> impl Iterator<Item = &[Symbol]> {
        let is_close = self.outputs.iter().zip(guesses).map(|(a, b)| (a - b).abs() < MARGIN);
        self.words.iter().zip(is_close).filter_map(|(word, is_close)| (!is_close).then_some(word))
    }

    fn accuracy(&self, guesses: Vec<f64>) -> f64 {
        1.0 - self.misses(guesses).count() as f64 / self.words.len() as f64
    }
}

pub(crate) fn run(
    network: &Recurrent,
    method: Method,
    budget: Budget,
    context: &Context<'_>,
) -> Result<Figures> {
    let definition = network.language.define(context.fixtures)?;
    let sample = |set, share: f64| -> Result<(Sample, f64)> {
        let words = network.words(&definition, set, share * budget.share())?;
        let mut uncached = context.model(&definition, None)?;
        let (outputs, seconds) = clock::timed(|| uncached.regressor()?.answer(&words));
        Ok((Sample { outputs: outputs?, words }, seconds))
    };
    let (test, network_seconds) = sample(Set::Test, 1.0)?;
    let mut model = context.model(&definition, None)?;
    let (wfa, mut figures) = if method == Method::Default {
        let (extraction, seconds) = by_default(&mut model, Words::new(), budget)?;
        let Machine::Wfa(wfa) = extraction.automaton.machine() else {
            bail!("the network is no regressor")
        };
        (wfa.clone(), figures!({ "seconds": seconds, "stop": stop_name(&extraction.stop)? }))
    } else {
        let (validation, _) = sample(Set::Validation, CHOOSING_SHARE)?;
        learn(&mut model, method, budget, [&validation, &test], context)?
    };

    let (weights, wfa_seconds) = clock::timed(|| black_box(wfa.weights(&test.words)));
    let is_short = |word: &&[Symbol]| word.len() <= SHORT;
    let short_misses = test.misses(weights.clone()).filter(is_short).count() as f64;
    let mean = test.outputs.iter().sum::<f64>() / test.outputs.len() as f64;
    let truth = test.words.iter().map(|word| definition.weight(word)).collect();
    figures.extend(figures!({
        "states": wfa.states(),
        "accuracy": test.accuracy(weights),
        "short_accuracy": 1.0 - short_misses / test.words.iter().filter(is_short).count() as f64,
        "constant_accuracy": test.accuracy(vec![mean; test.words.len()]),
        "network_accuracy": test.accuracy(truth),
        "network_milliseconds": 1e3 * network_seconds,
        "wfa_milliseconds": 1e3 * wfa_seconds,
        "speed_up": network_seconds / wfa_seconds,
    }));
    if method == Method::BesidePytorch {
        figures.extend(peer::ask(
            context,
            "inference",
            &context.network,
            definition.alphabet(),
            &test.words,
        )?);
        for way in ["single", "batched"] {
            let milliseconds = figures[&format!("{way}_milliseconds")].as_f64();
            figures.insert(
                format!("{way}_speed_up"),
                milliseconds.map(|theirs| theirs / (1e3 * wfa_seconds)).into(),
            );
        }
    }
    Ok(figures)
}

/// The last hypothesis. The slides do not say what a run gives whose time is up, so the best one on
/// the validation words is measured too.
fn learn(
    model: &mut Model,
    method: Method,
    budget: Budget,
    [validation, test]: [&Sample; 2],
    context: &Context<'_>,
) -> Result<(Wfa, Figures)> {
    let (alphabet, meter) = (model.alphabet().clone(), Meter::new(PRICES));
    meter.allow(budget.work());
    let mut regression =
        PaidRegression { oracle: Regression::new().margin(PAPER_MARGIN), meter: &meter };
    let oracle: &mut dyn Oracle<Wfa> = if method != Method::BreadthFirst {
        &mut regression
    } else {
        &mut BreadthFirst::new().margin(PAPER_MARGIN)
    };
    let (mut learner, mut regressor) = (BalleMohri::paper(alphabet.len()), model.regressor()?);
    let network = regressor.white_box().ok_or(ModelError::BlackBox)?;
    let mut metered = Metered { network, meter: &meter };
    let (mut network, mut longest) = (Cache::new(&mut metered).memory(CACHE_BYTES), 0);
    let (outcome, seconds) = context.within(budget, 0.0, |deadline| {
        let learning = Learning::<Wfa>::new()
            .deadline(deadline.clone())
            .score(|wfa| validation.accuracy(wfa.weights(&validation.words)))
            .observe(|round| {
                longest = longest.max(round.counterexample.map_or(0, |it| it.word.len()));
                ControlFlow::Continue(())
            });
        learning.run(&mut learner, oracle, &mut network)
    });

    let (last, pruned) = (learner.hypothesis(), &regression.oracle.last_search().pruned);
    let hidden_by = |word: &[Symbol]| pruned.iter().find(|&prefix| word.starts_with(prefix));
    let misses = test.misses(last.weights(&test.words));
    let hidden = Vec::from_iter(misses.filter_map(|word| Some([hidden_by(word)?, word])));
    let listed = hidden.iter().take(LISTED).map(|pair| pair.map(|word| alphabet.format(word)));
    let stop = stop_name(&outcome.stop)?;
    let figures = figures!({
        "seconds": seconds,
        "work": if outcome.stop == Stop::TimeLimit { budget.work() } else { meter.spent() },
        "stop": stop,
        "has_converged": stop == "converged",
        "longest_counterexample": longest,
        "best_accuracy": test.accuracy(outcome.hypothesis.weights(&test.words)),
        "wrong_below_pruned": hidden.len() as f64 / test.words.len() as f64,
        "wrongly_pruned": Vec::from_iter(listed),
    });
    Ok((last.clone(), figures))
}

/// The oracle, which pays for a known word too, since the network must give its state.
struct PaidRegression<'a> {
    oracle: Regression,
    meter: &'a Meter,
}

impl Oracle<Wfa> for PaidRegression<'_> {
    fn counterexamples(
        &mut self,
        hypothesis: &Wfa,
        teacher: &mut Teacher<'_, f64>,
    ) -> Result<Vec<Counterexample<f64>>, ModelError> {
        let (asked, spent) = (teacher.queries(), self.meter.spent());
        let found = self.oracle.counterexamples(hypothesis, teacher)?;
        let visits = (teacher.queries() - asked) as f64 * PRICES.word;
        self.meter.spend(visits - (self.meter.spent() - spent))?;
        Ok(found)
    }
}

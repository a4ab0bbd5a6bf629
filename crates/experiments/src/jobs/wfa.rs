//! A WFA from a network, by the methods of Okudono and others or by autex's default.

use std::hint::black_box;

use anyhow::{Result, bail};
use autex::Machine;
use autex::model::Model;
use autex_automata::{BlackBox, Wfa, Words};
use autex_learners::{BalleMohri, Learning, Oracle, Stop};
use autex_oracles::weighted::{BreadthFirst, Regression};
use serde::Serialize;

use super::{Budget, Context, Figures, by_default, clock, figures, stop_name};
use crate::networks::{Recurrent, Set};

/// Slide 37: a weight this close to the network's output is right.
const MARGIN: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    /// Balle and Mohri's learner, and the search that regression prunes, with M = 5.
    Regression,
    /// The same learner, and a search that ends when 1,000 words in a row agree.
    BreadthFirst,
    /// What `autex extract` does.
    Default,
}

impl Method {
    pub(super) fn name(self) -> &'static str {
        ["regression", "breadth-first", "default"][self as usize]
    }

    /// The WFA, why the extraction ended, and its seconds.
    fn extract(
        self,
        model: &mut Model,
        budget: Budget,
        context: &Context<'_>,
    ) -> Result<(Wfa, Stop, f64)> {
        let oracle: &mut dyn Oracle<Wfa> = match self {
            Self::Regression => &mut Regression::new(),
            Self::BreadthFirst => &mut BreadthFirst::new(),
            Self::Default => {
                let (extraction, seconds) = by_default(model, Words::new(), budget)?;
                let Machine::Wfa(wfa) = extraction.automaton.machine() else {
                    bail!("the network is no regressor")
                };
                return Ok((wfa.clone(), extraction.stop, seconds));
            }
        };
        let mut learner = BalleMohri::new(model.alphabet().len());
        let mut network = model.regressor()?;
        let (outcome, seconds) = context.within(budget, |deadline| {
            Learning::new().deadline(deadline.clone()).run(&mut learner, oracle, &mut network)
        });
        Ok((outcome.hypothesis, outcome.stop, seconds))
    }
}

pub(crate) fn run(
    network: &Recurrent,
    method: Method,
    budget: Budget,
    context: &Context<'_>,
) -> Result<Figures> {
    let definition = network.language.define(context.fixtures)?;
    let mut model = context.model(&definition, None)?;
    let (wfa, stop, seconds) = method.extract(&mut model, budget, context)?;

    let words = network.words(&definition, Set::Test, budget.share())?;
    let mut uncached = context.model(&definition, None)?;
    let (outputs, network_seconds) = clock::timed(|| uncached.regressor()?.answer(&words));
    let (weights, wfa_seconds) = clock::timed(|| black_box(wfa.weights(&words)));
    let outputs = outputs?;
    let accuracy = |guesses: &[f64]| {
        let close = outputs.iter().zip(guesses).filter(|&(a, b)| (a - b).abs() < MARGIN);
        close.count() as f64 / outputs.len() as f64
    };
    let mean = outputs.iter().sum::<f64>() / outputs.len() as f64;
    let truth: Vec<f64> = words.iter().map(|word| definition.weight(word)).collect();
    Ok(figures!({
        "seconds": seconds,
        "stop": stop_name(&stop)?,
        "states": wfa.states(),
        "accuracy": accuracy(&weights),
        "constant_accuracy": accuracy(&vec![mean; outputs.len()]),
        "network_accuracy": accuracy(&truth),
        "network_milliseconds": 1e3 * network_seconds,
        "wfa_milliseconds": 1e3 * wfa_seconds,
        "speed_up": network_seconds / wfa_seconds,
    }))
}

//! Rules from a network's decisions, by PBRE as published or by autex's default.

use std::fmt::{self, Display};

use anyhow::{Context as _, Result};
use autex::rules::{self, Dataset, Options, RuleSet, extract_and_test, paper};
use serde::Serialize;

use super::{Context, Figures, clock, figures};
use crate::networks::{Controller, Perceptron};
use crate::smart_home::{STEPS_PER_DAY, Setting, Situation};

/// The days that rules are made from, and the days after them that they are tested on.
const DAYS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    /// As published, with this ε. The authors refine on the unseen rows, which they also score.
    Paper { epsilon: Option<f64>, refines_on_unseen: bool },
    /// What `autex rules` does with a table of decisions.
    Default,
}

impl Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Paper { epsilon, refines_on_unseen } = self else {
            return out.write_str("default");
        };
        out.write_str(if *refines_on_unseen { "paper-on-unseen" } else { "paper-on-seen" })?;
        epsilon.map_or(Ok(()), |epsilon| write!(out, "-epsilon{epsilon}"))
    }
}

pub(crate) fn classes(
    network: &Perceptron,
    method: Method,
    context: &Context<'_>,
) -> Result<Figures> {
    let (seen, unseen) = network.split(context.fixtures)?;
    let mut model = context.row_model()?;
    let (decided, truth) = (unseen.decided_by(&mut model)?, unseen.truth()?);
    let rows = unseen.classes.len();
    let right = (0..rows).filter(|&row| decided.row(row) == truth.row(row)).count();
    let seen = Dataset::new(seen.columns.clone(), seen.decided_by(&mut model)?)?
        .with_truth(seen.truth()?)?;
    let unseen = Dataset::new(unseen.columns, decided)?.with_truth(truth)?;
    let mut figures = figures!({ "network_accuracy": right as f64 / rows as f64 });
    figures.extend(extract(&seen, &unseen, method)?.1);
    Ok(figures)
}

pub(crate) fn lights(
    network: &Controller,
    method: Method,
    context: &Context<'_>,
) -> Result<Figures> {
    let (service, steps) = (network.service, DAYS * STEPS_PER_DAY);
    // The network was trained on the days of its own seed.
    let days: Vec<Situation> = service.situations(!network.seed).take(2 * steps).collect();
    let settings = network.settings(&mut context.row_model()?, &days)?;
    let share = |holds: &dyn Fn(usize) -> bool| {
        (steps..2 * steps).filter(|&step| holds(step)).count() as f64 / steps as f64
    };
    let best_reward = |now| service.reward(now, service.best_setting(now));
    // A closed curtain and the right lamp always satisfy, so every step counts.
    let mut figures = figures!({
        "satisfaction": share(&|at| days[at].is_satisfied_by(settings[at])),
        "best_reward": share(&|at| service.reward(days[at], settings[at]) == best_reward(days[at])),
    });
    let seen = service.dataset(&days[..steps], &settings[..steps])?;
    let unseen = service.dataset(&days[steps..], &settings[steps..])?;
    let (rules, of_rules) = extract(&seen, &unseen, method)?;
    figures.extend(of_rules);

    // A step that no rule answers gets no wanted light.
    let conclusions = rules.decide(unseen.columns())?;
    let satisfies = |at: usize| {
        let is_concluded = |setting: &Setting| {
            conclusions[at - steps].is_some_and(|states| {
                states == [&*setting.lamp.to_string(), setting.curtain.name()]
            })
        };
        Setting::all()
            .filter(|&setting| days[at].is_satisfied_by(setting))
            .any(|setting| is_concluded(&setting))
    };
    figures.extend(figures!({ "rule_satisfaction": share(&satisfies) }));
    Ok(figures)
}

fn extract(seen: &Dataset, unseen: &Dataset, method: Method) -> Result<(RuleSet, Figures)> {
    let mut options = Options::default();
    if let Method::Paper { epsilon, refines_on_unseen } = method {
        let mut settings = paper::Settings::default();
        (settings.epsilon, settings.refine_on_unseen) = (epsilon, refines_on_unseen);
        options.method = rules::Method::Paper(settings);
    }
    let (report, seconds) = clock::timed(|| extract_and_test(seen, unseen, &options));
    let report = report?;
    let (seen, unseen) = (&report.seen, report.unseen.as_ref().context("no row is unseen")?);
    let figures = figures!({
        "seconds": seconds,
        "rules": seen.rules,
        "seen_similarity": seen.fidelity,
        "seen_inference": seen.coverage,
        "seen_accuracy": seen.accuracy,
        "unseen_similarity": unseen.fidelity,
        "unseen_inference": unseen.coverage,
        "unseen_accuracy": unseen.accuracy,
        "text": report.rules.to_string(),
    });
    Ok((report.rules, figures))
}

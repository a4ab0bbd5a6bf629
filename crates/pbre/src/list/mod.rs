//! The default method: a short list of rules, of which the first that matches decides.
//!
//! A list is searched for as a whole ([`search`]), on binned rows ([`grid`]), by improving one rule
//! at a time against all the others ([`fit`]). A few hundred rows say little about where a boundary
//! runs, so more are made up near them ([`neighbours`]) and put to the model or, failing that, to
//! a network that has learned to imitate it ([`stand_in`]). Last, each bound is moved to a round
//! number in its gap ([`bounds`]).

mod bounds;
mod evidence;
mod fit;
mod grid;
mod neighbours;
mod price;
mod search;
mod stand_in;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use self::evidence::Evidence;
use self::grid::Grid;
use self::search::{Effort, Search};
use self::stand_in::StandIn;
use crate::{Column, Dataset, Error, Options, RuleSet};

/// How many rows are made up.
const NEIGHBOURS: usize = 8000;
/// With more rows than this, a stand-in knows no more than the rows themselves.
const MAX_ROWS_FOR_STAND_IN: usize = 3000;
const FOLDS: usize = 4;
/// Rules that foresee this share of the decisions would only be blurred by a stand-in.
const AMPLE_FIDELITY: f64 = 0.99;

pub(crate) fn learn(data: &Dataset, options: &Options<'_>) -> Result<RuleSet, Error> {
    let mut random = Pcg64Mcg::seed_from_u64(options.seed);
    let mut evidence = Evidence::of(data);
    if let Some(model) = options.model.filter(|_| !(options.stop)()) {
        let columns = neighbours::near(data, NEIGHBOURS, &mut random);
        let answers = model(&columns)?;
        evidence.add_answers(&columns, &answers)?;
    } else if let Some(stand_in) = trusted_stand_in(data, options, &mut random) {
        let columns = neighbours::near(data, NEIGHBOURS, &mut random);
        evidence.add_guesses(&columns, &stand_in.guess(&columns));
    }
    Ok(rules_for(&evidence, Effort::Thorough, options))
}

fn rules_for(evidence: &Evidence<'_>, effort: Effort, options: &Options<'_>) -> RuleSet {
    let mut random = Pcg64Mcg::seed_from_u64(options.seed);
    let sample = evidence.sample(Grid::max_rows(evidence.columns.len()), &mut random);
    let grid = Grid::new(&sample);
    let drafts = Search::new(&grid, options, random).run(effort);
    let rules = bounds::place(&drafts, &grid, evidence, options.stop);
    RuleSet::new(evidence.targets, &evidence.columns, rules)
}

/// Networks trained on the rows, if in cross-validation they foresee the model's decisions better
/// than rules do. They do where the boundary is smooth, and do not where it is made of boxes.
fn trusted_stand_in(
    data: &Dataset,
    options: &Options<'_>,
    random: &mut Pcg64Mcg,
) -> Option<StandIn> {
    if !(5 * FOLDS..=MAX_ROWS_FOR_STAND_IN).contains(&data.rows()) || !StandIn::suits(data) {
        return None;
    }
    let mut groups = data.rows_by_conclusion();
    if are_separate_boxes(&groups, &data.columns) {
        return None;
    }
    groups.iter_mut().for_each(|rows| rows.shuffle(random));
    let order = groups.concat();
    let trial = |fold: usize| {
        let part = |is_tested: bool| {
            let places = (0..order.len()).filter(|place| (place % FOLDS == fold) == is_tested);
            data.select(&places.map(|place| order[place]).collect::<Vec<_>>())
        };
        let (taught, tested) = (part(false), part(true));
        let network = StandIn::train(&taught, options.seed ^ fold as u64, options.stop);
        let rules = rules_for(&Evidence::of(&taught), Effort::Quick, options);
        let by_rules = crate::Metrics::of(&rules, &tested).ok()?.agreeing();
        Some((right_guesses(&network, &tested), by_rules, network))
    };
    let trials: Vec<_> = (0..FOLDS).into_par_iter().map(trial).collect::<Option<_>>()?;
    let by_networks: usize = trials.iter().map(|trial| trial.0).sum();
    let by_rules: usize = trials.iter().map(|trial| trial.1).sum();
    let is_needed = (by_rules as f64) < AMPLE_FIDELITY * data.rows() as f64;
    let is_trusted = is_needed && by_networks > by_rules && !(options.stop)();
    is_trusted.then(|| trials.into_iter().map(|(.., network)| network).collect())
}

/// Whether every two of the `groups` of rows lie apart along some column of numbers.
fn are_separate_boxes(groups: &[Vec<usize>], columns: &[Column]) -> bool {
    let numbers = columns.iter().filter(|column| !column.is_text());
    let ranges = |rows: &Vec<usize>| numbers.clone().map(|it| it.select(rows).range()).collect();
    let boxes: Vec<Vec<_>> = groups.iter().filter(|rows| !rows.is_empty()).map(ranges).collect();
    let is_apart =
        |a: &[(f64, f64)], b: &[(f64, f64)]| a.iter().zip(b).any(|(a, b)| a.1 < b.0 || b.1 < a.0);
    boxes.iter().enumerate().all(|(place, a)| boxes[..place].iter().all(|b| is_apart(a, b)))
}

fn right_guesses(stand_in: &StandIn, data: &Dataset) -> usize {
    let guesses = stand_in.guess(&data.columns);
    guesses
        .iter()
        .zip(&data.decisions.labels)
        .filter(|(guess, label)| guess.label == **label)
        .count()
}

/// The rows of `columns`, which are all of one length.
fn rows_of(columns: &[Column]) -> usize {
    columns.first().map_or(0, |column| column.values.len())
}

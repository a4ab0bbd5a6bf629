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
        let lead = right_guesses(&network, &tested) as isize
            - crate::Metrics::of(&rules, &tested).ok()?.agreeing() as isize;
        Some((network, lead))
    };
    let trials: Vec<_> = (0..FOLDS).into_par_iter().map(trial).collect::<Option<_>>()?;
    let lead: isize = trials.iter().map(|(_, lead)| lead).sum();
    let is_trusted = lead > 0 && !(options.stop)();
    is_trusted.then(|| trials.into_iter().map(|(network, _)| network).collect())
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

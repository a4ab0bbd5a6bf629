//! The default method: a short list of rules, of which the first that matches decides.
//!
//! A list is searched for as a whole ([`search`]), on binned rows ([`grid`]), by improving one rule
//! at a time against all the others ([`fit`]), under a [`loss`] that counts wrong conclusions or
//! squared errors. Where a model is many boxes, the search starts from a decision [`tree`].
//!
//! A few hundred rows say little about where a boundary runs, so more are made up near them
//! ([`neighbours`]) and put to the model or, failing that, to networks that have learned to imitate
//! it ([`surrogate`]). Last, each bound is moved to a round number in its gap ([`bounds`]),
//! and what changes no decision is dropped ([`prune`]).

mod bounds;
mod evidence;
mod fit;
mod grid;
mod loss;
mod mlp;
mod neighbours;
mod price;
mod prune;
mod round;
mod search;
mod surrogate;
mod thresholds;
mod tree;

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use self::evidence::Evidence;
use self::grid::Grid;
use self::loss::{Loss, Mismatches, SquaredErrors};
use self::price::Pricing;
use self::search::{Effort, Found, ListSearch};
use self::surrogate::Surrogate;
use self::tree::Tree;
use crate::{Dataset, Error, Options, Rule, RuleSet};

/// How many rows are made up.
const NEIGHBOURS: usize = 8000;
/// With more columns than this, their bins are too coarse, and the useful ones are sought first.
const MANY_COLUMNS: usize = 100;
/// With more conclusions than this, a list grows too slowly a rule at a time.
const MANY_CONCLUSIONS: usize = 16;

pub(crate) fn learn(data: &Dataset, options: &Options<'_>) -> Result<RuleSet, Error> {
    let mut random = Pcg64Mcg::seed_from_u64(options.seed);
    let mut evidence = Evidence::of(data);

    // A surrogate would learn the noise of many columns, and a model needs them all.
    let narrowed = (options.model.is_none() && data.columns.len() > MANY_COLUMNS).then(|| {
        evidence.keep_columns(&useful_columns(&evidence, Effort::Quick, options));
        Dataset { columns: evidence.columns.as_ref().into(), ..data.clone() }
    });
    let data = narrowed.as_ref().unwrap_or(data);

    let rival = |taught: &Dataset| sketch(taught, options);
    if let Some(model) = options.model.filter(|_| !(options.stop)()) {
        let columns = neighbours::near(data, NEIGHBOURS, &mut random);
        evidence.add_answers(&columns, &model(&columns)?)?;
    } else if let Some(surrogate) = Surrogate::better_than(rival, data, options, &mut random) {
        let columns = neighbours::near(data, NEIGHBOURS, &mut random);
        evidence.add_guesses(&columns, surrogate.guess(&columns));
    }
    Ok(rules_for(evidence, Effort::Thorough, options))
}

/// Rules from a short search on the real rows alone.
pub(crate) fn sketch(data: &Dataset, options: &Options<'_>) -> RuleSet {
    rules_for(Evidence::of(data), Effort::Quick, options)
}

fn rules_for(mut evidence: Evidence<'_>, effort: Effort, options: &Options<'_>) -> RuleSet {
    if evidence.columns.len() > MANY_COLUMNS {
        evidence.keep_columns(&useful_columns(&evidence, effort, options));
    }
    let mut random = Pcg64Mcg::seed_from_u64(options.seed);
    let sample = evidence.sample(Grid::max_rows(evidence.columns.len()), &mut random);
    let mut rules = if evidence.decisions.has_quantity() {
        near_rules(&evidence, &sample, effort, options, random)
    } else {
        exact_rules(&evidence, &sample, effort, options, random)
    };
    if matches!(effort, Effort::Thorough) {
        let real = evidence.decisions.labels.len();
        let known = if evidence.has_guesses { real } else { evidence.rows() };
        prune::prune(&mut rules, &evidence, known);
    }
    RuleSet::new(evidence.decisions, &evidence.columns, rules)
}

fn search<'a, L: Loss<'a>>(
    grid: &'a Grid<'a>,
    options: &Options<'a>,
    random: Pcg64Mcg,
) -> ListSearch<'a, L> {
    let pricing = Pricing::new(grid.evidence, options.max_rules);
    ListSearch::new(grid, pricing, random, options.stop)
}

/// A list for quantities. A step inside a bin would leave errors for further rules to mend, so a
/// first, short search finds where bins should start.
fn near_rules(
    evidence: &Evidence<'_>,
    sample: &Evidence<'_>,
    effort: Effort,
    options: &Options<'_>,
    random: Pcg64Mcg,
) -> Vec<Rule> {
    let rules_on = |grid: &Grid<'_>, effort| {
        let found = search::<SquaredErrors<'_>>(grid, options, random.clone()).run(effort);
        let loss = SquaredErrors::new(evidence);
        (bounds::place(&found.list, grid, &loss, evidence, options.stop), found)
    };
    let (first, first_found) = rules_on(&Grid::new(sample), Effort::Quick);
    let cuts = first.iter().flat_map(|rule| &rule.conditions).flat_map(|condition| {
        let column = sample.columns.iter().position(|it| it.name() == condition.feature);
        condition.test.bounds().iter().filter_map(move |&bound| Some((column?, bound)))
    });
    if matches!(effort, Effort::Quick) || (options.stop)() {
        return first;
    }
    let (second, second_found) = rules_on(&Grid::with_cuts(sample, &Vec::from_iter(cuts)), effort);
    let was_cut_short = (options.stop)() && first_found.errors < second_found.errors;
    if was_cut_short { first } else { second }
}

/// The better of a list that grew a rule at a time, and one that a tree's leaves became.
fn exact_rules(
    evidence: &Evidence<'_>,
    sample: &Evidence<'_>,
    effort: Effort,
    options: &Options<'_>,
    random: Pcg64Mcg,
) -> Vec<Rule> {
    let place = |found: &Found<usize>, grid: &Grid<'_>| {
        bounds::place(&found.list, grid, &Mismatches::new(evidence), evidence, options.stop)
    };
    let from_tree = |tree: &Tree, grid: &Grid<'_>| {
        let pricing = Pricing::new(sample, options.max_rules).allowing(tree.boxes());
        let search = ListSearch::<Mismatches<'_>>::new(grid, pricing, random.clone(), options.stop);
        search.run_from(tree.list(grid), effort)
    };
    if sample.conclusions_present() > MANY_CONCLUSIONS {
        let tree = Tree::grow(sample, options.stop);
        let grid = Grid::with_cuts(sample, &tree.cuts());
        return place(&from_tree(&tree, &grid), &grid);
    }
    let grid = Grid::new(sample);
    let short = search::<Mismatches<'_>>(&grid, options, random.clone()).run(effort);
    if short.errors > 0.0
        && !sample.has_guesses
        && let Some(tree) = Tree::of_boxes(sample, options.stop)
    {
        let grid = Grid::with_cuts(sample, &tree.cuts());
        let long = from_tree(&tree, &grid);
        if long.beats(&short) {
            return place(&long, &grid);
        }
    }
    place(&short, &grid)
}

/// The columns that good lists read. A search on all columns finds some; these get finer bins, so
/// that the next search is not left to mend coarse bounds with whatever column fits by chance.
fn useful_columns(evidence: &Evidence<'_>, effort: Effort, options: &Options<'_>) -> Vec<usize> {
    const MAX_ROUNDS: usize = 4;
    let mut random = Pcg64Mcg::seed_from_u64(options.seed);
    let sample = evidence.sample(Grid::max_rows(evidence.columns.len()), &mut random);
    let mut useful = BTreeSet::new();
    if sample.conclusions_present() > MANY_CONCLUSIONS {
        useful.extend(Tree::grow(&sample, options.stop).cuts().into_iter().map(|cut| cut.0));
    }
    for _ in 0..if useful.is_empty() { MAX_ROUNDS } else { 0 } {
        let (grid, random) = (Grid::focused(&sample, &useful), random.clone());
        let (read, errors) = if evidence.decisions.has_quantity() {
            search::<SquaredErrors<'_>>(&grid, options, random).useful_columns(effort)
        } else {
            search::<Mismatches<'_>>(&grid, options, random).useful_columns(effort)
        };
        let known = useful.len();
        useful.extend(read);
        if useful.len() == known || errors == 0.0 || (options.stop)() {
            break;
        }
    }
    if useful.is_empty() { vec![0] } else { useful.into_iter().collect() }
}

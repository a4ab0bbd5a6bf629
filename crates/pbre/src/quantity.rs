//! Tells a target that measures something from one whose numbers stand for names.

use std::sync::Arc;

use crate::decisions::Scale;
use crate::{Column, Dataset, Decisions, Error, Method, Options, list};

/// More conclusions than this are no longer rules that a person can check.
const MAX_CONCLUSIONS: usize = 1000;
/// Up to this many numbers are levels, which rules give exactly.
const MOST_LEVELS: usize = 8;
/// With more numbers than this, only whole ones can be names.
const MOST_FRACTIONS: usize = 32;
/// Names recur. With fewer rows than this for each, numbers are measurements.
const ROWS_PER_NAME: usize = 3;
/// Rules that give this share of the numbers exactly need not come near to them.
const AMPLE_FIDELITY: f64 = 0.95;

/// `data`, in which each target of numbers is settled as a quantity or as names.
pub(crate) fn settled(data: &Dataset, options: &Options<'_>) -> Result<Dataset, Error> {
    let mut settled = data.clone();
    for (index, scale) in settled.decisions.scales.iter_mut().enumerate() {
        match scale {
            // The paper knows only conclusions.
            _ if options.method != Method::List => *scale = Scale::Names,
            Scale::Numbers(numbers) if is_quantity(data, index, numbers, options)? => {
                *scale = Scale::Quantity(Arc::clone(numbers));
            }
            Scale::Numbers(_) => *scale = Scale::Names,
            _ => {}
        }
    }
    check_size(&settled.decisions)?;
    Ok(settled)
}

/// Many numbers are a quantity unless rules give them exactly, or miss them by as much as they
/// would by chance, as they do with the indices of classes.
fn is_quantity(
    data: &Dataset,
    index: usize,
    numbers: &[f64],
    options: &Options<'_>,
) -> Result<bool, Error> {
    let mut levels = numbers.to_vec();
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup();
    let is_whole = levels.iter().all(|level| level.fract() == 0.0);
    let most_names = if is_whole { MAX_CONCLUSIONS } else { MOST_FRACTIONS };
    if levels.len() <= MOST_LEVELS {
        return Ok(false);
    } else if levels.len() > most_names.min(data.rows() / ROWS_PER_NAME) {
        return Ok(true);
    }
    // Padded, so that the conclusions are in the order of the levels.
    let names: Vec<_> = (0..levels.len()).map(|rank| format!("{rank:04}")).collect();
    let name = |&label: &usize| &*names[levels.partition_point(|&level| level < numbers[label])];
    let target =
        Column::text(&data.decisions.targets[index], data.decisions.labels.iter().map(name));
    let ranked = Dataset { decisions: Decisions::new(&[target])?, truth: None, ..data.clone() };

    let rules = list::sketch(&ranked, options);
    let rank = |conclusion: &[String]| {
        ranked.decisions.conclusions.binary_search_by(|it| it[..].cmp(conclusion)).ok()
    };
    let (mut all, mut missed, mut distance) = (0.0, 0.0, 0.0);
    for (row, conclusion) in rules.decide(&ranked.columns)?.into_iter().enumerate() {
        let off =
            conclusion.and_then(rank).map_or(0, |it| it.abs_diff(ranked.decisions.labels[row]));
        all += data.weight(row);
        missed += if off > 0 { data.weight(row) } else { 0.0 };
        distance += data.weight(row) * off as f64;
    }
    // Two ranks drawn by chance lie a third of their range apart.
    let are_misses_near = distance < missed * levels.len() as f64 / 5.0;
    Ok(missed > (1.0 - AMPLE_FIDELITY) * all && (are_misses_near || !is_whole))
}

fn check_size(decisions: &Decisions) -> Result<(), Error> {
    let too_many = |what: String, count: usize| {
        Err(Error::Invalid(format!(
            "{what} {count} different conclusions, and the limit is {MAX_CONCLUSIONS}; group them \
             into fewer"
        )))
    };
    for (index, target) in decisions.targets.iter().enumerate() {
        let count = decisions.column(index).categories.len();
        if count > MAX_CONCLUSIONS {
            return too_many(format!("the target {target:?} makes"), count);
        }
    }
    match decisions.conclusions.len() {
        count if count > MAX_CONCLUSIONS && !decisions.has_quantity() => {
            too_many("the targets together make".into(), count)
        }
        _ => Ok(()),
    }
}

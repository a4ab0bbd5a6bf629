//! Making a violation short and plain.

use autex_automata::{ModelError, Symbol, Word};

use super::trial::{Finding, Trial};

const TURNS: usize = 8;
const REPRESENTATIVES: usize = 40;

/// The symbols that shrinking may send to the model, in all and for one word.
const WORK: u64 = 100_000;
const WORK_FOR_ONE: u64 = 20_000;

/// Candidates asked about at once. The first that still fails is taken, and the rest are wasted.
const BATCH: usize = 16;

/// Cuts up to this size are tried at every size, since a repeated piece may have any of them.
const SMALL_CUT: usize = 6;

/// A long word is cut at this many places at each end, and at as many between.
const PLACES: usize = 10;

/// A few findings of each group, taken in turns, the shortest of each first.
pub(super) fn representatives<'a>(
    groups: impl Iterator<Item = &'a [Finding]> + Clone,
) -> Vec<Finding> {
    // Neighbours in a group are near copies, so later turns reach further into it.
    let turn = |turn: usize| {
        groups
            .clone()
            .filter_map(move |group| group.get(turn.max(turn * group.len() / (2 * TURNS))))
    };
    (0..TURNS).flat_map(turn).take(REPRESENTATIVES).cloned().collect()
}

/// Shrinks `findings` in order, and drops those that the work does not reach. After an error, the
/// rest stay as they were.
pub(super) fn shrink_all(
    findings: &mut Vec<Finding>,
    trial: &mut Trial<'_>,
) -> Result<(), ModelError> {
    let (most_work, mut done) = (trial.work() + WORK, 0);
    while done < findings.len() && trial.work() < most_work {
        let shrunk = shrink(findings[done].clone(), trial, trial.work() + WORK_FOR_ONE)?;
        if shrunk != findings[done] && trial.confirm(std::slice::from_ref(&shrunk))? == [true] {
            findings[done] = shrunk;
        }
        done += 1;
    }
    findings.truncate(done);
    Ok(())
}

/// Cuts stretches out of `finding` and makes its symbols plainer while it stays the same violation,
/// until neither helps or `trial` has done `most_work`.
fn shrink(
    mut finding: Finding,
    trial: &mut Trial<'_>,
    most_work: u64,
) -> Result<Finding, ModelError> {
    let target = trial.target;
    let mut improve = |finding: &mut Finding, candidates: &dyn Fn(&[Symbol]) -> Vec<Word>| {
        let mut improved = false;
        'again: loop {
            let mut words = candidates(&finding.word);
            words.dedup();
            words.retain(|word| {
                !word.is_empty() && target.class(word) == finding.spec && target.is_within(word)
            });
            for batch in words.chunks(BATCH) {
                if trial.work() >= most_work {
                    break;
                }
                if let Some(at) = trial.first_in(batch, finding.network)? {
                    finding.word.clone_from(&batch[at]);
                    improved = true;
                    continue 'again;
                }
            }
            return Ok::<_, ModelError>(improved);
        }
    };
    loop {
        let mut size = finding.word.len() / 2;
        let mut improved = false;
        while size > 0 {
            improved |= improve(&mut finding, &|word| cuts(word, size))?;
            size = if size > 2 * SMALL_CUT { size / 2 } else { (size - 1).min(SMALL_CUT) };
        }
        improved |= improve(&mut finding, &|word| replacements(word, |a| target.plainest(a)))?;
        if !improved {
            return Ok(finding);
        }
    }
}

/// `word` without `size` symbols in a row.
fn cuts(word: &[Symbol], size: usize) -> Vec<Word> {
    let last = word.len().saturating_sub(size);
    let (margin, stride) = if size > SMALL_CUT { (1, size / 2) } else { (PLACES, last / PLACES) };
    let is_tried = |&at: &usize| at < margin || last - at < margin || at % stride.max(1) == 0;
    let cut = |at| [&word[..at], word.get(at + size..).unwrap_or_default()].concat();
    (0..=last).filter(is_tried).map(cut).collect()
}

/// `word` with all its symbols made plain, and with all occurrences of each one.
fn replacements(word: &[Symbol], plainest: impl Fn(Symbol) -> Symbol) -> Vec<Word> {
    let mut fancy: Word = word.iter().copied().filter(|&a| plainest(a) != a).collect();
    fancy.sort_unstable();
    fancy.dedup();
    let replace = |chosen: &[Symbol]| {
        word.iter().map(|a| if chosen.contains(a) { plainest(*a) } else { *a }).collect()
    };
    let all = Some(&fancy[..]).filter(|fancy| fancy.len() > 1);
    all.into_iter().chain(fancy.chunks(1)).map(replace).collect()
}

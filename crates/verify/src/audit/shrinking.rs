//! Makes violations short and plain, by delta debugging.

use autex_automata::{ModelError, Words};
use autex_words::Shrinker;

use super::monitor::Monitor;
use super::violation::Finding;

/// Shrinks `findings` in order until the model was sent `effort` symbols, and drops those that this
/// does not reach. The first is always kept. After an error, the rest stay as they were.
pub(crate) fn shrink_all(
    monitor: &mut Monitor<'_>,
    findings: &mut Vec<Finding>,
    effort: usize,
) -> Result<(), ModelError> {
    let limit = monitor.tally.symbols.saturating_add(effort);
    for done in 0..findings.len() {
        if done > 0 && monitor.tally.symbols >= limit {
            findings.truncate(done);
            break;
        }
        // One word gets at most a third of the effort, so that several are shrunk.
        let shrunk = shrink(monitor, &findings[done], effort / 3)?;
        if shrunk != findings[done] && monitor.is_confirmed(&shrunk)? {
            findings[done] = shrunk;
        }
    }
    Ok(())
}

/// A shorter or plainer word on which the network makes the same mistake, clear of a tie.
fn shrink(
    monitor: &mut Monitor<'_>,
    finding: &Finding,
    max_symbols: usize,
) -> Result<Finding, ModelError> {
    let specification = monitor.specification;
    let first_failing = |candidates: &Words| {
        let mut are_alike = monitor.fail_like(candidates, finding)?.into_iter();
        let mut places = Vec::from_iter(0..candidates.len());
        places.retain(|_| are_alike.next() == Some(true));
        if places.is_empty() {
            return Ok(None);
        }
        let failing = places.iter().map(|&at| &candidates[at]).collect();
        let mut are_clear = monitor.are_clear(&failing)?.into_iter();
        Ok::<_, ModelError>(places.into_iter().find(|_| are_clear.next() == Some(true)))
    };
    let mut shrunk = finding.clone();
    Shrinker::new(max_symbols)
        .plainest(&|symbol| specification.plainest(symbol))
        .shrink(&mut shrunk.word, first_failing)?;
    Ok(shrunk)
}

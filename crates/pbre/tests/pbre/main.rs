//! Rule extraction, through its public interface.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod boxes;
mod cells;
mod extraction;
mod history;
mod home_assistant;
mod memory;
mod quantities;
mod storage;
mod tables;

use autex_pbre::{Error, Options, Report, Selection, Table, extract};
use proptest::test_runner::{Config, RngSeed};

/// The report on all rows of `csv`.
fn report(csv: impl AsRef<[u8]>, targets: &[&str]) -> Result<Report, Error> {
    let (data, warnings) =
        Table::parse(csv)?.dataset(&Selection::of_targets(targets.iter().copied()))?;
    Ok(extract(&data, &on_all_rows())?.with_warnings(warnings))
}

fn on_all_rows() -> Options<'static> {
    let mut options = Options::default();
    options.hold_out = 0.0;
    options
}

fn sentences(report: &Report) -> Vec<String> {
    (0..report.rules.rules().len()).map(|rule| report.rules.sentence(rule)).collect()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

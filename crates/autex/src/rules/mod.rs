//! If-then rules from a model's decisions: [`autex_pbre`], with files and saved networks.
//!
//! ```
//! use autex::rules::{self, Column, Decisions, Options};
//!
//! let lux = Column::numbers("lux", (0..100).map(|row| f64::from(row) * 8.0));
//! let predict = |columns: &[Column]| {
//!     let lamp = columns[0].values().iter().map(|&lux| if lux < 300.0 { "on" } else { "off" });
//!     Decisions::new(&[Column::text("lamp", lamp)])
//! };
//! let report = rules::explain(vec![lux], &predict, &Options::default())?;
//! assert_eq!(report.rules.rules().len(), 2);
//! assert_eq!(report.metrics().fidelity, 1.0);
//! # Ok::<(), rules::Error>(())
//! ```

mod agreement;
mod code;
mod encoding;
mod lock;
mod network;
mod questions;
mod reading;
mod settle;
mod storage;

pub use autex_pbre::*;
pub use code::to_code;
pub use encoding::Scaling;
pub use network::{Network, NetworkOptions};
pub use storage::{
    RulesFormat, StorageError, chosen_for, is_stored_at, load, read_scaling, read_table, save,
    save_report, text_to_save,
};

use self::settle::Settled;

/// What `autex rules` does. The decisions are those of the targets in `selection` or, if it names
/// none, those of `network`. With both, they must agree, which can settle how the network is run.
///
/// # Errors
/// Among others, if a question about how `network` is run stays open. The message lists them.
pub fn extract_from_table(
    table: &Table,
    selection: &Selection<'_>,
    network: Option<&Network>,
    options: &Options<'_>,
) -> Result<Report, Error> {
    let Some(network) = network else {
        let (data, warnings) = table.dataset(selection)?;
        let mut options = *options;
        options.model = options.model.or(selection.model);
        return Ok(extract(&data, &options)?.with_warnings(warnings));
    };

    let decide =
        |columns: &[Column]| settle::by_word(network, columns)?.decide(columns, usize::MAX);
    let mut selection = selection.clone();
    selection.model = Some(&decide);
    let (data, warnings) = table.dataset(&selection)?;
    let settled = match selection.targets.is_empty() {
        true => Settled::by_word(network, &data)?,
        false => Settled::by_table(network, &data, options.stop)?,
    };

    let decide = |columns: &[Column]| settled.decide(columns);
    let mut options = *options;
    options.model = if settled.carries_state { None } else { Some(&decide) };
    let mut report = extract(&data, &options)?.with_warnings(warnings);
    report.basis = Some(settled.basis.clone());
    Ok(report)
}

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

mod encoding;
mod lock;
mod network;
mod plausibility;
mod storage;

pub use autex_pbre::*;
pub use encoding::Scaling;
pub use network::{Network, NetworkOptions};
pub use storage::{
    RulesFormat, StorageError, chosen_for, is_stored_at, load, read_scaling, read_table, save,
    text_to_save,
};

/// What `autex rules` does. The decisions are those of the targets in `selection` or, if it names
/// none, those of `network`. With both, they must agree.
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

    let decide = |columns: &[Column]| network.over(columns)?.decide(columns);
    let mut selection = selection.clone();
    selection.model = Some(&decide);
    let (data, warnings) = table.dataset(&selection)?;
    let mut controller = network.over(data.columns())?;
    let assumptions = if selection.targets.is_empty() {
        network.assumptions(&data, &|columns| controller.decide(columns))?
    } else {
        controller.match_with(&data).map(|()| Vec::new())?
    };

    let decide = |columns: &[Column]| controller.decide(columns);
    let mut options = *options;
    options.model = if network.carries_state() { None } else { Some(&decide) };
    Ok(extract(&data, &options)?.with_warnings(warnings).with_warnings(assumptions))
}

//! Turns a model's decisions into a few if-then rules that a person can read, check and run in the
//! model's place.
//!
//! ```
//! use autex_pbre::{Options, Selection, Table, extract};
//!
//! let log = Table::parse("lux,lamp\n20,on\n80,on\n140,on\n270,off\n410,off\n900,off\n")?;
//! let (data, _warnings) = log.dataset(&Selection::of_targets(["lamp"]))?;
//! let report = extract(&data, &Options::default())?;
//! println!("{report}");
//! assert_eq!(report.rules.rules().len(), 2);
//!
//! let evening = Table::parse("lux\n199\n201\n")?;
//! let lamp: Vec<_> = report.rules.apply(&evening)?.into_iter().flatten().flatten().collect();
//! assert_eq!(lamp, ["on", "off"]);
//! # Ok::<(), autex_pbre::Error>(())
//! ```
//!
//! The default [`Method`] searches for a short ordered list. [`paper`] has PBRE as published.

mod column;
mod dataset;
mod decisions;
mod error;
mod extract;
mod feature;
mod giveaway;
mod home_assistant;
mod list;
mod metrics;
mod options;
pub mod paper;
mod previous;
mod quantity;
mod report;
mod row_set;
mod rules;
mod split;
mod table;
mod warning;

pub use column::Column;
pub use dataset::Dataset;
pub use decisions::Decisions;
pub use error::Error;
pub use extract::{explain, extract, extract_and_test};
pub use feature::{Clock, Feature, Kind};
pub use home_assistant::{Entities, ExportFault};
pub use metrics::{ConclusionMetrics, Metrics, QuantityMetrics};
pub use options::{Method, Model, Options};
pub use report::{Alternative, Report, Role};
pub use rules::{Condition, Memory, Rule, RuleSet, Test, Transition, Unseen};
pub use table::{Decimal, Selection, Table, TableOptions};
pub use warning::Warning;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

//! A result as one HTML file that works offline.
//!
//! ```
//! use autex_report::HtmlReport;
//! use autex_search::{Closure, ExtractOptions, extract};
//!
//! let mut model = Closure::acceptor("ab".parse()?, |word| word.len() % 3 == 0);
//! let extraction = extract(&mut model, &ExtractOptions::default())?;
//! let page = HtmlReport::of_extraction(&extraction).named("Thirds").into_html();
//! assert!(page.starts_with("<!doctype html>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This side gathers the data, as JSON and pictures. The scripts in `script/` build the page from
//! it, and put the user's text nowhere but in text nodes.

mod hidden_states;
mod html_report;
mod output_format;
mod page;
mod projection;
mod results;
mod rules;
mod view;
mod wording;

pub use autex_automata as automata;
pub use html_report::HtmlReport;
pub use output_format::OutputFormat;
pub use wording::{answer, caveat, percent, reason, short_regex};

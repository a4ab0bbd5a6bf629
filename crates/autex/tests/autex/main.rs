//! Tests of the library and of the command.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod audit;
mod audit_figures;
mod audit_networks;
mod audit_queries;
mod audit_scope;
mod automata;
mod bad_networks;
mod budget;
mod claims;
mod code;
mod command;
mod comparisons;
mod counters;
mod export;
mod extract_command;
#[cfg(target_os = "linux")]
mod faults;
mod finite;
mod grammars;
mod home;
mod learn;
mod mealy;
mod model;
mod other_tools;
mod pictures;
mod probabilistic;
mod prove_command;
mod readable;
mod reports;
mod retrain_command;
mod rules_command;
mod rules_readings;
mod tables;
mod train_command;
mod usage;
mod weighted;

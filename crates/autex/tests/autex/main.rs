//! Tests of the library and of the command.

mod audit;
mod automata;
mod bad_networks;
mod command;
mod extract_command;
#[cfg(target_os = "linux")]
mod faults;
mod finite;
mod grammars;
mod model;
mod rules_command;
mod pictures;
mod reports;
#[cfg(feature = "train")]
mod train_command;
mod usage;
mod weighted;

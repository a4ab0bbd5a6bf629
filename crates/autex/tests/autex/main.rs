//! Tests of the library and of the command.

mod audit;
mod automata;
mod command;
mod extract_command;

//! The module `autex._native`: autex's library, for the Python package in `python/autex`.
//!
//! That package is the interface, and `_native.pyi` in it has the types of what is here.

#![allow(clippy::field_reassign_with_default, reason = "options are set as any user sets them")]

mod audit;
mod automaton;
mod caller_thread;
mod classes;
mod error;
mod extract;
mod function;
mod learn;
mod model;
mod page;
mod prove;
mod rules;
mod table;
mod train;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::audit::audit;
    #[pymodule_export]
    use crate::automaton::Automaton;
    #[pymodule_export]
    use crate::error::{Error, UnknownMeaning};
    #[pymodule_export]
    use crate::extract::extract;
    #[pymodule_export]
    use crate::learn::learn;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::page::Page;
    #[pymodule_export]
    use crate::prove::{check_certificate, prove};
    #[pymodule_export]
    use crate::rules::{RuleSet, explain};
    #[pymodule_export]
    use crate::train::{retrain, train};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| autex::cli::main(arguments))
    }

    #[pyfunction]
    fn write_atomically(path: PathBuf, text: &str) -> PyResult<()> {
        autex::files::write_atomically(&path, text).map_err(crate::error::unwritten)
    }

    #[pyfunction]
    fn holds_rules(path: PathBuf) -> bool {
        autex::rules::is_stored_at(&path)
    }
}

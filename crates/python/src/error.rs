//! Faults as Python exceptions.

use std::fmt::Display;
use std::time::Duration;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    autex,
    Error,
    PyValueError,
    "A model, file or option that autex cannot use."
);

pyo3::create_exception!(
    autex,
    UnknownMeaning,
    Error,
    "A model that runs, but whose outputs could mean several things."
);

/// The libraries name an option as Python's keyword does.
pub(crate) fn refused(cause: impl Display) -> PyErr {
    Error::new_err(cause.to_string())
}

pub(crate) fn unwritten(cause: impl Display) -> PyErr {
    PyOSError::new_err(cause.to_string())
}

pub(crate) fn time_limit(seconds: f64) -> PyResult<Duration> {
    if seconds > 0.0 {
        return Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    }
    Err(refused(format!("`time` is {seconds}; give a number of seconds above 0")))
}

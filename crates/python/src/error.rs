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

/// The library's advice names the command's flags. Longer phrases come before their parts.
const KEYWORDS: &[(&str, &str)] = &[
    ("--task language-model", "task=\"language-model\""),
    ("--task classifier", "task=\"classifier\""),
    ("--task regressor", "task=\"regressor\""),
    ("--as dfa", "kind=\"dfa\""),
    ("--as moore", "kind=\"moore\""),
    ("--as spa", "kind=\"spa\""),
    ("--as wfa", "kind=\"wfa\""),
    ("--accepting-class", "`accepting_class`"),
    ("--alphabet", "`alphabet`"),
    ("--assume", "`assume`"),
    ("--brackets", "`brackets`"),
    ("--end-symbol", "`end_symbol`"),
    ("--hint", "`hints`"),
    ("--hold-out", "`hold_out`"),
    ("--ignore", "`ignore`"),
    ("--learner", "`learner`"),
    ("--max-length", "`max_length`"),
    ("--max-rules", "`max_rules`"),
    ("--max-states", "`max_states`"),
    ("--oracle", "`oracles`"),
    ("--rounds", "`rounds`"),
    ("--task", "`task`"),
    ("--threshold", "`threshold`"),
    ("--time", "`time`"),
    ("--tolerance", "`tolerance`"),
    ("--words", "`words`"),
];

pub(crate) fn in_python_terms(advice: impl Display) -> String {
    KEYWORDS.iter().fold(advice.to_string(), |text, (flag, keyword)| text.replace(flag, keyword))
}

pub(crate) fn refused(cause: impl Display) -> PyErr {
    Error::new_err(in_python_terms(cause))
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

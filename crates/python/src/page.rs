//! A result's HTML report, which is written only when it is first wanted.

use std::sync::LazyLock;

use pyo3::prelude::*;
use pyo3::types::PyType;

type Writer = Box<dyn FnOnce() -> String + Send>;

#[pyclass(frozen, module = "autex._native")]
pub(crate) struct Page(LazyLock<String, Writer>);

impl Page {
    pub(crate) fn later(write: impl FnOnce() -> String + Send + 'static) -> Self {
        Self(LazyLock::new(Box::new(write)))
    }
}

#[pymethods]
impl Page {
    #[new]
    fn new(html: String) -> Self {
        Self::later(|| html)
    }

    fn html(&self, py: Python<'_>) -> &str {
        py.detach(|| self.0.as_str())
    }

    /// A pickle has the finished text, and so needs no model.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (&str,)) {
        (py.get_type::<Self>(), (self.html(py),))
    }
}

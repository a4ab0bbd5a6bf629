//! Tables, as they pass between Python and the rules.

use std::ops::Range;

use autex::rules::{Column, Kind};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PySlice;

/// A column's values. An empty text and NaN are missing.
#[derive(FromPyObject, IntoPyObject)]
pub(crate) enum Values {
    Numbers(Vec<f64>),
    Text(Vec<String>),
}

impl Values {
    pub(crate) fn of(column: &Column) -> Self {
        let text = |&code: &f64| match code.is_nan() {
            true => String::new(),
            false => column.categories()[code as usize].clone(),
        };
        match column.kind() {
            Kind::Text => Self::Text(column.values().iter().map(text).collect()),
            _ => Self::Numbers(column.values().to_vec()),
        }
    }
}

/// A column as Python gives it.
#[derive(FromPyObject)]
pub(crate) enum Given<'py> {
    /// A NumPy array, which saves an object for each cell. Alone it is of `float64`. With texts it
    /// is of `int64`, which are places among them; any other is missing.
    Array(Bound<'py, PyAny>, Option<Vec<String>>),
    Listed(Values),
}

impl Given<'_> {
    fn len(&self) -> PyResult<usize> {
        match self {
            Self::Array(array, _) => array.len(),
            Self::Listed(Values::Numbers(numbers)) => Ok(numbers.len()),
            Self::Listed(Values::Text(texts)) => Ok(texts.len()),
        }
    }

    /// Those of the `rows` that it has.
    fn column(&self, name: &str, rows: Range<usize>) -> PyResult<Column> {
        let length = self.len()?;
        let rows = rows.start.min(length)..rows.end.min(length);
        Ok(match self {
            Self::Array(array, texts) => {
                let slice = PySlice::new(array.py(), rows.start as isize, rows.end as isize, 1);
                let bytes: PyBackedBytes =
                    array.get_item(slice)?.call_method0("tobytes")?.extract()?;
                let cells = bytes.as_chunks().0.iter().copied();
                match texts {
                    None => Column::numbers(name, cells.map(f64::from_le_bytes)),
                    Some(texts) => {
                        let text = |place| texts.get(place as usize).map_or("", String::as_str);
                        Column::text(name, cells.map(i64::from_le_bytes).map(text))
                    }
                }
            }
            Self::Listed(Values::Numbers(numbers)) => {
                Column::numbers(name, numbers[rows].iter().copied())
            }
            Self::Listed(Values::Text(texts)) => {
                Column::text(name, texts[rows].iter().map(String::as_str))
            }
        })
    }
}

/// Columns by name.
#[derive(FromPyObject)]
pub(crate) struct Table<'py>(Vec<(String, Given<'py>)>);

impl Table<'_> {
    /// How many rows it has, if its columns agree on that.
    pub(crate) fn rows(&self) -> PyResult<Option<usize>> {
        let lengths = self.0.iter().map(|(_, given)| given.len()).collect::<PyResult<Vec<_>>>()?;
        Ok(lengths.first().copied().filter(|&first| lengths.iter().all(|&other| other == first)))
    }

    pub(crate) fn columns(&self) -> PyResult<Vec<Column>> {
        self.part(0..usize::MAX)
    }

    pub(crate) fn part(&self, rows: Range<usize>) -> PyResult<Vec<Column>> {
        self.0.iter().map(|(name, given)| given.column(name, rows.clone())).collect()
    }
}

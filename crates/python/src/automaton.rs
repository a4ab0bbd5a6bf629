//! An automaton of any kind, and words over its alphabet.

use std::path::PathBuf;

use autex::{Comparison, HtmlReport, Machine, Output, OutputFormat};
use autex_automata::{Alphabet, Word, Words};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PyString};
use rustc_hash::FxHashMap;

use crate::error::refused;

/// A word as text, or as its symbols. Those are named as `str` writes them.
pub(crate) type Spelled = Py<PyAny>;

/// Words are run in blocks of this many, which stay in the processor's cache.
const BLOCK: usize = 4096;

pub(crate) fn words(spelled: &[Spelled], alphabet: &Alphabet) -> PyResult<Words> {
    words_from(1, spelled, alphabet)
}

/// As [`words`], where messages call the first word number `first`.
fn words_from(first: usize, spelled: &[Spelled], alphabet: &Alphabet) -> PyResult<Words> {
    let mut words = Words::new();
    let mut word = Word::new();
    Python::attach(|py| {
        // Lists mostly repeat a few objects, which are known by their addresses as long as they are held.
        let mut known = FxHashMap::default();
        for (spelled, number) in spelled.iter().zip(first..) {
            let fault = |error| refused(format!("word {number}: {error}"));
            let spelled = spelled.bind(py);
            if let Ok(text) = spelled.cast::<PyString>() {
                alphabet.parse_into(text.to_str()?, &mut word).map_err(fault)?;
            } else {
                word.clear();
                let mut push = |symbol: Bound<'_, PyAny>| {
                    let read = match known.get(&symbol.as_ptr()) {
                        Some(&(read, _)) => read,
                        None => {
                            let name = symbol.str()?;
                            let read = alphabet
                                .symbol_at(name.to_str()?, word.len() + 1)
                                .map_err(fault)?;
                            let is_constant = symbol.is_exact_instance_of::<PyString>()
                                || symbol.is_exact_instance_of::<PyInt>();
                            if is_constant && known.len() < 2 * alphabet.len() {
                                known.insert(symbol.as_ptr(), (read, symbol.unbind()));
                            }
                            read
                        }
                    };
                    word.push(read);
                    PyResult::Ok(())
                };
                match spelled.cast::<PyList>() {
                    Ok(list) => list.iter().try_for_each(push)?,
                    Err(_) => spelled.try_iter()?.try_for_each(|symbol| push(symbol?))?,
                }
            }
            words.push(&word);
        }
        Ok(words)
    })
}

fn value(py: Python<'_>, output: Output) -> PyResult<Py<PyAny>> {
    match output {
        Output::Verdict(is_accepted) => is_accepted.into_py_any(py),
        Output::Weight(weight) => weight.into_py_any(py),
        Output::Probability(probability) => probability.value().into_py_any(py),
        class => class.to_string().into_py_any(py),
    }
}

/// A word, and what each of two automata gives for it.
type Difference = (String, Py<PyAny>, Py<PyAny>);

#[pyclass(frozen, module = "autex._native")]
pub(crate) struct Automaton(pub(crate) autex::Automaton);

#[pymethods]
impl Automaton {
    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        autex::Automaton::parse(text).map(Self).map_err(refused)
    }

    /// With an alphabet, the file may also hold a regular expression.
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, alphabet: Option<Vec<String>>) -> PyResult<Self> {
        let alphabet = alphabet.map(Alphabet::new).transpose().map_err(refused)?;
        let loaded = py.detach(|| match &alphabet {
            Some(alphabet) => autex::Automaton::load_over(path, alphabet),
            None => autex::Automaton::load(path),
        });
        loaded.map(Self).map_err(refused)
    }

    #[staticmethod]
    fn of_regex(py: Python<'_>, pattern: &str, alphabet: Vec<String>) -> PyResult<Self> {
        let alphabet = Alphabet::new(alphabet).map_err(refused)?;
        py.detach(|| autex::Automaton::from_regex(pattern, &alphabet)).map(Self).map_err(refused)
    }

    fn kind(&self) -> &'static str {
        self.0.kind()
    }

    fn noun(&self) -> &'static str {
        self.0.noun()
    }

    fn states(&self) -> usize {
        self.0.states()
    }

    fn terms(&self) -> Vec<String> {
        let Machine::Scorecard(card) = self.0.machine() else { return Vec::new() };
        card.text(self.0.alphabet()).lines().map(String::from).collect()
    }

    fn alphabet(&self) -> Vec<String> {
        self.0.alphabet().names().to_vec()
    }

    fn run(&self, py: Python<'_>, spelled: Vec<Spelled>) -> PyResult<Vec<Py<PyAny>>> {
        let mut values = Vec::with_capacity(spelled.len());
        for block in spelled.chunks(BLOCK) {
            let words = words_from(values.len() + 1, block, self.0.alphabet())?;
            let outputs: Result<Vec<_>, _> =
                py.detach(|| words.iter().map(|word| self.0.run(word)).collect());
            for output in outputs.map_err(refused)? {
                values.push(value(py, output)?);
            }
        }
        Ok(values)
    }

    fn log_probabilities(&self, py: Python<'_>, spelled: Vec<Spelled>) -> PyResult<Vec<f64>> {
        let Machine::Pdfa(pdfa) = self.0.machine() else {
            return Err(refused(format!("this {} gives no probabilities", self.0.noun())));
        };
        py.detach(|| {
            let words = words(&spelled, self.0.alphabet())?;
            Ok(words.iter().map(|word| pdfa.probability(word).ln()).collect())
        })
    }

    fn difference(&self, py: Python<'_>, other: &Self) -> PyResult<Option<Difference>> {
        let found = py.detach(|| self.0.difference(&other.0)).map_err(refused)?;
        found.map(|it| Ok((it.word, value(py, it.left)?, value(py, it.right)?))).transpose()
    }

    /// A difference, or the length up to which there is none if that is all that is known.
    fn compare(
        &self,
        py: Python<'_>,
        other: &Self,
    ) -> PyResult<(Option<Difference>, Option<usize>)> {
        Ok(match py.detach(|| self.0.compare(&other.0)).map_err(refused)? {
            Comparison::Equal => (None, None),
            Comparison::Undecided { up_to_length } => (None, Some(up_to_length)),
            Comparison::Different(it) => {
                (Some((it.word, value(py, it.left)?, value(py, it.right)?)), None)
            }
        })
    }

    /// The files that saving at `path` would write, each with its text.
    fn files(
        &self,
        py: Python<'_>,
        path: PathBuf,
        origin: Option<&str>,
    ) -> PyResult<Vec<(PathBuf, String)>> {
        match OutputFormat::of(&path).map_err(refused)? {
            OutputFormat::Automaton(_) => {
                py.detach(|| self.0.files(&path, origin)).map_err(refused)
            }
            OutputFormat::Html => Ok(vec![(path.clone(), self.text_for(py, path)?)]),
        }
    }

    /// The text of a file at `path`, in the format of its extension.
    fn text_for(&self, py: Python<'_>, path: PathBuf) -> PyResult<String> {
        match OutputFormat::of(&path).map_err(refused)? {
            OutputFormat::Automaton(format) => {
                py.detach(|| self.0.to_text(format)).map_err(refused)
            }
            OutputFormat::Html => Ok(py.detach(|| HtmlReport::of_automaton(&self.0).into_html())),
        }
    }
}

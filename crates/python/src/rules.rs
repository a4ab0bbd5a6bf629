//! `autex.rules`

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use autex::HtmlReport;
use autex::rules::{
    self, Column, Dataset, Decisions, Entities, Error, ExportFault, Method, Report, RulesFormat,
    StorageError, Warning,
};
use autex_automata::Deadline;
use pyo3::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::caller_thread::{CallerThread, Outcome};
use crate::error::{refused, time_limit, unwritten};
use crate::page::Page;
use crate::table::{Table, Values};

/// Rows are decided in blocks of this many, whose columns stay in the processor's cache.
const BLOCK: usize = 8192;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Options<'py> {
    name: String,
    /// The targets whose texts are numbers.
    numeric: Vec<String>,
    truth: Option<Table<'py>>,
    /// From the values of made-up columns to a table of decisions.
    decide: Option<Py<PyAny>>,
    /// Where `decide` cuts a single score.
    threshold: Option<f64>,
    method: String,
    max_rules: Option<usize>,
    hold_out: f64,
    memory: bool,
    seed: u64,
    time: f64,
    threads: Option<usize>,
}

/// The rules, those without a column that gives a target away, their scores as JSON, and the report.
type Explanation = (RuleSet, Option<RuleSet>, String, Page);

#[pyfunction]
pub(crate) fn explain(
    py: Python<'_>,
    inputs: Table<'_>,
    decisions: Table<'_>,
    given: Options<'_>,
) -> PyResult<Outcome<Explanation>> {
    // A model reads all its columns, whatever they are.
    let (ids, inputs): (Vec<_>, Vec<_>) =
        inputs.columns()?.into_iter().partition(|it| given.decide.is_none() && it.is_identifier());
    if let Some(times) = inputs.iter().find(|input| given.decide.is_none() && input.is_unix_time())
    {
        return Err(refused(format!(
            "the column {:?} holds Unix times; replace it with what matters of them, such as the \
             hour, or name it in `ignore`",
            times.name()
        )));
    }
    let left_out = |id: &Column| Warning::ColumnLeftOut {
        column: id.name().into(),
        why: "it only names its rows",
    };
    let data = Decisions::new(&decisions.columns()?)
        .and_then(|it| given.numeric.iter().try_fold(it, |it, target| it.with_numbers(target)))
        .and_then(|decisions| Dataset::new(inputs, decisions));
    let data = match given.truth.as_ref().map(Table::columns).transpose()? {
        Some(truth) => data.and_then(|data| data.with_truth(Decisions::new(&truth)?)),
        None => data,
    };
    let data = data.map_err(refused)?;

    let (thread, deadline) = (CallerThread::new(), Deadline::after(time_limit(given.time)?));
    let model = given.decide.map(Arc::new).map(|decide| {
        let caller = thread.caller();
        move |made_up: &[Column]| {
            let (decide, values) =
                (Arc::clone(&decide), Vec::from_iter(made_up.iter().map(Values::of)));
            let columns = caller
                .ask(move |py| decide.bind(py).call1((values,))?.extract::<Table<'_>>()?.columns());
            Decisions::new(&columns.ok_or(Error::Stopped)?)
        }
    });
    let stop = || deadline.check().is_err();
    let mut options = rules::Options::default();
    options.method = method(&given.method)?;
    options.model = model.as_ref().map(|model| model as &rules::Model<'_>);
    (options.max_rules, options.hold_out) = (given.max_rules, given.hold_out);
    options.memory = given.memory;
    (options.seed, options.stop) = (given.seed, &stop);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(given.threads.unwrap_or(0));
    let pool = pool.build().map_err(refused)?;

    thread.serve(py, &deadline, || {
        let report = pool.install(|| rules::extract(&data, &options)).map_err(refused)?;
        let mut report = report.with_warnings(ids.iter().map(left_out).collect());
        report.basis = given.threshold.map(|cut| format!("the model itself: threshold={cut}"));
        let (set, scores) = (RuleSet(report.rules.clone()), scores(&report).to_string());
        let other = report.alternative.as_ref().map(|it| RuleSet(it.report.rules.clone()));
        let page = HtmlReport::of_rules(&report, data.columns()).named(given.name).into_html();
        Ok((set, other, scores, Page::later(|| page)))
    })
}

fn method(name: &str) -> PyResult<Method> {
    match name {
        "list" => Ok(Method::List),
        "paper" => Ok(Method::Paper(Default::default())),
        _ => Err(refused(format!("`method` is {name:?}; give \"list\" or \"paper\""))),
    }
}

fn scores(report: &Report) -> Value {
    json!({
        "summary": report.to_string(),
        "seen": report.seen,
        "unseen": report.unseen,
        "transitions": report.rules.transitions(),
        "was_stopped": report.was_stopped,
        "alternative": report.alternative.as_ref().map(|it| {
            json!({"without": it.without, "role": it.role, "seen": it.report.seen, "unseen": it.report.unseen})
        }),
        "warnings": report.warnings.iter().map(ToString::to_string).collect::<Value>(),
    })
}

#[pyclass(frozen, module = "autex._native")]
pub(crate) struct RuleSet(rules::RuleSet);

#[pymethods]
impl RuleSet {
    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        rules::RuleSet::from_json(text).map(Self).map_err(refused)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        rules::load(&path).map(Self).map_err(refused)
    }

    /// For each row, what `conclusion` makes of its rule's texts. That is called once for each rule.
    fn decide(
        &self,
        table: Table<'_>,
        conclusion: &Bound<'_, PyAny>,
    ) -> PyResult<Vec<Option<Py<PyAny>>>> {
        let py = conclusion.py();
        let mut made = FxHashMap::default();
        let mut value = |texts: &[String]| {
            PyResult::Ok(match made.entry(texts.as_ptr()) {
                Entry::Occupied(known) => Py::clone_ref(known.get(), py),
                Entry::Vacant(new) => {
                    new.insert(conclusion.call1((texts,))?.unbind()).clone_ref(py)
                }
            })
        };
        // A memory runs through all rows, and uneven columns are refused by their whole lengths.
        let rows = table.rows()?.filter(|_| self.0.memory().is_none());
        let block = if rows.is_some() { BLOCK } else { usize::MAX };
        let mut values = Vec::with_capacity(rows.unwrap_or(0));
        for start in (0..rows.unwrap_or(0).max(1)).step_by(block) {
            let columns = table.part(start..start + block)?;
            for texts in py.detach(|| self.0.decide(&columns)).map_err(refused)? {
                values.push(texts.map(&mut value).transpose()?);
            }
        }
        Ok(values)
    }

    fn code_for(&self, path: PathBuf, origin: &str) -> PyResult<String> {
        match RulesFormat::of(&path).map_err(refused)? {
            RulesFormat::Code(language) => {
                rules::to_code(&self.0, language, origin).map_err(refused)
            }
            _ => self.text_for(path),
        }
    }

    /// The text of a file at `path`, in the format of its extension.
    fn text_for(&self, path: PathBuf) -> PyResult<String> {
        rules::text_to_save(&self.0, &path, &Entities::default()).map_err(refused)
    }

    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        entities: BTreeMap<String, String>,
    ) -> PyResult<()> {
        let mut known = Entities::default();
        entities.iter().try_for_each(|(column, id)| known.insert(column, id)).map_err(refused)?;
        RulesFormat::of(&path).map_err(refused)?;
        py.detach(|| rules::save(&self.0, &path, &known)).map_err(|error| match &error {
            StorageError::Content { fault: Error::Export(ExportFault::NoEntity(_)), .. } => {
                refused(format!("{error}; add it to `entities`"))
            }
            StorageError::File(_) => unwritten(error),
            _ => refused(error),
        })
    }
}

//! MLPs that classify the rows of a table.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use autex::files::FileError;
use autex::rules::{Column, Decisions, Selection, TableOptions, read_table};
use autex_automata::Class;
use autex_checkpoints::RowModel;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use serde::Serialize;

use crate::digest::digest;

/// One row in this many is unseen.
const UNSEEN_ODDS: usize = 5;

/// A CSV file with columns of numbers, and the column `class`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct DataFile {
    pub(crate) name: String,
    /// Without it, the file of that name in `fixtures/tables`.
    path: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Perceptron {
    pub(crate) data: DataFile,
    /// Decides the unseen rows and the training.
    pub(crate) seed: u64,
    pub(crate) is_kept: bool,
}

/// Some rows of a table.
pub(crate) struct Rows {
    pub(crate) columns: Vec<Column>,
    pub(crate) classes: Vec<Class>,
}

impl DataFile {
    pub(crate) fn fixture(name: &str) -> Self {
        Self { name: name.into(), path: None }
    }

    /// A user's file. Its name ends in a digest, so that a changed file makes new jobs.
    pub(crate) fn at(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| FileError::new(path, error))?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stem: String = stem.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
        let file = Self { name: format!("{stem}-{}", digest(&bytes)), path: Some(path.into()) };
        file.read(Path::new("")).map(|_| file)
    }

    fn read(&self, fixtures: &Path) -> Result<Rows> {
        let fixture = fixtures.join("tables").join(format!("{}.csv", self.name));
        let path = self.path.as_ref().unwrap_or(&fixture);
        let table = read_table(path, TableOptions::default(), &|| false)?;
        let (data, _) = table
            .dataset(&Selection::of_targets(["class"]))
            .with_context(|| path.display().to_string())?;
        for column in data.columns() {
            ensure!(
                column.categories().is_empty() && column.values().iter().all(|v| v.is_finite()),
                "{}: the column {:?} has text or a gap, and the network reads only numbers; remove it",
                path.display(),
                column.name()
            );
        }
        let labels: Vec<_> = (0..data.rows()).map(|row| data.decisions().row(row)).collect();
        let names = Vec::from_iter(std::collections::BTreeSet::from_iter(&labels));
        let classes = labels.iter().map(|label| names.partition_point(|&n| n < label) as Class);
        Ok(Rows { classes: classes.collect(), columns: data.columns().to_vec() })
    }
}

impl Perceptron {
    pub(crate) fn name(&self) -> String {
        let name = format!("{}-mlp", self.data.name);
        if self.is_kept { name } else { format!("{name}-{}", self.seed) }
    }

    /// The rows that it is trained on, and the unseen ones: a fifth of each class.
    pub(crate) fn split(&self, fixtures: &Path) -> Result<(Rows, Rows)> {
        let all = self.data.read(fixtures)?;
        let mut order: Vec<usize> = (0..all.classes.len()).collect();
        order.shuffle(&mut Pcg64Mcg::seed_from_u64(self.seed));
        order.sort_by_key(|&row| all.classes[row]);
        let mut unseen: Vec<usize> = order.iter().copied().step_by(UNSEEN_ODDS).collect();
        unseen.sort_unstable();
        let seen: Vec<_> =
            (0..order.len()).filter(|row| unseen.binary_search(row).is_err()).collect();
        Ok((all.select(&seen), all.select(&unseen)))
    }
}

impl Rows {
    /// The rows end to end.
    pub(crate) fn inputs(&self) -> Vec<f32> {
        let row = |row: usize| self.columns.iter().map(move |column| column.values()[row] as f32);
        (0..self.classes.len()).flat_map(row).collect()
    }

    pub(crate) fn truth(&self) -> Result<Decisions> {
        decisions(self.classes.iter().map(|&class| class as usize))
    }

    /// The class of `model`'s highest output for each row.
    pub(crate) fn decided_by(&self, model: &mut RowModel) -> Result<Decisions> {
        let highest = |row: &[f32]| (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b]));
        decisions(model.run(&self.inputs())?.chunks(model.outputs()).filter_map(highest))
    }

    fn select(&self, rows: &[usize]) -> Self {
        let select = |it: &Column| Column::numbers(it.name(), rows.iter().map(|&r| it.values()[r]));
        Self {
            columns: self.columns.iter().map(select).collect(),
            classes: rows.iter().map(|&row| self.classes[row]).collect(),
        }
    }
}

fn decisions(classes: impl Iterator<Item = usize>) -> Result<Decisions> {
    let names: Vec<String> = classes.map(|class| class.to_string()).collect();
    Ok(Decisions::new(&[Column::text("class", names.iter().map(String::as_str))])?)
}

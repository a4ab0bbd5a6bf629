//! The results of a run: a file for each job as it ends, and a file for each table once packed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use autex::files::{FileError, read_text, write_atomically};

use super::Record;

pub(super) struct Store {
    folder: PathBuf,
    /// By key, with the file that has each.
    packed: BTreeMap<String, (PathBuf, Record)>,
}

impl Store {
    pub(super) fn open(folder: &Path) -> Result<Self> {
        let (tables, mut packed) = (folder.join("tables"), BTreeMap::new());
        let files = tables.is_dir().then(|| fs::read_dir(&tables)).transpose();
        for file in files.map_err(|error| FileError::new(&tables, error))?.into_iter().flatten() {
            let path = file?.path();
            if path.extension().is_none_or(|it| it != "jsonl") {
                continue;
            }
            let text = read_text(&path)?;
            for (number, line) in (1..).zip(text.lines()).filter(|(_, it)| !it.trim().is_empty()) {
                let record = Record::parse(line, &format!("line {number} of {}", path.display()))?;
                packed.insert(record.key.clone(), (path.clone(), record));
            }
        }
        Ok(Self { folder: folder.into(), packed })
    }

    /// A job's own file is the later result, since packing removes it.
    pub(super) fn get(&self, key: &str) -> Result<Option<Record>> {
        let packed = || self.packed.get(key).map(|(_, record)| record.clone());
        Ok(Record::load(&self.own_file(key))?.or_else(packed))
    }

    pub(super) fn put(&self, record: Record) -> Result<Record> {
        write(&self.own_file(&record.key), [&record]).map(|()| record)
    }

    /// Moves the files of `jobs`, each a key and a table, into their tables' files, and counts them.
    pub(super) fn pack<'a>(
        &mut self,
        jobs: impl Iterator<Item = (String, &'a str)>,
    ) -> Result<usize> {
        let mut moved = Vec::new();
        for (key, table) in jobs {
            let own = self.own_file(&key);
            let Some(record) = Record::load(&own)? else { continue };
            let file = self.packed.remove(&key).map(|(file, _)| file);
            let file = file.unwrap_or_else(|| self.folder.join(format!("tables/{table}.jsonl")));
            self.packed.insert(key, (file, record));
            moved.push(own);
        }
        let mut files: BTreeMap<&Path, Vec<&Record>> = BTreeMap::new();
        self.packed.values().for_each(|(file, record)| files.entry(file).or_default().push(record));
        files.into_iter().try_for_each(|(file, records)| write(file, records))?;
        for own in &moved {
            fs::remove_file(own).map_err(|error| FileError::new(own, error))?;
        }
        Ok(moved.len())
    }

    fn own_file(&self, key: &str) -> PathBuf {
        self.folder.join(format!("jobs/{key}.json"))
    }
}

fn write<'a>(path: &Path, records: impl IntoIterator<Item = &'a Record>) -> Result<()> {
    let line = |record| Ok(serde_json::to_string(record)? + "\n");
    let text = records.into_iter().map(line).collect::<Result<String>>()?;
    path.parent().map_or(Ok(()), fs::create_dir_all).with_context(|| path.display().to_string())?;
    Ok(write_atomically(path, text)?)
}

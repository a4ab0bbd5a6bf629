//! Tables and rules in files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use autex_automata::code::Language;
use autex_automata::formats::json;
use autex_pbre::{Entities, Error, Report, RuleSet, Table, TableOptions};

use super::{Scaling, lock, to_code};
use crate::files::{FileError, check_writable, read_text, write_atomically};

/// The size of the largest table that is read.
const MAX_TABLE_BYTES: u64 = 4 << 30;

/// Why a table or rules could not be read or saved.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StorageError {
    /// The file itself is at fault.
    #[error(transparent)]
    File(#[from] FileError),
    /// What it holds, or should hold, is.
    #[error("{}: {fault}", path.display())]
    Content {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        fault: Error,
    },
}

fn content_of(path: &Path) -> impl Fn(Error) -> StorageError {
    |fault| StorageError::Content { path: path.to_owned(), fault }
}

/// The formats in which rules are saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RulesFormat {
    /// Text for people.
    Text,
    /// JSON, which [`load`] reads back.
    Json,
    /// A Home Assistant automation.
    HomeAssistant,
    /// [Code with no dependency](to_code).
    Code(Language),
}

impl RulesFormat {
    const EXTENSIONS: &[(&str, Self)] = &[
        ("json", Self::Json),
        ("txt", Self::Text),
        ("yaml", Self::HomeAssistant),
        ("yml", Self::HomeAssistant),
        ("c", Self::Code(Language::C)),
        ("py", Self::Code(Language::Python)),
    ];

    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        let extension = path.extension().unwrap_or_default();
        let known = Self::EXTENSIONS.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name));
        known.map(|&(_, format)| format).ok_or_else(|| {
            let names: Vec<&str> = Self::EXTENSIONS.iter().map(|&(name, _)| name).collect();
            FileError::new(path, format!("rules are saved as .{}", names.join(", .")))
        })
    }
}

/// Writes `rules` atomically, in the format that the extension names. Only an automation needs
/// `entities`; it is [added](RuleSet::add_to_automations) to those in the file, and runs that
/// do so at the same time take turns.
pub fn save(rules: &RuleSet, path: &Path, entities: &Entities) -> Result<(), StorageError> {
    let _turn = if RulesFormat::of(path)? == RulesFormat::HomeAssistant {
        check_writable(path)?;
        Some(lock::take_turn(path).map_err(|error| FileError::new(path, error))?)
    } else {
        None
    };
    Ok(write_atomically(path, text_to_save(rules, path, entities)?)?)
}

/// [Saves](save) the rules of `report` that are [`chosen_for`] the file. The header of code names the
/// table that is their `source`, and has their scores.
pub fn save_report(
    report: &Report,
    source: &str,
    path: &Path,
    entities: &Entities,
) -> Result<(), StorageError> {
    let RulesFormat::Code(language) = RulesFormat::of(path)? else {
        return save(chosen_for(report, path)?, path, entities);
    };
    let origin = format!("They were made from {source}.\n{}", report.scores());
    let code = to_code(&report.rules, language, &origin);
    Ok(write_atomically(path, code.map_err(|error| FileError::new(path, error))?)?)
}

/// The rules of `report` that belong in a file at `path`: for an automation, those that
/// [read no effect](Report::rules_to_automate).
pub fn chosen_for<'a>(report: &'a Report, path: &Path) -> Result<&'a RuleSet, StorageError> {
    match RulesFormat::of(path)? {
        RulesFormat::HomeAssistant => report.rules_to_automate().map_err(content_of(path)),
        _ => Ok(&report.rules),
    }
}

/// What [`save`] would write.
pub fn text_to_save(
    rules: &RuleSet,
    path: &Path,
    entities: &Entities,
) -> Result<String, StorageError> {
    match RulesFormat::of(path)? {
        RulesFormat::Text => Ok(rules.to_string()),
        RulesFormat::Json => Ok(rules.to_json()),
        RulesFormat::Code(language) => {
            let origin = "Where they came from and how faithful they are were not recorded.";
            Ok(to_code(rules, language, origin).map_err(|error| FileError::new(path, error))?)
        }
        RulesFormat::HomeAssistant => {
            // Not decoded, so that every byte of the other automations is written back.
            let earlier = path.is_file().then(|| std::fs::read_to_string(path)).transpose();
            let earlier = earlier.map_err(|error| FileError::new(path, error))?;
            rules
                .add_to_automations(&earlier.unwrap_or_default(), entities)
                .map_err(content_of(path))
        }
    }
}

/// Reads rules that were saved as JSON.
pub fn load(path: &Path) -> Result<RuleSet, StorageError> {
    RuleSet::from_json(read_text(path)?).map_err(content_of(path))
}

/// Whether `path` is a regular file that says that it holds rules.
pub fn is_stored_at(path: &Path) -> bool {
    let says_so = |text: String| json::format_of(&text).ok().flatten();
    path.is_file() && read_text(path).ok().and_then(says_so).as_deref() == Some(RuleSet::FORMAT)
}

/// Reads `{"mean": [...], "scale": [...]}`: the offset and the divisor of each numeric column, as
/// scikit-learn's `StandardScaler` has them.
pub fn read_scaling(path: &Path) -> Result<Scaling, FileError> {
    #[derive(serde::Deserialize)]
    struct Scaler {
        #[serde(alias = "mean_", alias = "offset")]
        mean: Vec<f64>,
        #[serde(alias = "scale_", alias = "std")]
        scale: Vec<f64>,
    }
    match serde_json::from_str(&read_text(path)?) {
        Ok(Scaler { mean, scale }) if mean.len() == scale.len() => {
            Ok(Scaling::Listed(mean.into_iter().zip(scale).collect()))
        }
        Ok(_) => Err(FileError::new(path, "\"mean\" and \"scale\" differ in length")),
        Err(error) => Err(FileError::new(path, error)),
    }
}

/// Reads a CSV file or an `.xlsx` workbook, or standard input for `-`. It gives up when `stop` returns true.
pub fn read_table(
    path: &Path,
    options: TableOptions,
    stop: &dyn Fn() -> bool,
) -> Result<Table, StorageError> {
    let fault = |cause: &dyn std::fmt::Display| StorageError::from(FileError::new(path, cause));
    let too_large = || fault(&"the table is over the limit of 4 GiB; keep a sample of its rows");
    let mut bytes = Vec::new();
    let source: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        let file = File::open(path).map_err(|error| fault(&error))?;
        match file.metadata().map_or(0, |metadata| metadata.len()) {
            size @ ..=MAX_TABLE_BYTES => bytes.reserve(size as usize + 1),
            _ => return Err(too_large()),
        }
        Box::new(file)
    };
    source.take(MAX_TABLE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| fault(&error))?;
    if bytes.len() as u64 > MAX_TABLE_BYTES {
        return Err(too_large());
    }
    Table::parse_with(bytes, options, stop).map_err(content_of(path))
}

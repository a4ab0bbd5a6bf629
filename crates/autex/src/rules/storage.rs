//! Tables and rules in files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use autex_automata::formats::json;
use autex_pbre::{Entities, RuleSet, Table, TableOptions};

use super::Scaling;
use crate::files::{FileError, read_text, write_atomically};

/// The size of the largest table that is read.
const MAX_TABLE_BYTES: u64 = 4 << 30;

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
}

impl RulesFormat {
    const EXTENSIONS: &[(&str, Self)] = &[
        ("json", Self::Json),
        ("txt", Self::Text),
        ("yaml", Self::HomeAssistant),
        ("yml", Self::HomeAssistant),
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
/// `entities`.
pub fn save(rules: &RuleSet, path: &Path, entities: &Entities) -> Result<(), FileError> {
    let text = match RulesFormat::of(path)? {
        RulesFormat::Text => rules.to_string(),
        RulesFormat::Json => rules.to_json(),
        RulesFormat::HomeAssistant => {
            rules.to_home_assistant(entities).map_err(|error| FileError::new(path, error))?
        }
    };
    write_atomically(path, text)
}

/// Reads rules that were saved as JSON.
pub fn load(path: &Path) -> Result<RuleSet, FileError> {
    RuleSet::from_json(read_text(path)?).map_err(|error| FileError::new(path, error))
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

/// Reads a CSV file, or standard input for `-`. It gives up when `stop` returns true.
pub fn read_table(
    path: &Path,
    options: TableOptions,
    stop: &dyn Fn() -> bool,
) -> Result<Table, FileError> {
    let fault = |cause: &dyn std::fmt::Display| FileError::new(path, cause);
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
    Table::parse_with(bytes, options, stop).map_err(|error| fault(&error))
}

//! The files that a command line reads, none of which it may write.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use same_file::Handle;

use crate::files::{FileError, check_writable};

/// Every argument but `--output` that names a file, so that no flag can be forgotten.
pub(super) struct Inputs(Vec<PathBuf>);

impl Inputs {
    pub(super) fn of(matches: &ArgMatches) -> Self {
        let Some((_, matches)) = matches.subcommand() else { return Self(Vec::new()) };
        let ids = matches.ids().filter(|&id| id != "output");
        let values = ids.filter_map(|id| matches.get_raw(id.as_str())).flatten();
        // A command to run may name its own files.
        let paths = values.flat_map(|value| {
            let parts = value.to_str().unwrap_or_default().split([' ', '=', '\'', '"']);
            parts.map(OsStr::new).chain([value]).map(PathBuf::from)
        });
        Self(paths.filter(|path| path.is_file()).collect())
    }

    /// Fails if `path` could not be written later, or if that would destroy an input.
    pub(super) fn check_output(&self, path: &Path) -> Result<(), FileError> {
        if path.is_file()
            && let Ok(output) = Handle::from_path(path)
        {
            let mut inputs = self.0.iter().map(Handle::from_path).chain([Handle::stdin()]);
            if inputs.any(|input| input.is_ok_and(|input| input == output)) {
                let cause = "it is an input too, and would be lost; give another name to -o";
                return Err(FileError::new(path, cause));
            }
        }
        check_writable(path)
    }
}

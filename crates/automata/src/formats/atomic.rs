//! Writing files so that none is ever left half written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::files::FileError;

/// Replaces the file at `path` in one step: after a fault or a kill, the earlier file is intact.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    let write = || match Draft::beside(path)? {
        Some(draft) => draft.finish(contents.as_ref()),
        None => fs::write(path, contents.as_ref()),
    };
    write().map_err(|error| unwritable(path, &error))
}

/// Fails where [`write_atomically`] would, so that a bad path is found before the work starts.
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    Draft::beside(path).map(drop).map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> FileError {
    match error.kind() {
        io::ErrorKind::NotFound => FileError::new(path, "its folder does not exist; create it"),
        kind => FileError::new(path, format_args!("cannot be written: {kind}")),
    }
}

/// A temporary file in its target's folder, where renaming it is atomic.
struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// `None` for a device or a pipe, which must not be replaced.
    fn beside(path: &Path) -> io::Result<Option<Self>> {
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let earlier = match fs::metadata(path) {
            Ok(earlier) if earlier.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(earlier) if !earlier.is_file() => return Ok(None),
            Ok(earlier) => File::options().append(true).open(path).map(|_| Some(earlier))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let folder = target.parent().unwrap_or(&target);
        // Created by `File`, it gets the usual permissions and not tempfile's private ones.
        let file =
            tempfile::Builder::new().prefix(".autex").make_in(folder, |at| File::create_new(at))?;
        if let Some(earlier) = earlier {
            file.as_file().set_permissions(earlier.permissions())?;
        }
        Ok(Some(Self { file, target }))
    }

    fn finish(mut self, contents: &[u8]) -> io::Result<()> {
        self.file.write_all(contents)?;
        self.file.as_file().sync_all()?;
        self.file.persist(self.target).map(drop).map_err(io::Error::from)
    }
}

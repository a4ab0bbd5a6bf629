//! Taking turns at a file that is read, changed and written back.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

/// Another run needs the lock only for a moment, so whoever keeps it this long is no such run.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(5);

/// Waits until no other thread or process of autex is changing the file at `path`. The turn ends
/// when the result is dropped, or with the process.
///
/// The file itself is replaced when it is written, so the lock is on its folder. Where a folder
/// cannot be locked, as on Windows and NFS, it is on an empty file in that folder.
pub(super) fn take_turn(path: &Path) -> io::Result<File> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    match File::open(folder).and_then(locked) {
        Err(error) if error.kind() != io::ErrorKind::TimedOut => {
            let mut options = File::options();
            locked(options.write(true).create(true).open(folder.join(".autex.lock"))?)
        }
        turn => turn,
    }
}

fn locked(file: File) -> io::Result<File> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if start.elapsed() > PATIENCE => {
                let cause =
                    "another program keeps its folder locked; try again when that has ended";
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
        }
    }
}

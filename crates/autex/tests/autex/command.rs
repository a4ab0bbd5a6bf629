//! Runs the built `autex` in a folder of its own.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) fn fixture(path: &str) -> String {
    format!("{}/../../fixtures/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub(crate) fn network(name: &str) -> String {
    fixture(&format!("networks/{name}.safetensors"))
}

/// A folder of other people's files, if `AUTEX_THIRD_PARTY` says where they are.
pub(crate) fn third_party(name: &str) -> Option<PathBuf> {
    let root = std::env::var_os("AUTEX_THIRD_PARTY");
    if root.is_none() {
        let thread = std::thread::current();
        let test = thread.name().unwrap_or(name);
        // The harness would hide what `eprintln!` writes.
        let _ = writeln!(std::io::stderr(), "skipped {test}: AUTEX_THIRD_PARTY is not set");
    }
    root.map(|root| PathBuf::from(root).join(name))
}

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).expect("a writable folder");
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).expect("a text file")
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_autex"));
        command.args(args).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs a line of `sh`, in which `"$@"` is autex with `args`.
    #[cfg(target_os = "linux")]
    pub(crate) fn in_shell(&self, line: &str, args: &[&str]) -> Outcome {
        let mut shell = Command::new("sh");
        shell.args(["-c", line, "sh", env!("CARGO_BIN_EXE_autex")]).args(args);
        Outcome(shell.current_dir(self.0.path()).output().expect("sh runs"))
    }

    pub(crate) fn autex(&self, args: &[&str]) -> Outcome {
        self.autex_reading(args, "")
    }

    pub(crate) fn autex_reading(&self, args: &[&str], input: &str) -> Outcome {
        let mut child = self.command(args).spawn().expect("autex starts");
        // A command that fails early never reads its input.
        let _ = child.stdin.take().expect("a pipe").write_all(input.as_bytes());
        Outcome(child.wait_with_output().expect("autex ends"))
    }
}

pub(crate) struct Outcome(pub(crate) std::process::Output);

impl Outcome {
    /// Standard output, after an exit with `status` and nothing on standard error.
    #[track_caller]
    pub(crate) fn text(self, status: i32) -> String {
        let errors = String::from_utf8_lossy(&self.0.stderr);
        assert_eq!((self.0.status.code(), &*errors), (Some(status), ""));
        String::from_utf8(self.0.stdout).expect("UTF-8")
    }

    #[track_caller]
    pub(crate) fn json(self, status: i32) -> Value {
        serde_json::from_str(&self.text(status)).expect("one JSON object")
    }

    #[track_caller]
    pub(crate) fn assert_refused(self, cause: &str) {
        let errors = String::from_utf8_lossy(&self.0.stderr);
        assert_eq!(self.0.status.code(), Some(2), "{errors}");
        assert!(errors.contains(cause), "{errors:?} lacks {cause:?}");
        assert!(self.0.stdout.is_empty());
    }
}

//! Figures that another program measures: `benches/peers/papers.py`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result, ensure};
use autex_automata::{Alphabet, Symbol, Words};

use super::{Context, Figures};

/// What the script's `job` finds for a `model` and some `words`. It runs in the virtual environment `AUTEX_VENV`.
pub(super) fn ask(
    context: &Context<'_>,
    job: &str,
    model: &Path,
    alphabet: &Alphabet,
    words: &Words,
) -> Result<Figures> {
    let root = context.fixtures.join("..");
    let venv =
        std::env::var_os("AUTEX_VENV").map_or_else(|| root.join("target/venv"), PathBuf::from);
    let python = venv.join("bin/python");
    let script = root.join("benches/peers/papers.py");
    let mut command = Command::new(&python);
    command.arg("-B").arg(script).arg(job).arg(model);
    let mut peer = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| {
            format!(
                "{} does not start; `just reproduce paper` installs it with the peers",
                python.display()
            )
        })?;
    let names = |word: &[Symbol]| {
        Vec::from_iter(word.iter().map(|symbol| &alphabet.names()[symbol.index()]))
    };
    let question = serde_json::to_vec(&Vec::from_iter(words.iter().map(names)))?;
    // A peer that has failed reads nothing, and its own message says more.
    let _ = peer.stdin.take().map(|mut input| input.write_all(&question));
    let output = peer.wait_with_output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "the peer failed: {}",
        errors.lines().last().unwrap_or_default()
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

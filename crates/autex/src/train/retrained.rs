//! A network that was trained further, and how that went.

use std::fmt;
use std::time::Duration;

use autex_automata::Deadline;
use autex_neural::train::Stop;
use serde::Serialize;
use serde_json::{Value, json};

use super::changes::Changes;
use crate::model::Model;

/// A network that was trained further, and how that went.
#[derive(Debug)]
#[non_exhaustive]
pub struct Retrained {
    /// The network, read as its origin was. [`Model::save`] writes it.
    pub model: Model,
    /// What each audit found. The first is of the origin.
    pub turns: Vec<Turn>,
    /// Which of those is the audit of `model`.
    pub kept: usize,
    /// The epochs of all turns together.
    pub epochs: usize,
    /// Why it ended.
    pub ending: Ending,
    /// What changed on the [user's words](super::Retraining::words).
    pub changes: Changes,
    /// What changed on the labelled words, if it was trained on any.
    pub on_file: Option<Changes>,
    /// How long it took.
    pub elapsed: Duration,
}

/// What one audit found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Turn {
    /// How many violations it gathered.
    pub violations: usize,
    /// The length of the shortest.
    pub shortest: Option<usize>,
}

/// Why no more was trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// An audit found nothing.
    NoViolation,
    /// All turns were taken.
    Turns,
    /// As a single training ends.
    Training(Stop),
}

impl Ending {
    /// That of a run which `deadline` has ended.
    pub(super) fn of(deadline: &Deadline) -> Self {
        Self::Training(if deadline.is_interrupted() { Stop::Interrupted } else { Stop::TimeLimit })
    }

    /// `no-violation`, `turns`, or the [name](Stop::name) of a training's stop.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoViolation => "no-violation",
            Self::Turns => "turns",
            Self::Training(stop) => stop.name(),
        }
    }
}

impl Retrained {
    /// What `autex train --from --json` prints.
    pub fn to_json(&self) -> Value {
        let alphabet = self.model.alphabet();
        json!({
            "task": self.model.task().name(),
            "alphabet": alphabet.names(),
            "epochs": self.epochs,
            "stop": self.ending.name(),
            "seconds": self.elapsed.as_secs_f64(),
            "turns": self.turns,
            "kept_turn": (!self.turns.is_empty()).then_some(self.kept),
            "on_words": (self.changes.words > 0).then(|| self.changes.to_json(alphabet)),
            "on_file": self.on_file.as_ref().map(|changes| changes.to_json(alphabet)),
        })
    }
}

/// A phrase, such as `the shortest violation has 12 symbols`.
impl fmt::Display for Turn {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shortest {
            None => out.write_str("the audit finds no violation"),
            Some(1) => out.write_str("the shortest violation found has 1 symbol"),
            Some(length) => write!(out, "the shortest violation found has {length} symbols"),
        }
    }
}

/// A summary in a few lines.
impl fmt::Display for Retrained {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.epochs == 1 { "" } else { "s" };
        write!(
            out,
            "Trained for {} epoch{plural} in {:.1} s",
            self.epochs,
            self.elapsed.as_secs_f64()
        )?;
        match self.ending {
            Ending::Training(Stop::TimeLimit) => out.write_str(", until the time limit")?,
            Ending::Training(Stop::Interrupted) => out.write_str(", until interrupted")?,
            _ => {}
        }
        let mut row = |name: &str, value: &dyn fmt::Display| write!(out, "\n  {name:<10}  {value}");
        if let Some(first) = self.turns.first() {
            row("before", first)?;
            match self.kept {
                0 if first.shortest.is_some() => {
                    row("after", &"no turn made that longer, so the weights are as they were")?
                }
                0 => row("after", &"there was nothing to mend, so the weights are as they were")?,
                kept => row("after", &format!("{}, after turn {kept}", self.turns[kept]))?,
            }
        }
        if let Some(changes) = &self.on_file {
            row("the file", changes)?;
        }
        if self.changes.words > 0 {
            row("your words", &self.changes)?;
        }
        for (word, before, after) in &self.changes.shortest {
            let word = crate::abbreviate(self.model.alphabet(), word);
            row("", &format!("{word} went from {before} to {after}"))?;
        }
        Ok(())
    }
}

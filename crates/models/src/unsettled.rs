//! A network whose reading is not settled, and what its user must be asked.

use std::fmt;

use autex_checkpoints::{Assumption, Fallback};
use serde::Serialize;

use crate::questions::{is_about_meaning, question};

/// The questions that keep a network from being used.
///
/// It prints as the network and a list of the questions. How to answer them depends on the
/// interface, which adds that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unsettled {
    /// The network under the first answer to each question, in lines that read like its `forward`.
    pub forward: Vec<String>,
    /// The open questions, each to be answered by a [convention](crate::ModelOptions::conventions).
    pub questions: Vec<Assumption>,
    /// Words whose outputs, in a [`Check`](crate::Check), would answer them. There are none where
    /// the questions are only about what the outputs mean.
    pub words: Vec<String>,
    /// Whether a check was given, whose words leave these questions open.
    pub was_checked: bool,
}

impl Unsettled {
    /// Whether some question has a [usual answer](crate::ModelOptions::assumes_usual).
    pub fn has_usual_answers(&self) -> bool {
        self.questions.iter().any(|open| open.fallback == Fallback::Usual)
    }

    /// The questions that have no usual answer.
    pub fn without_usual_answer(&self) -> impl Iterator<Item = &Assumption> {
        self.questions.iter().filter(|open| open.fallback != Fallback::Usual)
    }

    /// The [words](Self::words) as a list in Python.
    pub fn word_list(&self) -> String {
        let quoted =
            self.words.iter().map(|word| serde_json::Value::from(word.as_str()).to_string());
        format!("[{}]", Vec::from_iter(quoted).join(", "))
    }
}

impl fmt::Display for Unsettled {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_run = self.questions.iter().all(|open| is_about_meaning(&open.name));
        out.write_str(match (is_run, self.was_checked) {
            (true, _) => "nothing says what the model's outputs mean.",
            (false, true) => {
                "the outputs that were checked fit several readings, which differ on other words."
            }
            (false, false) => "the file does not say all about how the network is run.",
        })?;
        if !self.forward.is_empty() {
            out.write_str(if is_run { " It runs so:\n" } else { " It may be this:\n" })?;
            self.forward.iter().try_for_each(|line| write!(out, "\n    {line}"))?;
        }
        out.write_str("\n")?;
        for Assumption { name, value, alternatives, fallback, .. } in &self.questions {
            let name = name.escape_debug().to_string();
            let text = question(&name).unwrap_or("Which is it?");
            let usual = if *fallback == Fallback::Usual { " (usual)" } else { "" };
            let others = alternatives.iter().map(|other| format!(" | {}", other.escape_debug()));
            let others: String = others.collect();
            write!(out, "\n  {text}\n      {name}={}{usual}{others}", value.escape_debug())?;
        }
        Ok(())
    }
}

impl std::error::Error for Unsettled {}

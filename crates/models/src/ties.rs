//! Which verdicts are so narrow that another runtime's rounding could turn them.

use autex_automata::{BlackBox, ModelError, Task, Words};

use crate::Model;

/// Outputs this close to a tie could fall the other way.
const MARGIN: f32 = 1e-3;

impl Model {
    /// For each word, whether one class wins by a margin.
    pub(crate) fn wins_clearly(&mut self, words: &Words) -> Result<Vec<bool>, ModelError> {
        let threshold = self.threshold().unwrap_or(0.0);
        if self.task() == Task::LanguageModel {
            let top_k = self.top_k();
            let mut verdicts_at = |shift: f32| {
                let language = self.language_model()?;
                match top_k {
                    Some(k) => language.top_k_acceptor(k, -shift).answer(words),
                    None => language.acceptor(threshold * f64::from(1.0 + shift)).answer(words),
                }
            };
            let lenient = verdicts_at(-MARGIN)?;
            let strict = verdicts_at(MARGIN)?;
            return Ok(lenient.into_iter().zip(strict).map(|(a, b)| a == b).collect());
        }
        let has_lead = |outputs: &[f32]| {
            let mut rivals = outputs.to_vec();
            rivals.extend((outputs.len() == 1).then_some(threshold as f32));
            rivals.sort_by(|a, b| b.total_cmp(a));
            matches!(rivals[..], [first, second, ..] if first - second > MARGIN * first.abs().max(1.0))
        };
        // A black box may give verdicts as 0 and 1, which no rounding moves.
        let is_black_box = !self.has_states();
        let is_exact =
            |outputs: &[f32]| is_black_box && outputs.iter().all(|output| output.fract() == 0.0);
        let rows = self.outputs(words)?;
        Ok(rows.chunks(self.width().max(1)).map(|row| has_lead(row) || is_exact(row)).collect())
    }
}

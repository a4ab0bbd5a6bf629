//! What makes a result of any kind easier for its reader: exceptions like their own words, and advice.

use std::sync::Arc;

use autex_automata::{Automaton, Output, Words};
use autex_learners::Stop;
use autex_words::{Counting, Sample};

use crate::exceptions::{Exception, Exceptions};
use crate::extraction::Extraction;
use crate::job::Job;

/// Amends an `extraction` that was measured on the `held_out` words, or on fresh ones.
pub(crate) fn amend(extraction: &mut Extraction, held_out: &Words, job: &mut Job<'_>) {
    let config = &job.options.config.driver;
    let symbols = job.model.symbols();
    extraction.given_words = Some(Arc::new(job.given.training.clone()));
    if held_out.is_empty() && symbols > config.large_alphabet && !job.model.is_language_model() {
        extraction.notes.push(format!(
            "Random words over {symbols} symbols are unlike real ones, so the fidelity may say \
             nothing of yours. Give some with `words`."
        ));
    }

    // Shrunk and pumped words are the shortest, but an owner would never meet them.
    let has_classes = extraction.balanced_fidelity.is_some();
    let has_failed = matches!(extraction.stop, Stop::Failed(_));
    if has_classes && extraction.fidelity < 1.0 && !held_out.is_empty() && !has_failed {
        let mut sample = Sample::default();
        // The words that were answered in time will do.
        let _ = job.model.ask(|teacher| sample.ask(held_out, Counting::Whole(1), teacher));
        let own = exceptions(&extraction.automaton, &sample, config.max_exceptions);
        if !own.is_empty() {
            extraction.exceptions = own;
        }
    }
}

/// The `most` shortest words of `sample` on which `automaton` differs from the model.
pub(crate) fn exceptions(automaton: &Automaton, sample: &Sample, most: usize) -> Vec<Exception> {
    let has_verdicts = matches!(automaton.run(&[]), Ok(Output::Verdict(_)));
    Exceptions::new(automaton, most, &[sample]).listed(|class| match has_verdicts {
        true => Output::Verdict(class == 1),
        false => Output::Class(class.to_string()),
    })
}

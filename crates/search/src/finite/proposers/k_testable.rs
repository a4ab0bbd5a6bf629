//! Machines that judge each symbol by the few before it. Over a large alphabet, exact learning takes
//! long to get as far as they do.

use autex_learners::Stop;
use autex_learners::k_testable::{Contexts, KTestableConfig};

use crate::finite::own::continuations;
use crate::finite::state::Finite;
use crate::job::Job;
use crate::kind::{Proposer, Search, Status};

/// Offers, once, the machines that know the pairs of symbols in the user's words of one class.
pub(super) struct LastSymbol;

impl Proposer<Finite> for LastSymbol {
    fn name(&self) -> &'static str {
        "the last symbol"
    }

    fn propose(&mut self, search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<Status, Stop> {
        let config = &job.options.config.finite.proposers;
        let symbols = job.model.symbols();
        let is_suited =
            (config.min_symbols_for_pairs..=config.max_symbols_for_pairs).contains(&symbols);
        if search.epoch() > 0 || !is_suited || job.model.classes() != 2 {
            return Ok(Status::Offered);
        }
        for class in [0, 1] {
            let mut pairs = Contexts::new(symbols, 1);
            search.kind.source.own_words(class).for_each(|word| pairs.add_word(word));
            for forgiven in (0..=config.max_forgiven).filter(|_| pairs.visits() > 0) {
                job.model.deadline().check()?;
                let dfa = pairs.dfa(&KTestableConfig { forgiven, ..KTestableConfig::default() });
                search.offer(&dfa.map(|accepts| if accepts { class } else { 1 - class }));
            }
        }
        Ok(Status::Offered)
    }
}

/// Reads off a language model which symbols it allows after the last few, along continuations of
/// the user's words.
pub(super) struct ContextTree(Contexts);

impl ContextTree {
    pub(super) fn new(job: &Job<'_>) -> Self {
        Self(Contexts::new(job.model.symbols(), job.options.config.finite.proposers.max_context))
    }
}

impl Proposer<Finite> for ContextTree {
    fn name(&self) -> &'static str {
        "the context tree"
    }

    fn propose(&mut self, search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<Status, Stop> {
        let Self(contexts) = self;
        let finite = &job.options.config.finite;
        let config = &finite.proposers;
        if !job.model.is_language_model() || job.model.symbols() > config.max_symbols_for_contexts {
            return Ok(Status::Offered);
        }
        if contexts.visits() < config.max_context_visits {
            let seed = search.kind.source.seed();
            let accepted = Vec::from_iter(search.kind.source.own_words(1));
            let queries = search.plan().training / 4;
            let count = |word: &[_], allowed: &[bool]| contexts.add_allowed(word, allowed);
            continuations(
                &accepted,
                queries,
                finite.own_words.stray_share,
                seed,
                &mut job.model,
                count,
            )?;
        }
        for context in (1..=config.max_context).filter(|_| contexts.visits() > 0) {
            for &share in &config.context_shares {
                job.model.deadline().check()?;
                let min_visits = config.min_context_visits;
                let dfa =
                    contexts.dfa(&KTestableConfig { context, min_visits, share, forgiven: 0 });
                search.offer(&dfa.map(u32::from));
            }
        }
        Ok(Status::Offered)
    }
}

//! The search over all words: rounds of tests, until one of them has a finding that is confirmed.

use std::iter::Peekable;

use autex_automata::{BlackBox, Deadline, ModelError, Symbol, Word, Words};
use autex_words::Sampler;

use super::breeding::Breeding;
use super::crew::{Crew, Part};
use super::drawing::test_words;
use super::exploring::{test_difference, visit_novel_states};
use super::kinds::Grouping;
use super::measuring::{ErrorRate, LengthError, bands, error_at, error_on};
use super::monitor::{Monitor, is_failure};
use super::moves::MoveSearch;
use super::options::AuditOptions;
use super::violation::Finding;
use crate::specification::{Census, Specification};

/// Findings are confirmed this many at a time, so that the time limit loses few.
const CONFIRMED_AT_ONCE: usize = 8;

/// The first round's shortest words stop at this length. Only a scope with very few words gets that
/// far, and its longer ones are covered by pumping.
const LONGEST_OF_THE_SHORTEST: usize = 32;

/// A round sends the model about this many times the effort, in symbols.
const SYMBOLS_PER_EFFORT: usize = 32;

/// A round takes a scope's words, or the user's, in parts of about this many times the effort.
const EFFORT_PER_PART: usize = 4;

/// The share of a limit on queries that goes to measuring the error by length.
const MEASURING_SHARE: f64 = 0.125;

/// The search, with what it has found so far.
pub(super) struct Rounds<'a> {
    pub(super) confirmed: Vec<Finding>,
    /// The shortest unconfirmed finding. It is kept only while no finding is confirmed.
    pub(super) doubtful: Option<Finding>,
    /// All findings, confirmed or not, if examples are wanted.
    pub(super) findings: Vec<Finding>,
    /// Whether a whole round was searched, and no confirming was cut short. Only then can the
    /// verdict be that nothing was found.
    pub(super) has_complete_round: bool,
    pub(super) moves: Option<MoveSearch<'a>>,
    pub(super) error_by_length: Vec<LengthError>,
    pub(super) error_on_words: Option<ErrorRate>,
    pub(super) crew: Crew,
    options: &'a AuditOptions,
    census: &'a Census,
    enumeration: Option<Enumeration<'a>>,
    effort: usize,
    sampler: Sampler,
    populations: Vec<Breeding>,
}

/// An exhaustive search. It is used when all the words that count have no more symbols than the
/// rounds would send anyway. The rounds then try those words, shortest first.
struct Enumeration<'a> {
    rest: Peekable<Box<dyn Iterator<Item = Word> + 'a>>,
    /// If they take several rounds, an ordinary one comes first, in case the time does not last.
    first_round: usize,
    words: usize,
    wrong: usize,
    is_finished: bool,
}

/// Counts the words that count, as far as an audit with `options` could try them all.
pub(super) fn census(monitor: &Monitor<'_>, options: &AuditOptions) -> Census {
    let effort = options.config.effort_for(monitor.model.parameters(), None);
    let symbols = effort.saturating_mul(SYMBOLS_PER_EFFORT).saturating_mul(options.rounds);
    monitor.specification.census(monitor.max_length, symbols as u64)
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        monitor: &Monitor<'_>,
        specification: &'a Specification,
        options: &'a AuditOptions,
        census: &'a Census,
    ) -> Self {
        let queries = monitor.queries_left();
        let parameters = monitor.model.parameters();
        let effort = options.config.effort_for(parameters, queries);
        let mut sampler = Sampler::new(monitor.specification.symbols(), options.seed);
        let populations = Breeding::all(monitor, &options.config.breeding, effort, &mut sampler);

        let per_round = round_size(monitor, options) as u64;
        let enumeration = census.total().and_then(|(words, symbols)| {
            // Under a limit on queries, none is spent on other words.
            let first_round = usize::from(symbols > per_round && queries.is_none());
            let rounds = (options.rounds - first_round) as u64;
            let searched = queries.map(|left| left as f64 * options.config.search_share);
            let fits = symbols <= per_round.saturating_mul(rounds)
                && searched.is_none_or(|left| words as f64 <= left);
            let rest: Box<dyn Iterator<Item = Word>> = Box::new(census.words());
            let rest = rest.peekable();
            fits.then_some(Enumeration {
                rest,
                first_round,
                words: 0,
                wrong: 0,
                is_finished: false,
            })
        });
        Self {
            confirmed: Vec::new(),
            doubtful: None,
            findings: Vec::new(),
            has_complete_round: false,
            moves: MoveSearch::new(monitor.model, specification),
            error_by_length: Vec::new(),
            error_on_words: None,
            crew: Crew::new(monitor),
            options,
            census,
            enumeration,
            effort,
            sampler,
            populations,
        }
    }

    /// The error on all the words that count, if they were all tried.
    pub(super) fn exact_error(&self) -> Option<ErrorRate> {
        let all = self.enumeration.as_ref().filter(|all| all.is_finished)?;
        Some(ErrorRate::exact(all.wrong, all.words))
    }

    /// Searches round by round until some findings are confirmed. After an error, what was found
    /// until then is kept.
    pub(super) fn run(
        &mut self,
        monitor: &mut Monitor<'_>,
        grouping: &Grouping<'_>,
    ) -> Result<(), ModelError> {
        let AuditOptions { deadline, config, rounds, .. } = self.options;
        let search_deadline = deadline.share(config.search_share);
        let kept_queries =
            monitor.queries_left().map(|left| left as f64 * (1.0 - config.search_share));
        for round in 0..*rounds {
            monitor.set_deadline(&search_deadline);
            let allowance = monitor.allow_all_but(kept_queries.unwrap_or(0.0) as u64);
            let searched = self.search(monitor, round);
            let is_complete = searched.is_ok();
            let searched = match round {
                0 => searched.and_then(|()| self.measure(monitor)),
                _ => searched,
            };
            drop(allowance);

            let findings = monitor.take_findings();
            if self.options.examples > 0 {
                self.findings.extend_from_slice(&findings);
            }
            // An exact result must not pass over a clear violation because the chosen ones were ties.
            let mut others = if self.enumeration.is_some() { findings.clone() } else { Vec::new() };
            let findings = grouping.representatives(findings);
            if searched.as_ref().is_err_and(is_failure) {
                // The model cannot be asked again, so these are reported without being confirmed.
                self.confirmed = findings;
                return searched;
            }

            // Findings are still confirmed after the time limit or an interrupt, for a moment.
            match deadline.check() {
                Ok(()) => monitor.set_deadline(deadline),
                Err(_) => monitor.set_deadline(&Deadline::after(config.grace)),
            }
            let mut confirmed = self.confirm(monitor, findings);
            others.sort_by(|a, b| a.shortlex().cmp(&b.shortlex()));
            for batch in others.chunks(CONFIRMED_AT_ONCE) {
                if confirmed.is_ok() && self.confirmed.is_empty() {
                    confirmed = self.confirm(monitor, batch.to_vec());
                }
            }
            monitor.set_deadline(deadline);
            self.has_complete_round = (self.has_complete_round || is_complete) && confirmed.is_ok();
            searched.and(confirmed)?;
            if !self.confirmed.is_empty() || self.exact_error().is_some() {
                break;
            }
        }
        Ok(())
    }

    /// Goes on after a violation until there are findings to spare for the examples, with fresh
    /// words and with edits of those that failed.
    pub(super) fn gather(&mut self, monitor: &mut Monitor<'_>) -> Result<(), ModelError> {
        /// With this many times as many findings, examples can be spread over kinds and lengths.
        const SPARE: usize = 4;
        for _ in 1..self.options.rounds {
            self.findings.sort_by(|a, b| a.shortlex().cmp(&b.shortlex()));
            self.findings.dedup();
            let is_enough = self.findings.len() >= self.options.examples.saturating_mul(SPARE);
            if is_enough || self.exact_error().is_some() {
                break;
            }
            let failed = self.findings.iter().chain(&self.confirmed).map(|finding| &finding.word);
            let failed: Words = failed.collect();
            let parts = self.drawing_parts(monitor, &failed);
            let searched = self.crew.run(monitor, parts);
            self.findings.append(&mut monitor.take_findings());
            searched?;
        }
        Ok(())
    }

    fn search(&mut self, monitor: &mut Monitor<'_>, round: usize) -> Result<(), ModelError> {
        let given = &self.options.words;
        let effort = self.effort;
        let part_size = effort.saturating_mul(EFFORT_PER_PART);
        let is_enumerated = self.enumeration.as_ref().is_some_and(|all| round >= all.first_round);
        let is_first = round == 0 && !is_enumerated;
        let mut judged = Vec::new();
        let mut parts: Vec<Part<'_>> = Vec::new();

        // The shortest words take turns with the user's, so that a slow model is asked some of each.
        let mut unasked = given.iter();
        if is_first {
            let shortest = self.census.words().take(effort / 2);
            let mut words = Words::new();
            for word in shortest.take_while(|word| word.len() <= LONGEST_OF_THE_SHORTEST) {
                words.push(&word);
                words.extend(unasked.next());
            }
            parts.push(Box::new(move |monitor| monitor.test(&words)));
        }
        if !is_enumerated {
            parts.append(&mut self.drawing_parts(monitor, given));
        }
        // The rest of the user's words may be very many, so they come after the drawn ones.
        if is_first {
            for words in in_parts(&mut unasked, part_size, usize::MAX) {
                parts.push(Box::new(move |monitor| monitor.test(&words)));
            }
        }

        let slices = self
            .enumeration
            .as_mut()
            .filter(|_| is_enumerated)
            .map(|all| in_parts(&mut all.rest, part_size, round_size(monitor, self.options)));
        let slices = slices.unwrap_or_default();
        judged.resize(slices.len(), Vec::new());
        for (words, judged) in slices.into_iter().zip(&mut judged) {
            parts.push(Box::new(move |monitor| monitor.judge(&words).map(|all| *judged = all)));
        }

        for population in self.populations.iter_mut().filter(|_| !is_enumerated) {
            parts.push(Box::new(move |monitor| population.advance(monitor, given)));
        }
        if is_first {
            parts.push(Box::new(move |monitor| visit_novel_states(monitor, effort)));
        }
        if let Some(moves) = &mut self.moves {
            let lengths = lengths(monitor, self.options);
            let seed = self.sampler.seed();
            parts.push(Box::new(move |monitor| {
                moves.advance(monitor, given, &lengths, effort, seed)
            }));
        }
        self.crew.run(monitor, parts)?;

        if let Some(all) = self.enumeration.as_mut().filter(|_| is_enumerated) {
            let judged = judged.iter().flatten().flatten();
            all.words += judged.clone().count();
            all.wrong += judged.filter(|judgement| judgement.is_wrong()).count();
            all.is_finished = all.rest.peek().is_none();
        }
        // The learner starts from what the others have found.
        if is_first { test_difference(monitor.with_fresh_room(), effort) } else { Ok(()) }
    }

    /// For each length, fresh words with about as many symbols, and edits of some of `originals`.
    fn drawing_parts<'w>(&mut self, monitor: &Monitor<'_>, originals: &'w Words) -> Vec<Part<'w>> {
        let part = |length: usize| -> Part<'w> {
            let count = (self.effort / length).max(2);
            let mut sampler = Sampler::new(monitor.specification.symbols(), self.sampler.seed());
            Box::new(move |monitor| {
                let words = test_words(monitor, &mut sampler, originals, count, length)?;
                monitor.test(&words)
            })
        };
        lengths(monitor, self.options).into_iter().map(part).collect()
    }

    /// Measures the error on the user's words, and then by length. What it meets are findings too.
    fn measure(&mut self, monitor: &mut Monitor<'_>) -> Result<(), ModelError> {
        /// A band gets no fewer words than this, if the queries allow, however long they are.
        const FEWEST: usize = 10;
        let most = self.options.config.measured_words;
        if most == 0 {
            return Ok(());
        }
        self.error_on_words = error_on(monitor.with_fresh_room(), &self.options.words)?;

        let bands = Vec::from_iter(bands(monitor.max_length));
        let affordable = monitor.queries_left().map_or(most, |left| {
            ((left + monitor.queries_used()) as f64 * MEASURING_SHARE) as usize / bands.len().max(1)
        });
        let symbols =
            self.options.config.effort_for(monitor.model.parameters(), None) * EFFORT_PER_PART;
        let mut rows = vec![None; bands.len()];
        let mut parts: Vec<Part<'_>> = Vec::new();
        for (band, row) in bands.into_iter().zip(&mut rows) {
            let count = (symbols / band.end()).max(FEWEST).min(most).min(affordable);
            let census = self.census;
            let seed = self.sampler.seed();
            parts.push(Box::new(move |monitor| {
                error_at(monitor, census, band, count, seed).map(|measured| *row = measured)
            }));
        }
        let measured = self.crew.run(monitor, parts);
        self.error_by_length = rows.into_iter().flatten().collect();
        measured
    }

    /// Keeps those of `findings` that rounding cannot have decided.
    fn confirm(
        &mut self,
        monitor: &mut Monitor<'_>,
        mut findings: Vec<Finding>,
    ) -> Result<(), ModelError> {
        // A network that is run with noise pays a query for each symbol.
        let mut at_once = CONFIRMED_AT_ONCE;
        if monitor.queries_left().is_some() {
            findings.sort_by_key(|finding| finding.word.len());
            at_once = 1;
        }
        let result = findings.chunks(at_once).try_for_each(|batch| {
            for (finding, is_confirmed) in batch.iter().zip(monitor.confirm(batch)?) {
                self.confirmed.extend(is_confirmed.then(|| finding.clone()));
            }
            Ok(())
        });
        let unconfirmed = self.doubtful.take().into_iter().chain(findings);
        if self.confirmed.is_empty() {
            self.doubtful = unconfirmed.min_by_key(|finding| finding.word.len());
        }
        result
    }
}

/// The lengths at which a round draws words.
fn lengths(monitor: &Monitor<'_>, options: &AuditOptions) -> Vec<usize> {
    let longest = monitor.max_length.max(1);
    let shorter = options.config.lengths.iter().filter(|&length| (1..longest).contains(length));
    shorter.copied().chain([longest]).collect()
}

/// How many symbols of a scope's words a round takes.
fn round_size(monitor: &Monitor<'_>, options: &AuditOptions) -> usize {
    options.config.effort_for(monitor.model.parameters(), None).saturating_mul(SYMBOLS_PER_EFFORT)
}

/// Takes `words` in batches of about `size` symbols, until it has `total` symbols.
fn in_parts<W: AsRef<[Symbol]>>(
    words: &mut impl Iterator<Item = W>,
    size: usize,
    total: usize,
) -> Vec<Words> {
    let mut parts: Vec<Words> = Vec::new();
    let mut taken = 0;
    while taken < total
        && let Some(word) = words.next()
    {
        taken += word.as_ref().len();
        match parts.last_mut().filter(|part| part.symbols().len() < size) {
            Some(part) => part.push(word.as_ref()),
            None => parts.push(Words::from_iter([word])),
        }
    }
    parts
}

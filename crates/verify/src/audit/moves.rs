//! A language model's wrong moves: what it allows or forbids, against the specification, after a
//! prefix that is legal.
//!
//! A word is a violation only if the model accepts it to its end. But a model that generates text
//! has gone wrong with the first illegal symbol, so here a prefix is enough.

use std::collections::BTreeMap;

use autex_automata::{Alphabet, Automaton, ModelError, Symbol, Task, Word, WordModel, Words};
use autex_words::Sampler;
use serde_json::{Value, json};

use super::drawing::typical_words;
use super::monitor::Monitor;
use crate::mistake::Mistake;
use crate::specification::{LegalMoves, Place, Position, Specification};

/// A move whose verdict would turn if its probability changed by this share is not reported.
const MARGIN: f64 = 1e-3;

/// A round stops after its first batch if that shows no new wrong move. Otherwise it stops after
/// this many batches in a row without one, or after `MOST_BATCHES`.
const PATIENCE: usize = 4;
const MOST_BATCHES: usize = 32;

/// The most probabilities that are held at once, 32 MB of them.
const MOST_PROBABILITIES: usize = 1 << 22;

/// The most wrong moves that are reported. A large vocabulary may have millions.
const MOST_MOVES: usize = 1000;

/// A move that a language model wrongly allows or forbids in a state of the specification.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WrongMove {
    /// The shortest prefix that was found to show it. Some accepted word begins with it.
    pub prefix: Word,
    /// The state to which that leads, such as `s3`.
    pub state: String,
    /// The symbol, or `None` for the end of the word.
    pub symbol: Option<Symbol>,
    /// The name of the symbol, or what the model calls the end.
    pub name: String,
    /// The model's probability for it after that prefix.
    pub probability: f64,
    /// Whether the model allows the move although it is illegal, or else forbids a legal one.
    pub is_allowed: bool,
}

impl WrongMove {
    /// `wrongly allowed` or `wrongly forbidden`.
    pub fn error(&self) -> &'static str {
        if self.is_allowed { "wrongly allowed" } else { "wrongly forbidden" }
    }

    pub(super) fn to_json(&self, alphabet: &Alphabet) -> Value {
        json!({
            "prefix": alphabet.format(&self.prefix),
            "state": self.state,
            "symbol": self.name,
            "is_end": self.symbol.is_none(),
            "probability": self.probability,
            "error": self.error(),
        })
    }
}

/// The search, with the shortest case of each state and move so far.
pub(super) struct MoveSearch<'a> {
    legal: LegalMoves<'a>,
    /// The name of the end, if the model predicts it.
    end: Option<String>,
    cases: BTreeMap<(Place, usize), Case>,
}

struct Case {
    prefix: Word,
    probability: f64,
    is_allowed: bool,
}

impl<'a> MoveSearch<'a> {
    /// There is one for a language model against an automaton.
    pub(super) fn new(model: &dyn WordModel, specification: &'a Specification) -> Option<Self> {
        let is_language_model = model.task() == Task::LanguageModel;
        let legal = is_language_model.then(|| LegalMoves::of(specification))??;
        Some(Self { legal, end: model.reading().end, cases: BTreeMap::new() })
    }

    /// Does the work of one round. A batch has about `effort` symbols at each of `lengths`.
    pub(super) fn advance(
        &mut self,
        monitor: &mut Monitor<'_>,
        given: &Words,
        lengths: &[usize],
        effort: usize,
        seed: u64,
    ) -> Result<(), ModelError> {
        let specification = monitor.specification;
        let mut sampler = Sampler::new(specification.symbols(), seed);
        let mut idle = PATIENCE - 1;
        for _ in 0..MOST_BATCHES {
            let known = self.cases.len();
            for &length in lengths {
                let count = (effort / length).max(1);
                let mut words = typical_words(monitor, &mut sampler, count, length)?;
                words.extend(sampler.pumped(&specification.outline, count, length).iter());
                words.extend(sampler.choose(given, count).iter());
                let max_length = monitor.max_length;
                let steered = words.iter().map(|word| specification.steer_within(word, max_length));
                self.examine(monitor, &steered.collect())?;
            }
            idle = if self.cases.len() > known { 0 } else { idle + 1 };
            if idle == PATIENCE || self.cases.len() >= MOST_MOVES {
                break;
            }
        }
        Ok(())
    }

    /// Looks at every move after each legal prefix of `words`.
    pub(super) fn examine(
        &mut self,
        monitor: &mut Monitor<'_>,
        words: &Words,
    ) -> Result<(), ModelError> {
        let width = monitor.specification.symbols() + 1;
        let longest = (MOST_PROBABILITIES / width).max(1);
        let first = monitor.model.predictor()?.next_probabilities(&Words::from_iter([[]]))?;
        ModelError::check_answers(first.len(), width)?;

        let words = Vec::from_iter(words.iter().filter(|word| monitor.may_ask(word)));
        let mut words = words.into_iter().map(|word| &word[..word.len().min(longest)]);
        loop {
            let mut legal = Words::new();
            let mut positions = Vec::new();
            while legal.symbols().len() < longest
                && let Some(word) = words.next()
            {
                let along = self.legal.along(word);
                if let Some(length) = along.len().checked_sub(1) {
                    legal.push(&word[..length]);
                    positions.push(along);
                }
            }
            if legal.is_empty() {
                return Ok(());
            }
            let mut positions = positions.into_iter();
            monitor.in_batches(legal.iter(), |monitor, batch| {
                let later = monitor.prefix_probabilities(batch)?;
                let mut later = later.chunks_exact(width);
                for (word, along) in batch.iter().zip(&mut positions) {
                    let rows = [&first[..]].into_iter().chain(later.by_ref().take(word.len()));
                    for (length, (row, position)) in rows.zip(along).enumerate() {
                        self.compare(monitor, &word[..length], &position, row);
                    }
                }
                Ok(())
            })?;
        }
    }

    /// Keeps the moves after `prefix` that the probabilities in `row` get wrong.
    fn compare(
        &mut self,
        monitor: &Monitor<'_>,
        prefix: &[Symbol],
        position: &Position,
        row: &[f64],
    ) {
        let least_in = |row: &[f64]| monitor.model.least_probability(prefix.len(), row);
        let least = least_in(row);
        // Nothing is judged here, as before a model's first full window.
        if least <= 0.0 {
            return;
        }
        for (at, (&probability, is_legal)) in row.iter().zip(&position.is_legal).enumerate() {
            let is_allowed = probability >= least;
            if *is_legal != Some(!is_allowed) {
                continue;
            }
            let key = (position.place, at);
            let is_news = match self.cases.get(&key) {
                Some(case) => prefix.len() < case.prefix.len(),
                None => self.cases.len() < MOST_MOVES,
            };
            if !is_news || !self.counts(monitor, prefix, at, is_allowed) {
                continue;
            }
            let mut shifted = row.to_vec();
            shifted[at] *= if is_allowed { 1.0 - MARGIN } else { 1.0 + MARGIN };
            if (shifted[at] >= least_in(&shifted)) == is_allowed {
                self.cases.insert(key, Case { prefix: prefix.to_vec(), probability, is_allowed });
            }
        }
    }

    /// Whether a word that counts makes move number `at` after `prefix`.
    fn counts(
        &self,
        monitor: &Monitor<'_>,
        prefix: &[Symbol],
        at: usize,
        is_allowed: bool,
    ) -> bool {
        let specification = monitor.specification;
        let mistake = if is_allowed { Mistake::FalseAccept } else { Mistake::FalseReject };
        let is_in_scope = match at < specification.symbols() {
            true => {
                let longer = [prefix, &[Symbol::new(at)]].concat();
                specification.begins_within(&longer, monitor.max_length)
            }
            false => self.end.is_some() && !prefix.is_empty() && specification.is_within(prefix),
        };
        is_in_scope && specification.matters(mistake.right_class())
    }

    /// The wrong moves, those with the shortest prefixes first.
    pub(super) fn into_moves(self, given: &Automaton, alphabet: &Alphabet) -> Vec<WrongMove> {
        let named = |((place, at), case): ((Place, usize), Case)| {
            let Case { prefix, probability, is_allowed } = case;
            let symbol = (at < alphabet.len()).then(|| Symbol::new(at));
            let name = symbol.map(|symbol| alphabet.name(symbol)).or(self.end.as_deref());
            let name = name.unwrap_or_default().to_owned();
            let state = self.legal.name(place, &prefix, given, alphabet);
            WrongMove { prefix, state, symbol, name, probability, is_allowed }
        };
        let mut moves = Vec::from_iter(self.cases.into_iter().map(named));
        moves.sort_by_key(|wrong| wrong.prefix.len());
        moves
    }
}

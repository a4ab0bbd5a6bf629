//! A regular expression for the words that fail as one violation does.
//!
//! It starts as that word alone. Each way to widen it is kept if nearly all sampled words still
//! fail, and fresh words then measure the result.

use std::collections::BTreeSet;

use autex_automata::{Alphabet, ModelError, Repetition, Symbol, Word, Words};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::config::PatternConfig;
use super::monitor::Monitor;
use super::report::Pattern;
use super::violation::Finding;

/// A part of a pattern, such as `(a[bc]){3,}`.
#[derive(Clone, PartialEq)]
struct Piece {
    /// The symbols that are allowed at each position.
    positions: Vec<Vec<Symbol>>,
    /// The least number of repeats.
    times: usize,
    /// Whether any greater number of repeats matches too.
    is_unbounded: bool,
}

/// A small pattern that matches `finding`, and most of whose words fail in the same way, if there is one.
pub(super) fn generalise(
    monitor: &mut Monitor<'_>,
    finding: &Finding,
    config: &PatternConfig,
    seed: u64,
) -> Result<Option<Pattern>, ModelError> {
    let literal = pieces_of(&finding.word);
    let positions: usize = literal.iter().map(|piece| piece.positions.len()).sum();
    if positions > config.max_positions {
        return Ok(None);
    }
    let specification = monitor.specification;
    let all = Vec::from_iter(Symbol::all(specification.symbols()));
    let random = Pcg64Mcg::seed_from_u64(seed);
    let mut widening = Widening { monitor, finding, config, random, pieces: literal.clone() };

    // At each position, try any symbol, and failing that the symbols that the specification treats
    // like the present one. Then try letting the piece repeat without bound.
    for (number, piece) in literal.iter().enumerate() {
        for (at, own) in piece.positions.iter().enumerate() {
            if !widening.try_change(|pieces| pieces[number].positions[at] = all.clone())? {
                let plainest = specification.plainest(own[0]);
                let mut alike = all.clone();
                alike.retain(|&symbol| specification.plainest(symbol) == plainest);
                widening.try_change(|pieces| pieces[number].positions[at] = alike)?;
            }
        }
        widening.try_change(|pieces| pieces[number].is_unbounded = true)?;
    }

    // Try `.*` at the end, and then at the start.
    let anything = Piece { positions: vec![all], times: 0, is_unbounded: true };
    widening.try_change(|pieces| pieces.push(anything.clone()))?;
    widening.try_change(|pieces| pieces.insert(0, anything))?;

    let pieces = widening.pieces.clone();
    if pieces == literal {
        return Ok(None);
    }
    let (failed, sampled) = widening.measure(&pieces, config.test_words)?;
    let alphabet = monitor.model.alphabet();
    let regex = merged(pieces).iter().map(|piece| piece.regex(alphabet)).collect();
    let is_worth_showing = failed as f64 >= config.least_share * sampled as f64;
    Ok(is_worth_showing.then_some(Pattern { regex, failed, sampled }))
}

/// A greedy search that widens a pattern one change at a time.
struct Widening<'a, 'm> {
    monitor: &'a mut Monitor<'m>,
    finding: &'a Finding,
    config: &'a PatternConfig,
    random: Pcg64Mcg,
    /// The widest pattern so far.
    pieces: Vec<Piece>,
}

impl Widening<'_, '_> {
    /// Keeps `change` if nearly all words of the changed pattern fail, and returns whether it did.
    fn try_change(&mut self, change: impl FnOnce(&mut Vec<Piece>)) -> Result<bool, ModelError> {
        let mut wider = self.pieces.clone();
        change(&mut wider);
        if wider == self.pieces {
            return Ok(false);
        }
        let (failed, sampled) = self.measure(&wider, self.config.trial_words)?;
        // At most one word in `trial_words` may be no violation.
        let passed = sampled - failed;
        let is_kept = passed * self.config.trial_words <= sampled;
        if is_kept {
            self.pieces = wider;
        }
        Ok(is_kept)
    }

    /// Draws up to `count` distinct words of `pieces`. Returns how many fail as the finding does,
    /// and how many there were.
    fn measure(&mut self, pieces: &[Piece], count: usize) -> Result<(usize, usize), ModelError> {
        /// A narrow pattern has fewer than `count` words, so the draws have a limit too.
        const DRAWS_PER_WORD: usize = 4;
        let mut distinct = BTreeSet::new();
        for _ in 0..count.saturating_mul(DRAWS_PER_WORD) {
            if distinct.len() < count {
                distinct.insert(self.draw(pieces));
            }
        }
        let are_alike = self.monitor.fail_like(&Words::from_iter(&distinct), self.finding)?;
        let failed = are_alike.into_iter().filter(|&is_alike| is_alike).count();
        Ok((failed, distinct.len()))
    }

    /// A random word of `pieces`, within the audit's `max_length`.
    fn draw(&mut self, pieces: &[Piece]) -> Word {
        let mut room = self.monitor.max_length.saturating_sub(self.finding.word.len());
        let mut word = Word::new();
        for Piece { positions, times, is_unbounded } in pieces {
            let most = if *is_unbounded {
                self.config.extra_repeats.min(room / positions.len())
            } else {
                0
            };
            let extra = self.random.random_range(0..=most);
            room -= extra * positions.len();
            let repeated = positions.iter().cycle().take((times + extra) * positions.len());
            word.extend(repeated.filter_map(|choices| choices.choose(&mut self.random)));
        }
        word
    }
}

/// The pattern of `word` alone: its long repetitions, and runs of one symbol between them.
fn pieces_of(word: &[Symbol]) -> Vec<Piece> {
    let piece = |symbols: &[Symbol], times| Piece {
        positions: symbols.iter().map(|&symbol| vec![symbol]).collect(),
        times,
        is_unbounded: false,
    };
    let Some(repetition) = Repetition::longest(word) else {
        return word.chunk_by(|a, b| a == b).map(|run| piece(&run[..1], run.len())).collect();
    };
    let (before, rest) = word.split_at(repetition.start);
    let mut pieces = pieces_of(before);
    pieces.push(piece(&rest[..repetition.piece], repetition.times));
    pieces.extend(pieces_of(&rest[repetition.span()..]));
    pieces
}

/// Joins adjacent pieces with the same positions, so that `..*` reads `.+`.
fn merged(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.dedup_by(|next, kept| {
        let is_same = next.positions == kept.positions;
        if is_same {
            kept.times += next.times;
            kept.is_unbounded |= next.is_unbounded;
        }
        is_same
    });
    pieces
}

impl Piece {
    fn regex(&self, alphabet: &Alphabet) -> String {
        let body =
            String::from_iter(self.positions.iter().map(|choices| alphabet.regex_of(choices)));
        let count = match (self.times, self.is_unbounded) {
            (1, false) => return body,
            (0, true) => "*".into(),
            (1, true) => "+".into(),
            (times, true) => format!("{{{times},}}"),
            (times, false) => format!("{{{times}}}"),
        };
        let is_atom = self.positions.len() == 1 && !alphabet.is_spaced();
        if is_atom { body + &count } else { format!("({body}){count}") }
    }
}

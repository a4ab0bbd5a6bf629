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

/// A choice of symbols at each of a few positions, repeated `times` or, if it `is_open`, more.
#[derive(Clone, PartialEq)]
struct Piece {
    positions: Vec<Vec<Symbol>>,
    times: usize,
    is_open: bool,
}

/// A pattern around `finding`, if a small one holds mostly such violations.
pub(super) fn generalise(
    monitor: &mut Monitor<'_>,
    finding: &Finding,
    config: &PatternConfig,
    seed: u64,
) -> Result<Option<Pattern>, ModelError> {
    let literal = pieces_of(&finding.word);
    if literal.iter().map(|piece| piece.positions.len()).sum::<usize>() > config.max_positions {
        return Ok(None);
    }
    let specification = monitor.specification;
    let all = Vec::from_iter(Symbol::all(specification.symbols()));
    let random = Pcg64Mcg::seed_from_u64(seed);
    let mut widening = Widening { monitor, finding, config, random, pieces: literal.clone() };

    // Each position takes any symbol, or else any that the specification treats like its own. Then
    // its piece may repeat more often.
    for (number, piece) in literal.iter().enumerate() {
        for (at, own) in piece.positions.iter().enumerate() {
            if !widening.attempt(|pieces| pieces[number].positions[at] = all.clone())? {
                let plainest = specification.plainest(own[0]);
                let alike = all
                    .iter()
                    .copied()
                    .filter(|&symbol| specification.plainest(symbol) == plainest);
                widening.attempt(|pieces| pieces[number].positions[at] = alike.collect())?;
            }
        }
        widening.attempt(|pieces| pieces[number].is_open = true)?;
    }

    // Anything may follow, and anything may come before.
    let anything = Piece { positions: vec![all], times: 0, is_open: true };
    widening.attempt(|pieces| pieces.push(anything.clone()))?;
    widening.attempt(|pieces| pieces.insert(0, anything))?;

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
    fn attempt(&mut self, change: impl FnOnce(&mut Vec<Piece>)) -> Result<bool, ModelError> {
        let mut wider = self.pieces.clone();
        change(&mut wider);
        if wider == self.pieces {
            return Ok(false);
        }
        let (failed, sampled) = self.measure(&wider, self.config.trial_words)?;
        let is_kept = (sampled - failed) * self.config.trial_words <= sampled;
        if is_kept {
            self.pieces = wider;
        }
        Ok(is_kept)
    }

    /// Draws up to `count` distinct words of `pieces`. Returns how many fail as the finding does,
    /// and how many there were.
    fn measure(&mut self, pieces: &[Piece], count: usize) -> Result<(usize, usize), ModelError> {
        // A narrow pattern has fewer words than that, so the draws have a limit too.
        let mut distinct = BTreeSet::new();
        for _ in 0..count.saturating_mul(4) {
            if distinct.len() < count {
                distinct.insert(self.draw(pieces));
            }
        }
        let specification = self.monitor.specification;
        let could_fail = |word: &&Word| {
            specification.class(word) == self.finding.expected && specification.is_within(word)
        };
        let classes =
            self.monitor.classes(&Words::from_iter(distinct.iter().filter(could_fail)))?;
        let failed = classes.into_iter().filter(|&class| class == self.finding.network).count();
        Ok((failed, distinct.len()))
    }

    /// A word of `pieces` that is short enough to count.
    fn draw(&mut self, pieces: &[Piece]) -> Word {
        let mut room = self.monitor.max_length.saturating_sub(self.finding.word.len());
        let mut word = Word::new();
        for Piece { positions, times, is_open } in pieces {
            let most =
                if *is_open { self.config.extra_repeats.min(room / positions.len()) } else { 0 };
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
        is_open: false,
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

/// Joins neighbours with the same positions, so that `..*` reads `.+`.
fn merged(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.dedup_by(|next, kept| {
        let is_same = next.positions == kept.positions;
        if is_same {
            kept.times += next.times;
            kept.is_open |= next.is_open;
        }
        is_same
    });
    pieces
}

impl Piece {
    fn regex(&self, alphabet: &Alphabet) -> String {
        let body =
            String::from_iter(self.positions.iter().map(|choices| alphabet.regex_of(choices)));
        let count = match (self.times, self.is_open) {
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

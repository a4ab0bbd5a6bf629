//! A regular expression for the words that fail as one violation does.
//!
//! It starts as that word alone. Each way to widen it is kept if nearly all sampled words still
//! fail, and fresh words then measure the result.

use autex_automata::{Alphabet, ModelError, Repetition, Symbol, Word};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::report::Pattern;
use super::trial::{Finding, Trial};

/// A word that takes more symbols to write down has no small pattern.
const MOST_POSITIONS: usize = 24;

/// The words that judge a widening, and how many of them may be right.
const TRIED: usize = 16;
const SPARED: usize = 1;

/// The words that measure the result, and how many of them must fail for it to be shown.
const MEASURED: usize = 100;
const FAILING: usize = 60;

/// Sampled words repeat an open piece up to so many times more than they must.
const EXTRA_REPEATS: usize = 20;

/// A choice of symbols at each of a few positions, repeated `times` or, if it `is_open`, more.
#[derive(Clone, PartialEq)]
struct Piece {
    positions: Vec<Vec<Symbol>>,
    times: usize,
    is_open: bool,
}

pub(super) fn generalise(
    finding: &Finding,
    trial: &mut Trial<'_>,
    alphabet: &Alphabet,
    seed: u64,
) -> Result<Option<Pattern>, ModelError> {
    let literal = pieces(&finding.word);
    if literal.iter().map(|piece| piece.positions.len()).sum::<usize>() > MOST_POSITIONS {
        return Ok(None);
    }
    let (target, mut random) = (trial.target, Pcg64Mcg::seed_from_u64(seed));
    let mut failing = |pieces: &[Piece], count: usize| {
        let room = trial.max_length - finding.word.len();
        let mut words = Vec::from_iter((0..count).map(|_| sample(pieces, room, &mut random)));
        words.retain(|word| target.class(word) == finding.spec && target.is_within(word));
        let classes = trial.classes(&words)?;
        Ok::<_, ModelError>(classes.into_iter().filter(|&it| it == finding.network).count())
    };
    let mut best = literal.clone();
    let mut widen = |change: &dyn Fn(&mut Vec<Piece>)| {
        let mut wider = best.clone();
        change(&mut wider);
        let is_kept = wider != best && failing(&wider, TRIED)? + SPARED >= TRIED;
        if is_kept {
            best = wider;
        }
        Ok::<_, ModelError>(is_kept)
    };

    let all = Vec::from_iter(Symbol::all(alphabet.len()));
    let alike = |symbol| {
        Vec::from_iter(
            all.iter().copied().filter(|&it| target.plainest(it) == target.plainest(symbol)),
        )
    };
    for (number, piece) in literal.iter().enumerate() {
        for (at, position) in piece.positions.iter().enumerate() {
            if !widen(&|it| it[number].positions[at].clone_from(&all))? {
                widen(&|it| it[number].positions[at] = alike(position[0]))?;
            }
        }
        widen(&|it| it[number].is_open = true)?;
    }
    let anything = Piece { positions: vec![all.clone()], times: 0, is_open: true };
    widen(&|it| it.push(anything.clone()))?;
    widen(&|it| it.insert(0, anything.clone()))?;
    if best == literal {
        return Ok(None);
    }
    let failed = failing(&best, MEASURED)?;
    let regex = merged(best).iter().map(|piece| piece.regex(alphabet)).collect();
    Ok((failed >= FAILING).then_some(Pattern { regex, failed, sampled: MEASURED }))
}

fn pieces(word: &[Symbol]) -> Vec<Piece> {
    let piece = |symbols: &[Symbol], times| Piece {
        positions: symbols.iter().map(|&symbol| vec![symbol]).collect(),
        times,
        is_open: false,
    };
    match Repetition::longest(word) {
        Some(found @ Repetition { start, piece: length, times, .. }) => {
            let repeated = vec![piece(&word[start..][..length], times)];
            [pieces(&word[..start]), repeated, pieces(&word[start + found.span()..])].concat()
        }
        None => word.chunk_by(|a, b| a == b).map(|run| piece(&run[..1], run.len())).collect(),
    }
}

fn merged(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.dedup_by(|next, kept| {
        let is_same = next.positions == kept.positions;
        if is_same {
            (kept.times, kept.is_open) = (kept.times + next.times, kept.is_open || next.is_open);
        }
        is_same
    });
    pieces
}

/// A word of the pattern that is at most `room` longer than its shortest.
fn sample(pieces: &[Piece], mut room: usize, random: &mut Pcg64Mcg) -> Word {
    let mut word = Word::new();
    for Piece { positions, times, is_open } in pieces {
        let most = if *is_open { EXTRA_REPEATS.min(room / positions.len()) } else { 0 };
        let extra = random.random_range(0..=most);
        room -= extra * positions.len();
        let repeated = positions.iter().cycle().take((times + extra) * positions.len());
        word.extend(repeated.filter_map(|choices| choices.choose(random)));
    }
    word
}

impl Piece {
    fn regex(&self, alphabet: &Alphabet) -> String {
        let body: String =
            self.positions.iter().map(|choices| alphabet.regex_of(choices)).collect();
        let count = match (self.times, self.is_open) {
            (1, false) => return body,
            (0, true) => "*".into(),
            (1, true) => "+".into(),
            (times, true) => format!("{{{times},}}"),
            (times, false) => format!("{{{times}}}"),
        };
        if alphabet.is_spaced() || self.positions.len() > 1 {
            format!("({body}){count}")
        } else {
            body + &count
        }
    }
}

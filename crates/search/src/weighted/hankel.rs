//! Asks the model for a Hankel table. Its suffixes are closed under prefixes, so a recurrent model
//! spends one step on each cell.

use autex_automata::nalgebra::{DMatrix, DVector};
use autex_automata::{ModelError, Symbol, Words};
use autex_learners::weighted::{Row, Table, Target};
use autex_words::Trace;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::outputs::{outputs, target, values};
use crate::access::ModelAccess;
use crate::config::WeightedEpoch;

const LONGEST_PREFIX: usize = 256;
const LONGEST_SUFFIX: usize = 64;
const WORDS_PER_BATCH: usize = 4096;
/// A language model gives a distribution for each suffix; all are hashed onto so many features.
const HASHED_FEATURES: usize = 128;
const WEIGHT_OF_EMPTY_SUFFIX: f32 = 4.0;
/// A candidate is no use if others explain all but this share of the candidates' variance.
const EXPLAINED: f64 = 1e-9;

/// Words as a tree. Node 0 is the empty word.
struct Suffixes {
    words: Words,
    parents: Vec<usize>,
}

/// The table along the first of `traces`.
pub(super) fn fill<'t>(
    traces: &[Trace<'t, f32>],
    shape: &WeightedEpoch,
    seed: u64,
    model: &mut ModelAccess<'_>,
) -> Result<Table<'t>, ModelError> {
    let longest = LONGEST_PREFIX.min(shape.rows / 16).min(model.length_limit() / 2);
    let rows_along = |&trace: &Trace<'t, f32>| {
        let word = &trace.word[..trace.word.len().min(longest)];
        (0..=word.len()).map(move |length| Row {
            prefix: &word[..length],
            outputs: trace.at(length),
            next: word.get(length).copied(),
        })
    };
    let mut rows: Vec<_> = traces.iter().flat_map(rows_along).take(shape.rows).collect();
    if let Some(last) = rows.last_mut() {
        last.next = None;
    }
    let suffixes = Suffixes::choose(traces, shape.suffixes, seed, model)?;
    let count = suffixes.words.len();
    let target = target(model);
    let width = target.width(model.symbols());
    let mut features = Vec::new();
    for rows in rows.chunks(WORDS_PER_BATCH.div_ceil(count)) {
        let words = joined(rows.iter().map(|row| row.prefix), &suffixes.words);
        for outputs in outputs(&words, model)?.chunks_exact(count * width) {
            match target {
                Target::Number => features.extend(outputs.iter().map(|&x| finite(x.into()))),
                Target::Distribution => features.extend(suffixes.hashed(outputs, width)),
            }
        }
    }
    let features = DMatrix::from_vec(features.len() / rows.len().max(1), rows.len(), features);
    Ok(Table { rows, features })
}

impl Suffixes {
    /// Cuts words in two, tries each tail after many heads, and takes the tails that tell most about
    /// the heads for their length, as QR with column pivoting does.
    fn choose(
        traces: &[Trace<'_, f32>],
        most: usize,
        seed: u64,
        model: &mut ModelAccess<'_>,
    ) -> Result<Self, ModelError> {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let longest = LONGEST_SUFFIX.min(most / 2).min(model.length_limit() / 2);
        let mut cut = |trace: Trace<'_, f32>| {
            let longest = trace.word.len().min(longest) as f64;
            trace.word.len() - (rng.random::<f64>().powi(2) * longest).ceil() as usize
        };
        let short = traces.iter().filter(|trace| trace.word.len() <= LONGEST_PREFIX);
        let stride = (short.clone().count() / (16 * most)).max(1);
        let drawn = short.step_by(stride).cycle().take(4 * most);
        let cuts: Vec<_> = drawn.map(|&trace| (trace, cut(trace))).collect();
        // Any tail may follow any head, and the model must be able to read the two together.
        let longest_head = model.length_limit() - longest;
        let heads = cuts.iter().step_by(4).map(|&(trace, at)| (trace, at.min(longest_head)));
        let heads: Vec<_> = heads.collect();
        let mut tails: Vec<_> = cuts.iter().map(|&(trace, at)| &trace.word[at..]).collect();
        tails.sort_unstable();
        tails.dedup();
        let tails: Words = tails.into_iter().collect();

        let mut suffixes = Self { words: Words::from_iter([[]]), parents: vec![0] };
        let mut untold = trial(&heads, &tails, model)?;
        let least = EXPLAINED * untold.iter().map(DVector::norm_squared).sum::<f64>();
        while suffixes.words.len() < most {
            let gain = |at: usize| untold[at].norm_squared() / (tails[at].len() + 2) as f64;
            let best = (0..tails.len()).max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
            let Some(best) = best.filter(|&best| gain(best) > least) else { break };
            suffixes.add(&tails[best]);
            let told = untold[best].normalize();
            untold.iter_mut().for_each(|column| column.axpy(-told.dot(column), &told, 1.0));
        }
        Ok(suffixes)
    }

    fn add(&mut self, suffix: &[Symbol]) {
        let mut parent = 0;
        for end in 1..=suffix.len() {
            let known = self.words.iter().position(|word| word == &suffix[..end]);
            parent = known.unwrap_or_else(|| {
                self.words.push(&suffix[..end]);
                self.parents.push(parent);
                self.words.len() - 1
            });
        }
    }

    /// Features of the distributions after each suffix. One counts by the least probability on the
    /// way to it, as their product would drown every long suffix.
    fn hashed(&self, chances: &[f32], width: usize) -> [f64; HASHED_FEATURES] {
        let mut features = [0.0; HASHED_FEATURES];
        let mut weakest = vec![WEIGHT_OF_EMPTY_SUFFIX; self.parents.len()];
        for (node, &parent) in self.parents.iter().enumerate() {
            if let Some(symbol) = self.words[node].last() {
                weakest[node] = weakest[parent].min(chances[parent * width + symbol.index()]);
            }
            for at in node * width..(node + 1) * width {
                let is_negated = (at as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 63 == 1;
                let root = finite((weakest[node] * chances[at]).sqrt().into());
                features[at % HASHED_FEATURES] += if is_negated { -root } else { root };
            }
        }
        features
    }
}

/// For each tail, how it fares after each head, less the mean. A head is a word and a length.
fn trial(
    heads: &[(Trace<'_, f32>, usize)],
    tails: &Words,
    model: &mut ModelAccess<'_>,
) -> Result<Vec<DVector<f64>>, ModelError> {
    let mut cells = Vec::new();
    for heads in heads.chunks(WORDS_PER_BATCH.div_ceil(tails.len().max(1))) {
        let words = joined(heads.iter().map(|&(trace, length)| &trace.word[..length]), tails);
        cells.append(&mut values(&words, model)?);
    }
    let log_chance = |&(trace, length): &(Trace<'_, f32>, usize)| -> f64 {
        (0..length).map(|at| f64::from(trace.at(at)[trace.word[at].index()]).ln()).sum()
    };
    let is_language = target(model) == Target::Distribution;
    let log_chances =
        is_language.then(|| DVector::from_vec(heads.iter().map(log_chance).collect()));
    let column = |tail: usize| {
        let mut column = DVector::from_fn(heads.len(), |head, _| cells[head * tails.len() + tail]);
        if let Some(log_chances) = &log_chances {
            // The root of the tail's probability, beside that after the head which suits it best.
            column -= log_chances;
            let best = column.iter().copied().fold(f64::MIN, f64::max);
            column.apply(|cell| *cell = ((*cell - best) / 2.0).exp());
        }
        column.apply(|cell| *cell = finite(*cell));
        column.add_scalar(-column.mean())
    };
    Ok((0..tails.len()).map(column).collect())
}

fn joined<'w>(prefixes: impl Iterator<Item = &'w [Symbol]>, suffixes: &Words) -> Words {
    let mut words = Words::new();
    for prefix in prefixes {
        suffixes.iter().for_each(|suffix| words.push_joined(&[prefix, suffix]));
    }
    words
}

/// A cell in which the model overflowed says nothing.
fn finite(cell: f64) -> f64 {
    if cell.is_finite() { cell } else { 0.0 }
}

//! Words of a second class, where random words all get one: among the short words, or up the slope of
//! the model's own score.

use std::collections::BTreeMap;

use autex_automata::{BlackBox, Class, ModelError, Symbol, Word, Words};
use autex_words::Sampler;

use crate::access::ModelAccess;

/// How many of the shortest words are tried on a black box, which may be slow, and on a white one.
const SHORT_WORDS: [usize; 2] = [1 << 10, 1 << 14];
const MUTANTS: usize = 1024;
const MOST_GENERATIONS: usize = 600;
/// The climb ends after so many generations without a better score.
const PATIENCE: usize = 150;
/// The first words found are often the model's mistakes, so the climb goes on for this long.
const LATER_GENERATIONS: usize = 60;
/// Of the words found, those are kept that have this share of the widest margin.
const FIRM: f32 = 0.8;
const MOST_KEPT: usize = 48;

/// The shortest words that do not have the `usual` class.
pub(super) fn short_words(
    usual: Class,
    max_length: usize,
    model: &mut ModelAccess<'_>,
) -> Result<Words, ModelError> {
    let (symbols, most) = (model.symbols(), SHORT_WORDS[usize::from(model.has_states())]);
    let (mut words, mut level) = (Words::new(), Words::from_iter([[]]));
    for _ in 0..max_length {
        if words.len() + level.len() * symbols > most.max(symbols) {
            break;
        }
        let longer =
            |word: &[Symbol]| Vec::from_iter(Symbol::all(symbols).map(|a| [word, &[a]].concat()));
        level = level.iter().flat_map(longer).collect();
        words.extend(level.iter());
    }
    let classes = model.ask(|teacher| teacher.answer(&words))?;
    let unusual = words.iter().zip(classes).filter(|&(_, class)| class != usual);
    Ok(unusual.map(|(word, _)| word).take(MOST_KEPT).collect())
}

/// Words that firmly have another class than the `usual` one.
///
/// The best word of each length and last symbol is kept, and those are edited at random. A single
/// population would settle on one slope, and often on one that leads nowhere.
pub(super) fn climb(
    usual: Class,
    max_length: usize,
    seed: u64,
    model: &mut ModelAccess<'_>,
) -> Result<Words, ModelError> {
    let mut sampler = Sampler::new(model.symbols(), seed);
    let mut elites = BTreeMap::<(usize, Symbol), (f32, Word)>::new();
    let mut mutants = sampler.random(MUTANTS, 1..=max_length);
    let (mut best, mut end, mut generation) = (f32::NEG_INFINITY, PATIENCE, 0);
    while generation < end.min(MOST_GENERATIONS) {
        let margins = match model.margins(&mutants, usual) {
            Ok(Some(margins)) => margins,
            Ok(None) | Err(ModelError::TimeLimit) => break,
            Err(error) => return Err(error),
        };
        for (word, margin) in mutants.iter().zip(margins) {
            let Some(&last) = word.last() else { continue };
            let elite =
                elites.entry((word.len(), last)).or_insert((f32::NEG_INFINITY, Word::new()));
            if margin > elite.0 {
                *elite = (margin, word.to_vec());
            }
            if best <= 0.0 && margin > best + 0.01 {
                end = generation + if margin > 0.0 { LATER_GENERATIONS } else { PATIENCE };
                best = margin;
            }
        }
        // Verdicts alone have no slope.
        if elites.values().all(|&(margin, _)| margin == best) {
            break;
        }
        let mut ranked: Vec<_> = elites.values().collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let leaders = ranked.iter().take(ranked.len().div_ceil(8));
        let parents =
            ranked.iter().chain(leaders.cycle().take(ranked.len())).map(|it| &it.1).collect();
        let edited = sampler.mutations(&parents, MUTANTS);
        mutants = edited.iter().filter(|word| word.len() <= max_length).collect();
        generation += 1;
    }

    let mut found: Vec<_> = elites.into_values().filter(|&(margin, _)| margin > 0.0).collect();
    let widest = found.iter().map(|&(margin, _)| margin).fold(0.0, f32::max);
    found.retain(|&(margin, _)| margin >= FIRM * widest);
    let spread = found.iter().step_by(found.len().div_ceil(MOST_KEPT).max(1));
    Ok(spread.map(|(_, word)| word).collect())
}

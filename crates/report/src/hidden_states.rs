//! The trails that words leave among a network's hidden states, in two dimensions.

use autex_automata::{Automaton, Deadline, Machine, ModelError, Symbol, Word, Words};
use autex_models::{Model, Stepper};
use autex_words::Sampler;
use serde_json::{Value, json};

use crate::projection::Projection;

const WALKS: usize = 120;
const RANDOM_WORDS: usize = 40;
const LONGEST_SAMPLED: usize = 30;
const MOST_CONFIGURATIONS: usize = 4000;
const MOST_FINDINGS: usize = 12;
/// A longer word is followed only this far.
const LONGEST_TRAIL: usize = 100;
const SEED: u64 = 0;

/// Each word with a point for each of its prefixes, or `None` if the model has no states to show.
pub(crate) fn gather(
    model: &mut Model,
    automaton: &Automaton,
    findings: &[&Word],
    deadline: &Deadline,
) -> Option<Value> {
    // The map is coloured by states, and a scorecard has none.
    if automaton.listing().is_some() {
        return None;
    }
    let alphabet = model.alphabet().clone();
    let for_model = |word: &[Symbol]| {
        alphabet.word(word.iter().map(|&symbol| automaton.alphabet().name(symbol))).ok()
    };
    let mut words: Vec<Word> = findings.iter().take(MOST_FINDINGS).map(|&it| it.clone()).collect();
    words.extend(sample(automaton).iter().filter_map(for_model));

    model.set_deadline(deadline);
    let visits = model.raw().stepper().map(|stepper| Visits::of(stepper, &words, deadline));
    model.set_deadline(&Deadline::default());
    let Visits { dimensions, states, words: visitors } = visits?.ok()?;

    // An LSTM's cells grow without bound, and the few that do would take both axes.
    let damped: Vec<f32> = states.into_iter().map(f32::asinh).collect();
    let Projection { points, variance } = Projection::of(&damped, dimensions)?;
    let mut trails = vec![vec![points[0]]; words.len()];
    visitors.into_iter().zip(&points[1..]).for_each(|(word, &point)| trails[word].push(point));
    let trail = |(word, points): (&Word, Vec<_>)| {
        let symbols = word.iter().take(LONGEST_TRAIL).map(|&symbol| alphabet.name(symbol));
        json!({ "symbols": symbols.collect::<Value>(), "points": points })
    };
    let trails: Value = words.iter().zip(trails).map(trail).collect();
    Some(json!({ "dimensions": dimensions, "variance": variance, "trails": trails }))
}

/// Mostly words that follow the automaton, since random ones may all end in its sink.
fn sample(automaton: &Automaton) -> Words {
    let mut sampler = Sampler::new(automaton.alphabet().len(), SEED);
    let lengths = 1..=LONGEST_SAMPLED;
    let mut words = match automaton.machine() {
        Machine::Mealy(mealy) => sampler.walks(mealy.machine().control(), WALKS, lengths.clone()),
        Machine::Spa(spa) => spa.random_words(WALKS, LONGEST_SAMPLED, SEED).unwrap_or_default(),
        Machine::Counter(counter) => {
            let unfolded = counter.unfold(LONGEST_SAMPLED as u64, MOST_CONFIGURATIONS).machine;
            sampler.walks(&unfolded, WALKS, lengths.clone())
        }
        Machine::Pdfa(pdfa) => pdfa.sample(WALKS, LONGEST_SAMPLED, SEED),
        _ => match automaton.to_moore() {
            Some(moore) => sampler.walks(moore.machine(), WALKS, lengths.clone()),
            None => sampler.random(WALKS, lengths.clone()),
        },
    };
    words.extend(sampler.random(RANDOM_WORDS, lengths).iter());
    words
}

/// The start state, and then the states that some words pass, one position after another.
struct Visits {
    dimensions: usize,
    states: Vec<f32>,
    /// Whose each state after the start is.
    words: Vec<usize>,
}

impl Visits {
    fn of(
        model: &mut dyn Stepper,
        words: &[Word],
        deadline: &Deadline,
    ) -> Result<Self, ModelError> {
        let (dimensions, mut states) = (model.start().len(), model.start().to_vec());
        let (mut visitors, mut latest) = (Vec::new(), vec![0; words.len()]);
        for position in 0..LONGEST_TRAIL {
            deadline.check()?;
            let (batch, mut symbols) = (states.len(), Vec::new());
            for (index, word) in words.iter().enumerate().filter(|(_, it)| position < it.len()) {
                let before = std::mem::replace(&mut latest[index], states.len());
                states.extend_from_within(before..before + dimensions);
                symbols.push(word[position]);
                visitors.push(index);
            }
            if symbols.is_empty() {
                break;
            }
            model.step(&mut states[batch..], &symbols)?;
        }
        Ok(Self { dimensions, states, words: visitors })
    }
}

//! The hidden units that hold each counter.

use autex_automata::counter::CounterAutomaton;
use autex_automata::{BlackBox, Class, ModelError, Word};
use autex_words::lengths::scales;

use super::details::CounterUnit;
use super::source::walks;

const WORDS: usize = 400;
/// Beside the best unit, those are named whose R² is within this of it.
const NEARLY_AS_GOOD: f64 = 0.05;
const MOST_NAMED: usize = 3;

/// The sums for a regression of one unit on one counter.
#[derive(Clone, Copy, Default)]
struct Regression {
    count: f64,
    x: f64,
    y: f64,
    xx: f64,
    xy: f64,
    yy: f64,
}

impl Regression {
    fn add(&mut self, x: f64, y: f64) {
        self.count += 1.0;
        self.x += x;
        self.y += y;
        self.xx += x * x;
        self.xy += x * y;
        self.yy += y * y;
    }

    /// R² and the slope, if both the unit and the counter vary.
    fn fit(&self) -> Option<(f64, f64)> {
        let centred = |product: f64, a: f64, b: f64| product - a * b / self.count;
        let xx = centred(self.xx, self.x, self.x);
        let yy = centred(self.yy, self.y, self.y);
        let xy = centred(self.xy, self.x, self.y);
        (xx > 0.0 && yy > 1e-9 * self.yy).then(|| ((xy * xy / (xx * yy)).min(1.0), xy / xx))
    }
}

/// Regresses each unit on each counter along the automaton's own words, as far as their class is
/// still open. A black box has no units, and nor has a model with opaque states.
pub(super) fn find(
    automaton: &CounterAutomaton,
    max_length: usize,
    seed: u64,
    model: &mut dyn BlackBox<Output = Class>,
) -> Result<Option<Vec<CounterUnit>>, ModelError> {
    let network = model.white_box().filter(|network| !network.is_opaque());
    let Some(model) = network.filter(|_| automaton.counters() > 0) else {
        return Ok(None);
    };
    let words = walks(automaton, WORDS, scales(max_length)[0], seed)?;
    let width = model.start().len().max(1);
    let sinks = automaton.sinks();
    let mut regressions = vec![vec![Regression::default(); width]; automaton.counters()];

    // All words advance together. Each run is the rest of a word, and the configuration before it.
    let mut runs = Vec::from_iter(words.iter().map(|word| (word, automaton.start())));
    let mut states = model.start().repeat(runs.len());
    while !runs.is_empty() {
        let mut next_runs = Vec::new();
        let mut next_states = Vec::new();
        let mut symbols = Word::new();
        for (&(word, at), state) in runs.iter().zip(states.chunks(width)) {
            for (regressions, &count) in regressions.iter_mut().zip(&at.counts) {
                for (regression, &value) in regressions.iter_mut().zip(state) {
                    regression.add(count as f64, value.into());
                }
            }
            let Some((&symbol, rest)) = word.split_first() else { continue };
            let next = automaton.next(&at, symbol);
            if !sinks[next.state.index()] {
                next_runs.push((rest, next));
                next_states.extend_from_slice(state);
                symbols.push(symbol);
            }
        }
        if !symbols.is_empty() {
            model.step(&mut next_states, &symbols)?;
        }
        runs = next_runs;
        states = next_states;
    }
    Ok(Some(
        regressions.iter().zip(1..).flat_map(|(own, counter)| best_units(own, counter)).collect(),
    ))
}

/// The best unit for a `counter`, and a few that are nearly as good.
fn best_units(regressions: &[Regression], counter: usize) -> Vec<CounterUnit> {
    let mut units = Vec::new();
    for (unit, regression) in regressions.iter().enumerate() {
        units.extend(regression.fit().map(|(r_squared, slope)| CounterUnit {
            counter,
            unit,
            r_squared,
            slope,
        }));
    }
    units.sort_by(|a, b| b.r_squared.total_cmp(&a.r_squared));
    let best = units.first().map_or(0.0, |best| best.r_squared);
    units.retain(|unit| unit.r_squared >= best - NEARLY_AS_GOOD);
    units.truncate(MOST_NAMED);
    units
}

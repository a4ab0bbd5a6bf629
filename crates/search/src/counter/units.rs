//! The hidden units that hold each counter.

use autex_automata::counter::CounterAutomaton;
use autex_automata::{BlackBox, Class, ModelError, Word, Words};
use serde_json::{Value, json};

use crate::Fact;

const WORDS: usize = 400;
/// Beside the best unit, those are named whose R² is within this of it.
const NEARLY_AS_GOOD: f64 = 0.05;
const MOST_NAMED: usize = 3;
/// Under this R², a unit cannot be said to hold a counter.
const LEAST_R2: f64 = 0.5;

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
        let (xx, yy) = (centred(self.xx, self.x, self.x), centred(self.yy, self.y, self.y));
        let xy = centred(self.xy, self.x, self.y);
        (xx > 0.0 && yy > 1e-9 * self.yy).then(|| ((xy * xy / (xx * yy)).min(1.0), xy / xx))
    }
}

/// Regresses each unit on each counter along `words`, as far as their class is still open. A black
/// box has no such fact.
pub(super) fn find(
    model: &mut dyn BlackBox<Output = Class>,
    automaton: &CounterAutomaton,
    words: &Words,
) -> Result<Option<Fact>, ModelError> {
    let Some(model) = model.white_box().filter(|_| automaton.counters() > 0) else {
        return Ok(None);
    };
    let (width, sinks) = (model.start().len().max(1), automaton.sinks());
    let mut regressions = vec![vec![Regression::default(); width]; automaton.counters()];
    let mut runs = Vec::from_iter(words.iter().take(WORDS).map(|word| (word, automaton.start())));
    let mut states = model.start().repeat(runs.len());
    while !runs.is_empty() {
        let (mut going, mut kept, mut symbols) = (Vec::new(), Vec::new(), Word::new());
        for (&(word, at), state) in runs.iter().zip(states.chunks(width)) {
            for (regressions, &count) in regressions.iter_mut().zip(&at.counts) {
                regressions
                    .iter_mut()
                    .zip(state)
                    .for_each(|(it, &y)| it.add(count as f64, y.into()));
            }
            let Some((&symbol, rest)) = word.split_first() else { continue };
            let next = automaton.next(&at, symbol);
            if !sinks[next.state.index()] {
                going.push((rest, next));
                kept.extend_from_slice(state);
                symbols.push(symbol);
            }
        }
        if !symbols.is_empty() {
            model.step(&mut kept, &symbols)?;
        }
        (runs, states) = (going, kept);
    }

    let (mut values, mut texts) = (Vec::new(), Vec::new());
    for (regressions, counter) in regressions.iter().zip(1..) {
        let mut fits = Vec::from_iter(
            regressions.iter().zip(0..).filter_map(|(it, unit)| Some((it.fit()?, unit))),
        );
        fits.sort_by(|a: &((f64, f64), usize), b| b.0.0.total_cmp(&a.0.0));
        let Some(&((best, _), _)) = fits.first() else { continue };
        let named =
            fits.iter().take(MOST_NAMED).filter(|((r2, _), _)| *r2 >= best - NEARLY_AS_GOOD);
        values.extend(named.clone().map(|((r2, slope), unit)| {
            json!({ "counter": counter, "unit": unit, "r2": r2, "slope": slope })
        }));
        let named = Vec::from_iter(named.map(|((r2, _), unit)| format!("{unit} (R² {r2:.2})")));
        texts.push(match best >= LEAST_R2 {
            true => format!("c{counter} in {}", named.join(", ")),
            false => format!("c{counter} in no one unit (R² {best:.2} at best)"),
        });
    }
    Ok(Some(Fact::new("counter_units", Value::from(values), texts.join("; "))))
}

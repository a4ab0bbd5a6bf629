//! A set of hidden states.

use super::form::{Form, OWN_ROUNDING};
use super::interval::Interval;

/// The most noise symbols that are kept for each number of the state.
const ORDER: usize = 3;

/// A noise symbol that weighs less than this share of the heaviest is not worth its cost.
const LIGHTEST: f64 = 1e-3;

/// The affine image of a cube, cut by a box. Unlike a box, it keeps track of how the numbers of a
/// state vary together, so it shrinks wherever the network forgets.
#[derive(Clone, Debug)]
pub struct Zonotope(pub(super) Vec<Form>);

impl Zonotope {
    /// All the states in a box.
    pub fn of_box(bounds: impl IntoIterator<Item = Interval>) -> Self {
        Self(bounds.into_iter().zip(0..).map(|(range, at)| Form::of(range).named(at)).collect())
    }

    /// A box around it.
    pub fn hull(&self) -> impl Iterator<Item = Interval> {
        self.0.iter().map(|form| form.range)
    }

    /// The same set or a larger one, in which the lightest noise symbols have become errors; and
    /// the number of symbols that are left.
    pub(super) fn reduced(&self) -> (Vec<Form>, usize) {
        let mut weights = vec![0.0; self.0.iter().map(|it| it.terms.len()).max().unwrap_or(0)];
        for form in &self.0 {
            // An LSTM's cell that has grown large must not crowd out the rest.
            let unit = 1.0 / form.scale.max(1.0);
            weights.iter_mut().zip(&form.terms).for_each(|(sum, term)| *sum += unit * term.abs());
        }
        let mut symbols = Vec::from_iter(0..weights.len());
        symbols.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        let heavy = symbols.partition_point(|&it| weights[it] > LIGHTEST * weights[symbols[0]]);
        let (kept, dropped) = symbols.split_at(heavy.min(ORDER * self.0.len()));
        let reduce = |form: &Form| {
            let term = |&symbol: &usize| form.terms.get(symbol).copied().unwrap_or(0.0);
            let lost: f64 = dropped.iter().map(|symbol| term(symbol).abs()).sum();
            let error = (form.error + lost) * (1.0 + OWN_ROUNDING);
            let scale = form.scale * (1.0 + 2.0 * OWN_ROUNDING);
            Form { terms: kept.iter().map(term).collect(), error, scale, ..*form }
        };
        (self.0.iter().map(reduce).collect(), kept.len())
    }
}

//! A set of hidden states.

use super::form::{Forms, OWN_ROUNDING};
use super::interval::Interval;
use super::lanes::LANES;

/// The most noise symbols that are kept for each number of the state.
const ORDER: usize = 3;

/// A noise symbol that weighs less than this share of the heaviest is not worth its cost.
const LIGHTEST: f64 = 1e-3;

/// The affine image of a cube, cut by a box. Unlike a box, it keeps track of how the numbers of a
/// state vary together, so it shrinks wherever the network forgets.
///
/// It has a part for each layer's outputs, and before that one for an LSTM's cells.
#[derive(Clone, Debug)]
pub struct Zonotope(pub(super) Vec<Forms>);

impl Zonotope {
    /// A box around it.
    pub fn hull(&self) -> impl Iterator<Item = Interval> {
        self.0.iter().flat_map(|part| &part.units).map(|form| form.range)
    }

    /// The same set or a larger one, in which a box stands for the lightest noise symbols (Girard's
    /// reduction); and the number of symbols that it has.
    pub(super) fn reduced(&self) -> (Vec<Forms>, usize) {
        let weights = self.weights();
        let mut least = LIGHTEST * weights.iter().copied().fold(0.0, f64::max);
        let most = ORDER * self.0.iter().map(|part| part.units.len()).sum::<usize>();
        if weights.len() > most {
            let mut ranked = weights.clone();
            least = least.max(*ranked.select_nth_unstable_by(most, |a, b| b.total_cmp(a)).1);
        }
        let mut used = weights.iter().filter(|&&weight| weight > least).count();
        let reduce = |part: &Forms| {
            let (mut units, mut terms) = (part.units.clone(), Vec::with_capacity(part.terms.len()));
            for (group, units) in units.chunks_mut(LANES).enumerate() {
                let mut lost = [0.0; LANES];
                for (term, &weight) in part.group(group).iter().zip(&weights) {
                    if weight > least {
                        terms.push(*term);
                    } else {
                        lost = std::array::from_fn(|lane| lost[lane] + term[lane].abs());
                    }
                }
                for (form, lost) in units.iter_mut().zip(lost) {
                    form.error = (form.error + lost) * (1.0 + OWN_ROUNDING);
                    form.scale *= 1.0 + 2.0 * OWN_ROUNDING;
                }
            }
            let symbols = terms.len() / units.len().div_ceil(LANES);
            Forms { units, symbols, terms }.named(&mut used)
        };
        (self.0.iter().map(reduce).collect(), used)
    }

    /// How far each noise symbol moves the state.
    fn weights(&self) -> Vec<f64> {
        let mut sums = vec![[0.0; LANES]; self.0.iter().map(|it| it.symbols).max().unwrap_or(0)];
        for part in &self.0 {
            for (group, units) in part.units.chunks(LANES).enumerate() {
                // An LSTM's cell that has grown large must not crowd out the rest.
                let mut unit = [0.0; LANES];
                unit.iter_mut().zip(units).for_each(|(it, form)| *it = 1.0 / form.scale.max(1.0));
                for (sum, term) in sums.iter_mut().zip(part.group(group)) {
                    *sum = std::array::from_fn(|lane| sum[lane] + unit[lane] * term[lane].abs());
                }
            }
        }
        sums.iter().map(|lanes| lanes.iter().sum()).collect()
    }
}

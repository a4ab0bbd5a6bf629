//! Affine arithmetic (Stolfi and de Figueiredo), on all units of a layer at once.

use super::interval::{Interval, NEGLIGIBLE};
use super::lanes::{LANES, Lanes, add_scaled, sum_of_magnitudes};
use super::relaxation::Relaxation;

/// More than the relative error of our own 64-bit sums, which have under 10⁵ terms.
pub(super) const OWN_ROUNDING: f64 = 5e-11;

/// A value that lies in `range`, and within `error` of `centre + Σ termₖ · εₖ`. All forms share the
/// noise symbols εₖ, which lie from −1 to 1. [`Forms`] holds the terms.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    pub(super) centre: f64,
    pub(super) error: f64,
    pub(super) range: Interval,
    /// At least `|centre| + Σ |terms| + error`, and the magnitude of `range`.
    pub(super) scale: f64,
}

impl Form {
    /// Any value in `range`, without terms.
    fn of(range: Interval) -> Self {
        let error = range.radius() + OWN_ROUNDING * range.magnitude();
        Self { centre: range.middle(), error, range, scale: range.middle().abs() + error }
    }
}

/// A form for each unit.
#[derive(Clone, Debug)]
pub(super) struct Forms {
    pub(super) units: Vec<Form>,
    /// The terms of all later noise symbols are zero.
    pub(super) symbols: usize,
    /// For each group of [`LANES`] units, their terms of each noise symbol in turn.
    pub(super) terms: Vec<Lanes>,
}

impl Forms {
    /// Any values in `ranges`.
    pub(super) fn of(ranges: impl IntoIterator<Item = Interval>) -> Self {
        Self { units: ranges.into_iter().map(Form::of).collect(), symbols: 0, terms: Vec::new() }
    }

    pub(super) fn exactly(values: &[f32]) -> Self {
        Self::of(values.iter().map(|&value| Interval::point(value.into())))
    }

    /// The terms of the units from `group` · [`LANES`] on.
    pub(super) fn group(&self, group: usize) -> &[Lanes] {
        &self.terms[group * self.symbols..][..self.symbols]
    }

    fn terms_of(&self, unit: usize) -> impl Iterator<Item = f64> {
        self.group(unit / LANES).iter().map(move |lanes| lanes[unit % LANES])
    }

    /// Applies an operation unit by unit. `relax` bounds it, given the ranges of its operands.
    pub(super) fn combine<const N: usize>(
        operands: [&Self; N],
        relax: impl Fn([Interval; N]) -> Relaxation<N>,
    ) -> Self {
        let count = operands[0].units.len();
        let symbols = operands.iter().map(|operand| operand.symbols).max().unwrap_or(0);
        let mut terms = vec![[0.0; LANES]; count.div_ceil(LANES) * symbols];
        let mut units = Vec::with_capacity(count);
        for group in 0..count.div_ceil(LANES) {
            let mut all_factors = [[0.0; LANES]; N];
            for unit in group * LANES..count.min((group + 1) * LANES) {
                let forms: [_; N] = std::array::from_fn(|at| &operands[at].units[unit]);
                let Relaxation { factors, rest, range } =
                    relax(std::array::from_fn(|at| forms[at].range));
                let (mut centre, mut error) = (rest.middle(), rest.radius() + NEGLIGIBLE);
                let mut scale = rest.magnitude();
                for at in 0..N {
                    centre += factors[at] * forms[at].centre;
                    error += factors[at].abs() * forms[at].error;
                    scale += factors[at].abs() * forms[at].scale;
                    all_factors[at][unit % LANES] = factors[at];
                }
                units.push(Form { centre, error: error + OWN_ROUNDING * scale, range, scale });
            }
            for (operand, factors) in operands.iter().zip(&all_factors) {
                add_scaled(&mut terms[group * symbols..], factors, operand.group(group));
            }
        }
        Self { units, symbols, terms }.narrowed()
    }

    /// Narrows each range by its form and sets its scale. Drops a form that says less than its range.
    pub(super) fn narrowed(mut self) -> Self {
        for (group, units) in self.units.chunks_mut(LANES).enumerate() {
            let terms = &mut self.terms[group * self.symbols..][..self.symbols];
            let spread = sum_of_magnitudes(terms);
            for (lane, form) in units.iter_mut().enumerate() {
                let radius = spread[lane] + form.error;
                form.scale = (form.centre.abs() + radius) * (1.0 + 2.0 * OWN_ROUNDING);
                let own = Interval::point(form.centre).widened(radius + OWN_ROUNDING * form.scale);
                form.range = form.range.meet(own);
                if form.error > form.range.radius() {
                    *form = Form::of(form.range);
                    if spread[lane] > 0.0 {
                        terms.iter_mut().for_each(|lanes| lanes[lane] = 0.0);
                    }
                }
            }
        }
        self
    }

    /// The same values, each of which may be off by one of `errors` more.
    pub(super) fn widened(mut self, errors: &[f64]) -> Self {
        for (form, &error) in self.units.iter_mut().zip(errors) {
            form.error += error;
            form.range = form.range.widened(error);
        }
        self.narrowed()
    }

    /// Turns each error into the term of a noise symbol of its own, so that later steps can cancel
    /// it. `used` counts the symbols that any form has.
    pub(super) fn named(mut self, used: &mut usize) -> Self {
        let first = *used;
        *used += self.units.iter().filter(|form| form.error > 0.0).count();
        let mut terms = vec![[0.0; LANES]; self.units.len().div_ceil(LANES) * *used];
        for (group, terms) in terms.chunks_mut((*used).max(1)).enumerate() {
            terms[..self.symbols].copy_from_slice(self.group(group));
        }
        let unsure = self.units.iter_mut().enumerate().filter(|(_, form)| form.error > 0.0);
        for ((unit, form), symbol) in unsure.zip(first..) {
            terms[unit / LANES * *used + symbol][unit % LANES] = std::mem::take(&mut form.error);
        }
        Self { units: self.units, symbols: *used, terms }
    }

    /// The units of all `parts`, in order.
    pub(super) fn joined(parts: &[&Self]) -> Self {
        let units = Vec::from_iter(parts.iter().flat_map(|part| &part.units).copied());
        let symbols = parts.iter().map(|part| part.symbols).max().unwrap_or(0);
        let mut terms = vec![[0.0; LANES]; units.len().div_ceil(LANES) * symbols];
        let all = parts.iter().flat_map(|part| (0..part.units.len()).map(|it| part.terms_of(it)));
        for (unit, own) in all.enumerate() {
            let group = &mut terms[unit / LANES * symbols..];
            group.iter_mut().zip(own).for_each(|(lanes, term)| lanes[unit % LANES] = term);
        }
        Self { units, symbols, terms }
    }

    /// At most the amount by which unit `high` exceeds unit `low`.
    pub(super) fn lead(&self, high: usize, low: usize) -> f64 {
        let gaps = self.terms_of(high).zip(self.terms_of(low)).map(|(a, b)| (a - b).abs());
        let (high, low) = (&self.units[high], &self.units[low]);
        let by_forms = high.centre - low.centre - gaps.sum::<f64>() - high.error - low.error;
        by_forms.max(high.range.lower - low.range.upper) - OWN_ROUNDING * (high.scale + low.scale)
    }
}

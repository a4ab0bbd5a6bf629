//! Interval arithmetic.

/// Twice the relative error of one operation on 32-bit numbers. The other half covers our own.
pub(super) const ROUNDING: f64 = f32::EPSILON as f64;

/// More than any value or weight that is flushed to zero.
pub(super) const NEGLIGIBLE: f64 = 1e-17;

/// The real numbers from `lower` to `upper`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The least.
    pub lower: f64,
    /// The greatest.
    pub upper: f64,
}

impl Interval {
    /// The interval of one number.
    pub fn point(value: f64) -> Self {
        Self { lower: value, upper: value }
    }

    /// Whether all of `other` lies in it.
    pub fn contains(self, other: Self) -> bool {
        self.lower <= other.lower && other.upper <= self.upper
    }

    /// The least interval around both.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self { lower: self.lower.min(other.lower), upper: self.upper.max(other.upper) }
    }

    pub(crate) fn within(magnitude: f64) -> Self {
        Self { lower: -magnitude, upper: magnitude }
    }

    pub(crate) fn meet(self, other: Self) -> Self {
        Self { lower: self.lower.max(other.lower), upper: self.upper.min(other.upper) }
    }

    pub(crate) fn middle(self) -> f64 {
        0.5 * (self.lower + self.upper)
    }

    pub(crate) fn radius(self) -> f64 {
        0.5 * (self.upper - self.lower)
    }

    pub(crate) fn magnitude(self) -> f64 {
        self.lower.abs().max(self.upper.abs())
    }

    pub(crate) fn widened(self, by: f64) -> Self {
        Self { lower: self.lower - by, upper: self.upper + by }
    }

    /// All sums, rounded to 32 bits or not.
    pub(super) fn plus(self, other: Self) -> Self {
        Self { lower: self.lower + other.lower, upper: self.upper + other.upper }.rounded()
    }

    /// All products, rounded to 32 bits or not.
    pub(super) fn times(self, other: Self) -> Self {
        other.scaled(self.lower).join(other.scaled(self.upper)).rounded()
    }

    /// All products with `factor`, not rounded.
    pub(super) fn scaled(self, factor: f64) -> Self {
        Self::point(factor * self.lower).join(Self::point(factor * self.upper))
    }

    fn rounded(self) -> Self {
        let error = |end: f64| ROUNDING * end.abs() + NEGLIGIBLE;
        Self { lower: self.lower - error(self.lower), upper: self.upper + error(self.upper) }
    }
}

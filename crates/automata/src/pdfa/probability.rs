//! A probability that does not underflow.

use std::f64::consts::LN_10;
use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

/// A word's probability. That of a few hundred symbols is too small for an `f64`, so it has an
/// exponent of its own. It is displayed to seven digits.
///
/// ```
/// use autex_automata::Probability;
///
/// let heads = (0..2000).fold(Probability::ONE, |product, _| product.times(0.5));
/// assert_eq!(heads.to_string(), "8.709810e-603");
/// assert_eq!(heads.value(), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probability {
    /// The value is this times ten to the power of `exponent`.
    scaled: f64,
    exponent: i64,
}

impl Probability {
    /// Certainty.
    pub const ONE: Self = Self { scaled: 1.0, exponent: 0 };

    /// The probability whose natural logarithm is `logarithm`.
    pub fn from_ln(logarithm: f64) -> Self {
        if !logarithm.is_finite() {
            return Self::ONE.times(0.0);
        }
        let exponent = (logarithm / LN_10).ceil();
        Self { scaled: (logarithm - exponent * LN_10).exp(), exponent: exponent as i64 }
    }

    /// The product with `factor`.
    #[inline]
    #[must_use]
    pub fn times(mut self, factor: f64) -> Self {
        // Exported code takes the same steps, so that it prints the same digits.
        self.scaled *= factor;
        while self.scaled > 0.0 && self.scaled < 1e-15 {
            self.scaled *= 1e15;
            self.exponent -= 15;
        }
        self
    }

    /// The nearest `f64`, which is 0 below about 10⁻³⁰⁸.
    pub fn value(self) -> f64 {
        self.scaled * 10_f64.powf(self.exponent as f64)
    }

    /// The natural logarithm, which is −∞ only for an impossible word.
    pub fn ln(self) -> f64 {
        self.scaled.ln() + self.exponent as f64 * LN_10
    }
}

/// Has six digits after the point, unless another precision is asked for.
impl Display for Probability {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.scaled == 0.0 {
            return out.write_str("0");
        }
        let text = format!("{:.*e}", out.precision().unwrap_or(6), self.scaled);
        let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        write!(out, "{digits}e{}", exponent.parse().unwrap_or(0) + self.exponent)
    }
}

impl Serialize for Probability {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.value())
    }
}

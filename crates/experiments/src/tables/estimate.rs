//! A mean over trials, and how sure it is.

use std::fmt::{self, Display};

use super::verdict::{Bar, Test};

/// Prints as `mean ± radius`, or as the mean alone if there are fewer than three numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    /// Half the width of Student's 95% interval.
    pub(crate) radius: f64,
}

impl Estimate {
    pub(super) fn of(numbers: impl Iterator<Item = f64>) -> Self {
        let numbers = Vec::from_iter(numbers);
        let count = numbers.len() as f64;
        let mean = numbers.iter().sum::<f64>() / count;
        let squares: f64 = numbers.iter().map(|number| (number - mean).powi(2)).sum();
        let radius = match numbers.len() {
            ..3 => f64::INFINITY,
            _ => student(numbers.len() - 1) * (squares / (count - 1.0) / count).sqrt(),
        };
        Self { mean, radius }
    }

    pub(super) fn exact(value: f64) -> Self {
        Self { mean: value, radius: 0.0 }
    }

    pub(crate) fn interval(self) -> [f64; 2] {
        [self.mean - self.radius, self.mean + self.radius]
    }

    pub(super) fn against(self, bar: Bar) -> Test {
        Test { interval: self.interval(), bar }
    }

    /// A share, in percent.
    pub(super) fn percent(self) -> Self {
        Self { mean: 100.0 * self.mean, radius: 100.0 * self.radius }
    }
}

impl Display for Estimate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { mean, radius }, digits) = (self, out.precision().unwrap_or(1));
        write!(out, "{mean:.digits$}")?;
        if radius.is_finite() { write!(out, " ± {radius:.digits$}") } else { Ok(()) }
    }
}

/// The 97.5% point of Student's t. Cornish and Fisher's series is too rough for the first few.
fn student(freedom: usize) -> f64 {
    let inverse = (freedom as f64).recip();
    let series = 1.96 + inverse * (2.372 + inverse * (2.823 + inverse * 2.556));
    [12.706, 4.303, 3.182, 2.776, 2.571].get(freedom - 1).copied().unwrap_or(series)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The extra sleep of Student's ten patients (1908), whose interval is 0.70 to 2.46 hours.
    #[test]
    fn the_interval_is_the_published_one() {
        let gains = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4];
        assert_eq!(format!("{:.2}", Estimate::of(gains.into_iter())), "1.58 ± 0.88");
        assert_eq!(Estimate::of([3.0].into_iter()).to_string(), "3.0");
    }
}

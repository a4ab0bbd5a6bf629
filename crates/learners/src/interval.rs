//! How sure a measured share is.

/// Wilson's 95% interval for a `share` of so many `trials`.
pub fn wilson_interval(share: f64, trials: usize) -> [f64; 2] {
    const Z: f64 = 1.96;
    let count = trials.max(1) as f64;
    let (centre, scale) = (share + Z * Z / (2.0 * count), 1.0 + Z * Z / count);
    let radius = Z * (share * (1.0 - share) / count + (Z / (2.0 * count)).powi(2)).sqrt();
    [centre - radius, centre + radius].map(|end| (end / scale).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Newcombe (1998), Table I: 81 of 263, and 0 of 20.
    #[test]
    fn intervals_are_the_published_ones() {
        let rounded = |share, trials| wilson_interval(share, trials).map(|end| (end * 1e4).round());
        assert_eq!(rounded(81.0 / 263.0, 263), [2553.0, 3662.0]);
        assert_eq!(rounded(0.0, 20), [0.0, 1611.0]);
    }
}

//! The roundest value in a gap.

use crate::Kind;

/// The roundest value of its `kind` that is above `low` and at most `high`.
pub(super) fn between(kind: &Kind, low: f64, high: f64) -> f64 {
    let round = match kind {
        Kind::TimeOfDay(_) => on_a_dial(low, high, 60.0, &[60.0, 30.0, 15.0, 10.0, 5.0, 1.0]),
        Kind::Month(_) => on_a_dial(low, high, 12.0, &[12.0, 6.0, 3.0, 1.0]),
        _ => roundest(low, high),
    };
    if low < round && round <= high { round } else { high }
}

/// The multiple of the longest of `steps` that lies in the gap, nearest its middle. A step is in
/// minutes or months, of which an hour or a year has `per_whole`.
fn on_a_dial(low: f64, high: f64, per_whole: f64, steps: &[f64]) -> f64 {
    let middle = (low + high) / 2.0 * per_whole + 0.25;
    let mut nearest = steps.iter().map(|step| (middle / step).round() * step / per_whole);
    nearest.find(|&value| low < value && value <= high).unwrap_or(high)
}

/// The roundest number in the middle half of a gap. One nearer its edge will do if it is too round
/// to lie there by chance, as a threshold that a person chose.
fn roundest(low: f64, high: f64) -> f64 {
    const SURPRISE: f64 = 3.0;
    let (middle, quarter) = (low / 2.0 + high / 2.0, high / 4.0 - low / 4.0);
    let magnitude = low.abs().max(high.abs()).log10().ceil().clamp(-290.0, 307.0) as i32;
    let steps = (magnitude - 17..=magnitude).rev().flat_map(|power| [(5.0, power), (1.0, power)]);
    let nearest = |(digit, power): (f64, i32)| {
        let step = digit * 10_f64.powi(power);
        // Parsing gives the number that prints this short, which a product may miss by a bit.
        let number: f64 = format!("{}e{power}", (middle / step).round() * digit).parse().ok()?;
        let is_central = (middle - quarter..=middle + quarter).contains(&number);
        let is_surprising = step >= SURPRISE * (high - low) && low < number && number <= high;
        (is_central || is_surprising).then_some(number + 0.0)
    };
    steps.into_iter().find_map(nearest).unwrap_or(middle)
}

#[cfg(test)]
mod tests {
    use super::roundest;

    #[test]
    fn picks_a_round_number_well_inside_the_gap() {
        let cases = [
            (1.9, 3.0, 2.5),
            (1.7, 1.8, 1.75),
            (209.0, 346.0, 300.0),
            (16.0, 20.0, 18.0),
            (298.0, 300.0, 300.0),
            (300.0, 302.0, 301.0),
            (-4.0, 7.0, 0.0),
            (-0.038, -0.0344, -0.036),
            (-1e308, 1e308, 0.0),
        ];
        for (low, high, expected) in cases {
            assert_eq!(roundest(low, high), expected);
        }
    }
}

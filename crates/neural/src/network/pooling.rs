//! Pooling over positions, as a running total: the pooled values, and then how many went in.

use crate::weights::Pooling;

impl Pooling {
    /// Whether the head reads all positions, and so needs a running total.
    pub(super) fn spans_positions(self) -> bool {
        matches!(self, Self::Mean | Self::Max | Self::Sum)
    }

    /// Adds one position's `outputs` to a running total, which starts as zeros.
    pub(super) fn add(self, total: &mut [f32], outputs: &[f32]) {
        let Some((count, total)) = total.split_last_mut() else { return };
        for (total, &output) in total.iter_mut().zip(outputs) {
            *total = match self {
                Self::Mean => *total + (output - *total) / (*count + 1.0),
                Self::Sum => *total + output,
                Self::Max if *count > 0.0 => total.max(output),
                _ => output,
            };
        }
        // Only a mean needs the count itself; the others keep a state that can recur.
        *count = if self == Self::Mean { *count + 1.0 } else { 1.0 };
    }
}

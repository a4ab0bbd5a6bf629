//! What differs between the releases of Keras.

/// The release of Keras that saved a file.
#[derive(Clone, Copy, Default)]
pub(super) struct Release {
    /// Its major, minor and patch number, if the file says.
    number: Option<[u32; 3]>,
    /// Whether it came with TensorFlow, as `2.2.4-tf` did.
    is_bundled: bool,
}

impl Release {
    /// The newest release whose masks were compared with ours.
    const NEWEST: [u32; 3] = [3, 16, 0];

    pub(super) fn parse(text: &str) -> Self {
        let mut numbers = text.split(['.', '-']).map(|number| number.parse().ok());
        let mut next = || numbers.next().flatten();
        let number = next().zip(next()).map(|(major, minor)| [major, minor, next().unwrap_or(0)]);
        Self { number, is_bundled: text.ends_with("-tf") }
    }

    /// Whether it is known to be older than `major.minor`.
    pub(super) fn is_before(self, major: u32, minor: u32) -> bool {
        self.number.is_some_and(|number| number < [major, minor, 0])
    }

    /// Keras 3 changed it from ⅕ to ⅙.
    pub(super) fn hard_sigmoid_slope(self) -> Option<f32> {
        self.number.map(|[major, ..]| if major < 3 { 0.2 } else { 1.0 / 6.0 })
    }

    /// Whether gates have the hard sigmoid by default. That ended with Keras 2.3 and TensorFlow
    /// 2.0, but TensorFlow 1 and 2.0 write the same version.
    pub(super) fn has_hard_gates(self) -> Option<bool> {
        let is_old = self.is_before(2, 3);
        (!(is_old && self.is_bundled)).then_some(is_old)
    }

    /// Whether a layer of `class` hands on the mask of its input, if that is known.
    pub(super) fn hands_mask_on(self, class: &str) -> Option<bool> {
        match class {
            "Conv1D" | "MaxPooling1D" | "AveragePooling1D" | "CuDNNGRU" | "CuDNNLSTM" => {
                Some(false)
            }
            "Identity" | "Normalization" => self.number.map(|[major, ..]| major >= 3),
            "SimpleRNN" | "GRU" | "LSTM" | "RNN" | "Bidirectional" | "TimeDistributed" => {
                let known = self.number.filter(|&number| number <= Self::NEWEST);
                known.map(|number| number < [3, 16, 0])
            }
            _ => Some(true),
        }
    }

    /// Whether a mask that a call names is known to go on like one that came with the input. It
    /// does in Keras 2 and 3.12, and does not in 3.8.
    pub(super) fn hands_named_masks_on(self) -> bool {
        self.is_before(3, 0) || !self.is_before(3, 12)
    }
}

//! The forward direction of a bidirectional network, as a model of its own.

use autex_automata::Words;
use autex_neural::weights::{Linear, Matrix, Pooling, Stage, Weights};
use autex_neural::{Network, NetworkOptions, RawModel};

use crate::model::{Layers, Source};
use crate::{Description, Model};

impl Model {
    /// The model with its backward state fixed at the mean over `words`. Above one layer the two
    /// directions read each other, and there is no such half.
    pub(crate) fn without_backward(&self, words: &Words) -> Option<Self> {
        let whole = self.weights().filter(|weights| weights.pooling == Pooling::Last)?;
        let ([], [forward], [_], Some(first)) = (
            &whole.blocks[..],
            &whole.layers[..],
            &whole.backward[..],
            whole.head.first()?.linear(),
        ) else {
            return None;
        };
        let mut options = NetworkOptions::default();
        (options.threads, options.cache_bytes) = (1, 0);
        let mut half: Weights = whole.clone();
        half.head.clear();
        let pooled = Network::new(&half, &options).ok()?.run(words).ok()?;

        let (units, width) = (forward.outputs(), first.weight.columns());
        let rows = || first.weight.values().chunks(width);
        let backward_part = |row: &[f32]| {
            let products =
                pooled.chunks(width).flat_map(|it| it[units..].iter().zip(&row[units..]));
            products.map(|(value, weight)| value * weight).sum::<f32>() / words.len().max(1) as f32
        };
        let own_bias = |row: usize| first.bias.as_ref().map_or(0.0, |bias| bias[row]);
        let bias = rows().enumerate().map(|(at, row)| own_bias(at) + backward_part(row)).collect();
        let values = rows().flat_map(|row| &row[..units]).copied().collect();
        let weight = Matrix::new(first.weight.rows(), units, values).ok()?;
        half.backward.clear();
        half.head.clone_from(&whole.head);
        half.head[0] = Stage::Linear(Linear { weight, bias: Some(bias) });

        Some(Self {
            raw: Box::new(Network::new(&half, &options).ok()?),
            source: Some(Source {
                layers: Layers::Recurrent(Box::new(half)),
                facts: Default::default(),
                metadata: Default::default(),
            }),
            predictions: self.predictions.clone(),
            description: Description { has_states: true, ..self.description.clone() },
            blueprint: None,
            meter: self.meter.clone(),
            ..*self
        })
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::Symbol;
    use autex_neural::weights::{Cell, Layer};

    use super::*;
    use crate::ModelOptions;

    fn linear(rows: usize, columns: usize, phase: f32) -> Linear {
        let values = (0..rows * columns).map(|at| (phase * (at + 1) as f32).sin()).collect();
        Linear { weight: Matrix::new(rows, columns, values).expect("it fits"), bias: None }
    }

    #[test]
    fn the_half_lacks_only_what_the_backward_direction_varies()
    -> Result<(), Box<dyn std::error::Error>> {
        let layer = |phase| Layer::new(Cell::Tanh, linear(3, 2, phase), linear(3, 3, phase + 1.0));
        let mut weights = Weights::new(vec![layer(1.0)], vec![Stage::Linear(linear(1, 6, 5.0))]);
        weights.backward = vec![layer(3.0)];
        let mut whole = Model::from_weights(weights, &ModelOptions::default())?;
        let words: Words =
            (0..16_u32).map(|bits| [0, 1, 2, 3].map(|at| Symbol(bits >> at & 1))).collect();

        let mut half = whole.without_backward(&words).ok_or("one layer has a half")?;
        let [ours, theirs] = [half.outputs(&words)?, whole.outputs(&words)?];
        assert!(half.has_states() && ours != theirs);
        assert!((ours.iter().sum::<f32>() - theirs.iter().sum::<f32>()).abs() < 1e-4);
        Ok(())
    }
}

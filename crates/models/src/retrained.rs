//! A model's network as the start of more training, and the model with the weights that come of it.

use autex_automata::Meter;
use autex_neural::Network;
use autex_neural::train::{Origin, TrainError};
use autex_neural::weights::Weights;

use crate::metered::Counted;
use crate::model::{Layers, Source};
use crate::runnable::network_options;
use crate::{Description, Model, ModelOptions, description, forward};

impl Model {
    /// Its network, to train further.
    ///
    /// # Errors
    /// Unless that is a [plain recurrent one](Origin::new), which reads words as they are.
    pub fn origin(&self) -> Result<Origin<'_>, TrainError> {
        let Some(weights) = self.weights().filter(|weights| weights.outputs() == self.width())
        else {
            return Err(TrainError::Input(
                "autex can train only a recurrent network on its own kernels, without padding, a window \
                 or a choice of symbols; train it in its own framework, on the words of `autex audit -o FILE.tsv`"
                    .into(),
            ));
        };
        let mut origin = Origin::new(weights)?;
        origin.threshold = self.threshold;
        origin.accepting = self.accepting.unwrap_or(1);
        origin.predictions = self.predictions.as_ref();
        Ok(origin)
    }

    /// The model with the `weights` that were trained from its [origin](Self::origin), read as it is.
    ///
    /// # Errors
    /// If they read or give other values than its own.
    pub fn with_weights(&self, weights: Weights) -> Result<Self, TrainError> {
        let ports =
            |weights: &Weights| (weights.inputs(), weights.outputs(), weights.vocabulary.clone());
        let fits = ports(self.origin()?.weights) == ports(&weights);
        let Some(source) = self.source.as_ref().filter(|_| fits) else {
            return Err(TrainError::Input("the weights are those of another network".into()));
        };
        let options = ModelOptions { threads: self.threads, ..ModelOptions::default() };
        let options =
            network_options(&options).map_err(|error| TrainError::Input(error.to_string()))?;
        let meter = Meter::default();
        Ok(Self {
            raw: Box::new(Counted::new(Box::new(Network::new(&weights, &options)?), meter.clone())),
            meter,
            description: Description {
                layers: description::layers(&weights),
                parameters: Some(description::parameters(&weights)),
                forward: forward::lines(&weights),
                arithmetic: None,
                ..self.description.clone()
            },
            source: Some(Source {
                layers: Layers::Recurrent(Box::new(weights)),
                facts: source.facts,
                metadata: source.metadata.clone(),
            }),
            blueprint: None,
            predictions: self.predictions.clone(),
            ..*self
        })
    }
}

//! One reading of a network on our kernels or its own runtime, ready to run on words.

use autex_automata::ModelError;
use autex_checkpoints::Reading;
use autex_neural::weights::{Activation, Stage, Weights};
use autex_neural::{Kernel, Network, NetworkOptions, RawModel, TransformerNetwork};

use crate::description::{self, Description};
use crate::feeding::Feed;
use crate::{ModelOptions, OpenError, forward};

/// The memory for a transformer's keys and values, where the options name no limit.
const KEYS_AND_VALUES: usize = 256 << 20;

type Raw = Box<dyn RawModel + Send>;

pub(crate) struct Runnable {
    pub(crate) raw: Raw,
    pub(crate) weights: Option<Box<Weights>>,
    /// Whether its outputs are probabilities, if its last layer is in view.
    pub(crate) gives_probabilities: Option<bool>,
    pub(crate) ends_in_sigmoid: bool,
}

impl Runnable {
    /// Writes the layers into `description`. A black box runs as `remembering` gives it.
    pub(crate) fn new(
        reading: Reading,
        feed: Feed,
        options: &ModelOptions,
        description: &mut Description,
        remembering: impl FnOnce(Raw) -> Result<Raw, ModelError>,
    ) -> Result<Self, OpenError> {
        let mut runnable = match reading {
            Reading::Recurrent { mut weights, .. } => {
                description.layers = description::layers(&weights);
                description.parameters = Some(description::parameters(&weights));
                description.forward = forward::lines(&weights);
                weights.vocabulary = feed.as_vocabulary();
                let network = Box::new(Network::new(&weights, &network_options(options)?)?);
                let raw = if weights.vocabulary.is_some() { network } else { feed.around(network) };
                let last = match weights.head.last() {
                    Some(&Stage::Activation(activation)) => Some(activation),
                    _ => None,
                };
                Self { weights: Some(weights), ..Self::ending_in(raw, last) }
            }
            Reading::Transformer { weights, .. } => {
                description.layers = description::transformer_layers(&weights);
                description.forward = forward::transformer_lines(&weights);
                let mut settings = network_options(options)?;
                settings.cache_bytes = options.memory.map_or(KEYS_AND_VALUES, |bytes| bytes / 4);
                let network = Box::new(TransformerNetwork::new(&weights, &settings)?);
                Self::ending_in(feed.around(network), weights.output_activation)
            }
            Reading::BlackBox { mut model, reason, gives_probabilities, .. } => {
                description.layers = vec![reason];
                options.memory.inspect(|&bytes| model.set_memory(bytes));
                model.set_threads(options.threads.unwrap_or(0));
                let model = remembering(model)?;
                Self { gives_probabilities, ..Self::ending_in(feed.around(model), None) }
            }
        };
        runnable.raw.set_deadline(&options.deadline);
        Ok(runnable)
    }

    fn ending_in(raw: Raw, last: Option<Activation>) -> Self {
        let ends_in_sigmoid =
            matches!(last, Some(Activation::Sigmoid | Activation::HardSigmoid(_)));
        let is_probability =
            last == Some(Activation::Softmax) || (ends_in_sigmoid && raw.width() == 1);
        Self { raw, weights: None, gives_probabilities: Some(is_probability), ends_in_sigmoid }
    }
}

pub(crate) fn network_options(options: &ModelOptions) -> Result<NetworkOptions, OpenError> {
    let mut network = NetworkOptions::default();
    network.threads = options.threads.unwrap_or(network.threads);
    network.cache_bytes =
        network.cache_bytes.min(options.memory.map_or(usize::MAX, |bytes| bytes / 4));
    network.kernel = Kernel::from_env().map_err(|error| ModelError::Failed(error.to_string()))?;
    Ok(network)
}

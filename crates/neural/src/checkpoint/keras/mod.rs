//! The files of Keras 2 and 3: a configuration in JSON, and the weights in HDF5.

mod cells;
mod chain;
mod config;
mod hdf5;
mod layers;
mod store;
mod weights_alone;

use serde_json::Value;

use self::store::Store;
use super::architecture::Architecture;
use super::discovery::Input;
use super::tensor::Element;
use super::zipped::Members;
use super::{Conventions, LoadError};
use crate::weights::Matrix;

/// The most bytes of a model's configuration.
const MAX_CONFIG: usize = 16 << 20;

pub(super) struct Saved {
    /// None in a file of weights alone.
    config: Option<Value>,
    /// The major and the minor version of Keras, if the file says.
    version: Option<(u32, u32)>,
    store: Store,
}

impl Saved {
    /// The model in a `.keras` archive, if these are the members of one.
    pub(super) fn of_archive(members: &Members) -> Result<Option<Self>, LoadError> {
        let member = |wanted| members.iter().find(|(name, _)| name == wanted).map(|it| &it.1[..]);
        let (Some(config), Some(weights)) = (member("config.json"), member("model.weights.h5"))
        else {
            return Ok(None);
        };
        let metadata = member("metadata.json").map(parse).transpose()?.unwrap_or_default();
        Ok(Some(Self {
            config: Some(parse(config)?),
            version: metadata["keras_version"].as_str().and_then(version),
            store: Store::new(hdf5::read(weights)?)?,
        }))
    }

    pub(super) fn of_hdf5(bytes: &[u8]) -> Result<Self, LoadError> {
        let file = hdf5::read(bytes)?;
        let text = |name| file.texts("", name).first();
        Ok(Self {
            config: text("model_config").map(|text| parse(text.as_bytes())).transpose()?,
            version: text("keras_version").and_then(|text| version(text)),
            store: Store::new(file)?,
        })
    }

    pub(super) fn elements(&self) -> impl Iterator<Item = Element> {
        self.store.layers.iter().flat_map(|layer| &layer.tensors).map(|tensor| tensor.element)
    }

    pub(super) fn arithmetic(&self) -> Option<String> {
        self.elements().find_map(Element::reduced_precision).map(String::from)
    }

    pub(super) fn architecture(
        &self,
        input: Input,
        vectors: Option<&Matrix>,
        conventions: &mut Conventions,
    ) -> Result<Architecture, LoadError> {
        let Some(config) = &self.config else {
            return weights_alone::architecture(self, input, conventions);
        };
        let nodes = config::chain(config, &self.store, conventions)?;
        let found = chain::architecture(&nodes, self, vectors)?;
        if input != Input::Rows && !found.has_memory() {
            return Err(LoadError::RealValued("the model has no memory".into()));
        }
        Ok(found)
    }

    /// In Keras 3.16, a recurrent layer heeds a mask but does not hand it on.
    fn drops_masks(&self) -> bool {
        self.version == Some((3, 16))
    }

    /// Keras 3 changed it from ⅕ to ⅙.
    fn hard_sigmoid_slope(&self) -> f32 {
        if self.version.is_some_and(|(major, _)| major < 3) { 0.2 } else { 1.0 / 6.0 }
    }
}

fn parse(json: &[u8]) -> Result<Value, LoadError> {
    if json.len() > MAX_CONFIG {
        return Err(LoadError::Limit("the model's configuration is larger than 16 MiB".into()));
    }
    serde_json::from_slice(json).map_err(|error| LoadError::damaged(format!("its JSON: {error}")))
}

fn version(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split('.').map(|number| number.parse().ok());
    numbers.next()?.zip(numbers.next()?)
}

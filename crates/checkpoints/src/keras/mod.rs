//! The files of Keras 2 and 3: a configuration in JSON, and the weights in HDF5.

mod call;
mod cells;
mod chain;
mod graph;
mod hdf5;
mod json;
mod keys;
mod layers;
mod masks;
mod node;
mod release;
mod store;
mod weights_alone;

use serde_json::Value;

use self::json::parse;
use self::release::Release;
use self::store::Store;
use super::architecture::Architecture;
use super::discovery::Input;
use super::tensor::Element;
use super::zipped::Archive;
use super::{Conventions, LoadError, export};
use autex_neural::weights::Matrix;

pub(super) struct Saved {
    /// None in a file of weights alone.
    config: Option<Value>,
    release: Release,
    store: Store,
}

impl Saved {
    /// The model in a `.keras` archive, if this is one.
    pub(super) fn of_archive(archive: &mut Archive) -> Result<Option<Self>, LoadError> {
        let mut member =
            |name: &str| archive.member(name).map(|member| archive.bytes(member)).transpose();
        let Some(config) = member("config.json")? else { return Ok(None) };
        let metadata = member("metadata.json")?;
        let Some(weights) = member("model.weights.h5")? else {
            let cause = "this archive of Keras keeps its weights in shards or in another format \
                         than HDF5; save the model with a plain `model.save`";
            let is_keras = metadata.is_some();
            return if is_keras { Err(LoadError::Unsupported(cause.into())) } else { Ok(None) };
        };
        let metadata = metadata.as_deref().map(parse).transpose()?.unwrap_or_default();
        Ok(Some(Self {
            config: Some(parse(&config)?),
            release: metadata["keras_version"].as_str().map(Release::parse).unwrap_or_default(),
            store: Store::new(hdf5::read(weights)?)?,
        }))
    }

    pub(super) fn of_hdf5(bytes: Vec<u8>) -> Result<Self, LoadError> {
        let file = hdf5::read(bytes)?;
        let text = |name| file.texts("", name).first();
        Ok(Self {
            config: text("model_config").map(|text| parse(text.as_bytes())).transpose()?,
            release: text("keras_version").map(|text| Release::parse(text)).unwrap_or_default(),
            store: Store::new(file)?,
        })
    }

    /// Python that writes `model.onnx` of its `model`.
    pub(super) fn export(&self) -> &'static str {
        let layers = self.config.as_ref().and_then(|config| config["config"]["layers"].as_array());
        let reads_text =
            layers.into_iter().flatten().any(|layer| node::class(layer) == "TextVectorization");
        match (self.release.is_before(3, 0), reads_text) {
            (true, false) => export::KERAS_2,
            (true, true) => export::KERAS_2_TEXT,
            (false, false) => export::KERAS,
            (false, true) => export::KERAS_TEXT,
        }
    }

    pub(super) fn elements(&self) -> impl Iterator<Item = Element> {
        self.store.layers.iter().flat_map(|layer| &layer.tensors).map(|tensor| tensor.element)
    }

    pub(super) fn arithmetic(&self) -> Option<String> {
        let declared = self.config.as_ref().and_then(keys::narrow_policy);
        let stored = self.elements().find_map(Element::reduced_precision);
        declared.or(stored).map(|name| name.escape_debug().take(80).collect())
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
        let links = graph::chain(config, &self.store, self.release, conventions)?;
        let found = chain::architecture(&links, input, vectors, conventions)?;
        if input != Input::Rows && !found.has_memory() {
            return Err(LoadError::RealValued("the model has no memory".into()));
        }
        Ok(found)
    }
}

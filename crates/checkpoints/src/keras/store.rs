//! Which tensors of a file belong to which layer.
//!
//! The older layout has a group for each layer, under the layer's name, with a list of its weights.
//! The newer one names the groups by class and count, as in `layers/dense_1/vars/0`.

use super::hdf5::File;
use super::release::Release;
use crate::LoadError;
use crate::tensor::Tensor;

pub(super) struct Store {
    /// In the model's order if the layout `has_names`.
    pub(super) layers: Vec<Stored>,
    pub(super) has_names: bool,
}

/// The weights of one layer. In the older layout, a nested model counts as one.
pub(super) struct Stored {
    /// The names of the models around it, and then its own.
    pub(super) path: Vec<String>,
    /// In Keras's order, a forward direction first.
    pub(super) tensors: Vec<Tensor>,
}

/// Where a layer stands in its model.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub(super) name: &'a str,
    pub(super) class: &'a str,
    /// How many layers of its class come before it.
    pub(super) rank: usize,
}

impl Store {
    pub(super) fn new(file: File) -> Result<Self, LoadError> {
        let root =
            ["model_weights", ""].into_iter().find(|it| !file.texts(it, "layer_names").is_empty());
        let store = match root {
            Some(root) => Self::with_names(&file, root),
            None => Self::with_classes(file.tensors),
        };
        if store.layers.is_empty() {
            return Err(LoadError::Unsupported(
                "this HDF5 file has no weights of Keras; save the model with `model.save`".into(),
            ));
        }
        Ok(store)
    }

    fn with_names(file: &File, root: &str) -> Self {
        let mut unread: Vec<_> = file.tensors.iter().collect();
        let mut layers = Vec::new();
        for name in file.texts(root, "layer_names") {
            let group = format!("{root}/{name}").trim_start_matches('/').to_owned();
            let mut tensors = Vec::new();
            for weight in file.texts(&group, "weight_names") {
                let path = format!("{group}/{weight}");
                let at = unread.iter().position(|tensor| tensor.name == path);
                tensors.extend(at.map(|at| unread.swap_remove(at).clone()));
            }
            layers.extend(
                (!tensors.is_empty()).then(|| Stored { path: vec![name.clone()], tensors }),
            );
        }
        Self { layers, has_names: true }
    }

    fn with_classes(mut tensors: Vec<Tensor>) -> Self {
        const LISTS: [&str; 2] = ["layers", "_layer_checkpoint_dependencies"];
        tensors.sort_by_cached_key(|tensor| {
            let index = tensor.name.rsplit('/').next().and_then(|it| it.parse::<usize>().ok());
            (tensor.name.contains("backward_layer"), index)
        });
        let mut layers = Vec::<Stored>::new();
        for tensor in tensors {
            let parts: Vec<_> = tensor.name.split('/').collect();
            let listed = parts.chunks_exact(2).take_while(|pair| LISTS.contains(&pair[0]));
            let mut path: Vec<_> = listed.map(|pair| pair[1].to_owned()).collect();
            // A model of the user's own class keeps its layers under the names of its attributes.
            if path.is_empty() && parts.contains(&"vars") && !parts[0].contains("metric") {
                path.push(parts[0].into());
            }
            match layers.iter_mut().find(|layer| layer.path == path) {
                Some(layer) => layer.tensors.push(tensor),
                None if path.is_empty() => {}
                None => layers.push(Stored { path, tensors: vec![tensor] }),
            }
        }
        layers.sort_by_cached_key(|it| Vec::from_iter(it.path.iter().map(|name| counted(name))));
        Self { layers, has_names: false }
    }

    /// The layers, with those of a nested model each by itself. In the older layout, the names of
    /// its weights start with those of their layers.
    pub(super) fn unnested(&self) -> Vec<Stored> {
        let mut layers = Vec::<Stored>::new();
        for layer in &self.layers {
            for tensor in &layer.tensors {
                let mut path = layer.path.clone();
                let mut parts = tensor.name.trim_start_matches("model_weights/").split('/');
                let inner = parts.nth(1).filter(|_| self.has_names && parts.next().is_some());
                path.extend(inner.filter(|&inner| inner != path[0]).map(String::from));
                match layers.iter_mut().find(|layer| layer.path == path) {
                    Some(layer) => layer.tensors.push(tensor.clone()),
                    None => layers.push(Stored { path, tensors: vec![tensor.clone()] }),
                }
            }
        }
        layers
    }

    /// The weights of the layer at `places`: those of the models around it, and then its own.
    pub(super) fn weights(&self, places: &[Place<'_>], release: Release) -> Vec<&Tensor> {
        let mut layers: Vec<_> = self.layers.iter().collect();
        if self.has_names {
            layers.retain(|layer| places.first().is_some_and(|it| it.name == layer.path[0]));
        } else {
            for (depth, place) in places.iter().enumerate() {
                let class = counted(place.class).0;
                let is_numbered = |layer: &Stored, number| {
                    layer
                        .path
                        .get(depth)
                        .map(|name| counted(name))
                        .is_some_and(|(its, count)| its == class && count == number)
                };
                // Until Keras 2.14, a layer with weights is counted twice.
                let step = |number| {
                    let is_twice = release.is_before(2, 14)
                        && layers.iter().any(|layer| is_numbered(layer, number));
                    1 + usize::from(is_twice)
                };
                let own = (0..place.rank).fold(0, |number, _| number + step(number));
                layers.retain(|layer| is_numbered(layer, own));
            }
        }
        let inner = places.last().filter(|_| self.has_names && places.len() > 1);
        let is_own = |tensor: &&Tensor| {
            inner.is_none_or(|place| tensor.name.split('/').skip(2).any(|part| part == place.name))
        };
        layers.into_iter().flat_map(|layer| &layer.tensors).filter(is_own).collect()
    }
}

/// The class in a name such as `simple_rnn_2`, in lower case and in one word, and the number.
pub(super) fn counted(name: &str) -> (String, usize) {
    let numbered = name.rsplit_once('_').and_then(|(class, n)| Some((class, n.parse().ok()?)));
    let (class, number) = numbered.unwrap_or((name, 0));
    (class.to_lowercase().replace('_', ""), number)
}

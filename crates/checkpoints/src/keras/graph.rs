//! The chain of layers that leads from a model's input to one of its outputs.

use serde_json::Value;

use super::call::{Call, Source, sources};
use super::node::{Node, class, name};
use super::release::Release;
use super::store::{Place, Store};
use crate::{Conventions, LoadError};

const MAX_LAYERS: usize = 1024;
const MODELS: [&str; 3] = ["Sequential", "Functional", "Model"];

/// A layer in its place in the chain.
pub(super) struct Link<'a> {
    pub(super) node: Node<'a>,
    pub(super) mask: NamedMask,
}

/// What a layer's call says of its mask.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NamedMask {
    /// Nothing, so it has the one that comes with its input.
    Unsaid,
    /// `mask=None`, which in Keras 2 may have been written by the user or by Keras.
    None,
    Some(Comparison),
}

/// A mask that keeps the positions at which a layer's output differs from a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Comparison {
    /// How many links lead up to that output.
    pub(super) links: usize,
    pub(super) value: f64,
    /// Whether a position has a vector, of which any value may differ.
    pub(super) of_vectors: bool,
}

pub(super) fn chain<'a>(
    model: &'a Value,
    store: &'a Store,
    release: Release,
    conventions: &mut Conventions,
) -> Result<Vec<Link<'a>>, LoadError> {
    let mut walk = Walk { store, release, conventions, places: Vec::new(), links: Vec::new() };
    walk.model(model)?;
    Ok(walk.links)
}

struct Walk<'a, 'c> {
    store: &'a Store,
    release: Release,
    conventions: &'c mut Conventions,
    places: Vec<Place<'a>>,
    links: Vec<Link<'a>>,
}

impl<'a> Walk<'a, '_> {
    fn model(&mut self, model: &'a Value) -> Result<(), LoadError> {
        let whole = Node::known(model, Vec::new(), self.release)?;
        // Before Keras 2.2.3, a Sequential's configuration is the list itself.
        let layers = whole.config.as_array().or(whole.config["layers"].as_array());
        let layers = layers.filter(|_| MODELS.contains(&whole.class)).ok_or(whole.foreign())?;
        if layers.len() + self.links.len() > MAX_LAYERS {
            return Err(LoadError::Limit(format!("the model has more than {MAX_LAYERS} layers")));
        }
        let order = match whole.class {
            "Sequential" => (0..layers.len()).map(|at| (at, None)).collect(),
            _ => self.path(&whole, layers)?,
        };
        // The name of each layer so far, and how many links lead up to its output.
        let mut earlier = Vec::new();
        for (at, mask) in order {
            let layer = &layers[at];
            let kind = class(layer);
            let rank = layers[..at].iter().filter(|earlier| class(earlier) == kind).count();
            let first = self.links.len();
            self.places.push(Place { name: name(layer), class: kind, rank });
            if MODELS.contains(&kind) {
                self.model(layer)?;
            } else {
                let tensors = self.store.weights(&self.places, self.release);
                let node = Node::known(layer, tensors, self.release)?;
                self.links.push(Link { node, mask: NamedMask::Unsaid });
            }
            self.places.pop();

            // A model that is called with a mask gives it to its first layer.
            if let Some((link, mask)) = self.links.get_mut(first).zip(mask) {
                let unknown = || link.node.refusal("has a mask that is not `input != 0`");
                link.mask = match mask {
                    Value::Null if self.release.is_before(3, 0) => NamedMask::None,
                    Value::Null => NamedMask::Unsaid,
                    _ => comparison(mask, layers, &earlier, self.release)
                        .map(NamedMask::Some)
                        .ok_or_else(unknown)?,
                };
            }
            earlier.push((name(layer), self.links.len()));
        }
        Ok(())
    }

    /// The places of the layers that lead to a functional model's output, each with its call's mask.
    fn path(
        &mut self,
        model: &Node<'a>,
        layers: &'a [Value],
    ) -> Result<Vec<(usize, Option<&'a Value>)>, LoadError> {
        let outputs = sources(&model.config["output_layers"]);
        let heads: Vec<_> = outputs.iter().map(|&output| (output.0.to_owned(), output)).collect();
        let mut next = Some(match outputs[..] {
            _ if self.places.is_empty() => self.conventions.choose_head(&heads)?,
            [only] => only,
            _ => return Err(model.refusal("has several outputs inside another model")),
        });
        let mut path = Vec::new();
        while let Some((source, output)) = next {
            let at = layers.iter().position(|layer| name(layer) == source);
            let at = at.filter(|_| path.len() < layers.len());
            let at = at.ok_or_else(|| LoadError::damaged("its layers make no graph"))?;
            let node = Node::new(&layers[at], self.release)?;
            if output != 0 {
                return Err(node.refusal("hands on its state"));
            }
            let call = Call::of(&layers[at], &node)?;
            // An unknown class is the better cause to name than its arguments.
            Node::known(&layers[at], Vec::new(), self.release)?;
            path.push((at, call.mask(&node)?));
            next = call.input;
        }
        path.reverse();
        Ok(path)
    }
}

/// The comparison that `mask` is the result of, if it is one with the output of an `earlier` layer.
/// Keras 3 writes the masks of `Embedding` and `Masking` in the same way as a user's own.
fn comparison(
    mask: &Value,
    layers: &[Value],
    earlier: &[(&str, usize)],
    release: Release,
) -> Option<Comparison> {
    let operation = |(source, _): Source<'_>| {
        let layer = layers.iter().find(|layer| name(layer) == source)?;
        let node = Node::new(layer, release).ok()?;
        Call::of(layer, &node).ok().map(|call| (node, call))
    };
    let [source] = sources(mask)[..] else { return None };
    let (mut node, mut call) = operation(source)?;
    let of_vectors = node.class == "Any"
        && node.number("axis") == Some(-1.0)
        && !node.flag("keepdims", false)
        && call.arguments.is_empty();
    if of_vectors {
        (node, call) = operation(call.input?)?;
    }
    let function = node.config["function"].as_str().filter(|_| node.class == "TFOpLambda");
    if !matches!(function.unwrap_or(node.class), "NotEqual" | "math.not_equal") {
        return None;
    }
    call.arguments.retain(|&(key, _)| key != "name");
    let [("" | "y", value)] = call.arguments[..] else { return None };
    let &(_, links) = earlier.iter().find(|&&(name, _)| call.input == Some((name, 0)))?;
    Some(Comparison { links, value: value.as_f64()?, of_vectors })
}

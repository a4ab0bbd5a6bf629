//! Copies of a small network, one for each thread.
//!
//! The kernels share a batch step by step, and a small network's step is over before a second
//! thread wakes. Copies let a search share out whole parts of its work instead.

use std::num::NonZero;

use autex_checkpoints::{Feeding, Reading};
use autex_neural::RawModel;

use crate::feeding::Feed;
use crate::metered::Counted;
use crate::model::Layers;
use crate::replay::Replay;
use crate::runnable::Runnable;
use crate::{Model, ModelOptions, description};

/// A larger network keeps the kernels' threads busy, and its copies would crowd the caches.
const MOST_PARAMETERS: usize = 1 << 20;

/// What it takes to build a model's network again.
pub(crate) struct Blueprint {
    layers: Layers,
    feed: Feed,
    can_replay: bool,
    memory: Option<usize>,
}

impl Blueprint {
    /// There is one for a small network on our own kernels, without a limit on queries: that is
    /// spent in a fixed order.
    pub(crate) fn of(
        reading: &Reading,
        feed: &Feed,
        can_replay: bool,
        options: &ModelOptions,
    ) -> Option<Self> {
        if options.max_queries.is_some() || options.threads == Some(1) || options.outputs_only {
            return None;
        }
        let layers = match reading {
            Reading::Recurrent { weights, .. } => (description::parameters(weights)
                <= MOST_PARAMETERS)
                .then(|| Layers::Recurrent(weights.clone())),
            Reading::Transformer { weights, .. } => (weights.parameters() <= MOST_PARAMETERS)
                .then(|| Layers::Transformer(weights.clone())),
            Reading::BlackBox { .. } => None,
        };
        Some(Self { layers: layers?, feed: feed.clone(), can_replay, memory: options.memory })
    }
}

impl Model {
    /// How many threads it may use.
    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.threads.filter(|&threads| threads > 0).unwrap_or_else(cores)
    }

    /// One of `count` copies, which together keep to the model's memory, and count on its meter.
    pub(crate) fn fork(&self, count: usize) -> Option<Self> {
        let Blueprint { layers, feed, can_replay, memory } = self.blueprint.as_deref()?;
        let feeding = Feeding::default();
        let reading = match layers {
            Layers::Recurrent(weights) => Reading::Recurrent { weights: weights.clone(), feeding },
            Layers::Transformer(weights) => {
                Reading::Transformer { weights: weights.clone(), feeding }
            }
        };
        let memory = memory.map(|bytes| bytes / count);
        let options = ModelOptions { threads: Some(1), memory, ..ModelOptions::default() };
        let mut unused = self.description.clone();
        let mut raw = Runnable::new(reading, feed.clone(), &options, &mut unused, Ok).ok()?.raw;
        if *can_replay {
            raw = Box::new(Replay::new(raw).ok()?);
        }
        let raw: Box<dyn RawModel + Send> = Box::new(Counted::new(raw, self.meter.clone()));
        Some(Self {
            raw,
            meter: self.meter.clone(),
            source: None,
            blueprint: None,
            threads: Some(1),
            predictions: self.predictions.clone(),
            description: self.description.clone(),
            ..*self
        })
    }
}

//! A whole graph, run by rten.

use std::num::NonZero;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool, Value};
use rten_tensor::Layout;

use super::inputs::{Feed, Fill, Inputs, Place};
use super::rewriting::{Rewritten, sizes::explained};
use super::{Graph, flow, proto};

const MAX_VALUES: usize = 1 << 26;

pub(super) struct Runtime {
    model: Model,
    output: NodeId,
    /// Those that give the size of each value on the way.
    sizes: Vec<NodeId>,
    /// One thread each, since small graphs gain more from batches side by side than from split ones.
    pools: Vec<Arc<ThreadPool>>,
    /// The most threads, or 0 for one on each core.
    pub(super) threads: usize,
}

/// Words of one length. If the graph reads a fixed number at a time, they are repeated to fill that.
pub(super) struct Batch<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) length: usize,
    /// Where each word's own symbols lie within its padding.
    pub(super) words: Vec<Range<usize>>,
    pub(super) value: &'a dyn Fn(Place) -> f32,
}

pub(super) struct Output {
    pub(super) shape: Vec<usize>,
    pub(super) values: Vec<f32>,
}

/// The runtime on one of its threads.
#[derive(Clone, Copy)]
pub(super) struct Runner<'r>(&'r Runtime, &'r Arc<ThreadPool>);

impl Runtime {
    /// Runs each node as it stands, on inputs of any shape. All else is held against this.
    pub(super) fn plain(graph: &Graph, output: &str) -> Result<Self, String> {
        Self::new(graph, output, false)
    }

    /// The runtime with its nodes fused, if that gives the same `outputs`. Some of its patterns match
    /// more than they should: it takes a repeated sequence for a sequence of repeats.
    pub(super) fn fastest(
        self,
        graph: &Graph,
        output: &str,
        outputs: impl Fn(Runner<'_>) -> Result<Vec<f32>, String>,
    ) -> Self {
        // Each run frees its buffers. Until it has seen one large block freed, glibc hands them back
        // to the system every time, which costs a fifth of the speed.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
        // Fusing computes the constants, with no guard on their sizes, so the plain graph runs first.
        let Ok(plain) = outputs(self.runner()) else { return self };
        let agrees = |fused: &Self| {
            outputs(fused.runner()).is_ok_and(|fused| agree(&fused, &plain, ROUNDING))
        };
        Self::new(graph, output, true).ok().filter(agrees).unwrap_or(self)
    }

    fn new(graph: &Graph, output: &str, is_fused: bool) -> Result<Self, String> {
        let Rewritten { bytes, sizes } = graph.rewritten(output, !is_fused)?;
        guarded(|| {
            let mut options = ModelOptions::with_all_ops();
            options.enable_optimization(is_fused).prepack_weights(is_fused);
            let model = options.load(bytes).map_err(|error| lack(graph, &error.to_string()))?;
            let port = |name: &str| model.node_id(name).map_err(|error| error.to_string());
            let output = port(output)?;
            let sizes = sizes.iter().map(|name| port(name)).collect::<Result<_, _>>()?;
            let pools = vec![Arc::new(ThreadPool::with_num_threads(1))];
            Ok(Self { model, output, sizes, pools, threads: 0 })
        })
    }

    pub(super) fn runner(&self) -> Runner<'_> {
        Runner(self, &self.pools[0])
    }

    /// Does all `jobs`, on as many threads as there may be.
    pub(super) fn share<J: Send, E: Send>(
        &mut self,
        jobs: Vec<J>,
        most_threads: usize,
        task: impl Fn(J, Runner<'_>) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        if self.threads == 0 {
            self.threads = thread::available_parallelism().map_or(1, NonZero::get);
        }
        let threads = self.threads.min(most_threads).min(jobs.len()).max(1);
        let pools = threads.max(self.pools.len());
        self.pools.resize_with(pools, || Arc::new(ThreadPool::with_num_threads(1)));

        let queue = Mutex::new((jobs.into_iter(), Ok(())));
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || match &mut *lock() {
            (jobs, Ok(())) => jobs.next(),
            (_, Err(_)) => None,
        };
        let this = &*self;
        let drain = |thread: usize| {
            let runner = Runner(this, &this.pools[thread]);
            runner.1.run(|| {
                while let Some(job) = next() {
                    if let Err(error) = task(job, runner) {
                        lock().1 = Err(error);
                    }
                }
            });
        };
        thread::scope(|scope| {
            for thread in 1..threads {
                scope.spawn(move || drain(thread));
            }
            drain(0);
        });
        queue.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }
}

impl Runner<'_> {
    pub(super) fn run(&self, batch: &Batch<'_>) -> Result<Output, String> {
        let output = self.values(batch, &[self.0.output])?.remove(0);
        let shape = output.shape().to_vec();
        let values = match output {
            Value::FloatTensor(tensor) => tensor.into_data(),
            Value::Int32Tensor(tensor) => tensor.into_data().iter().map(|&n| n as f32).collect(),
            _ => return Err("its output is no tensor of numbers".into()),
        };
        Ok(Output { shape, values })
    }

    /// How many numbers each value on the way has. Only the [plain](Runtime::plain) runtime tells.
    pub(super) fn sizes(&self, batch: &Batch<'_>) -> Result<Vec<usize>, String> {
        let size = |value| match value {
            Value::Int32Tensor(size) => size.into_data().first().map_or(0, |&size| size as usize),
            _ => 0,
        };
        Ok(self.values(batch, &self.0.sizes)?.into_iter().map(size).collect())
    }

    fn values(&self, batch: &Batch<'_>, wanted: &[NodeId]) -> Result<Vec<Value>, String> {
        let Self(Runtime { model, .. }, pool) = self;
        let mut tensors = Vec::new();
        for (feed, fill) in batch.inputs.feeds() {
            let port = model.node_id(&feed.name).map_err(|error| error.to_string())?;
            tensors.push((port, batch.tensor(feed, fill)?.into()));
        }
        guarded(|| {
            let options = RunOptions::default().with_thread_pool(Some(Arc::clone(pool)));
            model.run(tensors, wanted, Some(options)).map_err(|error| explained(error.to_string()))
        })
    }
}

impl Batch<'_> {
    fn tensor(&self, feed: &Feed, fill: Option<Fill>) -> Result<Value, String> {
        let count = self.inputs.fixed_batch.unwrap_or(self.words.len());
        let shape = feed.shape(count, self.length);
        let size = shape.iter().fold(1usize, |size, &length| size.saturating_mul(length));
        if size > MAX_VALUES {
            return Err(format!("input {:?} is too large", feed.name));
        }
        let places = feed.places(count, self.length);
        let values = (0..size).map(&places).map(|place| {
            let word = place.word % self.words.len();
            match fill {
                Some(fill) => fill.value(place.position, &self.words[word]),
                None => (self.value)(Place { word, ..place }),
            }
        });
        let whole = values.clone().map(|value| value as i32);
        let too_large = |_| format!("input {:?} has 8 bits, which is too few", feed.name);
        let tensor = match feed.data_type {
            proto::UINT8 => {
                let bytes: Result<Vec<_>, _> = whole.map(u8::try_from).collect();
                Value::from_shape(&shape, bytes.map_err(too_large)?).ok()
            }
            proto::INT8 => {
                let bytes: Result<Vec<_>, _> = whole.map(i8::try_from).collect();
                Value::from_shape(&shape, bytes.map_err(too_large)?).ok()
            }
            _ if feed.is_integer() => Value::from_shape(&shape, whole.collect()).ok(),
            _ => Value::from_shape(&shape, values.collect()).ok(),
        };
        tensor.ok_or("an input has no shape".into())
    }
}

/// How far rounding may part two runs of the same few nodes.
pub(super) const ROUNDING: f32 = 1e-4;

/// Whether all values are within `tolerance`, which is absolute, or relative above 1.
pub(super) fn agree(ours: &[f32], theirs: &[f32], tolerance: f32) -> bool {
    let is_near = |(ours, theirs): (&f32, &f32)| match (ours.is_finite(), theirs.is_finite()) {
        (true, true) => (ours - theirs).abs() <= tolerance * theirs.abs().max(1.0),
        (ours, theirs) => ours == theirs,
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_near)
}

/// The operator that the runtime lacks, if that is what its `message` says.
fn lack(graph: &Graph, message: &str) -> String {
    let is_named =
        |operator: &str| message.split(|c: char| !c.is_alphanumeric()).any(|word| word == operator);
    let node = flow::all_nodes(&graph.proto).into_iter().find(|node| is_named(&node.operator));
    match node.filter(|_| message.contains("not supported or not enabled")) {
        Some(node) => format!("it lacks the operator {}", node.operator),
        None => message.into(),
    }
}

/// A graph that makes no sense may make the runtime panic.
fn guarded<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    const SHOWN: usize = 300;
    let result = catch_unwind(AssertUnwindSafe(work)).map_err(|_| "it panicked")?;
    result.map_err(|error| error.chars().take(SHOWN).collect())
}

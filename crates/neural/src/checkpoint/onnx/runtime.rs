//! A whole graph, run by rten.

use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool, Value};
use rten_tensor::Layout;

use super::inputs::{Feed, Inputs};
use super::{Graph, Signature};

const MAX_VALUES: usize = 1 << 26;

pub(super) struct Runtime {
    model: Model,
    inputs: Inputs,
    /// The word's first.
    ports: Vec<NodeId>,
    output: NodeId,
    /// One thread each, since small graphs gain more from batches side by side than from split ones.
    pools: Vec<Arc<ThreadPool>>,
    /// The most threads, or 0 for one on each core.
    pub(super) threads: usize,
}

pub(super) struct Output {
    pub(super) shape: Vec<usize>,
    pub(super) values: Vec<f32>,
}

/// The runtime on one of its threads.
pub(super) struct Runner<'r>(&'r Runtime, &'r Arc<ThreadPool>);

impl Runtime {
    pub(super) fn new(
        graph: &Graph,
        Signature { inputs, output, .. }: Signature,
    ) -> Result<Self, String> {
        // Each run frees its buffers. Until it has seen one large block freed, glibc hands them back
        // to the system every time, which costs a fifth of the speed.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
        guarded(|| {
            let loaded =
                ModelOptions::with_all_ops().prepack_weights(true).load(graph.rewritten(&output));
            let model = loaded.map_err(|error| lack(graph, &error.to_string()))?;
            let port = |name: &str| model.node_id(name).map_err(|error| error.to_string());
            let ports = feeds(&inputs).map(|feed| port(&feed.name)).collect::<Result<_, _>>()?;
            let (output, pools) = (port(&output)?, vec![Arc::new(ThreadPool::with_num_threads(1))]);
            Ok(Self { model, inputs, ports, output, pools, threads: 0 })
        })
    }

    /// Whether every input has an axis for a batch.
    pub(super) fn takes_batches(&self) -> bool {
        feeds(&self.inputs).all(|feed| feed.batch.is_some())
    }

    pub(super) fn runner(&self) -> Runner<'_> {
        Runner(self, &self.pools[0])
    }

    /// Does all `jobs`, on as many threads as there may be.
    pub(super) fn share<J: Send, E: Send>(
        &mut self,
        jobs: Vec<J>,
        task: impl Fn(J, &Runner<'_>) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        if self.threads == 0 {
            self.threads = thread::available_parallelism().map_or(1, NonZero::get);
        }
        let threads = self.threads.min(jobs.len()).max(1);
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
                    if let Err(error) = task(job, &runner) {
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
    /// The output for `count` words of `length`, whose `value` is given by word, position and feature.
    pub(super) fn run(
        &self,
        [count, length]: [usize; 2],
        value: impl Fn(usize, usize, usize) -> f32,
    ) -> Result<Output, String> {
        let Self(Runtime { model, inputs, ports, output, .. }, pool) = self;
        let tensor = |(input, feed): (usize, &Feed)| {
            let mut shape = feed.shape(length);
            feed.batch.into_iter().for_each(|axis| shape[axis] = count);
            let size = shape.iter().fold(1usize, |size, &length| size.saturating_mul(length));
            if size > MAX_VALUES {
                return Err(format!("input {:?} is too large", feed.name));
            }
            let values: Vec<f32> = match input.checked_sub(1) {
                Some(other) => vec![inputs.others[other].1.value(length) as f32; size],
                None => {
                    let [word, position] =
                        [feed.batch, inputs.layout.time].map(|axis| index(&shape, axis));
                    let features = inputs.layout.features.unwrap_or(1);
                    (0..size).map(|at| value(word(at), position(at), at % features)).collect()
                }
            };
            let tensor = match feed.is_integer {
                true => Value::from_shape(&shape, values.iter().map(|&x| x as i32).collect()).ok(),
                false => Value::from_shape(&shape, values).ok(),
            };
            Ok((ports[input], tensor.ok_or("an input has no shape")?.into()))
        };
        let tensors = feeds(inputs).enumerate().map(tensor).collect::<Result<_, String>>()?;
        guarded(|| {
            let options = RunOptions::default().with_thread_pool(Some(Arc::clone(pool)));
            let ran = model.run_n(tensors, [*output], Some(options));
            let [output] = ran.map_err(|error| error.to_string())?;
            let shape = output.shape().to_vec();
            let values = match output {
                Value::FloatTensor(tensor) => tensor.into_data(),
                Value::Int32Tensor(tensor) => {
                    tensor.into_data().iter().map(|&n| n as f32).collect()
                }
                _ => return Err("its output is no tensor of numbers".into()),
            };
            Ok(Output { shape, values })
        })
    }
}

fn feeds(inputs: &Inputs) -> impl Iterator<Item = &Feed> {
    std::iter::once(&inputs.word).chain(inputs.others.iter().map(|(feed, _)| feed))
}

/// For each flat index into an array of `shape`, its index along `axis`.
fn index(shape: &[usize], axis: Option<usize>) -> impl Fn(usize) -> usize + use<> {
    let (stride, length) = axis.map_or((1, 1), |at| (shape[at + 1..].iter().product(), shape[at]));
    move |at| at / stride % length
}

/// The operator that the runtime lacks, if that is what its `message` says.
fn lack(graph: &Graph, message: &str) -> String {
    let is_named =
        |operator: &str| message.split(|c: char| !c.is_alphanumeric()).any(|it| it == operator);
    let node = graph.proto.nodes.iter().find(|node| is_named(&node.operator));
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

//! The threads that share a batch, each with its own buffers.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use autex_automata::{Deadline, ModelError};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::layer::Buffers;
use super::transformer;

/// The multiplications, about 30 µs of them, that make it worth waking one more thread.
const WORK_PER_THREAD: usize = 1 << 20;
/// The multiplications between two looks at the clock, where batches are small.
const WORK_PER_CHECK: usize = 1 << 18;

/// What a thread keeps between jobs.
#[derive(Default)]
pub(super) struct Scratch {
    pub(super) buffers: Buffers,
    pub(super) symbols: Vec<u32>,
    pub(super) states: Vec<f32>,
    pub(super) pooled: Vec<f32>,
    pub(super) transformer: transformer::Buffers,
}

/// The calling thread, and a pool that starts with the first batch that needs it.
pub(super) struct Workers {
    threads: Option<NonZero<usize>>,
    pool: Option<ThreadPool>,
    scratch: Vec<Scratch>,
    unchecked_work: usize,
    pub(super) deadline: Deadline,
}

impl Workers {
    /// With 0 `threads`, there is one for each core.
    pub(super) fn new(threads: usize) -> Self {
        let (threads, deadline) = (NonZero::new(threads), Deadline::default());
        Self { threads, pool: None, scratch: vec![Scratch::default()], unchecked_work: 0, deadline }
    }

    /// How many threads `work` multiplications deserve.
    fn threads_for(&mut self, work: usize) -> usize {
        if work < 2 * WORK_PER_THREAD {
            return 1;
        }
        let cores = || thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        self.threads.get_or_insert_with(cores).get().min(work / WORK_PER_THREAD)
    }

    /// How many of `rows`, at `cost` multiplications each, should make one job.
    pub(super) fn block(&mut self, rows: usize, cost: usize) -> usize {
        let threads = self.threads_for(rows.saturating_mul(cost));
        let largest = match (cost > 1 << 17, threads) {
            // Weights that overflow the second-level cache are fetched once a block.
            (true, _) => 128,
            (false, 1) => 32,
            // A helper wakes late, and small jobs let the others make up for that.
            (false, _) => 16,
        };
        rows.div_ceil(threads).next_multiple_of(4).clamp(4, largest)
    }

    /// Does all `jobs`, which take `work` multiplications together.
    pub(super) fn run<J>(
        &mut self,
        mut jobs: impl ExactSizeIterator<Item = J> + DoubleEndedIterator + Send,
        work: usize,
        task: impl Fn(J, &mut Scratch) -> Result<(), ModelError> + Sync,
    ) -> Result<(), ModelError> {
        let helpers = self.threads_for(work).min(jobs.len()).saturating_sub(1);
        if helpers > 0 && self.pool.is_none() {
            let most = self.threads.map_or(helpers, |threads| threads.get() - 1);
            self.pool = ThreadPoolBuilder::new().num_threads(most).build().ok();
            self.scratch.resize_with(most + 1, Scratch::default);
        }
        self.unchecked_work += work;
        let check = self.unchecked_work >= WORK_PER_CHECK;
        self.unchecked_work %= WORK_PER_CHECK;
        let attempt = |job, scratch: &mut Scratch| {
            if check {
                self.deadline.check()?;
            }
            task(job, scratch)
        };
        let (own, others) = self.scratch.split_at_mut(1);
        let Some(pool) = self.pool.as_ref().filter(|_| helpers > 0) else {
            return jobs.try_for_each(|job| attempt(job, &mut own[0]));
        };

        let (queue, busy) = (Mutex::new((jobs, Ok(()))), AtomicUsize::new(helpers));
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        // Helpers start from the far end, so that a block of states stays in one core's cache.
        let next = |is_helper| match &mut *lock() {
            (jobs, Ok(())) if is_helper => jobs.next_back(),
            (jobs, Ok(())) => jobs.next(),
            (_, Err(_)) => None,
        };
        let drain = |scratch: &mut Scratch, is_helper| {
            while let Some(job) = next(is_helper) {
                if let Err(error) = attempt(job, scratch) {
                    lock().1 = Err(error);
                }
            }
        };
        pool.in_place_scope(|scope| {
            for scratch in &mut others[..helpers] {
                scope.spawn(|_| {
                    drain(scratch, true);
                    busy.fetch_sub(1, Ordering::Release);
                });
            }
            drain(&mut own[0], false);
            // The scope would sleep, and waking takes longer than the helpers' last jobs.
            (0..200)
                .take_while(|_| busy.load(Ordering::Acquire) > 0)
                .for_each(|_| thread::yield_now());
        });
        queue.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }
}

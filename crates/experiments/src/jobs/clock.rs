//! Times and limits in processor time. A job has a process of its own, and works on one thread.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use autex_automata::Deadline;
use cpu_time::ProcessTime;

/// The shortest wait between two looks at the clock, in seconds.
const SHORTEST_WAIT: f64 = 0.005;

/// What `work` gives, and the seconds that it took.
pub(super) fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = ProcessTime::now();
    (work(), began.elapsed().as_secs_f64())
}

/// As [`timed`], with a deadline that is interrupted once `seconds` are spent.
pub(super) fn limited<T>(seconds: f64, work: impl FnOnce(&Deadline) -> T) -> (T, f64) {
    let (deadline, began) = (&Deadline::default(), ProcessTime::now());
    thread::scope(|scope| {
        let (_working, has_ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            loop {
                let left = seconds - began.elapsed().as_secs_f64();
                if left <= 0.0 {
                    return deadline.interrupt();
                }
                // One thread cannot spend what is left in less time on the wall.
                let wait = Duration::from_secs_f64(left.clamp(SHORTEST_WAIT, 1.0));
                if has_ended.recv_timeout(wait) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        });
        timed(|| work(deadline))
    })
}

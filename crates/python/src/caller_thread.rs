//! Long work that leaves Python free.
//!
//! The work gets a thread of its own. The thread that called waits without the GIL, watches for
//! Ctrl-C, and runs the work's calls into Python. So a user's function sees the thread that it
//! would see without autex, with its `torch.no_grad()` and its database connections.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use autex_automata::Deadline;
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// That of a main thread, on which the command does the same work.
const STACK_BYTES: usize = 8 << 20;

/// The best result, if the work got far enough to have one, and the exception that ended it early.
pub(crate) type Outcome<T> = (Option<T>, Option<Py<PyBaseException>>);

enum Message {
    Call(Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>),
    Done,
}

/// The work's way to the thread that called.
#[derive(Clone)]
pub(crate) struct Caller(Sender<Message>);

impl Caller {
    /// `None` if `call` raised an exception, which interrupts the work.
    pub(crate) fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = channel();
        let call = move |py: Python<'_>| call(py).map(|value| drop(reply.send(value)));
        self.0.send(Message::Call(Box::new(call))).ok()?;
        answer.recv().ok()
    }
}

/// Says that the work is done, even after a panic.
struct Farewell(Caller);

impl Drop for Farewell {
    fn drop(&mut self) {
        let _ = self.0.0.send(Message::Done);
    }
}

pub(crate) struct CallerThread {
    caller: Caller,
    inbox: Mutex<Receiver<Message>>,
}

impl CallerThread {
    pub(crate) fn new() -> Self {
        let (sender, inbox) = channel();
        Self { caller: Caller(sender), inbox: Mutex::new(inbox) }
    }

    pub(crate) fn caller(&self) -> Caller {
        self.caller.clone()
    }

    /// Does `work`, which `server` serves, and hands this model's calls on to that thread meanwhile.
    pub(crate) fn relayed<T>(&self, server: &Self, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let inbox = self.inbox.lock().unwrap_or_else(PoisonError::into_inner);
                while let Ok(call @ Message::Call(_)) = inbox.recv() {
                    let _ = server.caller.0.send(call);
                }
            });
            let _farewell = Farewell(self.caller());
            work()
        })
    }

    /// Does `work`. The first exception, be it a call's or Ctrl-C's, interrupts `deadline`.
    pub(crate) fn serve<T: Send>(
        &self,
        py: Python<'_>,
        deadline: &Deadline,
        work: impl FnOnce() -> PyResult<T> + Send,
    ) -> PyResult<Outcome<T>> {
        let (result, exception) = py.detach(|| {
            let inbox = self.inbox.lock().unwrap_or_else(PoisonError::into_inner);
            std::thread::scope(|scope| {
                let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
                let worker = builder.spawn_scoped(scope, || {
                    let _farewell = Farewell(self.caller());
                    work()
                })?;
                let exception = wait(&inbox, deadline);
                let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                std::io::Result::Ok((result, exception))
            })
        })?;
        match exception {
            Some(exception) => Ok((result.ok(), Some(exception.into_value(py)))),
            None => Ok((Some(result?), None)),
        }
    }
}

fn wait(inbox: &Receiver<Message>, deadline: &Deadline) -> Option<PyErr> {
    let mut first = None;
    loop {
        let result = match inbox.recv_timeout(SIGNAL_INTERVAL) {
            Ok(Message::Done) => return first,
            Ok(Message::Call(call)) => Python::attach(call),
            Err(_) => Python::attach(|py| py.check_signals()),
        };
        if let Err(exception) = result {
            deadline.interrupt();
            first.get_or_insert(exception);
        }
    }
}

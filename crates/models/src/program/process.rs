//! A child process that can never block us: a thread serves each of its pipes.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use autex_automata::ModelError;
use process_wrap::std::{ChildWrapper, CommandWrap};

/// Room for the logits of a vocabulary of 100,000.
const MAX_LINE_BYTES: u64 = 1 << 22;
const LINES_IN_FLIGHT: usize = 64;
const COMPLAINT_BYTES: usize = 1500;
/// How long a program gets to end by itself.
const GRACE: Duration = Duration::from_millis(100);

/// A program with all that it starts.
type Family = Mutex<Box<dyn ChildWrapper>>;

static RUNNING: Mutex<Vec<Weak<Family>>> = Mutex::new(Vec::new());

/// Kills the programs of all [command](crate::Model::from_command) models, and what they started.
/// A model does that for its own when it is dropped, but nothing is dropped in `process::exit`.
pub fn end_programs() {
    for family in lock(&RUNNING).iter().filter_map(Weak::upgrade) {
        let _ = lock(&family).start_kill();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) enum Heard {
    Line(String),
    Nothing,
    End,
}

pub(super) struct Process {
    command: String,
    child: Arc<Family>,
    requests: Option<Sender<String>>,
    lines: Receiver<String>,
    /// The end of what it wrote to standard error.
    complaints: Arc<Mutex<VecDeque<u8>>>,
    complaints_end: Receiver<()>,
}

impl Process {
    pub(super) fn start(command: &str) -> Result<Self, ModelError> {
        let refuse = |cause: &str| ModelError::Failed(format!("the command `{command}` {cause}"));
        #[cfg(not(windows))]
        let (arguments, family) =
            (shlex::split(command), process_wrap::std::ProcessGroup::leader());
        // There, a backslash is a part of a path.
        #[cfg(windows)]
        let (arguments, family) = (Some(winsplit::split(command)), process_wrap::std::JobObject);
        let arguments = arguments.ok_or_else(|| refuse("has an unclosed quote"))?;
        let (program, arguments) = arguments.split_first().ok_or_else(|| refuse("is empty"))?;
        let mut start = CommandWrap::with_new(program, |it| {
            it.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        });
        let mut running = lock(&RUNNING);
        let child = start.wrap(family).spawn();
        let mut child = child.map_err(|error| refuse(&format!("cannot be started: {error}")))?;
        let pipes = (child.stdin().take(), child.stdout().take(), child.stderr().take());
        let child = Arc::new(Mutex::new(child));
        running.retain(|family| family.strong_count() > 0);
        running.push(Arc::downgrade(&child));
        let (Some(mut input), Some(output), Some(mut errors)) = pipes else {
            return Err(refuse("has no pipes"));
        };

        let (requests, to_write) = mpsc::channel::<String>();
        thread::spawn(move || {
            to_write.iter().try_for_each(|text| input.write_all(text.as_bytes()))
        });

        let (heard, lines) = mpsc::sync_channel(LINES_IN_FLIGHT);
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            while let Some(Ok(())) = next_line(&mut output).map(|line| heard.send(line)) {}
        });

        let complaints = Arc::<Mutex<VecDeque<u8>>>::default();
        let (kept, (is_open, complaints_end)) = (Arc::clone(&complaints), mpsc::channel());
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = errors.read(&mut buffer) {
                let mut kept = lock(&kept);
                kept.extend(&buffer[..count]);
                let excess = kept.len().saturating_sub(COMPLAINT_BYTES);
                kept.drain(..excess);
            }
            drop(is_open);
        });

        let (command, requests) = (command.to_owned(), Some(requests));
        Ok(Self { command, child, requests, lines, complaints, complaints_end })
    }

    /// A program that has gone away is noticed when we next listen.
    pub(super) fn tell(&self, text: String) {
        let _ = self.requests.as_ref().map(|requests| requests.send(text));
    }

    pub(super) fn listen(&self, limit: Duration) -> Heard {
        match self.lines.recv_timeout(limit) {
            Ok(line) => Heard::Line(line),
            Err(RecvTimeoutError::Timeout) => Heard::Nothing,
            Err(RecvTimeoutError::Disconnected) => Heard::End,
        }
    }

    /// The error for a program whose output has ended.
    pub(super) fn ending(&mut self) -> ModelError {
        let _ = self.complaints_end.recv_timeout(GRACE);
        match self.wait_briefly() {
            Some(status) => self.fault(&format!("ended before it had answered ({status})")),
            None => self.fault("closed its output, or printed a line of more than 4 MiB"),
        }
    }

    pub(super) fn fault(&self, fault: &str) -> ModelError {
        let mut complaints = lock(&self.complaints);
        let complaints = String::from_utf8_lossy(complaints.make_contiguous());
        let mut message = format!("the command `{}` {fault}", self.command);
        if !complaints.trim().is_empty() {
            message += &format!("; its standard error ends:\n{}", complaints.trim_end());
        }
        ModelError::Failed(message)
    }

    fn wait_briefly(&mut self) -> Option<ExitStatus> {
        let began = Instant::now();
        while lock(&self.child).try_wait().ok()?.is_none() && began.elapsed() < GRACE {
            thread::sleep(Duration::from_millis(1));
        }
        lock(&self.child).try_wait().ok()?
    }
}

impl Drop for Process {
    /// The end of its input tells the program to finish. What it started may not hear that.
    fn drop(&mut self) {
        self.requests = None;
        self.wait_briefly();
        let _ = lock(&self.child).kill();
    }
}

/// A line that was cut short by a crash or by the limit is no answer.
fn next_line(output: &mut impl BufRead) -> Option<String> {
    let mut line = Vec::new();
    output.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
    line.ends_with(b"\n").then(|| String::from_utf8_lossy(&line).into_owned())
}

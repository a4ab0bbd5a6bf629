//! A model in a child process, asked by the line protocol of `docs/command-protocol.md`.

mod process;

use std::time::{Duration, Instant};

use autex_automata::{Alphabet, Deadline, ModelError, Symbol, Words};
use autex_neural::{RawModel, run_each_prefix};

pub use self::process::end_programs;
use self::process::{Heard, Process};

const WORDS_PER_BATCH: usize = 1024;
/// How long a program may be silent, beyond ten times what its batch should take.
const PATIENCE: Duration = Duration::from_secs(60);
/// The same, for telling a hang from slowness once the deadline has passed anyway.
const SUSPICION: Duration = Duration::from_secs(1);

/// A program that answers words on its standard input with rows of numbers on its standard output.
///
/// The program is ended when this is dropped.
pub(crate) struct Program {
    process: Process,
    alphabet: Alphabet,
    width: usize,
    /// Whether its answers have a row for each prefix.
    answers_prefixes: bool,
    deadline: Deadline,
    steps: u64,
    /// Answers to a batch that was given up, which are still to come.
    owed: usize,
    /// When the program last had its say, and how long it should need from then.
    turn: (Instant, Duration),
    /// The longest that a word has taken, apart from the first, which includes starting up.
    pace: Duration,
    failure: Option<ModelError>,
}

impl Program {
    /// Starts `command`, which is split into arguments as a shell would but is not given to one, and
    /// asks it a first word to learn how many outputs it has.
    pub(crate) fn start(
        command: &str,
        alphabet: Alphabet,
        deadline: &Deadline,
    ) -> Result<Self, ModelError> {
        if alphabet.is_empty() || alphabet.names().iter().any(|name| name.contains(['\n', '\r'])) {
            let fault =
                "a command needs an alphabet of at least one symbol, with no line break in it";
            return Err(ModelError::BadInput(fault.into()));
        }
        let mut model = Self {
            process: Process::start(command)?,
            alphabet,
            width: 0,
            answers_prefixes: false,
            deadline: deadline.clone(),
            steps: 0,
            owed: 0,
            turn: (Instant::now(), Duration::ZERO),
            pace: Duration::ZERO,
            failure: None,
        };
        model.run(&Words::from_iter([[Symbol(0)]]))?;
        model.pace = Duration::ZERO;
        Ok(model)
    }

    /// The row of each word or, with `along`, of each of its non-empty prefixes.
    fn rows(&mut self, words: &Words, along: bool) -> Result<Vec<f32>, ModelError> {
        self.failure.clone().map_or(Ok(()), Err)?;
        ModelError::check_symbols(words.symbols(), self.symbols())?;
        let mut rows = Vec::with_capacity(words.len() * self.width);
        for batch in words.iter().collect::<Vec<_>>().chunks(WORDS_PER_BATCH) {
            // After a fault, answers can no longer be matched with their words.
            self.ask(batch, along, &mut rows).inspect_err(|error| {
                let is_stop = matches!(error, ModelError::TimeLimit | ModelError::Interrupted);
                self.failure = (!is_stop).then(|| error.clone());
            })?;
        }
        Ok(rows)
    }

    fn ask(
        &mut self,
        words: &[&[Symbol]],
        along: bool,
        rows: &mut Vec<f32>,
    ) -> Result<(), ModelError> {
        while self.owed > 0 {
            self.next_line()?;
        }
        self.deadline.check()?;
        if let Heard::Line(line) = self.process.listen(Duration::ZERO) {
            let fault = format!("printed {}, when every word had its answer", excerpt(&line));
            return Err(self.process.fault(&fault));
        }

        let texts: Vec<_> = words.iter().map(|word| self.alphabet.format(word)).collect();
        let began = Instant::now();
        self.process.tell(format!("{}\n{}\n", words.len(), texts.join("\n")));
        (self.owed, self.turn) = (words.len(), (began, self.pace * words.len() as u32));
        for (word, text) in words.iter().zip(&texts) {
            let line = self.next_line()?;
            self.read_answer(&line, word.len(), along, rows).map_err(|expected| {
                let (line, word) = (excerpt(&line), excerpt(text));
                self.process.fault(&format!("answered the word {word} with {line}, not {expected}"))
            })?;
        }
        self.pace = self.pace.max(began.elapsed() / words.len() as u32);
        self.steps += words.iter().map(|word| word.len() as u64).sum::<u64>();
        Ok(())
    }

    fn next_line(&mut self) -> Result<String, ModelError> {
        const POLL: Duration = Duration::from_millis(10);
        loop {
            let in_time = self.deadline.check();
            match self.process.listen(if in_time.is_ok() { POLL } else { Duration::ZERO }) {
                Heard::Line(line) => {
                    (self.owed, self.turn.0) = (self.owed - 1, Instant::now());
                    return Ok(line);
                }
                Heard::End => {
                    // An interrupt may reach the program too, and its end is then no fault of its own.
                    let ending = self.process.ending();
                    let is_interrupted = self.deadline.is_interrupted();
                    return Err(if is_interrupted { ModelError::Interrupted } else { ending });
                }
                Heard::Nothing => {}
            }
            let silence = self.turn.0.elapsed();
            let limit = match in_time {
                Ok(()) => PATIENCE,
                Err(ModelError::TimeLimit) if self.width == 0 => Duration::ZERO,
                Err(ModelError::TimeLimit) => SUSPICION,
                Err(error) => return Err(error),
            };
            if silence > limit + 10 * self.turn.1 {
                return Err(self.process.fault(&format!(
                    "hangs: it gave no answer for {:.1} s. It must print a line for each word, and \
                     flush its output after each batch",
                    silence.as_secs_f64()
                )));
            }
            in_time?;
        }
    }

    /// Adds the rows of the answer to a word of `length`, or says what was expected in its place.
    fn read_answer(
        &mut self,
        line: &str,
        length: usize,
        along: bool,
        rows: &mut Vec<f32>,
    ) -> Result<(), String> {
        if self.width == 0 {
            self.answers_prefixes = line.contains(';');
        }
        let fields = if self.answers_prefixes { line.split(';').collect() } else { vec![line] };
        if self.answers_prefixes && fields.len() != length + 1 {
            let count = length + 1;
            return Err(format!("a row for each of its {count} prefixes, between semicolons"));
        }
        for field in &fields[if along { 1 } else { fields.len() - 1 }..] {
            let row = self.read_row(field)?;
            self.width = row.len();
            rows.extend(row);
        }
        Ok(())
    }

    /// The numbers of a row, or what was expected in its place.
    fn read_row(&self, line: &str) -> Result<Vec<f32>, String> {
        let number = |field: &str| match field.to_ascii_lowercase().as_str() {
            "true" => Some(1.0),
            "false" => Some(0.0),
            field => field.parse().ok().filter(|number: &f32| !number.is_nan()),
        };
        let row: Option<Vec<f32>> = line.split_whitespace().map(number).collect();
        match row.filter(|row| !row.is_empty()) {
            None => Err("numbers separated by spaces".into()),
            Some(row) if self.width == 0 || row.len() == self.width => Ok(row),
            Some(_) => Err(format!("as many numbers as before ({})", self.width)),
        }
    }
}

impl RawModel for Program {
    fn symbols(&self) -> usize {
        self.alphabet.len()
    }

    fn width(&self) -> usize {
        self.width
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.rows(words, false)
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        if self.answers_prefixes { self.rows(words, true) } else { run_each_prefix(self, words) }
    }

    fn answers_prefixes(&self) -> bool {
        self.answers_prefixes
    }

    fn first_queries(&self) -> usize {
        1
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
    }

    fn steps(&self) -> u64 {
        self.steps
    }
}

fn excerpt(text: &str) -> String {
    const SHOWN: usize = 80;
    let start: String = text.trim_end_matches(['\r', '\n']).chars().take(SHOWN).collect();
    format!("{start:?}{}", if text.chars().count() > SHOWN + 1 { "…" } else { "" })
}

//! Settles how a network is run: by its file, by the user's word, or by its own decisions in a
//! table. What none of them settles is refused, as no other evidence is sound.

use autex_checkpoints::{Assumption, Conventions, Fallback};
use autex_pbre::{Column, Dataset, Decisions, Error};

use super::agreement::Agreement;
use super::network::Network;
use super::questions::{self, answers_of, refusal, unordered};
use super::reading::Reading;

/// The share of a table's decisions that a reading must repeat if nothing is open. A log's inputs
/// may have been rounded.
const MIN_AGREEMENT: f64 = 0.98;
/// Open questions multiply, and past this many readings the user must answer some.
const MAX_READINGS: usize = 2000;
/// Most wrong readings fail on so many rows, and are not run on the rest.
const FIRST_ROWS: usize = 500;

/// The readings that remain, which decide alike on the table.
pub(super) struct Settled<'a> {
    network: &'a Network,
    data: &'a Dataset,
    /// A reading holds a copy of the weights, so only its answers and its outputs' names are kept.
    readings: Vec<Kept>,
    pub(super) carries_state: bool,
    /// What the reading rests on, with its answers.
    pub(super) basis: String,
}

struct Kept {
    conventions: Conventions,
    actuators: Vec<(String, Vec<String>)>,
    answers: Vec<String>,
}

/// The reading of `network` that its file and the user's word leave.
pub(super) fn by_word<'a>(network: &'a Network, columns: &[Column]) -> Result<Reading<'a>, Error> {
    let reading = first_reading(network, columns)?;
    let (open, unordered) = open_questions(network, &reading, columns);
    if open.is_empty() && unordered.is_empty() {
        return Ok(reading);
    }
    let cause = format!("{} does not say all about how it is run on this table.", network.name);
    let refusal = refusal(&cause, &reading, columns, &open, &unordered, false);
    Err(Error::Invalid(format!(
        "{refusal}\nOr give as `target` a column with the network's own decisions, which true labels \
         are not."
    )))
}

impl<'a> Settled<'a> {
    /// The reading [by word](by_word), for `data` that has its decisions.
    pub(super) fn by_word(network: &'a Network, data: &'a Dataset) -> Result<Self, Error> {
        let mut settled = Self::empty(network, data);
        settled.keep(&by_word(network, data.columns())?);
        settled.state(match network.has_word() {
            true => "your word, which nothing has checked",
            false => "the file",
        });
        Ok(settled)
    }

    /// The readings under which `network` gives the decisions of `data`.
    pub(super) fn by_table(
        network: &'a Network,
        data: &'a Dataset,
        stop: &dyn Fn() -> bool,
    ) -> Result<Self, Error> {
        let columns = data.columns();
        let mut settled = Self::empty(network, data);
        let mut first = first_reading(network, columns)?;
        let (open, unordered) = open_questions(network, &first, columns);
        let rows = data.rows();
        if open.is_empty() && unordered.is_empty() {
            let share = settled.agreement(&mut first, rows)?.share;
            if share < MIN_AGREEMENT {
                return Err(Error::Invalid(format!(
                    "the network agrees with the rows of `target` to only {}; check `scale`, \
                     `activation`, `categories`, `actuator` and `quantity`, or pass that column to \
                     `ignore`",
                    percent(share)
                )));
            }
            settled.keep(&first);
            let word = if network.has_word() { "your word" } else { "the file" };
            settled.state(&format!("{word}, and agrees to {} with {rows} rows", percent(share)));
            return Ok(settled);
        }

        let fails = settled.agreement(&mut first, rows)?.share < MIN_AGREEMENT;
        let refuse = |cause: String| refusal(&cause, &first, columns, &open, &unordered, fails);
        let count = open.iter().map(|question| 1 + question.alternatives.len());
        if count.fold(1, usize::saturating_mul) > MAX_READINGS {
            return Err(refuse(format!("{} has too many readings to try each.", network.name)));
        }
        let (share, nearest) = settled.try_each(stop)?;
        if settled.readings.is_empty() {
            return Err(refuse(format!(
                "no reading of {} gives every decision in `target`, so those settle nothing. The \
                 nearest agrees to {}, with {}.",
                network.name,
                percent(share),
                nearest.join(", ")
            )));
        }
        settled.state(&format!("the network's own decisions in {rows} rows"));
        Ok(settled)
    }

    /// Keeps each reading that repeats all decisions. Returns the agreement and the answers of the
    /// best of the others.
    fn try_each(&mut self, stop: &dyn Fn() -> bool) -> Result<(f64, Vec<String>), Error> {
        let mut nearest = (0.0, Vec::new());
        let mut pending = vec![self.network.conventions.clone()];
        while let Some(conventions) = pending.pop() {
            if stop() {
                return Err(Error::Stopped);
            }
            // Some answers do not fit the file or the table, and so are not its reading.
            let Ok(mut reading) = Reading::new(self.network, conventions, self.data.columns())
            else {
                continue;
            };
            if let Some(question) = reading.open().next() {
                let values = [&question.value].into_iter().chain(&question.alternatives).rev();
                pending.extend(values.map(|value| reading.conventions.with(&question.name, value)));
                continue;
            }
            let mut agreement = self.agreement(&mut reading, FIRST_ROWS);
            if self.data.rows() > FIRST_ROWS && agreement.as_ref().is_ok_and(|first| first.is_exact)
            {
                agreement = self.agreement(&mut reading, self.data.rows());
            }
            match agreement {
                Ok(Agreement { is_exact: true, .. }) => self.keep(&reading),
                Ok(Agreement { share, .. }) if share > nearest.0 || nearest.1.is_empty() => {
                    nearest = (share, answers_of(self.network, &reading));
                }
                // A wrong reading can overflow.
                Ok(_) | Err(Error::Model(_)) => {}
                Err(error) => return Err(error),
            }
        }
        nearest.1.extend(questions::orders(self.network, self.data.columns()));
        Ok(nearest)
    }

    /// The network's decisions on made-up rows. Fails if the readings part ways there.
    pub(super) fn decide(&self, columns: &[Column]) -> Result<Decisions, Error> {
        let decisions = self.reading(&self.readings[0])?.decide(columns, usize::MAX)?;
        let rows = columns.first().map_or(0, |column| column.values().len());
        for other in &self.readings[1..] {
            let others = self.reading(other)?.decide(columns, usize::MAX)?;
            if (0..rows).any(|row| others.row(row) != decisions.row(row)) {
                return Err(self.ambiguity()?);
            }
        }
        Ok(decisions)
    }

    /// The refusal that lists what the readings differ in.
    fn ambiguity(&self) -> Result<Error, Error> {
        let columns = self.data.columns();
        let takes = |kept: &Kept, question: &Assumption, value: &String| {
            kept.conventions.given(&question.name) == Some(value)
        };
        let still_open = |question: &Assumption| {
            let is_taken =
                |value: &&String| self.readings.iter().any(|kept| takes(kept, question, value));
            let mut taken =
                [&question.value].into_iter().chain(&question.alternatives).filter(is_taken);
            let mut narrowed = question.clone();
            narrowed.value.clone_from(taken.next()?);
            narrowed.alternatives = taken.cloned().collect();
            if narrowed.value != question.value {
                narrowed.fallback = Fallback::None;
            }
            (!narrowed.alternatives.is_empty()).then_some(narrowed)
        };
        let usual = first_reading(self.network, columns)?;
        let open: Vec<_> = usual.open().filter_map(still_open).collect();
        // The readings were tried in order, so if the usual one fits, it is the first.
        let first = &self.readings[0];
        let fails = !usual.open().all(|question| takes(first, question, &question.value));
        let cause = format!(
            "several readings of {} give the decisions in `target`, and they differ on other rows.",
            self.network.name
        );
        Ok(refusal(&cause, &self.reading(first)?, columns, &open, &[], fails))
    }

    fn empty(network: &'a Network, data: &'a Dataset) -> Self {
        Self { network, data, readings: Vec::new(), carries_state: false, basis: String::new() }
    }

    fn agreement(&self, reading: &mut Reading<'_>, rows: usize) -> Result<Agreement, Error> {
        Agreement::of(reading, self.data, rows, !self.network.options.quantities.is_empty())
    }

    fn keep(&mut self, reading: &Reading<'_>) {
        self.carries_state |= reading.carries_state;
        self.readings.push(Kept {
            conventions: reading.conventions.clone(),
            actuators: reading.actuators.clone(),
            answers: answers_of(self.network, reading),
        });
    }

    fn reading(&self, kept: &Kept) -> Result<Reading<'a>, Error> {
        let mut reading =
            Reading::new(self.network, kept.conventions.clone(), self.data.columns())?;
        reading.actuators.clone_from(&kept.actuators);
        Ok(reading)
    }

    /// Notes what the readings rest on, with the answers that they share.
    fn state(&mut self, source: &str) {
        let mut answers = self.readings[0].answers.clone();
        answers.retain(|answer| self.readings.iter().all(|kept| kept.answers.contains(answer)));
        answers.extend(questions::orders(self.network, self.data.columns()));
        self.basis = match answers.is_empty() {
            true => source.to_owned(),
            false => format!("{source}: {}", answers.join(", ")),
        };
    }
}

fn first_reading<'a>(network: &'a Network, columns: &[Column]) -> Result<Reading<'a>, Error> {
    let reading = Reading::new(network, network.conventions.clone(), columns)?;
    questions::check_answers(network, &reading).map(|()| reading)
}

/// The questions about the network that nobody has answered, and the columns without an order.
fn open_questions<'a>(
    network: &Network,
    reading: &Reading<'_>,
    columns: &'a [Column],
) -> (Vec<Assumption>, Vec<&'a Column>) {
    let unordered = if network.assumes_usual() { Vec::new() } else { unordered(network, columns) };
    (reading.open().cloned().collect(), unordered)
}

/// Rounded down, so that only a whole agreement is 100%.
fn percent(share: f64) -> String {
    format!("{}%", (1000.0 * share).floor() / 10.0)
}

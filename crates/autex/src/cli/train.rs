//! `autex train`

use std::path::PathBuf;
use std::time::Instant;

use autex_automata::Alphabet;
use autex_neural::weights::Cell;
use serde_json::json;

use super::output::{counted, percent, print, print_json, spinner, table};
use super::session::{Failure, Session, Status, one_of};
use crate::Automaton;
use crate::model::Task;
use crate::train::{Backend, Sampling, Schedule, Score, Shape, Stop, Trained, TrainingSet};

const EXAMPLES: &str = "\
Examples:
  autex train words.tsv -o net.safetensors
  autex train --regex '(10)*' --alphabet 01 -o net.safetensors
  autex train --spec target.dot --cell lstm --layers 2 -o net.safetensors";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("source").required(true))]
pub(super) struct Args {
    /// Words, each with its label (TSV or CSV), or an Abbadingo file
    #[arg(group = "source")]
    words: Option<PathBuf>,
    /// Learn the words that this matches from end to end
    #[arg(
        long,
        value_name = "R",
        group = "source",
        requires = "alphabet",
        allow_hyphen_values = true
    )]
    regex: Option<String>,
    /// Learn this DFA, Moore machine or WFA
    #[arg(long, value_name = "FILE", group = "source", conflicts_with = "alphabet")]
    spec: Option<PathBuf>,
    /// Where to write the network, as safetensors
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The symbols, as characters (01) or separated by commas [default: those of the words]
    #[arg(long, allow_hyphen_values = true)]
    alphabet: Option<Alphabet>,
    /// acceptor, classifier, regressor or language-model [default: what the labels suggest]
    #[arg(long, conflicts_with_all = ["regex", "spec"])]
    task: Option<Task>,
    /// How many words to draw for --regex or --spec
    #[arg(long, value_name = "N", conflicts_with = "words", default_value_t = Sampling::default().words)]
    samples: usize,
    /// The longest of those words [default: 100, or 20 for a WFA]
    #[arg(long, value_name = "N", conflicts_with = "words")]
    max_length: Option<usize>,
    #[command(flatten)]
    network: NetworkArgs,
    #[command(flatten)]
    schedule: ScheduleArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Network")]
struct NetworkArgs {
    /// The kind of layer; tanh and relu are Elman's
    #[arg(long, default_value = "gru", ignore_case = true)]
    cell: CellName,
    /// How many layers it has
    #[arg(long, value_name = "N", default_value_t = Shape::default().layers)]
    layers: usize,
    /// The units of each layer
    #[arg(long, value_name = "N", default_value_t = Shape::default().units)]
    units: usize,
    /// The size of a symbol's embedding, or 0 for one-hot input
    #[arg(long, value_name = "N", default_value_t = Shape::default().embedding.unwrap_or(0))]
    embedding: usize,
    /// The share of values dropped between layers
    #[arg(long, value_name = "SHARE", default_value_t = Shape::default().dropout)]
    dropout: f64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CellName {
    Gru,
    Lstm,
    Tanh,
    Relu,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
struct ScheduleArgs {
    /// The most passes over the words; it ends sooner after three without a mistake
    #[arg(long, value_name = "N", default_value_t = Schedule::default().epochs)]
    epochs: usize,
    /// The words in one step
    #[arg(long, value_name = "N", default_value_t = Schedule::default().batch)]
    batch: usize,
    /// Adam's first learning rate
    #[arg(long, value_name = "RATE", default_value_t = Schedule::default().learning_rate)]
    learning_rate: f64,
    /// What each epoch multiplies the learning rate by
    #[arg(long, value_name = "FACTOR", default_value_t = Schedule::default().decay)]
    decay: f64,
    /// What computes the steps [default: libtorch if it is built in and finds CUDA, else kernels]
    #[arg(long, value_parser = one_of(Backend::ALL, Backend::name), ignore_case = true)]
    backend: Option<Backend>,
}

pub(super) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    let path = &args.output;
    if !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("safetensors")) {
        return Err(format!("{}: a network's name must end in .safetensors", path.display()).into());
    }
    session.inputs.check_output(path)?;
    let set = args.training_set(session.seed)?;
    let (began, progress) = (Instant::now(), spinner("training".into()));
    let trained = set.train(&args.network.shape(), &args.schedule.schedule(session), |epoch| {
        progress.set_message(format!("epoch {}: {}", epoch.number, score(epoch.validation)));
    });
    progress.finish_and_clear();
    let (trained, seconds) = (trained?, began.elapsed().as_secs_f64());
    crate::files::write_atomically(path, trained.to_safetensors(&set.alphabet)?)?;

    if session.json {
        let outcome = trained.outcome;
        let score = |score: Score| json!({"loss": score.loss, "accuracy": score.accuracy});
        let validation = (!set.validation.words().is_empty()).then(|| score(outcome.validation));
        print_json(&json!({
            "task": trained.task, "alphabet": set.alphabet.names(), "classes": set.classes,
            "epochs": outcome.epochs, "stop": outcome.stop.name(), "seconds": seconds,
            "training": score(outcome.training), "validation": validation,
        }))?;
    } else {
        print(format_args!("{}Wrote {}\n", summary(&set, &trained, seconds), path.display()))?;
    }
    Ok(Status::Done)
}

impl Args {
    fn training_set(&self, seed: u64) -> Result<TrainingSet, Failure> {
        let automaton =
            match (&self.words, &self.spec, self.regex.as_ref().zip(self.alphabet.as_ref())) {
                (Some(path), ..) => {
                    return Ok(TrainingSet::from_file(
                        path,
                        self.alphabet.clone(),
                        self.task,
                        seed,
                    )?);
                }
                (_, Some(path), _) => Automaton::load(path)?,
                (.., Some((pattern, alphabet))) => {
                    super::specification_args::regex(pattern, alphabet)?
                }
                _ => unreachable!("clap requires a source"),
            };
        let mut sampling = Sampling::default();
        (sampling.words, sampling.max_length, sampling.seed) =
            (self.samples, self.max_length, seed);
        Ok(TrainingSet::from_automaton(&automaton, &sampling)?)
    }
}

impl NetworkArgs {
    fn shape(&self) -> Shape {
        let mut shape = Shape::default();
        shape.cell = match self.cell {
            CellName::Gru => Cell::Gru,
            CellName::Lstm => Cell::Lstm,
            CellName::Tanh => Cell::Tanh,
            CellName::Relu => Cell::Relu,
        };
        (shape.layers, shape.units, shape.dropout) = (self.layers, self.units, self.dropout);
        shape.embedding = Some(self.embedding).filter(|&size| size > 0);
        shape
    }
}

impl ScheduleArgs {
    fn schedule(&self, session: &Session) -> Schedule {
        let mut schedule = Schedule::default();
        (schedule.epochs, schedule.batch) = (self.epochs, self.batch);
        (schedule.learning_rate, schedule.decay) = (self.learning_rate, self.decay);
        (schedule.seed, schedule.deadline) = (session.seed, session.search());
        schedule.backend = self.backend;
        schedule
    }
}

fn summary(set: &TrainingSet, Trained { task, outcome, .. }: &Trained, seconds: f64) -> String {
    let ending = match outcome.stop {
        Stop::Perfect => ", until it made no mistake",
        Stop::TimeLimit => ", until the time limit",
        Stop::Interrupted => ", until interrupted",
        _ => "",
    };
    let mut rows =
        vec![["task".into(), task.to_string()], ["alphabet".into(), set.alphabet.to_string()]];
    if !set.classes.is_empty() {
        rows.push(["classes".into(), set.classes.join(", ")]);
    }
    let sets = [
        ("training", &set.training, outcome.training),
        ("validation", &set.validation, outcome.validation),
    ];
    for (name, examples, found) in sets.into_iter().filter(|set| !set.1.words().is_empty()) {
        let words = counted(examples.words().len(), "word");
        rows.push([name.into(), format!("{}, on {words}", score(found))]);
    }
    let epochs = counted(outcome.epochs, "epoch");
    format!("Trained for {epochs} in {seconds:.1} s{ending}\n{}", table(rows))
}

fn score(Score { loss, accuracy, .. }: Score) -> String {
    let right = accuracy.map(|share| format!("{} right, ", percent(share)));
    format!("{}loss {loss:.2e}", right.unwrap_or_default())
}

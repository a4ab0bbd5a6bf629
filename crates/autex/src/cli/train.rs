//! `autex train`

use std::path::{Path, PathBuf};
use std::time::Instant;

use autex_automata::Alphabet;

use super::model_args::ModelArgs;
use super::output::{print, print_json, spinner};
use super::session::{Failure, Session, Status, one_of};
use super::specification_args::regex;
use crate::Automaton;
use crate::files::{read_words, write_atomically};
use crate::train::{Backend, Cell, Retraining, Sampling, Schedule, Shape, TrainingSet};

const EXAMPLES: &str = "\
Examples:
  autex train words.tsv -o net.safetensors
  autex train --regex '(10)*' --alphabet 01 -o net.safetensors
  autex train --spec target.dot --cell lstm --layers 2 -o net.safetensors
  autex train --from net.safetensors --spec target.dot -o mended.safetensors";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = for_training)]
#[command(group = clap::ArgGroup::new("source").required(true))]
pub(super) struct Args {
    /// Words, each with its label (TSV or CSV), or an Abbadingo file
    #[arg(group = "source", value_name = "WORDS")]
    file: Option<PathBuf>,
    /// Learn the words that this matches from end to end
    #[arg(long, value_name = "R", group = "source", allow_hyphen_values = true)]
    regex: Option<String>,
    /// Learn this automaton
    #[arg(long, value_name = "FILE", group = "source")]
    spec: Option<PathBuf>,
    /// Where to write the network, as safetensors
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many words to draw for --regex or --spec [default: 5000, or 1000 in each turn]
    #[arg(long, value_name = "N", conflicts_with = "file")]
    samples: Option<usize>,
    /// The longest of those words [default: 100, or 20 for a WFA]
    #[arg(long, value_name = "N", conflicts_with = "file")]
    max_length: Option<usize>,
    /// Go on from this network. With --regex or --spec, take turns with an audit until it finds nothing
    #[arg(long, value_name = "NETWORK", conflicts_with = "ShapeArgs")]
    from: Option<PathBuf>,
    /// The most turns of training [default: 100]
    #[arg(long, value_name = "N", requires = "from", conflicts_with = "file")]
    turns: Option<usize>,
    /// Words like your own, a line each. They are trained on too, and the summary says what changed on them
    #[arg(long, value_name = "FILE", requires = "from")]
    words: Option<PathBuf>,
    /// The names of its classes in the order of its outputs, between commas [default: its file's, or numbers]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "from", requires = "file")]
    classes: Vec<String>,
    #[command(flatten)]
    shape: ShapeArgs,
    #[command(flatten)]
    schedule: ScheduleArgs,
    #[command(flatten)]
    network: ModelArgs,
}

/// The flags of a reading are for the network to go on from. A new one has only symbols and a task.
fn for_training(flag: clap::Arg) -> clap::Arg {
    match flag.get_id().as_str() {
        "command" | "max_queries" => flag.hide(true).conflicts_with("output"),
        "alphabet" | "vocabulary" => flag,
        "task" => flag
            .help("What the outputs mean [default: what the labels suggest, or the file's word]"),
        _ if flag.get_help_heading() == Some("Network") => flag.requires("from"),
        _ => flag,
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "New network")]
struct ShapeArgs {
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
    /// The most passes over the words; it ends sooner after three without a mistake [default: 100, or 10 with --from]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The words in one step
    #[arg(long, value_name = "N", default_value_t = Schedule::default().batch)]
    batch: usize,
    /// Adam's first learning rate [default: 0.005, or 0.002 with --from]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f64>,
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
    let (summary, json) = match &args.from {
        Some(origin) => args.go_on(origin, session)?,
        None => args.begin(session)?,
    };
    if session.json {
        print_json(&json)?;
    } else {
        print(format_args!("{summary}\nWrote {}\n", path.display()))?;
    }
    Ok(Status::Done)
}

impl Args {
    /// Trains a new network and writes it. It gives the summary, as text and as JSON.
    fn begin(&self, session: &Session) -> Result<(String, serde_json::Value), Failure> {
        let set = self.training_set(session)?;
        let began = Instant::now();
        let progress = spinner("training".into());
        let schedule = self.schedule.over(Schedule::default(), session);
        let trained = set.train(&self.shape.shape(), &schedule, |epoch| {
            progress.set_message(format!("epoch {}: {}", epoch.number, epoch.validation));
        });
        progress.finish_and_clear();
        let trained = trained?;
        let elapsed = began.elapsed();
        write_atomically(&self.output, trained.to_safetensors(&set.alphabet)?)?;
        Ok((set.summary(&trained, elapsed), set.to_json(&trained, elapsed)))
    }

    /// The same for a network that goes on from `origin`.
    fn go_on(
        &self,
        origin: &Path,
        session: &Session,
    ) -> Result<(String, serde_json::Value), Failure> {
        let mut model = self.network.open(Some(origin), session)?;
        model.origin().map_err(|cause| format!("{}: {cause}", origin.display()))?;
        let mut retraining = Retraining::default();
        if let Some(path) = &self.words {
            retraining.words = read_words(path, model.alphabet())?;
        }
        retraining.classes = self.classes.clone();
        retraining.turns = self.turns.unwrap_or(retraining.turns);
        retraining.samples = self.samples.unwrap_or(retraining.samples);
        retraining.sample_length = self.max_length.unwrap_or(retraining.sample_length);
        let specification = self.specification(Some(model.alphabet()))?;
        retraining.schedule = self.schedule.over(retraining.schedule, session);

        let progress = spinner("training".into());
        let retrained = match (&specification, &self.file) {
            (Some(specification), _) => retraining
                .against(&mut model, specification, |turn| {
                    log::info!("{turn}");
                    progress.set_message(turn.to_string());
                })
                .map_err(Failure::from),
            (None, Some(path)) => retraining.on_file(&mut model, path).map_err(Failure::from),
            (None, None) => unreachable!("clap requires a source"),
        };
        progress.finish_and_clear();
        let retrained = retrained?;
        retrained.model.save(&self.output)?;
        Ok((retrained.to_string(), retrained.to_json()))
    }

    fn specification(&self, alphabet: Option<&Alphabet>) -> Result<Option<Automaton>, Failure> {
        Ok(match (&self.spec, &self.regex, alphabet) {
            (Some(path), _, Some(alphabet)) => Some(Automaton::load_over(path, alphabet)?),
            (Some(path), _, None) => Some(Automaton::load(path)?),
            (_, Some(pattern), Some(alphabet)) => Some(regex(pattern, alphabet)?),
            (_, Some(_), None) => return Err("--regex needs --alphabet, or --from".into()),
            (None, None, _) => None,
        })
    }

    fn training_set(&self, session: &Session) -> Result<TrainingSet, Failure> {
        let options = self.network.options(session)?;
        if let Some(path) = &self.file {
            return Ok(TrainingSet::from_file(path, options.alphabet, options.task, session.seed)?);
        }
        if options.task.is_some() {
            return Err("--regex and --spec settle the task; leave --task out".into());
        }
        if self.spec.is_some() && options.alphabet.is_some() {
            return Err("--spec has its own symbols; leave --alphabet out".into());
        }
        let automaton = self
            .specification(options.alphabet.as_ref())?
            .ok_or("give words, --regex or --spec")?;
        let mut sampling = Sampling::default();
        sampling.words = self.samples.unwrap_or(sampling.words);
        sampling.max_length = self.max_length;
        sampling.seed = session.seed;
        Ok(TrainingSet::from_automaton(&automaton, &sampling)?)
    }
}

impl ShapeArgs {
    fn shape(&self) -> Shape {
        let mut shape = Shape::default();
        shape.cell = match self.cell {
            CellName::Gru => Cell::Gru,
            CellName::Lstm => Cell::Lstm,
            CellName::Tanh => Cell::Tanh,
            CellName::Relu => Cell::Relu,
        };
        shape.layers = self.layers;
        shape.units = self.units;
        shape.dropout = self.dropout;
        shape.embedding = Some(self.embedding).filter(|&size| size > 0);
        shape
    }
}

impl ScheduleArgs {
    /// `schedule`, with what the flags say in place of its own.
    fn over(&self, mut schedule: Schedule, session: &Session) -> Schedule {
        schedule.epochs = self.epochs.unwrap_or(schedule.epochs);
        schedule.batch = self.batch;
        schedule.learning_rate = self.learning_rate.unwrap_or(schedule.learning_rate);
        schedule.decay = self.decay;
        schedule.backend = self.backend;
        schedule.seed = session.seed;
        schedule.deadline = session.search();
        schedule
    }
}

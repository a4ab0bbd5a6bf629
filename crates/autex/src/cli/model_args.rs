//! The flags that say what a checkpoint cannot.

use std::path::{Path, PathBuf};

use crate::model::{Answer, Check, Description, Model, ModelOptions, Side, Task, Vectors};

use crate::cli::session::{Failure, Session, one_of};
use crate::cli::way_out::with_way_out;

#[derive(clap::Args)]
#[command(next_help_heading = "Network")]
#[group(id = "network-flags")]
pub(super) struct ModelArgs {
    /// The symbols in input order: characters (01), or names between commas (i1,i2,i3)
    #[arg(long, value_name = "SYMBOLS", allow_hyphen_values = true)]
    alphabet: Option<String>,
    /// The symbols in a file: one a line, or a JSON list or object
    #[arg(long, visible_alias = "vocab", value_name = "FILE", conflicts_with = "alphabet")]
    vocabulary: Option<PathBuf>,
    /// Work on these symbols alone, of a larger vocabulary; each may be several tokens
    #[arg(long, value_name = "SYMBOLS", allow_hyphen_values = true)]
    symbols: Option<String>,
    /// Put this text before every word
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// A symbol a line, then a tab and the numbers that it stands for; gives the alphabet too
    #[arg(long, value_name = "FILE", conflicts_with_all = ["alphabet", "vocabulary", "command"])]
    inputs: Option<PathBuf>,
    /// Pad each word to this length, with the padding input or input 0 [default: the file's length]
    #[arg(long, value_name = "N")]
    pad_to: Option<usize>,
    /// Where the padding goes
    #[arg(long, value_name = "SIDE", value_parser = one_of(Side::ALL, Side::name), ignore_case = true)]
    pad_side: Option<Side>,
    /// The model sees the last N symbols; a language model judges none before its first full window
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// A language model accepts a word if each symbol is among its K likeliest
    #[arg(long, value_name = "K", conflicts_with = "threshold")]
    top_k: Option<usize>,
    /// Which of several heads to read
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    head: Option<String>,
    /// What the outputs mean [default: the file's word, or what their number allows]
    #[arg(long, value_parser = one_of(Task::ALL, Task::name), ignore_case = true)]
    task: Option<Task>,
    /// The activation of an Elman network
    #[arg(long, value_parser = ["tanh", "relu"], ignore_case = true)]
    activation: Option<String>,
    /// The symbol that is put before every word
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    start_symbol: Option<String>,
    /// The symbol that is put after every word, or that a language model predicts there
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    end_symbol: Option<String>,
    /// The class that accepts [default: 1]
    #[arg(long, value_name = "N")]
    accepting_class: Option<u32>,
    /// One output accepts above this; a language model, if each symbol is at least this likely
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Answer what the file leaves open, as in pooling=mean; `usual` answers the rest (repeatable)
    #[arg(long, value_name = "usual|NAME=VALUE")]
    assume: Vec<Answer>,
    /// Words with the outputs that you get for them: answers the open questions, or refuses the file
    #[arg(long, value_name = "OUTPUTS.tsv")]
    check: Option<PathBuf>,
    /// Ask this program in place of a checkpoint, such as "python model.py"
    #[arg(long, value_name = "PROGRAM")]
    pub(super) command: Option<String>,
    /// The most words that may reach the model, the checks at the start and the measuring included
    #[arg(long, value_name = "N")]
    max_queries: Option<u64>,
}

impl ModelArgs {
    /// The model of the checkpoint at `path`, or of `--command`.
    pub(super) fn open(&self, path: Option<&Path>, session: &Session) -> Result<Model, Failure> {
        self.open_with(path, self.options(session)?)
    }

    /// The same, and the network at `reference` to compare it with.
    pub(super) fn open_with_reference(
        &self,
        path: Option<&Path>,
        reference: &Path,
        session: &Session,
    ) -> Result<[Model; 2], Failure> {
        let mut options = self.options(session)?;
        let mut models = match path.filter(|_| self.command.is_none()) {
            Some(path) => {
                Model::open_together(&[path, reference], &options).map_err(with_way_out)?
            }
            // The limit is for the program, and the answers are for the file.
            None => {
                let max_queries = options.max_queries.take();
                let mut models =
                    Model::open_together(&[reference], &options).map_err(with_way_out)?;
                options.max_queries = max_queries;
                options.conventions.clear();
                options.head = None;
                models.insert(0, self.open_with(path, options)?);
                models
            }
        };
        if let [model, reference] = &mut models[..] {
            model.take_threshold_from(reference)?;
        }
        models.try_into().map_err(|_| "two networks are needed".into())
    }

    /// As [`open`](Self::open), but nobody need say what the outputs mean.
    pub(super) fn open_for_outputs(
        &self,
        path: Option<&Path>,
        session: &Session,
    ) -> Result<Model, Failure> {
        let mut options = self.options(session)?;
        options.outputs_only = true;
        self.open_with(path, options)
    }

    /// What the model is, with the questions that are still open.
    pub(super) fn describe(
        &self,
        path: Option<&Path>,
        session: &Session,
    ) -> Result<Description, Failure> {
        match path.filter(|_| self.command.is_none()) {
            Some(path) => Description::of_file(path, &self.options(session)?).map_err(with_way_out),
            None => Ok(self.open_for_outputs(path, session)?.description().clone()),
        }
    }

    fn open_with(&self, path: Option<&Path>, options: ModelOptions) -> Result<Model, Failure> {
        match (path, &self.command) {
            (Some(path), None) => Model::open(path, &options).map_err(with_way_out),
            (None, Some(command)) => Model::from_command(command, &options).map_err(with_way_out),
            _ => Err("give either a checkpoint or --command".into()),
        }
    }

    /// The alphabet that the flags name, if they do.
    pub(super) fn alphabet(&self) -> Result<Option<autex_automata::Alphabet>, Failure> {
        let mut options = ModelOptions::default();
        self.set_alphabet(&mut options)?;
        Ok(options.alphabet)
    }

    pub(super) fn options(&self, session: &Session) -> Result<ModelOptions, Failure> {
        let mut options = ModelOptions::default();
        self.set_alphabet(&mut options)?;
        let symbols = self.symbols.as_deref().map(str::parse).transpose();
        options.symbols = symbols.map_err(|error| format!("--symbols: {error}"))?;
        options.prompt.clone_from(&self.prompt);
        options.inputs = self.inputs.as_deref().map(Vectors::read).transpose()?;
        (options.pad_to, options.pad_side) = (self.pad_to, self.pad_side);
        (options.window, options.top_k) = (self.window, self.top_k);
        options.head.clone_from(&self.head);
        options.task = self.task;
        options.start_symbol.clone_from(&self.start_symbol);
        options.end_symbol.clone_from(&self.end_symbol);
        options.accepting_class = self.accepting_class;
        options.threshold = self.threshold;
        self.assume.iter().for_each(|answer| options.assume(answer.clone()));
        let activation = self.activation.as_ref().map(|name| name.to_lowercase());
        options.conventions.extend(activation.map(|name| ("activation".into(), name)));
        options.check = self.check.as_deref().map(Check::read).transpose()?;
        options.max_queries = self.max_queries;
        options.threads = session.threads;
        options.memory = Some(session.memory_for_states());
        options.deadline = session.deadline.clone();
        Ok(options)
    }

    fn set_alphabet(&self, options: &mut ModelOptions) -> Result<(), Failure> {
        match (&self.alphabet, &self.vocabulary) {
            (Some(text), _) if text.contains('.') && Path::new(text).is_file() => {
                options.read_vocabulary(Path::new(text))?;
            }
            (Some(text), _) => {
                options.alphabet =
                    Some(text.parse().map_err(|error| format!("--alphabet: {error}"))?);
            }
            (None, Some(path)) => options.read_vocabulary(path)?,
            (None, None) => {}
        }
        Ok(())
    }
}

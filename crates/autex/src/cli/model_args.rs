//! The flags that say what a checkpoint cannot.

use std::path::{Path, PathBuf};

use crate::model::{
    Check, Expectation, Model, ModelOptions, OpenError, Side, Task, Unsettled, Vectors,
    read_vocabulary,
};
use autex_automata::Alphabet;
use autex_neural::checkpoint::LoadError;

use crate::cli::session::{Failure, Session, one_of};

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
    /// A symbol a line, then a tab and the numbers that it stands for; gives the alphabet too
    #[arg(long, value_name = "FILE", conflicts_with_all = ["alphabet", "vocabulary", "command"])]
    inputs: Option<PathBuf>,
    /// Pad each word to this length, with the padding input or input 0 [default: the file's length]
    #[arg(long, value_name = "N")]
    pad_to: Option<usize>,
    /// Where the padding goes [default: right, unless the outputs speak for left]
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
    /// What the outputs mean [default: the file's word, or the likeliest for their number]
    #[arg(long, value_parser = one_of(Task::ALL, Task::name), ignore_case = true)]
    task: Option<Task>,
    /// The activation of an Elman network [default: the one that its outputs settle]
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
    /// Settle what `autex inspect` lists as assumed, such as pooling=mean (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = assumption)]
    assume: Vec<(String, String)>,
    /// Words with the outputs that you get for them: settles the assumptions, or refuses the file
    #[arg(long, value_name = "OUTPUTS.tsv")]
    check: Option<PathBuf>,
    /// Ask this program in place of a checkpoint, such as "python model.py"
    #[arg(long, value_name = "PROGRAM")]
    pub(super) command: Option<String>,
}

impl ModelArgs {
    /// The model of the checkpoint at `path`, or of `--command`.
    pub(super) fn open(
        &self,
        path: Option<&Path>,
        expectations: Vec<Expectation>,
        session: &Session,
    ) -> Result<Model, Failure> {
        let mut options = self.options(session)?;
        options.expectations = expectations;
        self.open_with(path, options)
    }

    /// As [`open`](Self::open), but takes the likeliest reading where none is settled.
    pub(super) fn guess(&self, path: Option<&Path>, session: &Session) -> Result<Model, Failure> {
        let mut options = self.options(session)?;
        options.guesses = true;
        self.open_with(path, options)
    }

    fn open_with(&self, path: Option<&Path>, options: ModelOptions) -> Result<Model, Failure> {
        match (path, &self.command) {
            (Some(path), None) => Model::open(path, &options).map_err(with_way_out),
            (None, Some(command)) => Model::from_command(command, &options).map_err(with_way_out),
            _ => Err("give either a checkpoint or --command".into()),
        }
    }

    fn options(&self, session: &Session) -> Result<ModelOptions, Failure> {
        let mut options = ModelOptions::default();
        options.alphabet = self.alphabet()?;
        options.inputs = self.inputs.as_deref().map(Vectors::read).transpose()?;
        (options.pad_to, options.pad_side) = (self.pad_to, self.pad_side);
        (options.window, options.top_k) = (self.window, self.top_k);
        options.head.clone_from(&self.head);
        options.task = self.task;
        options.start_symbol.clone_from(&self.start_symbol);
        options.end_symbol.clone_from(&self.end_symbol);
        options.accepting_class = self.accepting_class;
        options.threshold = self.threshold;
        options.conventions.extend(self.assume.iter().cloned());
        let activation = self.activation.as_ref().map(|name| name.to_lowercase());
        options.conventions.extend(activation.map(|name| ("activation".into(), name)));
        options.check = self.check.as_deref().map(Check::read).transpose()?;
        options.threads = session.threads;
        options.memory = Some(session.memory_for_states());
        options.deadline = session.deadline.clone();
        Ok(options)
    }

    fn alphabet(&self) -> Result<Option<Alphabet>, Failure> {
        match (&self.alphabet, &self.vocabulary) {
            (Some(text), _) if text.contains('.') && Path::new(text).is_file() => {
                Ok(Some(read_vocabulary(Path::new(text))?))
            }
            (Some(text), _) => {
                Ok(Some(text.parse().map_err(|error| format!("--alphabet: {error}"))?))
            }
            (None, path) => Ok(path.as_deref().map(read_vocabulary).transpose()?),
        }
    }
}

fn assumption(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as pooling=mean")?;
    Ok((name.trim().into(), value.trim().into()))
}

/// The flags for each reading, and the lines for `--check`.
pub(super) fn ways_to_settle(unsettled: &Unsettled) -> String {
    let flags = unsettled.list(|name, value| match name {
        "activation" | "pad-side" => format!("--{name} {value}"),
        _ => format!("--assume {name}={value}"),
    });
    let flags: String = flags.iter().map(|flags| format!("  {flags}\n")).collect();
    let lines: String = unsettled.words.iter().map(|word| format!("\n  {word}\tOUTPUTS")).collect();
    format!(
        "give the flags that are right, such as\n{flags}or give --check FILE, with what your own code \
         gives for these words:{lines}"
    )
}

/// The error, and then what the command's user can do about it.
fn with_way_out(error: OpenError) -> Failure {
    const REAL_VALUED: &str = "name symbols that stand for its inputs with --inputs FILE, or run the model with --command";
    let way_out: String = match error.kind() {
        OpenError::Load(LoadError::Unsupported(_)) => "any model can be run by a program of yours, with --command".into(),
        OpenError::Load(LoadError::RealValued(_)) => REAL_VALUED.into(),
        OpenError::Load(LoadError::Misplaced { .. }) => "remove it if it is unused, or run the model with --command".into(),
        OpenError::Load(LoadError::WideHead(_)) => "if those are the final states of all layers, add --assume pooling=all-layers, and else \
             export the network to ONNX".into(),
        OpenError::Load(LoadError::Heads(_)) => "choose one with --head".into(),
        OpenError::Unsettled(unsettled) => ways_to_settle(unsettled),
        OpenError::NoAlphabet => "give --alphabet".into(),
        OpenError::AlphabetSize { lacks_one: true, .. } => "if the other input is padding, add --assume padding=first or padding=last".into(),
        OpenError::AlphabetSize { is_one_hot: true, .. } => format!("if its inputs are real-valued and not one-hot, {REAL_VALUED}"),
        OpenError::UnknownMarker { .. } => "name it in --alphabet, at the place of its input".into(),
        OpenError::WrongOutputs { .. } => "choose another --task".into(),
        OpenError::NoAcceptingClass { .. } => "give --accepting-class, or --task classifier".into(),
        OpenError::NoClasses(_) => "give --threshold".into(),
        OpenError::Mismatch { other_readings: 1.., .. } => "if the alphabet and its order are right, export the model to ONNX or run it with \
             --command".into(),
        OpenError::AlphabetSize { .. } => "name each input, in order".into(),
        _ => return error.into(),
    };
    let fault = error.to_string().replace("but the alphabet names", "but --alphabet names");
    format!("{fault}; {way_out}").into()
}

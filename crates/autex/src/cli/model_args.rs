//! The flags that say what a checkpoint cannot.

use std::path::{Path, PathBuf};

use crate::model::{Check, Model, ModelOptions, OpenError, Task, read_vocabulary};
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
    /// What the outputs mean [default: the file's word, or the likeliest for their number]
    #[arg(long, value_parser = one_of(Task::ALL, Task::name), ignore_case = true)]
    task: Option<Task>,
    /// The activation of an Elman network [default: tanh]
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
    pub(super) fn open(&self, path: Option<&Path>, session: &Session) -> Result<Model, Failure> {
        let options = self.options(session)?;
        match (path, &self.command) {
            (Some(path), None) => Model::open(path, &options).map_err(with_way_out),
            (None, Some(command)) => Model::from_command(command, &options).map_err(with_way_out),
            _ => Err("give either a checkpoint or --command".into()),
        }
    }

    fn options(&self, session: &Session) -> Result<ModelOptions, Failure> {
        let mut options = ModelOptions::default();
        options.alphabet = self.alphabet()?;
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

/// The error, and then what the command's user can do about it.
fn with_way_out(error: OpenError) -> Failure {
    const REAL_VALUED: &str =
        "choose symbols that stand for inputs, and run the model with --command";
    let way_out: String = match error.kind() {
        OpenError::Load(LoadError::Unsupported(_)) => "any model can be run by a program of yours, with --command".into(),
        OpenError::Load(LoadError::RealValued(_)) => REAL_VALUED.into(),
        OpenError::Load(LoadError::Misplaced { .. }) => "remove it if it is unused, or run the model with --command".into(),
        OpenError::Load(LoadError::WideHead(_)) => "if those are the final states of all layers, add --assume pooling=all-layers, and else \
             export the network to ONNX".into(),
        OpenError::NoAlphabet => "give --alphabet".into(),
        OpenError::AlphabetSize { lacks_one: true, .. } => "if the other input is padding, add --assume padding=first or padding=last".into(),
        OpenError::AlphabetSize { is_one_hot: true, .. } => format!("if its inputs are real-valued and not one-hot, {REAL_VALUED}"),
        OpenError::UnknownMarker { .. } => "name it in --alphabet, at the place of its input".into(),
        OpenError::WrongOutputs { .. } => "choose another --task".into(),
        OpenError::NoAcceptingClass { .. } => "give --accepting-class, or --task classifier".into(),
        OpenError::NoClasses(_) => "give --threshold".into(),
        OpenError::Mismatch { other_readings: 1.., .. } => "if the alphabet and its order are right, export the model to ONNX or run it with \
             --command".into(),
        _ => return error.into(),
    };
    format!("{error}; {way_out}").into()
}

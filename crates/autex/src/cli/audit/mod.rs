//! `autex audit`

mod summary;

use std::path::{Path, PathBuf};

use autex_search::Stop;

use crate::cli::model_args::ModelArgs;
use crate::cli::output::{counted, print, print_json, spinner, subject};
use crate::cli::session::{Failure, Session, Status};
use crate::cli::specification_args::SpecificationArgs;
use crate::cli::word_args::WordArgs;
use crate::files::{FileError, read_words, write_atomically};
use crate::{AuditError, AuditOptions, HtmlReport, Verdict};
use summary::summary;
pub(super) use summary::{departure, provisos, verdicts};

const EXAMPLES: &str = "\
Examples:
  autex audit net.pt --alphabet 01 --regex '(10)*'
  autex audit net.safetensors --spec target.dot --max-length 50 --json
  autex audit net.safetensors --spec target.dot -o audit.html    each violation with its path
  autex audit net.safetensors --spec target.dot -o wrong.tsv     violations to train on
  autex audit new.onnx --spec old.safetensors                    where two networks differ
  autex audit net.safetensors --regex '.*@.*' --only false-accept
  autex audit net.safetensors --near flagged.txt --within '.*\\.com'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("question").args(["regex", "spec", "near"]).required(true).multiple(true))]
pub(super) struct Args {
    /// A checkpoint
    #[arg(required_unless_present = "command")]
    network: Option<PathBuf>,
    #[command(flatten)]
    specification: SpecificationArgs,
    /// Find the fewest edits that flip the verdict on each of these words, or that break the
    /// specification if there is one
    #[arg(long, value_name = "FILE")]
    near: Option<PathBuf>,
    /// The most edits of a word of --near
    #[arg(long, value_name = "N", requires = "near", default_value_t = AuditOptions::default().max_edits)]
    max_edits: usize,
    /// Write a report in .html or .json, or up to 1,000 violations with their right labels in .tsv
    /// (repeatable)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The longest word that counts
    #[arg(long, value_name = "N", default_value_t = AuditOptions::default().max_length)]
    max_length: usize,
    /// How many rounds of fresh words to try, unless one finds a violation
    #[arg(long, value_name = "N", default_value_t = AuditOptions::default().rounds)]
    rounds: usize,
    #[command(flatten)]
    words: WordArgs,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Html,
    Json,
    Examples,
}

impl Format {
    fn of(path: &Path) -> Result<Self, FileError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("html") => Ok(Self::Html),
            Some("json") => Ok(Self::Json),
            Some("tsv") => Ok(Self::Examples),
            _ => Err(FileError::new(path, "an audit is saved as .html, .json or .tsv")),
        }
    }
}

pub(super) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    let mut formats = Vec::new();
    for path in &args.output {
        formats.push(Format::of(path)?);
        session.inputs.check_output(path)?;
    }
    let network = args.network.as_deref();
    let (mut model, mut reference) = match args.specification.network() {
        Some(path) => {
            let [model, reference] = args.model.open_with_reference(network, path, session)?;
            (model, Some(reference))
        }
        None => (args.model.open(network, session)?, None),
    };
    let alphabet = model.alphabet();
    let specification = match reference {
        Some(_) => None,
        None => args.specification.specification(alphabet)?,
    };
    let mut options = AuditOptions::default();
    options.only = args.specification.only;
    options.within = args.specification.within(alphabet)?;
    if let Some(path) = &args.near {
        options.near = read_words(path, alphabet)?;
        if options.near.is_empty() {
            return Err(FileError::new(path, "the file holds no word").into());
        }
    }
    options.max_edits = args.max_edits;
    options.words = args.words.hints(alphabet)?;
    options.words.extend(args.words.words(alphabet)?.iter());
    options.max_length = args.max_length;
    options.rounds = args.rounds;
    if formats.contains(&Format::Examples) {
        options.examples = AuditOptions::EXAMPLES_IN_A_FILE;
    }
    options.seed = session.seed;
    options.deadline = session.search();

    let progress = spinner("searching for violations".into());
    let audit = match (&specification, &mut reference) {
        (Some(specification), _) => crate::audit(&mut model, specification, &options),
        (None, Some(reference)) => crate::audit_against(&mut model, reference, &options),
        (None, None) => crate::audit_near(&mut model, &options),
    };
    progress.finish_and_clear();
    let mut audit = match audit {
        Err(AuditError::NoVerdict(unfinished)) => *unfinished,
        audit => audit?,
    };
    audit.provisos.within.clone_from(&args.specification.within);

    // Neither the files nor the summary may be lost because the other could not be written.
    let subject = network.map(subject).unwrap_or_default();
    let mut written = String::new();
    let save = |(path, format): (&PathBuf, Format)| match format {
        Format::Html => match (&specification, &reference) {
            (Some(specification), _) => HtmlReport::of_audit(&audit, specification),
            (None, Some(_)) => HtmlReport::of_comparison(&audit),
            (None, None) => HtmlReport::of_edits(&audit),
        }
        .named(&subject)
        .against(args.specification.name())
        .with_model(&mut model)
        .within(session.closing())
        .save(path),
        Format::Json => write_atomically(path, format!("{:#}\n", audit.to_json())),
        Format::Examples => {
            let text = audit.to_tsv();
            write_atomically(path, &text)?;
            let violations = counted(text.lines().count(), "violation");
            written += &format!("{} has {violations} to train on.\n", path.display());
            Ok(())
        }
    };
    let saved = args.output.iter().zip(formats).map(save).fold(Ok(()), Result::and);
    if session.json {
        print_json(&audit.to_json())?
    } else {
        print(summary(&audit) + &written)?
    }
    saved?;
    match (audit.stop, audit.verdict) {
        (Stop::Failed(cause), _) => Err(cause.into()),
        (_, Verdict::Violated) => Ok(Status::Found),
        (_, Verdict::NoneFound) => Ok(Status::Done),
        (_, Verdict::Undecided) => Ok(Status::Undecided),
    }
}

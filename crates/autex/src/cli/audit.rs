//! `autex audit`

use std::path::PathBuf;

use autex_automata::Alphabet;
use autex_search::Stop;

use crate::cli::model_args::ModelArgs;
use crate::cli::output::{counted, print, print_json, spinner, subject};
use crate::cli::session::{Failure, Session, Status};
use crate::cli::specification_args::SpecificationArgs;
use crate::cli::word_args::WordArgs;
use crate::files::{FileError, read_words, write_atomically};
use crate::{
    Audit, AuditError, AuditOptions, FileFormat, HtmlReport, Output, OutputFormat, Provisos,
    Verdict, Violation, ViolationKind, abbreviate,
};

const EXAMPLES: &str = "\
Examples:
  autex audit net.pt --alphabet 01 --regex '(10)*'
  autex audit net.safetensors --spec target.dot --max-length 50 --json
  autex audit net.safetensors --spec target.dot -o audit.html    each violation with its path
  autex audit net.safetensors --regex '.*@.*' --only false-accept
  autex audit net.safetensors --near flagged.txt --within '.*\\.com'";

const EDITED_WORDS_SHOWN: usize = 10;

const WORDS_SHOWN_FOR_A_KIND: usize = 3;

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
    /// Write a report in .html, or the violations in .json (repeatable)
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

pub(super) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    for path in &args.output {
        if !matches!(
            OutputFormat::of(path),
            Ok(OutputFormat::Html | OutputFormat::Automaton(FileFormat::Json))
        ) {
            return Err(FileError::new(path, "an audit is saved as .html or .json").into());
        }
        session.inputs.check_output(path)?;
    }
    let mut model = args.model.open(args.network.as_deref(), session)?;
    let alphabet = model.alphabet();
    let specification = args.specification.specification(alphabet)?;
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
    options.seed = session.seed;
    options.deadline = session.search();

    let progress = spinner("searching for violations".into());
    let audit = match &specification {
        Some(specification) => crate::audit(&mut model, specification, &options),
        None => crate::audit_near(&mut model, &options),
    };
    progress.finish_and_clear();
    let mut audit = match audit {
        Err(AuditError::NoVerdict(unfinished)) => *unfinished,
        audit => audit?,
    };
    audit.provisos.within.clone_from(&args.specification.within);

    // Neither the files nor the summary may be lost because the other could not be written.
    let subject = args.network.as_deref().map(subject).unwrap_or_default();
    let save = |path: &PathBuf| match OutputFormat::of(path)? {
        OutputFormat::Html => specification
            .as_ref()
            .map_or_else(
                || HtmlReport::of_edits(&audit),
                |given| HtmlReport::of_audit(&audit, given),
            )
            .named(&subject)
            .against(args.specification.name())
            .with_model(&mut model)
            .within(session.closing())
            .save(path),
        _ => write_atomically(path, format!("{:#}\n", audit.to_json())),
    };
    let saved = args.output.iter().map(save).fold(Ok(()), Result::and);
    if session.json {
        print_json(&audit.to_json())?
    } else {
        print(summary(&audit))?
    }
    saved?;
    match (audit.stop, audit.verdict) {
        (Stop::Failed(cause), _) => Err(cause.into()),
        (_, Verdict::Violated) => Ok(Status::Found),
        (_, Verdict::NoneFound) => Ok(Status::Done),
        (_, Verdict::Undecided) => Ok(Status::Undecided),
    }
}

fn summary(audit: &Audit) -> String {
    let proviso = match audit.provisos.is_numbered {
        true => {
            ", if the network's inputs are the specification's symbols in the order of their \
                 numbers (no --alphabet was given)"
        }
        false => "",
    };
    let noun = audit.provisos.only.map_or("violation".into(), |only| only.name().replace('-', " "));
    let place = match (audit.near_counts.is_none(), &audit.provisos.within) {
        (true, None) => String::new(),
        (true, Some(within)) => format!(" within `{within}`"),
        (false, None) => " near your words".into(),
        (false, Some(within)) => format!(" near your words and within `{within}`"),
    };
    let mut text = match audit.violations().count() {
        0 if audit.verdict == Verdict::Undecided => {
            let advice = if audit.stop == Stop::TimeLimit { "; raise --time" } else { "" };
            let task = match audit.near_counts {
                Some(_) => "try every word",
                None => "finish its first round",
            };
            format!("No verdict: the audit could not {task}{advice}\n")
        }
        0 => format!("No {noun} found{place}{proviso}\n"),
        _ if audit.near_counts.is_some() => edited_words(audit, proviso),
        count => {
            let violations = counted(count, &noun);
            let kinds = counted(audit.kinds.len(), "kind");
            let kinds_in_full: String =
                audit.kinds.iter().map(|each| kind(&audit.alphabet, each)).collect();
            format!(
                "{violations} of {kinds}{place}, each confirmed on the network{proviso}\n\
                 {kinds_in_full}\nThese are examples, not all the words that fail.\n"
            )
        }
    };
    if let Some(counts) = audit.near_counts {
        text += &format!("\n{counts}\n");
    }
    if let Some(violation) = &audit.doubtful {
        let word = abbreviate(&audit.alphabet, &violation.word);
        let verdicts = verdicts(violation);
        let cause = match audit.verdict {
            Verdict::Undecided => "as the audit was cut short",
            _ => "as rounding may have decided it",
        };
        text += &format!("\nNot confirmed, {cause}: {word} {verdicts}.\n");
    }
    if let Some(violation) = &audit.empty_word {
        text += &format!("\nThe empty word, which is not counted, {}.\n", verdicts(violation));
    }
    let ending = match audit.stop {
        Stop::TimeLimit => ", until the time limit",
        Stop::Interrupted => ", until interrupted",
        Stop::Failed(_) => ", until the model failed",
        _ => "",
    };
    let words = counted(audit.words, "word");
    let seconds = audit.elapsed.as_secs_f64();
    let longest = counted(audit.longest_word, "symbol");
    let threshold =
        audit.threshold.map(|value| format!(" at threshold {value}")).unwrap_or_default();
    text +=
        &format!("\nChecked {words} of up to {longest}{threshold} in {seconds:.2} s{ending}.\n");
    text + &provisos(&audit.provisos)
}

fn kind(alphabet: &Alphabet, kind: &ViolationKind) -> String {
    let mut text = format!("\n{}: {}\n", kind.error, kind.cause.describe(alphabet));
    for violation in kind.violations.iter().take(WORDS_SHOWN_FOR_A_KIND) {
        let word = abbreviate(alphabet, &violation.word);
        let departure = departure(violation);
        text += &match violation.spec {
            Output::Verdict(_) => format!("  {word}{departure}\n"),
            _ => format!("  {word} {}{departure}\n", verdicts(violation)),
        };
    }
    if kind.violations.len() > WORDS_SHOWN_FOR_A_KIND {
        text += &format!("  and {} more\n", kind.violations.len() - WORDS_SHOWN_FOR_A_KIND);
    }
    if let Some(crate::Pattern { regex, failed, sampled, .. }) = &kind.pattern {
        text += &format!(
            "  pattern: {regex}  ({failed} of {sampled} distinct words drawn from it fail)\n"
        );
    }
    text
}

fn edited_words(audit: &Audit, proviso: &str) -> String {
    let found = audit.near.iter().filter_map(|near| Some((near, near.neighbour.as_ref()?)));
    let count = found.clone().count();
    let words = counted(audit.near.len(), "word");
    let most = counted(
        found.clone().map(|(_, neighbour)| neighbour.edits.len()).max().unwrap_or(0),
        "edit",
    );
    let mut text = format!(
        "Violations near {count} of {words} tried, within {most}, each confirmed on the network{proviso}\n"
    );
    for (nearest, neighbour) in found.take(EDITED_WORDS_SHOWN) {
        let [original, edited] =
            [&nearest.original, &neighbour.word].map(|word| abbreviate(&audit.alphabet, word));
        let violation = audit.violations().find(|violation| violation.word == neighbour.word);
        text += &format!("\n{edited} {}\n", violation.map(verdicts).unwrap_or_default());
        let edits =
            Vec::from_iter(neighbour.edits.iter().map(|edit| edit.describe(&audit.alphabet)));
        text += &match edits.is_empty() {
            true => "  with no edit\n".into(),
            false => format!("  from {original}: {}\n", edits.join(", ")),
        };
    }
    if count > EDITED_WORDS_SHOWN {
        text += &format!("\nand {} more, in --json\n", count - EDITED_WORDS_SHOWN);
    }
    text
}

/// Where the network first goes wrong, if that is before the end.
pub(super) fn departure(violation: &Violation) -> String {
    let early = violation.leaves_at.filter(|&length| length < violation.word.len());
    early
        .map(|length| format!("  (first wrong after {})", counted(length, "symbol")))
        .unwrap_or_default()
}

pub(super) fn provisos(provisos: &Provisos) -> String {
    provisos.sentences().join("\n") + "\n"
}

pub(super) fn verdicts(violation: &Violation) -> String {
    match &violation.network {
        Output::Verdict(true) => "is wrongly accepted".into(),
        Output::Verdict(false) => "is wrongly rejected".into(),
        class => format!("gives {class}, not {}", violation.spec),
    }
}

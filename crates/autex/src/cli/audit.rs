//! `autex audit`

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::files::{FileError, write_atomically};
use crate::{
    Audit, AuditError, AuditOptions, Automaton, FileFormat, HtmlReport, Output, Verdict, Violation,
    abbreviate,
};
use autex_automata::Alphabet;
use autex_learners::Stop;

use crate::cli::model_args::ModelArgs;
use crate::cli::output::{counted, print, print_json, spinner, subject};
use crate::cli::session::{Failure, Session, Status};
use crate::cli::word_args::WordArgs;

const EXAMPLES: &str = "\
Examples:
  autex audit net.pt --alphabet 01 --regex '(10)*'
  autex audit net.safetensors --spec target.dot --max-length 50 --json
  autex audit net.safetensors --spec target.dot -o audit.html    each violation with its path";

const WORDS_SHOWN_FOR_A_KIND: usize = 3;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("specification").required(true))]
pub(super) struct Args {
    /// A checkpoint
    #[arg(required_unless_present = "command")]
    network: Option<PathBuf>,
    /// The network should accept just the words that this matches from end to end
    #[arg(long, value_name = "R", group = "specification", allow_hyphen_values = true)]
    regex: Option<String>,
    /// The network should behave as this DFA, Moore machine or SPA, or as a .regex file
    #[arg(long, value_name = "FILE", group = "specification")]
    spec: Option<PathBuf>,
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
        if !matches!(FileFormat::of(path), Ok(FileFormat::Html | FileFormat::Json)) {
            return Err(FileError::new(path, "an audit is saved as .html or .json").into());
        }
        session.inputs.check_output(path)?;
    }
    let (path, pattern) = (args.spec, args.regex.unwrap_or_default());
    // It is read once, as soon as the network's alphabet is known.
    let read = OnceLock::new();
    let specification = Arc::new(move |alphabet: &Alphabet| {
        let load = || match &path {
            Some(path) => Automaton::load_over(path, alphabet).map_err(|it| it.to_string()),
            None => regex(&pattern, alphabet).map_err(|it| it.to_string()),
        };
        read.get_or_init(load).clone()
    });
    let (mut expectations, shared) = (args.words.expectations()?, Arc::clone(&specification));
    expectations.push(crate::expectation(move |alphabet| shared(alphabet).ok()));
    let mut model = args.model.open(args.network.as_deref(), expectations, session)?;
    let alphabet = model.alphabet();
    let specification = specification(alphabet)?;
    let mut options = AuditOptions::default();
    options.words = args.words.hints(alphabet)?;
    options.words.extend(args.words.words(alphabet)?.iter());
    options.max_length = args.max_length;
    options.rounds = args.rounds;
    options.seed = session.seed;
    options.deadline = session.search();

    let progress = spinner("searching for violations".into());
    let audit = crate::audit(&mut model, &specification, &options);
    progress.finish_and_clear();
    let audit = match audit {
        Err(AuditError::NoVerdict(unfinished)) => *unfinished,
        audit => audit?,
    };

    // Neither the files nor the summary may be lost because the other could not be written.
    let subject = args.network.as_deref().map(subject).unwrap_or_default();
    let save = |path: &PathBuf| match FileFormat::of(path)? {
        FileFormat::Html => HtmlReport::of_audit(&audit, &specification)
            .named(&subject)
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

/// A pattern that matches nothing is nearly always written for another alphabet.
pub(super) fn regex(pattern: &str, alphabet: &Alphabet) -> Result<Automaton, Failure> {
    if pattern.ends_with(".regex") && std::path::Path::new(pattern).is_file() {
        return Err(format!("--regex takes the pattern itself; give --spec {pattern}").into());
    }
    let automaton = Automaton::from_regex(pattern, alphabet)?;
    if automaton.states() == 1 && automaton.run(&[])? == Output::Verdict(false) {
        let cause = "the regular expression matches no word over the network's alphabet";
        return Err(format!("{cause}, which is {alphabet}; check it, and --alphabet").into());
    }
    Ok(automaton)
}

fn summary(audit: &Audit) -> String {
    let proviso = match audit.is_numbered {
        true => {
            ", if the network's inputs are the specification's symbols in the order of their \
                 numbers (no --alphabet was given)"
        }
        false => "",
    };
    let mut text = match audit.violations().count() {
        0 if audit.verdict == Verdict::Undecided => {
            let advice = if audit.stop == Stop::TimeLimit { "; raise --time" } else { "" };
            format!("No verdict: the audit could not finish its first round{advice}\n")
        }
        0 => format!("No violation found{proviso}\n"),
        count => {
            let (violations, kinds) =
                (counted(count, "violation"), counted(audit.kinds.len(), "kind"));
            format!("{violations} of {kinds}, each confirmed on the network{proviso}\n")
        }
    };
    for kind in &audit.kinds {
        text += &format!("\n{}: {}\n", kind.error, kind.description);
        for violation in kind.violations.iter().take(WORDS_SHOWN_FOR_A_KIND) {
            let word = abbreviate(&audit.alphabet, &violation.word);
            text += &match violation.spec {
                Output::Verdict(_) => format!("  {word}\n"),
                _ => format!("  {word} {}\n", verdicts(violation)),
            };
        }
        if kind.violations.len() > WORDS_SHOWN_FOR_A_KIND {
            text += &format!("  and {} more\n", kind.violations.len() - WORDS_SHOWN_FOR_A_KIND);
        }
    }
    if let Some(violation) = &audit.doubtful {
        let (word, verdicts) = (abbreviate(&audit.alphabet, &violation.word), verdicts(violation));
        let cause = match audit.verdict {
            Verdict::Undecided => "for lack of time",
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
    let (words, seconds) = (counted(audit.words, "word"), audit.elapsed.as_secs_f64());
    let longest = counted(audit.longest_word, "symbol");
    let threshold = audit.threshold.map(|it| format!(" at threshold {it}")).unwrap_or_default();
    text +=
        &format!("\nChecked {words} of up to {longest}{threshold} in {seconds:.2} s{ending}.\n");
    let assumed = audit.assumed.iter().filter(|(_, value)| value != "none");
    let assumed = Vec::from_iter(assumed.map(|(name, value)| format!("{name}={value}")));
    if !assumed.is_empty() {
        text += &format!("Assumed: {}.\n", assumed.join(", "));
    }
    text
}

fn verdicts(violation: &Violation) -> String {
    match &violation.network {
        Output::Verdict(true) => "is wrongly accepted".into(),
        Output::Verdict(false) => "is wrongly rejected".into(),
        class => format!("gives {class}, not {}", violation.spec),
    }
}

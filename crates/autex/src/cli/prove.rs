//! `autex prove`

use std::path::{Path, PathBuf};

use autex_automata::ModelError;
use autex_search::Stop;
use autex_verify::{Certificate, Runtimes, VerifyError};
use serde_json::json;

use crate::cli::audit::{departure, provisos, verdicts};
use crate::cli::model_args::ModelArgs;
use crate::cli::output::{counted, print, print_json, quoted, spinner, subject};
use crate::cli::session::{Failure, Session, Status};
use crate::cli::specification_args::SpecificationArgs;
use crate::files::{FileError, read_text, write_atomically};
use crate::model::Model;
use crate::{FileFormat, HtmlReport, OutputFormat, Proof, ProofVerdict, ProveError, ProveOptions};

const EXAMPLES: &str = "\
Examples:
  autex prove net.pt --alphabet 01 --regex '1*' -o proof.json
  autex prove net.pt --alphabet 01 --certificate proof.json    check that proof again
  autex prove net.safetensors --spec target.dot --only false-accept
  autex prove net.safetensors -o learned.dot                   prove what the network has learned

Exit status:
  0 proved; 1 refuted; 2 bad input, or a rejected certificate; 3 undecided";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A checkpoint
    #[arg(required_unless_present = "command")]
    network: Option<PathBuf>,
    #[command(flatten)]
    specification: SpecificationArgs,
    /// Check this certificate instead of searching for one
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    certificate: Option<PathBuf>,
    /// Write the certificate in .json, a report in .html, or the automaton in .dot (repeatable)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
}

pub(super) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    if let Some(path) = &args.certificate {
        return check(path, &args, session);
    }
    for path in &args.output {
        if !matches!(
            OutputFormat::of(path),
            Ok(OutputFormat::Html | OutputFormat::Automaton(FileFormat::Json | FileFormat::Dot))
        ) {
            return Err(FileError::new(path, "a proof is saved as .json, .html or .dot").into());
        }
        session.inputs.check_output(path)?;
    }
    let mut model = args.model.open(args.network.as_deref(), session)?;
    let specification = args.specification.specification(model.alphabet())?;
    let options = options(&args, &model, session)?;
    let progress = spinner("searching for a proof".into());
    let proof = crate::prove(&mut model, specification.as_ref(), &options);
    progress.finish_and_clear();
    let mut proof = proof.map_err(|fault| match fault {
        ProveError::Extract(fault) => Failure::from(fault),
        fault => fault.into(),
    })?;
    proof.provisos.within.clone_from(&args.specification.within);

    // Neither the files nor the summary may be lost because the other could not be written.
    let subject = args.network.as_deref().map(subject).unwrap_or_default();
    let mut unwritten = String::new();
    let save = |path: &PathBuf| match (OutputFormat::of(path)?, &proof.certificate) {
        (OutputFormat::Html, _) => {
            let report = HtmlReport::of_proof(&proof).named(&subject).with_model(&mut model);
            report.against(args.specification.name()).within(session.closing()).save(path)
        }
        (OutputFormat::Automaton(FileFormat::Json), Some(certificate)) => {
            write_atomically(path, certificate.to_json().map_err(|it| FileError::new(path, it))?)
        }
        (OutputFormat::Automaton(FileFormat::Json), None) => {
            unwritten +=
                &format!("There is no certificate, so {} was not written.\n", path.display());
            Ok(())
        }
        _ => proof.specification.save(path),
    };
    let saved = args.output.iter().map(save).fold(Ok(()), Result::and);
    if session.json {
        print_json(&proof.to_json())?
    } else {
        print(summary(&proof) + &unwritten)?
    }
    saved?;
    Ok(match proof.verdict {
        ProofVerdict::Proved => Status::Done,
        ProofVerdict::Refuted => Status::Found,
        ProofVerdict::Undecided => Status::Undecided,
    })
}

fn options(args: &Args, model: &Model, session: &Session) -> Result<ProveOptions, Failure> {
    let mut options = ProveOptions::default();
    options.only = args.specification.only;
    options.within = args.specification.within(model.alphabet())?;
    (options.seed, options.deadline) = (session.seed, session.search());
    Ok(options)
}

fn check(path: &Path, args: &Args, session: &Session) -> Result<Status, Failure> {
    if args.specification.is_limited() && !args.specification.is_given() {
        return Err("to check what a certificate claims, give --regex or --spec too".into());
    }
    let certificate =
        Certificate::from_json(&read_text(path)?).map_err(|it| FileError::new(path, it))?;
    let model = args.model.open(args.network.as_deref(), session)?;
    let specification = args.specification.specification(model.alphabet())?;
    let options = options(args, &model, session)?;
    match crate::check_certificate(&model, &certificate, specification.as_ref(), &options) {
        Ok(mut checked) => {
            if specification.is_some() {
                checked.provisos.within.clone_from(&args.specification.within);
            }
            match session.json {
                true => print_json(&checked.to_json())?,
                false => {
                    print(format!("{}\n\n{}", checked.statement(), provisos(&checked.provisos)))?
                }
            }
            Ok(Status::Done)
        }
        Err(ProveError::Verify(VerifyError::Model(ModelError::TimeLimit))) => {
            match session.json {
                true => print_json(&json!({
                    "format": "autex-certificate-check",
                    "version": 1,
                    "verdict": ProofVerdict::Undecided.name(),
                    "states": certificate.claim.machine().states(),
                    "covers_all_words": certificate.claim.is_total(),
                    "regions": certificate.regions.len(),
                }))?,
                false => print("Undecided: the time ran out during the check; raise --time\n")?,
            }
            Ok(Status::Undecided)
        }
        Err(ProveError::Verify(flaw @ VerifyError::Rejected(_))) => {
            Err(FileError::new(path, flaw).into())
        }
        Err(fault) => Err(fault.into()),
    }
}

fn summary(proof: &Proof) -> String {
    let quoted = |word| quoted(&proof.alphabet, word);
    let mut text = format!("{}\n\n", proof.statement());
    if let Some(certificate) = &proof.certificate {
        let regions = counted(certificate.regions.len(), "region");
        let runtimes = match proof.runtimes {
            Runtimes::All => "PyTorch, TensorFlow and ONNX Runtime",
            Runtimes::InRange => "PyTorch and TensorFlow",
        };
        text += &format!(
            "  All its hidden states are covered from {regions}, with the 32-bit rounding of \
             {runtimes}.\n"
        );
    }
    if let Some(it) = &proof.violation {
        text += &format!("  {} {}{}\n", quoted(&it.word), verdicts(it), departure(it));
    }
    if proof.verdict == ProofVerdict::Undecided {
        let (verified, bounded) = (counted(proof.verified_length, "symbol"), proof.bounded_length);
        text += &match proof.verified_length {
            0 => "  No length was verified.\n".into(),
            length if length == bounded => format!("  Every word of up to {verified} is right.\n"),
            _ => format!(
                "  Every word of up to {verified} is right on this machine, and up to {bounded} \
                 under any rounding.\n"
            ),
        };
    }
    if let Some(word) = &proof.overflow {
        text += &format!(
            "  No proof can exist: after {} a hidden value passes 10³⁰, close to where 32-bit \
             numbers overflow.\n",
            quoted(word)
        );
    } else if let Some(obstacle) = &proof.obstacle {
        let (after, symbol) = (quoted(&obstacle.after), proof.alphabet.name(obstacle.symbol));
        text +=
            &format!("  The bounds failed most often on {symbol:?}, in the state after {after}.\n");
    }
    if let Some(it) = &proof.doubtful {
        text += &format!(
            "  {} {}, but rounding may have decided that.\n",
            quoted(&it.word),
            verdicts(it)
        );
    }
    if let Some(violation) = &proof.empty_word {
        text += &format!("  The empty word, which is not counted, {}.\n", verdicts(violation));
    }
    let ending = match proof.stop {
        Stop::TimeLimit if proof.overflow.is_some() => {
            ", until the time limit. Leave out such words with --within"
        }
        Stop::TimeLimit => {
            ", until the time limit. Raise --time, or claim less with --only or --within"
        }
        Stop::Interrupted => ", until interrupted",
        _ => "",
    };
    let seconds = proof.elapsed.as_secs_f64();
    text + &format!("\nSearched for {seconds:.2} s{ending}.\n") + &provisos(&proof.provisos)
}

//! The `autex` command: arguments in, text out, and the library in between.

#![allow(clippy::field_reassign_with_default, reason = "options are set as any user sets them")]

mod audit;
mod compare;
mod extract;
mod flags;
mod inputs;
mod inspect;
mod learn;
mod model_args;
mod output;
mod prove;
mod rules;
mod run;
mod session;
mod signals;
mod specification_args;
mod train;
mod way_out;
mod word_args;

use std::ffi::OsString;
use std::io::Write;

use autex_automata::ModelError;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use inputs::Inputs;
use session::{Failure, Session, Status};

use crate::model::OpenError;

/// Turns a trained neural network into an automaton, a grammar or a few rules, and finds where it
/// breaks its specification.
#[derive(Parser)]
#[command(name = "autex", bin_name = "autex", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    session: session::Args,
}

const EXAMPLES: &str = "\
Examples:
  autex extract net.pt --alphabet 01 -o net.dot    what has the network learned?
  autex audit net.pt --alphabet 01 --regex '1*'    where is it wrong?
  autex prove net.pt --alphabet 01 --regex '1*'    is it right at every length?
  autex learn log.csv -o log.svg                   what do these traces follow?

Exit status:
  0 done; 1 violations found, or the automata differ; 2 bad input or usage;
  3 no verdict or no result in the time given; 130 interrupted";

#[derive(Subcommand)]
enum Command {
    /// Learn the automaton that a network follows
    Extract(extract::Args),
    /// Learn an automaton from traces: labelled words, or a log of events
    Learn(learn::Args),
    /// Find words on which a network breaks a regular expression or an automaton
    Audit(audit::Args),
    /// Prove that a recurrent network follows an automaton on words of every length
    Prove(prove::Args),
    /// Show what is in a checkpoint or an automaton file
    Inspect(inspect::Args),
    /// Print a model's output for each word
    Run(run::Args),
    /// Say whether two automata are equal, or give a shortest word that tells them apart
    Compare(compare::Args),
    /// Turn a model's decisions on a table into a few if-then rules
    Rules(rules::Args),
    /// Train a network on labelled words, a regular expression or an automaton
    Train(train::Args),
    /// Print a script that completes autex's commands in a shell
    #[command(after_help = "Example:\n  source <(autex completions bash)")]
    Completions { shell: clap_complete::Shell },
}

/// Runs a command line, which begins with the program's name, and gives the exit status.
///
/// This is for a process that does nothing else: it takes over Ctrl-C, and may end the process.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    let parse = |matches| Ok((Cli::from_arg_matches(&matches)?, Inputs::of(&matches)));
    let (Cli { command, session }, inputs) =
        match Cli::command().try_get_matches_from(args).and_then(parse) {
            Ok(parsed) => parsed,
            Err(usage) => {
                let _ = usage.print();
                return if usage.use_stderr() { Status::Failed } else { Status::Done } as u8;
            }
        };
    let is_search = !matches!(
        command,
        Command::Inspect(_) | Command::Run(_) | Command::Compare(_) | Command::Train(_)
    );
    let status = Session::start(session, inputs, is_search).map(|session| {
        let status = dispatch(command, &session).unwrap_or_else(report);
        if session.deadline.is_interrupted() { Status::Interrupted } else { status }
    });
    status.unwrap_or_else(report) as u8
}

fn report(failure: Failure) -> Status {
    let _ = writeln!(std::io::stderr(), "error: {}", flags::in_flags(&failure));
    let opening = failure.downcast_ref().map(OpenError::kind);
    match (failure.downcast_ref(), opening) {
        (Some(crate::ExtractError::Unmeasured | crate::ExtractError::TooFewQueries), _) => {
            Status::Undecided
        }
        (_, Some(OpenError::Model(ModelError::TimeLimit))) => Status::Undecided,
        _ => Status::Failed,
    }
}

fn dispatch(command: Command, session: &Session) -> Result<Status, Failure> {
    match command {
        Command::Extract(args) => extract::run(args, session),
        Command::Learn(args) => learn::run(args, session),
        Command::Audit(args) => audit::run(args, session),
        Command::Prove(args) => prove::run(args, session),
        Command::Inspect(args) => inspect::run(args, session),
        Command::Run(args) => run::run(args, session),
        Command::Compare(args) => compare::run(args, session),
        Command::Rules(args) => rules::run(args, session),
        Command::Train(args) => train::run(args, session),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "autex", &mut script);
            output::print(String::from_utf8(script)?)?;
            Ok(Status::Done)
        }
    }
}

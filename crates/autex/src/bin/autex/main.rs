//! The `autex` command: arguments in, text out, and the library in between.

mod compare;
mod inspect;
mod model_args;
mod output;
mod rules;
mod run;
mod session;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use session::{Failure, Session, Status};

/// Turns a trained neural network into an automaton, a grammar or a few rules, and finds where it
/// breaks its specification.
#[derive(Parser)]
#[command(name = "autex", version, max_term_width = 100, after_help = EXAMPLES)]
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

Exit status:
  0 done; 1 violations found, or the automata differ; 2 bad input or usage; 130 interrupted";

#[derive(Subcommand)]
enum Command {
    /// Show what is in a checkpoint or an automaton file
    Inspect(inspect::Args),
    /// Print a model's output for each word
    Run(run::Args),
    /// Say whether two automata are equal, or give a shortest word that tells them apart
    Compare(compare::Args),
    /// Turn a model's decisions on a table into a few if-then rules
    Rules(rules::Args),
    /// Print a script that completes autex's commands in a shell
    #[command(after_help = "Example:\n  source <(autex completions bash)")]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let Cli { command, session } = Cli::parse();
    let status = Session::start(session).and_then(|session| {
        let status = dispatch(command, &session)?;
        Ok(if session.deadline.is_interrupted() { Status::Interrupted } else { status })
    });
    let status = status.unwrap_or_else(|failure| {
        let _ = writeln!(std::io::stderr(), "error: {failure}");
        Status::Failed
    });
    ExitCode::from(status as u8)
}

fn dispatch(command: Command, session: &Session) -> Result<Status, Failure> {
    match command {
        Command::Inspect(args) => inspect::run(args, session),
        Command::Run(args) => run::run(args, session),
        Command::Compare(args) => compare::run(args, session),
        Command::Rules(args) => rules::run(args, session),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "autex", &mut script);
            output::print(String::from_utf8(script)?)?;
            Ok(Status::Done)
        }
    }
}

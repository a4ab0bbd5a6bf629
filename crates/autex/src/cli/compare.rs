//! `autex compare`

use std::path::PathBuf;

use crate::files::FileError;
use crate::model::is_checkpoint;
use crate::{Automaton, Comparison, Difference};
use serde_json::json;

use crate::cli::output::{print, print_json, table};
use crate::cli::session::{Failure, Session, Status};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  autex compare net.dot target.dot")]
pub(super) struct Args {
    /// An automaton, in DOT or JSON
    a: PathBuf,
    /// Another, or a .regex file; symbols and classes are matched by name
    b: PathBuf,
}

pub(super) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    if let Some(network) = [&args.a, &args.b].into_iter().find(|path| is_checkpoint(path)) {
        let advice = "this is a network; extract its automaton first, or use `autex audit --spec`";
        return Err(FileError::new(network, advice).into());
    }
    let first = Automaton::load(&args.a)?;
    let (difference, length) =
        match first.compare(&Automaton::load_over(&args.b, first.alphabet())?)? {
            Comparison::Equal => (None, None),
            Comparison::EqualUpTo(length) => (None, Some(length)),
            Comparison::Different(difference) => (Some(difference), None),
        };
    match &difference {
        _ if session.json => {
            print_json(
                &json!({ "equal": difference.is_none(), "difference": difference, "up_to_length": length }),
            )?;
        }
        None => match length {
            None => print("equal\n")?,
            Some(length) => print(format_args!(
                "equal on all words of up to {length} symbols; longer ones were not tried\n"
            ))?,
        },
        Some(Difference { word, left, right, .. }) => {
            let sides = [(&args.a, left), (&args.b, right)];
            let rows = sides.map(|(path, output)| [path.display().to_string(), output.to_string()]);
            print(format_args!("differ on {word:?}\n{}", table(rows)))?;
        }
    }
    Ok(if difference.is_some() { Status::Found } else { Status::Done })
}

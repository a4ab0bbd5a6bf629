//! `autex compare`

use std::path::PathBuf;

use crate::files::FileError;
use crate::model::is_checkpoint;
use crate::{Automaton, Comparison, Difference};
use serde_json::{Value, json};

use crate::cli::output::{print, print_json, table};
use crate::cli::session::{Failure, Session, Status};

const EXAMPLES: &str = "\
Example:
  autex compare net.dot target.dot

For two networks: autex audit new.onnx --spec old.pt

Exit status:
  0 equal; 1 different; 2 bad input; 3 undecided, as counter automata can be";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// An automaton, in DOT or JSON
    a: PathBuf,
    /// Another, or a .regex file; symbols and classes are matched by name
    b: PathBuf,
}

pub(super) fn run(args: Args, session: &Session) -> Result<Status, Failure> {
    let files = [[&args.a, &args.b], [&args.b, &args.a]];
    if let Some([network, other]) = files.into_iter().find(|[path, _]| is_checkpoint(path)) {
        let advice = format!(
            "this is a network, and compare takes automata; to find words on which the two \
             differ, run: autex audit {} --spec {}",
            network.display(),
            other.display()
        );
        return Err(FileError::new(network, advice).into());
    }
    let first = Automaton::load(&args.a)?;
    let comparison = first.compare(&Automaton::load_over(&args.b, first.alphabet())?)?;
    let (text, status) = match &comparison {
        Comparison::Equal => ("equal\n".into(), Status::Done),
        Comparison::Undecided { up_to_length } => {
            let text = format!(
                "undecided: they agree on all words of up to {up_to_length} symbols, and longer \
                 ones were not tried\n"
            );
            (text, Status::Undecided)
        }
        Comparison::Different(Difference { word, left, right, .. }) => {
            let sides = [(&args.a, left), (&args.b, right)];
            let rows = sides.map(|(path, output)| [path.display().to_string(), output.to_string()]);
            (format!("differ on {word:?}\n{}", table(rows)), Status::Found)
        }
    };
    match session.json {
        true => print_json(&to_json(&comparison))?,
        false => print(text)?,
    }
    Ok(status)
}

fn to_json(comparison: &Comparison<Difference>) -> Value {
    let (equal, difference, up_to_length) = match comparison {
        Comparison::Equal => (Some(true), None, None),
        Comparison::Undecided { up_to_length } => (None, None, Some(up_to_length)),
        Comparison::Different(difference) => (Some(false), Some(difference), None),
    };
    json!({ "equal": equal, "difference": difference, "up_to_length": up_to_length })
}

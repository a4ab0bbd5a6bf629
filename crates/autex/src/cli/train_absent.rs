//! `autex train`, in a build without libtorch.

use std::ffi::OsString;

use super::session::{Failure, Session, Status};

const WAY_OUT: &str = "this autex was built without training; in its repository, run \
    `scripts/with-libtorch cargo run --release --features train -- train …`";

#[derive(clap::Args)]
#[command(after_help = format!("Note: {WAY_OUT}"))]
pub(super) struct Args {
    #[arg(hide = true, allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

pub(super) fn run(_: Args, _: &Session) -> Result<Status, Failure> {
    Err(WAY_OUT.into())
}

//! The `autex` command.

fn main() -> std::process::ExitCode {
    autex::cli::main(std::env::args_os()).into()
}

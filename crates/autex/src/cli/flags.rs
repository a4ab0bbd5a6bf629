//! The libraries' names of options, as the command's flags.

use clap::CommandFactory;

use super::Cli;

/// The options whose flag is not just their name with hyphens.
const RENAMED: [(&str, &str); 3] = [("kind", "as"), ("hints", "hint"), ("oracles", "oracle")];

/// `text`, with `` `max_states` `` as `--max-states` and `` `kind="dfa"` `` as `--as dfa`.
pub(super) fn in_flags(text: impl ToString) -> String {
    let text = text.to_string();
    if !text.contains('`') {
        return text;
    }
    let command = Cli::command();
    let arguments = command.get_subcommands().chain([&command]).flat_map(|it| it.get_arguments());
    let flags = Vec::from_iter(arguments.filter_map(|argument| argument.get_long()));
    let as_flag = |quoted: &str| {
        let (name, value) = quoted.split_once('=').unwrap_or((quoted, ""));
        let name = RENAMED.iter().find(|it| it.0 == name).map_or(name, |it| it.1).replace('_', "-");
        let flag = format!(
            "--{name} {}",
            value.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(value)
        );
        flags.contains(&name.as_str()).then(|| flag.trim_end().to_owned())
    };
    let (mut done, mut rest) = (String::new(), text.as_str());
    while let Some((before, after)) = rest.split_once('`') {
        let option =
            after.split_once('`').and_then(|(quoted, rest)| Some((as_flag(quoted)?, rest)));
        let (part, later) = option.unwrap_or(("`".into(), after));
        done.extend([before, &part]);
        rest = later;
    }
    done + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_become_flags_and_other_quotes_stay() {
        assert_eq!(
            in_flags(
                "raise `max_states`, give `kind=\"dfa\"` or `hints`; see `autex inspect` or ` `time`"
            ),
            "raise --max-states, give --as dfa or --hint; see `autex inspect` or ` --time"
        );
    }
}

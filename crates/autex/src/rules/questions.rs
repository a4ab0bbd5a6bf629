//! What to tell the user of a reading: the questions that it leaves open, or what it rests on.

use autex_checkpoints::{Assumption, Fallback};
use autex_pbre::{Column, Error, Kind};

use super::Scaling;
use super::network::Network;
use super::reading::Reading;

/// How many columns are named where the network is shown.
const MOST_NAMES: usize = 6;

/// The text columns whose one-hot order nobody has given.
pub(super) fn unordered<'a>(network: &Network, columns: &'a [Column]) -> Vec<&'a Column> {
    let named = network.options.categories.iter();
    let named: Vec<_> =
        named.flat_map(|(name, _)| Column::position(columns.iter(), name)).collect();
    let others = columns.iter().enumerate().filter(|(place, _)| !named.contains(place));
    let has_order =
        |column: &&Column| *column.kind() == Kind::Text && column.categories().len() > 1;
    others.map(|(_, column)| column).filter(has_order).collect()
}

/// The refusal to run a network while `questions` are open. It starts with the `cause`, and shows the
/// network under `reading`. It offers the usual answers unless they are `known_to_fail`.
pub(super) fn refusal(
    cause: &str,
    reading: &Reading<'_>,
    columns: &[Column],
    questions: &[Assumption],
    unordered: &[&Column],
    known_to_fail: bool,
) -> Error {
    let mut text = cause.to_owned();
    if let Some(layers) = reading.model.layers() {
        text += " It may be this:\n";
        for line in
            crate::model::forward_over_rows(&inputs(columns), reading.model.inputs(), layers)
        {
            text += &format!("\n    {line}");
        }
    }
    text += "\n";
    for question in questions {
        text += &format!("\n  {}\n      {}", wording(&question.name), answers(question));
    }
    for column in unordered {
        let flag = format!("{}={}", column.name(), column.categories().join(","));
        text += &format!("\n  In which order is {:?} one-hot?", column.name());
        text += &format!("\n      `categories` {flag:?} (usual)");
    }
    let is_usual = |question: &Assumption| question.fallback == Fallback::Usual;
    text += if known_to_fail || !questions.iter().any(is_usual) && unordered.is_empty() {
        "\n\nGive the answers."
    } else if questions.iter().all(is_usual) {
        "\n\nIf the usual answers are right, add `assume=usual`; beside it, give any that are not."
    } else {
        "\n\nGive the answers, or `assume=usual` for those that have a usual one."
    };
    Error::Invalid(text)
}

fn inputs(columns: &[Column]) -> String {
    let input = |column: &Column| match column.kind() {
        Kind::Number => Some(column.name().escape_debug().to_string()),
        Kind::Text => Some(format!("one_hot({})", column.name().escape_debug())),
        _ => None,
    };
    let mut names: Vec<_> = columns.iter().filter_map(input).collect();
    if names.len() > MOST_NAMES {
        names.splice(MOST_NAMES - 2..names.len() - 1, ["…".to_owned()]);
    }
    format!("cat({})", names.join(", "))
}

fn wording(name: &str) -> &'static str {
    match name {
        "scale" => "How were its numbers scaled?",
        "rows" => "Does it carry its state from row to row?",
        _ => crate::model::question(name).unwrap_or("Which is it?"),
    }
}

/// The option that answers a question, with each of its values.
fn answers(question: &Assumption) -> String {
    let value = question.value.escape_debug();
    let usual = if question.fallback == Fallback::Usual { " (usual)" } else { "" };
    let others = question.alternatives.iter().map(|other| format!(" | {}", other.escape_debug()));
    let others: String = others.collect();
    match question.name.as_str() {
        "scale" => format!("`scale={value}`{usual}{others} | SCALER.json | COLUMN=DIVISOR"),
        name => format!("`assume={}={value}`{usual}{others}", name.escape_debug()),
    }
}

/// The answers of `reading`, each as `name=value`, whether they were given or found.
pub(super) fn answers_of(network: &Network, reading: &Reading<'_>) -> Vec<String> {
    let options = &network.options;
    let asked = reading.questions().filter(|asked| asked.name != "score");
    let mut answers: Vec<_> =
        asked.map(|asked| format!("{}={}", asked.name, asked.value)).collect();
    let scale = match &options.scaling {
        Scaling::Unstated => None,
        Scaling::None => Some("none"),
        Scaling::Standard => Some("standard"),
        Scaling::MinMax => Some("minmax"),
        Scaling::Listed(_) | Scaling::Named(_) => Some("as given"),
    };
    answers.extend(scale.map(|scale| format!("scale={scale}")));
    if options.independent_rows && reading.model.is_recurrent() {
        answers.push("rows=independent".into());
    }
    answers.extend(reading.threshold.map(|threshold| format!("threshold={threshold}")));
    answers
}

/// The same for the order of one-hot inputs, which is the same in every reading.
pub(super) fn orders(network: &Network, columns: &[Column]) -> Option<String> {
    let order = match (unordered(network, columns).is_empty(), &network.options.categories[..]) {
        (true, []) => return None,
        (true, _) => "as given",
        (false, []) => "alphabetical",
        (false, _) => "as given or else alphabetical",
    };
    Some(format!("categories={order}"))
}

/// Fails if the user has answered a question that never came up, which may be a misspelt one.
pub(super) fn check_answers(network: &Network, reading: &Reading<'_>) -> Result<(), Error> {
    let conventions = &reading.conventions;
    let given = &network.options.conventions;
    let is_misplaced =
        |name: &&str| *name != "activation" && given.iter().any(|(own, _)| own == name);
    if let Some(name) = conventions.unused().find(is_misplaced) {
        return Err(Error::Invalid(format!("{name} is not open for this network and table")));
    }
    let Some(activation) = conventions.given("activation") else { return Ok(()) };
    let places = || conventions.asked().filter(|asked| asked.name.ends_with("activation"));
    match places().next() {
        Some(asked) if places().all(|asked| asked.value != activation) => Err(Error::Invalid(
            format!("`activation={activation}` fits nowhere; the network has {}", answers(asked)),
        )),
        _ => Ok(()),
    }
}

//! What `autex audit` prints.

use autex_automata::Alphabet;
use autex_search::Stop;

use crate::cli::output::{counted, percent, quoted, table};
use crate::verify::{ErrorRate, LengthError, WrongMove};
use crate::{Audit, Output, Provisos, Verdict, Violation, ViolationKind, abbreviate};

const EDITED_WORDS_SHOWN: usize = 10;
const WORDS_SHOWN_FOR_A_KIND: usize = 3;
const MOVES_SHOWN: usize = 30;

pub(super) fn summary(audit: &Audit) -> String {
    let proviso = match audit.provisos.is_numbered {
        true => {
            ", if the network's inputs are the specification's symbols in the order of their \
                 numbers (no --alphabet was given)"
        }
        false => "",
    };
    let noun = audit.provisos.only.map_or("violation".into(), |only| only.name().replace('-', " "));
    let place = match (audit.near_counts.is_none(), &audit.provisos.within) {
        (true, None) => String::new(),
        (true, Some(within)) => format!(" within `{within}`"),
        (false, None) => " near your words".into(),
        (false, Some(within)) => format!(" near your words and within `{within}`"),
    };
    let mut text = match audit.violations().count() {
        0 if audit.verdict == Verdict::Undecided => {
            let advice = match audit.stop {
                Stop::TimeLimit => "; raise --time",
                Stop::Budget => "; raise --max-queries",
                _ => "",
            };
            let task = match audit.near_counts {
                Some(_) => "try every word",
                None => "finish its first round",
            };
            format!("No verdict: the audit could not {task}{advice}\n")
        }
        0 if !audit.moves.is_empty() => {
            format!(
                "No whole word was found to be a {noun}{place}, but single moves are wrong{proviso}\n"
            )
        }
        0 if audit.exact_error.is_some_and(|all| all.wrong == 0) => {
            let longest = counted(audit.longest_word, "symbol");
            format!("There is no {noun} of up to {longest}{place}{proviso}\n")
        }
        0 => format!("No {noun} found{place}{proviso}\n"),
        _ if audit.near_counts.is_some() => edited_words(audit, proviso),
        count => {
            let violations = counted(count, &noun);
            let kinds = counted(audit.kinds.len(), "kind");
            let kinds_in_full: String =
                audit.kinds.iter().map(|each| kind(&audit.alphabet, each)).collect();
            format!(
                "{violations} of {kinds}{place}, each confirmed on the network{proviso}\n\
                 {kinds_in_full}\nThese are examples, not all the words that fail.\n"
            )
        }
    };
    text += &moves(&audit.alphabet, &audit.moves);
    text += &errors(audit);
    if let Some(counts) = audit.near_counts {
        text += &format!("\n{counts}\n");
    }
    if let Some(violation) = &audit.doubtful {
        let word = abbreviate(&audit.alphabet, &violation.word);
        let verdicts = verdicts(violation);
        let cause = match audit.verdict {
            Verdict::Undecided => "as the audit was cut short",
            _ => "as rounding may have decided it",
        };
        text += &format!("\nNot confirmed, {cause}: {word} {verdicts}.\n");
    }
    if let Some(violation) = &audit.empty_word {
        text += &format!("\nThe empty word, which is not counted, {}.\n", verdicts(violation));
    }
    let ending = match audit.stop {
        Stop::TimeLimit => ", until the time limit",
        Stop::Budget => ", until the limit on queries",
        Stop::Interrupted => ", until interrupted",
        Stop::Failed(_) => ", until the model failed",
        _ => "",
    };
    let words = counted(audit.words, "word");
    let seconds = audit.elapsed.as_secs_f64();
    let longest = counted(audit.longest_word, "symbol");
    let threshold =
        audit.threshold.map(|value| format!(" at threshold {value}")).unwrap_or_default();
    text +=
        &format!("\nChecked {words} of up to {longest}{threshold} in {seconds:.2} s{ending}.\n");
    text + &provisos(&audit.provisos)
}

fn moves(alphabet: &Alphabet, moves: &[WrongMove]) -> String {
    if moves.is_empty() {
        return String::new();
    }
    let header = ["state", "symbol", "", "probability", "after"].map(String::from);
    let row = |wrong: &WrongMove| {
        let probability = match wrong.probability {
            small @ ..1e-3 => format!("{small:.1e}"),
            probability => format!("{probability:.3}"),
        };
        let [state, symbol] =
            [&wrong.state, &wrong.name].map(|name| name.escape_debug().to_string());
        [state, symbol, wrong.error().into(), probability, quoted(alphabet, &wrong.prefix)]
    };
    let rows = table([header].into_iter().chain(moves.iter().take(MOVES_SHOWN).map(row)));
    let rest = match moves.len().saturating_sub(MOVES_SHOWN) {
        0 => String::new(),
        more => format!("  and {more} more, in --json\n"),
    };
    let count = counted(moves.len(), "wrong move");
    format!("\n{count}, by the specification's state and the symbol\n{rows}{rest}")
}

/// How often the network is wrong: on all words, on the user's, and by length.
fn errors(audit: &Audit) -> String {
    let interval = |rate: &ErrorRate| match (rate.is_exact, rate.interval.map(percent)) {
        (true, _) => "exact".into(),
        (false, [low, high]) => format!("{low} to {high}"),
    };
    let mut text = String::new();
    if let Some(ErrorRate { words, wrong, .. }) = audit.exact_error {
        let words = counted(words, "word");
        text += &format!(
            "Every word that counts was tried, so this is exact: {wrong} wrong of {words}.\n"
        );
    }
    if let Some(rate) = &audit.error_on_words {
        let words = rate.words;
        let share = percent(rate.error);
        let wrong = rate.wrong;
        text += &format!(
            "Of your words, it is wrong on {wrong} of {words}: {share} ({}).\n",
            interval(rate)
        );
    }
    let measured = &audit.error_by_length;
    if let Some(shortest) = audit.shortest().filter(|_| !measured.is_empty()) {
        let length = counted(shortest.word.len(), "symbol");
        text += &format!("The shortest violation found has {length}.\n");
        if measured.iter().all(|row| row.rate.wrong == 0) {
            let words =
                counted(measured.iter().map(|row| row.rate.words).sum::<usize>(), "typical word");
            text += &format!(
                "Violations are rare: it is right on all {words} that were drawn to measure it.\n"
            );
        } else {
            let mut classes = measured.iter().flat_map(|row| &row.classes);
            let sides = match classes.all(|class| matches!(class.spec, Output::Verdict(_))) {
                true => &[("false rejects", true), ("false accepts", false)][..],
                false => &[],
            };
            let header = ["length", "words", "error", "95% interval"].into_iter();
            let header = header.chain(sides.iter().map(|side| side.0)).map(String::from).collect();
            let row = |LengthError { min_length, length, rate, classes, .. }: &LengthError| {
                let lengths = match min_length < length {
                    true => format!("{min_length} to {length}"),
                    false => length.to_string(),
                };
                let mut cells =
                    vec![lengths, rate.words.to_string(), percent(rate.error), interval(rate)];
                cells.extend(sides.iter().map(|&(_, verdict)| {
                    let class = classes.iter().find(|class| class.spec == Output::Verdict(verdict));
                    class.map_or("no words".into(), |class| {
                        format!("{} of {}", class.wrong, class.words)
                    })
                }));
                cells
            };
            text += "\nError by length\n";
            text += &table([header].into_iter().chain(measured.iter().map(row)));
        }
    }
    if text.is_empty() { text } else { format!("\n{text}") }
}

fn kind(alphabet: &Alphabet, kind: &ViolationKind) -> String {
    let mut text = format!("\n{}: {}\n", kind.error, kind.cause.describe(alphabet));
    for violation in kind.violations.iter().take(WORDS_SHOWN_FOR_A_KIND) {
        let word = abbreviate(alphabet, &violation.word);
        let departure = departure(violation);
        text += &match violation.spec {
            Output::Verdict(_) => format!("  {word}{departure}\n"),
            _ => format!("  {word} {}{departure}\n", verdicts(violation)),
        };
    }
    if kind.violations.len() > WORDS_SHOWN_FOR_A_KIND {
        text += &format!("  and {} more\n", kind.violations.len() - WORDS_SHOWN_FOR_A_KIND);
    }
    if let Some(crate::Pattern { regex, failed, sampled, .. }) = &kind.pattern {
        text += &format!(
            "  pattern: {regex}  ({failed} of {sampled} distinct words drawn from it fail)\n"
        );
    }
    text
}

fn edited_words(audit: &Audit, proviso: &str) -> String {
    let found = audit.near.iter().filter_map(|near| Some((near, near.neighbour.as_ref()?)));
    let count = found.clone().count();
    let words = counted(audit.near.len(), "word");
    let most = counted(
        found.clone().map(|(_, neighbour)| neighbour.edits.len()).max().unwrap_or(0),
        "edit",
    );
    let mut text = format!(
        "Violations near {count} of {words} tried, within {most}, each confirmed on the network{proviso}\n"
    );
    for (nearest, neighbour) in found.take(EDITED_WORDS_SHOWN) {
        let [original, edited] =
            [&nearest.original, &neighbour.word].map(|word| abbreviate(&audit.alphabet, word));
        let violation = audit.violations().find(|violation| violation.word == neighbour.word);
        text += &format!("\n{edited} {}\n", violation.map(verdicts).unwrap_or_default());
        let edits =
            Vec::from_iter(neighbour.edits.iter().map(|edit| edit.describe(&audit.alphabet)));
        text += &match edits.is_empty() {
            true => "  with no edit\n".into(),
            false => format!("  from {original}: {}\n", edits.join(", ")),
        };
    }
    if count > EDITED_WORDS_SHOWN {
        text += &format!("\nand {} more, in --json\n", count - EDITED_WORDS_SHOWN);
    }
    text
}

/// Where the network first goes wrong, if that is before the end.
pub(in crate::cli) fn departure(violation: &Violation) -> String {
    let early = violation.leaves_at.filter(|&length| length < violation.word.len());
    early
        .map(|length| format!("  (first wrong after {})", counted(length, "symbol")))
        .unwrap_or_default()
}

pub(in crate::cli) fn provisos(provisos: &Provisos) -> String {
    provisos.sentences().join("\n") + "\n"
}

pub(in crate::cli) fn verdicts(violation: &Violation) -> String {
    match &violation.network {
        Output::Verdict(true) => "is wrongly accepted".into(),
        Output::Verdict(false) => "is wrongly rejected".into(),
        class => format!("gives {class}, not {}", violation.spec),
    }
}

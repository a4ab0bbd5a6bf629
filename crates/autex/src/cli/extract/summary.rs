//! An extraction for people to read: first the answer, and then how it was reached.

use std::path::PathBuf;

use autex_automata::Symbol;
use autex_report::{answer, caveat, reason, short_regex};

use super::transitions::transitions;
use crate::cli::output::{
    capitalised, counted, headline, percent, quoted, seconds, table, verdict,
};
use crate::model::Description;
use crate::{Automaton, Exception, Extraction, Round, Sketch};

/// A longer list is cut, and left to `--json`.
const ROWS_SHOWN: usize = 12;

pub(in crate::cli) fn summary(
    extraction: &Extraction,
    model: Option<&Description>,
    written: &[PathBuf],
    is_verbose: bool,
) -> String {
    let Extraction { automaton, notes, .. } = extraction;
    let facts = extraction.facts();
    let mut text = caveat(extraction).map(|caveat| format!("{caveat}\n\n")).unwrap_or_default();
    text += &headline(automaton);
    text += if extraction.has_one_class { ": no word of a second class was found\n" } else { "\n" };
    text += &format!("{}\n", answer(extraction));
    let is_shown = transitions(automaton).is_some()
        || facts.iter().any(|fact| fact.label == "counters" || fact.text.contains('\n'));
    text += &expression_and_states(automaton, &extraction.symbol_classes(automaton));
    text.extend(extraction.sketch.as_ref().map(|small| sketch(small, extraction)));
    for fact in facts.iter().filter(|fact| fact.text.contains('\n')) {
        let lines = fact.text.lines().map(|line| [line.to_owned()]);
        text += &section(&capitalised(fact.label), table(lines));
    }
    let source = if model.is_some() { "network" } else { "label" };
    let exceptions = extraction.exceptions.iter().map(|found| exception(automaton, source, found));
    text +=
        &section(&format!("Exceptions, where the {source} differs"), list(exceptions.collect()));
    text += &section("Details", table(overview(extraction, model, written)));
    if is_verbose {
        let rounds = extraction.rounds.iter().filter_map(|round| counterexample(automaton, round));
        text += &section("Counterexamples", list(rounds.collect()));
    }
    let reminder = (!is_shown && written.is_empty()).then_some("Keep the automaton with -o FILE.");
    let notes = notes.iter().map(String::as_str).chain(reminder);
    notes.fold(text, |text, note| format!("{text}\n{note}\n"))
}

/// The table of a small automaton, after its regular expression if that is shorter. Many symbols are
/// shown by their `classes`, with a legend.
pub(in crate::cli) fn expression_and_states(
    automaton: &Automaton,
    classes: &[Vec<Symbol>],
) -> String {
    let classes = automaton.over_classes(classes);
    let shown = classes.as_ref().map_or(automaton, |classes| &classes.automaton);
    let states = transitions(shown);
    let is_shorter = |regex: &String| states.as_ref().is_none_or(|table| regex.len() < table.len());
    let regex = short_regex(shown).filter(is_shorter).map(|regex| format!("  {regex}\n"));
    let legend = classes.as_ref().map(|classes| table(&classes.legend));
    section("Regular expression", regex.unwrap_or_default())
        + &section(&capitalised(&format!("{}s", automaton.unit())), states.unwrap_or_default())
        + &section("Classes of symbols", legend.unwrap_or_default())
}

fn sketch(Sketch { automaton, fidelity, .. }: &Sketch, extraction: &Extraction) -> String {
    let classes = automaton.over_classes(&extraction.symbol_classes(automaton));
    let rows = transitions(classes.as_ref().map_or(automaton, |classes| &classes.automaton));
    let legend = classes.map(|classes| section("Its classes of symbols", table(&classes.legend)));
    format!(
        "\nWith --max-states {}, the fidelity is {}\n{}{}",
        automaton.states(),
        percent(*fidelity),
        rows.unwrap_or_default(),
        legend.unwrap_or_default()
    )
}

fn overview(
    result: &Extraction,
    model: Option<&Description>,
    written: &[PathBuf],
) -> Vec<[String; 2]> {
    let row = |label: &str, text: String| [label.to_owned(), text];
    let mut rows = vec![row("stopped", format!("{}: {}", result.stop.name(), reason(result)))];
    let facts = result.facts().into_iter().filter(|fact| !fact.text.contains('\n'));
    // The answer has these.
    let facts =
        facts.filter(|fact| fact.label != "loss per symbol" && !fact.text.starts_with("c1 ="));
    rows.extend(facts.map(|fact| row(fact.label, fact.text)));
    let time = seconds(result.elapsed);
    if let Some(model) = model {
        if result.chosen_threshold.is_none() {
            rows.extend(model.decision.clone().map(|decision| row("network", decision)));
        }
        rows.push(row("reading", format!("rests on {}", model.basis)));
        let words = counted(result.membership_queries, "word");
        let steps = counted(result.network_steps, "network step");
        rows.push(row("work", format!("{words} asked and {steps}, in {time}")));
    }
    let traces = result.traces.map(|counts| counted(counts.traces, "trace"));
    rows.extend(traces.map(|traces| row("work", format!("{traces}, in {time}"))));
    rows.extend(written.iter().map(|path| row("written", path.display().to_string())));
    rows
}

fn counterexample(automaton: &Automaton, round: &Round) -> Option<[String; 3]> {
    let word = quoted(automaton.alphabet(), round.counterexample.as_ref()?);
    Some([seconds(round.elapsed), counted(round.states, "state"), word])
}

fn exception(automaton: &Automaton, source: &str, exception: &Exception) -> [String; 2] {
    let network = verdict(&exception.network);
    let ours = verdict(&exception.automaton);
    let word = quoted(automaton.alphabet(), &exception.word);
    [format!("{source} {network}, automaton {ours}"), word]
}

fn list<const COLUMNS: usize>(rows: Vec<[String; COLUMNS]>) -> String {
    match rows.len().saturating_sub(ROWS_SHOWN) {
        0 | 1 => table(rows),
        more => format!("{}  and {more} more in --json\n", table(&rows[..ROWS_SHOWN])),
    }
}

fn section(title: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("\n{title}\n{body}") }
}

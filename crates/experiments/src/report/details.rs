//! What a table's cells cannot hold: failures, counterexamples, automata and rules.

use std::fmt::Write;

use anyhow::Result;
use autex::Automaton;
use serde_json::Value;

use super::grid::rounded;
use super::markdown::{self, folded, texts};
use super::page::Page;
use crate::run::Record;
use crate::tables::{Results, Source};

/// A longer counterexample is shown by its start.
const LONGEST_WORD: usize = 60;
/// A longer set of rules is left in its job's file.
const MOST_RULES: f64 = 30.0;

/// Every failure, and the details of the first repetition of each row.
pub(super) fn of(results: &Results<'_>, page: &mut Page) -> Result<String> {
    let mut text = String::new();
    for Record { key, error, .. } in results.trials().flat_map(|trial| trial.all_records()) {
        if let Some(cause) = error {
            writeln!(text, "\n`{key}` has failed: {cause}")?;
        }
    }
    for trial in results.rows.iter().filter_map(|row| row.trials.first()) {
        for (at, method) in results.table.methods.iter().enumerate() {
            let source = Source::Method(at);
            let Some(record) = trial.record(source) else { continue };
            let list =
                |figure| trial.value(source, figure).as_array().map_or(&[][..], Vec::as_slice);
            let mut body = counterexamples(list("listed"));
            if results.table.columns.iter().any(|column| column.figure == "wrong_below_pruned") {
                body += &wrongly_pruned(list("wrongly_pruned"));
            }
            for drawn in list("drawn") {
                body += &picture(drawn, &record.key, page)?;
            }
            if let Some(rules) = trial.value(source, "text").as_str()
                && trial.number(source, "rules") <= MOST_RULES
            {
                writeln!(body, "````text\n{}\n````", rules.trim_end())?;
            }
            if !body.is_empty() {
                text += &folded(&format!("{}, {method}", trial.labels[0]), &body);
            }
        }
    }
    Ok(text)
}

fn counterexamples(listed: &[Value]) -> String {
    let row = |entry: &Value| {
        let word = match entry["word"].as_str().unwrap_or_default() {
            "" => "ε".into(),
            word if word.len() > LONGEST_WORD => format!("`{word:.LONGEST_WORD$}`…"),
            word => format!("`{word}`"),
        };
        let verdict = if entry["network_accepts"] == true { "accepts" } else { "rejects" };
        let wrongly = if entry["is_adversarial"] == true { ", **wrongly**" } else { "" };
        let seconds = entry["seconds"].as_f64().map(rounded).unwrap_or_default();
        vec![word, format!("{verdict}{wrongly}"), entry["states"].to_string(), seconds]
    };
    let headings =
        texts(["first counterexamples", "the network", "states after it", "seconds so far"]);
    match listed {
        [] => String::new(),
        _ => markdown::table([headings].into_iter().chain(listed.iter().map(row))),
    }
}

fn wrongly_pruned(listed: &[Value]) -> String {
    let word = |word: &Value| format!("`{}`", word.as_str().unwrap_or_default());
    let headings = texts(["the last search pruned", "and the WFA is wrong on"]);
    let rows = listed.iter().map(|pair| vec![word(&pair[0]), word(&pair[1])]);
    match listed {
        [] => String::new(),
        _ => markdown::table([headings].into_iter().chain(rows)),
    }
}

fn picture(drawn: &Value, key: &str, page: &mut Page) -> Result<String> {
    let automaton = Automaton::parse(&drawn["automaton"].to_string())?;
    let number = &drawn["number"];
    let states = automaton.states();
    let link = page.attach(&format!("{key}_{number}.svg"), automaton.to_svg());
    let caption = match drawn.get("depth") {
        Some(depth) => format!("Hypothesis {number}: {states} states, right to depth {depth}"),
        None => format!("Figure {number}: the learned procedures, without their sinks"),
    };
    Ok(format!("\n{caption}.\n\n![{caption}]({link})\n"))
}

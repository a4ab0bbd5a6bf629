//! Adds an automation to the text of `automations.yaml`.
//!
//! The text is edited by lines, and not parsed and written anew, so that comments, tags such as
//! `!secret` and the spelling of every value stay.

use std::ops::Range;

use granit_parser::{Event, Parser, StructureStyle};

use super::ExportFault;

/// A home with a thousand automations has about one megabyte of them.
const MAX_BYTES: usize = 64 << 20;

/// What tells one automation from another.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Labels {
    pub(super) id: Option<String>,
    pub(super) alias: Option<String>,
    pub(super) description: Option<String>,
}

/// The file's automations, and where they stand.
#[derive(Default)]
struct Outline {
    automations: Vec<Labels>,
    /// The line of each automation's first key, from 0.
    lines: Vec<usize>,
    /// The line of the `[]` that Home Assistant starts a home with.
    empty_list: Option<usize>,
}

/// `text` with `automation`, a YAML list of one, in place of the first that `is_earlier` by its
/// labels and its lines, or else at the end.
pub(super) fn add(
    text: &str,
    automation: &str,
    is_earlier: impl Fn(&Labels, &[&str]) -> bool,
) -> Result<String, ExportFault> {
    if text.len() > MAX_BYTES {
        return Err(ExportFault::NotAList(format!("it is over {} MiB", MAX_BYTES >> 20)));
    }
    let (mark, text) = text.strip_prefix('\u{feff}').map_or(("", text), |rest| ("\u{feff}", rest));
    let Outline { mut automations, lines: first_keys, empty_list } = outline(text)?;
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let dash = |(&key, after): (&usize, usize)| {
        (after..=key).rfind(|&at| lines.get(at).is_some_and(|line| is_item(line)))
    };
    let starts = [0].into_iter().chain(first_keys.iter().map(|key| key + 1));
    let dashes: Vec<_> =
        first_keys.iter().zip(starts).map(dash).collect::<Option<_>>().ok_or_else(odd_layout)?;
    let indent = dashes.first().map_or(0, |&dash| indentation(lines[dash]));

    let extent = |at: usize| extent(&lines, dashes[at], indent);
    let earlier = (0..dashes.len()).find(|&at| is_earlier(&automations[at], &lines[extent(at)]));
    let replaced = match (earlier, empty_list) {
        (Some(at), _) => extent(at),
        (None, Some(line)) if lines.get(line).is_some_and(|it| it.trim() == "[]") => line..line + 1,
        (None, _) => lines.len()..lines.len(),
    };
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut edited = lines[..replaced.start].concat();
    if !edited.is_empty() && !edited.ends_with('\n') {
        edited += line_end;
    }
    edited.extend(automation.lines().map(|line| format!("{:indent$}{line}{line_end}", "")));
    edited.extend(lines[replaced.end..].iter().copied());

    // Reading the result again shows that nothing was lost to a layout that we did not foresee.
    let place = earlier.map_or(automations.len()..automations.len(), |at| at..at + 1);
    automations.splice(place, outline(automation)?.automations);
    match outline(&edited) {
        Ok(now) if now.automations == automations => Ok(format!("{mark}{edited}")),
        _ => Err(odd_layout()),
    }
}

/// The lines of the item that starts at `dash`, without the comments before the next one.
fn extent(lines: &[&str], dash: usize, indent: usize) -> Range<usize> {
    let has_content = |&at: &usize| !matches!(lines[at].trim().chars().next(), None | Some('#'));
    let rest = (dash + 1..lines.len()).filter(has_content);
    dash..rest.take_while(|&at| indentation(lines[at]) > indent).last().unwrap_or(dash) + 1
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_item(line: &str) -> bool {
    line.split_whitespace().next() == Some("-")
}

fn odd_layout() -> ExportFault {
    ExportFault::NotAList("each automation must start a line with a dash".into())
}

fn outline(text: &str) -> Result<Outline, ExportFault> {
    let fault = |why: &str| Err(ExportFault::NotAList(why.to_owned()));
    let mut outline = Outline::default();
    let (mut depth, mut documents) = (0, 0);
    // Within an automation: the key whose value comes next.
    let mut key: Option<String> = None;
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| ExportFault::NotAList(error.to_string()))?;
        let line = span.start.line().saturating_sub(1);
        let scalar = event.scalar().map(|(value, _)| value.to_owned());
        match (depth, &event) {
            (_, Event::DocumentStart { .. }) if documents > 0 => {
                return fault("it has several documents");
            }
            (_, Event::DocumentStart { .. }) => documents += 1,
            _ if !event.is_node() => {}
            (0, Event::SequenceStart { style, .. }) => {
                outline.empty_list = (*style == StructureStyle::Flow).then_some(line);
            }
            (0, Event::Scalar { .. }) if span.is_empty() => {}
            (0, _) => return fault("it is no list"),
            (1, _) => {
                outline.automations.push(Labels::default());
                outline.lines.push(line);
                key = None;
            }
            (2, _) => match (key.take().as_deref(), outline.automations.last_mut()) {
                (None, _) => key = Some(scalar.unwrap_or_default()),
                (Some("id"), Some(labels)) => labels.id = scalar,
                (Some("alias"), Some(labels)) => labels.alias = scalar,
                (Some("description"), Some(labels)) => labels.description = scalar,
                _ => {}
            },
            _ => {}
        }
        match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. } => depth += 1,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => depth -= 1,
            _ => {}
        }
    }
    Ok(outline)
}

//! An event log: a table with a row for each event, and a column that says to which case it belongs.

use csv::{Reader, ReaderBuilder, StringRecord, Trim};
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use super::names::Names;
use super::table::LONGEST_TITLE;
use super::{Builder, Labelling, TraceOptions, Traces, times};
use crate::formats::FormatError;

// Headings, without case and punctuation. Those of XES are among them, as PM4Py exports them.
const CASE: &[&str] =
    &["case", "caseid", "caseconceptname", "trace", "traceid", "session", "sessionid"];
const EVENT: &[&str] = &[
    "event",
    "eventname",
    "eventtype",
    "activity",
    "activityname",
    "conceptname",
    "action",
    "symbol",
];
const TIME: &[&str] = &[
    "time",
    "timestamp",
    "timetimestamp",
    "date",
    "datetime",
    "starttime",
    "starttimestamp",
    "completetimestamp",
];
const LABEL: &[&str] = &["label", "class"];
const OUTPUT: &[&str] = &["output"];

/// Where a log's rows begin, and what its columns are.
pub(super) struct Layout<'t> {
    /// The text from the header on.
    text: &'t str,
    /// The lines above the header.
    title_lines: usize,
    separator: u8,
    header: StringRecord,
    case: usize,
    event: usize,
}

/// One row. Its texts are numbered.
struct Event {
    case: u32,
    name: u32,
    label: u32,
    line: usize,
}

impl<'t> Layout<'t> {
    /// The layout of `text`, if it is a log.
    pub(super) fn find(
        mut text: &'t str,
        options: &TraceOptions,
    ) -> Result<Option<Self>, FormatError> {
        let case_heading = options.case_column.as_deref();
        let event_heading = options.event_column.as_deref();
        for title_lines in 0..LONGEST_TITLE {
            let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
            for separator in *b",;\t|" {
                let Some(Ok(header)) = reader(line, separator).into_records().next() else {
                    continue;
                };
                let cases = columns(&header, case_heading, CASE);
                let events = columns(&header, event_heading, EVENT);
                let only = |found: &[usize], option: &str| match *found {
                    [first, second, ..] => {
                        let both = format!("{:?} and {:?}", &header[first], &header[second]);
                        let cause = format!("the columns {both} both fit; choose with `{option}`");
                        Err(FormatError::at(title_lines + 1, cause))
                    }
                    _ => Ok(found[0]),
                };
                if !cases.is_empty() && !events.is_empty() {
                    let case = only(&cases, "case_column")?;
                    let event = only(&events, "event_column")?;
                    return Ok(Some(Self { text, title_lines, separator, header, case, event }));
                }
            }
            text = rest;
        }
        if case_heading.or(event_heading).is_none() {
            return Ok(None);
        }
        Err(FormatError::new(format!(
            "no header has the columns {:?} and {:?}; name them with `case_column` and `event_column`",
            case_heading.unwrap_or(CASE[0]),
            event_heading.unwrap_or(EVENT[0])
        )))
    }

    /// A trace for each case, in the order of their first rows. Its events are in the order of their
    /// times, and else of their rows.
    pub(super) fn read(&self, options: &TraceOptions) -> Result<Traces, FormatError> {
        let find = |known| {
            let mut found = columns(&self.header, None, known).into_iter();
            found.find(|column| ![self.case, self.event].contains(column))
        };
        let labelling = options.labelling.unwrap_or(match (find(OUTPUT), find(LABEL)) {
            (Some(_), _) => Labelling::Steps,
            (None, Some(_)) => Labelling::Words,
            (None, None) => Labelling::Ignored,
        });
        let needed = |known: &'static [&str]| {
            let cause =
                format!("the log has no column {:?}, so its traces have no labels", known[0]);
            find(known).ok_or_else(|| FormatError::at(self.title_lines + 1, cause))
        };
        let label = match labelling {
            Labelling::Ignored => None,
            Labelling::Words => Some(needed(LABEL)?),
            Labelling::Steps => Some(needed(OUTPUT)?),
        };
        let time = find(TIME);

        let mut cases = Names::default();
        let mut texts = Names::default();
        let mut events = Vec::new();
        let mut clock = times::Clock::default();
        let mut rows = reader(self.text, self.separator);
        let mut row = StringRecord::new();
        while rows.read_record(&mut row).map_err(FormatError::new)? {
            // Files that were joined repeat the header.
            if row.as_slice().is_empty() || row == self.header {
                continue;
            }
            let line = self.title_lines + self.line_of(&row);
            let cell = |column: usize| match row.get(column).unwrap_or_default() {
                "" => Err(format!(
                    "the column {:?} is empty; fill it, or remove the row",
                    &self.header[column]
                )),
                text if text.contains('\n') => Err("a quote is not closed".into()),
                _ if row.iter().skip(self.header.len()).any(|cell| !cell.is_empty()) => {
                    Err(format!(
                        "it has more cells than the header; quote a text with a {:?}",
                        char::from(self.separator)
                    ))
                }
                text => Ok(text),
            };
            let cell = |column| cell(column).map_err(|cause| FormatError::at(line, cause));
            events.push(Event {
                case: cases.number(cell(self.case)?),
                name: texts.number(cell(self.event)?),
                label: label.map(cell).transpose()?.map_or(0, |text| texts.number(text)),
                line,
            });
            if let Some(column) = time {
                clock.push(line, row.get(column).unwrap_or_default());
            }
        }

        if options.alphabet.is_none() {
            check_spellings(&events, &texts)?;
        }

        let mut order = Vec::from_iter(0..events.len());
        order.sort_by_key(|&at| events[at].case);
        let same_case = |&a: &usize, &b: &usize| events[a].case == events[b].case;
        let note = time.map(|_| clock.sort(&mut order, same_case)).transpose()?.flatten();

        let mut builder = Builder::new(labelling, options.alphabet.as_ref());
        for case in order.chunk_by(same_case) {
            let case = case.iter().map(|&at| &events[at]);
            let Some(first) = case.clone().next() else { continue };
            let is_per_case = labelling == Labelling::Words;
            if let Some(other) =
                case.clone().find(|event| is_per_case && event.label != first.label)
            {
                let cause = format!("its case has another label in line {}", first.line);
                return Err(FormatError::at(other.line, cause));
            }
            let labels = case.clone().take(if is_per_case { 1 } else { usize::MAX });
            let labels = labels.map(|event| texts.name(event.label));
            let pushed = builder.push(first.line, case.map(|event| texts.name(event.name)), labels);
            pushed.map_err(|cause| {
                FormatError::at(
                    first.line,
                    format!("in case {:?}, {cause}", cases.name(first.case)),
                )
            })?;
        }
        Ok(Traces { notes: Vec::from_iter(note), ..builder.finish()? })
    }

    /// The line of `row`, from the header on. Its position is before the empty lines above it.
    fn line_of(&self, row: &StringRecord) -> usize {
        let Some(position) = row.position() else { return 0 };
        let rest = &self.text.as_bytes()[position.byte() as usize..];
        position.line() as usize + rest.iter().take_while(|&&byte| byte == b'\n').count()
    }
}

/// Fails if two events may be one that was typed in two ways, as `pay` and `Pay.` may. Single letters
/// in both cases are common names for different things.
fn check_spellings(events: &[Event], texts: &Names) -> Result<(), FormatError> {
    let mut seen = FxHashSet::default();
    let mut spellings = FxHashMap::default();
    for event in events.iter().filter(|event| seen.insert(event.name)) {
        let name = texts.name(event.name);
        let plain = name.nfkc().collect::<String>().trim_end_matches('.').to_lowercase();
        if plain.chars().count() > 1
            && let Some((other, line)) = spellings.insert(plain, (name, event.line))
        {
            let cause = format!(
                "the event {name:?} differs only in its spelling from {other:?} in line {line}; \
                 mend one, or list all events in `alphabet` to keep both"
            );
            return Err(FormatError::at(event.line, cause));
        }
    }
    Ok(())
}

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    let mut format = ReaderBuilder::new();
    format.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    format.from_reader(text.as_bytes())
}

/// The columns that are called `wanted`, or without that, by a `known` name.
fn columns(header: &StringRecord, wanted: Option<&str>, known: &[&str]) -> Vec<usize> {
    let plain = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let fits = |heading: &str| match wanted {
        Some(wanted) if header.iter().any(|other| other == wanted) => heading == wanted,
        Some(wanted) => plain(heading) == plain(wanted),
        None => known.contains(&plain(heading).as_str()),
    };
    (0..header.len()).filter(|&column| fits(&header[column])).collect()
}

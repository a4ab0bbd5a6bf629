//! Traces below a header that counts them: Abbadingo's, FlexFringe's and TAYSIR's.

use super::{Builder, Labelling, TraceOptions, Traces};
use crate::formats::FormatError;
use crate::formats::words::{Counted, Dialect, bare};

/// The first so many rows tell the format.
const TELLING_ROWS: usize = 100;

/// The traces of `text`, if it has such a header.
pub(super) fn read(text: &str, options: &TraceOptions) -> Result<Option<Traces>, FormatError> {
    let Some(file) = Counted::new(text) else { return Ok(None) };
    let first = || file.rows().take(TELLING_ROWS).map(|(_, row)| row);
    let fitting = |dialect: Dialect| first().filter_map(|row| dialect.symbols(row, true)).count();
    let abbadingo = fitting(Dialect::Abbadingo);
    let taysir = fitting(Dialect::Taysir);
    // Words of numbers can begin with a line that looks like a header.
    let needs_labels = matches!(options.labelling, Some(Labelling::Words | Labelling::Steps));
    if 2 * abbadingo.max(taysir) <= first().count() && !needs_labels {
        return Ok(None);
    }
    let has_labels = abbadingo >= taysir || needs_labels;

    let rows = file.rows().count();
    if rows != file.words {
        let words = file.words;
        let cause = format!("the header announces {words} words, but there are {rows}; mend it");
        return Err(FormatError::new(cause));
    }
    let label = |row| bare(str::split_whitespace(row).next().unwrap_or_default());
    let mut steps = first().flat_map(|row| row.split_whitespace().skip(2)).peekable();
    let labelling = match options.labelling {
        Some(labelling) => labelling,
        None if !has_labels => Labelling::Ignored,
        None if steps.peek().is_some() && steps.all(|step| step.contains('/')) => Labelling::Steps,
        // The format has a label even where all words are alike.
        None if file.rows().all(|(_, row)| Some(label(row)) == first().next().map(label)) => {
            Labelling::Ignored
        }
        None => Labelling::Words,
    };

    let mut builder = Builder::new(labelling, options.alphabet.as_ref());
    for (line, row) in file.rows() {
        let mut fields = row.split_whitespace().skip(has_labels.into());
        let length = fields.next().and_then(|length| bare(length).parse().ok());
        if length != Some(fields.clone().count()) {
            let label = if has_labels { "a label, " } else { "" };
            let shape = format!("{label}a length and that many symbols");
            return Err(FormatError::at(
                line,
                format!("after a header of two counts, expected {shape}"),
            ));
        }
        let is_plain = !file.has_attributes && labelling != Labelling::Steps;
        let word = fields.clone().map(|field| if is_plain { field } else { bare(field) });
        let pushed = match labelling {
            Labelling::Steps => {
                builder.push(line, word, fields.filter_map(|step| Some(step.split_once('/')?.1)))
            }
            // Its label is unknown.
            Labelling::Words if label(row) == "-1" => Ok(()),
            _ => builder.push(line, word, [label(row)]),
        };
        pushed.map_err(|cause| FormatError::at(line, cause))?;
    }
    builder.finish().map(Some)
}

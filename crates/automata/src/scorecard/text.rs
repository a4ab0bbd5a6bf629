//! A scorecard for people to read.

use super::{Scorecard, Tally, Term};
use crate::{Alphabet, SymbolSet};

/// About how many characters a set may take. A larger one is named by its commonest members.
const ROOM_FOR_A_SET: usize = 56;

impl Term {
    /// When it earns its points, such as `for each [jqxz]` or `if it ends with ing`.
    pub fn text(&self, alphabet: &Alphabet) -> String {
        let names = self.pattern.iter().map(|set| set.name(alphabet, ROOM_FOR_A_SET));
        let pattern = Vec::from_iter(names).join(if alphabet.is_spaced() { " " } else { "" });
        let length = self.pattern.len();
        let is_length = self.pattern.iter().all(SymbolSet::is_any);
        match self.tally {
            Tally::Each if is_length && length == 1 => "for each symbol".into(),
            Tally::Each => format!("for each {pattern}"),
            Tally::AtLeast(least @ 1..) if is_length => {
                format!("if its length is {} or more", least as usize + length - 1)
            }
            Tally::AtLeast(1) => format!("if it has {pattern}"),
            Tally::AtLeast(least) => format!("if it has {least} or more of {pattern}"),
            Tally::AtStart => format!("if it starts with {pattern}"),
            Tally::AtEnd => format!("if it ends with {pattern}"),
        }
    }
}

impl Scorecard {
    /// How the totals decide, such as `accepts above 35`. With one column, that takes in the base.
    pub fn decision(&self) -> String {
        match self.base[..] {
            [base] => {
                let threshold = (-i64::from(base)).to_string().replace('-', "−");
                match self.classes() {
                    Some([low, high]) => format!("gives {high} above {threshold}, and else {low}"),
                    _ => format!("accepts above {threshold}"),
                }
            }
            _ => "the class with the most points wins".into(),
        }
    }

    /// A line for each term, and one for the decision.
    pub fn text(&self, alphabet: &Alphabet) -> String {
        let signed = |points: &i32| match points {
            0 => "·".into(),
            _ => format!("{points:+}").replace('-', "−"),
        };
        let cells = |points: &[i32]| Vec::from_iter(points.iter().map(signed));
        let mut rows = Vec::new();
        if let Some(classes) = self.classes().filter(|_| self.base.len() > 1) {
            rows.push((classes.to_vec(), "class".to_owned()));
            rows.push((cells(&self.base), "to begin with".into()));
        }
        rows.extend(self.terms.iter().map(|term| (cells(&term.points), term.text(alphabet))));

        let all_cells = rows.iter().flat_map(|(cells, _)| cells);
        let width = all_cells.map(|cell| cell.chars().count()).max().unwrap_or(0);
        let mut text = String::new();
        for (cells, condition) in &rows {
            text.extend(cells.iter().map(|cell| format!("{cell:>width$}  ")));
            text.extend([condition, "\n"]);
        }
        text + &self.decision() + "\n"
    }
}

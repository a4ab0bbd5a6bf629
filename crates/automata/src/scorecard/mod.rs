//! Scorecards: a few patterns with whole points, which are added up.
//!
//! ```
//! use autex_automata::scorecard::{Scorecard, Tally, Term};
//! use autex_automata::{Alphabet, SymbolSet};
//!
//! let letters: Alphabet = "abcxyz".parse()?;
//! let rare = SymbolSet::new(6, letters.parse("xz")?);
//! let terms = vec![
//!     Term { pattern: vec![rare], tally: Tally::Each, points: vec![2] },
//!     Term { pattern: vec![SymbolSet::any(6)], tally: Tally::AtLeast(5), points: vec![1] },
//! ];
//! let card = Scorecard::new(6, vec![-4], terms)?;
//! assert_eq!(card.totals(&letters.parse("xabcz")?), [1]);
//! assert!(card.text(&letters).ends_with("accepts above 4\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod json;
mod text;

use rustc_hash::FxHashSet;

use crate::{Class, Output, Symbol, SymbolSet, TableError};

/// Which matches of a pattern earn its points. Matches may overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tally {
    /// Each one.
    Each,
    /// The points are given once, if there are at least so many.
    AtLeast(u32),
    /// One with which the word begins.
    AtStart,
    /// One with which the word ends.
    AtEnd,
}

/// One line of a scorecard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// It matches symbols in a row, one from each set.
    pub pattern: Vec<SymbolSet>,
    /// Which matches count.
    pub tally: Tally,
    /// What it adds to each column.
    pub points: Vec<i32>,
}

impl Term {
    /// How many times `word` earns the points.
    #[inline]
    pub fn times(&self, word: &[Symbol]) -> usize {
        let matches = |window: &&[Symbol]| {
            window.iter().zip(&self.pattern).all(|(&symbol, set)| set.contains(symbol))
        };
        let mut windows = word.windows(self.pattern.len().max(1));
        match self.tally {
            Tally::Each => windows.filter(matches).count(),
            Tally::AtLeast(least) => (windows.filter(matches).count() >= least as usize).into(),
            Tally::AtStart => windows.next().filter(matches).is_some().into(),
            Tally::AtEnd => windows.next_back().filter(matches).is_some().into(),
        }
    }
}

/// Terms whose points are added to a base, in one or more columns.
///
/// With one column, a total above 0 gives class 1, which accepts. With several, each is a class, and
/// the first of the highest totals wins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scorecard {
    symbols: usize,
    base: Vec<i32>,
    terms: Vec<Term>,
    /// An acceptor has no names for its classes.
    classes: Option<Vec<String>>,
}

impl Scorecard {
    /// A scorecard over an alphabet of `symbols`, with a column for each number of `base`.
    ///
    /// # Errors
    /// If there is no column, or a term has an empty pattern, another alphabet or other columns.
    pub fn new(symbols: usize, base: Vec<i32>, terms: Vec<Term>) -> Result<Self, TableError> {
        let columns = base.len();
        if columns == 0 {
            return Err(TableError("a scorecard needs a base for at least one column".into()));
        }
        for (number, term) in (1..).zip(&terms) {
            let fault = if term.pattern.is_empty() {
                "has an empty pattern".into()
            } else if term.pattern.iter().any(|set| set.symbols() != symbols) {
                "is over another alphabet".into()
            } else if term.points.len() != columns {
                format!("has points for {} columns, and the base for {columns}", term.points.len())
            } else {
                continue;
            };
            return Err(TableError(format!("term {number} {fault}")));
        }
        let card = Self { symbols, base, terms, classes: None };
        Ok(if columns > 1 { card.into_classifier() } else { card })
    }

    /// The scorecard without terms that gives `class`, of so many `classes`.
    pub fn constant(symbols: usize, classes: usize, class: Class) -> Self {
        let first = if classes > 2 { 0 } else { 1 };
        let base = Vec::from_iter((first..classes.max(2)).map(|at| (at == class as usize).into()));
        let card = Self { symbols, base, terms: Vec::new(), classes: None };
        if classes > 2 { card.into_classifier() } else { card }
    }

    /// The same scorecard, whose outputs are numbered classes and not verdicts.
    #[must_use]
    pub fn into_classifier(self) -> Self {
        let numbers = (0..self.base.len().max(2)).map(|class| class.to_string());
        Self { classes: Some(numbers.collect()), ..self }
    }

    /// The same scorecard, whose class `n` is called `classes[n]`.
    ///
    /// # Errors
    /// Unless each class gets a name of its own.
    pub fn with_classes(self, classes: Vec<String>) -> Result<Self, TableError> {
        let count = self.base.len().max(2);
        if classes.len() != count || FxHashSet::from_iter(&classes).len() != count {
            return Err(TableError(format!("the scorecard needs {count} names of classes")));
        }
        Ok(Self { classes: Some(classes), ..self })
    }

    /// The names of its classes, unless it accepts and rejects.
    pub fn classes(&self) -> Option<&[String]> {
        self.classes.as_deref()
    }

    /// What `class` is called: a verdict, or its name.
    pub fn output(&self, class: Class) -> Output {
        match &self.classes {
            Some(names) => Output::Class(names.get(class as usize).cloned().unwrap_or_default()),
            None => Output::Verdict(class == 1),
        }
    }

    /// The size of the alphabet.
    pub fn symbols(&self) -> usize {
        self.symbols
    }

    /// The points with which each column begins.
    pub fn base(&self) -> &[i32] {
        &self.base
    }

    /// Its lines.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The total of each column for `word`.
    pub fn totals(&self, word: &[Symbol]) -> Vec<i64> {
        let mut totals = Vec::from_iter(self.base.iter().map(|&points| i64::from(points)));
        for term in &self.terms {
            let times = term.times(word) as i64;
            for (total, &points) in totals.iter_mut().zip(&term.points) {
                *total = total.saturating_add(times.saturating_mul(points.into()));
            }
        }
        totals
    }

    /// The class of `word`.
    pub fn run(&self, word: &[Symbol]) -> Class {
        match self.totals(word)[..] {
            [total] => (total > 0).into(),
            ref totals => {
                let highest = totals.iter().max();
                totals.iter().position(|total| Some(total) == highest).unwrap_or(0) as Class
            }
        }
    }
}

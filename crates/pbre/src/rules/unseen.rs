//! Input that is unlike all that the rules were made from, on which they conclude nothing.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::column::{folded, is_unavailable};
use crate::row_set::RowSet;
use crate::{Column, Error, Feature, Kind, RuleSet, Test};

/// The rows on which rules conclude nothing, because of one feature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unseen {
    /// The feature's name.
    pub feature: String,
    /// The rows, from 0, in which its value is missing or new.
    pub rows: Vec<usize>,
}

impl RuleSet {
    /// For each feature that has any, the rows of `columns` in which it lacks a
    /// [required](Feature::is_required) value, or has a text that is not [known](Feature::known).
    ///
    /// # Errors
    /// If a feature has no column.
    pub fn unseen(&self, columns: &[Column]) -> Result<Vec<Unseen>, Error> {
        let mut found = Vec::new();
        for (feature, column) in self.features.iter().zip(&self.read(columns)?) {
            let rows: Vec<_> = self.unseen_rows(feature, column).iter().collect();
            if !rows.is_empty() {
                found.push(Unseen { feature: feature.name.clone(), rows });
            }
        }
        Ok(found)
    }

    pub(super) fn unseen_rows(&self, feature: &Feature, column: &Column) -> RowSet {
        if !column.is_text() {
            return RowSet::passing(&column.values, |value| value.is_nan() & feature.is_required);
        }
        let vocabulary = self.vocabulary(feature);
        let is_unseen = |text: &String| match vocabulary.binary_search(&text) {
            Ok(_) => false,
            Err(_) if is_unavailable(text) => feature.is_required,
            Err(_) => !feature.known.is_empty(),
        };
        let are_unseen: Vec<_> = column.categories.iter().map(is_unseen).collect();
        RowSet::passing(&column.values, |value| match value.is_nan() {
            true => feature.is_required,
            false => are_unseen.get(value as usize) == Some(&true),
        })
    }

    /// `column`, in which a text that differs from just one of the vocabulary in letter case has
    /// become that one.
    pub(super) fn respelled<'a>(&self, feature: &Feature, column: &'a Column) -> Cow<'a, Column> {
        if !feature.ignores_case || !column.is_text() {
            return Cow::Borrowed(column);
        }
        let mut spellings = FxHashMap::default();
        for text in self.vocabulary(feature) {
            spellings.entry(folded(text)).and_modify(|it| *it = None).or_insert(Some(text));
        }
        let names = column
            .categories
            .iter()
            .map(|text| spellings.get(&folded(text)).copied().flatten().unwrap_or(text).as_str());
        Cow::Owned(column.renamed(names))
    }

    /// The texts that are known for `feature` or that a rule names, sorted.
    pub fn vocabulary<'a>(&'a self, feature: &'a Feature) -> Vec<&'a String> {
        let named = self.tests(feature).flat_map(|test| match test {
            Test::OneOf(names) => &names[..],
            _ => &[],
        });
        let mut texts: Vec<_> = feature.known.iter().chain(named).collect();
        texts.sort_unstable();
        texts.dedup();
        texts
    }

    /// Notes for each feature what its column among `columns` has.
    #[must_use]
    pub(crate) fn familiar_with(mut self, columns: &[Column]) -> Self {
        for feature in &mut self.features {
            let Some(column) = columns.iter().find(|it| it.name() == feature.name) else {
                continue;
            };
            if feature.kind == Kind::Text {
                feature.known = column.enumeration().into_iter().map(str::to_owned).collect();
                feature.ignores_case =
                    !feature.known.is_empty() || column.two_spellings().is_none();
            }
            feature.is_required = column.present().count() == column.values.len()
                && !column.categories.iter().any(|text| is_unavailable(text));
        }
        self
    }
}

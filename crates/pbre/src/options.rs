//! The choices for an extraction.

use crate::{Column, Decisions, Error, paper};

/// A model that can be asked: it gets the columns of some rows, and decides each row.
pub type Model<'a> = dyn Fn(&[Column]) -> Result<Decisions, Error> + Sync + 'a;

/// How rules are made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// A short list in which the first rule that matches decides, and the last always does.
    #[default]
    List,
    /// PBRE as Qiu and others published it.
    Paper(paper::Settings),
}

/// The choices for [`extract`](crate::extract).
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Options<'a> {
    /// How rules are made.
    pub method: Method,
    /// The most rules that a list may have; it takes as many as help. By default each further
    /// rule must remove a good share of the errors.
    pub max_rules: Option<usize>,
    /// The share of rows held out for scoring; 0.2 by default. With 0, none are.
    pub hold_out: f64,
    /// Whether a list is made again from all rows after it was scored; true by default.
    pub refit: bool,
    /// Whether a list may read its own previous conclusion, where the rows are in order of time and
    /// that clearly helps; true by default.
    pub memory: bool,
    /// The model, if it can be asked about made-up rows, each apart from the others.
    pub model: Option<&'a Model<'a>>,
    /// One seed gives one result, on any number of threads.
    pub seed: u64,
    /// Asked often. Once it returns true, the best rules so far are returned.
    pub stop: &'a (dyn Fn() -> bool + Sync),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            method: Method::default(),
            max_rules: None,
            hold_out: 0.2,
            refit: true,
            memory: true,
            model: None,
            seed: 0,
            stop: &|| false,
        }
    }
}

//! One extraction: hold rows out, make the rules, score them.

use std::fmt::{self, Display, Formatter};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use crate::metrics::annotate;
use crate::{Column, Dataset, Decisions, Error, Metrics, RuleSet, Warning, list, paper, warning};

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

/// The choices for [`extract`].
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
            model: None,
            seed: 0,
            stop: &|| false,
        }
    }
}

/// Rules, and how far they can be trusted. It prints as a summary.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The rules.
    pub rules: RuleSet,
    /// Their scores on the rows that they were made from.
    pub seen: Metrics,
    /// The scores on the held-out rows, if there were any, of rules made without those rows.
    pub unseen: Option<Metrics>,
    /// Whether `rules` were then made again with the held-out rows.
    pub is_refitted: bool,
    /// Whether the work was stopped before its end.
    pub was_stopped: bool,
    /// What may make the rules misleading.
    pub warnings: Vec<Warning>,
}

impl Report {
    /// The scores on the held-out rows or, without any, on the rows seen.
    pub fn metrics(&self) -> &Metrics {
        self.unseen.as_ref().unwrap_or(&self.seen)
    }

    /// Puts warnings from an earlier step, such as reading a table, before its own.
    #[must_use]
    pub fn with_warnings(self, earlier: Vec<Warning>) -> Self {
        Self { warnings: [earlier, self.warnings].concat(), ..self }
    }
}

/// Makes rules from `data`, and scores them on rows held out: the latest if the rows are in order
/// of time, or else a random share of each conclusion's.
pub fn extract(data: &Dataset, options: &Options<'_>) -> Result<Report, Error> {
    if !(0.0..1.0).contains(&options.hold_out) {
        return Err(Error::Invalid("--hold-out is a share, from 0 to below 1".into()));
    }
    let warnings = warning::giveaways(data);
    let (seen, unseen) = split(data, options);
    if unseen.is_empty() {
        return Ok(Report { warnings, ..fit(data, None, data, options)? });
    }
    let scored = || fit(&data.select(&seen), Some(&data.select(&unseen)), data, options);
    let refits = options.refit && options.method == Method::List;
    let (scored, refitted) = rayon::join(scored, || refits.then(|| fit(data, None, data, options)));
    let scored = Report { warnings, ..scored? };
    Ok(match refitted.transpose()? {
        Some(Report { rules, seen, was_stopped: false, .. }) => {
            Report { rules, seen, is_refitted: true, ..scored }
        }
        Some(_) => Report { was_stopped: true, ..scored },
        None => scored,
    })
}

/// Makes rules for `model` from its decisions on the rows of `columns`, and on made-up rows near
/// them.
pub fn explain(
    columns: Vec<Column>,
    model: &Model<'_>,
    options: &Options<'_>,
) -> Result<Report, Error> {
    let decisions = model(&columns)?;
    extract(&Dataset::new(columns, decisions)?, &Options { model: Some(model), ..*options })
}

/// Makes rules from all of `seen`, and scores them on `unseen`.
pub fn extract_and_test(
    seen: &Dataset,
    unseen: &Dataset,
    options: &Options<'_>,
) -> Result<Report, Error> {
    Ok(Report { warnings: warning::giveaways(seen), ..fit(seen, Some(unseen), seen, options)? })
}

/// Makes rules from `seen`. The values that they know are those of the whole `log`.
fn fit(
    seen: &Dataset,
    unseen: Option<&Dataset>,
    log: &Dataset,
    options: &Options<'_>,
) -> Result<Report, Error> {
    let rules = match (options.method, options.max_rules) {
        (Method::List, Some(0)) => Err(Error::Invalid("--max-rules must be at least 1".into())),
        (Method::List, _) => list::learn(seen, options),
        (Method::Paper(settings), None) => paper::learn(seen, unseen, settings, options.stop),
        (Method::Paper(_), _) => {
            Err(Error::Invalid("the paper's method has no --max-rules".into()))
        }
    }?
    .familiar_with(&log.columns);
    let was_stopped = (options.stop)();
    Ok(Report {
        seen: Metrics::of(&rules, seen)?,
        unseen: unseen.map(|unseen| Metrics::of(&rules, unseen)).transpose()?,
        rules: annotate(rules, seen)?,
        is_refitted: false,
        was_stopped,
        warnings: Vec::new(),
    })
}

/// The rows to learn from, and those held out.
fn split(data: &Dataset, options: &Options<'_>) -> (Vec<usize>, Vec<usize>) {
    let due = |rows: usize| (rows as f64 * options.hold_out) as usize;
    let mut is_held = vec![false; data.rows()];
    if data.is_chronological {
        is_held[data.rows() - due(data.rows())..].fill(true);
    } else {
        let mut random = Pcg64Mcg::seed_from_u64(options.seed);
        let mut groups = data.rows_by_conclusion();
        groups.iter_mut().for_each(|rows| rows.shuffle(&mut random));
        for (place, row) in groups.concat().into_iter().enumerate() {
            is_held[row] = due(place + 1) > due(place);
        }
    }
    (0..data.rows()).partition(|&row| !is_held[row])
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let scores = |f: &mut Formatter<'_>, metrics: &Metrics, rows: &str| {
            let (fidelity, coverage) = (100.0 * metrics.fidelity, 100.0 * metrics.coverage);
            write!(
                f,
                "On {} {rows}: fidelity {fidelity:.1}%, coverage {coverage:.1}%",
                metrics.rows
            )?;
            match metrics.accuracy {
                Some(accuracy) => writeln!(f, ", accuracy {:.1}%", 100.0 * accuracy),
                None => writeln!(f),
            }
        };
        writeln!(f, "{}", self.rules)?;
        scores(f, &self.seen, "rows seen")?;
        if let Some(unseen) = &self.unseen {
            let by = if self.is_refitted { ", by rules made without them" } else { "" };
            scores(f, unseen, &format!("rows held out{by}"))?;
        }
        for scored in &self.metrics().conclusions {
            let (percent, conclusion) =
                (100.0 * scored.fidelity, self.rules.describe(&scored.conclusion));
            writeln!(f, "  {percent:5.1}% of {:>5}  {conclusion}", scored.rows)?;
        }
        if self.was_stopped {
            writeln!(f, "The search was stopped early, and these are its best rules so far.")?;
        }
        Ok(())
    }
}

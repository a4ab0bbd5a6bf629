//! One extraction: hold rows out, make the rules, score them.

use crate::giveaway::{self, Giveaway};
use crate::metrics::annotate;
use crate::split::Split;
use crate::{
    Alternative, Column, Dataset, Error, Method, Metrics, Model, Options, Report, Role, list,
    paper, previous, quantity,
};

/// Makes rules from `data`, and scores them on rows held out: the latest if the rows are in order
/// of time, or else a random share of each conclusion's. Copies of a row stay on one side.
///
/// # Errors
/// If an option is out of range, there are over 1,000 conclusions, or the model fails.
pub fn extract(data: &Dataset, options: &Options<'_>) -> Result<Report, Error> {
    if !(0.0..1.0).contains(&options.hold_out) {
        return Err(Error::Invalid("`hold_out` is a share, from 0 to below 1".into()));
    }
    let data = quantity::settled(data, options)?;
    let giveaways = giveaway::find(&data);
    let report = scored(&data, options)?;
    let alternative = alternative(&data, &report, &giveaways, options)?.map(Box::new);
    let report = match alternative {
        Some(_) => Report { alternative, ..report },
        None => with_memory(&data, report, options)?,
    };
    Ok(Report { warnings: giveaways.iter().map(Giveaway::warning).collect(), ..report })
}

/// Rules that read their previous conclusion, if those are clearly better than the `plain` ones.
fn with_memory(data: &Dataset, plain: Report, options: &Options<'_>) -> Result<Report, Error> {
    let Some(extended) = previous::with_previous(data, &plain, options) else { return Ok(plain) };
    let mut remembering = scored(&extended, options)?;
    if !previous::clearly_helps(&remembering, &plain) {
        return Ok(plain);
    }
    let added = extended.columns[data.columns.len()..].iter();
    let without = added.map(|column| column.name().to_owned()).collect();

    // A conclusion changes in few rows, so chance alone gives a bound on an input that plays no part.
    for input in data.columns.iter().map(Column::name) {
        if remembering.rules.feature(input).is_some() {
            let others = extended.columns.iter().filter(|column| {
                column.name() != input && remembering.rules.feature(column.name()).is_some()
            });
            let columns: Vec<_> = others.cloned().collect();
            let fewer = Dataset { columns: columns.into(), ..extended.clone() };
            let simpler = scored(&fewer, options)?;
            if previous::does_as_well(&simpler, &remembering)
                && previous::clearly_helps(&simpler, &plain)
            {
                remembering = simpler;
            }
        }
    }
    let alternative = Alternative { without, role: Role::Effect, report: plain };
    Ok(Report { alternative: Some(Box::new(alternative)), ..remembering })
}

fn scored(data: &Dataset, options: &Options<'_>) -> Result<Report, Error> {
    let Split { seen, unseen, independent } = Split::of(data, options.hold_out, options.seed);
    if unseen.is_empty() {
        return fit(data, None, data, options);
    }
    let scored = move || {
        let [seen, unseen] = [seen, unseen].map(|rows| data.select(&rows));
        let report = fit(&seen, Some(&unseen), data, options);
        report.map(|report| Report { independent_unseen: independent, ..report })
    };
    let refits = options.refit && options.method == Method::List;
    let (scored, refitted) = rayon::join(scored, || refits.then(|| fit(data, None, data, options)));
    Ok(match refitted.transpose()? {
        Some(Report { rules, seen, was_stopped: false, .. }) => {
            Report { rules, seen, is_refitted: true, ..scored? }
        }
        Some(_) => Report { was_stopped: true, ..scored? },
        None => scored?,
    })
}

/// The best rules without the `giveaways` that `report` reads, and without those that are effects.
/// What a model is asked about is no effect of its answer.
fn alternative(
    data: &Dataset,
    report: &Report,
    giveaways: &[Giveaway],
    options: &Options<'_>,
) -> Result<Option<Alternative>, Error> {
    let is_read = |it: &Giveaway| report.rules.feature(&it.column).is_some();
    let is_suspect = |column: &&Column| {
        let mut own = giveaways.iter().filter(|it| it.column == column.name());
        own.any(|it| is_read(it) || it.role == Role::Effect)
    };
    let (suspects, others): (Vec<_>, Vec<_>) = data.columns.iter().partition(is_suspect);
    if options.model.is_some() || others.is_empty() || !giveaways.iter().any(is_read) {
        return Ok(None);
    }
    let columns = others.into_iter().cloned().collect();
    let other = scored(&Dataset { columns, ..data.clone() }, options)?;
    Ok(Some(Alternative {
        without: suspects.iter().map(|column| column.name().to_owned()).collect(),
        role: giveaway::role(giveaways, report, &other),
        report: other,
    }))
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
    let seen = quantity::settled(seen, options)?;
    let warnings = giveaway::find(&seen).iter().map(Giveaway::warning).collect();
    Ok(Report { warnings, ..fit(&seen, Some(unseen), &seen, options)? })
}

/// Makes rules from `seen`. The values that they know are those of the whole `log`.
fn fit(
    seen: &Dataset,
    unseen: Option<&Dataset>,
    log: &Dataset,
    options: &Options<'_>,
) -> Result<Report, Error> {
    let rules = match (options.method, options.max_rules) {
        (Method::List, Some(0)) => Err(Error::Invalid("`max_rules` must be at least 1".into())),
        (Method::List, _) => list::learn(seen, options),
        (Method::Paper(settings), None) => paper::learn(seen, unseen, settings, options.stop),
        (Method::Paper(_), _) => {
            Err(Error::Invalid("the paper's method has no `max_rules`".into()))
        }
    }?
    .familiar_with(&log.columns)
    .remembering(log.memory.clone());
    let was_stopped = (options.stop)();
    Ok(Report {
        seen: Metrics::of(&rules, seen)?,
        unseen: unseen.map(|unseen| Metrics::of(&rules, unseen)).transpose()?,
        rules: annotate(rules, seen)?,
        independent_unseen: unseen.map_or(0, Dataset::rows),
        is_refitted: false,
        was_stopped,
        basis: None,
        warnings: Vec::new(),
        alternative: None,
    })
}

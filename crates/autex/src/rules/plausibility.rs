//! Whether a network can be read as it is, where no column of decisions confirms that.

use autex_pbre::{Column, Decisions, Error, Kind, Model, Warning};
use rustc_hash::FxHashSet;

use super::{NetworkOptions, Scaling};

/// A network is saturated if larger inputs leave this share of its decisions as they are.
const UNMOVED: f64 = 0.95;
const LARGER: f64 = 4.0;

/// Fails where a wrong guess of the encoding would give rules that fit nonsense perfectly. `decide`
/// is the network, and `decided` what it makes of `columns`.
pub(super) fn check(
    options: &NetworkOptions,
    columns: &[Column],
    decide: &Model<'_>,
    decided: &Decisions,
) -> Result<Option<Warning>, Error> {
    let mut doubts = Vec::from_iter(unordered(options, columns).map(|column| {
        let (name, order) = (column.name(), column.categories().join(","));
        format!(
            "nothing says in which order {name:?} is one-hot; give it, as in `categories` \
             \"{name}={order}\""
        )
    }));
    let unscaled =
        columns.iter().find(|column| *column.kind() == Kind::Number && !looks_scaled(column));
    let unscaled = unscaled.filter(|_| options.scaling == Scaling::Unstated);
    if let Some(column) = unscaled
        && (!options.quantities.is_empty() || is_saturated(columns, decide, decided)?)
    {
        doubts.push(format!(
            "inputs as large as {:?} may saturate the network; say how they were scaled, with \
             `scale=standard`, minmax, none, a scaler's .json file or COLUMN=DIVISOR",
            column.name()
        ));
    }
    if !doubts.is_empty() {
        let way_out = "A `target` with the network's decisions would confirm a reading too";
        return Err(Error::Invalid(format!("{}. {way_out}", doubts.join("; and "))));
    }
    Ok(unscaled.map(|_| Warning::Assumed {
        what: "that the network reads numbers as the table has them".into(),
        flag: "`scale`".into(),
    }))
}

/// The text columns whose order is open.
fn unordered<'a>(
    options: &NetworkOptions,
    columns: &'a [Column],
) -> impl Iterator<Item = &'a Column> {
    let given = options.categories.iter();
    let given: Vec<_> =
        given.flat_map(|(name, _)| Column::position(columns.iter(), name)).collect();
    let open = columns.iter().enumerate().filter(move |(place, _)| !given.contains(place));
    open.map(|(_, column)| column)
        .filter(|it| *it.kind() == Kind::Text && it.categories().len() > 1)
}

/// The mean and the standard deviation.
fn moments(column: &Column) -> (f64, f64) {
    let (values, count) = (column.values(), column.values().len() as f64);
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
}

/// Whether its values are of the size that the usual scalers give.
fn looks_scaled(column: &Column) -> bool {
    let (mean, deviation) = moments(column);
    mean.abs() <= 1.0 && deviation <= 2.0
}

/// Inputs far beyond a network's range drown its biases, so that their size no longer matters; and
/// it makes fewer different decisions of them than of standardised ones.
fn is_saturated(
    columns: &[Column],
    decide: &Model<'_>,
    decided: &Decisions,
) -> Result<bool, Error> {
    let decide_with = |scale: &dyn Fn(&Column) -> (f64, f64)| {
        let changed = |column: &Column| {
            if *column.kind() != Kind::Number {
                return column.clone();
            }
            let (offset, divisor) = scale(column);
            let divisor = if divisor.is_normal() { divisor } else { 1.0 };
            Column::numbers(column.name(), column.values().iter().map(|it| (it - offset) / divisor))
        };
        decide(&Vec::from_iter(columns.iter().map(changed)))
    };
    let rows = 0..columns[0].values().len();
    let larger = decide_with(&|_| (0.0, 1.0 / LARGER))?;
    let unmoved = rows.clone().filter(|&row| larger.row(row) == decided.row(row)).count();
    let variety = |it: &Decisions| FxHashSet::from_iter(rows.clone().map(|row| it.row(row))).len();
    Ok(unmoved as f64 >= UNMOVED * rows.len() as f64
        || variety(decided) < variety(&decide_with(&moments)?))
}

//! The plot that most tables have: one figure, with a line for each row and a point for each method.

use super::{Axis, Estimate, Plot, Results, Series, Style};

/// All columns of `figure`, along `axis`. A logarithmic one has geometric means.
pub(super) fn by_row(results: &Results<'_>, figure: &'static str, title: &str, axis: Axis) -> Plot {
    let table = results.table;
    let columns = Vec::from_iter(table.columns.iter().filter(|column| column.figure == figure));
    let mut series = Vec::new();
    for (place, column) in columns.iter().enumerate() {
        // The methods of a row lie a little apart.
        let offset = 0.7 * ((place as f64 + 0.5) / columns.len() as f64 - 0.5);
        let mut points = Vec::new();
        for (row, trials) in results.by_row().enumerate() {
            let numbers = trials.0.iter().map(|trial| trial.number(column.source, figure));
            let placed =
                |number: f64| if let Axis::Logarithmic(_) = axis { number.log10() } else { number };
            let mean = Estimate::of(numbers.map(placed).filter(|number| number.is_finite()));
            let mean = if column.style == Style::Percent { mean.percent() } else { mean };
            points.extend(
                (!mean.mean.is_nan()).then_some([mean, Estimate::exact(row as f64 + offset)]),
            );
        }
        series.push(Series { name: table.group(column.source).into(), points });
    }
    let rows = results.by_row().map(|trials| trials.0[0].labels[0].clone()).collect();
    Plot {
        name: figure,
        title: title.into(),
        x: axis,
        y: Axis::Rows(rows),
        series,
        is_joined: false,
    }
}

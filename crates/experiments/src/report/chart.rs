//! A bar for each row and method. Its text is the tables' own, and has no markup in it.

use std::fmt::{Error, Write};

use super::grid::{Cell, Grid};
use crate::tables::Style;

/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [&str; 4] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7"];
const LABELS: usize = 270;
const BARS: f64 = 380.0;
const WIDTH: usize = 730;
const LINE: usize = 14;

pub(super) fn bars(grid: &Grid<'_>) -> Result<String, Error> {
    let columns: Vec<_> =
        grid.columns.iter().filter(|it| it.figure == grid.table.charted).collect();
    let cells = grid.rows.iter().flat_map(|row| columns.iter().map(|column| Cell::of(row, column)));
    let is_share = columns.iter().all(|column| column.style == Style::Percent);
    let most = cells.filter_map(|cell| cell.value()).fold(f64::MIN_POSITIVE, f64::max);
    let scale = BARS / if is_share { 1.0 } else { most };

    let heading = columns.first().map_or("", |column| column.heading);
    let mut body = format!("<text x='8' y='18' font-weight='bold'>{heading}</text>\n");
    for (at, (column, colour)) in columns.iter().zip(COLOURS).enumerate() {
        let (x, name) = (LABELS + 115 * at, grid.group(column));
        writeln!(body, "<rect x='{x}' y='9' width='10' height='10' fill='{colour}'/>")?;
        writeln!(body, "<text x='{}' y='18'>{name}</text>", x + 14)?;
    }
    let mut y = 32;
    for row in &grid.rows {
        let mut label = row.row.labels[0].clone();
        if grid.rows.iter().filter(|other| other.row.labels[0] == label).count() > 1 {
            write!(label, ", {} {}", grid.table.labels[1], row.row.labels[1])?;
        }
        let middle = y + LINE * columns.len() / 2 + 3;
        writeln!(body, "<text x='{}' y='{middle}' text-anchor='end'>{label}</text>", LABELS - 8)?;
        for (column, colour) in columns.iter().zip(COLOURS) {
            let cell = Cell::of(row, column);
            let width = scale * cell.value().unwrap_or(0.0);
            let (end, text) = (LABELS as f64 + width + 4.0, cell.marked_text());
            writeln!(
                body,
                "<rect x='{LABELS}' y='{y}' width='{width:.1}' height='12' fill='{colour}'/>"
            )?;
            writeln!(body, "<text x='{end:.1}' y='{}'>{text}</text>", y + 10)?;
            y += LINE;
        }
        y += LINE / 2;
    }
    Ok(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{y}' \
         font-family='sans-serif' font-size='11'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n"
    ))
}

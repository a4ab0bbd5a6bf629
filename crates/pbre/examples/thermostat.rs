//! Makes rules for a controller that can be asked, and applies them to new rows.

use autex_pbre::{Column, Decisions, Error, Options, Table, explain};

/// Heats to 21 degrees while someone is at home, and else to 16.
fn controller(columns: &[Column]) -> Result<Decisions, Error> {
    let rows = columns[0].values().iter().zip(columns[1].values());
    let heater = rows.map(|(&degrees, &people)| {
        let wanted = if people > 0.0 { 21.0 } else { 16.0 };
        if degrees < wanted { "on" } else { "off" }
    });
    Decisions::new(&[Column::text("heater", heater)])
}

fn main() -> Result<(), Error> {
    let degrees = Column::numbers("degrees", (0..200).map(|row| 10.0 + f64::from(row) * 0.08));
    let people = Column::numbers("people", (0..200).map(|row| f64::from(row % 3)));
    let report = explain(vec![degrees, people], &controller, &Options::default())?;
    println!("{report}");

    let evening = Table::parse("degrees,people\n18.5,0\n18.5,2\n")?;
    println!("{:?}", report.rules.apply(&evening)?);
    Ok(())
}

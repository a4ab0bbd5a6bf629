//! From a table's own units to a network's inputs.

use autex_pbre::{Column, Error, Kind};

/// How a network's numeric inputs were scaled: each is `(value - offset) / divisor`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Scaling {
    /// It is an open question, whose usual answer is [`None`](Self::None).
    #[default]
    Unstated,
    /// Not at all.
    None,
    /// To mean 0 and standard deviation 1 over the table's rows.
    Standard,
    /// To the range from 0 to 1 over the table's rows.
    MinMax,
    /// By an offset and a divisor for each numeric column, in order.
    Listed(Vec<(f64, f64)>),
    /// By an offset and a divisor for the columns named. The others are not scaled.
    Named(Vec<(String, (f64, f64))>),
}

/// What becomes of each column.
pub(super) struct Encoding(Vec<Input>);

enum Input {
    Scaled {
        offset: f64,
        divisor: f64,
    },
    /// For each input, the code of its category, if the table has it.
    OneHot(Vec<Option<usize>>),
    /// A timestamp orders the rows, and the network does not read it.
    Skipped,
}

impl Encoding {
    /// Text is one-hot, in the order that `categories` gives or else in alphabetical order.
    pub(super) fn new(
        columns: &[Column],
        scaling: &Scaling,
        categories: &[(String, Vec<String>)],
    ) -> Result<Self, Error> {
        let numeric: Vec<_> = of_kind(columns, Kind::Number).collect();
        let mut scales = scaling.of(&numeric)?.into_iter();
        let text: Vec<_> = of_kind(columns, Kind::Text).collect();
        let mut orders = by_column(&text, categories, "`categories`", "text")?.into_iter();
        let input = |column: &Column| match column.kind() {
            Kind::Number => match scales.next() {
                Some((offset, divisor)) if offset.is_finite() && divisor.is_normal() => {
                    Ok(Input::Scaled { offset, divisor })
                }
                _ => Err(Error::Invalid(format!(
                    "`scale`: {:?} needs a finite offset, and a divisor other than 0",
                    column.name()
                ))),
            },
            Kind::Text => {
                one_hot(column, orders.next().flatten().map_or(column.categories(), Vec::as_slice))
            }
            _ => Ok(Input::Skipped),
        };
        columns.iter().map(input).collect::<Result<_, _>>().map(Self)
    }

    /// How many inputs each column gives.
    pub(super) fn widths(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|input| match input {
            Input::Scaled { .. } => 1,
            Input::OneHot(codes) => codes.len(),
            Input::Skipped => 0,
        })
    }

    /// The inputs of up to `most` rows, end to end. The columns are like those that the encoding was
    /// made for.
    pub(super) fn encode(&self, columns: &[Column], most: usize) -> Result<Vec<f32>, Error> {
        let rows = columns.first().map_or(0, |column| column.values().len().min(most));
        let mut inputs = Vec::with_capacity(rows * self.widths().sum::<usize>());
        for row in 0..rows {
            for (input, column) in self.0.iter().zip(columns) {
                let value = column.values()[row];
                match input {
                    Input::Skipped => {}
                    _ if value.is_nan() => {
                        return Err(Error::Invalid(format!(
                            "the network needs a value for {:?} in every row",
                            column.name()
                        )));
                    }
                    Input::Scaled { offset, divisor } => {
                        inputs.push(((value - offset) / divisor) as f32);
                    }
                    Input::OneHot(codes) => {
                        inputs.extend(codes.iter().map(|&c| f32::from(c == Some(value as usize))));
                    }
                }
            }
        }
        Ok(inputs)
    }
}

impl Scaling {
    /// The offset and the divisor of each of the numeric `columns`.
    fn of(&self, columns: &[&Column]) -> Result<Vec<(f64, f64)>, Error> {
        let fitted = |fit: fn(&[f64]) -> (f64, f64)| {
            let scales = columns.iter().map(|column| fit(column.values()));
            // A constant column is only shifted, as scikit-learn does.
            scales
                .map(|(offset, spread)| (offset, if spread > 0.0 { spread } else { 1.0 }))
                .collect()
        };
        Ok(match self {
            Self::Unstated | Self::None => vec![(0.0, 1.0); columns.len()],
            Self::Standard => fitted(|values| {
                let count = values.len() as f64;
                let mean = values[0] + values.iter().map(|v| v - values[0]).sum::<f64>() / count;
                (mean, (values.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / count).sqrt())
            }),
            Self::MinMax => fitted(|values| {
                let least = values.iter().copied().fold(f64::INFINITY, f64::min);
                (least, values.iter().copied().fold(least, f64::max) - least)
            }),
            Self::Listed(scales) if scales.len() == columns.len() => scales.clone(),
            Self::Listed(scales) => {
                return Err(Error::Invalid(format!(
                    "`scale` has {} values, but {} columns are numbers",
                    scales.len(),
                    columns.len()
                )));
            }
            Self::Named(scales) => {
                let scales = by_column(columns, scales, "`scale`", "numbers")?.into_iter();
                scales.map(|scale| scale.copied().unwrap_or((0.0, 1.0))).collect()
            }
        })
    }
}

fn of_kind(columns: &[Column], kind: Kind) -> impl Iterator<Item = &Column> {
    columns.iter().filter(move |column| *column.kind() == kind)
}

/// For each of `columns`, the entry that names it.
fn by_column<'a, T>(
    columns: &[&Column],
    entries: &'a [(String, T)],
    flag: &str,
    kind: &str,
) -> Result<Vec<Option<&'a T>>, Error> {
    let mut found = vec![None; columns.len()];
    for (name, entry) in entries {
        let place = Column::position(columns.iter().copied(), name).map_err(|error| {
            Error::Invalid(format!("{flag} takes input columns of {kind}, and of those {error}"))
        })?;
        found[place] = Some(entry);
    }
    Ok(found)
}

fn one_hot(column: &Column, order: &[String]) -> Result<Input, Error> {
    if let Some(stray) = column.categories().iter().find(|name| !order.contains(name)) {
        let name = column.name();
        return Err(Error::Invalid(format!("{name:?} has {stray:?}; add it to `categories`")));
    }
    let code = |name| column.categories().iter().position(|known| known == name);
    Ok(Input::OneHot(order.iter().map(code).collect()))
}

//! A plot as SVG.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::grid::rounded;
use crate::tables::{Axis, Estimate, Plot};

/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
];
const FONT: (&str, u32) = ("sans-serif", 15);
/// About how many pixels a character takes.
const CHARACTER: usize = 7;
const WIDTH: u32 = 780;
const LINE: u32 = 20;

pub(super) fn svg(plot: &Plot) -> Result<String> {
    let [x, y] = [0, 1].map(|along| {
        let points = plot.series.iter().flat_map(|series| &series.points);
        Scale::new([&plot.x, &plot.y][along], points.map(|point| point[along]))
    });
    let legend = legend(plot);
    let top = LINE * (2 + legend.last().map_or(0, |&(_, line)| line));
    let height = match &plot.y {
        Axis::Rows(rows) => 70 + rows.len() as u32 * (14 + 6 * plot.series.len() as u32),
        _ => 380,
    };
    let longest_label = y.ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0);

    let mut text = String::new();
    {
        let page = SVGBackend::with_string(&mut text, (WIDTH, top + height)).into_drawing_area();
        page.fill(&WHITE)?;
        page.draw(&Text::new(
            plot.title.as_str(),
            (10, 8),
            FONT.into_font().style(FontStyle::Bold),
        ))?;
        for ((series, colour), &(left, line)) in plot.series.iter().zip(COLOURS).zip(&legend) {
            let height = (LINE * (line + 1)) as i32 + 10;
            page.draw(&Circle::new((left + 4, height + 5), 4, colour.filled()))?;
            page.draw(&Text::new(series.name.as_str(), (left + 14, height), FONT))?;
        }

        let mut chart = ChartBuilder::on(&page)
            .margin_top(top + 14)
            .margin_right(24)
            .margin_left(6)
            .margin_bottom(6)
            .x_label_area_size(46)
            .y_label_area_size((40 + CHARACTER * longest_label) as u32)
            .build_cartesian_2d(x.clone(), y.clone())?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(FONT)
            .x_desc(x.name())
            .y_desc(y.name())
            .x_label_formatter(&|&place| x.label(place))
            .y_label_formatter(&|&place| y.label(place))
            .draw()?;
        for (series, colour) in plot.series.iter().zip(COLOURS) {
            let centre = |[across, up]: &[Estimate; 2]| (x.place(across.mean), y.place(up.mean));
            if plot.is_joined {
                chart.draw_series([PathElement::new(
                    Vec::from_iter(series.points.iter().map(centre)),
                    colour,
                )])?;
            }
            for point in &series.points {
                let (across, up) = centre(point);
                let sideways = x.whisker(point[0]).map(|ends| ends.map(|end| (end, up)));
                let upright = y.whisker(point[1]).map(|ends| ends.map(|end| (across, end)));
                let whiskers = sideways.into_iter().chain(upright);
                chart.draw_series(
                    whiskers.map(|ends| PathElement::new(ends, colour.stroke_width(2))),
                )?;
                chart.draw_series([Circle::new((across, up), 3, colour.mix(0.85).filled())])?;
            }
        }
        page.present()?;
    }
    Ok(text)
}

/// The left edge and the line of each series' name.
fn legend(plot: &Plot) -> Vec<(i32, u32)> {
    let mut places = Vec::new();
    let mut left = 10;
    let mut line = 0;
    for series in &plot.series {
        let width = 34 + (CHARACTER * series.name.chars().count()) as i32;
        if left + width > WIDTH as i32 {
            left = 10;
            line += 1;
        }
        places.push((left, line));
        left += width;
    }
    places
}

/// An axis with its extent and its marks.
#[derive(Clone)]
struct Scale<'p> {
    axis: &'p Axis,
    extent: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl<'p> Scale<'p> {
    /// One that shows all `figures`, with their intervals.
    fn new(axis: &'p Axis, figures: impl Iterator<Item = Estimate>) -> Self {
        let mut scale = Self { axis, extent: 0.0..0.0, ticks: Vec::new() };
        if let Axis::Rows(names) = axis {
            scale.extent = 0.5 - names.len() as f64..0.5;
            scale.ticks = (0..).map(|row| -f64::from(row)).zip(names.iter().cloned()).collect();
            return scale;
        }
        let ends = |figure: Estimate| {
            let radius = if figure.radius.is_finite() { figure.radius } else { 0.0 };
            [figure.mean - radius, figure.mean + radius].map(|end| scale.place(end))
        };
        let places = Vec::from_iter(figures.flat_map(ends).filter(|place| place.is_finite()));
        let least = places.iter().copied().reduce(f64::min).unwrap_or(0.0);
        let most = places.iter().copied().reduce(f64::max).unwrap_or(1.0);
        let margin = if most > least { 0.04 * (most - least) } else { 0.5 };
        scale.extent = least - margin..most + margin;

        let marks = if let Axis::Logarithmic(_) = axis {
            let steps: &[f64] = match most - least {
                3.0.. => &[1.0],
                1.0.. => &[1.0, 2.0, 5.0],
                _ => &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
            };
            let decades = least.floor() as i32..=most.ceil() as i32;
            decades
                .flat_map(|decade| steps.iter().map(move |step| step * 10_f64.powi(decade)))
                .collect()
        } else {
            RangedCoordf64::from(scale.extent.clone()).key_points(9)
        };
        let is_possible =
            |mark: &f64| !matches!(axis, Axis::Percent(_)) || (-1e-9..=100.0 + 1e-9).contains(mark);
        // Multiples of a tenth are a little off in binary.
        let label = |mark: f64| {
            if mark.abs() < 1e3 {
                ((mark * 1e6).round() / 1e6 + 0.0).to_string()
            } else {
                rounded(mark.round())
            }
        };
        let ticks = marks.into_iter().filter(is_possible).map(|mark| {
            (if let Axis::Logarithmic(_) = axis { mark.log10() } else { mark }, label(mark))
        });
        scale.ticks = ticks.filter(|(place, _)| scale.extent.contains(place)).collect();
        scale
    }

    fn name(&self) -> &'p str {
        match self.axis {
            Axis::Linear(name) | Axis::Logarithmic(name) | Axis::Percent(name) => name,
            Axis::Rows(_) => "",
        }
    }

    fn place(&self, value: f64) -> f64 {
        match self.axis {
            Axis::Linear(_) | Axis::Logarithmic(_) => value,
            Axis::Percent(_) => value.clamp(0.0, 100.0),
            Axis::Rows(_) => -value,
        }
    }

    /// The ends of a figure's interval.
    fn whisker(&self, figure: Estimate) -> Option<[f64; 2]> {
        let end = |value| self.place(value);
        (figure.radius > 0.0 && figure.radius.is_finite()).then(|| figure.interval().map(end))
    }

    fn label(&self, place: f64) -> String {
        self.ticks
            .iter()
            .find(|tick| tick.0 == place)
            .map(|tick| tick.1.clone())
            .unwrap_or_default()
    }
}

impl Ranged for Scale<'_> {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|&(place, _)| place).collect()
    }

    fn range(&self) -> Range<f64> {
        self.extent.clone()
    }
}

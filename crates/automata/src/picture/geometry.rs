//! Points, and the curves of arrows.

use std::fmt::{self, Display};
use std::ops::{Add, Mul, Sub};

const HEAD_LENGTH: f64 = 8.0;
const HEAD_HALF_WIDTH: f64 = 3.4;
/// How far a loop rises above its state.
pub(super) const LOOP_HEIGHT: f64 = 24.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
}

impl Point {
    pub(super) fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub(super) fn length(self) -> f64 {
        self.x.hypot(self.y)
    }

    pub(super) fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub(super) fn unit(self) -> Self {
        self * self.length().max(f64::EPSILON).recip()
    }

    /// The vector a quarter turn anticlockwise on the screen.
    pub(super) fn left(self) -> Self {
        Self::new(self.y, -self.x)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.1},{:.1}", self.x, self.y)
    }
}

/// A chain of cubic Bézier curves, and a head.
pub(super) struct Arrow {
    /// The start, and then two controls and an end for each curve.
    points: Vec<Point>,
    tip: Point,
}

impl Arrow {
    pub(super) fn straight(start: Point, tip: Point) -> Self {
        let end = tip + (start - tip).unit() * HEAD_LENGTH;
        Self { points: vec![start, start, end, end], tip }
    }

    /// From one circle of `radius` to another, smoothly through `bends`.
    pub(super) fn through(from: Point, bends: &[Point], to: Point, radius: f64) -> Self {
        let leaving = (*bends.first().unwrap_or(&to) - from).unit();
        let arriving = (to - *bends.last().unwrap_or(&from)).unit();
        let tip = to - arriving * radius;
        let knots = [&[from + leaving * radius], bends, &[tip - arriving * HEAD_LENGTH]].concat();
        let direction = |at: usize| match at {
            0 => leaving,
            _ if at + 1 == knots.len() => arriving,
            _ => tangent(knots[at] - knots[at - 1], knots[at + 1] - knots[at]),
        };
        let mut points = vec![knots[0]];
        for (at, pair) in knots.windows(2).enumerate() {
            // A control reaches a third of the way, as measured along its own direction.
            let chord = pair[1] - pair[0];
            let reach = |way: Point| way * (chord.dot(way).abs() / 3.0);
            points.extend([
                pair[0] + reach(direction(at)),
                pair[1] - reach(direction(at + 1)),
                pair[1],
            ]);
        }
        Self { points, tip }
    }

    /// From one circle to another in one arc, which bows to its left.
    pub(super) fn arc(from: Point, to: Point, radius: f64) -> Self {
        let chord = to - from;
        let apex = from + chord * 0.5 + chord.unit().left() * (2.0 * chord.length().sqrt());
        let (start, arriving) = (from + (apex - from).unit() * radius, (to - apex).unit());
        let tip = to - arriving * radius;
        let end = tip - arriving * HEAD_LENGTH;
        let control = |end: Point| end + (apex - end) * (2.0 / 3.0);
        Self { points: vec![start, control(start), control(end), end], tip }
    }

    /// From the top of a circle back to it.
    pub(super) fn looping(centre: Point, radius: f64) -> Self {
        let on_circle = |x: f64| centre + Point::new(x, -(radius * radius - x * x).sqrt());
        let (start, tip) = (on_circle(-8.0), on_circle(8.0));
        let control = |x| centre + Point::new(x, -radius - 1.3 * LOOP_HEIGHT);
        let end = tip + (control(19.0) - tip).unit() * HEAD_LENGTH;
        Self { points: vec![start, control(-22.0), control(19.0), end], tip }
    }

    /// The point of the first curve that is about `distance` along it, and not past its middle.
    pub(super) fn near_start(&self, distance: f64) -> Point {
        let t = (distance / (self.points[3] - self.points[0]).length()).min(0.5);
        let s = 1.0 - t;
        let weights = [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t];
        self.points.iter().zip(weights).fold(Point::default(), |sum, (&p, weight)| sum + p * weight)
    }

    /// The points whose hull holds the arrow.
    pub(super) fn hull(&self) -> &[Point] {
        &self.points
    }

    /// The shaft, as SVG path data.
    pub(super) fn shaft(&self) -> String {
        let curves: Vec<String> = self.points[1..].iter().map(Point::to_string).collect();
        format!("M{}C{}", self.points[0], curves.join(" "))
    }

    /// The head, as the points of an SVG polygon.
    pub(super) fn head(&self) -> String {
        let base = self.points[self.points.len() - 1];
        let side = (self.tip - base).unit().left() * HEAD_HALF_WIDTH;
        format!("{} {} {}", self.tip, base + side, base - side)
    }
}

/// The direction at a bend. Its slope is the harmonic mean of those around it, and flat at a peak,
/// so that a curve never swings past its bends into a neighbour.
fn tangent(before: Point, after: Point) -> Point {
    let flat = Point::new(after.x.signum(), 0.0);
    if before.y * after.y <= 0.0 {
        return flat;
    }
    let slope = 2.0 / (before.x / before.y + after.x / after.y);
    (Point::new(1.0, slope) * flat.x).unit()
}

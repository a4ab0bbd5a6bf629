//! A diagram as SVG. The report's script finds panels, states and edges by their `data-` attributes.

use super::STYLE;
use super::diagram::{Diagram, Node, Panel};
use super::geometry::{Arrow, Point};
use super::labels::{self, LINE_HEIGHT};
use super::layout::{ENTRY_LENGTH, Layout, MOST_BENDS};

const MARGIN: f64 = 16.0;
const TITLE_HEIGHT: f64 = 24.0;
/// Panels stand side by side until a row is this wide.
const ROW_WIDTH: f64 = 900.0;
const CLASS_COLOURS: &[&str] = &[
    "#4c8dff", "#ff9f43", "#2ec27e", "#f0609e", "#9d7bff", "#e5c100", "#22c3d6", "#ef5350",
    "#8bc34a", "#a1887f",
];

/// Markup, and the size of the box from the origin that holds it.
pub(super) struct Drawing {
    title: String,
    markup: String,
    pub(super) size: Point,
    pub(super) is_crowded: bool,
}

impl Drawing {
    pub(super) fn of(diagram: &Diagram) -> Self {
        let (mut markup, mut size, mut is_crowded) = (String::new(), Point::default(), false);
        let (mut corner, mut bends_left) = (Point::new(MARGIN, MARGIN), MOST_BENDS);
        for (index, panel) in diagram.panels.iter().enumerate() {
            let layout = Layout::of(panel, &mut bends_left);
            let (body, extent) = framed(panel, &layout);
            if corner.x > MARGIN && corner.x + extent.x > ROW_WIDTH.max(size.x) {
                corner = Point::new(MARGIN, size.y);
            }
            is_crowded |= layout.is_crowded;
            let class = if layout.is_crowded { "panel crowded" } else { "panel" };
            markup += &format!(
                "<g class=\"{class}\" data-panel=\"{index}\" transform=\"translate({corner})\">\n\
                 {body}</g>\n"
            );
            corner.x += extent.x + MARGIN;
            size = Point::new(size.x.max(corner.x), size.y.max(corner.y + extent.y + MARGIN));
        }
        for (row, line) in (1..).zip(diagram.listing.lines()) {
            let y = MARGIN + f64::from(row) * LINE_HEIGHT;
            let text = escaped(&labels::visible(line));
            markup += &format!(
                "<text x=\"{MARGIN}\" y=\"{y}\" xml:space=\"preserve\" \
                 style=\"text-anchor:start\">{text}</text>\n"
            );
            size = Point::new(size.x.max(labels::width(line) + 2.0 * MARGIN), y + MARGIN);
        }
        Self { title: diagram.title.clone(), markup, size, is_crowded }
    }

    /// A whole file, with its own style and background, and `notes` at its foot.
    pub(super) fn standalone(mut self, notes: &[String]) -> String {
        /// The width of a note's small type against that of a label.
        const NOTE_SCALE: f64 = 0.8;
        for note in notes {
            let (y, text) = (self.size.y, escaped(note));
            self.markup +=
                &format!("<text class=\"note\" x=\"{MARGIN}\" y=\"{y:.0}\">{text}</text>\n");
            let right = NOTE_SCALE * labels::width(note) + 2.0 * MARGIN;
            self.size = Point::new(self.size.x.max(right), y + LINE_HEIGHT);
        }
        let paper = "<rect class=\"paper\" width=\"100%\" height=\"100%\" rx=\"8\"/>";
        self.markup = format!("<style>\n{STYLE}</style>\n{paper}\n{}", self.markup);
        self.element()
    }

    /// The `svg` element alone, for a page that has the style.
    pub(super) fn element(&self) -> String {
        let (width, height, title) = (self.size.x.ceil(), self.size.y.ceil(), escaped(&self.title));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"autex\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"0 0 {width} {height}\" role=\"img\" \
             aria-label=\"{title}\">\n{}</svg>\n",
            self.markup
        )
    }
}

/// A panel moved to the origin, in a frame if it has a title, and its size.
fn framed(panel: &Panel, layout: &Layout) -> (String, Point) {
    let mut canvas = Canvas::new();
    for (edge, (arrow, label)) in panel.edges.iter().zip(&layout.routes) {
        let [from, to] = [edge.from, edge.to].map(|node| panel.nodes[node].state);
        canvas.markup += &format!("<g class=\"edge\" data-from=\"{from}\" data-to=\"{to}\">");
        canvas.arrow(arrow);
        canvas.label(&edge.lines, *label);
        canvas.markup += "</g>\n";
    }
    for (node, &centre) in panel.nodes.iter().zip(&layout.centres) {
        canvas.entry(node, centre - Point::new(layout.radius, 0.0));
        canvas.state(node, centre, layout.radius);
    }
    let Canvas { markup, least, most } = canvas;
    let (mut frame, mut shift, mut size) = (String::new(), least * -1.0, most - least);
    if let Some(title) = &panel.title {
        let width = size.x.max(labels::width(title)) + 2.0 * MARGIN;
        shift = shift + Point::new((width - size.x) / 2.0, MARGIN + TITLE_HEIGHT);
        size = Point::new(width, size.y + 2.0 * MARGIN + TITLE_HEIGHT);
        frame = format!(
            "<rect class=\"frame\" width=\"{width:.0}\" height=\"{:.0}\" rx=\"10\"/>\
             <text class=\"title\" x=\"{MARGIN}\" y=\"{TITLE_HEIGHT}\">{}</text>\n",
            size.y,
            escaped(title)
        );
    }
    (format!("{frame}<g transform=\"translate({shift})\">\n{markup}</g>\n"), size)
}

/// Markup, and the corners of the box that it covers.
struct Canvas {
    markup: String,
    least: Point,
    most: Point,
}

impl Canvas {
    fn new() -> Self {
        let far = Point::new(f64::INFINITY, f64::INFINITY);
        Self { markup: String::new(), least: far, most: far * -1.0 }
    }

    fn cover(&mut self, centre: Point, reach: Point) {
        let (low, high) = (centre - reach, centre + reach);
        self.least = Point::new(self.least.x.min(low.x), self.least.y.min(low.y));
        self.most = Point::new(self.most.x.max(high.x), self.most.y.max(high.y));
    }

    fn arrow(&mut self, arrow: &Arrow) {
        arrow.hull().iter().for_each(|&point| self.cover(point, Point::default()));
        self.markup +=
            &format!("<path d=\"{}\"/><polygon points=\"{}\"/>", arrow.shaft(), arrow.head());
    }

    fn label(&mut self, lines: &[String], centre: Point) {
        let (width, height) = labels::size(lines);
        let reach = Point::new(width / 2.0 + 3.0, height / 2.0);
        self.cover(centre, reach);
        let (Point { x, y }, width) = (centre - reach, 2.0 * reach.x);
        self.markup += &format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height}\" rx=\"5\"/>"
        );
        for (row, line) in lines.iter().enumerate() {
            self.text(line, Point::new(centre.x, y + (row as f64 + 0.5) * LINE_HEIGHT), "");
        }
    }

    fn text(&mut self, text: &str, centre: Point, attributes: &str) {
        /// From the middle of a line down to its baseline.
        const DROP: f64 = 4.0;
        let (x, y, text) = (centre.x, centre.y + DROP, escaped(text));
        self.markup += &format!("<text{attributes} x=\"{x:.1}\" y=\"{y:.1}\">{text}</text>");
    }

    fn entry(&mut self, node: &Node, tip: Point) {
        let Some(label) = &node.entry else { return };
        let start = tip - Point::new(ENTRY_LENGTH, 0.0);
        self.markup += "<g class=\"edge entry\">";
        self.arrow(&Arrow::straight(start, tip));
        if !label.is_empty() {
            let centre = start - Point::new(labels::width(label) / 2.0, 0.0);
            self.label(std::slice::from_ref(label), centre);
        }
        self.markup += "</g>\n";
    }

    fn state(&mut self, node: &Node, centre: Point, radius: f64) {
        self.cover(centre, Point::new(radius, radius));
        let circle = |class: &str, radius: f64, style: &str| {
            let Point { x, y } = centre;
            format!(
                "<circle class=\"{class}\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\"{style}/>"
            )
        };
        let colour = node.class.map(|class| CLASS_COLOURS[class as usize % CLASS_COLOURS.len()]);
        let tint = colour.map_or_else(String::new, |colour| format!(" style=\"fill:{colour}\""));
        let class = if node.is_accepting { "state accepting" } else { "state" };
        self.markup += &format!("<g class=\"{class}\" data-state=\"{}\">", node.state);
        self.markup += &circle("disc", radius, "");
        self.markup += &circle("tint", radius - 0.7, &tint);
        if node.is_accepting {
            self.markup += &circle("ring", radius - 3.5, "");
        }
        let name = format!("s{}", node.state);
        match &node.caption {
            Some(caption) => {
                self.text(&name, centre - Point::new(0.0, 9.0), " class=\"name\"");
                self.text(caption, centre + Point::new(0.0, 5.0), "");
            }
            None if name.len() > 3 => self.text(&name, centre, " class=\"name\""),
            None => self.text(&name, centre, ""),
        }
        self.markup += "</g>\n";
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

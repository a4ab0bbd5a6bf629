//! Where the nodes and edges of a panel go.
//!
//! Sugiyama's layered method, from the crate `dugong`, reads best. Its time grows quickly with the
//! number of bends and it cannot be stopped, so that number is estimated first. A panel with too
//! many goes on a ring or a grid, in linear time.

use std::f64::consts::TAU;

use dugong::graphlib::{Graph, GraphOptions};
use dugong::{EdgeLabel, GraphLabel, NodeLabel, RankDir};

use super::diagram::{Edge, Node, Panel};
use super::geometry::{Arrow, LOOP_HEIGHT, Point};
use super::labels;

/// The bends that all layered panels of a picture may have together.
pub(super) const MOST_BENDS: usize = 1000;
/// The length of an arrow from nowhere.
pub(super) const ENTRY_LENGTH: f64 = 26.0;
const SMALLEST_RADIUS: f64 = 19.0;
/// A larger ring cannot be read in a window, as most of it is empty.
const MOST_ON_A_RING: usize = 24;

pub(super) struct Layout {
    pub(super) radius: f64,
    pub(super) centres: Vec<Point>,
    /// Each edge's arrow, and the centre of its label.
    pub(super) routes: Vec<(Arrow, Point)>,
    /// Whether nothing keeps arrows and labels apart.
    pub(super) is_crowded: bool,
}

impl Layout {
    /// Lays out `panel`, in layers if `bends_left` can pay for that.
    pub(super) fn of(panel: &Panel, bends_left: &mut usize) -> Self {
        let captions = panel.nodes.iter().filter_map(|node| node.caption.as_deref());
        let fitting = |caption| (labels::width(caption) / 2.0 + 9.0).max(SMALLEST_RADIUS + 5.0);
        let radius = captions.map(fitting).fold(SMALLEST_RADIUS, f64::max);
        let layered = bends_left.checked_sub(estimated_bends(panel)).and_then(|left| {
            *bends_left = left;
            Self::layered(panel, radius)
        });
        layered.unwrap_or_else(|| Self::crowded(panel, radius))
    }

    fn layered(panel: &Panel, radius: f64) -> Option<Self> {
        let options = GraphOptions { directed: true, multigraph: true, compound: true };
        let mut graph: Graph<NodeLabel, EdgeLabel, GraphLabel> = Graph::new(options);
        // Many arrows make a picture tall, and wider gaps keep them from standing on end.
        let ranksep =
            (28.0 * panel.edges.len() as f64 / panel.nodes.len() as f64).clamp(50.0, 180.0);
        let (rankdir, nodesep, edgesep) = (RankDir::LR, 22.0, 12.0);
        graph.set_graph(GraphLabel { rankdir, nodesep, ranksep, edgesep, ..GraphLabel::default() });
        for (index, node) in panel.nodes.iter().enumerate() {
            let own_loop = panel.edges.iter().find(|edge| (edge.from, edge.to) == (index, index));
            let (width, height) = room(node, own_loop, radius);
            graph.set_node(index.to_string(), NodeLabel { width, height, ..NodeLabel::default() });
        }
        // Every edge is handed over pointing away from the start, which keeps the layers few.
        let key = |edge: &Edge| {
            let (near, far) = ends(edge);
            [near, far, edge.from].map(|node| node.to_string())
        };
        for edge in panel.edges.iter().filter(|edge| edge.from != edge.to) {
            let ([near, far, name], (width, height)) = (key(edge), labels::size(&edge.lines));
            let label = EdgeLabel { width, height, weight: 1.0, ..EdgeLabel::default() };
            graph.set_edge_named(near, far, Some(name), Some(label));
        }
        dugong::layout_dagreish(&mut graph);

        let centre = |index: usize| {
            let node = graph.node(&index.to_string())?;
            Some(Point::new(node.x?, node.y?))
        };
        let centres: Vec<Point> = (0..panel.nodes.len()).map(centre).collect::<Option<_>>()?;
        let route = |edge: &Edge| {
            let (from, to) = (centres[edge.from], centres[edge.to]);
            if edge.from == edge.to {
                return Some(looping(edge, from, radius));
            }
            let [near, far, name] = key(edge);
            let laid = graph.edge(&near, &far, Some(&name))?;
            // The first and last points lie on the nodes' boxes, not on their circles.
            let bends = laid.points.get(1..laid.points.len().checked_sub(1)?)?;
            let mut bends: Vec<Point> = bends.iter().map(|at| Point::new(at.x, at.y)).collect();
            if edge.from > edge.to {
                bends.reverse();
            }
            let detour = |end: Point, bend: Option<&Point>| detour(end, *bend?, &centres, radius);
            let (leaving, arriving) = (detour(from, bends.first()), detour(to, bends.last()));
            let bends: Vec<Point> = leaving.into_iter().chain(bends).chain(arriving).collect();
            Some((Arrow::through(from, &bends, to, radius), Point::new(laid.x?, laid.y?)))
        };
        let routes = panel.edges.iter().map(route).collect::<Option<_>>()?;
        Some(Self { radius, centres, routes, is_crowded: false })
    }

    fn crowded(panel: &Panel, radius: f64) -> Self {
        let (count, pitch) = (panel.nodes.len(), 2.0 * radius + 52.0);
        let on_ring = |index: usize| {
            let (sine, cosine) = (TAU * index as f64 / count as f64).sin_cos();
            Point::new(-cosine, -sine) * (pitch * (count as f64 / TAU + 1.0))
        };
        // Rows run to and fro, so that a chain of states stays a chain.
        let columns = (2 * count).isqrt();
        let on_grid = |index: usize| {
            let (row, step) = (index / columns, index % columns);
            let column = if row % 2 == 0 { step } else { columns - 1 - step };
            Point::new(column as f64, row as f64) * pitch
        };
        let place = |index| if count <= MOST_ON_A_RING { on_ring(index) } else { on_grid(index) };
        let centres: Vec<Point> = (0..count).map(place).collect();
        let route = |edge: &Edge| {
            if edge.from == edge.to {
                return looping(edge, centres[edge.from], radius);
            }
            let arrow = Arrow::arc(centres[edge.from], centres[edge.to], radius);
            let label = arrow.near_start(pitch);
            (arrow, label)
        };
        let routes = panel.edges.iter().map(route).collect();
        Self { radius, centres, routes, is_crowded: true }
    }
}

/// A further bend that takes a steep arrow out of its state's layer, if it would cross a state there.
fn detour(end: Point, bend: Point, centres: &[Point], radius: f64) -> Option<Point> {
    let (way, clearance) = (bend - end, radius + 8.0);
    let is_crossed = |&centre: &Point| {
        let (offset, along) = (centre - end, way.unit());
        (1.0..way.length()).contains(&offset.dot(along))
            && offset.dot(along.left()).abs() < clearance
    };
    let aside = Point::new(clearance.copysign(way.x), (way.y / 4.0).clamp(-clearance, clearance));
    (way.x.abs() > clearance && centres.iter().any(is_crossed)).then_some(end + aside)
}

fn ends(edge: &Edge) -> (usize, usize) {
    (edge.from.min(edge.to), edge.from.max(edge.to))
}

/// An edge bends twice for each layer that it spans. This puts each node in its earliest layer.
fn estimated_bends(panel: &Panel) -> usize {
    let mut spans: Vec<_> =
        panel.edges.iter().map(ends).filter(|(near, far)| near != far).collect();
    spans.sort_unstable();
    let mut layers = vec![0_usize; panel.nodes.len()];
    for &(near, far) in &spans {
        layers[far] = layers[far].max(layers[near] + 1);
    }
    let bends = spans.iter().map(|&(near, far)| 2 * (layers[far] - layers[near]) - 1);
    panel.nodes.len() + bends.sum::<usize>()
}

/// The box of a node with its loop and its entry. It is symmetric, so that circles line up.
fn room(node: &Node, own_loop: Option<&Edge>, radius: f64) -> (f64, f64) {
    let (loop_width, loop_height) = own_loop.map_or((0.0, 0.0), |edge| {
        let (width, height) = labels::size(&edge.lines);
        (width, height + LOOP_HEIGHT)
    });
    let weight = node.entry.as_deref().filter(|label| !label.is_empty());
    let entry = weight.map_or(0.0, |label| ENTRY_LENGTH + labels::width(label));
    (loop_width.max(2.0 * (radius + entry)), 2.0 * (radius + loop_height))
}

fn looping(edge: &Edge, centre: Point, radius: f64) -> (Arrow, Point) {
    let rise = radius + LOOP_HEIGHT + labels::size(&edge.lines).1 / 2.0 + 2.0;
    (Arrow::looping(centre, radius), centre - Point::new(0.0, rise))
}

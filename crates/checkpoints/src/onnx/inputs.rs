//! How a word, or a row of numbers, becomes a graph's inputs.

use std::ops::Range;

use super::array::Kind;
use super::proto::{self, Axis, Node, Port};
use super::{Graph, flow};
use crate::discovery::{Input, mentions};
use crate::tensor::Element;
use crate::{Conventions, LoadError};

/// What the axes of the word's input mean. Any that is not named here is the batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Layout {
    time: Option<usize>,
    /// The length of the last axis, where a position is a vector and not a symbol's number.
    features: Option<usize>,
}

impl Layout {
    /// Each that `port` allows, the likeliest first.
    fn all(port: &Port, output: &Port, input: Input) -> Vec<Self> {
        let axes = port.axes();
        let features = axes.last().and_then(Axis::fixed);
        let by_time = |count: usize, features| {
            let mut times: Vec<_> = (0..count).rev().collect();
            times.sort_by_key(|&time| unlikeness_to_time(&axes[time], output));
            times.into_iter().map(move |time| Self { time: Some(time), features })
        };
        let mut layouts = Vec::new();
        if input == Input::Symbols && axes.len() <= 2 {
            layouts.extend(by_time(axes.len(), None));
        }
        let may_be_vectors = input != Input::Symbols || axes.len() == 3 || !port.is_integer();
        if features.is_some() && axes.len() <= 3 && may_be_vectors {
            layouts.extend(by_time(axes.len() - 1, features));
            layouts.extend((input == Input::Rows).then_some(Self { time: None, features }));
        }
        layouts
    }
}

fn unlikeness_to_time(axis: &Axis, output: &Port) -> impl Ord {
    let is_kept = output.axes().iter().any(|kept| !kept.name.is_empty() && kept.name == axis.name);
    let is_time = mentions(&axis.name, &["seq", "len", "time", "step"]);
    (axis.fixed() == Some(1), mentions(&axis.name, &["batch"]), !is_time, is_kept)
}

/// One way to feed a graph. One input takes the word, and the others are filled to suit it.
#[derive(Clone)]
pub(super) struct Inputs {
    /// The axis of the word's input along which its symbols lie.
    pub(super) time: Option<usize>,
    /// How many numbers a position has, unless it is a symbol's number.
    pub(super) features: Option<usize>,
    /// The only length of word that the graph says it reads.
    pub(super) fixed_length: Option<usize>,
    /// The only number of words that it reads at a time.
    pub(super) fixed_batch: Option<usize>,
    /// Whether the graph's name for the axis of time says that it is the batch.
    pub(super) is_misnamed: bool,
    pub(super) word: Feed,
    pub(super) others: Vec<(Feed, Fill)>,
}

impl Inputs {
    /// Each way to feed the inputs that `output` depends on, the likeliest first.
    pub(super) fn all(
        graph: &Graph,
        (scores, output): (&str, &Port),
        input: Input,
        conventions: &mut Conventions,
    ) -> Result<Vec<Self>, LoadError> {
        let (_, needed) = flow::needed(&graph.proto, scores);
        let ports = graph.proto.inputs.iter().filter(|port| needed.contains(port.name.as_str()));
        let mut ports: Vec<_> = ports.map(|port| (port, Role::of(port, graph))).collect();
        if let Some((port, _)) = ports.iter().find(|(port, _)| port.element().is_none()) {
            return Err(LoadError::Unsupported(format!(
                "the graph's input {:?} is no tensor of numbers that autex can fill; export it \
                 with integers or floats",
                port.name
            )));
        }

        let likeliest = ports.iter().map(|&(_, role)| role).min();
        let words = ports.iter().enumerate().filter(|(_, (_, role))| Some(*role) == likeliest);
        let words: Vec<_> = words.map(|(at, (port, _))| (&port.name, at)).collect();
        if words.is_empty() {
            return Err(LoadError::Unsupported("the graph's output depends on no input".into()));
        }
        let (word, _) = ports.remove(conventions.choose("word-input", &words)?);

        let layouts = Layout::all(word, output, input);
        let Some(&usual) = layouts.first() else { return Ok(Vec::new()) };
        let mut others = Vec::new();
        for (port, role) in ports {
            let has_positions = time_axis(port, role, word, usual).is_some();
            others.push((port, role, Fill::ask(port, role, has_positions, conventions)?));
        }
        layouts.into_iter().map(|layout| Self::new(word, &others, layout)).collect()
    }

    fn new(word: &Port, others: &[(&Port, Role, Fill)], layout: Layout) -> Result<Self, LoadError> {
        let Layout { time, features } = layout;
        let last = word.axes().len() - 1;
        let batch = (0..=last).find(|&at| Some(at) != time && (at < last || features.is_none()));
        let mut fixed_batch = batch.map_or(Some(1), |at| word.axes()[at].fixed());

        let mut feeds = Vec::new();
        for &(port, role, fill) in others {
            let own_time = time_axis(port, role, word, layout);
            let mut rest = (0..port.axes().len()).filter(|&at| Some(at) != own_time);
            let mut open = rest.clone().filter(|&at| port.axes()[at].fixed().is_none());
            // Zeros and ones are the same for each word, so their batch matters only if it is open.
            let own_batch = match (open.next(), fill) {
                (None, Fill::Zeros | Fill::Ones) => None,
                (open, _) => open.or(rest.next()),
            };
            if open.next().is_some() && layout.time.is_some() && port.axes().len() > 2 {
                return Err(LoadError::Unsupported(format!(
                    "the graph's input {:?} has open axes besides the batch and the word's \
                     length; export it without that input",
                    port.name
                )));
            }
            fixed_batch = fixed_batch.or(own_batch.and_then(|at| port.axes()[at].fixed()));
            feeds.push((Feed::new(port, own_time, own_batch), fill));
        }
        let time_axis = time.map(|at| &word.axes()[at]);
        Ok(Self {
            time,
            features,
            fixed_length: time_axis.map_or(Some(1), Axis::fixed),
            fixed_batch,
            is_misnamed: time_axis.is_some_and(|axis| mentions(&axis.name, &["batch"])),
            word: Feed::new(word, time, batch),
            others: feeds,
        })
    }

    /// Each input, with its fill unless it takes the word.
    pub(super) fn feeds(&self) -> impl Iterator<Item = (&Feed, Option<Fill>)> {
        let others = self.others.iter().map(|(feed, fill)| (feed, Some(*fill)));
        std::iter::once((&self.word, None)).chain(others)
    }

    /// Whether an input tells the graph which positions are padding.
    pub(super) fn takes_mask(&self) -> bool {
        self.others
            .iter()
            .any(|(_, fill)| matches!(fill, Fill::Length | Fill::Mask | Fill::Padding))
    }
}

/// What the graph does with an input. The likelier it is to be the word, the earlier it stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    LookedUp,
    Unknown,
    /// A recurrent node takes it as its `sequence_lens`.
    Length,
    /// A recurrent node starts from it.
    State,
}

impl Role {
    fn of(port: &Port, graph: &Graph) -> Self {
        // PyTorch sorts the lengths of packed words.
        let passes = |node: &Node| flow::moves(node) || node.operator == "TopK";
        let copies = flow::copies(&graph.proto, &port.name, passes);
        let role = |node: &Node| {
            let takes = |at| node.input(at).is_some_and(|name| copies.contains(name));
            let table = node.input(0).and_then(|name| graph.constants.get(name));
            let has_table = table.is_some_and(|table| table.kind == Kind::Real);
            match node.operator.as_str() {
                "Gather" if has_table && takes(1) => Some(Self::LookedUp),
                "OneHot" if takes(0) => Some(Self::LookedUp),
                _ if !node.is(&proto::RECURRENT) => None,
                _ if takes(proto::SEQUENCE_LENS) => Some(Self::Length),
                _ => (takes(proto::INITIAL_H) || takes(proto::INITIAL_C)).then_some(Self::State),
            }
        };
        graph.proto.nodes.iter().filter_map(role).max().unwrap_or(Self::Unknown)
    }
}

/// The axis of a further input that is declared as the axis of time of the `word` is.
fn time_axis(port: &Port, role: Role, word: &Port, layout: Layout) -> Option<usize> {
    let time = layout.time.filter(|_| role <= Role::Unknown)?;
    let own = port.axes();
    if own.len() < word.axes().len() - usize::from(layout.features.is_some()) {
        return None;
    }
    let of_word = &word.axes()[time];
    // The same place is tried first. A transformer's mask may lie the other way round.
    let places = || std::iter::once(time).chain(0..own.len()).filter(|&at| at < own.len());
    let alike = || places().filter(|&at| own[at].fixed() == of_word.fixed());
    alike().find(|&at| own[at].name == of_word.name).or_else(|| alike().next())
}

#[derive(Clone)]
pub(super) struct Feed {
    pub(super) name: String,
    pub(super) data_type: i32,
    /// The declared lengths, with 1 for an open one.
    axes: Vec<usize>,
    time: Option<usize>,
    batch: Option<usize>,
}

/// Where a value of an input belongs.
pub(super) struct Place {
    pub(super) word: usize,
    pub(super) position: usize,
    pub(super) feature: usize,
}

impl Feed {
    fn new(port: &Port, time: Option<usize>, batch: Option<usize>) -> Self {
        let axes = port.axes().iter().map(|axis| axis.fixed().unwrap_or(1)).collect();
        Self { name: port.name.clone(), data_type: port.data_type(), axes, time, batch }
    }

    pub(super) fn is_integer(&self) -> bool {
        matches!(proto::element(self.data_type), Some(Element::Integer(_)))
    }

    pub(super) fn rank(&self) -> usize {
        self.axes.len()
    }

    /// The shape for `count` words of `length`.
    pub(super) fn shape(&self, count: usize, length: usize) -> Vec<usize> {
        let mut shape = self.axes.clone();
        self.time.into_iter().for_each(|axis| shape[axis] = length);
        self.batch.into_iter().for_each(|axis| shape[axis] = count);
        shape
    }

    /// The place of each flat index into an array of that shape.
    pub(super) fn places(&self, count: usize, length: usize) -> impl Fn(usize) -> Place + use<> {
        let shape = self.shape(count, length);
        let last =
            shape.len().checked_sub(1).filter(|&at| ![self.time, self.batch].contains(&Some(at)));
        let index = |axis: Option<usize>| {
            let inner = axis.map_or(&[][..], |at| &shape[at + 1..]);
            let stride = inner.iter().fold(1usize, |stride, &n| stride.saturating_mul(n));
            let size = axis.map_or(1, |at| shape[at]);
            move |at: usize| at / stride % size
        };
        let [word, position, feature] = [self.batch, self.time, last].map(index);
        move |at| Place { word: word(at), position: position(at), feature: feature(at) }
    }
}

/// What a further input gets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fill {
    Zeros,
    Ones,
    /// The number of symbols, without padding.
    Length,
    /// 1 at a symbol, and 0 at padding.
    Mask,
    /// 1 at padding, and 0 at a symbol.
    Padding,
    /// 0, 1, 2 and so on.
    Positions,
}

impl Fill {
    /// Only a `sequence_lens` says what it must get. For the rest, names tell what is usual.
    fn ask(
        port: &Port,
        role: Role,
        has_positions: bool,
        conventions: &mut Conventions,
    ) -> Result<Self, LoadError> {
        let mut options = vec![("zeros", Self::Zeros), ("ones", Self::Ones)];
        if has_positions {
            options.extend([
                ("mask", Self::Mask),
                ("padding", Self::Padding),
                ("positions", Self::Positions),
            ]);
        } else if role != Role::State {
            options.push(("length", Self::Length));
        }
        let is_named = |words| mentions(&port.name, words);
        let usual = match has_positions {
            true if is_named(&["type", "segment"]) => Self::Zeros,
            true if is_named(&["pad"]) => Self::Padding,
            true if is_named(&["pos"]) => Self::Positions,
            true if is_named(&["mask"]) || port.is_integer() && role == Role::Unknown => Self::Mask,
            false if is_named(&["len"]) || port.is_integer() || role == Role::Length => {
                Self::Length
            }
            _ => Self::Zeros,
        };
        options.sort_by_key(|&(_, fill)| fill != usual);
        let name = format!("input-{}", port.name.escape_debug());
        match role {
            Role::Length => conventions.offer(&name, &options),
            _ => conventions.choose(&name, &options),
        }
    }

    /// The value at `position`, where the word's own `symbols` lie within its padding.
    pub(super) fn value(self, position: usize, symbols: &Range<usize>) -> f32 {
        match self {
            Self::Zeros => 0.0,
            Self::Ones => 1.0,
            Self::Length => symbols.len() as f32,
            Self::Mask => symbols.contains(&position).into(),
            Self::Padding => (!symbols.contains(&position)).into(),
            Self::Positions => position as f32,
        }
    }
}

//! How a word, or a row of numbers, becomes a graph's inputs.

use super::proto::{Axis, Port};
use crate::checkpoint::discovery::{Input, mentions};
use crate::checkpoint::tensor::Element;
use crate::checkpoint::{Conventions, LoadError};

/// What the axes of the graph's first input mean. Any that is not named here is the batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) time: Option<usize>,
    /// The length of the last axis, where a position is a vector and not a symbol's number.
    pub(super) features: Option<usize>,
}

impl Layout {
    /// Each that `port` allows, the likeliest first.
    pub(super) fn all(port: &Port, output: &Port, input: Input) -> Vec<Self> {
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
        let is_integer = matches!(port.element(), Some(Element::Integer(_)));
        let may_be_vectors = input != Input::Symbols || axes.len() == 3 || !is_integer;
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

/// The inputs of a graph. The first takes the word, and each of the others is filled with a number.
#[derive(Clone)]
pub(super) struct Inputs {
    pub(super) layout: Layout,
    pub(super) word: Feed,
    pub(super) others: Vec<(Feed, Fill)>,
}

#[derive(Clone)]
pub(super) struct Feed {
    pub(super) name: String,
    pub(super) is_integer: bool,
    /// None for the axis of time.
    axes: Vec<Option<usize>>,
    /// The first other axis whose length the graph leaves open.
    #[cfg_attr(not(feature = "onnx"), expect(dead_code))]
    pub(super) batch: Option<usize>,
}

impl Feed {
    fn new(port: &Port, axes: Vec<Option<usize>>) -> Self {
        let is_integer = matches!(port.element(), Some(Element::Integer(_)));
        let is_open =
            |(declared, own): (&Axis, &Option<usize>)| declared.fixed().is_none() && own.is_some();
        let batch = port.axes().iter().zip(&axes).position(is_open);
        Self { name: port.name.clone(), is_integer, axes, batch }
    }

    pub(super) fn shape<T: Clone + From<usize>>(&self, length: T) -> Vec<T> {
        self.axes.iter().map(|axis| axis.map_or_else(|| length.clone(), T::from)).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fill {
    Zeros,
    Ones,
    Length,
}

impl Fill {
    pub(super) fn value(self, length: usize) -> f64 {
        match self {
            Self::Zeros => 0.0,
            Self::Ones => 1.0,
            Self::Length => length as f64,
        }
    }
}

impl Inputs {
    /// `others` are taken for lengths, masks and start states, which counts among the assumptions.
    pub(super) fn new(
        word: &Port,
        others: &[&Port],
        layout: Layout,
        conventions: &mut Conventions,
    ) -> Result<Self, LoadError> {
        let lengths = word.axes().iter().map(|axis| axis.fixed().unwrap_or(1));
        let is_time = |axis| Some(axis) == layout.time;
        let axes: Vec<_> = lengths.enumerate().map(|(at, n)| (!is_time(at)).then_some(n)).collect();
        let positions = &axes[..axes.len() - usize::from(layout.features.is_some())];

        let other = |&port: &&Port| {
            let own = port.axes().iter().map(|axis| Some(axis.fixed().unwrap_or(1)));
            let mut feed = Feed::new(port, own.collect());
            let is_mask = feed.is_integer || mentions(&port.name, &["mask"]);
            let likeliest = if is_mask && feed.axes.len() == positions.len().max(2) {
                feed = Feed::new(port, positions.to_vec());
                let marks_exceptions = mentions(&port.name, &["pad", "type", "segment"]);
                if marks_exceptions { Fill::Zeros } else { Fill::Ones }
            } else if feed.is_integer {
                Fill::Length
            } else {
                Fill::Zeros
            };
            let mut fills =
                [("zeros", Fill::Zeros), ("ones", Fill::Ones), ("length", Fill::Length)];
            fills.sort_by_key(|&(_, fill)| fill != likeliest);
            Ok((feed, conventions.choose(&format!("input-{}", port.name.escape_debug()), &fills)?))
        };
        let others = others.iter().map(other).collect::<Result<_, LoadError>>()?;
        Ok(Self { layout, word: Feed::new(word, axes), others })
    }

    /// For each flat index into the first input, its position in a word of `length`, and its feature.
    pub(super) fn places(&self, length: usize) -> impl Fn(usize) -> (usize, usize) + use<> {
        let inner = self.layout.time.map_or(&[][..], |time| &self.word.axes[time + 1..]);
        let stride = inner.iter().flatten().fold(1usize, |stride, &n| stride.saturating_mul(n));
        let features = self.layout.features.unwrap_or(1);
        move |at| (at / stride % length, at % features)
    }
}

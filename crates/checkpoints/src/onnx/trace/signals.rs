//! What a graph has computed of the word so far, and the tags that stand for its values.

use crate::architecture::{Architecture, push_affine, push_stages};
use crate::onnx::array::{Array, require};
use autex_neural::weights::{Affine, Block, Layer, Matrix, Pooling, Stage};

/// How a signal is made of its source.
pub(super) enum Step {
    /// The graph's input, as the numbers of symbols.
    Symbols,
    /// The graph's input, as a vector at each position.
    Vectors,
    OneHot,
    Embedding(Matrix),
    Recurrent {
        layer: Box<Layer>,
        is_backward: bool,
    },
    /// A convolution, or a local pooling.
    Window(Block),
    Pool(Pooling),
    Stage(Stage),
    Affine(Affine),
    /// Adds a row of this table at each position.
    Positions(Matrix),
    /// Adds its two sources.
    Sum,
    /// Multiplies by one number.
    Scale(f32),
    /// At each position, a value for each head and then each key.
    Scores(Scores),
    /// The result of each head.
    Attention {
        scores: Scores,
        values: Part,
    },
    /// Reads the first position alone.
    First,
}

/// The units of a signal from its `first` on.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) signal: usize,
    pub(super) first: usize,
}

/// The products of queries and keys, and what has been done to them.
#[derive(Clone, Copy)]
pub(super) struct Scores {
    pub(super) queries: Part,
    pub(super) keys: Part,
    pub(super) heads: usize,
    /// How many values a head has.
    pub(super) width: usize,
    pub(super) scale: f32,
    pub(super) is_causal: bool,
    /// Whether the softmax has been taken.
    pub(super) are_weights: bool,
}

/// A vector at each position of the word or, once pooled, at position 0 alone.
pub(super) struct Signal {
    pub(super) step: Step,
    /// The signals that it reads, side by side.
    pub(super) source: Vec<usize>,
    pub(super) width: usize,
    /// How many positions it has, or had before it was pooled.
    pub(super) length: usize,
    is_pooled: bool,
}

/// One value of one signal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tag {
    pub(super) signal: usize,
    pub(super) position: usize,
    pub(super) unit: usize,
}

// The three fields fill the 53 bits that an `f64` holds exactly.
const SIGNALS: u64 = 1 << 17;
const POSITIONS: u64 = 1 << 14;
const UNITS: u64 = 1 << 22;

impl From<Tag> for f64 {
    fn from(Tag { signal, position, unit }: Tag) -> Self {
        ((signal as u64 * POSITIONS + position as u64) * UNITS + unit as u64) as Self
    }
}

impl From<f64> for Tag {
    fn from(value: f64) -> Self {
        let (place, unit) = (value as u64 / UNITS, (value as u64 % UNITS) as usize);
        Self { signal: (place / POSITIONS) as usize, position: (place % POSITIONS) as usize, unit }
    }
}

/// The rows of an array: the same signals side by side in each, at some position.
pub(super) struct Rows {
    pub(super) source: Vec<usize>,
    pub(super) positions: Vec<usize>,
}

pub(super) struct Signals {
    all: Vec<Signal>,
    /// The length of the traced word.
    pub(super) length: usize,
}

impl std::ops::Index<usize> for Signals {
    type Output = Signal;

    fn index(&self, signal: usize) -> &Signal {
        &self.all[signal]
    }
}

impl Signals {
    pub(super) fn new(length: usize) -> Self {
        Self { all: Vec::new(), length }
    }

    pub(super) fn add(&mut self, step: Step, source: Vec<usize>, width: usize) -> Option<usize> {
        let fits = |count: usize, most| (1..most).contains(&(count as u64));
        require(fits(self.all.len() + 1, SIGNALS))?;
        let mut length = source.first().map_or(self.length, |&signal| self[signal].length);
        if let Step::Window(block) = &step {
            length = block.window()?.positions(length);
        }
        require(fits(length, POSITIONS))?;
        require(fits(width, UNITS))?;
        let was_pooled = source.iter().any(|&signal| self[signal].is_pooled);
        let is_pooled = was_pooled || matches!(step, Step::Pool(_) | Step::First);
        self.all.push(Signal { step, source, width, length, is_pooled });
        Some(self.all.len() - 1)
    }

    /// The signal of the first value in `array`.
    pub(super) fn first(&self, array: &Array) -> Option<&Signal> {
        array.values.first().filter(|_| array.is_traced()).map(|&tag| &self[Tag::from(tag).signal])
    }

    /// How long the rows of `array` are. A single output has often lost its axis.
    pub(super) fn row_width(&self, array: &Array) -> Option<usize> {
        let is_alone = |&tag: &f64| Tag::from(tag).signal == Tag::from(array.values[0]).signal;
        let is_single = self.first(array)?.width == 1 && array.values.iter().all(is_alone);
        if is_single { Some(1) } else { array.shape.last().copied() }
    }

    /// Reads `tags` in rows of `width`. Where all rows are the word's end, that is a pooling.
    pub(super) fn rows(&mut self, tags: &[f64], width: usize) -> Option<Rows> {
        require(width > 0)?;
        let rows: Vec<_> = tags.chunks(width).map(|row| self.pieces(row)).collect::<Option<_>>()?;
        let first = rows.first()?;
        let source: Vec<_> = first.iter().map(|piece| piece.signal).collect();
        let is_pooled = source.iter().any(|&signal| self[signal].is_pooled);
        if self[source[0]].length > 1 && !is_pooled && rows.iter().all(|row| row == first) {
            let pooled = self.pool_end(first)?;
            return Some(Rows { source: vec![pooled], positions: vec![0; rows.len()] });
        }
        let position = |row: &Vec<Tag>| {
            let alike = source.iter().map(|&signal| Tag { signal, ..row[0] });
            row.iter().copied().eq(alike).then_some(row[0].position)
        };
        Some(Rows { positions: rows.iter().map(position).collect::<Option<_>>()?, source })
    }

    /// The signals that `tags` repeat, whole and side by side, and how wide they are together.
    pub(super) fn side_by_side(&self, tags: &[f64]) -> Option<(Vec<usize>, usize)> {
        let width =
            tags.iter().skip(1).position(|tag| *tag == tags[0]).map_or(tags.len(), |at| at + 1);
        let row = &tags[..width];
        require(width > 0 && tags.chunks(width).all(|other| other == row))?;
        Some((self.pieces(row)?.iter().map(|piece| piece.signal).collect(), width))
    }

    /// The first tag of each whole signal in `row`.
    fn pieces(&self, mut row: &[f64]) -> Option<Vec<Tag>> {
        let mut pieces = Vec::new();
        while let Some(first) = row.first().map(|&tag| Tag::from(tag)) {
            let piece = row.split_off(..self[first.signal].width)?;
            let mut units = piece.iter().enumerate();
            require(units.all(|(unit, &tag)| Tag::from(tag) == Tag { unit, ..first }))?;
            pieces.push(first);
        }
        Some(pieces)
    }

    /// The signal of `pieces`, if they are the last position, the final states, or a transformer's
    /// first position.
    fn pool_end(&mut self, pieces: &[Tag]) -> Option<usize> {
        if let [Tag { signal, position: 0, .. }] = *pieces
            && self.have_attention()
        {
            return self.add(Step::First, vec![signal], self[signal].width);
        }
        let last = self[pieces.first()?.signal].length - 1;
        let is_final = |piece: &Tag| match self.layer(piece.signal) {
            Some((_, is_backward)) => piece.position == if is_backward { 0 } else { last },
            None => false,
        };
        let pooling =
            if pieces.iter().all(is_final) { Pooling::Last } else { Pooling::LastPosition };
        require(pooling == Pooling::Last || pieces.iter().all(|piece| piece.position == last))?;
        let width = pieces.iter().map(|piece| self[piece.signal].width).sum();
        self.add(Step::Pool(pooling), pieces.iter().map(|piece| piece.signal).collect(), width)
    }

    /// A signal's recurrent layer, and whether it reads backwards.
    fn layer(&self, signal: usize) -> Option<(&Layer, bool)> {
        match &self[signal].step {
            Step::Recurrent { layer, is_backward } => Some((layer, *is_backward)),
            _ => None,
        }
    }

    pub(super) fn have_recurrence(&self) -> bool {
        (0..self.all.len()).any(|signal| self.layer(signal).is_some())
    }

    fn have_attention(&self) -> bool {
        self.all.iter().any(|signal| matches!(signal.step, Step::Attention { .. }))
    }

    /// How many symbols the first embedding tells apart.
    pub(super) fn symbols(&self) -> Option<usize> {
        self.all.iter().find_map(|signal| match &signal.step {
            Step::Embedding(table) => Some(table.rows()),
            Step::OneHot | Step::Vectors => Some(signal.width),
            _ => None,
        })
    }

    /// The table of the first embedding.
    pub(super) fn embedding(&self) -> Option<&Matrix> {
        self.all.iter().find_map(|signal| match &signal.step {
            Step::Embedding(table) => Some(table),
            _ => None,
        })
    }

    /// The axis along which `output` has a row for each position. The inner option is none if it
    /// has one row, and the outer if it is neither.
    pub(super) fn time_axis(&self, output: &Array) -> Option<Option<usize>> {
        let width = self.row_width(output)?;
        let rows: Vec<_> = output.values.chunks(width).collect();
        if rows.iter().all(|row| *row == rows[0]) {
            return Some(None);
        }
        let strides = output.strides();
        let length = self.first(output)?.length;
        let counts_positions = |&axis: &usize| {
            output.values.iter().enumerate().all(|(at, &tag)| {
                let position = at / strides[axis] % output.shape[axis];
                Tag::from(tag) == Tag { position, ..Tag::from(rows[0][at % width]) }
            })
        };
        (0..strides.len())
            .filter(|&axis| output.shape[axis] == length)
            .find(counts_positions)
            .map(Some)
    }

    /// The network that makes the last row of `output`, found by walking back to the input.
    pub(super) fn network(&mut self, output: &Array) -> Option<Architecture> {
        let width = self.row_width(output)?;
        let top = self.rows(&output.values[output.values.len() - width..], width)?.source;
        let mut found = Architecture::default();

        let (head, mut source) = self.feed_forward(&top);
        let (mut pooling, mut pooled, mut before_pooling) = (Pooling::Last, source, Vec::new());
        if let &[signal] = source
            && let Step::Pool(how) = self[signal].step
        {
            source = &self[signal].source;
            // Only for the last position is it the same to pool before the head and after it.
            if how == Pooling::LastPosition {
                (before_pooling, source) = self.feed_forward(source);
            }
            (pooling, pooled) = (how, source);
        }
        found.head = stages(before_pooling.into_iter().chain(head))?;

        let is_bidirectional = self.layer(*source.last()?).is_some_and(|(_, backward)| backward);
        let directions = 1 + usize::from(is_bidirectional);
        let mut stack = Vec::new();
        source = &source[source.len().checked_sub(directions)?..];
        while self.layer(*source.first()?).is_some() {
            require(source.len() == directions)?;
            for (direction, &signal) in source.iter().enumerate().rev() {
                let (layer, is_backward) = self.layer(signal)?;
                require(is_backward == (direction == 1))?;
                require(self[signal].source == self[source[0]].source)?;
                if is_backward { &mut found.backward } else { &mut found.layers }
                    .push(layer.clone());
                stack.push(signal);
            }
            source = &self[source[0]].source;
        }
        found.layers.reverse();
        found.backward.reverse();
        stack.reverse();
        found.pooling = Some(match pooling {
            Pooling::Last if pooled.len() > directions && pooled == stack => Pooling::AllLayers,
            _ if pooled.len() > directions => return None,
            Pooling::LastPosition if !is_bidirectional => Pooling::Last,
            pooling => pooling,
        });

        let mut blocks = Vec::new();
        let input = loop {
            let (steps, &[signal]) = self.feed_forward(source) else { return None };
            let Step::Window(block) = &self[signal].step else {
                found.front = stages(steps)?;
                break signal;
            };
            push_stages(&mut blocks, stages(steps)?);
            blocks.push(block.clone());
            source = &self[signal].source;
        };
        blocks.reverse();
        found.blocks = blocks;
        match &self[input].step {
            Step::Embedding(table) if found.has_memory() => found.embedding = Some(table.clone()),
            Step::OneHot if found.has_memory() => {}
            Step::Vectors if found.has_memory() || found.pooling == Some(Pooling::Last) => {}
            _ => return None,
        }
        Some(found)
    }

    /// The feed-forward steps that end in `source`, in order, and what the first of them reads.
    pub(super) fn feed_forward<'a>(
        &'a self,
        mut source: &'a [usize],
    ) -> (Vec<&'a Step>, &'a [usize]) {
        let mut steps = Vec::new();
        while let &[signal] = source
            && let step @ (Step::Stage(_) | Step::Affine(_)) = &self[signal].step
        {
            steps.push(step);
            source = &self[signal].source;
        }
        steps.reverse();
        (steps, source)
    }
}

pub(super) fn stages<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Option<Vec<Stage>> {
    let mut stages = Vec::new();
    for step in steps {
        match step {
            Step::Affine(step) => push_affine(&mut stages, step.clone()).ok()?,
            Step::Stage(stage) => stages.push(stage.clone()),
            _ => return None,
        }
    }
    Some(stages)
}

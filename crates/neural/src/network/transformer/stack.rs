//! The blocks of a transformer, applied to the positions of one plan.

use std::ops::Range;
use std::sync::Arc;

use autex_automata::{Deadline, ModelError};

use super::plan::{Plan, Token};
use crate::kernel::{Aligned, Attended, Attention, ColumnMap, Columns, Kernel, Operation, TILE};
use crate::weights::{Activation, Heads, Matrix, Norm, Transformer, TransformerBlock};

/// From this many multiplications for a position and a block on, the weights overflow the
/// second-level cache.
const LARGE_BLOCK: usize = 1 << 17;

pub(super) struct Stack {
    kernel: Kernel,
    embedding: Arc<Matrix>,
    embedding_scale: f32,
    positions: Option<Arc<Matrix>>,
    embedding_norm: Option<Norm>,
    frequencies: Vec<f32>,
    /// For each position so far, the cosine of each rotary angle and then the sine of each.
    angles: Vec<f32>,
    heads: Heads,
    pub(super) is_causal: bool,
    is_norm_first: bool,
    blocks: Vec<Block>,
    final_norm: Option<Norm>,
}

struct Block {
    attention_norm: Option<Norm>,
    attention_input: ColumnMap,
    attention_scale: f32,
    attention_output: ColumnMap,
    mlp: Option<Mlp>,
}

struct Mlp {
    norm: Option<Norm>,
    input: ColumnMap,
    activation: Activation,
    units: usize,
    is_gated: bool,
    output: ColumnMap,
}

/// What a thread keeps between plans.
#[derive(Default)]
pub(in crate::network) struct Buffers {
    chunks: Vec<Chunk>,
    normed: Columns,
    hidden: Columns,
    summand: Columns,
    scores: Aligned,
    marks: Vec<u32>,
    /// The rows that each vector of positions attends to, and where each vector's end.
    seen: Vec<(u32, u32)>,
    ends: Vec<usize>,
}

/// Positions that go through a block together.
#[derive(Default)]
struct Chunk {
    stream: Columns,
    /// The queries, keys and values.
    projected: Columns,
    angles: Columns,
}

/// The rows that a plan can see.
pub(super) struct PlanRows<'a> {
    /// Those of earlier words.
    pub(super) known: &'a [f32],
    /// One for each of its tokens.
    pub(super) own: &'a mut [f32],
}

impl Block {
    fn new(block: &TransformerBlock) -> Self {
        let mlp = block.mlp.as_ref().map(|mlp| Mlp {
            norm: mlp.norm.clone(),
            input: ColumnMap::new(&mlp.input),
            activation: mlp.activation,
            units: mlp.output.weight.columns(),
            is_gated: mlp.is_gated(),
            output: ColumnMap::new(&mlp.output),
        });
        Self {
            attention_norm: block.attention_norm.clone(),
            attention_input: ColumnMap::new(&block.attention_input),
            attention_scale: block.attention_scale,
            attention_output: ColumnMap::new(&block.attention_output),
            mlp,
        }
    }

    fn cost(&self) -> usize {
        let mlp = self.mlp.as_ref().map_or(0, |mlp| mlp.input.cost() + mlp.output.cost());
        self.attention_input.cost() + self.attention_output.cost() + mlp
    }
}

impl Stack {
    pub(super) fn new(weights: &Transformer, kernel: Kernel) -> Self {
        Self {
            kernel,
            embedding: weights.embedding.clone(),
            embedding_scale: weights.embedding_scale,
            positions: weights.positions.clone(),
            embedding_norm: weights.embedding_norm.clone(),
            frequencies: weights.frequencies.clone().unwrap_or_default(),
            angles: Vec::new(),
            heads: weights.heads,
            is_causal: weights.is_causal,
            is_norm_first: weights.is_norm_first,
            blocks: weights.blocks.iter().map(Block::new).collect(),
            final_norm: weights.final_norm.clone(),
        }
    }

    pub(super) fn inputs(&self) -> usize {
        self.embedding.rows()
    }

    pub(super) fn width(&self) -> usize {
        self.embedding.columns()
    }

    /// The multiplications for one position, without its attention.
    pub(super) fn cost(&self) -> usize {
        self.blocks.iter().map(Block::cost).sum()
    }

    /// How many positions go through a block together. Few stay in the first-level cache, but large
    /// weights should be fetched for more.
    pub(super) fn chunk(&self) -> usize {
        let is_large = self.cost() > LARGE_BLOCK * self.blocks.len();
        self.kernel.lanes() * TILE * if is_large { 2 } else { 1 }
    }

    /// How many values a position's row has: its state, then the keys and values of each block. Until
    /// the row is finished, that is the state before the last block.
    pub(super) fn row_length(&self) -> usize {
        self.keys_of(self.blocks.len() - 1) + self.keys_and_values() + Attention::SLACK
    }

    fn keys_and_values(&self) -> usize {
        2 * self.heads.keys * self.heads.width
    }

    /// Where a block's keys start in a row. Without a causal mask no later word can use them, so
    /// each block's replace the last one's.
    fn keys_of(&self, block: usize) -> usize {
        self.width() + if self.is_causal { block * self.keys_and_values() } else { 0 }
    }

    /// Works out the rotary angles of the first `count` positions.
    pub(super) fn prepare(&mut self, count: usize) {
        for position in self.angles.len() / self.heads.width..count {
            // The angle is rounded to 32 bits, as it was in training.
            let angles = self.frequencies.iter().map(|&step| f64::from(position as f32 * step));
            self.angles.extend(angles.clone().map(|angle| angle.cos() as f32));
            self.angles.extend(angles.map(|angle| angle.sin() as f32));
        }
    }

    /// Fills the plan's own `rows`, and `states` with the last state of each of its reads.
    pub(super) fn run(
        &self,
        plan: &Plan,
        rows: PlanRows<'_>,
        states: &mut [f32],
        buffers: &mut Buffers,
        deadline: &Deadline,
    ) -> Result<(), ModelError> {
        let size = self.chunk();
        let width = self.width();
        let row_length = self.row_length();
        let queries = self.heads.queries * self.heads.width;
        let projections = queries + self.keys_and_values();
        let mut chunks = std::mem::take(&mut buffers.chunks);
        let count = plan.tokens.len().max(plan.reads.len()).div_ceil(size);
        chunks.resize_with(chunks.len().max(count), Chunk::default);
        for (chunk, tokens) in chunks.iter_mut().zip(plan.tokens.chunks(size)) {
            self.embed(tokens, chunk);
        }
        let mut tokens = &plan.tokens;
        self.find_attended(plan, tokens, buffers);

        for (height, block) in self.blocks.iter().enumerate() {
            let narrows = height + 1 == self.blocks.len() && plan.reads != plan.tokens;

            // All keys come first, because a position may attend to those of another chunk.
            let keys = self.keys_of(height);
            for (chunk, rows) in chunks.iter_mut().zip(rows.own.chunks_mut(size * row_length)) {
                let first = if narrows { queries } else { 0 };
                self.project(block, first..projections, chunk, &mut buffers.normed);
                for (position, row) in rows.chunks_exact_mut(row_length).enumerate() {
                    chunk.projected.read(
                        position,
                        queries,
                        &mut row[keys..][..self.keys_and_values()],
                    );
                    if narrows {
                        chunk.stream.read(position, 0, &mut row[..width]);
                    }
                }
            }
            let row = |row: usize| match row.checked_sub(plan.first_row) {
                Some(own) => &rows.own[own * row_length..],
                None => &rows.known[row * row_length..],
            };

            // Only the positions that are read go on through the last block.
            if narrows {
                tokens = &plan.reads;
                self.find_attended(plan, tokens, buffers);
                for (chunk, tokens) in chunks.iter_mut().zip(tokens.chunks(size)) {
                    self.begin(tokens, chunk);
                    for (place, token) in tokens.iter().enumerate() {
                        chunk.stream.write(place, row(plan.row(token))[..width].iter().copied());
                    }
                    self.project(block, 0..queries, chunk, &mut buffers.normed);
                }
            }

            let locate =
                |&(seen, lanes): &(u32, u32)| Attended { row: &row(seen as usize)[keys..], lanes };
            let attended = Vec::from_iter(buffers.seen.iter().map(locate));
            for (index, chunk) in chunks[..tokens.len().div_ceil(size)].iter_mut().enumerate() {
                if block.cost() > LARGE_BLOCK {
                    deadline.check()?;
                }
                let first_vector = index * size / self.kernel.lanes();
                self.attend(block, chunk, &attended, first_vector, buffers);
                if let Some(mlp) = &block.mlp {
                    self.feed_forward(mlp, &mut chunk.stream, buffers);
                }
            }
        }

        for (chunk, states) in chunks.iter_mut().zip(states.chunks_mut(size * width)) {
            self.normalise(&mut chunk.stream, &self.final_norm);
            for (position, state) in states.chunks_exact_mut(width).enumerate() {
                chunk.stream.read(position, 0, state);
            }
        }
        buffers.chunks = chunks;
        Ok(())
    }

    /// Notes in `buffers` which rows each vector of `tokens` attends to.
    fn find_attended(&self, plan: &Plan, tokens: &[Token], buffers: &mut Buffers) {
        buffers.seen.clear();
        buffers.ends.clear();
        buffers.ends.push(0);
        for tokens in tokens.chunks(self.kernel.lanes()) {
            plan.attended(tokens, &mut buffers.marks, &mut buffers.seen);
            buffers.ends.push(buffers.seen.len());
        }
    }

    /// Makes `chunk` hold `tokens`, with their angles and a stream of zeros.
    fn begin(&self, tokens: &[Token], chunk: &mut Chunk) {
        chunk.stream.reshape(self.kernel, tokens.len(), self.width());
        chunk.stream.clear();
        if !self.frequencies.is_empty() {
            chunk.angles.reshape(self.kernel, tokens.len(), self.heads.width);
            for (place, token) in tokens.iter().enumerate() {
                let angles = &self.angles[token.position * self.heads.width..][..self.heads.width];
                chunk.angles.write(place, angles.iter().copied());
            }
        }
    }

    fn embed(&self, tokens: &[Token], chunk: &mut Chunk) {
        let width = self.width();
        self.begin(tokens, chunk);
        for (place, token) in tokens.iter().enumerate() {
            let row = &self.embedding.values()[token.input.index() * width..][..width];
            let row = row.iter().map(|value| value * self.embedding_scale);
            match &self.positions {
                Some(table) => {
                    let offsets = &table.values()[token.position * width..][..width];
                    chunk
                        .stream
                        .write(place, row.zip(offsets).map(|(value, offset)| value + offset));
                }
                None => chunk.stream.write(place, row),
            }
        }
        self.normalise(&mut chunk.stream, &self.embedding_norm);
    }

    /// Computes a `part` of the queries, keys and values, and leaves the rest undefined.
    fn project(&self, block: &Block, part: Range<usize>, chunk: &mut Chunk, normed: &mut Columns) {
        let input = self.branch(&chunk.stream, &block.attention_norm, normed);
        block.attention_input.apply_part(self.kernel, part, input, &mut chunk.projected);
        if !self.frequencies.is_empty() {
            let heads = self.heads.queries + self.heads.keys;
            let rotation =
                Operation::Rotate { angles: &chunk.angles, heads, head_width: self.heads.width };
            chunk.projected.apply(self.kernel, rotation);
        }
    }

    fn attend(
        &self,
        block: &Block,
        chunk: &mut Chunk,
        attended: &[Attended<'_>],
        first_vector: usize,
        buffers: &mut Buffers,
    ) {
        let positions = chunk.stream.positions();
        buffers.hidden.reshape(self.kernel, positions, self.heads.queries * self.heads.width);
        let spans = buffers.ends[first_vector..].windows(2).take(positions / self.kernel.lanes());
        for (vector, span) in spans.enumerate() {
            let attention = Attention {
                heads: self.heads,
                scale: block.attention_scale,
                attended: &attended[span[0]..span[1]],
                queries: &chunk.projected,
                results: &mut buffers.hidden,
                vector,
                scores: &mut buffers.scores,
            };
            attention.apply(self.kernel);
        }
        block.attention_output.apply(self.kernel, &buffers.hidden, &mut buffers.summand);
        self.join(&mut chunk.stream, &buffers.summand, &block.attention_norm);
    }

    fn feed_forward(&self, mlp: &Mlp, stream: &mut Columns, buffers: &mut Buffers) {
        let input = self.branch(stream, &mlp.norm, &mut buffers.normed);
        mlp.input.apply(self.kernel, input, &mut buffers.hidden);
        let &Mlp { activation, units, is_gated, .. } = mlp;
        buffers.hidden.apply(self.kernel, Operation::Activate { activation, units, is_gated });
        mlp.output.apply(self.kernel, &buffers.hidden, &mut buffers.summand);
        self.join(stream, &buffers.summand, &mlp.norm);
    }

    /// What an attention or an MLP reads of the residual stream.
    fn branch<'a>(
        &self,
        stream: &'a Columns,
        norm: &Option<Norm>,
        normed: &'a mut Columns,
    ) -> &'a Columns {
        if norm.is_none() || !self.is_norm_first {
            return stream;
        }
        normed.reshape(self.kernel, stream.positions(), self.width());
        normed.apply(self.kernel, Operation::Copy(stream));
        self.normalise(normed, norm);
        normed
    }

    /// Adds its result to the residual stream.
    fn join(&self, stream: &mut Columns, summand: &Columns, norm: &Option<Norm>) {
        stream.apply(self.kernel, Operation::Add(summand));
        if !self.is_norm_first {
            self.normalise(stream, norm);
        }
    }

    fn normalise(&self, values: &mut Columns, norm: &Option<Norm>) {
        if let Some(norm) = norm {
            values.apply(self.kernel, Operation::Normalise(norm));
        }
    }
}

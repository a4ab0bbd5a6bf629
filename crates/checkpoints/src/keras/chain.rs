//! A chain of Keras's layers as one network.

use super::graph::{Comparison, Link};
use super::masks::{Masks, settle};
use super::node::Node;
use crate::architecture::{Architecture, push_stages};
use crate::discovery::Input;
use crate::{Conventions, LoadError, Padding};
use autex_neural::weights::{Block, Layer, Linear, Matrix, Pooling, Reduction, Stage};

/// The most outputs of a bidirectional layer whose directions are added up, and the most one-hot
/// inputs that are written out as a table.
const MAX_WIDTH: usize = 4096;

struct Chain<'c> {
    found: Architecture,
    blocks: Vec<Block>,
    /// Whether the values still have an axis of positions.
    is_sequence: bool,
    /// Whether a global pooling has left that axis, with a length of one.
    keeps_axis: bool,
    masks: Masks,
    vectors: Option<&'c Matrix>,
    conventions: &'c mut Conventions,
}

pub(super) fn architecture(
    links: &[Link<'_>],
    input: Input,
    vectors: Option<&Matrix>,
    conventions: &mut Conventions,
) -> Result<Architecture, LoadError> {
    let nodes = || links.iter().map(|link| &link.node);
    let shape = nodes().find_map(|node| {
        node.config["batch_input_shape"].as_array().or(node.config["batch_shape"].as_array())
    });
    let embedding = nodes().find(|node| node.class == "Embedding");
    let is_sequence = embedding.is_some() || shape.is_none_or(|shape| shape.len() > 2);
    if shape.is_some_and(|shape| shape.len() > 3 - usize::from(embedding.is_some())) {
        let cause = "the model's input has too many axes for a word; export the model to ONNX";
        return Err(LoadError::Unsupported(cause.into()));
    }
    let length = shape.and_then(|shape| shape.get(1)?.as_f64());
    let length = length.or(embedding.and_then(|node| node.number("input_length")));
    let length = length.filter(|_| is_sequence).map(|length| length as usize);

    let mut chain = Chain {
        found: Architecture { length, ..Architecture::default() },
        blocks: Vec::new(),
        is_sequence,
        keeps_axis: false,
        masks: Masks::new(),
        vectors,
        conventions,
    };
    for (at, link) in links.iter().enumerate() {
        let mask = chain.masks.pass(link)?;
        chain.add(&link.node, at, mask)?;
    }
    chain.carry_states(links)?;
    chain.settle_padding(input)?;
    chain.finish()
}

impl Chain<'_> {
    /// Adds the layer that stands after so many `links`, and is given a `mask` or not.
    fn add(&mut self, node: &Node<'_>, links: usize, mask: Option<bool>) -> Result<(), LoadError> {
        match node.class {
            "TimeDistributed" => self.stages(&node.inner("layer")?, 2, mask)?,
            "Flatten" if !self.is_sequence => self.keeps_axis = false,
            _ if !self.is_sequence => self.stages(node, 2 + usize::from(self.keeps_axis), mask)?,
            "Embedding" if self.blocks.is_empty() && self.found.embedding.is_none() => {
                self.found.embedding = Some(node.kernel(node.weights([true])?[0])?.transposed());
                self.masks.embed(links, node.flag("mask_zero", false));
            }
            "Masking" => self.masking(node, links)?,
            "SimpleRNN" | "GRU" | "LSTM" | "CuDNNGRU" | "CuDNNLSTM" | "RNN" => {
                self.recurrent(node, node, None, mask)?;
            }
            "Bidirectional" => self.bidirectional(node, mask)?,
            "Conv1D" => {
                self.unmasked(node.convolution()?);
                let activation = Stage::Activation(node.activation("activation")?);
                push_stages(&mut self.blocks, vec![activation]);
            }
            "MaxPooling1D" => self.unmasked(node.pool(Reduction::Max)?),
            "AveragePooling1D" => self.unmasked(node.pool(Reduction::Mean)?),
            "GlobalAveragePooling1D" => {
                let is_masked = settle(mask, self.conventions)?;
                if is_masked && self.masks.is_padding_read {
                    return Err(node.refusal("skips padding that an earlier layer has read"));
                }
                self.pool(node, Pooling::Mean, is_masked);
            }
            "GlobalMaxPooling1D" => self.pool(node, Pooling::Max, false),
            "Flatten" => {
                let length = self.found.length.ok_or_else(|| node.refusal("has no length"))?;
                let windows = self.blocks.iter().filter_map(Block::window);
                let count = windows.fold(length, |length, window| window.positions(length));
                self.pool(node, Pooling::Flatten(count), false);
            }
            _ => self.stages(node, 3, mask)?,
        }
        Ok(())
    }

    /// Adds a layer that works on each vector by itself, in an input of so many `axes`.
    fn stages(
        &mut self,
        node: &Node<'_>,
        axes: usize,
        mask: Option<bool>,
    ) -> Result<(), LoadError> {
        if !self.is_sequence {
            return node.push_stages(&mut self.found.head, axes);
        }
        // It would lay the mask of the positions over the values.
        if node.class == "Softmax" && settle(mask, self.conventions)? {
            return Err(node.refusal("is given a mask"));
        }
        let mut stages = Vec::new();
        node.push_stages(&mut stages, axes)?;
        push_stages(&mut self.blocks, stages);
        Ok(())
    }

    /// A `Masking` layer hides the vectors that hold nothing but its value.
    fn masking(&mut self, node: &Node<'_>, links: usize) -> Result<(), LoadError> {
        if !self.blocks.is_empty() {
            return Err(node.refusal("masks by values that other layers compute"));
        }
        let value = node.number("mask_value").unwrap_or(0.0);
        let table = self.found.embedding.as_ref().or(self.vectors);
        let rows = table.iter().flat_map(|table| table.values().chunks(table.columns()));
        let is_hidden = |row: &[f32]| row.iter().all(|&number| number == value as f32);
        let hidden: Vec<_> = (0..).zip(rows).filter(|(_, row)| is_hidden(row)).collect();
        let hides_padding = match (&self.found.embedding, &hidden[..]) {
            (None, []) => true,
            (Some(_), []) => false,
            (Some(_), [(0, _)]) if value == 0.0 => true,
            _ => return Err(node.refusal("skips one of the symbols")),
        };
        self.masks.compare(Comparison { links, value, of_vectors: true }, hides_padding);
        Ok(())
    }

    fn pool(&mut self, node: &Node<'_>, pooling: Pooling, is_masked: bool) {
        self.found.pooling = Some(pooling);
        self.is_sequence = false;
        self.keeps_axis = node.flag("keepdims", false);
        self.masks.is_padding_read |= !is_masked;
    }

    fn unmasked(&mut self, block: Block) {
        self.masks.is_padding_read = true;
        self.blocks.push(block);
    }

    /// Whether each position still stands for the symbol at the same place.
    fn keeps_positions(&self) -> bool {
        self.blocks.iter().filter_map(Block::window).all(|window| {
            let margins = window.margins.map(|[before, after]| before.saturating_add(after));
            window.stride == 1 && margins.is_none_or(|margins| margins == window.reach() - 1)
        })
    }

    fn recurrent(
        &mut self,
        whole: &Node<'_>,
        forward: &Node<'_>,
        backward: Option<Layer>,
        mask: Option<bool>,
    ) -> Result<(), LoadError> {
        if forward.flag("go_backwards", false) {
            return Err(whole.refusal("has `go_backwards`"));
        }
        let is_masked = settle(mask, self.conventions)?;
        if is_masked && backward.is_none() && forward.flag("zero_output_for_mask", false) {
            return Err(whole.refusal("has `zero_output_for_mask`"));
        }
        if is_masked && !self.keeps_positions() {
            return Err(whole.refusal("has a mask for other positions than it reads"));
        }
        self.masks.is_padding_read |= !is_masked;
        self.blocks.push(Block::Recurrent {
            forward: forward.cell()?.into(),
            backward: backward.map(Box::new),
            masked: is_masked.then_some(0),
        });
        if !forward.flag("return_sequences", false) {
            self.pool(whole, Pooling::Last, is_masked);
        }
        Ok(())
    }

    fn bidirectional(&mut self, node: &Node<'_>, mask: Option<bool>) -> Result<(), LoadError> {
        let mut forward = node.inner("layer")?;
        let is_own = !node.config["backward_layer"].is_null();
        let mut backward = if is_own { node.inner("backward_layer")? } else { forward.clone() };
        if is_own && !backward.flag("go_backwards", false) {
            return Err(node.refusal("has a backward layer that goes forwards"));
        }
        let count = forward.cell_weights()?.min(node.tensors.len());
        backward.tensors = forward.tensors.split_off(count);
        let backward = backward.cell()?;
        let units = backward.outputs();
        self.recurrent(node, &forward, Some(backward), mask)?;
        let factor = match node.config["merge_mode"].as_str() {
            Some("concat") | None => return Ok(()),
            Some("sum") if units <= MAX_WIDTH => 1.0,
            Some("ave") if units <= MAX_WIDTH => 0.5,
            _ => return Err(node.refusal(format!("adds up more than {MAX_WIDTH} outputs"))),
        };
        let weight = |at: usize| if at % units == at / (2 * units) { factor } else { 0.0 };
        let weight = Matrix::new(units, 2 * units, (0..2 * units * units).map(weight).collect())?;
        let merge = Stage::Linear(Linear { weight, bias: None });
        match self.is_sequence {
            true => push_stages(&mut self.blocks, vec![merge]),
            false => self.found.head.push(merge),
        }
        Ok(())
    }

    /// A stateful model reads a word in pieces of its declared length. That is the same as reading
    /// it whole, if nothing but stateful layers relates one position to another.
    fn carry_states(&mut self, links: &[Link<'_>]) -> Result<(), LoadError> {
        let is_stateful = |node: &&Node<'_>| {
            node.flag("stateful", false) || node.config["layer"]["config"]["stateful"] == true
        };
        let mut stateful = links.iter().map(|link| &link.node).filter(is_stateful).peekable();
        let (Some(&first), Some(_)) = (stateful.peek(), self.found.length) else { return Ok(()) };
        let mixing = self.blocks.iter().filter(|block| !matches!(block, Block::Stages(_)));
        let is_forward = |block: &Block| matches!(block, Block::Recurrent { backward: None, .. });
        if stateful.count() != mixing.clone().count()
            || !mixing.clone().all(is_forward)
            || self.found.pooling.is_some_and(|pooling| pooling != Pooling::Last)
        {
            return Err(first.refusal(
                "is stateful beside layers that are not, so the outputs depend on how a word is \
                 cut into pieces",
            ));
        }
        self.found.length = None;
        Ok(())
    }

    /// Says which input is padding, and whether the outputs depend on it.
    fn settle_padding(&mut self, input: Input) -> Result<(), LoadError> {
        let Masks { exist: has_mask, is_padding_read, .. } = self.masks;
        let mut padding = self.found.embedding.as_ref().filter(|_| has_mask).map(|_| 0);
        if has_mask && !is_padding_read {
            self.found.length = None;
        } else if self.found.embedding.is_none() && input == Input::Symbols {
            // One-hot words are padded with vectors of zeros, or with an input of their own.
            let options = [("one-hot", false), ("zeros", true)];
            let is_declared = self.found.length.is_some() && !self.blocks.is_empty();
            if has_mask || is_declared && self.conventions.choose("padding-vector", &options)? {
                padding = Some(self.add_input_of_zeros()?);
            }
        } else if has_mask && padding.is_none() && self.found.length.is_some() {
            let cause = "a layer reads the positions that a Masking layer hides; export the model \
                         to ONNX";
            return Err(LoadError::Unsupported(cause.into()));
        }
        self.found.padding = padding.map(|input| Padding { input, is_masked: !is_padding_read });
        // Where the padding leaves no trace, it is left out, and no layer has to skip it.
        for block in &mut self.blocks {
            if let Block::Recurrent { masked, .. } = block {
                *masked = masked.and(padding).filter(|_| is_padding_read);
            }
        }
        Ok(())
    }

    /// Gives a network over one-hot vectors a last input that is all zeros, and returns its number.
    fn add_input_of_zeros(&mut self) -> Result<usize, LoadError> {
        let width = self.blocks.iter().find_map(Block::inputs).filter(|&width| width <= MAX_WIDTH);
        let width = width.ok_or_else(|| {
            LoadError::Limit(format!("a padded one-hot input is wider than {MAX_WIDTH}"))
        })?;
        let mut values = vec![0.0; (width + 1) * width];
        values.iter_mut().step_by(width + 1).for_each(|value| *value = 1.0);
        self.found.embedding = Some(Matrix::new(width + 1, width, values)?);
        Ok(width)
    }

    fn finish(mut self) -> Result<Architecture, LoadError> {
        if self.is_sequence && self.found.length.is_some() && !self.keeps_positions() {
            let cause = "the model has outputs at other positions than its padded input, so none \
                         belongs to a word's last symbol; end it with a pooling";
            return Err(LoadError::Unsupported(cause.into()));
        }
        self.found.tags = self.is_sequence;
        let Self { mut found, mut blocks, .. } = self;
        if found.pooling.is_none() {
            if let Some(Block::Stages(mut head)) =
                blocks.pop_if(|block| matches!(block, Block::Stages(_)))
            {
                head.append(&mut found.head);
                found.head = head;
            }
            let is_two_way =
                matches!(blocks.last(), Some(Block::Recurrent { backward: Some(_), .. }));
            found.pooling = Some(if is_two_way { Pooling::LastPosition } else { Pooling::Last });
        }
        let is_stages = |block: &Block| matches!(block, Block::Stages(_));
        if blocks.iter().all(is_stages) && found.pooling != Some(Pooling::Last) {
            // A bag of symbols has only its pooling for a memory.
            found.blocks = if blocks.is_empty() { vec![Block::Stages(Vec::new())] } else { blocks };
        } else {
            found.set_blocks(blocks);
        }
        Ok(found)
    }
}

//! A chain of Keras's layers as one network.

use super::Saved;
use super::config::Node;
use crate::checkpoint::architecture::{Architecture, push_stages};
use crate::checkpoint::{LoadError, Padding};
use crate::weights::{Block, Layer, Linear, Matrix, Pooling, Reduction, Stage};

/// The most outputs of a bidirectional layer whose directions are added up.
const MAX_MERGED: usize = 4096;

#[derive(Clone, Copy, Default, PartialEq)]
enum Mask {
    #[default]
    None,
    /// All layers so far have skipped the masked positions.
    Heeded,
    /// A layer has read them like any other, so the padding counts.
    Lost,
}

#[derive(Default)]
struct Chain {
    found: Architecture,
    blocks: Vec<Block>,
    /// Whether the values still have an axis of positions.
    is_sequence: bool,
    mask: Mask,
    slope: f32,
    drops_masks: bool,
}

pub(super) fn architecture(
    nodes: &[Node<'_>],
    saved: &Saved,
    vectors: Option<&Matrix>,
) -> Result<Architecture, LoadError> {
    let shape = nodes.iter().find_map(|node| {
        node.config["batch_input_shape"].as_array().or(node.config["batch_shape"].as_array())
    });
    let embedding = nodes.iter().find(|node| node.class == "Embedding");
    let is_sequence = embedding.is_some() || shape.is_none_or(|shape| shape.len() > 2);
    if shape.is_some_and(|shape| shape.len() > 3 - usize::from(embedding.is_some())) {
        return Err(LoadError::Unsupported(
            "the model's input has too many axes for a word".into(),
        ));
    }
    let (slope, drops_masks) = (saved.hard_sigmoid_slope(), saved.drops_masks());
    let mut chain = Chain { is_sequence, slope, drops_masks, ..Chain::default() };
    let length = shape.and_then(|shape| shape.get(1)?.as_f64());
    let length = length.or(embedding.and_then(|node| node.number("input_length")));
    chain.found.length = length.filter(|_| is_sequence).map(|length| length as usize);
    nodes.iter().try_for_each(|node| chain.add(node, vectors))?;
    chain.finish()
}

impl Chain {
    fn add(&mut self, node: &Node<'_>, vectors: Option<&Matrix>) -> Result<(), LoadError> {
        if node.config["data_format"] == "channels_first" || node.flag("time_major", false) {
            return Err(node.refusal("has its axes in another order"));
        }
        let is_first = self.blocks.is_empty() && self.found.embedding.is_none();
        match node.class {
            "TimeDistributed" => {
                return self.add(&Node::new(&node.config["layer"], node.tensors.clone())?, vectors);
            }
            "Flatten" if !self.is_sequence => {}
            _ if !self.is_sequence => node.push_stages(&mut self.found.head, self.slope, 2)?,
            "Embedding" if is_first => {
                self.found.embedding = Some(node.kernel(node.weights([true])?[0])?.transposed());
                self.mask = if node.flag("mask_zero", false) { Mask::Heeded } else { Mask::None };
            }
            "Masking" if is_first => {
                let value = node.number("mask_value").unwrap_or(0.0) as f32;
                let mut rows = vectors.iter().flat_map(|it| it.values().chunks(it.columns()));
                if rows.any(|row| row.iter().all(|&number| number == value)) {
                    return Err(node.refusal("skips one of the symbols; leave that one out, or"));
                }
                self.mask = Mask::Heeded;
            }
            "SimpleRNN" | "GRU" | "LSTM" | "RNN" => self.recurrent(node, node, None)?,
            "Bidirectional" => self.bidirectional(node)?,
            "Conv1D" => {
                self.unmasked(node, node.convolution()?)?;
                let activation = Stage::Activation(node.activation("activation", self.slope)?);
                push_stages(&mut self.blocks, vec![activation]);
            }
            "MaxPooling1D" => self.unmasked(node, node.pool(Reduction::Max)?)?,
            "AveragePooling1D" => self.unmasked(node, node.pool(Reduction::Mean)?)?,
            "GlobalAveragePooling1D" => self.pool(Pooling::Mean),
            "GlobalMaxPooling1D" => self.lose_mask(node).map(|()| self.pool(Pooling::Max))?,
            "Flatten" => {
                let length = self.found.length.ok_or_else(|| node.refusal("has no length"))?;
                let windows = self.blocks.iter().filter_map(Block::window);
                let count = windows.fold(length, |length, window| window.positions(length));
                self.lose_mask(node).map(|()| self.pool(Pooling::Flatten(count)))?;
            }
            _ => {
                let mut stages = Vec::new();
                node.push_stages(&mut stages, self.slope, 3)?;
                push_stages(&mut self.blocks, stages);
            }
        }
        Ok(())
    }

    fn pool(&mut self, pooling: Pooling) {
        (self.found.pooling, self.is_sequence) = (Some(pooling), false);
    }

    fn unmasked(&mut self, node: &Node<'_>, block: Block) -> Result<(), LoadError> {
        self.lose_mask(node).map(|()| self.blocks.push(block))
    }

    /// Makes the layers so far skip padding themselves, as it can no longer be left out.
    fn lose_mask(&mut self, node: &Node<'_>) -> Result<(), LoadError> {
        if self.mask != Mask::Heeded {
            return Ok(());
        }
        if self.found.embedding.is_none() && self.found.length.is_some() {
            return Err(node.refusal("reads the positions that a Masking layer hides"));
        }
        for block in &mut self.blocks {
            if let Block::Recurrent { masked, .. } = block {
                *masked = self.found.embedding.as_ref().map(|_| 0);
            }
        }
        self.mask = Mask::Lost;
        Ok(())
    }

    fn recurrent(
        &mut self,
        whole: &Node<'_>,
        forward: &Node<'_>,
        backward: Option<Layer>,
    ) -> Result<(), LoadError> {
        let gives_zeros = backward.is_none() && forward.flag("zero_output_for_mask", false);
        if forward.flag("go_backwards", false) || gives_zeros {
            return Err(whole.refusal("has `go_backwards` or `zero_output_for_mask`"));
        }
        let (cell, backward) = (forward.cell(self.slope)?.into(), backward.map(Box::new));
        self.blocks.push(Block::Recurrent { forward: cell, backward, masked: None });
        if !forward.flag("return_sequences", false) {
            self.pool(Pooling::Last);
        } else if self.drops_masks {
            self.lose_mask(whole)?;
        }
        Ok(())
    }

    fn bidirectional(&mut self, node: &Node<'_>) -> Result<(), LoadError> {
        let (first, second) = node.tensors.split_at(node.tensors.len() / 2);
        let forward = Node::new(&node.config["layer"], first.to_vec())?;
        let backward = node.config.get("backward_layer").unwrap_or(&node.config["layer"]);
        let backward = Node::new(backward, second.to_vec())?.cell(self.slope)?;
        let units = backward.outputs();
        self.recurrent(node, &forward, Some(backward))?;
        let factor = match node.config["merge_mode"].as_str() {
            Some("concat") => return Ok(()),
            Some("sum") if units <= MAX_MERGED => 1.0,
            Some("ave") if units <= MAX_MERGED => 0.5,
            _ => return Err(node.refusal("joins its directions in a way that autex lacks")),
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

    fn finish(self) -> Result<Architecture, LoadError> {
        let Self { mut found, mut blocks, mask, .. } = self;
        if found.pooling.is_none() {
            // Of a model that gives outputs at every position, the last is read.
            if let Some(Block::Stages(mut head)) =
                blocks.pop_if(|it| matches!(it, Block::Stages(_)))
            {
                head.append(&mut found.head);
                found.head = head;
            }
            let is_two_way =
                matches!(blocks.last(), Some(Block::Recurrent { backward: Some(_), .. }));
            found.pooling = Some(if is_two_way { Pooling::LastPosition } else { Pooling::Last });
        }
        if mask != Mask::None && found.embedding.is_some() {
            found.padding = Some(Padding { input: 0, is_masked: mask == Mask::Heeded });
        }
        found.length = found.length.filter(|_| mask != Mask::Heeded);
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

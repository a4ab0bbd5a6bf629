//! The transformer that a trace has gone through, found by walking back from the output.

use std::sync::Arc;

use super::signals::{Part, Signals, Step, stages};
use crate::onnx::array::{Array, require};
use autex_neural::weights::{
    Heads, Linear, Matrix, Mlp, Norm, Pooling, Readout, Stage, Transformer, TransformerBlock,
};

/// What is added to the residual stream at one place.
struct Branch {
    /// The norm between the stream and the branch.
    inner_norm: Option<Norm>,
    work: Work,
    /// The norm of the stream after the sum.
    outer_norm: Option<Norm>,
}

enum Work {
    Attention { block: Box<TransformerBlock>, heads: Heads, is_causal: bool },
    Mlp(Mlp),
}

impl Signals {
    /// The transformer that makes the last row of `output`. It reads words up to the traced length.
    pub(super) fn transformer(&mut self, output: &Array) -> Option<Transformer> {
        let width = self.row_width(output)?;
        let top = self.rows(&output.values[output.values.len() - width..], width)?.source;
        let (after_pooling, &[pooled]) = self.feed_forward(&top) else { return None };
        let readout = match self[pooled].step {
            Step::First => Readout::First,
            Step::Pool(Pooling::LastPosition) => Readout::Last,
            Step::Pool(Pooling::Mean) => Readout::Mean,
            Step::Pool(Pooling::Max) => Readout::Max,
            _ => return None,
        };

        // Up to two norms may follow the last sum. Other stages commute only with reading one position.
        let (steps, &[mut stream]) = self.feed_forward(&self[pooled].source) else { return None };
        let norm_count = steps.iter().take(2).take_while(|step| norm_of(step).is_some()).count();
        let mut last_norms = steps[..norm_count].iter().filter_map(|step| norm_of(step));
        require(steps.len() == norm_count || matches!(readout, Readout::First | Readout::Last))?;
        let mut head = stages(steps[norm_count..].iter().copied().chain(after_pooling))?;
        let output_activation = match head.pop_if(|stage| stage.linear().is_none()) {
            Some(Stage::Activation(activation)) => Some(activation),
            Some(_) => return None,
            None => None,
        };
        let last = head.pop()?.linear()?.clone();

        // The branches, from the top down.
        let mut branches = Vec::new();
        let mut outer_norm = last_norms.next();
        while let (Step::Sum, &[first, second]) = (&self[stream].step, &self[stream].source[..]) {
            // A branch is computed from the stream, and so comes after it.
            let skipped = [first.min(second)];
            let (inner_norm, work) = self.branch(skipped[0], first.max(second))?;
            branches.push(Branch { inner_norm, work, outer_norm });
            let (steps, &[below]) = self.feed_forward(&skipped) else { return None };
            outer_norm = only_norm(&steps)?;
            stream = below;
        }
        let is_norm_first = branches.iter().any(|branch| branch.inner_norm.is_some());
        let own_last_norm =
            branches.first_mut().filter(|_| is_norm_first).and_then(|top| top.outer_norm.take());
        let mut final_norms = own_last_norm.into_iter().chain(last_norms);
        let final_norm = final_norms.next();
        require(final_norms.next().is_none())?;
        let (blocks, heads, is_causal) = blocks(branches, is_norm_first)?;

        let Step::Positions(positions) = &self[stream].step else { return None };
        let (steps, &[input]) = self.feed_forward(&self[stream].source) else { return None };
        let Step::Embedding(table) = &self[input].step else { return None };
        let transformer = Transformer {
            embedding: Arc::new(table.clone()),
            embedding_scale: embedding_scale(&steps)?,
            positions: Some(Arc::new(positions.clone())),
            embedding_norm: outer_norm,
            frequencies: None,
            longest: self.length,
            heads,
            is_causal,
            is_norm_first,
            blocks: blocks.into(),
            final_norm,
            readout,
            head,
            output: Arc::new(last.weight),
            output_bias: last.bias,
            output_activation,
        };
        transformer.check().ok().map(|()| transformer)
    }

    /// How `result` is computed from `stream`, and the norm that comes first.
    fn branch(&self, stream: usize, result: usize) -> Option<(Option<Norm>, Work)> {
        let (steps, start) = self.steps_back(result, stream);
        let Step::Attention { scores, values } = self[start].step else {
            require(start == stream)?;
            let norm = norm_of(steps.first()?);
            let stages = stages(steps[usize::from(norm.is_some())..].iter().copied())?;
            let [input, Stage::Activation(activation), output] = &stages[..] else { return None };
            let input = input.linear()?.clone();
            let output = output.linear()?.clone();
            return Some((
                norm,
                Work::Mlp(Mlp { norm: None, input, activation: *activation, output }),
            ));
        };

        let count = scores.heads * scores.width;
        let [queries, keys, values] =
            [scores.queries, scores.keys, values].map(|part| self.projection(part, count, stream));
        let parts = [queries?, keys?, values?];
        require(parts.iter().all(|part| part.norm == parts[0].norm) && parts[2].factor == 1.0)?;
        let weight = parts.iter().flat_map(|part| &part.weight).copied().collect();
        let bias = parts.iter().flat_map(|part| &part.bias).copied().collect();
        let block = TransformerBlock {
            attention_norm: None,
            attention_input: Linear {
                weight: Matrix::new(3 * count, self[stream].width, weight).ok()?,
                bias: Some(bias),
            },
            attention_scale: scores.scale * parts[0].factor * parts[1].factor,
            attention_output: only_linear(&steps)?,
            mlp: None,
        };
        let heads = Heads { queries: scores.heads, keys: scores.heads, width: scores.width };
        Some((
            parts[0].norm.clone(),
            Work::Attention { block: Box::new(block), heads, is_causal: scores.is_causal },
        ))
    }

    /// How `count` values of `part` are computed from `stream`.
    fn projection(&self, part: Part, count: usize, stream: usize) -> Option<Projection> {
        let mut signal = part.signal;
        let mut factor = 1.0;
        while let Step::Scale(scale) = self[signal].step {
            factor *= scale;
            signal = self[signal].source[0];
        }
        let (steps, start) = self.steps_back(signal, stream);
        require(start == stream)?;
        let norm = norm_of(steps.first()?);
        let Linear { weight, bias } = only_linear(&steps[usize::from(norm.is_some())..])?;
        let rows = part.first..part.first + count;
        let bias = bias.unwrap_or_else(|| vec![0.0; weight.rows()]).get(rows.clone())?.to_vec();
        let weight =
            weight.values()[rows.start * weight.columns()..rows.end * weight.columns()].to_vec();
        Some(Projection { norm, weight, bias, factor })
    }

    /// The feed-forward steps that end in `signal`, in order, and what they start from. That is `stream`
    /// at the earliest.
    fn steps_back(&self, mut signal: usize, stream: usize) -> (Vec<&Step>, usize) {
        let mut steps = Vec::new();
        while signal != stream
            && let step @ (Step::Stage(_) | Step::Affine(_)) = &self[signal].step
            && let [source] = self[signal].source[..]
        {
            steps.push(step);
            signal = source;
        }
        steps.reverse();
        (steps, signal)
    }
}

/// The queries, the keys or the values.
struct Projection {
    norm: Option<Norm>,
    weight: Vec<f32>,
    bias: Vec<f32>,
    /// What they are multiplied by afterwards.
    factor: f32,
}

/// The blocks of `branches`, which come from the top down, with the heads and the mask that all share.
fn blocks(
    branches: Vec<Branch>,
    is_norm_first: bool,
) -> Option<(Vec<TransformerBlock>, Heads, bool)> {
    let mut blocks = Vec::<TransformerBlock>::new();
    let mut shared = None;
    for Branch { inner_norm, work, outer_norm } in branches.into_iter().rev() {
        require(!is_norm_first || outer_norm.is_none())?;
        let norm = inner_norm.or(outer_norm);
        match work {
            Work::Attention { block, heads, is_causal } => {
                require(*shared.get_or_insert((heads, is_causal)) == (heads, is_causal))?;
                blocks.push(TransformerBlock { attention_norm: norm, ..*block });
            }
            Work::Mlp(mlp) => {
                require(blocks.last_mut()?.mlp.replace(Mlp { norm, ..mlp }).is_none())?
            }
        }
    }
    shared.map(|(heads, is_causal)| (blocks, heads, is_causal))
}

fn norm_of(step: &Step) -> Option<Norm> {
    let Step::Stage(Stage::LayerNorm { scale, shift, epsilon }) = step else { return None };
    Some(Norm {
        scale: scale.clone(),
        shift: Some(shift.clone()),
        epsilon: *epsilon,
        centres: true,
    })
}

/// The outer option is none unless `steps` are a norm or nothing.
fn only_norm(steps: &[&Step]) -> Option<Option<Norm>> {
    match steps {
        [] => Some(None),
        [step] => norm_of(step).map(Some),
        _ => None,
    }
}

fn only_linear(steps: &[&Step]) -> Option<Linear> {
    let [stage] = &stages(steps.iter().copied())?[..] else { return None };
    stage.linear().cloned()
}

/// The one factor that `steps` apply, if they do nothing else.
fn embedding_scale(steps: &[&Step]) -> Option<f32> {
    match steps {
        [] => Some(1.0),
        [Step::Affine(affine)] => {
            let shifts = affine.mean.iter().chain(&affine.shift).any(|&value| value != 0.0);
            let scale = *affine.scale.first()?;
            (!shifts && affine.scale.iter().all(|&other| other == scale)).then_some(scale)
        }
        _ => None,
    }
}

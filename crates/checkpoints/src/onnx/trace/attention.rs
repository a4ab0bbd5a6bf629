//! The operators of a transformer: positions, residual sums, and the steps of attention.

use super::Tracer;
use super::call::Call;
use super::signals::{Part, Scores, Step, Tag};
use crate::onnx::array::{Array, Kind, common_shape, require};
use autex_neural::weights::Matrix;

/// A score this low has a weight of exactly zero beside any that a network computes.
const MASKED: f64 = -1e9;

impl Tracer<'_> {
    /// The result of `call`, if it is one of those operators.
    pub(super) fn attention(&mut self, call: &Call) -> Option<Array> {
        let traced = Vec::from_iter(call.inputs.iter().flatten().filter(|input| input.is_traced()));
        match (call.operator(), &traced[..]) {
            ("Add", [left, right]) => self.residual_sum(left, right),
            ("MatMul", [left, right]) => match self.scores_of(left) {
                Some(weights) => self.mix(weights, left, right),
                None => self.score(left, right),
            },
            (_, [data]) => match self.scores_of(data) {
                Some(scores) => self.change_scores(call, scores, data),
                None if call.operator() == "Add" => self.add_positions(call, data),
                None => self.retagged(data, Step::Scale(factor(call)?)),
            },
            _ => None,
        }
    }

    pub(super) fn scores_of(&self, array: &Array) -> Option<Scores> {
        let Step::Scores(scores) = self.signals.first(array)?.step else { return None };
        Some(scores)
    }

    /// The sum of two signals, value by value.
    fn residual_sum(&mut self, left: &Array, right: &Array) -> Option<Array> {
        require(left.shape == right.shape)?;
        let sources = [only_signal(left)?, only_signal(right)?];
        let width = self.signals[sources[0]].width;
        require(self.signals[sources[1]].width == width)?;
        let sum = self.signals.add(Step::Sum, sources.to_vec(), width)?;
        self.generate(left.shape.clone(), |at| {
            let tag = Tag::from(left.values[at]);
            require(Tag::from(right.values[at]) == Tag { signal: sources[1], ..tag })?;
            Some(Tag { signal: sum, ..tag })
        })
    }

    /// The sum with a constant that has a vector for each position.
    fn add_positions(&mut self, call: &Call, data: &Array) -> Option<Array> {
        let summands = self.constant_beside(call, data)?;
        let signal = &self.signals[only_signal(data)?];
        let mut table = vec![None; signal.length * signal.width];
        for (tag, &summand) in tags(data).zip(summands.values.iter()) {
            let known = table.get_mut(tag.position * signal.width + tag.unit)?;
            require(*known.get_or_insert(summand as f32) == summand as f32)?;
        }
        let table =
            Matrix::new(signal.length, signal.width, table.into_iter().collect::<Option<_>>()?);
        self.retagged(data, Step::Positions(table.ok()?))
    }

    /// The product of each query of a head, a row of `queries`, with each of its keys, a column of `keys`.
    fn score(&mut self, queries: &Array, keys: &Array) -> Option<Array> {
        let product = Product::new(queries, keys)?;
        let width = product.depth;
        let [query_part, key_part] = [part(queries)?, part(keys)?];
        let length = self.signals.length;
        let heads = tags(queries).map(|tag| (tag.unit - query_part.first) / width + 1).max()?;
        let scores = Scores {
            queries: query_part,
            keys: key_part,
            heads,
            width,
            scale: 1.0,
            is_causal: false,
            are_weights: false,
        };
        let signal =
            self.signals.add(Step::Scores(scores), vec![query_part.signal], heads * length)?;

        // The position and the head whose values a lane has, all in order.
        let head_of = |lane: &mut dyn Iterator<Item = Tag>, part: Part| {
            let first = lane.next()?;
            require((first.unit - part.first).is_multiple_of(width))?;
            require(lane.zip(first.unit + 1..).all(|(tag, unit)| tag == Tag { unit, ..first }))?;
            Some((first.position, (first.unit - part.first) / width))
        };
        let rows = product.map_rows(|row| head_of(row, query_part))?;
        let columns = product.map_columns(|column| head_of(column, key_part))?;
        self.generate(product.shape(), |at| {
            let (row, column) = product.factors(at);
            let (position, head) = rows[row];
            let (key, key_head) = columns[column];
            (head == key_head).then_some(Tag { signal, position, unit: head * length + key })
        })
    }

    /// A factor, a causal mask or the softmax, in that order.
    fn change_scores(&mut self, call: &Call, mut scores: Scores, data: &Array) -> Option<Array> {
        let length = self.signals.length;
        let is_later = |tag: Tag| tag.unit % length > tag.position;
        match call.operator() {
            // Exporters look for a row that is masked whole, which no causal mask has.
            "IsNaN" if scores.are_weights => {
                return Some(Array { kind: Kind::Integer, ..data.zeros() });
            }
            _ if scores.are_weights => return None,
            "Mul" | "Div" if !scores.is_causal => scores.scale *= factor(call)?,
            "Add" => {
                let mask = self.constant_beside(call, data)?;
                if mask.uniform() != Some(0.0) {
                    let hides = |(tag, &summand): (Tag, &f64)| {
                        if is_later(tag) { summand <= MASKED } else { summand == 0.0 }
                    };
                    require(tags(data).zip(mask.values.iter()).all(hides))?;
                    scores.is_causal = true;
                }
            }
            "Where" => {
                let keeps_if_true = call.input(1)?.is_traced();
                require(call.input(if keeps_if_true { 2 } else { 1 })?.uniform()? <= MASKED)?;
                let condition = call.input(0)?.expanded(&data.shape, &mut self.allowance)?;
                let hides =
                    |(tag, &holds): (Tag, &f64)| is_later(tag) == ((holds != 0.0) != keeps_if_true);
                require(tags(data).zip(condition.values.iter()).all(hides))?;
                scores.is_causal = true;
            }
            "Softmax" => {
                let default = if self.graph.operator_set < 13 { 1 } else { -1 };
                require(
                    call.axis(default)? + 1 == data.shape.len()
                        && data.shape.last() == Some(&length),
                )?;
                for row in data.values.chunks(length) {
                    head_over_keys(&mut row.iter().map(|&tag| Tag::from(tag)), length)?;
                }
                scores.are_weights = true;
            }
            _ => return None,
        }
        self.retagged(data, Step::Scores(scores))
    }

    /// The mean of each head's `values`, by its `weights`.
    fn mix(&mut self, scores: Scores, weights: &Array, values: &Array) -> Option<Array> {
        let product = Product::new(weights, values)?;
        let length = self.signals.length;
        require(scores.are_weights && product.depth == length)?;
        let value_part = part(values)?;
        let step = Step::Attention { scores, values: value_part };
        let signal =
            self.signals.add(step, vec![only_signal(weights)?], scores.heads * scores.width)?;
        let rows = product.map_rows(|row| head_over_keys(row, length))?;
        let units = product.map_columns(|column| {
            let unit = column.next().filter(|first| first.position == 0)?.unit;
            require(
                column.zip(1..).all(|(tag, position)| tag.position == position && tag.unit == unit),
            )?;
            Some(unit - value_part.first)
        })?;
        self.generate(product.shape(), |at| {
            let (row, column) = product.factors(at);
            let (position, head) = rows[row];
            (units[column] / scores.width == head).then_some(Tag {
                signal,
                position,
                unit: units[column],
            })
        })
    }

    /// The other input of a sum with `data`, in the shape of that.
    fn constant_beside(&mut self, call: &Call, data: &Array) -> Option<Array> {
        let constant = call.inputs.iter().flatten().find(|input| !input.is_traced())?;
        require(common_shape(&data.shape, &constant.shape) == data.shape)?;
        constant.expanded(&data.shape, &mut self.allowance)
    }

    /// `data` after a `step` that leaves each value in its place.
    fn retagged(&mut self, data: &Array, step: Step) -> Option<Array> {
        let source = only_signal(data)?;
        let signal = self.signals.add(step, vec![source], self.signals[source].width)?;
        self.generate(data.shape.clone(), |at| Some(Tag { signal, ..Tag::from(data.values[at]) }))
    }

    fn generate(&mut self, shape: Vec<usize>, tag: impl Fn(usize) -> Option<Tag>) -> Option<Array> {
        Array::generate(Kind::Traced, shape, &mut self.allowance, |at| tag(at).map(f64::from))
    }
}

/// A batch of products of matrices.
struct Product<'a> {
    left: &'a Array,
    right: &'a Array,
    /// The rows of each left matrix, the length of its rows, and the columns of each right one.
    rows: usize,
    depth: usize,
    columns: usize,
}

impl<'a> Product<'a> {
    fn new(left: &'a Array, right: &'a Array) -> Option<Self> {
        let (batch, &[rows, depth]) = left.shape.split_last_chunk()?;
        let (other_batch, &[other_depth, columns]) = right.shape.split_last_chunk()?;
        require(batch == other_batch && depth == other_depth && rows * depth * columns > 0)?;
        Some(Self { left, right, rows, depth, columns })
    }

    fn shape(&self) -> Vec<usize> {
        [&self.left.shape[..self.left.shape.len() - 1], &[self.columns]].concat()
    }

    /// The row and the column, each counted through the whole batch, that give value `at` of the result.
    fn factors(&self, at: usize) -> (usize, usize) {
        let row = at / self.columns;
        (row, row / self.rows * self.columns + at % self.columns)
    }

    fn map_rows<T>(
        &self,
        read: impl Fn(&mut dyn Iterator<Item = Tag>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let rows = self.left.values.chunks(self.depth);
        rows.map(|row| read(&mut row.iter().map(|&tag| Tag::from(tag)))).collect()
    }

    fn map_columns<T>(
        &self,
        read: impl Fn(&mut dyn Iterator<Item = Tag>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let matrices = self.right.values.chunks(self.depth * self.columns);
        let columns =
            matrices.flat_map(|matrix| (0..self.columns).map(move |column| &matrix[column..]));
        columns
            .map(|rest| read(&mut rest.iter().step_by(self.columns).map(|&tag| Tag::from(tag))))
            .collect()
    }
}

/// The position and the head of a row of scores, if it has all `length` keys in order.
fn head_over_keys(row: &mut dyn Iterator<Item = Tag>, length: usize) -> Option<(usize, usize)> {
    let first = row.next().filter(|first| first.unit.is_multiple_of(length))?;
    require(row.zip(first.unit + 1..).all(|(tag, unit)| tag == Tag { unit, ..first }))?;
    Some((first.position, first.unit / length))
}

/// The one number by which `call` multiplies.
fn factor(call: &Call) -> Option<f32> {
    let [Some(left), Some(right)] = &call.inputs[..] else { return None };
    let (data, constant) = if left.is_traced() { (left, right) } else { (right, left) };
    require(common_shape(&data.shape, &constant.shape) == data.shape)?;
    match call.operator() {
        "Mul" => Some(constant.uniform()? as f32),
        "Div" if left.is_traced() => Some(constant.uniform()?.recip() as f32),
        _ => None,
    }
}

fn tags(array: &Array) -> impl Iterator<Item = Tag> {
    array.values.iter().map(|&tag| Tag::from(tag))
}

fn only_signal(array: &Array) -> Option<usize> {
    let signal = tags(array).next()?.signal;
    tags(array).all(|tag| tag.signal == signal).then_some(signal)
}

/// Where the values of `array` begin in their signal.
fn part(array: &Array) -> Option<Part> {
    Some(Part { signal: only_signal(array)?, first: tags(array).map(|tag| tag.unit).min()? })
}

//! Operators that compute on the word, as embeddings, feed-forward stages and poolings.

use super::Tracer;
use super::arithmetic::reduction;
use super::call::Call;
use super::signals::{Step, Tag};
use crate::onnx::array::{Array, Kind, common_shape, require};
use crate::onnx::proto;
use crate::tensor::Element;
use autex_neural::weights::{Activation, Affine, Linear, Pooling, Stage};

impl Tracer<'_> {
    pub(super) fn layer(&mut self, call: &Call) -> Option<Array> {
        let mut traced = call.inputs.iter().flatten().filter(|input| input.is_traced());
        let (Some(data), None) = (traced.next(), traced.next()) else {
            return self.attention(call);
        };
        if self.scores_of(data).is_some() && call.operator() != "Cast" {
            return self.attention(call);
        }
        if let Step::Symbols = self.signals.first(data)?.step {
            return self.read_symbols(call, data);
        }
        let last = data.shape.len().checked_sub(1);
        match call.operator() {
            "Cast" => {
                let element = proto::element(call.integer("to", 0).try_into().ok()?)?;
                let is_one_hot = matches!(self.signals.first(data)?.step, Step::OneHot);
                (is_one_hot || !matches!(element, Element::Integer(_))).then(|| data.clone())
            }
            "MatMul" | "Gemm" => self.linear(call, data),
            "Add" | "Sub" | "Mul" | "Div" => {
                self.with_constant(call, data).or_else(|| self.attention(call))
            }
            "Scaler" | "BatchNormalization" => self.standardise(call, data),
            "Conv" | "MaxPool" | "AveragePool" => self.windowed(call, data),
            "ReduceMean" => self.pool(call, Pooling::Mean),
            "ReduceMax" => self.pool(call, Pooling::Max),
            "ReduceSum" => self.pool(call, Pooling::Sum),
            "LayerNormalization" if call.axis(-1) == last => {
                let (scale, epsilon) = (call.input(1)?.floats(), call.float("epsilon", 1e-5));
                let shift = call.input(2).map_or_else(|| vec![0.0; scale.len()], Array::floats);
                require(self.signals.row_width(data) == data.shape.last().copied())?;
                self.keep_width(data, Step::Stage(Stage::LayerNorm { scale, shift, epsilon }))
            }
            operator => {
                let order = units_last(data);
                let spans_rows = call.axis(if self.graph.operator_set < 13 { 1 } else { -1 })
                    == last
                    && order.is_sorted()
                    && self.signals.row_width(data) == data.shape.last().copied();
                let activation = match operator {
                    "Relu" => Activation::Relu,
                    "LeakyRelu" => Activation::LeakyRelu(call.float("alpha", 0.01)),
                    "Elu" => Activation::Elu(call.float("alpha", 1.0)),
                    "Tanh" => Activation::Tanh,
                    "Sigmoid" => Activation::Sigmoid,
                    "Gelu" if call.text("approximate") == Some(b"tanh") => Activation::GeluTanh,
                    "Gelu" => Activation::Gelu,
                    "HardSigmoid" if call.float("beta", 0.5) == 0.5 => {
                        Activation::HardSigmoid(call.float("alpha", 0.2))
                    }
                    "Softsign" => Activation::Softsign,
                    "Softplus" => Activation::Softplus,
                    "Softmax" if spans_rows => Activation::Softmax,
                    "LogSoftmax" if spans_rows => Activation::LogSoftmax,
                    _ => return None,
                };
                let step = Step::Stage(Stage::Activation(activation));
                let turned = data.transposed(&order, &mut self.allowance)?;
                self.keep_width(&turned, step)?.transposed(&order, &mut self.allowance)
            }
        }
    }

    /// The numbers of symbols can be looked up, made one-hot, or compared with that of padding.
    fn read_symbols(&mut self, call: &Call, symbols: &Array) -> Option<Array> {
        let other = call.inputs.iter().flatten().find(|input| !input.is_traced());
        let number = other.and_then(Array::uniform);
        let everywhere = |truth: bool| {
            let values = vec![truth.into(); symbols.values.len()];
            Some(Array::new(Kind::Integer, symbols.shape.clone(), values))
        };
        match (call.operator(), number) {
            ("Cast", _) if call.integer("to", 0) != i64::from(proto::BOOLEAN) => {
                // A narrower type would not hold the number of every symbol.
                let element = proto::element(call.integer("to", 0).try_into().ok()?)?;
                (element.bytes() >= 4).then(|| symbols.clone())
            }
            ("Gather", _) if call.axis(0) == Some(0) => {
                let table = other.filter(|table| table.kind == Kind::Real)?.matrix()?;
                let width = table.columns();
                self.map_rows(symbols, &symbols.shape, Step::Embedding(table), [1, width])
            }
            ("OneHot", Some(count)) => {
                let axis = call.integer("axis", -1);
                require(axis == -1 || axis == symbols.shape.len() as i64)?;
                require(*call.input(2)?.values == [0.0, 1.0])?;
                self.map_rows(symbols, &symbols.shape, Step::OneHot, [1, count as usize])
            }
            // The newer exporter of PyTorch makes one-hot vectors by comparing with 0, 1, 2, ….
            ("Equal", None) => {
                let (&1, outer) = symbols.shape.split_last()? else { return None };
                let count = other?.values.len();
                require(other?.shape.last() == Some(&count))?;
                require(other?.integers().into_iter().eq(0..count as i64))?;
                self.map_rows(symbols, outer, Step::OneHot, [1, count])
            }
            ("Equal", Some(padding @ 0.0..)) => self.mask(padding).and(everywhere(false)),
            ("Greater", Some(0.0)) | ("Cast", _) => self.mask(0.0).and(everywhere(true)),
            ("Less", Some(0.0)) => everywhere(false),
            ("GreaterOrEqual", Some(0.0)) => everywhere(true),
            // Keras shifts negative numbers, in a term that is zero for every symbol.
            ("Add" | "Mul", _) => self.with_constant(call, symbols),
            _ => None,
        }
    }

    /// Notes that the trace holds only for words without `symbol`.
    fn mask(&mut self, symbol: f64) -> Option<()> {
        require(symbol.fract() == 0.0)?;
        require(*self.compared.get_or_insert(symbol as usize) == symbol as usize)
    }

    fn linear(&mut self, call: &Call, data: &Array) -> Option<Array> {
        require(call.integer("transA", 0) == 0)?;
        require(call.float("alpha", 1.0) == 1.0 && call.float("beta", 1.0) == 1.0)?;
        let weight = call.input(1)?.matrix()?;
        let weight = if call.integer("transB", 0) == 0 { weight.transposed() } else { weight };
        let widths = [weight.columns(), weight.rows()];
        let bias = match call.input(2) {
            Some(bias) => Some(bias.expanded(&[1, widths[1]], &mut self.allowance)?.floats()),
            None => None,
        };
        let (&width, outer) = data.shape.split_last()?;
        require(width == widths[0])?;
        self.map_rows(data, outer, Step::Stage(Stage::Linear(Linear { weight, bias })), widths)
    }

    /// Arithmetic with a constant, which must be the same for every row.
    fn with_constant(&mut self, call: &Call, data: &Array) -> Option<Array> {
        let is_first = call.input(0)?.is_traced();
        let constant = call.input(usize::from(is_first))?;
        require(common_shape(&data.shape, &constant.shape) == data.shape)?;
        let (order, allowance) = (units_last(data), &mut self.allowance);
        let values =
            constant.expanded(&data.shape, allowance)?.transposed(&order, allowance)?.floats();
        let data = &data.transposed(&order, allowance)?;
        let mut rows = values.chunks(self.signals.row_width(data)?);
        let row = rows.next().filter(|first| rows.all(|row| row == *first))?;
        let pairs = row.iter().map(|&value| match call.operator() {
            "Add" => (1.0, value),
            "Sub" if is_first => (1.0, -value),
            "Sub" => (-1.0, value),
            "Mul" => (value, 0.0),
            _ => (1.0 / value, 0.0),
        });
        self.affine(data, pairs.collect())?.transposed(&order, &mut self.allowance)
    }

    /// `(x − mean) · factor + shift`, for each value of a row.
    fn standardise(&mut self, call: &Call, data: &Array) -> Option<Array> {
        let [_, width] = data.shape[..] else { return None };
        let listed = |name| call.attribute(name).map(|attribute| attribute.floats.clone());
        let input = |at| call.input(at).map(Array::floats);
        let (mean, factor, shift) = if call.operator() == "Scaler" {
            (listed("offset")?, listed("scale")?, vec![0.0; width])
        } else {
            let (scales, epsilon) = (input(1)?.into_iter(), call.float("epsilon", 1e-5));
            let factor = |(scale, variance): (f32, f32)| scale / (variance + epsilon).sqrt();
            (input(3)?, scales.zip(input(4)?).map(factor).collect(), input(2)?)
        };
        require(self.signals.row_width(data) == Some(width))?;
        require([&mean, &factor, &shift].iter().all(|values| values.len() == width))?;
        self.keep_width(data, Step::Affine(Affine { mean, scale: factor, shift }))
    }

    /// Applies a factor and a summand to each value of a row.
    fn affine(&mut self, data: &Array, pairs: Vec<(f32, f32)>) -> Option<Array> {
        let is_all = |factor| pairs.iter().all(|&pair| pair == (factor, 0.0));
        let signal = self.signals.first(data)?;
        if is_all(1.0) {
            return Some(data.clone());
        }
        if is_all(0.0) {
            return Some(data.zeros());
        }
        if matches!(signal.step, Step::Pool(Pooling::Sum))
            && signal.width == pairs.len()
            && is_all(1.0 / self.signals[signal.source[0]].length as f32)
        {
            let (source, width) = (signal.source.clone(), signal.width);
            let sums = self.signals.rows(&data.values, width)?;
            let mean = self.signals.add(Step::Pool(Pooling::Mean), source, width)?;
            return self.tags(mean, &sums.positions, data.shape.clone());
        }
        let (scale, shift) = pairs.into_iter().unzip();
        self.keep_width(data, Step::Affine(Affine::new(scale, shift)))
    }

    /// A reduction over the positions, each of which it must read once.
    fn pool(&mut self, call: &Call, pooling: Pooling) -> Option<Array> {
        let (lanes, shape) = reduction(call, &mut self.allowance)?;
        let length = self.signals.first(&lanes)?.length;
        require(lanes.shape.last() == Some(&length))?;
        let along = |lane: &[f64]| {
            let first = Tag::from(lane[0]);
            let mut tags = lane.iter().map(|&tag| Tag::from(tag)).enumerate();
            tags.all(|(position, tag)| tag == Tag { position, ..first })
        };
        require(lanes.values.chunks(length).all(along))?;
        let firsts: Vec<_> = lanes.values.iter().step_by(length).copied().collect();
        let (source, width) = self.signals.side_by_side(&firsts)?;
        let pooled = self.signals.add(Step::Pool(pooling), source, width)?;
        self.tags(pooled, &vec![0; lanes.values.len() / length / width], shape)
    }

    fn keep_width(&mut self, data: &Array, step: Step) -> Option<Array> {
        let width = self.signals.row_width(data)?;
        let rows = self.map_rows(data, &[data.values.len() / width], step, [width; 2])?;
        Some(Array { shape: data.shape.clone(), ..rows })
    }

    /// Takes each row of `data` through `step`, which reads and gives so many values.
    fn map_rows(
        &mut self,
        data: &Array,
        outer: &[usize],
        step: Step,
        [reads, gives]: [usize; 2],
    ) -> Option<Array> {
        let rows = self.signals.rows(&data.values, reads)?;
        if matches!(step, Step::Embedding(_) | Step::OneHot) {
            require(matches!(self.signals[rows.source[0]].step, Step::Symbols))?;
        }
        let signal = self.signals.add(step, rows.source, gives)?;
        self.tags(signal, &rows.positions, [outer, &[gives]].concat())
    }

    /// The array whose rows are `signal` at each of `positions`.
    fn tags(&mut self, signal: usize, positions: &[usize], shape: Vec<usize>) -> Option<Array> {
        let width = self.signals[signal].width;
        Array::generate(Kind::Traced, shape, &mut self.allowance, |at| {
            Some(Tag { signal, position: *positions.get(at / width)?, unit: at % width }.into())
        })
    }
}

/// The order of axes that puts the units of `data` last, and back again. After a convolution they
/// lie along the second axis.
fn units_last(data: &Array) -> Vec<usize> {
    let mut order: Vec<_> = (0..data.shape.len()).collect();
    if let (&[_, (2..), .., _], Some(&stride)) = (&data.shape[..], data.strides().get(1))
        && data.values.get(stride).is_some_and(|&tag| Tag::from(tag).unit == 1)
    {
        order.swap(1, data.shape.len() - 1);
    }
    order
}

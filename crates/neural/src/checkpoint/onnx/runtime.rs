//! A whole graph, run by tract.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::{GraphProto, NodeProto, TensorProto};
use tract_onnx::prelude::*;
use tract_onnx::tract_hir::internal::{bail, ensure};

use super::inputs::{Feed, Inputs};
use super::{Graph, Signature};

/// How many plans for single lengths are kept.
const MAX_PLANS: usize = 256;

pub(super) struct Runtime {
    model: InferenceModel,
    inputs: Inputs,
    /// The type of each input, the word's first.
    types: Vec<DatumType>,
    /// A plan for all lengths, where tract can make one.
    general: Option<Arc<TypedRunnableModel>>,
    plans: FxHashMap<usize, Arc<TypedRunnableModel>>,
}

pub(super) struct Output {
    pub(super) shape: Vec<usize>,
    pub(super) values: Vec<f32>,
}

impl Runtime {
    pub(super) fn new(graph: &Graph, signature: Signature) -> Result<Self, String> {
        guarded(|| {
            let (bytes, folder) = &graph.file;
            // The shapes that a file declares are often those of the example that it was traced on.
            let reader = onnx().with_ignore_output_shapes(true).with_ignore_value_info(true);
            let mut proto = reader.proto_model_for_read(&mut &bytes[..])?;
            let Some(whole) = &mut proto.graph else { bail!("there is no graph") };
            check_recurrences(whole)?;
            whole.node.retain(|node| node.op_type != "ZipMap");
            spell_out_scalers(whole);
            whole.output = vec![Default::default()];
            whole.output[0].name = signature.output;
            let folder = folder.as_ref().and_then(|folder| folder.to_str());
            let model = reader.parse(&proto, folder)?.model;

            let types = (0..model.inputs.len()).map(|at| model.input_fact(at).ok()?.datum_type());
            let Some(types) = types.collect::<Option<Vec<_>>>() else {
                bail!("an input is untyped")
            };
            let Signature { inputs, fixed_length, .. } = signature;
            ensure!(types.len() == 1 + inputs.others.len(), "an input is not declared");
            let mut runtime = Self { model, inputs, types, general: None, plans: <_>::default() };
            if fixed_length.is_none() {
                let length = runtime.model.symbols.new_with_prefix("length");
                runtime.general = guarded(|| runtime.plan(length.into())).ok();
            }
            Ok(runtime)
        })
    }

    /// The output for a word of `length`, whose `value` is given by position and feature.
    pub(super) fn run(
        &mut self,
        length: usize,
        value: impl Fn(usize, usize) -> f32,
    ) -> Result<Output, String> {
        let inputs = guarded(|| self.tensors(length, value))?;
        let execute = |plan: &Arc<TypedRunnableModel>| {
            let outputs = plan.run(inputs.clone())?;
            let output = outputs[0].cast_to::<f32>()?;
            let values = output.to_plain_array_view::<f32>()?.iter().copied().collect();
            Ok(Output { shape: output.shape().to_vec(), values })
        };
        if let Some(Ok(output)) = self.general.as_ref().map(|plan| guarded(|| execute(plan))) {
            return Ok(output);
        }
        guarded(|| {
            if !self.plans.contains_key(&length) {
                if self.plans.len() == MAX_PLANS {
                    self.plans.retain(|&length, _| length < MAX_PLANS / 2);
                }
                self.plans.insert(length, self.plan(length.into())?);
            }
            execute(&self.plans[&length])
        })
    }

    fn feeds(&self) -> impl Iterator<Item = (&Feed, DatumType)> {
        let others = self.inputs.others.iter().map(|(feed, _)| feed);
        std::iter::once(&self.inputs.word).chain(others).zip(self.types.iter().copied())
    }

    fn plan(&self, length: TDim) -> TractResult<Arc<TypedRunnableModel>> {
        let mut model = self.model.clone();
        for (at, (feed, kind)) in self.feeds().enumerate() {
            model.set_input_fact(at, InferenceFact::dt_shape(kind, feed.shape(length.clone())))?;
        }
        model.into_optimized()?.into_runnable()
    }

    fn tensors(
        &self,
        length: usize,
        value: impl Fn(usize, usize) -> f32,
    ) -> TractResult<TVec<TValue>> {
        const MAX_VALUES: usize = 1 << 26;
        let place = self.inputs.places(length);
        let tensor = |(input, (feed, kind)): (usize, (&Feed, DatumType))| {
            let shape = feed.shape(length);
            let count = shape.iter().fold(1usize, |count, &length| count.saturating_mul(length));
            ensure!(count <= MAX_VALUES, "input {:?} is too large", feed.name);
            let values: Vec<f32> = match input.checked_sub(1) {
                None => (0..count).map(&place).map(|(at, feature)| value(at, feature)).collect(),
                Some(other) => vec![self.inputs.others[other].1.value(length) as f32; count],
            };
            Ok(Tensor::from_shape(&shape, &values)?.cast_to_dt(kind)?.into_owned().into())
        };
        self.feeds().enumerate().map(tensor).collect()
    }
}

/// tract runs each recurrent node as the plain cell, whatever the node's attributes say.
fn check_recurrences(graph: &GraphProto) -> TractResult<()> {
    for node in &graph.node {
        let mut subgraphs = node.attribute.iter().filter_map(|attribute| attribute.g.as_ref());
        subgraphs.try_for_each(check_recurrences)?;
        let plain: &[&str] = match node.op_type.as_str() {
            "RNN" => &["Tanh"],
            "GRU" => &["Sigmoid", "Tanh"],
            "LSTM" => &["Sigmoid", "Tanh", "Tanh"],
            _ => continue,
        };
        for attribute in &node.attribute {
            let is_heeded = match attribute.name.as_str() {
                "activations" => (attribute.strings.iter().zip(plain.iter().cycle()))
                    .all(|(name, plain)| name.eq_ignore_ascii_case(plain.as_bytes())),
                "direction" => attribute.s != b"reverse",
                "input_forget" => attribute.i == 0,
                name => name != "clip",
            };
            ensure!(is_heeded, "it would ignore `{}` of the {} node", attribute.name, node.op_type);
        }
    }
    Ok(())
}

/// tract lacks scikit-learn's `Scaler`, which is a subtraction and a product.
fn spell_out_scalers(graph: &mut GraphProto) {
    for node in std::mem::take(&mut graph.node) {
        let ("Scaler", [input], [output]) = (&*node.op_type, &node.input[..], &node.output[..])
        else {
            graph.node.push(node);
            continue;
        };
        let centred = format!("{output}/centred");
        for (operator, attribute, from, to) in
            [("Sub", "offset", input, &centred), ("Mul", "scale", &centred, output)]
        {
            let attributes = node.attribute.iter().filter(|other| other.name == attribute);
            let values: Vec<_> = attributes.flat_map(|found| found.floats.clone()).collect();
            let name = format!("{output}/{attribute}");
            graph.node.push(NodeProto {
                op_type: operator.into(),
                input: vec![from.clone(), name.clone()],
                output: vec![to.clone()],
                ..NodeProto::default()
            });
            graph.initializer.push(TensorProto {
                name,
                dims: vec![values.len() as i64],
                data_type: DataType::Float.into(),
                float_data: values,
                ..TensorProto::default()
            });
        }
    }
}

/// tract panics on some graphs that it cannot run.
fn guarded<T>(work: impl FnOnce() -> TractResult<T>) -> Result<T, String> {
    const SHOWN: usize = 300;
    let result = catch_unwind(AssertUnwindSafe(work)).map_err(|_| "it panicked")?;
    result.map_err(|error| format!("{error:#}").chars().take(SHOWN).collect())
}

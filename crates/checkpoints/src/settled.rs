//! Version 2 of `autex-network`: a safetensors file whose metadata lists every layer, so that
//! nothing about them is left open. `docs/formats.md` describes it.

mod transformer;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::transformer::write_settled_transformer;
use super::named::Named;
use super::tensor::Tensor;
use super::{Feeding, LoadError, Reading};
use autex_neural::TensorFile;
use autex_neural::weights::{
    Activation, Affine, Block, Cell, Folded, Front, Layer, Linear, Matrix, Pooling, Reduction,
    Stage, Transformer, Weights, Window,
};

const FORMAT: &str = "autex-network";

/// The layers without their tensors, each of which is named after its place here.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Layout {
    /// The stages from which the embedding was computed.
    #[serde(default)]
    front: Option<Vec<StageKind>>,
    blocks: Vec<BlockKind>,
    layers: Vec<LayerKind>,
    backward: Vec<LayerKind>,
    pooling: Pooling,
    head: Vec<StageKind>,
    feeding: Feeding,
    #[serde(default)]
    is_from_onnx: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
enum BlockKind {
    Convolution(Window),
    Pool(Window, Reduction),
    Stages(Vec<StageKind>),
    Recurrent { forward: LayerKind, backward: Option<LayerKind>, masked: Option<usize> },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LayerKind {
    cell: Cell,
    gate_activation: Option<Activation>,
    activation: Option<Activation>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
enum StageKind {
    Linear,
    Folded { has_first: bool, steps: Vec<StepKind> },
    Activation(Activation),
    LayerNorm { epsilon: f32 },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StepKind {
    Affine,
}

/// The contents of a file that holds `weights` with their reading, beside further `metadata`.
pub fn write_settled(
    weights: &Weights,
    feeding: Feeding,
    mut metadata: BTreeMap<String, String>,
) -> Result<Vec<u8>, serde_json::Error> {
    let mut writer = Writer::default();
    writer
        .matrices
        .extend(weights.embedding.iter().map(|table| ("embedding.weight".into(), table)));
    let layout = Layout {
        front: weights.front.as_ref().map(|front| writer.front(front)),
        blocks: numbered("blocks", &weights.blocks, |name, block| writer.block(name, block)),
        layers: numbered("layers", &weights.layers, |name, layer| writer.layer(name, layer)),
        backward: numbered("backward", &weights.backward, |name, layer| writer.layer(name, layer)),
        pooling: weights.pooling,
        head: numbered("head", &weights.head, |name, stage| writer.stage(name, stage)),
        feeding,
        is_from_onnx: weights.is_from_onnx,
    };
    metadata.insert("layout".into(), serde_json::to_string(&layout)?);
    Ok(writer.into_bytes(metadata))
}

/// What `each` makes of each of `parts`, given its name in the list.
fn numbered<'a, P, T, C: FromIterator<T>>(
    list: &str,
    parts: &'a [P],
    mut each: impl FnMut(&str, &'a P) -> T,
) -> C {
    parts.iter().enumerate().map(|(place, part)| each(&format!("{list}.{place}"), part)).collect()
}

#[derive(Default)]
struct Writer<'a> {
    matrices: Vec<(String, &'a Matrix)>,
    vectors: Vec<(String, &'a [f32])>,
}

impl<'a> Writer<'a> {
    fn into_bytes(self, mut metadata: BTreeMap<String, String>) -> Vec<u8> {
        metadata.insert("format".into(), FORMAT.into());
        metadata.insert("version".into(), "2".into());
        let mut file = TensorFile::new(metadata);
        self.matrices.into_iter().for_each(|(name, matrix)| file.matrix(name, matrix));
        self.vectors.into_iter().for_each(|(name, values)| file.vector(name, values));
        file.into_bytes()
    }

    fn front(&mut self, front: &'a Front) -> Vec<StageKind> {
        let table = front.embedding.iter().map(|table| ("front.embedding.weight".into(), table));
        self.matrices.extend(table);
        numbered("front", &front.stages, |name, stage| self.stage(name, stage))
    }

    fn step(&mut self, name: &str, step: &'a Affine) -> StepKind {
        self.vector(format!("{name}.mean"), Some(&step.mean));
        self.vector(format!("{name}.scale"), Some(&step.scale));
        self.vector(format!("{name}.shift"), Some(&step.shift));
        StepKind::Affine
    }

    fn block(&mut self, name: &str, block: &'a Block) -> BlockKind {
        match block {
            Block::Convolution(window, linear) => {
                self.linear(name, linear);
                BlockKind::Convolution(*window)
            }
            Block::Pool(window, reduction) => BlockKind::Pool(*window, *reduction),
            Block::Stages(stages) => {
                BlockKind::Stages(numbered(name, stages, |name, stage| self.stage(name, stage)))
            }
            Block::Recurrent { forward, backward, masked } => BlockKind::Recurrent {
                forward: self.layer(&format!("{name}.forward"), forward),
                backward: backward
                    .as_ref()
                    .map(|layer| self.layer(&format!("{name}.backward"), layer)),
                masked: *masked,
            },
        }
    }

    fn layer(&mut self, name: &str, layer: &'a Layer) -> LayerKind {
        self.linear(&format!("{name}.input"), &layer.input);
        self.linear(&format!("{name}.recurrent"), &layer.recurrent);
        let projection =
            layer.projection.iter().map(|matrix| (format!("{name}.projection"), matrix));
        self.matrices.extend(projection);
        self.vector(format!("{name}.start_hidden"), layer.start_hidden.as_deref());
        self.vector(format!("{name}.start_cell"), layer.start_cell.as_deref());
        let &Layer { cell, gate_activation, activation, .. } = layer;
        LayerKind { cell, gate_activation, activation }
    }

    fn stage(&mut self, name: &str, stage: &'a Stage) -> StageKind {
        match stage {
            Stage::Linear(linear) => {
                self.linear(name, linear);
                StageKind::Linear
            }
            Stage::Folded(folded) => {
                self.linear(name, &folded.linear);
                folded.first.iter().for_each(|first| self.linear(&format!("{name}.first"), first));
                let steps = numbered(name, &folded.steps, |name, step| self.step(name, step));
                StageKind::Folded { has_first: folded.first.is_some(), steps }
            }
            Stage::Activation(activation) => StageKind::Activation(*activation),
            Stage::LayerNorm { scale, shift, epsilon } => {
                self.vector(format!("{name}.weight"), Some(scale));
                self.vector(format!("{name}.bias"), Some(shift));
                StageKind::LayerNorm { epsilon: *epsilon }
            }
        }
    }

    fn linear(&mut self, name: &str, linear: &'a Linear) {
        self.matrices.push((format!("{name}.weight"), &linear.weight));
        self.vector(format!("{name}.bias"), linear.bias.as_deref());
    }

    fn vector(&mut self, name: String, values: Option<&'a [f32]>) {
        self.vectors.extend(values.map(|values| (name, values)));
    }
}

/// A network whose file leaves nothing about its layers open.
pub(super) enum Settled {
    Recurrent(Box<Weights>, Feeding),
    Transformer(Box<Transformer>, Feeding),
}

impl Settled {
    /// Whether a safetensors file with this metadata is one. Version 1 is a plain state dict.
    pub(super) fn is_declared(metadata: &BTreeMap<String, String>) -> Result<bool, LoadError> {
        let entry = |key: &str| metadata.get(key).map(String::as_str);
        match (entry("format"), entry("version")) {
            (Some(FORMAT), Some("2")) => Ok(true),
            (Some(FORMAT), Some(version)) if version != "1" => {
                Err(LoadError::Unsupported(format!(
                    "this is version {} of {FORMAT}, which needs a newer autex",
                    version.escape_debug()
                )))
            }
            _ => Ok(false),
        }
    }

    pub(super) fn read(
        tensors: Vec<Tensor>,
        metadata: &BTreeMap<String, String>,
    ) -> Result<Self, LoadError> {
        if let Some(layout) = metadata.get("transformer") {
            return transformer::read(Reader(tensors.into_iter().collect()), layout);
        }
        let layout = metadata.get("layout").map_or("", String::as_str);
        let layout: Layout = serde_json::from_str(layout)
            .map_err(|cause| LoadError::damaged(format!("its layout: {cause}")))?;
        let mut reader = Reader(tensors.into_iter().collect());

        let mut weights = Weights::new(
            reader.all("layers", &layout.layers, Reader::layer)?,
            reader.all("head", &layout.head, Reader::stage)?,
        );
        weights.embedding = reader.0.optional_matrix("embedding.weight")?;
        weights.blocks = reader.all("blocks", &layout.blocks, Reader::block)?;
        weights.backward = reader.all("backward", &layout.backward, Reader::layer)?;
        weights.pooling = layout.pooling;
        weights.is_from_onnx = layout.is_from_onnx;
        if let Some(stages) = &layout.front {
            let embedding = reader.0.optional_matrix("front.embedding.weight")?;
            let stages = reader.all("front", stages, Reader::stage)?;
            weights.front = Some(Front { embedding, stages });
        }
        reader.0.finish(|_| false)?;
        weights.check()?;
        if layout.feeding.padding.is_some_and(|padding| padding.input >= weights.inputs()) {
            return Err(LoadError::damaged("its padding is none of its inputs"));
        }
        Ok(Self::Recurrent(Box::new(weights), layout.feeding))
    }

    pub(super) fn reading(&self) -> Reading {
        match *self {
            Self::Recurrent(ref weights, feeding) => {
                Reading::Recurrent { weights: weights.clone(), feeding }
            }
            Self::Transformer(ref weights, feeding) => {
                Reading::Transformer { weights: weights.clone(), feeding }
            }
        }
    }
}

struct Reader(Named);

impl Reader {
    fn all<K, T>(
        &mut self,
        list: &str,
        kinds: &[K],
        read: fn(&mut Self, &str, &K) -> Result<T, LoadError>,
    ) -> Result<Vec<T>, LoadError> {
        numbered(list, kinds, |name, kind| read(self, name, kind))
    }

    fn block(&mut self, name: &str, kind: &BlockKind) -> Result<Block, LoadError> {
        Ok(match kind {
            BlockKind::Convolution(window) => Block::Convolution(*window, self.0.linear(name)?),
            BlockKind::Pool(window, reduction) => Block::Pool(*window, *reduction),
            BlockKind::Stages(stages) => Block::Stages(self.all(name, stages, Self::stage)?),
            BlockKind::Recurrent { forward, backward, masked } => {
                let forward = self.layer(&format!("{name}.forward"), forward)?.into();
                let backward =
                    backward.as_ref().map(|kind| self.layer(&format!("{name}.backward"), kind));
                let backward = backward.transpose()?.map(Box::new);
                Block::Recurrent { forward, backward, masked: *masked }
            }
        })
    }

    fn layer(&mut self, name: &str, kind: &LayerKind) -> Result<Layer, LoadError> {
        let input = self.0.linear(&format!("{name}.input"))?;
        let recurrent = self.0.linear(&format!("{name}.recurrent"))?;
        let mut layer = Layer::new(kind.cell, input, recurrent);
        layer.gate_activation = kind.gate_activation;
        layer.activation = kind.activation;
        layer.projection = self.0.optional_matrix(&format!("{name}.projection"))?;
        layer.start_hidden = self.0.optional_vector(&format!("{name}.start_hidden"))?;
        layer.start_cell = self.0.optional_vector(&format!("{name}.start_cell"))?;
        Ok(layer)
    }

    fn stage(&mut self, name: &str, kind: &StageKind) -> Result<Stage, LoadError> {
        Ok(match *kind {
            StageKind::Linear => Stage::Linear(self.0.linear(name)?),
            StageKind::Folded { has_first, ref steps } => Stage::Folded(Box::new(Folded {
                linear: self.0.linear(name)?,
                first: has_first.then(|| self.0.linear(&format!("{name}.first"))).transpose()?,
                steps: self.all(name, steps, Self::step)?,
            })),
            StageKind::Activation(activation) => Stage::Activation(activation),
            StageKind::LayerNorm { epsilon } => Stage::LayerNorm {
                scale: self.0.vector(&format!("{name}.weight"))?,
                shift: self.0.vector(&format!("{name}.bias"))?,
                epsilon,
            },
        })
    }

    fn step(&mut self, name: &str, _: &StepKind) -> Result<Affine, LoadError> {
        Ok(Affine {
            mean: self.0.vector(&format!("{name}.mean"))?,
            scale: self.0.vector(&format!("{name}.scale"))?,
            shift: self.0.vector(&format!("{name}.shift"))?,
        })
    }
}

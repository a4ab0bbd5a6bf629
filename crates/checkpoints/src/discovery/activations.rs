//! What stands between the parts: activations and local pooling. They leave no tensors, so only a
//! pickled `Sequential` tells.

use super::order::numbered;
use super::parts::{Body, Part};
use crate::state_dict::{Kind, Module, StateDict};
use crate::{Conventions, LoadError};
use autex_neural::weights::{Activation, Block, Reduction, Stage, Window};

type Choice = (&'static str, Option<Activation>);

const NONE: Choice = ("none", None);
const RELU: Choice = ("relu", Some(Activation::Relu));
const TANH: Choice = ("tanh", Some(Activation::Tanh));
const SIGMOID: Choice = ("sigmoid", Some(Activation::Sigmoid));
const HIDDEN: [Choice; 10] = [
    RELU,
    TANH,
    NONE,
    SIGMOID,
    ("gelu", Some(Activation::Gelu)),
    ("leaky-relu", Some(Activation::LeakyRelu(0.01))),
    ("elu", Some(Activation::Elu(1.0))),
    ("silu", Some(Activation::Silu)),
    ("selu", Some(Activation::Selu)),
    ("mish", Some(Activation::Mish)),
];
/// The slopes that people give a leaky ReLU, PyTorch's default first.
pub(crate) const SLOPES: [(&str, f32); 4] =
    [("0.01", 0.01), ("0.1", 0.1), ("0.2", 0.2), ("0.3", 0.3)];
const OUTPUT: [Choice; 5] = [
    NONE,
    SIGMOID,
    ("softmax", Some(Activation::Softmax)),
    ("log-softmax", Some(Activation::LogSoftmax)),
    TANH,
];

pub(super) struct Activations<'a> {
    state_dict: &'a StateDict,
    /// The likeliest activation of a hidden layer.
    hidden: Option<Choice>,
    conventions: &'a mut Conventions,
}

impl<'a> Activations<'a> {
    pub(super) fn new(
        state_dict: &'a StateDict,
        has_own_activation: bool,
        conventions: &'a mut Conventions,
    ) -> Result<Self, LoadError> {
        // Where no layer asks for it, the activation that the user names can only be the head's.
        let named = conventions.given("activation").filter(|_| !has_own_activation);
        let named = HIDDEN.into_iter().find(|(name, _)| Some(*name) == named);
        let mut activations = Self { state_dict, hidden: named, conventions };
        if named.is_none() {
            activations.hidden = unplaced(state_dict, &HIDDEN).find(|&found| found != SIGMOID);
        }
        let is_free = |module: &&Module| module.sequence.is_none();
        for module in state_dict.modules.iter().filter(is_free) {
            // Such a module is called from code, most likely as the activation of the hidden layers.
            if let Kind::Unknown(class) = &module.kind {
                let choice = activations.unknown(class)?;
                activations.hidden = choice.1.map(|_| choice).or(activations.hidden);
            }
        }
        Ok(activations)
    }

    /// What stands before the first part of a head. Unless that `is_open`, only a `Sequential` can
    /// put anything there.
    pub(super) fn before(&mut self, first: &Part, is_open: bool) -> Result<Vec<Block>, LoadError> {
        let recorded = self.preceding(first)?;
        if !recorded.is_empty() || !is_open {
            return Ok(recorded);
        }
        Ok(vec![Block::Stages(self.ask("state-activation", NONE, &[RELU, TANH])?)])
    }

    pub(super) fn between(
        &mut self,
        first: &Part,
        second: &Part,
        first_is_embedding: bool,
    ) -> Result<Vec<Block>, LoadError> {
        let state_dict = self.state_dict;
        let sequence = |part: &Part| state_dict.module(part.module())?.sequence.as_ref();
        let mut recorded = self.following(first)?;
        let is_certain = sequence(first).is_some() && sequence(first) == sequence(second);
        if !is_certain {
            recorded.extend(self.preceding(second)?);
        }
        if is_certain || !recorded.is_empty() {
            return Ok(recorded);
        }

        // How many places of a `Sequential` lie between the two. A `ModuleList` never has any.
        let gap = numbered(first.module()).zip(numbered(second.module()));
        let gap = gap.filter(|(a, b)| a.0 == b.0).map(|(a, b)| b.1.saturating_sub(a.1 + 1));
        let likeliest = self.hidden.unwrap_or(RELU);
        let stages = match (&first.body, &second.body) {
            (Body::Stack(_), Body::Stack(_)) => Vec::new(),
            (Body::Stack(_), _) => self.ask("state-activation", NONE, &[RELU, TANH])?,
            _ if first_is_embedding => self.ask("embedding-activation", NONE, &[RELU, TANH])?,
            (Body::Matrix(_), Body::Stack(_) | Body::Convolution(..)) => {
                self.ask("input-activation", self.hidden.unwrap_or(NONE), &[NONE, RELU, TANH])?
            }
            (Body::Convolution(..), Body::Norm { .. }) => Vec::new(),
            _ if self.follows_convolution(first) => {
                let likeliest = if sequence(first).is_some() { NONE } else { likeliest };
                let stages = self.ask("convolution-activation", likeliest, &HIDDEN)?;
                return Ok([Block::Stages(stages)].into_iter().chain(self.pool()?).collect());
            }
            (Body::Norm { .. }, _) if gap.is_none_or(|gap| gap == 0) => {
                self.ask("norm-activation", NONE, &HIDDEN)?
            }
            (_, Body::Norm { .. }) if gap.is_none_or(|gap| gap == 0) => {
                self.ask("pre-norm-activation", NONE, &HIDDEN)?
            }
            _ => self.ask("head-activation", likeliest, &HIDDEN)?,
        };
        Ok(vec![Block::Stages(stages)])
    }

    /// Whether `part` is a convolution, or the normalisation of one.
    fn follows_convolution(&self, part: &Part) -> bool {
        let is_convolution = |shape: &[usize]| shape.len() == 3 && shape[0] == part.widths().1;
        match part.body {
            Body::Norm { .. } => self.state_dict.tensors.iter().any(|it| is_convolution(&it.shape)),
            _ => matches!(part.body, Body::Convolution(..)),
        }
    }

    /// The local pooling after a convolution.
    fn pool(&mut self) -> Result<Option<Block>, LoadError> {
        let over = |size, reduction| {
            let window = Window { size, stride: size, dilation: 1, margins: Some([0, 0]) };
            Some(Block::Pool(window, reduction))
        };
        let mut options = vec![
            ("none", None),
            ("max-2", over(2, Reduction::Max)),
            ("max-3", over(3, Reduction::Max)),
            ("max-4", over(4, Reduction::Max)),
            ("mean-2", over(2, Reduction::Mean)),
        ];
        let mut modules = self.state_dict.modules.iter();
        if let Some(pool) = modules.find_map(|it| pool(it).filter(|_| it.sequence.is_none())) {
            options.splice(.., [("module", Some(pool)), ("none", None)]);
        }
        self.conventions.choose("convolution-pooling", &options)
    }

    /// What is applied to the outputs of the last part.
    pub(super) fn after(&mut self, last: &Part) -> Result<Vec<Stage>, LoadError> {
        let recorded = self.following(last)?;
        if recorded.is_empty() {
            let found = unplaced(self.state_dict, &OUTPUT).find(|&found| found != TANH);
            return self.ask("output", found.unwrap_or(NONE), &OUTPUT);
        }
        let stages = recorded.into_iter().map(|block| match block {
            Block::Stages(stages) => Ok(stages),
            _ => Err(LoadError::Unsupported("the network pools its outputs".into())),
        });
        Ok(stages.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn ask(
        &mut self,
        name: &str,
        likeliest: Choice,
        all: &[Choice],
    ) -> Result<Vec<Stage>, LoadError> {
        Ok(self.choose(name, likeliest, all)?.1.map(Stage::Activation).into_iter().collect())
    }

    fn choose(
        &mut self,
        name: &str,
        likeliest: Choice,
        all: &[Choice],
    ) -> Result<Choice, LoadError> {
        let others = all.iter().filter(|other| other.0 != likeliest.0);
        let options: Vec<_> =
            [&likeliest].into_iter().chain(others).map(|&it| (it.0, it)).collect();
        let (answer, activation) = self.conventions.choose(name, &options)?;
        // A small slope is so close to ReLU that a check could take the one for the other.
        let is_pickled = || unplaced(self.state_dict, &HIDDEN).any(|found| found.1 == activation);
        if matches!(activation, Some(Activation::LeakyRelu(_))) && !is_pickled() {
            let slope = self.conventions.choose("negative-slope", &SLOPES)?;
            return Ok((answer, Some(Activation::LeakyRelu(slope))));
        }
        Ok((answer, activation))
    }

    /// What a module of the user's own `class` does. Its name is a hint, and no more.
    fn unknown(&mut self, class: &str) -> Result<Choice, LoadError> {
        let name = class.to_lowercase().replace("swish", "silu");
        let named = HIDDEN.into_iter().find(|choice| choice.0.replace('-', "") == name);
        self.choose(&format!("module-{}", class.escape_debug()), named.unwrap_or(NONE), &HIDDEN)
    }

    /// The modules of the part's `Sequential`, before it and after it.
    fn neighbours(&self, part: &Part) -> [Vec<&'a Module>; 2] {
        let modules = &self.state_dict.modules;
        let at = modules.iter().position(|module| module.name == part.module());
        let Some(at) = at.filter(|&at| modules[at].sequence.is_some()) else {
            return Default::default();
        };
        [&modules[..at], &modules[at + 1..]].map(|side| {
            side.iter().filter(|other| other.sequence == modules[at].sequence).collect()
        })
    }

    fn following(&mut self, part: &Part) -> Result<Vec<Block>, LoadError> {
        let [_, after] = self.neighbours(part);
        self.blocks(after.into_iter().take_while(|module| is_weightless(module)))
    }

    fn preceding(&mut self, part: &Part) -> Result<Vec<Block>, LoadError> {
        let [before, _] = self.neighbours(part);
        let opens_sequence = before.iter().all(|module| is_weightless(module));
        self.blocks(before.into_iter().filter(|_| opens_sequence))
    }

    fn blocks(
        &mut self,
        modules: impl Iterator<Item = &'a Module>,
    ) -> Result<Vec<Block>, LoadError> {
        let mut blocks = Vec::new();
        for module in modules {
            let activation = match &module.kind {
                Kind::Activation(activation) => Some(*activation),
                Kind::Unknown(class) => self.unknown(class)?.1,
                _ => None,
            };
            let stages = activation.map(|it| Block::Stages(vec![Stage::Activation(it)]));
            blocks.extend(stages.or_else(|| pool(module)));
        }
        Ok(blocks)
    }
}

fn is_weightless(module: &Module) -> bool {
    matches!(module.kind, Kind::Activation(_) | Kind::Pool(..) | Kind::Inert | Kind::Unknown(_))
}

fn pool(module: &Module) -> Option<Block> {
    let Kind::Pool(window, reduction) = module.kind else { return None };
    Some(Block::Pool(window, reduction))
}

/// The activation modules of these kinds that no `Sequential` holds, as in `self.relu = nn.ReLU()`.
fn unplaced(state_dict: &StateDict, kinds: &[Choice]) -> impl Iterator<Item = Choice> {
    use std::mem::discriminant;
    state_dict.modules.iter().filter(|module| module.sequence.is_none()).filter_map(|module| {
        let Kind::Activation(found) = module.kind else { return None };
        let is_its =
            |kind: &&Choice| kind.1.is_some_and(|kind| discriminant(&kind) == discriminant(&found));
        Some((kinds.iter().find(is_its)?.0, Some(found)))
    })
}

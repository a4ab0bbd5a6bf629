//! The activations between the parts. They leave no tensors, so only a pickled `Sequential` tells.

use super::order::numbered;
use super::parts::{Body, Part};
use crate::checkpoint::state_dict::{Kind, Module, StateDict};
use crate::checkpoint::{Conventions, LoadError};
use crate::weights::{Activation, Stage};

type Choice = (&'static str, Option<Activation>);

const NONE: Choice = ("none", None);
const RELU: Choice = ("relu", Some(Activation::Relu));
const TANH: Choice = ("tanh", Some(Activation::Tanh));
const SIGMOID: Choice = ("sigmoid", Some(Activation::Sigmoid));
const HIDDEN: [Choice; 8] = [
    RELU,
    TANH,
    NONE,
    SIGMOID,
    ("gelu", Some(Activation::Gelu)),
    ("leaky-relu", Some(Activation::LeakyRelu(0.01))),
    ("elu", Some(Activation::Elu(1.0))),
    ("silu", Some(Activation::Silu)),
];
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
        has_elman_layer: bool,
        conventions: &'a mut Conventions,
    ) -> Result<Self, LoadError> {
        for module in &state_dict.modules {
            if let Kind::Unsupported(class) = &module.kind {
                let name = module.name.escape_debug();
                return Err(LoadError::Unsupported(format!(
                    "module {name} is a torch.nn.{class} that autex cannot follow; export the network to ONNX"
                )));
            }
        }
        // Where there is no Elman layer, the activation that the user names can only be the head's.
        let named = conventions.given("activation").filter(|_| !has_elman_layer);
        let named = HIDDEN.into_iter().find(|(name, _)| Some(*name) == named);
        let hidden =
            named.or_else(|| unplaced(state_dict, &HIDDEN).find(|&found| found != SIGMOID));
        Ok(Self { state_dict, hidden, conventions })
    }

    pub(super) fn between(
        &mut self,
        first: &Part,
        second: &Part,
        first_is_embedding: bool,
    ) -> Result<Vec<Stage>, LoadError> {
        let sequence = |part: &Part| self.state_dict.module(part.module())?.sequence.as_ref();
        let mut recorded = self.following(first);
        let is_certain = sequence(first).is_some() && sequence(first) == sequence(second);
        if !is_certain {
            recorded.extend(self.preceding(second));
        }
        let is_stack = |part: &Part| matches!(part.body, Body::Stack(_));
        if is_stack(first) && is_stack(second) && !recorded.is_empty() {
            return Err(second.tensor.misplaced());
        }
        if is_certain || !recorded.is_empty() {
            return Ok(recorded);
        }

        // How many places of a `Sequential` lie between the two. A `ModuleList` never has any.
        let gap = numbered(first.module()).zip(numbered(second.module()));
        let gap = gap.filter(|(a, b)| a.0 == b.0).map(|(a, b)| b.1.saturating_sub(a.1 + 1));
        let likeliest = self.hidden.unwrap_or(RELU);
        match (&first.body, &second.body) {
            (Body::Stack(_), Body::Stack(_)) => Ok(Vec::new()),
            (Body::Stack(_), _) => self.ask("state-activation", NONE, &[RELU, TANH]),
            _ if first_is_embedding => self.ask("embedding-activation", NONE, &[RELU, TANH]),
            (Body::Matrix(_), Body::Stack(_)) => {
                self.ask("input-activation", self.hidden.unwrap_or(NONE), &[NONE, RELU, TANH])
            }
            (Body::Norm { .. }, _) if gap.is_none_or(|gap| gap == 0) => {
                self.ask("norm-activation", NONE, &HIDDEN)
            }
            (_, Body::Norm { .. }) if gap.is_none_or(|gap| gap == 0) => {
                self.ask("pre-norm-activation", NONE, &HIDDEN)
            }
            _ => self.ask("head-activation", likeliest, &HIDDEN),
        }
    }

    /// What is applied to the outputs of the last part.
    pub(super) fn after(&mut self, last: &Part) -> Result<Vec<Stage>, LoadError> {
        let recorded = self.following(last);
        if !recorded.is_empty() {
            return Ok(recorded);
        }
        let found = unplaced(self.state_dict, &OUTPUT).find(|&found| found != TANH);
        self.ask("output", found.unwrap_or(NONE), &OUTPUT)
    }

    fn ask(
        &mut self,
        name: &str,
        likeliest: Choice,
        all: &[Choice],
    ) -> Result<Vec<Stage>, LoadError> {
        let mut options = vec![likeliest];
        options.extend(all.iter().filter(|other| other.0 != likeliest.0));
        Ok(self.conventions.choose(name, &options)?.map(Stage::Activation).into_iter().collect())
    }

    /// The modules of the part's `Sequential`, before it and after it.
    fn neighbours(&self, part: &Part) -> [Vec<&Module>; 2] {
        let modules = &self.state_dict.modules;
        let at = modules.iter().position(|module| module.name == part.module());
        let Some(at) = at.filter(|&at| modules[at].sequence.is_some()) else {
            return Default::default();
        };
        [&modules[..at], &modules[at + 1..]].map(|side| {
            side.iter().filter(|other| other.sequence == modules[at].sequence).collect()
        })
    }

    fn following(&self, part: &Part) -> Vec<Stage> {
        let [_, after] = self.neighbours(part);
        after.into_iter().take_while(|module| is_weightless(module)).filter_map(stage).collect()
    }

    fn preceding(&self, part: &Part) -> Vec<Stage> {
        let [before, _] = self.neighbours(part);
        let opens_sequence = before.iter().all(|module| is_weightless(module));
        before.into_iter().filter(|_| opens_sequence).filter_map(stage).collect()
    }
}

fn is_weightless(module: &Module) -> bool {
    matches!(module.kind, Kind::Activation(_) | Kind::Inert)
}

fn stage(module: &Module) -> Option<Stage> {
    if let Kind::Activation(activation) = module.kind {
        Some(Stage::Activation(activation))
    } else {
        None
    }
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

//! The order of the parts: perhaps an embedding, feed-forward layers, recurrent ones, and a head.

use super::parts::{Body, Part};
use super::{Input, mentions};
use crate::state_dict::{Kind, StateDict};
use crate::{Conventions, LoadError};
use autex_neural::weights::Layer;

/// The search tries the file's own order first, so it can stop long before it has tried them all.
const MAX_STEPS: usize = 4096;
const MAX_OFFERED: usize = 6;

#[derive(Clone, Debug, Default)]
pub(super) struct Order {
    /// Positions in the list of parts.
    pub(super) parts: Vec<usize>,
    /// Whether the first is an embedding.
    pub(super) embeds: bool,
    /// Whether the head reads the final states of all layers, and not just the top one's.
    pub(super) reads_all_layers: bool,
}

/// The likeliest order in which each part reads as many values as the one before it gives.
pub(super) fn arrange(
    state_dict: &StateDict,
    parts: &[Part],
    input: Input,
    conventions: &mut Conventions,
) -> Result<Order, LoadError> {
    let mut search = OrderSearch { state_dict, parts, input, steps: 0, longest: Vec::new() };
    let mut complete = search.all(false);
    if complete.is_empty() {
        let mut left_out = parts.iter().enumerate().filter(|(at, _)| !search.longest.contains(at));
        let Some((_, part)) = left_out.next() else {
            return Err(LoadError::Unsupported("the network's output layer is missing".into()));
        };
        complete = search.all(true);
        if complete.is_empty() {
            return Err(part.tensor.misplaced());
        }
        // A head of that width may as well read two poolings side by side, so it is not assumed.
        if !conventions.choose("pooling", &[("last", false), ("all-layers", true)])? {
            return Err(LoadError::WideHead(part.tensor.name.escape_debug().to_string()));
        }
    }
    complete.sort_by_cached_key(|order| search.oddness(order));
    complete.truncate(MAX_OFFERED);
    let options: Vec<_> = complete.into_iter().map(|order| (search.name(&order), order)).collect();
    conventions.choose("order", &options)
}

struct OrderSearch<'a> {
    state_dict: &'a StateDict,
    parts: &'a [Part<'a>],
    input: Input,
    steps: usize,
    /// The most parts that fitted together, for naming one that does not.
    longest: Vec<usize>,
}

impl OrderSearch<'_> {
    /// The orders in which all parts fit.
    fn all(&mut self, reads_all_layers: bool) -> Vec<Order> {
        let mut complete = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let (reads, gives) = part.widths();
            for (embeds, width) in [(true, reads), (false, gives)] {
                if self.may_be(part, embeds) && (!embeds || self.input == Input::Symbols) {
                    let mut order = Order { parts: vec![index], embeds, reads_all_layers };
                    self.steps = 0;
                    self.extend(&mut order, width, &mut complete);
                }
            }
        }
        complete
    }

    /// How many values the final states of all layers have.
    fn all_layers(&self) -> usize {
        let layers = self.parts.iter().filter_map(|part| match &part.body {
            Body::Stack(stack) => Some(stack.forward.iter().chain(&stack.backward)),
            _ => None,
        });
        layers.flatten().map(Layer::outputs).sum()
    }

    fn extend(&mut self, order: &mut Order, width: usize, complete: &mut Vec<Order>) {
        self.steps += 1;
        let is_stack = |index: usize| matches!(self.parts[index].body, Body::Stack(_));
        let stacks = (0..self.parts.len()).filter(|&index| is_stack(index)).count();
        let placed = order.parts.iter().filter(|&&index| is_stack(index)).count();
        let last = order.parts[order.parts.len() - 1];
        if order.parts.len() > self.longest.len() && (placed > 0 || stacks == 0) {
            self.longest.clone_from(&order.parts);
        }
        if order.parts.len() == self.parts.len() && matches!(self.parts[last].body, Body::Matrix(_))
        {
            complete.push(order.clone());
        }
        let is_pooled = order.reads_all_layers && is_stack(last) && placed == stacks;
        let width = if is_pooled { self.all_layers() } else { width };
        for (next, part) in self.parts.iter().enumerate() {
            let is_convolution = matches!(part.body, Body::Convolution(..));
            let continues_stack =
                placed == 0 || !is_convolution && (is_stack(last) || !is_stack(next));
            if part.widths().0 == width
                && continues_stack
                && self.steps < MAX_STEPS
                && self.may_be(part, false)
                && order
                    .parts
                    .iter()
                    .all(|&earlier| earlier != next && !self.is_due_before(next, earlier))
            {
                order.parts.push(next);
                self.extend(order, part.widths().1, complete);
                order.parts.pop();
            }
        }
    }

    /// Whether a part can be an embedding, or can be anything else.
    fn may_be(&self, part: &Part, embedding: bool) -> bool {
        match (&part.body, self.state_dict.kind(part.module())) {
            (_, Some(Kind::Embedding { .. })) => embedding,
            (Body::Matrix(linear), None | Some(Kind::Container | Kind::Inert))
                if linear.bias.is_none() =>
            {
                true
            }
            _ => !embedding,
        }
    }

    /// Whether two parts stand in this order in one `Sequential` or `ModuleList`.
    fn is_due_before(&self, first: usize, second: usize) -> bool {
        match [first, second].map(|index| numbered(self.parts[index].module())) {
            [Some((list, first)), Some((also, second))] => list == also && first < second,
            _ => false,
        }
    }

    /// How far an order is from what people write.
    fn oddness(&self, order: &Order) -> usize {
        const OUTPUTS: [&str; 6] = ["out", "head", "final", "class", "logit", "decod"];
        let parts = order.parts.iter().map(|&index| &self.parts[index]);
        let first_stack = parts.clone().position(|part| matches!(part.body, Body::Stack(_)));
        let mut oddness = 0;
        for (at, part) in parts.enumerate() {
            let is_embedding = at == 0 && order.embeds;
            let is_in_front = first_stack.is_some_and(|stack| at < stack);
            let name = &part.tensor.name;
            let leaf = part.module().rsplit('.').next().unwrap_or(name);
            let is_output = mentions(leaf, &OUTPUTS);
            let out_of_turn = order.parts[at..].iter().filter(|&&later| later < order.parts[at]);
            oddness += if self.state_dict.ordered { 8 } else { 1 } * out_of_turn.count()
                + 64 * usize::from(
                    !is_embedding
                        && matches!(part.body, Body::Matrix(_))
                        && mentions(leaf, &["emb"]),
                )
                + 32 * usize::from(is_in_front && is_output)
                + 6 * usize::from(
                    is_in_front && !is_embedding && matches!(part.body, Body::Matrix(_)),
                )
                + 4 * usize::from(is_output && at + 1 < order.parts.len());
        }
        oddness
    }

    fn name(&self, order: &Order) -> String {
        let name = |&index: &usize| match self.parts[index].module() {
            "" => self.parts[index].tensor.name.as_str(),
            module => module,
        };
        let names: Vec<_> = order.parts.iter().map(name).collect();
        format!("{}{}", if order.embeds { "" } else { "input," }, names.join(","))
    }
}

/// Splits `head.2` into its list and its place there.
pub(crate) fn numbered(module: &str) -> Option<(&str, usize)> {
    let (list, place) = module.rsplit_once('.').unwrap_or(("", module));
    Some((list, place.parse().ok()?))
}

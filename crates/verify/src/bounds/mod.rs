//! Encloses what a network can do from a set of hidden states.
//!
//! The bounds hold for exact arithmetic, and for IEEE 754 numbers of 32 bits rounded to nearest:
//! with sums in any order, with or without fused products, with tiny values flushed to zero, and
//! with activations that are off by up to [`ACTIVATION_ERROR`], as [`Runtimes`] says. The one
//! exception is an LSTM's cell beyond 2²⁵, which only exact arithmetic can reach.

mod activation;
mod form;
mod head;
mod interval;
mod lanes;
mod layer;
mod linear;
mod relaxation;
mod stages;
mod zonotope;

use autex_automata::{Class, Symbol};
use autex_models::{Model, Task};
use autex_neural::weights::{Cell, Layer, Matrix, Pooling, Stage, Vocabulary, Weights};

use crate::Unsupported;
pub use activation::{ACTIVATION_ERROR, Runtimes};
use form::Forms;
use head::HeadBounds;
pub use interval::Interval;
pub(crate) use layer::LARGEST_CELL;
use layer::LayerBounds;
pub use linear::LARGEST;
use stages::StagesBounds;
pub use zonotope::Zonotope;

/// The most numbers in a hidden state. A step's cost grows with the cube.
const MAX_STATE: usize = 1024;

/// The most terms in one sum, for the bounds on rounding to hold.
const MAX_TERMS: usize = 1 << 15;

/// The most products of a symbol with a gate of the first layer.
const MAX_TABLE: usize = 1 << 22;

/// A symbol's input product for each gate of the first layer, or `None` if it could overflow.
type Products = Option<Vec<Forms>>;

/// A network that steps sets of states.
pub struct NetworkBounds {
    layers: Vec<LayerBounds>,
    products: Vec<Products>,
    start_product: Option<Products>,
    end_product: Option<Products>,
    /// The parts of a state that the head reads.
    read: Vec<usize>,
    head: HeadBounds,
}

impl NetworkBounds {
    /// The bounds of a model, if proofs cover it.
    pub fn of(model: &Model, runtimes: Runtimes) -> Result<Self, Unsupported> {
        if let Some(arithmetic) = &model.description().arithmetic {
            return Err(Unsupported::Arithmetic(arithmetic.clone()));
        }
        match (model.weights(), model.task(), model.threshold()) {
            (_, Task::LanguageModel, _) => Err(Unsupported::LanguageModel),
            (None, ..) if model.description().parameters.is_some() => Err(Unsupported::Feeding),
            (None, ..) => Err(Unsupported::BlackBox),
            (_, Task::Regressor, None) => Err(Unsupported::NoThreshold),
            (Some(weights), _, threshold) => Self::new(
                weights,
                threshold.unwrap_or(0.0) as f32,
                model.accepting_class(),
                runtimes,
            ),
        }
    }

    /// The bounds of `weights`, whose classes are those of [`autex_neural::Classifier::above`] and,
    /// with an `accepting` class, of its acceptor.
    pub fn new(
        weights: &Weights,
        threshold: f32,
        accepting: Option<Class>,
        runtimes: Runtimes,
    ) -> Result<Self, Unsupported> {
        weights.check().map_err(Unsupported::Weights)?;
        if !weights.backward.is_empty() {
            return Err(Unsupported::Bidirectional);
        }
        if !weights.blocks.is_empty() || weights.layers.is_empty() {
            return Err(Unsupported::WholeWord);
        }
        let lowest_read = match weights.pooling {
            Pooling::Last | Pooling::LastPosition => weights.layers.len() - 1,
            Pooling::AllLayers => 0,
            _ => return Err(Unsupported::Pooling),
        };
        let all = || Vocabulary::new(weights.inputs(), None, None);
        let Vocabulary { symbols, start, end } = weights.vocabulary.clone().unwrap_or_else(all);
        check_sizes(weights, symbols.len())?;
        let (mut layers, mut read, mut parts) = (Vec::new(), Vec::new(), 0);
        for (height, layer) in weights.layers.iter().enumerate() {
            let layer =
                LayerBounds::new(layer, height == 0 && weights.embedding.is_none(), runtimes)?;
            parts += layer.start.len();
            read.extend((height >= lowest_read).then_some(parts - 1));
            layers.push(layer);
        }

        // The table that autex makes of a front is only one way to round it.
        let (table, front) = match &weights.front {
            Some(front) => (&front.embedding, &front.stages[..]),
            None => (&weights.embedding, &[][..]),
        };
        let front = StagesBounds::new(front, runtimes)?;
        let product = |input: usize| {
            let gates = layers[0].input.iter();
            let vector = match (table, &weights.front) {
                (None, None) => return gates.map(|gate| gate.column(input)).collect(),
                (None, Some(_)) => front.apply_to_one_hot(input, weights.inputs())?,
                (Some(table), _) => front.apply(&row(table, input))?.into_owned(),
            };
            gates.map(|gate| gate.apply(&vector)).collect()
        };
        let products = symbols.into_iter().map(product).collect();
        let (start_product, end_product) = (start.map(product), end.map(product));
        let head =
            HeadBounds::new(&weights.head, weights.outputs(), threshold, accepting, runtimes)?;
        Ok(Self { layers, products, start_product, end_product, read, head })
    }

    /// How many numbers a hidden state has.
    pub fn size(&self) -> usize {
        self.parts().map(Vec::len).sum()
    }

    /// All the states in a box, or `None` unless it has a side for each number.
    pub fn states_in(&self, sides: &[Interval]) -> Option<Zonotope> {
        let (mut rest, mut used) = (sides.iter().copied(), 0);
        let part = |start: &Vec<f32>| Forms::of(rest.by_ref().take(start.len())).named(&mut used);
        (sides.len() == self.size()).then(|| Zonotope(self.parts().map(part).collect()))
    }

    /// The state before the first symbol of a word, or `None` if it has no bounds.
    pub fn start(&self) -> Option<Zonotope> {
        let start = Zonotope(self.parts().map(|values| Forms::exactly(values)).collect());
        match &self.start_product {
            Some(product) => self.advance(&start, product.as_ref()?),
            None => Some(start),
        }
    }

    /// All that `symbol` can lead to from `states`, or `None` if a number could pass [`LARGEST`],
    /// or if the symbol or the states are not this network's.
    pub fn step(&self, states: &Zonotope, symbol: Symbol) -> Option<Zonotope> {
        self.advance(states, self.products.get(symbol.index())?.as_ref()?)
    }

    /// Whether every word that ends in `states` surely has `class`.
    pub fn gives(&self, states: &Zonotope, class: Class) -> bool {
        let gives = |Zonotope(parts): &Zonotope| match self.read[..] {
            _ if !self.fits(parts) => false,
            [only] => self.head.gives(&parts[only], class),
            _ => {
                let read = Vec::from_iter(self.read.iter().map(|&part| &parts[part]));
                self.head.gives(&Forms::joined(&read), class)
            }
        };
        match &self.end_product {
            Some(end) => {
                end.as_ref().and_then(|it| self.advance(states, it)).is_some_and(|it| gives(&it))
            }
            None => gives(states),
        }
    }

    /// For each number of a state, bounds beyond which no region need reach.
    pub(crate) fn limits(&self) -> Vec<Interval> {
        let limits = self.layers.iter().flat_map(LayerBounds::limits);
        limits.map(|limit| limit.meet(Interval::within(LARGEST))).collect()
    }

    /// The start of each part of the state.
    fn parts(&self) -> impl Iterator<Item = &Vec<f32>> {
        self.layers.iter().flat_map(|layer| &layer.start)
    }

    fn fits(&self, parts: &[Forms]) -> bool {
        self.parts().map(Vec::len).eq(parts.iter().map(|part| part.units.len()))
    }

    fn advance(&self, states: &Zonotope, product: &[Forms]) -> Option<Zonotope> {
        if !self.fits(&states.0) {
            return None;
        }
        let (old, mut used) = states.reduced();
        let mut new = Vec::with_capacity(old.len());
        for layer in &self.layers {
            let input = match new.last() {
                None => product,
                Some(below) => {
                    &layer.input.iter().map(|map| map.apply(below)).collect::<Option<Vec<_>>>()?
                }
            };
            layer.step(input, &old[new.len()..][..layer.start.len()], &mut used, &mut new)?;
        }
        let is_bounded = new.iter().flat_map(|part| &part.units).all(|form| form.scale < LARGEST);
        is_bounded.then_some(Zonotope(new))
    }
}

fn row(table: &Matrix, input: usize) -> Forms {
    Forms::exactly(&table.values()[input * table.columns()..][..table.columns()])
}

fn check_sizes(weights: &Weights, symbols: usize) -> Result<(), Unsupported> {
    let cells = weights.layers.iter().filter(|layer| layer.cell == Cell::Lstm).map(Layer::units);
    let state = cells.chain(weights.layers.iter().map(Layer::outputs)).sum();
    let first = &weights.layers[0];
    let stages = weights.front.iter().flat_map(|front| &front.stages).chain(&weights.head);
    let widths = stages.filter_map(Stage::linear).map(|linear| linear.weight.columns());
    let sizes = [
        ("numbers in its state", state, MAX_STATE),
        ("inputs to one layer", widths.fold(first.inputs(), usize::max), MAX_TERMS),
        ("products of a symbol with a gate", symbols * first.input.weight.rows(), MAX_TABLE),
    ];
    match sizes.into_iter().find(|(_, found, limit)| found > limit) {
        Some((what, found, limit)) => Err(Unsupported::TooLarge { what, found, limit }),
        None => Ok(()),
    }
}

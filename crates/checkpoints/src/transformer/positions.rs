//! How a transformer tells positions apart: by a table, by sines, by rotation, or by its mask alone.

use autex_neural::weights::{Heads, Matrix, TransformerBlock};

use super::blocks::refusal;
use crate::tensor::Tensor;
use crate::{Conventions, LoadError};

/// The longest word of a model in which no tensor sets a limit.
const LONGEST: usize = 1024;
/// The most values of a table that we compute.
const MAX_VALUES: usize = 1 << 24;
/// The longest wave of sinusoidal and rotary positions is 2π times this.
const BASE: f32 = 10_000.0;

pub(super) struct Positions {
    pub(super) table: Option<Matrix>,
    pub(super) frequencies: Option<Vec<f32>>,
    pub(super) longest: usize,
}

/// How the first values of each head are turned.
pub(super) struct Rotation {
    /// One for each pair of values.
    frequencies: Vec<f32>,
    /// Whether a pair is two neighbours, and not one value from each half.
    are_neighbours: bool,
    longest: usize,
}

#[derive(Clone, Copy)]
enum Computed {
    None,
    Sines { are_neighbours: bool },
    Rotation { are_neighbours: bool },
}

const COMPUTED: [(&str, Computed); 5] = [
    ("none", Computed::None),
    ("sinusoidal", Computed::Sines { are_neighbours: true }),
    ("sinusoidal-halves", Computed::Sines { are_neighbours: false }),
    ("rotary", Computed::Rotation { are_neighbours: true }),
    ("rotary-halves", Computed::Rotation { are_neighbours: false }),
];

/// The rows and columns of a tensor, but for axes of length one.
fn sides(tensor: &Tensor) -> Option<[usize; 2]> {
    let sides = Vec::from_iter(tensor.shape.iter().copied().filter(|&length| length != 1));
    sides.try_into().ok().filter(|_| !tensor.values.is_empty())
}

/// Removes the causal masks, and gives the number of positions that they cover.
pub(super) fn take_masks(tensors: &mut Vec<Tensor>) -> Result<Option<usize>, LoadError> {
    let is_mask = |tensor: &mut Tensor| {
        let leaf = tensor.path().1;
        (matches!(leaf, "bias" | "tril") || leaf.contains("mask"))
            && sides(tensor).is_some_and(|[rows, columns]| rows == columns)
    };
    let mut smallest = None::<usize>;
    for mask in tensors.extract_if(.., is_mask) {
        // Some masks mark what is seen, and some what is hidden.
        let size = mask.values.len().isqrt();
        let is_causal = mask
            .values
            .iter()
            .enumerate()
            .all(|(at, &value)| (value == mask.values[0]) == (at % size <= at / size));
        if !is_causal {
            return Err(refusal(mask.path().0, "has a mask that is not the causal one"));
        }
        smallest = Some(smallest.map_or(size, |smallest| smallest.min(size)));
    }
    Ok(smallest)
}

/// Removes the table that is added to the embeddings, whether it was learned or is a buffer.
pub(super) fn take_table(
    tensors: &mut Vec<Tensor>,
    width: usize,
) -> Result<Option<Matrix>, LoadError> {
    let is_table = |tensor: &mut Tensor| {
        let name = tensor.name.to_lowercase();
        let is_hint = |word: &str| {
            matches!(word, "pe" | "wpe" | "pos")
                || word.starts_with("position")
                || word.starts_with("pose")
        };
        name.split(['.', '_']).any(is_hint)
            && sides(tensor).is_some_and(|[_, columns]| columns == width)
    };
    let Some(table) = tensors.extract_if(.., is_table).next() else { return Ok(None) };
    Ok(Some(Matrix::new(table.values.len() / width, width, table.weights()?)?))
}

/// Removes the sines and cosines that TransformerLens keeps in each block for rotary positions.
pub(super) fn take_rotation(tensors: &mut Vec<Tensor>) -> Result<Option<Rotation>, LoadError> {
    let mut take =
        |leaf: &str| Vec::from_iter(tensors.extract_if(.., |tensor| tensor.path().1 == leaf));
    let sines = take("rotary_sin");
    let cosines = take("rotary_cos");
    let Some(sine) = sines.first().or(cosines.first()) else { return Ok(None) };
    let unknown =
        || refusal(sine.path().0, "turns its positions in a way that autex does not know");
    let are_alike = |all: &[Tensor]| {
        all.len() == sines.len().max(cosines.len())
            && all.iter().all(|own| own.shape == sine.shape && own.values == all[0].values)
    };
    let (&[longest @ (2..), count @ (2..)], true) =
        (&sine.shape[..], are_alike(&sines) && are_alike(&cosines))
    else {
        return Err(unknown());
    };
    // The row of position 1 has the angle of one step.
    let steps = sine.values.iter().zip(cosines[0].values.iter()).skip(count).take(count);
    let angles = Vec::from_iter(steps.map(|(sine, &cosine)| sine.atan2(cosine)));
    let (first, second) = angles.split_at(count / 2);
    let are_neighbours = first != second;
    let frequencies = match are_neighbours {
        false => first.to_vec(),
        true if angles.chunks(2).all(|pair| matches!(pair, [a, b] if a == b)) => {
            angles.iter().copied().step_by(2).collect()
        }
        true => return Err(unknown()),
    };
    Ok(Some(Rotation { frequencies, are_neighbours, longest }))
}

/// Rotary positions reorder the queries and keys of `blocks`.
pub(super) fn settle(
    table: Option<Matrix>,
    mut rotation: Option<Rotation>,
    heads: Heads,
    blocks: &mut [TransformerBlock],
    conventions: &mut Conventions,
) -> Result<Positions, LoadError> {
    let mut positions = Positions { table: None, frequencies: None, longest: LONGEST };
    if let Some(table) = table {
        if conventions.choose("positions", &[("table", true), ("none", false)])? {
            positions.longest = table.rows();
            positions.table = Some(table);
        }
    } else if rotation.is_none() {
        match conventions.ask("positions", &COMPUTED)? {
            Computed::None => {}
            Computed::Sines { are_neighbours } => {
                let table = sines(blocks[0].attention_input.weight.columns(), are_neighbours)?;
                positions.longest = table.rows();
                positions.table = Some(table);
            }
            Computed::Rotation { are_neighbours } => {
                let frequencies = frequencies(heads.width);
                rotation = Some(Rotation { frequencies, are_neighbours, longest: LONGEST });
            }
        }
    }
    if let Some(rotation) = rotation {
        let rows = positions.table.as_ref().map_or(usize::MAX, Matrix::rows);
        positions.longest = rotation.longest.min(rows);
        positions.frequencies = Some(rotation.arrange(heads, blocks)?);
    }
    Ok(positions)
}

/// One for each pair of `width` values.
fn frequencies(width: usize) -> Vec<f32> {
    (0..width).step_by(2).map(|at| BASE.powf(-(at as f32) / width as f32)).collect()
}

/// The table of Vaswani et al. (2017), with each cosine beside its sine or half a row after it.
fn sines(width: usize, are_neighbours: bool) -> Result<Matrix, LoadError> {
    let frequencies = frequencies(width);
    let pairs = frequencies.len();
    let rows = LONGEST.min(MAX_VALUES / width);
    let value = |at: usize| {
        let column = at % width;
        let (pair, is_sine) = match are_neighbours {
            true => (column / 2, column.is_multiple_of(2)),
            false => (column % pairs, column < pairs),
        };
        let angle = (at / width) as f32 * frequencies[pair];
        if is_sine { angle.sin() } else { angle.cos() }
    };
    Ok(Matrix::new(rows, width, (0..rows * width).map(value).collect())?)
}

impl Rotation {
    /// Puts the two values of each pair half a head apart, as the kernels turn them, and gives
    /// their frequencies. No product of a query and a key changes if both are reordered alike.
    fn arrange(
        mut self,
        heads: Heads,
        blocks: &mut [TransformerBlock],
    ) -> Result<Vec<f32>, LoadError> {
        let turned = self.frequencies.len();
        let half = heads.width / 2;
        let fits = |block: &TransformerBlock| {
            let input = &block.attention_input;
            input.weight.rows() == 3 * heads.queries * heads.width
        };
        if turned > half || !heads.width.is_multiple_of(2) || !blocks.iter().all(fits) {
            let cause = "the heads' width does not fit their rotary positions";
            return Err(LoadError::Convention(cause.into()));
        }
        let source = |row: usize| {
            if row >= 2 * heads.queries * heads.width {
                return row;
            }
            let own = row % heads.width;
            let pair = own % half;
            let side = own / half;
            let is_apart = pair < turned && !self.are_neighbours;
            row - own + if is_apart { side * turned + pair } else { 2 * pair + side }
        };
        for block in blocks {
            let input = &mut block.attention_input;
            let columns = input.weight.columns();
            let sources = (0..input.weight.rows()).map(source);
            let rows =
                sources.clone().map(|row| &input.weight.values()[row * columns..][..columns]);
            let values = Vec::from_iter(rows).concat();
            input.bias = input.bias.as_ref().map(|bias| sources.map(|row| bias[row]).collect());
            input.weight = Matrix::new(input.weight.rows(), columns, values)?;
        }
        self.frequencies.resize(half, 0.0);
        Ok(self.frequencies)
    }
}

//! A-priori quantisation, after Omlin and Giles.

use std::num::NonZeroU8;

use autex_automata::{Label, ModelError, WhiteBox};

use super::{CellMachine, Limits};

/// The machine of the grid that cuts each dimension from −1 to 1 into `levels` equal intervals (q).
/// Values beyond, as in an LSTM's memory, belong to the outer intervals; so two levels tell
/// positive values from the rest.
pub fn quantise<O: Label>(
    model: &mut dyn WhiteBox<Output = O>,
    symbols: usize,
    levels: NonZeroU8,
    limits: &Limits,
) -> Result<CellMachine<O>, ModelError> {
    let levels = u16::from(levels.get());
    let cuts: Vec<f32> =
        (1..levels).map(|cut| 2.0 * f32::from(cut) / f32::from(levels) - 1.0).collect();
    let bits = levels.next_power_of_two().ilog2().max(1);
    let pack = |values: &[f32]| {
        let level = |&value: &f32| cuts.partition_point(|&cut| cut < value) as u64;
        values.iter().map(level).fold(0, |packed, level| packed << bits | level)
    };
    CellMachine::explore(model, symbols, limits, |vector| {
        vector.chunks((u64::BITS / bits) as usize).map(pack).collect::<Box<[u64]>>()
    })
}

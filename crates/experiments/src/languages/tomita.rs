//! Tomita's seven languages over `01`, as Weiss, Goldberg and Yahav define them (§7.4.1).

use anyhow::{Result, bail};
use autex_automata::{Dfa, Symbol};

pub(super) fn dfa(number: u8) -> Result<Dfa> {
    // Where 0 and 1 lead from each state, and which states accept.
    let (rows, accepting): (&[[usize; 2]], &[usize]) = match number {
        // 1*
        1 => (&[[1, 0], [1, 1]], &[0]),
        // (10)*
        2 => (&[[2, 1], [0, 2], [2, 2]], &[0]),
        // No odd run of 0s anywhere after an odd run of 1s.
        3 => (&[[0, 1], [2, 0], [3, 4], [2, 3], [4, 4]], &[0, 1, 3]),
        // No 000.
        4 => (&[[1, 0], [2, 0], [3, 0], [3, 3]], &[0, 1, 2]),
        // Even numbers of 0s and of 1s.
        5 => (&[[1, 2], [0, 3], [3, 0], [2, 1]], &[0]),
        // As many 0s as 1s, modulo 3.
        6 => (&[[1, 2], [2, 0], [0, 1]], &[0]),
        // 0*1*0*1*
        7 => (&[[0, 1], [2, 1], [2, 3], [4, 3], [4, 4]], &[0, 1, 2, 3]),
        _ => bail!("there is no Tomita language {number}; they are 1 to 7"),
    };
    let next = |&state: &usize, bit: Symbol| rows[state][bit.index()];
    Ok(Dfa::explore(2, 0, next, |state| accepting.contains(state)))
}

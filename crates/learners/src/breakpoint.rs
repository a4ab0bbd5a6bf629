//! The one counterexample search.

use autex_automata::ModelError;

/// Rivest and Schapire's binary search. Where `holds` is true at 0 and false at `end`, it finds a
/// position at which it is true and after which it is false, and asks about neither end.
pub(crate) fn breakpoint(
    end: usize,
    mut holds: impl FnMut(usize) -> Result<bool, ModelError>,
) -> Result<usize, ModelError> {
    let mut low = 0;
    let mut high = end;
    while high - low > 1 {
        let middle = low.midpoint(high);
        if holds(middle)? {
            low = middle;
        } else {
            high = middle;
        }
    }
    Ok(low)
}

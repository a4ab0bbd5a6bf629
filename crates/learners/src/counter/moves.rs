//! The larger changes to a control that the local search tries.

use autex_automata::Class;
use autex_automata::counter::{MAX_COUNTERS, Signs};

use super::control::Control;

impl Control {
    /// With a further state, which is never left and not yet entered.
    pub(super) fn with_sink(&self, class: Class) -> Self {
        let mut grown = self.clone();
        grown.targets.extend(vec![self.states() as u8; self.letters]);
        grown.outputs.extend(vec![class; self.sign_patterns]);
        grown
    }

    /// A control of one state, made into two that `symbol` alternates between.
    pub(super) fn with_parity(&self, symbol: usize) -> Self {
        let mut grown = self.with_sink(0);
        for (targets, other) in grown.targets.chunks_mut(self.letters).zip([1, 0]) {
            targets[symbol * self.sign_patterns..][..self.sign_patterns].fill(other);
        }
        grown
    }

    /// The sets of transitions in use that share a target, and also a symbol, signs or a source.
    pub(super) fn incoming_groups(&self, usage: &[u64]) -> Vec<Vec<usize>> {
        let &Self { sign_patterns, letters, .. } = self;
        let symbol_of = |at: usize| at % letters / sign_patterns;
        let signs_of = |at: usize| at % sign_patterns;
        let source_of = |at: usize| at / letters;
        let source_and_symbol_of = |at: usize| at / sign_patterns;
        let keys: [&dyn Fn(usize) -> usize; 4] =
            [&symbol_of, &signs_of, &source_of, &source_and_symbol_of];
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for key in keys {
            let key = |at: usize| (self.targets[at], key(at));
            let mut sorted = Vec::from_iter(0..usage.len());
            sorted.sort_by_cached_key(|&at| key(at));
            groups.extend(sorted.chunk_by(|&a, &b| key(a) == key(b)).map(<[usize]>::to_vec));
        }
        groups.retain(|group| group.iter().any(|&at| usage[at] > 0));
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// With a copy of the state that the transitions of `group` lead to, for them alone. The copy
    /// either goes back to the original at once, or keeps its loops to itself.
    pub(super) fn split(&self, group: &[usize], keeps_loops: bool) -> Self {
        let state = self.targets[group[0]];
        let copy = self.states() as u8;
        let mut split = self.clone();
        let own = usize::from(state);
        group.iter().for_each(|&at| split.targets[at] = copy);
        let row = if keeps_loops { &self.targets } else { &split.targets };
        let looped = |&to: &u8| if keeps_loops && to == state { copy } else { to };
        let row: Vec<u8> = row[own * self.letters..][..self.letters].iter().map(looped).collect();
        split.targets.extend(row);
        split.outputs.extend_from_within(own * self.sign_patterns..(own + 1) * self.sign_patterns);
        split
    }

    /// With two states as one, which follows the busier of them on each letter.
    pub(super) fn merged(&self, usage: &[u64], (kept, gone): (usize, usize)) -> Self {
        let &Self { sign_patterns, letters, .. } = self;
        let mut merged = self.clone();
        for (ours, theirs) in (kept * letters..).zip(gone * letters..).take(letters) {
            if usage[theirs] > usage[ours] {
                merged.targets[ours] = self.targets[theirs];
            }
        }
        merged.targets.drain(gone * letters..(gone + 1) * letters);
        merged.outputs.drain(gone * sign_patterns..(gone + 1) * sign_patterns);
        for target in &mut merged.targets {
            let old = usize::from(*target);
            *target = if old == gone { kept } else { old - usize::from(old > gone) } as u8;
        }
        merged
    }

    /// With two states swapped wherever the signs lie in `region`. Words stay on one side of zero for
    /// long, so the search may number the same states differently on each side. `signs_after` has the
    /// commonest signs after each letter.
    pub(super) fn renamed(
        &self,
        (p, q): (usize, usize),
        region: &[bool],
        signs_after: &[usize],
    ) -> Self {
        let mut renamed = self.clone();
        for letter in (0..self.letters).filter(|letter| region[letter % self.sign_patterns]) {
            renamed.targets.swap(p * self.letters + letter, q * self.letters + letter);
        }
        for pattern in (0..self.sign_patterns).filter(|&pattern| region[pattern]) {
            renamed
                .outputs
                .swap(p * self.sign_patterns + pattern, q * self.sign_patterns + pattern);
        }
        for (target, &signs) in renamed.targets.iter_mut().zip(signs_after.iter().cycle()) {
            if region[signs] && [p, q].contains(&usize::from(*target)) {
                *target = (p + q) as u8 - *target;
            }
        }
        renamed
    }

    /// The sets of signs in which no, one or two counters are on a given side of zero.
    pub(super) fn regions(&self) -> Vec<Vec<bool>> {
        let counters =
            (0..MAX_COUNTERS).take_while(|&count| Signs::count(count) < self.sign_patterns).count();
        let given = |side: Signs| (0..counters).filter(move |&counter| side.of(counter) != 0);
        let region = |side: Signs| {
            Signs::all(counters)
                .map(|signs| given(side).all(|counter| signs.of(counter) == side.of(counter)))
                .collect()
        };
        Signs::all(counters).filter(|&side| given(side).count() <= 2).map(region).collect()
    }

    /// Each two states, the earlier one first.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        (1..self.states()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)))
    }
}

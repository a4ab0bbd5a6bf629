//! The larger changes to a control that the local search tries.

use autex_automata::Class;
use autex_automata::counter::{MAX_COUNTERS, Signs};

use super::control::Control;

impl Control {
    /// With a further state, which is never left and not yet entered.
    pub(super) fn with_sink(&self, class: Class) -> Self {
        let mut grown = self.clone();
        grown.targets.extend(vec![self.states() as u16; self.letters]);
        grown.outputs.extend(vec![class; self.contexts]);
        grown
    }

    /// A control of one state, made into two that `symbol` alternates between.
    pub(super) fn with_parity(&self, symbol: usize) -> Self {
        let mut grown = self.with_sink(0);
        for (targets, other) in grown.targets.chunks_mut(self.letters).zip([1, 0]) {
            targets[symbol * self.contexts..][..self.contexts].fill(other);
        }
        grown
    }

    /// The sets of transitions in use that share a target, and also a symbol, signs or a source.
    pub(super) fn incoming_groups(&self, usage: &[u64]) -> Vec<Vec<usize>> {
        let &Self { contexts, letters, .. } = self;
        let symbol_of = |at: usize| at % letters / contexts;
        let signs_of = |at: usize| at % contexts;
        let source_of = |at: usize| at / letters;
        let source_and_symbol_of = |at: usize| at / contexts;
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

    /// With the transitions of `group` [split](Self::split) off. The copy keeps to itself all loops,
    /// or only those in `group`, so that it means "just after one of these".
    pub(super) fn with_split(&self, group: &[usize], keeps_loops: bool) -> Self {
        let mut grown = self.clone();
        grown.split(group);
        let original = self.targets[group[0]];
        let transitions = usize::from(original) * self.letters..;
        for (target, transition) in grown.targets[self.targets.len()..].iter_mut().zip(transitions)
        {
            if *target == original && (keeps_loops || group.contains(&transition)) {
                *target = self.states() as u16;
            }
        }
        grown
    }

    /// With two states as one, which follows the busier of them on each letter.
    pub(super) fn with_merge(&self, usage: &[u64], (kept, gone): (usize, usize)) -> Self {
        let letters = self.letters;
        let mut merged = self.clone();
        for (ours, theirs) in (kept * letters..).zip(gone * letters..).take(letters) {
            if usage[theirs] > usage[ours] {
                merged.targets[ours] = self.targets[theirs];
            }
        }
        let mut heirs = Vec::from_iter(0..self.states() as u16);
        heirs[gone] = kept as u16;
        merged.merged(&heirs)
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
        for letter in (0..self.letters).filter(|letter| region[letter % self.contexts]) {
            renamed.targets.swap(p * self.letters + letter, q * self.letters + letter);
        }
        for pattern in (0..self.contexts).filter(|&pattern| region[pattern]) {
            renamed.outputs.swap(p * self.contexts + pattern, q * self.contexts + pattern);
        }
        for (target, &signs) in renamed.targets.iter_mut().zip(signs_after.iter().cycle()) {
            if region[signs] && [p, q].contains(&usize::from(*target)) {
                *target = (p + q) as u16 - *target;
            }
        }
        renamed
    }

    /// The regions for [`renamed`](Self::renamed), each as a mask over the sign patterns. A region fixes up
    /// to two counters as positive or negative, and leaves the others free.
    pub(super) fn regions(&self) -> Vec<Vec<bool>> {
        let counters =
            (0..MAX_COUNTERS).take_while(|&count| Signs::count(count) < self.contexts).count();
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

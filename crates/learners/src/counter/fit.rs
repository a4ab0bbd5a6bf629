//! The order in which a control takes the [steps of local search](crate::fit). It has few states, so
//! it grows and shrinks by one at a time, and tries several ways to do so.

use autex_automata::{Deadline, ModelError};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::control::{Control, SignedTree};
use crate::fit::{Costs, Fit};

/// A further state that keeps more than this percentage of the errors is a stall. The control stops
/// growing after two stalls in a row.
const STALL_PERCENT: u64 = 93;
/// From this size on, a control also stops growing if other counters had half its errors at its size.
const MIN_STATES_TO_ABANDON: usize = 3;
/// How many random splits of a state get one step of descent.
const RANDOM_SPLITS: usize = 8;
/// How many splits that are aimed at errors get one step of descent.
const AIMED_SPLITS: usize = 5;
/// How many of the most promising controls get a whole descent.
const FULL_DESCENTS: usize = 2;
/// Controls of up to this size also start afresh, since no split leads towards counting modulo a few.
const LARGEST_RESTART: usize = 4;
/// How many random controls of such a size are tried.
const RESTARTS: usize = 2;
/// The most steps of one descent.
const LONGEST_DESCENT: usize = 40;
/// How many moves a step tries one by one, if they fail together.
const SINGLE_MOVES: usize = 12;

impl SignedTree {
    /// The best control found of each size that `start` leads to. `fewest_errors` has the fewest errors so
    /// far for each size that is allowed, from one state on.
    pub(super) fn fit(
        &self,
        start: Control,
        fewest_errors: &mut [u64],
        deadline: &Deadline,
        rng: &mut impl Rng,
    ) -> Result<Vec<Fit>, ModelError> {
        let mut front = vec![self.descend(start)];
        let mut stalls = 0;
        while let Some(last) = front.last() {
            let states = last.table.states();
            let Some([fewest, _, ..]) = fewest_errors.get_mut(states - 1..) else { break };
            *fewest = last.errors.min(*fewest);
            if last.errors == 0 || (states >= MIN_STATES_TO_ABANDON && last.errors > 2 * *fewest) {
                break;
            }
            deadline.check()?;
            let larger = self.grow(last, rng);
            stalls = if 100 * larger.errors > STALL_PERCENT * last.errors { stalls + 1 } else { 0 };
            front.push(larger);
            if stalls == 2 {
                break;
            }
        }
        // A split that was no help at first is often undone by a merge later.
        let mut at = front.len() - 1;
        while let Some(smaller) = self.shrink(&front[at]) {
            deadline.check()?;
            if at > 0 {
                at -= 1;
                if smaller.errors < front[at].errors {
                    front[at] = smaller;
                }
            } else if smaller.errors <= 2 * front[0].errors {
                front.insert(0, smaller);
            } else {
                break;
            }
        }
        Ok(front)
    }

    /// Redirects transitions until no move saves an error.
    pub(super) fn descend(&self, control: Control) -> Fit {
        let mut fit = self.corpus.voted(control);
        for _ in 0..LONGEST_DESCENT {
            if !self.improve(&mut fit, SINGLE_MOVES) {
                break;
            }
        }
        fit
    }

    /// `control` with each transition sent to its sink, if it has one, where that costs nothing. A
    /// word then fails at the symbol that is at fault, which reads better than failing later.
    pub(super) fn giving_up_early(&self, control: &Control) -> Option<Control> {
        let sink = control.sink()?;
        let fit = self.corpus.judged(control.clone());
        let costs = self.costs(&fit);
        let mut eager = control.clone();
        for (transition, target) in eager.targets.iter_mut().enumerate() {
            if costs.of_targets(transition).any(|(cost, state)| state == sink && cost <= 0) {
                *target = sink;
            }
        }
        Some(eager)
    }

    fn costs<'a>(&'a self, fit: &'a Fit) -> Costs<'a> {
        let all = 1..self.corpus.places.len();
        Costs::new(&self.corpus, fit, &[all], &Deadline::default())
    }

    /// Tries the promising moves together, and then up to `singles` of them alone.
    fn improve(&self, fit: &mut Fit, singles: usize) -> bool {
        if fit.errors == 0 {
            return false;
        }
        let costs = self.costs(fit);
        let best_move = |transition: usize| {
            let (cost, target) = costs.of_targets(transition).min()?;
            (cost < 0).then_some((cost, (transition, target)))
        };
        let mut ranked = Vec::from_iter((0..fit.table.targets.len()).filter_map(best_move));
        ranked.sort_unstable();
        let moves = Vec::from_iter(ranked.into_iter().map(|(_, gainful)| gainful));
        if self.corpus.try_moves(fit, &moves) {
            return true;
        }
        // The first has been tried alone already.
        let mut has_improved = false;
        for single in moves.chunks(1).take(singles).skip(1) {
            has_improved |= self.corpus.try_moves(fit, single);
        }
        has_improved
    }

    /// The best control found that has one state more.
    fn grow(&self, smaller: &Fit, rng: &mut impl Rng) -> Fit {
        let control = &smaller.table;
        // Each way to add a state gets one step of descent, which shows the promising ones.
        let mut screened = Vec::new();
        for larger in self.ways_to_grow(smaller, rng) {
            let mut fit = self.corpus.voted(larger);
            self.improve(&mut fit, 1);
            screened.push(fit);
        }
        screened.sort_by_key(|fit| fit.errors);
        let mut starts =
            Vec::from_iter(screened.into_iter().take(FULL_DESCENTS).map(|fit| fit.table));

        let states = control.states();
        if states < LARGEST_RESTART {
            for _ in 0..RESTARTS {
                let mut fresh = control.with_sink(0);
                for row in fresh.targets.chunks_mut(control.contexts) {
                    row.fill(rng.random_range(0..=states as u16));
                }
                starts.push(fresh);
            }
        }
        let best = starts.into_iter().map(|start| self.descend(start)).min_by_key(|fit| fit.errors);
        self.aligned(best.unwrap_or_else(|| self.corpus.voted(control.with_sink(0))))
    }

    /// Controls with one state more: splits where errors follow, random splits, sinks and parities.
    fn ways_to_grow(&self, fit: &Fit, rng: &mut impl Rng) -> Vec<Control> {
        let control = &fit.table;
        let usage = self.corpus.usage(fit);
        let mut suspects = self.corpus.suspects(fit, &usage);
        suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
        let aimed = suspects.into_iter().take(AIMED_SPLITS);
        let mut ways = Vec::from_iter(aimed.map(|(_, at)| control.with_split(&[at], false)));

        let incoming_groups = control.incoming_groups(&usage);
        let splits = Vec::from_iter(
            incoming_groups.iter().flat_map(|group| [(group, false), (group, true)]),
        );
        let random = splits.sample(rng, RANDOM_SPLITS);
        ways.extend(random.map(|&(group, keeps_loops)| control.with_split(group, keeps_loops)));

        ways.extend((0..2).map(|class| control.with_sink(class)));
        if control.states() == 1 {
            ways.extend(
                (0..control.letters / control.contexts).map(|symbol| control.with_parity(symbol)),
            );
        }
        ways
    }

    /// The best control with two of its states merged.
    pub(super) fn shrink(&self, fit: &Fit) -> Option<Fit> {
        let control = &fit.table;
        let usage = self.corpus.usage(fit);
        self.best_of(control.pairs().map(|pair| control.with_merge(&usage, pair)))
            .map(|merged| self.aligned(merged))
    }

    /// Renames states on one side of zero, while that saves a twentieth of the errors.
    fn aligned(&self, mut fit: Fit) -> Fit {
        let regions = fit.table.regions();
        let signs_after = &self.commonest_signs_after();
        while fit.errors > 0 {
            let control = &fit.table;
            let renamings = regions.iter().flat_map(|region| {
                control.pairs().map(move |pair| control.renamed(pair, region, signs_after))
            });
            match self.best_of(renamings) {
                Some(better) if 20 * better.errors < 19 * fit.errors => fit = better,
                _ => break,
            }
        }
        fit
    }

    /// The best of `controls`, after the few most promising have had a descent.
    fn best_of(&self, controls: impl Iterator<Item = Control>) -> Option<Fit> {
        let mut fits: Vec<Fit> = controls.map(|control| self.corpus.voted(control)).collect();
        fits.sort_by_key(|fit| fit.errors);
        fits.into_iter()
            .take(FULL_DESCENTS)
            .map(|fit| self.descend(fit.table))
            .min_by_key(|fit| fit.errors)
    }
}

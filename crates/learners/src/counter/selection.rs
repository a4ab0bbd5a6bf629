//! The search over sets of counters: one is added at a time, and then each is exchanged.

use autex_automata::counter::MAX_COUNTERS;
use autex_automata::{Deadline, Dfa, ModelError, State};
use rand::Rng;

use super::candidate::Candidate;
use super::control::{Control, SignedTree};
use super::increments::{Counter, usual_phases};
use super::ranking::Ranking;
use super::tree::PrefixTree;

/// A candidate is rough while it leaves more than this share of the sample unexplained.
const ROUGH: f64 = 0.004;
/// Under this share, what it lacks is more likely in its control than in its counters.
pub(super) const CLOSE: f64 = 0.02;

pub(super) struct Selection<'a, R> {
    /// A small sample with every counterexample so far, on which controls are searched.
    pub(super) training: &'a PrefixTree,
    /// A larger one, whose words were not chosen for their errors, on which candidates are compared.
    pub(super) validation: &'a PrefixTree,
    /// For each size that a control may have, the fewest errors on the training sample so far.
    pub(super) records: Vec<u64>,
    pub(super) deadline: &'a Deadline,
    pub(super) rng: &'a mut R,
    /// How many steps the fits may still take. Once they are spent, the search ends as at a deadline.
    pub(super) effort: &'a mut u64,
    /// Each set of counters that was fitted, with its best control.
    pub(super) tried: Vec<Candidate>,
    /// The last round's choice, and controls made from others. A fresh fit may better each.
    pub(super) inherited: Vec<Candidate>,
}

impl<R: Rng> Selection<'_, R> {
    /// Being small is not enough for a control without counters: where few words are accepted, the
    /// one that rejects all would win.
    pub(super) fn best(&self) -> Option<&Candidate> {
        let cheapest = |counts: bool| {
            let all = self.inherited.iter().chain(&self.tried);
            all.filter(|it| it.counters.is_empty() != counts)
                .min_by(|a, b| a.cost.total_cmp(&b.cost))
        };
        match (cheapest(false), cheapest(true)) {
            (Some(finite), Some(counting)) => {
                let is_better = finite.cost <= counting.cost && finite.errors <= counting.errors;
                Some(if is_better { finite } else { counting })
            }
            (finite, counting) => finite.or(counting),
        }
    }

    /// Fits the control of `earlier` to the samples as they are now.
    pub(super) fn refit(&mut self, earlier: &Candidate) -> Result<(), ModelError> {
        let validation = SignedTree::new(self.validation, &earlier.counters);
        let unchanged = Candidate::new(&earlier.counters, earlier.control.clone(), &validation);
        self.inherited.push(unchanged);
        let refitted =
            self.fit_from(&earlier.counters, Some(earlier.control.clone()), usize::MAX)?;
        self.inherited.push(refitted);
        Ok(())
    }

    pub(super) fn search(&mut self) -> Result<(), ModelError> {
        let plain = [Dfa::constant(self.training.symbols, false)];
        let mut base = self.fit(&[])?;
        for count in 1..=MAX_COUNTERS {
            let Some(mut larger) = self.extend(&base, &plain, 1)? else { break };
            if count == 2 && !larger.is_convincing() {
                for pair in self.promising_pairs()? {
                    larger = cheaper(larger, self.fit(&pair)?);
                }
            }
            let larger = self.reduce(larger)?;
            let larger = self.exchange(larger, &plain)?;
            // One counter of two may explain little alone.
            let is_useless = count > 1 && larger.errors >= 0.8 * base.errors;
            let is_enough = count > 1 && larger.errors < CLOSE && larger.control.sink().is_none();
            if is_useless || is_enough || self.best().is_some_and(Candidate::is_convincing) {
                break;
            }
            base = larger;
        }
        // With a sink, few words may be accepted, and a control can learn those by heart.
        let is_doubtful = |best: &&Candidate| best.errors > CLOSE || best.control.sink().is_some();
        if let Some(best) =
            self.best().filter(|best| !best.is_convincing()).filter(is_doubtful).cloned()
        {
            let (finite, mut phases) = (self.fit(&[])?, usual_phases(self.training.symbols));
            phases.extend(as_phases(&finite.control).filter(|it| !phases.contains(it)));
            let first = self.extend(&finite, &phases, 0)?;
            if let Some(first) = first.filter(|it| it.errors > ROUGH && it.cost < best.cost) {
                self.extend(&first, &[&plain[..], &phases].concat(), 0)?;
            }
        }
        Ok(())
    }

    /// The best candidate that has one counter more than `base`.
    fn extend(
        &mut self,
        base: &Candidate,
        phases: &[Dfa],
        simple: usize,
    ) -> Result<Option<Candidate>, ModelError> {
        let mut best: Option<Candidate> = None;
        for counter in self.promising(base, phases, simple)? {
            let fitted = self.fit(&[&base.counters[..], &[counter]].concat())?;
            let is_convincing =
                fitted.is_convincing() && fitted.counters.iter().all(|it| it.size() == 2);
            best = best.into_iter().chain([fitted]).reduce(cheaper);
            if is_convincing {
                break;
            }
        }
        Ok(best)
    }

    /// The best pairs of small counters, for a model in which neither tells much without the other.
    fn promising_pairs(&self) -> Result<Vec<[Counter; 2]>, ModelError> {
        const COUNTERS: usize = 40;
        const PAIRS: usize = 2;
        let mut small = Counter::simplest(&Dfa::constant(self.training.symbols, false), 300);
        let widest = |it: &Counter| it.increments.iter().map(|step| step.abs()).max();
        small.sort_by_key(widest);
        small.truncate(COUNTERS);
        let mut pairs = Vec::new();
        for (at, first) in small.iter().enumerate() {
            self.deadline.check()?;
            let signed = SignedTree::new(self.training, std::slice::from_ref(first));
            let mut ranking = Ranking::new(self.training, signed.contexts(&signed.one_state()));
            let lengths = ranking.code_lengths(&small[..at]);
            pairs.extend(lengths.into_iter().zip(&small).map(|(length, it)| (length, [first, it])));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(pairs.into_iter().take(PAIRS).map(|(_, pair)| pair.map(Counter::clone)).collect())
    }

    /// The counters that are worth a control: by each of two rankings the best, and so many of the
    /// `simple` ones. Where words balance several symbols, a mix of their counts ranks above those.
    fn promising(
        &self,
        base: &Candidate,
        phases: &[Dfa],
        simple: usize,
    ) -> Result<Vec<Counter>, ModelError> {
        let signed = SignedTree::new(self.training, &base.counters);
        let mut chosen = Vec::new();
        // The control explains what is regular, but as a ladder it also hides what is not.
        for control in [&signed.one_state(), &base.control] {
            let mut ranking = Ranking::new(self.training, signed.contexts(control));
            phases.iter().try_for_each(|phases| ranking.explore(phases, self.deadline))?;
            let mut ranked = ranking.into_counters();
            ranked.retain(|counter| !base.counters.contains(counter));
            let best = ranked.iter().find(|&counter| !chosen.contains(counter)).cloned();
            ranked.retain(|it| it.size() == 2 && !chosen.contains(it) && Some(it) != best.as_ref());
            chosen.extend(ranked.into_iter().take(simple).chain(best));
        }
        chosen.sort_by_key(Counter::size);
        Ok(chosen)
    }

    /// Counters that span the true ones, as their sum and one of them do, need a large control.
    fn reduce(&mut self, best: Candidate) -> Result<Candidate, ModelError> {
        let mut counters = best.counters.clone();
        if counters.is_empty() {
            return Ok(best);
        }
        // As in Gauss's reduction of a lattice, each is shortened by the others in turn.
        for _ in 0..MAX_COUNTERS * MAX_COUNTERS {
            let first = counters.remove(0).reduced(&counters);
            counters.extend((!counters.contains(&first)).then_some(first));
        }
        Ok(cheaper(best, self.fit(&counters)?))
    }

    /// A counter that was chosen first may only stand in for a mix of the true ones.
    fn exchange(&mut self, mut best: Candidate, phases: &[Dfa]) -> Result<Candidate, ModelError> {
        for counter in best.counters.clone() {
            let others: Vec<_> =
                best.counters.iter().filter(|it| **it != counter).cloned().collect();
            let is_close = best.errors < ROUGH;
            if others.len() == best.counters.len() || (others.is_empty() && !is_close) {
                continue;
            }
            if let Some(at) =
                best.counters.iter().position(|it| *it == counter).filter(|_| is_close)
            {
                let sample = SignedTree::new(self.validation, &others);
                let fewer = Candidate::polished(&others, best.control.without(at), &sample);
                if fewer.cost < best.cost {
                    self.inherited.push(fewer.clone());
                    best = fewer;
                    continue;
                }
            }
            let base = self.fit(&others)?;
            let is_settled = (base.is_convincing() && base.cost <= best.cost)
                || (is_close && counter.size() == 2);
            if base.cost < best.cost && is_settled {
                best = base;
                continue;
            }
            let simple = if is_close { 2 } else { 0 };
            let exchanged = if is_settled { None } else { self.extend(&base, phases, simple)? };
            best = exchanged.filter(|it| it.cost < best.cost).unwrap_or(best);
        }
        Ok(best)
    }

    fn fit(&mut self, counters: &[Counter]) -> Result<Candidate, ModelError> {
        /// A few more than could win, since a fit often merges states at its end.
        const SLACK: usize = 2;
        let mut counters = counters.to_vec();
        counters.sort_by(|a, b| b.increments.cmp(&a.increments).then(a.initial.cmp(&b.initial)));
        let counters = &counters[..];
        if let Some(known) = self.tried.iter().find(|known| known.counters == counters) {
            return Ok(known.clone());
        }
        if *self.effort == 0 {
            return Err(ModelError::TimeLimit);
        }
        let affordable =
            self.best().map_or(self.records.len(), |it| it.affordable_states(counters));
        let fitted = self.fit_from(counters, None, affordable + SLACK)?;
        self.tried.push(fitted.clone());
        Ok(fitted)
    }

    fn fit_from(
        &mut self,
        counters: &[Counter],
        start: Option<Control>,
        most: usize,
    ) -> Result<Candidate, ModelError> {
        let training = SignedTree::new(self.training, counters);
        let validation = SignedTree::new(self.validation, counters);
        let start = start.unwrap_or_else(|| training.one_state());
        let judge = |mut control| {
            validation.vote(&mut control);
            Candidate::new(counters, control, &validation)
        };
        let most = most.min(self.records.len());
        let front = training.fit(start, &mut self.records[..most], self.deadline, self.rng)?;
        let mut front: Vec<Candidate> = front.into_iter().map(|fit| judge(fit.control)).collect();
        front.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        // The most faithful control may turn out exact once it has met the larger sample.
        let closest = front.iter().min_by(|a, b| a.errors.total_cmp(&b.errors));
        let closest = closest.filter(|it| it.errors < ROUGH && it.errors < front[0].errors);
        let to_beat = self.best().map_or(f64::INFINITY, |best| best.cost);
        let mut best = front[0].clone();
        for finalist in [&front[0]].into_iter().chain(closest) {
            self.deadline.check()?;
            if finalist.cost < to_beat + 1.0 || finalist.errors < ROUGH {
                best = cheaper(
                    Candidate::polished(counters, finalist.control.clone(), &validation),
                    best,
                );
            }
        }
        // Where symbols come in a fixed order, a state for each says so more plainly than tests do.
        if self.training.symbols + 2 <= self.records.len() {
            let least = self.best().map_or(best.errors, |known| known.errors.min(best.errors));
            let mut control = training.last_symbol();
            training.vote(&mut control);
            let mut start =
                training.giving_up_early(&control).map(|it| training.descend(it).control);
            let mut last_cost = f64::INFINITY;
            while let Some(control) = start.filter(|it| judge(it.clone()).errors <= least + ROUGH) {
                self.deadline.check()?;
                let ordered = Candidate::polished(counters, control, &validation);
                let is_better = ordered.cost < std::mem::replace(&mut last_cost, ordered.cost);
                start = is_better
                    .then(|| training.shrink(&ordered.control))
                    .flatten()
                    .map(|it| it.control);
                best = cheaper(best, ordered);
            }
        }
        *self.effort = self.effort.saturating_sub(training.work() + validation.work());
        Ok(best)
    }
}

/// The one with the lower cost, or else the first.
fn cheaper(first: Candidate, second: Candidate) -> Candidate {
    if second.cost < first.cost { second } else { first }
}

/// A control without counters, if it is small: its states may be the phases of a word.
fn as_phases(control: &Control) -> Option<Dfa> {
    const MOST: usize = 5;
    let targets = control.targets.iter().map(|&target| State(target.into())).collect();
    let phases = Dfa::from_table(control.letters, targets, vec![false; control.states()]).ok();
    phases.filter(|phases| (2..=MOST).contains(&phases.states()))
}

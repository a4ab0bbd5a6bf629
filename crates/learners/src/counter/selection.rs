//! The search over sets of counters: forward selection, in which each counter may be exchanged later.

use autex_automata::counter::MAX_COUNTERS;
use autex_automata::{Deadline, Dfa, ModelError, State};
use rand_pcg::Pcg64Mcg;

use super::candidate::Candidate;
use super::config::CounterLearnerConfig;
use super::control::{Control, SignedTree};
use super::increments::{Counter, usual_phases};
use super::ranking::Ranking;
use super::tree::PrefixTree;

/// Polishing lowers a candidate's cost, so one that costs up to this much more than the best gets it.
const POLISHING_MARGIN: f64 = 1.0;

/// Why a search ended before it was done.
pub(super) enum Halt {
    OutOfWork,
    Deadline(ModelError),
}

impl From<ModelError> for Halt {
    fn from(error: ModelError) -> Self {
        Self::Deadline(error)
    }
}

/// One search. It keeps its candidates, so the best so far stands however it ends.
pub(super) struct Selection<'a> {
    /// The small sample, on which controls are searched.
    small_sample: &'a PrefixTree,
    /// The large one, on which candidates are compared.
    full_sample: &'a PrefixTree,
    config: &'a CounterLearnerConfig,
    deadline: &'a Deadline,
    work_left: &'a mut u64,
    rng: &'a mut Pcg64Mcg,
    /// For each size that a control may have, the fewest errors on the small sample so far.
    fewest_errors_by_size: Vec<u64>,
    /// Each set of counters that was fitted from scratch, with its best control.
    fitted: Vec<Candidate>,
    /// The last hypothesis, and controls that were made from others. A fresh fit may better each.
    inherited: Vec<Candidate>,
}

impl<'a> Selection<'a> {
    pub(super) fn new(
        small_sample: &'a PrefixTree,
        full_sample: &'a PrefixTree,
        max_states: usize,
        config: &'a CounterLearnerConfig,
        deadline: &'a Deadline,
        work_left: &'a mut u64,
        rng: &'a mut Pcg64Mcg,
    ) -> Self {
        let fewest_errors_by_size = vec![u64::MAX; max_states];
        Self {
            small_sample,
            full_sample,
            config,
            deadline,
            work_left,
            rng,
            fewest_errors_by_size,
            fitted: Vec::new(),
            inherited: Vec::new(),
        }
    }

    /// The candidate of the least cost. One without counters must also have no more errors: where few
    /// words are accepted, the control that rejects all would otherwise win by its size.
    pub(super) fn best(&self) -> Option<&Candidate> {
        let cheapest = |wants_counters: bool| {
            let all = self.inherited.iter().chain(&self.fitted);
            let has_counters = |candidate: &Candidate| !candidate.counters.is_empty();
            all.filter(|candidate| has_counters(candidate) == wants_counters)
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

    /// Enters `earlier` as it is, and returns its cost on the samples as they are now.
    pub(super) fn inherit(&mut self, earlier: &Candidate) -> f64 {
        let full_sample = SignedTree::new(self.full_sample, &earlier.counters);
        let unchanged = Candidate::new(&earlier.counters, earlier.control.clone(), &full_sample);
        let cost = unchanged.cost;
        self.inherited.push(unchanged);
        cost
    }

    /// Enters `earlier` with its control fitted to the samples as they are now.
    pub(super) fn refit(&mut self, earlier: &Candidate) -> Result<(), Halt> {
        let refitted =
            self.fit_from(&earlier.counters, Some(earlier.control.clone()), usize::MAX)?;
        self.inherited.push(refitted);
        Ok(())
    }

    /// Tries counters to which each symbol adds a fixed number, and then those that have phases.
    pub(super) fn search(&mut self) -> Result<(), Halt> {
        self.add_plain_counters()?;
        // With a sink, few words may be accepted, and a control can learn those by heart.
        let is_doubtful = |best: &&Candidate| {
            !best.is_convincing()
                && (best.errors > self.config.close || best.control.sink().is_some())
        };
        match self.best().filter(is_doubtful) {
            Some(best) => self.add_counters_with_phases(best.cost),
            None => Ok(()),
        }
    }

    /// Adds one counter at a time, for as long as that helps.
    fn add_plain_counters(&mut self) -> Result<(), Halt> {
        let plain = [self.one_phase()];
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

            // The first counter always gets a second, since one of two may explain little alone.
            let is_useless = larger.errors >= self.config.max_remaining_errors * base.errors;
            let is_enough = larger.errors < self.config.close && larger.control.sink().is_none();
            if (count > 1 && (is_useless || is_enough))
                || self.best().is_some_and(Candidate::is_convincing)
            {
                break;
            }
            base = larger;
        }
        Ok(())
    }

    /// Tries one counter with phases, and a second beside it if the first is under the `cost_to_beat`.
    fn add_counters_with_phases(&mut self, cost_to_beat: f64) -> Result<(), Halt> {
        let finite = self.fit(&[])?;
        let mut phases = usual_phases(self.small_sample.symbols);
        phases.extend(as_phases(&finite.control).filter(|learned| !phases.contains(learned)));
        let Some(first) = self.extend(&finite, &phases, 0)? else { return Ok(()) };
        if first.errors > self.config.nearly_exact && first.cost < cost_to_beat {
            phases.insert(0, self.one_phase());
            self.extend(&first, &phases, 0)?;
        }
        Ok(())
    }

    fn one_phase(&self) -> Dfa {
        Dfa::constant(self.small_sample.symbols, false)
    }

    /// The best candidate that has one [promising](Self::promising) counter more than `base`.
    fn extend(
        &mut self,
        base: &Candidate,
        phases: &[Dfa],
        extra_simple_counters: usize,
    ) -> Result<Option<Candidate>, Halt> {
        let mut best: Option<Candidate> = None;
        for counter in self.promising(base, phases, extra_simple_counters)? {
            let fitted = self.fit(&[&base.counters[..], &[counter]].concat())?;
            let cannot_be_bettered =
                fitted.is_convincing() && fitted.counters.iter().all(Counter::is_simplest);
            best = best.into_iter().chain([fitted]).reduce(cheaper);
            if cannot_be_bettered {
                break;
            }
        }
        Ok(best)
    }

    /// The two best pairs of small counters, for a model in which neither tells much without the other.
    fn promising_pairs(&self) -> Result<Vec<[Counter; 2]>, Halt> {
        let mut small = Counter::simplest(&self.one_phase(), self.config.ranked_counters);
        small.sort_by_key(|counter| counter.increments.iter().map(|step| step.abs()).max());
        small.truncate(self.config.paired_counters);
        let mut pairs = Vec::new();
        for (at, first) in small.iter().enumerate() {
            self.deadline.check()?;
            let signed = SignedTree::new(self.small_sample, std::slice::from_ref(first));
            let mut ranking = Ranking::new(self.small_sample, signed.contexts(&signed.one_state()));
            let lengths = ranking.code_lengths(&small[..at]);
            pairs.extend(
                lengths.into_iter().zip(&small).map(|(length, second)| (length, [first, second])),
            );
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(pairs.into_iter().take(2).map(|(_, pair)| pair.map(Counter::clone)).collect())
    }

    /// The counters that are worth a control: by each of two rankings the best, and some
    /// `extra_simple_counters`. Where words balance several symbols, a sum of several true counters can
    /// outrank each of them, so simple ones are tried too.
    fn promising(
        &self,
        base: &Candidate,
        phases: &[Dfa],
        extra_simple_counters: usize,
    ) -> Result<Vec<Counter>, Halt> {
        let signed = SignedTree::new(self.small_sample, &base.counters);
        let mut chosen = Vec::new();
        // The control explains what is regular, but it may also hide a count by following it for a few
        // steps. So counters are ranked both without it and with it.
        for control in [&signed.one_state(), &base.control] {
            let mut ranking = Ranking::new(self.small_sample, signed.contexts(control));
            for phases in phases {
                ranking.explore(phases, self.config.ranked_counters, self.deadline)?;
            }
            let mut ranked = ranking.into_counters();
            ranked.retain(|counter| !base.counters.contains(counter) && !chosen.contains(counter));
            let mut ranked = ranked.into_iter();
            let best = ranked.next();
            let others =
                ranked.filter(|counter| counter.is_simplest() && Some(counter) != best.as_ref());
            chosen.extend(others.take(extra_simple_counters));
            chosen.extend(best);
        }
        chosen.sort_by_key(Counter::size);
        Ok(chosen)
    }

    /// Counters that span the true ones, as their sum and one of them do, need a large control. As in
    /// Gauss's reduction of a lattice, each is shortened by the others in turn.
    fn reduce(&mut self, best: Candidate) -> Result<Candidate, Halt> {
        let mut counters = best.counters.clone();
        if counters.is_empty() {
            return Ok(best);
        }
        for _ in 0..MAX_COUNTERS * MAX_COUNTERS {
            let first = counters.remove(0).reduced(&counters);
            counters.extend((!counters.contains(&first)).then_some(first));
        }
        Ok(cheaper(best, self.fit(&counters)?))
    }

    /// Tries to drop or to replace each counter. One that was chosen first may only stand in for a mix
    /// of the true ones.
    fn exchange(&mut self, mut best: Candidate, phases: &[Dfa]) -> Result<Candidate, Halt> {
        for counter in best.counters.clone() {
            let Some(at) = best.counters.iter().position(|other| *other == counter) else {
                continue;
            };
            let mut others = best.counters.clone();
            others.remove(at);
            let is_nearly_exact = best.errors < self.config.nearly_exact;
            if others.is_empty() && !is_nearly_exact {
                continue;
            }

            // The cheapest try is the same control without the counter.
            if is_nearly_exact {
                let full_sample = SignedTree::new(self.full_sample, &others);
                let fewer = Candidate::polished(&others, best.control.without(at), &full_sample);
                if fewer.cost < best.cost {
                    self.inherited.push(fewer.clone());
                    best = fewer;
                    continue;
                }
            }

            // A new control for the other counters comes next, and then a new counter beside those.
            let base = self.fit(&others)?;
            let needs_no_other = (base.is_convincing() && base.cost <= best.cost)
                || (is_nearly_exact && counter.is_simplest());
            let extra_simple_counters = if is_nearly_exact { 2 } else { 0 };
            let alternative = if needs_no_other {
                Some(base)
            } else {
                self.extend(&base, phases, extra_simple_counters)?
            };
            if let Some(alternative) = alternative {
                best = cheaper(best, alternative);
            }
        }
        Ok(best)
    }

    /// The best candidate with `counters`. Each set is fitted once.
    fn fit(&mut self, counters: &[Counter]) -> Result<Candidate, Halt> {
        /// A control gets a few more states than could win, since a fit often merges some at its end.
        const SLACK: usize = 2;
        let mut counters = counters.to_vec();
        counters.sort_by(|a, b| b.increments.cmp(&a.increments).then(a.initial.cmp(&b.initial)));
        if let Some(known) = self.fitted.iter().find(|known| known.counters == counters) {
            return Ok(known.clone());
        }
        if *self.work_left == 0 {
            return Err(Halt::OutOfWork);
        }
        let affordable = self
            .best()
            .map_or(self.fewest_errors_by_size.len(), |best| best.affordable_states(&counters));
        let fitted = self.fit_from(&counters, None, affordable + SLACK)?;
        self.fitted.push(fitted.clone());
        Ok(fitted)
    }

    /// The best candidate with `counters` and at most `max_states`, from a `start` or from one state.
    fn fit_from(
        &mut self,
        counters: &[Counter],
        start: Option<Control>,
        max_states: usize,
    ) -> Result<Candidate, Halt> {
        let small_sample = SignedTree::new(self.small_sample, counters);
        let full_sample = SignedTree::new(self.full_sample, counters);
        let start = start.unwrap_or_else(|| small_sample.one_state());
        let sizes = max_states.min(self.fewest_errors_by_size.len());
        let fits = small_sample.fit(
            start,
            &mut self.fewest_errors_by_size[..sizes],
            self.deadline,
            self.rng,
        )?;
        let mut front = Vec::from_iter(
            fits.into_iter().map(|fit| Candidate::voted(counters, fit.table, &full_sample)),
        );
        front.sort_by(|a, b| a.cost.total_cmp(&b.cost));

        // Polishing takes long, so only two get it: the cheapest, and the most faithful if that may
        // turn out exact once it has met the larger sample.
        let nearly_exact = self.config.nearly_exact;
        let most_faithful = front.iter().min_by(|a, b| a.errors.total_cmp(&b.errors));
        let most_faithful = most_faithful
            .filter(|found| found.errors < nearly_exact && found.errors < front[0].errors);
        let cost_to_beat = self.best().map_or(f64::INFINITY, |best| best.cost);
        let mut best = front[0].clone();
        for finalist in [&front[0]].into_iter().chain(most_faithful) {
            self.deadline.check()?;
            if finalist.cost < cost_to_beat + POLISHING_MARGIN || finalist.errors < nearly_exact {
                best = cheaper(
                    Candidate::polished(counters, finalist.control.clone(), &full_sample),
                    best,
                );
            }
        }
        if self.small_sample.symbols + 2 <= self.fewest_errors_by_size.len() {
            best = self.try_last_symbol(best, &small_sample, &full_sample)?;
        }
        *self.work_left =
            self.work_left.saturating_sub(small_sample.corpus.work() + full_sample.corpus.work());
        Ok(best)
    }

    /// Where symbols come in a fixed order, a state for each last symbol says so more plainly than
    /// guards do. That control is shrunk for as long as it gets cheaper.
    fn try_last_symbol(
        &self,
        mut best: Candidate,
        small_sample: &SignedTree,
        full_sample: &SignedTree,
    ) -> Result<Candidate, Halt> {
        let counters = best.counters.clone();
        let fewest_errors = self.best().map_or(best.errors, |known| known.errors.min(best.errors));
        let is_faithful = |control: &Control| {
            Candidate::voted(&counters, control.clone(), full_sample).errors
                <= fewest_errors + self.config.nearly_exact
        };
        let control = small_sample.corpus.voted(small_sample.last_symbol()).table;
        let mut next =
            small_sample.giving_up_early(&control).map(|eager| small_sample.descend(eager));
        let mut last_cost = f64::INFINITY;
        while let Some(fit) = next.take().filter(|fit| is_faithful(&fit.table)) {
            self.deadline.check()?;
            let ordered = Candidate::polished(&counters, fit.table, full_sample);
            if ordered.cost < last_cost {
                last_cost = ordered.cost;
                next = small_sample.shrink(&small_sample.corpus.judged(ordered.control.clone()));
            }
            best = cheaper(best, ordered);
        }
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

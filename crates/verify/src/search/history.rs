//! A box for each state of the claim and each history of the last few symbols, grown until they
//! close. It needs no samples, so it also proves networks that never forget.

use std::collections::VecDeque;

use autex_automata::{ModelError, State, Symbol, Word};
use rustc_hash::FxHashMap;

use super::unroll::{Choice, Unroller, encloses};
use crate::Region;
use crate::bounds::{Interval, LARGEST_CELL};

/// How often one box may grow before the attempt is given up.
pub(super) const MOST_VISITS: u32 = 60;

/// An LSTM's cell that passes this size is taken to have no bound of its own.
const RUNAWAY_CELL: f64 = 24.0;

/// The most words of `memory + stride` symbols for which an attempt is made.
const MOST_WORDS: f64 = 4096.0;

#[derive(Clone, Copy)]
pub(super) struct Design {
    /// How many of the last symbols tell boxes apart.
    memory: usize,
    /// How many symbols a zonotope goes before it must join a box.
    stride: usize,
}

impl Design {
    /// Those worth trying, cheapest first.
    pub(super) fn ladder(symbols: usize) -> Vec<Self> {
        let with = |stride| [0, 1, 2, 4, 6, 8].map(|memory| Self { memory, stride });
        let mut designs = [1, 2, 4, 6].map(with).concat();
        let words = |it: &Self| (symbols as f64).powi((it.memory + it.stride) as i32);
        designs.retain(|it| words(it) <= MOST_WORDS.max(symbols as f64));
        designs.sort_by_key(|it| it.memory + it.stride);
        designs
    }
}

struct HistoryBox {
    state: State,
    history: Word,
    bounds: Vec<Interval>,
    tree: Vec<Option<u32>>,
    visits: u32,
    is_queued: bool,
}

/// One attempt, which can be paused.
pub(super) struct Histories {
    design: Design,
    boxes: Vec<HistoryBox>,
    numbers: FxHashMap<(State, Word), usize>,
    queue: VecDeque<usize>,
}

pub(super) enum Progress {
    Closed(Vec<Region>),
    Paused,
    Failed,
}

impl Histories {
    pub(super) fn new(design: Design, start: &[Interval]) -> Self {
        let mut new =
            Self { design, boxes: Vec::new(), numbers: FxHashMap::default(), queue: [].into() };
        new.add(State::START, Word::new(), start);
        new
    }

    /// Works until `unroller` has taken `until` steps.
    pub(super) fn run(
        &mut self,
        unroller: &mut Unroller<'_>,
        until: u64,
    ) -> Result<Progress, ModelError> {
        let limits = unroller.limits.clone();
        while unroller.steps < until {
            let Some(number) = self.queue.pop_front() else {
                let region = |it: HistoryBox| Region::new(it.state, &it.bounds, it.tree);
                return Ok(Progress::Closed(self.boxes.drain(..).map(region).collect()));
            };
            let source = &mut self.boxes[number];
            (source.is_queued, source.visits) = (false, source.visits + 1);
            let (from, history, bounds) =
                (source.state, source.history.clone(), source.bounds.clone());
            let tree = unroller.tree(from, &bounds, &mut |word, state, hull| {
                self.choose(&history, word, state, hull, &limits)
            })?;
            match tree {
                Ok(tree) if self.boxes[number].visits < MOST_VISITS => {
                    self.boxes[number].tree = tree
                }
                _ => return Ok(Progress::Failed),
            }
        }
        Ok(Progress::Paused)
    }

    fn choose(
        &mut self,
        history: &[Symbol],
        word: &[Symbol],
        state: State,
        hull: &[Interval],
        limits: &[Interval],
    ) -> Choice {
        let mut history = [history, word].concat();
        history.drain(..history.len().saturating_sub(self.design.memory));
        let key = (state, history);
        match self.numbers.get(&key) {
            Some(&number) if encloses(&self.boxes[number].bounds, hull) => Choice::Land(number),
            _ if word.len() < self.design.stride => Choice::Deeper,
            Some(&number) => {
                let target = &mut self.boxes[number];
                for ((bound, &needed), &limit) in target.bounds.iter_mut().zip(hull).zip(limits) {
                    *bound = widened(*bound, needed, limit, target.visits);
                }
                if !std::mem::replace(&mut target.is_queued, true) {
                    self.queue.push_back(number);
                }
                Choice::Land(number)
            }
            None => {
                self.numbers.insert(key.clone(), self.boxes.len());
                Choice::Land(self.add(state, key.1, hull))
            }
        }
    }

    fn add(&mut self, state: State, history: Word, hull: &[Interval]) -> usize {
        let (bounds, tree) = (hull.to_vec(), Vec::new());
        self.queue.push_back(self.boxes.len());
        self.boxes.push(HistoryBox { state, history, bounds, tree, visits: 0, is_queued: true });
        self.boxes.len() - 1
    }
}

/// Plain joins only approach their limit, so a bound that keeps moving overshoots more and more.
pub(super) fn widened(bound: Interval, needed: Interval, limit: Interval, visits: u32) -> Interval {
    let outwards = |old: f64, new: f64, limit: f64| match new - old {
        ..=0.0 => old,
        _ if limit == LARGEST_CELL && new > RUNAWAY_CELL => limit.max(new),
        gap => {
            let extra = 0.25 * f64::from(visits.saturating_sub(2)) * (gap + 1e-3 * bound.radius());
            (new + extra).min(limit).max(new)
        }
    };
    Interval {
        lower: -outwards(-bound.lower, -needed.lower, -limit.lower),
        upper: outwards(bound.upper, needed.upper, limit.upper),
    }
}

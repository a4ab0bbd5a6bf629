//! A proposer and a kind of one's own, from the public interface alone.

use std::time::Duration;

use autex_search::automata::{Class, Machine, ModelError, Moore, State, Symbol, Words};
use autex_search::finite::Finite;
use autex_search::kind::{EpochPlan, MachineKind, Measurement, Request, StopRule, Study};
use autex_search::words::{Sample, Sampler};
use autex_search::{
    Closure, ExtractError, ExtractOptions, Extractor, Job, Proposer, Search, Status, Stop, extract,
};

/// No time limit ends these runs, so a slow machine changes no result.
fn options() -> ExtractOptions {
    let mut options = ExtractOptions::default();
    options.time = Duration::from_secs(600);
    options
}

/// Accepts the words whose number of `a` is a multiple of `period`.
fn multiples(symbols: usize, period: u32) -> Moore {
    let next = |count: &u32, symbol: Symbol| (count + u32::from(symbol.0 == 0)) % period;
    Moore::explore(symbols, 0, next, |&count| Class::from(count == 0))
}

/// Offers a lock whose code it knows, once the model has confirmed that.
struct Guess(Vec<Symbol>);

impl Proposer<Finite> for Guess {
    fn name(&self) -> &'static str {
        "a guess"
    }

    fn propose(&mut self, search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<Status, Stop> {
        let Self(code) = self;
        if job.model.answer(&Words::from_iter([&code]))? == [1] {
            let next = |read: &Option<usize>, symbol| {
                read.filter(|&at| code.get(at) == Some(&symbol)).map(|at| at + 1)
            };
            let opens = |read: &Option<usize>| Class::from(*read == Some(code.len()));
            search.settle(Moore::explore(job.model.symbols(), Some(0), next, opens));
        }
        Ok(Status::Offered)
    }
}

#[test]
fn an_added_proposer_finds_what_the_others_cannot() {
    let code = [3, 1, 4, 1, 5, 9, 2, 6].map(Symbol);
    let mut model = Closure::acceptor("0123456789".parse().unwrap(), |word| word == code);
    assert_eq!(extract(&mut model, &options()).unwrap().automaton.states(), 1);
    let extraction =
        Extractor::new(&options()).proposer(Guess(code.into())).run(&mut model).unwrap();
    assert_eq!(extraction.automaton.states(), code.len() + 2);
}

/// The kind of machines that count one symbol modulo a period. A machine is just its period.
struct Periodic {
    symbols: usize,
    sampler: Sampler,
}

impl MachineKind for Periodic {
    type Machine = u32;
    type Label = Option<Class>;

    fn size(&self, &period: &u32) -> usize {
        period as usize
    }

    /// A reader has only the period to keep in mind.
    fn parts(&self, _: &u32) -> usize {
        1
    }

    fn publish(&self, &period: &u32) -> Result<Machine, ExtractError> {
        Ok(Machine::Dfa(multiples(self.symbols, period).map(|class| class == 1)))
    }

    fn constant(&mut self, _: &Sample) -> u32 {
        1
    }

    fn score(&self, period: &u32, validation: &Sample) -> f64 {
        self.measure(period, validation).fidelity()
    }

    fn draw(
        &mut self,
        request: &Request<'_, u32>,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let words = self.sampler.random(request.count(), 1..=request.max_length);
        self.label(&words, sample, job)
    }

    fn describe_test(&self, _: &Job<'_>) -> Option<String> {
        Some("random words".into())
    }

    fn proposers(&self, _: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>> {
        vec![Box::new(NextPeriod)]
    }

    fn plan(search: &mut Search<Self>, job: &Job<'_>) -> Option<EpochPlan> {
        let plan = EpochPlan {
            training: 0,
            validation: 2000,
            test: 2000,
            max_length: job.options.max_length,
        };
        (search.epoch() < 4).then_some(plan)
    }

    fn stop_rule(_: &Search<Self>, _: &Job<'_>) -> StopRule {
        StopRule { confirms: true, words_for_perfection: Some(100), ..StopRule::default() }
    }

    fn measure(&self, &period: &u32, sample: &Sample) -> Measurement {
        Measurement::of_classes(&multiples(self.symbols, period), sample)
    }

    fn study(_: &mut Search<Self>, _: &u32, _: &Sample, _: &mut Job<'_>) -> Study {
        Study::default()
    }
}

/// Tries one more period in each epoch.
struct NextPeriod;

impl Proposer<Periodic> for NextPeriod {
    fn name(&self) -> &'static str {
        "the next period"
    }

    fn propose(&mut self, search: &mut Search<Periodic>, _: &mut Job<'_>) -> Result<Status, Stop> {
        search.offer(&(search.epoch() as u32 + 2));
        Ok(Status::Offered)
    }
}

#[test]
fn the_driver_stops_and_measures_a_kind_of_ones_own() {
    let run = |period: u32| {
        let truth = multiples(2, period);
        let mut model = Closure::acceptor("ab".parse().unwrap(), |word| {
            truth.walk(State::START, word) == State::START
        });
        let make = |_: &mut Job<'_>| Ok(Periodic { symbols: 2, sampler: Sampler::new(2, 0) });
        Extractor::new(&options()).run_as(&mut model, make).unwrap()
    };
    let found = run(3);
    assert_eq!((found.automaton.states(), found.fidelity, found.stop), (3, 1.0, Stop::Stable));
    assert!(found.measured_on.ends_with("random words"));

    // A search that is still gaining in its last epoch has not converged.
    assert_eq!(run(7).stop, Stop::Budget);
}

#[test]
fn auto_weighs_a_kind_of_ones_own() {
    // An even number of `a`, but for a slip on about one word in sixteen.
    let mix =
        |hash: u32, symbol: &Symbol| (hash ^ symbol.0).wrapping_mul(0x9e37_79b9).rotate_left(9);
    let mut model = Closure::acceptor("ab".parse().unwrap(), |word| {
        (multiples(2, 2).run(word) == 1) != (word.len() > 9 && word.iter().fold(7, mix) % 8 == 0)
    });
    let mut options = options();
    options.config.finite.stable_words = 1 << 12;
    let make = |_: &mut Job<'_>| Ok(Periodic { symbols: 2, sampler: Sampler::new(2, 0) });
    let found = Extractor::new(&options).kind(make).run(&mut model).unwrap();
    // The DFA of two states is as faithful, and takes longer to describe.
    assert!(found.measured_on.ends_with("random words") && found.automaton.states() == 2);
    assert!(found.kinds_tried.is_some_and(|tried| tried.fidelities.len() > 1));
}

#[test]
fn a_setting_out_of_range_is_refused() {
    let mut options = options();
    options.config.finite.climb.offspring = 0;
    let error =
        extract(&mut Closure::acceptor("ab".parse().unwrap(), |_| true), &options).unwrap_err();
    assert_eq!(error.to_string(), "`offspring` is 0; give a number above 0");
}

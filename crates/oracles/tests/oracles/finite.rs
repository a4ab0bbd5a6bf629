//! The oracles for DFAs and Moore machines, on an automaton that poses as a network.

use autex_automata::{BlackBox, Deadline, Dfa, ModelError, State, Symbol, WhiteBox, Word, Words};
use autex_learners::{LStar, Learning, MooreLearner, Oracle, Stop, Teacher, Ttt};
use autex_oracles::baselines::{CellMachine, Limits};
use autex_oracles::{Abstraction, Combined, KnownWords, Novelty, Testing};
use autex_words::Sampler;

/// A DFA whose states are one-hot vectors, with one more coordinate that follows the last symbols
/// and means nothing.
struct OpenDfa {
    dfa: Dfa,
    start: Vec<f32>,
}

impl OpenDfa {
    fn new(dfa: &Dfa) -> Self {
        let start = (0..=dfa.states()).map(|at| f32::from(at == 0)).collect();
        Self { dfa: dfa.clone(), start }
    }
}

fn state_in(vector: &[f32]) -> State {
    State::new(vector.iter().position(|&value| value == 1.0).expect("a one-hot vector"))
}

impl BlackBox for OpenDfa {
    type Output = bool;

    fn answer(&mut self, words: &Words) -> Result<Vec<bool>, ModelError> {
        self.dfa.answer(words)
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = bool>> {
        Some(self)
    }
}

impl WhiteBox for OpenDfa {
    fn start(&self) -> &[f32] {
        &self.start
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        for (vector, &symbol) in states.chunks_mut(self.start.len()).zip(symbols) {
            let state = state_in(vector);
            vector[state.index()] = 0.0;
            vector[self.dfa.next(state, symbol).index()] = 1.0;
            vector[self.dfa.states()] = (vector[self.dfa.states()] + symbol.0 as f32 / 50.0) / 2.0;
        }
        Ok(())
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<bool>, ModelError> {
        Ok(states.chunks(self.start.len()).map(|v| self.dfa.output(state_in(v))).collect())
    }
}

fn word(symbols: &[u32]) -> Word {
    symbols.iter().copied().map(Symbol).collect()
}

/// The DFA that accepts `code` alone.
fn lock(symbols: usize, code: &[Symbol]) -> Dfa {
    let next = |&at: &Option<usize>, symbol| {
        at.filter(|&at| code.get(at) == Some(&symbol)).map(|at| at + 1)
    };
    Dfa::explore(symbols, Some(0), next, |&at| at == Some(code.len()))
}

fn search(oracle: &mut dyn Oracle<Dfa>, hypothesis: &Dfa, target: &Dfa) -> Vec<Word> {
    let mut model = OpenDfa::new(target);
    let found =
        oracle.counterexamples(hypothesis, &mut Teacher::new(&mut model, Deadline::default()));
    let found = found.expect("the model answers");
    for example in &found {
        assert_eq!(example.output, target.accepts(&example.word));
        assert_ne!(example.output, hypothesis.accepts(&example.word));
    }
    found.into_iter().map(|example| example.word).collect()
}

#[test]
fn each_oracle_gives_true_counterexamples_and_none_to_the_target() {
    for seed in 0..10 {
        let (target, wrong) = (Dfa::random(12, 3, seed).unwrap(), Dfa::random(5, 3, seed).unwrap());
        let oracles: [&mut dyn Oracle<Dfa>; 6] = [
            &mut Abstraction::default(),
            &mut Novelty::new(5),
            &mut Testing::random(3, 0..=10, seed),
            &mut Testing::w_method(3, seed),
            &mut Testing::pumping(3, 50, seed),
            &mut KnownWords::new(Sampler::new(3, seed).random(100, 0..=10)),
        ];
        for oracle in oracles {
            assert!(!search(oracle, &wrong, &target).is_empty());
            assert!(search(oracle, &target, &target).is_empty());
        }
    }
}

/// The oracle accepts a hypothesis that equals its abstraction (§5), and a cell may hide a state of
/// the target (§6.3). So a miss is allowed only where the abstraction, mapped apart, has it too.
#[test]
fn the_published_oracle_learns_nearly_all_random_dfas_at_any_split_depth() {
    let mut missed = 0;
    for (seed, split_depth) in (0..20).zip([1, 10].into_iter().cycle()) {
        let target = Dfa::random(10, 3, seed).unwrap();
        let mut abstraction = Abstraction::new(split_depth);
        let mut oracle = abstraction.published(3, seed);
        let outcome =
            Learning::new().run(&mut LStar::new(3), &mut oracle, &mut OpenDfa::new(&target));
        assert_eq!(outcome.stop, Stop::Converged);
        drop(oracle);
        let cell = |vector: &[f32]| abstraction.cell(vector);
        let cells = CellMachine::explore(&mut OpenDfa::new(&target), 3, &Limits::default(), cell);
        let abstract_dfa = cells.unwrap().minimal().unwrap();
        assert_eq!(outcome.hypothesis.difference(&abstract_dfa).unwrap(), None);
        missed += usize::from(outcome.hypothesis.difference(&target).unwrap().is_some());
    }
    assert!(missed <= 2, "{missed} of 20");
}

#[test]
fn the_w_method_finds_one_wrong_transition_deep_in_a_machine() {
    let code = word(&[0, 1, 1].repeat(10));
    let target = lock(2, &code);
    let mut wrong = target.clone();
    wrong.set_transition(target.walk(State::START, &code[..27]), Symbol(1), State(1));
    assert!(search(&mut Testing::random(2, 0..=60, 0), &wrong, &target).is_empty());
    assert!(!search(&mut Testing::w_method(2, 0).words(5000), &wrong, &target).is_empty());
}

#[test]
fn novelty_finds_an_ending_that_sampling_misses() {
    let code = word(&[13, 4, 19, 7]);
    let (target, nothing) = (lock(38, &code), Dfa::constant(38, false));
    assert!(search(&mut Testing::random(38, 0..=6, 0), &nothing, &target).is_empty());
    assert_eq!(search(&mut Novelty::new(1), &nothing, &target), [code]);
}

#[test]
fn an_oracle_that_reads_states_refuses_a_black_box() {
    let mut model = |_: &[Symbol]| true;
    let outcome = Learning::new().run(&mut Ttt::new(2), &mut Abstraction::default(), &mut model);
    assert_eq!(outcome.stop, Stop::from(ModelError::BlackBox));
}

#[test]
fn combined_oracles_go_in_order_or_take_turns() {
    let knowing = |symbol| KnownWords::new(Words::from_iter([word(&[symbol])]));
    let (nothing, all) = (Dfa::constant(2, false), Dfa::constant(2, true));
    for (oracle, expected) in [(Combined::in_order(), [0, 0, 0]), (Combined::in_turns(), [0, 1, 0])]
    {
        let mut oracle = oracle.with(knowing(0)).with(knowing(1));
        assert_eq!(expected.map(|_| search(&mut oracle, &nothing, &all)[0][0].0), expected);
    }
}

#[test]
fn a_sampler_keeps_to_its_alphabet_however_small() {
    for symbols in 0..3 {
        let machine = Dfa::random(1 + 3 * symbols, symbols, 0).unwrap();
        let mut sampler = Sampler::new(symbols, 0);
        let random = sampler.random(50, 0..=6);
        for words in [
            sampler.walks(&machine, 50, 1..=6),
            sampler.w_method(&machine, 50, 3),
            sampler.pumped(&machine, 50, 40),
            sampler.mutations(&random, 50),
            sampler.splices(&random, 50),
            sampler.choose(&random, 50),
        ] {
            assert_eq!(words.len(), 50);
            assert_eq!(ModelError::check_symbols(words.symbols(), symbols), Ok(()));
        }
    }
}

#[test]
fn pumping_twice_deepens_a_nest() {
    let pumped = Sampler::new(2, 0).pumped_twice(&Words::from_iter([word(&[0, 1])]), 100, 60);
    assert!(pumped.iter().all(|word| word.is_sorted() && word.len() <= 60));
    let nest = [vec![Symbol(0); 30], vec![Symbol(1); 30]].concat();
    assert!(
        pumped.iter().any(|word| word.len() > 40 && nest.windows(word.len()).any(|w| w == word))
    );
}

#[test]
fn an_oracle_of_another_alphabet_is_an_error() {
    let mut model = |word: &[Symbol]| word.ends_with(&[Symbol(2), Symbol(2)]);
    for symbols in [2, 4] {
        let oracles = [
            Testing::random(symbols, 0..=9, 0),
            Testing::w_method(symbols, 0),
            Testing::pumping(symbols, 50, 0),
        ];
        for mut oracle in oracles {
            let stop = Learning::new().run(&mut Ttt::new(3), &mut oracle, &mut model).stop;
            let fault =
                format!("the oracle draws from {symbols} symbols, but the hypothesis reads 3");
            assert_eq!(stop, Stop::Failed(fault));
        }
    }
}

//! The two oracles for weighted automata, on a WFA that poses as a network.

use autex_automata::nalgebra::DVector;
use autex_automata::{BlackBox, Deadline, ModelError, Symbol, Wfa, WhiteBox, Word, Words};
use autex_learners::{BalleMohri, Learning, Oracle, Stop, Teacher};
use autex_oracles::weighted::{BreadthFirst, Regression};

struct OpenWfa {
    wfa: Wfa,
    start: Vec<f32>,
}

impl OpenWfa {
    fn new(wfa: &Wfa) -> Self {
        Self { wfa: wfa.clone(), start: wfa.initial().iter().map(|&x| x as f32).collect() }
    }
}

fn widen(state: &[f32]) -> DVector<f64> {
    DVector::from_column_slice(state).cast()
}

impl BlackBox for OpenWfa {
    type Output = f64;

    fn answer(&mut self, words: &Words) -> Result<Vec<f64>, ModelError> {
        self.wfa.answer(words)
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = f64>> {
        Some(self)
    }
}

impl WhiteBox for OpenWfa {
    fn start(&self) -> &[f32] {
        &self.start
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        for (state, &symbol) in states.chunks_mut(self.start.len()).zip(symbols) {
            state.copy_from_slice(self.wfa.next(&widen(state), symbol).cast().as_slice());
        }
        Ok(())
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<f64>, ModelError> {
        let output = |state| widen(state).dot(self.wfa.final_weights());
        Ok(states.chunks(self.start.len()).map(output).collect())
    }
}

#[test]
fn both_oracles_lead_close_to_the_target() {
    let words: Words = (0..500_u32)
        .map(|n| (0..8).map(|digit| Symbol(n * 13 / 3_u32.pow(digit) % 3)).collect::<Word>())
        .collect();
    for seed in 0..4 {
        let target = Wfa::random(6, 3, seed).unwrap();
        let oracles: [&mut dyn Oracle<Wfa>; 2] =
            [&mut BreadthFirst::new().margin(0.01), &mut Regression::new().margin(0.01)];
        for oracle in oracles {
            let mut model = OpenWfa::new(&target);
            let outcome = Learning::new().run(&mut BalleMohri::new(3), oracle, &mut model);
            assert_eq!(outcome.stop, Stop::Converged);
            for word in words.iter() {
                assert!((outcome.hypothesis.weight(word) - target.weight(word)).abs() < 0.05);
            }
        }
    }
}

#[test]
fn weights_as_small_as_probabilities_are_learned() {
    let usual = Wfa::random(4, 3, 0).unwrap();
    let transitions = usual.transitions().to_vec();
    let small = Wfa::new(usual.initial() * 1e-3, transitions, usual.final_weights().clone());
    let small = small.unwrap();
    let oracles: [&mut dyn Oracle<Wfa>; 2] = [&mut BreadthFirst::new(), &mut Regression::new()];
    for oracle in oracles {
        let mut model = OpenWfa::new(&small);
        let learned = Learning::new().run(&mut BalleMohri::new(3), oracle, &mut model).hypothesis;
        assert!(learned.states() > 1);
        for number in 0..81_u32 {
            let word: Word = (0..4).map(|digit| Symbol(number / 3_u32.pow(digit) % 3)).collect();
            assert!((learned.weight(&word) - small.weight(&word)).abs() < 0.05e-3);
        }
    }
}

#[test]
fn the_baseline_keeps_its_queue_and_gives_up_after_a_run_of_agreements() {
    // Words 3, 12 and 62 in breadth-first order.
    let odd: [&[Symbol]; 3] = [&[Symbol(0); 2], &[1, 0, 1].map(Symbol), &[Symbol(1); 5]];
    let mut model = |word: &[Symbol]| f64::from(odd.contains(&word));
    let mut teacher = Teacher::new(&mut model, Deadline::default());
    let mut oracle = BreadthFirst::new().in_a_row(40);
    let mut next = || oracle.counterexamples(&Wfa::constant(2, 0.0), &mut teacher).unwrap().pop();

    assert_eq!(next().unwrap().word, odd[0]);
    assert_eq!(next().unwrap().word, odd[1]);
    assert_eq!(next(), None);
}

#[test]
fn regression_prunes_below_a_crowd_of_like_words() {
    let constant = Wfa::constant(2, 0.5);
    let mut model = OpenWfa::new(&constant);
    let mut teacher = Teacher::new(&mut model, Deadline::default());
    assert_eq!(Regression::new().crowd(5).counterexamples(&constant, &mut teacher), Ok(vec![]));
    assert_eq!(teacher.queries(), 1 + 5 * 2);
}

#[test]
fn regression_needs_the_states() {
    let mut model = Wfa::constant(2, 0.5);
    let mut teacher = Teacher::new(&mut model, Deadline::default());
    let found = Regression::new().counterexamples(&Wfa::constant(2, 0.5), &mut teacher);
    assert_eq!(found, Err(ModelError::BlackBox));
}

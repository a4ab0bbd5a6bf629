//! Short real trainings, judged on our own kernels.

use autex_automata::{BlackBox, Deadline, Dfa, State, Symbol, Words};
use autex_checkpoints::{Checkpoint, Conventions, Reading};
use autex_neural::train::{
    Examples, Schedule, Shape, Stop, Trained, recurrent, representative_words,
};
use autex_neural::weights::Cell;
use autex_neural::{Classifier, Network, NetworkOptions, RawModel, log_sum_exp};

/// No three zeros in a row.
fn tomita4() -> Dfa {
    let step =
        |&zeros: &u8, bit: Symbol| if zeros < 3 && bit.0 == 1 { 0 } else { (zeros + 1).min(3) };
    Dfa::explore(2, 0, step, |&zeros| zeros < 3)
}

fn uniform(count: usize, seed: u64) -> Words {
    representative_words(&Dfa::constant(2, true), count, 0..=10, seed).unwrap()
}

fn train(examples: &Examples, change: impl FnOnce(&mut Shape, &mut Schedule)) -> Trained {
    let (mut shape, mut schedule) = (Shape::default(), Schedule::default());
    (shape.units, schedule.epochs) = (16, 30);
    change(&mut shape, &mut schedule);
    recurrent(examples, examples, &shape, &schedule, |_| {}).unwrap()
}

/// The empty word is learned by the head's bias alone, which takes long at the usual rate.
fn hasten(_: &mut Shape, schedule: &mut Schedule) {
    (schedule.learning_rate, schedule.decay, schedule.epochs) = (0.05, 0.93, 60);
}

fn network(trained: &Trained) -> Network {
    Network::new(&trained.weights, &NetworkOptions::default()).unwrap()
}

#[test]
fn each_cell_learns_a_language_and_its_file_reads_back() {
    let examples = Examples::prefixes(&tomita4(), uniform(1000, 0)).unwrap();
    for cell in [Cell::Tanh, Cell::Relu, Cell::Gru, Cell::Lstm] {
        let trained = train(&examples, |shape, _| (shape.cell, shape.layers) = (cell, 2));
        assert_eq!(trained.outcome.stop, Stop::Perfect, "{cell:?}");
        let fresh = uniform(300, 1);
        let found = Classifier::new(&mut network(&trained)).answer(&fresh).unwrap();
        assert!(fresh.iter().map(|word| u32::from(tomita4().run(word))).eq(found), "{cell:?}");

        let file = trained.to_safetensors(&"01".parse().unwrap()).unwrap();
        let checkpoint = Checkpoint::parse(&file).unwrap();
        let reading = checkpoint.network(&mut Conventions::default()).unwrap();
        assert!(
            matches!(reading, Reading::Recurrent { weights, .. } if *weights == trained.weights)
        );
    }
}

#[test]
fn one_seed_gives_one_file_whatever_trains_beside_it() {
    let examples = Examples::prefixes(&tomita4(), uniform(200, 0)).unwrap();
    let file = |seed| {
        let trained = train(&examples, |shape, schedule| {
            (shape.layers, schedule.epochs, schedule.seed) = (2, 2, seed);
        });
        trained.to_safetensors(&"01".parse().unwrap()).unwrap()
    };
    let [first, other, again] = std::thread::scope(|scope| {
        [7, 8, 7].map(|seed| scope.spawn(move || file(seed))).map(|thread| thread.join().unwrap())
    });
    assert!(first == again && first != other);
}

#[test]
fn a_regressor_gives_values_in_their_own_unit() {
    let words = uniform(500, 0);
    let value = |word: &[Symbol]| 5000.0 + 100.0 * word.iter().map(|s| f64::from(s.0)).sum::<f64>();
    let values: Vec<f64> = words.iter().map(value).collect();
    let trained = train(&Examples::values(2, words.clone(), &values).unwrap(), hasten);
    let found = network(&trained).run(&words).unwrap();
    let squares =
        found.iter().zip(&values).map(|(&found, value)| (f64::from(found) - value).powi(2));
    let error = squares.sum::<f64>() / 500.0;
    assert!(error.sqrt() < 20.0, "{error}");
    assert!((trained.outcome.training.loss / error - 1.0).abs() < 0.01);
}

#[test]
fn a_language_model_learns_the_chances_of_its_words() {
    let [a, b] = [Symbol(0), Symbol(1)];
    let language = [&[a, b][..], &[a, b], &[a, a, b], &[]];
    let examples = Examples::language(2, language.iter().cycle().take(400).collect()).unwrap();
    let mut network = network(&train(&examples, hasten));
    let mut log_probability = |word: &[Symbol]| -> f64 {
        let rows = network.run(&(0..=word.len()).map(|end| &word[..end]).collect()).unwrap();
        let next = word.iter().map(|symbol| symbol.index()).chain([2]);
        rows.chunks(3).zip(next).map(|(row, next)| f64::from(row[next]) - log_sum_exp(row)).sum()
    };
    let found = [&[a, b][..], &[a, a, b], &[], &[b]].map(&mut log_probability);
    for (found, expected) in found.iter().zip([0.5, 0.25, 0.25, 0.0]) {
        assert!((found.exp() - expected).abs() < 0.05, "{} is not {expected}", found.exp());
    }
}

#[test]
fn an_interrupt_keeps_the_network_so_far() {
    let examples = Examples::language(2, uniform(200, 0)).unwrap();
    let (mut schedule, deadline) = (Schedule::default(), Deadline::default());
    schedule.deadline = deadline.clone();
    let interrupt = |epoch: &autex_neural::train::Epoch| {
        if epoch.number == 2 {
            deadline.interrupt();
        }
    };
    let trained = recurrent(&examples, &examples, &Shape::default(), &schedule, interrupt).unwrap();
    assert_eq!((trained.outcome.stop, trained.outcome.epochs), (Stop::Interrupted, 2));
    let whole = train(&examples, |shape, schedule| (shape.units, schedule.epochs) = (50, 2));
    assert_eq!(trained.weights, whole.weights);
}

#[test]
fn representative_words_show_what_uniform_words_miss() {
    // Ten symbols, of which only one leads on at each of twelve places.
    let step = |&at: &u32, symbol: Symbol| if at < 12 && symbol.0 == at % 10 { at + 1 } else { 13 };
    let lock = Dfa::explore(10, 0, step, |&at| at == 12);
    let mut taken = std::collections::BTreeSet::new();
    for word in representative_words(&lock, 5000, 1..=100, 0).unwrap().iter() {
        word.iter().fold(State::START, |state, &symbol| {
            taken.insert((state.0, symbol));
            lock.next(state, symbol)
        });
    }
    assert_eq!(taken.len(), 14 * 10);
}

#[test]
fn unusable_options_are_named() {
    type Fault = fn(&mut Shape, &mut Schedule);
    let faults: [(Fault, &str); 6] = [
        (|shape, _| shape.units = 0, "the size of a layer must be 1 to 4096, but is 0"),
        (|shape, _| shape.layers = usize::MAX, "the number of layers"),
        (|shape, _| (shape.layers, shape.units) = (16, 4096), "make it smaller"),
        (|shape, _| shape.dropout = f64::NAN, "the dropout"),
        (|_, schedule| schedule.batch = 0, "the size of a batch"),
        (|_, schedule| schedule.learning_rate = -1.0, "the learning rate"),
    ];
    let examples = Examples::language(2, uniform(10, 0)).unwrap();
    for (fault, message) in faults {
        let (mut shape, mut schedule) = (Shape::default(), Schedule::default());
        fault(&mut shape, &mut schedule);
        let error = recurrent(&examples, &examples, &shape, &schedule, |_| {}).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    assert!(Examples::language(1, uniform(10, 0)).is_err());
    assert!(Examples::accepted(2, uniform(10, 0), &[true]).is_err());
    assert!(Examples::values(2, uniform(1, 0), &[1e300]).is_err());
}

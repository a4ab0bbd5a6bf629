//! What reaches a black box: no word twice, and no more words than are allowed.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use autex::model::{Model, ModelOptions, Task};
use autex::{ExtractOptions, Extraction, Kind, Machine, extract};
use autex_automata::{Alphabet, Dfa, ModelError, Symbol, Word, Words};
use autex_neural::RawModel;
use autex_search::Stop;

use crate::command::network;

/// The words that a model was asked about, in order.
type Log = Arc<Mutex<Vec<Word>>>;

fn logged(
    task: Task,
    max_queries: Option<u64>,
    outputs: impl Fn(&[Symbol]) -> Vec<f32> + Send + 'static,
) -> (Model, Log) {
    let mut options = ModelOptions::default();
    options.alphabet = "()x".parse().ok();
    options.task = Some(task);
    options.max_queries = max_queries;
    let log = Log::default();
    let own = Arc::clone(&log);
    let function = move |word: &[Symbol]| {
        own.lock().unwrap().push(word.to_vec());
        outputs(word)
    };
    (Model::from_fn(function, &options).unwrap(), log)
}

fn depth(word: &[Symbol]) -> Option<u32> {
    word.iter()
        .try_fold(0_u32, |depth, symbol| depth.checked_add_signed([1, -1, 0][symbol.index()]))
}

/// A model of brackets that suits `kind`.
fn brackets(kind: Kind, task: Task, max_queries: Option<u64>) -> (Model, Log) {
    let (mut model, log) = logged(task, max_queries, move |word| match (task, depth(word)) {
        (Task::LanguageModel, Some(1..)) => vec![0.2, 0.5, 0.3, 0.0],
        (Task::LanguageModel, _) => vec![0.4, 0.0, 0.3, 0.3],
        (_, depth) if kind == Kind::Wfa => vec![0.5_f32.powi(depth.unwrap_or(9) as i32)],
        (_, depth) => vec![f32::from(depth == Some(0))],
    });
    if (kind, task) == (Kind::Dfa, Task::LanguageModel) {
        model.set_threshold(0.1);
    }
    (model, log)
}

#[test]
fn a_threshold_is_chosen_from_enough_samples_or_asked_for() {
    let threshold = |budget| brackets(Kind::Pdfa, Task::LanguageModel, budget).0.choose_threshold();
    assert!(threshold(Some(200)).unwrap_err().to_string().contains("give `threshold`"));
    assert_eq!(threshold(Some(100_000)), threshold(None));
}

fn run(model: &mut Model, kind: Kind) -> Extraction {
    let mut options = ExtractOptions::default();
    options.kind = Some(kind);
    options.time = Duration::from_secs(600);
    options.brackets = (kind == Kind::Spa).then(|| "()".into());
    extract(model, &options).unwrap_or_else(|error| panic!("{kind}: {error}"))
}

const CASES: [(Kind, Task); 10] = [
    (Kind::Scorecard, Task::Acceptor),
    (Kind::Auto, Task::Acceptor),
    (Kind::Dfa, Task::Acceptor),
    (Kind::Mealy, Task::Acceptor),
    (Kind::Counter, Task::Acceptor),
    (Kind::Spa, Task::Acceptor),
    (Kind::Wfa, Task::Regressor),
    (Kind::Wfa, Task::LanguageModel),
    (Kind::Pdfa, Task::LanguageModel),
    (Kind::Dfa, Task::LanguageModel),
];

#[test]
fn every_kind_keeps_to_its_budget_and_asks_no_word_twice() {
    for (kind, task) in CASES {
        for budget in [200, 1000, 5000] {
            let (mut model, log) = brackets(kind, task, Some(budget));
            let checks = log.lock().unwrap().len();
            let extraction = run(&mut model, kind);
            let asked = log.lock().unwrap().clone();
            assert!(asked.len() as u64 <= budget, "{kind}, {budget}");
            assert_eq!(extraction.membership_queries as usize, asked.len() - checks);
            assert_eq!(BTreeSet::from_iter(&asked[checks..]).len(), asked.len() - checks);
            assert!(matches!(extraction.stop, Stop::Budget | Stop::Converged | Stop::Stable));

            let again = run(&mut brackets(kind, task, Some(budget)).0, kind);
            assert_eq!(again.automaton, extraction.automaton, "{kind}, {budget}");
        }
    }
}

#[test]
fn the_smallest_budget_gives_a_measured_result_and_a_smaller_one_is_refused() {
    let fewest = ModelOptions::FEWEST_QUERIES;
    let (mut model, log) = brackets(Kind::Dfa, Task::Acceptor, Some(fewest));
    let extraction = run(&mut model, Kind::Auto);
    assert_eq!(extraction.stop, Stop::Budget);
    assert!(log.lock().unwrap().len() as u64 <= fewest);

    let mut options = ModelOptions::default();
    options.alphabet = "ab".parse().ok();
    options.max_queries = Some(fewest - 1);
    let error = Model::from_fn(|_| unreachable!(), &options).unwrap_err();
    assert!(error.to_string().contains("`max_queries`"), "{error}");
}

/// A DFA that answers one word at a time, or all its prefixes at once.
struct Served {
    dfa: Dfa,
    answers_prefixes: bool,
}

impl RawModel for Served {
    fn symbols(&self) -> usize {
        self.dfa.symbols()
    }

    fn width(&self) -> usize {
        1
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        Ok(words.iter().map(|word| f32::from(self.dfa.accepts(word))).collect())
    }

    fn answers_prefixes(&self) -> bool {
        self.answers_prefixes
    }

    fn steps(&self) -> u64 {
        0
    }
}

/// The extraction from `dfa`, and whether it is that DFA.
fn learn(dfa: &Dfa, answers_prefixes: bool, max_queries: Option<u64>) -> (Extraction, bool) {
    let mut options = ModelOptions::default();
    options.alphabet = Alphabet::numbered(dfa.symbols()).ok();
    options.max_queries = max_queries;
    let served = Served { dfa: dfa.clone(), answers_prefixes };
    let extraction = run(&mut Model::from_raw(served, &options).unwrap(), Kind::Dfa);
    let is_true = matches!(extraction.automaton.machine(), Machine::Dfa(found) if found == dfa);
    (extraction, is_true)
}

#[test]
fn four_hundred_queries_give_a_small_dfa() {
    for seed in 0..20 {
        let dfa = Dfa::random(3 + seed as usize % 4, 2, seed).unwrap();
        assert!(learn(&dfa, false, Some(400)).1, "{seed}");
    }
}

#[test]
fn prefixes_halve_the_queries_for_a_large_dfa() {
    let dfa = Dfa::random(100, 3, 0).unwrap();
    let [whole, along] = [false, true].map(|answers_prefixes| {
        let (extraction, is_true) = learn(&dfa, answers_prefixes, None);
        assert!(is_true);
        extraction.rounds.last().unwrap().queries
    });
    assert!(2 * along < whole, "{along} and {whole}");
}

#[test]
fn few_words_are_all_tried_and_the_result_is_exact_on_them() {
    let run = |max_states| {
        let (mut model, _) = brackets(Kind::Dfa, Task::Acceptor, None);
        let mut options = ExtractOptions::default();
        options.kind = Some(Kind::Dfa);
        options.max_length = 6;
        options.max_states = max_states;
        extract(&mut model, &options).unwrap()
    };
    // Depths 0 to 3, and a state for words that cannot be completed.
    let exact = run(None);
    assert_eq!((exact.automaton.states(), exact.exact_up_to), (5, Some(6)));
    assert_eq!((exact.measured_words, exact.fidelity_interval), (1092, None));
    assert_eq!(run(Some(3)).exact_up_to, None);
}

#[test]
fn a_network_keeps_to_a_budget_too() {
    let mut model = Model::open(network("imperfect-10x10-gru"), &ModelOptions::default()).unwrap();
    let mut options = ExtractOptions::default();
    options.max_queries = Some(1000);
    let extraction = extract(&mut model, &options).unwrap();
    assert_eq!(extraction.stop, Stop::Budget);
    assert!((500..=1000).contains(&extraction.membership_queries));
    assert!(extraction.fidelity > 0.8, "{}", extraction.fidelity);
    // The limit ends with the extraction.
    assert!(model.outputs(&Words::from_iter([[]; 2000])).is_ok());
}

//! DFAs and Moore machines from networks and closures, against what those were made from.

use std::time::Duration;

use autex::model::{Model, ModelOptions, Task};
use autex::{
    Automaton, ExtractOptions, Extraction, Kind, LearnerKind, Machine, OracleKind, Output, extract,
    extract_with_progress,
};
use autex_automata::{Alphabet, BlackBox, Dfa, ModelError, Moore, State, Symbol, Word, Words};
use autex_neural::RawModel;
use autex_search::Stop;
use autex_words::Sampler;

use crate::command::{fixture, network};

/// No time limit ends these runs, so a slow machine changes no result.
fn options() -> ExtractOptions {
    let mut options = ExtractOptions::default();
    options.time = Duration::from_secs(600);
    options
}

fn open(name: &str) -> Model {
    Model::open(network(name), &ModelOptions::default()).expect("a fixture")
}

fn run(model: &mut Model, options: &ExtractOptions) -> Extraction {
    let mut options = options.clone();
    options.kind = options.kind.or((model.task() != Task::Classifier).then_some(Kind::Dfa));
    extract(model, &options).expect("the options suit the model")
}

fn words(model: &Model, texts: &[&str]) -> Words {
    texts.iter().map(|text| model.alphabet().parse(text).expect("known symbols")).collect()
}

fn dfa(extraction: &Extraction) -> &Dfa {
    let Machine::Dfa(dfa) = extraction.automaton.machine() else { panic!("no DFA") };
    dfa
}

fn closure(symbols: usize, accepts: impl Fn(&[Symbol]) -> bool + Send + 'static) -> Model {
    let mut options = ModelOptions::default();
    options.alphabet = Alphabet::numbered(symbols).ok();
    Model::from_fn(move |word| vec![f32::from(accepts(word))], &options).expect("an acceptor")
}

/// `target`, but for about one in `odds` of the words of more than five symbols.
fn noisy(target: &Dfa, odds: u64) -> Model {
    let target = target.clone();
    closure(target.symbols(), move |word| {
        let mix = |hash: u64, symbol: &Symbol| {
            (hash.rotate_left(29) ^ u64::from(symbol.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        target.accepts(word) ^ (word.len() > 5 && (word.iter().fold(1, mix) >> 32) % odds == 0)
    })
}

#[test]
fn exact_networks_give_their_targets_by_default_and_by_the_papers_method() {
    let mut paper = options();
    paper.learner = Some(LearnerKind::LStar);
    paper.oracles = vec![OracleKind::Abstraction];
    let tomita = (1..=7).map(|number| format!("tomita{number}-gru"));
    for name in tomita.chain(["random-5x5-gru".into(), "random-3x10-lstm".into()]) {
        let target = Automaton::load(fixture(&format!("networks/{name}.target.dot"))).unwrap();
        for options in [&options(), &paper] {
            let extraction = run(&mut open(&name), options);
            assert!(extraction.automaton.difference(&target).unwrap().is_none(), "{name}");
            assert_eq!(extraction.stop.name(), "converged");
        }
    }
}

#[test]
fn noise_becomes_exceptions_and_no_states() {
    let target = Dfa::random(12, 3, 5).unwrap();
    let mut model = noisy(&target, 300);
    let extraction = run(&mut model, &options());
    assert_eq!(dfa(&extraction), &target);
    assert!(extraction.fidelity >= 0.99, "{}", extraction.fidelity);
    let [low, high] = extraction.fidelity_interval.unwrap();
    assert!((low..high).contains(&(299.0 / 300.0)), "{low} to {high}");
    assert!(!extraction.exceptions.is_empty());
    for exception in &extraction.exceptions {
        let accepts = model.classifier().unwrap().answer_one(&exception.word).unwrap() == 1;
        assert_eq!(exception.network, Output::Verdict(accepts));
        assert_eq!(exception.automaton, Output::Verdict(!accepts));
    }
}

#[test]
fn a_tolerance_of_zero_counts_what_only_pumped_words_show() {
    let long_run = |word: &[Symbol]| word.windows(40).any(|run| run == [Symbol(1); 40]);
    let mut model = closure(2, move |word| word.last() == Some(&Symbol(1)) && !long_run(word));
    let readable = run(&mut model, &options());
    assert_eq!(readable.automaton.states(), 2);
    assert!(readable.exceptions.iter().any(|exception| long_run(&exception.word)));

    let mut faithful = options();
    faithful.tolerance = Some(0.0);
    assert_eq!(run(&mut model, &faithful).automaton.states(), 41);
}

#[test]
fn given_words_of_one_class_show_the_other_too() {
    let ends_in_ones = |word: &[Symbol]| word.ends_with(&[Symbol(1); 4]);
    let states_given = |words: Words| {
        let mut options = options();
        options.words = words.iter().filter(|word| !ends_in_ones(word)).collect();
        run(&mut closure(2, ends_in_ones), &options).automaton.states()
    };
    assert_eq!(states_given(Sampler::new(2, 0).random(60, 20..=30)), 5);
    assert!(states_given((10..70).map(|n| [Symbol(0), Symbol(1)].repeat(n)).collect()) > 1);
}

#[test]
fn a_size_limit_is_kept_and_the_curve_rises() {
    let target = Dfa::random(30, 2, 1).unwrap();
    let mut options = options();
    options.max_states = Some(10);
    let extraction = run(&mut closure(2, move |word| target.accepts(word)), &options);
    assert!((2..=10).contains(&extraction.automaton.states()));
    assert_eq!(extraction.stop, Stop::MaxStates);
    assert!(extraction.curve.is_sorted_by(|a, b| a.states < b.states && a.fidelity < b.fidelity));
    assert_eq!(extraction.curve.last().map(|point| point.fidelity), Some(1.0));
}

#[test]
fn chasing_noise_ends_when_the_memory_is_full() {
    let mut options = options();
    (options.tolerance, options.memory) = (Some(0.0), 0);
    let extraction = run(&mut noisy(&Dfa::constant(200, true), 3), &options);
    assert_eq!(extraction.stop, Stop::Memory);
}

#[test]
fn a_hint_leads_to_a_language_of_rare_words() {
    let code: Word = [3, 1, 4, 1, 5, 9, 2, 6].map(Symbol).to_vec();
    let secret = code.clone();
    let mut model = closure(10, move |word| word == secret);
    let blind = run(&mut model, &options());
    assert_eq!(blind.automaton.states(), 1);
    assert!(blind.notes[0].contains("`hints`"));

    let mut options = options();
    options.hints.push(&code);
    options.tolerance = Some(0.0);
    let extraction = run(&mut model, &options);
    assert_eq!(extraction.automaton.states(), code.len() + 2);
    assert!(dfa(&extraction).accepts(&code));
}

#[test]
fn a_classifier_gives_a_moore_machine() {
    let target = Moore::random_with_classes(9, 3, 4, 2).unwrap();
    let (mut settings, machine) = (ModelOptions::default(), target.clone());
    (settings.alphabet, settings.task) = (Alphabet::numbered(3).ok(), Some(Task::Classifier));
    let scores = move |word: &[Symbol]| (0..4).map(|n| f32::from(n == machine.run(word))).collect();
    let mut model = Model::from_fn(scores, &settings).unwrap();
    let extraction = run(&mut model, &options());
    let Machine::Moore(named) = extraction.automaton.machine() else { panic!("no Moore machine") };
    assert_eq!(named.machine(), &target);

    let mut as_dfa = options();
    as_dfa.kind = Some(Kind::Dfa);
    assert!(extract(&mut model, &as_dfa).unwrap_err().to_string().contains("has 4 classes"));
}

/// Counts ones modulo three, and refuses a word of over twelve symbols.
struct ShortSighted;

impl RawModel for ShortSighted {
    fn symbols(&self) -> usize {
        2
    }

    fn width(&self) -> usize {
        1
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        let answer = |word: &[Symbol]| match word.len() {
            ..=12 => Ok(f32::from(word.iter().map(|bit| bit.0).sum::<u32>() % 3 == 0)),
            _ => Err(ModelError::Failed("too long".into())),
        };
        words.iter().map(answer).collect()
    }

    fn steps(&self) -> u64 {
        0
    }

    fn longest_word(&self) -> Option<usize> {
        Some(12)
    }
}

#[test]
fn a_models_length_limit_is_kept() {
    let mut model = Model::from_raw(ShortSighted, &ModelOptions::default()).unwrap();
    let truth = Automaton::from_regex("(0*10*10*1)*0*", model.alphabet()).unwrap();
    for tolerance in [None, Some(0.0)] {
        let mut options = options();
        options.tolerance = tolerance;
        let extraction = run(&mut model, &options);
        assert!(extraction.automaton.difference(&truth).unwrap().is_none());
        assert_eq!((extraction.stop.name(), extraction.exceptions.len()), ("converged", 0));
    }
    let audit = autex::audit(&mut model, &truth, &autex::AuditOptions::default()).unwrap();
    assert_eq!(
        (audit.violations().count(), audit.stop, audit.longest_word),
        (0, Stop::Converged, 12)
    );
    assert!(model.outputs(&words(&model, &[&"0".repeat(13)])).is_err());
}

#[test]
fn an_interrupt_keeps_the_best_so_far() {
    let (mut model, options) = (open("imperfect-10x10-gru"), options());
    let interrupt = |progress: autex::Progress| {
        if progress.states > 20 {
            options.deadline.interrupt();
        }
    };
    let extraction = extract_with_progress(&mut model, &options, interrupt).unwrap();
    assert_eq!(extraction.stop, Stop::Interrupted);
    assert!(extraction.fidelity > 0.5, "{}", extraction.fidelity);
}

#[test]
fn brackets_are_followed_to_depth_15() {
    let (mut model, mut options) = (open("bp-lstm"), options());
    (options.hints, options.tolerance) = (words(&model, &["()", ")"]), Some(0.0));
    options.kind = Some(Kind::Dfa);
    let stop_when_large = |progress: autex::Progress| {
        if progress.states > 300 {
            options.deadline.interrupt();
        }
    };
    let extraction = extract_with_progress(&mut model, &options, stop_when_large).unwrap();
    for depth in 1..=15 {
        let nest = "(".repeat(depth) + &")".repeat(depth);
        let pair = words(&model, &[&nest, &nest[..2 * depth - 1]]);
        assert!(
            dfa(&extraction).accepts(&pair[0]) && !dfa(&extraction).accepts(&pair[1]),
            "{nest}"
        );
    }
}

/// The des-lab networks were never trained on the empty word.
#[test]
fn other_peoples_networks_give_their_targets_on_all_but_the_empty_word() {
    let Some(folder) = crate::command::third_party("des-lab") else { return };
    let index = std::fs::read_to_string(folder.join("index.tsv")).unwrap();
    for line in index.lines().skip(1) {
        let [name, target, alphabet, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let mut settings = ModelOptions::default();
        settings.alphabet = alphabet.parse().ok();
        settings.assumes_usual = true;
        if name.contains("_relu_") {
            settings.conventions.insert("activation".into(), "relu".into());
        }
        let mut model = Model::open(folder.join(name), &settings).unwrap();
        let found = run(&mut model, &options()).automaton;
        let target = Automaton::load(folder.join(target)).unwrap();
        let (found, target) = (classes(&found, &model), classes(&target, &model));
        let after =
            |machine: &Moore, symbol| machine.starting_at(machine.next(State::START, symbol));
        for symbol in Symbol::all(found.symbols()) {
            assert_eq!(
                after(&found, symbol).difference(&after(&target, symbol)),
                Ok(None),
                "{name}"
            );
        }
    }
}

/// The machine over the model's symbols, with its outputs numbered in ascending order.
fn classes(automaton: &Automaton, model: &Model) -> Moore {
    let machine = match automaton.machine() {
        Machine::Dfa(dfa) => dfa.map(u32::from),
        Machine::Moore(named) => {
            let values: Vec<u32> = named.classes().iter().flat_map(|name| name.parse()).collect();
            let rank =
                |class: u32| values.iter().filter(|&&it| it < values[class as usize]).count();
            named.machine().map(|class| rank(class) as u32)
        }
        _ => panic!("no finite automaton"),
    };
    let own = |symbol| automaton.alphabet().symbol(model.alphabet().name(symbol)).expect("a name");
    let next = |&state: &State, symbol| machine.next(state, own(symbol));
    Moore::explore(machine.symbols(), State::START, next, |&state| machine.output(state))
}

#[test]
fn a_class_of_four_short_words_is_found_with_every_seed() {
    let mut given = ModelOptions::default();
    given.alphabet = Some("abcdefghijklmnopqrstuvwxyz".parse().unwrap());
    let is_short = |word: &[Symbol]| word.len() == 2 && word.iter().all(|symbol| symbol.0 < 2);
    for seed in 0..5 {
        let mut model =
            Model::from_fn(move |word| vec![f32::from(is_short(word))], &given).unwrap();
        let mut options = options();
        options.seed = seed;
        let target = Automaton::from_regex("[ab]{2}", model.alphabet()).unwrap();
        assert_eq!(run(&mut model, &options).automaton.difference(&target), Ok(None), "{seed}");
    }
}

#[test]
fn a_dfa_keeps_the_nests_that_ordinary_words_can_reach() {
    let (mut model, mut options) = (open("bp-lstm"), options());
    options.kind = Some(Kind::Dfa);
    let extraction = run(&mut model, &options);
    for depth in 1..=10 {
        for closers in [depth, depth - 1] {
            let word = model.alphabet().parse(&("(".repeat(depth) + &")".repeat(closers))).unwrap();
            assert_eq!(dfa(&extraction).accepts(&word), closers == depth, "{depth}, {closers}");
        }
    }
}

#[test]
fn a_glitch_is_an_exception_and_no_chain_of_states() {
    let mut model =
        Model::open(fixture("networks/flipflop-gpt2"), &ModelOptions::default()).unwrap();
    let extraction = run(&mut model, &options());
    assert_eq!(extraction.automaton.states(), 3);
    let is_long_run = |word: &Word| word.len() > 16 && word.iter().all(|symbol| symbol.0 == 2);
    assert!(extraction.exceptions.iter().any(|exception| is_long_run(&exception.word)));
}

#[test]
fn a_hint_does_not_hide_the_other_rare_words() {
    let mut model = open("email-lstm");
    let mut options = options();
    options.config.finite.stable_words = 1 << 14;
    options.tolerance = Some(5.0);
    options.hints = words(&model, &["a@b.com"]);
    let extraction = run(&mut model, &options);
    for address in words(&model, &["x@6v0ceg5.net", "me@home.co.uk", "you@work.com"]).iter() {
        assert!(dfa(&extraction).accepts(address));
    }
}

#[test]
fn a_language_that_no_slope_leads_to_is_found_through_hidden_states() {
    let mut model = open("host-lstm");
    let mut options = options();
    options.config.finite.stable_words = 1 << 14;
    options.tolerance = Some(2.0);
    let extraction = run(&mut model, &options);
    let text = std::fs::read_to_string(fixture("networks/host-lstm.test.tsv")).unwrap();
    let tests =
        words(&model, &Vec::from_iter(text.lines().flat_map(|line| line.split('\t').next())));
    let verdicts = tests.iter().zip(model.classifier().unwrap().answer(&tests).unwrap());
    let agreed = verdicts.filter(|&(word, class)| dfa(&extraction).accepts(word) == (class == 1));
    assert!(agreed.count() as f64 >= 0.97 * tests.len() as f64);
}

//! Finds the words on which a model breaks its specification.
//!
//! | step | modules |
//! |---|---|
//! | search in rounds | `rounds`, with the words of `drawing`, `breeding` and `exploring`, on the threads of a `crew` |
//! | look at a language model's single moves | `moves` |
//! | say how often it is wrong | `measuring` |
//! | or search around given words | `near` |
//! | make what was found short, group it and widen it | `shrinking`, `kinds`, `pattern` |
//! | gather more of it, for training | `examples` |
//!
//! `run` takes these steps in order. They share a `monitor`, which holds the model and records its
//! mistakes. Where the specification is a network, the monitor holds that `reference` too.
//!
//! | term | meaning |
//! |---|---|
//! | finding | a word on which the model's answer was wrong |
//! | violation | a finding as it is reported, once it is confirmed that rounding did not decide it |
//! | a word that counts | one on which `only`, `within` and `max_length` allow a mistake to be reported |
//! | steering | changing a word into a similar one that is likely to count |
//! | outline | a finite machine for the specification. With a stack or counters it is right only to some depth, and for a network it is learned |
//! | effort | a budget of symbols to send to the model |

mod breeding;
mod config;
mod crew;
mod drawing;
mod error;
mod examples;
mod exploring;
mod kinds;
mod measuring;
mod monitor;
mod moves;
mod near;
mod options;
mod pattern;
mod reference;
mod report;
mod rounds;
mod run;
mod shrinking;
mod violation;

use autex_automata::{Automaton, WordModel};

pub use config::{AuditConfig, Beam, BreedingConfig, PatternConfig};
pub use error::AuditError;
pub use examples::Example;
pub use measuring::{ClassError, ErrorRate, LengthError};
pub(crate) use monitor::Monitor;
pub use moves::WrongMove;
pub use options::AuditOptions;
pub use report::{
    Audit, Cause, Fault, NearCounts, Nearest, Neighbour, Pattern, Verdict, ViolationKind,
};
use run::Standard;
pub(crate) use shrinking::shrink_all;
pub(crate) use violation::Finding;
pub use violation::Violation;

/// Looks for words on which `model` differs from `specification`, which is of any kind but a WFA
/// or a scorecard. A probabilistic automaton stands for the words whose moves are not negligible.
/// A language model without a threshold [is given one](WordModel::choose_threshold).
///
/// Any [`WordModel`] with a [classifier](WordModel::classifier) will do. With
/// [margins](WordModel::margins), the search also follows its scores.
///
/// ```
/// use autex_verify::automata::{Alphabet, Automaton, Class, ModelError, Symbol, Task, View, WordModel};
/// use autex_verify::{AuditOptions, audit};
///
/// /// Meant to accept the words of even length, but it cannot count past nine.
/// struct Even(Alphabet);
///
/// impl WordModel for Even {
///     fn alphabet(&self) -> &Alphabet {
///         &self.0
///     }
///     fn task(&self) -> Task {
///         Task::Acceptor
///     }
///     fn steps(&self) -> u64 {
///         0
///     }
///     fn classifier(&mut self) -> Result<View<'_, Class>, ModelError> {
///         Ok(Box::new(|word: &[Symbol]| Class::from(word.len().min(9) % 2 == 0)))
///     }
/// }
///
/// let mut model = Even("ab".parse()?);
/// let specification = Automaton::from_regex("(..)*", model.alphabet())?;
/// let found = audit(&mut model, &specification, &AuditOptions::default())?;
/// let shortest = found.violations().next().expect("a violation");
/// assert_eq!(model.alphabet().format(&shortest.word), "aaaaaaaaaa");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If an option is out of range, if the specification does not fit the model, or if the time runs
/// out in the first round with nothing found. A model that fails during the search is no error:
/// [`Audit::stop`] then has its message, beside what was found until then.
pub fn audit(
    model: &mut dyn WordModel,
    specification: &Automaton,
    options: &AuditOptions,
) -> Result<Audit, AuditError> {
    run::run(model, Standard::Automaton(specification), options)
}

/// Looks for words on which `model` differs from `reference`, such as a quantised copy from its
/// original. Symbols are matched by name, and classes by number. The search follows the scores of
/// both, and a word is confirmed on both.
///
/// ```
/// use autex_models::{Model, ModelOptions};
/// use autex_verify::{AuditOptions, audit_against};
///
/// let open = |name| Model::open(format!("../../fixtures/networks/{name}"), &ModelOptions::default());
/// let mut original = open("vending-gru.safetensors")?;
/// let mut rounded = open("vending-gru-4bit.safetensors")?;
/// let found = audit_against(&mut rounded, &mut original, &AuditOptions::default())?;
/// assert_eq!(found.shortest().map(|violation| violation.word.len()), Some(4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As for [`audit`].
pub fn audit_against(
    model: &mut dyn WordModel,
    reference: &mut dyn WordModel,
    options: &AuditOptions,
) -> Result<Audit, AuditError> {
    run::run(model, Standard::Network(reference), options)
}

/// Looks for the fewest edits that change the model's verdict on each word of
/// [`near`](AuditOptions::near). That verdict stands in for a specification.
///
/// ```
/// use autex_models::{Model, ModelOptions};
/// use autex_verify::{AuditOptions, audit_near};
///
/// let path = "../../fixtures/networks/tomita4-gru.safetensors";
/// let mut model = Model::open(path, &ModelOptions::default())?;
/// let mut options = AuditOptions::default();
/// options.near.push(&model.alphabet().parse("11011")?);
/// let found = audit_near(&mut model, &options)?;
/// // It takes two more 0s to make three in a row.
/// assert_eq!(found.near[0].neighbour.as_ref().map(|neighbour| neighbour.edits.len()), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As for [`audit`], and if there is no word to edit, or none on which a mistake would count.
pub fn audit_near(model: &mut dyn WordModel, options: &AuditOptions) -> Result<Audit, AuditError> {
    if options.near.is_empty() {
        return Err(AuditError::NothingToEdit);
    }
    run::run(model, Standard::Originals, options)
}

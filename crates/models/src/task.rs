//! What a model's outputs mean: its task, and where a single output is cut.

use autex_automata::{Class, ModelError};
use autex_checkpoints::Conventions;

use crate::symbols::Symbols;
use crate::{ModelOptions, OpenError, Task, outputs};

/// The task that was named, or else the one that so many outputs allow.
pub(crate) fn settle(
    options: &ModelOptions,
    symbols: &Symbols,
    width: usize,
    conventions: &mut Conventions,
) -> Result<Task, OpenError> {
    use Task::{Acceptor, Classifier, LanguageModel, Regressor};
    let named = |tasks: &[Task]| Vec::from_iter(tasks.iter().map(|&task| (task.name(), task)));
    let task = match (options.task, width) {
        (_, 0) => return Err(ModelError::BadOutput("the model gives no outputs".into()).into()),
        (Some(Classifier), _) if options.accepting_class.is_some() => Acceptor,
        (Some(task), _) => task,
        _ if options.top_k.is_some() => LanguageModel,
        _ if options.accepting_class.is_some() => Acceptor,
        // These differ in what the user wants to know, and each is true of the network.
        (None, 1) => conventions.offer("task", &named(&[Acceptor, Regressor]))?,
        (None, 2) => conventions.offer("task", &named(&[Acceptor, Classifier]))?,
        _ if symbols.are_predicted_by(width) => {
            conventions.choose("task", &named(&[LanguageModel, Classifier]))?
        }
        _ if symbols.could_be_predicted_by(width) => {
            conventions.choose("task", &named(&[Classifier, LanguageModel]))?
        }
        _ => Classifier,
    };
    if options.top_k.is_some_and(|k| k == 0 || task != LanguageModel || options.threshold.is_some())
    {
        let rule = "a top k is 1 or more, and is for a language model without a threshold";
        return Err(OpenError::Feeding(rule.into()));
    }
    match (task, options.accepting_class) {
        (Regressor, _) if width > 1 => Err(OpenError::WrongOutputs { task, outputs: width }),
        (Acceptor, None) if width > 2 => Err(OpenError::NoAcceptingClass { outputs: width }),
        (Acceptor, Some(class)) if class as usize >= width.max(2) => {
            Err(OpenError::UnknownClass { class, classes: width.max(2) })
        }
        (Regressor | LanguageModel, Some(_)) => Err(OpenError::NoClasses(task)),
        (Acceptor | Classifier, _) if width > 1 && options.threshold.is_some() => {
            Err(OpenError::NeedlessThreshold { outputs: width })
        }
        _ => Ok(task),
    }
}

/// Where a single output is cut, unless that is at 0. `sample` has some of the model's outputs.
pub(crate) fn cut(
    is_probability: bool,
    sample: &[f32],
    conventions: &mut Conventions,
) -> Result<Option<f64>, OpenError> {
    let logit = ("logit", None);
    let probability = ("probability", Some(0.5));
    Ok(if is_probability {
        conventions.offer("score", &[probability, logit])?
    } else if outputs::may_lie_from_zero_to_one(sample) {
        conventions.choose("score", &[logit, probability])?
    } else {
        conventions.offer("score", &[logit, probability])?
    })
}

/// How outputs become a verdict or a class, as a phrase. A regressor or a language model has no
/// such rule until it gets a threshold.
pub(crate) fn decision(
    task: Task,
    width: usize,
    threshold: Option<f64>,
    top_k: Option<usize>,
    accepting: Option<Class>,
) -> Option<String> {
    let accepting = accepting.unwrap_or(1);
    Some(match (task, top_k, threshold) {
        (_, Some(k), _) => format!("accepts if each symbol is among the {k} likeliest"),
        (Task::LanguageModel, _, threshold) => {
            format!("accepts if each symbol has a probability of {} or more", threshold?)
        }
        (Task::Regressor, _, threshold) => format!("accepts above {}", threshold?),
        (Task::Classifier, ..) if width > 1 => "the highest output is the class".into(),
        _ if width > 1 => format!("accepts if output {accepting} is the highest"),
        (Task::Classifier, ..) => format!("class 1 above {}", threshold.unwrap_or(0.0)),
        _ if accepting == 0 => format!("rejects above {}", threshold.unwrap_or(0.0)),
        _ => format!("accepts above {}", threshold.unwrap_or(0.0)),
    })
}

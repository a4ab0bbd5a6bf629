//! Settles how a model is run: by its file, by its own outputs, or on the user's word, and never by
//! a guess.

use autex_checkpoints::{Assumption, Conventions, Fallback};

use crate::check::Doubt;
use crate::questions::is_about_meaning;
use crate::{Model, ModelOptions, OpenError, Unsettled, probes};

pub(crate) fn conventions(options: &ModelOptions) -> Conventions {
    let mut conventions = Conventions::from_iter(&options.conventions);
    if let Some(side) = options.pad_side {
        conventions = conventions.with("pad-side", side.name());
    }
    if options.assumes_usual { conventions.usual() } else { conventions }
}

/// Writes into the model's description what was assumed, on whose word, and what is still open.
///
/// `user` has only the user's own options, without those of the file. `doubts` are what a check has
/// left open, if there was one.
pub(crate) fn conclude(
    model: &mut Model,
    conventions: &Conventions,
    doubts: &[Doubt],
    user: &ModelOptions,
    file_is_usual: bool,
) -> Result<(), OpenError> {
    // A script that runs many networks names an activation and a side for those without any too.
    let is_needless =
        |name: &&str| !["activation", "pad-side"].contains(name) && is_answered(name, user);
    if let Some(name) = conventions.unused().find(is_needless) {
        let open = conventions.asked().map(|asked| asked.name.clone()).collect();
        return Err(OpenError::NotOpen { name: name.into(), open });
    }
    let is_checked = model.description.checked_words.is_some();
    let is_open = |name: &str| conventions.open().any(|open| open.name == name);

    // A check answers all that changes an output, unless another answer fits it as well.
    let mut questions = Vec::from_iter(conventions.open().cloned());
    questions.retain(|open| !is_checked || is_about_meaning(&open.name));
    let mut words = Vec::new();
    for Doubt { question, word } in doubts {
        let was_varied = conventions.given(&question.name).is_some();
        if (was_varied || is_open(&question.name))
            && questions.iter().all(|open| open.name != question.name)
        {
            let mut question = question.clone();
            if was_varied {
                question.fallback = Fallback::None;
            }
            questions.push(question);
            words.push(word.clone());
        }
    }
    if !is_checked && questions.iter().any(|open| !is_about_meaning(&open.name)) {
        let few = probes::few(model.alphabet().len(), model.longest_word());
        words.extend(few.iter().map(|word| model.alphabet().format(word)));
    }
    words.dedup();

    // A check vouches for the usual answers, but not for what the outputs mean.
    let rests_on_user = |asked: &&Assumption| {
        let is_usual =
            asked.fallback == Fallback::Usual && conventions.given(&asked.name).is_none();
        let is_in_doubt = doubts.iter().any(|doubt| doubt.question.name == asked.name);
        let is_unchecked = !is_checked || is_in_doubt || is_about_meaning(&asked.name);
        is_answered(&asked.name, user)
            || (user.assumes_usual && !file_is_usual && is_usual && is_unchecked)
    };
    let answers = conventions.asked().filter(rests_on_user);
    let answers = answers.map(|asked| (asked.name.clone(), asked.value.clone()));
    let description = &mut model.description;
    description.basis.stated.extend(answers.chain(stated_feeding(user)));
    description.basis.checked_words = description.checked_words.or(description.basis.checked_words);
    let assumed = conventions.asked().filter(|asked| !is_answered(&asked.name, user));
    description.assumed = assumed.cloned().collect();

    if !questions.is_empty() {
        let mut forward = description.forward.clone();
        let feeding = description.feeding.as_deref().filter(|_| !is_open("pad-side"));
        if let (Some(first), Some(feeding)) = (forward.first_mut(), feeding) {
            *first += &format!(", {feeding}");
        }
        description.unsettled =
            Some(Unsettled { forward, questions, words, was_checked: is_checked });
    }
    Ok(())
}

/// The model, unless a question is open that bears on what it is wanted for.
pub(crate) fn settled(mut model: Model, options: &ModelOptions) -> Result<Model, OpenError> {
    let Some(mut unsettled) = model.description.unsettled.clone() else { return Ok(model) };
    // A top k is a verdict, and so needs to know what the outputs mean.
    if options.outputs_only && model.top_k.is_none() {
        unsettled.questions.retain(|open| !is_about_meaning(&open.name));
    }
    if !unsettled.questions.is_empty() {
        return Err(unsettled.into());
    }
    model.description.decision = None;
    Ok(model)
}

fn is_answered(name: &str, user: &ModelOptions) -> bool {
    user.conventions.contains_key(name)
        || (name == "head" && user.head.is_some())
        || (name == "pad-side" && user.pad_side.is_some())
}

/// The options that say how words are fed.
fn stated_feeding(user: &ModelOptions) -> impl Iterator<Item = (String, String)> {
    let options = [
        ("start-symbol", user.start_symbol.clone()),
        ("end-symbol", user.end_symbol.clone()),
        ("prompt", user.prompt.as_ref().map(|text| format!("{text:?}"))),
        ("window", user.window.map(|size| size.to_string())),
        ("pad-to", user.pad_to.map(|length| length.to_string())),
    ];
    options.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)))
}

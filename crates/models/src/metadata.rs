//! The options that a file keeps in its metadata: those that `inspect -o` writes, and any reader takes.

use std::collections::BTreeMap;
use std::str::FromStr;

use autex_automata::Alphabet;
use autex_automata::formats::FormatError;
use autex_checkpoints::{Checkpoint, Conventions, Format, Frame, Tokenizer};

use crate::{Basis, ModelOptions, OpenError, Side, Task, question, vocabulary};

/// The questions that a settled file still brings up, because its layers do not answer them.
const FEEDING: [&str; 11] = [
    "input",
    "length",
    "pad-side",
    "padding",
    "predictions",
    "score",
    "spare-inputs",
    "spare-names",
    "special-inputs",
    "start",
    "start-and-end",
];

/// Whether the file was saved for autex, and so is run in the usual way unless it says otherwise.
pub(crate) fn is_for_autex(checkpoint: &Checkpoint) -> bool {
    checkpoint.format() == Format::Safetensors && checkpoint.metadata("task").is_some()
}

/// The user's `options`, and the file's own where those say nothing.
pub(crate) fn complete(
    options: &ModelOptions,
    checkpoint: &Checkpoint,
) -> Result<ModelOptions, OpenError> {
    let mut all = options.clone();
    all.conventions.extend(options.head.clone().map(|head| ("head".into(), head)));
    if let Some(inputs) = &options.inputs {
        all.alphabet = Some(inputs.alphabet().clone());
    }
    if let (None, Some(alphabet)) = (&all.alphabet, checkpoint.metadata("alphabet")) {
        let fault = |cause| OpenError::Metadata { key: "alphabet", cause };
        all.alphabet = Some(vocabulary::from_metadata(alphabet).map_err(fault)?);
    }
    if let (None, Some(task)) = (options.task, checkpoint.metadata("task")) {
        all.task = Some(task.parse()?);
    }
    if let Some(tokenizer) = checkpoint.tokenizer() {
        add_tokenizer(&mut all, tokenizer)?;
    }
    if !is_for_autex(checkpoint) {
        return Ok(all);
    }

    all.assumes_usual = true;
    all.start_symbol = all.start_symbol.or(parsed(checkpoint, "start-symbol")?);
    all.end_symbol = all.end_symbol.or(parsed(checkpoint, "end-symbol")?);
    all.prompt = all.prompt.or(parsed(checkpoint, "prompt")?);
    if let (None, Some(symbols)) = (&all.symbols, checkpoint.metadata("symbols")) {
        let fault = |cause| OpenError::Metadata { key: "symbols", cause };
        all.symbols = Some(vocabulary::from_metadata(symbols).map_err(fault)?);
    }
    all.window = all.window.or(parsed(checkpoint, "window")?);
    if !options.conventions.contains_key("length") {
        all.pad_to = all.pad_to.or(parsed(checkpoint, "pad-to")?);
    }
    if options.task.is_none() {
        all.accepting_class = all.accepting_class.or(parsed(checkpoint, "accepting-class")?);
    }
    if options.threshold.is_none() && options.top_k.is_none() {
        all.threshold = parsed(checkpoint, "threshold")?;
        all.top_k = parsed(checkpoint, "top-k")?;
    }
    for (key, value) in checkpoint.all_metadata() {
        // The reader itself takes the activation, and the others are options of their own.
        if question(key).is_some() && !["activation", "pad-to", "task"].contains(&key.as_str()) {
            all.conventions.entry(key.clone()).or_insert_with(|| value.clone());
        }
    }
    Ok(all)
}

/// A tokenizer names the inputs, and says which of them go around a word.
fn add_tokenizer(options: &mut ModelOptions, tokenizer: &Tokenizer) -> Result<(), OpenError> {
    let alphabet = match &options.alphabet {
        Some(alphabet) => alphabet.clone(),
        None => Alphabet::new(tokenizer.names())?,
    };
    let name = |input: &usize| alphabet.names().get(*input).cloned();
    let Frame { before, after } = tokenizer.frame()?;
    if before.len().max(after.len()) > 1 {
        let fault = "the tokenizer puts several tokens before or after a text, and autex only one";
        return Err(OpenError::Feeding(fault.into()));
    }
    let is_language_model = options.task == Some(Task::LanguageModel);
    let end = if is_language_model { tokenizer.end() } else { after.first().copied() };
    options.start_symbol = options.start_symbol.take().or(before.first().and_then(name));
    options.end_symbol = options.end_symbol.take().or(end.as_ref().and_then(name));
    if is_language_model {
        options.conventions.entry("start".into()).or_insert_with(|| "none".into());
    }
    options.alphabet = Some(alphabet);
    Ok(())
}

/// What the reading of a settled file rested on when it was written.
pub(crate) fn basis(checkpoint: &Checkpoint) -> Result<Basis, OpenError> {
    let stored = checkpoint.metadata("basis").filter(|_| is_for_autex(checkpoint));
    let basis = stored.map(serde_json::from_str).transpose();
    let fault = |cause| OpenError::Metadata { key: "basis", cause: FormatError::new(cause) };
    Ok(basis.map_err(fault)?.unwrap_or_default())
}

fn parsed<T: FromStr<Err: std::fmt::Display>>(
    checkpoint: &Checkpoint,
    key: &'static str,
) -> Result<Option<T>, OpenError> {
    let value = checkpoint.metadata(key).map(str::parse).transpose();
    value.map_err(|cause| OpenError::Metadata { key, cause: FormatError::new(cause) })
}

/// The metadata from which [`complete`] makes the same model again, given its layers.
pub(crate) fn of(
    options: &ModelOptions,
    task: Task,
    padding: Option<(usize, Side)>,
    conventions: &Conventions,
) -> BTreeMap<String, String> {
    let answers = conventions.asked().filter(|asked| FEEDING.contains(&asked.name.as_str()));
    let mut metadata =
        BTreeMap::from_iter(answers.map(|asked| (asked.name.clone(), asked.value.clone())));
    let names = |alphabet: &Alphabet| serde_json::Value::from(alphabet.names()).to_string();
    let entries = [
        ("task", Some(task.name().to_owned())),
        ("alphabet", options.alphabet.as_ref().map(names)),
        ("symbols", options.symbols.as_ref().map(names)),
        ("prompt", options.prompt.clone()),
        ("start-symbol", options.start_symbol.clone()),
        ("end-symbol", options.end_symbol.clone()),
        ("window", options.window.map(|size| size.to_string())),
        ("pad-to", padding.map(|(length, _)| length.to_string())),
        ("pad-side", padding.map(|(_, side)| side.name().to_owned())),
        ("accepting-class", options.accepting_class.map(|class| class.to_string())),
        ("threshold", options.threshold.map(|threshold| threshold.to_string())),
        ("top-k", options.top_k.map(|count| count.to_string())),
    ];
    metadata.extend(entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
    metadata
}

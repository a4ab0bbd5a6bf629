//! What the command's user can do about a model that does not open.

use autex_checkpoints::LoadError;

use crate::cli::session::Failure;
use crate::model::{OpenError, Unsettled};

/// How to answer the open questions: by flags, or by the network's own outputs.
pub(super) fn ways_to_settle(unsettled: &Unsettled) -> String {
    let needed = unsettled.without_usual_answer().map(|open| {
        let answers = std::iter::once(&open.value).chain(&open.alternatives);
        flag(&open.name, &Vec::from_iter(answers.map(String::as_str)).join("|"))
    });
    let needed = Vec::from_iter(needed).join(" and ");
    let example = unsettled
        .questions
        .iter()
        .rev()
        .find_map(|open| Some(flag(&open.name, open.alternatives.first()?)));
    let example = example.unwrap_or_default();
    let mut text = match (unsettled.has_usual_answers(), needed.is_empty()) {
        (true, true) => format!(
            "If the usual answers are right, add --assume usual. Beside it, give any other by name, as in {example}."
        ),
        (true, false) => {
            format!("Add {needed}, and --assume usual if the usual answers are right.")
        }
        (false, _) => format!("Add {needed}."),
    };
    if !unsettled.words.is_empty() {
        let (invitation, mode) = match unsettled.was_checked {
            true => ("Or add these words to the file of --check:", 'a'),
            false => (
                "Or let the network answer. Run this with your own code, and add --check outputs.tsv:",
                'w',
            ),
        };
        text += &format!(
            r#"
{invitation}

    with open("outputs.tsv", "{mode}") as file:
        for word in {}:
            print(word, *model(encode(word)).flatten().tolist(), sep="\t", file=file)
"#,
            unsettled.word_list()
        );
    }
    if !unsettled.forward.is_empty() {
        text += "\nTo answer only once, give the same flags to: autex inspect NETWORK -o settled.safetensors";
    }
    text.trim_end().into()
}

fn flag(name: &str, value: &str) -> String {
    let name = name.escape_debug().to_string();
    let is_elman = matches!(value, "tanh" | "relu");
    let value = value.escape_debug();
    match name.as_str() {
        "head" | "pad-side" | "pad-to" | "task" => format!("--{name} {value}"),
        "activation" if is_elman => format!("--{name} {value}"),
        _ => format!("--assume {name}={value}"),
    }
}

/// The error, and then what the command's user can do about it.
pub(super) fn with_way_out(error: OpenError) -> Failure {
    const REAL_VALUED: &str = "name symbols that stand for its inputs with --inputs FILE, or run the model with --command";
    let way_out: String = match error.kind() {
        OpenError::Load(LoadError::Unsupported(_)) => "any model can be run by a program of yours, with --command".into(),
        OpenError::Load(LoadError::RealValued(_)) => REAL_VALUED.into(),
        OpenError::Load(LoadError::Misplaced { .. }) => "export the network to ONNX, or run it with --command".into(),
        OpenError::Load(LoadError::WideHead(_)) => "if those are the final states of all layers, add --assume pooling=all-layers, and else \
             export the network to ONNX".into(),
        OpenError::Load(LoadError::Heads(_)) => "choose one with --head".into(),
        OpenError::Unsettled(unsettled) => return format!("{error}\n\n{}", ways_to_settle(unsettled)).into(),
        OpenError::NoAlphabet => "give --alphabet".into(),
        OpenError::AlphabetSize { lacks_one: true, .. } => "name the other input in --alphabet, at its place: as <pad> if it is padding, and else with the name that you \
             give to --start-symbol or --end-symbol. For padding, --assume padding=first or padding=last will do too".into(),
        OpenError::AlphabetSize { is_one_hot: true, .. } => format!("if its inputs are real-valued and not one-hot, {REAL_VALUED}"),
        OpenError::UnknownMarker { .. } => "name it in --alphabet, at the place of its input".into(),
        OpenError::WrongOutputs { .. } => "choose another --task".into(),
        OpenError::NoAcceptingClass { .. } => "give --accepting-class, or --task classifier".into(),
        OpenError::NoClasses(_) => "give --threshold".into(),
        OpenError::Mismatch { other_readings: 1.., .. } => "check the alphabet and its order, and give --pad-to if words are padded; if those are right, export the model to ONNX or run it with \
             --command".into(),
        OpenError::AlphabetSize { .. } => "name each input, in order".into(),
        _ => return error.into(),
    };
    let fault = error.to_string().replace("but the alphabet names", "but --alphabet names");
    let export = error.how_to_export().map(|export| format!("\n\n{export}"));
    format!("{fault}; {way_out}{}", export.unwrap_or_default()).into()
}

//! Rules as code with no dependency.

use autex_automata::code::{Language, Program, Snippet};
use autex_automata::formats::FormatError;
use autex_pbre::{Condition, Feature, Kind, RuleSet, Test};

const MAIN: Snippet =
    Snippet { c: include_str!("runtime/rows.c.in"), python: include_str!("runtime/rows.py.in") };

const COMMENT: &str = "\
# There is an input for each of autex_features. A text is its position among that feature's
# autex_texts, which an empty one ends, or -1 if it is none of them. A missing value is NAN.
# This gives the position of the conclusion in autex_conclusions, or -1 if there is none.
";

/// Source code that decides as `rules` do. `origin` says in its header where they came from and how
/// faithful they are.
///
/// # Errors
/// For the paper's rules, which have no order, and for a text that the language cannot hold.
pub fn to_code(rules: &RuleSet, language: Language, origin: &str) -> Result<String, FormatError> {
    if !rules.is_ordered() {
        let fault = "the paper's rules have no order, which code needs; use the default `method`";
        return Err(FormatError::new(fault));
    }
    if rules.memory().is_some() {
        let fault = "these rules read their previous conclusion, and the code takes each row alone; \
                     save them as .json, or make rules without a memory";
        return Err(FormatError::new(fault));
    }
    let features = rules.features();
    let vocabularies = Vec::from_iter(features.iter().map(|feature| rules.vocabulary(feature)));
    let mut function = format!("{COMMENT}def autex_decide(inputs: list[float]) -> int:\n");
    let mut give = |conditions: &[String], result: &dyn std::fmt::Display| {
        function += &match conditions {
            [] => format!("    return {result}\n"),
            _ => format!("    if {}:\n        return {result}\n", conditions.join(" and ")),
        };
    };
    for (at, feature) in features.iter().enumerate() {
        if feature.is_required {
            give(&[format!("isnan(inputs[{at}])")], &-1);
        }
        if feature.kind.is_text() && !feature.known.is_empty() {
            give(&[format!("inputs[{at}] < 0")], &-1);
        }
    }
    let comparison = |Condition { feature, test, .. }: &Condition| {
        let at = features.iter().position(|known| known.name == *feature);
        let at = at.ok_or_else(|| FormatError::new(format!("{feature:?} is no feature")))?;
        compared(&format!("inputs[{at}]"), test, &vocabularies[at])
    };
    for (number, rule) in rules.rules().iter().enumerate() {
        give(&rule.conditions.iter().map(comparison).collect::<Result<Vec<_>, _>>()?, &number);
    }
    if rules.rules().last().is_none_or(|last| !last.conditions.is_empty()) {
        give(&[], &-1);
    }
    if !function.contains("inputs[") {
        function = function.replacen("int:\n", "int:\n    del inputs\n", 1);
    }

    let conclusions = rules.rules().iter().map(|rule| {
        let values = rule.conclusion.iter().map(|value| value.replace(char::is_control, " "));
        Vec::from_iter(values).join("\t")
    });
    let columns = features.iter().map(|f| f.kind.clock().map_or(&f.name, |clock| &clock.column));
    let zones = features.iter().map(|f| f.kind.clock().and_then(|clock| clock.zone.clone()));
    let texts = vocabularies.iter().flat_map(|texts| texts.iter().map(|t| t.as_str()).chain([""]));
    let program = Program::new(function)
        .constant("FEATURES", features.len())
        .texts("autex_features", features.iter().map(|feature| &feature.name))
        .texts("autex_kinds", features.iter().map(kind_name).collect::<Result<Vec<_>, _>>()?)
        .texts("autex_columns", columns)
        .texts("autex_zones", zones.map(Option::unwrap_or_default))
        .texts("autex_texts", texts)
        .texts("autex_targets", rules.targets())
        .texts("autex_conclusions", conclusions);
    let usage = match language {
        Language::Python => "Import it and call decide. As a script,",
        _ => "Call autex_decide. Built with -DAUTEX_MAIN,",
    };
    let header = format!(
        "These are rules for {}. {origin}\n{usage} it reads a table with commas between its cells, \
         from a file or from standard input, and prints as `autex run` does.",
        rules.targets().join(", ")
    );
    program.to_text(language, &header, &[MAIN])
}

/// Every comparison is false for a missing value.
fn compared(input: &str, test: &Test, vocabulary: &[&String]) -> Result<String, FormatError> {
    Ok(match test {
        Test::AtLeast(bound) => format!("{input} >= {bound:?}"),
        Test::Below(bound) => format!("{input} < {bound:?}"),
        Test::AtMost(bound) => format!("{input} <= {bound:?}"),
        Test::Outside([low, high]) => format!("({input} < {low:?} or {input} >= {high:?})"),
        Test::OneOf(names) => {
            let positions = names.iter().filter_map(|name| vocabulary.binary_search(&name).ok());
            match &Vec::from_iter(positions.map(|at| format!("{input} == {at}")))[..] {
                [] => format!("{input} < -1"),
                [only] => only.clone(),
                several => format!("({})", several.join(" or ")),
            }
        }
        _ => return Err(FormatError::new(format!("there is no code for the test {test:?}"))),
    })
}

fn kind_name(feature: &Feature) -> Result<&'static str, FormatError> {
    Ok(match &feature.kind {
        Kind::Number => "number",
        Kind::Text if feature.ignores_case => "text in any case",
        Kind::Text => "text",
        Kind::TimeOfDay(_) => "time of day",
        Kind::Hour(_) => "hour",
        Kind::Weekday(_) => "weekday",
        Kind::Month(_) => "month",
        Kind::MonthName(_) => "month name",
        kind => return Err(FormatError::new(format!("there is no code for {kind:?}"))),
    })
}

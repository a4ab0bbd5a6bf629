//! Networks with several heads, such as a policy and a value.

use super::mentions;
use super::parts::{Body, Part};
use crate::{Conventions, LoadError};

/// Words that name no head in particular.
const COMMON: [&str; 14] = [
    "fc", "linear", "lin", "dense", "layer", "layers", "out", "output", "head", "heads", "net",
    "mlp", "model", "module",
];
const SYNONYMS: [&[&str]; 2] = [&["policy", "actor", "action", "pi"], &["value", "critic", "vf"]];

/// Removes the parts that belong to other heads than the chosen one.
pub(super) fn keep_one(
    parts: &mut Vec<Part>,
    conventions: &mut Conventions,
) -> Result<(), LoadError> {
    let ends_a_head = |part: &&Part| {
        let is_read =
            |other: &Part| !std::ptr::eq(other, *part) && other.widths().0 == part.widths().1;
        matches!(&part.body, Body::Matrix(linear) if linear.bias.is_some())
            && !parts.iter().any(is_read)
    };
    let ends: Vec<_> = parts.iter().filter(ends_a_head).map(|it| it.module().to_owned()).collect();
    // Attention's scores are read by no layer either, and are no head.
    if ends.len() < 2 || ends.iter().any(|end| mentions(end, &["att", "score"])) {
        return Ok(());
    }
    let heads: Vec<_> = ends.iter().map(|end| (name(end, &ends, conventions), end)).collect();
    let chosen = conventions.choose_head(&heads)?;
    let own = words(chosen);
    let others = ends.iter().filter(|&end| end != chosen);
    let foreign: Vec<_> =
        others.clone().flat_map(|end| words(end)).filter(|it| !own.contains(it)).collect();
    parts.retain(|part| {
        !others.clone().any(|end| end == part.module())
            && !words(part.module()).iter().any(|word| foreign.contains(word))
    });
    Ok(())
}

/// What the head that ends in the module `end` is called: the shortest start of that name that no
/// other has, unless the user has given another such start.
fn name(end: &str, ends: &[String], conventions: &Conventions) -> String {
    let starts = end.match_indices('.').map(|(at, _)| &end[..at]).chain([end]);
    let is_within =
        |other: &str, start: &str| format!("{other}.").starts_with(&format!("{start}."));
    let mut own = starts.filter(|start| ends.iter().filter(|it| is_within(it, start)).count() == 1);
    let given = own.clone().find(|&start| conventions.given("head") == Some(start));
    given.or(own.next()).unwrap_or(end).to_owned()
}

/// The words in a module's name that may tell one head from another.
fn words(module: &str) -> Vec<String> {
    let module = module.to_lowercase();
    let all = module.split(|c: char| !c.is_alphabetic());
    let plain = |word| SYNONYMS.iter().find(|all| all.contains(&word)).map_or(word, |all| all[0]);
    all.filter(|word| !word.is_empty() && !COMMON.contains(word))
        .map(|it| plain(it).into())
        .collect()
}

//! Whether our results agree with what a paper says.

use super::{markdown_table, texts};
use crate::tables::{Claim, Finding, Results};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Agrees,
    Differs,
    Open,
}

pub(super) fn judge(claim: &Claim, results: &Results<'_>) -> (Verdict, String) {
    if results.trials().any(|trial| trial.has_failed()) {
        return (Verdict::Open, "A job has failed.".into());
    }
    match (claim.check)(results) {
        Some(Finding { agrees: true, figures }) => (Verdict::Agrees, figures),
        Some(Finding { figures, .. }) => (Verdict::Differs, figures),
        None => (Verdict::Open, "No run bears on it.".into()),
    }
}

pub(super) fn of(results: &Results<'_>) -> String {
    let mark = if results.trials().any(|trial| trial.is_cut_short()) { "†" } else { "" };
    let row = |claim: &Claim| {
        let (verdict, figures) = judge(claim, results);
        let verdict = ["agrees", "**does not reproduce**", "open"][verdict as usize];
        vec![claim.says.into(), format!("{verdict}{mark}"), figures]
    };
    let headings = texts(["the paper says", "ours", "figures"]);
    markdown_table([headings].into_iter().chain(results.table.claims.iter().map(row)))
}

//! Whether our results agree with what a paper says.

use super::{markdown_table, page_of, texts};
use crate::tables::{Claim, Finding, Results, Verdict};

fn judge(claim: &Claim, results: &Results<'_>) -> Finding {
    let open = |reason| Finding { verdict: Verdict::Open(reason), figures: String::new() };
    if results.trials().any(|trial| trial.has_failed()) {
        return open("a job has failed");
    }
    (claim.check)(results).unwrap_or_else(|| open("no run bears on it"))
}

/// The claims of one paper's tables.
pub(super) fn of(tables: &[Results<'_>]) -> String {
    let mut rows = vec![texts(["table", "the paper says", "ours", "figures"])];
    for results in tables {
        let table = results.table;
        for claim in &table.claims {
            let Finding { verdict, figures } = judge(claim, results);
            let verdict = match verdict {
                Verdict::Agrees => "agrees".into(),
                Verdict::Differs => "**differs**".into(),
                Verdict::Depends(cause) => format!("depends on {cause}"),
                Verdict::Open(reason) => format!("open: {reason}"),
            };
            let link = format!("[{0}]({1}#{0})", table.name, page_of(table.paper));
            rows.push(vec![link, claim.says.into(), verdict, figures]);
        }
    }
    markdown_table(rows)
}

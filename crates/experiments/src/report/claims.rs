//! Whether our results agree with what the papers say.

use std::fmt::Write;

use anyhow::Result;

use super::markdown::{self, page_of, texts};
use crate::tables::{Claim, Finding, Results, Table, Verdict};

/// A claim with its findings.
pub(super) struct Judged<'t> {
    pub(super) table: &'t Table,
    claim: &'t Claim,
    findings: Vec<Finding>,
    verdict: Verdict,
}

impl<'t> Judged<'t> {
    /// The claims of one table.
    pub(super) fn all(results: &Results<'t>) -> Vec<Self> {
        let has_failed = results.trials().any(|trial| trial.has_failed());
        let judge = |claim: &'t Claim| {
            let findings =
                (!has_failed).then(|| (claim.check)(results)).flatten().unwrap_or_default();
            let verdict =
                if has_failed { Verdict::Open("a job has failed") } else { Verdict::of(&findings) };
            Self { table: results.table, claim, findings, verdict }
        };
        results.table.claims.iter().map(judge).collect()
    }

    fn link(&self) -> String {
        format!("[{}]({}#{})", self.table.number, page_of(self.table.paper), self.table.name)
    }

    /// The figures under each setting. Settings that give the same are named together.
    fn figures(&self) -> String {
        let describe = |alike: &[Finding]| {
            let settings = Vec::from_iter(alike.iter().map(|finding| finding.setting));
            match settings.join("; ") {
                settings if settings.is_empty() => alike[0].text.clone(),
                settings => format!("*{settings}:* {}", alike[0].text),
            }
        };
        Vec::from_iter(self.findings.chunk_by(|a, b| a.text == b.text).map(describe)).join("<br>")
    }
}

pub(super) fn table(claims: &[Judged<'_>]) -> String {
    let row = |judged: &Judged<'_>| {
        let mut says = judged.claim.says.to_owned();
        if !judged.claim.our_bar.is_empty() {
            says += &format!("<br>*Our bar:* {}.", judged.claim.our_bar);
        }
        let verdict = match judged.verdict {
            Verdict::Differs => "**differs**".into(),
            verdict => verdict.to_string(),
        };
        vec![judged.link(), says, verdict, judged.figures()]
    };
    let headings = texts(["where", "the paper says", "verdict", "what we found"]);
    markdown::table([headings].into_iter().chain(claims.iter().map(row)))
}

/// How many claims have each verdict: a row of headings, a row for each paper, and one for all.
pub(super) fn tally(claims: &[Judged<'_>]) -> Vec<Vec<String>> {
    let verdicts = [
        Verdict::Agrees,
        Verdict::Depends(""),
        Verdict::Differs,
        Verdict::Open(""),
        Verdict::NotRun,
    ];
    let row = |name: &str, claims: &[Judged<'_>]| {
        let count = |verdict: Verdict| {
            claims.iter().filter(|judged| judged.verdict.name() == verdict.name()).count()
        };
        [name.to_owned()]
            .into_iter()
            .chain(verdicts.map(|verdict| count(verdict).to_string()))
            .collect()
    };
    let mut rows = vec![
        ["claims of"].into_iter().chain(verdicts.map(Verdict::name)).map(String::from).collect(),
    ];
    let papers = claims.chunk_by(|a, b| a.table.paper == b.table.paper);
    rows.extend(papers.map(|claims| row(claims[0].table.paper.authors, claims)));
    rows.push(row("all", claims));
    rows
}

/// The tally, and the claims that do not simply hold.
pub(super) fn summary(claims: &[Judged<'_>]) -> Result<String> {
    let mut text = markdown::table(tally(claims));
    let groups = [
        ("differs", "These do not reproduce:"),
        ("depends", "These hold on some networks or under some settings only:"),
    ];
    for (verdict, heading) in groups {
        let group = Vec::from_iter(claims.iter().filter(|judged| judged.verdict.name() == verdict));
        if !group.is_empty() {
            writeln!(text, "\n{heading}\n")?;
        }
        for judged in group {
            writeln!(
                text,
                "- {}, {}: {}",
                judged.table.paper.authors,
                judged.link(),
                judged.claim.says
            )?;
        }
    }
    Ok(text)
}

/// A line for each test on which a verdict rests.
pub(super) fn to_csv(claims: &[Judged<'_>]) -> Result<String> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(["table", "claim", "verdict", "setting", "from", "to", "bar"])?;
    for Judged { table, claim, findings, verdict } in claims {
        for finding in findings {
            let mut tests = finding.tests.clone();
            tests.dedup();
            for test in tests {
                let [from, to] = test.interval.map(|end| end.to_string());
                csv.write_record([
                    table.name,
                    claim.says,
                    verdict.name(),
                    finding.setting,
                    &from,
                    &to,
                    &test.bar.to_string(),
                ])?;
            }
        }
    }
    Ok(String::from_utf8(csv.into_inner()?)?)
}

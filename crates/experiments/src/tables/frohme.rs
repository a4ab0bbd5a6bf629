//! Frohme and Steffen, "Compositional learning of mutually recursive procedural systems", Table 1.

use super::{Claim, Paper, Profile, Row, Source, Style, Table, columns};
use crate::jobs::Job;
use crate::jobs::spa::Learner;

const SOURCE: Paper =
    Paper { page: "frohme", title: "Frohme and Steffen: systems of procedural automata" };
const OURS: Source = Source::Method(0);
const RUNS: u64 = 15;
/// The queries and symbols of the paper's best learner of visibly pushdown automata.
const PUSHDOWN: [f64; 2] = [1652.0, 15_343.0];

pub(super) fn table(profile: Profile) -> Table {
    let runs = if profile == Profile::Smoke { 1 } else { RUNS };
    let row = |learner, name: &str, published: &str| Row {
        labels: vec![name.into(), published.into(), format!("{} / {}", PUSHDOWN[0], PUSHDOWN[1])],
        trials: (0..runs).map(|seed| vec![Job::Spa { learner, seed }]).collect(),
    };
    let shown = ["counterexamples", "queries", "symbols"].map(|it| (it, it, Style::Spread));
    let distinct = [
        ("distinct_queries", "distinct queries", Style::Spread),
        ("distinct_symbols", "their symbols", Style::Spread),
    ];
    Table {
        paper: &SOURCE,
        name: "palindromes",
        title: "Frohme Table 1: palindromes",
        about: "The system of two procedures, learned with each of the paper's learners. An \
                equivalence query tries 10,000 random well-matched words of up to 30 symbols, and \
                then an exact check. Only the learner's queries are counted. autex's default is TTT \
                behind a cache, which asks only the distinct ones.",
        labels: &["learner", "published queries / symbols", "published for a VPA with TTT"],
        methods: &["ours"],
        columns: columns(&[(OURS, &shown), (OURS, &distinct)]),
        charted: "queries",
        rows: vec![
            row(Learner::LStar, "L*", "435 / 3795"),
            row(Learner::RivestSchapire, "Rivest–Schapire", "315 / 2356"),
            row(Learner::KearnsVazirani, "Kearns–Vazirani", "214 / 1458"),
            row(Learner::Ttt, "TTT", "187 / 1266"),
        ],
        claims: vec![
            Claim {
                says: "The queries fall from L* over Rivest–Schapire and Kearns–Vazirani to TTT: 435, 315, 214 and 187.",
                check: |results| {
                    let queries =
                        |name| Some(results.among(|it| it.names(name))?.estimate(OURS, "queries"));
                    let means =
                        [queries("L*")?, queries("Rivest")?, queries("Kearns")?, queries("TTT")?];
                    let figures = means.map(|it| format!("{it:.0}")).join(", ") + ".";
                    results.all()?.finding(means.is_sorted_by(|a, b| a.mean > b.mean), figures)
                },
            },
            Claim {
                says: "A visibly pushdown learner needs far more queries, and ten times the symbols.",
                check: |results| {
                    let trials = results.among(|it| it.names("TTT"))?;
                    let queries = PUSHDOWN[0] / trials.mean(OURS, "queries");
                    let symbols = PUSHDOWN[1] / trials.mean(OURS, "symbols");
                    let figures = format!(
                        "Its published figures are {queries:.1} and {symbols:.1} times those of our TTT; it was not run."
                    );
                    trials.finding(queries >= 2.0 && symbols >= 10.0, figures)
                },
            },
        ],
    }
}

//! Frohme and Steffen, "Compositional learning of mutually recursive procedural systems", Table 1.

use super::{
    Axis, Bar, Claim, Estimate, Finding, Paper, Profile, Results, Row, Source, Style, Table,
    Trials, by_row, columns,
};
use crate::jobs::Job;
use crate::jobs::spa::Learner;

const SOURCE: Paper = Paper {
    page: "frohme",
    authors: "Frohme and Steffen",
    title: "Frohme and Steffen: systems of procedural automata",
    left_out: &[
        [
            "Table 1's two learners of visibly pushdown automata",
            "They are LearnLib's. AALpy's Kearns–Vazirani learner of the same kind of automaton stands in for them.",
        ],
        [
            "Figure 7",
            "autex does not draw visibly pushdown automata. The table has the number of states.",
        ],
        ["Figures 1 to 5", "They explain the method, and show no result."],
        [
            "Table 1's counterexamples and standard deviations",
            "Our copy has only the caption. The published queries and symbols are second-hand.",
        ],
    ],
};
const MEASURED: Source = Source::Method(0);
const RUNS: u64 = 15;

pub(super) fn table(profile: Profile) -> Table {
    let runs = if profile == Profile::Smoke { 1 } else { RUNS };
    let learners = [
        (Learner::LStar, "L*", "435 / 3,795"),
        (Learner::RivestSchapire, "Rivest–Schapire", "315 / 2,356"),
        (Learner::KearnsVazirani, "Kearns–Vazirani", "214 / 1,458"),
        (Learner::Ttt, "TTT", "187 / 1,266"),
        (Learner::Pushdown, "visibly pushdown (AALpy)", "1,652 / 15,343 (LearnLib's TTT)"),
    ];
    let row = |(learner, name, published): (_, &str, &str)| Row {
        labels: vec![name.into(), published.into()],
        trials: (0..runs).map(|seed| vec![Job::Spa { learner, seed }]).collect(),
    };
    let is_run =
        |&(learner, ..): &(_, _, _)| learner != Learner::Pushdown || profile == Profile::Paper;
    let shown =
        ["states", "counterexamples", "queries", "symbols"].map(|name| (name, name, Style::Spread));
    let distinct = [
        ("distinct_queries", "distinct queries", Style::Spread),
        ("distinct_symbols", "their symbols", Style::Spread),
    ];
    Table {
        paper: &SOURCE,
        name: "palindromes",
        number: "Table 1 and Figure 6",
        title: "palindromes",
        about: "The system of two procedures, learned with each of the paper's learners. An \
                equivalence query tries 10,000 random well-matched words of up to 30 symbols, and \
                then an exact check. Only the learner's queries are counted. autex's default is TTT \
                behind a cache, which asks only the distinct ones. For the visibly pushdown learner, \
                1,000 words of the language stand in for the exact check.",
        labels: &["learner", "published queries / symbols (Table 1)"],
        methods: &["measured"],
        columns: columns(&[(MEASURED, &shown), (MEASURED, &distinct)]),
        plots: |results| {
            vec![by_row(
                results,
                "symbols",
                "Procedures take far fewer symbols to learn than a pushdown automaton",
                Axis::Logarithmic("symbols in all queries".into()),
            )]
        },
        rows: learners.into_iter().filter(is_run).map(row).collect(),
        published: vec![],
        claims: vec![
            Claim {
                says: "L* needs the most queries, then Rivest–Schapire, then Kearns–Vazirani, and \
                       TTT the fewest.",
                our_bar: "",
                check: queries_fall,
            },
            Claim {
                says: "A visibly pushdown learner needs significantly more queries, and an order of magnitude more symbols.",
                our_bar: "twice the queries and ten times the symbols of the procedural learner of its own kind, Kearns–Vazirani",
                check: pushdown_costs_more,
            },
        ],
    }
}

fn queries_fall(results: &Results<'_>) -> Option<Vec<Finding>> {
    let queries = |name| Some(runs_of(results, name)?.estimate(MEASURED, "queries"));
    let means = [queries("L*")?, queries("Rivest")?, queries("Kearns")?, queries("TTT")?];
    let tests = means
        .windows(2)
        .map(|pair| pair[0].against(Bar::Above(pair[1].interval()[1].min(f64::MAX))));
    let [first, second, third, last] = means;
    results.all()?.finding(
        Vec::from_iter(tests),
        format!("They are {first:.0}, {second:.0}, {third:.0} and {last:.0}."),
    )
}

fn pushdown_costs_more(results: &Results<'_>) -> Option<Vec<Finding>> {
    let pushdown = runs_of(results, "pushdown")?;
    let procedural = runs_of(results, "Kearns")?;
    // Runs with one seed have the same random tests.
    let ratio = |figure| {
        let pairs = pushdown.0.iter().zip(&procedural.0);
        Estimate::of(pairs.map(|(a, b)| a.number(MEASURED, figure) / b.number(MEASURED, figure)))
    };
    let [queries, symbols] = ["queries", "symbols"].map(ratio);
    let text = format!("It needs {queries} times the queries, and {symbols} times the symbols.");
    pushdown
        .finding([queries.against(Bar::AtLeast(2.0)), symbols.against(Bar::AtLeast(10.0))], text)
}

fn runs_of<'r>(results: &'r Results<'_>, learner: &str) -> Option<Trials<'r>> {
    results.among(|trial| trial.names(learner))
}

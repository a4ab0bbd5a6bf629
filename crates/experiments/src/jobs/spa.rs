//! Learning the palindromes of Frohme and Steffen (§8), with the queries counted.

use anyhow::{Result, ensure};
use autex::files::read_text;
use autex_automata::spa::Spa;
use autex_automata::{ModelError, Words};
use autex_learners::spa::SpaLearner;
use autex_learners::{
    Cache, Counterexample, KearnsVazirani, LStar, Learning, MooreLearner, Oracle, RivestSchapire,
    Teacher, Ttt,
};
use serde::Serialize;
use serde_json::Value;

use super::{Context, Figures, figures, peer};

const TEST_WORDS: usize = 10_000;
/// How many words of the language follow them, where there is no exact check.
const ACCEPTED_WORDS: usize = 1000;
/// The paper does not say how long its test words are.
const LONGEST_TEST: usize = 30;

/// The learner of each procedure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Learner {
    LStar,
    RivestSchapire,
    KearnsVazirani,
    Ttt,
    /// AALpy's learner of one visibly pushdown automaton for the whole system.
    Pushdown,
}

impl Learner {
    pub(super) fn name(self) -> &'static str {
        ["lstar", "rivest-schapire", "kearns-vazirani", "ttt", "pushdown"][self as usize]
    }
}

/// Random well-matched words, and then an exact check where the paper has characteristic words. It
/// reads the target directly, so that only the learner's queries are counted.
struct RandomThenExact<'a> {
    target: &'a Spa,
    tests: Words,
}

impl Oracle<Spa> for RandomThenExact<'_> {
    fn counterexamples(
        &mut self,
        hypothesis: &Spa,
        teacher: &mut Teacher<'_, bool>,
    ) -> Result<Vec<Counterexample<bool>>, ModelError> {
        let target = self.target;
        match self.tests.iter().find(|word| target.accepts(word) != hypothesis.accepts(word)) {
            Some(word) => {
                Ok(vec![Counterexample { word: word.into(), output: target.accepts(word) }])
            }
            None => target.clone().counterexamples(hypothesis, teacher),
        }
    }
}

pub(crate) fn run(learner: Learner, seed: u64, context: &Context<'_>) -> Result<Figures> {
    let path = context.fixtures.join("systems/palindromes.json");
    let (alphabet, target) = Spa::from_json(&read_text(&path)?)?;
    let mut tests = Spa::well_matched(target.signature().clone()).random_words(
        TEST_WORDS,
        LONGEST_TEST,
        seed,
    )?;
    let (learned, mut figures) = match learner {
        Learner::LStar => learn::<LStar<bool>>(&target, tests),
        Learner::RivestSchapire => learn::<RivestSchapire<bool>>(&target, tests),
        Learner::KearnsVazirani => learn::<KearnsVazirani<bool>>(&target, tests),
        Learner::Ttt => learn::<Ttt<bool>>(&target, tests),
        Learner::Pushdown => {
            tests.extend(target.random_words(ACCEPTED_WORDS, LONGEST_TEST, seed)?.iter());
            return peer::ask(context, "pushdown", &path, &alphabet, &tests);
        }
    }?;
    if learner == Learner::Ttt && seed == 0 {
        let automaton: Value = serde_json::from_str(&learned.to_json(&alphabet)?)?;
        figures.extend(figures!({ "drawn": [{ "number": 6, "automaton": automaton }] }));
    }
    Ok(figures)
}

fn learn<L: MooreLearner<bool>>(target: &Spa, tests: Words) -> Result<(Spa, Figures)> {
    let signature = target.signature();
    let mut model = target.clone();
    let mut cache = Cache::new(&mut model);
    let mut learner = SpaLearner::<L>::new(signature.clone());
    let outcome =
        Learning::new().run(&mut learner, &mut RandomThenExact { target, tests }, &mut cache);
    ensure!(outcome.hypothesis.difference(target)?.is_none(), "another system was learned");
    let figures = figures!({
        "states": outcome.hypothesis.states(),
        "counterexamples": outcome.counterexamples,
        "queries": outcome.queries,
        "symbols": outcome.symbols,
        "distinct_queries": cache.queries(),
        "distinct_symbols": cache.symbols(),
    });
    Ok((outcome.hypothesis, figures))
}

//! Chooses the kind: a finite machine, unless counters or a grammar are clearly more faithful on
//! longer and deeper words.

mod fidelity;

use autex_automata::counter::CounterAutomaton;
use autex_automata::{Automaton, Machine, Moore, Word, Words};
use autex_learners::Stop;
use autex_learners::counter::ladder;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde_json::Map;

use self::fidelity::{deep_fidelities, deep_length, fidelities, own_words};
use crate::findings::Findings;
use crate::finite::{self, Interlude};
use crate::job::Job;
use crate::{ExtractError, Fact, Kind, Round, counter, procedural};

/// A finite search is reviewed once it trains on so many symbols. One that still errs at the second
/// size keeps growing, and other kinds are tried even without a ladder.
const FIRST_REVIEW: usize = 1 << 14;
const LONG_SEARCH: usize = 1 << 18;
/// A machine without errors is a ladder only if some state takes this many symbols to reach.
const LEAST_DEPTH: usize = 6;
/// A ladder is sought among so many words, of at most this length.
const LADDER_WORDS: usize = 400;
const LADDER_LENGTH: usize = 6;
/// Each other kind gets this share of the time that is left.
const TIME_SHARE: f64 = 0.4;
/// The steps that counters get at first, and again if they need more and no grammar will do.
const EFFORTS: [u64; 2] = [1 << 27, 1 << 30];
/// A kind is clearly more faithful if it gains this much, with at most this share of the errors.
const LEAST_GAIN: f64 = 0.02;
const MOST_ERRORS: f64 = 0.7;
/// A smaller gain will do if it leaves fewer errors. Few words are too deep for a tall ladder.
const SMALL_GAIN: f64 = 0.005;
const FEW_ERRORS: f64 = 0.4;
/// Another kind is considered from this fidelity on ordinary words. From the second, it ends the
/// finite search by winning twice in a row, and may also win by being far smaller.
const FAIR: f64 = 0.9;
const GOOD: f64 = 0.96;
/// A finite machine is a ladder if it has this many times a good rival's states and counters.
const FAR_LARGER: usize = 4;
/// A ladder with a true bound scores this much on deeper words, and clearly more than its rival.
const BOUNDED: f64 = 0.992;

/// `finite` is the kind that stands unless it is beaten.
pub(crate) fn extract(job: &mut Job<'_>, finite: Kind) -> Result<Findings, ExtractError> {
    let rng = Pcg64Mcg::seed_from_u64(job.options.seed);
    let mut contest = Contest { rivals: None, ruling: None, wins: 0, is_over: false, rng };
    let mut found = finite::extract_with(job, finite, Some(&mut contest))?;
    if !contest.is_over && !matches!(found.stop, Stop::Failed(_) | Stop::Interrupted) {
        let is_short = |word: &&Word| (1..=job.options.max_length).contains(&word.len());
        let slips = Words::from_iter(found.exceptions.iter().map(|it| &it.word).filter(is_short));
        let is_perfect = slips.is_empty() && found.measurement.fidelity == 1.0;
        if let Some(machine) = found.automaton.finite_over(&job.alphabet) {
            job.model.set_deadline(job.closing_deadline());
            // Without the time for this, the last ruling stands.
            let held = contest.hold(job, machine.machine(), (is_perfect, false), &slips);
            if let Err(ExtractError::Model(error)) = held {
                found.stop = error.into();
            }
        }
    }
    let (Some(mut rivals), Some(ruling)) = (contest.rivals, contest.ruling) else {
        return Ok(found);
    };
    let fact = ruling.fact(&found.automaton, &rivals);
    if let Some(winner) = ruling.winner {
        let Rival { findings, rounds } = rivals.swap_remove(winner);
        (found, job.journal.rounds) = (findings, rounds);
    }
    found.facts.push(fact);
    Ok(found)
}

struct Contest {
    /// The other kinds, the simplest first, once they have been tried.
    rivals: Option<Vec<Rival>>,
    ruling: Option<Ruling>,
    /// How many reviews in a row a rival has won.
    wins: usize,
    is_over: bool,
    rng: Pcg64Mcg,
}

struct Rival {
    findings: Findings,
    rounds: Vec<Round>,
}

/// The balanced fidelity of each kind on the same words.
struct Ruling {
    finite: f64,
    rivals: Vec<f64>,
    winner: Option<usize>,
    length: usize,
}

impl Interlude for Contest {
    fn review(
        &mut self,
        job: &mut Job<'_>,
        (machine, score): (&Moore, f64),
        symbols: usize,
    ) -> bool {
        let state = (score == 1.0, symbols >= LONG_SEARCH && score < 1.0 - LEAST_GAIN / 2.0);
        // An error comes again in the finite search, which reports it.
        if symbols < FIRST_REVIEW || self.hold(job, machine, state, &Words::new()).is_err() {
            return false;
        }
        let (Some(rivals), Some(ruling)) = (&self.rivals, &self.ruling) else { return false };
        self.wins = ruling.winner.map_or(0, |_| self.wins + 1);
        self.is_over = ruling.winner.is_some_and(|at| {
            ruling.rivals[at] > 1.0 - LEAST_GAIN || (self.wins > 1 && rivals[at].fidelity() >= GOOD)
        });
        self.is_over
    }
}

impl Contest {
    /// Tries the other kinds if there is a reason to, and sets them against `machine`.
    fn hold(
        &mut self,
        job: &mut Job<'_>,
        machine: &Moore,
        (is_perfect, keeps_growing): (bool, bool),
        slips: &Words,
    ) -> Result<(), ExtractError> {
        let is_shallow =
            || machine.access_sequences().iter().flatten().all(|it| it.len() < LEAST_DEPTH);
        if self.rivals.as_ref().map_or_else(|| is_perfect && is_shallow(), Vec::is_empty) {
            return Ok(());
        }
        let finite = Machine::Counter(CounterAutomaton::from_moore(machine)?);
        if self.rivals.is_none() {
            let mut words = own_words(&finite, LADDER_WORDS, LADDER_LENGTH, &mut self.rng)?;
            let given = slips.iter().chain(job.options.hints.iter()).cycle();
            words.extend(given.take(LADDER_WORDS / 4));
            let rung = job.model.ask(|teacher| ladder(teacher, &words, &mut self.rng))?;
            if rung.is_none() && !keeps_growing {
                return Ok(());
            }
            log::info!("a finite machine may not do, so other kinds are tried");
            let mut hints =
                own_words(&finite, LADDER_WORDS, job.options.max_length, &mut self.rng)?;
            hints.extend(rung);
            self.enter_rivals(job, &finite, &hints)?;
        }
        let rivals = self.rivals.iter().flatten().map(|it| it.findings.automaton.machine());
        let machines = Vec::from_iter([&finite].into_iter().chain(rivals));
        let mut scores = deep_fidelities(job, &machines, &mut self.rng)?;
        let usual = fidelities(job, &machines, job.options.max_length, &mut self.rng)?;
        let (finite, mut winner) = (scores.remove(0), None);
        for (at, rival) in self.rivals.iter().flatten().enumerate() {
            let (score, held) = (scores[at], winner.map_or(finite, |winner| scores[winner]));
            let gains = |gain, errors| score >= held + gain && 1.0 - score <= errors * (1.0 - held);
            let is_clear = gains(LEAST_GAIN, MOST_ERRORS) || gains(SMALL_GAIN, FEW_ERRORS);
            // Past the lengths of its training, a network may follow neither. A ladder then gains by
            // ending, so it stands only if it holds on those words, as a true bound would.
            let is_ladder = winner.is_none()
                && machine.states() >= FAR_LARGER * rival.size()
                && held < BOUNDED.max(score + SMALL_GAIN);
            // Its own words may flatter it: a grammar never draws the crossed brackets that it lacks.
            let is_ladder = is_ladder && rival.fidelity() >= GOOD && usual[at + 1] >= FAIR;
            if (is_clear && rival.fidelity() >= FAIR) || is_ladder {
                winner = Some(at);
            }
        }
        log::info!(
            "on deeper words, the finite machine scores {finite:.3} and the others {scores:.3?}"
        );
        self.ruling = Some(Ruling { finite, rivals: scores, winner, length: deep_length(job) });
        Ok(())
    }

    /// Counters come first: one is simpler than a stack, and nothing is clearly better than them
    /// where they are all but perfect.
    fn enter_rivals(
        &mut self,
        job: &mut Job<'_>,
        finite: &Machine,
        hints: &Words,
    ) -> Result<(), ExtractError> {
        let (rivals, rng) = (self.rivals.insert(Vec::new()), &mut self.rng);
        let counters = |job: &mut Job<'_>, effort| {
            let (found, rounds) =
                job.aside(TIME_SHARE, |job| counter::extract_from(job, hints, Some(effort)));
            let rival = found.ok().map(|findings| Rival { findings, rounds });
            rival.inspect(|it| {
                let (count, states) = (it.counters(), it.findings.automaton.states());
                let (fidelity, stop) = (100.0 * it.fidelity(), it.findings.stop.name());
                log::info!("{count} counters and {states} states score {fidelity:.1}%: {stop}");
            })
        };
        let mut reaches = |job: &mut Job<'_>, rival: Option<&Rival>, score: f64| match rival {
            Some(it) => deep_fidelities(job, &[finite, it.findings.automaton.machine()], rng)
                .map(|it| it[1] >= score),
            None => Ok(false),
        };
        let (mut counting, mut grammar) = (counters(job, EFFORTS[0]), None);
        let is_cut_short = counting.as_ref().is_some_and(|it| it.findings.stop == Stop::Budget);
        if is_cut_short || !reaches(job, counting.as_ref(), 1.0 - LEAST_GAIN / 2.0)? {
            let (found, rounds) = job.aside(TIME_SHARE, procedural::with_brackets);
            grammar = found.ok().and_then(Result::ok).map(|findings| Rival { findings, rounds });
            if is_cut_short {
                let is_needless = reaches(job, grammar.as_ref(), 1.0 - 1.5 * LEAST_GAIN)?;
                counting = if is_needless { None } else { counters(job, EFFORTS[1]) };
            }
        }
        rivals.extend(counting.filter(|it| it.counters() > 0).into_iter().chain(grammar));
        Ok(())
    }
}

impl Rival {
    fn counters(&self) -> usize {
        match self.findings.automaton.machine() {
            Machine::Counter(automaton) => automaton.counters(),
            _ => 0,
        }
    }

    /// A stack counts as one counter.
    fn size(&self) -> usize {
        self.findings.automaton.states() + self.counters().max(1)
    }

    fn fidelity(&self) -> f64 {
        let measurement = &self.findings.measurement;
        measurement.balanced.filter(|_| measurement.words > 0).unwrap_or(0.0)
    }
}

impl Ruling {
    fn fact(&self, finite: &Automaton, rivals: &[Rival]) -> Fact {
        let rivals = rivals.iter().map(|rival| &rival.findings.automaton).zip(&self.rivals);
        let scored = Vec::from_iter([(finite, &self.finite)].into_iter().chain(rivals));
        let entry =
            |&(automaton, &score): &(&Automaton, &f64)| (automaton.kind().into(), score.into());
        let text = |(automaton, score): &(&Automaton, &f64)| {
            format!("{} {:.1}%", automaton.kind(), (1000.0 * *score).floor() / 10.0)
        };
        let texts = Vec::from_iter(scored.iter().map(text)).join(", ");
        let text = format!("{texts}, on deeper words of up to {} symbols", self.length);
        Fact::new("kinds_tried", scored.iter().map(entry).collect::<Map<_, _>>(), text)
    }
}

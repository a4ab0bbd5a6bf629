//! The tables and the function of each kind of automaton.

use super::{Language, Program, Snippet};
use crate::counter::{CounterAutomaton, Signs};
use crate::formats::FormatError;
use crate::scorecard::{Scorecard, Tally, Term};
use crate::spa::{Procedure, Role, Spa};
use crate::{Automaton, Class, Label, Moore, NamedMealy, Pdfa, State, Symbol};

macro_rules! snippet {
    ($name:literal) => {
        Snippet {
            c: include_str!(concat!("runtime/", $name, ".c.in")),
            python: include_str!(concat!("runtime/", $name, ".py.in")),
        }
    };
}

/// What a function gives.
pub(crate) struct Answer {
    /// Its type, and its value for a word with an unknown symbol.
    kind: &'static str,
    refusal: &'static str,
    meaning: &'static str,
    /// The code that prints it.
    printing: Snippet,
}

pub(crate) const CLASS: Answer = Answer {
    kind: "int",
    refusal: "-1",
    meaning: "the position of its output in autex_classes",
    printing: snippet!("class"),
};

pub(crate) const PROBABILITY: Answer = Answer {
    kind: "tuple[float, int]",
    refusal: "NAN, 0",
    meaning: "its probability, as scaled times ten to the power of exponent",
    printing: snippet!("probability"),
};

#[cfg(feature = "weighted")]
pub(crate) const WEIGHT: Answer =
    Answer { kind: "float", refusal: "NAN", meaning: "its weight", printing: snippet!("weight") };

impl Automaton {
    /// Source code that gives each word the same output, and needs no library. `origin` says in its
    /// header where the automaton came from and how faithful it is.
    ///
    /// # Errors
    /// If a name has a null character, which C cannot hold.
    pub fn to_code(&self, language: Language, origin: &str) -> Result<String, FormatError> {
        let (program, answer) = self.machine().behaviour().program();
        let Answer { kind, refusal, meaning, printing } = answer;
        let function = format!(
            "\
# A word is the positions of its symbols in autex_symbols. This gives
# {meaning}; or {refusal} if it cannot.
def autex_run(word: list[int], length: int) -> {kind}:
    for at in range(length):
        if word[at] < 0 or word[at] >= SYMBOLS:
            return {refusal}{}",
            program.function
        );
        let alphabet = self.alphabet();
        let spellings = Symbol::all(alphabet.len()).map(|symbol| alphabet.spelling(symbol));
        let program = Program { function, ..program }
            .constant("SYMBOLS", alphabet.len())
            .constant("IS_SPACED", alphabet.is_spaced().into())
            .texts("autex_symbols", spellings);
        let usage = match language {
            Language::C => "Call autex_run. Built with -DAUTEX_MAIN,",
            Language::Python => "Import it and call run. As a script,",
        };
        let header = format!(
            "Kind: {}; {}s: {}. {origin}\n{usage} it reads a word a line, from a file or \
             from standard input, and prints as `autex run` does.",
            self.noun(),
            self.unit(),
            self.states()
        );
        program.to_text(language, &header, &[printing, snippet!("words")])
    }
}

/// Gives `program` the names of its classes. Without any, it rejects with 0 and accepts with 1.
pub(crate) fn classified(program: Program, classes: Option<&[String]>) -> Program {
    let verdicts = ["0".to_owned(), "1".to_owned()];
    let program = program.constant("IS_ACCEPTOR", classes.is_none().into());
    program.texts("autex_classes", classes.unwrap_or(&verdicts))
}

fn targets<O: Label>(machine: &Moore<O>) -> impl Iterator<Item = i64> {
    State::all(machine.states()).flat_map(|state| machine.successors(state)).map(|to| to.0.into())
}

fn outputs<O: Label + Into<i64>>(machine: &Moore<O>) -> impl Iterator<Item = i64> {
    State::all(machine.states()).map(|state| machine.output(state).into())
}

pub(crate) fn finite<O: Label + Into<i64>>(machine: &Moore<O>) -> Program {
    let body = "
    state: int = 0
    for at in range(length):
        state = NEXT[state * SYMBOLS + word[at]]
    return OUTPUT[state]
";
    Program::new(body).integers("NEXT", targets(machine)).integers("OUTPUT", outputs(machine))
}

pub(crate) fn transducer(mealy: &NamedMealy) -> Program {
    let body = "
    state: int = 0
    output: int = NO_OUTPUT
    for at in range(length):
        output = OUTPUT[state * SYMBOLS + word[at]]
        state = NEXT[state * SYMBOLS + word[at]]
    return output
";
    let machine = mealy.machine();
    let rows = State::all(machine.states()).flat_map(|state| machine.row(state));
    let program = Program::new(body)
        .constant("NO_OUTPUT", mealy.classes().len())
        .integers("NEXT", targets(machine.control()))
        .integers("OUTPUT", rows.map(|&class| class.into()));
    classified(program, Some(&[mealy.classes(), &[String::new()]].concat()))
}

pub(crate) fn counting(counter: &CounterAutomaton) -> Program {
    let body = "
    counts: list[int] = [0] * COUNTERS
    for counter in range(COUNTERS):
        counts[counter] = INITIAL[counter]
    state: int = 0
    # The signs are a digit for each counter: 0 for zero, 1 for positive and 2 for negative.
    signs: int = FIRST_SIGNS
    for at in range(length):
        cell: int = (state * SYMBOLS + word[at]) * SIGNS + signs
        state = NEXT[cell]
        signs = 0
        digit: int = 1
        for counter in range(COUNTERS):
            counts[counter] += ADD[cell * COUNTERS + counter]
            signs += digit * ((counts[counter] != 0) + (counts[counter] < 0))
            digit *= 3
    return OUTPUT[state * SIGNS + signs]
";
    let states = || State::all(counter.states());
    let signs = || Signs::all(counter.counters());
    let cells = states().flat_map(|state| Symbol::all(counter.symbols()).map(move |a| (state, a)));
    let row = |(state, symbol)| signs().map(move |signs| counter.transition(state, symbol, signs));
    let transitions = Vec::from_iter(cells.flat_map(row));
    let classes = states().flat_map(|state| signs().map(move |signs| counter.output(state, signs)));
    // Classes may have any numbers, so only those that occur are listed.
    let mut listed: Vec<Class> = classes.clone().chain([0, 1]).collect();
    listed.sort_unstable();
    listed.dedup();
    let position = |class| listed.partition_point(|&other| other < class) as i64;
    // C has no empty arrays, and a counter that the automaton lacks stays 0.
    let counters = counter.counters().max(1);
    let program = Program::new(body)
        .constant("COUNTERS", counters)
        .constant("SIGNS", signs().len())
        .constant("FIRST_SIGNS", counter.start().signs().index())
        .integers("INITIAL", counter.start().counts.into_iter().take(counters))
        .integers("NEXT", transitions.iter().map(|transition| transition.target.0.into()))
        .integers("ADD", transitions.iter().flat_map(|t| &t.add[..counters]).map(|&add| add.into()))
        .integers("OUTPUT", classes.map(position));
    let names = Vec::from_iter(listed.iter().map(Class::to_string));
    classified(program, counter.is_classifier().then_some(&names))
}

/// The procedures' states are numbered one after another.
pub(crate) fn procedural(spa: &Spa) -> Program {
    let body = "
    # The start procedure may have brackets of its own around the word.
    margin: int = 0
    if OPENER[0] >= 0:
        if length < 2 or word[0] != OPENER[0] or word[length - 1] != CLOSER[0]:
            return 0
        margin = 1
    stack: list[int] = [0] * (length + 1)
    depth: int = 0
    state: int = 0
    for at in range(margin, length - margin):
        # A call enters a state. An internal symbol has -1, and a return -2.
        entry: int = ENTRY[word[at]]
        if entry == -2:
            if depth == 0 or ACCEPTS[state] == 0 or CLOSER[state] != word[at]:
                return 0
            depth -= 1
            state = stack[depth]
        else:
            state = NEXT[state * SYMBOLS + word[at]]
        if entry >= 0:
            stack[depth] = state
            depth += 1
            state = entry
    return ACCEPTS[state] * (depth == 0)
";
    let signature = spa.signature();
    let mut entries = Vec::new();
    let mut next = Vec::new();
    let mut accepts = Vec::new();
    let mut closers = Vec::new();
    for procedure in signature.procedures() {
        let first = accepts.len() as i64;
        entries.push(first);
        next.extend(targets(spa.procedure(procedure)).map(|target| first + target));
        accepts.extend(outputs(spa.procedure(procedure)));
        let closer = signature.brackets(procedure).map_or(-1, |(_, closer)| closer.0.into());
        closers.resize(accepts.len(), closer);
    }
    let entry = |symbol| match signature.role(symbol) {
        Role::Call(callee) => entries[callee.index()],
        Role::Internal => -1,
        Role::Return => -2,
    };
    let opener = signature.brackets(Procedure::START).map_or(-1, |(call, _)| call.0.into());
    Program::new(body)
        .integers("OPENER", [opener])
        .integers("ENTRY", Symbol::all(signature.symbols()).map(entry))
        .integers("NEXT", next)
        .integers("ACCEPTS", accepts)
        .integers("CLOSER", closers)
}

pub(crate) fn scorecard(card: &Scorecard) -> Program {
    let body = "
    totals: list[int] = [0] * COLUMNS
    for term in range(TERMS):
        # The pattern has a row of MEMBER for each of its symbols. It is sought everywhere (0), at
        # the start (1) or at the end (2), and earns its points each time, or once if LEAST >= 0.
        size: int = FIRST[term + 1] - FIRST[term]
        times: int = 0
        for start in range(length - size + 1):
            if PLACE[term] == 0 or start == (PLACE[term] - 1) * (length - size):
                matched: int = 0
                while matched < size and MEMBER[(FIRST[term] + matched) * SYMBOLS + word[start + matched]]:
                    matched += 1
                times += matched == size
        if LEAST[term] >= 0:
            times = times >= LEAST[term]
        for column in range(COLUMNS):
            totals[column] += times * POINTS[term * COLUMNS + column]
    best: int = 0
    for column in range(COLUMNS):
        totals[column] += BASE[column]
        if totals[column] > totals[best]:
            best = column
    if COLUMNS == 1 and totals[0] > 0:
        return 1
    return best
";
    let terms = || card.terms().iter();
    let ends = terms().scan(0, |end, term| {
        *end += term.pattern.len() as i64;
        Some(*end)
    });
    let place_and_least = |term: &Term| match term.tally {
        Tally::Each => (0, -1),
        Tally::AtLeast(least) => (0, least.into()),
        Tally::AtStart => (1, -1),
        Tally::AtEnd => (2, -1),
    };
    let sets = terms().flat_map(|term| &term.pattern);
    let members = sets.flat_map(|set| Symbol::all(card.symbols()).map(|a| set.contains(a).into()));
    Program::new(body)
        .constant("TERMS", terms().len())
        .constant("COLUMNS", card.base().len())
        .integers("BASE", card.base().iter().map(|&points| points.into()))
        .integers("POINTS", terms().flat_map(|term| &term.points).map(|&points| points.into()))
        .integers("PLACE", terms().map(|term| place_and_least(term).0))
        .integers("LEAST", terms().map(|term| place_and_least(term).1))
        .integers("FIRST", [0].into_iter().chain(ends))
        .integers("MEMBER", members)
}

/// It takes the steps of [`Probability::times`](crate::Probability::times).
pub(crate) fn probabilistic(pdfa: &Pdfa) -> Program {
    let body = "
    state: int = 0
    scaled: float = 1.0
    exponent: int = 0
    for at in range(length + 1):
        # The end of the word has the last column.
        if at == length:
            scaled *= PROBABILITY[state * (SYMBOLS + 1) + SYMBOLS]
        else:
            scaled *= PROBABILITY[state * (SYMBOLS + 1) + word[at]]
            state = NEXT[state * SYMBOLS + word[at]]
        while scaled > 0.0 and scaled < 1e-15:
            scaled *= 1e15
            exponent -= 15
    return scaled, exponent
";
    let rows = State::all(pdfa.states()).flat_map(|state| pdfa.probabilities(state));
    Program::new(body)
        .integers("NEXT", targets(pdfa.transitions()))
        .numbers("PROBABILITY", rows.copied())
}

#[cfg(feature = "weighted")]
pub(crate) fn weighted(wfa: &crate::Wfa) -> Program {
    let body = "
    before: list[float] = [0.0] * STATES
    after: list[float] = [0.0] * STATES
    for state in range(STATES):
        before[state] = INITIAL[state]
    for at in range(length):
        for target in range(STATES):
            # Even and odd states are summed apart, as autex does, which gives the same last digits.
            column: int = (word[at] * STATES + target) * STATES
            sums: list[float] = [0.0] * HALVES
            for state in range(STATES):
                sums[state % HALVES] += before[state] * MATRIX[column + state]
            after[target] = sums[0] + sums[1]
        for state in range(STATES):
            before[state] = after[state]
    weight: float = 0.0
    for state in range(STATES):
        weight += before[state] * FINAL[state]
    return weight
";
    Program::new(body)
        .constant("STATES", wfa.states())
        .constant("HALVES", 2)
        .numbers("INITIAL", wfa.initial().iter().copied())
        .numbers("MATRIX", wfa.transitions().iter().flatten().copied())
        .numbers("FINAL", wfa.final_weights().iter().copied())
}

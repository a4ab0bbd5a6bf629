//! Conformance testing: suites that are complete, given a bound on the model's states.

use autex_automata::{Label, ModelError, Moore, State, Symbol, Word, Words};
use autex_learners::{Counterexample, Oracle, Teacher};
use autex_words::all_words;

const WORDS_PER_BATCH: usize = 1024;

/// The complete W-method (Vasilevskii, 1973; Chow, 1978). If the model has at most `extra_states`
/// more states than the minimised hypothesis, and differs from it, this finds a counterexample.
///
/// For n states, p symbols and k extra states, it takes up to about n² · pᵏ⁺¹ tests. [`WpMethod`]
/// has the same guarantee with fewer.
///
/// ```
/// use autex_learners::{Learning, MooreLearner, Symbol, Ttt};
/// use autex_oracles::WMethod;
///
/// // The first hypothesis has one state, and the model three more.
/// let mut model = |word: &[Symbol]| word.windows(3).any(|run| run == [Symbol(1); 3]);
/// let outcome = Learning::new().run(&mut Ttt::new(2), &mut WMethod::new(3), &mut model);
/// assert_eq!(outcome.hypothesis.states(), 4);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct WMethod {
    extra_states: usize,
}

/// The complete partial W-method (Fujiwara and others, 1991). It has the guarantee of [`WMethod`],
/// but its longest tests end only in the suffixes that identify the state they should have reached.
#[derive(Clone, Copy, Debug)]
pub struct WpMethod {
    extra_states: usize,
}

impl WMethod {
    /// The method for a model with at most `extra_states` more states than the hypothesis.
    pub fn new(extra_states: usize) -> Self {
        Self { extra_states }
    }
}

impl WpMethod {
    /// The method for a model with at most `extra_states` more states than the hypothesis.
    pub fn new(extra_states: usize) -> Self {
        Self { extra_states }
    }
}

impl<O: Label> Oracle<Moore<O>> for WMethod {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore<O>,
        teacher: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        run_suite(hypothesis, self.extra_states, LastSuffixes::All, teacher)
    }
}

impl<O: Label> Oracle<Moore<O>> for WpMethod {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore<O>,
        teacher: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        run_suite(hypothesis, self.extra_states, LastSuffixes::Identifying, teacher)
    }
}

/// What follows the longest middles, which is all that the two methods differ in.
#[derive(Clone, Copy, PartialEq)]
enum LastSuffixes {
    All,
    Identifying,
}

/// Tests a shortest word to each state, then each middle of up to `extra_states + 1` symbols, then
/// the suffixes that tell states apart. Short middles come first, and the first batch that has
/// counterexamples is the last.
fn run_suite<O: Label>(
    hypothesis: &Moore<O>,
    extra_states: usize,
    last_suffixes: LastSuffixes,
    teacher: &mut Teacher<'_, O>,
) -> Result<Vec<Counterexample<O>>, ModelError> {
    let machine = hypothesis.minimise();
    let accesses: Vec<Word> = machine.access_sequences().into_iter().flatten().collect();
    let characterisation = Characterisation::of(&machine);
    let all_suffixes = Vec::from_iter(0..characterisation.suffixes.len());
    let longest = extra_states.saturating_add(1);

    let mut batch = Words::new();
    let middles = all_words(machine.symbols());
    for middle in middles.take_while(|middle| middle.len() <= longest) {
        for (state, access) in State::all(machine.states()).zip(&accesses) {
            // A step along the tree of access sequences was tested with a shorter middle.
            let follows_tree = |&first: &Symbol| {
                accesses[machine.next(state, first).index()].split_last() == Some((&first, access))
            };
            if middle.first().is_some_and(follows_tree) {
                continue;
            }
            let suffixes = if middle.len() == longest && last_suffixes == LastSuffixes::Identifying
            {
                &characterisation.identifiers[machine.walk(state, &middle).index()]
            } else {
                &all_suffixes
            };
            for &suffix in suffixes {
                batch.push_joined(&[access, &middle, &characterisation.suffixes[suffix]]);
            }
            if batch.len() >= WORDS_PER_BATCH {
                let found = teacher.disagreements(hypothesis, &batch)?;
                if !found.is_empty() {
                    return Ok(found);
                }
                batch.clear();
            }
        }
    }
    teacher.disagreements(hypothesis, &batch)
}

/// A characterising set W of a minimal machine: any two states differ on one of its suffixes.
struct Characterisation {
    /// The first is the empty word.
    suffixes: Vec<Word>,
    /// For each state, the places of suffixes that tell it from all others.
    identifiers: Vec<Vec<usize>>,
}

impl Characterisation {
    /// Splits the blocks of states that no suffix tells apart yet by one more, until none is left.
    fn of<O: Label>(machine: &Moore<O>) -> Self {
        let mut suffixes = Vec::new();
        let mut identifiers = vec![vec![0]; machine.states()];
        let mut blocks = vec![Vec::from_iter(State::all(machine.states()))];
        let mut next = Some(Word::new());
        while let Some(suffix) = next {
            let output = |state: &State| machine.output(machine.walk(*state, &suffix));
            for mut block in std::mem::take(&mut blocks) {
                block.sort_by_cached_key(output);
                for part in block.chunk_by(|left, right| output(left) == output(right)) {
                    if part.len() < block.len() && !suffix.is_empty() {
                        part.iter()
                            .for_each(|state| identifiers[state.index()].push(suffixes.len()));
                    }
                    if part.len() > 1 {
                        blocks.push(part.to_vec());
                    }
                }
            }
            suffixes.push(suffix);
            next = blocks.first().and_then(|block| machine.separating_suffix(block[0], block[1]));
        }
        Self { suffixes, identifiers }
    }
}

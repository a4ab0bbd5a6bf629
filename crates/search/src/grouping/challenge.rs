//! Words that may tell the members of a class of symbols apart, though ordinary words did not.

use autex_automata::{Automaton, BlackBox, Class, ModelError, Symbol, Word, Words};
use autex_words::{Counting, Sample, Sampler, SymbolClasses, squared_distance};

use crate::job::Job;

/// So many symbols have their vectors computed at once.
const BATCH: usize = 1024;
/// About how many random symbols stand in the middle of a test.
const MIDDLE: usize = 3;

/// Tests that pass through each state of what was `found` over the `classes`, if the model's answer
/// to some depends on which members spell them. Half have the members that are least like the rest.
pub(super) fn telling_words(
    found: &Automaton,
    classes: &SymbolClasses,
    sampler: &mut Sampler,
    job: &mut Job<'_>,
) -> Result<Option<Sample>, ModelError> {
    let Some(moore) = found.to_moore() else { return Ok(None) };
    let config = &job.options.config.grouping;
    let count = config.challenges.min(job.model.queries_left().map_or(usize::MAX, |left| left / 4));
    if count == 0 {
        return Ok(None);
    }
    let outliers = outliers(classes, job)?;
    let tests = Sampler::new(moore.machine().symbols(), sampler.seed()).w_method(
        moore.machine(),
        count,
        MIDDLE,
    );
    let mut words = Words::new();
    for test in tests.iter().filter(|test| test.len() <= job.options.max_length) {
        let member = |class: &Symbol| {
            let pools = if words.len().is_multiple_of(2) { &outliers } else { classes.members() };
            let pool = &pools[class.index()];
            pool[sampler.below(pool.len())]
        };
        let word = Word::from_iter(test.iter().map(member));
        words.push(&word);
    }

    let tolerance = config.least_tolerance.max(job.options.tolerated_share());
    job.model.ask(|teacher| {
        let mut sample = Sample::default();
        sample.ask(&words, Counting::Whole(1), teacher)?;
        // An error may be the machine's own. It is the classes' if their first members mend it.
        let is_wrong = |&(word, class): &(&[Symbol], Class)| {
            moore.run(&classes.generalise(word)) != class.to_string()
        };
        let wrong = sample.classified().filter(is_wrong);
        let represented = wrong.clone().map(|(word, _)| classes.represent(word)).collect();
        let changed =
            wrong.zip(teacher.answer(&represented)?).filter(|((_, class), answer)| class != answer);
        let is_telling = changed.count() as f64 > tolerance * words.len() as f64;
        Ok(is_telling.then_some(sample))
    })
}

/// For each class, the members whose embeddings lie farthest from that of its first. The state after
/// a symbol shows its embedding as the network reads it. Of a model without states, all members count.
fn outliers(classes: &SymbolClasses, job: &mut Job<'_>) -> Result<Vec<Vec<Symbol>>, ModelError> {
    let most = job.options.config.grouping.outliers;
    let is_costly = job.model.is_costly();
    job.model.ask(|teacher| {
        let Some(model) = teacher.white_box().filter(|_| !is_costly) else {
            return Ok(classes.members().to_vec());
        };
        let size = model.start().len().max(1);
        let mut after = |symbols: &[Symbol]| {
            let mut states = model.start().repeat(symbols.len());
            model.step(&mut states, symbols).map(|()| states)
        };
        let farthest = |members: &Vec<Symbol>| {
            let first = after(&members[..1])?;
            let mut distances = Vec::with_capacity(members.len());
            for batch in members.chunks(BATCH) {
                let states = after(batch)?;
                let own = states.chunks(size).map(|state| squared_distance(state, &first));
                distances.extend(own.zip(batch));
            }
            distances.sort_by(|a, b| b.0.total_cmp(&a.0));
            Ok(distances.into_iter().take(most).map(|(_, &symbol)| symbol).collect())
        };
        classes.members().iter().map(farthest).collect()
    })
}

#[cfg(test)]
mod tests {
    use autex_automata::{Machine, Moore};

    use crate::finite::OneHot;
    use crate::{ExtractOptions, extract};

    #[test]
    fn one_symbol_in_thousands_is_found_by_its_embedding() -> Result<(), Box<dyn std::error::Error>>
    {
        let next = |&parity: &Option<u32>, symbol: autex_automata::Symbol| {
            Some((parity? + symbol.0) % 2).filter(|_| symbol.0 != 7777)
        };
        let target = Moore::explore(20_000, Some(0), next, |&parity| u32::from(parity == Some(1)));
        let found = extract(&mut OneHot::new(target.clone()), &ExtractOptions::default())?;
        let Machine::Dfa(dfa) = found.automaton.machine() else { panic!("no DFA") };
        assert_eq!(dfa.map(u32::from).difference(&target)?, None);
        Ok(())
    }
}

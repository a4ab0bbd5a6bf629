//! Drops the conditions and rules that change no known decision. A surrogate's guesses can earn a
//! condition its place, and a search that is stopped has had no time to drop one.

use super::evidence::Evidence;
use crate::row_set::RowSet;
use crate::{Condition, Rule};

/// Shortens `rules` as far as that leaves their conclusions as they are on the rows of `evidence`
/// that the model itself decided, which are the first `known`.
pub(super) fn prune(rules: &mut Vec<Rule>, evidence: &Evidence<'_>, known: usize) {
    // A rule that has become wider can leave later ones with nothing to do.
    while prune_once(rules, evidence, known) {}
}

/// Goes from the last rule to the first, and says whether it dropped anything.
fn prune_once(rules: &mut Vec<Rule>, evidence: &Evidence<'_>, known: usize) -> bool {
    let all = || RowSet::all(evidence.rows());
    let passing = |condition: &Condition| {
        let column = evidence.columns.iter().find(|column| column.name() == condition.feature);
        column.map_or_else(all, |column| condition.test.rows(column))
    };
    // The rows that each rule gets to see.
    let mut reaching = vec![all()];
    for (place, rule) in rules.iter().enumerate() {
        let cover = rule.conditions.iter().fold(all(), |rows, test| rows.and(&passing(test)));
        reaching.push(reaching[place].clone().without(&cover));
    }

    // For each row, the rule that would decide it after the one at hand.
    let mut later = vec![rules.len() - 1; evidence.rows()];
    let mut is_kept = vec![true; rules.len()];
    let mut has_changed = false;
    for place in (0..rules.len() - 1).rev() {
        let changes_nothing = |rows: &RowSet| {
            let mut known_rows = rows.iter().take_while(|&row| row < known);
            known_rows.all(|row| rules[later[row]].conclusion == rules[place].conclusion)
        };
        let mut kept: Vec<_> =
            rules[place].conditions.iter().map(|test| (test.clone(), passing(test))).collect();
        let cover_without = |kept: &[(Condition, RowSet)], left_out: Option<usize>| {
            let others = kept.iter().enumerate().filter(|&(index, _)| Some(index) != left_out);
            others.fold(reaching[place].clone(), |rows, (_, (_, passed))| rows.and(passed))
        };
        if changes_nothing(&cover_without(&kept, None)) {
            is_kept[place] = false;
            has_changed = true;
            continue;
        }
        // Of conditions that can stand in for each other, the one that bars the fewest rows goes.
        while let Some((_, idle)) = (0..kept.len())
            .map(|index| (cover_without(&kept, Some(index)).without(&kept[index].1), index))
            .filter(|(barred, _)| changes_nothing(barred))
            .map(|(barred, index)| (barred.iter().count(), index))
            .min()
        {
            kept.remove(idle);
            has_changed = true;
        }
        for row in kept.iter().fold(all(), |rows, (_, passed)| rows.and(passed)).iter() {
            later[row] = place;
        }
        rules[place].conditions = kept.into_iter().map(|(condition, _)| condition).collect();
    }
    let mut is_kept = is_kept.into_iter();
    rules.retain(|_| is_kept.next() == Some(true));
    if let Some(otherwise) = rules.iter().position(|rule| rule.conditions.is_empty()) {
        rules.truncate(otherwise + 1);
    }
    has_changed
}

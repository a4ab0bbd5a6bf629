//! The order of jobs, such that a run that is stopped early has something for every table.

use std::collections::HashMap;

use crate::jobs::Job;
use crate::tables::Table;

/// Each job once, after the one that it needs, with the tables that show it.
pub(super) fn of(tables: &[Table]) -> Vec<(Job, Vec<&'static str>)> {
    let mut trials = Vec::new();
    for table in tables {
        let first = trials.len();
        for row in &table.rows {
            for (earlier, trial) in row.trials.iter().enumerate() {
                let jobs = Vec::from_iter(
                    trial.first().and_then(Job::need).into_iter().chain(trial.clone()),
                );
                // A further repetition says less than a new row of the same cost.
                let rank = jobs.iter().map(Job::cost).sum::<f64>() * (earlier + 1) as f64;
                trials.push((true, rank, table.name, jobs));
            }
        }
        if let Some((can_wait, ..)) = trials[first..].iter_mut().min_by(|a, b| a.1.total_cmp(&b.1))
        {
            *can_wait = false;
        }
    }
    trials.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));

    let (mut ordered, mut places) = (Vec::new(), HashMap::new());
    for (_, _, table, jobs) in trials {
        for job in jobs {
            let place = *places.entry(job.key()).or_insert_with(|| {
                ordered.push((job, Vec::new()));
                ordered.len() - 1
            });
            let (_, shown_in) = &mut ordered[place];
            if !shown_in.contains(&table) {
                shown_in.push(table);
            }
        }
    }
    ordered
}

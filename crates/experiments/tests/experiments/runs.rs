//! The command: its jobs, their stored results, and the report.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::fixtures;

/// A profile with a store of its own.
struct Run {
    profile: &'static str,
    folder: TempDir,
    fixtures: PathBuf,
}

impl Run {
    fn of(profile: &'static str) -> Self {
        Self { profile, folder: TempDir::new().expect("a temporary folder"), fixtures: fixtures() }
    }

    /// Standard output and standard error, after an exit with `status`.
    #[track_caller]
    fn command(&self, line: &str, status: i32) -> (String, String) {
        let program = std::env::var_os("CARGO_BIN_EXE_autex-experiments").expect("set by cargo");
        let output = Command::new(program)
            .args(line.split(' '))
            .args(["--profile", self.profile, "--store", "store", "--fixtures"])
            .arg(&self.fixtures)
            .current_dir(&self.folder)
            .output()
            .expect("the command starts");
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        let (printed, errors) = (text(output.stdout), text(output.stderr));
        assert_eq!(output.status.code(), Some(status), "{errors}");
        (printed, errors)
    }

    /// The report's pages, after an exit with `status`.
    #[track_caller]
    fn pages(&self, line: &str, status: i32) -> String {
        self.command(line, status);
        let pages =
            ["results/weiss", "results/okudono", "results/frohme", "results/pbre", "results"];
        pages
            .map(|page| fs::read_to_string(self.path(format!("{page}.md"))).expect("a page"))
            .concat()
    }

    fn jobs(&self, line: &str) -> Vec<Value> {
        let list: Value = serde_json::from_str(&self.command(line, 0).0).expect("JSON");
        list["jobs"].as_array().expect("a list").clone()
    }

    fn job(&self, line: &str) -> Value {
        serde_json::from_str(&self.command(&format!("job {line}"), 0).0).expect("JSON")
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join("store").join(name)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a text")
}

#[test]
fn a_small_job_of_every_table_runs() {
    let run = Run::of("smoke");
    let report = run.pages("run", 0);
    let jobs = run.jobs("jobs");
    assert!(jobs.iter().all(|job| job["status"] == "done"), "{jobs:?}");
    let tables: BTreeSet<_> =
        jobs.iter().flat_map(|job| job["tables"].as_array().unwrap()).map(text).collect();
    assert_eq!(tables.len(), report.matches("\n<a id=").count());
    for table in tables {
        let csv = fs::read_to_string(run.path(format!("results/{table}.csv"))).unwrap();
        assert!(csv.lines().count() > 1);
        assert!(report.contains(&format!("]({table}_")), "{table} has no plot");
    }
}

#[test]
fn the_paper_profile_has_the_published_networks_each_before_its_jobs() {
    let run = Run::of("paper");
    for (table, prefix, networks) in [("random-dfas", "train_dfa", 180), ("wfa", "train_wfa", 90)] {
        let (mut earlier, jobs) = (BTreeSet::new(), run.jobs(&format!("jobs {table}")));
        for job in &jobs {
            assert!(job["needs"].as_array().unwrap().iter().all(|it| earlier.contains(text(it))));
            assert!(earlier.insert(text(&job["key"])));
        }
        assert_eq!(earlier.iter().filter(|key| key.starts_with(prefix)).count(), networks);
    }
}

#[test]
fn a_run_goes_on_where_it_was_stopped() {
    let run = Run::of("smoke");
    let first = run.job("spa_palindromes_ttt_0");
    let (_, progress) = run.command("run palindromes", 0);
    assert!(progress.contains("[3/3]") && !progress.contains("ttt"), "{progress}");
    assert_eq!(run.job("spa_palindromes_ttt_0"), first);
}

#[test]
fn packing_keeps_every_result() {
    let run = Run::of("smoke");
    let first = run.job("spa_palindromes_ttt_0");
    run.command("pack", 0);
    let report = run.pages("run palindromes", 0);
    assert!(run.command("pack", 0).1.starts_with("3 results"));
    assert_eq!(fs::read_dir(run.path("jobs")).unwrap().count(), 0);
    assert_eq!(run.pages("run palindromes", 0), report);
    assert_eq!(run.job("spa_palindromes_ttt_0")["began"], first["began"]);

    let file = run.path("tables/palindromes.jsonl");
    fs::write(&file, fs::read_to_string(&file).unwrap() + "{").unwrap();
    assert!(run.command("report", 2).1.contains("line 5 of "));
}

#[test]
fn one_network_settles_no_claim() {
    let report = Run::of("smoke").pages("run no-heuristics", 0);
    let verdicts = Vec::from_iter(report.lines().filter(|line| line.starts_with("| [Table 6]")));
    assert_eq!(verdicts.len(), 2);
    assert!(
        verdicts.iter().all(|line| line.contains("open: it rests on fewer than three")),
        "{report}"
    );
}

/// Judges the published run again, from the intervals and the bars that its report lists.
#[test]
fn no_verdict_contradicts_its_interval() {
    let run = Run::of("paper");
    fs::create_dir_all(run.path("tables")).unwrap();
    for file in fs::read_dir(fixtures().join("../results/tables")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), run.path("tables").join(file.file_name())).unwrap();
    }
    run.command("report", 0);
    let mut claims = BTreeMap::<_, Vec<_>>::new();
    for line in csv::Reader::from_path(run.path("results/claims.csv")).unwrap().records() {
        let line = line.unwrap();
        let (relation, bar) = line[6].split_once(' ').unwrap();
        let bar: f64 = bar.parse().unwrap();
        let clears =
            [4, 5].map(|end| line[end].parse::<f64>().unwrap()).map(|end| match relation {
                ">" => end > bar,
                ">=" => end >= bar,
                _ => end <= bar,
            });
        claims.entry([1, 2].map(|field| line[field].to_owned())).or_default().push(clears);
    }
    assert!(claims.len() > 30, "{claims:?}");
    for ([claim, verdict], tests) in claims {
        let is_borne_out = match verdict.as_str() {
            "agrees" => tests.iter().all(|&ends| ends == [true; 2]),
            "differs" => tests.contains(&[false; 2]),
            "depends" => tests.contains(&[true; 2]) && tests.contains(&[false; 2]),
            _ => verdict == "open",
        };
        assert!(is_borne_out, "{claim} {verdict}: {tests:?}");
    }
}

#[test]
fn a_run_ends_with_one_screen_and_is_set_beside_the_published_one() {
    let run = Run::of("quick");
    let published = run.folder.path().join("results/tables");
    fs::create_dir_all(&published).unwrap();
    let jobs = fs::read_to_string(fixtures().join("../results/tables/palindromes.jsonl")).unwrap();
    for (jobs, equal) in
        [(jobs.clone(), "4 of 4"), (jobs.replacen("\"queries\":", "\"queries\":1", 1), "3 of 4")]
    {
        fs::write(published.join("palindromes.jsonl"), jobs).unwrap();
        let (screen, _) = run.command("run palindromes", 0);
        assert!(screen.lines().count() < 30 && screen.contains(equal), "{screen}");
        assert!(screen.trim_end().ends_with("results.md"), "{screen}");
    }
}

#[test]
fn a_capped_job_is_marked_and_runs_again_under_a_higher_cap() {
    // Random sampling accepts no hypothesis, so it always meets its limit.
    let (run, key) = (Run::of("smoke"), "dfa_tomita1-gru_random-sampling_0.2s_20w");
    let report = run.pages("run tomita --limit seconds --cap 0.05", 0);
    assert!(report.contains("† |"), "{report}");
    assert_eq!(run.job(&format!("{key} --cap 0.01"))["cap"], 0.05);
    assert_eq!(run.job(key)["status"], "done");
}

#[test]
fn a_budget_of_work_gives_the_same_figures_twice() {
    let [first, second] = [(); 2].map(|()| {
        let run = Run::of("smoke");
        run.command("run --matching _work", 0);
        let jobs = run.jobs("jobs");
        let keys = jobs.iter().map(|job| text(&job["key"])).filter(|key| key.contains("_work"));
        Vec::from_iter(keys.map(|key| {
            let file = fs::read_to_string(run.path(format!("jobs/{key}.json"))).unwrap();
            without_times(serde_json::from_str::<Value>(&file).unwrap()["figures"].take())
        }))
    });
    assert_eq!(first, second);
    assert!(first.iter().filter(|figures| figures["stop"] == "time-limit").count() > 5);
    assert!(first.iter().filter_map(|figures| figures["work"].as_f64()).all(|work| work <= 10.0));
}

fn without_times(value: Value) -> Value {
    let is_time = |name: &str| name.ends_with("seconds") || name == "speed_up";
    match value {
        Value::Array(items) => items.into_iter().map(without_times).collect(),
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(name, _)| !is_time(name));
            Value::Object(kept.map(|(name, field)| (name, without_times(field))).collect())
        }
        other => other,
    }
}

#[test]
fn one_run_gives_every_limit_of_table_7() {
    let run = Run::of("quick");
    run.job("dfa_imperfect-10x10-gru_abstraction_work200_1000w");
    let states = [50, 100, 200, 500, 1000].map(|limit| {
        let file =
            run.path(format!("jobs/dfa_imperfect-10x10-gru_abstraction_work{limit}_1000w.json"));
        let record: Value = serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap();
        assert_eq!(record["figures"]["work"], f64::from(limit));
        record["figures"]["states"].as_u64().unwrap()
    });
    assert!(states.is_sorted() && states[0] < states[4], "{states:?}");
}

#[test]
fn regression_keeps_up_with_breadth_first_search_on_a_network() {
    let run = Run::of("quick");
    let [regression, baseline] = ["regression", "breadth-first"].map(|method| {
        let record = run.job(&format!("wfa_wfa-10x10-lstm_{method}_work10000_1000w"));
        record["figures"]["accuracy"].as_f64().unwrap()
    });
    assert!(baseline > 0.98 && regression > baseline - 0.02, "{regression} and {baseline}");
}

#[test]
fn a_store_of_the_last_release_is_shown() {
    let run = Run::of("paper");
    fs::create_dir_all(run.path("tables")).unwrap();
    fs::copy(fixtures().join("formats/jobs.jsonl"), run.path("tables/random-dfas.jsonl")).unwrap();
    run.command("report --limit seconds --batch 32 --epochs 100", 0);
    let page = fs::read_to_string(run.path("results/weiss.md")).unwrap();
    assert!(page.contains("| 3 symbols, 10 states, gru2x50 | 1 of 10 | 100 | 97.6% |"), "{page}");
}

#[test]
fn a_failed_job_leaves_its_row_without_an_average() {
    let mut run = Run::of("quick");
    run.job("spa_palindromes_ttt_0");
    run.fixtures = run.folder.path().into();
    let report = run.pages("run palindromes --matching ttt_2", 1);
    assert!(report.contains("| 2 of 15, 1 failed | failed |"), "{report}");
    assert!(report.contains("`spa_palindromes_ttt_2` has failed: "), "{report}");

    run.fixtures = fixtures();
    run.command("run palindromes --matching ttt_2", 1);
    let report = run.pages("run palindromes --matching ttt_2 --retry", 0);
    assert!(report.contains("| 2 of 15 |"), "{report}");
}

#[test]
fn bad_usage_is_named() {
    let run = Run::of("smoke");
    fs::create_dir_all(run.path("jobs")).unwrap();
    fs::write(run.path("jobs/spa_palindromes_ttt_0.json"), "{").unwrap();
    for (line, cause) in [
        ("run tomato", "there is no table \"tomato\"; they are tomita,"),
        ("job nothing", "the command `jobs` lists them"),
        ("run tomita --matching nothing", "no job's key contains"),
        ("report", "delete it to run the job again"),
    ] {
        let (_, errors) = run.command(line, 2);
        assert!(errors.contains(cause), "{errors:?} lacks {cause:?}");
    }
}

#[test]
fn each_dqn_lights_the_room_and_a_short_list_follows_it() {
    let run = Run::of("quick");
    let keys =
        Vec::from_iter(run.jobs("jobs lights").iter().map(|job| text(&job["key"]).to_owned()));
    assert_eq!(keys.len(), 6);
    for pair in keys.chunks(2) {
        let [paper, default] = [0, 1].map(|method| run.job(&pair[method])["figures"].clone());
        let figure = |name: &str| default[name].as_f64().unwrap();
        assert!(
            figure("satisfaction") >= 0.95 && figure("unseen_similarity") >= 0.998,
            "{default}"
        );
        assert!(figure("rules") <= paper["rules"].as_f64().unwrap(), "{default}\n{paper}");
    }
}

#[test]
fn a_stored_result_opens() {
    let text = include_str!("../../../../fixtures/formats/job.json");
    let record: autex_experiments::Record = serde_json::from_str(text).unwrap();
    let stored: serde_json::Value = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::to_value(record).unwrap(), stored);
}

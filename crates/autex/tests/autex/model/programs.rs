//! `--command`: models in a child process, here written for the shell.

use crate::command::{Folder, Outcome};

/// Runs autex on a program that does `answer` for each `$word`, the `$n`th that it is asked.
fn ask(folder: &Folder, answer: &str, args: &[&str]) -> Outcome {
    let script = format!(
        "n=0
        while read -r count; do
            while [ $count -gt 0 ]; do
                read -r word; count=$((count - 1)); n=$((n + 1))
                {answer}
            done
        done"
    );
    folder.write("my model.sh", script);
    let flags = ["--command", "sh 'my model.sh'", "--alphabet", "ab"];
    folder.autex_reading(&[args, &flags].concat(), "a\n\nbab\n")
}

const EVEN_LENGTH: &str = "echo $((1 - ${#word} % 2))";

#[test]
fn a_program_answers_words() {
    let text = ask(&Folder::new(), "printf '%s -0.5\\r\\n' ${#word}", &["run"]).text(0);
    assert_eq!(text, "a\t1\t-0.5\n\t0\t-0.5\nbab\t3\t-0.5\n");
}

#[test]
fn an_automaton_is_extracted_from_a_program() {
    let folder = Folder::new();
    let args = ["extract", "--json", "--max-length", "6", "--time", "300", "-o", "even.dot"];
    assert_eq!(ask(&folder, EVEN_LENGTH, &args).json(0)["states"], 2);
    let text = folder.autex_reading(&["run", "even.dot"], "ab\nbab\n").text(0);
    assert_eq!(text, "ab\t1\nbab\t0\n");
}

#[test]
fn a_probability_is_cut_at_a_half() {
    let args = ["extract", "--json", "--max-length", "6", "--time", "300"];
    let thirds = "[ $((${#word} % 3)) = 0 ] && echo 0.97 || echo 0.02";
    assert_eq!(ask(&Folder::new(), thirds, &args).json(0)["states"], 3);
    ask(&Folder::new(), thirds, &["audit", "--regex", ".*", "--time", "300"]).text(1);
}

#[test]
fn a_logit_that_first_passed_for_a_probability_is_reported() {
    let output = ask(&Folder::new(), "[ $n -gt 60 ] && echo -3 || echo 0.2", &["extract"]).0;
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && errors.contains("but now it gave -3"), "{errors}");
}

#[test]
fn a_program_that_gives_one_word_two_answers_is_refused() {
    ask(&Folder::new(), "echo $((n % 5 % 2))", &["extract"]).assert_refused("two answers");
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_that_a_program_starts_outlives_autex() {
    for ending in [EVEN_LENGTH, "kill -TERM $PPID; sleep 30"] {
        let folder = Folder::new();
        ask(
            &folder,
            &format!("[ $n = 1 ] && {{ sleep 300 & echo $! > pid; }}; {ending}"),
            &["run"],
        );
        let status = format!("/proc/{}/status", folder.read("pid").trim());
        let is_gone = |_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            !std::fs::read_to_string(&status).is_ok_and(|status| !status.contains("zombie"))
        };
        assert!((0..3000).any(is_gone), "{ending}");
    }
}

#[test]
fn faults_of_a_program_are_reported() {
    for (answer, cause) in [
        ("echo 'no weights' >&2; exit 3", "no weights"),
        ("[ $n -gt 2 ] && exit 3; echo 1", "ended before it had answered"),
        ("echo 'tensor(0.5)'", "\"tensor(0.5)\", not numbers"),
        ("echo nan", "\"nan\", not numbers"),
        ("echo", "\"\", not numbers"),
        ("[ $n -gt 1 ] && echo 1 2 || echo 1", "as many numbers as before (1)"),
    ] {
        ask(&Folder::new(), answer, &["run"]).assert_refused(cause);
    }
    let missing = ["run", "--command", "./absent", "--alphabet", "ab"];
    Folder::new().autex(&missing).assert_refused("cannot be started");
    Folder::new().autex(&missing[..3]).assert_refused("give --alphabet");
}

#[test]
fn a_program_that_never_answers_is_reported_at_the_time_limit() {
    ask(&Folder::new(), ":", &["extract", "--time", "1"]).assert_refused("gave no answer");
}

#[test]
fn the_best_result_outlives_a_crash_or_a_malformed_answer() {
    for (fault, cause) in [("exit 1", "ended before"), ("echo oops", "\"oops\"")] {
        let folder = Folder::new();
        // Only the search for exceptions, which comes last, asks words this long.
        let answer = format!("[ ${{#word}} -gt 80 ] && {fault}; {EVEN_LENGTH}");
        let args = ["extract", "--max-length", "6", "--time", "300", "-o", "even.dot"];
        let output = ask(&folder, &answer, &args).0;
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && errors.contains(cause), "{errors}");
        assert!(folder.autex(&["inspect", "even.dot"]).text(0).contains("states"));
    }
}

/// Prints whether each prefix has an even length, with the parity turned by `$shift`.
const EVEN_PREFIXES: &str = "line=$((1 - shift)); at=0
    while [ $at -lt ${#word} ]; do at=$((at + 1)); line=\"$line;$(((at + 1 + shift) % 2))\"; done
    echo \"$line\"";

#[test]
fn a_program_may_answer_every_prefix() {
    let folder = Folder::new();
    let answer = format!("echo \"$word\" >> asked; shift=0; {EVEN_PREFIXES}");
    let args = ["extract", "--json", "--time", "300", "--max-queries", "100"];
    let report = ask(&folder, &answer, &args).json(0);
    assert_eq!(report["states"], 2);
    assert!(report["measured_on"].as_str().unwrap().ends_with("with their prefixes"));
    assert!(folder.read("asked").lines().count() <= 100);
    assert_eq!(ask(&folder, &answer, &["run"]).text(0), "a\t0\n\t1\nbab\t0\n");
}

#[test]
fn prefixes_that_depend_on_later_symbols_or_are_too_few_are_refused() {
    let looks_ahead = format!("shift=$((${{#word}} % 2)); {EVEN_PREFIXES}");
    for (answer, cause) in
        [(&looks_ahead[..], "later symbols"), ("echo '1;0'", "prefixes, between semicolons")]
    {
        ask(&Folder::new(), answer, &["extract"]).assert_refused(cause);
    }
}

//! `runner stress`: finding, shrinking, explaining and saving counterexamples.

mod oracles;

use std::io::{BufRead, BufReader};

use serde_json::Value;

use crate::fixture::{Fixture, assert_contains, find_suggested_commands, get_solution_path};
use crate::process::spawn_piped;
use crate::snapshot::{Snapshot, record_matching_lines, record_search_report};

/// Writes the reference solution with the first `pattern` replaced by `replacement`, and returns the file's path.
fn write_mutant(fixture: &Fixture, name: &str, pattern: &str, replacement: &str) -> String {
    let source = r#"#include <stdio.h>
int wall[60][60], steps[60][60], queue[2600][2], n, m, p, q, tail = 1;
int main(void) {
    scanf("%d %d", &n, &m);
    for (int i = 0; i < n * m; i++) scanf("%d", &wall[i / m + 1][i % m + 1]);
    scanf("%d %d %d %d", &queue[0][0], &queue[0][1], &p, &q);
    steps[queue[0][0]][queue[0][1]] = 1;
    for (int head = 0; head < tail; head++)
        for (int k = 0; k < 4; k++) {
            int r = queue[head][0], c = queue[head][1];
            int y = r + (k == 1) - (k == 3), x = c + (k == 0) - (k == 2);
            if (y < 1 || y > n || x < 1 || x > m || wall[y][x] || steps[y][x]) continue;
            steps[y][x] = steps[r][c] + 1;
            queue[tail][0] = y, queue[tail++][1] = x;
        }
    printf("%d", steps[p][q] ? steps[p][q] - 1 : 99999999);
}"#;
    assert!(source.contains(pattern));
    fixture.write_file(name, source.replacen(pattern, replacement, 1))
}

fn get_maze_size(result: &Value) -> &str {
    result["counterexample"]["input"].as_str().unwrap().lines().next().unwrap()
}

#[test]
fn shrinks_common_faults_to_minimal_mazes() {
    let fixture = Fixture::new();
    for (pattern, replacement, minimal_size) in
        [("x > m", "x > n", "1 2"), ("k < 4", "k < 3", "2 1"), ("steps[p][q] ?", "steps[p][q] > 1 ?", "1 1")]
    {
        let source_path = write_mutant(&fixture, "mine.c", pattern, replacement);
        for size_flags in [&[][..], &["--n=30", "--m=50"]] {
            let result = fixture.judge_solution(&[&["stress", &source_path, "--fail-fast"], size_flags].concat());
            assert_eq!(get_maze_size(&result), minimal_size, "{replacement} {size_flags:?}");
            assert_eq!(result["counterexample"]["shrinking"], "minimal");
        }
    }
}

#[test]
fn reports_counterexample_details() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    write_mutant(&fixture, "mine.c", "x > m", "x > m || x > n");
    let (solutions, stdout) = fixture.run_report(&["stress", "mine.c", "--seed", "5"]);
    let counterexample = &solutions[0]["counterexample"];
    assert_eq!(
        [&counterexample["expected"], &counterexample["output"], &counterexample["verdict"]],
        ["1", "99999999", "WA"]
    );
    let input = format!("\n{}", counterexample["input"].as_str().unwrap());
    assert_contains(&stdout, &[&input]);
    assert!(
        counterexample["shrinking"] == "minimal" && counterexample["pattern"]["without"]["failed"] == 0,
        "{counterexample}"
    );
    record_search_report("stdout", &stdout);
}

#[test]
fn seeded_result_is_independent_of_job_count() {
    let fixture = Fixture::new();
    let source_path = write_mutant(&fixture, "mine.c", "head < tail", "head < tail && head < 40");
    let run_with_jobs = |jobs_flag| {
        let result = fixture.judge_solution(&["stress", &source_path, "--seed=9", "--fail-fast", jobs_flag]);
        (result["passed"].clone(), result["counterexample"]["input"].clone())
    };
    assert_eq!(run_with_jobs("--jobs=1"), run_with_jobs("--jobs=7"));
}

#[test]
fn correct_solution_passes_requested_iterations() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let source_path = write_mutant(&fixture, "mine.c", "", "");
    for (flags, expected_count) in [(&["--iterations=50"][..], 50), (&["--iterations=50", "--shard=2/4"], 13)] {
        let result = fixture.judge_solution(&[&["stress", &source_path], flags].concat());
        assert!(
            result["passed"] == expected_count
                && result["total"] == expected_count
                && result["counterexample"].is_null(),
            "{result}"
        );
    }
    let (solutions, stdout) = fixture.run_report(&["stress", &source_path, "--duration=200ms"]);
    assert_eq!(solutions[0]["verdict"], "AC");
    assert_contains(&stdout, &[&format!(" {} ", solutions[0]["passed"])]);
    fixture.run_runner(&["stress", &source_path, "--iterations=50"]).record_stdout(0);
    fixture.run_runner(&["stress", &source_path, "--n=51"]).record_error();
    let result = fixture.judge_solution(&["stress", &source_path, "--no-path=No Way!", "--fail-fast"]);
    assert_eq!(result["counterexample"]["expected"], "No Way!");
}

#[test]
fn shrinks_timeout_counterexample() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let source_path =
        write_mutant(&fixture, "mine.c", "    printf", "    while (*(volatile int *)&n > 2) {}\n    printf");
    let result = fixture.judge_solution(&[
        "stress",
        &source_path,
        "--n=40",
        "--m=40",
        "--time-limit=100ms",
        "--shrink-time=60s",
    ]);
    assert_eq!((get_maze_size(&result), &result["verdict"]), ("3 1", &"TLE".into()));
    let (solutions, stdout) =
        fixture.run_report(&["stress", &source_path, "--n=40", "--m=40", "--time-limit=100ms", "--shrink-time=1ms"]);
    assert_eq!(solutions[0]["counterexample"]["shrinking"], "out_of_time");
    record_matching_lines("--shrink-time ", &stdout.replace(find_suggested_commands(&stdout)[0], ""));
}

#[test]
fn reports_nondeterministic_solution() {
    let _snapshot = Snapshot::start().with_filter(r" *\d{10,}", " [RANDOM]");
    let (solutions, stdout) = Fixture::new().run_report(&["stress", "--command", "od -An -N8 -tu8 /dev/urandom"]);
    assert_eq!(solutions[0]["counterexample"]["deterministic"], false);
    record_search_report("stdout", &stdout);
}

#[test]
fn sanitizers_locate_crash_and_silent_overflow() {
    let fixture = Fixture::new();
    write_mutant(&fixture, "crash.c", "    printf", "    if (n > 1) *(volatile int *)(long)(n - 2) = 1;\n    printf");
    assert_contains(
        &fixture.run_runner(&["stress", "crash.c", "--fail-fast"]).assert_exit(1),
        &["SIGSEGV", "crash.c:16", "| if (n > 1) *(volatile"],
    );

    // Rows are contiguous, so this out-of-bounds index still reads the correct cell.
    write_mutant(&fixture, "overflow.c", "wall[y][x] ||", "wall[y - 1][x + 60] ||");
    fixture.run_runner(&["sample", "overflow.c"]).assert_exit(0);
    assert_contains(
        &fixture.run_runner(&["sample", "overflow.c", "--sanitize"]).assert_exit(1),
        &["RE", "overflow.c:12", "out of bounds"],
    );
    fixture.run_runner(&["sample", &get_solution_path("ac/解救 小哈.c"), "--sanitize"]).assert_exit(0);
}

#[test]
fn saves_counterexamples_without_duplicates() {
    let fixture = Fixture::new();
    write_mutant(&fixture, "class/ann.c", "x > m", "x > n");
    write_mutant(&fixture, "class/bob.c", "x > m", "n < x");
    write_mutant(&fixture, "class/cy.c", "k < 4", "k < 3");
    fixture.write_file("class/di.c", "oops");
    for _ in 0..2 {
        fixture.run_runner(&["stress", "class", "--save", "sample", "--fail-fast"]).assert_exit(1);
        assert!(fixture.get_path("sample/003.in").exists() && !fixture.get_path("sample/004.in").exists());
    }
    assert_eq!(fixture.judge_solution(&["sample"])["passed"], 3);
    assert_eq!(fixture.judge_solution(&["sample", "class/cy.c", "--case=003"])["verdict"], "WA");
}

#[test]
fn rejects_save_with_conflicting_settings() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let source_path = write_mutant(&fixture, "mine.c", "", "");
    fixture.run_runner(&["stress", &source_path, "--no-path=No Way!", "--save=new", "--fail-fast"]).assert_exit(1);
    fixture.run_runner(&["new", "--command", "echo No Way!"]).assert_exit(0);
    fixture.run_runner(&["stress", &source_path, "--no-path=-1", "--save=new"]).record_error();
}

#[test]
fn rejects_saving_maze_into_other_problem() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_cases("sums", &["3 4"], "7");
    fixture.run_runner(&["stress", "--command=false", "--save=sums"]).record_error();
    assert_eq!(std::fs::read_dir(fixture.get_path("sums")).unwrap().count(), 2);
}

#[test]
fn concurrent_runners_save_to_same_directory() {
    let fixture = Fixture::new();
    // Both solutions wait up to 60 s for the file `go`, so both runners scan the directory before either saves.
    let spawn_runner = |name: &str, answer: &str| {
        let wait_script =
            format!("for i in $(seq 600); do [ -e {} ] && break; sleep 0.1; done", fixture.get_path("go").display());
        fixture.write_script(name, &format!("{wait_script}\necho {answer}"));
        let flags = ["--save=sample", "--fail-fast", "--no-sandbox", "--time-limit=60s"];
        let mut child = spawn_piped(&mut fixture.create_runner(&[&["stress", name], &flags[..]].concat()));
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(name)));
        child
    };
    let children = [spawn_runner("ann", "0"), spawn_runner("bob", "1")];
    fixture.write_file("go", "");
    for child in children {
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(1));
    }
    assert_ne!(fixture.read_file("sample/002.in"), fixture.read_file("sample/003.in"));
    assert_eq!(fixture.judge_solution(&["sample"])["passed"], 3);
}

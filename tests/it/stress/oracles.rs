//! `runner stress` on non-maze problems: generators, validators, slow oracles and large inputs.

use serde_json::Value;

use crate::fixture::{Fixture, assert_contains, find_suggested_commands, get_column};
use crate::snapshot::{Snapshot, record_matching_lines, record_report};

const ARRAY_FORMAT_FLAG: &str = "--input-format=n; a[n]; 1 <= n <= 2e4; 0 <= a <= 100";

/// Writes a C program that reads an array, runs `extra_code` and prints the sum.
fn write_sum_program(fixture: &Fixture, name: &str, extra_code: &str) {
    let prefix = "#include <stdio.h>\n#include <stdlib.h>\nint n, a[200000];\nvolatile long sum, counter;\n\
        int main(void) {\n scanf(\"%d\", &n);\n for (int i = 0; i < n; i++) scanf(\"%d\", a + i), sum += a[i];";
    fixture.write_file(name, format!("{prefix}\n {extra_code}\n printf(\"%ld\\n\", sum);\n}}"));
}

/// Writes `gen.c`, which prints `element_count` random integers below 100.
fn write_generator(fixture: &Fixture, seed_expression: &str, element_count: u32) {
    let prefix = "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\nint main(int argc, char **argv) {\n \
        struct timespec now;\n timespec_get(&now, TIME_UTC);";
    let body = format!(
        "srand({seed_expression});\n puts(\"{element_count}\");\n for (int i = 0; i < {element_count}; i++) printf(\"%d \", rand() % 100);"
    );
    fixture.write_file("gen.c", format!("{prefix}\n {body}\n}}"));
}

/// Creates `sum.c`, which is correct, and `mine.c`, which fails if the array contains 7.
fn create_fixture() -> Fixture {
    let fixture = Fixture::new();
    write_sum_program(&fixture, "sum.c", "");
    write_sum_program(&fixture, "mine.c", "for (int i = 0; i < n; i++) sum += a[i] == 7;");
    fixture
}

fn get_failing_input(result: &Value) -> &str {
    result["counterexample"]["input"].as_str().unwrap()
}

#[test]
fn rejects_generator_that_ignores_seed() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    let run_with_seed = |seed_expression| {
        write_generator(&fixture, seed_expression, 20);
        fixture.run_runner(&["stress", "sum.c", "--oracle=sum.c", "--generator=gen.c"])
    };
    run_with_seed("1").record_error();
    // The count of distinct inputs depends on the clock.
    run_with_seed("time(0)").assert_error_contains(&["argv[1]"]);
}

#[test]
fn saves_unreproducible_input() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    write_generator(&fixture, "now.tv_nsec", 20);
    let (solutions, stdout) = fixture.run_report(&["stress", "mine.c", "--oracle=sum.c", "--generator=gen.c"]);
    let input_path = solutions[0]["counterexample"]["file"].as_str().unwrap();
    assert_eq!(fixture.read_file(input_path), get_failing_input(&solutions[0]));
    assert_eq!(solutions[0]["counterexample"]["repeatable"], false);
    record_matching_lines("[FILE]", &stdout.replace(input_path, "[FILE]"));
    assert!(find_suggested_commands(&stdout).is_empty(), "{stdout}");
}

#[test]
fn shrinks_generated_input_using_format() {
    // The file is named by a hash of the input, which depends on the C library's `rand`.
    let _snapshot = Snapshot::start().with_filter(r"-[[:xdigit:]]{8}\.txt", "-[HASH].txt");
    let fixture = create_fixture();
    write_generator(&fixture, "atoi(argv[1])", 500);
    let (solutions, stdout) =
        fixture.run_report(&["stress", "mine.c", "--oracle=sum.c", "--generator=gen.c", ARRAY_FORMAT_FLAG]);
    assert_eq!(get_failing_input(&solutions[0]), "1\n7\n");
    assert!(find_suggested_commands(&stdout)[0].starts_with("stress mine.c --seed 1"), "{stdout}");
    let narrow_format_flag = "--input-format=n; a[n]; 1 <= n <= 5; 0 <= a <= 100";
    fixture.run_runner(&["stress", "mine.c", "--oracle=sum.c", "--generator=gen.c", narrow_format_flag]).record_error();
}

#[test]
fn saved_directory_keeps_problem_settings() {
    let fixture = create_fixture();
    write_generator(&fixture, "atoi(argv[1])", 20);
    fixture
        .run_runner(&["stress", "mine.c", "--oracle=sum.c", "--generator=gen.c", "--save=new", "--fail-fast"])
        .assert_exit(1);
    assert_eq!(fixture.judge_solution(&["new", "sum.c"])["passed"], 1);
    assert_eq!(fixture.judge_solution(&["new", "mine.c"])["verdict"], "WA");
}

#[test]
fn tolerates_slow_oracle() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    // For `n > 31` this oracle is fast but wrong, which detects any call above the measured size limit.
    write_sum_program(
        &fixture,
        "brute.c",
        "if (n > 31) sum = -1; else for (long set = 0; set < 64L << n; set++) counter++;",
    );
    let (solutions, stdout) =
        fixture.run_report(&["stress", "sum.c", "--oracle=brute.c", ARRAY_FORMAT_FLAG, "--duration=1s"]);
    assert_eq!(solutions[0]["verdict"], "AC");
    assert!(solutions[0]["coverage"]["only_run"].as_u64().unwrap() > 0);
    let search_stats = &solutions[0]["coverage"];
    let [max_compared_size, max_unchecked_size] =
        ["largest_compared", "largest_only_run"].map(|field| search_stats[field].as_str().unwrap());
    assert_contains(max_unchecked_size, &["n = 20000"]);
    let masked_stdout = stdout.replace(max_unchecked_size, "[INPUT SIZE]").replace(max_compared_size, "[INPUT SIZE]");
    record_matching_lines("[INPUT SIZE]", &masked_stdout);

    write_sum_program(&fixture, "small.c", "if (n > 15000) abort();");
    let (solutions, stdout) = fixture.run_report(&[
        "stress",
        "small.c",
        "--oracle=brute.c",
        ARRAY_FORMAT_FLAG,
        "--duration=1s",
        "--fail-fast",
        "--shrink-time=60s",
    ]);
    let counterexample = &solutions[0]["counterexample"];
    assert_eq!((&counterexample["verdict"], &counterexample["has_answer"]), (&"RE".into(), &false.into()));
    assert!(fixture.read_file(counterexample["file"].as_str().unwrap()).starts_with("15001\n"));
    let has_diff = stdout.lines().any(|line| line.trim_start().starts_with("- "));
    assert!(stdout.len() < 2000 && !has_diff, "{stdout}");
}

#[test]
fn tolerates_oracle_slow_in_numeric_value() {
    let fixture = Fixture::new();
    let format_source = |body| {
        format!(
            "#include <stdio.h>\nint main(void) {{ long n; volatile long half = 0; scanf(\"%ld\", &n); {body} printf(\"%ld\", half); }}"
        )
    };
    fixture.write_file("brute.c", format_source("for (long i = 2; i <= n; i += 2) half++;"));
    fixture.write_file("mine.c", format_source("half = n / 2;"));
    let result = fixture.judge_solution(&[
        "stress",
        "mine.c",
        "--oracle=brute.c",
        "--input-format=n; 1 <= n <= 1e18",
        "--duration=1s",
    ]);
    assert_eq!(result["verdict"], "AC");
    assert!(result["coverage"]["only_run"].as_u64().unwrap() > 0);
}

#[test]
fn shrinks_input_that_crashes_oracle() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    write_sum_program(&fixture, "broken.c", "if (n > 2 && a[2] > 50) abort();");
    fixture.run_runner(&["stress", "sum.c", "--oracle=broken.c", ARRAY_FORMAT_FLAG]).record_error();
}

#[test]
fn keeps_counterexample_after_later_oracle_crash() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    write_sum_program(&fixture, "broken.c", "if (n > 50) abort();");
    write_sum_program(&fixture, "wrong.c", "sum++;");
    let run_output = fixture.run_runner(&["stress", "wrong.c", "--oracle=broken.c", ARRAY_FORMAT_FLAG]);
    record_matching_lines("broken.c", &run_output.stderr);
    assert_contains(&run_output.assert_exit(1), &["\n1\n0\n"]);
}

#[test]
fn validator_filters_generated_and_shrunk_inputs() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    write_sum_program(&fixture, "even.c", "return n % 2;");
    let result = fixture.judge_solution(&[
        "stress",
        "mine.c",
        "--oracle=sum.c",
        "--validator=even.c",
        ARRAY_FORMAT_FLAG,
        "--fail-fast",
    ]);
    assert_eq!(get_failing_input(&result), "2\n0 7\n");

    write_sum_program(&fixture, "strict.c", "return n != 777 || sum != 777;");
    fixture
        .run_runner(&[
            "stress",
            "mine.c",
            "--oracle=sum.c",
            "--validator=strict.c",
            ARRAY_FORMAT_FLAG,
            "--iterations=100",
        ])
        .record_error();
}

#[test]
fn runs_and_shrinks_stored_cases() {
    let fixture = create_fixture();
    write_sum_program(
        &fixture,
        "three.c",
        "int seen = 0; for (int i = 0; i < n; i++) seen += a[i] == 500 * 500 + 13 * seen; sum += seen == 3;",
    );
    let mut numbers: Vec<_> = (0..200_000).map(|index| (index % 977).to_string()).collect();
    for (index, number) in [(1234, "250000"), (90_000, "250013"), (170_001, "250026")] {
        numbers[index] = number.into();
    }
    fixture.write_file("big/1.in", format!("200000\n{}\n", numbers.join(" ")));
    fixture
        .write_file("big/problem.toml", "oracle = '../sum.c'\ninput_format = 'n; a[n]; 1 <= n <= 2e5; 0 <= a <= 1e6'");
    let result = fixture.judge_solution(&[
        "stress",
        "three.c",
        "--problem=big",
        "--iterations=1",
        "--fail-fast",
        "--shrink-time=100s",
    ]);
    assert_eq!(get_failing_input(&result), "3\n250000 250013 250026\n");
}

#[test]
fn enumerates_small_input_domain() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    let (solutions, stdout) =
        fixture.run_report(&["stress", "sum.c", "--oracle=sum.c", "--input-format=n; 1 <= n <= 9"]);
    assert!(solutions[0]["passed"] == 9 && solutions[0]["coverage"]["exhaustive"] == true, "{}", solutions[0]);
    record_report("stdout", &stdout);
}

#[test]
fn supports_checker_and_named_files() {
    let _snapshot = Snapshot::start();
    let fixture = create_fixture();
    fixture.write_script("same", r#"[ "$(cat "$2")" = "$(cat "$3")" ]"#);
    fixture.write_script("lenient", "exit 0");
    let build_args = |flag| ["stress", "mine.c", "--oracle=sum.c", ARRAY_FORMAT_FLAG, "--fail-fast", flag];
    assert_eq!(get_failing_input(&fixture.judge_solution(&build_args("--checker=same"))), "1\n7\n");
    fixture.run_runner(&build_args("--checker=lenient")).record_error();
    write_sum_program(
        &fixture,
        "mine.c",
        r#"freopen("sum.out", "w", stdout); for (int i = 0; i < n; i++) sum += a[i] == 7;"#,
    );
    assert_eq!(get_failing_input(&fixture.judge_solution(&build_args("--output-file=sum.out"))), "1\n7\n");
}

#[test]
fn interactive_problem_requires_no_oracle() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file(
        "ask.c",
        "#include <stdio.h>\nint main(int argc, char **argv) {\n int n, reply = -1;\n fscanf(fopen(argv[1], \"r\"), \"%d\", &n);\n \
         printf(\"%d\\n\", n), fflush(stdout);\n scanf(\"%d\", &reply);\n return reply != n;\n}",
    );
    fixture.write_file(
        "echo.c",
        "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", n % 256); }",
    );
    let (solutions, stdout) = fixture.run_report(&[
        "stress",
        "echo.c",
        "--interactor=ask.c",
        "--input-format=n; 1 <= n <= 1e6",
        "--fail-fast",
    ]);
    assert_eq!(get_failing_input(&solutions[0]), "256\n");
    record_matching_lines("| ", &stdout);
}

#[test]
fn distinguishes_two_faults_with_input_format() {
    let fixture = create_fixture();
    write_sum_program(&fixture, "mine.c", "sum = n == 1 ? -1 : (int)sum;");
    let format_flag = "--input-format=n; a[n]; 1 <= n <= 100; 0 <= a <= 1e9";
    let result = fixture.judge_solution(&["stress", "mine.c", "--oracle=sum.c", format_flag]);
    let mut inputs = get_column(result["counterexamples"].as_array().unwrap(), "input");
    inputs.sort_unstable();
    assert!(matches!(inputs[..], ["1\n0\n", overflow_input] if overflow_input.starts_with("3\n")), "{result}");
}

#[test]
fn timeout_on_large_input_does_not_hide_wrong_answer() {
    let fixture = create_fixture();
    write_sum_program(
        &fixture,
        "mine.c",
        "while (n > 10000) counter++; sum += n == 4 && a[2] < a[0] && a[0] == a[3] && a[3] < a[1] && sum == 8;",
    );
    let args = [
        "stress",
        "mine.c",
        "--oracle=sum.c",
        ARRAY_FORMAT_FLAG,
        "--time-limit=100ms",
        "--fail-fast",
        "--iterations=3000",
    ];
    let run_output = fixture.run_runner(&args);
    assert_contains(&run_output.stderr, &["(TLE) on a large input", "(WA)"]);
}

#[test]
fn refuses_validator_that_accepts_only_tiny_inputs() {
    let fixture = create_fixture();
    write_sum_program(&fixture, "tiny.c", "return n > 5;");
    let args = ["stress", "sum.c", "--oracle=sum.c", "--validator=tiny.c", ARRAY_FORMAT_FLAG];
    fixture.run_runner(&args).assert_error_contains(&["only tiny inputs are valid, up to n = 5"]);
}

//! Other judges' configurations, and exports that are read back.

use serde_json::Value;

use crate::fixture::{Fixture, assert_contains, get_case_verdicts, get_column, is_installed};

const POLYGON_CONFIG: &str = r#"<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem><judging input-file="" output-file="" run-count="1"><testset name="tests">
<time-limit>2500</time-limit><memory-limit>134217728</memory-limit><test-count>4</test-count>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test group="a" points="10.0"/><test group="a" points="20.0"/>
<test group="b" points="0.0"/><test group="b" points="70.0" method="generated"/></tests>
<groups><group name="a" points-policy="each-test"/><group name="b" points="70.0" points-policy="complete-group">
<dependencies><dependency group="a"/></dependencies></group></groups></testset></judging>
<assets><checker type="testlib"><source path="files/check"/></checker>
<validators><validator><source path="files/validate"/></validator></validators></assets></problem>"#;

/// Writes `p/` with the cases 1 to 4, whose answer is the input, and the solutions `no1` to `no4`, which each fail one.
fn create_fixture(get_file_names: fn(u32) -> [String; 2]) -> Fixture {
    let fixture = Fixture::new();
    for number in 1..=4 {
        for name in get_file_names(number) {
            fixture.write_file(format!("p/{name}"), format!("{number}\n"));
        }
        fixture.write_script(&format!("no{number}"), &format!("read n; [ $n = {number} ] && echo 0 || echo $n"));
    }
    fixture
}

fn get_plain_names(number: u32) -> [String; 2] {
    ["in", "out"].map(|extension| format!("{number}.{extension}"))
}

/// Returns the scores of `no1` to `no4`, and the time limit in milliseconds.
fn judge_all(fixture: &Fixture, problem_path: &str) -> (Vec<f64>, f64) {
    let (solutions, _) = fixture.run_report(&[problem_path, "no1", "no2", "no3", "no4"]);
    let get_score = |solution: &Value| solution["score"].as_f64().unwrap();
    (solutions.iter().map(get_score).collect(), solutions[0]["time_limit_ms"].as_f64().unwrap())
}

fn assert_refused(fixture: &Fixture, args: &[&str], expected: &[&str]) {
    let run_output = fixture.run_runner(args);
    assert_eq!(run_output.exit_code, Some(2), "{run_output:#?}");
    assert_contains(&run_output.stderr, expected);
}

#[test]
fn applies_polygon_groups_checker_and_validator() {
    let fixture = create_fixture(|number| [format!("tests/0{number}"), format!("tests/0{number}.a")]);
    fixture.write_file("p/problem.xml", POLYGON_CONFIG);
    fixture.write_script("p/files/check", r#"read a < "$2"; read b < "$3"; [ "${a#+}" = "$b" ]"#);
    fixture.write_script("p/files/validate", r#"read n; [ "$4" = b ] || [ "$n" -le 2 ]"#);
    assert_eq!(judge_all(&fixture, "p"), (vec![20.0, 10.0, 30.0, 30.0], 2500.0));
    fixture.write_script("signed", "read n; echo +$n");
    for path in ["p/tests", "p/tests/02"] {
        assert_eq!(fixture.judge_solution(&[path, "signed"])["verdict"], "AC", "{path}");
    }

    // The checker's points are absolute, so 5 points are half of case 1 and a quarter of case 2.
    fixture.write_script("p/files/check", r#"cmp -s "$2" "$3" || { echo points 5 >&2; exit 7; }"#);
    assert_eq!(judge_all(&fixture, "p").0[..2], [25.0, 15.0]);

    fixture.write_file("p/tests/01", "3\n");
    assert_refused(&fixture, &["p", "no1"], &["tests/01", "validator"]);
    for (original, replacement, expected) in [
        (r#"run-count="1""#, r#"run-count="2""#, "`run-count`"),
        ("each-test", "best-test", "`points-policy`"),
        (r#"dependency group="a""#, r#"dependency group="c""#, "`dependency`"),
        ("files/check", "../no1", "`../no1` is not a file in the problem's directory"),
        (">4<", ">5<", "`test-count`"),
        ("</problem>", "", "Polygon"),
    ] {
        fixture.write_file("p/problem.xml", POLYGON_CONFIG.replace(original, replacement));
        assert_refused(&fixture, &["p", "no1"], &[expected]);
    }
}

#[test]
fn applies_hydro_scores_and_line_comparison() {
    let fixture = create_fixture(get_plain_names);
    let format_cases = |numbers: &[u32]| {
        let cases = numbers.iter().map(|number| format!("{{input: {number}.in, output: {number}.out}}"));
        format!("cases: [{}]", cases.collect::<Vec<_>>().join(", "))
    };
    let (first_cases, last_cases) = (format_cases(&[1, 2, 3]), format_cases(&[4]));
    let subtasks = format!("subtasks: [{{score: 40, type: sum, {first_cases}}}, {{if: [1], {last_cases}}}]");
    fixture.write_file("p/config.yaml", format!("time: 1.5s\nmemory: 64MB\n{subtasks}"));
    assert_eq!(judge_all(&fixture, "p"), (vec![27.0, 27.0, 26.0, 40.0], 1500.0));

    fixture.write_file("p/config.yaml", "time: 700\n");
    assert_eq!(judge_all(&fixture, "p"), (vec![75.0; 4], 700.0));
    fixture.write_script("leading", "read n; echo \" $n\"");
    fixture.write_script("trailing", "read n; echo \"$n \"");
    let (solutions, _) = fixture.run_report(&["p/1.in", "leading", "trailing"]);
    assert_eq!(get_column(&solutions, "verdict"), ["WA", "AC"]);

    let fixture = create_fixture(|number| ["in", "ans"].map(|suffix| format!("a{}-{number}.{suffix}", number / 2)));
    fixture.write_file("p/config.yaml", "time: 2s\n");
    assert_eq!(judge_all(&fixture, "p").0, [67.0, 67.0, 67.0, 66.0]);
}

#[test]
fn infers_luogu_scoring_only_from_full_score() {
    let fixture = create_fixture(get_plain_names);
    let write_config = |comments: &str, scores: [u32; 4]| {
        let format_case = |(score, index): (u32, u32)| {
            format!("{}.out: {{timeLimit: 2000, score: {score}, subtaskId: {}}}\n", index + 1, index / 2)
        };
        fixture.write_file("p/config.yml", String::from_iter(scores.into_iter().zip(0..).map(format_case)) + comments);
    };
    write_config("", [10, 20, 35, 35]);
    assert_eq!(judge_all(&fixture, "p"), (vec![90.0, 80.0, 65.0, 65.0], 2000.0));
    write_config("", [30, 30, 70, 70]);
    assert_eq!(judge_all(&fixture, "p").0, [70.0, 70.0, 30.0, 30.0]);
    write_config("", [30, 30, 35, 35]);
    assert_refused(&fixture, &["p", "no1"], &["# subtask 0: min"]);
    write_config("# subtask 0: min\n# subtask 1: sum\n", [30, 30, 35, 35]);
    assert_eq!(judge_all(&fixture, "p").0, [70.0, 70.0, 65.0, 65.0]);
}

#[test]
fn refuses_unusable_configuration_unless_problem_toml_exists() {
    let fixture = create_fixture(get_plain_names);
    for (name, text, expected) in [
        ("problem.conf", "n_tests 4", "UOJ"),
        ("data.yml", "subtasks: []", "SYZOJ"),
        ("init.yml", "test_cases: []", "DMOJ"),
        ("task.yaml", "n_input: 4", "CMS"),
        ("info", r#"{"spj": false}"#, "QDUOJ"),
        ("config.ini", "1\n1.in|1.out|1|100", "Vijos"),
        ("config.yaml", "type: communication", "`communication`"),
        ("config.yaml", "checker_type: lemon", "`lemon`"),
        ("config.yaml", "time: 1s\nmemroy: 1m", "memroy"),
        ("config.yaml", "time: soon", "`soon`"),
        ("config.yaml", "user_extra_files: [a.h]", "`user_extra_files`"),
        ("config.yaml", "cases: [{input: 1.in}, {input: 2.in, time: 2s}]", "`time` differs"),
        ("config.yml", "1.in: {timeLimit: 2000}", "`timeLimit` differs"),
        ("config.yml", "1.in: {score: 100}", "no `score`"),
    ] {
        fixture.write_file(format!("p/{name}"), text);
        assert_refused(&fixture, &["p", "no1", "--no-oracle"], &[name, expected, "p/problem.toml"]);
        std::fs::remove_file(fixture.get_path(format!("p/{name}"))).unwrap();
    }
    fixture.write_file("p/config.yaml", "theme: dark");
    assert_eq!(fixture.judge_solution(&["p", "no1", "--no-oracle"])["score"], 75);
    fixture.write_file("p/problem.conf", "n_tests 4");
    fixture.write_file("p/problem.toml", "no_oracle = true");
    assert_eq!(fixture.judge_solution(&["p", "no1"])["score"], 75);

    fixture.write_cases("contest/data/sum", &["1"], "1");
    fixture.write_file("contest/day1.cdf", "{}");
    assert_refused(&fixture, &["contest/data/sum", "no1", "--no-oracle"], &["Lemon", "data/sum/problem.toml"]);
    fixture.write_cases("outer/inner", &["1"], "1");
    fixture.write_file("outer/inner/config.yaml", "time: 2s");
    assert_refused(&fixture, &["outer", "no1", "--no-oracle"], &["inner/config.yaml", "pass that directory"]);
}

#[test]
fn exports_read_back_with_same_scores_and_verdicts() {
    if !is_installed("g++") {
        return;
    }
    let fixture = create_fixture(get_plain_names);
    let write_settings = |shared_score: u32| {
        let subtasks = format!(
            "{{name = 'a', score = 30, cases = ['1', '2']}}, \
             {{name = 'b', score = {shared_score}, cases = ['2', '3'], scoring = 'each'}}"
        );
        fixture.write_file("p/problem.toml", format!("no_oracle = true\ntime_limit = '3s'\nsubtask = [{subtasks}]"));
    };
    fixture.write_script("spaced", "read n; echo; echo \" $n\"");
    for (format, shared_score) in [("hydro", 25), ("luogu", 50)] {
        write_settings(shared_score);
        let zip_name = format!("{format}.zip");
        fixture.run_runner(&["export", "p", "--format", format, "--out", &zip_name]).assert_exit(0);
        assert_eq!(judge_all(&fixture, &zip_name), judge_all(&fixture, "p"), "{format}");
        let (solutions, _) = fixture.run_report(&[&zip_name, "no4", "spaced"]);
        assert_eq!(get_column(&solutions, "verdict"), ["WA", "AC"], "{format}");
    }
    write_settings(25);
    assert_refused(&fixture, &["export", "p", "--format=luogu", "--out=refused"], &["`b`", "12.50 points"]);
    assert!(!fixture.get_path("refused").exists());
}

#[test]
fn exported_comparison_matches_by_lines() {
    if !is_installed("g++") {
        return;
    }
    let fixture = Fixture::new();
    fixture.write_cases("p", &["1 2 \r\n3", "1 2\n3\n\n", "1  2\n3", "1 2 3", "1 2\n 3", "1 2\n4"], "1 2\n3\n");
    fixture.write_file("p/problem.toml", "no_oracle = true\ncompare_lines = true");
    fixture.write_script("echo", "cat");
    fixture.run_runner(&["export", "p", "--format=icpc", "--out=icpc"]).assert_exit(0);
    for path in ["p", "icpc"] {
        assert_eq!(get_case_verdicts(&fixture.judge_solution(&[path, "echo"])), ["AC", "AC", "WA", "WA", "WA", "WA"]);
    }
}

#[test]
fn exported_checker_starts_stderr_with_verdict() {
    if !is_installed("gcc") || !is_installed("python3") {
        return;
    }
    let c_source = r#"#include <stdio.h>
int main(int argc, char **argv) {
    int n = 0;
    fscanf(fopen(argv[2], "r"), "%d", &n);
    fprintf(stderr, "debug\n%s\n", n == 1 ? "ok fine" : n == 2 ? "points 0.5" : "wrong answer score(100)");
    return n == 1 ? 0 : n == 2 ? 7 : 1;
}"#;
    let python_source = r#"import sys
message, code = {"1": ("ok fine", 0), "2": ("points 0.5", 7)}.get(open(sys.argv[2]).read().strip(), ("score(100)", 1))
print("debug", message, sep="\n", file=sys.stderr)
sys.exit(code)"#;
    for (name, source) in [("check.c", c_source), ("check.py", python_source)] {
        let fixture = Fixture::new();
        fixture.write_cases("p", &["1"], "1");
        fixture.write_file(format!("p/{name}"), source);
        fixture.write_file("p/problem.toml", format!("no_oracle = true\nchecker = '{name}'"));
        fixture.run_runner(&["export", "p", "--format=hydro", "--out=hydro"]).assert_exit(0);
        let command = match name {
            "check.c" => "gcc --std=c99 hydro/testdata/checker.c -o checker && ./checker",
            _ => "python3 hydro/testdata/checker.py",
        };
        for (output, expected) in [("1", "ok fine"), ("2", "points 0.5000"), ("3", "wrong answer ")] {
            fixture.write_file("output", output);
            let script = format!("{command} output output output");
            let stderr = fixture.run_command(fixture.create_command("sh").args(["-c", &script])).stderr;
            assert!(stderr.starts_with(expected) && !stderr.contains("score("), "{name}: {stderr}");
        }
        assert_refused(&fixture, &["export", "p", "--format=icpc", "--out=icpc"], &["partial scores"]);
        fixture.write_cases("p", &["1", "1"], "1");
        assert_refused(&fixture, &["export", "p", "--format=hydro", "--out=sum"], &["rounded down"]);
    }
}

#[test]
fn refuses_export_that_would_change_verdicts() {
    let fixture = Fixture::new();
    fixture.write_cases("p", &["7"], "7");
    fixture.write_script("p/check", r#"[ "$(cat "$2")" = 7 ]"#);
    fixture.write_script("p/interact", r#"read n; echo $n > "$2""#);
    for (settings, expected) in [
        ("checker = 'check'", "its source is unavailable"),
        ("checker = 'check'\ninteractor = 'interact'", "only the interactor would run"),
        ("input_file = 'a.txt'", "a.txt"),
    ] {
        fixture.write_file("p/problem.toml", format!("no_oracle = true\n{settings}"));
        for format in ["icpc", "domjudge", "hydro", "luogu"] {
            assert_refused(&fixture, &["export", "p", "--format", format, "--out=refused"], &[expected]);
            assert!(!fixture.get_path("refused").exists());
        }
    }
}

#[test]
fn checker_must_compile_in_judge_standard() {
    if !is_installed("g++") {
        return;
    }
    let fixture = Fixture::new();
    fixture.write_cases("p", &["7"], "7");
    let source = "#include <stdio.h>\nstatic_assert(__cplusplus >= 201703, \"\");\n\
                  int main(int, char **argv) { return fgetc(fopen(argv[2], \"r\")) != '7'; }";
    fixture.write_file("p/check.cpp", source);
    fixture.write_file("p/problem.toml", "no_oracle = true\nchecker = 'check.cpp'");
    assert_refused(&fixture, &["export", "p", "--format=luogu", "--out=luogu"], &["does not compile as c++14"]);
    fixture.run_runner(&["export", "p", "--format=hydro", "--out=hydro"]).assert_exit(0);
    assert_contains(&fixture.read_file("hydro/testdata/config.yaml"), &["lang: cc.cc17o2"]);
}

#[test]
fn comments_and_inactive_branches_do_not_change_exported_checker() {
    let fixture = Fixture::new();
    fixture.write_cases("p", &["7"], "7");
    fixture.write_file("p/problem.toml", "no_oracle = true\nchecker = 'check.c'");
    fixture.write_file("p/digit.h", "#pragma once // guard\n/* digit */\nenum { DIGIT = '7' };");
    let source = "/* no quitp\n#include \"digit.h\"\n*/\n#ifdef LOCAL\n#include \"digit.h\"\n#endif\n\
                  #include \"digit.h\" /* first\nsecond */\n#include <stdio.h>\n\
                  int main(int argc, char **argv) { return fgetc(fopen(argv[2], \"r\")) != DIGIT; }";
    fixture.write_file("p/check.c", source);
    fixture.run_runner(&["export", "p", "--format=icpc", "--out=icpc"]).assert_exit(0);
    fixture.write_script("echo", "cat");
    fixture.run_runner(&["icpc", "echo", "--time-limit=1s"]).assert_exit(0);

    let scoring = "{ if (argc > 9) { fputs(\"points 0.5\", stderr); return 7; } return // testlib.h\n";
    fixture.write_file("p/check.c", source.replace("{ return", scoring).replace("no quitp", ""));
    assert_refused(&fixture, &["export", "p", "--format=icpc", "--out=scored"], &["partial scores"]);
}

#[test]
fn refuses_checker_whose_sources_conflict_when_merged() {
    let fixture = Fixture::new();
    fixture.write_cases("p", &["7"], "7");
    fixture.write_file("p/problem.toml", "no_oracle = true\nchecker = 'check.c'");
    fixture.write_file("p/digit.c", "static int value = '7';\nint get_digit(void) { return value; }");
    let source = "#include <stdio.h>\nstatic int value = 2;\nint get_digit(void);\n\
                  int main(int argc, char **argv) { return fgetc(fopen(argv[value], \"r\")) != get_digit(); }";
    fixture.write_file("p/check.c", source);
    assert_refused(&fixture, &["export", "p", "--format=domjudge", "--out=out"], &["does not compile"]);
}

#[test]
fn exported_checker_keeps_scale_of_100() {
    if !is_installed("gcc") || !is_installed("python3") {
        return;
    }
    let c_source = r#"#include <stdio.h>
int main(int argc, char **argv) {
    double points = 0;
    fscanf(fopen(argv[2], "r"), "%lf", &points);
    fprintf(stderr, "points %g\n", points < 0 ? 0 : points);
    return 7;
}"#;
    let python_source = "import sys\nprint('points', float(open(sys.argv[2]).read()), file=sys.stderr)\nsys.exit(7)";
    for (name, source, build_command) in [
        ("check.c", c_source, "gcc hydro/testdata/checker.c -o checker"),
        ("check.py", python_source, "echo 'python3 hydro/testdata/checker.py \"$@\"' > checker; chmod +x checker"),
    ] {
        let fixture = Fixture::new();
        fixture.write_cases("p", &["1"], "100");
        fixture.write_file(format!("p/{name}"), source);
        fixture.write_file("p/problem.toml", format!("no_oracle = true\nchecker = '{name}'"));
        fixture.run_runner(&["export", "p", "--format=hydro", "--out=hydro"]).assert_exit(0);
        let run_script = |script| fixture.run_command(fixture.create_command("sh").args(["-c", script])).stderr;
        run_script(build_command);
        for (points, expected) in
            [("100", "ok "), ("1", "points 0.0100"), ("0.5", "points 0.0050"), ("1e-05", "points 0.0000001")]
        {
            fixture.write_file("output", points);
            let stderr = run_script("./checker output output output");
            assert!(stderr.starts_with(expected), "{name}: {stderr}");
        }
    }
}

#[test]
fn export_does_not_publish_hidden_case_as_sample() {
    let fixture = Fixture::new();
    fixture.write_cases("p/examples", &["public\n", "secret\n"], "7");
    fixture.write_file("p/problem.toml", "no_oracle = true\nhidden = ['examples/1']");
    fixture.run_runner(&["export", "p", "--format=icpc", "--out=icpc"]).assert_exit(0);
    assert_eq!(fixture.read_file("icpc/data/sample/1.in"), "public\n");
    assert!(!fixture.get_path("icpc/data/sample/2.in").exists());
}

#[test]
fn part_of_icpc_package_is_judged_by_its_configuration() {
    let fixture = Fixture::new();
    fixture.write_file("p/problem.yaml", "validator_flags: float_tolerance 1e-3");
    fixture.write_file("p/.timelimit", "1");
    for name in ["sample/1", "secret/1", "secret/10"] {
        fixture.write_file(format!("p/data/{name}.in"), "1");
        fixture.write_file(format!("p/data/{name}.ans"), "0.3333");
    }
    fixture.write_script("third", "echo 0.33333");
    for (path, case_count) in [("p/data", 3), ("p/data/secret", 2), ("p/data/secret/1.in", 1)] {
        assert_eq!(get_case_verdicts(&fixture.judge_solution(&[path, "third"])), vec!["AC"; case_count], "{path}");
    }
    fixture.write_file("p/data/secret/problem.toml", "");
    fixture.run_runner(&["p/data/secret", "third"]).assert_exit(1);
}

#[test]
fn finds_polygon_configuration_above_current_directory() {
    let fixture = Fixture::new();
    fixture.write_file("p/problem.xml", "<problem><judging run-count=\"2\"/></problem>");
    fixture.write_cases("p/tests", &["1"], "1");
    let solution = fixture.write_script("echo", "cat");
    let mut command = fixture.create_runner(&[".", &solution]);
    fixture.run_command(command.current_dir(fixture.get_path("p/tests"))).assert_error_contains(&["run-count"]);
}

#[test]
fn refuses_configuration_that_would_be_ignored() {
    for (directory, name, text) in [
        ("p/a/data/secret", "p/a/problem.yaml", ""),
        ("p", "p/domjudge-problem.ini", "timelimit = 5"),
        ("p/a", "p/a/problem.toml", "hidden = ['*']"),
    ] {
        let fixture = Fixture::new();
        fixture.write_cases(directory, &["1"], "1");
        fixture.write_script("echo", "cat");
        fixture.write_file(name, text);
        assert_refused(&fixture, &["p", "echo"], &[name]);
        fixture.write_file("p/problem.toml", "hidden = []");
        fixture.run_runner(&["p", "echo"]).assert_exit(0);
    }
}

#[test]
fn refuses_checker_without_configuration() {
    let fixture = create_fixture(get_plain_names);
    fixture.write_file("p/checker.cpp", "");
    fixture.write_script("check", r#"cmp -s "$2" "$3""#);
    assert_refused(&fixture, &["p", "no1"], &["p/checker.cpp would be ignored"]);
    assert_eq!(fixture.judge_solution(&["p", "no1", "--checker=check"])["score"], 75);
    fixture.write_file("p/problem.toml", "no_oracle = true");
    assert_eq!(fixture.judge_solution(&["p", "no1"])["score"], 75);
}

#[test]
fn subdirectory_is_judged_by_configuration_of_ancestor() {
    for (name, text) in [
        ("p/config.yaml", "time: 3s\ncases: [{input: a/b/1.in, output: a/b/1.out}]"),
        ("p/config.yml", "a/b/1.in: {timeLimit: 3000}"),
    ] {
        let fixture = Fixture::new();
        fixture.write_script("echo", "cat");
        fixture.write_file("p/a/b/1.in", "1");
        fixture.write_file("p/a/b/1.out", "1");
        let get_time_limit = || fixture.judge_solution(&["p/a/b", "echo"])["time_limit_ms"].clone();
        fixture.write_file(name, "type: website\ntheme: dark");
        assert_eq!(get_time_limit(), 1000.0, "{name}");
        fixture.write_file(name, text);
        assert_eq!(get_time_limit(), 3000.0, "{name}");
        fixture.write_cases("p/unlisted", &["1"], "1");
        assert_refused(&fixture, &["p/unlisted", "echo"], &[name]);
    }
}

#[test]
fn builds_hydro_checker_with_language_variant_in_name() {
    let fixture = create_fixture(get_plain_names);
    fixture.write_file("p/digit.h", "#define DIGIT '2'");
    let source = "#include <stdio.h>\n#include \"digit.h\"\n\
                  int main(int argc, char **argv) { return fgetc(fopen(argv[2], \"r\")) <= DIGIT; }";
    fixture.write_file("p/checker.c.c11", source);
    fixture.write_file("p/config.yaml", "checker_type: testlib\nchecker: checker.c.c11");
    assert_eq!(get_case_verdicts(&fixture.judge_solution(&["p", "no1"])), ["WA", "WA", "AC", "AC"]);
}

#[test]
fn hydro_export_keeps_allowances_of_stated_time_limit() {
    let fixture = create_fixture(get_plain_names);
    let run_output = fixture.run_runner(&["export", "p", "--format=hydro", "--out=hydro", "--time-limit=10s"]);
    assert_contains(&run_output.stderr, &["total_time_limit to 120"]);
    assert_contains(&fixture.read_file("hydro/testdata/config.yaml"), &["py.py3: 3.0"]);
}

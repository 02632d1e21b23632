//! `runner export`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;

use crate::fixture::{Fixture, assert_contains, get_case_verdicts, get_column, get_repo_path, is_installed};
use crate::process::{RunOutput, SAMPLE, run_command};
use crate::snapshot::Snapshot;

const NO_PATH_OUTPUT: &str = r#"No "Way" 100% \{x}_$"#;

/// Creates three cases and a `problem.toml` in which every setting differs from its default.
fn create_fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.write_file("sample/2_3.in", "1 3\r\n0 1 0\r\n1 1 1 3");
    fixture.write_file("sample/wide.in", format!("1 100\n{}\n1 1 1 100\n", "0 ".repeat(100)));
    let settings = format!("max_side = 100\nno_path = '{NO_PATH_OUTPUT}'\ntime_limit = '1.5s'\nmemory_limit = '128M'");
    fixture.write_file("sample/problem.toml", settings);
    fixture
}

fn export_sample(fixture: &Fixture, format: &str) -> BTreeMap<String, String> {
    export_zip(fixture, "sample", format).0
}

/// Exports `cases_path` to `FORMAT.zip`. Returns the archive's files by name, and the command's output.
fn export_zip(fixture: &Fixture, cases_path: &str, format: &str) -> (BTreeMap<String, String>, RunOutput) {
    let output_path = format!("{format}.zip");
    let _ = fs::remove_file(fixture.get_path(&output_path));
    let run_output = fixture.run_runner(&["export", cases_path, "--format", format, "--out", &output_path]);
    assert_eq!(run_output.exit_code, Some(0), "{run_output:#?}");
    let mut archive = zip::ZipArchive::new(fs::File::open(fixture.get_path(output_path)).unwrap()).unwrap();
    let entry_count = archive.len();
    let read_entry = |index| {
        let (mut file, mut text) = (archive.by_index(index).unwrap(), String::new());
        file.read_to_string(&mut text).unwrap();
        (file.enclosed_name().unwrap().display().to_string(), text)
    };
    ((0..entry_count).map(read_entry).collect(), run_output)
}

#[test]
fn exports_layout_and_settings_for_each_format() {
    let fixture = create_fixture();
    let icpc_files = export_sample(&fixture, "icpc");
    assert_eq!(icpc_files["icpc/data/sample/1.in"], SAMPLE);
    assert_eq!(icpc_files["icpc/data/secret/2.in"], "1 3\n0 1 0\n1 1 1 3\n");
    assert_eq!(icpc_files["icpc/data/secret/2.ans"], format!("{NO_PATH_OUTPUT}\n"));
    assert_contains(&icpc_files["icpc/problem.yaml"], &["memory: 128", "case_sensitive"]);
    assert_contains(&icpc_files["icpc/problem_statement/problem.zh.tex"], &["解救小哈", "\\le 100", "1.5 s"]);

    let domjudge_files = export_sample(&fixture, "domjudge");
    assert_eq!(domjudge_files["domjudge-problem.ini"], "timelimit = 1.5\n");
    assert_contains(&domjudge_files["problem.txt"], &["Rescue Xiaoha", "1 ≤ n, m ≤ 100", "解救小哈"]);
    assert!(domjudge_files.contains_key("submissions/accepted/bfs.c"));
    assert_eq!(domjudge_files["problem.yaml"], icpc_files["icpc/problem.yaml"]);

    let hydro_files = export_sample(&fixture, "hydro");
    assert_contains(&hydro_files["hydro/testdata/config.yaml"], &["time: 1500ms\nmemory: 128m", "input: 3.in"]);
    assert_contains(&hydro_files["hydro/problem_en.md"], &[&format!("`{NO_PATH_OUTPUT}`"), SAMPLE]);

    let luogu_files = export_sample(&fixture, "luogu");
    assert_eq!(
        luogu_files.keys().cloned().collect::<Vec<_>>().join(" "),
        "1.in 1.out 2.in 2.out 3.in 3.out checker.cpp config.yml"
    );
    assert_contains(&luogu_files["config.yml"], &["3.in:\n  timeLimit: 1500\n  memoryLimit: 131072\n  score: 34\n"]);
}

#[test]
fn accepted_solution_passes_exported_cases() {
    let fixture = create_fixture();
    fixture.run_runner(&["export", "sample", "--format", "icpc", "--out", "package"]).assert_exit(0);
    assert_eq!(fixture.judge_solution(&["package/data", "package/submissions", "--no-oracle"])["passed"], 3);
    fixture
        .run_runner(&["export", &get_repo_path("cases"), "--format", "domjudge", "--out", "suite.zip"])
        .assert_exit(0);
    assert_eq!(fixture.judge_solution(&["suite.zip"])["passed"], 100);
}

#[test]
fn export_is_deterministic_and_never_overwrites_different_content() {
    let _snapshot = Snapshot::start();
    let (fixture, other_fixture) = (create_fixture(), create_fixture());
    for output_path in ["package.zip", "package"] {
        let args = ["export", "sample", "--format", "icpc", "--out", output_path];
        for fixture in [&fixture, &fixture, &other_fixture] {
            fixture.run_runner(&args).assert_exit(0);
        }
        fixture.run_runner(&[&args[..], &["--time-limit=2s"]].concat()).record_error();
    }
    assert_eq!(
        fs::read(fixture.get_path("package.zip")).unwrap(),
        fs::read(other_fixture.get_path("package.zip")).unwrap()
    );
    assert_contains(&fixture.read_file("package/problem_statement/problem.en.tex"), &["1.5 s"]);
}

#[test]
fn invalid_case_aborts_export() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let run_export = || fixture.run_runner(&["export", "sample", "--format", "hydro", "--out", "package"]);
    fixture.write_file("sample/001.out", "8");
    run_export().record_error();
    assert!(!fixture.get_path("package").exists());
}

const ALL_PARTS: &[&str] = &["config", "data", "validators", "submissions"];

fn verify_package(fixture: &Fixture, package: &str, parts: &[&str]) -> RunOutput {
    run_command(fixture.create_command("verifyproblem").args([package, "-p"]).args(parts), "")
}

#[test]
fn problemtools_accepts_icpc_package() {
    if !is_installed("verifyproblem") || !is_installed("pyctd") {
        return;
    }
    let fixture = create_fixture();
    for (cases_path, package) in [(&*get_repo_path("cases"), "suite"), ("sample", "settings")] {
        fixture.run_runner(&["export", cases_path, "--format", "icpc", "--out", package]).assert_exit(0);
    }

    // verifyproblem starts Python per case, so keep only every 20th case; a single `pyctd` run validates all 100.
    let mut inputs = BTreeSet::from([fixture.read_file("suite/data/sample/1.in")]);
    let secret_paths = fs::read_dir(fixture.get_path("suite/data/secret")).unwrap().map(|entry| entry.unwrap().path());
    let input_paths: BTreeSet<_> = secret_paths.filter(|path| path.extension().unwrap() == "in").collect();
    for (index, path) in input_paths.iter().enumerate() {
        inputs.insert(fs::read_to_string(path).unwrap());
        if index % 20 != 0 {
            fs::remove_file(path).unwrap();
            fs::remove_file(path.with_extension("ans")).unwrap();
        }
    }
    assert_eq!(inputs.len(), 100, "the inputs must be distinct");
    let validator_source = fixture.read_file("suite/input_validators/validate.ctd");
    fixture.write_file("all.ctd", format!("REP(100)\n{}", validator_source.replace("EOF", "END EOF")));
    fixture.write_file("all.in", String::from_iter(inputs));
    fixture.run_command(fixture.create_command("pyctd").args(["all.ctd", "all.in"])).assert_exit(0);

    for package in ["suite", "settings"] {
        assert_contains(&verify_package(&fixture, package, ALL_PARTS).assert_exit(0), &["0 errors, 0 warnings"]);
    }
    fixture.write_file("suite/data/sample/1.in", SAMPLE.replace("1 1 4 3", "1 1 4 5"));
    let exit_code = verify_package(&fixture, "suite", &["data"]).exit_code;
    assert_ne!(exit_code, Some(0), "the validator must reject an out-of-bounds target");
}

#[test]
fn rejects_output_directory_inside_cases_directory() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.run_runner(&["export", "sample", "--format=icpc", "--out=sample/new/maze"]).record_error();
    fixture.run_runner(&["export", "sample", "--format=icpc", "--out=sample/maze.zip"]).assert_exit(0);
}

#[test]
fn suite_fits_hydro_defaults_or_warns_about_limits() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let (files, run_output) = export_zip(&fixture, &get_repo_path("cases"), "hydro");
    assert_contains(&files["hydro/testdata/config.yaml"], &["time: 600ms", "java: 1.0"]);
    assert_contains(&files["hydro/problem_en.md"], &["600 ms"]);
    run_output.record_stderr(0);

    fixture.write_cases("many", &["x"; 101], "x");
    fixture.write_file("many/problem.toml", "no_oracle = true\nmemory_limit = '1G'");
    let (_, run_output) = export_zip(&fixture, "many", "hydro");
    run_output.record_stderr(0);
}

const SPLIT_SETTINGS: &str = r#"
input_format = "n; 2 <= n <= 1000"
oracle = "model.c"
checker = "jury/check.cpp"
validator = "validate.c"
statement = "statement.md"

[[subtask]]
name = "small"
score = 40
where = "n <= 10"

[[subtask]]
name = "large"
score = 60
cases = ["big*"]
scoring = "each"
"#;

const SPLIT_CHECKER: &str = r#"#include "../least.h"
#include <fstream>
#include <iostream>
int main(int, char **argv) {
    int n, a = 0, b = 0;
    std::ifstream(argv[1]) >> n;
    std::ifstream(argv[2]) >> a >> b;
    if (a >= LEAST && b >= LEAST && a == n - b) return 0;
    std::cerr << "the parts do not make " << n;
    return 1;
}"#;

/// Creates `split/`, a problem with multiple valid answers: print two positive integers whose sum is `n`.
fn create_split_fixture() -> Fixture {
    let fixture = Fixture::new();
    for (name, text) in [
        ("problem.toml", SPLIT_SETTINGS),
        ("statement.md", "# Split 100%\n\nSplit $n$ in *two*.\n\n![](parts.png)\n"),
        ("parts.png", "a picture"),
        ("least.h", "#pragma once\n#define LEAST 1\n"),
        ("jury/check.cpp", SPLIT_CHECKER),
        ("validate.c", "#include <stdio.h>\nint main() { int n; return scanf(\"%d\", &n) != 1; }"),
        ("model.c", "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"1 %d\", n - 1); }"),
        ("sample.in", "50\n"),
        ("1.in", "2\n"),
        ("2.in", "7\n"),
        ("big1.in", "100\n"),
        ("big2.in", "999\n"),
    ] {
        fixture.write_file(format!("split/{name}"), text);
    }
    fixture.write_script("right", "read n; echo $((n - 1)) 1");
    fixture.write_script("even", "read n; echo $((n / 2)) $((n / 2))");
    fixture
}

#[test]
fn exported_custom_problem_gives_same_scores() {
    if !is_installed("g++") {
        return;
    }
    let _snapshot = Snapshot::start();
    let fixture = create_split_fixture();
    let (files, run_output) = export_zip(&fixture, "split", "icpc");
    run_output.record_stderr(0);
    assert_contains(&files["icpc/problem_statement/problem.en.tex"], &["$n$ in \\emph{two}"]);
    assert_eq!(files["icpc/problem_statement/parts.png"], "a picture");
    export_zip(&fixture, "split", "domjudge");
    for problem in ["split", "icpc.zip", "domjudge.zip"] {
        let (solutions, _) = fixture.run_report(&[problem, "right", "even"]);
        assert_eq!([&solutions[0]["score"], &solutions[1]["score"]], [100, 30], "{problem}");
        assert_contains(&solutions[1].to_string(), &["the parts do not make 7"]);
    }
    fixture.run_runner(&["icpc.zip"]).assert_exit(0);

    if is_installed("verifyproblem") {
        fixture.run_runner(&["export", "split", "--format", "icpc", "--out", "package"]).assert_exit(0);
        let verify_output = verify_package(&fixture, "package", ALL_PARTS);
        assert_contains(&verify_output.assert_exit(0), &["0 errors", "OK: AC (100)"]);
    }
}

#[test]
fn exports_subtasks_and_testlib_checker_for_hydro_and_luogu() {
    if !is_installed("g++") {
        return;
    }
    let _snapshot = Snapshot::start();
    let fixture = create_split_fixture();
    fixture.write_file("split/problem.toml", format!("input_file = 'a.in'\noutput_file = 'a.out'{SPLIT_SETTINGS}"));
    let (hydro_files, _) = export_zip(&fixture, "split", "hydro");
    assert_contains(
        &hydro_files["hydro/testdata/config.yaml"],
        &["filename: a\n", "file: checker.cc", "score: 40\n  type: min", "score: 60\n  type: sum"],
    );
    assert_contains(&hydro_files["hydro/problem_en.md"], &["(file://parts.png)", "```input1\n50\n```"]);
    fixture.write_file("split/problem.toml", SPLIT_SETTINGS);
    let (luogu_files, run_output) = export_zip(&fixture, "split", "luogu");
    assert_contains(&luogu_files["config.yml"], &["score: 40\n  subtaskId: 0", "score: 30\n  subtaskId: 1"]);
    run_output.record_stderr(0);

    fixture.write_cases("seven", &["7"], "");
    fixture.write_file("checker.cpp", &luogu_files["checker.cpp"]);
    let (solutions, _) = fixture.run_report(&["seven", "right", "even", "--checker", "checker.cpp"]);
    assert_eq!(get_column(&solutions, "verdict"), ["AC", "WA"]);
    assert_contains(&solutions[1].to_string(), &["wrong answer the parts do not make 7"]);
}

#[test]
fn exports_tolerance_as_flags_or_checker() {
    let fixture = Fixture::new();
    fixture.write_cases("reals", &["YES 100.05", "yes 100.2", "yes nan", "yes 100 0"], "yes 100");
    fixture.write_file("reals/problem.toml", "tolerance = 1e-3\nignore_case = true");
    fixture.write_script("echo", "cat");
    let expected = ["AC", "WA", "WA", "WA"];
    export_zip(&fixture, "reals", "icpc");
    assert_eq!(get_case_verdicts(&fixture.judge_solution(&["icpc.zip", "echo"])), expected);
    if is_installed("g++") {
        fixture.write_file("checker.cpp", &export_zip(&fixture, "reals", "luogu").0["checker.cpp"]);
        fixture.write_file("reals/problem.toml", "checker = '../checker.cpp'");
        assert_eq!(get_case_verdicts(&fixture.judge_solution(&["reals", "echo"])), expected);
    }
}

#[test]
fn converts_interactor_and_checker_protocols() {
    if !is_installed("python3") || !is_installed("gcc") {
        return;
    }
    let python_prefix = "import sys\nn = open(sys.argv[1]).read()\n";
    let format_c_source = |query_code: &str| {
        format!(
            "#include <stdio.h>\nint main(int argc, char **argv) {{ int n, m = 0; \
             fscanf(fopen(argv[1], \"r\"), \"%d\", &n); {query_code} scanf(\"%d\", &m); return n == m ? 42 : 43; }}"
        )
    };
    for (role, protocol, name, text) in [
        ("interactor", "testlib", "a.py", format!("{python_prefix}print(n, flush=True)\nexit(input() != n)")),
        ("checker", "testlib", "a.py", format!("{python_prefix}exit(open(sys.argv[2]).read().strip() != n)")),
        ("checker", "icpc", "a.py", format!("{python_prefix}exit(42 if input() == n else 43)")),
        ("interactor", "icpc", "a.c", format_c_source("printf(\"%d\\n\", n); fflush(stdout);")),
        ("checker", "icpc", "a.c", format_c_source("")),
    ] {
        let fixture = Fixture::new();
        fixture.write_cases("p", &["5", "6"], "");
        fixture.write_file(format!("p/{name}"), text);
        fixture.write_file("p/problem.toml", format!("{role} = '{name}'\nprotocol = '{protocol}'"));
        fixture.write_script("five", "echo 5");
        let problem_path = if protocol == "testlib" {
            export_zip(&fixture, "p", "icpc");
            "icpc.zip"
        } else {
            let (files, _) = export_zip(&fixture, "p", "hydro");
            let program_source = files.iter().find(|(name, _)| name.contains(role)).unwrap().1;
            fixture.write_file(format!("p/{name}"), program_source);
            fixture.write_file("p/problem.toml", format!("{role} = '{name}'\nprotocol = 'testlib'"));
            "p"
        };
        assert_eq!(get_case_verdicts(&fixture.judge_solution(&[problem_path, "five"])), ["AC", "WA"], "{role} {name}");
    }
}

#[test]
fn warns_about_settings_unsupported_by_format() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_cases("p", &["7"], "7");
    fixture.write_file("p/problem.toml", "input_format = 'n; 2 <= n <= 99; prime(n)'");
    let (files, run_output) = export_zip(&fixture, "p", "icpc");
    run_output.record_stderr(0);
    assert_contains(&files["icpc/problem.yaml"], &["validation: default"]);
}

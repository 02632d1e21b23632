//! What users stored with version 1 of each format still opens whole. The files in
//! `tests/golden/version-1` were written by that release, and never change.

use std::fs;

use serde_json::Value;

use crate::fixture::{Fixture, get_repo_path, get_solution_path};
use crate::process::GEN;

const GOLDEN_DIRECTORY: &str = "tests/golden/version-1";

fn create_fixture() -> Fixture {
    let fixture = Fixture::new();
    for file in fs::read_dir(get_repo_path(&format!("{GOLDEN_DIRECTORY}/mazes"))).unwrap().map(Result::unwrap) {
        fixture.write_file(format!("mazes/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    fixture.copy_file(&get_solution_path("wa/never_up.c"), "never_up.c");
    fixture
}

/// Every old field is still there, with the same value unless it is a measurement.
fn assert_json_superset(actual: &Value, expected: &Value, field: &str) {
    match expected {
        Value::Object(fields) => {
            for (name, expected) in fields {
                assert_json_superset(actual.get(name).unwrap_or_else(|| panic!("no {name}")), expected, name);
            }
        }
        Value::Array(items) => {
            assert_eq!(actual.as_array().unwrap().len(), items.len(), "{field}");
            for (index, expected) in items.iter().enumerate() {
                assert_json_superset(&actual[index], expected, field);
            }
        }
        _ if ["cpu_ms", "wall_ms", "memory_kib", "failed", "tried"].contains(&field) => {
            assert!(actual.is_number(), "{field}")
        }
        _ if field == "property" => assert!(actual.is_string()),
        _ => assert_eq!(actual, expected, "{field}"),
    }
}

#[test]
fn version_1_cases_are_judged_and_regenerated_unchanged() {
    let fixture = create_fixture();
    fixture.run_runner(&["mazes"]).assert_exit(0);
    // It would refuse to replace a file with other bytes.
    let args = ["--seed", "4", "--count", "4", "--n", "3", "--m", "4", "--out", "mazes"];
    fixture.run_command(fixture.create_command(GEN).args(args)).assert_exit(0);
}

#[test]
fn json_reports_keep_version_1_fields() {
    let fixture = create_fixture();
    for (report_name, args) in [
        ("grading.json", &["mazes", "never_up.c"][..]),
        ("stress.json", &["stress", "never_up.c", "--save", "mazes", "--fail-fast"]),
    ] {
        fixture.run_runner(&[args, &["--json", "new.json"]].concat()).assert_exit(1);
        let expected = fs::read_to_string(get_repo_path(&format!("{GOLDEN_DIRECTORY}/{report_name}"))).unwrap();
        let [actual, expected] = [fixture.read_file("new.json"), expected].map(|text| text.parse::<Value>().unwrap());
        assert_json_superset(&actual, &expected, report_name);
    }
}

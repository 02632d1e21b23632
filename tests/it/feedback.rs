//! Feedback pages omit hidden cases, and outdated pages are removed.

use std::fs;

use crate::fixture::{Fixture, assert_contains};

const FORMAT: &str = "--input-format=n; 1 <= n <= 999999";

/// The answer is the input. Ann fails only above 731900, and Bob fails every case.
fn create_package() -> Fixture {
    let fixture = Fixture::new();
    fixture.write_file("package/problem.yaml", "name: Echo\n");
    fixture.write_file("package/.timelimit", "5\n");
    for (name, text) in [("sample/1", "246802\n"), ("secret/1", "731911\n")] {
        fixture.write_file(format!("package/data/{name}.in"), text);
        fixture.write_file(format!("package/data/{name}.ans"), text);
    }
    fixture.write_file("package/data/secret/1.desc", "above 731900\n");
    fixture.write_script("class/ann", "read n; echo $n >&2; [ $n -gt 731900 ] && echo ${n}0 || echo $n");
    fixture.write_script("class/bob", "read n; echo ${n}0");
    fixture
}

/// Runs `runner` with `args`. Returns Ann's page, Bob's page and the class page.
#[track_caller]
fn write_pages(fixture: &Fixture, args: &[&str]) -> [String; 3] {
    fixture.run_runner(&[args, &["--feedback=pages", "--html=class.html"]].concat()).assert_exit(1);
    let read_body = |name| fixture.read_file(name).split("</html>").next().unwrap().into();
    ["pages/ann.html", "pages/bob.html", "class.html"].map(read_body)
}

#[test]
fn omits_secret_cases_and_inputs_shrunk_from_them() {
    let fixture = create_package();
    fixture.write_script("oracle", "read n; echo $n");
    for (args, bob_input) in [
        (&["package", "class"][..], ">246802"),
        (&["package/data", "class", "--no-oracle"], ">246802"),
        (&["package", "class", "--oracle=oracle", FORMAT], "minimal"),
    ] {
        let [ann_page, bob_page, class_page] = write_pages(&fixture, args);
        assert!(!ann_page.contains("7319") && !bob_page.contains("7319"), "{args:?}");
        assert_contains(&ann_page, &["secret/1", "hidden"]);
        assert_contains(&bob_page, &[bob_input]);
        assert_contains(&class_page, &["7319110", "above 731900"]);
    }
}

#[test]
fn stress_feedback_omits_secret_cases() {
    let fixture = create_package();
    fixture.write_script("oracle", "read n; echo $n");
    fixture.write_script("class/ann", "read n; [ $((n * 3)) = 2195733 ] && echo 0 || echo $n");
    let args = ["stress", "class", "--problem=package", "--oracle=oracle", FORMAT, "--iterations=5", "--fail-fast"];
    let [ann_page, bob_page, class_page] = write_pages(&fixture, &args);
    assert!(!ann_page.contains("7319") && !bob_page.contains("7319"));
    assert_contains(&bob_page, &["minimal"]);
    assert_contains(&class_page, &["731911"]);
}

#[test]
fn hidden_setting_replaces_default() {
    let fixture = create_package();
    fixture.write_file("package/problem.toml", "hidden = [\"sample/*\"]");
    let [_, bob_page, _] = write_pages(&fixture, &["package", "class"]);
    assert!(bob_page.contains("731911") && !bob_page.contains("246802"));
    let [_, bob_page, _] = write_pages(&fixture, &["package", "class", "--hidden="]);
    assert_contains(&bob_page, &["246802"]);
    let run_output = fixture.run_runner(&["package", "class", "--hidden=secrets", "--feedback=pages"]);
    run_output.assert_error_contains(&["secrets", "matches no case"]);
}

#[test]
fn subdirectory_inherits_hidden_patterns() {
    let fixture = create_package();
    fixture.write_file("cases/problem.toml", "no_oracle = true\nhidden = [\"large/*\"]");
    fixture.write_cases("cases/large", &["731911"], "731911");
    let [ann_page, _, class_page] = write_pages(&fixture, &["cases/large", "class"]);
    assert!(!ann_page.contains("7319") && class_page.contains("7319"));
}

#[test]
fn removes_only_outdated_unedited_pages() {
    let fixture = Fixture::new();
    let grade = |path| fixture.run_runner(&["sample", path, "--feedback=pages"]);
    let has_page = |name: &str| fixture.get_path(format!("pages/{name}.html")).exists();
    for name in
        ["class/ann/draft", "class/bob/rescue", "class/cy/rescue", "class/di/rescue", "other/ed/a", "other/flo/a"]
    {
        fixture.write_script(name, "echo 7");
    }
    grade("class").assert_exit(0);
    grade("other").assert_exit(0);
    grade("class/bob").assert_exit(0);
    assert_eq!(["ann/draft", "bob/rescue", "ed/a", "rescue"].map(has_page), [true; 4]);

    fixture.write_file("pages/ann/copy.html", fixture.read_file("pages/ann/draft.html"));
    fixture.write_file(
        "pages/di/rescue.html",
        fixture.read_file("pages/di/rescue.html").replace("</main>", "Good</main>"),
    );
    grade("class").assert_error_contains(&["rescue.html", "unedited"]);
    fs::rename(fixture.get_path("class/ann/draft"), fixture.get_path("class/ann/final")).unwrap();
    ["class/cy", "class/di"].iter().for_each(|name| fs::remove_dir_all(fixture.get_path(name)).unwrap());
    grade("class").assert_exit(0);
    assert_eq!(["ann/final", "ann/copy", "bob/rescue", "di/rescue", "ed/a"].map(has_page), [true; 5]);
    assert!(!has_page("ann/draft") && !has_page("rescue") && !fixture.get_path("pages/cy").exists());

    // A second download has another name.
    fs::rename(fixture.get_path("class"), fixture.get_path("class-2")).unwrap();
    fs::rename(fixture.get_path("class-2/ann/final"), fixture.get_path("class-2/ann/fixed")).unwrap();
    grade("class-2").assert_exit(0);
    assert_eq!(["ann/final", "ann/fixed"].map(has_page), [false, true]);
}

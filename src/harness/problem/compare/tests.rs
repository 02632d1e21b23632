use super::*;

fn find_difference(comparison: Comparison, answer: &str, output: &str) -> Option<Difference> {
    comparison.compare(answer.as_bytes(), output.as_bytes()).map(|mismatch| mismatch.difference)
}

fn compare_tokens(answer: &str, output: &str) -> Option<Difference> {
    find_difference(Comparison::default(), answer, output)
}

#[test]
fn default_comparison_ignores_only_whitespace() {
    assert_eq!(compare_tokens("No Way!", " No\r\nWay!\n\n"), None);
    for (output, difference) in [
        ("no way!", Difference::LetterCase),
        ("No Way", Difference::Token { line: 1 }),
        ("No", Difference::MissingTokens),
        ("No\nWay! 0", Difference::ExtraTokens { line: 2 }),
        ("\n", Difference::EmptyOutput),
    ] {
        assert_eq!(compare_tokens("No Way!", output), Some(difference), "{output}");
    }
    assert_eq!(compare_tokens("7", "07"), Some(Difference::Token { line: 1 }));
    let case_insensitive_comparison = Comparison { ignore_case: true, ..Comparison::default() };
    assert_eq!(find_difference(case_insensitive_comparison, "Yes", "YES"), None);
}

#[test]
fn only_six_bytes_separate_tokens() {
    let is_separator = |&byte: &u8| Comparison::default().compare(b"1 2", &[byte, b'1', byte, b'2', byte]).is_none();
    assert_eq!((0..=u8::MAX).filter(is_separator).collect::<Vec<_>>(), b"\t\n\x0b\x0c\r ");
}

#[test]
fn exact_comparison_shows_newline() {
    let comparison = Comparison { exact: true, ..Comparison::default() };
    assert_eq!(comparison.compare(b"7", b"7"), None);
    assert_eq!(comparison.compare(b"7", b"7\n").unwrap().actual, r"7\n");
    assert_eq!(find_difference(comparison, "1 2", "1  2"), Some(Difference::Whitespace));
}

#[test]
fn tolerance_applies_only_to_finite_numbers() {
    let tolerance = Some(1e-6);
    let comparison =
        Comparison { absolute_tolerance: tolerance, relative_tolerance: tolerance, ..Comparison::default() };
    for (answer, output) in [("0.1", "0.100001"), ("1e9", "1000000999"), ("0", "-0.0000001")] {
        assert_eq!(find_difference(comparison, answer, output), None, "{output}");
    }
    for output in ["0.100002", "nan", "-nan", "inf", "1e999", "0.1x"] {
        assert!(find_difference(comparison, "0.1", output).is_some(), "{output}");
    }
    let absolute_comparison = Comparison { relative_tolerance: None, ..comparison };
    assert!(find_difference(absolute_comparison, "1e9", "1000000999").is_some());
}

#[test]
fn distinguishes_rounding_from_wrong_number() {
    let cases = [("0.333333 2", "0.33 2", 1e-2), ("3", "3.000", 1e-9), ("1.4142135", "1.41421", 1e-5)];
    for (answer, output, tolerance) in cases {
        assert_eq!(compare_tokens(answer, output), Some(Difference::Rounding { tolerance }));
    }
    for (answer, output) in [("1000000007", "1000000008"), ("3.5", "3"), ("0.501", "0.505"), ("0.333 2", "0.33 3")] {
        assert_eq!(compare_tokens(answer, output), Some(Difference::Token { line: 1 }), "{output}");
    }
}

#[test]
fn detects_correct_number_in_labeled_output() {
    let expected = Some(Difference::LabeledAnswer { answer: "7".into() });
    for output in ["最短步数:7", "Enter n m:\nsteps=7.\n", "7 steps from (1,1)"] {
        assert_eq!(compare_tokens("7", output), expected, "{output}");
    }
    for output in ["steps: 17", "steps: -7", "steps: 7.5", "7 8", "d: 1 2 3 4 5 6 7 8 9"] {
        assert_ne!(compare_tokens("7", output), expected, "{output}");
    }
}

#[test]
fn ignores_labels_when_diagnosing_mismatch() {
    let expected = Some(Difference::LabeledWrongAnswer { actual: "17".into() });
    assert_eq!(compare_tokens("7", "Enter n:\nsteps: 17"), expected);
    let is_labeled =
        |answer: &str, output: &str| matches!(compare_tokens(answer, output), Some(Difference::LabeledAnswer { .. }));
    assert!(is_labeled(&"12 ".repeat(50), &format!("n? sorted: {}", "12 ".repeat(50))));
    assert!(is_labeled("YES\nNO", "Enter t:YES\nNO"));
    for (answer, output) in [("POSSIBLE", "IMPOSSIBLE"), ("YES", "NO YES NO"), ("YES NO", "YES NO NO"), ("1", "1e+09")]
    {
        assert!(!is_labeled(answer, output), "{output}");
    }
}

#[test]
fn excerpt_starts_at_first_difference() {
    let (answer, output) = ("1 ".repeat(9999) + "2", "1 ".repeat(9999) + "3 " + &"4 ".repeat(9999));
    let mismatch = Comparison::default().compare(answer.as_bytes(), output.as_bytes()).unwrap();
    assert!(mismatch.expected.starts_with('…') && mismatch.expected.ends_with("1 2"));
    assert!(mismatch.actual.contains("1 3 4") && mismatch.actual.len() < 100);
}

#[test]
fn line_comparison_ignores_only_trailing_whitespace() {
    for (output, matches_lines, matches_exact_lines) in [
        ("1 2\r\n3", true, true),
        ("1 2 \n3\n", true, false),
        ("1 2\n3\n\n", true, false),
        ("1  2\n3\n", false, false),
        ("1 2 3\n", false, false),
        ("1 2\n\n3\n", false, false),
        ("1 2\n 3\n", false, false),
    ] {
        for (exact, expected) in [(false, matches_lines), (true, matches_exact_lines)] {
            let comparison = Comparison { exact, compare_lines: true, ..Comparison::default() };
            assert_eq!(comparison.compare(b"1 2\n3\n", output.as_bytes()).is_none(), expected, "{output:?} {exact}");
        }
    }
}

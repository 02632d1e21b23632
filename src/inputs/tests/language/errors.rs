//! Invalid formats and their error messages.

use inputs::CompiledFormat;
use insta::assert_snapshot;

use crate::parse_format;

/// Asserts that every format is rejected with a suggestion, and returns the rendered errors.
#[track_caller]
fn render_errors(formats: &[&str]) -> String {
    let render_error = |text: &&str| {
        let error = CompiledFormat::parse(text).expect_err(text);
        assert!(error.get_help().is_some(), "{error}");
        format!("{error}\n\n")
    };
    formats.iter().map(render_error).collect()
}

#[test]
fn error_includes_source_line_and_suggestion() {
    assert_snapshot!(render_errors(&["n\na[n]\n1 <= N <= 9"]));
}

#[test]
fn rejects_ambiguous_notation() {
    assert_snapshot!(render_errors(&[
        "x; x in [1, 100]",
        "x; x in [1-100]",
        "x; x in {1, ..., 9}",
        "n; 1 <= n <= 100,000",
        "n; 1 <= n <= 100 000",
        "n; 1 <= n <= 2,500",
        "n; repeat 1..n { a }",
        "n; a_1 \\ldots a_n",
        "n; a_1 … a_n",
        "s; s in [^a-z]",
        "a b c; a != b != c",
        "n m; nm <= 9",
        "n; 1 <= n(n-1)^2",
        "k n m; 1 <= k <= n, m",
    ]));
}

#[test]
fn rejects_syntax_errors() {
    assert_snapshot!(render_errors(&[
        "",
        "n, m",
        "n m; a[n][m]",
        "n; a[n",
        "n; repeat n { a",
        "n }",
        "n; repeat n a",
        "n; repeat n { }",
        "either { \"1\" }",
        "n; 0",
        "\"add x",
        "n; n =< 5",
        "n; n <= 10**5",
        "n; n < 1 && n > 5",
        "n; n < 1 || n > 5",
        "n; \\sum n <= 5",
        "n; n @ 5",
        "s; s in [z-a]",
        "n; a[n]; distint(a)",
        "n; a[n]; tree(a)",
        "n; a[n]; gcd(a, n) = 1",
    ]));
}

#[test]
fn rejects_semantic_errors() {
    assert_snapshot!(render_errors(&[
        "n; n",
        "a[n]; n",
        "n; k[n]; a[k]",
        "n m; a[n]; b[m]; a <= b",
        "n; sum(n) <= 5",
        "n; a[n]; distinct(all a)",
        "s; s in [a-z]; 1 <= s <= 9",
        "d; d in {N, S}; d != N",
        "s; s in [a-z]; count(s, \"ab\") = 1",
        "x; decimals(x) >= 2",
        "n; n <= 1 / 0",
        "either { \"1\" x } or { \"2\" y }; x < y",
        "either { \"1\" } or { \"1 2\" }",
        "a[1..9] b; 1 <= a, b <= 9",
        "s x; s in [a ]; |s| = 3; x = 1",
    ]));
}

#[test]
fn rejects_missing_bounds() {
    assert_snapshot!(render_errors(&[
        "n",
        "n; a[n]; n <= 9; 1 <= a <= 9",
        "n; a[n]; 1 <= n <= 9; a >= 1",
        "s; s in [a-z]",
        "n; 1 <= n <= 1e19",
        "n; 1 <= n <= 10^100",
        "x; |x| <= 1e10; decimals(x) <= 9",
    ]));
    for bounded_format in [
        "n; a[n]; n >= 1; a >= 1; sum(a) <= 9",
        "x; x^2 <= 50",
        "n m; n, m >= 1; n * m <= 9",
        "n k; a[n]; 0 <= n <= 9; 1 <= a <= k <= 9",
    ] {
        parse_format(bounded_format);
    }
}

#[test]
fn reports_conflicting_constraints() {
    assert_snapshot!(render_errors(&[
        "n; 5 <= n <= 3",
        "n; a[n]; 10 <= n <= 20; 1 <= a <= 5; distinct(a)",
        "n m; repeat m { u v }; 2 <= n <= 4; 7 <= m <= 9; 1 <= u, v <= n; simple(u, v)",
        "n; repeat n { u v }; 2 <= n <= 2e5; 1 <= u, v <= n; tree(u, v)",
        "n; a[n]; 10 <= n <= 20; 1 <= a <= 5; sum(a) <= 9",
        "a b; 1 <= a, b <= 1e18; a < b; b < a",
        "p; 24 <= p <= 28; prime(p)",
        "x; 1 <= x <= 1e18; x % 2 = 0; x % 4 = 1",
        "n; a[n]; 2 <= n <= 9; 1 <= a <= 99; increasing(a); decreasing(a)",
        "s; s in [ab]; |s| = 3; count(s, \"c\") = 1",
    ]));
    let error = CompiledFormat::parse("n m k; 1 <= k <= 9; 5 <= n <= 9; n < m; m <= 5").unwrap_err();
    assert_eq!(error.get_snippets(), ["5 <= n <= 9", "n < m", "m <= 5"]);
}

#[test]
fn rejects_oversized_formats() {
    assert_snapshot!(render_errors(&[
        "n; a[n]; 1 <= n <= 1e18; 1 <= a <= 9",
        "s; s in [a]; 1 <= |s| <= 1e9",
        "t; repeat t { n; a[n] }; 1 <= t <= 1e4; 1 <= n <= 2e5; 1 <= a <= 9",
        "n m; repeat n { a[m] }; 1 <= n, m <= 1e6; n * m <= 1e10; 1 <= a <= 9",
    ]));
    for test_layout in ["s; s in [ab]; |s| = n", "k a[k]; 1 <= a, k <= n", "repeat n { s }; s in [ab]; |s| = 9"] {
        parse_format(&format!("t; repeat t {{ n; {test_layout} }}; 1 <= t <= 1e4; 1 <= n <= 2e5; sum(n) <= 2e5"));
    }
}

#[test]
fn limits_nesting_depth_and_text_length() {
    let nested_format = format!("n; n <= {}1{}", "(".repeat(5000), ")".repeat(5000));
    assert_snapshot!(render_errors(&[&nested_format, &"n ".repeat(40_000)]));
}

#[test]
fn extra_condition_restricts_format() {
    let format = parse_format("n m; repeat m { u v }; 1 <= n <= 99; 0 <= m <= 99; 1 <= u < v <= n");
    let restricted_format = format.with_constraints("n <= 10").unwrap();
    assert!(restricted_format.read(b"10 0").is_ok() && restricted_format.read(b"11 0").is_err());
    let single_vertex = format.with_constraints("n = 1").unwrap();
    assert_eq!(single_vertex.write(&single_vertex.generate_max_input(1).unwrap()), b"1 0\n");
    assert!(format.with_constraints("n > 99").unwrap_err().get_snippets().contains(&"n > 99"));
    assert_snapshot!(format.with_constraints("k").unwrap_err());
}

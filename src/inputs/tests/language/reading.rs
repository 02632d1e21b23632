//! Valid and invalid inputs for each construct of the format language.

use insta::assert_snapshot;

use crate::{parse_format, write_to_string};

/// Asserts that `valid_inputs` round-trip, and returns the errors of `invalid_inputs`. `/` denotes a line break.
#[track_caller]
fn check_inputs(text: &str, valid_inputs: &[&str], invalid_inputs: &[&str]) -> String {
    let format = parse_format(text);
    let expand_lines = |input: &str| input.replace('/', "\n") + "\n";
    for input in valid_inputs.iter().map(|input| expand_lines(input)) {
        let parsed_input = format.read(input.as_bytes()).unwrap_or_else(|error| panic!("{input}{error}"));
        assert!(format.is_valid(&parsed_input), "{input}");
        assert_eq!(write_to_string(&format, &parsed_input), input);
    }
    let render_error =
        |input: &&str| format!("  {input:?}: {}\n", format.read(expand_lines(input).as_bytes()).expect_err(input));
    format!("{text:?}\n{}", String::from_iter(invalid_inputs.iter().map(render_error)))
}

#[test]
fn reads_lines_and_arrays() {
    let mut errors = check_inputs("n m k; 1 <= n, m, k <= 9", &["1 2 3"], &["1 2", "1/2 3", "1 2 3 4", "1 2 3/4"]);
    errors += &check_inputs("n; a[n]; x; 0 <= n, a, x <= 9", &["2/4 5/1", "0//1"], &["3/4 5/1", "1/x/1", "1/1.0/1"]);
    errors += &check_inputs("k (v w)[k]; p[k-1]; 1 <= k, v, w, p <= 9", &["2 1 2 3 4/5", "1 1 2/"], &["1 1"]);
    errors += &check_inputs("n; k[n]; x[sum(k)]; 1 <= n, k, x <= 9", &["2/1 2/7 8 9"], &["2/1 2/7 8"]);
    assert_snapshot!(errors);
}

#[test]
fn reads_blocks() {
    let mut errors = check_inputs("n; repeat n as i { a[i] }; 1 <= n <= 9; i <= a <= 9", &["2/1/2 3"], &["2/1/1 3"]);
    errors += &check_inputs("n; k[n]; repeat n { a[k] }; 1 <= n, k, a <= 9", &["2/2 1/5 6/7"], &["2/2 1/5/6 7"]);
    errors += &check_inputs("repeat 1..2 { a b }; 1 <= a, b <= 9", &["1 2", "1 2/3 4"], &["", "1 2/1 2/1 2"]);
    errors +=
        &check_inputs("repeat 0..9 { a b }; \"0 0\"; 0 <= a, b <= 9", &["0 0", "0 1/0 0"], &["1 2", "0 0/1 1/0 0"]);
    errors += &check_inputs("a[1..3] \"0\"; b[0..2]; 0 <= a, b <= 9", &["1 2 0/", "1 0/0 0"], &["0"]);
    errors += &check_inputs("\"add\" x; \"\"; y; 1 <= x, y <= 9", &["add 1//2"], &["sub 1//2"]);
    assert_snapshot!(errors);
}

#[test]
fn reads_either_blocks() {
    let format = "q; repeat q { either { \"1\" x; x != 5 } or { \"2\" x y } }; 1 <= q, x, y <= 9; distinct(x)";
    let mut errors = check_inputs(format, &["2/1 3/2 5 1"], &["1/1 5", "1/3 5", "2/1 3/2 3 1", "1/2 10 1"]);
    errors += &check_inputs("either { \"none\" } or { x }; 1 <= x <= 9", &["none", "7"], &["10"]);
    assert_snapshot!(errors);
}

#[test]
fn checks_bounds_and_conditions() {
    let mut errors = check_inputs("n; l r; 1 <= l <= r <= n <= 9", &["3/3 3"], &["3/3 2"]);
    errors += &check_inputs("x; |x| <= 1e9", &["-1000000000"], &["1000000001", "99999999999999999999"]);
    errors += &check_inputs(
        "x; -2^63 <= x < 2^63",
        &["-9223372036854775808", "9223372036854775807"],
        &["9223372036854775808"],
    );
    errors += &check_inputs("x; -9 <= x <= 9; x % 3 = 1", &["-2", "7"], &["-1"]);
    errors += &check_inputs("n k; 1 <= n, k <= 9; k < n / 2", &["5 2"], &["4 2"]);
    errors += &check_inputs(
        "a b c; 1 <= a, b, c <= 1e18; a * b * c <= 1e54 - 1",
        &["1000000000000000000 1000000000000000000 999999999999999999"],
        &["1000000000000000000 1000000000000000000 1000000000000000000"],
    );
    errors += &check_inputs("p; 1 <= p <= 1e18; prime(p)", &["2", "999999999999999989"], &["1", "3215031751"]);
    errors += &check_inputs(
        "a b; 0 <= a, b <= 9; a = 0 or b = 0 and a > 5; abs(a - b) <= max(min(a, 7), 2)",
        &["0 2", "7 0"],
        &["3 0", "0 3"],
    );
    errors += &check_inputs("n; a[n]; 1 <= n, a <= 9; a != index(a)", &["2/2 1"], &["2/3 2"]);
    errors += &check_inputs("n; a[n]; b[n]; 1 <= n <= 9; 1 <= a <= b <= 9", &["2/1 5/2 5"], &["2/1 5/5 2"]);
    assert_snapshot!(errors);
}

#[test]
fn reads_strings_enums_and_reals() {
    let mut errors = String::new();
    errors +=
        &check_inputs("s t; s, t in [a-c#;]; 1 <= |s|, |t| <= 3; s != t", &["a#; b"], &["abd a", "aaaa a", "a a"]);
    errors += &check_inputs("k s; 1 <= k <= 9; s in [a-z ]; 0 <= |s| <= 9", &["1 a b  c", "1"], &["1 A"]);
    errors += &check_inputs("s; s in [а-я]; |s| = 2", &["да"], &["д"]);
    errors += &check_inputs("repeat 2 { s }; s in [a]; 0 <= |s| <= 1", &["/a", "a/"], &[]);
    errors += &check_inputs(
        "N d k; 1 <= N <= 9; d in {N, S, #}; k in {1, 2, 5}; d != \"S\" or k = 1",
        &["3 N 5", "3 # 2"],
        &["3 E 1", "3 N 3", "3 S 2"],
    );
    errors += &check_inputs("c; c in {00, 01}", &["01"], &["1"]);
    errors += &check_inputs(
        "x y; 0 < x <= 1; |y| < 9; decimals(x), decimals(y) <= 3",
        &["0.001 -0.5", "1 1.50"],
        &["0.0001 1", "0 1"],
    );
    errors += &check_inputs("x; 0 <= x <= 9; decimals(x) = 2", &["1.00"], &["1.5"]);
    assert_snapshot!(errors);
}

#[test]
fn checks_totals() {
    let mut errors = String::new();
    errors += &check_inputs("t; repeat t { n m }; 1 <= t, n, m <= 9; sum(n * m) <= 10", &["2/2 2/2 3"], &["2/2 3/2 3"]);
    errors += &check_inputs(
        "t; repeat t { a[2] }; 1 <= t <= 9; 0 <= a <= 9; count(a, 0) >= 1; sum(all a) <= 5",
        &["2/0 1/4 0"],
        &["2/0 0/1 1", "2/0 3/3 0"],
    );
    errors += &check_inputs("n; s; 1 <= n <= 9; s in [()]; |s| = n; count(s, \"(\") = n / 2", &["2/)("], &["3/(()"]);
    errors +=
        &check_inputs("repeat 2 { row }; row in [.S]; |row| = 2; count(all row, \"S\") = 1", &["../S."], &["S./S."]);
    assert_snapshot!(errors);
}

#[test]
fn checks_distinctness_and_order() {
    let build_format = |constraint: &str| format!("a[3]; 0 <= a <= 9; {constraint}(a)");
    let mut errors = check_inputs(&build_format("distinct"), &["3 1 2"], &["3 1 3"]);
    errors += &check_inputs(&build_format("increasing"), &["1 2 3"], &["1 2 2"]);
    errors += &check_inputs(&build_format("nondecreasing"), &["1 1 3"], &["1 3 2"]);
    errors += &check_inputs(&build_format("decreasing"), &["3 2 1"], &["3 3 1"]);
    errors += &check_inputs(&build_format("nonincreasing"), &["3 3 1"], &["1 2 1"]);
    errors += &check_inputs("n; p[n]; 1 <= n <= 9; permutation(p)", &["3/2 3 1"], &["2/1 3", "2/1 1"]);
    errors += &check_inputs("repeat 2 { x y }; 1 <= x, y <= 9; distinct(x, y)", &["1 2/2 1"], &["1 2/1 2"]);
    errors += &check_inputs("repeat 2 { a[2] }; 1 <= a <= 9; distinct(a)", &["1 2/1 2"], &[]);
    errors += &check_inputs("repeat 2 { a[2] }; 1 <= a <= 9; distinct(all a)", &["1 2/3 4"], &["1 2/3 1"]);
    errors += &check_inputs("repeat 2 { s }; s in [a-z]; 1 <= |s| <= 2; increasing(s)", &["ab/b"], &["b/ab"]);
    assert_snapshot!(errors);
}

#[test]
fn checks_graph_constraints() {
    let build_format =
        |shape: &str| format!("n m; repeat m {{ u v }}; 1 <= n <= 9; 0 <= m <= 9; 1 <= u, v <= n; {shape}(u, v)");
    let mut errors = check_inputs(&build_format("tree"), &["1 0", "3 2/1 2/3 2"], &["3 1/1 2", "3 2/1 2/2 1"]);
    errors += &check_inputs(&build_format("simple"), &["4 3/1 2/2 3/3 1"], &["2 1/1 1", "2 2/1 2/2 1"]);
    errors += &check_inputs(&build_format("connected"), &["2 2/1 1/2 1"], &["3 2/1 2/2 1"]);
    errors += &check_inputs(&build_format("acyclic"), &["3 4/1 2/1 2/2 3/1 3"], &["3 3/1 2/2 3/3 1", "1 1/1 1"]);
    errors += &check_inputs("n; repeat n-1 { u v }; 1 <= n <= 9; 0 <= u < v < n; tree(u, v)", &["1", "3/0 2/1 2"], &[]);
    errors += &check_inputs("n; p[n-1]; 1 <= p <= n <= 9; tree(p, index(p) + 1)", &["3/3 1"], &["3/3 2"]);
    assert_snapshot!(errors);
}

#[test]
fn comma_groups_only_leading_names_of_comparison_chain() {
    let mut errors = check_inputs("n m; 1 <= n <= 5, 7 <= m <= 9", &["5 7"], &["6 7", "5 6"]);
    errors += &check_inputs("n; u v; 2 <= n <= 9; 1 <= u, v <= n, u != v", &["2/2 1"], &["2/1 1", "2/1 3"]);
    errors += &check_inputs("k n m; 1 <= k <= n, m <= 3; n <= 9; m >= 0", &["9 9 0"], &["1 1 4"]);
    assert_snapshot!(errors);
}

#[test]
fn accepts_unicode_and_latex_constraints() {
    let mut errors = String::new();
    let notations = [
        "1 ≤ n ≤ 2×10^5，−2n ≤ a_i ≤ n(n-1)/2；a[i] ≠ 7",
        "$1 \\le n \\leq 2 \\times 10^{5}$, $-2 \\cdot n \\le a_{i} \\le \\frac{n(n-1)}{2}$; $a_i \\ne 7$.",
        "200\\,000 \\ge n ≥ 1 # at most ; this\n１−1−2·n ＜＝ a <= （n⋅n − n）/2\r\na != 7",
        "1 <= n <= 2⋅10⁵ and -2n <= a <= n * (n - 1) / 2 and a != 7",
    ];
    for constraints in notations {
        let format = format!("n; a[1]\n{constraints}");
        errors += &check_inputs(&format, &["200000/-400000", "5/10"], &["200001/0", "5/11", "5/-11", "5/7"]);
    }
    errors += &check_inputs("a_i; 1 <= a_i <= 2", &["2"], &["3"]);
    assert_snapshot!(errors);
}

#[test]
fn ignores_encoding_and_whitespace_differences() {
    let format = parse_format("n; a[n]; s; 1 <= n <= 9; |a| <= 9; s in [a-z]; 1 <= |s| <= 9");
    let normalized = "2\n-1 5\nab\n";
    let utf16 = format!("\u{feff}{normalized}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants =
        ["2\r\n-1 5\r\nab\r\n", "\u{feff}2\n-1 5\nab", "2\r-1 5\rab\r", "\n 2 \n\n-1\t+05\u{a0}\n  ab \n\n\u{1a}"];
    for bytes in variants.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16]) {
        assert_eq!(write_to_string(&format, &format.read(&bytes).unwrap()), normalized);
    }
    assert_eq!(format.read(b"2\r\n\r\n-1 50\r\nab").unwrap_err().line, 3);
}

#[test]
fn reports_invalid_count_before_layout_errors() {
    let errors = check_inputs("n; repeat n { a }; 1 <= n, a <= 9", &[], &["1000000000000/1", "-1"]);
    assert_snapshot!(errors);
}

#[test]
fn escapes_control_characters_in_errors() {
    let errors = check_inputs("n; 1 <= n <= 9", &[], &["\u{1b}[2J"]);
    assert_snapshot!(errors);
}

#[test]
fn normalization_matches_read_then_write() {
    let format = parse_format("t; repeat t { n; a[n] }; 1 <= t <= 2; 0 <= n <= 3; |a| <= 100");
    let number_variants = ["1\n3\n-10 0 100\n", "1\n2\n07 1\n", "01\n1\n5\n", "1\n1\n-0\n", "1\n1\n+5\n"];
    let space_variants = ["1\n2\n1  2\n", "1\n2\n1\t2\n", "1\n1\n5 \n"];
    let line_variants = ["1\n1\n5", "1\r\n1\r\n5\r\n", "1\n\n1\n5\n", "2\n0\n1\n5\n"];
    for text in [&number_variants[..], &space_variants, &line_variants].concat() {
        let expected = format.read(text.as_bytes()).map(|input| format.write(&input));
        assert_eq!(format.normalize_input(text.into()), expected, "{text:?}");
    }
}

#[test]
fn reads_long_integers_exactly() {
    let format = parse_format("x; |x| <= 1e18");
    for number in [12_345_678_i64, 99_999_999, 10_000_000, -987_654_321, 999_999_999_999_999_999] {
        let text = format!("{number}\n").into_bytes();
        assert_eq!(format.write(&format.read(&text).unwrap()), text);
    }
    for text in ["1234567:9", "/23456789", "1234p5678"] {
        assert!(format.read(text.as_bytes()).is_err(), "{text}");
    }
}

//! Constraints on individual elements: subscripts, undeclared indexes, `count` of a condition, and `in` a list.

use std::collections::BTreeSet;

use inputs::{CompiledFormat, Size};
use insta::assert_snapshot;

use crate::{assert_round_trip, limit_values, parse_format, parse_lines, write_to_string};

const ARRAY: &str = "n; a[n]; 1 <= n <= 300; 0 <= a <= 999";
const STRING: &str = "s; s in [a-z]; 1 <= |s| <= 300";
const MATRIX: &str = "n; repeat n { A[n] }; 1 <= n <= 20; 0 <= A <= 9";
const GRID: &str = "h w; repeat h { row }; x y; 1 <= h, w <= 20; row in [.#]; |row| = w; 1 <= x <= h; 1 <= y <= w";
const TESTS: &str = "t; repeat t { n; s }; 1 <= t <= 9; 1 <= n <= 30; s in [0-9]; |s| = n";
const QUERIES: &str = "n q; a[n]; repeat q { x }; 1 <= n, q <= 300; 1 <= a, x <= 1e9";
const TREE: &str = "n q; repeat n-1 { u v }; repeat q { a b }; 2 <= n <= 300; 1 <= q <= 300; 1 <= u, v, a, b <= n; \
                    tree(u, v)";
const WORDS: &str = "n; repeat n { w }; 1 <= n <= 50; w in [ab]; 1 <= |w| <= 6";
const PERMUTATION: &str = "n; p[n]; 1 <= n <= 300; permutation(p)";
const BLOCKS: &str = r#"n q; a[n]; repeat q { either { "+" x } or { "?" x y } }; 1 <= n, q <= 300; 0 <= a, x, y <= 99"#;

/// A format, a constraint, a valid input and an invalid input. `/` is a line break.
const CASES: [(&str, &str, &str, &str); 33] = [
    (ARRAY, "a[1] = 0", "2/0 5", "2/5 0"),
    (ARRAY, "a_n > 500", "2/0 501", "2/501 0"),
    (ARRAY, "a[3] = 7; sum(a) = 9 * n", "3/20 0 7", "2/9 9"),
    (ARRAY, "a[2] > 0 or a[1] = 9", "1/9", "1/8"),
    (ARRAY, "a[i] != a[i+1]", "3/1 2 1", "3/1 2 2"),
    (ARRAY, "a_i <= a_{i+1}", "3/1 2 2", "3/1 2 1"),
    (ARRAY, "a[i] - a[i-1] >= 3", "2/1 4", "2/1 3"),
    (ARRAY, "|a[i] - a[i+1]| <= 1", "3/1 2 1", "3/1 2 4"),
    (QUERIES, "increasing(a); a[min(n, 150)] = 200", "2 1/5 200/1", "2 1/5 201/1"),
    (ARRAY, "a[2*i] = 0", "3/1 0 1", "4/1 0 1 1"),
    (ARRAY, "a[i] < i", "2/0 1", "2/0 2"),
    (ARRAY, "count(a > 900) >= 1", "2/1 901", "2/1 900"),
    (ARRAY, "count(a[i] > a[i+1]) = 1", "3/1 3 2", "3/3 2 1"),
    (ARRAY, "count(distinct a) = 3", "4/1 2 1 9", "4/1 2 1 2"),
    (ARRAY, "7 in a", "2/1 7", "2/1 8"),
    (PERMUTATION, "p[n] = 1", "2/2 1", "2/1 2"),
    (PERMUTATION, "p[p[i]] = i", "3/3 2 1", "3/2 3 1"),
    (STRING, "s[i] = s[|s| + 1 - i]", "aba", "abb"),
    (STRING, "s[1] in [x-z]", "ya", "ay"),
    (STRING, "count(distinct s) = 2; count(s != s[1]) = 1 or count(s != s[2]) = 1", "baa", "baab"),
    (TESTS, r#"s[1] != "0""#, "2/1/5/2/10", "2/1/5/2/01"),
    (MATRIX, "A[i][i] = 0", "2/0 1/2 0", "2/0 1/2 3"),
    (MATRIX, "A_{i,j} = A_{j,i}; count(all A > 0) >= 1", "2/0 1/1 3", "2/0 1/2 3"),
    (MATRIX, "count(A[i][j] = 0) = i - 1", "2/1 1/0 1", "2/1 0/0 1"),
    (GRID, r#"row[x][y] = "."; row[1][1] = ".""#, "2 2/.#/.#/2 1", "2 2/.#/.#/1 2"),
    (GRID, r#"i + j <= h or row[i][j] = ".""#, "2 2/#./../1 1", "2 2/##/../1 1"),
    (GRID, r#"connected(all row, "."); row[1][1] = "."; row[h][w] = "."; row[x][y] = ".""#, "1 2/../1 1", "1 2/.#/1 1"),
    (WORDS, "w[i] != w[i+1]", "3/aa/b/aa", "3/aa/b/b"),
    (WORDS, "w[i][j] != w[i][j+1]", "2/ab/ab", "2/ab/abb"),
    (QUERIES, "x in a; distinct(a)", "2 2/5 7/7/7", "2 2/5 7/7/6"),
    (TREE, "(a, b) in (u, v)", "3 1/1 2/3 2/3 2", "3 1/1 2/3 2/2 3"),
    (BLOCKS, "x in a", "1 2/5/+ 5/? 5 6", "1 2/5/+ 5/? 6 5"),
    ("s; s in [aé語]; 1 <= |s| <= 300", "s[i] != s[i+1]", "é語a", "aéé"),
];

fn to_input_bytes(text: &str) -> Vec<u8> {
    text.replace('/', "\n").into_bytes()
}

#[test]
fn accepts_valid_input_and_describes_violation() {
    let describe_violation = |(layout, constraint, valid_text, invalid_text)| {
        let format = parse_format(&format!("{layout}; {constraint}"));
        assert_eq!(format.read(&to_input_bytes(valid_text)).err(), None, "{constraint}");
        format!("{}\n", format.read(&to_input_bytes(invalid_text)).expect_err(constraint))
    };
    assert_snapshot!(String::from_iter(CASES.map(describe_violation)));
}

#[test]
fn generates_max_size_and_mutates_cases() {
    for (layout, constraint, valid_text, _) in CASES {
        let (free_format, format) = (parse_format(layout), parse_format(&format!("{layout}; {constraint}")));
        let max_size = free_format.measure_size(&free_format.generate_max_input(1).unwrap()).value_count;
        let search = format.build_search(1, &[format.read(&to_input_bytes(valid_text)).unwrap()], &[]);
        for style in 0..6 {
            let input = search.generate_max_input(style, Size::UNLIMITED).expect(constraint);
            let size = format.measure_size(&input).value_count;
            assert!(
                size * 10 >= max_size * 9 || layout == TESTS,
                "{constraint}: {size} of {max_size} in style {style}"
            );
            assert_round_trip(&format, &input);
        }
        let inputs = (100..140).map(|round| search.generate_input(round, limit_values(40)).expect(constraint));
        let texts: BTreeSet<_> =
            inputs.inspect(|input| assert_round_trip(&format, input)).map(|input| format.write(&input)).collect();
        assert!(texts.len() >= 15, "{constraint}: {} distinct inputs", texts.len());
    }
}

#[test]
fn generated_matrix_is_symmetric_with_zero_diagonal_only() {
    let format = parse_format(&format!("{MATRIX}; A[i][i] = 0; A[i][j] = A[j][i]"));
    let rows = &parse_lines(&write_to_string(&format, &format.generate_max_input(1).unwrap()))[1..];
    assert!((0..20).all(|i| rows[i][i] == 0 && (0..20).all(|j| rows[i][j] == rows[j][i])));
    assert_eq!(BTreeSet::from_iter(rows.concat()).len(), 10);
}

#[test]
fn generated_intervals_are_disjoint_in_every_style() {
    let format = parse_format("n; repeat n { l r }; 1 <= n <= 500; 1 <= l < r <= 1e9; r_i < l_{i+1}");
    let search = format.build_search(1, &[], &[]);
    for style in 0..12 {
        let lines = parse_lines(&write_to_string(&format, &search.generate_max_input(style, Size::UNLIMITED).unwrap()));
        assert!(lines[0] == [500] && lines[1..].concat().is_sorted_by(|a, b| a < b), "style {style}");
    }
}

#[test]
fn ordered_or_distinct_characters_reach_the_alphabet_size() {
    for constraint in ["increasing(s)", "s[i] > s[i+1]", "distinct(s)", "count(distinct s) = |s|"] {
        let format = parse_format(&format!("{STRING}; {constraint}"));
        let text = write_to_string(&format, &format.generate_max_input(1).unwrap());
        assert_eq!((text.trim().len(), BTreeSet::from_iter(text.trim().chars()).len()), (26, 26), "{constraint}");
    }
}

#[test]
fn enumerates_exactly_the_valid_inputs() {
    let format = parse_format("a[4]; 1 <= a <= 3; a[i] != a[i+1]; a[1] = 2");
    assert_eq!(format.build_search(1, &[], &[]).get_round_count(), Some(8));
}

#[test]
fn shrinks_to_minimal_input() {
    let shrink = |layout: &str, constraint: &str, text: &str, is_failing: fn(&str) -> bool| {
        let format = parse_format(&format!("{layout}; {constraint}"));
        let mut shrinker = format.build_shrinker(format.read(&to_input_bytes(text)).unwrap());
        while let Some(next) = shrinker.find(|next| is_failing(&write_to_string(&format, next.input()))) {
            shrinker = next;
        }
        write_to_string(&format, shrinker.input()).trim().replace('\n', "/")
    };
    let has_seven: fn(&str) -> bool = |text| text.contains('7');
    let symmetry = "A[i][i] = 0; A[i][j] = A[j][i]";
    assert_eq!(shrink(MATRIX, symmetry, "4/0 1 2 3/1 0 4 7/2 4 0 5/3 7 5 0", has_seven), "2/0 7/7 0");
    assert_eq!(shrink(ARRAY, "a[1] = 5; a[n] = 6", "5/5 90 7 31 6", has_seven), "3/5 7 6");
    assert_eq!(shrink(ARRAY, "a[i] != a[i+1]", "5/8 90 8 31 6", |text| parse_lines(text)[0][0] > 3), "4/0 1 0 1");
    assert_eq!(shrink(STRING, "s[i] = s[|s| + 1 - i]", "qxzyzxq", |text| text.contains("zy")), "yzy");
    assert_eq!(shrink(QUERIES, "x in a", "3 2/50 900 31/900/31", |text| parse_lines(text)[2][0] > 99), "1 1/100/100");
    assert_eq!(shrink(GRID, r#"row[x][y] = ".""#, "3 3/#.#/##./.##/2 3", |text| text.contains(".\n#")), "2 1/./#/1 1");
    let distinct_count = "n k; a[n]; 1 <= k <= n <= 9; 1 <= a <= 99";
    let has_duplicate: fn(&str) -> bool = |text| matches!(parse_lines(text)[0][..], [n, k] if k < n);
    assert_eq!(shrink(distinct_count, "count(distinct a) = k", "5 4/9 8 7 9 50", has_duplicate), "2 1/1 1");
    let has_three_vertices: fn(&str) -> bool = |text| parse_lines(text)[0][0] >= 3;
    assert_eq!(shrink(TREE, "(a, b) in (u, v)", "5 2/4 2/2 5/3 2/1 3/3 2/2 5", has_three_vertices), "3 1/1 2/1 3/1 2");
}

#[test]
fn redundant_subscripts_mean_every_value() {
    let format =
        parse_format(r#"n q; repeat n { w }; repeat q { i x }; w in [ab]; 1 <= n, q, |w_i|, i, x_i <= 3; w_i != "a""#);
    assert!(format.read(b"1 1\naa\n3 3").is_ok() && format.read(b"1 1\na\n3 3").is_err());
    assert!(format.export_checktestdata().unchecked_constraints.is_empty());
    let format = parse_format(&format!(r##"{GRID}; count(all row_{{i,j}}, "#") = 1"##));
    assert!(format.read(b"2 1\n.\n#\n1 1").is_ok() && format.read(b"2 1\n#\n#\n1 1").is_err());
}

#[test]
fn subscript_of_a_column_pairs_with_columns() {
    for constraint in ["sum(A[i][j]) = 2 * c[j]", "A_{i,j} <= c_j"] {
        let format = parse_format(&format!("n; repeat n {{ A[n] }}; c[n]; 1 <= n, A, c <= 9; {constraint}"));
        assert!(format.read(b"2\n1 3\n1 3\n1 3").is_ok() && format.read(b"2\n1 1\n3 3\n1 3").is_err());
    }
}

#[test]
fn declared_subscript_is_ambiguous_except_in_bounds() {
    let layout = "n; repeat n as k { A[n] }; i j; 1 <= i, j <= n <= 9; 0 <= A[i][j] <= 9";
    for constraint in ["A[i][j] = 0", "A[k] > 0", "A_{k,i} < A_{k,i+1} (1 <= i < n)"] {
        assert!(CompiledFormat::parse(&format!("{layout}; {constraint}")).is_err(), "{constraint}");
    }
    let format = parse_format(&format!("{layout}; A[i+0][j] = 0; A[k][c] != 5"));
    assert!(format.read(b"2\n1 0\n1 1\n1 2").is_ok() && format.read(b"2\n1 1\n0 1\n1 2").is_err());
}

#[test]
fn count_over_all_rows_is_not_limited_by_one_row() {
    let format = parse_format("n; repeat n { k b[k] }; 1 <= n, k, b <= 9; k + 3 <= count(distinct all b)");
    assert!(format.read(b"2\n1 1\n3 2 3 4").is_err());
    let format = parse_format("n; repeat n { k b[k] }; 1 <= n, k, b <= 9; 4 - k <= count(distinct all b)");
    assert!(format.read(b"2\n1 1\n3 2 3 4").is_ok());
}

#[test]
fn checktestdata_names_each_constraint_that_it_omits() {
    let constraints = "a[i] < i + 9; a_i <= a_{i+1}; count(a > 0) >= 1; a[1] = 0; count(distinct a) <= 5; 7 in a";
    let export = parse_format(&format!("{ARRAY}; {constraints}")).export_checktestdata();
    assert_eq!(export.unchecked_constraints, ["a[1] = 0", "count(distinct a) <= 5", "7 in a"]);
}

#[test]
fn rejects_invalid_element_constraints() {
    let errors = [
        (ARRAY, "a[0] = 0"),
        (ARRAY, "a[1][1] = 0"),
        (ARRAY, "a_i < a_j"),
        (ARRAY, "a[i*i] = 0"),
        (ARRAY, "a < i"),
        (ARRAY, "a_{i+} = 0"),
        (ARRAY, "1 <= a_i < i"),
        (ARRAY, "count(a) = 1"),
        (ARRAY, "(n, n) in (a)"),
        (ARRAY, "a[1] = 1; a[1] = 2"),
        (ARRAY, "b[a[1]]; 0 <= b <= 1"),
        (STRING, "s[1] = 0"),
        (STRING, r#"s[1] = "ab""#),
        (WORDS, r#"w[1] = "a""#),
        ("n; a[n]; 1 <= n, a <= 2e5", "i = j or a[i] != a[j]"),
    ];
    let describe_error = |(layout, constraint)| {
        let error = CompiledFormat::parse(&format!("{layout}; {constraint}")).expect_err(constraint);
        format!("{constraint}\n  {}\n  {}\n", error.to_string().lines().next().unwrap(), error.get_help().unwrap())
    };
    assert_snapshot!(String::from_iter(errors.map(describe_error)));
}

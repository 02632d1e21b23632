//! `matches`, `balanced` and connected grids.

use std::collections::BTreeSet;

use inputs::CompiledFormat;

use crate::{assert_round_trip, limit_values, parse_format, write_to_string};

const BRACKETS: &str = r#"n; s; 1 <= n <= 2e5; |s| = n; balanced(s, "()[]")"#;
const NUMBER: &str = r#"s; s matches "[1-9][0-9]*(\.[0-9]+)?"; |s| <= 1e5"#;
const GRID: &str = r#"h w; repeat h { row }; 1 <= h, w <= 200; h * w >= 2; row in [.#SG]; |row| = w
    connected(all row, ".SG"); count(all row, "S") = 1; count(all row, "G") = 1"#;
const CORNERS: &str = r#"h w; repeat h { row }; 1 <= h, w <= 100; row in [.#]; |row| = w
    connected(all row, "."); row[1][1] = "."; row[h][w] = ".""#;
const MATRIX: &str = "h w; repeat h { a[w] }; 1 <= h, w <= 100; a in {0, 1}; connected(all a, 1)";

#[test]
fn violations_name_position_and_constraint() {
    let cases = [
        (BRACKETS, "4\n([])\n"),
        (BRACKETS, "4\n([)]\n"),
        (BRACKETS, "3\n(()\n"),
        (BRACKETS, "2\n{}\n"),
        (NUMBER, "10.5\n"),
        (NUMBER, "012\n"),
        (NUMBER, "12.\n"),
        (GRID, "2 2\nS.\n#G\n"),
        (GRID, "2 2\nS#\n#G\n"),
        (MATRIX, "3 2\n0 1\n0 0\n1 1\n"),
        (MATRIX, "1 2\n0 0\n"),
        (r#"s t; s, t matches "^\d{2}$"; t matches ".*7""#, "12 34\n"),
        (r#"s; s in [a-zé]; s matches "[^a]\\?é""#, "éé\n"),
        (r#"matches "end"; 1 <= matches <= 9"#, "3 end\n"),
    ];
    let describe_result = |(format, input): (&str, &str)| match parse_format(format).read(input.as_bytes()) {
        Ok(_) => format!("{input:?}: valid\n"),
        Err(error) => format!("{input:?}: {error}\n"),
    };
    insta::assert_snapshot!(String::from_iter(cases.map(describe_result)));
}

#[test]
fn rejects_invalid_and_oversized_patterns() {
    let constraints = [
        r#"s matches "(a""#,
        r#"s matches "a\bb""#,
        r#"s matches "a+""#,
        r#"s matches "[ab]*a[ab]{20}""#,
        r#"s matches "((a{999}){999}){999}""#,
        r#"s matches "(aa)+"; |s| = 3"#,
        r#"s in [ab]; |s| <= 9; s matches "c""#,
        r#"s matches "a" or n = 1"#,
        r#"balanced(s, "(((")"#,
        r#"s in [ab]; balanced(s, "()")"#,
        "balanced(s)",
        r#"s in [ab]; connected(s, "a")"#,
        r#"s in [ab]; connected(all s, "c")"#,
    ];
    let describe_error = |constraint| {
        let error = CompiledFormat::parse(&format!("n; repeat n {{ s }}; 1 <= n <= 5; {constraint}")).unwrap_err();
        format!("{constraint}\n    {}\n", error.to_string().lines().next().unwrap())
    };
    insta::assert_snapshot!(String::from_iter(constraints.map(describe_error)));
}

#[test]
fn every_style_reaches_maximum_size() {
    let formats = [
        BRACKETS,
        NUMBER,
        GRID,
        MATRIX,
        CORNERS,
        &format!(r##"{CORNERS}; count(all row, "#") = h - 1"##),
        &format!(r#"{GRID}; row[1][1] = "S"; row[h][w] = "G""#),
        &format!("{MATRIX}; a[1][w] = 1; a[h][1] = 0"),
        r#"s; balanced(s, "()[]"); |s| <= 1e4; count(s, "]") = 700"#,
        r#"s; s matches "a*b*"; |s| <= 1e4; count(s, "b") = 700"#,
        r#"s; s matches "(abc)+(de)?"; |s| <= 1e4"#,
        r#"n; repeat n { s }; 1 <= n <= 100; s matches "<[.S]*>"; |s| = 100; count(all s, "S") = 1"#,
        &format!(r##"{GRID}; count(all row, "#") = h"##),
        &format!(r#"{GRID}; count(all row, ".") <= 50"#),
    ];
    for format in formats.map(parse_format) {
        let search = format.build_search(1, &[], &[]);
        for style in 0..8 {
            let input =
                search.generate_max_input(style, limit_values(10_000)).unwrap_or_else(|| panic!("{}", format.text()));
            assert_round_trip(&format, &input);
            assert!(format.measure_size(&input).value_count >= 9_900, "style {style} of {}", format.text());
        }
    }
}

#[test]
fn suite_has_extreme_shapes() {
    let list_inputs = |format: &str| {
        let cases = parse_format(format).build_suite(1, &[], &[]).generate_cases(|_| Ok::<_, ()>(true)).unwrap();
        Vec::from_iter(cases.into_iter().map(|case| String::from_utf8(case.bytes).unwrap()))
    };
    let inputs = list_inputs(r#"s; balanced(s, "()"); 1 <= |s| <= 40"#);
    assert!(inputs.contains(&format!("{}{}\n", "(".repeat(20), ")".repeat(20))));
    assert!(inputs.contains(&format!("{}\n", "()".repeat(20))));
    let inputs = list_inputs(r#"repeat 5 { row }; row in [.#]; |row| = 5; connected(all row, ".")"#);
    assert!(inputs.contains(&".....\n".repeat(5)));
    assert!(inputs.contains(&".....\n####.\n.....\n.####\n.....\n".into()));
}

#[test]
fn enumerates_every_match() {
    let count_inputs = |format| parse_format(format).build_search(1, &[], &[]).get_round_count();
    // The Catalan numbers from 1 to 429.
    assert_eq!(count_inputs(r#"s; balanced(s, "()"); 1 <= |s| <= 14"#), Some(625));
    assert_eq!(count_inputs(r#"s; s matches "([01][0-9]|2[0-3]):[0-5][0-9]""#), Some(24 * 60));
    assert_eq!(count_inputs(r#"repeat 2 { row }; row in [.#]; |row| = 2; connected(all row, ".")"#), Some(14));
}

#[test]
fn mutations_of_cases_are_valid_and_vary() {
    for (format, case) in [(BRACKETS, "6\n([])()\n"), (NUMBER, "12.50\n"), (GRID, "2 3\nS#G\n...\n")] {
        let format = parse_format(format);
        let search = format.build_search(1, &[format.read(case.as_bytes()).unwrap()], &[]);
        let inputs = (100..200).map(|round| search.generate_input(round, limit_values(200)).unwrap());
        let inputs = inputs.inspect(|input| assert_round_trip(&format, input));
        assert!(BTreeSet::from_iter(inputs.map(|input| format.write(&input))).len() > 30, "{}", format.text());
    }
}

#[test]
fn shrinks_to_minimal_inputs() {
    type FailurePredicate = fn(&str) -> bool;
    let cases: [(&str, FailurePredicate, usize); 6] = [
        (BRACKETS, |text| text.contains("[(["), "6\n[([])]\n".len()),
        (BRACKETS, |text| text.contains(")["), "4\n()[]\n".len()),
        (NUMBER, |text| text.contains('.') && text.contains("77"), "77.0\n".len()),
        (r#"s; s matches "(abcd|efghi)*x"; |s| <= 999"#, |text| text.contains("de"), "abcdefghix\n".len()),
        (CORNERS, |text| text.contains("##"), "2 3\n...\n##.\n".len()),
        (GRID, |text| text.contains("##"), "2 2\nSG\n##\n".len()),
    ];
    for (format, is_failure, expected_len) in cases {
        let format = parse_format(format);
        let search = format.build_search(1, &[], &[]);
        let mut inputs = (0..20).filter_map(|style| search.generate_max_input(style, limit_values(400)));
        let input = inputs.find(|input| is_failure(&write_to_string(&format, input))).unwrap();
        let mut shrinker = format.build_shrinker(input);
        while let Some(next) = shrinker.find(|next| is_failure(&write_to_string(&format, next.input()))) {
            shrinker = next;
        }
        let text = write_to_string(&format, shrinker.input());
        assert!(text.len() <= expected_len, "{text}");
    }
}

#[test]
fn checktestdata_export_names_each_pattern() {
    let constraints = [BRACKETS, MATRIX].map(|text| parse_format(text).export_checktestdata().unchecked_constraints);
    assert_eq!(constraints, [[r#"balanced(s, "()[]")"#], ["connected(all a, 1)"]]);
}

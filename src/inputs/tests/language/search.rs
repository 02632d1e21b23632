//! The contents and order of the inputs in searches and suites.

use std::collections::BTreeSet;

use inputs::{MAX_CASES, Size};

use crate::{assert_round_trip, parse_format, parse_lines, write_to_string};

const ARRAY_FORMAT: &str = "n; a[n]; 1 <= n <= 2000; -1e9 <= a <= 1e9";

fn generate_inputs(format: &str, round_count: u64, cases: &[&str], sources: &[&str]) -> Vec<String> {
    let format = parse_format(format);
    let cases: Vec<_> = cases.iter().map(|case| format.read(case.as_bytes()).unwrap()).collect();
    let generator = format.build_search(1, &cases, sources);
    let inputs = (0..round_count).filter_map(|round| generator.generate_input(round, Size::UNLIMITED));
    inputs.map(|input| write_to_string(&format, &input)).collect()
}

#[test]
fn search_starts_small_and_covers_array_patterns() {
    let inputs = generate_inputs(ARRAY_FORMAT, 400, &[], &[]);
    assert_eq!(inputs[0], "1\n0\n");
    let arrays: Vec<_> = inputs.iter().map(|input| parse_lines(input).remove(1)).collect();
    assert!(arrays[..60].iter().all(|array| array.len() <= 12));
    assert!(arrays[..60].iter().any(|array| array.iter().sum::<i64>().abs() > 1 << 30));
    let iter_long_arrays = || arrays.iter().filter(|array| array.len() >= 6);
    assert!(iter_long_arrays().any(|array| array.iter().all(|&value| value == array[0])));
    assert!(iter_long_arrays().any(|array| array.is_sorted_by(|a, b| a < b)));
    assert!(iter_long_arrays().any(|array| array.is_sorted_by(|a, b| a > b)));
    assert!(iter_long_arrays().any(|array| array.contains(&1_000_000_000) && array.contains(&-1_000_000_000)));
    assert!(iter_long_arrays().any(|array| array.len() > 100));
    assert!(inputs.iter().collect::<BTreeSet<_>>().len() > 360);
}

#[test]
fn rounds_are_deterministic_and_respect_max_size() {
    let format = parse_format("t; repeat t { n; a[n] }; 1 <= t, n <= 999; 1 <= a <= 1e9");
    let (generator, second_generator) = (format.build_search(3, &[], &[]), format.build_search(3, &[], &[]));
    let max_size = Size { value_count: 8, magnitude: 100 };
    for round in (0..300).rev() {
        let input = generator.generate_input(round, max_size).unwrap();
        assert!(format.measure_size(&input).is_within(max_size), "{}", write_to_string(&format, &input));
        assert_eq!(second_generator.generate_input(round, max_size), Some(input));
    }
    assert_eq!(format.measure_size(&generator.generate_max_input(1, max_size).unwrap()), max_size);
}

#[test]
fn scalar_input_covers_small_values() {
    let inputs = generate_inputs("n; 1 <= n <= 1e18", 300, &[], &[]);
    assert!((20..100).all(|n| inputs.contains(&format!("{n}\n"))));
}

#[test]
fn enumerates_small_domain_exhaustively() {
    let text = "n; s; 1 <= n <= 3; s in [ab]; |s| = n";
    assert_eq!(parse_format(text).build_search(1, &[], &[]).get_round_count(), Some(14));
    let inputs = generate_inputs(text, 99, &[], &[]);
    assert_eq!((inputs.len(), inputs.iter().collect::<BTreeSet<_>>().len()), (14, 14));
    assert_eq!(parse_format(ARRAY_FORMAT).build_search(1, &[], &[]).get_round_count(), None);
}

#[test]
fn reuses_literals_from_sources_and_cases() {
    let program = "if (s == \"bottles\" || x == 731942) puts(\"no\");";
    let inputs = generate_inputs("s x; s in [a-z]; 1 <= |s| <= 20; 1 <= x <= 1e9", 400, &["lemonade 5"], &[program]);
    for expected in ["bottles ", "lemonade ", " 731942\n"] {
        assert!(inputs.iter().any(|input| input.contains(expected)), "{expected}");
    }
}

#[test]
fn generates_distance_matrices_and_disjoint_intervals() {
    let matrices = generate_inputs("repeat 4 { a[4] }; 0 <= a <= 1e9", 100, &[], &[]);
    let is_distance_matrix =
        |a: &Vec<Vec<i64>>| (0..4).all(|i| (0..4).all(|j| a[i][j] == a[j][i] && (a[i][j] == 0) == (i == j)));
    assert!(matrices.iter().map(|matrix| parse_lines(matrix)).filter(is_distance_matrix).count() >= 3);
    let intervals = generate_inputs("repeat 6 { l r }; 1 <= l <= r <= 1e9", 200, &[], &[]);
    assert!(intervals.iter().any(|input| parse_lines(input).concat().is_sorted_by(|a, b| a < b)));
}

#[test]
fn mutates_seed_cases() {
    let inputs = generate_inputs(ARRAY_FORMAT, 200, &["4\n1111 2222 3333 4444"], &[]);
    let mutants =
        inputs.iter().filter(|input| input.contains("2222 3333") && !input.ends_with("\n1111 2222 3333 4444\n"));
    assert!(mutants.count() >= 3);
}

#[test]
fn max_trees_include_path_and_star() {
    let format = parse_format("n; repeat n-1 { u v }; 2 <= n <= 100; 1 <= u, v <= n; tree(u, v)");
    let generator = format.build_search(1, &[], &[]);
    let compute_max_degree = |style_index| {
        let tree = generator.generate_max_input(style_index, Size::UNLIMITED).unwrap();
        let endpoints = parse_lines(&write_to_string(&format, &tree))[1..].concat();
        (1..=100).map(|vertex| endpoints.iter().filter(|&&endpoint| endpoint == vertex).count()).max().unwrap()
    };
    assert_eq!([1, 2].map(compute_max_degree), [2, 99]);
}

#[test]
fn suite_is_sorted_by_size_and_covers_subtasks() {
    let format = parse_format(ARRAY_FORMAT);
    let subtasks = ["n <= 10", "a >= 0; n = 77"]
        .map(|condition| (condition.to_string(), format.with_constraints(condition).unwrap()));
    let cases = format.build_suite(1, &subtasks, &[]).generate_cases(|_| Ok::<_, ()>(true)).unwrap();
    assert!((40..=MAX_CASES).contains(&cases.len()));
    assert!(cases.is_sorted_by_key(|case| case.bytes.len()));
    assert_eq!(cases.iter().map(|case| &case.bytes).collect::<BTreeSet<_>>().len(), cases.len());
    cases.iter().for_each(|case| assert_round_trip(&format, &format.read(&case.bytes).unwrap()));
    for (_, subtask_format) in &subtasks {
        assert!(cases.iter().filter(|case| subtask_format.read(&case.bytes).is_ok()).count() >= 5);
    }
    let max_value_case = cases.iter().find(|case| case.purpose == "largest: the highest values (n = 2000)");
    assert_eq!(parse_lines(str::from_utf8(&max_value_case.unwrap().bytes).unwrap())[1], [1_000_000_000; 2000]);
}

#[test]
fn suite_replaces_cases_rejected_by_validator() {
    let is_even = |bytes: &[u8]| bytes[bytes.len() - 2].is_multiple_of(2);
    let suite = parse_format(ARRAY_FORMAT).build_suite(1, &[], &[]);
    let cases = suite.generate_cases(|bytes| Ok::<_, ()>(is_even(bytes))).unwrap();
    assert!(cases.len() >= 40 && cases.iter().all(|case| is_even(&case.bytes)));
    assert_eq!(suite.generate_cases(|_| Err("no validator")), Err("no validator"));
}

#[test]
fn suite_covers_every_ordering_of_few_scalars() {
    for (text, expected_count) in [
        ("a b c; 1 <= a, b, c <= 1e9", 13),
        ("a b c; 1 <= a <= b <= 99; 0 <= c <= 99", 8),
        ("a b; c d; |a|, |b|, |c|, |d| <= 1e9", 75),
    ] {
        let cases = parse_format(text).build_suite(1, &[], &[]).generate_cases(|_| Ok::<_, ()>(true)).unwrap();
        let orderings = cases.iter().map(|case| {
            let values = parse_lines(str::from_utf8(&case.bytes).unwrap()).concat();
            Vec::from_iter(values.iter().map(|value| values.iter().filter(|&other| other < value).count()))
        });
        assert_eq!(BTreeSet::from_iter(orderings).len(), expected_count, "{text}");
    }
}

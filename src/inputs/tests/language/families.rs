//! The families of an adaptive search, and the growth of a suite's cases.

use std::collections::{BTreeMap, BTreeSet};

use common::{InputFamily, InputRequest, VariableSet};
use inputs::{CompiledFormat, MAX_CASES, Size};

use crate::generation::TIGHT_FORMATS;
use crate::random_formats::generate_format;
use crate::{assert_round_trip, limit_values, parse_format, parse_lines, write_to_string};

fn generate_variants(format: &str, request: InputRequest, count: u64, sources: &[&str]) -> Vec<String> {
    let format = parse_format(format);
    let search = format.build_search(1, &[], sources);
    let inputs = (0..count).filter_map(|index| search.generate_variant(InputRequest { index, ..request }));
    inputs.map(|input| write_to_string(&format, &input)).collect()
}

fn create_request(family: InputFamily, parent: &str) -> InputRequest<'_> {
    InputRequest { parent: parent.as_bytes(), ..InputRequest::new(family, 0, Size::UNLIMITED) }
}

#[test]
fn every_family_generates_valid_inputs() {
    use InputFamily::{Extreme, Grown, Literal, Medium, Mutant, Ordering, Small, Tiled};
    let mut input_count = 0;
    for text in TIGHT_FORMATS.into_iter().map(|(text, _)| text.to_owned()).chain((0..30).map(generate_format)) {
        let Ok(format) = CompiledFormat::parse(&text) else { continue };
        let search = format.build_search(1, &[], &["f(0, 7, 9223372036854775807);"]);
        let Some(parent) = search.generate_max_input(0, limit_values(5)) else { continue };
        let parent = format.write(&parent);
        for family in [Small, Ordering, Extreme, Literal, Medium, Grown, Tiled].into_iter().chain([Mutant; 12]) {
            let request = InputRequest { parent: &parent, ..InputRequest::new(family, input_count, limit_values(60)) };
            let Some(input) = search.generate_variant(request) else { continue };
            assert_round_trip(&format, &input);
            input_count += 1;
        }
    }
    assert!(input_count > 400, "{input_count}");
}

#[test]
fn lists_every_ordering_with_ties() {
    for (format, expected) in [
        ("a b c d; 1 <= a, b, c, d <= 1e9", 75),
        ("a b c; 1 <= a, b, c <= 1e9; a + b > c; a + c > b; b + c > a", 13),
        ("a b; c; 1 <= a < b <= 100; 50 <= c <= 1000", 5),
        ("n; a[n]; 2 <= n <= 1000; |a| <= 1e9", 3 + 13 + 75 + 541),
    ] {
        let inputs = generate_variants(format, create_request(InputFamily::Ordering, ""), 700, &[]);
        let compare_pairs = |input: &String| {
            let values = parse_lines(input)[usize::from(format.starts_with('n'))..].concat();
            Vec::from_iter(values.iter().flat_map(|a| values.iter().map(move |b| a.cmp(b))))
        };
        assert_eq!(inputs.iter().map(compare_pairs).collect::<BTreeSet<_>>().len(), expected, "{format}");
    }
}

#[test]
fn limits_the_orderings_of_a_large_input() {
    let format = "a b c d e f; s; 1 <= a, b, c, d, e, f <= 1e9; s in [a-z]; |s| = 50000";
    let input_count = generate_variants(format, create_request(InputFamily::Ordering, ""), 200, &[]).len();
    assert!((1..=100).contains(&input_count), "{input_count}");
}

#[test]
fn lists_a_domain_that_is_too_large_for_an_exhaustive_search() {
    let inputs = generate_variants("a b; 1 <= a, b <= 80", create_request(InputFamily::Ordering, ""), 7000, &[]);
    assert_eq!(BTreeSet::from_iter(inputs).len(), 6400);
}

#[test]
fn combines_maximum_scalars_with_random_lists() {
    let format = "n k; a[n]; 1 <= n <= 50; 1 <= k, a <= 1e9";
    let lines = parse_lines(&generate_variants(format, create_request(InputFamily::MaxScalars, ""), 1, &[])[0]);
    assert_eq!((&lines[0][..], BTreeSet::from_iter(&lines[1]).len()), (&[50, 1_000_000_000][..], 50));
}

#[test]
fn mutants_keep_the_structure_of_their_parent() {
    let request = create_request(InputFamily::Mutant, "3\n11 22 33\n");
    let mutants = generate_variants("n; a[n]; 1 <= n <= 99; 1 <= a <= 1e6", request, 6000, &["if (x == 2*10**3 + 7)"]);
    for expected in ["12 23 34", "22 44 66", "999978 999989 1000000", "33 22 11", "11 22 33 44", "11 22 33 11 22 33"] {
        assert!(mutants.iter().any(|mutant| mutant.ends_with(&format!("\n{expected}\n"))), "{expected}");
    }
    assert!(mutants.iter().any(|mutant| mutant.contains("2007")));
    assert!(mutants.iter().any(|mutant| mutant.contains(&format!("11 {}", "22 ".repeat(18)))));
}

#[test]
fn tiles_rows_up_to_the_maximum_count() {
    let format = "n t; repeat n { s }; 1 <= n <= 500; s, t in [a-z]; 1 <= |s|, |t| <= 500; sum(|s|) <= 500";
    let inputs = generate_variants(format, create_request(InputFamily::Tiled, "1 q\nq\n"), 2, &[]);
    assert_eq!(inputs, vec![format!("500 q\n{}", "q\n".repeat(500)); 2]);
}

#[test]
fn only_exempt_variables_exceed_the_magnitude_limit() {
    let max_size = Size { value_count: 10, magnitude: 50 };
    let request = InputRequest::new(InputFamily::Extreme, 0, max_size);
    let request = InputRequest { exempt_variables: VariableSet::default().with(1), ..request };
    let inputs = generate_variants("n c p; 1 <= n, c <= 1e9; 1e8 <= p <= 1e9", request, 50, &[]);
    let rows: Vec<_> = inputs.iter().map(|input| parse_lines(input).remove(0)).collect();
    assert!(rows.iter().all(|row| row[0] <= 50 && row[2] == 100_000_000));
    assert!(rows.iter().any(|row| row[0] < 10 && row[1] == 1_000_000_000));
}

#[test]
fn grows_cases_that_a_validator_keeps_small() {
    let format = parse_format("n; a[n]; 1 <= n <= 2000; 1 <= a <= 1e9");
    let read_values = |bytes: &[u8]| parse_lines(str::from_utf8(bytes).unwrap()).remove(1);
    let has_one_unpaired_value = |values: &[i64]| {
        let mut counts = BTreeMap::new();
        values.iter().for_each(|value| *counts.entry(value).or_insert(0) += 1);
        values.len() % 2 == 1 && counts.len() == values.len().div_ceil(2) && counts.values().all(|&count| count <= 2)
    };
    for (max_length, expected) in [(2000, true), (20, false)] {
        let is_accepted = |bytes: &[u8]| {
            let values = read_values(bytes);
            Ok::<_, ()>(values.len() <= max_length && has_one_unpaired_value(&values))
        };
        let mut cases = format.build_suite(1, &[], &[]).generate_cases(is_accepted).unwrap();
        assert_eq!(format.build_search(1, &[], &[]).grow_cases(&mut cases, is_accepted), Ok(expected));
        assert!(cases.len() <= MAX_CASES && cases.iter().all(|case| is_accepted(&case.bytes) == Ok(true)));
        assert_eq!(cases.iter().filter(|case| read_values(&case.bytes).len() > 100).count() >= 5, expected);
    }
}

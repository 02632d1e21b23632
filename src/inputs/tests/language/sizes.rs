//! Constrained formats reach their stated sizes.

use std::collections::BTreeSet;

use common::CancellationToken;
use inputs::{CompiledFormat, Size};

use crate::{assert_round_trip, parse_format, parse_lines, write_to_string};

fn generate_lines(text: &str, seed: u64) -> Vec<Vec<i64>> {
    let format = parse_format(text);
    let input = format.generate_max_input(seed).unwrap();
    assert_round_trip(&format, &input);
    parse_lines(&write_to_string(&format, &input))
}

#[test]
fn constrained_inner_lists_keep_outer_size() {
    for (constraints, min_length) in [("a != i", 39), ("a != i; a != 1", 38), ("(a + i) % 2 = 1", 10)] {
        let layout = "n; repeat n as i { k a[k] }; 2 <= n <= 40; 0 <= k <= n; 1 <= a <= n; distinct(a)";
        let lines = generate_lines(&format!("{layout}; {constraints}"), 1);
        assert_eq!(lines[0], [40], "{constraints}");
        assert!(lines[1..].iter().all(|line| line[0] >= min_length), "{constraints}");
    }
}

#[test]
fn limited_sum_is_reached_with_varied_terms() {
    let text = "t; repeat t { n k }; 1 <= t <= 250; 1 <= k <= n <= 250; sum(n) <= 250";
    let inputs = BTreeSet::from_iter((0..3).map(|seed| generate_lines(text, seed)));
    assert_eq!(inputs.len(), 3);
    for lines in inputs {
        assert_eq!(lines[1..].iter().map(|line| line[0]).sum::<i64>(), 250);
        assert!(lines[1..].iter().any(|line| line[1] > 1));
    }
    let lines = generate_lines("n; a[n]; 1 <= n, a <= 250; sum(a) <= 250", 1);
    assert!(lines[0][0] >= 225 && lines[1].iter().any(|&value| value > 1));
}

#[test]
fn graphs_with_edge_conditions_reach_max_size() {
    for constraints in [
        "m = n - 1; tree(u, v); u < v; v - u <= 10",
        "m = n - 1; tree(u, v); u < v; 2 <= v - u <= 10",
        "m = n - 1; tree(u, v); |u - v| <= 3",
        "m = n - 1; tree(u, v); v < u; u <= 2 * v + 1",
        "connected(u, v); simple(u, v); (u + v) % 2 = 1",
        "acyclic(u, v); distinct(u, v); 1 <= v - u <= 9",
    ] {
        let layout = "n m; repeat m { u v }; 2 <= n <= 500; 1 <= m <= 1500; 1 <= u, v <= n";
        let lines = generate_lines(&format!("{layout}; {constraints}"), 1);
        assert!(matches!(lines[0][..], [500, 499 | 1500]), "{constraints}: {:?}", lines[0]);
    }
}

#[test]
fn dependent_values_and_primes_reach_max_size() {
    let product = "k; repeat k { n d e }; 1 <= k <= 300; 1 <= n, d, e <= 1e18; e*d <= 1e18; 1 <= n - e*d + 2 <= 1e9";
    assert_eq!(generate_lines(product, 1)[0], [300]);
    let primes = parse_format("n; a[n]; 1 <= n <= 300; 2 <= a <= 1e18; prime(a); increasing(a)");
    for style_index in 0..3 {
        let input = primes.build_search(1, &[], &[]).generate_max_input(style_index, Size::UNLIMITED).unwrap();
        assert_round_trip(&primes, &input);
        assert_eq!(primes.measure_size(&input).value_count, 300);
    }
}

#[test]
fn search_reaches_sizes_above_ten_million() {
    let format = parse_format("s; s in [a-z]; 1 <= |s| <= 10000001");
    let input = format.build_search(1, &[], &[]).generate_max_input(0, Size::UNLIMITED).unwrap();
    assert_eq!(input.texts(0)[0].len(), 10_000_001);
}

#[test]
fn streamed_text_equals_written_text() {
    let format = parse_format("n; a[n]; repeat n { x b[x] }; 1 <= n <= 3e4; |a|, |b| <= 1e18; 0 <= x <= 2");
    let (input, mut stream) = (format.generate_max_input(1).unwrap(), Vec::new());
    format.write_to(&input, &mut stream).unwrap();
    assert!(stream == format.write(&input));
    assert!(format.write_to(&input, &mut &mut [0; 1000][..]).is_err());
}

#[test]
fn cancellation_stops_parsing_and_generation() {
    let (text, token) = ("n; a[n]; 1 <= n <= 1e5; 1 <= a <= 1e9", CancellationToken::default());
    let format = CompiledFormat::parse_cancellable(text, &token).unwrap();
    let search = format.build_search(1, &[], &[]);
    assert!(search.generate_input(500, Size::UNLIMITED).is_some());
    token.cancel();
    assert!(search.generate_input(500, Size::UNLIMITED).is_none() && format.generate_max_input(1).is_none());
    assert_eq!(format.build_suite(1, &[], &[]).generate_cases(|_| Ok::<_, ()>(true)), Ok(Vec::new()));
    assert!(format.with_constraints("n <= 5").is_err());
}

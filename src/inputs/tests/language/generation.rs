//! The generator satisfies tight constraints at maximum size.

use std::collections::BTreeSet;

use inputs::Size;

use crate::{assert_round_trip, parse_format, parse_lines, write_to_string};

/// Returns the integers on each line of the largest input of `format`.
fn generate_max_lines(format: &str) -> Vec<Vec<i64>> {
    let format = parse_format(format);
    parse_lines(&write_to_string(&format, &format.generate_max_input(1).unwrap()))
}

/// Each format with the maximum value count of one variable. The largest input must reach 90% of that count.
pub const TIGHT_FORMATS: [(&str, u64); 30] = [
    ("n q; repeat q { l r }; 1 <= n, q <= 300; 1 <= l < r <= n", 300),
    ("n m; repeat n { a[m] }; 1 <= n, m <= 400; n * m <= 400; permutation(all a)", 400),
    (
        "t; repeat t { n m; repeat n { a[m] } }; 1 <= t, n, m <= 20; sum(n * m) <= 400; 1 <= a <= 400; distinct(all a)",
        400,
    ),
    ("n m; repeat m { u v }; 2 <= n <= 25; m = n(n-1)/2; 1 <= u < v <= n; simple(u, v)", 300),
    ("n m; repeat m { u v }; 2 <= n <= 20; m = n(n-1); 0 <= u, v < n; u != v; distinct(u, v)", 380),
    (
        "n m; repeat m { u v }; 2 <= n <= 25; 1 <= m <= 999; 1 <= u, v <= n; acyclic(u, v); distinct(u, v); connected(u, v)",
        300,
    ),
    (
        "t; repeat t { n m; repeat m { u v } }; 1 <= t <= 50; 1 <= n <= 300; 0 <= m <= 300; sum(n) <= 300; sum(m) <= 300; 1 <= u, v <= n; simple(u, v); connected(u, v)",
        300,
    ),
    ("n; p[n-1]; 1 <= n <= 301; 1 <= p <= index(p); tree(p, index(p) + 1)", 300),
    ("n k; repeat n-1 { u v }; 2 <= n <= 101; 1 <= u <= k < v <= n; tree(u, v)", 100),
    ("t; repeat t { n; p[n] }; 1 <= t <= 50; 1 <= n <= 300; sum(n) <= 300; permutation(p); p != index(p)", 300),
    ("n; a[n]; 1 <= n <= 300; 1 <= a <= 1e9; sum(a) = 301", 300),
    ("n; a[n]; n >= 1; a >= 1; sum(a) <= 45150; distinct(a)", 300),
    ("n; a[n]; 1 <= n <= 999; 1 <= a <= 1000; prime(a); increasing(a)", 168),
    ("n; a[n]; 1 <= n <= 999; 1 <= a <= 600; a % 2 = 1; distinct(a)", 300),
    ("n; a[n]; 1 <= n <= 300; |a| <= 1e9; sum(a) % 2 = 0; a != 0; count(a, 1) >= 1", 300),
    ("n; a[n]; b[n]; 1 <= n <= 300; 1 <= a <= b <= 1e9; increasing(a); nonincreasing(b)", 300),
    ("n; p[n]; 1 <= n <= 300; 0 < p <= 1; decimals(p) <= 3; sum(p) = 1", 300),
    ("n x; a[n]; 1 <= n <= 300; 1 <= x, a <= 1e9; count(a, x) = 1; nondecreasing(a)", 300),
    ("h w n; repeat n { x y }; 1 <= h, w <= 20; 1 <= n <= h * w; 1 <= x <= h; 1 <= y <= w; distinct(x, y)", 400),
    ("n; s; 1 <= n <= 301; s in [()]; |s| = n; count(s, \"(\") = n / 2", 300),
    (
        "t; repeat t { s }; 1 <= t <= 30; s in [01]; 1 <= |s| <= 300; sum(|s|) <= 300; count(s, \"0\") = count(s, \"1\")",
        300,
    ),
    ("n; repeat n { s }; 1 <= n <= 999; s in [ab]; |s| = 6; distinct(s)", 384),
    ("n; repeat n { s x }; 1 <= n <= 60; s in [a-z]; 1 <= |s| <= 5; increasing(s); 0 <= x <= |s|", 300),
    ("s; t; s, t in [ab]; 1 <= |s| <= 300; |t| = |s|; s != t", 300),
    (
        "h w; repeat h { row }; 1 <= h, w <= 20; row in [.#AB]; |row| = w; count(all row, \"A\") = 1; count(all row, \"B\") = 1",
        400,
    ),
    ("q; repeat q { either { \"+\" t x } or { \"-\" t } }; 1 <= q, t, x <= 300; increasing(t); distinct(x)", 300),
    ("repeat 1..300 { a b }; \"0 0\"; 0 <= a, b <= 1", 300),
    ("n; d[n]; 1 <= n <= 300; d in {N, S, E, W}; count(d, \"N\") = count(d, \"S\")", 300),
    ("n k; 1 <= k <= n <= 1e18; n % k = 0", 1),
    ("a b c; 1 <= a, b, c <= 1e9; a * b = c", 1),
];

#[test]
fn tight_formats_always_generate_and_reach_size_limits() {
    for (text, max_values) in TIGHT_FORMATS {
        let format = parse_format(text);
        let generator = format.build_search(5, &[], &[]);
        let inputs = (0..90).step_by(3).map(|round| generator.generate_input(round + 2, Size::UNLIMITED));
        for input in inputs.chain((0..6).map(|style| generator.generate_max_input(style, Size::UNLIMITED))) {
            assert_round_trip(&format, &input.unwrap_or_else(|| panic!("{text}")));
        }
        let value_count = format.measure_size(&format.generate_max_input(5).unwrap()).value_count;
        assert!(value_count * 10 >= max_values * 9 && value_count <= max_values, "{text}: {value_count}");
    }
}

#[test]
fn max_input_reaches_all_upper_bounds() {
    assert_eq!(generate_max_lines("n q; a[n]; b[q]; 1 <= n, q <= 500; 1 <= a, b <= 9")[0], [500, 500]);
    assert_eq!(generate_max_lines("n m; repeat n { a[m] }; 1 <= n, m <= 900; n * m <= 900; a = 0")[0], [30, 30]);
    assert_eq!(generate_max_lines("n m; repeat m { u v }; 1 <= m < n <= 500; 1 <= u, v <= n")[0], [500, 499]);
    let tests = generate_max_lines("t; repeat t { n a[n] }; 1 <= t <= 99; 1 <= n <= 100; sum(n) <= 500; a = 0");
    assert_eq!(tests.iter().map(|line| line[0]).collect::<Vec<_>>(), [5, 100, 100, 100, 100, 100]);
}

#[test]
fn generated_tree_is_connected() {
    let lines = generate_max_lines("n; repeat n-1 { u v }; 2 <= n <= 200; 1 <= u, v <= n; tree(u, v)");
    let mut visited = BTreeSet::from([1]);
    for _ in 0..200 {
        for edge in &lines[1..] {
            if edge.iter().any(|endpoint| visited.contains(endpoint)) {
                visited.extend(edge);
            }
        }
    }
    assert_eq!((lines.len(), visited), (200, (1..=200).collect()));
}

#[test]
fn complete_graph_contains_each_edge_once() {
    let lines = generate_max_lines("n m; repeat m { u v }; 1 <= n <= 40; 0 <= m <= 9999; 1 <= u, v <= n; simple(u, v)");
    let pairs: BTreeSet<_> = lines[1..].iter().map(|edge| (edge[0].min(edge[1]), edge[0].max(edge[1]))).collect();
    assert_eq!(pairs, (1..=40).flat_map(|v| (1..v).map(move |u| (u, v))).collect());
}

/// The fingerprint must be equal on all platforms. It may change between releases.
#[test]
fn generation_is_platform_independent() {
    let mut fingerprint = 0_u64;
    for (text, _) in TIGHT_FORMATS {
        let format = parse_format(text);
        let generator = format.build_search(7, &[], &[]);
        for input in [format.generate_max_input(7), generator.generate_input(500, Size::UNLIMITED)] {
            let bytes = input.map(|input| format.write(&input)).unwrap_or_default();
            fingerprint =
                bytes.iter().fold(fingerprint, |hash, &byte| hash.wrapping_mul(131).wrapping_add(byte.into()));
        }
    }
    assert_eq!(fingerprint, 18278829366391228187);
    let format = parse_format(TIGHT_FORMATS[0].0);
    assert_ne!(format.generate_max_input(7), format.generate_max_input(8));
}

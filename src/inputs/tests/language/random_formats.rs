//! Randomly composed formats generate only valid inputs that round-trip.

use inputs::{CompiledFormat, Size};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::assert_round_trip;

/// A layout fragment, its required constraints and its optional constraints. `#` is replaced by a unique suffix; `n`
/// and `m` are shared between fragments.
const FRAGMENTS: [(&str, &str, &[&str]); 12] = [
    (
        "x# y#",
        "-9 <= x#, y# <= 1e18",
        &["x# < y#", "x# + y# <= n", "x# * y# <= 1e18", "x# % 3 = 1", "prime(y#)", "x# != y# or x# = 0"],
    ),
    (
        "a#[n]",
        "0 <= a# <= 50",
        &[
            "distinct(a#)",
            "nondecreasing(a#)",
            "decreasing(a#)",
            "sum(a#) <= 5 * n",
            "sum(a#) % 2 = 1",
            "count(a#, 0) = 1",
            "a# != index(a#)",
            "a# <= m + n",
            "a# % 2 = 0",
        ],
    ),
    ("p#[n]", "permutation(p#)", &["p# != index(p#)", "increasing(p#)", "|p# - index(p#)| <= 3"]),
    (
        "repeat m { l# r# }",
        "1 <= l#, r# <= n",
        &[
            "l# <= r#",
            "l# != r#",
            "distinct(l#, r#)",
            "nondecreasing(l#)",
            "r# - l# <= 2",
            "simple(l#, r#)",
            "connected(l#, r#)",
            "acyclic(l#, r#)",
        ],
    ),
    (
        "repeat n-1 { u# v# w# }",
        "1 <= u#, v# <= n; tree(u#, v#); |w#| <= 1e9",
        &["u# < v#", "distinct(w#)", "w# != 0", "sum(w#) = 0"],
    ),
    (
        "repeat n { g#[m] }",
        "0 <= g# <= 200",
        &["distinct(all g#)", "increasing(g#)", "sum(all g#) <= 999", "count(all g#, 7) = 1"],
    ),
    (
        "repeat n { k# b#[k#] }",
        "0 <= k# <= 4; 1 <= b# <= n",
        &["distinct(b#)", "sum(k#) <= m + 2", "b# != index(k#)", "distinct(all b#)"],
    ),
    (
        "s#",
        "s# in [abc]; 0 <= |s#| <= 30",
        &["|s#| = n", "count(s#, \"a\") >= 2", "count(s#, \"b\") = count(s#, \"c\")", "s# != \"a\""],
    ),
    (
        "repeat n { row# }",
        "row# in [.*A]; 1 <= |row#| <= 9",
        &["|row#| = m", "distinct(row#)", "count(all row#, \"A\") = 1", "nondecreasing(row#)", "sum(|row#|) <= 20"],
    ),
    ("f#[m]", "-1 < f# < 1; decimals(f#) <= 2", &["increasing(f#)", "f# != 0", "sum(f#) <= 0.5"]),
    (
        "repeat m { either { \"+\" i# d# } or { \"?\" i# } }",
        "1 <= i# <= n; d# in {L, R, UP}",
        &["distinct(i#)", "nondecreasing(i#)", "count(d#, \"UP\") <= 1", "sum(i#) <= 20"],
    ),
    ("repeat 0..5 { e# h# }; \"0 0\"", "0 <= e# <= 2; h# in [01 ]; 1 <= |h#| <= 4", &["e# < |h#|", "distinct(h#)"]),
];

pub fn generate_format(seed: u64) -> String {
    compose_format(seed, &FRAGMENTS)
}

pub fn generate_element_format(seed: u64) -> String {
    compose_format(seed, &ELEMENT_FRAGMENTS)
}

fn compose_format(seed: u64, fragments: &[(&str, &str, &[&str])]) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut layout = vec!["n m".to_string()];
    let mut constraints = vec![format!("{} <= n <= 12; {} <= m <= 15", rng.random_range(1..3), rng.random_range(0..2))];
    for suffix in 0..rng.random_range(1..4) {
        let (lines, required_rules, optional_rules) = fragments[rng.random_range(0..fragments.len())];
        let sampled_rules = optional_rules.iter().filter(|_| rng.random_ratio(3, 2 * optional_rules.len() as u32 + 2));
        layout.push(lines.replace('#', &suffix.to_string()));
        let rules = [&required_rules].into_iter().chain(sampled_rules);
        constraints.extend(rules.map(|rule| rule.replace('#', &suffix.to_string())));
    }
    let mut layout = layout.join("\n");
    if rng.random_ratio(1, 3) {
        layout = format!("t; repeat t {{ {layout} }}");
        constraints.push("1 <= t <= 6; sum(n) <= 20".into());
    }
    format!("{layout}\n{}", constraints.join("\n"))
}

/// Fragments with `matches`, `balanced` or a connected grid, whose names no other fragment uses.
const PATTERN_FRAGMENTS: [&str; 8] = [
    r#"z; balanced(z, "()"); |z| = 2 * n"#,
    r#"z; balanced(z, "()[]"); 0 <= |z| <= 30; count(z, "]") = 2"#,
    r#"repeat m { z }; z in [()x]; balanced(z, "()"); 1 <= |z| <= 12"#,
    r#"z[n]; z matches "0|-?[1-9][0-9]*"; |z| <= 25; distinct(z)"#,
    r#"z; z matches "(ab|cde)+( x)?"; |z| <= 40"#,
    r#"repeat n { z }; z in [.*S]; |z| = m + 1; connected(all z, ".S"); count(all z, "S") = 1"#,
    r#"repeat m { z }; z in [.*]; 1 <= |z| <= 9; connected(all z, "*")"#,
    r#"repeat n { z[m] }; 0 <= z <= 3; connected(all z, 0, 2)"#,
];

/// Fragments with constraints on elements, in the form of [`FRAGMENTS`].
const ELEMENT_FRAGMENTS: [(&str, &str, &[&str]); 8] = [
    (
        "a#[n]",
        "0 <= a# <= 50",
        &[
            "a#[1] = 7",
            "a#[n] > m",
            "a#[i] != a#[i+1]",
            "a#_i <= a#_{i+1}",
            "|a#[i] - a#[i-1]| <= 9",
            "count(a# > 40) <= 2",
            "count(distinct a#) >= n / 2",
            "sum(a#) <= 30 * n",
            "distinct(a#)",
        ],
    ),
    ("p#[n]", "permutation(p#)", &["p#[n] = 1", "p#[p#[i]] = i", "count(p#[i] > p#[i+1]) <= 2", "p#_i <= i + 11"]),
    (
        "repeat n { g#[n] }",
        "|g#| <= 9",
        &["g#[i][i] = 0", "g#[i][j] = g#[j][i]", "count(g#[i][j] > 0) <= i", "count(all g# < 0) <= m", "0 in all g#"],
    ),
    (
        "s#",
        "s# in [a-p]; |s#| = n",
        &[
            "s#[i] = s#[n+1-i]",
            "count(distinct s#) <= 3",
            r#"s#[1] != "a""#,
            r#"count(s# = "b") <= 2"#,
            "s#[i] <= s#[i+1]",
        ],
    ),
    (
        "repeat n { row# }; x# y#",
        "row# in [.*A]; |row#| = m + 1; 1 <= x# <= n; 1 <= y# <= m + 1",
        &[
            r#"row#[x#][y#] = ".""#,
            r#"row#[1][1] != "*""#,
            r#"count(all row#, "A") <= 1"#,
            "row#[i][j] != row#[i+1][j]",
        ],
    ),
    (
        "repeat n { u# v# }; repeat m { b# c# }",
        "1 <= u#, v#, b#, c# <= 99",
        &["(b#, c#) in (u#, v#)", "b# in u#", "u# <= v#", "v#[i] < u#[i+1]", "count(distinct u#, v#) = n"],
    ),
    (
        "w#[n]; repeat m { either { \"+\" k# } or { \"?\" k# z# } }",
        "w#, z# in [ab]; 1 <= |w#|, |z#| <= 4; 1 <= k# <= n",
        &["z# in w#", "w#[i] != w#[i+1]", r#"w#[k#][1] = "a""#, "count(distinct w#) <= 4"],
    ),
    (
        "f#[n]; d#[n]",
        "|f#| <= 9; decimals(f#) <= 2; d# in {L, R, UP}",
        &["f#[i] + 0.5 <= f#[i+1]", "d#[i] != d#[i+1]", r#"d#[1] = "UP""#],
    ),
];

/// Like [`generate_format`], but a third of the formats also have a pattern, and a third constrain elements.
pub fn generate_any_format(seed: u64) -> String {
    let fragment = PATTERN_FRAGMENTS[seed as usize / 3 % PATTERN_FRAGMENTS.len()];
    match seed % 3 {
        0 => generate_format(seed),
        1 => generate_format(seed).replacen("n m", &format!("n m\n{fragment}"), 1),
        _ => generate_element_format(seed),
    }
}

/// Returns `XIAOHA_FUZZ_RUNS`, or `default_count` if it is unset.
pub fn get_run_count(default_count: u64) -> u64 {
    std::env::var("XIAOHA_FUZZ_RUNS").map_or(default_count, |value| value.parse().unwrap())
}

#[test]
fn generated_inputs_are_valid_and_round_trip() {
    let (mut rejected_formats, mut failed_formats, mut attempt_count) = (Vec::new(), Vec::new(), 0);
    for seed in 0..get_run_count(120) {
        let text = generate_any_format(seed);
        let Ok(format) = CompiledFormat::parse(&text) else {
            rejected_formats.push(text);
            continue;
        };
        let cases: Vec<_> = format.generate_max_input(seed).into_iter().collect();
        let generator = format.build_search(seed, &cases, &["puts(\"abc\"); x = 17"]);
        let inputs = (0..generator.get_round_count().unwrap_or(200).min(200))
            .step_by(17)
            .map(|round| generator.generate_input(round, Size::UNLIMITED));
        for input in inputs.chain((0..3).map(|style| generator.generate_max_input(style, Size::UNLIMITED))) {
            attempt_count += 1;
            match input {
                Some(input) => assert_round_trip(&format, &input),
                None => failed_formats.push(text.clone()),
            }
        }
    }
    assert!(rejected_formats.len() as u64 * 30 <= get_run_count(120), "{}", rejected_formats.join("\n\n"));
    let failure_count = failed_formats.len();
    failed_formats.dedup();
    assert!(failure_count * 200 <= attempt_count, "{}", failed_formats.join("\n\n"));
}

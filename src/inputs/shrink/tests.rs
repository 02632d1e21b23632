use std::collections::HashSet;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::model::{Format, Input};
use crate::{CompiledFormat, generate, io, solver};

const ARRAY: &str = "n; a[n]; 1 <= n <= 2e5; -1e9 <= a <= 1e9";
const TREE: &str = "n; repeat n-1 { u v }; 1 <= n <= 2e5; 1 <= u, v <= n; tree(u, v)";

/// Returns the minimal failing input, with `/` for each newline, and the number of distinct inputs tried.
#[track_caller]
fn shrink_input(format: &str, input: &str, is_failing: impl Fn(&InputView) -> bool) -> (String, usize) {
    let compiled_format = CompiledFormat::parse(format).unwrap();
    let format = &compiled_format.format;
    let input = compiled_format.read(input.replace('/', "\n").as_bytes()).unwrap();
    assert!(is_failing(&InputView(format, &input)));
    let (mut shrinker, mut tried_inputs) = (compiled_format.build_shrinker(input), HashSet::new());
    while let Some(candidate) = shrinker.find(|candidate| {
        tried_inputs.insert(candidate.input().clone()) && is_failing(&InputView(format, candidate.input()))
    }) {
        shrinker = candidate;
    }
    let text = String::from_utf8(compiled_format.write(shrinker.input())).unwrap();
    (text.strip_suffix('\n').unwrap().replace('\n', "/"), tried_inputs.len())
}

struct InputView<'a>(&'a Format, &'a Input);

impl InputView<'_> {
    fn get_list(&self, name: &str) -> &[i64] {
        self.1.numbers(self.0.find_var(name).unwrap())
    }

    fn get_value(&self, name: &str) -> i64 {
        self.get_list(name)[0]
    }

    fn get_texts(&self, name: &str) -> &[String] {
        self.1.texts(self.0.find_var(name).unwrap())
    }

    fn has_degree(&self, degree: usize) -> bool {
        let mut endpoints = [self.get_list("u"), self.get_list("v")].concat();
        endpoints.sort_unstable();
        endpoints.chunk_by(|a, b| a == b).any(|run| run.len() >= degree)
    }
}

fn create_rng() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(1)
}

fn format_array(numbers: impl IntoIterator<Item = i64>) -> String {
    let tokens: Vec<_> = numbers.into_iter().map(|number| number.to_string()).collect();
    format!("{}/{}", tokens.len(), tokens.join(" "))
}

fn generate_numbers(len: usize, max: i64) -> Vec<i64> {
    let mut rng = create_rng();
    (0..len).map(|_| rng.random_range(1..=max)).collect()
}

/// Formats the edges of a random tree with shuffled vertex labels.
fn format_tree(len: usize) -> String {
    let (mut rng, mut labels) = (create_rng(), Vec::from_iter(1..=len));
    labels.shuffle(&mut rng);
    (1..len).map(|vertex| format!("/{} {}", labels[rng.random_range(0..vertex)], labels[vertex])).collect()
}

#[test]
fn isolates_3_of_200_000_values_in_under_200_runs() {
    let mut values = generate_numbers(200_000, 999_000_000);
    let markers = [999_123_456, 999_555_555, 999_876_543];
    [values[17], values[101_234], values[199_000]] = markers;
    let has_markers = |input: &InputView| markers.iter().all(|marker| input.get_list("a").contains(marker));
    let (minimal_input, run_count) = shrink_input(ARRAY, &format_array(values.clone()), has_markers);
    assert_eq!(minimal_input, format_array(markers));
    assert!(run_count < 200, "{run_count}");

    let has_three_large_values =
        |input: &InputView| input.get_list("a").iter().filter(|&&a| a > 999_000_000).count() > 2;
    let (minimal_input, run_count) = shrink_input(ARRAY, &format_array(values), has_three_large_values);
    assert_eq!(minimal_input, format_array([999_000_001; 3]));
    assert!(run_count < 200, "{run_count}");
}

#[test]
fn reduces_related_values_together() {
    let has_equal_pair = |input: &InputView| input.get_list("a").array_windows().any(|[a, b]| a == b && *a > 40);
    assert_eq!(shrink_input(ARRAY, "5/9 -3 7777 7777 2", has_equal_pair).0, "2/41 41");
    let has_unit_gap = |input: &InputView| input.get_list("a").array_windows().any(|[a, b]| a - b == 1);
    assert_eq!(shrink_input(ARRAY, "4/5 90001 90000 3", has_unit_gap).0, "2/1 0");
    let pair = "a b; 1 <= a, b <= 1e18";
    let is_triple = |input: &InputView| input.get_value("b") == 3 * input.get_value("a");
    assert_eq!(shrink_input(pair, "1234567 3703701", is_triple).0, "1 3");
    assert_eq!(shrink_input(pair, "600 400", |input| input.get_value("a") + input.get_value("b") == 1000).0, "1 999");
}

#[test]
fn removes_values_and_changes_others_together() {
    let format = "n k; a[n]; 1 <= n <= 99; 1 <= k, a <= 1000";
    let equals_length = |input: &InputView| input.get_value("k") == input.get_value("n") + 1;
    assert_eq!(shrink_input(format, "9 10/5 5 5 5 5 5 5 5 5", equals_length).0, "1 2/1");
}

#[test]
fn halves_every_long_list() {
    let format = "n q; a[n]; repeat q { l r }; 1 <= n, q, a <= 99; 1 <= l <= r <= n";
    let format = CompiledFormat::parse(format).unwrap();
    let halve_lists = |text: &[u8]| format.build_shrinker(format.read(text).unwrap()).halve_lists();
    let input = halve_lists(b"4 4\n5 6 7 8\n1 3\n1 1\n3 3\n2 2\n").unwrap();
    assert_eq!(format.write(&input), b"2 2\n5 7\n1 2\n2 2\n");
    assert_eq!(halve_lists(b"1 1\n5\n1 1\n"), None);
}

#[test]
fn minimizes_length_of_overflowing_array() {
    let has_overflow = |input: &InputView| input.get_list("a").iter().sum::<i64>() > i32::MAX.into();
    let minimal_input = shrink_input(ARRAY, &format_array(generate_numbers(5000, 1_000_000)), has_overflow).0;
    assert_eq!(minimal_input, "3/147483648 1000000000 1000000000");
    let compute_product =
        |input: &InputView| input.get_list("a").iter().try_fold(1_i64, |product, &a| product.checked_mul(a));
    assert!(shrink_input(ARRAY, &format_array([99; 12]), |input| compute_product(input).is_none()).0.starts_with("3/"));
}

#[test]
fn shrinks_non_monotonic_failure() {
    assert_eq!(shrink_input("x; 1 <= x <= 1e18", "2199023255553", |input| input.get_value("x") % 7 == 5).0, "5");
}

#[test]
fn finds_min_failing_length_and_zeroes_values() {
    let (minimal_input, run_count) =
        shrink_input(ARRAY, &format_array(generate_numbers(5000, 99)), |input| input.get_value("n") > 1000);
    assert_eq!(minimal_input, format_array([0; 1001]));
    assert!(run_count < 200, "{run_count}");
}

#[test]
fn removes_whole_tests() {
    let format = "t; repeat t { n; a[n] }; 1 <= t, n, a <= 100; sum(n) <= 100";
    let input = "4/2/1 2/3/5 66 7/1/9/2/8 77";
    let is_failing = |input: &InputView| input.get_value("t") > 1 && input.get_list("a").last() > Some(&50);
    assert_eq!(shrink_input(format, input, is_failing).0, "2/1/1/1/51");
}

#[test]
fn renumbers_query_indices() {
    let format = "n q; a[n]; repeat q { l r }; 1 <= n, q, a <= 99; 1 <= l <= r <= n";
    let is_failing = |input: &InputView| {
        let get_element = |index: &i64| input.get_list("a")[*index as usize - 1];
        input.get_list("l").iter().zip(input.get_list("r")).any(|(l, r)| (get_element(l), get_element(r)) == (42, 17))
    };
    assert_eq!(shrink_input(format, "8 3/5 6 42 8 9 17 3 2/1 8/3 6/2 2", is_failing).0, "2 1/42 17/1 2");
}

#[test]
fn preserves_tree_structure() {
    let (minimal_input, run_count) =
        shrink_input(TREE, &format!("3000{}", format_tree(3000)), |input| input.has_degree(3));
    assert_eq!(minimal_input, "4/1 2/1 3/1 4");
    assert!(run_count < 200, "{run_count}");

    let parents = "n; p[n-1]; 1 <= n <= 99; 1 <= p <= index(p); tree(p, index(p) + 1)";
    let is_deep = |input: &InputView| {
        let get_parent = |&vertex: &i64| input.get_list("p").get(usize::try_from(vertex - 2).ok()?).copied();
        (1..=input.get_value("n")).any(|leaf| std::iter::successors(Some(leaf), get_parent).count() > 3)
    };
    assert_eq!(shrink_input(parents, "9/1 1 2 3 3 6 2 7", is_deep).0, "4/1 2 3");
}

#[test]
fn preserves_simple_connected_graph() {
    let format = "n m; repeat m { u v }; 1 <= n, m <= 99; 1 <= u, v <= n; simple(u, v); connected(u, v)";
    let cycle = "7 8/1 5/5 2/2 7/7 3/3 6/6 1/4 2/4 6";
    assert_eq!(shrink_input(format, cycle, |input| input.get_value("m") >= input.get_value("n")).0, "3 3/1 2/1 3/2 3");
}

#[test]
fn removes_unreferenced_vertices() {
    let format = "n m; repeat m { u v }; s; 1 <= n <= 1e9; 1 <= m <= 9; 0 <= u, v, s < n";
    let contains_source = |input: &InputView, list: &str| input.get_list(list).contains(&input.get_value("s"));
    let is_failing = |input: &InputView| contains_source(input, "v") && !contains_source(input, "u");
    assert_eq!(shrink_input(format, "900000000 2/7 8888/654321 99999/99999", is_failing).0, "2 1/1 0/0");
}

#[test]
fn preserves_permutation_order_or_cycles() {
    let format = "n; p[n]; 1 <= n <= 99; permutation(p)";
    let has_two_descents = |input: &InputView| input.get_list("p").array_windows().any(|[a, b, c]| a > b && b > c);
    assert_eq!(shrink_input(format, "8/2 8 6 3 7 1 4 5", has_two_descents).0, "3/3 2 1");
    let is_single_cycle = |input: &InputView| {
        let get_successor = |&index: &i64| Some(input.get_list("p")[index as usize - 1]).filter(|&next| next != 1);
        input.get_value("n") > 2 && std::iter::successors(Some(1), get_successor).count() == input.get_list("p").len()
    };
    assert_eq!(shrink_input(format, "8/5 7 6 8 2 4 3 1", is_single_cycle).0, "3/2 3 1");
}

#[test]
fn removes_grid_rows_and_columns() {
    let format = "h w; repeat h { row }; 1 <= h, w <= 9; row in [.#A]; |row| = w; count(all row, \"A\") = 1";
    let is_failing = |input: &InputView| input.get_texts("row").iter().any(|row| row.contains("#A"));
    assert_eq!(shrink_input(format, "3 5/#..#./.##A#/#...#", is_failing).0, "1 2/#A");
    let matrix = "n; repeat n { a[n] }; 1 <= n <= 9; 0 <= a <= 99";
    let is_off_diagonal = |input: &InputView| {
        let n = input.get_value("n") as usize;
        input.get_list("a").iter().enumerate().any(|(index, &a)| a == 77 && index / n != index % n)
    };
    assert_eq!(shrink_input(matrix, "3/1 2 77/4 5 6/7 8 9", is_off_diagonal).0, "2/0 0/77 0");
}

#[test]
fn shortens_and_simplifies_strings() {
    let format = "s; s in [a-zA-Z0-9 ]; 1 <= |s| <= 99";
    let has_repeat = |input: &InputView| input.get_texts("s")[0].as_bytes().array_windows().any(|[a, b]| a == b);
    assert_eq!(shrink_input(format, "Hello World 42", has_repeat).0, "aa");
    let brackets = "n; s; 2 <= n <= 99; s in [()]; |s| = n; count(s, \"(\") = n / 2";
    assert_eq!(shrink_input(brackets, "10/()(()(()))", |input| input.get_texts("s")[0].contains("((")).0, "4/(())");
}

#[test]
fn removes_decimal_digits() {
    let format = "x y; 0 < x, y <= 100; decimals(x) <= 4; decimals(y) <= 4";
    assert_eq!(shrink_input(format, "73.1259 0.50", |input| input.get_value("x") > 25_000).0, "3 1");
    assert_eq!(shrink_input(format, "73.1259 12.5", |input| input.get_value("x") % 10_000 != 0).0, "0.1 1");
}

#[test]
fn shrinks_within_sparse_domain() {
    let format = "p; 2 <= p <= 1e6; prime(p)";
    assert_eq!(shrink_input(format, "999983", |input| input.get_value("p") > 1000).0, "1009");
}

#[test]
fn shrinks_open_lists_and_either_blocks() {
    let format = "repeat 1..99 { either { \"add\" x } or { \"pop\" } }; \"end\"; 1 <= x <= 99";
    let input = "add 5/pop/add 70/pop/add 9/end";
    assert_eq!(shrink_input(format, input, |input| input.get_list("x").iter().any(|&x| x > 9)).0, "add 10/end");
}

#[test]
fn repair_preserves_valid_values() {
    let CompiledFormat { format, roles } =
        &CompiledFormat::parse("n; a[n]; 1 <= n <= 9; 1 <= a <= 99; distinct(a)").unwrap();
    let (mut input, a) = (io::read_input(format, b"3\n10 20 30").unwrap(), format.find_var("a").unwrap());
    input.numbers_mut(a)[2] = 10;
    let repaired_input = generate::repair_with_generator(format, roles, &input).unwrap();
    assert!(matches!(*repaired_input.numbers(a), [10, 20, last] if last != 10), "{repaired_input:?}");
}

#[test]
fn updates_count_after_row_removal() {
    let format = &CompiledFormat::parse("n; a[n]; b[n]; 1 <= n <= 9; 1 <= a <= b <= 9").unwrap().format;
    let (input, a) = (io::read_input(format, b"3\n1 2 3\n4 5 6\n").unwrap(), format.find_var("a").unwrap());
    let mut new_input = input.with_rows(format, format.vars[a].table, &[0, 2]);
    assert!(io::validate_input(format, &new_input).is_err());
    solver::update_counts(format, &mut new_input);
    assert_eq!(io::write_input(format, &new_input), b"2\n1 3\n4 6\n");
    assert_eq!(solver::find_range(format, &new_input, a, 1), Some((1, 6)));
}

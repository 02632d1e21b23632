//! Counts the operations of a model of each algorithm, on the family's input and on a random one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};

use super::hash_tables::BUCKET_COUNTS;
use super::quicksort::Partition;
use super::{ArrayFamily, Family, GraphFamily, SeededRng};
use crate::CompiledFormat;

type Lines = Vec<Vec<i64>>;

const GRAPH_FORMATS: [&str; 5] = [
    "n m; repeat m { u v w }; 1 <= n <= 1000; 0 <= m <= 2000; 1 <= u, v <= n; 1 <= w <= 1e9",
    "n m; repeat m { u v w }; 2 <= n <= 2000; 1 <= m <= 2000; 1 <= u < v <= n; 1 <= w <= 1e4; distinct(u, v)",
    "n m; repeat m { u v w }; 2 <= n, m <= 2000; 1 <= u, v <= n; 0 <= w <= 1e9; simple(u, v); connected(u, v)",
    "n m s; repeat m { u v w }; 2 <= n <= 1000; 1 <= m <= 2000; 0 <= s, u, v < n; u != v; 1 <= w <= 1e9",
    "t; repeat t { n m; repeat m { u v w } }; 1 <= t <= 99; 2 <= n, m <= 2000; 1 <= u, v <= n; 1 <= w <= 1e9; \
     sum(n) <= 2000; sum(m) <= 2000",
];

/// Returns the text of the family's input, or of a random input for `None`.
#[track_caller]
fn generate_text(format: &str, family: Option<Family>) -> String {
    let compiled = CompiledFormat::parse(format).unwrap();
    let input = match family {
        Some(family) => {
            let families = Family::list_applicable(&compiled.format, &compiled.roles);
            assert!(families.iter().any(|(_, other)| *other == family), "{family:?} does not apply to {format}");
            family.generate_input(&compiled.format, &compiled.roles, &mut SeededRng::new(1, 0, 0))
        }
        None => compiled.generate_max_input(1),
    };
    let bytes = compiled.write(&input.unwrap_or_else(|| panic!("no input of {family:?} for {format}")));
    compiled.read(&bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Asserts that the family costs over `min_cost` operations, and a random input under a tenth of that.
#[track_caller]
fn assert_worst_case(format: &str, family: Family, min_cost: usize, count_operations: impl Fn(&Lines) -> usize) {
    let [cost, random_cost] = [Some(family), None].map(|family| {
        let parse_line = |line: &str| line.split_whitespace().map(|token| token.parse().unwrap()).collect();
        count_operations(&generate_text(format, family).lines().map(parse_line).collect())
    });
    assert!(cost > min_cost && random_cost < min_cost / 10, "{family:?} on {format}: {cost}, {random_cost}");
}

/// Returns the adjacency lists of the last lines of three numbers, and the first vertex.
fn build_adjacency(lines: &Lines, is_directed: bool) -> (Vec<Vec<(usize, i64)>>, usize) {
    let mut adjacency = vec![Vec::new(); 2001];
    for edge in lines[1..].iter().filter(|line| line.len() == 3) {
        adjacency[edge[0] as usize].push((edge[1] as usize, edge[2]));
        adjacency[edge[1] as usize].extend((!is_directed).then_some((edge[0] as usize, edge[2])));
    }
    (adjacency, lines[0].get(2).map_or(1, |&source| source as usize))
}

#[test]
fn spfa_takes_quadratic_time() {
    for (format, is_directed) in GRAPH_FORMATS.into_iter().flat_map(|format| [(format, true), (format, false)]) {
        assert_worst_case(format, Family::Graph(GraphFamily::Spfa), 200_000, |lines| {
            let (adjacency, source) = build_adjacency(lines, is_directed);
            let (mut distances, mut is_queued) = (vec![i64::MAX; adjacency.len()], vec![false; adjacency.len()]);
            let (mut queue, mut scan_count) = (VecDeque::from([source]), 0);
            distances[source] = 0;
            while let Some(from) = queue.pop_front() {
                is_queued[from] = false;
                scan_count += adjacency[from].len();
                for &(to, weight) in &adjacency[from] {
                    if distances[from] + weight < distances[to] {
                        distances[to] = distances[from] + weight;
                        queue.extend((!std::mem::replace(&mut is_queued[to], true)).then_some(to));
                    }
                }
            }
            scan_count
        });
    }
}

#[test]
fn dijkstra_without_stale_check_takes_quadratic_time() {
    for (format, is_directed) in GRAPH_FORMATS.into_iter().flat_map(|format| [(format, true), (format, false)]) {
        assert_worst_case(format, Family::Graph(GraphFamily::Dijkstra), 200_000, |lines| {
            let (adjacency, source) = build_adjacency(lines, is_directed);
            let (mut distances, mut scan_count) = (vec![i64::MAX; adjacency.len()], 0);
            let mut heap = BinaryHeap::from([Reverse((0, source))]);
            distances[source] = 0;
            while let Some(Reverse((_, from))) = heap.pop() {
                scan_count += adjacency[from].len();
                for &(to, weight) in &adjacency[from] {
                    if distances[from] + weight < distances[to] {
                        distances[to] = distances[from] + weight;
                        heap.push(Reverse((distances[to], to)));
                    }
                }
            }
            scan_count
        });
    }
}

#[test]
fn unbalanced_union_find_builds_a_deep_chain() {
    let formats = [
        "n; repeat n-1 { u v }; 2 <= n <= 2000; 1 <= u < v <= n; tree(u, v)",
        "n q; repeat q { t u v }; 1 <= n, q <= 4000; t in {0, 1}; 0 <= u, v < n",
        "n q; repeat q { either { \"0\" u v } or { \"1\" u v } }; 1 <= n, q <= 4000; 1 <= u, v <= n",
    ];
    for (format, is_mirrored) in formats.into_iter().flat_map(|format| [(format, true), (format, false)]) {
        let text = generate_text(format, Some(Family::Graph(GraphFamily::UnionFind { is_mirrored })));
        let (mut parents, mut step_count) = (Vec::from_iter(0..=4000), 0);
        for line in text.lines().skip(1) {
            let numbers: Vec<usize> = line.split(' ').map(|token| token.parse().unwrap()).collect();
            let [u, v] = [2, 1].map(|offset| {
                let mut vertex = numbers[numbers.len() - offset];
                while parents[vertex] != vertex {
                    (vertex, step_count) = (parents[vertex], step_count + 1);
                }
                vertex
            });
            if numbers.len() == 2 || numbers[0] == 0 {
                if is_mirrored { parents[v] = u } else { parents[u] = v }
            }
        }
        assert!(step_count > 1_000_000, "{format}: {step_count}");
    }
}

#[test]
fn chains_and_grids_have_maximum_depth() {
    let join_numbers = |numbers: std::ops::Range<i64>| Vec::from_iter(numbers.map(|n| n.to_string())).join(" ");
    let chain = Some(Family::Array(ArrayFamily::Chain));
    for rule in ["1 <= p <= n; tree(p, index(p) + 1)", "1 <= p <= index(p)"] {
        let text = generate_text(&format!("n; p[n-1]; 2 <= n <= 2000; {rule}"), chain);
        assert_eq!(text, format!("2000\n{}\n", join_numbers(1..2000)));
    }
    let cycle = generate_text("n; p[n]; 1 <= n <= 2000; permutation(p)", chain);
    assert_eq!(cycle, format!("2000\n{} 1\n", join_numbers(2..2001)));
    let path = generate_text(GRAPH_FORMATS[0], Some(Family::Graph(GraphFamily::Path)));
    assert!(path.lines().skip(1).zip(1..1000).all(|(line, from)| line.starts_with(&format!("{from} {} ", from + 1))));
    let format = "h w; repeat h { row }; 2 <= h, w <= 50; row in [.#S]; |row| = w; count(all row, \"S\") = 1";
    assert_eq!(generate_text(format, Some(Family::OpenGrid(1))).matches('.').count(), 2499);
}

#[test]
fn keys_collide_in_growing_tables() {
    for (version, rule) in [(0, ""), (1, ""), (2, ""), (0, "distinct(a)"), (0, "increasing(a)")] {
        let format = format!("n; a[n]; 1 <= n <= 1e4; 1 <= a <= 1e9; {rule}");
        assert_worst_case(&format, Family::Array(ArrayFamily::GrowingTable(version)), 10_000_000, |lines| {
            let (mut keys, mut chain_lengths, mut index, mut cost) = (BTreeSet::new(), BTreeMap::new(), 0, 0);
            for &key in &lines[1] {
                cost += chain_lengths.get(&(key % BUCKET_COUNTS[version][index])).unwrap_or(&0);
                if keys.insert(key) {
                    let is_full = keys.len() as i64 > BUCKET_COUNTS[version][index];
                    if is_full {
                        (index, chain_lengths) = (index + 1, BTreeMap::new());
                    }
                    for key in if is_full { keys.range(..) } else { keys.range(key..=key) } {
                        *chain_lengths.entry(key % BUCKET_COUNTS[version][index]).or_insert(0) += 1;
                    }
                }
            }
            cost
        });
    }
}

#[test]
fn last_key_has_a_long_python_probe_sequence() {
    for run_length in [1, 10] {
        assert_worst_case(
            "n; a[n]; 1 <= n <= 1e4; 1 <= a <= 1e9",
            Family::Array(ArrayFamily::PythonTable),
            1000,
            |lines| {
                let (key, mask) = (lines[1][9999], (1 << 13) - 1);
                let slots = BTreeSet::from_iter(lines[1][..4000].iter().map(|key| key & mask));
                let (mut slot, mut perturbation, mut probe_count) = (key & mask, key, 0);
                while (slot..=mask.min(slot + run_length - 1)).all(|slot| slots.contains(&slot)) {
                    perturbation >>= 5;
                    (slot, probe_count) = ((5 * slot + perturbation + 1) & mask, probe_count + run_length as usize);
                }
                probe_count
            },
        );
    }
}

/// Returns the total length of the ranges that median-of-three quicksort partitions.
fn count_quicksort_steps(partition: Partition, mut values: &mut [i64]) -> usize {
    let mut step_count = 0;
    while let length @ 3.. = values.len() {
        let mut samples = [0, length / 2, length - 1];
        samples.sort_by_key(|&index| values[index]);
        let pivot = values[samples[1]];
        match partition {
            Partition::Stable => values.sort_by_key(|value| value.cmp(&pivot)),
            Partition::PivotFirst => {
                values.swap(0, samples[1]);
                let mut end = 0;
                for index in 1..length {
                    if values[index] < pivot {
                        end += 1;
                        values.swap(end, index);
                    }
                }
                values.swap(0, end);
            }
            Partition::TwoPointers => {
                let (mut left, mut right) = (0, length - 1);
                while left < right {
                    left += values[left..].iter().position(|&value| value >= pivot).unwrap();
                    right = values[..=right].iter().rposition(|&value| value <= pivot).unwrap();
                    values.swap(left, right);
                }
            }
        }
        let pivot_index = values.iter().position(|&value| value == pivot).unwrap();
        let (left, right) = values.split_at_mut(pivot_index);
        let (short, long) = if left.len() < right.len() { (left, &mut right[1..]) } else { (&mut right[1..], left) };
        (step_count, values) = (step_count + length + count_quicksort_steps(partition, short), long);
    }
    step_count
}

#[test]
fn quicksort_takes_quadratic_time() {
    for partition in [Partition::TwoPointers, Partition::PivotFirst, Partition::Stable] {
        let mut ranks = super::quicksort::build_killer_ranks(partition, 1001);
        assert!(count_quicksort_steps(partition, &mut ranks.clone()) > 240_000, "{partition:?}");
        SeededRng::new(1, 0, 0).shuffle(&mut ranks);
        assert!(count_quicksort_steps(partition, &mut ranks) < 24_000, "{partition:?}");
        let family = Some(Family::Array(ArrayFamily::Quicksort(partition)));
        assert!(generate_text("n; p[n]; 1 <= n <= 1e4; permutation(p)", family).starts_with("9999\n"));
    }
}

#[test]
fn thue_morse_strings_collide() {
    let hash_text = |text: &str, base: u64| {
        text.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(base).wrapping_add(byte.into()))
    };
    let generate_words = |format: &str| {
        let text = generate_text(&format!("{format}; s in [a-z]"), Some(Family::ThueMorse));
        Vec::from_iter(text.split_whitespace().map(String::from))
    };
    let assert_collision = |a: &str, b: &str, base| assert!(a != b && hash_text(a, base) == hash_text(b, base));
    let words = generate_words("n; s; l r; 1 <= l <= r <= n <= 2e5; |s| = n");
    assert_collision(&words[1][..1024], &words[1][1024..], 131);
    assert_eq!(words[2..], ["1", "2048"]);
    let words = generate_words("n; repeat n { s }; 1 <= n <= 1e4; 1 <= |s| <= 1500; distinct(s)");
    assert_collision(&words[1], &words[2], 13_331);
    assert_collision(&words[3], &words[4], 26);
    let words = generate_words("s; t; t in [a-z]; 1 <= |t| < |s| <= 1e6");
    assert_collision(&words[0][..1024], &words[1], 131);
}

#[test]
fn skips_families_that_constraints_exclude() {
    let compiled = CompiledFormat::parse("n; a[n]; 1 <= n <= 1e4; 1 <= a <= 1e9; a % 2 = 0").unwrap();
    let search = compiled.build_search(1, &[], &[]);
    let styles = search.list_adversarial_styles(true);
    assert!(!styles.is_empty() && styles.iter().all(|&style| search.generate_adversarial_input(style).is_none()));
    let small_format = CompiledFormat::parse("n; a[n]; 1 <= n <= 100; 1 <= a <= 1e9").unwrap();
    assert_eq!(Family::list_applicable(&small_format.format, &small_format.roles), []);
}

use crate::{CompiledFormat, Input};

const ARRAY: &str = "n; a[n]; 1 <= n <= 2e5; -1e9 <= a <= 1e9";
const TESTS: &str = "t; repeat t { n; a[n] }; 1 <= t, n, a <= 9";
const TREE: &str = "n; repeat n-1 { u v w }; 1 <= n, w <= 99; 1 <= u, v <= n; tree(u, v)";

fn parse_input(format: &str, input: &str) -> (CompiledFormat, Input) {
    let format = CompiledFormat::parse(format).unwrap();
    let input = format.read(input.replace('/', "\n").as_bytes()).unwrap();
    (format, input)
}

#[track_caller]
fn has_property(format: &str, input: &str, answer: &str, description: &str) -> bool {
    let (format, input) = parse_input(format, input);
    let properties = format.describe_input(&input, answer.as_bytes());
    properties.iter().find(|property| property.description == description).expect("no such property").is_satisfied
}

#[test]
fn properties_distinguish_inputs() {
    let graph = "n m; repeat m { u v }; 1 <= n <= 1e9; 0 <= m <= 9; 1 <= u, v <= n; simple(u, v)";
    let queries = "n q; repeat q { either { \"add\" x } or { \"sum\" l r } }
        1 <= n, q, x <= 9; 1 <= l <= r <= n";
    let text = "s; d; s in [a-zA-Z]; 1 <= |s| <= 99; d in {N, S}";
    for (format, description, matching_input, other_input) in [
        (ARRAY, "where `n` is 1", "1/5", "2/1 1"),
        (ARRAY, "where `a` has equal values", "3/4 5 4", "3/4 5 6"),
        (ARRAY, "where some `a` is negative", "2/1 -1", "2/0 1"),
        (ARRAY, "where `a` has only negative values", "2/-1 -1", "2/0 -1"),
        (ARRAY, "where `a` is not sorted", "2/2 1", "2/1 1"),
        (ARRAY, "where some `a` is over 46,340", "1/46341", "1/46340"),
        (ARRAY, "where some `a` is under -100", "1/-101", "1/-100"),
        (ARRAY, "where `a` adds up to over 2^31 - 1", "3/1000000000 1000000000 147483648", "1/9"),
        (TESTS, "with more than one test", "2/1/1/1/1", "1/2/1 1"),
        (TESTS, "where `a` has equal values", "2/1/1/2/3 3", "2/1/1/1/1"),
        (TREE, "where the tree is not a path", "4/1 2 1/2 3 1/2 4 1", "4/1 2 1/1 3 1/2 4 1"),
        (TREE, "where some `v` is under `u`", "2/2 1 1", "2/1 2 1"),
        (graph, "where the graph is not connected", "1000000000 1/1 2", "2 1/1 2"),
        (graph, "where the graph has a cycle", "4 3/2 3/3 4/4 2", "4 3/2 3/3 4/4 1"),
        (queries, "with a `sum` line", "3 1/sum 1 2", "3 1/add 1"),
        (queries, "where some `r` equals `l`", "3 1/sum 2 2", "3 1/sum 1 2"),
        (queries, "where some `r` equals `n`", "3 1/sum 1 3", "3 1/sum 1 2"),
        (text, "where `s` is a palindrome", "aba/N", "ab/N"),
        (text, "where `s` has a capital letter", "aB/N", "ab/N"),
        (text, "where `|s|` is 1", "a/N", "ab/N"),
        (text, "where `d` is `S`", "a/S", "a/N"),
    ] {
        let results = [matching_input, other_input].map(|input| has_property(format, input, "", description));
        assert_eq!(results, [true, false], "{description}");
    }
}

#[test]
fn detects_answer_overflow() {
    let overflows_i32 = |answer| has_property(ARRAY, "1/1", answer, "where the answer is over 2^31 - 1");
    assert!(overflows_i32("7\n2147483648\n") && !overflows_i32("2147483647\n") && !overflows_i32("inf\n"));
}

#[test]
fn floating_point_limits_are_not_integer_limits() {
    let (format, input) = parse_input("x; 0 <= x <= 1e18", "1");
    let properties = format.describe_input(&input, b"1");
    let get_flags = |description| {
        let property = properties.iter().find(|property| property.description == description).unwrap();
        (property.is_integer_limit, property.needs_answer)
    };
    assert_eq!(get_flags("where `x` is over 2^31 - 1"), (true, false));
    assert_eq!(get_flags("where `x` is over 2^53"), (false, false));
    assert_eq!(get_flags("where the answer is over 2^63 - 1"), (true, true));
    assert_eq!(get_flags("where the answer is over 2^53"), (false, true));
}

#[test]
fn property_list_depends_only_on_format() {
    let list_descriptions = |input| {
        let (format, input) = parse_input(TREE, input);
        Vec::from_iter(format.describe_input(&input, b"").into_iter().map(|property| property.description))
    };
    assert_eq!(list_descriptions("1"), list_descriptions("3/1 2 5/2 3 5"));
    assert_eq!(list_descriptions("1")[0], "where `n` is 1");
}

#[test]
fn annotates_lines_with_variable_names() {
    let (format, input) = parse_input(TESTS, "2/1/7/3/1 2 3");
    let expected = "2       t\n1       n\n7       a[n]\n3       n\n1 2 3   a[n]\n";
    assert_eq!(format.annotate_input(&input).unwrap(), expected);
    assert_eq!(format.describe_size(&input), "t = 2, n <= 3");
    let (format, wide_input) = parse_input(ARRAY, &format!("40/{}", "1 ".repeat(40)));
    assert_eq!(format.annotate_input(&wide_input), None);
}

#[test]
fn renders_only_small_graphs() {
    let (format, input) = parse_input(TREE, "3/1 2 77/3 1 88");
    let svg = format.render_svg(&input).unwrap();
    assert_eq!((svg.matches("<circle").count(), svg.matches("<path").count()), (3, 2));
    assert!(svg.contains(">77<") && svg.contains(">88<"));
    let star_edges: String = (2..=30).map(|leaf| format!("/1 {leaf} 1")).collect();
    for (format, input) in [parse_input(TREE, &format!("30{star_edges}")), parse_input(ARRAY, "1/1")] {
        assert_eq!(format.render_svg(&input), None);
    }
}

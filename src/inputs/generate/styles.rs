//! Predefined input styles, modeled on handwritten test cases and ordered by priority.

use super::graphs::TreeShape;
use super::numbers::{Distribution, ListPattern};
use super::patterns::describe_pattern_shape;
use super::plan::{AspectRatio, Style, TestCount};
use super::random::SeededRng;
use super::text_generator::TextShape;
use crate::analysis::VariableRoles;
use crate::model::{Expr, Format, ROOT, Rule, Shape};

/// Returns the styles applicable to `format`, each with its description.
pub(crate) fn list_styles(format: &Format, roles: &VariableRoles) -> Vec<(&'static str, Style)> {
    let base_style = Style::UNIFORM;
    let iter_vars = || format.vars.iter().zip(&roles.vars);

    let iter_numbers = |is_excluded: fn(Shape) -> bool| {
        let numbers = iter_vars().filter(|(var, role)| var.is_number() && !role.is_size);
        numbers.filter(move |(_, role)| !role.shapes.iter().copied().any(is_excluded))
    };
    let has_list = |is_excluded| iter_numbers(is_excluded).any(|(var, _)| var.table != ROOT);
    let has_numbers = iter_numbers(|shape| shape.is_graph() || shape == Shape::Permutation).next().is_some();
    let allows_repeats = has_list(|shape| shape.is_graph() || shape.is_distinct());
    let is_sortable = has_list(|shape| shape.is_graph() || shape.is_order());
    let has_graphs = !roles.graphs.is_empty();
    let can_be_dense = iter_vars().any(|(_, role)| role.edge_table.is_some())
        && !roles.graphs.iter().any(|graph| graph.has_shape(Shape::Tree));
    let has_strings = iter_vars().any(|(var, _)| var.is_text());
    let has_tests = iter_vars().any(|(_, role)| role.counts_tests);
    let has_size_product = format.rules.iter().filter_map(Rule::as_condition).any(|condition| {
        let sizes = format.collect_all_vars(condition);
        let is_simple_bound =
            matches!(condition, Expr::Compare(_, left, right) if left.as_var().is_some() || right.as_var().is_some());
        !is_simple_bound && sizes.len() > 1 && sizes.iter().all(|&var| roles.vars[var].is_size)
    });

    let with_distribution = |distribution| Style { distribution: Some(distribution), ..base_style };
    let with_pattern = |pattern| Style { pattern: Some(pattern), ..base_style };
    let with_tree = |shape| Style { tree_shape: Some(shape), ..base_style };
    let with_text = |shape| Style { text_shape: Some(shape), ..base_style };
    let many_small_lists = Style { test_count: TestCount::Many, ..with_distribution(Distribution::Small(5)) };
    let max_value_path = Style { tree_shape: Some(TreeShape::Path), ..with_distribution(Distribution::High(0)) };
    let styles = [
        (true, "random", base_style),
        (has_numbers, "the highest values", with_distribution(Distribution::High(0))),
        (has_graphs, "a path", with_tree(TreeShape::Path)),
        (has_strings, "one character repeated", with_text(TextShape::Constant)),
        (has_tests, "many short lists", Style { test_count: TestCount::Many, ..base_style }),
        (has_numbers, "the lowest values", with_distribution(Distribution::Low(0))),
        (has_tests && has_numbers, "many short lists of small values", many_small_lists),
        (has_graphs, "a star", with_tree(TreeShape::Star)),
        (is_sortable, "ascending values", with_pattern(ListPattern::Ascending)),
        (is_sortable, "descending values", with_pattern(ListPattern::Descending)),
        (has_graphs && has_numbers, "a path with the highest values", max_value_path),
        (can_be_dense, "a dense graph", Style { is_dense: true, ..base_style }),
        (has_strings, "two different characters", with_text(TextShape::SmallAlphabet(2))),
        (has_size_product, "the first size at its limit", Style { aspect_ratio: AspectRatio::FirstLong, ..base_style }),
        (has_size_product, "the last size at its limit", Style { aspect_ratio: AspectRatio::LastLong, ..base_style }),
        (has_numbers, "small values", with_distribution(Distribution::Small(10))),
        (has_numbers, "values at both limits", with_distribution(Distribution::Extremes)),
        (has_strings, "nearly periodic strings", with_text(TextShape::NearlyPeriodic)),
        (has_strings, "mostly one character", with_text(TextShape::Sparse(3))),
        (has_tests, "one long list among short ones", Style { test_count: TestCount::Skewed, ..base_style }),
        (allows_repeats, "few different values", with_pattern(ListPattern::FewDistinct(3))),
        (has_graphs, "a balanced binary tree", with_tree(TreeShape::Binary)),
        (has_graphs, "a caterpillar", with_tree(TreeShape::Caterpillar)),
        (has_numbers, "values near the upper limits", with_distribution(Distribution::High(20))),
        (has_numbers, "values near powers and squares", with_distribution(Distribution::Boundary)),
        (has_strings, "periodic strings", with_text(TextShape::Periodic)),
        (has_strings, "sorted characters", with_text(TextShape::Sorted)),
        (allows_repeats, "equal values", with_pattern(ListPattern::Constant)),
        (has_tests, "lists of middling length", Style { test_count: TestCount::Medium, ..base_style }),
        (is_sortable, "high and low values in turn", with_pattern(ListPattern::Zigzag)),
        (has_strings, "palindromes", with_text(TextShape::Palindrome)),
        (has_graphs, "a path that ends in a star", with_tree(TreeShape::Broom)),
        (has_numbers, "values of every scale", with_distribution(Distribution::LogUniform)),
    ];
    let get_name = |style: Style| describe_pattern_shape(format, style.text_shape?);
    let styles = styles.into_iter().filter(|&(is_applicable, _, style)| is_applicable || get_name(style).is_some());
    styles.map(|(_, name, style)| (get_name(style).unwrap_or(name), style)).collect()
}

/// Samples a style. All variables share one distribution and text shape, which makes equal values more likely.
pub(super) fn sample_style(rng: &mut SeededRng) -> Style {
    let test_counts = [TestCount::Few, TestCount::Medium, TestCount::Many, TestCount::Many, TestCount::Skewed];
    let aspect_ratios = [AspectRatio::Square, AspectRatio::Square, AspectRatio::FirstLong, AspectRatio::LastLong];
    Style {
        distribution: Some(Distribution::sample(rng)),
        pattern: rng.sample_percent(30).then(|| ListPattern::sample(rng)),
        tree_shape: None,
        text_shape: rng.sample_percent(50).then(|| TextShape::sample(rng)),
        test_count: rng.choose(&test_counts),
        aspect_ratio: rng.choose(&aspect_ratios),
        is_dense: rng.sample_percent(25),
    }
}

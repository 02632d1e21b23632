//! Properties of numbers, number lists and string lengths.

use common::InputProperty;

use super::collector::Priority::{Detail, EdgeCase, Overflow, Shape, Size};
use super::collector::{PropertyCollector, has_duplicate};
use crate::model::{Expr, Var, VarId};

/// The members of `THRESHOLDS` that only matter to fixed-width integers. The square of 46,341 overflows `i32`.
const INTEGER_LIMITS: [i64; 2] = [46_340, i32::MAX as i64];

/// Common array sizes and numeric type limits.
const THRESHOLDS: [(i64, &str); 14] = [
    (2, "2"),
    (5, "5"),
    (10, "10"),
    (30, "30"),
    (100, "100"),
    (255, "255"),
    (1000, "1,000"),
    (10_000, "10,000"),
    (46_340, "46,340"),
    (100_000, "100,000"),
    (1_000_000, "10^6"),
    (1_000_000_000, "10^9"),
    (i32::MAX as i64, "2^31 - 1"),
    (1 << 53, "2^53"),
];

type ListPredicate<'a> = &'a dyn Fn(&[i64]) -> bool;

impl PropertyCollector<'_> {
    pub fn collect_number_properties(&mut self) {
        for (var, definition) in self.format.vars.iter().enumerate() {
            if (definition.is_number() || definition.is_text()) && definition.range.0 < definition.range.1 {
                self.collect_value_properties(var, definition);
                self.collect_comparisons(var, definition);
            }
            if definition.is_number() && !self.roles.vars[var].is_scalar {
                self.collect_list_properties(var, definition);
            }
        }
    }

    fn collect_value_properties(&mut self, var: VarId, definition: &Var) {
        let (numbers, unit, (min, max)) = (self.input.numbers(var), definition.get_unit(), definition.range);
        let subject = format!("{}{}", self.get_quantifier(var), format_name(definition));
        let mut add_property = |priority, is_possible: bool, predicate_text: &str, predicate: &dyn Fn(i64) -> bool| {
            if is_possible {
                let is_satisfied = numbers.iter().any(|&number| predicate(number));
                self.add_property(priority, format!("where {subject} is {predicate_text}"), is_satisfied);
            }
        };
        let is_integer = unit == 1;
        for edge_value in [0, 1, min.max(0)] {
            let is_possible = is_integer && (min..=max).contains(&edge_value);
            add_property(EdgeCase, is_possible, &edge_value.to_string(), &|number| number == edge_value);
        }
        add_property(EdgeCase, min < 0, "negative", &|number| number < 0);
        add_property(Shape, !is_integer, "not a whole number", &|number| number % unit != 0);
        add_property(Detail, is_integer && min >= 0, &format!("over {min}"), &|n| n > min);
        add_property(Detail, is_integer, "even", &|number| number % 2 == 0);
        add_property(Detail, is_integer, "odd", &|number| number % 2 != 0);
        add_property(Size, is_integer, &max.to_string(), &|number| number == max);
        for (threshold, label) in THRESHOLDS {
            let priority = if threshold > 1 << 30 { Overflow } else { Size };
            let is_integer_limit = INTEGER_LIMITS.contains(&threshold);
            let mut add_bound = |bound, relation, label, predicate: &dyn Fn(&i64) -> bool| {
                if (min..max).contains(&bound) {
                    let property = InputProperty::new(
                        format!("where {subject} is {relation}{label}"),
                        numbers.iter().any(predicate),
                    );
                    self.properties.push((priority, InputProperty { is_integer_limit, ..property }));
                }
            };
            let threshold = threshold.saturating_mul(unit);
            add_bound(threshold, "over ", label, &|&number| number > threshold);
            let bound = -threshold - i64::from(is_integer && threshold == i64::from(i32::MAX));
            add_bound(bound.saturating_sub(1), "under -", label.trim_end_matches(" - 1"), &|&number| number < bound);
        }
    }

    /// Compares `var` with up to three preceding variables of its table, and with its upper bound.
    fn collect_comparisons(&mut self, var: VarId, definition: &Var) {
        let (format, input) = (self.format, self.input);
        let preceding_vars = format.tables[definition.table].vars.iter().filter(|&&other_var| other_var < var);
        let bound = if let Expr::Var(bound) = definition.upper { Some(bound) } else { None };
        for other_var in preceding_vars.copied().rev().take(3).chain(bound) {
            let other_definition = &format.vars[other_var];
            if other_definition.kind != definition.kind {
                continue;
            }
            let mut seen_orderings = [false; 3];
            for (row, number) in input.numbers(var).iter().enumerate() {
                let outer_row = input.get_ancestor_row(format, definition.table, row, other_definition.table);
                seen_orderings[(input.numbers(other_var)[outer_row].cmp(number) as i8 + 1) as usize] = true;
            }
            let [has_less, has_equal, has_greater] = seen_orderings;
            let subject = format!("where {}{}", self.get_quantifier(var), format_name(definition));
            let other_name = format_name(other_definition);
            self.add_property(Shape, format!("{subject} equals {other_name}"), has_equal);
            self.add_property(Shape, format!("{subject} is over {other_name}"), has_less);
            self.add_property(Shape, format!("{subject} is under {other_name}"), has_greater);
            self.add_property(Detail, format!("{subject} differs from {other_name}"), has_less || has_greater);
        }
    }

    fn collect_list_properties(&mut self, var: VarId, definition: &Var) {
        let (lists, numbers, (min, max)) = (self.get_list_ranges(var), self.input.numbers(var), definition.range);
        let mut add_property = |priority, is_possible: bool, predicate_text: &str, predicate: ListPredicate| {
            if is_possible {
                let is_satisfied = lists.iter().any(|rows| predicate(&numbers[rows.clone()]));
                self.add_property(priority, format!("where `{}` {predicate_text}", definition.name), is_satisfied);
            }
        };
        let find_max = |list: &[i64]| list.iter().copied().max();
        let compute_sum = |list: &[i64]| list.iter().map(|&number| i128::from(number)).sum::<i128>();
        let is_descending = |list: &[i64]| list.iter().rev().is_sorted();

        add_property(EdgeCase, min < 0, "has only negative values", &|list| find_max(list) < Some(0));
        add_property(Shape, true, "has equal values", &|list| has_duplicate(list));
        add_property(Shape, true, "is all one value", &|list| list.is_sorted() && is_descending(list));
        add_property(Shape, true, "is not sorted", &|list| !list.is_sorted());
        add_property(Shape, true, "is sorted", &|list| list.is_sorted());
        add_property(Shape, true, "is sorted in reverse", &is_descending);
        let has_both_signs = |list: &[i64]| list.iter().any(|&number| number < 0) && find_max(list) > Some(0);
        add_property(Detail, min < 0 && max > 0, "has values of both signs", &has_both_signs);
        add_property(Detail, true, "has equal neighbours", &|list| list.array_windows().any(|[a, b]| a == b));
        add_property(Detail, true, "has its largest value more than once", &|list| {
            let max_value = find_max(list);
            list.iter().filter(|&&number| Some(number) == max_value).count() > 1
        });
        add_property(Detail, true, "starts with its largest value", &|list| list.first().copied() == find_max(list));
        add_property(Detail, true, "ends with its largest value", &|list| list.last().copied() == find_max(list));
        let max_i32_sum = i128::from(i32::MAX) * i128::from(definition.get_unit());
        if max > 1000 {
            let has_overflow = lists.iter().any(|rows| compute_sum(&numbers[rows.clone()]) > max_i32_sum);
            let property =
                InputProperty::new(format!("where `{}` adds up to over 2^31 - 1", definition.name), has_overflow);
            self.properties.push((Overflow, InputProperty { is_integer_limit: true, ..property }));
        }
    }
}

fn format_name(var: &Var) -> String {
    if var.is_text() { format!("`|{}|`", var.name) } else { format!("`{}`", var.name) }
}

//! The families for long lists of integers.

use super::edge_lists::find_edge_lists;
use super::hash_tables::{self, BUCKET_COUNTS, RESERVED_BUCKET_COUNTS};
use super::quicksort::{Partition, build_killer_ranks};
use super::template::{Template, compute_max_length};
use crate::analysis::VariableRoles;
use crate::generate::plan::SizeMode;
use crate::generate::random::SeededRng;
use crate::model::{Format, Input, Kind, Shape, TableKind, VarId};

/// Quadratic time is fast enough for shorter lists.
const MIN_LENGTH: i64 = 10_000;
/// A recursion of this depth exceeds Python's default limit.
pub(super) const MIN_DEPTH: i64 = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::generate) enum ArrayFamily {
    /// Each value is the index of an adjacent element, as a parent or a successor.
    Chain,
    /// An index into `BUCKET_COUNTS`.
    GrowingTable(usize),
    ReservedTable,
    PythonTable,
    Quicksort(Partition),
}

impl ArrayFamily {
    pub const ALL: [(&str, Self); 9] = [
        ("one long chain of indices, against deep recursion", Self::Chain),
        ("colliding keys, against unordered_map of recent GCC", Self::GrowingTable(0)),
        ("colliding keys, against Python's dict and set", Self::PythonTable),
        ("extreme pivots, against quicksort with Hoare's partition", Self::Quicksort(Partition::TwoPointers)),
        ("extreme pivots, against quicksort with a stable partition", Self::Quicksort(Partition::Stable)),
        ("extreme pivots, against quicksort that moves its pivot to the front", Self::Quicksort(Partition::PivotFirst)),
        ("colliding keys, against unordered_map after reserve(n)", Self::ReservedTable),
        ("colliding keys, against unordered_map of GCC 7", Self::GrowingTable(1)),
        ("colliding keys, against unordered_map of GCC 6 and older", Self::GrowingTable(2)),
    ];

    pub fn find_arrays(self, format: &Format, roles: &VariableRoles) -> Vec<VarId> {
        let edge_lists = find_edge_lists(format, roles);
        let is_applicable = |&id: &VarId| {
            let (var, role) = (&format.vars[id], &roles.vars[id]);
            if var.kind != Kind::Integer || role.is_size || edge_lists.iter().any(|list| list.table == var.table) {
                return false;
            }
            let (length, value_count) =
                (compute_max_length(format, var.table), var.range.1.saturating_sub(var.range.0));
            let has_shape = |predicate: fn(Shape) -> bool| role.shapes.iter().copied().any(predicate);
            let is_reorderable = format.tables[var.table].kind != TableKind::Block && !has_shape(Shape::is_order);
            let is_long = length >= MIN_LENGTH && !has_shape(Shape::is_graph);
            match self {
                Self::Chain => is_reorderable && !role.has_magnitude && length.min(value_count) >= MIN_DEPTH / 2,
                Self::Quicksort(_) => is_long && is_reorderable && value_count >= MIN_LENGTH / 2,
                Self::PythonTable => {
                    is_long && value_count >= MIN_LENGTH && !has_shape(|shape| shape.is_distinct() || shape.is_order())
                }
                Self::GrowingTable(_) => is_long && value_count >= 90 * MIN_LENGTH,
                Self::ReservedTable => {
                    is_long && value_count >= 90 * MIN_LENGTH && find_reserved_size(length).is_some()
                }
            }
        };
        (0..format.vars.len()).filter(is_applicable).collect()
    }

    pub(super) fn generate_input(self, mut template: Template, rng: &mut SeededRng) -> Option<Input> {
        let (format, vars) = (template.format, self.find_arrays(template.format, template.roles));
        for table in vars.iter().map(|&var| format.vars[var].table) {
            let length = match (self, compute_max_length(format, table)) {
                (Self::Quicksort(_), length) => (length - 1) | 1,
                (Self::ReservedTable, length) => find_reserved_size(length)?.0,
                (_, length) => length,
            };
            template.select_single_test(table);
            template.narrow_length(format.skip_blocks(table), 0, length);
        }
        let mut input = template.generate_input(SizeMode::Max, rng)?;
        let mut is_changed = false;
        for var in vars {
            let Some(rows) = template.get_first_list(&input, format.vars[var].table) else { continue };
            let Some(bounds) = template.compute_bounds(&input, var) else { continue };
            let shapes = &template.roles.vars[var].shapes;
            is_changed |= self.build_candidates(rows.len(), bounds, shapes).into_iter().any(|mut values| {
                match shapes.iter().find(|shape| shape.is_order()) {
                    Some(shape) if shape.is_descending() => values.sort_unstable_by(|a, b| b.cmp(a)),
                    Some(_) => values.sort_unstable(),
                    None => {}
                }
                template.try_update(&mut input, |input| {
                    input.numbers_mut(var)[rows.clone()].copy_from_slice(&values);
                    Some(())
                })
            });
        }
        is_changed.then_some(input)
    }

    /// Returns lists of `length` values, in order of preference.
    fn build_candidates(self, length: usize, bounds @ (lo, hi): (i64, i64), shapes: &[Shape]) -> Vec<Vec<i64>> {
        let is_sorted = shapes.iter().any(|shape| shape.is_order());
        let is_distinct = is_sorted || shapes.iter().any(|shape| shape.is_distinct());
        let max_offset = hi.saturating_sub(lo).min(length as i64 - 1);
        let build_collisions = |count| hash_tables::build_bucket_collisions(count, length, bounds, is_distinct);
        Vec::from_iter(match self {
            Self::Chain => {
                // A list with one value per index may be a cycle. Otherwise it has the parents of all but the root.
                let shifts = if hi.saturating_sub(lo) < length as i64 { &[1, 0][..] } else { &[0] };
                let build_chain =
                    |shift| (0..length as i64).map(|index| lo + (index + shift) % (max_offset + 1)).collect();
                return shifts.iter().map(build_chain).collect();
            }
            Self::GrowingTable(index) if is_distinct && !is_sorted => {
                hash_tables::build_phased_collisions(&BUCKET_COUNTS[index], length, bounds)
            }
            Self::GrowingTable(index) => {
                hash_tables::choose_bucket_count(&BUCKET_COUNTS[index], length, bounds).and_then(build_collisions)
            }
            Self::ReservedTable => find_reserved_size(length as i64).and_then(|(_, count)| build_collisions(count)),
            Self::PythonTable => hash_tables::build_python_collisions(length, bounds),
            Self::Quicksort(partition) => {
                let ranks = build_killer_ranks(partition, length).into_iter();
                Some(ranks.map(|rank| lo + rank * max_offset / (length as i64 - 1).max(1)).collect())
            }
        })
    }
}

/// Returns the last entry of `RESERVED_BUCKET_COUNTS` whose size is at most `max_length`.
fn find_reserved_size(max_length: i64) -> Option<(i64, i64)> {
    RESERVED_BUCKET_COUNTS.into_iter().rfind(|&(size, _)| size <= max_length)
}

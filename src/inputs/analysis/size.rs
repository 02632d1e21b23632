//! Measures the size of an input.

use common::Size;

use super::roles::VariableRoles;
use crate::model::{Format, Input, VarId};

/// A range that starts further from zero, as in `1e8 <= p <= 1e9`, has its magnitude measured from that start.
const MAX_IGNORED_OFFSET: u64 = 100;

pub(crate) fn measure_size(format: &Format, roles: &VariableRoles, input: &Input) -> Size {
    let mut size = Size { value_count: 1, magnitude: 0 };
    for (id, (var, role)) in format.vars.iter().zip(&roles.vars).enumerate() {
        let numbers = input.numbers(id).iter().map(|number| number.unsigned_abs());
        size.value_count = size.value_count.max(numbers.len() as u64);
        if var.is_text() || role.edge_table.is_some() {
            size.value_count = size.value_count.max(numbers.fold(0, u64::saturating_add));
        }
        size.magnitude = size.magnitude.max(measure_magnitude(format, roles, input, id));
    }
    size
}

/// Returns 0 for a variable that is a size or an index.
pub(crate) fn measure_magnitude(format: &Format, roles: &VariableRoles, input: &Input, id: VarId) -> u64 {
    if !roles.vars[id].has_magnitude {
        return 0;
    }
    let (var, unit) = (&format.vars[id], format.vars[id].get_unit() as u64);
    let offset = 0.clamp(var.range.0, var.range.1).unsigned_abs();
    let offset = if offset / unit > MAX_IGNORED_OFFSET { offset } else { 0 };
    input
        .numbers(id)
        .iter()
        .map(|number| number.unsigned_abs())
        .max()
        .unwrap_or(0)
        .saturating_sub(offset)
        .div_ceil(unit)
}

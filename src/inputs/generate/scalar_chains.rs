//! The orderings of a small format's scalars, with ties, as the constraints of a suite's cases.

use crate::analysis::VariableRoles;
use crate::model::Format;

/// Five scalars have 541 orderings, which are too many for a suite.
const MAX_SCALARS: usize = 4;

/// Returns a constraint such as `b < a = c` for each ordering, if a test consists of only a few scalars.
pub(crate) fn list_orderings(format: &Format, roles: &VariableRoles) -> Vec<String> {
    let numbers = format.vars.iter().zip(&roles.vars).filter(|(var, role)| var.is_number() && !role.is_size);
    let names: Vec<_> = numbers.map(|(var, _)| var.name.as_str()).collect();
    let is_small = (2..=MAX_SCALARS).contains(&names.len()) && roles.vars.iter().all(|role| role.is_scalar);
    if is_small { build_chains(&names) } else { Vec::new() }
}

/// Each nonempty subset of `names` is the group of the smallest values in turn.
fn build_chains(names: &[&str]) -> Vec<String> {
    let mut chains = Vec::new();
    for subset in 1..1_usize << names.len() {
        let select_names = |bit| Vec::from_iter((0..names.len()).filter(|i| subset >> i & 1 == bit).map(|i| names[i]));
        let (smallest, others) = (select_names(1).join(" = "), select_names(0));
        chains.extend(build_chains(&others).iter().map(|chain| format!("{smallest} < {chain}")));
        chains.extend(others.is_empty().then_some(smallest));
    }
    chains
}

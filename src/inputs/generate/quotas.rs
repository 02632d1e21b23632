//! Tracks `count` constraints while characters or cells are assigned.

use super::builder::{InputBuilder, Scope};
use crate::model::{Comparison, Expr, Kind, VarId};

/// How many more occurrences of a character code or stored number are required and allowed.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    pub value: i64,
    pub min: i64,
    pub max: i64,
}

#[derive(Clone, Default)]
pub(super) struct Quotas(pub Vec<Quota>);

impl Quotas {
    pub fn find_quota(&self, value: i64) -> Option<&Quota> {
        self.0.iter().find(|quota| quota.value == value)
    }

    pub fn has_capacity(&self, value: i64) -> bool {
        self.find_quota(value).is_none_or(|quota| quota.max > 0)
    }

    /// Records `count` more occurrences of `value`. `count` may be negative.
    pub fn add_occurrences(&mut self, value: i64, count: i64) {
        for quota in self.0.iter_mut().filter(|quota| quota.value == value) {
            (quota.min, quota.max) = (quota.min - count, quota.max - count);
        }
    }

    /// Yields the quotas whose minimum is not reached.
    pub fn iter_deficits(&self) -> impl Iterator<Item = &Quota> {
        self.0.iter().filter(|quota| quota.min > 0)
    }

    pub fn are_satisfied(&self) -> bool {
        self.0.iter().all(|quota| (quota.min..=quota.max).contains(&0))
    }
}

impl InputBuilder<'_> {
    /// Returns the planned counts of the values of `var` in `scope`. A value that is counted only in another scope
    /// keeps its current count, which `count_value` returns.
    pub(super) fn list_quotas(&self, var: VarId, scope: Scope, count_value: impl Fn(i64) -> usize) -> Quotas {
        let (mut quotas, mut other_quotas) = (Vec::new(), Vec::new());
        for (total, ranges) in self.format.totals.iter().zip(&self.totals).filter(|(_, ranges)| !ranges.is_empty()) {
            let Some(value) = self.find_counted_value(&total.parts[0].terms[0], var) else { continue };
            if total.scope == scope.0 && total.parts.len() == 1 {
                let (min, max) = ranges[scope.1].to_bounds(1);
                let [min, max] = [min, max].map(|bound| bound.clamp(0, u32::MAX.into()) as i64);
                quotas.push(Quota { value, min, max });
            } else {
                let count = count_value(value) as i64;
                other_quotas.push(Quota { value, min: count, max: count });
            }
        }
        other_quotas.retain(|other| quotas.iter().all(|quota| quota.value != other.value));
        Quotas([quotas, other_quotas].concat())
    }

    fn find_counted_value(&self, term: &Expr, var: VarId) -> Option<i64> {
        match term {
            Expr::CharCount(counted_var, character) if *counted_var == var => Some(u32::from(*character).into()),
            Expr::Compare(Comparison::Equal, left, right) if left.as_var() == Some(var) => {
                match (&self.format.vars[var].kind, &**right) {
                    (Kind::Integer, Expr::Number(number)) => number.to_i64(),
                    (Kind::Enum(tokens), Expr::Quoted(text)) => Some(tokens.iter().position(|t| t == text)? as i64),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

//! Makes a complete input satisfy its element rules by local search. Generation and shrinking share this pass.
//!
//! A *sweep* visits each binding of each rule, and repairs a violation with the *move* that breaks the fewest other
//! bindings. The ordinary rules on the same variables take part as equivalent element rules. Sweeps alternate in
//! direction, so that a chain such as `a[i] + 2 <= a[i+1]` settles in linear time. No move changes a list's length.

mod aggregates;
mod dependencies;
mod limits;
mod moves;
mod search;
mod sort;
mod state;

pub(crate) use self::limits::require_feasible_elements;
use self::state::Repairer;
use super::builder::{Failure, InputBuilder, Result};
use super::random::SeededRng;
use crate::model::{Comparison, ElementRule, Expr, Format, Input, ROOT, Rule, RuleBuilder, VarId};
use crate::solver::{AggregateCache, ElementEvaluator};

/// How to choose among the moves that repair a violation.
#[derive(Clone, Copy)]
enum Goal {
    Variety,
    /// Prefer simpler values. The function ranks characters.
    Simplicity(fn(char) -> u32),
}

enum RepairResult {
    Unchanged,
    Repaired,
    Failed { step_count: usize },
}

impl InputBuilder<'_> {
    /// Must be the last step that changes the input, because the final validation skips the element rules.
    pub(super) fn repair_elements(&mut self) -> Result {
        let format = self.format;
        let rules = (0..format.rules.len()).filter(|&rule| format.rules[rule].as_elements().is_some());
        match run_repair(format, &mut self.input, self.rng, Goal::Variety) {
            RepairResult::Unchanged => self.verified_rules.extend(rules),
            RepairResult::Repaired => self.verified_rules = rules.collect(),
            RepairResult::Failed { step_count } => {
                self.used_steps += step_count;
                let vars = rules.flat_map(|rule| format.collect_rule_vars(&format.rules[rule])).collect();
                return Err(Failure { vars, ..Failure::from_table(ROOT) });
            }
        }
        Ok(())
    }
}

/// Repairs a shrink candidate, preferring moves toward simpler values. The result may still be invalid.
pub(crate) fn simplify_elements(format: &Format, input: &mut Input, get_char_rank: fn(char) -> u32) {
    if format.rules.iter().any(|rule| rule.as_elements().is_some()) {
        run_repair(format, input, &mut SeededRng::new(0, 0, 2), Goal::Simplicity(get_char_rank));
    }
}

fn run_repair(format: &Format, input: &mut Input, rng: &mut SeededRng, goal: Goal) -> RepairResult {
    let is_satisfied = |rule: &ElementRule| {
        ElementEvaluator { format, input, cache: &mut AggregateCache::new(rule) }.find_violation(rule).is_none()
    };
    if format.rules.iter().filter_map(Rule::as_elements).all(is_satisfied) {
        return RepairResult::Unchanged;
    }
    let is_mutable = find_mutable_vars(format);
    let is_related = |rule: &&Rule| {
        rule.as_elements().is_some() || format.collect_rule_vars(rule).iter().any(|&var| is_mutable[var])
    };
    let rules = format.rules.iter().filter(is_related).filter(|rule| !is_kept_by_moves(format, rule));
    let mut rules: Vec<_> = rules.collect();
    rules.sort_by_key(|rule| rule.as_elements().is_none());
    let rules: Vec<_> = rules.into_iter().filter_map(|rule| RuleBuilder::convert_rule(format, rule)).collect();
    Repairer::new(format, input, &rules, is_mutable, rng, goal).run()
}

/// Returns the variable if `rule` says only that its numbers differ. Moves preserve that by swapping values.
fn find_distinct_var(format: &Format, rule: &Rule) -> Option<VarId> {
    let structure = rule.as_structure().filter(|structure| structure.shape.is_distinct())?;
    let ([part], false) = (&structure.parts[..], structure.shape.is_order()) else { return None };
    let [term] = &part.terms[..] else { return None };
    term.as_var().filter(|&var| format.vars[var].table == part.table && !format.vars[var].is_text())
}

/// Whether `rule` is a constant bound or a distinctness constraint that no move can violate.
fn is_kept_by_moves(format: &Format, rule: &Rule) -> bool {
    let Some(Expr::Compare(Comparison::Less | Comparison::LessEqual, left, right)) = rule.as_condition() else {
        return find_distinct_var(format, rule).is_some();
    };
    matches!((&**left, &**right), (Expr::Number(_), &Expr::Var(var)) | (&Expr::Var(var), Expr::Number(_))
        if format.vars[var].table == rule.table && format.vars[var].is_number())
}

/// Marks the variables that element rules read, and those that share a rule with a marked variable. Counts and graphs
/// are excluded.
fn find_mutable_vars(format: &Format) -> Vec<bool> {
    let mut fixed_vars: Vec<_> = format.tables.iter().flat_map(|table| format.collect_all_vars(&table.count)).collect();
    for rule in &format.rules {
        let vars = format.collect_rule_vars(rule);
        let has_length = |condition: &Expr| {
            matches!(condition, Expr::Compare(Comparison::Equal, ..))
                && condition.any_leaf(&mut |leaf| matches!(*leaf, Expr::Var(var) if format.vars[var].is_text()))
        };
        if let Some((first_vertex, last_vertex)) = rule.as_structure().and_then(|graph| graph.vertices.as_ref()) {
            fixed_vars.extend([vars, first_vertex.collect_vars(), last_vertex.collect_vars()].concat());
        } else if rule.as_condition().is_some_and(has_length) {
            fixed_vars.extend(vars);
        }
    }
    fixed_vars.retain(|&var| !format.vars[var].is_text());
    let mut is_mutable = vec![false; format.vars.len()];
    let mut rules: Vec<_> = format.rules.iter().map(|rule| (rule, format.collect_rule_vars(rule))).collect();
    while let Some(index) =
        rules.iter().position(|(rule, vars)| rule.as_elements().is_some() || vars.iter().any(|&var| is_mutable[var]))
    {
        rules.swap_remove(index).1.into_iter().for_each(|var| is_mutable[var] = !fixed_vars.contains(&var));
    }
    is_mutable
}

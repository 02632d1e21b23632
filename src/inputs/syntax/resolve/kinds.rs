//! Type inference: finds the string, enum and real variables. All other variables are integers.

use super::resolver::{Constraint, Resolver};
use crate::model::{FormatError, Kind, Number, ROOT, Result, TableId, VarId};
use crate::syntax::ast::{Node, SetLiteral, Term};

const MAX_DECIMALS: i64 = 18;

/// Returns the arguments if `node` is a call such as `decimals(x)`.
pub(super) fn as_decimals_call(node: &Node) -> Option<&[Node]> {
    match &node.term {
        Term::Call(function, names) if function == "decimals" && !names.is_empty() => Some(names),
        _ => None,
    }
}

impl Resolver<'_> {
    pub fn infer_kinds(&mut self, constraints: &[Constraint]) -> Result<()> {
        for Constraint { node, block } in constraints {
            if let Term::In(name, SetLiteral::Class(class)) = &node.term
                && !self.is_element_constraint(node)
            {
                self.set_kind(name, *block, &Kind::Text(class.clone()), node)?;
            }
            self.infer_decimals(node, *block)?;
        }
        // A set determines the kind only of a variable that is still an integer. Token sets take precedence.
        for is_token_pass in [true, false] {
            for Constraint { node, block } in constraints {
                let Term::In(name, members) = &node.term else { continue };
                let kind = match members {
                    SetLiteral::Tokens(tokens) if is_token_pass => Kind::Enum(tokens.clone()),
                    SetLiteral::Numbers(numbers) => match numbers.iter().filter_map(Number::count_decimals).max() {
                        Some(decimals @ 1..) if !is_token_pass => Kind::Real { decimals, min_decimals: 0 },
                        _ => continue,
                    },
                    _ => continue,
                };
                for var in self.lookup_vars(name, *block).unwrap_or_default() {
                    if self.format.vars[var].kind == Kind::Integer {
                        self.format.vars[var].kind = kind.clone();
                    }
                }
            }
        }
        Ok(())
    }

    fn infer_decimals(&mut self, constraint: &Node, block: TableId) -> Result<()> {
        let Term::Chain(operands, relations) = &constraint.term else { return Ok(()) };
        let mut calls = operands.iter().map(as_decimals_call).enumerate();
        let Some((call_index, Some(names))) = calls.find(|(_, names)| names.is_some()) else { return Ok(()) };
        let mut allowed_decimals: Vec<i64> = (0..=MAX_DECIMALS + 1).collect();
        for (index, relation) in relations.iter().enumerate() {
            let limit = if index == call_index { &operands[index + 1] } else { &operands[index] };
            let limit = self.resolve_constant(limit).filter(|_| index == call_index || index + 1 == call_index);
            allowed_decimals.retain(|&decimals| {
                let Some(limit) = limit else { return false };
                let (left, right) = if index == call_index { (decimals, limit) } else { (limit, decimals) };
                let (comparison, left, right) = relation.to_comparison(left, right);
                comparison.is_satisfied(&left, &right)
            });
        }
        let (Some(&min), Some(&max @ ..=MAX_DECIMALS)) = (allowed_decimals.first(), allowed_decimals.last()) else {
            let message = format!("`decimals` needs a constant upper bound of at most {MAX_DECIMALS}");
            return Err(FormatError::new(&constraint.span, message).with_help("write `decimals(x) <= 3`"));
        };
        let kind = Kind::Real { decimals: max as u32, min_decimals: min as u32 };
        names.iter().try_for_each(|name| self.set_kind(name, block, &kind, constraint))
    }

    fn lookup_vars(&self, name: &Node, block: TableId) -> Result<Vec<VarId>> {
        Ok(self.lookup_name(name, block)?.iter().filter_map(|candidate| candidate.value.as_var()).collect())
    }

    /// Intersects `kind` with any class or decimals limit that the variable already has.
    fn set_kind(&mut self, name: &Node, block: TableId, kind: &Kind, constraint: &Node) -> Result<()> {
        for var in self.lookup_vars(name, block)? {
            let var = &mut self.format.vars[var];
            let intersection = match (&var.kind, kind) {
                _ if block != ROOT && var.table < block => None,
                (Kind::Integer, _) => Some(kind.clone()),
                (Kind::Text(old_class), Kind::Text(new_class)) => {
                    let mut common_chars = old_class.clone();
                    common_chars.retain(|character| new_class.binary_search(character).is_ok());
                    (!common_chars.is_empty()).then_some(Kind::Text(common_chars))
                }
                (&Kind::Real { decimals, min_decimals }, &Kind::Real { decimals: new_max, min_decimals: new_min }) => {
                    let (decimals, min_decimals) = (decimals.min(new_max), min_decimals.max(new_min));
                    (min_decimals <= decimals).then_some(Kind::Real { decimals, min_decimals })
                }
                _ => None,
            };
            var.kind = intersection.ok_or_else(|| {
                let message = format!("this constraint conflicts with the type of `{}`", var.name);
                FormatError::new(&constraint.span, message)
                    .with_help("specify one class or one decimals limit per variable")
            })?;
        }
        Ok(())
    }
}

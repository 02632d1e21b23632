//! Resolves and type-checks expressions. The types are number, text and condition.

use super::resolver::{Candidate, Resolution, Resolver};
use crate::model::{Comparison, Expr, FormatError, Kind, Op, ROOT, Result, Span, TableId, ensure};
use crate::syntax::ast::{Node, Relation, SetLiteral, Term};

/// Limits the depth, and so the evaluation time, of the `or` chain that a token set expands to.
const MAX_CONDITION_TOKENS: usize = 100;

/// The candidates of each operand of an operator.
type Operands = Vec<Vec<Candidate>>;

pub(super) fn map_values(candidates: Vec<Candidate>, transform: impl Fn(Expr) -> Expr) -> Vec<Candidate> {
    candidates.into_iter().map(|Candidate { value, table }| Candidate { value: transform(value), table }).collect()
}

impl Resolver<'_> {
    pub fn resolve_constant(&mut self, node: &Node) -> Option<i64> {
        match &self.resolve_numbers(node, ROOT).ok()?.first()?.value {
            Expr::Number(number) => number.to_i64(),
            _ => None,
        }
    }

    pub fn resolve_numbers(&mut self, node: &Node, context: TableId) -> Resolution {
        let candidates = self.resolve_values(node, context)?;
        match candidates.iter().find(|candidate| candidate.value.is_text()) {
            Some(text) => Err(self.build_type_error(&text.value, &node.span)),
            None => Ok(candidates),
        }
    }

    /// Resolves `node` to numbers or text, and rejects a condition.
    pub fn resolve_values(&mut self, node: &Node, context: TableId) -> Resolution {
        let candidates = self.resolve_node(node, context)?;
        let is_value = !candidates.iter().any(|candidate| candidate.value.is_condition());
        ensure(is_value, &node.span, "expected a value, not a condition", "join conditions with `and` or `or`")?;
        Ok(candidates)
    }

    pub fn resolve_conditions(&mut self, node: &Node, context: TableId) -> Resolution {
        let candidates = self.resolve_node(node, context)?;
        let help = "write a comparison, as in `1 <= n <= 100`; a comma joins only the first \
                    names of a chain, as in `1 <= n, m <= 100`";
        let is_valid = candidates.iter().all(|candidate| candidate.value.is_condition());
        ensure(is_valid, &node.span, "expected a condition", help)?;
        Ok(candidates)
    }

    fn build_type_error(&self, text: &Expr, span: &Span) -> FormatError {
        let help = match text.as_var().map(|var| &self.format.vars[var]) {
            Some(var) if var.is_text() => format!("its length is `|{}|`", var.name),
            Some(var) => format!("compare it with quoted text: `{} != \"A\"`", var.name),
            None => "write a number without quotes".into(),
        };
        FormatError::new(span, "expected a number, not text").with_help(help)
    }

    fn resolve_node(&mut self, node: &Node, context: TableId) -> Resolution {
        let build_constant = |value| vec![Candidate { value, table: ROOT }];
        Ok(match &node.term {
            Term::Number(number) => build_constant(Expr::Number(number.clone())),
            Term::Quoted(text) => build_constant(Expr::Quoted(text.clone())),
            Term::Name(..) => map_values(self.lookup_name(node, context)?, |leaf| match leaf {
                Expr::Var(var) if !self.format.vars[var].is_number() => Expr::Text(var),
                leaf => leaf,
            }),
            Term::Notation(notation, _) => return Err(notation.build_error(&node.span)),
            Term::All(_) => {
                let error = FormatError::new(&node.span, "`all` is allowed only before a list argument");
                return Err(error.with_help("write `distinct(all a)` or `sum(all a)`; elsewhere remove it"));
            }
            Term::Bars(operand) => self.resolve_bars(operand, context)?,
            Term::Call(function, arguments) => self.resolve_call(function, arguments, &node.span, context)?,
            Term::Binary(op @ (Op::And | Op::Or), left, right) => {
                let operands = vec![self.resolve_conditions(left, context)?, self.resolve_conditions(right, context)?];
                self.reduce_operands(*op, operands, &node.span)?
            }
            Term::Binary(op, left, right) => self.resolve_binary(*op, left, right, &node.span, context)?,
            Term::Chain(operands, relations) => {
                let comparisons = self.resolve_chain(operands, relations, context)?;
                self.reduce_operands(Op::And, comparisons, &node.span)?
            }
            Term::InList(..) => {
                let error = FormatError::new(&node.span, "expected a value, not a condition");
                return Err(error.with_help("write `x in a` as a separate constraint"));
            }
            Term::In(member, members) => self.resolve_membership(member, members, &node.span, context)?,
        })
    }

    fn resolve_bars(&mut self, operand: &Node, context: TableId) -> Resolution {
        let mut candidates = self.resolve_values(operand, context)?;
        for Candidate { value, .. } in &mut candidates {
            *value = match value.clone() {
                Expr::Text(var) if self.format.vars[var].is_text() => Expr::Var(var),
                text if text.is_text() => return Err(self.build_type_error(&text, &operand.span)),
                number => Expr::Abs(Box::new(number)),
            };
        }
        Ok(candidates)
    }

    pub fn resolve_binary(&mut self, op: Op, left: &Node, right: &Node, span: &Span, context: TableId) -> Resolution {
        let operand = if op == Op::Pow { left } else { right };
        if let (Op::Pow | Op::Div | Op::Rem, Term::Call(name, _)) = (op, &operand.term) {
            let is_product = self.is_factor(name) && self.format.get_source(&operand.span).starts_with(name);
            ensure(!is_product, &operand.span, "this implicit product is ambiguous", "write the `*`, and parentheses")?;
        }
        let operands = vec![self.resolve_numbers(left, context)?, self.resolve_numbers(right, context)?];
        let is_saturated =
            |operand: &Candidate| matches!(&operand.value, Expr::Number(number) if number.is_saturated());
        let help = "a constant in arithmetic must be at most 10^150";
        ensure(!operands.iter().flatten().any(is_saturated), span, "this expression overflows", help)?;
        let candidates = self.reduce_operands(op, operands, span)?;
        let is_undefined = |candidate: &Candidate| {
            let Expr::Binary(op, left, right) = &candidate.value else { return false };
            match (op, &**left, &**right) {
                (_, Expr::Number(_), Expr::Number(_)) => true,
                (Op::Div | Op::Rem, _, Expr::Number(divisor)) => divisor.is_zero(),
                (Op::Pow, _, Expr::Number(exponent)) => !exponent.is_integer(),
                _ => false,
            }
        };
        let help = "a divisor must not be 0, and an exponent must be an integer";
        ensure(!candidates.iter().any(is_undefined), span, "this expression has no exact value", help)?;
        Ok(candidates)
    }

    /// Returns the candidates of each comparison in the chain `nodes`.
    pub fn resolve_chain(&mut self, nodes: &[Node], relations: &[Relation], context: TableId) -> Result<Operands> {
        let mut comparisons = Vec::new();
        for (index, pair) in nodes.windows(2).enumerate() {
            let span = pair[0].span.start..pair[1].span.end;
            let is_ambiguous = relations[..=index].ends_with(&[Relation::Forward(Comparison::NotEqual); 2]);
            ensure(!is_ambiguous, &span, "a chain of `!=` is ambiguous", "write each pair: `a != b; b != c; a != c`")?;
            let (left, right) = (self.resolve_values(&pair[0], context)?, self.resolve_values(&pair[1], context)?);
            let candidates = self.join_candidates(&left, &right, &span, |left, right| {
                let (comparison, left, right) = relations[index].to_comparison(left.clone(), right);
                left.compare(comparison, right)
            })?;
            self.require_same_type(&candidates, &span)?;
            comparisons.push(candidates);
        }
        Ok(comparisons)
    }

    /// Combines `operands`, which must not be empty, with the left-associative `op`.
    pub fn reduce_operands(&self, op: Op, operands: Operands, span: &Span) -> Resolution {
        let apply_op = |a: &Expr, b| a.clone().apply_op(op, b);
        operands[1..].iter().try_fold(operands[0].clone(), |lhs, rhs| self.join_candidates(&lhs, rhs, span, apply_op))
    }

    /// Rejects a comparison of text with a number.
    pub fn require_same_type(&self, comparisons: &[Candidate], span: &Span) -> Result<()> {
        for comparison in comparisons {
            if let Expr::Compare(_, left, right) = &comparison.value
                && left.is_text() != right.is_text()
            {
                return Err(self.build_type_error(if left.is_text() { left } else { right }, span));
            }
        }
        Ok(())
    }

    fn resolve_membership(&mut self, member: &Node, set: &SetLiteral, span: &Span, context: TableId) -> Resolution {
        let mut candidates = self.resolve_values(member, context)?;
        for Candidate { value, .. } in &mut candidates {
            let tokens = match set {
                SetLiteral::Numbers(numbers) if !value.is_text() => {
                    *value = Expr::OneOf(Box::new(value.clone()), numbers.clone());
                    continue;
                }
                SetLiteral::Numbers(numbers) => numbers.iter().map(ToString::to_string).collect(),
                SetLiteral::Tokens(tokens) if value.is_text() => tokens.clone(),
                SetLiteral::Regex(_) => {
                    let error = FormatError::new(span, "`matches` must be a separate constraint on a variable");
                    return Err(error.with_help("write alternatives within the expression: `s matches \"0|[1-9]+\"`"));
                }
                SetLiteral::Tokens(_) | SetLiteral::Class(_) => {
                    let error = FormatError::new(span, "this `in` must be a separate constraint on a variable");
                    return Err(error.with_help("write `s in [a-z]` or `d in {N, S}` by itself"));
                }
            };
            let kind = value.as_var().map(|var| &self.format.vars[var].kind);
            let build_equality = |token: &String| value.clone().compare(Comparison::Equal, Expr::Quoted(token.clone()));
            *value = if matches!(kind, Some(Kind::Enum(enum_tokens)) if *enum_tokens == tokens) {
                Expr::from(0).le(0)
            } else if tokens.len() <= MAX_CONDITION_TOKENS {
                tokens.iter().map(build_equality).reduce(|a, b| a.apply_op(Op::Or, b)).expect("a set has members")
            } else {
                let error =
                    FormatError::new(span, format!("a set in a condition is limited to {MAX_CONDITION_TOKENS} tokens"));
                return Err(error.with_help("make it the only set or class of its variable"));
            };
        }
        Ok(candidates)
    }

    /// Applies `join` to each pair from `left` and `right` whose tables are not mutually exclusive.
    pub fn join_candidates<L, T>(
        &self,
        left: &[Candidate<L>],
        right: &[Candidate],
        span: &Span,
        join: impl Fn(&L, Expr) -> T,
    ) -> Result<Vec<Candidate<T>>> {
        let mut results = Vec::new();
        for lhs in left {
            for rhs in right.iter().filter(|rhs| !self.are_exclusive(lhs.table, rhs.table)) {
                let table = self.get_inner_table(lhs.table, rhs.table, span)?;
                results.push(Candidate { value: join(&lhs.value, rhs.value.clone()), table });
            }
        }
        let help = "write a separate constraint for each";
        ensure(!results.is_empty(), span, "these variables never occur in the same block", help)?;
        Ok(results)
    }

    pub fn get_inner_table(&self, lhs: TableId, rhs: TableId, span: &Span) -> Result<TableId> {
        let is_nested = self.format.contains_table(lhs.min(rhs), lhs.max(rhs));
        let help = "two lists are paired only if their counts are written identically, as in `a[n]; b[n]`";
        ensure(is_nested, span, "these values are in lists that cannot be paired by index", help)?;
        Ok(lhs.max(rhs))
    }
}

//! Lowers constraints to rules: conditions, totals and structures.

use super::expressions::map_values;
use super::kinds::as_decimals_call;
use super::patterns::is_pattern;
use super::resolver::{Candidate, Constraint, Resolution, Resolver};
use crate::model::{
    Comparison, Expr, FormatError, Op, Part, Predicate, ROOT, Result, Rule, Shape, Span, Structure, TableId, ensure,
};
use crate::syntax::ast::{Node, SetLiteral, Term};

/// The parts of a total or structure, per scope.
type ScopeGroups = Vec<(TableId, Vec<Part>)>;

const MAX_RULES: usize = 1000;
const MAX_TOTALS: usize = 100;

/// The name of each built-in function, a usage example, and the structure that it declares.
const FUNCTIONS: [(&str, &str, Option<Shape>); 19] = [
    ("abs", "abs(x) <= 100", None),
    ("min", "k <= min(n, 100)", None),
    ("max", "max(n, m) <= 100", None),
    ("prime", "prime(p)", None),
    ("index", "a != index(a)", None),
    ("decimals", "decimals(x) <= 3", None),
    ("sum", "sum(n) <= 2e5", None),
    ("count", "count(a, 0) >= 1", None),
    ("balanced", "balanced(s, \"()\")", None),
    ("distinct", "distinct(a)", Some(Shape::Distinct)),
    ("permutation", "permutation(p)", Some(Shape::Permutation)),
    ("increasing", "increasing(a)", Some(Shape::Increasing)),
    ("nondecreasing", "nondecreasing(a)", Some(Shape::Nondecreasing)),
    ("decreasing", "decreasing(a)", Some(Shape::Decreasing)),
    ("nonincreasing", "nonincreasing(a)", Some(Shape::Nonincreasing)),
    ("tree", "tree(u, v)", Some(Shape::Tree)),
    ("simple", "simple(u, v)", Some(Shape::Simple)),
    ("connected", "connected(u, v)", Some(Shape::Connected)),
    ("acyclic", "acyclic(u, v)", Some(Shape::Acyclic)),
];

pub(super) fn parse_shape(function: &str, argument_count: usize) -> Option<Shape> {
    let shape = FUNCTIONS.iter().find(|(name, ..)| *name == function)?.2?;
    let arity = if shape.is_graph() { 2 } else { 1 };
    (argument_count == arity || shape == Shape::Distinct && argument_count > arity).then_some(shape)
}

pub(super) fn build_call_error(function: &str, span: &Span) -> FormatError {
    let get_distance = |name| strsim::levenshtein(name, function);
    let names = FUNCTIONS.map(|(name, ..)| name).join(", ");
    let help = match FUNCTIONS.into_iter().min_by_key(|&(name, ..)| get_distance(name)) {
        Some((name, example, _)) if name == function => {
            let error = FormatError::new(span, format!("invalid use of `{function}`"));
            return error.with_help(format!("write it as in `{example}`"));
        }
        Some((name, ..)) if get_distance(name) <= function.len() / 3 => format!("did you mean `{name}`?"),
        _ => format!("the functions are {names}; check anything else with --validator"),
    };
    FormatError::new(span, format!("unknown function `{function}`")).with_help(help)
}

/// Returns `node` without its leading `all` keywords, and their count.
pub(super) fn strip_all_keywords(node: &Node) -> (&Node, usize) {
    let Term::All(operand) = &node.term else { return (node, 0) };
    let (operand, all_count) = strip_all_keywords(operand);
    (operand, all_count + 1)
}

impl Resolver<'_> {
    pub fn add_constraint(&mut self, Constraint { node, block }: &Constraint) -> Result<()> {
        if self.is_element_constraint(node) {
            return self.add_element_constraint(node, *block);
        }
        self.require_unambiguous_subscripts(node)?;
        let conditions = match &node.term {
            Term::In(_, SetLiteral::Class(_)) => return Ok(()),
            _ if is_pattern(node) => return Ok(()),
            Term::Chain(operands, _) if operands.iter().any(|node| as_decimals_call(node).is_some()) => return Ok(()),
            Term::Call(function, arguments) if let Some(shape) = parse_shape(function, arguments.len()) => {
                return self.add_structure(shape, arguments, &node.span, *block);
            }
            Term::Chain(operands, relations) => self.resolve_chain(operands, relations, *block)?.concat(),
            _ => self.resolve_conditions(node, *block)?,
        };
        for Candidate { value, table } in conditions {
            let aggregates_block = value.any_leaf(&mut |leaf| match leaf {
                Expr::Total(total) => self.format.contains_table(*block, self.format.totals[*total].parts[0].table),
                _ => false,
            });
            let table = if aggregates_block { table } else { self.get_inner_table(table, *block, &node.span)? };
            self.add_condition(value, table, &node.span)?;
        }
        Ok(())
    }

    /// Adds `condition` as a rule. `|x| <= 9` is split into `-9 <= x` and `x <= 9`.
    pub fn add_condition(&mut self, condition: Expr, table: TableId, span: &Span) -> Result<()> {
        if let Expr::Compare(comparison @ (Comparison::Less | Comparison::LessEqual), left, max) = &condition
            && let Expr::Abs(operand) = &**left
        {
            let min = Expr::from(0).apply_op(Op::Sub, (**max).clone());
            self.add_rule(Predicate::Condition(min.compare(*comparison, (**operand).clone())), table, span)?;
            let upper_bound = (**operand).clone().compare(*comparison, (**max).clone());
            return self.add_rule(Predicate::Condition(upper_bound), table, span);
        }
        self.add_rule(Predicate::Condition(condition), table, span)
    }

    pub fn add_rule(&mut self, predicate: Predicate, table: TableId, span: &Span) -> Result<()> {
        if self.format.rules.len() >= MAX_RULES || self.format.totals.len() > MAX_TOTALS {
            let help = format!("the limit is {MAX_RULES} comparisons and {MAX_TOTALS} sums or counts");
            return Err(FormatError::new(span, "too many constraints").with_help(help));
        }
        self.format.rules.push(Rule { table, predicate, span: span.clone() });
        Ok(())
    }

    fn add_structure(&mut self, shape: Shape, terms: &[Node], span: &Span, block: TableId) -> Result<()> {
        let mut tuples = vec![Candidate { value: Vec::new(), table: ROOT }];
        let mut depth = 1;
        for (term, all_count) in terms.iter().map(strip_all_keywords) {
            let is_numeric = shape.is_graph() || shape == Shape::Permutation;
            let values = if is_numeric { self.resolve_numbers(term, block) } else { self.resolve_values(term, block) }?;
            let is_valid = !is_numeric || values.iter().all(|term| self.format.is_integer(&term.value));
            ensure(is_valid, &term.span, "expected integers", "vertices and permutation elements must be integers")?;
            tuples = self.join_candidates(&tuples, &values, span, |tuple, term| [tuple, &[term][..]].concat())?;
            depth = depth.max(all_count + 1);
        }
        for (scope, parts) in self.group_by_scope(tuples, depth, span)? {
            let is_inside = self.format.contains_table(block, parts[0].table);
            ensure(is_inside, span, "this constraint is on a list outside its block", "move it out of the `either`")?;
            if shape == Shape::Permutation {
                let length = self.format.build_row_count(&parts, scope);
                for Part { table, terms } in &parts {
                    self.add_condition(Expr::from(1).le(terms[0].clone()), *table, span)?;
                    self.add_condition(terms[0].clone().le(length.clone()), *table, span)?;
                }
            }
            self.add_rule(Predicate::Structure(Structure { shape, parts, vertices: None }), scope, span)?;
        }
        Ok(())
    }

    /// Groups `tuples` by scope: the parent of the list that is `levels` nesting levels above each tuple.
    fn group_by_scope(&self, tuples: Vec<Candidate<Vec<Expr>>>, depth: usize, span: &Span) -> Result<ScopeGroups> {
        let mut groups = ScopeGroups::new();
        for Candidate { value: terms, table } in tuples {
            let get_scope = |table, _| Ok(self.format.tables[self.find_innermost_list(table, span)?].parent);
            let scope = (0..depth).try_fold(table, get_scope)?;
            let part = Part { table, terms };
            match groups.iter_mut().find(|(group_scope, _)| *group_scope == scope) {
                Some((_, parts)) => parts.push(part),
                None => groups.push((scope, vec![part])),
            }
        }
        Ok(groups)
    }

    pub fn find_innermost_list(&self, table: TableId, span: &Span) -> Result<TableId> {
        let list_table = self.format.skip_blocks(table);
        let help = "it iterates over the array or `repeat` that contains its variables, and `all` selects the \
                    next enclosing one; for two single values write `a != b` or `a + b`";
        ensure(list_table != ROOT, span, "this function has no list to iterate over", help)?;
        Ok(list_table)
    }

    /// Whether `name(...)` is a product, as in `n(n-1)/2`.
    pub fn is_factor(&self, name: &str) -> bool {
        self.is_declared(name) && FUNCTIONS.iter().all(|(function, ..)| *function != name)
    }

    pub fn resolve_call(&mut self, function: &str, arguments: &[Node], span: &Span, context: TableId) -> Resolution {
        Ok(match (function, arguments) {
            ("abs", [node]) => map_values(self.resolve_numbers(node, context)?, |value| Expr::Abs(value.into())),
            ("prime", [node]) => map_values(self.resolve_numbers(node, context)?, |value| Expr::Prime(value.into())),
            ("min" | "max", [_, _, ..]) => {
                let operands = arguments.iter().map(|argument| self.resolve_numbers(argument, context));
                let operands = operands.collect::<Result<_>>()?;
                self.reduce_operands(if function == "min" { Op::Min } else { Op::Max }, operands, span)?
            }
            ("index", [name]) => {
                let mut candidates = self.lookup_name(name, context)?;
                for Candidate { value, table } in &mut candidates {
                    *value = Expr::Index(self.find_innermost_list(*table, span)?);
                }
                candidates
            }
            ("sum", [term]) => {
                let (term, all_count) = strip_all_keywords(term);
                let terms = self.resolve_numbers(term, context)?;
                self.resolve_total(terms, all_count + 1, span)?
            }
            ("count", [list, target]) => self.resolve_count_call(list, target, span, context)?,
            (_, [factor]) if self.is_factor(function) => {
                let name = Node { term: Term::Name(function.into(), Vec::new()), span: span.clone() };
                self.resolve_binary(Op::Mul, &name, factor, span, context)?
            }
            _ => return Err(build_call_error(function, span)),
        })
    }

    fn resolve_count_call(&mut self, list: &Node, target: &Node, span: &Span, context: TableId) -> Resolution {
        let (list, all_count) = strip_all_keywords(list);
        let (mut values, targets) = (self.resolve_values(list, context)?, self.resolve_values(target, context)?);
        let as_string = |value: &Expr| match *value {
            Expr::Text(var) if self.format.vars[var].is_text() => Some(var),
            _ => None,
        };
        if values.iter().all(|candidate| as_string(&candidate.value).is_none()) {
            let build_equality = |value: &Expr, target| value.clone().compare(Comparison::Equal, target);
            let terms = self.join_candidates(&values, &targets, span, build_equality)?;
            self.require_same_type(&terms, span)?;
            return self.resolve_total(terms, all_count + 1, span);
        }
        for Candidate { value, .. } in &mut values {
            *value = match (as_string(value), &target.term) {
                (Some(var), Term::Quoted(text)) if let Ok(character) = text.parse() => Expr::CharCount(var, character),
                _ => {
                    let error = FormatError::new(&target.span, "`count` on a string expects one character");
                    return Err(error.with_help("write it in quotes: `count(s, \"a\")`"));
                }
            };
        }
        self.resolve_total(values, all_count, span)
    }

    fn resolve_total(&mut self, terms: Vec<Candidate>, depth: usize, span: &Span) -> Resolution {
        let to_tuple = |Candidate { value, table }| Candidate { value: vec![value], table };
        let groups = self.group_by_scope(terms.into_iter().map(to_tuple).collect(), depth, span)?;
        let build_total = |(scope, parts): (TableId, Vec<Part>)| {
            // Flatten a sum of totals into a single total over their terms.
            let flatten_part = |part: Part| match part.terms[0] {
                Expr::Total(total_id) => self.format.totals[total_id].parts.clone(),
                _ => vec![part],
            };
            let parts = parts.into_iter().flat_map(flatten_part).collect();
            Candidate { value: self.format.intern_total(scope, parts), table: scope }
        };
        Ok(groups.into_iter().map(build_total).collect())
    }
}

//! Resolves and type-checks the formula of an element constraint.

use crate::model::{
    AggregateKind, Comparison, ElementRule, Expr, FormatError, Formula, Level, MAX_INDICES, Op, ROOT, Reference,
    Result, RuleBuilder, Shape, Span, TableId, TableKind, VarId, ensure,
};
use crate::syntax::ast::{Node, Relation, SetLiteral, Term};
use crate::syntax::resolve::constraints::{build_call_error, parse_shape, strip_all_keywords};
use crate::syntax::resolve::resolver::Resolver;

/// A chain copies its middle operands, so the size of a formula is exponential in the nesting of its aggregates.
const MAX_AGGREGATES: usize = 10;
const CHAR_HELP: &str = "in a list of strings, `s[i]` is a string, and `s[i][j]` is one of its characters";

pub(super) struct FormulaResolver<'r, 's> {
    pub resolver: &'r Resolver<'s>,
    pub builder: RuleBuilder,
    /// The span of the whole constraint. Subscripts after `_` have no span of their own.
    pub span: Span,
    /// By aggregate: the number of `all` keywords.
    pub all_counts: Vec<usize>,
    /// The `either` block whose names are visible.
    context: TableId,
    index_names: Vec<String>,
}

pub(super) fn has_repeated_not_equal(relations: &[Relation]) -> bool {
    relations.windows(2).any(|pair| pair == [Relation::Forward(Comparison::NotEqual); 2])
}

impl<'r, 's> FormulaResolver<'r, 's> {
    pub fn new(resolver: &'r Resolver<'s>, constraint: &Node, context: TableId) -> Self {
        let (span, index_names) = (constraint.span.clone(), resolver.list_index_names(constraint));
        Self { resolver, builder: RuleBuilder::default(), span, all_counts: Vec::new(), context, index_names }
    }

    pub fn build_error(&self, message: impl Into<String>, help: impl Into<String>) -> FormatError {
        FormatError::new(&self.span, message).with_help(help)
    }

    /// Converts the `None` of a [`RuleBuilder`] to an error.
    pub fn require_capacity<T>(&self, result: Option<T>) -> Result<T> {
        let message = format!("this constraint involves more than {MAX_INDICES} lists and indexes");
        result.ok_or_else(|| self.build_error(message, "split it into several constraints"))
    }

    pub fn resolve_rule(mut self, node: &Node, block: TableId) -> Result<ElementRule> {
        if let Term::Call(function, arguments) = &node.term
            && let Some(shape) = parse_shape(function, arguments.len())
        {
            return self.resolve_char_structure(shape, arguments);
        }
        let mut condition = self.resolve_condition(node)?;
        let ranges = self.bind_indices(&mut condition, block)?;
        if let Formula::Compare(Comparison::NotEqual | Comparison::Less, left, right) = &condition
            && let (Formula::Element(left), Formula::Element(right)) = (&**left, &**right)
            && let [.., outer_range, inner_range] = &ranges[..]
            && left.var == right.var
            && (&left.path, &right.path) == (&outer_range.path, &inner_range.path)
        {
            let name = &self.resolver.format.vars[left.var].name;
            let help = format!("write `distinct({name})` or `increasing({name})`, or start it with `i >= j or`");
            return Err(self.build_error("this is false where both indexes are equal", help));
        }
        Ok(self.builder.finish(ranges, condition))
    }

    /// Resolves `distinct(s)`, or an order, on the characters of a single string.
    fn resolve_char_structure(mut self, shape: Shape, arguments: &[Node]) -> Result<ElementRule> {
        let help = "name a whole list, as in `distinct(a)`, or compare its elements, as in `a[i] < a[i+1]`";
        let error = self.build_error("this function does not apply to individual elements", help);
        let ([argument], false) = (arguments, shape == Shape::Permutation) else { return Err(error) };
        let Formula::Element(mut reference) = self.resolve_value(argument)? else { return Err(error) };
        let is_char =
            |(level, subscript): &(Level, Formula)| matches!((level, subscript), (Level::Chars(_), Formula::Index(_)));
        if !self.resolver.format.vars[reference.var].is_text() || !reference.path.iter().all(is_char) {
            return Err(error);
        }
        reference.path.clear();
        let member_ranges = Vec::from_iter(self.builder.select_chars(&mut reference));
        self.builder.build_structure(shape, Vec::new(), member_ranges, vec![Formula::Element(reference)]).ok_or(error)
    }

    fn is_text(&self, formula: &Formula) -> bool {
        matches!(formula, Formula::Quoted(_))
            || matches!(formula, Formula::Element(element) if !self.resolver.format.vars[element.var].is_number())
    }

    pub fn is_string(&self, formula: &Formula) -> bool {
        matches!(formula, Formula::Element(element)
            if self.resolver.format.vars[element.var].is_text() && !element.is_char())
    }

    fn resolve_condition(&mut self, node: &Node) -> Result<Formula> {
        let formula = self.resolve_node(node)?;
        let help = "write a comparison, as in `a[1] = 0` or `count(a > 0) >= 1`";
        ensure(formula.is_condition(), &self.span, "expected a condition", help)?;
        Ok(formula)
    }

    fn resolve_value(&mut self, node: &Node) -> Result<Formula> {
        let formula = self.resolve_node(node)?;
        let help = "join conditions with `and` or `or`";
        ensure(!formula.is_condition(), &self.span, "expected a value, not a condition", help)?;
        Ok(formula)
    }

    fn resolve_number(&mut self, node: &Node) -> Result<Formula> {
        let formula = self.resolve_value(node)?;
        self.require_same_type(&formula, &Formula::Number(0.into()))?;
        Ok(formula)
    }

    fn require_same_type(&self, left: &Formula, right: &Formula) -> Result<()> {
        let help = "compare a character or a token with quoted text, as in `s[1] != \"0\"`; a length is `|s|`";
        ensure(self.is_text(left) == self.is_text(right), &self.span, "expected a number, not text", help)
    }

    /// Rejects a comparison whose literal suggests the other reading of a string's subscripts.
    pub fn require_matching_literal(&self, operand: &Formula, literal: &Formula) -> Result<()> {
        let (Formula::Element(reference), Formula::Quoted(text)) = (operand, literal) else { return Ok(()) };
        let is_one_char = text.chars().count() == 1;
        let message = match (reference.is_char(), is_one_char) {
            (true, false) => "a character is compared with text of another length",
            (false, true) if self.is_string(operand) => "a whole string is compared with one character",
            _ => return Ok(()),
        };
        Err(self.build_error(message, CHAR_HELP))
    }

    fn resolve_node(&mut self, node: &Node) -> Result<Formula> {
        Ok(match &node.term {
            Term::Number(number) => Formula::Number(number.clone()),
            Term::Quoted(text) => Formula::Quoted(text.clone()),
            Term::Name(name, brackets) => self.resolve_name(name, brackets)?,
            Term::Notation(notation, _) => return Err(notation.build_error(&self.span)),
            Term::All(_) => {
                let help = "write `count(distinct all a)`, `count(all a > 0)` or `x in all a`; elsewhere remove it";
                return Err(self.build_error("`all` is allowed only before a list argument", help));
            }
            Term::Bars(operand) => match self.resolve_value(operand)? {
                Formula::Element(reference) if self.is_string(&Formula::Element(reference.clone())) => {
                    Formula::Length(reference)
                }
                operand => {
                    self.require_same_type(&operand, &Formula::Number(0.into()))?;
                    Formula::Abs(operand.into())
                }
            },
            Term::Call(function, arguments) => self.resolve_call(function, arguments)?,
            Term::Binary(op @ (Op::And | Op::Or), left, right) => {
                self.resolve_condition(left)?.apply_op(*op, self.resolve_condition(right)?)
            }
            Term::Binary(op, left, right) => {
                let operand = if *op == Op::Pow { left } else { right };
                let is_product = matches!(&operand.term, Term::Call(name, _) if self.resolver.is_factor(name));
                let is_ambiguous = is_product && matches!(op, Op::Pow | Op::Div | Op::Rem);
                ensure(!is_ambiguous, &self.span, "this implicit product is ambiguous", "write the `*`")?;
                self.resolve_number(left)?.apply_op(*op, self.resolve_number(right)?)
            }
            Term::Chain(operands, relations) => self.resolve_chain(operands, relations)?,
            Term::In(member, set) => self.resolve_set(member, set)?,
            Term::InList(probe, lists) => {
                let help = "write `x in a` or `(a, b) in (u, v)`; for a range of numbers, `1 <= x <= 100`";
                ensure(probe.len() == lists.len(), &self.span, "both sides of `in` need as many values", help)?;
                let probe = probe.iter().map(|node| self.resolve_value(node)).collect::<Result<Vec<_>>>()?;
                self.resolve_aggregate(AggregateKind::Contains, lists, probe, Self::resolve_value)?
            }
        })
    }

    fn resolve_chain(&mut self, operands: &[Node], relations: &[Relation]) -> Result<Formula> {
        let help = "write each pair: `a != b; b != c; a != c`";
        ensure(!has_repeated_not_equal(relations), &self.span, "a chain of `!=` is ambiguous", help)?;
        let operands = operands.iter().map(|operand| self.resolve_value(operand)).collect::<Result<Vec<_>>>()?;
        let mut comparisons = Vec::new();
        for (pair, relation) in operands.windows(2).zip(relations) {
            self.require_same_type(&pair[0], &pair[1])?;
            let (comparison, left, right) = relation.to_comparison(pair[0].clone(), pair[1].clone());
            comparisons.push(left.compare(comparison, right));
        }
        Ok(comparisons.into_iter().reduce(|left, right| left.apply_op(Op::And, right)).expect("a chain has operands"))
    }

    fn resolve_set(&mut self, member: &Node, set: &SetLiteral) -> Result<Formula> {
        let member = self.resolve_value(member)?;
        let mut tokens: Vec<String> = match set {
            SetLiteral::Numbers(numbers) if !self.is_text(&member) => {
                return Ok(Formula::OneOf(member.into(), numbers.iter().cloned().map(Formula::Number).collect()));
            }
            SetLiteral::Numbers(numbers) => numbers.iter().map(ToString::to_string).collect(),
            SetLiteral::Tokens(tokens) => tokens.clone(),
            SetLiteral::Regex(_) => {
                let help = "write it as a separate constraint on a whole name, or compare characters: `s[1] in [1-9]`";
                return Err(self.build_error("`matches` does not apply to individual elements", help));
            }
            SetLiteral::Class(class) => class.iter().map(char::to_string).collect(),
        };
        tokens.sort_unstable();
        let members: Vec<_> = tokens.into_iter().map(Formula::Quoted).collect();
        members.iter().try_for_each(|token| self.require_same_type(&member, token))?;
        Ok(Formula::OneOf(member.into(), members))
    }

    fn resolve_call(&mut self, function: &str, arguments: &[Node]) -> Result<Formula> {
        let (format, span) = (&self.resolver.format, self.span.clone());
        Ok(match (function, arguments) {
            ("abs", [node]) => Formula::Abs(self.resolve_number(node)?.into()),
            ("prime", [node]) => Formula::Prime(self.resolve_number(node)?.into()),
            ("min" | "max", [first, others @ ..]) if !others.is_empty() => {
                let (op, first) = (if function == "min" { Op::Min } else { Op::Max }, self.resolve_number(first)?);
                others.iter().try_fold(first, |left, node| Ok(left.apply_op(op, self.resolve_number(node)?)))?
            }
            ("index", [Node { term: Term::Name(name, brackets), .. }]) if brackets.is_empty() => {
                let list = self.resolver.find_innermost_list(format.get_leaf_table(&self.lookup_leaf(name)?), &span)?;
                self.convert_leaf(&Expr::Index(list))?
            }
            ("sum", [_]) => self.resolve_aggregate(AggregateKind::Sum, arguments, Vec::new(), Self::resolve_number)?,
            ("count", [Node { term: Term::Call(name, terms), .. }]) if name == "distinct" && !terms.is_empty() => {
                self.resolve_aggregate(AggregateKind::DistinctCount, terms, Vec::new(), Self::resolve_value)?
            }
            ("count", [_]) => {
                self.resolve_aggregate(AggregateKind::Sum, arguments, Vec::new(), Self::resolve_condition)?
            }
            ("count", [list, target]) => {
                let relations = vec![Relation::Forward(Comparison::Equal)];
                let equality = Node { term: Term::Chain(vec![list.clone(), target.clone()], relations), span };
                self.resolve_call(function, &[equality])?
            }
            (_, [factor]) if self.resolver.is_factor(function) => self
                .resolve_number(&Node { term: Term::Name(function.into(), Vec::new()), span })?
                .apply_op(Op::Mul, self.resolve_number(factor)?),
            _ => return Err(build_call_error(function, &span)),
        })
    }

    /// Returns an aggregate without ranges, which `bind_indices` sets later.
    fn resolve_aggregate(
        &mut self,
        kind: AggregateKind,
        terms: &[Node],
        probe: Vec<Formula>,
        resolve_term: fn(&mut Self, &Node) -> Result<Formula>,
    ) -> Result<Formula> {
        let (terms, all_counts): (Vec<_>, Vec<_>) = terms.iter().map(strip_leading_all).unzip();
        let terms = terms.iter().map(|term| resolve_term(self, term)).collect::<Result<Vec<_>>>()?;
        probe.iter().zip(&terms).try_for_each(|(value, term)| self.require_same_type(value, term))?;
        let message = format!("this constraint has more than {MAX_AGGREGATES} sums, counts and lists after `in`");
        ensure(self.all_counts.len() < MAX_AGGREGATES, &self.span, &message, "split it into several constraints")?;
        self.all_counts.push(all_counts.into_iter().max().unwrap_or(0));
        let mut aggregate = self.builder.build_aggregate(kind, Vec::new(), terms);
        aggregate.probe = probe;
        Ok(Formula::Aggregate(aggregate.into()))
    }

    fn lookup_leaf(&self, name: &str) -> Result<Expr> {
        let node = Node { term: Term::Name(name.into(), Vec::new()), span: self.span.clone() };
        match &self.resolver.lookup_name(&node, self.context)?[..] {
            [candidate] => Ok(candidate.value.clone()),
            _ => Err(self.build_error(format!("`{name}` is declared in several blocks"), "rename it in each block")),
        }
    }

    fn convert_leaf(&mut self, leaf: &Expr) -> Result<Formula> {
        let formula = self.builder.convert_expr(&self.resolver.format, leaf);
        self.require_capacity(formula)
    }

    fn resolve_name(&mut self, name: &str, brackets: &[Node]) -> Result<Formula> {
        let name = self.resolver.parse_name(name, brackets);
        let Some(subscripts) = name.subscripts else {
            return Err(self.build_error("a subscript is malformed", format!("write it as in `{}[i+1]`", name.base)));
        };
        if subscripts.is_empty() && self.index_names.contains(&name.base) {
            let index = self.builder.intern_index(Ok(name.base));
            return self.require_capacity(index.map(Formula::Index));
        }
        match self.lookup_leaf(&name.base)? {
            Expr::Var(var) => self.resolve_reference(var, &subscripts).map(Formula::Element),
            counter if subscripts.is_empty() => self.convert_leaf(&counter),
            _ => Err(self.build_error(format!("`{}` is not an array", name.base), "remove its subscript")),
        }
    }

    /// `subscripts` select the innermost levels of `var`. The outer levels stay at their current rows.
    fn resolve_reference(&mut self, var: VarId, subscripts: &[Node]) -> Result<Reference> {
        let (format, mut steps) = (&self.resolver.format, Vec::new());
        let (definition, mut table) = (&format.vars[var], format.vars[var].table);
        let mut is_char = definition.is_text() && subscripts.len() > self.resolver.count_string_dimensions(var);
        for node in subscripts.iter().rev() {
            let subscript = self.resolve_number(node)?;
            if let Formula::Number(position) = &subscript {
                let is_valid = position.to_i64().is_some_and(|position| position >= 1);
                let help = format!("elements are counted from 1, so the first is `{}[1]`", definition.name);
                ensure(is_valid, &self.span, &format!("there is no element {position}"), &help)?;
            }
            if std::mem::take(&mut is_char) {
                steps.push((Level::Chars(var), subscript));
                continue;
            }
            while format.tables[table].kind == TableKind::Block {
                steps.push((Level::Rows(table), Formula::Number(1.into())));
                table = format.tables[table].parent;
            }
            let help = format!("remove a subscript, or declare it in a list, as in `{}[n]`", definition.name);
            ensure(table != ROOT, &self.span, &format!("`{}` has too many subscripts", definition.name), &help)?;
            steps.push((Level::Rows(table), subscript));
            table = format.tables[table].parent;
        }
        let indices = steps.iter().fold(0, |indices, (_, subscript)| indices | subscript.find_free_indices());
        let path = self.builder.build_path(format, table);
        let path = self.require_capacity(path)?.into_iter().chain(steps.into_iter().rev()).collect();
        Ok(Reference { var, path, is_optional: indices & self.builder.get_named_indices() != 0 })
    }
}

/// Removes the `all` keywords at the start of `node`, as in `all a > 0`, and returns their count.
fn strip_leading_all(node: &Node) -> (Node, usize) {
    let (node, all_count) = strip_all_keywords(node);
    let mut node = node.clone();
    let first_operand = match &mut node.term {
        Term::Chain(operands, _) | Term::InList(operands, _) => &mut operands[0],
        Term::Binary(_, operand, _) | Term::In(operand, _) => &mut **operand,
        _ => return (node, all_count),
    };
    let (operand, inner_count) = strip_leading_all(first_operand);
    *first_operand = operand;
    (node, all_count + inner_count)
}

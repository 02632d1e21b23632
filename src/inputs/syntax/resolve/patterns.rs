//! Lowers `matches`, `balanced` and the grid form of `connected` to rules.

use std::collections::BTreeSet;

use super::constraints::strip_all_keywords;
use super::resolver::{Constraint, Resolver};
use crate::model::{
    Automaton, Brackets, Comparison, Expr, FormatError, Kind, Op, Pattern, PatternKind, Predicate, ROOT, Result,
    START_STATE, Span, TableId, TableKind, VarId, ensure,
};
use crate::syntax::ast::{Node, SetLiteral, Term};
use crate::syntax::regex;

const MAX_REGEX_COUNT: usize = 20;
const MAX_BRACKET_PAIRS: usize = 32;

#[derive(Clone, Copy)]
enum PatternSyntax<'a> {
    Regex(&'a str),
    Balanced(&'a str),
    /// The arguments after the grid.
    Connected(&'a [Node]),
}

/// Returns the constrained operand and the pattern, if `node` is a pattern constraint.
fn as_pattern(node: &Node) -> Option<(&Node, PatternSyntax<'_>)> {
    let (function, operand, arguments) = match &node.term {
        Term::In(operand, SetLiteral::Regex(text)) => return Some((operand, PatternSyntax::Regex(text))),
        Term::Call(function, nodes) => (function.as_str(), nodes.first()?, &nodes[1..]),
        _ => return None,
    };
    let is_grid = matches!(operand.term, Term::All(_));
    match (function, &arguments.first()?.term) {
        ("balanced", Term::Quoted(text)) if arguments.len() == 1 => Some((operand, PatternSyntax::Balanced(text))),
        ("connected", Term::Quoted(_)) => Some((operand, PatternSyntax::Connected(arguments))),
        ("connected", Term::Number(_)) if is_grid => Some((operand, PatternSyntax::Connected(arguments))),
        _ => None,
    }
}

pub(super) fn is_pattern(node: &Node) -> bool {
    as_pattern(node).is_some()
}

impl Resolver<'_> {
    /// Adds the rule of each pattern, and makes an integer variable a string over the characters of its pattern.
    /// Requires the declared classes.
    pub fn add_patterns(&mut self, constraints: &[Constraint]) -> Result<()> {
        let mut regexes = Vec::new();
        for Constraint { node, block } in constraints {
            let (Some((operand, syntax)), span) = (as_pattern(node), &node.span) else { continue };
            let (name, all_count) = match syntax {
                PatternSyntax::Connected(_) => strip_all_keywords(operand),
                _ => (operand, 0),
            };
            for candidate in self.lookup_name(name, *block)? {
                let var = candidate.value.as_var().filter(|_| self.format.contains_table(*block, candidate.table));
                let var = var.ok_or_else(|| {
                    FormatError::new(span, "this constraint needs a value that is read in the same block")
                        .with_help("name a value of the layout, and move the constraint out of the `either`")
                })?;
                let defines_class = self.format.vars[var].kind == Kind::Integer;
                let (kind, table) = match syntax {
                    PatternSyntax::Regex(text) => {
                        let message = format!("a format is limited to {MAX_REGEX_COUNT} regular expressions");
                        ensure(regexes.len() < MAX_REGEX_COUNT, span, &message, "check the others with --validator")?;
                        let regex = regex::parse_regex(text, span)?;
                        let class = self.get_or_define_class(var, span, || regex::derive_class(&regex, span))?;
                        regexes.push((var, regex));
                        let own_regexes = regexes.iter().filter(|entry| entry.0 == var).map(|entry| entry.1.clone());
                        let automaton = regex::build_automaton(&Vec::from_iter(own_regexes), &class, span)?;
                        (PatternKind::Regex(automaton.into()), candidate.table)
                    }
                    PatternSyntax::Balanced(text) => (self.resolve_brackets(var, text, span)?, candidate.table),
                    PatternSyntax::Connected(values) => {
                        let scope = self.find_grid_scope(var, all_count, *block, span)?;
                        (PatternKind::Connected(self.resolve_cell_values(var, values)?), scope)
                    }
                };
                let conditions = match &kind {
                    PatternKind::Regex(automaton) => build_length_conditions(automaton, Expr::Var(var)),
                    PatternKind::Balanced(Brackets { pairs, symbols }) if symbols.len() == 2 * pairs.len() => {
                        vec![Expr::Var(var).apply_op(Op::Rem, 2).compare(Comparison::Equal, 0)]
                    }
                    _ => Vec::new(),
                };
                self.add_rule(Predicate::Pattern(Pattern { var, kind, defines_class }), table, span)?;
                for condition in conditions {
                    self.add_rule(Predicate::Condition(condition), table, span)?;
                }
            }
        }
        Ok(())
    }

    fn get_or_define_class(
        &mut self,
        var: VarId,
        span: &Span,
        derive_class: impl FnOnce() -> Result<Vec<char>>,
    ) -> Result<Vec<char>> {
        let var = &mut self.format.vars[var];
        if var.kind == Kind::Integer {
            var.kind = Kind::Text(derive_class()?);
        }
        var.as_class().map(Vec::from).ok_or_else(|| {
            FormatError::new(span, format!("`{}` is not a string", var.name)).with_help("remove its set or `decimals`")
        })
    }

    fn resolve_brackets(&mut self, var: VarId, text: &str, span: &Span) -> Result<PatternKind> {
        let (characters, character_set) = (Vec::from_iter(text.chars()), BTreeSet::from_iter(text.chars()));
        let pairs = characters.as_chunks::<2>().0.to_vec();
        let is_valid = (1..=MAX_BRACKET_PAIRS).contains(&pairs.len())
            && [characters.len(), character_set.len()] == [2 * pairs.len(); 2]
            && !text.contains(|c: char| c.is_whitespace() || c.is_control());
        let message = format!("expected 1 to {MAX_BRACKET_PAIRS} pairs of distinct visible characters");
        ensure(is_valid, span, &message, "write each opening bracket before its closing one: `balanced(s, \"()[]\")`")?;
        let mut class = self.get_or_define_class(var, span, || Ok(character_set.iter().copied().collect()))?;
        if let Some(bracket) = characters.iter().find(|bracket| !class.contains(bracket)) {
            return Err(self.build_value_error(var, &bracket.to_string(), span));
        }
        class.retain(|character| !character_set.contains(character));
        let brackets = [1, 0].into_iter().flat_map(|side| pairs.iter().map(move |pair| vec![pair[side]]));
        let symbols = brackets.chain((!class.is_empty()).then_some(class)).collect();
        Ok(PatternKind::Balanced(Brackets { pairs, symbols }))
    }

    /// Returns the table that has one grid of `var` per row.
    fn find_grid_scope(&self, var: VarId, all_count: usize, block: TableId, span: &Span) -> Result<TableId> {
        let (format, var) = (&self.format, &self.format.vars[var]);
        let get_list_parent = |table: TableId| {
            (table != ROOT && format.tables[table].kind != TableKind::Block).then_some(format.tables[table].parent)
        };
        let line_table = if var.is_text() { Some(var.table) } else { get_list_parent(var.table) };
        let scope = line_table.and_then(get_list_parent);
        scope.filter(|&scope| all_count == 1 && format.contains_table(block, scope)).ok_or_else(|| {
            FormatError::new(span, "expected a grid, with one `all`").with_help(
                "write `connected(all row, \".\")` for `repeat n { row }; row in [.#]`, or `connected(all a, 0)` for \
                 `repeat n { a[m] }`",
            )
        })
    }

    /// Returns the character codes or stored numbers that `nodes` list.
    fn resolve_cell_values(&mut self, var: VarId, nodes: &[Node]) -> Result<Vec<i64>> {
        let mut values = BTreeSet::new();
        for node in nodes {
            let (constant, span) = (self.resolve_constant(node), &node.span);
            let build_error = |value: &str| self.build_value_error(var, value, span);
            match (&self.format.vars[var].kind, &node.term, constant) {
                (Kind::Text(class), Term::Quoted(text), _) if !text.is_empty() => {
                    for character in text.chars() {
                        class.binary_search(&character).map_err(|_| build_error(&character.to_string()))?;
                        values.insert(u32::from(character).into());
                    }
                }
                (Kind::Enum(tokens), Term::Quoted(text), _) => {
                    let index = tokens.iter().position(|token| token == text).ok_or_else(|| build_error(text))?;
                    values.insert(index as i64);
                }
                (Kind::Integer, _, Some(number)) => _ = values.insert(number),
                _ => {
                    return Err(FormatError::new(span, "expected a value of the grid's cells").with_help(
                        "write `connected(all row, \".SG\")` with a class such as `row in [.#SG]`, or \
                         `connected(all a, 0, 2)` for integers",
                    ));
                }
            }
        }
        Ok(values.into_iter().collect())
    }

    fn build_value_error(&self, var: VarId, value: &str, span: &Span) -> FormatError {
        let name = &self.format.vars[var].name;
        FormatError::new(span, format!("`{value}` cannot occur in `{name}`"))
            .with_help(format!("add it to the class or set of `{name}`, or remove it here"))
    }
}

/// Returns conditions that hold exactly if `automaton` accepts a string of `length` characters.
fn build_length_conditions(automaton: &Automaton, length: Expr) -> Vec<Expr> {
    let (cycle_start, period) = (automaton.cycle_start as i64, automaton.get_period() as i64);
    let lengths = (0..cycle_start + period).filter(|&length| automaton.can_accept(START_STATE, length as usize));
    let lengths = Vec::from_iter(lengths);
    let (Some(&min), Some(&max)) = (lengths.first(), lengths.last()) else { return vec![Expr::from(1).le(0)] };
    let mut conditions = vec![Expr::from(min).le(length.clone())];
    let is_finite = max < cycle_start;
    conditions.extend(is_finite.then(|| length.clone().le(max)));
    let end = if is_finite { max + 1 } else { cycle_start + period };
    let (initial_lengths, periodic_lengths) = lengths.split_at(lengths.partition_point(|&n| n < cycle_start));
    if lengths.len() as i64 != end - min || !is_finite && periodic_lengths.len() as i64 != period {
        let residues = BTreeSet::from_iter(periodic_lengths.iter().map(|length| length % period));
        let residue = length.clone().apply_op(Op::Rem, period);
        let has_residue = Expr::OneOf(residue.into(), residues.into_iter().map(Into::into).collect());
        let is_periodic = Expr::from(cycle_start).le(length.clone()).apply_op(Op::And, has_residue);
        let is_initial = Expr::OneOf(length.into(), initial_lengths.iter().map(|&length| length.into()).collect());
        conditions.push(is_initial.apply_op(Op::Or, is_periodic));
    }
    conditions
}

//! Resolves the layout into tables, variables and row count expressions.

use super::notation;
use super::resolver::{Constraint, PendingCount, Resolver};
use crate::model::{
    Comparison, Expr, FormatError, Item, Kind, List, MAX_DEPTH, ROOT, Result, Span, Statement, Table, TableId,
    TableKind, Var, VarId, ensure,
};
use crate::syntax::ast::{self, Count, Node};

const MAX_VARS: usize = 250;

impl<'s> Resolver<'s> {
    pub fn resolve_statements(&mut self, statements: &'s [ast::Statement], table: TableId) -> Result<Vec<Statement>> {
        let mut layout = Vec::new();
        for statement in statements {
            match statement {
                ast::Statement::Line(items) => layout.push(Statement::Line(self.resolve_items(items, table)?)),
                ast::Statement::Repeat { count, counter, body } => {
                    let table = self.intern_list_table(count, table)?;
                    if let Some(counter) = counter {
                        self.declare_name(counter, Expr::Index(table), table)?;
                    }
                    let body = self.resolve_body(body, table, &count.span)?;
                    layout.push(Statement::Repeat(List { table, body }));
                }
                ast::Statement::Either(blocks) => layout.push(self.resolve_either(blocks, table)?),
                ast::Statement::Constraint(parts, ranges) => {
                    let mut block = table;
                    while block != ROOT && self.format.tables[block].kind != TableKind::Block {
                        block = self.format.tables[block].parent;
                    }
                    let nodes = notation::attach_ranges(&self.format.text, parts, ranges)?;
                    self.constraints.extend(nodes.into_iter().map(|node| Constraint { node, block }));
                }
            }
        }
        Ok(layout)
    }

    fn resolve_body(&mut self, body: &'s [ast::Statement], table: TableId, span: &Span) -> Result<Vec<Statement>> {
        let body = self.resolve_statements(body, table)?;
        let help = "name the values between its braces: `{ u v }`";
        ensure(!body.is_empty(), span, "this block contains no input line", help)?;
        Ok(body)
    }

    fn resolve_either(&mut self, ast_blocks: &'s [(Vec<ast::Statement>, Span)], parent: TableId) -> Result<Statement> {
        let choice = self.add_var("", Kind::Choice, parent, &ast_blocks[0].1)?;
        self.format.vars[choice].range = (0, ast_blocks.len() as i64 - 1);
        let mut blocks = Vec::new();
        for (index, (statements, span)) in ast_blocks.iter().enumerate() {
            let table = self.add_table(TableKind::Block, parent, span)?;
            self.format.tables[table].count = Expr::Var(choice).compare(Comparison::Equal, index as i64);
            blocks.push(List { table, body: self.resolve_body(statements, table, span)? });
        }
        Ok(Statement::Either { choice, blocks })
    }

    fn resolve_items(&mut self, items: &'s [ast::Item], table: TableId) -> Result<Vec<Item>> {
        let mut resolved_items = Vec::new();
        for item in items {
            resolved_items.push(match item {
                ast::Item::Value(name) => {
                    let var = self.add_var(&name.text, Kind::Integer, table, &name.span)?;
                    self.declare_name(name, Expr::Var(var), table)?;
                    Item::Value(var)
                }
                ast::Item::Quoted(text, span) => {
                    let is_valid = !text.trim().is_empty() || items.len() == 1;
                    ensure(is_valid, span, "an empty line cannot have other items", "put `\"\"` in its own statement")?;
                    Item::Quoted(text.split_whitespace().collect::<Vec<_>>().join(" "))
                }
                ast::Item::Array(items, count) => {
                    let table = self.intern_list_table(count, table)?;
                    Item::Array(List { table, body: self.resolve_items(items, table)? })
                }
            });
        }
        Ok(resolved_items)
    }

    /// Returns the table for a list, reusing an earlier table with the same `count` and `parent`.
    fn intern_list_table(&mut self, count: &'s Count, parent: TableId) -> Result<TableId> {
        let has_same_count = |other: &&PendingCount| {
            self.format.tables[other.table].parent == parent
                && (&other.count.start, &other.count.end, &count.end) == (&count.start, &None, &None)
        };
        if let Some(pending_count) = self.counts.iter().find(has_same_count) {
            return Ok(pending_count.table);
        }
        let kind = match count.end {
            None => TableKind::Counted,
            Some(_) => TableKind::Open { count: self.add_var("", Kind::Count, parent, &count.span)?, sentinel: None },
        };
        let table = self.add_table(kind, parent, &count.span)?;
        self.counts.push(PendingCount { table, count });
        Ok(table)
    }

    fn add_table(&mut self, kind: TableKind, parent: TableId, span: &Span) -> Result<TableId> {
        let tables = &mut self.format.tables;
        let (table, depth) = (tables.len(), tables[parent].depth + 1);
        let help = format!("the limit is {MAX_VARS} lists and blocks, nested at most {MAX_DEPTH} deep");
        ensure(depth <= MAX_DEPTH, span, &format!("lists are nested {depth} deep"), &help)?;
        ensure(table <= MAX_VARS, span, "too many lists and blocks", &help)?;
        tables[parent].children.push(table);
        let (vars, children, span) = (Vec::new(), Vec::new(), span.clone());
        tables.push(Table { parent, depth, kind, count: 1.into(), vars, children, span });
        Ok(table)
    }

    fn add_var(&mut self, name: &str, kind: Kind, table: TableId, span: &Span) -> Result<VarId> {
        let var = self.format.vars.len();
        let message = format!("too many variables; the limit is {MAX_VARS}");
        ensure(var < MAX_VARS, span, &message, "write values of one kind as an array: `a[300]`")?;
        self.format.tables[table].vars.push(var);
        let (range, lower, upper) = ((i64::MIN, i64::MAX), i64::MIN.into(), i64::MAX.into());
        self.format.vars.push(Var { name: name.into(), table, kind, range, lower, upper, span: span.clone() });
        Ok(var)
    }

    pub fn resolve_counts(&mut self) -> Result<()> {
        for PendingCount { table, count } in std::mem::take(&mut self.counts) {
            self.format.tables[table].count = match (&count.end, &self.format.tables[table].kind) {
                (Some(end), &TableKind::Open { count: var, .. }) => {
                    let (min, max) = (self.resolve_range_end(&count.start)?, self.resolve_range_end(end)?);
                    ensure(min <= max, &count.span, "this range is reversed", &format!("write `{max}..{min}`"))?;
                    self.format.vars[var].range = (min, max);
                    Expr::Var(var)
                }
                _ => self.resolve_count(&count.start, table)?,
            };
        }
        Ok(())
    }

    fn resolve_range_end(&mut self, node: &Node) -> Result<i64> {
        let end = self.resolve_constant(node).filter(|&end| end >= 0);
        let message = "the bounds of a count range must be non-negative integer constants";
        let help = "for `n` iterations write `repeat n`, or `repeat n as i`; else `repeat 1..100`";
        end.ok_or_else(|| FormatError::new(&node.span, message).with_help(help))
    }

    fn resolve_count(&mut self, node: &Node, table: TableId) -> Result<Expr> {
        let parent = self.format.tables[table].parent;
        let mut candidates = self.resolve_numbers(node, parent)?;
        candidates.retain(|candidate| self.format.contains_table(candidate.table, parent));
        let Some(count) = candidates.pop() else {
            let error = FormatError::new(&node.span, "this count does not have a single value here");
            return Err(error.with_help("use a value that is read once before the list, such as `n`"));
        };
        let help = "if no count precedes the list, write a range: `1..100`";
        ensure(self.is_read_before(&count.value, table), &node.span, "a count may use only earlier values", help)?;
        Ok(count.value)
    }

    /// Whether every value that `expr` depends on precedes `table` in the input.
    fn is_read_before(&self, expr: &Expr, table: TableId) -> bool {
        let format = &self.format;
        let start = format.tables[table].span.start;
        expr.collect_vars().iter().all(|&var| format.vars[var].span.end < start)
            && expr.collect_leaves().into_iter().all(|leaf| {
                let Expr::Total(total) = *leaf else { return true };
                let total = &format.totals[total];
                total.parts.iter().all(|part| {
                    let mut list = part.table;
                    while list != total.scope && format.tables[list].parent != total.scope {
                        list = format.tables[list].parent;
                    }
                    let is_complete = list == total.scope || !format.contains_table(list, table);
                    is_complete && part.table < table && self.is_read_before(&part.terms[0], table)
                })
            })
    }
}

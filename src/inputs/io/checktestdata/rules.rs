//! Emits the commands that check the rules on the stored values.

use super::writer::Writer;
use crate::model::{Comparison, Expr, Format, Predicate, Rule, Shape, Structure, TableId};

impl Writer<'_> {
    /// Emits the checks for the current row of `table` and its descendant rows.
    pub fn emit_rules(&mut self, table: TableId) {
        let format = self.format;
        for total in (0..format.totals.len()).filter(|&total| format.totals[total].scope == table) {
            self.try_emit(|writer| writer.emit_total(total));
        }
        // Child rules come first, because structure checks assume that their terms are in range.
        for &child in &format.tables[table].children {
            self.try_emit(|writer| {
                writer.emit_row_loop(child, |writer| {
                    let start = writer.lines.len();
                    writer.emit_rules(child);
                    (writer.lines.len() > start).then_some(())
                })
            });
        }
        for rule in format.rules.iter().filter(|rule| rule.table == table && !is_range_check(format, rule)) {
            let rule_text = format.get_source(&rule.span).to_owned();
            if !self.try_emit(|writer| writer.emit_rule(rule)) && !self.unchecked_constraints.contains(&rule_text) {
                self.unchecked_constraints.push(rule_text);
            }
        }
    }

    /// Runs `emit`. On failure, removes the emitted lines and returns `false`.
    fn try_emit(&mut self, emit: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let start = self.lines.len();
        let is_emitted = emit(self).is_some();
        if !is_emitted {
            self.lines.truncate(start);
        }
        is_emitted
    }

    fn emit_rule(&mut self, rule: &Rule) -> Option<()> {
        match &rule.predicate {
            Predicate::Condition(condition) => {
                let expression = self.translate_condition(condition)?;
                self.emit_line(format!("ASSERT({expression})"));
                Some(())
            }
            Predicate::Elements(_) | Predicate::Pattern(_) => None,
            Predicate::Structure(structure) => match structure.shape {
                Shape::Distinct | Shape::Permutation | Shape::Simple => self.emit_distinct_check(rule.table, structure),
                Shape::Tree | Shape::Connected => self.emit_connectivity_check(rule.table, structure),
                Shape::Acyclic => None,
                _ => self.emit_order_check(rule.table, structure),
            },
        }
    }

    /// Emits a loop that runs `build_commands(terms)` for each member. The validator's `member` is the 0-based index.
    fn emit_member_loop(
        &mut self,
        scope: TableId,
        structure: &Structure,
        build_commands: impl Fn(&[String]) -> Vec<String>,
    ) -> Option<()> {
        self.emit_line("SET(member = 0)");
        structure.parts.iter().try_for_each(|part| {
            self.emit_nested_row_loop(scope, part.table, &mut |writer| {
                let terms: Option<Vec<_>> = part.terms.iter().map(|term| writer.translate_term(term)).collect();
                build_commands(&terms?).into_iter().for_each(|command| writer.emit_line(command));
                writer.emit_line("SET(member = member + 1)");
                Some(())
            })
        })
    }

    fn emit_distinct_check(&mut self, scope: TableId, structure: &Structure) -> Option<()> {
        let arrays = Vec::from_iter((0..structure.parts[0].terms.len()).map(|term| format!("term{term}seen")));
        let format_stores = |terms: &[String]| {
            Vec::from_iter(arrays.iter().zip(terms).map(|(array, term)| format!("SET({array}[member] = {term})")))
        };
        self.emit_line(format!("UNSET({})", arrays.join(", ")));
        self.emit_member_loop(scope, structure, |terms| match terms {
            [u, v] if structure.shape == Shape::Simple => {
                let [forward_stores, reverse_stores] =
                    [terms, &[v.clone(), u.clone()]].map(|edge| format_stores(edge).join(" "));
                vec![format!("ASSERT({u} != {v})"), format!("IF({u} < {v}) {forward_stores} ELSE {reverse_stores} END")]
            }
            _ => format_stores(terms),
        })?;
        self.emit_line(format!("IF(member > 0) ASSERT(UNIQUE({})) END", arrays.join(", ")));
        Some(())
    }

    fn emit_order_check(&mut self, scope: TableId, structure: &Structure) -> Option<()> {
        // Members of several parts would be visited part by part, not in input order.
        if structure.parts.len() > 1 {
            return None;
        }
        let direction = if structure.shape.is_descending() { ">" } else { "<" };
        let equality_suffix = if structure.shape.is_distinct() { "" } else { "=" };
        self.emit_member_loop(scope, structure, |terms| {
            let term = &terms[0];
            let assertion = format!("IF(member > 0) ASSERT(previous {direction}{equality_suffix} {term}) END");
            vec![assertion, format!("SET(previous = {term})")]
        })
    }

    /// Emits a union-find check that the graph is connected.
    fn emit_connectivity_check(&mut self, scope: TableId, structure: &Structure) -> Option<()> {
        let (first_vertex, last_vertex) = structure.vertices.as_ref()?;
        let (first_vertex, last_vertex) = (self.translate_count(first_vertex)?, self.translate_count(last_vertex)?);
        self.emit_line(format!("SET(first = {first_vertex}) SET(vertices = {last_vertex} - first + 1) SET(joins = 0)"));
        self.emit_line("REPI(vertex, vertices) SET(up[first + vertex] = first + vertex) END");
        let format_find = |v: &str, term: &str| {
            format!("SET({v} = {term}) WHILE(up[{v}] != {v}) SET(up[{v}] = up[up[{v}]]) SET({v} = up[{v}]) END")
        };
        self.emit_member_loop(scope, structure, |endpoints| {
            let union_command = "IF(one != other) SET(up[one] = other) SET(joins = joins + 1) END";
            vec![format_find("one", &endpoints[0]), format_find("other", &endpoints[1]), union_command.into()]
        })?;
        self.emit_line("ASSERT(joins >= vertices - 1)");
        if structure.shape == Shape::Tree {
            self.emit_line("ASSERT(member == joins)");
        }
        Some(())
    }
}

/// Whether `rule` is a constant bound that the read command already checks. Bounds local to a block are not.
fn is_range_check(format: &Format, rule: &Rule) -> bool {
    let Some(Expr::Compare(Comparison::Less | Comparison::LessEqual, left, right)) = rule.as_condition() else {
        return false;
    };
    matches!((&**left, &**right), (Expr::Number(_), &Expr::Var(var)) | (&Expr::Var(var), Expr::Number(_))
        if format.vars[var].table == rule.table)
}

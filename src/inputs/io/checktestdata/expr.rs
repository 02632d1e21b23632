//! Translates expressions and conditions. Operators that checktestdata lacks are computed by preceding commands.

use std::collections::BTreeSet;

use super::writer::{Writer, format_row_counter, quote_string};
use crate::model::{Comparison, Expr, Op, TotalId, VarId};

impl Writer<'_> {
    pub fn translate_condition(&mut self, condition: &Expr) -> Option<String> {
        Some(match condition {
            Expr::Binary(op @ (Op::And | Op::Or), left, right) => {
                let operator = if *op == Op::And { "&&" } else { "||" };
                format!("({}) {operator} ({})", self.translate_condition(left)?, self.translate_condition(right)?)
            }
            Expr::Compare(comparison, left, right) => {
                let operator = match comparison {
                    Comparison::Less => "<",
                    Comparison::LessEqual => "<=",
                    Comparison::Equal => "==",
                    Comparison::NotEqual => "!=",
                };
                format!("{} {operator} {}", self.translate_term(left)?, self.translate_term(right)?)
            }
            Expr::OneOf(operand, members) => {
                let operand = self.translate_term(operand)?;
                let members = members.iter().map(|member| self.translate_term(&Expr::Number(member.clone())));
                let equalities = members.map(|member| Some(format!("{operand} == {}", member?)));
                equalities.collect::<Option<Vec<_>>>()?.join(" || ")
            }
            Expr::Number(number) => format!("{number} != 0"),
            _ => return None,
        })
    }

    /// A count is an integer, so checktestdata's integer division is exact as the outermost operator.
    pub fn translate_count(&mut self, count: &Expr) -> Option<String> {
        let is_integer = |expr| self.format.is_integer(expr);
        match count {
            Expr::Binary(Op::Div, left, right) if is_integer(left) && is_integer(right) => {
                Some(format!("{} / {}", self.translate_term(left)?, self.translate_term(right)?))
            }
            _ if is_integer(count) => self.translate_term(count),
            _ => None,
        }
    }

    pub fn translate_term(&mut self, expr: &Expr) -> Option<String> {
        Some(match expr {
            Expr::Number(number) => {
                number.count_decimals()?;
                if number.is_negative() { format!("({number})") } else { number.to_string() }
            }
            Expr::Var(var) if self.is_stored_as_string(*var) => format!("STRLEN({})", self.format_var(*var)),
            Expr::Text(var) if !self.find_counted_chars(*var).is_empty() => return None,
            Expr::Var(var) | Expr::Text(var) => self.format_var(*var),
            Expr::Quoted(text) => quote_string(text),
            Expr::CharCount(var, character) => self.format_char_counter(*var, *character),
            Expr::Index(table) => format!("({} + 1)", format_row_counter(*table)),
            Expr::Total(total) if !self.emitted_totals.contains(total) => return None,
            Expr::Total(total) => self.format_total(*total),
            Expr::Abs(operand) => {
                let operand = self.translate_term(operand)?;
                self.emit_conditional(&format!("{operand} < 0"), &format!("0 - {operand}"), &operand)
            }
            Expr::Binary(Op::And | Op::Or, ..) | Expr::Compare(..) | Expr::OneOf(..) => {
                let condition = self.translate_condition(expr)?;
                self.emit_conditional(&condition, "1", "0")
            }
            Expr::Binary(op, left, right) => self.translate_arithmetic(*op, left, right)?,
            _ => return None,
        })
    }

    fn translate_arithmetic(&mut self, op: Op, left: &Expr, right: &Expr) -> Option<String> {
        let format = self.format;
        let (a, b) = (self.translate_term(left)?, self.translate_term(right)?);
        // A zero divisor or a negative exponent would abort the validator, even in the unused operand of an `or`.
        let min_right = match right {
            Expr::Number(number) => Some(number.ceil_scaled(1)),
            Expr::Var(var) => Some(format.vars[*var].range.0.into()),
            _ => None,
        };
        Some(match op {
            Op::Add => format!("({a} + {b})"),
            Op::Sub => format!("({a} - {b})"),
            Op::Mul => format!("({a} * {b})"),
            Op::Div if min_right? > 0 => format!("((1.0 * {a}) / {b})"),
            Op::Rem if min_right? > 0 && format.is_integer(left) && format.is_integer(right) => {
                format!("((({a} % {b}) + {b}) % {b})")
            }
            Op::Pow if min_right? >= 0 && format.is_integer(right) => format!("({a} ^ {b})"),
            Op::Min => self.emit_conditional(&format!("{a} < {b}"), &a, &b),
            Op::Max => self.emit_conditional(&format!("{a} < {b}"), &b, &a),
            _ => return None,
        })
    }

    fn emit_conditional(&mut self, condition: &str, if_true: &str, if_false: &str) -> String {
        let name = format!("line{}term", self.lines.len() + 1);
        self.emit_line(format!("IF({condition}) SET({name} = {if_true}) ELSE SET({name} = {if_false}) END"));
        name
    }

    fn format_total(&self, total: TotalId) -> String {
        self.format_element(&format!("total{total}sum"), self.format.totals[total].scope)
    }

    /// Emits commands that compute `total` for the current row of its scope table.
    pub fn emit_total(&mut self, total: TotalId) -> Option<()> {
        let (total_def, sum) = (&self.format.totals[total], self.format_total(total));
        self.emit_line(format!("SET({sum} = 0)"));
        total_def.parts.iter().try_for_each(|part| {
            self.emit_nested_row_loop(total_def.scope, part.table, &mut |writer| {
                writer.emit_totals_in(&part.terms[0])?;
                let term = writer.translate_term(&part.terms[0])?;
                writer.emit_line(format!("SET({sum} = {sum} + {term})"));
                Some(())
            })
        })?;
        self.emitted_totals.push(total);
        Some(())
    }

    pub fn emit_totals_in(&mut self, expr: &Expr) -> Option<()> {
        expr.collect_leaves().into_iter().try_for_each(|leaf| match *leaf {
            Expr::Total(total) => self.emit_total(total),
            _ => Some(()),
        })
    }

    fn is_stored_as_string(&self, var: VarId) -> bool {
        self.format.vars[var].is_text() && self.find_counted_chars(var).is_empty()
    }

    /// Returns the characters of `string_var` that occur in `count` constraints.
    pub fn find_counted_chars(&self, string_var: VarId) -> BTreeSet<char> {
        let format = self.format;
        let terms = format.totals.iter().flat_map(|total| &total.parts).flat_map(|part| &part.terms);
        let conditions = format.rules.iter().filter_map(|rule| rule.as_condition());
        let get_counted_char = |leaf: &Expr| match *leaf {
            Expr::CharCount(var, character) if var == string_var => Some(character),
            _ => None,
        };
        terms.chain(conditions).flat_map(Expr::collect_leaves).filter_map(get_counted_char).collect()
    }

    /// Returns the validator variable that counts `character` in the current value of `var`.
    pub fn format_char_counter(&self, var: VarId, character: char) -> String {
        self.format_element(&format!("text{var}has{}times", u32::from(character)), self.format.vars[var].table)
    }
}

//! Refuses a constraint whose result could depend on a saturated number.

use super::evaluator::Evaluator;
use crate::model::{
    AggregateKind, Expr, Format, Formula, IndexRange, Input, Level, MAX_BITS, MAX_VALUES, Op, Result, ensure,
};

/// A saturated number remains larger than a number of this width, after further arithmetic with such numbers.
const SMALL_BITS: usize = MAX_BITS / 4;
/// The width that a sum over all rows adds to its terms.
const TOTAL_BITS: usize = 32;

pub(super) fn has_power(expr: &Expr) -> bool {
    matches!(expr, Expr::Binary(op, left, right) if *op == Op::Pow || has_power(left) || has_power(right))
}

/// The variables' ranges must be inferred.
pub(crate) fn require_exact_arithmetic(format: &Format) -> Result<()> {
    let input = Input::empty(format);
    let analysis = WidthAnalysis(Evaluator::new(format, &input, &[]));
    let help = "a value above 10^150 may only be compared with a smaller one, or be a power before `%`; lower the \
                bounds, or check this with --validator";
    format.rules.iter().try_for_each(|rule| {
        let terms = rule.as_structure().into_iter().flat_map(|structure| &structure.parts).flat_map(|part| &part.terms);
        let mut element_terms = Vec::new();
        if let Some(rule) = rule.as_elements() {
            let condition = approximate_formula(&rule.condition, &rule.ranges, &mut element_terms);
            element_terms.push(condition);
        }
        let mut terms = terms.chain(rule.as_condition()).chain(&element_terms);
        let is_exact = terms.all(|expr| analysis.compute_width(expr) <= MAX_BITS);
        ensure(is_exact, &rule.span, "this constraint may overflow", help)
    })
}

/// Returns an expression that is as wide as `formula`, whose indices have `ranges`. Appends the subscripts and the
/// operands of aggregates, which must be exact, to `exact_terms`.
fn approximate_formula(formula: &Formula, ranges: &[IndexRange], exact_terms: &mut Vec<Expr>) -> Expr {
    let mut convert = |operand| approximate_formula(operand, ranges, exact_terms);
    match formula {
        Formula::Number(number) => Expr::Number(number.clone()),
        Formula::Quoted(_) => 0.into(),
        Formula::Index(index) => match ranges.iter().rfind(|range| range.index == *index).and_then(|r| r.path.last()) {
            Some(&(Level::Rows(table), _)) => Expr::Index(table),
            Some(&(Level::Chars(var), _)) => Expr::Var(var),
            None => (MAX_VALUES as i64).into(),
        },
        Formula::Element(reference) | Formula::Length(reference) => {
            let subscripts = Vec::from_iter(reference.path.iter().map(|(_, subscript)| convert(subscript)));
            exact_terms.extend(subscripts);
            Expr::Var(reference.var)
        }
        Formula::Abs(operand) => Expr::Abs(convert(operand).into()),
        Formula::Prime(operand) | Formula::OneOf(operand, _) => Expr::Prime(convert(operand).into()),
        Formula::Binary(op, left, right) => Expr::Binary(*op, convert(left).into(), convert(right).into()),
        Formula::Compare(comparison, left, right) => {
            Expr::Compare(*comparison, convert(left).into(), convert(right).into())
        }
        Formula::Aggregate(aggregate) => {
            let probe = Vec::from_iter(aggregate.probe.iter().map(convert));
            let ranges = [ranges, &aggregate.ranges].concat();
            let terms = aggregate.terms.iter().map(|term| approximate_formula(term, &ranges, exact_terms));
            let terms = Vec::from_iter(terms);
            let lengths = aggregate.ranges.iter().map(|range| Formula::Index(range.index));
            let lengths = lengths.map(|index| approximate_formula(&index, &ranges, &mut Vec::new()));
            let term = if aggregate.kind == AggregateKind::Sum { terms[0].clone() } else { 1.into() };
            exact_terms.extend(terms.into_iter().chain(probe));
            lengths.fold(term, |product, length| Expr::Binary(Op::Mul, product.into(), length.into()))
        }
    }
}

struct WidthAnalysis<'a>(Evaluator<'a>);

impl WidthAnalysis<'_> {
    /// Returns a bound on the bits of the numerator and the denominator. Above `MAX_BITS`, `expr` may be inexact.
    fn compute_width(&self, expr: &Expr) -> usize {
        let format = self.0.format;
        let width = match expr {
            Expr::Number(number) => number.count_bits(),
            Expr::Var(var) if format.vars[*var].get_unit() > 1 => 64,
            Expr::Text(_) | Expr::Quoted(_) => 0,
            Expr::Total(total) => {
                let widths = format.totals[*total].parts.iter().map(|part| self.compute_width(&part.terms[0]));
                widths.max().unwrap_or(0) + TOTAL_BITS
            }
            Expr::Abs(operand) | Expr::Prime(operand) | Expr::OneOf(operand, _) => self.compute_width(operand),
            Expr::Compare(_, left, right) => {
                let [left, right] = [left, right].map(|operand| (operand, self.compute_width(operand)));
                let ((_, min_width), (wider, max_width)) = if left.1 < right.1 { (left, right) } else { (right, left) };
                if max_width <= MAX_BITS || min_width <= SMALL_BITS && self.keeps_order(wider) { 0 } else { max_width }
            }
            Expr::Binary(op, left, right) => {
                let (left_width, right_width) = (self.compute_width(left), self.compute_width(right));
                let is_integer = format.is_integer(left) && format.is_integer(right);
                match op {
                    Op::Pow if right_width <= MAX_BITS => {
                        let exponent = self.0.eval(right).map_or(0, |range| range.abs().hi.ceil_scaled(1));
                        left_width * exponent.clamp(1, MAX_BITS as i128 + 1) as usize
                    }
                    Op::Rem if right_width <= SMALL_BITS && is_integer && has_power(left) && self.is_modular(left) => {
                        right_width
                    }
                    Op::Rem if is_integer && left_width <= MAX_BITS => right_width,
                    Op::Min | Op::Max | Op::And | Op::Or => left_width.max(right_width),
                    Op::Add | Op::Sub if is_integer => left_width.max(right_width) + 1,
                    _ => left_width + right_width + 1,
                }
            }
            _ => self.0.eval(expr).map_or(0, |range| range.abs().hi.count_bits()),
        };
        width.min(MAX_BITS + 1)
    }

    /// Whether `Evaluator::eval_residue` is exact for `expr`.
    fn is_modular(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Binary(Op::Add | Op::Sub | Op::Mul, left, right) => self.is_modular(left) && self.is_modular(right),
            // `Number::floor_scaled` clamps an exponent to 120 bits.
            Expr::Binary(Op::Pow, base, exponent) => self.is_modular(base) && self.compute_width(exponent) <= 120,
            _ => self.compute_width(expr) <= MAX_BITS,
        }
    }

    /// Whether `expr`, even if saturated, compares with a small number as its exact value does.
    fn keeps_order(&self, expr: &Expr) -> bool {
        let is_small = |expr: &Expr| self.compute_width(expr) <= SMALL_BITS;
        let is_at_least = |expr: &Expr, min: i64| self.0.eval(expr).is_some_and(|range| range.lo >= min.into());
        let is_integer = |expr: &Expr| self.0.format.is_integer(expr);
        match expr {
            _ if self.compute_width(expr) <= MAX_BITS => true,
            Expr::Number(_) => true,
            Expr::Abs(operand) => self.keeps_order(operand),
            Expr::Total(total) => {
                let mut terms = self.0.format.totals[*total].parts.iter().map(|part| &part.terms[0]);
                terms.all(|term| is_integer(term) && is_at_least(term, 0) && self.keeps_order(term))
            }
            Expr::Binary(op, left, right) => {
                let (has_small_operand, are_integers) = (is_small(left) || is_small(right), is_integer(expr));
                let are_at_least = |min| is_at_least(left, min) && is_at_least(right, min);
                let is_monotonic = match op {
                    Op::Min | Op::Max => true,
                    Op::Pow => is_integer(left) && (self.compute_width(right) <= 120 || is_at_least(left, 0)),
                    Op::Add => has_small_operand || are_integers && are_at_least(0),
                    Op::Mul => has_small_operand || are_integers && are_at_least(1),
                    Op::Sub => has_small_operand,
                    Op::Div => is_small(right),
                    _ => false,
                };
                is_monotonic && self.keeps_order(left) && self.keeps_order(right)
            }
            _ => false,
        }
    }
}

//! A format after name resolution: tables of variables, a layout, and rules.
//!
//! Every array, `repeat` and `either` block is a *table*, nested in a parent table. Each parent row has a contiguous
//! range of child rows. Sibling lists of the same length, such as `a[n]` and `b[n]`, share one table, which pairs their
//! elements by index.

use super::elements::ElementRule;
use super::expr::{Comparison, Expr};
use super::ids::{ROOT, Span, TableId, VarId};
use super::number::{Number, Op};
use super::pattern::Pattern;

/// The maximum nesting depth of tables.
pub const MAX_DEPTH: usize = 8;
/// The maximum number of values, or characters, per variable in one input.
pub const MAX_VALUES: u64 = 100_000_000;

/// A validated description of a problem's input.
#[derive(Clone, Debug, Default)]
pub struct Format {
    pub text: String,
    pub layout: Vec<Statement>,
    /// Whether a written input ends without a line break.
    pub omits_final_newline: bool,
    /// Ordered so that a parent precedes its children.
    pub tables: Vec<Table>,
    /// In layout order. A name declared in several `either` blocks has one variable per block.
    pub vars: Vec<Var>,
    pub totals: Vec<Total>,
    pub rules: Vec<Rule>,
    /// Conditions implied by the layout and the rules, such as that a simple graph has at most `n * (n - 1) / 2` edges.
    /// The generator uses them to prune infeasible values.
    pub(crate) hints: Vec<Rule>,
    /// Once cancelled, every generation from this format fails promptly.
    pub(crate) cancellation: common::CancellationToken,
    /// The conditions in `rules` that were written with an undeclared index, such as `p[i] < i`.
    pub(crate) indexed_rules: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// The items of one input line.
    Line(Vec<Item>),
    /// Statements that are read once per row of a table.
    Repeat(List<Statement>),
    /// `choice` stores the 0-based index of the selected block.
    Either { choice: VarId, blocks: Vec<List<Statement>> },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Value(VarId),
    /// Literal tokens separated by single spaces. Empty for a blank line.
    Quoted(String),
    Array(List<Item>),
}

/// A `body` that is repeated once per row of `table`.
#[derive(Clone, Debug, PartialEq)]
pub struct List<T> {
    pub table: TableId,
    pub body: Vec<T>,
}

#[derive(Clone, Debug)]
pub struct Table {
    /// The parent of [`ROOT`] is [`ROOT`].
    pub parent: TableId,
    pub depth: usize,
    pub kind: TableKind,
    /// The number of rows per parent row.
    pub count: Expr,
    pub vars: Vec<VarId>,
    pub children: Vec<TableId>,
    /// The source span of `count`.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableKind {
    /// The top level of the input, which has exactly one row.
    Root,
    /// An array or `repeat` whose row count is computed from earlier values.
    Counted,
    /// A list with a count range such as `1..100`. The hidden variable `count` stores the actual row count.
    Open { count: VarId, sentinel: Option<String> },
    /// A block of an `either`. Its row count is 1 if the block is selected, otherwise 0.
    Block,
}

#[derive(Clone, Debug)]
pub struct Var {
    /// Empty for a hidden variable.
    pub name: String,
    pub table: TableId,
    pub kind: Kind,
    /// The minimum and maximum stored number, over all inputs.
    pub range: (i64, i64),
    /// Bounds in terms of the values of outer tables: `1` and `n - 1` for `u` in `1 <= u < v <= n`.
    pub lower: Expr,
    pub upper: Expr,
    pub span: Span,
}

/// The type of a variable, which defines the encoding of its stored number.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Stored unscaled.
    Integer,
    /// Stored multiplied by `10^decimals`, and written with at least `min_decimals` decimals.
    Real { decimals: u32, min_decimals: u32 },
    /// One of the listed tokens. The stored number is the token's index.
    Enum(Vec<String>),
    /// A string over this sorted character class. The stored number is the string's length.
    Text(Vec<char>),
    /// Hidden: the row count of a [`TableKind::Open`].
    Count,
    /// Hidden: the index of the selected `either` block.
    Choice,
}

/// A `sum` or `count` aggregate, with one value per row of `scope`.
#[derive(Clone, Debug)]
pub struct Total {
    pub scope: TableId,
    /// Each part has one term. For a `count`, the term is a comparison or an [`Expr::CharCount`].
    pub parts: Vec<Part>,
    /// Bounds in terms of the values of `scope` and its ancestors.
    pub lower: Expr,
    pub upper: Expr,
}

/// The `terms` that a total or structure evaluates at each row of `table`. There are several parts only if a name is
/// declared in several `either` blocks.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub table: TableId,
    pub terms: Vec<Expr>,
}

/// A predicate that must be true at every row of `table`. A chain yields one rule per comparison.
#[derive(Clone, Debug)]
pub struct Rule {
    pub table: TableId,
    pub predicate: Predicate,
    /// The source span of the entire constraint.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Predicate {
    Condition(Expr),
    Structure(Structure),
    Pattern(Pattern),
    /// The rule's table is [`ROOT`].
    Elements(ElementRule),
}

/// A constraint over all rows of `parts` that are nested in one row of the rule's table.
#[derive(Clone, Debug)]
pub struct Structure {
    pub shape: Shape,
    pub parts: Vec<Part>,
    /// For a graph, the minimum and maximum vertex label.
    pub vertices: Option<(Expr, Expr)>,
}

/// The kind of a [`Structure`]. `permutation(p)` also yields two conditions, for its bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Distinct,
    Permutation,
    Increasing,
    Nondecreasing,
    Decreasing,
    Nonincreasing,
    Tree,
    Simple,
    Connected,
    Acyclic,
}

impl Shape {
    pub fn is_graph(self) -> bool {
        matches!(self, Self::Tree | Self::Simple | Self::Connected | Self::Acyclic)
    }

    pub fn is_order(self) -> bool {
        self.is_descending() || matches!(self, Self::Increasing | Self::Nondecreasing)
    }

    pub fn is_descending(self) -> bool {
        matches!(self, Self::Decreasing | Self::Nonincreasing)
    }

    /// Whether duplicate values, or tuples of values, are forbidden.
    pub fn is_distinct(self) -> bool {
        matches!(self, Self::Distinct | Self::Permutation | Self::Increasing | Self::Decreasing)
    }
}

impl Statement {
    /// The body of a `repeat`, or the blocks of an `either`.
    pub fn as_lists(&self) -> &[List<Self>] {
        match self {
            Self::Line(_) => &[],
            Self::Repeat(list) => std::slice::from_ref(list),
            Self::Either { blocks, .. } => blocks,
        }
    }
}

impl Var {
    /// Returns the character class of a string variable.
    pub fn as_class(&self) -> Option<&[char]> {
        if let Kind::Text(class) = &self.kind { Some(class) } else { None }
    }

    /// Returns the fixed-point scale: the stored number that represents 1.
    pub fn get_unit(&self) -> i64 {
        match self.kind {
            Kind::Real { decimals, .. } => 10_i64.pow(decimals),
            _ => 1,
        }
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self.kind, Kind::Count | Kind::Choice)
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Text(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Integer | Kind::Real { .. })
    }

    /// Whether the variable is a string that may contain spaces, and so extends to the end of the line.
    pub fn is_rest_of_line(&self) -> bool {
        matches!(&self.kind, Kind::Text(class) if class.contains(&' '))
    }
}

impl Rule {
    pub fn as_pattern(&self) -> Option<&Pattern> {
        if let Predicate::Pattern(pattern) = &self.predicate { Some(pattern) } else { None }
    }

    pub fn as_condition(&self) -> Option<&Expr> {
        if let Predicate::Condition(condition) = &self.predicate { Some(condition) } else { None }
    }

    pub fn as_elements(&self) -> Option<&ElementRule> {
        if let Predicate::Elements(rule) = &self.predicate { Some(rule) } else { None }
    }

    pub fn as_structure(&self) -> Option<&Structure> {
        if let Predicate::Structure(structure) = &self.predicate { Some(structure) } else { None }
    }
}

impl Format {
    /// Yields the table and the pattern of each pattern rule.
    pub(crate) fn iter_patterns(&self) -> impl DoubleEndedIterator<Item = (TableId, &Pattern)> {
        self.rules.iter().filter_map(|rule| Some((rule.table, rule.as_pattern()?)))
    }

    /// Yields the patterns that apply to each single string of `var`.
    pub(crate) fn iter_text_patterns(&self, var: VarId) -> impl DoubleEndedIterator<Item = &Pattern> {
        self.rules.iter().filter_map(Rule::as_pattern).filter(move |pattern| pattern.var == var && !pattern.is_grid())
    }

    /// Returns the format's source text at `span`.
    pub fn get_source(&self, span: &Span) -> &str {
        &self.text[span.clone()]
    }

    /// Returns the first variable named `name`.
    pub fn find_var(&self, name: &str) -> Option<VarId> {
        self.vars.iter().position(|var| var.name == name)
    }

    /// Returns the conditions that apply at each row of `table`, without the hints.
    pub(crate) fn iter_conditions(&self, table: TableId) -> impl Iterator<Item = &Expr> {
        self.rules.iter().filter(move |rule| rule.table == table).filter_map(Rule::as_condition)
    }

    /// Whether `descendant` equals `ancestor` or is nested in `ancestor`.
    pub fn contains_table(&self, ancestor: TableId, mut descendant: TableId) -> bool {
        while self.tables[descendant].depth > self.tables[ancestor].depth {
            descendant = self.tables[descendant].parent;
        }
        descendant == ancestor
    }

    /// Returns the table that has one value of `leaf` per row.
    pub(crate) fn get_leaf_table(&self, leaf: &Expr) -> TableId {
        match *leaf {
            Expr::Var(var) | Expr::Text(var) | Expr::CharCount(var, _) => self.vars[var].table,
            Expr::Index(table) => table,
            Expr::Total(total) => self.totals[total].scope,
            _ => ROOT,
        }
    }

    /// Returns the innermost table that `expr` references.
    pub fn get_expr_table(&self, expr: &Expr) -> TableId {
        expr.collect_leaves().into_iter().map(|leaf| self.get_leaf_table(leaf)).max().unwrap_or(ROOT)
    }

    /// Whether `expr` always evaluates to an integer.
    pub(crate) fn is_integer(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Number(number) => number.is_integer(),
            Expr::Var(var) => self.vars[*var].get_unit() == 1,
            Expr::Total(total) => self.totals[*total].parts.iter().all(|part| self.is_integer(&part.terms[0])),
            Expr::Abs(operand) => self.is_integer(operand),
            Expr::Binary(Op::Div, ..) => false,
            Expr::Binary(Op::Pow, _, exponent) if matches!(&**exponent, Expr::Number(n) if n.is_negative()) => false,
            Expr::Binary(_, left, right) => self.is_integer(left) && self.is_integer(right),
            _ => true,
        }
    }

    /// Returns `table` or its nearest ancestor that is not an `either` block.
    pub fn skip_blocks(&self, mut table: TableId) -> TableId {
        while self.tables[table].kind == TableKind::Block {
            table = self.tables[table].parent;
        }
        table
    }

    /// Returns the variables in `expr`, including those inside its totals.
    pub(crate) fn collect_all_vars(&self, expr: &Expr) -> Vec<usize> {
        let mut vars = expr.collect_vars();
        for leaf in expr.collect_leaves() {
            if let Expr::Total(total) = *leaf {
                vars.extend(self.totals[total].parts.iter().flat_map(|part| self.collect_all_vars(&part.terms[0])));
            }
        }
        vars
    }

    /// Returns the variables that `rule` constrains.
    pub(crate) fn collect_rule_vars(&self, rule: &Rule) -> Vec<VarId> {
        let terms = rule.as_structure().into_iter().flat_map(|structure| &structure.parts).flat_map(|part| &part.terms);
        let references = rule.as_elements().into_iter().flat_map(|rule| rule.condition.list_references());
        let vars = terms.chain(rule.as_condition()).flat_map(|expr| self.collect_all_vars(expr));
        let vars = vars.chain(rule.as_pattern().map(|pattern| pattern.var));
        vars.chain(references.map(|reference| reference.var)).collect()
    }

    /// Returns the table of tests if the layout is only a count and a `repeat`, and either the count is named `t` or
    /// the body has several statements.
    pub(crate) fn find_test_table(&self) -> Option<TableId> {
        let &[count_var] = &self.tables[ROOT].vars[..] else { return None };
        let ([Statement::Repeat(tests)] | [Statement::Line(_), Statement::Repeat(tests)]) = &self.layout[..] else {
            return None;
        };
        (self.vars[count_var].name.eq_ignore_ascii_case("t") || tests.body.len() > 1).then_some(tests.table)
    }

    /// Returns the relation between `lhs` and `rhs` that the rules state directly, without inference.
    pub(crate) fn find_relation(&self, lhs: &Expr, rhs: &Expr) -> Option<Comparison> {
        let has_relation = |expected| {
            self.rules.iter().filter_map(Rule::as_condition).any(|condition| {
                let Expr::Compare(comparison, left, right) = condition else { return false };
                let operands = (&**left, &**right);
                let is_symmetric = expected == Comparison::NotEqual;
                *comparison == expected && (operands == (lhs, rhs) || is_symmetric && operands == (rhs, lhs))
            })
        };
        match [Comparison::Less, Comparison::LessEqual, Comparison::NotEqual].map(has_relation) {
            [true, _, _] | [_, true, true] => Some(Comparison::Less),
            [_, true, _] => Some(Comparison::LessEqual),
            [_, _, true] => Some(Comparison::NotEqual),
            _ => None,
        }
    }

    /// Returns the total of `parts` per row of `scope`, reusing an identical total if one exists.
    pub(crate) fn intern_total(&mut self, scope: TableId, parts: Vec<Part>) -> Expr {
        let existing_id = self.totals.iter().position(|total| total.scope == scope && total.parts == parts);
        Expr::Total(existing_id.unwrap_or_else(|| {
            let (lo, hi) = (-&Number::max_value(), Number::max_value());
            self.totals.push(Total { scope, parts, lower: Expr::Number(lo), upper: Expr::Number(hi) });
            self.totals.len() - 1
        }))
    }

    /// Builds an expression for the number of rows of `parts` in one row of `scope`.
    pub(crate) fn build_row_count(&mut self, parts: &[Part], scope: TableId) -> Expr {
        let mut tables: Vec<_> = parts.iter().map(|part| part.table).collect();
        // The blocks of an `either` together have exactly one row per parent row.
        let first_table = &self.tables[tables[0]];
        let choice = first_table.count.collect_vars();
        let is_sibling = |table: &&Table| table.kind == TableKind::Block && table.count.collect_vars() == choice;
        let sibling_count = self.tables.iter().filter(is_sibling).count();
        if sibling_count == tables.len() && tables.iter().all(|&table| is_sibling(&&self.tables[table])) {
            tables = vec![first_table.parent];
        }
        let mut count = Expr::from(0);
        for list_table in tables {
            let (table, mut row_count) = (self.tables[list_table].parent, self.tables[list_table].count.clone());
            if table != scope {
                row_count = self.intern_total(scope, vec![Part { table, terms: vec![row_count] }]);
            }
            count = count.apply_op(Op::Add, row_count);
        }
        count
    }
}

/// Returns the first item of `body`, if `body` starts with a line.
pub(crate) fn get_first_item(body: &[Statement]) -> Option<&Item> {
    if let Statement::Line(items) = body.first()? { items.first() } else { None }
}

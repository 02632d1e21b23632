//! The state of one attempt to generate an input.

use std::collections::BTreeMap;
use std::ops::Range;

use super::graphs::TopologicalOrder;
use super::numbers::NumberGenerator;
use super::plan::{Plan, SizeMode, Style};
use super::random::SeededRng;
use crate::analysis::VariableRoles;
use crate::model::{Expr, Format, Input, ROOT, TableId, TotalId, VarId};
use crate::solver::{Bounds, Evaluator, Totals};

/// The numbers of the table under construction, indexed by `VarId`. Columns of other tables are empty.
pub(super) type Columns = Vec<Vec<i64>>;

/// A table and one of its rows.
pub(super) type Scope = (TableId, usize);

/// The table and variables at which a generation attempt failed.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub table: TableId,
    /// The variables in the violated constraint; empty if unknown.
    pub vars: Vec<VarId>,
    /// Whether the only cause is that the input exceeded `max_values`.
    pub is_too_large: bool,
}

impl Failure {
    pub fn from_table(table: TableId) -> Self {
        Self { table, vars: Vec::new(), is_too_large: false }
    }

    pub fn from_var(format: &Format, var: VarId) -> Self {
        Self { vars: vec![var], ..Self::from_table(format.vars[var].table) }
    }

    pub fn from_total(format: &Format, total: TotalId) -> Self {
        let table = format.totals[total].parts[0].table;
        Self { vars: format.collect_all_vars(&Expr::Total(total)), ..Self::from_table(table) }
    }
}

pub(super) type Result<T = (), E = Failure> = std::result::Result<T, E>;

pub(super) struct InputBuilder<'a> {
    pub format: &'a Format,
    pub roles: &'a VariableRoles,
    pub plan: Plan<'a>,
    pub rng: &'a mut SeededRng,
    pub input: Input,
    /// The planned range of each total, replaced by the exact value once computed.
    pub totals: Totals,
    /// The number of solver steps left in the budget.
    pub remaining_steps: usize,
    pub used_steps: usize,
    /// Indices of the rules that the final validation can skip.
    pub verified_rules: Vec<usize>,
    /// The maximum number of values per variable.
    pub max_values: u64,
    /// The maximum deviation of a size from the plan.
    pub size_slack: i128,
    /// Upper limits on the row counts of lists that failed, each with the table where it is evaluated.
    pub count_limits: Vec<(TableId, Expr)>,
    pub vertex_order: TopologicalOrder,
    /// A sample of the values generated so far.
    pub recent_values: Vec<i64>,
    /// Initial values of variables shared by `either` blocks, keyed by first variable, arity and scope row.
    pub shared_values: BTreeMap<(Option<VarId>, usize, usize), Vec<Vec<i64>>>,
    /// For each row of each table, the corresponding row of `plan.base`.
    pub base_rows: Vec<Vec<Option<usize>>>,
}

impl<'a> InputBuilder<'a> {
    pub fn new(
        format: &'a Format,
        roles: &'a VariableRoles,
        plan: Plan<'a>,
        rng: &'a mut SeededRng,
        remaining_steps: usize,
        max_values: u64,
    ) -> Self {
        let hashed_order = TopologicalOrder::Hashed(rng.next_u64() as i64 | 1);
        let orders = [TopologicalOrder::Ascending, TopologicalOrder::Descending, hashed_order, hashed_order];
        let mut base_rows = vec![Vec::new(); format.tables.len()];
        base_rows[ROOT].push(Some(0));
        Self {
            vertex_order: rng.choose(&orders),
            input: Input::empty(format),
            totals: vec![Vec::new(); format.totals.len()],
            size_slack: 0,
            used_steps: 0,
            verified_rules: Vec::new(),
            count_limits: Vec::new(),
            recent_values: Vec::new(),
            shared_values: BTreeMap::new(),
            format,
            roles,
            plan,
            rng,
            remaining_steps,
            max_values,
            base_rows,
        }
    }

    /// Returns the rows of `table` under `row` of `scope`.
    pub fn get_rows(&self, table: TableId, (scope, row): Scope) -> Range<usize> {
        self.input.get_descendant_rows(self.format, table, scope, row)
    }

    pub fn check_cancelled(&self, table: TableId) -> Result {
        self.format.cancellation.check().map_err(|_| Failure::from_table(table))
    }

    pub fn consume_steps(&mut self, step_count: usize, table: TableId) -> Result {
        self.check_cancelled(table)?;
        self.used_steps += step_count;
        self.remaining_steps = self.remaining_steps.checked_sub(step_count).ok_or(Failure::from_table(table))?;
        Ok(())
    }

    /// Returns `plan.style` with probability `style_percent`, otherwise its relaxed form.
    pub fn choose_style(&mut self) -> Style {
        if self.rng.sample_percent(self.plan.style_percent) { self.plan.style } else { self.plan.style.to_relaxed() }
    }

    pub fn create_number_generator(&mut self) -> NumberGenerator<'_> {
        NumberGenerator { rng: self.rng, dictionary: &self.plan.dictionary.numbers, recent_values: &self.recent_values }
    }

    /// Returns the bounds of `var`, given the values at `row` of `scope` and its outer tables.
    pub fn compute_bounds(&self, var: VarId, (scope, row): Scope) -> Bounds {
        let definition = &self.format.vars[var];
        let (lo, hi) = (definition.range.0.into(), definition.range.1.into());
        if matches!((&definition.lower, &definition.upper), (Expr::Number(_), Expr::Number(_))) {
            return (lo, hi);
        }
        let bounds = Evaluator::new(self.format, &self.input, &self.totals).seek(scope, row).eval_bounds(var);
        bounds.map(|bounds| bounds.to_bounds(definition.get_unit())).filter(|(lo, hi)| lo <= hi).unwrap_or((lo, lo))
    }

    /// Returns true with probability `percent` in `UpTo` mode. Correlations would distort `Min` and `Max` inputs.
    pub fn should_correlate(&mut self, percent: u64) -> bool {
        matches!(self.plan.size_mode, SizeMode::UpTo(_)) && self.rng.sample_percent(percent)
    }
}

/// The parameters of one solver pass over a table's rows.
pub(super) struct Pass<'a> {
    pub table: TableId,
    pub partition: Scope,
    /// The rows of `table` under `partition`.
    pub rows: Range<usize>,
    pub totals: &'a [TotalId],
    pub free_sizes: &'a [VarId],
    pub enforce_order: bool,
}

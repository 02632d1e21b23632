//! Makes the region of a grid connected, with the planned number of each cell value, in linear time.

use std::collections::{BTreeMap, BTreeSet};

use super::builder::{InputBuilder, Result, Scope};
use super::quotas::Quotas;
use super::random::SeededRng;
use super::text_generator::TextShape;
use crate::analysis::AllowedValues;
use crate::model::{Grid, Pattern, PatternKind, TableId, VarId};

/// The maximum number of uncounted values that replace cells inside, and outside, the region.
const MAX_FILLER_COUNT: usize = 64;
const MAX_REPAIR_ROUNDS: usize = 6;

impl InputBuilder<'_> {
    /// Satisfies each `connected` constraint on a grid whose cells are in `table`.
    pub fn connect_grids(&mut self, table: TableId) {
        let format = self.format;
        for (scope, pattern) in format.iter_patterns().filter(|(_, pattern)| format.vars[pattern.var].table == table) {
            let PatternKind::Connected(values) = &pattern.kind else { continue };
            self.verified_rules.clear();
            for row in 0..self.input.count_rows(scope) {
                self.connect_grid(pattern.var, values, (scope, row), None);
            }
        }
    }

    /// Repairs the element rules, and then the patterns that this repair violates, until both hold. A grid cell that
    /// an element rule changed keeps its value from then on.
    pub(super) fn repair_elements_and_patterns(&mut self) -> Result {
        let format = self.format;
        if format.iter_patterns().next().is_none() || format.rules.iter().all(|rule| rule.as_elements().is_none()) {
            return self.repair_elements();
        }
        let mut fixed_cells: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for _ in 0..MAX_REPAIR_ROUNDS {
            let old_input = self.input.clone();
            self.repair_elements()?;
            if self.input == old_input {
                return Ok(());
            }
            self.verified_rules.clear();
            for (table, Pattern { var, kind, .. }) in format.iter_patterns() {
                for scope in (0..self.input.count_rows(table)).map(|row| (table, row)) {
                    let PatternKind::Connected(values) = kind else {
                        self.repair_patterns(*var, scope);
                        continue;
                    };
                    let [old, new] =
                        [&old_input, &self.input].map(|input| Grid::from_input(format, input, *var, scope));
                    let cells = fixed_cells.entry((*var, scope)).or_default();
                    cells.extend((0..new.cells.len()).filter(|&cell| old.cells.get(cell) != new.cells.get(cell)));
                    self.connect_grid(*var, values, scope, Some(cells));
                }
            }
        }
        Ok(())
    }

    /// With `fixed_cells`, changes as few of the other cells as possible instead of applying the planned shape.
    fn connect_grid(&mut self, var: VarId, region_values: &[i64], scope: Scope, fixed_cells: Option<&[usize]>) {
        let mut grid = Grid::from_input(self.format, &self.input, var, scope);
        let cell_count = grid.cells.len();
        if cell_count == 0 {
            return;
        }
        let is_in_region = |value: &i64| region_values.binary_search(value).is_ok();
        let mut quotas = self.list_quotas(var, scope, |value| grid.cells.iter().filter(|&&cell| cell == value).count());
        let mut is_fixed = vec![false; cell_count];
        fixed_cells.into_iter().flatten().filter(|&&cell| cell < cell_count).for_each(|&cell| is_fixed[cell] = true);
        let domain = self.list_cell_values(var, scope, region_values, &quotas);
        // Indexed by whether the value is in the region.
        let values =
            [false, true].map(|side| Vec::from_iter(domain.iter().copied().filter(|v| is_in_region(v) == side)));
        let [(min_outside, max_outside), (min_inside, max_inside)] = values.each_ref().map(|values| {
            let get_range = |&value| quotas.find_quota(value).map_or((0, cell_count as i64), |q| (q.min, q.max));
            values.iter().map(get_range).fold((0, 0), |sum, range| (sum.0 + range.0, sum.1 + range.1))
        });
        let size_range =
            (min_inside.max(cell_count as i64 - max_outside), max_inside.min(cell_count as i64 - min_outside));

        let is_new = fixed_cells.is_none() && self.plan.base.is_none();
        let layout = is_new.then(|| self.generate_layout(&grid)).flatten();
        let mut region = layout.unwrap_or_else(|| grid.cells.iter().map(is_in_region).collect());
        connect_region(&grid, &mut region, &is_fixed, size_range, self.rng);
        grid.cells.iter().for_each(|&value| quotas.add_occurrences(value, 1));
        let (mut changed_cells, mut other_cells): (Vec<_>, Vec<_>) = (0..cell_count)
            .filter(|&cell| !is_fixed[cell])
            .partition(|&cell| region[cell] != is_in_region(&grid.cells[cell]));
        changed_cells.iter().for_each(|&cell| quotas.add_occurrences(grid.cells[cell], -1));
        if !quotas.are_satisfied() {
            self.rng.shuffle(&mut changed_cells);
            self.rng.shuffle(&mut other_cells);
        }
        for (index, &cell) in changed_cells.iter().chain(&other_cells).enumerate() {
            let (values, is_changed) = (&values[usize::from(region[cell])], index < changed_cells.len());
            let deficit = quotas.iter_deficits().map(|quota| quota.value).find(|v| is_in_region(v) == region[cell]);
            if !is_changed {
                let (min, max) = quotas.find_quota(grid.cells[cell]).map_or((-1, 0), |quota| (quota.min, quota.max));
                if max >= 0 && (deficit.is_none() || min >= 0) {
                    continue;
                }
                quotas.add_occurrences(grid.cells[cell], -1);
            }
            let sample_filler = || {
                let start = self.rng.sample_index(values.len().max(1));
                values[start..].iter().chain(values).copied().find(|&value| quotas.has_capacity(value))
            };
            grid.cells[cell] = deficit.or_else(sample_filler).unwrap_or(grid.cells[cell]);
            quotas.add_occurrences(grid.cells[cell], 1);
        }
        grid.write_cells(self.format, &mut self.input, var);
    }

    /// Returns the counted values of `var`, the values of its region, and some of its other values.
    fn list_cell_values(&self, var: VarId, scope: Scope, region_values: &[i64], quotas: &Quotas) -> BTreeSet<i64> {
        let all_values: Box<dyn Iterator<Item = i64>> = match self.format.vars[var].as_class() {
            Some(class) => Box::new(class.iter().map(|&character| u32::from(character).into())),
            None if let AllowedValues::List(values) = &self.roles.vars[var].allowed_values => {
                Box::new(values.iter().copied())
            }
            None => {
                let (min, max) = self.compute_bounds(var, scope);
                Box::new(min as i64..=max as i64)
            }
        };
        let special_values = Vec::from_iter(quotas.0.iter().map(|quota| quota.value).chain(region_values.to_vec()));
        let mut values = BTreeSet::from_iter(all_values.take(MAX_FILLER_COUNT + special_values.len()));
        // Only a complete domain proves that a special value cannot occur.
        if values.len() == MAX_FILLER_COUNT + special_values.len() {
            values.extend(special_values);
        }
        values
    }

    /// Returns the cells of the region for the planned shape, or `None` to keep the generated cells.
    fn generate_layout(&mut self, grid: &Grid) -> Option<Vec<bool>> {
        let positions = (0..grid.cells.len()).map(|cell| grid.get_position(cell));
        match self.choose_style().text_shape.unwrap_or_else(|| TextShape::sample(self.rng)) {
            TextShape::Constant => Some(vec![true; grid.cells.len()]),
            TextShape::NearlyPeriodic => {
                let is_line_end = |line, column| grid.find_cell(line, column + 1).is_none();
                let is_corridor = |(line, column): (usize, usize)| match line % 4 {
                    1 => is_line_end(line, column),
                    3 => column == 0,
                    _ => true,
                };
                Some(positions.map(is_corridor).collect())
            }
            TextShape::Periodic | TextShape::Structured => Some(generate_maze(grid, self.rng)),
            _ => None,
        }
    }
}

/// Carves passages between the cells at even positions by a randomized depth-first search.
fn generate_maze(grid: &Grid, rng: &mut SeededRng) -> Vec<bool> {
    let (mut region, mut path) = (vec![false; grid.cells.len()], vec![0]);
    region[0] = true;
    while let Some(&cell) = path.last() {
        let (neighbors, mut directions) = (grid.list_neighbors(cell), [0, 1, 2, 3]);
        rng.shuffle(&mut directions);
        let step = directions.into_iter().find_map(|direction| {
            let passage = neighbors[direction]?;
            Some((passage, grid.list_neighbors(passage)[direction].filter(|&target| !region[target])?))
        });
        match step {
            Some((passage, target)) => {
                (region[passage], region[target]) = (true, true);
                path.push(target);
            }
            None => _ = path.pop(),
        }
    }
    region
}

/// Joins the components of `region` by paths through few other cells, then removes leaves or adds adjacent cells
/// until its size is in range.
fn connect_region(grid: &Grid, region: &mut [bool], is_fixed: &[bool], (min, max): (i64, i64), rng: &mut SeededRng) {
    let start = rng.sample_index(region.len());
    let cells = (start..region.len()).chain(0..start).filter(|&cell| region[cell] || !is_fixed[cell]);
    let Some(root) = cells.min_by_key(|&cell| (!region[cell], !is_fixed[cell])) else { return };
    let tree = grid.build_search_tree(root, |cell| (region[cell] || !is_fixed[cell]).then_some(region[cell]));
    let tree = tree.iter().map(|&(cell, parent)| (cell as usize, parent as usize));
    let mut new_region = vec![false; region.len()];
    for (cell, parent) in tree.clone().rev() {
        new_region[cell] |= region[cell];
        new_region[parent] |= new_region[cell];
    }
    let mut size = new_region.iter().filter(|&&is_member| is_member).count() as i64;
    let mut is_required = is_fixed.to_vec();
    for (cell, parent) in tree.clone().rev() {
        if new_region[cell] && size > max && !is_required[cell] {
            (new_region[cell], size) = (false, size - 1);
        }
        is_required[parent] |= new_region[cell];
    }
    for (cell, _) in tree {
        if size < min && !new_region[cell] {
            (new_region[cell], size) = (true, size + 1);
        }
    }
    region.copy_from_slice(&new_region);
}
